//! The community plugins that this one replaces, and what of theirs carries over.

use std::fs;

use serde::Serialize;
use serde_json::{Value, json};

use super::defaults::{self, Leaving};
use crate::dsh::layer::Layer;
use crate::dsh::manifest::Manifest;
use crate::dsh::profile::{PATCH, Profile};
use crate::error::Result;
use crate::store::receipt::Receipt;
use crate::store::settings::{PermissionMode, Settings};
use crate::store::{Store, files, settings};

const SESSION: &str = "dsh-codex-session";
const RELAY: &str = "dsh-codex-relay";
const MODE: &str = "dsh-codex-mode";
const APP_SERVER: &str = "dsh-llm-codex-app-server";
const BYPASS: PermissionMode = PermissionMode::DangerouslyBypassApprovalsAndSandbox;

#[derive(Debug, Clone)]
pub struct Rival {
    /// Its name in the profile, which may have a scope such as `@local/`.
    pub package: String,
    pub clashes: bool,
    /// The keys of its row that the user changed.
    changed: settings::Layer,
    /// The agent presets that it declares.
    presets: Vec<String>,
}

/// The outcome for each setting that the user had changed.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Carried {
    pub carried_settings: Vec<String>,
    /// What those became, by our names. A value that may be secret is only said to be set.
    pub carried_values: settings::Layer,
    /// They have no counterpart here, ours is already set, or they would remove the sandbox.
    pub dropped_settings: Vec<String>,
    /// For the `config` of our row in this profile.
    #[serde(skip)]
    pub patch: settings::Layer,
    #[serde(skip)]
    mode_on: bool,
}

pub fn installed(store: &Store, profile: &Profile, manifest: &Manifest) -> Result<Vec<Rival>> {
    let packages = manifest.dependencies().map(|(package, _)| package);
    packages
        .filter(|package| [SESSION, RELAY, MODE, APP_SERVER].contains(&unscoped(package)))
        .map(|package| {
            let mut rival = Rival::read(
                package,
                &shipped_rows(profile, package),
                &Layer::about_codex(profile)?,
            );
            // This one is only a provider, so it can stay under another id than ours.
            let provider = rival.changed.get("provider").cloned().unwrap_or(json!("codex-local"));
            let apart = package == APP_SERVER
                && provider != defaults::our_settings(store, profile).provider;
            rival.clashes = manifest.is_selected(package) && !apart;
            Ok(rival)
        })
        .collect()
}

/// Their presets leave. A provider's id goes on as ours, unless it is a custom one not `carried`.
pub fn leaving(rivals: &[Rival], carried: &Carried) -> Leaving {
    let custom = rivals.iter().filter_map(|rival| rival.changed.get("provider"));
    let lost = custom.filter(|id| carried.patch.get("provider") != Some(id));
    Leaving {
        providers: lost.filter_map(|id| id.as_str().map(str::to_owned)).collect(),
        presets: rivals.iter().flat_map(|rival| rival.presets.clone()).collect(),
        used_elsewhere: false,
    }
}

