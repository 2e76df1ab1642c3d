//! Install, repair and remove.
//!
//! A front end fills in a [`Request`], implements [`Observer`], and calls [`install`], [`remove`]
//! or [`status`]. Each takes the store's lock itself when it has something to write.

pub mod account;
mod apply;
pub mod bundle;
pub mod checkpoint;
mod codex_choice;
pub mod command;
mod community;
pub mod defaults;
pub mod doctor;
mod install;
#[cfg(windows)]
mod installed_apps;
mod journal;
mod observer;
mod plan;
mod remove;
mod report;
mod request;
mod status;
pub mod target;
mod unrecorded;

pub use codex_choice::Codex;
pub use install::{ONE_RUN_PROXY_VARIABLE, install};
pub use observer::{Observer, Question, Step, Unattended, watching};
pub use plan::Action;
pub use remove::{Extent, Removal, Removed, has_bundle, remove};
pub use report::{CodexReport, DshReport, ProfileReport, Report};
pub use request::Request;
pub use status::{Installation, State, Status, status};

use crate::codex::package;
use crate::error::{Error, Result};
use crate::store::lock::Lock;
use crate::store::receipt::Receipt;
use crate::store::{Store, own_copy};

/// Takes the store's lock, saying so once if that means waiting.
pub fn lock(store: &Store, observer: &dyn Observer) -> Result<Lock> {
    let mut announced = false;
    Lock::take(store, || {
        if !std::mem::replace(&mut announced, true) {
            observer.step(&Step::WaitForLock);
        }
        if observer.cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    })
}

/// Moves the stable command on, and deletes the versions that no profile can be using.
fn tidy(store: &Store, request: &Request) -> Result<()> {
    let receipts = Receipt::all(store)?;
    command::refresh(store, &receipts)?;
    #[cfg(windows)]
    installed_apps::refresh(store, &receipts);
    if !unrecorded::Unrecorded::find(store, request)?.is_empty() {
        return Ok(());
    }
    let (copies, codexes): (Vec<_>, Vec<_>) = (receipts.iter())
        .flat_map(|receipt| {
            let retired = receipt.retired.iter().map(|old| (&old.copy, old.codex.clone()));
            retired.chain([(&receipt.copy, receipt.codex.clone())])
        })
        .unzip();
    own_copy::prune(store, &copies);
    package::prune(store, &codexes);
    Ok(())
}
