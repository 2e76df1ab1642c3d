//! Locks within this process.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::broadcast;

/// No holder of our locks can leave the value half changed, so poisoning means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The next value, passing over any that were missed; `None` once the sender is gone.
pub async fn next_of<T: Clone>(receiver: &mut broadcast::Receiver<T>) -> Option<T> {
    loop {
        match receiver.recv().await {
            Err(broadcast::error::RecvError::Lagged(_)) => {}
            other => return other.ok(),
        }
    }
}
