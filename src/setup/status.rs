//! What is installed where, from the receipts and the files alone.

use std::path::PathBuf;

use semver::Version;
use serde::Serialize;

use super::bundle::{self, NAME};
use super::codex_choice::Codex;
use super::unrecorded::{Install, Unrecorded};
use super::{Request, defaults, journal};
use crate::VERSION;
use crate::dsh::find;
use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::store::Store;
use crate::store::receipt::Receipt;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Every profile asked about has a whole install; with none named, at least one has.
    pub installed: bool,
    /// Of the program that reports.
    pub version: &'static str,
    pub store: PathBuf,
    pub profiles: Vec<Installation>,
    /// Those whose profile was not found.
    pub unreadable_receipts: Vec<PathBuf>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    #[serde(flatten)]
    pub profile: Profile,
    pub state: State,
    pub version: Version,
    /// Only the receipt knows this and `codex_version`.
    pub dsh: Option<PathBuf>,
    pub sidecar: PathBuf,
    pub codex: PathBuf,
    pub codex_version: Option<Version>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Installed,
    SwitchedOff,
    /// A file of the bundle, the sidecar, Codex or the receipt is missing or has changed.
    Damaged,
    /// A run is changing the profile, or was killed while it did.
    Interrupted,
    /// Taken out by other means, such as DSH's Plugins page.
    Removed,
}

pub fn status(store: &Store, request: &Request) -> Result<Status> {
    let mut profiles: Vec<_> = (receipts(store, request)?.into_iter())
        .map(|receipt| Installation {
            profile: Profile::of(&receipt),
            state: State::of(store, &receipt),
            version: receipt.version,
            dsh: Some(receipt.dsh),
            sidecar: receipt.sidecar,
            codex: receipt.codex,
            codex_version: Some(receipt.codex_version),
        })
        .collect();
    let Unrecorded { installs, stray_receipts } = unrecorded(store, request)?;
    profiles.extend(installs.into_iter().map(|Install { profile, version, paths }| Installation {
        profile,
        state: State::Damaged,
        version,
        dsh: None,
        sidecar: paths.sidecar,
        codex: paths.codex,
        codex_version: None,
    }));
    let whole =
        || profiles.iter().filter(|it| matches!(it.state, State::Installed | State::SwitchedOff));
    let installed = whole().next().is_some()
        && request.profiles.iter().all(|name| whole().any(|it| it.profile.name == *name));
    let store = store.root().to_owned();
    Ok(Status { installed, version: VERSION, store, profiles, unreadable_receipts: stray_receipts })
}

/// The receipts of the profiles and the home that `request` names; by default, all.
pub(super) fn receipts(store: &Store, request: &Request) -> Result<Vec<Receipt>> {
    let is_named = named_by(request)?;
    Ok(Receipt::all(store)?.into_iter().filter(|it| is_named(&Profile::of(it))).collect())
}

/// Likewise, the installs that have no receipt.
pub(super) fn unrecorded(store: &Store, request: &Request) -> Result<Unrecorded> {
    let (mut found, is_named) = (Unrecorded::find(store, request)?, named_by(request)?);
    found.installs.retain(|install| is_named(&install.profile));
    Ok(found)
}

fn named_by(request: &Request) -> Result<impl Fn(&Profile) -> bool> {
    let home = request.dsh_home.as_deref().map(|home| find::home(Some(home))).transpose()?;
    Ok(move |profile: &Profile| {
        (request.profiles.is_empty() || request.profiles.contains(&profile.name))
            && home.as_ref().is_none_or(|home| *home == profile.home)
    })
}

impl State {
    pub fn of(store: &Store, receipt: &Receipt) -> Self {
        let profile = Profile::of(receipt);
        if journal::is_open(&profile) {
            return Self::Interrupted;
        }
        let Ok(entry) = profile.manifest().map(|it| it.entry(NAME)) else { return Self::Damaged };
        let Some(spec) = entry.spec else { return Self::Removed };
        // The pin may have moved on since; then only the executable can be looked for.
        let codex = Codex::chosen(store, &receipt.codex_choice).ok();
        let codex = codex.filter(|codex| codex.executable() == receipt.codex);
        let whole = spec == receipt.spec
            && profile.file(spec.trim_start_matches("file:")).is_file()
            && bundle::damaged_files(&profile.package_dir(NAME), &receipt.files).is_empty()
            && receipt.sidecar.is_file()
            && receipt.copy.is_present()
            && codex.map_or_else(|| receipt.codex.is_file(), |codex| !codex.needs_fetching(false));
        if !whole {
            Self::Damaged
        } else if entry.position.is_none() || defaults::is_row_disabled(&profile) {
            Self::SwitchedOff
        } else {
            Self::Installed
        }
    }
}
