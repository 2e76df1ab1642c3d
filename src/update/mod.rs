//! Signed releases: a newer executable, a newer Codex pin, and the way back.
//!
//! The release address serves static files, `update.json` and one executable for each platform.
//! `apply` lists what an update does on disk. Everything of ours is in the store's `update/`.

mod apply;
mod handover;
pub mod manifest;
mod offer;
mod pin;
mod release;
mod state;

use std::fs;
use std::path::Path;
use std::time::Duration;

use self_update::check_interval::UpdateCheckGuard;
use semver::Version;
use serde::Serialize;

pub use self::apply::{Outcome, apply, roll_back};
use self::offer::Installed;
pub use self::offer::Offer;
pub use self::pin::move_pin;
use self::release::Server;
pub use self::release::has_test_key;
use self::state::State;
use crate::error::{Error, Result};
use crate::setup::{Observer, Request, Unattended};
use crate::store::lock::Lock;
use crate::store::policy::Policy;
use crate::store::receipt::Receipt;
use crate::store::{Store, settings};

const CHECK_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);

/// One run of `update`.
pub struct Job<'a> {
    pub store: &'a Store,
    /// Only `registry`, `offline`, `proxy`, `policy` and `dry_run` count.
    pub request: &'a Request,
    pub observer: &'a dyn Observer,
    /// Told of each stage as it begins.
    pub announce: &'a dyn Fn(&str),
    /// Lets the installers that this one starts draw their own progress.
    pub share_terminal: bool,
}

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
    pub last_error: Option<String>,
    /// Whether the mode `auto` should apply the offer now.
    #[serde(skip)]
    pub due: bool,
}

/// Fetches and verifies the manifest, and says what it offers.
pub fn check(job: &Job) -> Result<Offer> {
    let policy = job.policy()?;
    let server = Server::locate(job, &policy)?;
    let fetch = |state: &mut State| {
        let manifest = server.manifest(state, job)?;
        let installed = Installed::read(job.store, &policy)?;
        installed.admit(&manifest)?;
        Ok(installed.offer_with(&manifest, &this_version()))
    };
    if job.request.dry_run {
        return fetch(&mut State::read(job.store)?);
    }
    job.recording(fetch)
}

/// [`check`] for the sidecar, which reads the outcome from [`status`].
pub fn check_unattended(store: &Store) -> Result<()> {
    let request = Request::default();
    let job = Job {
        store,
        request: &request,
        observer: &Unattended,
        announce: &|_| {},
        share_terminal: false,
    };
    check(&job).map(drop)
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
        current: crate::VERSION,
        enabled,
        managed: installed.managed,
        due: state.last_error.is_none() && !offer.clone().without(&state.declined).is_empty(),
        offer: (!offer.is_empty()).then_some(offer),
        installed: installed
            .newest()
            .filter(|_| !installed.receipts.iter().any(is_running))
            .cloned(),
        last_error: state.last_error,
    })
}

/// Runs `update` in a process of its own, which finishes even if DSH is closed meanwhile.
pub fn apply_detached(store: &Store, automatic: bool) -> Result<()> {
    handover::detached_update(store, automatic)
}

impl Job<'_> {
    fn policy(&self) -> Result<Policy> {
        Policy::of(self.store, self.request.policy.as_deref())
    }

    /// The policy's proxy, else the flag's, else the saved one.
    fn proxy(&self, policy: &Policy) -> Option<String> {
        policy
            .proxy
            .clone()
            .or_else(|| self.request.proxy.clone())
            .or_else(|| settings::saved_proxy(self.store))
    }

    /// Runs `work` as the store's only update, and keeps its failure for the settings page.
    fn recording<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let _lock = Lock::take_at(self.store, state::lock_path(self.store), || {
            if self.observer.cancelled() { Err(Error::cancelled()) } else { Ok(()) }
        })?;
        let mut state = State::read(self.store)?;
        let outcome = work(&mut state);
        state.last_error =
            outcome.as_ref().err().filter(|_| !self.observer.cancelled()).map(Error::to_string);
        let saved = state.save(self.store);
        outcome.and_then(|value| saved.map(|()| value))
    }
}

fn this_version() -> Version {
    crate::VERSION.parse().expect("the build's version has three numbers")
}
