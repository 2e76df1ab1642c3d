//! The community plugins that this one replaces, and what of theirs carries over.

use serde::Serialize;
use serde_json::{Value, json};

use super::defaults;
use super::defaults::Leaving;
use crate::config::layer::Layer;
use crate::config::settings::{PermissionMode, Settings};
use crate::config::{layer, settings_file};
use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::inspect::rivals::{APP_SERVER, MODE, RELAY, Rival, unscoped};
use crate::inspect::row;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::files;
use crate::text::Text;

const BYPASS: PermissionMode = PermissionMode::DangerouslyBypassApprovalsAndSandbox;

/// The outcome for each setting that the user had changed.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Carried {
    pub carried_settings: Vec<String>,
    /// What those became, by our names. A value that may be secret is only said to be set.
    pub carried_values: Layer,
    /// They have no counterpart here, ours is already set, or they would remove the sandbox.
    pub dropped_settings: Vec<String>,
    /// For the `config` of our row in this profile.
    #[serde(skip)]
    pub patch: Layer,
    /// Codex mode was on in a replaced plugin, and is switched on here.
    pub mode_on: bool,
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

impl Carried {
    pub fn plan(store: &Store, profile: &Profile, rivals: &[Rival]) -> Result<Self> {
        if rivals.is_empty() {
            return Ok(Self::default());
        }
        let mut ours = row::row_config(profile);
        ours.extend(settings_file::read(store)?);
        // Sessions of an earlier install name our ids, so those count as set.
        if Receipt::all(store)?.iter().any(|it| it.is_for(&profile.home, &profile.name)) {
            let settings = row::our_settings(store, profile);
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

    fn sort(rivals: &[Rival], ours: &Layer, has_room: bool) -> Self {
        let mut carried = Self::default();
        for rival in rivals {
            for (key, value) in &rival.changed {
                let counterpart =
                    counterpart(unscoped(&rival.package), key, value).filter(|(key, value)| {
                        let alone = Layer::from_iter([(key.clone(), value.clone())]);
                        let keeps_sandbox = |it: Settings| it.relay.permission_mode != BYPASS;
                        has_room
                            && layer::validate(Text::verbatim(&rival.package), &alone)
                                .is_ok_and(keeps_sandbox)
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

fn was_mode_on(profile: &Profile) -> bool {
    files::read_json::<Value>(&profile.home.join("storages").join("codex_mode.json"))
        .is_some_and(|stored| stored["global"]["enabled"] == true)
}

fn mode_file(store: &Store) -> std::path::PathBuf {
    store.root().join("codex-mode.json")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsh::config_file::ConfigFile;
    use crate::inspect::rivals::{RELAY, SESSION};

    fn rival(package: &str, shipped: Value, user: &str) -> Rival {
        let layer = ConfigFile::parse("patch.yml".into(), false, user.into()).unwrap();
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
        let carried = Carried::sort(&rivals, &Layer::new(), true);
        assert_eq!(leaving(&rivals, &carried).providers, ["mine"]);
        assert_eq!(json!(carried.patch), json!({"relay": {"permissionMode": "never"}}));
    }
}
