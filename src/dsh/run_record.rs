//! DSH's note of the pnpm that is running in a profile. DSH changes nothing there while a process
//! has the noted id, which after a kill may be any process.

use std::time::SystemTime;

use fs_err as fs;

use super::profile::{MANIFEST, Profile};
use super::writer_lock::WriterLock;
use crate::error::Result;
use crate::sys::files;

/// Deletes the note of a run of ours that began at `start` and was ended.
pub fn forget_since(profile: &Profile, start: SystemTime) -> Result<()> {
    let path = profile.file(".plugin-manager").join("run.json");
    let is_ours = || fs::metadata(&path).and_then(|it| it.modified()).is_ok_and(|it| it >= start);
    if !is_ours() {
        return Ok(());
    }
    // Whoever runs pnpm holds this lock.
    let _lock = WriterLock::take(&profile.file(MANIFEST))?;
    if is_ours() { files::remove(&path) } else { Ok(()) }
}
