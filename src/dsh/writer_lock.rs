//! DSH's own lock on a file: a sibling `FILE.lock` that holds its owner's process id.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use super::process;
use crate::error::{Error, Exit, IoContext, Result};
use crate::store::files;

/// As long as DSH itself waits.
const PATIENCE: Duration = Duration::from_secs(120);

/// An owner writes its id straight after creating the file, unless it is killed in between.
const UNSIGNED_FOR: Duration = Duration::from_secs(10);

pub struct WriterLock(PathBuf);

impl WriterLock {
    /// Waits for a live owner and takes over from a dead one, as DSH does.
    pub fn take(file: &Path) -> Result<Self> {
        let path = file.with_added_extension("lock");
        let deadline = Instant::now() + PATIENCE;
        loop {
            match files::retry_while_held(|| File::create_new(&path)) {
                Ok(mut created) => {
                    let lock = Self(path);
                    writeln!(created, "{}", std::process::id()).at("write", &lock.0)?;
                    return Ok(lock);
                }
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(Error::io("create", &path, &error));
                }
                Err(_) if is_abandoned(&path) => files::remove(&path)?,
                Err(_) if Instant::now() < deadline => thread::sleep(Duration::from_millis(50)),
                Err(_) => {
                    let message = format!("DSH is still changing `{}`", file.display());
                    return Err(Error::new(Exit::Locked, message)
                        .hint("let DSH finish what it is installing, then run this again"));
                }
            }
        }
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
        Ok(Err(_)) => fs::metadata(path)
            .and_then(|it| it.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNSIGNED_FOR)),
        Err(_) => false,
    }
}
