//! The few facts that we need from the user's Codex configuration.

use std::collections::BTreeSet;
use std::iter::successors;
use std::path::{Path, PathBuf};

use reqwest::Url;
use serde_json::{Map, Value, json};

use super::lease::Lease;
use super::managed;
use super::managed::Managed;
use super::messages::config::{
    Config, ConfigLayer, LayerSource, ReadConfig, ReadRequirements, Requirements, WorkspaceWrite,
};
use super::messages::turn::StartThread;
use super::preferences::Preferences;
use crate::error::Result;

const BUILT_IN_PROVIDER: &str = "openai";
const HTTP_PROVIDER: &str = "dsh_openai_http";

/// The kind of `windows.sandbox` that needs no administrator.
pub const UNELEVATED_SANDBOX: &str = "unelevated";

/// `config/read` returns secrets in clear, so nothing but these fields outlives the call.
pub struct UserConfig {
    pub preferences: Preferences,
    pub provider: String,
    /// Codex takes the provider for OpenAI's own, with all of its kinds of tools.
    pub is_openai: bool,
    /// The variable that the provider's key is read from.
    pub env_key: Option<String>,
    uses_websockets: bool,
    /// Otherwise the login is, or may come to be, in the system's keyring.
    pub keeps_login_in_file: bool,
    pub mcp_servers: Vec<String>,
    /// Features that some config file names with any value but `false`.
    pub features: BTreeSet<String>,
    /// The folder of each layer in force. That of an untrusted project is not among them.
    pub folders: Vec<PathBuf>,
    /// `developer_instructions`.
    pub instructions: String,
    pub workspace_write: WorkspaceWrite,
    /// The `deny` entries of the default permission profile, as a `filesystem` table; or null.
    pub denied_reads: Value,
    /// `exclude` of `shell_environment_policy`; `None` if that has the newer `filters`, which an
    /// `exclude` of ours would displace.
    pub excluded_variables: Option<Vec<String>>,
    /// Windows has no sandbox until one is chosen, and nobody has.
    pub lacks_sandbox: bool,
    pub managed: Managed,
    openai_base_url: Option<String>,
    /// Set if `provider` is defined in a config file, where its options can be overridden.
    custom_base_url: Option<String>,
}

impl UserConfig {
    /// The configuration that a thread in `cwd` would get.
    pub async fn read(server: &Lease, cwd: &Path) -> Result<Self> {
        let (reply, fixed) = tokio::try_join!(
            server.request(ReadConfig { cwd: cwd.to_string_lossy().into(), include_layers: true }),
            server.request(ReadRequirements),
        )?;
        Ok(Self::new(
            reply.config,
            &reply.layers.unwrap_or_default(),
            fixed.requirements.unwrap_or_default(),
        ))
    }

    fn new(config: Config, layers: &[ConfigLayer], requirements: Requirements) -> Self {
        let denied_reads = denied_reads(&config);
        let preferences = Preferences::new(&config, layers);
        let provider = config.model_provider.unwrap_or_else(|| BUILT_IN_PROVIDER.into());
        let is_built_in = provider == BUILT_IN_PROVIDER;
        let custom = config
            .model_providers
            .and_then(|mut all| all.remove(&provider))
            .filter(|_| !is_built_in)
            .unwrap_or_default();
        let policy = config.shell_environment_policy.unwrap_or_default();
        let features = config.features.unwrap_or_default();
        let older_switches = ["experimental_windows_sandbox", "elevated_windows_sandbox"];
        Self {
            preferences,
            is_openai: is_built_in || custom.name.as_deref() == Some("OpenAI"),
            uses_websockets: is_built_in || custom.supports_websockets == Some(true),
            env_key: custom.env_key,
            custom_base_url: custom.base_url,
            provider,
            keeps_login_in_file: config.cli_auth_credentials_store.is_none_or(|it| it == "file"),
            mcp_servers: config.mcp_servers.unwrap_or_default().into_keys().collect(),
            folders: layers.iter().filter_map(folder_in_force).collect(),
            instructions: config.developer_instructions.unwrap_or_default(),
            workspace_write: config.sandbox_workspace_write.unwrap_or_default(),
            denied_reads,
            excluded_variables: policy
                .filters
                .is_none()
                .then(|| policy.exclude.unwrap_or_default()),
            lacks_sandbox: cfg!(windows)
                && config.windows.is_none_or(|windows| windows.sandbox.is_none())
                && older_switches
                    .iter()
                    .all(|name| features.get(*name) != Some(&Value::Bool(true))),
            managed: Managed::new(requirements, layers),
            features: (layers.iter())
                .flat_map(|layer| entries(&layer.config["features"]))
                .filter(|(_, value)| **value != false)
                .map(|(name, _)| name.clone())
                .collect(),
            openai_base_url: config.openai_base_url,
        }
    }

