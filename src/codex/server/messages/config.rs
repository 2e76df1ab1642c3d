//! Codex's configuration. `config/read` returns secrets in clear, so nothing here has `Debug`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadConfig {
    pub cwd: String,
    pub include_layers: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ConfigReadResponse {
    pub config: Config,
    /// Strongest first.
    pub layers: Option<Vec<ConfigLayer>>,
}

/// By the keys of `config.toml`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Config {
    pub model: Option<String>,
    pub model_reasoning_effort: Option<String>,
    pub model_reasoning_summary: Option<String>,
    pub service_tier: Option<String>,
    pub model_provider: Option<String>,
    pub model_providers: Option<BTreeMap<String, Provider>>,
    pub openai_base_url: Option<String>,
    pub cli_auth_credentials_store: Option<String>,
    pub developer_instructions: Option<String>,
    #[cfg_attr(test, schemars(with = "Value"))]
    #[serde(default)]
    pub mcp_servers: Option<BTreeMap<String, IgnoredAny>>,
    pub features: Option<Map<String, Value>>,
    pub sandbox_workspace_write: Option<WorkspaceWrite>,
    pub shell_environment_policy: Option<ShellEnvironment>,
    pub default_permissions: Option<String>,
    pub permissions: Option<BTreeMap<String, PermissionProfile>>,
    pub windows: Option<WindowsConfig>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Provider {
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub env_key: Option<String>,
    pub supports_websockets: Option<bool>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct WorkspaceWrite {
    pub network_access: bool,
    pub exclude_slash_tmp: bool,
    pub exclude_tmpdir_env_var: bool,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShellEnvironment {
    pub exclude: Option<Vec<String>>,
    pub filters: Option<Value>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PermissionProfile {
    pub extends: Option<String>,
    /// Access by path, perhaps one table deeper, and `glob_scan_max_depth`.
    pub filesystem: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WindowsConfig {
    pub sandbox: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ConfigLayer {
    pub name: LayerSource,
    /// The layer's TOML as it stands.
    pub config: Value,
    pub disabled_reason: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LayerSource {
    #[serde(rename = "type")]
    pub kind: String,
    pub file: Option<PathBuf>,
    pub dot_codex_folder: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadRequirements;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ConfigRequirementsReadResponse {
    pub requirements: Option<Requirements>,
}

/// From `requirements.toml`, MDM or the account's workspace. An absent list allows anything.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Requirements {
    pub allowed_sandbox_modes: Allowed,
    pub allowed_approval_policies: Allowed,
    pub allowed_approvals_reviewers: Allowed,
    pub allowed_model_providers: Allowed,
    pub allowed_web_search_modes: Allowed,
    pub allowed_windows_sandbox_implementations: Allowed,
    pub feature_requirements: Option<Value>,
    pub model_catalog_json: Option<String>,
    pub model_provider: Option<String>,
}

pub type Allowed = Option<Vec<Value>>;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListFeatures {
    pub limit: u32,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExperimentalFeatureListResponse {
    pub data: Vec<Feature>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Feature {
    pub name: String,
    pub default_enabled: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListHooks {
    pub cwds: Vec<PathBuf>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HooksListResponse {
    pub data: Vec<FolderHooks>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FolderHooks {
    pub hooks: Vec<Hook>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Hook {
    pub key: String,
    pub event_name: String,
    pub source_path: String,
    pub is_managed: bool,
    pub enabled: bool,
}
