//! Named points between changes to the disk, where a run can be cancelled and a test can kill it.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, thread};

use super::Observer;
use crate::error::{Error, Result};

/// A folder. Each point appends its name to `reached` there, and waits while a file has its name.
const VARIABLE: &str = "DSH_CODEX_TEST_CHECKPOINTS";

/// A point from which the work can still be given up.
pub fn pass(name: &str, observer: &dyn Observer) -> Result<()> {
    pause(name, &|| observer.cancelled());
    if observer.cancelled() { Err(Error::cancelled()) } else { Ok(()) }
}

/// A point in work that is always finished.
pub fn mark(name: &str) {
    pause(name, &|| false);
}

fn pause(name: &str, cancelled: &dyn Fn() -> bool) {
    let Some(folder) = env::var_os(VARIABLE).map(PathBuf::from) else { return };
    let log = File::options().create(true).append(true).open(folder.join("reached"));
    let _ = log.and_then(|mut log| log.write_all(format!("{name}\n").as_bytes()));
    while folder.join(name).exists() && !cancelled() {
        thread::sleep(Duration::from_millis(20));
    }
}
