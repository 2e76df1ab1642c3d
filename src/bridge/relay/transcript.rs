//! Turns a thread's notifications into what DSH is to show, in order.
//!
//! Codex does not wait for DSH, so entries queue up here between DSH's steps.

use std::collections::{HashMap, HashSet, VecDeque};

use super::activity::{Activity, Outcome, shorten};
use super::requests;
use super::requests::UserQuestion;
use crate::bridge::chunks::Prose;
use crate::codex::contain::recipe::NAMESPACE;
use crate::codex::server::messages::events::{
    AboutItem, Delta, ErrorNotice, ItemNotice, Notice, RawItemNotice, Rerouted, ResponseCompleted,
    TokenUsage, TurnCompleted, Typing,
};
use crate::codex::server::messages::items::{Action, RawItem};
use crate::error::Error;

#[derive(Debug)]
pub enum Entry {
    Speech(Prose, String),
    /// The end of a message or of a reasoning item.
    Pause(Prose),
    Activity {
        call: String,
        activity: Activity,
    },
    /// Questions for the user that Codex does not wait on.
    Questions(Vec<UserQuestion>),
    /// Codex tries a request again, after this failure.
    Retry(Error),
    Rerouted(Rerouted),
    /// The end of the turn, with its failure if it did not complete.
    End(Option<Error>),
}

/// An item that has started and not completed. A command can outlive its turn.
struct Running {
    action: Action,
    /// `None` once its record has been closed as still running.
    call: Option<String>,
    output: String,
    /// The model has had its first result and may have gone on without it.
    in_background: bool,
}

struct RawCall {
    name: String,
    input: String,
    commands_before: usize,
}

#[derive(Default)]
pub struct Transcript {
    pub entries: VecDeque<Entry>,
    /// That of the latest model response, until it is taken.
    pub usage: Option<TokenUsage>,
    /// The model has called a tool in this turn.
    pub acted: bool,
    /// The response that made the latest call is still streaming.
    pub mid_response: bool,
    call_prefix: String,
    call_count: u64,
    running: HashMap<String, Running>,
    outcomes: HashMap<String, Outcome>,
    spoken: HashSet<String>,
    /// Raw calls that have no item so far.
    itemless: HashMap<String, RawCall>,
    commands_started: usize,
}

impl Transcript {
    /// The end of a thread's id is random, which keeps call ids unique in a rebuilt conversation.
    pub fn new(thread: &str) -> Self {
        let tail = thread.rsplit('-').next().unwrap_or(thread);
        Self { call_prefix: format!("codex_{tail}"), ..Self::default() }
    }

    pub fn take_in(&mut self, notice: Notice) {
        match notice {
            Notice::TextDelta(text) => self.speak(Prose::Text, &text.item_id, &text.delta),
            Notice::SummaryDelta(text) | Notice::ReasoningDelta(text) => {
                self.speak(Prose::Reasoning, &text.item_id, &text.delta)
            }
            Notice::SummaryPartAdded(AboutItem { item_id }) if self.spoken.contains(&item_id) => {
                self.speak(Prose::Reasoning, &item_id, "\n\n")
            }
            Notice::OutputDelta(Delta { item_id, delta }) => {
                if let Some(running) = self.running.get_mut(&item_id) {
                    running.output += &delta;
                    shorten(&mut running.output);
                }
            }
            Notice::Typed(Typing { stdin }) if !stdin.is_empty() => self.add_finished(
                Activity::tool("write_stdin", &stdin),
                Outcome::new(&stdin, None, false),
            ),
            // Codex tries again with new items, and never completes the half-streamed ones.
            Notice::Trouble(ErrorNotice { error, will_retry }) => {
                self.entries.extend([Prose::Reasoning, Prose::Text].map(Entry::Pause));
                self.entries.extend(will_retry.then(|| Entry::Retry(error.into())));
            }
            Notice::Rerouted(models) => self.entries.push_back(Entry::Rerouted(models)),
            Notice::ItemStarted(ItemNotice { item }) => self.start(item.id, item.action.value),
            Notice::ItemCompleted(ItemNotice { item }) => {
                self.complete(&item.id, item.action.value)
            }
            Notice::PlanUpdated(update) => {
                let (activity, outcome) = Activity::plan(&update);
                self.add_finished(activity, outcome);
            }
            Notice::RawItem(RawItemNotice { item }) => self.take_raw(item.value),
            Notice::ResponseCompleted(ResponseCompleted { usage }) => {
                (self.mid_response, self.usage) = (false, usage)
            }
            // Sent when every call of a response has been answered.
            Notice::UsageUpdated(_) => {
                self.running.values_mut().for_each(|running| running.in_background = true)
            }
            Notice::TurnCompleted(TurnCompleted { turn }) => {
                self.mid_response = false;
                self.spoken.clear();
                self.itemless.clear();
                self.entries.push_back(Entry::End(turn.failure()));
            }
            _ => {}
        }
    }

