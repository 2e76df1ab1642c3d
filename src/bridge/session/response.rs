//! Turns the events of one model response into the chunks of one DSH step. No I/O happens here.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::tools;
use super::tools::Toolbox;
use crate::bridge::chunks::{Chunks, Prose};
use crate::bridge::history::item::{Item, text_of};
use crate::bridge::history::replay::{Replay, ReplayItem};
use crate::codex::contain::recipe;
use crate::codex::contain::recipe::NAMESPACE;
use crate::codex::server::messages::events::{
    ErrorNotice, Notice, RawItemNotice, ResponseCompleted, TokenUsage, TurnCompleted,
};
use crate::codex::server::messages::items::{Opaque, RawItem, RawPart, joined};
use crate::error::{Error, Result, Trouble};
use crate::wire::chunk::Reason;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The turn is over.
    Answered,
    /// The turn waits for DSH's tools.
    CalledTools,
    /// The response has calls, and then its stream broke.
    CutAfterCalls,
    OutputLimit,
}

pub struct Response<'a> {
    pub chunks: Chunks,
    /// What the thread's history gained.
    pub produced: Vec<Item>,
    /// Whether Codex will ask us for the result of every call, and answer none itself.
    pub awaits_our_results: bool,
    /// Whether the turn has ended, well or badly.
    pub turn_ended: bool,
    toolbox: &'a Toolbox<'a>,
    sandbox: Option<&'a str>,
    /// The tools were offered in our namespace, and not as plain functions.
    is_namespaced: bool,
    /// Before its turn starts, Codex echoes the history that it was given.
    turn_started: bool,
    replay: Vec<ReplayItem>,
    call_ids: HashSet<String>,
    usage: Option<TokenUsage>,
}

impl<'a> Response<'a> {
    pub fn new(
        toolbox: &'a Toolbox<'a>,
        sandbox: Option<&'a str>,
        turn_started: bool,
        is_namespaced: bool,
    ) -> Self {
        Self {
            chunks: Chunks::default(),
            produced: Vec::new(),
            awaits_our_results: true,
            turn_ended: false,
            toolbox,
            sandbox,
            is_namespaced,
            turn_started,
            replay: Vec::new(),
            call_ids: HashSet::new(),
            usage: None,
        }
    }

    fn has_calls(&self) -> bool {
        !self.call_ids.is_empty()
    }

    /// Takes one notification, and says how the step ends if it ends here.
    pub fn observe(&mut self, notice: Notice) -> Result<Option<Ending>> {
        fail_on_breach(&notice)?;
        match notice {
            Notice::TurnStarted(_) => self.turn_started = true,
            Notice::RawItem(RawItemNotice { item }) if self.turn_started => self.add(item.value),
            Notice::ResponseCompleted(ResponseCompleted { usage }) => {
                self.usage = usage;
                return Ok(self.has_calls().then_some(Ending::CalledTools));
            }
            // DSH retries; if Codex did too, the attempts would multiply.
            Notice::Trouble(ErrorNotice { error, will_retry: true }) => {
                return self.fail(error.into());
            }
            Notice::TurnCompleted(TurnCompleted { turn }) => {
                self.turn_ended = true;
                return match turn.failure() {
                    Some(error) => self.fail(error),
                    None if self.has_calls() => Ok(Some(Ending::CutAfterCalls)),
                    None if self.chunks.has_blocks() => Ok(Some(Ending::Answered)),
                    None => Err(Error::EmptyResponse),
                };
            }
            other => self.chunks.stream(&other),
        }
        Ok(None)
    }

    pub fn finish(&mut self, ending: Ending, drops_earlier_reasoning: bool) {
        let mut items = std::mem::take(&mut self.replay);
        // The API refuses reasoning that nothing follows.
        while matches!(items.last(), Some(ReplayItem::Reasoning { .. })) {
            items.pop();
        }
        let reason = match ending {
            Ending::Answered => Reason::Stop,
            Ending::CalledTools | Ending::CutAfterCalls => Reason::ToolCalls,
            Ending::OutputLimit => Reason::MaxTokens,
        };
        self.chunks.finish(
            reason,
            self.usage.take(),
            Some(Replay::new(items, drops_earlier_reasoning)),
        );
    }

    fn fail(&self, error: Error) -> Result<Option<Ending>> {
        match error {
            Error::Turn { trouble: Trouble::OutputLimit, .. } => Ok(Some(Ending::OutputLimit)),
            Error::Turn { trouble: Trouble::Transport, .. } if self.has_calls() => {
                Ok(Some(Ending::CutAfterCalls))
            }
            failure => Err(failure),
        }
    }

    fn add(&mut self, raw: RawItem) {
        if let RawItem::CustomToolCall { call_id, name, input, .. } = &raw {
            // The form of Codex's own `exec` and `apply_patch`, neither of which is on offer.
            let arguments = json!({"input": input}).to_string();
            self.add_call(call_id, None, name, &arguments, Opaque::new());
            return;
        }
        let Some(mut item) = Item::from_model(raw) else { return };
        match &item {
            Item::Message { content, opaque, .. } => {
                let text = text_of(content);
                self.chunks.end(Prose::Text, &text);
                if text.trim().is_empty() {
                    return;
                }
                self.replay.push(ReplayItem::Text { opaque: opaque.clone() });
            }
            Item::Reasoning { opaque } => {
                let summary =
                    opaque.get("summary").and_then(|it| Vec::<RawPart>::deserialize(it).ok());
                self.chunks.end(Prose::Reasoning, &joined(&summary.unwrap_or_default(), "\n\n"));
                self.replay.push(ReplayItem::Reasoning { opaque: opaque.clone() });
            }
            Item::FunctionCall { call_id, namespace, name, arguments, opaque } => {
                self.add_call(call_id, namespace.as_deref(), name, arguments, opaque.clone());
            }
            Item::FunctionCallOutput { .. } | Item::Verbatim(_) => return,
        }
        // As DSH's history will give it back.
        if let Item::FunctionCall { namespace, .. } = &mut item {
            namespace.get_or_insert_with(|| NAMESPACE.into());
        }
        self.produced.push(item);
    }

    /// Every call goes to DSH, also one that Codex answers itself: DSH then logs it and tells the
    /// model what was wrong, and the next step starts from that log.
    fn add_call(
        &mut self,
        id: &str,
        namespace: Option<&str>,
        name: &str,
        arguments: &str,
        opaque: Opaque,
    ) {
        let tool =
            self.toolbox.find(name).filter(|_| namespace.is_none_or(|space| space == NAMESPACE));
        let name = match (tool, namespace) {
            (Some(tool), _) => tool.name.clone(),
            (None, Some(space)) if space != NAMESPACE => format!("{space}.{name}"),
            (None, _) => name.to_owned(),
        };
        let mut unique = id.to_owned();
        while unique.is_empty() || !self.call_ids.insert(unique.clone()) {
            unique.push('_');
        }
        let is_json = serde_json::from_str::<Value>(arguments).is_ok();
        self.awaits_our_results &=
            tool.is_some() && namespace.is_some() == self.is_namespaced && is_json && unique == id;

        let corrected =
            tool.and_then(|tool| tools::without_idle_escalation(tool, arguments, self.sandbox));
        self.chunks.tool_call(&unique, &name, corrected.as_deref().unwrap_or(arguments));
        self.replay.push(ReplayItem::ToolCall {
            opaque,
            arguments: corrected.map(|_| arguments.to_owned()),
        });
    }
}

pub fn fail_on_breach(notice: &Notice) -> Result<()> {
    recipe::breach(notice, None).map_or(Ok(()), |what| Err(Error::Breach { what }))
}
