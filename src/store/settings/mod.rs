//! The plugin's settings and their layers, weakest first: defaults, the row's `config` in DSH,
//! our settings file, and the administrator's policy.

mod definition;

use std::fs;
use std::path::PathBuf;

use serde_json::{Map, Value};

pub use self::definition::{
    Backoff, ModelSetting, PermissionMode, RELAY_PROVIDER, RelaySettings, RetryMode, RetryPolicy,
    Settings, Transport, UpdateMode,
};
use super::policy::Policy;
use super::{Store, files};
use crate::error::{Error, Exit, IoContext, Result};

/// Some settings, by their names in the manual.
pub type Layer = Map<String, Value>;

const FILE_FORMAT: u64 = 1;

/// The settings in force, given the row's `config`.
pub fn load(store: &Store, row: &Layer) -> Result<Settings> {
    let file = format!("`{}`", path(store).display());
    let mut settings = resolve(&[
        ("the `config` of row `dsh-codex`", row),
        (&file, &read(store)?),
        ("the policy", &Policy::of(store, None)?.settings),
    ])?;
    let relay = &mut settings.relay;
    if !relay.allow_bypass
        && relay.permission_mode == PermissionMode::DangerouslyBypassApprovalsAndSandbox
    {
        relay.permission_mode = PermissionMode::Inherit;
    }
    Ok(settings)
}

/// Merges `patch` into our settings file; `null` removes a key. A bad value changes nothing.
pub fn save(store: &Store, patch: &Layer) -> Result<()> {
    // The sidecars of several profiles and the installer all write this file.
    let lock_path = store.root().join("settings.lock");
    fs::create_dir_all(store.root()).at("create", store.root())?;
    let lock = fs::File::create(&lock_path).at("create", &lock_path)?;
    lock.lock().at("lock", &lock_path)?;

    let mut saved = Layer::from_iter([("format".to_owned(), FILE_FORMAT.into())]);
    let mut layer = read(store)?;
    merge(&mut layer, patch);
    validate("the change", &layer)?;
    saved.extend(layer);
    files::write_atomic(&path(store), format!("{:#}\n", Value::Object(saved)).as_bytes())
}

/// What our settings file holds, not yet validated.
pub fn read(store: &Store) -> Result<Layer> {
    let path = path(store);
    let Some(text) = files::read_text(&path)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(Layer::new());
    };
    let mut layer: Layer = serde_json::from_str(&text).map_err(|error| {
        Error::caused(Exit::Usage, format!("`{}` is not a JSON object", path.display()), &error)
            .hint("correct the file, or delete it to go back to the defaults")
    })?;
    match layer.shift_remove("format") {
        Some(format) if format != FILE_FORMAT => Err(Error::new(
            Exit::Usage,
            format!("`{}` has format {format}; this release reads {FILE_FORMAT}", path.display()),
        )
        .hint(match format.is_u64() {
            true => "run `dsh-codex-setup update`",
            false => "remove the key `format`",
        })),
        _ => Ok(layer),
    }
}

/// The proxy in our settings file, which downloads use too.
pub fn saved_proxy(store: &Store) -> Option<String> {
    Some(read(store).ok()?.get("proxy")?.as_str()?.to_owned())
}

pub fn path(store: &Store) -> PathBuf {
    store.root().join("settings.json")
}

/// Checks one layer by itself, so that the error names both the key and where it was set.
pub fn validate(origin: &str, layer: &Layer) -> Result<Settings> {
    let mut present = Layer::new();
    merge(&mut present, layer);
    serde_path_to_error::deserialize(Value::Object(present)).map_err(|error| {
        let message = format!("bad setting `{}` in {origin}: {}", error.path(), error.inner());
        Error::new(Exit::Usage, message).hint("correct or remove that setting")
    })
}

fn resolve(layers: &[(&str, &Layer)]) -> Result<Settings> {
    let mut merged = Layer::new();
    for (origin, layer) in layers {
        validate(origin, layer)?;
        merge(&mut merged, layer);
    }
    validate("the combined settings", &merged)
}

/// JSON merge patch: objects merge key by key, and `null` removes.
fn merge(target: &mut Layer, patch: &Layer) {
    for (key, value) in patch {
        match value {
            Value::Null => drop(target.shift_remove(key)),
            Value::Object(inner) => {
                let mut merged = target.get(key).and_then(Value::as_object).cloned();
                merge(merged.get_or_insert_default(), inner);
                target.insert(key.clone(), merged.into());
            }
            _ => drop(target.insert(key.clone(), value.clone())),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn layer(value: Value) -> Layer {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn the_file_outranks_the_row_key_by_key() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path());
        save(&store, &layer(json!({"timeoutMs": 7000, "env": {"B": "file"}}))).unwrap();
        let row = layer(json!({"timeoutMs": 5000, "model": "m", "env": {"A": "row", "B": "row"}}));
        let settings = load(&store, &row).unwrap();
        assert_eq!(settings.timeout().as_millis(), 7000);
        assert_eq!(settings.model.as_deref(), Some("m"));
        assert_eq!(json!(settings.env), json!({"A": "row", "B": "file"}));

        save(&store, &layer(json!({"timeoutMs": null}))).unwrap();
        assert_eq!(load(&store, &row).unwrap().timeout().as_millis(), 5000);
    }

    #[test]
    fn a_keyword_may_have_any_letter_case() {
        let settings = validate("a test", &layer(json!({"transport": " HTTP", "update": "Off"})));
        let settings = json!(settings.unwrap());
        assert_eq!([&settings["transport"], &settings["update"]], ["http", "off"]);
    }

    #[test]
    fn a_bad_value_names_its_key() {
        for (bad, key) in [
            (json!({"timeoutMs": "long"}), "`timeoutMs`"),
            (json!({"timeoutMs": 0}), "`timeoutMs`"),
            (json!({"relay": {"permissionMode": {"never": null}}}), "`relay.permissionMode`"),
            (json!({"timeoutMS": 5}), "`timeoutMS`"),
            (json!({"provider": "codex-relay"}), "`provider`"),
            (json!({"preset": "../x"}), "`preset`"),
            (json!({"proxy": "ftp://proxy.example"}), "`proxy`"),
            (json!({"models": [{"id": "a"}, {"id": "a"}]}), "`models`"),
            (json!({"models": [{"id": "a", "contextWindow": 0}]}), "`models[0].contextWindow`"),
            (json!({"disabledFeatures": ["a=true"]}), "`disabledFeatures`"),
            (json!({"relay": {"permissionMode": "yes"}}), "`relay.permissionMode`"),
            (json!({"retryPolicy": {"backoff": {"jitterRatio": 2}}}), "`retryPolicy.backoff`"),
        ] {
            let error = validate("a test", &layer(bad)).unwrap_err();
            assert!(error.message.contains(key), "{error}");
        }
    }

    #[test]
    fn a_refused_change_leaves_the_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path());
        let notepad = "\u{feff}{\r\n  \"fast\": true\r\n}\r\n";
        fs::write(path(&store), notepad).unwrap();
        save(&store, &layer(json!({"fast": "yes"}))).unwrap_err();
        assert_eq!(fs::read_to_string(path(&store)).unwrap(), notepad);
        assert!(load(&store, &Layer::new()).unwrap().fast);
    }
}
