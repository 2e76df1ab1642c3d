//! What is installed where, from the receipts and the files alone.

use std::path::PathBuf;

use semver::Version;
use serde::Serialize;

use super::bundle::{self, NAME};
use super::codex_choice::Codex;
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
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    #[serde(flatten)]
    pub profile: Profile,
    pub state: State,
    pub version: Version,
    pub dsh: PathBuf,
    pub sidecar: PathBuf,
    pub codex: PathBuf,
    pub codex_version: Version,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Installed,
    SwitchedOff,
    /// A file of the bundle, the sidecar or Codex is missing or has changed.
    Damaged,
    /// A run is changing the profile, or was killed while it did.
    Interrupted,
    /// Taken out by other means, such as DSH's Plugins page.
    Removed,
}

pub fn status(store: &Store, request: &Request) -> Result<Status> {
    let profiles: Vec<_> = (receipts(store, request)?.into_iter())
        .map(|receipt| Installation {
            profile: Profile::of(&receipt),
            state: State::of(store, &receipt),
            version: receipt.version,
            dsh: receipt.dsh,
            sidecar: receipt.sidecar,
            codex: receipt.codex,
            codex_version: receipt.codex_version,
        })
        .collect();
    let whole =
        || profiles.iter().filter(|it| matches!(it.state, State::Installed | State::SwitchedOff));
    let installed = whole().next().is_some()
        && request.profiles.iter().all(|name| whole().any(|it| it.profile.name == *name));
    Ok(Status { installed, version: VERSION, store: store.root().to_owned(), profiles })
}

/// The receipts of the profiles and the home that `request` names; by default, all.
pub(super) fn receipts(store: &Store, request: &Request) -> Result<Vec<Receipt>> {
    let home = request.dsh_home.as_deref().map(|home| find::home(Some(home))).transpose()?;
    Ok((Receipt::all(store)?.into_iter())
        .filter(|it| request.profiles.is_empty() || request.profiles.contains(&it.profile))
        .filter(|it| home.as_ref().is_none_or(|home| *home == it.dsh_home))
        .collect())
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
