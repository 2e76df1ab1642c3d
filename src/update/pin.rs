//! Moves the default Codex to the one in the verified manifest:
//!
//! 1. The package is downloaded into the store, where no profile uses it yet.
//! 2. It must pass the containment probe.
//! 3. Its pin is added to the store's, as the default.
//! 4. Each profile that follows the default is installed again.

use super::offer::Installed;
use super::state::State;
use super::{Job, handover};
use crate::codex::package::Package;
use crate::codex::pins::Pins;
use crate::codex::platform::Platform;
use crate::error::{Error, Exit, Result};
use crate::setup::target::Target;
use crate::setup::{self, Codex, Request, checkpoint};

/// Runs in a child of the update, which holds the update's lock and has verified the manifest.
pub fn move_pin(job: &Job) -> Result<()> {
    let Job { store, observer, .. } = *job;
    let policy = job.policy()?;
    let installed = Installed::read(store, &policy)?;
    let Some(manifest) = State::read(store)?.manifest else { return Ok(()) };
    let Some(receipt) = installed.behind(&manifest.codex.default).next() else { return Ok(()) };
    let pins = Pins::load(store).with(manifest.codex.clone().only_default());
    let pin = pins.choose(Platform::current(), None, None)?;
    let codex = Codex::Fetched { package: Box::new(Package::of(store, &pin)), pin };

    let lock = setup::lock(store, observer)?;
    if codex.needs_fetching(false) {
        let request = Request {
            dsh_home: Some(receipt.dsh_home.clone()),
            registry: job.request.registry.clone().or_else(|| receipt.registry.clone()),
            proxy: job.proxy(&policy),
            ..job.request.clone()
        };
        let target = Target::find(&receipt.profile, &request, &installed.receipts)?;
        codex.fetch(store, &request.under(&policy), &target, observer)?;
    }
    codex.accept(store, observer).map_err(|error| match error.exit {
        Exit::Cancelled => error,
        _ => {
            Error::new(Exit::Mismatch, format!("Codex stays at {}: {error}", receipt.codex_version))
                .hint("a later release may support that version")
        }
    })?;
    checkpoint::pass("pin-probed", observer)?;
    Pins::set_added(store, Some(&pins))?;
    checkpoint::mark("pin-moved");
    drop(lock);

    let behind = installed.behind(&manifest.codex.default);
    handover::install(job, behind.map(|receipt| (receipt.sidecar.as_path(), receipt)), &[])
}
