//! The community plugins in a profile that do what this one does.

use fs_err as fs;
use serde_json::{Value, json};

use super::row;
use crate::config::layer::Layer;
use crate::dsh::config_file::ConfigFile;
use crate::dsh::manifest::Manifest;
use crate::dsh::profile::{PATCH, Profile};
use crate::error::Result;
use crate::store::paths::Store;
pub const SESSION: &str = "dsh-codex-session";
pub const RELAY: &str = "dsh-codex-relay";
pub const MODE: &str = "dsh-codex-mode";
pub const APP_SERVER: &str = "dsh-llm-codex-app-server";

#[derive(Debug, Clone)]
pub struct Rival {
    /// Its name in the profile, which may have a scope such as `@local/`.
    pub package: String,
    pub clashes: bool,
    /// The keys of its row that the user changed.
    pub changed: Layer,
    /// The agent presets that it declares.
    pub presets: Vec<String>,
}

pub fn installed(store: &Store, profile: &Profile, manifest: &Manifest) -> Result<Vec<Rival>> {
    let packages = manifest.dependencies().map(|(package, _)| package);
    packages
        .filter(|package| [SESSION, RELAY, MODE, APP_SERVER].contains(&unscoped(package)))
        .map(|package| {
            let mut rival = Rival::read(
                package,
                &shipped_rows(profile, package),
                &ConfigFile::about_codex(profile)?,
            );
            // This one is only a provider, so it can stay under another id than ours.
            let provider = rival.changed.get("provider").cloned().unwrap_or(json!("codex-local"));
            let apart =
                package == APP_SERVER && provider != row::our_settings(store, profile).provider;
            rival.clashes = manifest.is_selected(package) && !apart;
            Ok(rival)
        })
        .collect()
}

impl Rival {
    pub fn read(package: &str, shipped: &[Value], layers: &[ConfigFile]) -> Self {
        let own_row = shipped.iter().find(|row| row["name"] == package).unwrap_or(&Value::Null);
        let id = own_row["id"].as_str().unwrap_or(unscoped(package).trim_start_matches("dsh-"));
        let mut changed = Layer::new();
        for layer in layers {
            for section in layer.sections(id).into_iter().rev() {
                // A row's `config` replaces the one beneath it; `settings.yaml` adds to it.
                if layer.value().is_array() && !section.config.is_empty() {
                    changed.clear();
                }
                changed.extend(section.config);
            }
        }
        // An override has to repeat the whole `config`; what it only repeats was not a choice.
        changed.retain(|key, value| own_row["config"][key] != *value);
        let presets = shipped.iter().filter(|row| row["name"] == "@deepseek-ai/dsh-agent-preset");
        let presets = presets.filter_map(|row| row["config"]["id"].as_str().map(str::to_owned));
        Self { package: package.to_owned(), clashes: false, changed, presets: presets.collect() }
    }
}

pub fn unscoped(package: &str) -> &str {
    package.rsplit('/').next().unwrap_or(package)
}

/// The rows that an installed bundle inserts.
fn shipped_rows(profile: &Profile, package: &str) -> Vec<Value> {
    let path = profile.package_dir(package).join(PATCH);
    let layer =
        fs::read_to_string(&path).ok().and_then(|text| ConfigFile::parse(path, false, text).ok());
    let patches = layer.iter().filter_map(|layer| layer.value().as_array()).flatten();
    patches.filter_map(|patch| patch["insert"].as_array()).flatten().cloned().collect()
}
