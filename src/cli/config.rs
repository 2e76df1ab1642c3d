//! `config`: the settings, by the dotted names that the manual gives them.

use serde::Serialize;
use serde_json::{Value, json};

use super::exit::Exit;
use super::options::Options;
use super::output;
use crate::config::layer::{self, Layer};
use crate::config::policy::Policy;
use crate::config::{in_force, settings_file};
use crate::dsh::profile::Profile;
use crate::error::{Error, Result};
use crate::inspect::row;
use crate::setup::account::leading_receipt;
use crate::setup::claim;
use crate::store::paths::Store;
use crate::sys::observer::Unattended;
use crate::text::{Text, text};

/// Their values may hold a password or a token, so only `get` prints them.
const PRIVATE: [&str; 2] = ["env", "proxy"];

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "ACTION", allow_negative_numbers = true)]
    request: Vec<String>,
}

#[derive(Serialize)]
struct Setting {
    key: String,
    value: Value,
    /// `policy`, `file`, `profile` or `default`.
    origin: &'static str,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let store = Store::locate()?;
    match Vec::from_iter(args.request.iter().map(String::as_str))[..] {
        [] | ["list"] => list(&store, options),
        ["get", key] => get(&store, key, options),
        ["set", key, typed] => change(&store, key, Some(typed), options),
        ["unset", key] => change(&store, key, None, options),
        _ => Err(Error::BadUsage { cause: text!("usage-config") }),
    }?;
    Ok(Exit::Done)
}

fn list(store: &Store, options: &Options) -> Result<()> {
    let (all, row) = in_force(store, options)?;
    let layers = [
        ("policy", Policy::of(store, None)?.settings),
        ("file", settings_file::read(store)?),
        ("profile", row),
    ];
    let describe = |(key, value): (String, Value)| {
        let origin = layers.iter().find(|(_, layer)| layer::is_set_in(&key, layer));
        let is_hidden =
            !value.is_null() && PRIVATE.iter().any(|it| key.split('.').next() == Some(it));
        Setting {
            value: if is_hidden { "…".into() } else { value },
            origin: origin.map_or("default", |it| it.0),
            key,
        }
    };
    let settings = Vec::from_iter(flatten("", all).into_iter().map(describe));
    let line = |Setting { key, value, origin }: &Setting| {
        text!("config-line", key, origin, value = value.to_string())
    };
    output::result(options, &json!({"settings": settings}), || settings.iter().map(line).collect());
    Ok(())
}

fn get(store: &Store, key: &str, options: &Options) -> Result<()> {
    require_known(key)?;
    let value =
        in_force(store, options)?.0.pointer(&layer::pointer(key)).cloned().unwrap_or_default();
    let plain = value.as_str().map_or_else(|| value.to_string(), String::from);
    output::result(options, &json!({"key": key, "value": value}), || vec![Text::verbatim(plain)]);
    Ok(())
}

fn change(store: &Store, key: &str, typed: Option<&str>, options: &Options) -> Result<()> {
    let saved = Value::Object(settings_file::read(store)?);
    // A mistyped key in the file can be taken out too.
    if saved.pointer(&layer::pointer(key)).is_none() {
        require_known(key)?;
    }
    if typed.is_some() && layer::is_set_in(key, &Policy::of(store, None)?.settings) {
        return Err(Error::LockedByPolicy { key: key.into() });
    }
    let patch =
        typed.map_or_else(|| layer::patch_of(key, Value::Null), |typed| patch_for(key, typed));
    settings_file::preview(store, &patch)?;
    let planned = options.dry_run;
    if !planned {
        // Only to make sure that the folder is a store.
        if !store.lock_file().exists() {
            claim::claim(store, &store.lock_file(), &Unattended)?;
        }
        settings_file::save(store, &patch)?;
    }
    let mut lines = vec![match typed {
        Some(_) => text!("config-set", key, planned),
        None => text!("config-unset", key, planned),
    }];
    if key == "default" && patch[key] == true {
        lines.push(text!("config-default"));
    }
    output::result(options, &json!({"dryRun": planned, "key": key}), || lines);
    Ok(())
}

/// `5` is a number for `timeoutMs`, and a text for `env.RETRIES`.
fn patch_for(key: &str, typed: &str) -> Layer {
    let as_json =
        serde_json::from_str(typed).or_else(|_| serde_json::from_str(&typed.to_lowercase()));
    let (as_json, as_text) =
        (as_json.ok().map(|it| layer::patch_of(key, it)), layer::patch_of(key, typed.into()));
    as_json.filter(|it| layer::is_valid(it) || !layer::is_valid(&as_text)).unwrap_or(as_text)
}

/// An unknown key is refused whatever its value, and with the keys that there are.
fn require_known(key: &str) -> Result<()> {
    match layer::validate(text!("origin-change"), &layer::patch_of(key, json!([[]]))) {
        Err(Error::BadSetting { key, origin, cause }) if cause.id() == "unknown-key" => {
            Err(Error::BadSetting { key, origin, cause })
        }
        _ => Ok(()),
    }
}

/// Also gives the row of the profile that they are for.
fn in_force(store: &Store, options: &Options) -> Result<(Value, Layer)> {
    let receipt = leading_receipt(store, &options.selection())?;
    let row = receipt.map(|it| row::row_config(&Profile::of(&it))).unwrap_or_default();
    Ok((json!(in_force::settings(store, &row)?), row))
}

fn flatten(prefix: &str, value: Value) -> Vec<(String, Value)> {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .flat_map(|(key, value)| flatten(&format!("{prefix}{key}."), value))
            .collect(),
        value => vec![(prefix.trim_end_matches('.').into(), value)],
    }
}
