//! The life of one app-server process: its three pipes and its end.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::ServerError;
use super::router::{FRAME_LIMIT, Router};
use crate::codex::launch::{Launch, feature_off};
use crate::codex::lines;

/// Each running process holds a receiver, so the sender knows when none is left.
static STOP: LazyLock<watch::Sender<()>> = LazyLock::new(watch::Sender::default);

/// Ends every app-server that this program started, and waits until they are gone.
pub async fn stop_all() {
    STOP.send_replace(());
    STOP.closed().await;
}

pub(super) fn spawn(
    launch: &Launch,
    cwd: &Path,
) -> Result<(Arc<Router>, mpsc::UnboundedSender<Vec<u8>>), ServerError> {
    let mut launch = launch.clone();
    launch.overrides.extend(launch.disabled_features.iter().map(|name| feature_off(name)));
    let mut child = launch
        .spawn(&["app-server"], cwd)
        .map_err(|error| ServerError::Start(format!("`{}`: {error}", launch.program.display())))?;
    let pipes = (child.stdin().take(), child.stdout().take(), child.stderr().take());
    let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("stdio is piped") };
    let (sender, mut frames) = mpsc::unbounded_channel();
    let router = Arc::new(Router::new(sender.downgrade()));
    tokio::spawn(read(stdout, stderr, router.clone()));

    let (grace, mut stop, supervised) = (launch.dispose_grace, STOP.subscribe(), router.clone());
    tokio::spawn(async move {
        tokio::select! {
            () = write(stdin, &mut frames) => {}
            () = supervised.closed() => {}
            _ = stop.changed() => {}
        }
        let _ = timeout(grace, child.wait()).await;
        // Also after a clean exit: children that Codex left behind are still in its group.
        let _ = child.start_kill();
        let _ = timeout(Duration::from_secs(1), child.wait()).await;
    });
    Ok((router, sender))
}

async fn write(mut stdin: ChildStdin, frames: &mut mpsc::UnboundedReceiver<Vec<u8>>) {
    while let Some(frame) = frames.recv().await {
        if stdin.write_all(&frame).await.is_err() {
            return;
        }
    }
}

async fn read(stdout: ChildStdout, stderr: ChildStderr, router: Arc<Router>) {
    let last_words = tokio::spawn(last_words(stderr));
    let mut stdout = BufReader::with_capacity(1 << 16, stdout);
    while let Ok(Some(line)) = lines::read(&mut stdout, FRAME_LIMIT).await {
        router.route(line);
    }
    // A grandchild may keep stderr open after Codex has gone.
    let said = timeout(Duration::from_millis(200), last_words).await;
    router.close(said.ok().and_then(Result::ok).unwrap_or_default());
}

/// Drains stderr, and keeps only the fatal error that Codex prints last, if there is one.
async fn last_words(mut stderr: ChildStderr) -> String {
    const KEPT_BYTES: usize = 2048;
    let mut tail = Vec::with_capacity(2 * KEPT_BYTES);
    while stderr.read_buf(&mut tail).await.is_ok_and(|length| length > 0) {
        tail.drain(..tail.len().saturating_sub(KEPT_BYTES));
    }
    let tail = format!("\n{}", String::from_utf8_lossy(&tail));
    let start = tail.to_ascii_lowercase().rfind("\nerror");
    start.map(|start| tail[start..].trim().to_owned()).unwrap_or_default()
}
