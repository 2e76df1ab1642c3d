//! Copies of this executable in the store, side by side: `versions/VERSION-HASH/`.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Store, contents, files};
use crate::VERSION;
use crate::error::{IoContext, Result};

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

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()? })
    }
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

    /// Whether the copy is there and untouched, judged by its size and time where those agree.
    pub fn is_present(&self) -> bool {
        let stamp = Stamp::of(&self.executable);
        let unchanged = stamp.is_some() && self.record().is_some_and(|record| record.copy == stamp);
        (unchanged && self.can_run()) || self.is_intact()
    }

    /// Whether the copy still has the hash that it was stored with.
    pub fn is_intact(&self) -> bool {
        self.can_run()
            && self.record().is_some_and(|record| {
                files::sha256(&self.executable).is_ok_and(|hash| hash == record.sha256)
            })
    }

    /// Copies the running executable here. The caller holds the store's lock.
    pub fn place(&self) -> Result<()> {
        let running = running()?;
        let folder = self.executable.parent().expect("a copy is inside a folder");
        fs::create_dir_all(folder).at("create", folder)?;
        let staged = folder.join(format!("staged{EXE_SUFFIX}"));
        files::remove(&staged)?;
        fs::copy(&running, &staged).at("write", &staged)?;
        File::open(&staged)
            .and_then(|file| if cfg!(unix) { file.sync_all() } else { Ok(()) })
            .at("write", &staged)?;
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
        let bytes = fs::read(self.executable.with_file_name(RECORD)).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|record: &Record| record.format == FORMAT)
    }

    fn can_run(&self) -> bool {
        which::which(&self.executable).is_ok()
    }
}

pub fn file_name() -> String {
    format!("dsh-codex-setup{EXE_SUFFIX}")
}

pub fn running() -> Result<PathBuf> {
    let program = env::current_exe().at("find", Path::new("this program"))?;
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
