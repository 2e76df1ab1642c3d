//! The few tools of DSH's that Codex is given: those that end plan mode and a goal. DSH runs them
//! as it would for any model, between two steps.

use std::collections::HashMap;

use crate::codex::server::messages::asks::{Answer, ResultPart};
use crate::codex::server::messages::events::RequestId;
use crate::codex::server::thread::Thread;
use crate::wire::request::{Block, Message};

/// Codex's open requests, by the id of the call in DSH.
#[derive(Default)]
pub struct LentCalls(HashMap<String, RequestId>);

impl LentCalls {
    pub fn add(&mut self, call: String, request: RequestId) {
        self.0.insert(call, request);
    }

    pub fn has(&self, call: &str) -> bool {
        self.0.contains_key(call)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives Codex those results that are among `messages`.
    pub fn answer(&mut self, messages: &[Message], thread: &Thread) {
        for message in messages {
            if let Message::Tool { call_id, content, is_error } = message
                && let Some(request) = self.0.remove(call_id)
            {
                let texts = content.iter().filter_map(|block| match block {
                    Block::Text { text } => Some(ResultPart::InputText { text: text.clone() }),
                    _ => None,
                });
                thread.answer(
                    &request,
                    Answer::ToolResult { success: !is_error, content_items: texts.collect() },
                );
            }
        }
    }
}
