//! An unpacked Codex in the store, and the record of its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::{Deserialize, Serialize};

use super::pins::Pin;
use crate::error::Result;
use crate::net::integrity::Integrity;
use crate::store::contents;
use crate::store::paths::Store;
use crate::sys::files;
use crate::sys::files::Depth;

const RECORD: &str = "dsh-codex-files.json";
const FORMAT: u32 = 1;

/// By path inside the package, with forward slashes.
pub type Files = BTreeMap<String, FileRecord>;

#[derive(Debug, Serialize, Deserialize)]
pub struct FileRecord {
    pub size: u64,
    pub executable: bool,
    pub sha256: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    integrity: Integrity,
    files: Files,
}

/// Where a pin's package is, or will be. Making one touches no file.
#[derive(Debug, Clone)]
pub struct Package {
    folder: PathBuf,
    pin: Pin,
}

impl Package {
    pub fn of(store: &Store, pin: &Pin) -> Self {
        let name = format!("{}-{}", pin.version, pin.integrity.short());
        Self { folder: packages_dir(store).join(name), pin: pin.clone() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn executable(&self) -> PathBuf {
        let name = format!("codex{}", self.pin.platform.executable_suffix());
        self.folder.join("vendor").join(self.pin.platform.triple()).join("bin").join(name)
    }

    /// The files that are missing or have changed since they were unpacked. Starts no process.
    pub fn damaged_files(&self, depth: Depth) -> Vec<String> {
        let Some(recorded) = self.files() else { return vec![self.folder.display().to_string()] };
        let has_its_hash = |name: &str, file: &FileRecord| {
            files::sha256(&self.folder.join(name)).is_ok_and(|hash| hash == file.sha256)
        };
        let damaged = recorded.into_iter().filter(|(name, file)| {
            !self.looks_whole(name, file) || (depth == Depth::Hashes && !has_its_hash(name, file))
        });
        damaged.map(|(name, _)| name).collect()
    }

    pub fn discard(&self) -> Result<()> {
        files::remove(&self.folder)
    }

    /// What was here is set aside whole, and deleted only once `staged` has taken its place.
    pub fn replace_by(&self, staged: &Self) -> Result<()> {
        let aside = self.folder.with_added_extension("old");
        if self.folder.exists() {
            files::remove(&aside)?;
            files::rename(&self.folder, &aside)?;
        }
        files::rename(&staged.folder, &self.folder)?;
        let _ = files::remove(&aside);
        Ok(())
    }

    /// The place beside this package where it is unpacked and tried.
    pub fn staged(&self) -> Self {
        Self { folder: self.folder.with_added_extension("staged"), pin: self.pin.clone() }
    }

    pub fn write_record(&self, files: Files) -> Result<()> {
        let record = Record { format: FORMAT, integrity: self.pin.integrity.clone(), files };
        let json = serde_json::to_vec_pretty(&record).expect("a record is plain data");
        let path = self.folder.join(RECORD);
        // No sync: it would wait for the whole package, and `damaged_files` notices a torn one.
        Ok(fs::write(path, json)?)
    }

    fn files(&self) -> Option<Files> {
        let record: Record = files::read_json(&self.folder.join(RECORD))?;
        (record.format == FORMAT && record.integrity == self.pin.integrity).then_some(record.files)
    }

    fn looks_whole(&self, name: &str, file: &FileRecord) -> bool {
        fs::metadata(self.folder.join(name)).is_ok_and(|found| {
            #[cfg(unix)]
            if file.executable && std::os::unix::fs::MetadataExt::mode(&found) & 0o100 == 0 {
                return false;
            }
            found.len() == file.size
        })
    }
}

/// Deletes the packages that hold none of the `used` executables, and unfinished downloads.
/// What cannot be deleted now, as on Windows while it runs, waits for the next time.
pub fn prune(store: &Store, used: &[PathBuf]) {
    for path in contents::versioned(&packages_dir(store)) {
        if path.is_file() {
            let _ = fs::remove_file(&path);
        } else if !used.iter().any(|executable| executable.starts_with(&path)) {
            // The rename fails while the package is in use, where deleting would take half of it.
            let doomed = path.with_added_extension("old");
            let doomed = if path.extension() == doomed.extension() { &path } else { &doomed };
            let _ = fs::rename(&path, doomed).and_then(|()| fs::remove_dir_all(doomed));
        }
    }
}

fn packages_dir(store: &Store) -> PathBuf {
    store.root().join("codex")
}
