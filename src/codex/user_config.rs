//! The few facts that we need from the user's Codex configuration.

use std::collections::BTreeSet;
use std::iter::successors;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::app_server::{AppServer, ServerError};
use super::managed::Managed;

const BUILT_IN_PROVIDER: &str = "openai";
const HTTP_PROVIDER: &str = "dsh_openai_http";

/// The kind of `windows.sandbox` that needs no administrator.
pub const UNELEVATED_SANDBOX: &str = "unelevated";

/// `config/read` returns secrets in clear, so nothing but these fields outlives the call.
#[derive(Debug, Default)]
pub struct UserConfig {
    pub model: Option<String>,
    pub provider: String,
    /// Whether `provider` is defined in a config file, where its options can be overridden.
    pub is_custom_provider: bool,
    /// Otherwise the login is, or may come to be, in the system's keyring.
    pub keeps_login_in_file: bool,
    pub mcp_servers: Vec<String>,
    /// Features that some config file names with any value but `false`.
    pub features: BTreeSet<String>,
    /// The folder of each layer in force. That of an untrusted project is not among them.
    pub folders: Vec<PathBuf>,
    /// `developer_instructions`.
    pub instructions: String,
    /// The table `sandbox_workspace_write`.
    pub workspace_write: Value,
    /// The `deny` entries of the default permission profile, as a `filesystem` table; or null.
    pub denied_reads: Value,
    /// `exclude` of `shell_environment_policy`; `None` if that has the newer `filters`, which an
    /// `exclude` of ours would displace.
    pub excluded_variables: Option<Vec<Value>>,
    /// Windows has no sandbox until one is chosen, and nobody has.
    pub lacks_sandbox: bool,
    pub managed: Managed,
    openai_base_url: Option<String>,
    custom_base_url: Option<String>,
}

impl UserConfig {
    /// The configuration that a thread in `cwd` would get.
    pub async fn read(server: &AppServer, cwd: &Path) -> Result<Self, ServerError> {
        let params = json!({"cwd": cwd.to_string_lossy(), "includeLayers": true});
        let (reply, mut fixed) = tokio::try_join!(
            server.request("config/read", params),
            server.request("configRequirements/read", Value::Null),
        )?;
        Ok(Self::from_reply(&reply, fixed["requirements"].take()))
    }

    fn from_reply(reply: &Value, requirements: Value) -> Self {
        let config = &reply["config"];
        let policy = &config["shell_environment_policy"];
        let older_switches = ["experimental_windows_sandbox", "elevated_windows_sandbox"];
        let text = |key| config[key].as_str().map(str::to_owned);
        let provider = text("model_provider").unwrap_or_else(|| BUILT_IN_PROVIDER.into());
        let layers = reply["layers"].as_array().map_or(&[][..], Vec::as_slice);
        Self {
            model: text("model"),
            is_custom_provider: config["model_providers"][&provider]["base_url"].is_string(),
            custom_base_url: (config["model_providers"][&provider]["base_url"].as_str())
                .map(str::to_owned),
            provider,
            keeps_login_in_file: text("cli_auth_credentials_store").is_none_or(|it| it == "file"),
            mcp_servers: entries(&config["mcp_servers"]).map(|(name, _)| name.clone()).collect(),
            folders: layers.iter().filter_map(folder_in_force).collect(),
            instructions: text("developer_instructions").unwrap_or_default(),
            workspace_write: config["sandbox_workspace_write"].clone(),
            denied_reads: denied_reads(config),
            excluded_variables: (policy["filters"].is_null())
                .then(|| policy["exclude"].as_array().cloned().unwrap_or_default()),
            lacks_sandbox: cfg!(windows)
                && config["windows"]["sandbox"].is_null()
                && older_switches.iter().all(|name| config["features"][name] != true),
            managed: Managed::new(requirements, layers),
            features: (layers.iter())
                .flat_map(|layer| entries(&layer["config"]["features"]))
                .filter(|(_, value)| **value != false)
                .map(|(name, _)| name.clone())
                .collect(),
            openai_base_url: text("openai_base_url"),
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

    /// Sets `thread/start` parameters so that the thread never tries a WebSocket.
    pub fn use_http(&self, params: &mut Value, codex_version: &str) {
        if self.is_custom_provider {
            *self.provider_option(params, "supports_websockets") = false.into();
        } else if self.provider == BUILT_IN_PROVIDER
            && self.managed.allows("allowedModelProviders", &HTTP_PROVIDER.into())
            && !self.managed.requires("modelProvider")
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
            params["config"]["model_providers"][HTTP_PROVIDER] = twin;
            params["modelProvider"] = HTTP_PROVIDER.into();
        }
    }

    /// Sets `thread/start` parameters so that Codex makes one attempt, where it allows that.
    pub fn leave_retries_to_dsh(&self, params: &mut Value) {
        for key in ["request_max_retries", "stream_max_retries"] {
            if params["modelProvider"] == HTTP_PROVIDER {
                params["config"]["model_providers"][HTTP_PROVIDER][key] = 0.into();
            } else if self.is_custom_provider {
                *self.provider_option(params, key) = 0.into();
            }
        }
    }

    /// A nested table would replace a provider that a wrapper script defines with `-c`, so a dotted
    /// key is used wherever the id allows one.
    fn provider_option<'a>(&self, params: &'a mut Value, key: &str) -> &'a mut Value {
        match self.provider.contains('.') {
            true => &mut params["config"]["model_providers"][&self.provider][key],
            false => &mut params["config"][format!("model_providers.{}.{key}", self.provider)],
        }
    }
}

fn folder_in_force(layer: &Value) -> Option<PathBuf> {
    let path = |key| layer["name"][key].as_str().map(Path::new);
    let folder = path("dotCodexFolder").or_else(|| path("file")?.parent())?;
    layer["disabledReason"].is_null().then(|| folder.to_owned())
}

fn denied_reads(config: &Value) -> Value {
    let profiles = &config["permissions"];
    let named = |name: &Value| profiles.get(name.as_str()?);
    let chain = successors(named(&config["default_permissions"]), |it| named(&it["extends"]));
    let (mut denied, mut depth) = (Value::Null, None);
    for profile in chain.take(entries(profiles).count()) {
        let table = &profile["filesystem"];
        depth = depth.max(table["glob_scan_max_depth"].as_u64());
        for (path, access) in entries(table) {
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
