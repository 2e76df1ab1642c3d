//! DSH's stream chunks, which the plugin passes on as they are.

use serde::{Deserialize, Serialize};
use serde_json::Value;
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Chunk {
    /// Not one of DSH's: all that a record's command has printed so far.
    Output {
        text: String,
    },
    BlockStart {
        index: usize,
        block_type: String,
    },
    TextDelta {
        index: usize,
        text: String,
    },
    ReasoningDelta {
        index: usize,
        text: String,
    },
    ToolCallDelta {
        index: usize,
        id: String,
        name: String,
        arguments_delta: String,
    },
    BlockEnd {
        index: usize,
        block: WholeBlock,
    },
    Usage {
        usage: Usage,
    },
    Finish {
        reason: Reason,
        #[serde(skip_serializing_if = "Option::is_none")]
        replay_state: Option<ReplayState>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum WholeBlock {
    Text { text: String },
    Reasoning { text: String },
    ToolCall { id: String, name: String, arguments: String },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
    pub reasoning_tokens: u64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Reason {
    Stop,
    ToolCalls,
    MaxTokens,
}

/// DSH keeps it in its log, and hands it back with the message.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReplayState {
    pub response: Value,
}
