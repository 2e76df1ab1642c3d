//! Builds the chunks of one DSH step, keeping to DSH's rules for blocks.

use serde_json::{Map, Value, json};

use super::history::replay::Replay;
use crate::codex::server::messages::events::{Notice, Rerouted, TokenUsage};
use crate::wire::call::Call;
use crate::wire::chunk::{Chunk, Reason, ReplayState, Usage, WholeBlock};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prose {
    Text,
    Reasoning,
}

#[derive(Debug, Default)]
pub struct Chunks {
    ready: Vec<Chunk>,
    blocks: usize,
    /// What DSH is to log with the message, in its replay state.
    kept: Map<String, Value>,
    /// The open block of each kind of prose.
    open: [Option<OpenBlock>; 2],
}

#[derive(Debug)]
struct OpenBlock {
    index: usize,
    text: String,
}

impl Chunks {
    /// Sends DSH the chunks made since the last call.
    pub async fn flush(&mut self, call: &Call) {
        for chunk in std::mem::take(&mut self.ready) {
            call.chunk(chunk).await;
        }
    }

    pub fn has_blocks(&self) -> bool {
        self.blocks > 0
    }

    /// Handles Codex's notification if it streams prose or names a substitute.
    pub fn stream(&mut self, notice: &Notice) {
        match notice {
            Notice::TextDelta(text) => self.delta(Prose::Text, &text.delta),
            Notice::SummaryDelta(text) | Notice::ReasoningDelta(text) => {
                self.delta(Prose::Reasoning, &text.delta)
            }
            Notice::SummaryPartAdded(_) if self.open[Prose::Reasoning as usize].is_some() => {
                self.delta(Prose::Reasoning, "\n\n")
            }
            Notice::Rerouted(models) => self.note_substitute(models),
            _ => {}
        }
    }

    /// Has DSH log `value` with the message, unless it is null.
    pub fn keep(&mut self, key: &str, value: Value) {
        self.kept.extend((!value.is_null()).then(|| (key.into(), value)));
    }

    /// The page shows this below the message.
    pub fn note_substitute(&mut self, Rerouted { from_model, to_model }: &Rerouted) {
        self.keep("substitute", json!({"asked": from_model, "used": to_model}));
    }

    /// Closes the open text with nothing in it.
    pub fn retract(&mut self) {
        self.open[Prose::Text as usize].iter_mut().for_each(|block| block.text.clear());
        self.end(Prose::Text, "");
    }

    pub fn delta(&mut self, prose: Prose, text: &str) {
        if text.is_empty() {
            return;
        }
        let mut block = self.open[prose as usize]
            .take()
            .unwrap_or_else(|| OpenBlock { index: self.start(prose.name()), text: String::new() });
        block.text.push_str(text);
        let (index, text) = (block.index, text.into());
        self.ready.push(match prose {
            Prose::Text => Chunk::TextDelta { index, text },
            Prose::Reasoning => Chunk::ReasoningDelta { index, text },
        });
        self.open[prose as usize] = Some(block);
    }

    /// Closes a block. `whole`, unless empty, wins over the deltas, of which there may be none.
    pub fn end(&mut self, prose: Prose, whole: &str) {
        if self.open[prose as usize].is_none() {
            self.delta(prose, whole);
        }
        if let Some(OpenBlock { index, text }) = self.open[prose as usize].take() {
            let text = if whole.is_empty() { text } else { whole.into() };
            let block = match prose {
                Prose::Text => WholeBlock::Text { text },
                Prose::Reasoning => WholeBlock::Reasoning { text },
            };
            self.ready.push(Chunk::BlockEnd { index, block });
        }
    }

    pub fn tool_call(&mut self, id: &str, name: &str, arguments: &str) {
        let index = self.start("tool-call");
        let [id, name, arguments] = [id, name, arguments].map(str::to_owned);
        self.ready.extend([
            Chunk::ToolCallDelta {
                index,
                id: id.clone(),
                name: name.clone(),
                arguments_delta: arguments.clone(),
            },
            Chunk::BlockEnd { index, block: WholeBlock::ToolCall { id, name, arguments } },
        ]);
    }

    /// Ends the step. `usage` is Codex's for its last request, since DSH reads the sum as the
    /// present size of the context.
    pub fn finish(&mut self, reason: Reason, usage: Option<TokenUsage>, replay: Option<Replay>) {
        self.end(Prose::Reasoning, "");
        self.end(Prose::Text, "");
        if let Some(used) = usage {
            let (read, written) = (used.cached_input_tokens, used.cache_write_input_tokens);
            let usage = Usage {
                input_tokens: used.input_tokens.saturating_sub(read).saturating_sub(written),
                cache_read_tokens: read,
                cache_write_tokens: written,
                output_tokens: used.output_tokens,
                reasoning_tokens: used.reasoning_output_tokens,
            };
            self.ready.push(Chunk::Usage { usage });
        }
        let mut response = json!(replay);
        for (key, value) in std::mem::take(&mut self.kept) {
            response[key] = value;
        }
        let replay_state = (!response.is_null()).then_some(ReplayState { response });
        self.ready.push(Chunk::Finish { reason, replay_state });
    }

    fn start(&mut self, block_type: &str) -> usize {
        self.ready.push(Chunk::BlockStart { index: self.blocks, block_type: block_type.into() });
        self.blocks += 1;
        self.blocks - 1
    }
}

impl Prose {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Reasoning => "reasoning",
        }
    }
}
