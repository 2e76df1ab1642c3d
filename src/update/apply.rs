//! An update, and its undoing. In order, an update:
//!
//! 1. verifies the manifest;
//! 2. downloads the executable into `update/downloads/`, verifies it and starts it once;
//! 3. keeps the present executable in `update/previous/`, and records the way back;
//! 4. has the new executable install itself into each profile, beside the old one;
//! 5. replaces the copy that was typed, if that lies outside the store;
//! 6. has the new executable move the Codex pin, if the manifest's is newer still (see `pin`).
//!
//! Before step 4 nothing in use has changed, and each install is a transaction of its own. What is
//! left to do is read from the receipts, so after a kill the same command finishes the job.

use std::path::{Path, PathBuf};

use fs_err as fs;
use semver::Version;
use serde::Serialize;

use super::job::Job;
use super::offer::{Installed, Offer};
use super::release::Server;
use super::state::{Previous, State};
use super::{handover, release, state};
use crate::codex::package::pins::Pins;
use crate::error::{Error, Result};
use crate::setup::checkpoint;
use crate::store::own_copy;
use crate::store::paths::Store;
use crate::sys::release::this_version;
use crate::text::text;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// What was installed or, by a rollback, taken away.
    #[serde(flatten)]
    pub changed: Offer,
    pub profiles: Vec<String>,
    /// A copy outside the store that could not be replaced and keeps its version.
    pub stale_copy: Option<PathBuf>,
}

/// With `automatic`, what was rolled back is left out.
pub fn apply(job: &Job, automatic: bool) -> Result<Outcome> {
    let server = Server::locate(job)?;
    job.recording(|state| {
        let manifest = server.manifest(state, job)?;
        let installed = job.installed()?;
        installed.admit(&manifest)?;
        let whole = installed.offer_with(&manifest, &this_version());
        let mut offer = installed.applicable(whole.clone());
        if automatic {
            offer = offer.without(&state.declined);
        }
        if offer.is_empty() {
            return match whole.version.filter(|_| installed.managed && !automatic) {
                Some(release) => Err(Error::ReleaseIsAdministered { release: release.to_string() }),
                None => Ok(Outcome::default()),
            };
        }
        if installed.receipts.is_empty() && outside_copy(job.store()).is_none() {
            return Err(Error::NothingToUpdate);
        }

        let staged = offer.version.as_ref().map(|release| {
            job.observer.announce(&text!("update-fetching", release));
            server.executable(&manifest, job)
        });
        let staged = staged.transpose()?;
        checkpoint::pass("update-staged", job.observer)?;
        let (earlier, pins) = (state.previous.clone(), Pins::added(job.store()));
        record_way_back(job.store(), state, &installed, &offer)?;
        let stale_copy = switch(job, state, &offer, staged.as_deref()).inspect_err(|_| {
            // An update that changed nothing must not cost the way back from the one before it.
            let same_receipts = job.installed().is_ok_and(|now| now.receipts == installed.receipts);
            if same_receipts && Pins::added(job.store()) == pins {
                state.previous = earlier;
            }
        })?;
        state::tidy(job.store(), state.previous.as_ref());
        Ok(Outcome { changed: offer, profiles: names(&installed), stale_copy })
    })
}

/// Steps 4 to 6. Returns the outside copy if it could not be replaced.
fn switch(
    job: &Job,
    state: &mut State,
    offer: &Offer,
    staged: Option<&Path>,
) -> Result<Option<PathBuf>> {
    checkpoint::pass("update-recorded", job.observer)?;
    job.observer.announce(&text!("update-installing", offer = offer.text()));
    let mut stale_copy = None;
    if let Some(staged) = staged {
        let receipts = job.installed()?.receipts;
        handover::install(job, receipts.iter().map(|receipt| (staged, receipt)), &[])?;
        checkpoint::mark("update-switched");
        stale_copy = replace_outside_copy(job.store(), staged);
    }
    let installed = job.installed()?;
    if let Some(receipt) = offer.codex.as_ref().and_then(|codex| installed.behind(codex).next()) {
        handover::move_pin(job, &receipt.sidecar).inspect_err(|error| {
            // Or `auto` would download a Codex that fails the probe again every day.
            if matches!(error, Error::PinRefused { .. }) {
                state.declined.codex.clone_from(&offer.codex);
            }
        })?;
    }
    Ok(stale_copy)
}

