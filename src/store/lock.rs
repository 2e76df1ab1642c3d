//! A lock between runs. The OS releases it when its holder ends, however that happens.

use std::fs::TryLockError;
use std::path::Path;
use std::time::Duration;

use backon::BlockingRetryable;
use fs_err as fs;
use fs_err::File;

use crate::error::{Error, Result};
use crate::sys::observer::Observer;
use crate::sys::{files, variables};
use crate::text::text;

/// The holder may be downloading Codex over a slow line.
const PATIENCE: Duration = Duration::from_secs(900);

#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Tells `observer` once if that means waiting.
    pub fn take(path: &Path, observer: &dyn Observer) -> Result<Self> {
        let patience = variables::LOCK_TIMEOUT.seconds()?.unwrap_or(PATIENCE);
        let mut news = Some(text!("step-wait"));
        (|| observer.go_on().and_then(|()| Self::try_take(path)))
            .retry(files::polling(Duration::from_millis(50), patience))
            .when(|error| matches!(error, Error::StoreLocked { .. }))
            .notify(|_, _| news.take().map_or((), |news| observer.step(news)))
            .call()
    }

    fn try_take(path: &Path) -> Result<Self> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let file = fs::OpenOptions::new().create(true).append(true).read(true).open(path)?;
        match file.try_lock() {
            // A purge deletes the file while it holds the lock.
            Ok(()) if path.exists() => Ok(Self { _file: file }),
            Ok(()) | Err(TryLockError::WouldBlock) => Err(Error::StoreLocked { lock: path.into() }),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}
