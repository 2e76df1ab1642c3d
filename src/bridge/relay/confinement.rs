//! The configuration that keeps Codex's commands from what DSH keeps its own from.

use serde_json::{Value, json};

use crate::codex::server::launch::{Launch, table_of};
use crate::codex::server::managed::allows;
use crate::codex::server::pool::{Outfit, Role};
use crate::codex::server::user_config::{UNELEVATED_SANDBOX, UserConfig};
use crate::config::settings::{Reach, Settings};
use crate::error::{Error, Result};
use crate::store::paths::Store;

/// The variables that DSH hides from its shell. Codex matches them in any letter case too.
const HIDDEN_VARIABLES: [&str; 5] = ["*KEY*", "*PASSWORD*", "*SECRET*", "*TOKEN*", "DSH_*"];

/// Sub-agents and goals work in turns that DSH would neither show nor be able to stop.
const NO_TURNS_OF_ITS_OWN: [&str; 3] =
    ["agents.enabled=false", "features.multi_agent_v2=false", "features.goals=false"];

const OVERRIDES: [&str; 4] = [
    "tools.update_plan.enabled=true",
    "features.default_mode_request_user_input=true",
    "features.unbounded_connection_retries=false",
    "thread_unload_delay_secs=0",
];

const UNWANTED_NOTIFICATIONS: [&str; 4] =
    ["thread/settings/updated", "thread/started", "thread/status/changed", "turn/diff/updated"];

/// The route's own process has the user's configuration, without the containment.
pub fn outfit(store: &Store) -> Outfit {
    Outfit {
        role: Role::Native,
        overrides: NO_TURNS_OF_ITS_OWN.into_iter().chain(OVERRIDES).map(String::from).collect(),
        cwd: store.empty_dir(),
        unwanted: &UNWANTED_NOTIFICATIONS,
    }
}

/// The `config` of a thread. Codex itself keeps its whole environment, for a provider's `env_key`.
pub fn thread_config(config: &UserConfig, settings: &Settings, launch: &Launch) -> Result<Value> {
    // A login shell, or a snapshot of one, would export the secrets again. DSH's shell is neither.
    let mut table = json!({"allow_login_shell": false, "features": {"shell_snapshot": false}});
    if settings.search == Reach::Off {
        table["web_search"] = "disabled".into();
    }
    if settings.images == Reach::Off {
        table["features"]["image_generation"] = false.into();
    }
    // A command would get the system's proxy without most of its exceptions.
    let hidden = HIDDEN_VARIABLES.map(String::from).into_iter().chain(launch.from_system.clone());
    let policy = &mut table["shell_environment_policy"];
    if cfg!(unix) {
        // Otherwise bash takes Codex's pipe for a remote login and reads `.bashrc`, and zsh always
        // reads `.zshenv`.
        policy["set"] = json!({"SHLVL": "1", "ZDOTDIR": "/dev/null"});
    }
    match config.excluded_variables.clone() {
        Some(mut excluded) => {
            excluded.extend(Vec::from_iter(hidden.filter(|pattern| !excluded.contains(pattern))));
            policy["exclude"] = excluded.into();
        }
        None => policy["filters"] = Value::from_iter(hidden.map(|it| (it, "exclude"))),
    }
    if config.lacks_sandbox {
        let kinds = &config.managed.requirements.allowed_windows_sandbox_implementations;
        if !allows(kinds, UNELEVATED_SANDBOX) {
            return Err(Error::Managed {
                setting: "windows.allowed_sandbox_implementations".into(),
            });
        }
        table["windows"]["sandbox"] = UNELEVATED_SANDBOX.into();
    }
    config.managed.must_leave(&table)?;
    config.managed.must_leave(&table_of(&NO_TURNS_OF_ITS_OWN))?;
    Ok(dotted(&table))
}

/// A whole table would replace the one that the process was given by its flags.
fn dotted(table: &Value) -> Value {
    let entries = table.as_object().into_iter().flatten();
    let each = entries.flat_map(|(name, value)| match value.as_object() {
        Some(inner) => {
            inner.iter().map(|(key, it)| (format!("{name}.{key}"), it.clone())).collect()
        }
        None => vec![(name.clone(), value.clone())],
    });
    each.collect()
}