    /// Where model requests go, unless Codex alone knows. The address may hold secrets.
    pub fn endpoint(&self, has_api_key: bool) -> Option<&str> {
        let usual = match has_api_key {
            true => "https://api.openai.com/v1",
            false => "https://chatgpt.com/backend-api/codex",
        };
        match self.provider == BUILT_IN_PROVIDER {
            true => self.openai_base_url.as_deref().or(Some(usual)),
            false => self.custom_base_url.as_deref(),
        }
    }

    /// Where a thread opens its WebSocket, if it does.
    pub fn websocket_address(&self, has_api_key: bool) -> Option<Url> {
        let mut url =
            Url::parse(self.endpoint(has_api_key).filter(|_| self.uses_websockets)?).ok()?;
        url.path_segments_mut().ok()?.pop_if_empty().push("responses");
        Some(url)
    }

    /// The most current kind of web search that the user and their administrator allow.
    pub fn search_mode(&self) -> Option<&str> {
        let allowed = &self.managed.requirements.allowed_web_search_modes;
        let wanted = self.preferences.search.as_deref().unwrap_or("live");
        let mode = [wanted, "cached"].into_iter().find(|mode| managed::allows(allowed, mode));
        mode.filter(|_| wanted != "disabled")
    }

    /// Sets `thread/start` parameters so that the thread never tries a WebSocket.
    pub fn use_http(&self, params: &mut StartThread, codex_version: &str) {
        if self.custom_base_url.is_some() {
            *self.provider_option(params, "supports_websockets") = false.into();
        } else if self.provider == BUILT_IN_PROVIDER
            && managed::allows(&self.managed.requirements.allowed_model_providers, HTTP_PROVIDER)
            && self.managed.requirements.model_provider.is_none()
        {
            // Codex refuses changes to its built-in provider, so this is its twin under another id.
            let mut twin = json!({
                "name": "OpenAI",
                "wire_api": "responses",
                "requires_openai_auth": true,
                "supports_websockets": false,
                "http_headers": {"version": codex_version},
                "env_http_headers": {
                    "OpenAI-Organization": "OPENAI_ORGANIZATION",
                    "OpenAI-Project": "OPENAI_PROJECT",
                },
            });
            if let Some(address) = &self.openai_base_url {
                twin["base_url"] = address.as_str().into();
            }
            params.config["model_providers"][HTTP_PROVIDER] = twin;
            params.model_provider = Some(HTTP_PROVIDER);
        }
    }

    /// Sets `thread/start` parameters so that Codex makes one attempt, where it allows that.
    pub fn leave_retries_to_dsh(&self, params: &mut StartThread) {
        for key in ["request_max_retries", "stream_max_retries"] {
            if params.model_provider == Some(HTTP_PROVIDER) {
                params.config["model_providers"][HTTP_PROVIDER][key] = 0.into();
            } else if self.custom_base_url.is_some() {
                *self.provider_option(params, key) = 0.into();
            }
        }
    }

    /// A nested table would replace a provider that a wrapper script defines with `-c`, so a dotted
    /// key is used wherever the id allows one.
    fn provider_option<'a>(&self, params: &'a mut StartThread, key: &str) -> &'a mut Value {
        match self.provider.contains('.') {
            true => &mut params.config["model_providers"][&self.provider][key],
            false => &mut params.config[format!("model_providers.{}.{key}", self.provider)],
        }
    }
}

fn folder_in_force(layer: &ConfigLayer) -> Option<PathBuf> {
    let LayerSource { dot_codex_folder, file, .. } = &layer.name;
    let folder = dot_codex_folder.as_deref().or_else(|| file.as_ref()?.parent())?;
    layer.disabled_reason.is_none().then(|| folder.to_owned())
}

fn denied_reads(config: &Config) -> Value {
    let Some(profiles) = &config.permissions else { return Value::Null };
    let named = |name: &Option<String>| profiles.get(name.as_ref()?);
    let chain = successors(named(&config.default_permissions), |it| named(&it.extends));
    let (mut denied, mut depth) = (Value::Null, None);
    for table in chain.take(profiles.len()).filter_map(|profile| profile.filesystem.as_ref()) {
        depth = depth.max(table.get("glob_scan_max_depth").and_then(Value::as_u64));
        for (path, access) in table {
            if access == "deny" {
                denied[path] = access.clone();
            } else if denied[path] != "deny" {
                for (below, access) in entries(access).filter(|(_, access)| *access == "deny") {
                    denied[path][below] = access.clone();
                }
            }
        }
    }
    if let (Some(table), Some(depth)) = (denied.as_object_mut(), depth) {
        table.insert("glob_scan_max_depth".into(), depth.into());
    }
    denied
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flat_map(Map::iter)
}
