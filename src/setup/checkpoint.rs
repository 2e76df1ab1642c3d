//! Named points between changes to the disk. A run can be cancelled at some of them.

use tracing::debug;

use crate::error::Result;
use crate::sys::observer::{Observer, Unattended};
/// A point from which the work can still be given up.
pub fn pass(name: &str, observer: &dyn Observer) -> Result<()> {
    reach(name, observer);
    observer.go_on()
}

/// A point in work that is always finished.
pub fn mark(name: &str) {
    reach(name, &Unattended);
}

fn reach(name: &str, _observer: &dyn Observer) {
    debug!("reached `{name}`");
    #[cfg(debug_assertions)]
    wait_for_the_test(name, _observer);
}

/// Only a debug build has this. It appends the point's name to `reached` in the variable's folder,
/// and waits while a file there has that name.
#[cfg(debug_assertions)]
fn wait_for_the_test(name: &str, observer: &dyn Observer) {
    use std::io::Write;
    let Some(folder) = std::env::var_os("DSH_CODEX_TEST_CHECKPOINTS") else { return };
    let folder = std::path::Path::new(&folder);
    let log = std::fs::File::options().create(true).append(true).open(folder.join("reached"));
    let _ = log.and_then(|mut log| log.write_all(format!("{name}\n").as_bytes()));
    while folder.join(name).exists() && !observer.cancelled() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
