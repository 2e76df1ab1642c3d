//! What an administrator has fixed in Codex. It outranks our flags, and Codex does not say so.

use serde_json::{Value, json};

use super::app_server::{AppServer, ServerError};

#[derive(Debug, Default)]
pub struct Managed {
    /// From `requirements.toml`, MDM or the account's workspace; null without any.
    requirements: Value,
    /// The configuration layers above our flags, such as `managed_config.toml`.
    layers: Vec<Value>,
}

#[derive(Debug)]
pub struct Hook {
    pub key: String,
    pub event: String,
    pub file: String,
    pub is_managed: bool,
}

impl Managed {
    /// `layers` are those of `config/read`, strongest first.
    pub fn new(requirements: Value, layers: &[Value]) -> Self {
        let flags = layers.iter().position(|layer| layer["name"]["type"] == "sessionFlags");
        let above = layers[..flags.unwrap_or(0)].iter().map(|layer| layer["config"].clone());
        Self { requirements, layers: above.collect() }
    }

    pub fn requires(&self, field: &str) -> bool {
        !self.requirements[field].is_null()
    }

    /// Whether the requirement `list`, such as `allowedSandboxModes`, lets `value` through.
    pub fn allows(&self, list: &str, value: &Value) -> bool {
        self.requirements[list].as_array().is_none_or(|allowed| allowed.contains(value))
    }

    /// The features that no flag turns off.
    pub fn forced_features(&self) -> Vec<&str> {
        let tables = self.layers.iter().map(|layer| &layer["features"]);
        let tables = tables.chain([&self.requirements["featureRequirements"]]);
        let named = tables.filter_map(Value::as_object).flatten();
        named.filter(|(_, value)| **value != false).map(|(name, _)| name.as_str()).collect()
    }

    /// Fails, naming the setting, if anything in the table `ours` is fixed at another value.
    pub fn must_leave(&self, ours: &Value) -> Result<(), ServerError> {
        let required = json!({"features": self.requirements["featureRequirements"]});
        let conflict =
            self.layers.iter().chain([&required]).find_map(|layer| difference(ours, layer));
        conflict.map_or(Ok(()), |path| Err(ServerError::Managed(path.join("."))))
    }
}

/// The hooks that are switched on for a thread in `cwd`.
pub async fn hooks(server: &AppServer, cwd: &std::path::Path) -> Result<Vec<Hook>, ServerError> {
    let reply = server.request("hooks/list", json!({"cwds": [cwd]})).await?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let all = reply["data"][0]["hooks"].as_array().into_iter().flatten();
    let hook = |it: &Value| Hook {
        key: text(&it["key"]),
        event: text(&it["eventName"]),
        file: text(&it["sourcePath"]),
        is_managed: it["isManaged"] == true,
    };
    Ok(all.filter(|it| it["enabled"] == true).map(hook).collect())
}

fn difference<'a>(ours: &'a Value, theirs: &Value) -> Option<Vec<&'a str>> {
    let Some(table) = ours.as_object() else {
        return (!theirs.is_null() && theirs != ours).then(Vec::new);
    };
    table.iter().find_map(|(key, value)| {
        Some([vec![key.as_str()], difference(value, &theirs[key])?].concat())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_value_in_a_layer_above_our_flags_is_a_conflict() {
        let layer = |kind, config| json!({"name": {"type": kind}, "config": config});
        let layers = [
            layer("legacyManagedConfigTomlFromFile", json!({"tools": {"a": false, "b": true}})),
            layer("sessionFlags", json!({})),
            layer("system", json!({"notify": ["x"]})),
        ];
        let managed = Managed::new(Value::Null, &layers);
        assert_eq!(managed.must_leave(&json!({"notify": [], "tools": {"a": false}})), Ok(()));
        let refusal = managed.must_leave(&json!({"tools": {"b": false}}));
        assert_eq!(refusal, Err(ServerError::Managed("tools.b".into())));
    }
}
