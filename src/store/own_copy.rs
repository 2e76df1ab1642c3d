//! Copies of this executable in the store, side by side: `versions/VERSION-HASH/`.

use std::env::consts::EXE_SUFFIX;
use std::env::{self};
use std::path::{Path, PathBuf};

use fs_err as fs;
use fs_err::File;
use serde::{Deserialize, Serialize};

use super::contents;
use super::paths::Store;
use crate::error::Result;
use crate::sys::files;
use crate::sys::files::{Depth, Stamp};
use crate::sys::release::VERSION;

const RECORD: &str = "copy.json";
const FORMAT: u32 = 1;

/// Where a copy is, or will be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OwnCopy {
    executable: PathBuf,
}

/// Written last. The stamps spare a run that has nothing to do from hashing the executable.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    sha256: String,
    source: Option<Stamp>,
    copy: Option<Stamp>,
}

impl OwnCopy {
    /// The place for the running executable.
    pub fn of_running(store: &Store) -> Result<Self> {
        let running = running()?;
        let prefix = format!("{VERSION}-");
        let stamp = Stamp::of(&running);
        let known = folders(store)
            .filter(|folder| {
                folder.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&prefix))
            })
            .map(|folder| Self::inside(&folder))
            .find(|copy| {
                stamp.is_some()
                    && copy.record().is_some_and(|it| [it.source, it.copy].contains(&stamp))
            });
        match known {
            Some(copy) => Ok(copy),
            None => {
                let name = format!("{prefix}{}", &files::sha256(&running)?[..12]);
                Ok(Self::inside(&versions_dir(store).join(name)))
            }
        }
    }

    pub fn executable(&self) -> &Path {
        &self.executable
    }

    /// Whether the copy is there and untouched. A changed size or time alone is no damage.
    pub fn is_intact(&self, depth: Depth) -> bool {
        let Some(record) = self.record().filter(|_| self.can_run()) else { return false };
        (depth == Depth::Sizes
            && record.copy.is_some()
            && record.copy == Stamp::of(&self.executable))
            || files::sha256(&self.executable).is_ok_and(|hash| hash == record.sha256)
    }

    /// Copies the running executable here. The caller holds the store's lock.
    pub fn place(&self) -> Result<()> {
        let running = running()?;
        let folder = self.executable.parent().expect("a copy is inside a folder");
        fs::create_dir_all(folder)?;
        let staged = folder.join(format!("staged{EXE_SUFFIX}"));
        files::remove(&staged)?;
        fs::copy(&running, &staged)?;
        File::open(&staged).and_then(|file| if cfg!(unix) { file.sync_all() } else { Ok(()) })?;
        #[cfg(target_os = "macos")]
        super::app_bundle::make_runnable(&staged)?;
        let record = Record {
            format: FORMAT,
            sha256: files::sha256(&staged)?,
            source: Stamp::of(&running),
            copy: Stamp::of(&staged),
        };
        files::rename(&staged, &self.executable)?;
        let record = serde_json::to_vec(&record).expect("a record is plain data");
        files::write_atomic(&folder.join(RECORD), &record)
    }

    fn inside(folder: &Path) -> Self {
        Self { executable: folder.join(file_name()) }
    }

    fn record(&self) -> Option<Record> {
        files::read_json(&self.executable.with_file_name(RECORD))
            .filter(|record: &Record| record.format == FORMAT)
    }

    fn can_run(&self) -> bool {
        which::which(&self.executable).is_ok()
    }
}

pub fn file_name() -> String {
    format!("dsh-codex-setup{EXE_SUFFIX}")
}

pub fn running() -> Result<PathBuf> {
    let program = env::current_exe()?;
    Ok(super::app_bundle::standalone(&program))
}

/// Deletes the copies that are not `used`. One that Windows is still running waits for next time.
pub fn prune(store: &Store, used: &[&OwnCopy]) {
    for folder in folders(store) {
        let copy = OwnCopy::inside(&folder);
        if !used.contains(&&copy)
            && (fs::remove_file(&copy.executable).is_ok() || !copy.executable.exists())
        {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn versions_dir(store: &Store) -> PathBuf {
    store.root().join("versions")
}

fn folders(store: &Store) -> impl Iterator<Item = PathBuf> {
    contents::versioned(&versions_dir(store))
}

/// Whether npm or winget has put `executable` there.
pub fn is_packaged(executable: &Path) -> bool {
    executable.iter().any(|name| ["node_modules", "WinGet"].iter().any(|it| name == *it))
}