impl Rival {
    fn read(package: &str, shipped: &[Value], layers: &[Layer]) -> Self {
        let own_row = shipped.iter().find(|row| row["name"] == package).unwrap_or(&Value::Null);
        let id = own_row["id"].as_str().unwrap_or(unscoped(package).trim_start_matches("dsh-"));
        let mut changed = settings::Layer::new();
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

impl Carried {
    pub fn plan(store: &Store, profile: &Profile, rivals: &[Rival]) -> Result<Self> {
        if rivals.is_empty() {
            return Ok(Self::default());
        }
        let mut ours = defaults::row_config(profile);
        ours.extend(settings::read(store)?);
        // Sessions of an earlier install name our ids, so those count as set.
        if Receipt::all(store)?.iter().any(|it| it.is_for(&profile.home, &profile.name)) {
            let settings = defaults::our_settings(store, profile);
            ours.insert("provider".into(), settings.provider.into());
            ours.insert("preset".into(), settings.preset.into());
        }
        let mut carried = Self::sort(rivals, &ours, defaults::is_row_ours_to_configure(profile));
        carried.mode_on = rivals.iter().any(|it| unscoped(&it.package) == MODE)
            && was_mode_on(profile)
            && !mode_file(store).exists();
        Ok(carried)
    }

    /// The switch is one for all profiles, so it is set only once the swap has been made.
    pub fn switch_mode_on(&self, store: &Store) -> Result<()> {
        let state = json!({ "format": 1, "enabled": true }).to_string();
        if self.mode_on { files::write_atomic(&mode_file(store), state.as_bytes()) } else { Ok(()) }
    }

    fn sort(rivals: &[Rival], ours: &settings::Layer, has_room: bool) -> Self {
        let mut carried = Self::default();
        for rival in rivals {
            for (key, value) in &rival.changed {
                let counterpart =
                    counterpart(unscoped(&rival.package), key, value).filter(|(key, value)| {
                        let alone = settings::Layer::from_iter([(key.clone(), value.clone())]);
                        let keeps_sandbox = |it: Settings| it.relay.permission_mode != BYPASS;
                        has_room
                            && settings::validate(&rival.package, &alone).is_ok_and(keeps_sandbox)
                            && ours
                                .get(key)
                                .or(carried.patch.get(key))
                                .is_none_or(|set| set == value)
                    });
                match counterpart {
                    Some((ours, value)) => {
                        carried.carried_settings.push(key.clone());
                        let is_secret = ["env", "proxy"].contains(&ours.as_str());
                        let shown = if is_secret { "(set)".into() } else { value.clone() };
                        carried.carried_values.insert(ours.clone(), shown);
                        carried.patch.insert(ours, value);
                    }
                    None => carried.dropped_settings.push(key.clone()),
                }
            }
        }
        carried
    }
}

/// Our name and shape for one of their settings. Most are spelt alike.
fn counterpart(package: &str, key: &str, value: &Value) -> Option<(String, Value)> {
    match (package, key) {
        (RELAY, "permissionMode") => Some(("relay".into(), json!({ "permissionMode": value }))),
        // Here these belong to the other route.
        (RELAY, "provider" | "preset") | (MODE, _) => None,
        (APP_SERVER, "maxRetries") => Some(("retryPolicy".into(), json!({ "maxRetries": value }))),
        _ => Some((key.to_owned(), value.clone())),
    }
}

fn unscoped(package: &str) -> &str {
    package.rsplit('/').next().unwrap_or(package)
}

/// The rows that an installed bundle inserts.
fn shipped_rows(profile: &Profile, package: &str) -> Vec<Value> {
    let path = profile.package_dir(package).join(PATCH);
    let layer =
        fs::read_to_string(&path).ok().and_then(|text| Layer::parse(path, false, text).ok());
    let patches = layer.iter().filter_map(|layer| layer.value().as_array()).flatten();
    patches.filter_map(|patch| patch["insert"].as_array()).flatten().cloned().collect()
}

fn was_mode_on(profile: &Profile) -> bool {
    let stored =
        fs::read(profile.home.join("storages").join("codex_mode.json")).unwrap_or_default();
    serde_json::from_slice::<Value>(&stored).is_ok_and(|stored| stored["global"]["enabled"] == true)
}

fn mode_file(store: &Store) -> std::path::PathBuf {
    store.root().join("codex-mode.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rival(package: &str, shipped: Value, user: &str) -> Rival {
        let layer = Layer::parse("patch.yml".into(), false, user.into()).unwrap();
        Rival::read(package, shipped.as_array().unwrap(), &[layer])
    }

    #[test]
    fn only_what_the_user_changed_and_we_accept_is_carried() {
        let shipped = json!([
            {"id": "codex-session", "name": SESSION, "config": {"command": "codex", "timeoutMs": 300000}},
            {"id": "preset", "name": "@deepseek-ai/dsh-agent-preset", "config": {"id": "codex"}},
        ]);
        let user = "- id: codex-session\n  config:\n    command: codex\n    timeoutMs: 9000\n    model: theirs\n    \
                    maxStderrBytes: 1\n    env: !!js process.env\n";
        let rivals = [rival(SESSION, shipped, user)];
        let carried = Carried::sort(&rivals, json!({"model": "ours"}).as_object().unwrap(), true);
        assert_eq!(json!(carried.patch), json!({"timeoutMs": 9000}));
        assert_eq!(carried.dropped_settings, ["model", "maxStderrBytes", "env"]);
        assert_eq!(leaving(&rivals, &carried).presets, ["codex"]);
    }

    #[test]
    fn the_bypass_is_never_carried_however_it_is_written() {
        let bypass = "permissionMode: Dangerously-Bypass-Approvals-And-Sandbox";
        for (package, user) in [
            (RELAY, format!("- id: codex-relay\n  config: {{{bypass}}}\n")),
            (SESSION, format!("- id: codex-session\n  config: {{relay: {{{bypass}}}}}\n")),
        ] {
            let carried =
                Carried::sort(&[rival(package, json!([]), &user)], &Default::default(), true);
            assert_eq!((carried.patch.len(), carried.dropped_settings.len()), (0, 1));
        }
    }

    #[test]
    fn the_relay_s_settings_go_to_the_relay_route() {
        let user = "- id: codex-relay\n  config: {permissionMode: never, provider: mine}\n";
        let rivals = [rival(RELAY, json!([]), user)];
        let carried = Carried::sort(&rivals, &settings::Layer::new(), true);
        assert_eq!(leaving(&rivals, &carried).providers, ["mine"]);
        assert_eq!(json!(carried.patch), json!({"relay": {"permissionMode": "never"}}));
    }
}
