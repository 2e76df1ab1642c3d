//! The one lock that every change to the store or to a profile is made under. The OS releases it
//! when its holder ends, however that happens.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, thread};

use super::{HOME_VARIABLE, Store, contents};
use crate::error::{Error, Exit, IoContext, Result};

const TIMEOUT_VARIABLE: &str = "DSH_CODEX_LOCK_TIMEOUT";

/// The holder may be downloading Codex over a slow line.
const PATIENCE: Duration = Duration::from_secs(900);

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

/// Once a store has its lock it stays one, whatever its owner puts beside our files.
fn refuse_foreign_folder(store: &Store) -> Result<()> {
    let is_new = !store.is_usual() && !path(store).exists();
    let Some(other) = is_new.then(|| contents::first_foreign(store)).flatten() else {
        return Ok(());
    };
    let (root, name) = (store.root(), other.strip_prefix(store.root()).unwrap_or(&other));
    let message = format!("`{}` holds other files, such as `{}`", root.display(), name.display());
    Err(Error::new(Exit::Usage, message)
        .hint(format!("set `{HOME_VARIABLE}` to a new or empty folder")))
}
