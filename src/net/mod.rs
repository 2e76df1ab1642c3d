//! Downloads that resume, retry, time out and end in a hash check.

mod client;
mod integrity;
mod verified;

use std::sync::atomic::{AtomicBool, Ordering};

pub use client::{Client, Request, Route, parse_address, parse_proxy, redacted};
pub use integrity::Integrity;
pub use verified::{Download, Sink, mismatch, read_into};

use crate::error::{Error, Result};

/// How a caller follows and stops a transfer.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Gets the bytes so far, and the total once it is known.
    pub progress: &'a (dyn Fn(u64, Option<u64>) + Sync),
    pub cancel: &'a AtomicBool,
}

impl<'a> Watch<'a> {
    pub fn silent(cancel: &'a AtomicBool) -> Self {
        Self { progress: &|_, _| {}, cancel }
    }

    fn check(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(Error::cancelled()) } else { Ok(()) }
    }
}
