//! Our bundle as it lies in a profile.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fs_err as fs;
use semver::Version;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::dsh::manifest::PackageJson;
use crate::dsh::profile::Profile;
use crate::store::paths::Store;
/// The package's name in a profile.
pub const NAME: &str = "dsh-codex-setup";

/// The id of the bundle's one row in DSH's configuration.
pub const ROW: &str = "dsh-codex";

/// Our folder in a profile. A relative path to it survives a move of the home.
pub const FOLDER: &str = ".dsh-codex-setup";

/// The SHA-256 of each file, by its path inside the package.
pub type Hashes = BTreeMap<String, String>;

/// The bundle's `installation.json`, which tells the plugin what to run.
#[derive(Serialize, Deserialize)]
pub struct Paths {
    pub format: u32,
    pub store: PathBuf,
    pub sidecar: PathBuf,
    pub codex: PathBuf,
}

impl Paths {
    pub fn new(store: &Store, sidecar: PathBuf, codex: PathBuf) -> Self {
        Self { format: 1, store: store.root().into(), sidecar, codex }
    }
}

/// An unreadable manifest may well list it.
pub fn has_bundle(profile: &Profile) -> bool {
    profile.manifest().map_or(true, |manifest| manifest.entry(NAME).spec.is_some())
}

pub fn installed_version(profile: &Profile) -> Option<Version> {
    Some(PackageJson::read(&profile.package_dir(NAME))?.version)
}

/// While this exists, a change to the profile counts as not made.
pub fn journal_file(profile: &Profile) -> PathBuf {
    profile.file(FOLDER).join("undo").join("journal.json")
}

/// The files of `hashes` that are missing from `package` or differ there.
pub fn damaged_files(package: &Path, hashes: &Hashes) -> Vec<String> {
    hashes
        .iter()
        .filter(|(name, hash)| !fs::read(package.join(name)).is_ok_and(|it| sha256(&it) == **hash))
        .map(|(name, _)| name.clone())
        .collect()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
