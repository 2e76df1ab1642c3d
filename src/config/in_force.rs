//! The settings in force. Weakest first, they come from the defaults, the row's `config` in DSH,
//! our settings file and the administrator's policy.

use super::layer::Layer;
use super::policy::Policy;
use super::settings::{PermissionMode, Settings};
use super::{layer, settings_file};
use crate::error::Result;
use crate::store::paths::Store;
use crate::text::text;
pub fn settings(store: &Store, row: &Layer) -> Result<Settings> {
    let mut merged = Layer::new();
    for (origin, layer) in [
        (text!("origin-row"), row),
        (text!("origin-file", file = store.settings_file()), &settings_file::read(store)?),
        (text!("origin-policy"), &Policy::of(store, None)?.settings),
    ] {
        layer::validate(origin, layer)?;
        layer::merge(&mut merged, layer);
    }
    let mut settings = layer::validate(text!("origin-all"), &merged)?;
    let relay = &mut settings.relay;
    if !relay.allow_bypass
        && relay.permission_mode == PermissionMode::DangerouslyBypassApprovalsAndSandbox
    {
        relay.permission_mode = PermissionMode::Inherit;
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use fs_err as fs;
    use serde_json::{Value, json};

    use super::*;

    fn layer(value: Value) -> Layer {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn the_file_outranks_the_row_key_by_key() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path());
        settings_file::save(&store, &layer(json!({"timeoutMs": 7000, "env": {"B": "file"}})))
            .unwrap();
        let row = layer(json!({"timeoutMs": 5000, "model": "m", "env": {"A": "row", "B": "row"}}));
        let settings = super::settings(&store, &row).unwrap();
        assert_eq!(settings.timeout().as_millis(), 7000);
        assert_eq!(settings.model.as_deref(), Some("m"));
        assert_eq!(json!(settings.env), json!({"A": "row", "B": "file"}));

        settings_file::save(&store, &layer(json!({"timeoutMs": null}))).unwrap();
        assert_eq!(super::settings(&store, &row).unwrap().timeout().as_millis(), 5000);
    }

    #[test]
    fn a_refused_change_leaves_the_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path());
        let notepad = "\u{feff}{\r\n  \"fast\": true\r\n}\r\n";
        fs::write(store.settings_file(), notepad).unwrap();
        settings_file::save(&store, &layer(json!({"fast": "yes"}))).unwrap_err();
        assert_eq!(fs::read_to_string(store.settings_file()).unwrap(), notepad);
        assert_eq!(super::settings(&store, &Layer::new()).unwrap().fast, Some(true));
    }
}
