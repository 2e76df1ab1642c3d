//! Work done before it is asked for, so that a new conversation waits neither for Codex nor for a
//! thread. A failure here is left for the step that meets it to report.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::bridge::Bridge;
use crate::bridge::failure::Failure;
use crate::codex::contained::ThreadSpec;
use crate::store::files;

/// Someone who has not used the route for this long pays nothing for it at boot.
const RECENT_USE: Duration = Duration::from_secs(14 * 24 * 3600);

/// Lets DSH finish booting first.
const AFTER_BOOT: Duration = Duration::from_millis(700);

/// Lets the steps that follow a conversation's first one have the processor.
const AFTER_A_STEP: Duration = Duration::from_millis(100);

/// Starts Codex with DSH, and a thread like the last one, for people who use the route.
pub async fn at_boot(bridge: Arc<Bridge>) {
    tokio::time::sleep(AFTER_BOOT).await;
    if let Some(spec) = recent_spec(&bridge) {
        let _ = prepare(&bridge, spec).await;
    }
}

/// The next conversation in this workspace will most likely have the same model, prompt and tools.
pub fn prepare_next(bridge: &Arc<Bridge>, spec: ThreadSpec) {
    let bridge = bridge.clone();
    tokio::spawn(async move {
        tokio::time::sleep(AFTER_A_STEP).await;
        let json = serde_json::to_vec(&spec).expect("a spec is plain JSON");
        if prepare(&bridge, spec).await == Ok(true) {
            tokio::task::spawn_blocking(move || files::write_atomic(&record(&bridge), &json));
        }
    });
}

/// By the settings as they are now: older ones would replace the running Codex.
async fn prepare(bridge: &Bridge, spec: ThreadSpec) -> Result<bool, Failure> {
    let settings = bridge.settings()?;
    let spec = ThreadSpec { http_only: bridge.session.needs_http(&settings), ..spec };
    Ok(bridge.contained.prepare_spare(&bridge.launch(&settings).await?, spec).await?)
}

fn recent_spec(bridge: &Bridge) -> Option<ThreadSpec> {
    let age = fs::metadata(record(bridge)).ok()?.modified().ok()?.elapsed().ok()?;
    (age < RECENT_USE).then(|| serde_json::from_slice(&fs::read(record(bridge)).ok()?).ok())?
}

fn record(bridge: &Bridge) -> PathBuf {
    bridge.store.cache_dir().join("last-thread.json")
}
