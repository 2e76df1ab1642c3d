//! The one lock that every change to the store or to a profile is made under. The OS releases it
//! when its holder ends, however that happens.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::{HOME_VARIABLE, Store};
use crate::error::{Error, Exit, IoContext, Result};

const TIMEOUT_VARIABLE: &str = "DSH_CODEX_LOCK_TIMEOUT";

/// The holder may be downloading Codex over a slow line.
const PATIENCE: Duration = Duration::from_secs(900);

/// What a store can hold before its first install.
const EARLY_ENTRIES: &[&str] = &[
    ".DS_Store",
    "cache",
    "codex",
    "codex-mode.json",
    "logs",
    "pins.json",
    "policy.toml",
    "settings.json",
    "settings.lock",
    "update",
    "update.lock",
];

#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Calls `waiting` again and again while another run holds the lock; its error ends the wait.
    pub fn take(store: &Store, waiting: impl FnMut() -> Result<()>) -> Result<Self> {
        Self::take_at(store, path(store), waiting)
    }

    /// Another lock in the store, for work that starts installs and so cannot hold theirs.
    pub fn take_at(
        store: &Store,
        path: PathBuf,
        mut waiting: impl FnMut() -> Result<()>,
    ) -> Result<Self> {
        let (started, patience) = (Instant::now(), patience()?);
        refuse_foreign_folder(store)?;
        loop {
            fs::create_dir_all(store.root()).at("create", store.root())?;
            let file = File::options().create(true).append(true).read(true).open(&path);
            let file = file.at("create", &path)?;
            match file.try_lock() {
                // A purge deletes the file while it holds the lock.
                Ok(()) if path.exists() => return Ok(Self { _file: file }),
                Ok(()) | Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(Error::io("lock", &path, &error)),
            }
            if started.elapsed() >= patience {
                let message = format!("another run holds the lock `{}`", path.display());
                return Err(Error::new(Exit::Locked, message).hint(format!(
                    "let it finish, or set `{TIMEOUT_VARIABLE}` to the seconds to wait"
                )));
            }
            waiting()?;
            thread::sleep(Duration::from_millis(50));
        }
    }
}

pub fn path(store: &Store) -> PathBuf {
    store.root().join("setup.lock")
}

fn patience() -> Result<Duration> {
    let Ok(text) = env::var(TIMEOUT_VARIABLE) else { return Ok(PATIENCE) };
    text.trim().parse().map(Duration::from_secs).map_err(|_| {
        Error::new(Exit::Usage, format!("`{TIMEOUT_VARIABLE}` is `{text}`"))
            .hint("set it to a whole number of seconds")
    })
}

/// Pruning and purging delete what is in the store, so it must not be a folder of other things.
fn refuse_foreign_folder(store: &Store) -> Result<()> {
    let is_ours = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        EARLY_ENTRIES.contains(&&*name) || name.starts_with(".tmp")
    };
    let mut entries = fs::read_dir(store.root()).into_iter().flatten().flatten();
    match entries.find(|entry| !is_ours(&entry.path())) {
        Some(entry) if !store.is_usual() && !path(store).exists() => {
            let (root, name) = (store.root().display(), entry.file_name());
            let message = format!("`{root}` holds other files, such as `{}`", name.display());
            Err(Error::new(Exit::Usage, message)
                .hint(format!("set `{HOME_VARIABLE}` to a new or empty folder")))
        }
        _ => Ok(()),
    }
}
