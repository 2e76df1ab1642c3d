//! DSH's messages as a thread's history.
//!
//! The translation is the same whether messages arrive one step at a time or all at once, so a
//! live thread and one rebuilt from DSH's log show the model the same conversation.

use std::collections::{HashMap, VecDeque};

use super::images;
use super::item::{Item, Part, Role};
use super::names::{CallIds, tool_alias};
use super::replay::{Replay, ReplayItem};
use crate::codex::contain::recipe::NAMESPACE;
use crate::codex::server::messages::items::Opaque;
use crate::codex::server::thread::Thread;
use crate::error::Result;
use crate::wire::call::Call;
use crate::wire::request::{Block, Message};

/// Codex does not show the model whether a tool succeeded.
const FAILED_TOOL: &str = "[The tool failed.]\n";
const NO_RESULT: &str = "[The tool gave no result: it was interrupted.]";

/// What the translation must remember about the messages that a thread already holds.
#[derive(Debug)]
pub struct History {
    accepts_images: bool,
    image_bytes: u64,
    call_ids: CallIds,
}

/// The calls of the latest assistant message, waiting for their results: DSH's id, then the place
/// of the output among the items.
type OpenCalls = HashMap<String, VecDeque<usize>>;

impl History {
    /// Translates a whole conversation. Without `keep_reasoning`, no reasoning is replayed.
    pub fn new(
        messages: &[Message],
        accepts_images: bool,
        keep_reasoning: bool,
    ) -> (Self, Vec<Item>) {
        let mut history = Self { accepts_images, image_bytes: 0, call_ids: CallIds::default() };
        let refused_before = |message: &Message| {
            matches!(message, Message::Assistant { replay, .. }
                if Replay::read(replay).is_some_and(|replay| replay.drops_earlier_reasoning))
        };
        let first_kept = match keep_reasoning {
            true => messages.iter().rposition(refused_before).unwrap_or(0),
            false => messages.len(),
        };
        let mut items = history.translate(&messages[..first_kept]);
        drop_reasoning(&mut items);
        items.extend(history.translate(&messages[first_kept..]));
        history.image_bytes = images::fit_budget(&mut items, 0).unwrap_or_default();
        (history, items)
    }

    /// Translates further messages; `None` if the thread cannot take them and must be rebuilt.
    pub fn extend(&mut self, messages: &[Message]) -> Option<Vec<Item>> {
        let mut items = self.translate(messages);
        self.image_bytes = images::fit_budget(&mut items, self.image_bytes)?;
        Some(items)
    }

    /// Each call is followed by its output, in call order, as in a live turn.
    fn translate(&mut self, messages: &[Message]) -> Vec<Item> {
        let (mut items, mut open) = (Vec::new(), OpenCalls::new());
        for message in messages {
            let (role, content) = match message {
                Message::Developer { content } => (Role::Developer, self.parts("", content)),
                Message::User { content } => (Role::User, self.parts("", content)),
                Message::Assistant { content, replay } => {
                    open = self.push_response(&mut items, content, Replay::read(replay));
                    continue;
                }
                Message::Verbatim { items: turn } => {
                    items.extend(turn.iter().cloned().map(Item::Verbatim));
                    continue;
                }
                Message::Tool { content, call_id, is_error } => {
                    let status = if *is_error { FAILED_TOOL } else { "" };
                    let place = open.get_mut(call_id).and_then(VecDeque::pop_front);
                    if let Some(Item::FunctionCallOutput { output, .. }) =
                        place.map(|place| &mut items[place])
                    {
                        *output = self.parts(status, content);
                        continue;
                    }
                    // Codex would drop an output whose call is gone.
                    (
                        Role::User,
                        self.parts(
                            &format!("[Result of the tool call {call_id}]\n{status}"),
                            content,
                        ),
                    )
                }
            };
            items.push(Item::Message { role, content, opaque: Opaque::new() });
        }
        items
    }

    fn push_response(
        &mut self,
        items: &mut Vec<Item>,
        blocks: &[Block],
        replay: Option<Replay>,
    ) -> OpenCalls {
        let mut response =
            replay.and_then(|replay| replayed(blocks, replay)).unwrap_or_else(|| {
                blocks.iter().filter_map(|block| response_item(block, Opaque::new())).collect()
            });
        let (mut open, mut outputs) = (OpenCalls::new(), Vec::new());
        let first_output = items.len() + response.len();
        for item in &mut response {
            if let Item::FunctionCall { call_id, .. } = item {
                let claimed = self.call_ids.claim(call_id);
                let in_dsh = std::mem::replace(call_id, claimed.clone());
                open.entry(in_dsh).or_default().push_back(first_output + outputs.len());
                let output = vec![Part::InputText { text: NO_RESULT.into() }];
                outputs.push(Item::FunctionCallOutput { call_id: claimed, output });
            }
        }
        items.extend(response.into_iter().chain(outputs));
        open
    }

