//! Looking for a release, and what is known from the last look.

use std::path::Path;
use std::time::Duration;

use fs_err as fs;
use self_update::check_interval::UpdateCheckGuard;
use semver::Version;
use serde::Serialize;

use super::job::Job;
use super::offer::{Installed, Offer};
use super::release::Server;
use super::state::State;
use super::{release, state};
use crate::config::policy::Policy;
use crate::error::Result;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::release::{VERSION, this_version};
use crate::text::{Text, in_english};

const CHECK_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);

/// What is known without the network.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub current: &'static str,
    /// False for a build without a key or an address, and when the policy forbids updates.
    pub enabled: bool,
    /// The executable is an administrator's, so only Codex's pin can move.
    pub managed: bool,
    pub offer: Option<Offer>,
    /// The version that waits for DSH to be restarted.
    pub installed: Option<Version>,
    #[serde(serialize_with = "in_english")]
    pub last_error: Option<Text>,
    /// Whether the mode `auto` should apply the offer now.
    #[serde(skip)]
    pub due: bool,
}

/// Fetches and verifies the manifest, and says what it offers.
pub fn check(job: &Job) -> Result<Offer> {
    let server = Server::locate(job)?;
    let fetch = |state: &mut State| {
        let manifest = server.manifest(state, job)?;
        let installed = job.installed()?;
        installed.admit(&manifest)?;
        Ok(installed.offer_with(&manifest, &this_version()))
    };
    if job.request.asked.dry_run {
        return fetch(&mut State::read(job.store())?);
    }
    job.recording(fetch)
}

/// True at most once a day for a store, whatever becomes of the check.
pub fn claim_daily_check(store: &Store) -> bool {
    let folder = state::folder(store);
    let guard = UpdateCheckGuard::new(folder.join("last-check"), CHECK_INTERVAL);
    guard.should_check().unwrap_or(false)
        && fs::create_dir_all(folder).is_ok()
        && guard.record_check().is_ok()
}

/// The view of a sidecar that was started with `codex`.
pub fn status(store: &Store, codex: &Path) -> Result<Status> {
    let policy = Policy::of(store, None)?;
    let (state, installed) = (State::read(store)?, Installed::read(store, &policy)?);
    let enabled = release::address(&policy).is_ok();
    let manifest =
        state.manifest.as_ref().filter(|it| enabled && it.expires > jiff::Timestamp::now());
    let offer = manifest
        .map(|manifest| installed.applicable(installed.offer(manifest)))
        .unwrap_or_default();
    let is_running =
        |receipt: &Receipt| receipt.version == this_version() && receipt.codex == codex;
    Ok(Status {
        current: VERSION,
        enabled,
        managed: installed.managed,
        due: state.failure().is_none() && !offer.clone().without(&state.declined).is_empty(),
        offer: (!offer.is_empty()).then_some(offer),
        installed: installed
            .newest()
            .filter(|_| !installed.receipts.iter().any(is_running))
            .cloned(),
        last_error: state.failure(),
    })
}
