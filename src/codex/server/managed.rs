//! What an administrator has fixed in Codex. It outranks our flags, and Codex does not say so.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::lease::Lease;
use super::messages::config::{Allowed, ConfigLayer, Hook, ListHooks, Requirements};
use crate::error::{Error, Result};

pub struct Managed {
    pub requirements: Requirements,
    /// The configuration layers above our flags, such as `managed_config.toml`.
    layers: Vec<Value>,
}

impl Managed {
    /// `layers` are those of `config/read`, strongest first.
    pub fn new(requirements: Requirements, layers: &[ConfigLayer]) -> Self {
        let flags = layers.iter().position(|layer| layer.name.kind == "sessionFlags");
        let above = layers[..flags.unwrap_or(0)].iter().map(|layer| layer.config.clone());
        Self { requirements, layers: above.collect() }
    }

    /// The features that no flag turns off.
    pub fn forced_features(&self) -> Vec<&str> {
        let tables = self.layers.iter().map(|layer| &layer["features"]);
        let tables = tables.chain(&self.requirements.feature_requirements);
        let named = tables.filter_map(Value::as_object).flatten();
        named.filter(|(_, value)| **value != false).map(|(name, _)| name.as_str()).collect()
    }

    /// Fails, naming the setting, if anything in the table `ours` is fixed at another value.
    pub fn must_leave(&self, ours: &Value) -> Result<()> {
        let required = json!({"features": self.requirements.feature_requirements});
        let conflict =
            self.layers.iter().chain([&required]).find_map(|layer| difference(ours, layer));
        conflict.map_or(Ok(()), |path| Err(Error::Managed { setting: path.join(".") }))
    }
}

/// The hooks that are switched on for a thread in `cwd`.
pub async fn hooks(server: &Lease, cwd: &Path) -> Result<Vec<Hook>> {
    let folders = server.request(ListHooks { cwds: vec![cwd.into()] }).await?.data;
    Ok(folders.into_iter().flat_map(|folder| folder.hooks).filter(|hook| hook.enabled).collect())
}

pub fn allows(list: &Allowed, value: impl Serialize) -> bool {
    list.as_ref().is_none_or(|allowed| allowed.contains(&json!(value)))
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
        let layer = |kind, config| {
            serde_json::from_value(json!({"name": {"type": kind}, "config": config})).unwrap()
        };
        let layers = [
            layer("legacyManagedConfigTomlFromFile", json!({"tools": {"a": false, "b": true}})),
            layer("sessionFlags", json!({})),
            layer("system", json!({"notify": ["x"]})),
        ];
        let managed = Managed::new(Requirements::default(), &layers);
        assert_eq!(managed.must_leave(&json!({"notify": [], "tools": {"a": false}})), Ok(()));
        let refusal = managed.must_leave(&json!({"tools": {"b": false}}));
        assert_eq!(refusal, Err(Error::Managed { setting: "tools.b".into() }));
    }
}
