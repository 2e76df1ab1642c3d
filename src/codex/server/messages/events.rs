//! What comes from Codex unasked, decoded by its method. What it asks of us is in `asks`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::asks::{
    CommandApproval, Elicitation, FileApproval, PermissionsApproval, ToolCall, UserInput,
};
use super::items::{Action, RawItem, Tagged, ThreadItem};
use super::requests::RateLimits;
use crate::error::{Error, Result};

/// An enum with a variant for each method that we know.
macro_rules! by_method {
    ($name:ident { $($method:literal: $variant:ident($params:ty),)* }) => {
        #[derive(Debug)]
        pub enum $name { $($variant($params),)* Other }

        impl $name {
            fn decode(method: &str, params: &RawValue) -> serde_json::Result<Self> {
                Ok(match method {
                    $($method => Self::$variant(serde_json::from_str(params.get())?),)*
                    _ => Self::Other,
                })
            }

            #[cfg(test)]
            pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
                vec![$(($method, schemars::schema_for!($params))),*]
            }
        }
    };
}

by_method!(Notice {
    "account/login/completed": LoginCompleted(LoginCompleted),
    "account/rateLimits/updated": QuotaUpdated(QuotaUpdate),
    "error": Trouble(ErrorNotice),
    "hook/started": HookStarted(HookStarted),
    "item/started": ItemStarted(ItemNotice),
    "item/completed": ItemCompleted(ItemNotice),
    "item/autoApprovalReview/completed": Reviewed(Reviewed),
    "item/agentMessage/delta": TextDelta(Delta),
    "item/reasoning/summaryTextDelta": SummaryDelta(Delta),
    "item/reasoning/textDelta": ReasoningDelta(Delta),
    "item/reasoning/summaryPartAdded": SummaryPartAdded(AboutItem),
    "item/commandExecution/outputDelta": OutputDelta(Delta),
    "item/commandExecution/terminalInteraction": Typed(Typing),
    "mcpServer/startupStatus/updated": McpServerStarted(Bare),
    "model/rerouted": Rerouted(Rerouted),
    "rawResponseItem/completed": RawItem(RawItemNotice),
    "rawResponse/completed": ResponseCompleted(ResponseCompleted),
    "serverRequest/resolved": RequestResolved(RequestResolved),
    "thread/tokenUsage/updated": UsageUpdated(Bare),
    "turn/started": TurnStarted(Bare),
    "turn/plan/updated": PlanUpdated(PlanUpdate),
    "turn/completed": TurnCompleted(TurnCompleted),
});

by_method!(Ask {
    "item/tool/call": ToolResult(ToolCall),
    "item/tool/requestUserInput": UserInput(UserInput),
    "item/commandExecution/requestApproval": Command(CommandApproval),
    "item/fileChange/requestApproval": FileChange(FileApproval),
    "item/permissions/requestApproval": Permissions(PermissionsApproval),
    "mcpServer/elicitation/request": Elicitation(Elicitation),
});

impl Notice {
    /// Whether it shows that a response has begun, or that none will.
    pub fn is_from_the_model(&self) -> bool {
        match self {
            Self::ItemStarted(ItemNotice { item }) => {
                !matches!(item.action.value, Action::UserMessage | Action::HookPrompt)
            }
            Self::ResponseCompleted(_) | Self::TurnCompleted(_) => true,
            _ => false,
        }
    }
}

#[derive(Debug)]
pub enum Event {
    Notice(Notice),
    /// Must be answered or declined.
    Ask(RequestId, Ask),
}

/// Codex numbers its own requests.
pub type RequestId = Value;

/// An event as it came, which its reader decodes.
#[derive(Debug)]
pub struct Undecoded {
    pub id: Option<RequestId>,
    pub method: String,
    pub params: Box<RawValue>,
}

impl Undecoded {
    pub fn decode(&self) -> Result<Event> {
        let Self { id, method, params } = self;
        let event = match id {
            Some(id) => Ask::decode(method, params).map(|ask| Event::Ask(id.clone(), ask)),
            None => Notice::decode(method, params).map(Event::Notice),
        };
        event.map_err(|error| unreadable(method, &error))
    }
}

/// Serde's own words could quote a secret, unless they only name a field.
pub fn unreadable(method: &str, error: &serde_json::Error) -> Error {
    let said = Some(error.to_string()).filter(|said| said.starts_with("missing field"));
    let said = said.unwrap_or_else(|| format!("unexpected value at column {}", error.column()));
    Error::CodexUnreadable { method: method.into(), said }
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Bare {}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Reviewed {
    pub target_item_id: Option<String>,
    pub review: Review,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub status: String,
    pub rationale: Option<String>,
}

/// It holds only what the last response said.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct QuotaUpdate {
    pub rate_limits: RateLimits,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Rerouted {
    pub from_model: String,
    pub to_model: String,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LoginCompleted {
    pub login_id: Option<String>,
    pub success: bool,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ErrorNotice {
    pub error: TurnError,
    pub will_retry: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TurnError {
    pub message: String,
    pub additional_details: Option<String>,
    pub codex_error_info: Option<ErrorInfo>,
}

/// A kind of failure, alone or as the one key of its details.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum ErrorInfo {
    Plain(String),
    Detailed(BTreeMap<String, ErrorDetails>),
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ErrorDetails {
    pub http_status_code: Option<u16>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HookStarted {
    pub run: HookRun,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HookRun {
    pub source: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ItemNotice {
    pub item: ThreadItem,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Delta {
    pub item_id: String,
    pub delta: String,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AboutItem {
    pub item_id: String,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Typing {
    pub stdin: String,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RawItemNotice {
    pub item: Tagged<RawItem>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResponseCompleted {
    pub usage: Option<TokenUsage>,
}

#[derive(Debug, Default, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TokenUsage {
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    #[serde(default)]
    pub cache_write_input_tokens: u64,
    pub output_tokens: u64,
    pub reasoning_output_tokens: u64,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RequestResolved {
    pub request_id: RequestId,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PlanUpdate {
    pub explanation: Option<String>,
    pub plan: Vec<PlanStep>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PlanStep {
    pub step: String,
    pub status: StepStatus,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum StepStatus {
    Completed,
    InProgress,
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TurnCompleted {
    pub turn: EndedTurn,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct EndedTurn {
    pub status: TurnStatus,
    pub error: Option<TurnError>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum TurnStatus {
    Completed,
    #[serde(other)]
    Other,
}

impl EndedTurn {
    /// Why it did not complete.
    pub fn failure(self) -> Option<Error> {
        (self.status != TurnStatus::Completed)
            .then(|| self.error.map_or(Error::TurnInterrupted, Error::from))
    }
}
