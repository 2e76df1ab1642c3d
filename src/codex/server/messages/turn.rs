//! Starting and steering threads and turns.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StartThread {
    pub model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_provider: Option<&'static str>,
    pub cwd: String,
    pub ephemeral: bool,
    pub experimental_raw_events: bool,
    pub approval_policy: ApprovalPolicy,
    pub approvals_reviewer: ApprovalsReviewer,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<Sandbox>,
    /// A permission profile, in place of `sandbox`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permissions: Option<&'static str>,
    /// An empty list leaves the thread nowhere to run a command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environments: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_instructions: Option<String>,
    pub developer_instructions: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dynamic_tools: Option<Vec<DynamicTool>>,
    /// Overrides, by the keys of `config.toml`.
    pub config: Value,
}

impl StartThread {
    /// A read-only thread that leaves no trace in Codex's history.
    pub fn new(model: &str, cwd: &Path, approval_policy: ApprovalPolicy) -> Self {
        Self {
            model: model.into(),
            model_provider: None,
            cwd: cwd.to_string_lossy().into(),
            ephemeral: true,
            experimental_raw_events: true,
            approval_policy,
            approvals_reviewer: ApprovalsReviewer::User,
            sandbox: Some(Sandbox::ReadOnly),
            permissions: None,
            environments: None,
            base_instructions: None,
            developer_instructions: String::new(),
            dynamic_tools: None,
            config: Value::Null,
        }
    }

    /// For a turn at another effort than the thread's, Codex adds an item to the history. DSH's log
    /// lacks that item, so a rebuilt thread would miss the cache from there on.
    pub fn begin_at(&mut self, effort: Option<&str>) {
        if let Some(effort) = effort {
            self.config["model_reasoning_effort"] = effort.into();
        }
    }
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DynamicTool {
    Namespace { name: &'static str, description: &'static str, tools: Vec<ToolSpec> },
    Function { name: String, description: String, input_schema: Value },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToolSpec {
    Function { name: String, description: String, input_schema: Value },
}

/// DSH's sandbox modes have the same names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ApprovalPolicy {
    Never,
    OnRequest,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ApprovalsReviewer {
    User,
    AutoReview,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum SandboxPolicy {
    ReadOnly,
    WorkspaceWrite {
        writable_roots: Vec<PathBuf>,
        network_access: bool,
        exclude_slash_tmp: bool,
        exclude_tmpdir_env_var: bool,
    },
    DangerFullAccess,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ThreadStartResponse {
    pub thread: StartedThread,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StartedThread {
    pub id: String,
    /// Where a stored thread is written.
    pub path: Option<PathBuf>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Identified {
    pub id: String,
}

/// What is left out stays as it was in the turn before.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StartTurn {
    pub thread_id: String,
    pub input: Vec<Input>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// `Some(None)` goes back to the standard tier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_tier: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_policy: Option<ApprovalPolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approvals_reviewer: Option<ApprovalsReviewer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox_policy: Option<SandboxPolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environments: Option<Vec<Value>>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Input {
    Text { text: String },
    Image { url: String },
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TurnStartResponse {
    pub turn: Identified,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct InjectItems {
    pub thread_id: String,
    #[cfg_attr(test, schemars(with = "Vec<Value>"))]
    pub items: Vec<Box<RawValue>>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Steer {
    pub thread_id: String,
    pub expected_turn_id: String,
    pub input: Vec<Input>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Interrupt {
    pub thread_id: String,
    pub turn_id: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct EndCommands {
    pub thread_id: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Unsubscribe {
    pub thread_id: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NameThread {
    pub thread_id: String,
    pub name: &'static str,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RevertThread {
    pub thread_id: String,
    pub before_turn_id: &'static str,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct DeleteThread {
    pub thread_id: String,
}

/// One response to `prompt`, on a fork of a stored thread. No tool is run.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Sample {
    pub thread_id: String,
    pub expected_turn_id: &'static str,
    pub prompt: String,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ThreadSampleResponse {
    /// None if the model called a tool.
    pub text: Option<String>,
    pub input_tokens: Option<u64>,
    pub cached_input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CancelSample {
    pub request_id: u64,
}

/// What is fixed for one Codex turn, which may span many DSH steps.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TurnOptions {
    pub effort: Option<String>,
    pub tier: Option<String>,
    pub summary: String,
}

impl StartTurn {
    #[must_use]
    pub fn with(self, TurnOptions { effort, tier, summary }: TurnOptions) -> Self {
        Self { effort, service_tier: Some(tier), summary: Some(summary), ..self }
    }
}
