//! The daily check for a release, and the settings page's update button. No turn waits for either.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Bridge;
use super::failure::Failure;
use crate::error::{Error, Exit, Result};
use crate::store::Store;
use crate::store::settings::UpdateMode;
use crate::update;

/// Leaves DSH's start, and the first turn's, to themselves.
const FIRST_LOOK: Duration = Duration::from_secs(5);
/// A timer stands still while a laptop sleeps, so the day is measured by the store's stamp.
const LOOK_INTERVAL: Duration = Duration::from_secs(60 * 60);

impl Bridge {
    pub(super) fn update_status(&self) -> Result<Value, Failure> {
        let mut status = json!(update::status(&self.store, &self.hello.codex)?);
        status["mode"] = json!(self.settings()?.update);
        Ok(status)
    }

    pub(super) async fn check_for_update(&self) -> Result<Value, Failure> {
        self.aside(update::check_unattended).await?;
        self.update_status()
    }

    pub(super) async fn apply_update(&self) -> Result<Value, Failure> {
        self.aside(|store| update::apply_detached(store, false)).await?;
        self.update_status()
    }

    /// Runs for as long as the sidecar does.
    pub(super) async fn watch_for_updates(self: Arc<Self>) {
        tokio::time::sleep(FIRST_LOOK).await;
        loop {
            if let Err(error) = self.look_for_update().await {
                self.log.write(&format!("update: failed: {:?}", error.exit));
            }
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
    }

    async fn look_for_update(&self) -> Result<()> {
        let mode = self.settings().map_or(UpdateMode::Off, |settings| settings.update);
        let status = || update::status(&self.store, &self.hello.codex);
        if mode == UpdateMode::Off || !status()?.enabled {
            self.log.write("update: not looking");
            return Ok(());
        }
        if update::claim_daily_check(&self.store) {
            self.aside(update::check_unattended).await?;
        }
        if mode == UpdateMode::Auto && status()?.due {
            self.aside(|store| update::apply_detached(store, true)).await?;
        }
        let offer = status()?.offer.map_or("nothing".to_owned(), |offer| offer.to_string());
        self.log.write(&format!("update: {offer} is on offer"));
        Ok(())
    }

    /// Runs blocking `work` off the thread that serves turns.
    async fn aside(&self, work: impl FnOnce(&Store) -> Result<()> + Send + 'static) -> Result<()> {
        let store = self.store.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&store)).await;
        outcome.map_err(|error| Error::caused(Exit::Unexpected, "the update stopped", &error))?
    }
}
