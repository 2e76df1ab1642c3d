//! Our settings file, which the settings page writes and all profiles share.

use serde_json::Value;

use super::layer;
use super::layer::Layer;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::sys::files;
use crate::text::text;

const FILE_FORMAT: u64 = 1;

/// Merges `patch` into our settings file; `null` removes a key. A bad value changes nothing.
pub fn save(store: &Store, patch: &Layer) -> Result<()> {
    let _lock = store.lock_settings()?;

    let mut saved = Layer::from_iter([("format".to_owned(), FILE_FORMAT.into())]);
    let mut layer = read(store)?;
    layer::merge(&mut layer, patch);
    layer::validate(text!("origin-change"), &layer)?;
    saved.extend(layer);
    files::write_atomic(&store.settings_file(), format!("{:#}\n", Value::Object(saved)).as_bytes())
}

/// What our settings file holds, not yet validated.
pub fn read(store: &Store) -> Result<Layer> {
    let path = store.settings_file();
    let Some(text) = files::read_text(&path)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(Layer::new());
    };
    let mut layer: Layer = serde_json::from_str(&text).map_err(|error| Error::SettingsNotJson {
        file: (&path).into(),
        line: error.line() as u64,
        said: error.to_string(),
    })?;
    match layer.shift_remove("format") {
        Some(format) if format != FILE_FORMAT && format.is_u64() => {
            Err(Error::SettingsTooNew { file: path.into(), format: format.to_string() })
        }
        Some(format) if format != FILE_FORMAT => {
            Err(Error::SettingsFormatOdd { file: path.into(), format: format.to_string() })
        }
        _ => Ok(layer),
    }
}

/// The proxy in our settings file, which downloads use too.
pub fn saved_proxy(store: &Store) -> Option<String> {
    Some(read(store).ok()?.get("proxy")?.as_str()?.to_owned())
}

/// Changes one setting; `null` removes it.
pub fn set(store: &Store, key: &str, value: impl Into<Value>) -> Result<()> {
    save(store, &Layer::from_iter([(key.to_owned(), value.into())]))
}
