//! Builds the chunks of one DSH step, keeping to DSH's rules for blocks.

use serde_json::{Value, json};

use super::history::Replay;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prose {
    Text,
    Reasoning,
}

#[derive(Debug, Default)]
pub struct Chunks {
    ready: Vec<Value>,
    blocks: usize,
    /// The open block of each kind of prose.
    open: [Option<OpenBlock>; 2],
}

#[derive(Debug)]
struct OpenBlock {
    index: usize,
    text: String,
}

impl Chunks {
    /// The chunks made since the last call.
    pub fn take(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.ready)
    }

    pub fn has_blocks(&self) -> bool {
        self.blocks > 0
    }

    /// Handles Codex's notification if it is one of those that stream prose.
    pub fn stream(&mut self, method: &str, params: &Value) {
        let delta = params["delta"].as_str().unwrap_or_default();
        match method {
            "item/agentMessage/delta" => self.delta(Prose::Text, delta),
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                self.delta(Prose::Reasoning, delta)
            }
            "item/reasoning/summaryPartAdded" if self.open[Prose::Reasoning as usize].is_some() => {
                self.delta(Prose::Reasoning, "\n\n");
            }
            _ => {}
        }
    }

    pub fn delta(&mut self, prose: Prose, text: &str) {
        if text.is_empty() {
            return;
        }
        let mut block = self.open[prose as usize]
            .take()
            .unwrap_or_else(|| OpenBlock { index: self.start(prose.name()), text: String::new() });
        block.text.push_str(text);
        let kind = format!("{}-delta", prose.name());
        self.ready.push(json!({"type": kind, "index": block.index, "text": text}));
        self.open[prose as usize] = Some(block);
    }

    /// Closes a block. `whole`, unless empty, wins over the deltas, of which there may be none.
    pub fn end(&mut self, prose: Prose, whole: &str) {
        if self.open[prose as usize].is_none() {
            self.delta(prose, whole);
        }
        if let Some(OpenBlock { index, text }) = self.open[prose as usize].take() {
            let block =
                json!({"type": prose.name(), "text": if whole.is_empty() { &text } else { whole }});
            self.ready.push(json!({"type": "block-end", "index": index, "block": block}));
        }
    }

    pub fn tool_call(&mut self, id: &str, name: &str, arguments: &str) {
        let index = self.start("tool-call");
        let block = json!({"type": "tool-call", "id": id, "name": name, "arguments": arguments});
        self.ready.extend([
            json!({"type": "tool-call-delta", "index": index, "id": id, "name": name, "argumentsDelta": arguments}),
            json!({"type": "block-end", "index": index, "block": block}),
        ]);
    }

    /// Ends the step. `usage` is Codex's for its last request, since DSH reads the sum as the
    /// present size of the context.
    pub fn finish(&mut self, reason: &str, usage: &Value, replay: Option<Replay>) {
        self.end(Prose::Reasoning, "");
        self.end(Prose::Text, "");
        if usage.is_object() {
            let count = |key| usage[key].as_u64().unwrap_or_default();
            let (read, written) = (count("cachedInputTokens"), count("cacheWriteInputTokens"));
            self.ready.push(json!({"type": "usage", "usage": {
                "inputTokens": count("inputTokens").saturating_sub(read).saturating_sub(written),
                "cacheReadTokens": read,
                "cacheWriteTokens": written,
                "outputTokens": count("outputTokens"),
                "reasoningTokens": count("reasoningOutputTokens"),
            }}));
        }
        let mut finish = json!({"type": "finish", "reason": {"kind": reason}});
        if let Some(replay) = replay {
            finish["replayState"] = json!({"response": replay});
        }
        self.ready.push(finish);
    }

    fn start(&mut self, block_type: &str) -> usize {
        self.ready
            .push(json!({"type": "block-start", "index": self.blocks, "blockType": block_type}));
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
