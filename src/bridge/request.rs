//! One step of a conversation, as the plugin sends it. The plugin has already brought the message
//! shapes of both DSH generations to this one.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::failure::Failure;
use super::protocol::Call;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepRequest {
    /// Absent for titles, compaction and other side requests, which get a throwaway thread.
    pub conversation: Option<String>,
    pub model: String,
    pub effort: Option<String>,
    pub system: String,
    pub tools: Vec<Tool>,
    /// DSH's sandbox mode for this session, as it is now.
    pub sandbox: Option<String>,
    /// The id of an earlier request whose history comes before `messages`.
    pub after: Option<u64>,
    pub messages: Vec<Message>,
}

#[derive(Debug, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// Left unparsed, so that one monstrous schema cannot fail the request.
    pub parameters: Box<RawValue>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "role", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Message {
    Developer {
        content: Vec<Block>,
    },
    User {
        content: Vec<Block>,
    },
    Assistant {
        content: Vec<Block>,
        #[serde(default)]
        replay: Value,
    },
    Tool {
        content: Vec<Block>,
        call_id: String,
        is_error: bool,
    },
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Block {
    Text { text: String },
    Image { attachment: Attachment },
    ToolCall { id: String, name: String, arguments: String },
}

/// DSH's reference to an image. The bytes stay in DSH until a thread needs them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment(pub Value);

impl Attachment {
    pub fn bytes(&self) -> u64 {
        self.0["bytes"].as_u64().unwrap_or_default()
    }
}

impl StepRequest {
    /// Makes `messages` the whole history, for a thread that must be built anew.
    pub async fn load_whole_history(&mut self, call: &Call) -> Result<(), Failure> {
        if self.after.take().is_some() {
            self.messages = call.ask("history", ()).await?;
        }
        Ok(())
    }
}
