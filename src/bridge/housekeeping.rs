//! What the sidecar does by itself, for as long as it runs.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::dispatch::Sidecar;
use super::shared::Bridge;
use crate::codex::server::launch::Launch;
use crate::codex::server::login;
use crate::sys::files::Stamp;
/// How long a Codex with no thread stays running, unless `sessionIdleTimeoutMs` is shorter.
const IDLE_PROCESS_LIFE: Duration = Duration::from_secs(600);

const WATCH_INTERVAL: Duration = Duration::from_secs(1);

/// Frees idle threads and processes.
pub async fn sweep(sidecar: Arc<Sidecar>) {
    let Sidecar { bridge, session, relay, .. } = &*sidecar;
    loop {
        let thread_life = bridge.settings().unwrap_or_default().session_idle_timeout();
        let process_life = thread_life.min(IDLE_PROCESS_LIFE);
        let is_in_use = session.threads.sweep(thread_life);
        relay.sweep(thread_life);
        bridge.contained.sweep_spare(if is_in_use { Duration::MAX } else { process_life }).await;
        bridge.pool.retire_idle(process_life).await;
        let pause = (process_life / 10).max(Duration::from_millis(100));
        if timeout(pause, bridge.login_lost.notified()).await.is_ok() {
            session.threads.clear();
            relay.threads.clear();
        }
    }
}

/// DSH keeps its copy of the model list until it is told, also after a failure that a file has
/// mended. The same files decide what a running turn may do.
pub async fn watch_files(sidecar: Arc<Sidecar>) {
    let Sidecar { bridge, relay, .. } = &*sidecar;
    let mut known = deciding_stamps(bridge);
    loop {
        tokio::time::sleep(WATCH_INTERVAL).await;
        if std::mem::replace(&mut known, deciding_stamps(bridge)) != known {
            relay.review_turns();
            bridge.outbox.announce_models().await;
        }
    }
}

fn deciding_stamps(bridge: &Bridge) -> Vec<Option<Stamp>> {
    let launch =
        Launch::new(&bridge.store, &bridge.hello.codex, &bridge.settings().unwrap_or_default());
    let files = launch.iter().flat_map(login::deciding_files);
    files.chain([bridge.store.settings_file()]).map(|file| Stamp::of(&file)).collect()
}
