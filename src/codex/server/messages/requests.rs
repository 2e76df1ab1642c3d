//! What we ask of Codex, and its replies. A reply has the name that Codex's schema gives it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::config::{
    ConfigReadResponse, ConfigRequirementsReadResponse, ExperimentalFeatureListResponse,
    HooksListResponse, ListFeatures, ListHooks, ReadConfig, ReadRequirements,
};
use super::turn::{
    CancelSample, DeleteThread, EndCommands, InjectItems, Interrupt, NameThread, RevertThread,
    Sample, SandboxPolicy, StartThread, StartTurn, Steer, ThreadSampleResponse,
    ThreadStartResponse, TurnStartResponse, Unsubscribe,
};
pub trait Request: Serialize + Send + Sync {
    const METHOD: &str;
    type Reply: DeserializeOwned + Send;
}

macro_rules! requests {
    ($($method:literal: $params:ty => $reply:ty,)*) => {
        $(impl Request for $params {
            const METHOD: &str = $method;
            type Reply = $reply;
        })*

        /// Each method, with the schemas of its parameters and of its reply.
        #[cfg(test)]
        pub fn schemas() -> Vec<(&'static str, schemars::Schema, schemars::Schema)> {
            vec![$(($method, schemars::schema_for!($params), schemars::schema_for!($reply))),*]
        }
    };
}

requests! {
    "initialize": Initialize => InitializeResponse,
    "account/read": ReadAccount => GetAccountResponse,
    "account/login/start": StartLogin => LoginAccountResponse,
    "account/logout": Logout => Ignored,
    "account/rateLimits/read": ReadRateLimits => GetAccountRateLimitsResponse,
    "accountSession/list": ListSessions => AccountSessionsResponse,
    "config/read": ReadConfig => ConfigReadResponse,
    "configRequirements/read": ReadRequirements => ConfigRequirementsReadResponse,
    "experimentalFeature/list": ListFeatures => ExperimentalFeatureListResponse,
    "hooks/list": ListHooks => HooksListResponse,
    "model/list": ListCatalog => ModelListResponse,
    "windowsSandbox/readiness": ReadSandboxReadiness => WindowsSandboxReadinessResponse,
    "command/exec": Execute => CommandExecResponse,
    "thread/start": StartThread => ThreadStartResponse,
    "thread/inject_items": InjectItems => Ignored,
    "thread/backgroundTerminals/clean": EndCommands => Ignored,
    "thread/name/set": NameThread => Ignored,
    "thread/revert": RevertThread => Ignored,
    "thread/sample": Sample => ThreadSampleResponse,
    "thread/sample/cancel": CancelSample => Ignored,
    "thread/delete": DeleteThread => Ignored,
    "thread/unsubscribe": Unsubscribe => Ignored,
    "turn/start": StartTurn => TurnStartResponse,
    "turn/steer": Steer => Ignored,
    "turn/interrupt": Interrupt => Ignored,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Ignored {}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    pub client_info: ClientInfo,
    pub capabilities: Capabilities,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ClientInfo {
    pub name: &'static str,
    pub version: &'static str,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub experimental_api: bool,
    pub opt_out_notification_methods: &'static [&'static str],
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct InitializeResponse {
    pub user_agent: String,
    pub codex_home: PathBuf,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadAccount {
    pub refresh_token: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetAccountResponse {
    pub account: Option<Credential>,
    pub requires_openai_auth: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Credential {
    ApiKey,
    Chatgpt {
        email: Option<String>,
        plan_type: String,
    },
    #[serde(other)]
    Other,
}

/// It has no `Debug`, since it may hold a key.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum StartLogin {
    #[serde(rename = "chatgpt")]
    Browser,
    #[serde(rename = "chatgptDeviceCode")]
    DeviceCode,
    ApiKey {
        api_key: String,
    },
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum LoginAccountResponse {
    Chatgpt { login_id: String, auth_url: String },
    ChatgptDeviceCode { login_id: String, verification_url: String, user_code: String },
    ApiKey,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Logout;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadRateLimits;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GetAccountRateLimitsResponse {
    pub rate_limits: RateLimits,
    pub rate_limits_by_limit_id: Option<BTreeMap<String, RateLimits>>,
    pub ordinary_usage_allowed: Option<bool>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RateLimits {
    pub limit_id: Option<String>,
    pub limit_name: Option<String>,
    pub normal_model_slug: Option<String>,
    pub primary: Option<UsageWindow>,
    pub secondary: Option<UsageWindow>,
    pub credits: Option<Credits>,
    pub individual_limit: Option<SpendLimit>,
    pub spend_control_reached: Option<bool>,
}

/// What is spent once a window is full.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Credits {
    pub has_credits: bool,
    pub unlimited: bool,
    pub balance: Option<String>,
}

/// What a workspace lets one member spend.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SpendLimit {
    pub used: String,
    pub limit: String,
    pub unit: Option<String>,
    pub remaining_percent: f64,
    pub resets_at: i64,
}

/// One period over which a ChatGPT plan limits use.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageWindow {
    pub used_percent: f64,
    pub window_duration_mins: Option<u64>,
    /// Seconds since 1970.
    pub resets_at: Option<i64>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListSessions {}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AccountSessionsResponse {
    pub sessions: Vec<AccountSession>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AccountSession {
    pub is_active: bool,
    pub email: Option<String>,
    pub user_id: Option<String>,
    pub selected_workspace_account_id: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListCatalog {
    pub include_hidden: bool,
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ModelListResponse {
    pub data: Vec<ListedModel>,
    pub next_cursor: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListedModel {
    pub model: String,
    pub display_name: String,
    pub description: String,
    pub is_default: bool,
    pub hidden: bool,
    #[serde(default)]
    pub input_modalities: Vec<String>,
    pub supported_reasoning_efforts: Vec<EffortOption>,
    pub default_reasoning_effort: String,
    #[serde(default)]
    pub service_tiers: Vec<ServiceTier>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct EffortOption {
    pub reasoning_effort: String,
    pub description: String,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ServiceTier {
    pub id: String,
    pub name: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadSandboxReadiness;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct WindowsSandboxReadinessResponse {
    pub status: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Execute {
    pub command: Vec<&'static str>,
    pub sandbox_policy: SandboxPolicy,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommandExecResponse {
    pub exit_code: i64,
    pub stderr: String,
}