    /// The result of `call`, unless it is still running.
    pub fn outcome(&mut self, call: &str) -> Option<Outcome> {
        let unknown = self.running_as(call).is_none();
        let missing = || unknown.then(|| Outcome::new("", Some("no such record"), true));
        self.outcomes.remove(call).or_else(missing)
    }

    /// Whether Codex has gone on without `call`, so that waiting for it would hide the rest.
    pub fn is_held_up_by(&mut self, call: &str) -> bool {
        let in_background = self.running_as(call).is_some_and(|running| running.in_background);
        self.entries.iter().any(|entry| match entry {
            Entry::End(_) => true,
            Entry::Speech(Prose::Reasoning, _) | Entry::Pause(_) | Entry::Rerouted(_) => false,
            _ => in_background,
        })
    }

    /// Closes the record of a command that still runs. It gets a second one when it ends.
    pub fn leave_running(&mut self, call: &str) -> Outcome {
        let output = self.running_as(call).map(|running| {
            running.call = None;
            std::mem::take(&mut running.output)
        });
        Outcome::new(&output.unwrap_or_default(), Some("still running"), false)
    }

    /// The started item with this id, and its record's call id if that is still open.
    pub fn running(&self, id: &str) -> Option<(&Action, Option<&str>)> {
        self.running.get(id).map(|running| (&running.action, running.call.as_deref()))
    }

    fn running_as(&mut self, call: &str) -> Option<&mut Running> {
        self.running.values_mut().find(|running| running.call.as_deref() == Some(call))
    }

    /// `whole` stands in for an item that had no deltas.
    fn finish_speech(&mut self, prose: Prose, item: &str, whole: &str) {
        if !self.spoken.contains(item) {
            self.speak(prose, item, whole);
        }
        self.entries.push_back(Entry::Pause(prose));
    }

    fn speak(&mut self, prose: Prose, item: &str, text: &str) {
        if !text.is_empty() {
            self.spoken.insert(item.to_owned());
            self.entries.push_back(Entry::Speech(prose, text.into()));
        }
    }

    fn start(&mut self, id: String, action: Action) {
        let Some(activity) = Activity::of(&action) else { return };
        self.itemless.remove(&id);
        self.commands_started += usize::from(matches!(action, Action::CommandExecution { .. }));
        self.acted = true;
        // A search learns its query only as it ends.
        if !matches!(action, Action::WebSearch { .. }) && !self.running.contains_key(&id) {
            let call = Some(self.add(activity));
            self.running
                .insert(id, Running { action, call, output: String::new(), in_background: false });
        }
    }

    fn complete(&mut self, id: &str, action: Action) {
        match (Activity::of(&action), action) {
            (_, Action::AgentMessage { text, questions }) => {
                self.finish_speech(Prose::Text, id, &text);
                let questions =
                    questions.filter(|it| !it.is_empty()).map(requests::passing_questions);
                self.entries.extend(questions.map(Entry::Questions));
            }
            (_, Action::Reasoning { summary }) => {
                self.finish_speech(Prose::Reasoning, id, &summary.join("\n\n"))
            }
            (Some(activity), action) => {
                match self.running.remove(id).and_then(|running| running.call) {
                    Some(call) => drop(self.outcomes.insert(call, Outcome::of(&action))),
                    None => self.add_finished(activity, Outcome::of(&action)),
                }
            }
            (None, _) => {}
        }
    }

    /// A call that Codex refuses has no item, nor on 0.147 a command that the sandbox stops at once.
    fn take_raw(&mut self, item: RawItem) {
        match item {
            RawItem::FunctionCall { call_id, namespace, name, arguments: input, .. }
            | RawItem::CustomToolCall { call_id, namespace, name, input }
                if namespace.as_deref() != Some(NAMESPACE) =>
            {
                (self.acted, self.mid_response) = (true, true);
                self.itemless.insert(
                    call_id,
                    RawCall { name, input, commands_before: self.commands_started },
                );
            }
            RawItem::FunctionCallOutput { call_id: Some(call_id), output }
            | RawItem::CustomToolCallOutput { call_id: Some(call_id), output } => {
                let Some(call) = self.itemless.remove(&call_id) else { return };
                let started = self.commands_started - call.commands_before;
                if let Some(activity) = Activity::of_raw_call(&call.name, &call.input, started) {
                    self.add_finished(activity, Outcome::of_raw(output));
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, activity: Activity) -> String {
        self.call_count += 1;
        let call = format!("{}_{}", self.call_prefix, self.call_count);
        self.entries.push_back(Entry::Activity { call: call.clone(), activity });
        call
    }

    fn add_finished(&mut self, activity: Activity, outcome: Outcome) {
        let call = self.add(activity);
        self.outcomes.insert(call, outcome);
    }
}