    /// Never empty. Neighbouring texts are joined, since Codex would join those of a tool result.
    fn parts(&self, heading: &str, blocks: &[Block]) -> Vec<Part> {
        let mut parts = Vec::new();
        for block in blocks {
            let more = match block {
                Block::Text { text } => text,
                Block::Image { .. } if !self.accepts_images => images::NOT_ACCEPTED,
                Block::Image { attachment } => {
                    parts.push(Part::Unloaded(attachment.clone()));
                    continue;
                }
                Block::ToolCall { .. } => continue,
            };
            match parts.last_mut() {
                Some(Part::InputText { text }) => text.extend(["\n", more]),
                _ => parts.push(Part::InputText { text: more.to_owned() }),
            }
        }
        match parts.first_mut() {
            Some(Part::InputText { text }) => text.insert_str(0, heading),
            Some(_) if heading.is_empty() => {}
            _ => parts.insert(0, Part::InputText { text: heading.to_owned() }),
        }
        parts
    }
}

/// Appends `items` to the thread, a few megabytes at a time, fetching their images on the way.
pub async fn inject(thread: &Thread, items: Vec<Item>, call: &Call) -> Result<()> {
    const BATCH_BYTES: usize = 4 << 20;
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for mut item in items {
        images::load(&mut item, call).await?;
        if let Item::FunctionCall { namespace, .. } = &mut item {
            namespace.take_if(|_| !thread.takes_namespaces);
        }
        let json = serde_json::value::to_raw_value(&item).expect("a loaded item is plain JSON");
        bytes += json.get().len();
        batch.push(json);
        if bytes >= BATCH_BYTES {
            thread.inject(std::mem::take(&mut batch)).await?;
            bytes = 0;
        }
    }
    thread.inject(batch).await
}

/// The response as the model made it; `None` if the message no longer matches its replay state.
///
/// Codex mode adds a progress line to a message that has calls and no text. That line is left out,
/// as the live thread never had it.
fn replayed(blocks: &[Block], replay: Replay) -> Option<Vec<Item>> {
    let mut texts = blocks
        .iter()
        .filter(|block| matches!(block, Block::Text { text } if !text.trim().is_empty()));
    let mut calls = blocks.iter().filter(|block| matches!(block, Block::ToolCall { .. }));
    let (mut items, mut has_text, mut has_calls) = (Vec::new(), false, false);
    for entry in replay.items {
        items.push(match entry {
            ReplayItem::Reasoning { opaque } => Item::Reasoning { opaque },
            ReplayItem::Text { opaque } => {
                has_text = true;
                response_item(texts.next()?, opaque)?
            }
            ReplayItem::ToolCall { opaque, arguments: original } => {
                has_calls = true;
                let mut call = response_item(calls.next()?, opaque)?;
                if let (Item::FunctionCall { arguments, .. }, Some(original)) =
                    (&mut call, original)
                {
                    *arguments = original;
                }
                call
            }
        });
    }
    let progress_lines = usize::from(has_calls && !has_text);
    (calls.next().is_none() && texts.count() <= progress_lines).then_some(items)
}

fn response_item(block: &Block, opaque: Opaque) -> Option<Item> {
    match block {
        Block::Text { text } if !text.trim().is_empty() => {
            Some(Item::assistant(text.clone(), opaque))
        }
        Block::ToolCall { id, name, arguments } => Some(Item::FunctionCall {
            call_id: id.clone(),
            namespace: Some(NAMESPACE.into()),
            name: tool_alias(name),
            arguments: arguments.clone(),
            opaque,
        }),
        Block::Text { .. } | Block::Image { .. } => None,
    }
}

/// The API ties a response's items to its reasoning by their ids, so those go too.
fn drop_reasoning(items: &mut Vec<Item>) {
    items.retain_mut(|item| match item {
        Item::Reasoning { .. } => false,
        Item::Message { opaque, .. } | Item::FunctionCall { opaque, .. } => {
            opaque.retain(|key, _| key == "phase");
            true
        }
        Item::FunctionCallOutput { .. } | Item::Verbatim(_) => true,
    });
}
