//! What is installed where, from the receipts and the files alone.

use std::path::PathBuf;

use semver::Version;
use serde::Serialize;

use super::bundle::installed_version;
use super::by_name;
use super::inspection::{BundleFault, Inspection};
use super::seen::Seen;
use super::target::Selection;
use super::unrecorded::{Install, Unrecorded};
use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::files::Depth;
use crate::sys::release::VERSION;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Every profile asked about has a whole install; with none named, at least one has.
    pub installed: bool,
    /// Of the program that reports.
    pub version: &'static str,
    pub store: PathBuf,
    pub profiles: Vec<Installation>,
    #[serde(flatten)]
    pub seen: Seen,
    /// Those whose profile was not found.
    pub unreadable_receipts: Vec<PathBuf>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    #[serde(flatten)]
    pub profile: Profile,
    pub state: State,
    /// DSH installed it from a registry, and updates come that way.
    pub by_name: bool,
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
    /// Installed by name, and not used yet: DSH has not loaded it, or Codex is still to be fetched.
    Pending,
    SwitchedOff,
    /// A file of the bundle, the sidecar, Codex or the receipt is missing or has changed.
    Damaged,
    /// A run is changing the profile, or was killed while it did.
    Interrupted,
    /// Taken out by other means, such as DSH's Plugins page.
    Removed,
}

pub fn status(store: &Store, selection: &Selection) -> Result<Status> {
    let mut profiles: Vec<_> = (selection.receipts(store)?.into_iter())
        .map(|receipt| Installation {
            profile: Profile::of(&receipt),
            state: match State::of(&Inspection::of_receipt(store, &receipt, Depth::Sizes)) {
                State::Damaged if by_name::has_replaced(&receipt) || awaits_codex(&receipt) => {
                    State::Pending
                }
                state => state,
            },
            by_name: by_name::spec(&Profile::of(&receipt)).is_some(),
            version: installed_version(&Profile::of(&receipt)).unwrap_or(receipt.version),
            dsh: Some(receipt.dsh),
            sidecar: receipt.sidecar,
            codex: receipt.codex,
            codex_version: Some(receipt.codex_version),
        })
        .collect();
    let Unrecorded { mut installs, stray_receipts } = Unrecorded::find(store, selection.home())?;
    installs.retain(|install| selection.includes(&install.profile));
    profiles.extend(installs.into_iter().map(|Install { profile, version, paths }| Installation {
        state: if by_name::spec(&profile).is_some() { State::Pending } else { State::Damaged },
        by_name: by_name::spec(&profile).is_some(),
        profile,
        version,
        dsh: None,
        sidecar: paths.sidecar,
        codex: paths.codex,
        codex_version: None,
    }));
    let whole = || {
        profiles
            .iter()
            .filter(|it| matches!(it.state, State::Installed | State::Pending | State::SwitchedOff))
    };
    let installed = whole().next().is_some()
        && selection.profiles.iter().all(|name| whole().any(|it| it.profile.name == *name));
    let (seen, store) = (Seen::read(store), store.root().to_owned());
    Ok(Status {
        installed,
        version: VERSION,
        store,
        profiles,
        seen,
        unreadable_receipts: stray_receipts,
    })
}

fn awaits_codex(receipt: &Receipt) -> bool {
    by_name::spec(&Profile::of(receipt)).is_some() && !receipt.codex.exists()
}

impl State {
    fn of(found: &Inspection) -> Self {
        match found {
            _ if found.interrupted => Self::Interrupted,
            Inspection { bundle: Some(BundleFault::NotInProfile), .. } => Self::Removed,
            _ if !found.is_whole() => Self::Damaged,
            _ if found.is_off() => Self::SwitchedOff,
            _ => Self::Installed,
        }
    }
}
