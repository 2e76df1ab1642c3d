//! The recipe that leaves Codex with no capability of its own. Each part closes a leak that the
//! others leave open; docs/security.md says which.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::codex::launch::{feature_off, table_of, text_override};
use crate::codex::user_config::UserConfig;

/// The namespace of the caller's tools. Bare names that Codex uses itself would be dropped.
pub const NAMESPACE: &str = "dsh";

/// Features that are on by default and give Codex a tool, a program or a connection.
pub const DEFAULT_FEATURES: [&str; 10] = [
    "apps",
    "goals",
    "hooks",
    "image_generation",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "unbounded_connection_retries",
    "view_image",
];

/// Features that decide only where the login is kept and how the network is reached.
pub const HARMLESS_FEATURES: [&str; 4] =
    ["fast_mode", "respect_system_proxy", "secret_auth_storage", "system_proxy_fallback"];

const CAPABILITY_OVERRIDES: [&str; 5] = [
    "web_search=\"disabled\"",
    "notify=[]",
    "orchestrator.skills.enabled=false",
    "tools.update_plan.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
];

const OVERRIDES: [&str; 8] = [
    // Codex would add these to DSH's prompt.
    "skills.include_instructions=false",
    "include_permissions_instructions=false",
    "include_environment_context=false",
    "project_doc_max_bytes=0",
    // DSH truncates and compacts; Codex must do neither.
    "tool_output_token_limit=100000000",
    "model_context_window=1000000000",
    "model_auto_compact_token_limit=1000000000",
    "thread_unload_delay_secs=0",
];

/// Where an administrator's hooks come from. They may run.
const MANAGED_SOURCES: [&str; 6] = [
    "system",
    "mdm",
    "cloudRequirements",
    "cloudManagedConfig",
    "legacyManagedConfigFile",
    "legacyManagedConfigMdm",
];

/// What a contained thread is given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ThreadSpec {
    pub model: String,
    pub instructions: String,
    /// Each is `{type: "function", name, description, inputSchema}`.
    pub tools: Vec<Value>,
    pub http_only: bool,
}

/// Edits the output of `codex debug models`: the catalog can force tools that no flag removes.
pub fn patch_catalog(catalog: &mut Value) {
    let patch = json!({
        "tool_mode": "direct",
        "multi_agent_version": null,
        "experimental_supported_tools": [],
        "apply_patch_tool_type": null,
        "supports_search_tool": false,
        "shell_type": "disabled",
        "context_window": null,
        "max_context_window": null,
        "auto_compact_token_limit": null,
        "comp_hash": null,
        // Never sent, and most of a megabyte that Codex would parse again for every thread.
        "base_instructions": "",
        "model_messages": null,
    });
    let models = catalog.get_mut("models").and_then(Value::as_array_mut).into_iter().flatten();
    for model in models.filter_map(Value::as_object_mut) {
        model.extend(patch.as_object().cloned().unwrap_or_default());
    }
}

/// The user's own features that must be turned off by name. A fixed list would miss aliases.
pub fn features_to_disable(config: &UserConfig) -> BTreeSet<String> {
    let is_addressable = |name: &str| !name.contains(['.', '=']);
    let harmful =
        |name: &&String| !HARMLESS_FEATURES.contains(&name.as_str()) && is_addressable(name);
    config.features.iter().filter(harmful).cloned().collect()
}

pub fn process_overrides(catalog: &Path, user_features: &BTreeSet<String>) -> Vec<String> {
    let features = DEFAULT_FEATURES.into_iter().chain(user_features.iter().map(String::as_str));
    features
        .map(feature_off)
        .chain(CAPABILITY_OVERRIDES.into_iter().chain(OVERRIDES).map(String::from))
        .chain([text_override("model_catalog_json", &catalog.to_string_lossy())])
        .collect()
}

/// The settings, features aside, that containment depends on, as one table.
pub fn closed_capabilities(config: &UserConfig) -> Value {
    let mut table = table_of(&CAPABILITY_OVERRIDES);
    table["model_catalog_json"] = "the patched one".into();
    turn_off_mcp_servers(&mut table, config);
    table
}

/// An empty table would merge and remove nothing.
fn turn_off_mcp_servers(table: &mut Value, config: &UserConfig) {
    for server in &config.mcp_servers {
        table["mcp_servers"][server]["enabled"] = false.into();
    }
}

/// The parameters of `thread/start`.
pub fn thread_params(spec: &ThreadSpec, config: &UserConfig, cwd: &Path) -> Value {
    let mut params = json!({
        "model": spec.model,
        "cwd": cwd.to_string_lossy(),
        "ephemeral": true,
        "environments": [],
        "sandbox": "read-only",
        "approvalPolicy": "never",
        "approvalsReviewer": "user",
        "baseInstructions": spec.instructions,
        "developerInstructions": "",
        "experimentalRawEvents": true,
    });
    if !spec.tools.is_empty() {
        params["dynamicTools"] = json!([{
            "type": "namespace",
            "name": NAMESPACE,
            "description": "The tools of DeepSeek Harness, where this conversation runs.",
            "tools": spec.tools,
        }]);
    }
    turn_off_mcp_servers(&mut params["config"], config);
    params
}

/// What an event shows Codex to have or do by itself, if anything. Such a turn must stop.
pub fn breach(method: &str, params: &Value) -> Option<String> {
    let item = &params["item"];
    let kind = item["type"].as_str().unwrap_or_default();
    match (method, kind) {
        ("item/started", "userMessage" | "agentMessage" | "reasoning" | "dynamicToolCall") => None,
        ("item/started", "hookPrompt") => None,
        ("item/started", _) => Some(format!("began its own action `{kind}`")),
        ("hook/started", _) if MANAGED_SOURCES.iter().any(|it| params["run"]["source"] == *it) => {
            None
        }
        ("hook/started", _) => Some("started a hook".into()),
        // One that was added to config.toml in the moment between our reading it and Codex's.
        ("mcpServer/startupStatus/updated", _) => Some("started an MCP server".into()),
        ("rawResponseItem/completed", "additional_tools") => {
            let is_ours = |tool: &&Value| tool["type"] == "namespace" && tool["name"] == NAMESPACE;
            let tool = item["tools"].as_array()?.iter().find(|tool| !is_ours(tool))?;
            let name = tool["name"].as_str().or(tool["type"].as_str()).unwrap_or_default();
            Some(format!("offered the model its own tool `{name}`"))
        }
        ("rawResponseItem/completed", "function_call" | "custom_tool_call") => None,
        ("rawResponseItem/completed", _) if kind.ends_with("_call") => {
            Some(format!("made its own call `{kind}`"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_dsh_tools_and_plain_output_pass() {
        let raw = |item| breach("rawResponseItem/completed", &json!({"item": item}));
        let started = |kind| breach("item/started", &json!({"item": {"type": kind}}));
        let ours = json!({"type": "namespace", "name": "dsh"});
        assert_eq!(raw(json!({"type": "additional_tools", "tools": [ours]})), None);
        assert_eq!(
            raw(json!({"type": "additional_tools", "tools": [ours, {"type": "web_search"}]}))
                .unwrap(),
            "offered the model its own tool `web_search`"
        );
        assert_eq!(raw(json!({"type": "function_call_output"})), None);
        assert!(raw(json!({"type": "web_search_call"})).is_some());
        assert_eq!(started("dynamicToolCall"), None);
        for kind in ["commandExecution", "imageView", "mcpToolCall", "somethingNew"] {
            assert_eq!(started(kind).unwrap(), format!("began its own action `{kind}`"));
        }
    }
}
