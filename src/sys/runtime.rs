//! Waiting for asynchronous work.

use std::time::Duration;

use super::observer::Observer;
use crate::error::{Error, Result};
const CANCEL_POLL: Duration = Duration::from_millis(50);

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // Dropping it would wait for a name lookup or a read of stdin that hangs.
    runtime.shutdown_background();
    outcome
}

pub async fn until_cancelled<T>(
    observer: &dyn Observer,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let cancelled = async {
        while !observer.cancelled() {
            tokio::time::sleep(CANCEL_POLL).await;
        }
    };
    tokio::select! {
        outcome = work => outcome,
        () = cancelled => Err(Error::Cancelled),
    }
}

/// Runs blocking `work` off the thread that serves turns.
pub async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
