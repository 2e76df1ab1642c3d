//! The daily check for a release, and the settings page's update button. No turn waits for either.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tracing::{debug, warn};

use super::shared::Bridge;
use crate::config::settings::UpdateMode;
use crate::error::Result;
use crate::setup::request::{Asked, Request};
use crate::sys::observer::Unattended;
use crate::sys::runtime;
use crate::update::job::Job;
use crate::update::{handover, status};
use crate::wire::failure::Words;

/// Leaves DSH's start, and the first turn's, to themselves.
const FIRST_LOOK: Duration = Duration::from_secs(5);
/// A timer stands still while a laptop sleeps, so the day is measured by the store's stamp.
const LOOK_INTERVAL: Duration = Duration::from_secs(60 * 60);

pub fn status(bridge: &Bridge) -> Result<Value> {
    let status = status::status(&bridge.store, &bridge.hello.codex)?;
    let mut view = json!(status);
    view["mode"] = json!(bridge.settings()?.update);
    view["lastFailure"] = json!(status.last_error.map(|cause| Words::of(&cause, None)));
    Ok(view)
}

pub async fn check(bridge: &Bridge) -> Result<Value> {
    let store = bridge.store.clone();
    runtime::aside(move || {
        let asked = Asked::default();
        let request = &Request::resolve(&store, &asked)?;
        status::check(&Job { request, observer: &Unattended, share_terminal: false })
    })
    .await?;
    status(bridge)
}

pub async fn apply(bridge: &Bridge) -> Result<Value> {
    apply_detached(bridge, false).await?;
    status(bridge)
}

/// Runs for as long as the sidecar does.
pub async fn watch(bridge: Arc<Bridge>) {
    tokio::time::sleep(FIRST_LOOK).await;
    loop {
        match look(&bridge).await {
            Ok(outcome) => debug!("update: {outcome}"),
            Err(error) => warn!("update: failed: {}", error.id()),
        }
        tokio::time::sleep(LOOK_INTERVAL).await;
    }
}

/// Says how far it went.
async fn look(bridge: &Bridge) -> Result<&'static str> {
    let mode = bridge.settings().map_or(UpdateMode::Off, |settings| settings.update);
    let status = || status::status(&bridge.store, &bridge.hello.codex);
    if mode == UpdateMode::Off || !status()?.enabled {
        return Ok("turned off");
    }
    if status::claim_daily_check(&bridge.store) {
        check(bridge).await?;
    }
    if mode != UpdateMode::Auto || !status()?.due {
        return Ok("nothing to install unasked");
    }
    apply_detached(bridge, true).await.map(|()| "installed")
}

async fn apply_detached(bridge: &Bridge, automatic: bool) -> Result<()> {
    let store = bridge.store.clone();
    runtime::aside(move || handover::detached_update(&store, automatic)).await
}
