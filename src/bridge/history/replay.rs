//! Replay state: what a rebuilt thread needs beyond the blocks of an assistant message. DSH keeps
//! it in its log, so every later release must read every format that was ever written.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::codex::server::messages::items::Opaque;

const FORMAT: &str = "dsh-codex-setup/1";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    format: String,
    /// The response's items, in order.
    pub items: Vec<ReplayItem>,
    /// The backend refused the reasoning that came before this response.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drops_earlier_reasoning: bool,
}

/// `Text` and `ToolCall` each stand for the message's next block of that type.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum ReplayItem {
    Reasoning {
        opaque: Opaque,
    },
    Text {
        opaque: Opaque,
    },
    ToolCall {
        opaque: Opaque,
        /// The model's own arguments, where DSH was given corrected ones.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        arguments: Option<String>,
    },
}

impl Replay {
    pub fn new(items: Vec<ReplayItem>, drops_earlier_reasoning: bool) -> Self {
        Self { format: FORMAT.into(), items, drops_earlier_reasoning }
    }

    /// `None` for the state of another plugin that once owned our route.
    pub fn read(stored: &Value) -> Option<Self> {
        Self::deserialize(stored).ok().filter(|replay| replay.format == FORMAT)
    }
}
