//! The items of a thread: Codex's own account of them, and the raw ones of the Responses API.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
/// A tagged value with its tag, so that one which we have no variant for can still be named.
#[derive(Debug, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(transparent))]
pub struct Tagged<T> {
    #[cfg_attr(test, schemars(skip))]
    pub tag: String,
    #[cfg_attr(test, schemars(skip))]
    pub json: Value,
    pub value: T,
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Tagged<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(input)?;
        let tag = json.get("type").and_then(Value::as_str).unwrap_or_default().to_owned();
        Ok(Self { tag, value: T::deserialize(&json).map_err(serde::de::Error::custom)?, json })
    }
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ThreadItem {
    pub id: String,
    #[serde(flatten)]
    pub action: Tagged<Action>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    UserMessage,
    HookPrompt,
    DynamicToolCall,
    AgentMessage {
        text: String,
        phase: Option<String>,
        questions: Option<Vec<PassingQuestion>>,
    },
    Reasoning {
        #[serde(default)]
        summary: Vec<String>,
    },
    CommandExecution {
        command: String,
        cwd: String,
        status: Progress,
        aggregated_output: Option<String>,
        exit_code: Option<i64>,
    },
    FileChange {
        changes: Vec<Change>,
        status: Progress,
    },
    McpToolCall {
        server: String,
        tool: String,
        arguments: Value,
        status: Progress,
        error: Option<McpError>,
        result: Option<McpResult>,
    },
    WebSearch {
        query: String,
        action: Option<SearchAction>,
        /// In the backend's own shapes.
        results: Option<Vec<Value>>,
    },
    Sleep {
        duration_ms: u64,
    },
    ImageView {
        path: String,
    },
    ImageGeneration {
        status: Progress,
        revised_prompt: Option<String>,
        saved_path: Option<String>,
        /// The picture, in base64.
        result: Option<String>,
    },
    #[serde(other)]
    Other,
}

/// An item's status, which each kind of item has its own list for.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Progress(pub String);

impl Progress {
    pub fn failure(&self) -> Option<&str> {
        matches!(&*self.0, "failed" | "declined").then_some(&self.0)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PassingQuestion {
    pub title: String,
    pub options: Option<Vec<String>>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub path: String,
    pub kind: ChangeKind,
    pub diff: String,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChangeKind {
    #[serde(rename = "type")]
    pub name: String,
    pub move_path: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct McpError {
    pub message: String,
}

/// Its content is the server's, in any shape.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct McpResult {
    pub content: Vec<Value>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SearchAction {
    pub query: Option<String>,
    pub queries: Option<Vec<String>>,
    pub url: Option<String>,
}

/// The fields of a raw item that only the backend understands: ids, phase, encrypted content.
pub type Opaque = Map<String, Value>;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RawItem {
    Message {
        role: String,
        content: Vec<RawPart>,
        #[serde(flatten)]
        opaque: Opaque,
    },
    Reasoning {
        #[serde(flatten)]
        opaque: Opaque,
    },
    FunctionCall {
        call_id: String,
        namespace: Option<String>,
        name: String,
        arguments: String,
        #[serde(flatten)]
        opaque: Opaque,
    },
    CustomToolCall {
        call_id: String,
        name: String,
        input: String,
    },
    FunctionCallOutput {
        call_id: Option<String>,
        output: RawOutput,
    },
    CustomToolCallOutput {
        call_id: Option<String>,
        output: RawOutput,
    },
    AdditionalTools {
        tools: Vec<OfferedTool>,
    },
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RawPart {
    pub text: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum RawOutput {
    Text(String),
    Parts(Vec<RawPart>),
}

/// A tool as the model is told of it. A namespace holds others.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct OfferedTool {
    #[serde(rename = "type", default)]
    pub kind: String,
    pub name: Option<String>,
    pub tools: Option<Vec<OfferedTool>>,
}

impl OfferedTool {
    pub fn label(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.kind)
    }
}

/// The text of those `parts` that have one.
pub fn joined(parts: &[RawPart], separator: &str) -> String {
    Vec::from_iter(parts.iter().filter_map(|part| part.text.as_deref())).join(separator)
}
