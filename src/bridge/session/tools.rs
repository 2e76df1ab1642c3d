//! DSH's tools as Codex's dynamic tools, and the model's calls as DSH's.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::schema;
use crate::bridge::history::names::tool_alias;
use crate::codex::server::messages::turn::ToolSpec;
use crate::wire::request::Tool;

/// DSH's sandbox modes, narrowest first.
const SANDBOX_MODES: [&str; 3] = ["read-only", "workspace-write", "danger-full-access"];

/// The tools by alias, so that their order in the request does not matter.
pub struct Toolbox<'a>(BTreeMap<String, &'a Tool>);

impl<'a> Toolbox<'a> {
    pub fn new(tools: &'a [Tool]) -> Self {
        Self(tools.iter().map(|tool| (tool_alias(&tool.name), tool)).collect())
    }

    /// Everything that the model is told about the tools, for comparing two requests.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.values().flat_map(|tool| [&tool.name, &tool.description, tool.parameters.get()])
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.0.iter().map(|(alias, tool)| spec(alias, tool)).collect()
    }

    pub fn find(&self, alias: &str) -> Option<&'a Tool> {
        self.0.get(alias).copied()
    }
}

fn spec(alias: &str, tool: &Tool) -> ToolSpec {
    let parsed = serde_json::from_str(tool.parameters.get());
    let (schema, lost) = schema::adapt(parsed.as_ref().unwrap_or(&Value::Null));
    let mut description = tool.description.clone();
    if alias != tool.name {
        description.push_str(&format!("\n\nElsewhere this tool is called `{}`.", tool.name));
    }
    if lost || parsed.is_err() {
        description
            .push_str(&format!("\n\nThe full JSON Schema of the arguments:\n{}", tool.parameters));
    }
    ToolSpec::Function { name: alias.into(), description, input_schema: schema }
}

/// The arguments without a request for a sandbox level that the session already has, if they hold
/// one. GPT models fill in optional arguments, and DSH refuses an escalation that widens nothing.
pub fn without_idle_escalation(
    tool: &Tool,
    arguments: &str,
    sandbox: Option<&str>,
) -> Option<String> {
    const LEVEL: &str = "sandbox_permissions";
    const REASON: &str = "justification";
    let mut fields: Map<String, Value> = serde_json::from_str(arguments).ok()?;
    if !fields.contains_key(LEVEL) && !fields.contains_key(REASON) {
        return None;
    }
    let schema: Value = serde_json::from_str(tool.parameters.get()).ok()?;
    schema["properties"].get(LEVEL)?;
    let rank = |mode: &str| SANDBOX_MODES.iter().position(|known| *known == mode);
    let asked = fields.get(LEVEL).and_then(Value::as_str).filter(|level| !level.is_empty());
    if let Some(asked) = asked
        && rank(asked)? > rank(sandbox?)?
    {
        return None;
    }
    fields.retain(|name, _| name != LEVEL && name != REASON);
    Some(Value::Object(fields).to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_escalation_that_widens_nothing_is_removed() {
        let tool = |properties: Value| -> Tool {
            let tool =
                json!({"name": "t", "description": "", "parameters": {"properties": properties}});
            serde_json::from_str(&tool.to_string()).unwrap()
        };
        let bash = tool(json!({"sandbox_permissions": {}}));
        let corrected = |level: Value, sandbox| {
            let arguments =
                json!({"command": "ls", "sandbox_permissions": level, "justification": ""});
            without_idle_escalation(&bash, &arguments.to_string(), sandbox)
        };
        let plain = Some(r#"{"command":"ls"}"#.to_owned());
        assert_eq!(corrected(json!("workspace-write"), Some("workspace-write")), plain);
        assert_eq!(corrected(json!("workspace-write"), Some("danger-full-access")), plain);
        assert_eq!(corrected(Value::Null, None), plain);
        assert_eq!(corrected(json!("workspace-write"), Some("read-only")), None);
        assert_eq!(corrected(json!("workspace-write"), None), None);
        assert_eq!(
            without_idle_escalation(&tool(json!({})), r#"{"justification":"x"}"#, None),
            None
        );
    }
}