/// Undoes the last update. Needs no key and, while the store holds the earlier Codex, no network.
pub fn roll_back(job: &Job) -> Result<Outcome> {
    release::refuse_if_forbidden(&job.request.policy)?;
    let survey = |state: &State| -> Result<(Previous, Installed, Outcome)> {
        let installed = job.installed()?;
        let previous = way_back(state, &installed)?;
        let outcome = Outcome {
            changed: previous.update.clone(),
            profiles: names(&installed),
            stale_copy: None,
        };
        Ok((previous, installed, outcome))
    };
    if job.request.asked.dry_run {
        return Ok(survey(&State::read(job.store())?)?.2);
    }
    job.recording(|state| {
        let (previous, installed, mut outcome) = survey(state)?;
        state.declined = previous.update.clone();
        state.save(job.store())?;
        Pins::set_added(job.store(), previous.added_pins.as_ref())?;
        checkpoint::mark("rollback-recorded");

        job.observer.announce(&text!("update-undoing", offer = previous.update.text()));
        let kept = state::kept_executable(job.store(), &previous.version);
        let kept = previous.update.version.is_some().then_some(kept.as_path());
        let installs = installed.receipts.iter().map(|it| (kept.unwrap_or(&it.sidecar), it));
        handover::install(job, installs, &["--allow-downgrade"])?;
        if let Some(kept) = kept.filter(|_| previous.update.version == Some(this_version())) {
            outcome.stale_copy = replace_outside_copy(job.store(), kept);
        }
        state.previous = None;
        Ok(outcome)
    })
}

fn record_way_back(
    store: &Store,
    state: &mut State,
    installed: &Installed,
    offer: &Offer,
) -> Result<()> {
    // The rest of an interrupted update keeps the way back to where that one started.
    let is_rest = |previous: &Previous| offer.clone().without(&previous.update).is_empty();
    if !state.previous.as_ref().is_some_and(is_rest) {
        let (version, executable): (Version, PathBuf) = match installed.oldest() {
            Some(receipt) => (receipt.version.clone(), receipt.copy.executable().to_owned()),
            None => (this_version(), own_copy::running()?),
        };
        if offer.version.is_some() {
            let kept = state::kept_executable(store, &version);
            fs::create_dir_all(state::kept(store))?;
            fs::copy(&executable, &kept)?;
        }
        state.previous =
            Some(Previous { update: offer.clone(), version, added_pins: Pins::added(store) });
    }
    state.declined = state.declined.clone().without(offer);
    state.save(store)
}

/// There is none once a later release has been installed by other means.
fn way_back(state: &State, installed: &Installed) -> Result<Previous> {
    let applies = |previous: &Previous| match &previous.update.version {
        Some(release) => {
            !installed.managed && installed.newest().is_none_or(|newest| newest <= release)
        }
        None => true,
    };
    state.previous.clone().filter(applies).ok_or_else(|| Error::NothingToRollBack)
}

fn names(installed: &Installed) -> Vec<String> {
    installed.receipts.iter().map(|receipt| receipt.profile.clone()).collect()
}

/// The running executable, unless installs or a package manager look after it.
fn outside_copy(store: &Store) -> Option<PathBuf> {
    let running = dunce::canonicalize(own_copy::running().ok()?).ok()?;
    let is_in_store = running.starts_with(dunce::canonicalize(store.root()).ok()?);
    (!is_in_store && !own_copy::is_packaged(&running)).then_some(running)
}

/// Returns the copy if it stays as it is: in a folder that is not the user's, or in a macOS app,
/// whose signature covers it.
fn replace_outside_copy(store: &Store, new: &Path) -> Option<PathBuf> {
    let copy = outside_copy(store)?;
    let in_app = copy.ancestors().nth(2).is_some_and(|folder| folder.ends_with("Contents"));
    let (staged, aside) = (copy.with_added_extension("new"), copy.with_added_extension("old"));
    let replace = || {
        fs::copy(new, &staged).ok()?;
        let mut swap = self_update::Move::from_source(&staged);
        // Windows cannot replace a running program, but lets it be moved aside.
        if cfg!(windows) {
            swap.replace_using_temp(&aside);
        }
        swap.to_dest(&copy).inspect_err(|_| drop(fs::remove_file(&staged))).ok()
    };
    (in_app || replace().is_none()).then_some(copy)
}
