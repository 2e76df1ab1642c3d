//! Stops a turn, and the commands that it has left running, as soon as they may do less.
//!
//! A Codex turn keeps the permissions and the login that it began with. It does not wait for DSH
//! either, so the next step would come too late.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::access::{Access, SessionLevel};
use crate::bridge::shared::Bridge;
use crate::codex::server::thread::Brake;
use crate::sys::sync::lock;

/// The latest level of each conversation that has a thread.
#[derive(Default)]
pub struct Levels(Mutex<HashMap<String, watch::Sender<SessionLevel>>>);

/// What a turn was started under, and where to look for a change.
#[derive(Clone)]
pub struct Terms {
    pub bridge: Arc<Bridge>,
    pub level: watch::Receiver<SessionLevel>,
    pub access: Access,
    pub is_planning: bool,
    pub login: Option<String>,
}

/// Watches for as long as it is kept.
pub struct Enforcer {
    task: JoinHandle<()>,
    has_stopped: Arc<AtomicBool>,
}

impl Levels {
    /// Call it before any wait, so that changes keep the order in which DSH sent them.
    pub fn set(&self, conversation: &str, level: SessionLevel) -> watch::Receiver<SessionLevel> {
        let mut all = lock(&self.0);
        all.retain(|_, sender| !sender.is_closed());
        let sender =
            all.entry(conversation.into()).or_insert_with(|| watch::Sender::new(level.clone()));
        sender.send_replace(level);
        sender.subscribe()
    }

    /// Has every turn judged again, after a change to the settings or the login.
    pub fn review(&self) {
        lock(&self.0).values().for_each(|sender| sender.send_modify(|_| {}));
    }
}

impl Enforcer {
    pub fn start(mut terms: Terms, brake: Brake) -> Self {
        let has_stopped = Arc::new(AtomicBool::new(false));
        let flag = has_stopped.clone();
        let task = tokio::spawn(async move {
            terms.lapse().await;
            flag.store(true, Ordering::Relaxed);
            brake.pull().await;
        });
        Self { task, has_stopped }
    }

    pub fn has_stopped(&self) -> bool {
        self.has_stopped.load(Ordering::Relaxed)
    }
}

impl Drop for Enforcer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Terms {
    /// Returns once they no longer hold. Settings that cannot be read fail the next step instead.
    async fn lapse(&mut self) {
        while self.level.changed().await.is_ok() {
            let Ok(settings) = self.bridge.settings() else { continue };
            let access = Access::decide(&settings.relay, &self.level.borrow());
            if !settings.relay.enabled || !access.covers(&self.access) {
                return;
            }
            if self.bridge.launch(&settings).await.is_ok_and(|now| now.login != self.login) {
                return;
            }
        }
    }
}
