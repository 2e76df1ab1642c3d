//! A thread that nobody has used yet, and what it was started from.

use std::fs;
use std::time::SystemTime;

use super::ThreadSpec;
use crate::codex::app_server::{AppServer, Thread};

pub struct Fresh {
    pub thread: Thread,
    pub spec: ThreadSpec,
    /// A thread keeps the configuration that it began with, so an edit makes it stale.
    pub config_changed_at: Option<SystemTime>,
}

impl Fresh {
    pub fn serves(&self, server: &AppServer, spec: &ThreadSpec) -> bool {
        self.thread.server().is(server)
            && self.thread.is_alive()
            && self.spec == *spec
            && self.config_changed_at == config_changed_at(server)
    }
}

pub fn config_changed_at(server: &AppServer) -> Option<SystemTime> {
    fs::metadata(server.home().join("config.toml")).and_then(|file| file.modified()).ok()
}
