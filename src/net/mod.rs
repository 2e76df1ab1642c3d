//! Downloads that resume, retry, time out and end in a hash check.

mod client;
mod integrity;
mod verified;

use std::sync::atomic::{AtomicBool, Ordering};

pub use client::{Client, Request, Route, parse_address, redacted};
pub use integrity::Integrity;
pub use verified::{Download, Sink, mismatch, read_into};

use crate::error::{Error, Exit, Result};

/// How a caller follows and stops a transfer.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Gets the bytes so far, and the total once it is known.
    pub progress: &'a (dyn Fn(u64, Option<u64>) + Sync),
    pub cancel: &'a AtomicBool,
}

impl Watch<'_> {
    /// For work in the background, which nobody follows.
    pub fn unattended() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { progress: &|_, _| {}, cancel: &NEVER }
    }

    pub fn check(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) {
            return Err(Error::new(Exit::Unexpected, "the download was cancelled")
                .hint("run the command again to continue it"));
        }
        Ok(())
    }
}
