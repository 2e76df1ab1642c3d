//! The life of one app-server process: its three pipes and its end.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use serde::Serialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::launch::{Launch, feature_off};
use super::messages::events::unreadable;
use super::messages::requests::Request;
use super::messages::turn::{CancelSample, Sample, ThreadSampleResponse};
use super::router::{ExpectedReply, FRAME_LIMIT, Router};
use crate::error::{Error, Result};
use crate::sys::process::{Pipes, Tie};
use crate::sys::{lines, process};

pub struct Connection {
    pub router: Arc<Router>,
    stdin: mpsc::UnboundedSender<Vec<u8>>,
}

impl Connection {
    /// The process also ends when `stop` changes, and holds that receiver until it is gone.
    pub fn open(launch: &Launch, cwd: &Path, mut stop: watch::Receiver<()>) -> Result<Self> {
        let mut command = launch.command(&["app-server"], cwd);
        command.args(
            launch.disabled_features.iter().flat_map(|name| ["-c".into(), feature_off(name)]),
        );
        let grace = launch.dispose_grace;
        let (mut child, Pipes { stdin, stdout, stderr }) =
            process::spawn(command, Tie::Tree { grace })
                .map_err(|error| Error::CodexNotStarted { cause: error.text() })?;
        let (sender, mut frames) = mpsc::unbounded_channel();
        let router = Arc::new(Router::new(sender.downgrade()));
        tokio::spawn(read(stdout, stderr, router.clone()));

        let supervised = router.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = write(stdin, &mut frames) => {}
                () = supervised.closed() => {}
                _ = stop.changed() => {}
            }
            let _ = timeout(grace, child.exit()).await;
            // Also after a clean exit: children that Codex left behind are still in its tree.
            child.end().await;
        });
        Ok(Self { router, stdin: sender })
    }

    /// Codex turns a request away unread while its queue is full.
    pub async fn request<R: Request>(&self, request: R, timeout: Duration) -> Result<R::Reply> {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(50))
            .with_max_times(10)
            .with_max_delay(Duration::from_secs(5))
            .with_jitter();
        let is_busy = |error: &Error| matches!(error, Error::CodexRefused { said } if said.contains("Server overloaded"));
        let once = || async { Self::reply_to::<R>(self.ask(&request)?, timeout).await };
        once.retry(backoff).when(is_busy).await
    }

    /// A sample outlives its thread, so one that nobody waits for any more is cancelled.
    pub async fn sample(&self, sample: Sample, limit: Duration) -> Result<ThreadSampleResponse> {
        let reply = self.ask(&sample)?;
        let cancel = CancelSample { request_id: reply.id };
        let _cancels = scopeguard::guard(cancel, |cancel| drop(self.ask(&cancel)));
        Self::reply_to::<Sample>(reply, limit).await
    }

    fn ask<R: Request>(&self, params: &R) -> Result<ExpectedReply<'_>> {
        #[derive(Serialize)]
        struct Frame<P> {
            id: u64,
            method: &'static str,
            params: P,
        }
        let reply = self.router.expect_reply()?;
        self.send(&Frame { id: reply.id, method: R::METHOD, params });
        Ok(reply)
    }

    async fn reply_to<R: Request>(
        mut reply: ExpectedReply<'_>,
        limit: Duration,
    ) -> Result<R::Reply> {
        let late = |_| Error::CodexTimedOut { request: R::METHOD.into() };
        let json = timeout(limit, reply.receive()).await.map_err(late)??;
        serde_json::from_str(json.get()).map_err(|error| unreadable(R::METHOD, &error))
    }

    pub fn send(&self, message: &impl Serialize) {
        // A dead process is reported by the router, to everyone who waits on it.
        let _ = self.stdin.send(lines::encode(message));
    }

    pub async fn stop(&self) {
        self.router.close(None);
        self.stdin.closed().await;
    }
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
    router.close(said.ok().and_then(Result::ok).flatten());
}

/// Drains stderr, and keeps only the fatal error that Codex prints last, if there is one.
async fn last_words(mut stderr: ChildStderr) -> Option<String> {
    const KEPT_BYTES: usize = 2048;
    let mut tail = Vec::with_capacity(2 * KEPT_BYTES);
    while stderr.read_buf(&mut tail).await.is_ok_and(|length| length > 0) {
        tail.drain(..tail.len().saturating_sub(KEPT_BYTES));
    }
    let tail = format!("\n{}", String::from_utf8_lossy(&tail));
    let start = tail.to_ascii_lowercase().rfind("\nerror");
    start.map(|start| tail[start..].trim().to_owned())
}
