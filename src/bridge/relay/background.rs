//! Commands that Codex has left running. They end with their thread, perhaps while nobody can be
//! told, so each step's message lists them in DSH's log, and a new thread reports those of the last.

use serde::Deserialize;
use serde_json::Value;

use super::activity::Activity;

/// Its key in a message's replay state.
pub const KEY: &str = "leftRunning";

#[derive(Debug, Clone, Deserialize)]
pub struct LeftRunning {
    command: String,
    cwd: Option<String>,
}

impl LeftRunning {
    pub fn activity(&self) -> Activity {
        Activity::command(&self.command, self.cwd.as_deref())
    }
}

/// As the log keeps them; null for none.
pub fn listed(commands: Vec<Activity>) -> Value {
    let listed = commands.into_iter().map(|it| it.arguments);
    Some(Vec::from_iter(listed)).filter(|it| !it.is_empty()).into()
}

/// For the model, whose history shows them as running.
pub fn note(lost: &[LeftRunning]) -> String {
    let commands = Vec::from_iter(lost.iter().map(|it| &it.command));
    format!(
        "These commands, which you had left running, have been ended: {}",
        serde_json::json!(commands)
    )
}
