//! Moves the default Codex to the one in the verified manifest:
//!
//! 1. The package is downloaded into the store, where no profile uses it yet.
//! 2. It must pass the containment probe.
//! 3. Its pin is added to the store's, as the default.
//! 4. Each profile that follows the default is installed again.

use super::handover;
use super::job::Job;
use super::state::State;
use crate::codex::package::choice::Codex;
use crate::codex::package::pins::Pins;
use crate::codex::package::platform::Platform;
use crate::dsh::profile::Profile;
use crate::error::{Error, Result};
use crate::inspect::target::Selection;
use crate::setup::{checkpoint, claim, codex_readiness};
use crate::sys::files::Depth;
/// Runs in a child of the update, which holds the update's lock and has verified the manifest.
pub fn move_pin(job: &Job) -> Result<()> {
    let (store, observer) = (job.store(), job.observer);
    let installed = job.installed()?;
    let Some(manifest) = State::read(store)?.manifest else { return Ok(()) };
    let Some(receipt) = installed.behind(&manifest.codex.default).next() else { return Ok(()) };
    let pins = Pins::load(store).with(manifest.codex.clone().only_default());
    let codex = Codex::pinned(store, pins.choose(Platform::current(), None, None)?);

    let lock = claim::claim(store, &store.lock_file(), observer)?;
    if !codex.damaged_files(Depth::Sizes).is_empty() {
        let ask_host = || {
            let selection = Selection::default().narrowed_to(&Profile::of(receipt));
            let target = selection.target(&receipt.profile, &installed.receipts)?;
            target.plugins(observer).registry(&target.profile)
        };
        let source = job.request.source(receipt.registry.as_deref(), &ask_host);
        codex_readiness::fetch(&codex, &source, store, observer)?;
    }
    let stays = receipt.codex_version.to_string();
    codex_readiness::accept(&codex, store, observer).map_err(|error| match error {
        Error::Cancelled => error,
        Error::Uncontained { .. } => Error::PinRefused { stays, cause: error.into() },
        _ => Error::PinUnproven { stays, cause: error.into() },
    })?;
    checkpoint::pass("pin-probed", observer)?;
    Pins::set_added(store, Some(&pins))?;
    checkpoint::mark("pin-moved");
    drop(lock);

    let behind = installed.behind(&manifest.codex.default);
    handover::install(job, behind.map(|receipt| (receipt.sidecar.as_path(), receipt)), &[])
}
