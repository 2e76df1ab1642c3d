//! Our settings file, which the settings page writes and all profiles share. It is JSON, and may
//! have comments and trailing commas.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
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

    let (before, after) = (read(store)?, preview(store, patch)?);
    let text = files::read_text(&store.settings_file())?.unwrap_or_default();
    let root = CstRootNode::parse(&text, &ParseOptions::default()).map_err(Error::internal)?;
    let object = root.object_value_or_set();
    if object.get("format").is_none() {
        object.insert(0, "format", FILE_FORMAT.into());
    }
    edit(&object, &before, &after);
    files::write_atomic(&store.settings_file(), format!("{}\n", root.to_string().trim()).as_bytes())
}

/// What the file would hold after [`save`].
pub fn preview(store: &Store, patch: &Layer) -> Result<Layer> {
    let mut layer = read(store)?;
    layer::merge(&mut layer, patch);
    let entered = layer::validate(text!("origin-change"), &layer);
    let origin = text!("origin-file", file = store.settings_file());
    match entered {
        // The fault was there before.
        Err(Error::BadSetting { key, cause, .. })
            if !layer::is_set_in(&key, patch) && !layer::is_valid(&read(store)?) =>
        {
            Err(Error::BadSetting { key, origin, cause })
        }
        entered => entered.map(|_| layer),
    }
}

/// Touches only what differs, so that the user's comments and layout stay.
fn edit(object: &CstObject, before: &Layer, after: &Layer) {
    for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
        // Of a key that is written twice, the last counts.
        let named = |it: &CstObjectProp| {
            it.name().is_some_and(|name| name.decoded_value().is_ok_and(|it| it == *key))
        };
        let mut written = Vec::from_iter(object.properties().into_iter().filter(named));
        match (before.get(key), after.get(key), written.pop()) {
            (old, new, _) if old == new => {}
            (_, None, last) => written.into_iter().chain(last).for_each(CstObjectProp::remove),
            (Some(Value::Object(old)), Some(Value::Object(new)), Some(last)) => {
                edit(&last.object_value_or_set(), old, new)
            }
            (_, Some(new), Some(last)) => last.set_value(input(new)),
            (_, Some(new), None) => drop(object.append(key, input(new))),
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}

/// What our settings file holds, not yet validated.
pub fn read(store: &Store) -> Result<Layer> {
    let path = store.settings_file();
    let text = files::read_text(&path)?.unwrap_or_default();
    let parsed =
        jsonc_parser::parse_to_serde_value::<Option<Layer>>(&text, &ParseOptions::default());
    let mut layer = parsed
        .map_err(|error| Error::SettingsNotJson {
            file: (&path).into(),
            line: error.line_display() as u64,
            said: error.to_string(),
        })?
        .unwrap_or_default();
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
