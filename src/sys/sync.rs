//! Locks within this process.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No holder of our locks can leave the value half changed, so poisoning means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
