//! The recipe that leaves Codex with no capability of its own. Each part closes a leak that the
//! others leave open; docs/security.md says which.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::codex::server::launch::{feature_off, table_of, text_override};
use crate::codex::server::messages::events::{HookStarted, ItemNotice, Notice, RawItemNotice};
use crate::codex::server::messages::items::{Action, RawItem};
use crate::codex::server::messages::turn::{ApprovalPolicy, DynamicTool, StartThread, ToolSpec};
use crate::codex::server::user_config::UserConfig;
use crate::text::{Text, text};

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

const CAPABILITY_OVERRIDES: [&str; 6] = [
    // A thread that is loaded again would otherwise get sub-agents, whatever the features say.
    "agents.enabled=false",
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
    pub effort: Option<String>,
    pub instructions: String,
    pub tools: Vec<ToolSpec>,
    /// For a side thread.
    pub ability: Option<Ability>,
    pub http_only: bool,
}

/// The one thing that a side thread may do by itself. It has no environment, so neither can read
/// a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ability {
    Search,
    Draw,
}

impl Ability {
    /// The namespace and the name of its tool.
    pub fn tool(self) -> (&'static str, &'static str) {
        match self {
            Self::Search => ("web", "run"),
            Self::Draw => ("image_gen", "imagegen"),
        }
    }
}

/// Edits the output of `codex debug models`: the catalog can force tools that no flag removes.
pub fn patch_catalog(catalog: &mut Value, full_shape: bool) {
    let mut patch = json!({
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
    if full_shape {
        // A lite request allows only one tool call in a response.
        patch["use_responses_lite"] = false.into();
    }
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

/// DSH's tools as the provider takes them.
pub fn dynamic_tools(tools: Vec<ToolSpec>, config: &UserConfig) -> Option<Vec<DynamicTool>> {
    let description = "The tools of DeepSeek Harness, where this conversation runs.";
    let plain = |ToolSpec::Function { name, description, input_schema }| DynamicTool::Function {
        name,
        description,
        input_schema,
    };
    match config.is_openai {
        _ if tools.is_empty() => None,
        true => Some(vec![DynamicTool::Namespace { name: NAMESPACE, description, tools }]),
        // A gateway may drop a namespace without a word.
        false => Some(tools.into_iter().map(plain).collect()),
    }
}

/// The parameters of `thread/start`.
pub fn thread_params(spec: &ThreadSpec, config: &UserConfig, cwd: &Path) -> StartThread {
    let mut params = StartThread {
        environments: Some(Vec::new()),
        base_instructions: Some(spec.instructions.clone()),
        dynamic_tools: dynamic_tools(spec.tools.clone(), config),
        ..StartThread::new(&spec.model, cwd, ApprovalPolicy::Never)
    };
    turn_off_mcp_servers(&mut params.config, config);
    params.begin_at(spec.effort.as_deref());
    match spec.ability {
        Some(Ability::Search) => {
            params.config["web_search"] = config.search_mode().unwrap_or("disabled").into();
            params.config["features.standalone_web_search"] = true.into();
        }
        Some(Ability::Draw) => params.config["features.image_generation"] = true.into(),
        None => {}
    }
    params
}

/// What an event shows Codex to have or do by itself, if anything. Such a turn must stop.
pub fn breach(notice: &Notice, ability: Option<Ability>) -> Option<Text> {
    use Action::{AgentMessage, DynamicToolCall, HookPrompt, Reasoning, UserMessage};
    match notice {
        Notice::ItemStarted(ItemNotice { item }) => match item.action.value {
            UserMessage | AgentMessage { .. } | Reasoning { .. } | DynamicToolCall | HookPrompt => {
                None
            }
            Action::WebSearch { .. } if ability == Some(Ability::Search) => None,
            Action::ImageGeneration { .. } if ability == Some(Ability::Draw) => None,
            _ => Some(text!("breach-action", kind = item.action.tag)),
        },
        Notice::HookStarted(HookStarted { run }) => {
            let is_managed = run.source.as_deref().is_some_and(|it| MANAGED_SOURCES.contains(&it));
            (!is_managed).then(|| text!("breach-hook"))
        }
        // One that was added to config.toml in the moment between our reading it and Codex's.
        Notice::McpServerStarted(_) => Some(text!("breach-mcp")),
        Notice::RawItem(RawItemNotice { item }) => match &item.value {
            RawItem::AdditionalTools { tools } => {
                let allowed = ability.map_or(NAMESPACE, |it| it.tool().0);
                let tool =
                    tools.iter().find(|it| it.kind != "namespace" || it.label() != allowed)?;
                Some(text!("breach-tool", tool = tool.label()))
            }
            RawItem::Other if item.tag.ends_with("_call") => {
                Some(text!("breach-call", kind = item.tag))
            }
            _ => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codex::server::messages::events::{Event, Undecoded};

    #[test]
    fn only_dsh_tools_and_plain_output_pass() {
        let breach = |method: &str, item: Value| {
            let params = serde_json::value::to_raw_value(&json!({"item": item})).unwrap();
            let event = Undecoded { id: None, method: method.into(), params }.decode().unwrap();
            let Event::Notice(notice) = event else { panic!() };
            breach(&notice, None).map(|what| what.to_string())
        };
        let raw = |item| breach("rawResponseItem/completed", item);
        let started = |kind| {
            let item = json!({"type": kind, "id": "i", "status": "inProgress", "command": "ls", "cwd": "/", "path": "/a", "server": "s", "tool": "t", "arguments": {}});
            breach("item/started", item)
        };
        let ours = json!({"type": "namespace", "name": "dsh"});
        assert_eq!(raw(json!({"type": "additional_tools", "tools": [ours]})), None);
        assert_eq!(
            raw(json!({"type": "additional_tools", "tools": [ours, {"type": "web_search"}]}))
                .unwrap(),
            "offered the model its own tool `web_search`"
        );
        assert_eq!(raw(json!({"type": "function_call_output", "output": ""})), None);
        assert!(raw(json!({"type": "web_search_call"})).is_some());
        assert_eq!(started("dynamicToolCall"), None);
        for kind in ["commandExecution", "imageView", "mcpToolCall", "somethingNew"] {
            assert_eq!(started(kind).unwrap(), format!("began its own action `{kind}`"));
        }
    }
}
