//! The one answer to "is this install intact?". It reads files, and starts no process.

use std::path::{Path, PathBuf};

use super::bundle::{Hashes, NAME, journal_file};
use super::{bundle, by_name, row};
use crate::codex::package::choice::Codex;
use crate::dsh::manifest::Entry;
use crate::dsh::profile::Profile;
use crate::store::own_copy::OwnCopy;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::files::Depth;
/// What should be on disk: what a receipt records, or what an install would put there.
pub struct Expected<'a> {
    /// The bundle's entry in the profile's `dependencies`.
    pub spec: &'a str,
    pub files: &'a Hashes,
    pub sidecar: &'a Path,
    pub copy: &'a OwnCopy,
    pub codex: &'a Codex,
}

#[derive(Debug, Clone, Default)]
pub struct Inspection {
    pub entry: Entry,
    pub bundle: Option<BundleFault>,
    /// The file of it that is missing or has changed.
    pub damaged_sidecar: Option<PathBuf>,
    pub damaged_codex: Vec<String>,
    pub row_disabled: bool,
    /// A run is changing the profile, or was killed while it did.
    pub interrupted: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BundleFault {
    ManifestUnreadable,
    NotInProfile,
    /// The profile names another bundle than the expected one.
    Another,
    Damaged(Vec<String>),
    TarballGone,
}

impl Inspection {
    pub fn of(profile: &Profile, expected: &Expected, depth: Depth) -> Self {
        let entry = profile.manifest().map(|manifest| manifest.entry(NAME)).ok();
        let damaged_copy = || (!expected.copy.is_intact(depth)).then(|| expected.copy.executable());
        let damaged_sidecar =
            Some(expected.sidecar).filter(|it| !it.is_file()).or_else(damaged_copy);
        Self {
            bundle: bundle_fault(profile, entry.as_ref(), expected),
            entry: entry.unwrap_or_default(),
            damaged_sidecar: damaged_sidecar.map(Path::to_owned),
            damaged_codex: expected.codex.damaged_files(depth),
            row_disabled: row::is_row_disabled(profile),
            interrupted: journal_file(profile).exists(),
        }
    }

    pub fn of_receipt(store: &Store, receipt: &Receipt, depth: Depth) -> Self {
        let Receipt { spec, files, sidecar, copy, .. } = receipt;
        let codex = &Codex::installed(store, receipt);
        Self::of(&Profile::of(receipt), &Expected { spec, files, sidecar, copy, codex }, depth)
    }

    pub fn is_whole(&self) -> bool {
        self.bundle.is_none()
            && self.damaged_sidecar.is_none()
            && self.damaged_codex.is_empty()
            && !self.interrupted
    }

    /// Whether DSH leaves the plugin unloaded.
    pub fn is_off(&self) -> bool {
        self.entry.position.is_none() || self.row_disabled
    }
}

fn bundle_fault(
    profile: &Profile,
    entry: Option<&Entry>,
    expected: &Expected,
) -> Option<BundleFault> {
    let Some(entry) = entry else { return Some(BundleFault::ManifestUnreadable) };
    let Some(spec) = &entry.spec else { return Some(BundleFault::NotInProfile) };
    if spec != expected.spec {
        return Some(BundleFault::Another);
    }
    let damaged = bundle::damaged_files(&profile.package_dir(NAME), expected.files);
    if !damaged.is_empty() {
        return Some(BundleFault::Damaged(damaged));
    }
    let is_gone =
        by_name::is_our_tarball(spec) && !profile.file(spec.trim_start_matches("file:")).is_file();
    is_gone.then_some(BundleFault::TarballGone)
}
