//! Work done before it is asked for, so that a new conversation waits neither for Codex nor for a
//! thread. A failure here is left for the step that meets it to report.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fs_err as fs;

use crate::bridge::shared::Bridge;
use crate::bridge::{models, savings};
use crate::codex::contain::recipe::ThreadSpec;
use crate::codex::server::{cache_key, stored};
use crate::error::Result;
use crate::sys::files;

/// Someone who has not used the route for this long pays nothing for it at boot.
const RECENT_USE: Duration = Duration::from_secs(14 * 24 * 3600);

/// Lets DSH finish booting first.
const AFTER_BOOT: Duration = Duration::from_millis(700);

/// Lets the steps that follow a conversation's first one have the processor.
const AFTER_A_STEP: Duration = Duration::from_millis(100);

/// Starts Codex with DSH, for people who use the route or have just installed it. It gets no
/// thread: a new one sends its prompt and tools to the backend, and nobody has chosen Codex for a
/// conversation yet.
pub async fn at_boot(bridge: Arc<Bridge>) {
    tokio::time::sleep(AFTER_BOOT).await;
    let store = &bridge.store;
    let is_recent = |path: &Path| files::age(path).is_some_and(|age| age < RECENT_USE);
    let is_new = || bridge.hello.bundle.iter().any(|it| is_recent(&it.join("installation.json")));
    if is_recent(&marker(&bridge)) || is_new() || stored::are_any_claimed(store) {
        let _ = start_codex(&bridge).await;
    }
    cache_key::forget_unused(store);
    savings::forget_old_refusals(store);
}

async fn start_codex(bridge: &Bridge) -> Result<()> {
    let launch = bridge.launch(&bridge.settings()?).await?;
    models::offer(bridge, &launch).await?;
    let server = bridge.contained.server(&launch).await?;
    server.login().await;
    stored::delete_abandoned(bridge.store.clone(), server).await;
    Ok(())
}

/// DSH asks for a title together with the first step, which the user is waiting for.
pub async fn give_way() {
    tokio::time::sleep(AFTER_A_STEP).await;
}

/// The next conversation in this workspace will most likely have the same model, prompt and tools.
pub fn prepare_next(bridge: &Arc<Bridge>, spec: ThreadSpec) {
    let (bridge, marker) = (bridge.clone(), marker(bridge));
    tokio::task::spawn_blocking(|| fs::write(marker, "\n"));
    tokio::spawn(async move {
        tokio::time::sleep(AFTER_A_STEP).await;
        let _ = prepare(&bridge, spec).await;
    });
}

/// By the settings as they are now: older ones would replace the running Codex.
async fn prepare(bridge: &Bridge, spec: ThreadSpec) -> Result<()> {
    let settings = bridge.settings()?;
    let launch = bridge.launch(&settings).await?;

    let spec = ThreadSpec { http_only: bridge.websockets.are_avoided(&settings), ..spec };
    bridge.contained.prepare_spare(&launch, spec).await
}

fn marker(bridge: &Bridge) -> PathBuf {
    bridge.store.cache_dir().join("last-use")
}
