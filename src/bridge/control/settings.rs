//! The settings that the page may see and change. None of them is a command, a path, an address or
//! an environment, and none can take Codex out of its sandbox.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bridge::shared::Bridge;
use crate::config::layer::{Layer, is_set_in, patch_of, pointer};
use crate::config::policy::Policy;
use crate::config::settings::{LoginSettings, PermissionMode, Settings};
use crate::config::settings_file;
use crate::error::{Error, Result};
use crate::sys::runtime;
use crate::update::handover;

const PERMISSION_MODE: &str = "relay.permissionMode";
const KEYS: [&str; 11] = [
    "default",
    "model",
    "fast",
    "contextWindow",
    "search",
    "images",
    PERMISSION_MODE,
    "transport",
    "timeoutMs",
    "sessionIdleTimeoutMs",
    "update",
];

#[derive(Debug, PartialEq, Serialize)]
pub struct View {
    values: Layer,
    /// The keys that the administrator's policy fixes.
    locked: Vec<&'static str>,
    /// Which logins count.
    login: LoginSettings,
}

#[derive(Deserialize)]
pub struct Change {
    key: String,
    /// `null` goes back to the weaker layers.
    value: Value,
}

pub fn view(bridge: &Bridge) -> Result<View> {
    Ok(View::of(&bridge.settings()?, &Policy::of(&bridge.store, None)?.settings))
}

pub async fn change(bridge: &Bridge, change: Change) -> Result<View> {
    let spreads = change.key == "default" && change.value == true;
    let patch = change.into_patch(&Policy::of(&bridge.store, None)?.settings)?;
    // `dsh headless` and ACP have profiles of their own, which need the plugin too.
    if spreads && let Some(receipt) = bridge.receipt()? {
        let store = bridge.store.clone();
        runtime::aside(move || handover::detached_default(&store, &receipt)).await?;
    }
    settings_file::save(&bridge.store, &patch)?;
    view(bridge)
}

impl View {
    fn of(settings: &Settings, policy: &Layer) -> Self {
        let all = json!(settings);
        let value = |key| all.pointer(&pointer(key)).cloned().unwrap_or_default();
        Self {
            values: KEYS.into_iter().map(|key| (key.to_owned(), value(key))).collect(),
            locked: KEYS.into_iter().filter(|key| is_set_in(key, policy)).collect(),
            login: settings.login.clone(),
        }
    }
}

impl Change {
    fn into_patch(self, policy: &Layer) -> Result<Layer> {
        let Self { key, value } = self;

        if !KEYS.contains(&key.as_str()) {
            return Err(Error::NotForThePage { key });
        }
        if is_set_in(&key, policy) {
            return Err(Error::LockedByPolicy { key });
        }
        let bypass = PermissionMode::DangerouslyBypassApprovalsAndSandbox;
        if key == PERMISSION_MODE
            && serde_json::from_value(value.clone()).is_ok_and(|it: PermissionMode| it == bypass)
        {
            return Err(Error::BypassOnlyInFile { key });
        }
        Ok(patch_of(&key, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layer(value: Value) -> Layer {
        serde_json::from_value(value).unwrap()
    }

    fn patch(key: &str, value: Value, policy: Value) -> Result<Value, String> {
        let patch = Change { key: key.into(), value }.into_patch(&layer(policy));
        patch.map(Value::Object).map_err(|failure| failure.to_string())
    }

    #[test]
    fn the_view_holds_the_listed_keys_and_their_locks() {
        let settings = Settings { command: Some("codex".into()), ..Settings::default() };
        let policy = json!({"model": null, "relay": {"permissionMode": "never"}, "command": "x"});
        let view = View::of(&settings, &layer(policy));
        assert_eq!(view.values.keys().collect::<Vec<_>>(), KEYS);
        assert_eq!(view.values[PERMISSION_MODE], "inherit");
        assert_eq!(view.locked, ["model", PERMISSION_MODE]);
    }

    #[test]
    fn a_dotted_key_patches_only_its_own_value() {
        let patched = patch(PERMISSION_MODE, json!("never"), json!({"relay": {"enabled": true}}));
        assert_eq!(patched, Ok(json!({"relay": {"permissionMode": "never"}})));
    }

    #[test]
    fn other_keys_locked_keys_and_the_bypass_are_refused() {
        for key in ["command", "env", "env.PATH", "proxy", "relay", "relay.allowBypass", "Fast"] {
            assert!(patch(key, json!("x"), json!({})).unwrap_err().contains("cannot be changed"));
        }
        assert!(patch("fast", json!(true), json!({"fast": false})).unwrap_err().contains("policy"));
        let name = "dangerously-bypass-approvals-and-sandbox";
        for bypass in [json!(name), json!(name.to_uppercase()), json!(format!(" {name}"))] {
            assert!(patch(PERMISSION_MODE, bypass, json!({})).unwrap_err().contains("in a file"));
        }
    }
}
