//! DSH's own lock on a file: a sibling `FILE.lock` that holds its owner's process id.

use std::io::{
    Write, {self},
};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::BlockingRetryable;
use fs_err as fs;
use fs_err::File;

use crate::error::{Error, Result};
use crate::sys::{files, process};

/// As long as DSH itself waits.
const PATIENCE: Duration = Duration::from_secs(120);

/// An owner writes its id straight after creating the file, unless it is killed in between.
const UNSIGNED_FOR: Duration = Duration::from_secs(10);

pub struct WriterLock(PathBuf);

impl WriterLock {
    /// Waits for a live owner and takes over from a dead one, as DSH does.
    pub fn take(file: &Path) -> Result<Self> {
        let path = file.with_added_extension("lock");
        let create = || {
            if is_abandoned(&path) {
                files::remove(&path)?;
            }
            files::retry_while_held(|| File::create_new(&path)).map_err(|error| {
                match error.kind() {
                    io::ErrorKind::AlreadyExists => Error::DshIsWriting { file: file.into() },
                    _ => error.into(),
                }
            })
        };
        let waiting = create.retry(files::polling(Duration::from_millis(50), PATIENCE));
        let mut created =
            waiting.when(|error| matches!(error, Error::DshIsWriting { .. })).call()?;
        let lock = Self(path);
        writeln!(created, "{}", std::process::id())?;
        Ok(lock)
    }
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        let _ = files::remove(&self.0);
    }
}

fn is_abandoned(path: &Path) -> bool {
    match fs::read_to_string(path).map(|text| text.trim().parse()) {
        Ok(Ok(owner)) => !process::is_alive(owner),
        Ok(Err(_)) => files::age(path).is_some_and(|age| age > UNSIGNED_FOR),
        Err(_) => false,
    }
}
