//! The configuration that keeps Codex's commands from what DSH keeps its own from.

use serde_json::{Value, json};

use super::process::NO_TURNS_OF_ITS_OWN;
use crate::codex::app_server::ServerError;
use crate::codex::launch::table_of;
use crate::codex::user_config::{UNELEVATED_SANDBOX, UserConfig};

/// The variables that DSH hides from its shell. Codex matches them in any letter case too.
const HIDDEN_VARIABLES: [&str; 5] = ["*KEY*", "*PASSWORD*", "*SECRET*", "*TOKEN*", "DSH_*"];

/// The `config` of a thread. Codex itself keeps its whole environment, for a provider's `env_key`.
pub fn thread_config(config: &UserConfig) -> Result<Value, ServerError> {
    // A login shell, or a snapshot of one, would export the secrets again. DSH's shell is neither.
    let mut table = json!({"allow_login_shell": false, "features": {"shell_snapshot": false}});
    let policy = &mut table["shell_environment_policy"];
    if cfg!(unix) {
        // Otherwise bash takes Codex's pipe for a remote login and reads `.bashrc`, and zsh always
        // reads `.zshenv`.
        policy["set"] = json!({"SHLVL": "1", "ZDOTDIR": "/dev/null"});
    }
    match config.excluded_variables.clone() {
        Some(mut excluded) => {
            let ours = HIDDEN_VARIABLES.map(Value::from).into_iter();
            excluded.extend(Vec::from_iter(ours.filter(|pattern| !excluded.contains(pattern))));
            policy["exclude"] = excluded.into();
        }
        None => policy["filters"] = Value::from_iter(HIDDEN_VARIABLES.map(|it| (it, "exclude"))),
    }
    if config.lacks_sandbox {
        if !config
            .managed
            .allows("allowedWindowsSandboxImplementations", &UNELEVATED_SANDBOX.into())
        {
            return Err(ServerError::Managed("windows.allowed_sandbox_implementations".into()));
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
