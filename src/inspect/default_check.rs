//! Whether DSH's default model can work, for a user whose Codex does.

use std::env;

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::check::{Check, Link};
use crate::config::settings::{RELAY_PROVIDER, Settings};
use crate::dsh::config_file::ConfigFile;
use crate::dsh::profile::{ACP, Profile};
use crate::dsh::yaml;
use crate::store::paths::Store;
use crate::sys::files;
use crate::sys::variables::is_in_dotenv;
use crate::text::text;

const DEEPSEEK: &str = "deepseek-official";

pub fn check_default(store: &Store, profile: &Profile, settings: &Settings) -> Check {
    let files = ConfigFile::all(profile).unwrap_or_default();
    let row = |id: &str| -> Map<String, Value> {
        let rows = files.iter().flat_map(|file| file.sections(id).into_iter().rev());
        rows.map(|it| it.config).rfind(|it| !it.is_empty()).unwrap_or_default()
    };
    let stored = row(if profile.name == ACP { ACP } else { "agent-default-model" });
    let provider = stored.get("provider").and_then(Value::as_str).unwrap_or(DEEPSEEK);
    if settings.default == Some(true)
        || [&settings.provider, RELAY_PROVIDER].contains(&provider)
        || is_chosen_in_dsh(store, profile)
    {
        return Check::ok(Link::Default, text!("default-codex"));
    }
    let key = match provider {
        DEEPSEEK => {
            Some(row("llm-deepseek").get("apiKeyEnv").cloned().unwrap_or("DEEPSEEK_API_KEY".into()))
        }
        _ => row("llm-pi-ai").get("providers").map(|all| all[provider]["apiKeyEnv"].clone()),
    };
    match key.as_ref().and_then(Value::as_str).filter(|name| !is_known_to_dsh(profile, name)) {
        Some(name) => Check::warning(
            Link::Default,
            text!("default-keyless", provider, name),
            text!("fix-default", profile = profile.name),
        ),
        None => Check::ok(Link::Default, text!("default-other", provider)),
    }
}

/// The plugin keeps a Codex model or preset that was made the default in DSH's own menus.
fn is_chosen_in_dsh(store: &Store, profile: &Profile) -> bool {
    let id = hex::encode(&Sha256::digest(profile.dir().as_os_str().as_encoded_bytes())[..8]);
    ["model", "preset"].iter().any(|kind| {
        let kept =
            files::read_json::<Value>(&store.root().join(format!("defaults/{id}-{kind}.json")));
        kept.is_some_and(|it| !it["chosen"].is_null() && it["whileDefault"] != true)
    })
}

/// Only the names of DSH's saved keys are looked at.
fn is_known_to_dsh(profile: &Profile, name: &str) -> bool {
    let path = profile.home.join(".credentials.yaml");
    let saved =
        files::read_text(&path).ok().flatten().and_then(|text| yaml::read(&text, &path).ok());
    env::var_os(name).is_some_and(|it| !it.is_empty())
        || is_in_dotenv(&profile.home.join(".env"), name)
        || saved.is_some_and(|it| it["refs"].get(name).or(it.get(name)).is_some())
}
