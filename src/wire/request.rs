//! The plugin's requests. It has already brought the message shapes of both DSH generations to one.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    #[serde(rename = "hello")]
    Hello,
    #[serde(rename = "settings")]
    Settings,
    #[serde(rename = "models")]
    Models,
    #[serde(rename = "forget")]
    Forget,
    #[serde(rename = "session.step")]
    SessionStep,
    #[serde(rename = "relay.step")]
    RelayStep,
    #[serde(rename = "relay.summary")]
    RelaySummary,
    #[serde(rename = "relay.record")]
    RelayRecord,
    #[serde(rename = "relay.level")]
    RelayLevel,
    #[serde(rename = "relay.end")]
    RelayEnd,
    #[serde(rename = "search")]
    Search,
    #[serde(rename = "draw")]
    Draw,
    #[serde(rename = "update.status")]
    UpdateStatus,
    #[serde(rename = "update.check")]
    UpdateCheck,
    #[serde(rename = "update.apply")]
    UpdateApply,
    #[serde(rename = "control.account")]
    Account,
    #[serde(rename = "control.accounts")]
    Accounts,
    #[serde(rename = "control.login.start")]
    LoginStart,
    #[serde(rename = "control.login.cancel")]
    LoginCancel,
    #[serde(rename = "control.logout")]
    Logout,
    #[serde(rename = "control.codex")]
    Fetch,
    #[serde(rename = "control.health")]
    Health,
    #[serde(rename = "control.report")]
    Report,
    #[serde(rename = "control.settings")]
    PageSettings,
    #[serde(rename = "control.settings.set")]
    SetSetting,
}

/// The first request.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    /// The Codex that the installer chose for this profile.
    pub codex: PathBuf,
    /// The `config` of our row in DSH.
    pub config: Value,
    /// The plugin's own folder, which tells its profile.
    pub bundle: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct ListModels {
    /// Asks Codex now, however fresh the last list is.
    #[serde(default)]
    pub refresh: bool,
}

/// One step of a conversation.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepRequest {
    /// Absent for titles, compaction and other side requests, which get a throwaway thread.
    pub conversation: Option<String>,
    /// The conversation that a compaction sums up, and whose prompt cache it reads.
    pub summarizes: Option<String>,
    /// A small model will do in place of `model`.
    #[serde(default)]
    pub is_small_job: bool,
    pub model: String,
    pub effort: Option<String>,
    /// The conversation's own Fast switch, once it has been moved.
    pub fast: Option<bool>,
    pub system: String,
    pub tools: Vec<Tool>,
    /// DSH's sandbox mode for this session, as it is now.
    pub sandbox: Option<String>,
    /// The id of an earlier request whose history comes before `messages`.
    pub after: Option<u64>,
    pub messages: Vec<Message>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// Left unparsed, so that one monstrous schema cannot fail the request.
    pub parameters: Box<RawValue>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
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
    /// Not one of DSH's: a turn of the native route, in the items that its thread had.
    #[serde(skip_deserializing)]
    Verbatim {
        items: Vec<Value>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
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
