//! Our environment variables. docs/command-line.md explains them.

use std::env;
use std::time::Duration;

use crate::error::{Error, Result};
pub struct Variable(pub &'static str);

/// Moves the store away from the OS's local data folder.
pub const STORE: Variable = Variable("DSH_CODEX_HOME");
pub const LOCK_TIMEOUT: Variable = Variable("DSH_CODEX_LOCK_TIMEOUT");
pub const NETWORK_TIMEOUT: Variable = Variable("DSH_CODEX_NETWORK_TIMEOUT");
pub const UPDATE_URL: Variable = Variable("DSH_CODEX_UPDATE_URL");
pub const LOG_LEVEL: Variable = Variable("DSH_CODEX_LOG");
/// How `update` gives its `--proxy` to the installs that it starts, which would save a flag.
pub const ONE_RUN_PROXY: Variable = Variable("DSH_CODEX_ONE_RUN_PROXY");

impl Variable {
    /// An empty value counts as none.
    pub fn get(&self) -> Option<String> {
        env::var(self.0).ok().filter(|value| !value.is_empty())
    }

    pub fn seconds(&self) -> Result<Option<Duration>> {
        let parse = |value: String| {
            let seconds =
                value.trim().parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
            seconds.ok_or(Error::BadSeconds { variable: self.0.into(), value })
        };
        self.get().map(parse).transpose()
    }
}

/// Whether the `.env` file at `path` gives `name` a value. The value is not kept.
pub fn is_in_dotenv(path: &std::path::Path, name: &str) -> bool {
    let text = super::files::read_text(path).ok().flatten().unwrap_or_default();
    dotenvy::from_read_iter(text.as_bytes())
        .flatten()
        .any(|(key, value)| key == name && !value.is_empty())
}
