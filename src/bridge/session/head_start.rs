//! Work done before it is asked for, so that a new conversation does not wait for Codex to start.
//! A failure here is left for the step that meets it to report.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::bridge::Bridge;
use crate::bridge::failure::Failure;
use crate::codex::contained::ThreadSpec;
use crate::codex::launch::Launch;

/// Someone who has not used the route for this long pays nothing for it at boot.
const RECENT_USE: Duration = Duration::from_secs(14 * 24 * 3600);

/// Lets DSH's boot, or the steps that follow a first one, have the processor first.
const COURTESY: Duration = Duration::from_millis(100);

/// Starts Codex with DSH, for people who use it.
pub async fn at_boot(bridge: Arc<Bridge>) {
    let last_use = fs::metadata(marker(&bridge)).and_then(|file| file.modified());
    if last_use.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < RECENT_USE)) {
        tokio::time::sleep(COURTESY).await;
        let _ = start_codex(&bridge).await;
    }
}

async fn start_codex(bridge: &Bridge) -> Result<(), Failure> {
    let launch = bridge.launch(&bridge.settings()?).await?;
    bridge.contained.server(&launch).await?;
    Ok(())
}

/// The next conversation in this workspace will most likely have the same model, prompt and tools.
pub fn prepare_next(bridge: &Arc<Bridge>, launch: &Launch, spec: ThreadSpec) {
    let (bridge, launch) = (bridge.clone(), launch.clone());
    tokio::spawn(async move {
        tokio::time::sleep(COURTESY).await;
        let _ = fs::write(marker(&bridge), "");
        let _ = bridge.contained.prepare_spare(&launch, spec).await;
    });
}

fn marker(bridge: &Bridge) -> PathBuf {
    bridge.store.cache_dir().join("last-used")
}
