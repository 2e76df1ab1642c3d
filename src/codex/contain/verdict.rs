//! Which binaries need the probe, and the memory of how each one did.

use std::path::{Path, PathBuf};

use fs_err as fs;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::probe;
use crate::codex::package::folder::Package;
use crate::codex::package::pins::Pins;
use crate::codex::server::launch::Launch;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::sys::{files, runtime};
use crate::text::Text;

/// File names hold our version, since another release has another recipe and never reads this.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Contained,
    Uncontained(Text),
}

/// Whether this is the store's copy of a version that this release was tested with.
pub fn is_vouched_for(store: &Store, program: &Path) -> bool {
    Pins::built_in().for_this_machine().any(|pin| Package::of(store, &pin).executable() == program)
}

/// Succeeds only for a Codex that is vouched for or has passed the probe, now or earlier.
///
/// `version` is what that Codex says of itself: a wrapper such as npm's `codex` keeps its hash when
/// the program behind it changes. The future is boxed because the probe starts a Codex in turn.
pub fn admit<'a>(
    store: &'a Store,
    launch: &'a Launch,
    version: &'a str,
) -> BoxFuture<'a, Result<()>> {
    let admitting = async move {
        if is_vouched_for(store, &launch.program) {
            return Ok(());
        }
        let file = verdict_file(store, &launch.program, version).await?;
        match files::read_json(&file) {
            Some(Verdict::Contained) => Ok(()),
            Some(Verdict::Uncontained(what)) => Err(Error::Uncontained { what }),
            None => probe_into(&file, launch).await.map(drop),
        }
    };
    admitting.boxed()
}

/// Runs the probe whatever is remembered, and remembers the new verdict. Gives the number of models.
pub async fn renew(store: &Store, launch: &Launch, version: &str) -> Result<usize> {
    match is_vouched_for(store, &launch.program) {
        true => probe::run(launch).await,
        false => probe_into(&verdict_file(store, &launch.program, version).await?, launch).await,
    }
}

async fn probe_into(file: &Path, launch: &Launch) -> Result<usize> {
    let outcome = probe::run(launch).await;
    let verdict = match &outcome {
        Ok(_) => Verdict::Contained,
        Err(Error::Uncontained { what }) => Verdict::Uncontained(what.clone()),
        Err(_) => return outcome,
    };
    // What cannot be written down is only found out again.
    let _ = files::write_atomic(file, &serde_json::to_vec(&verdict).expect("plain data"));
    outcome
}

async fn verdict_file(store: &Store, program: &Path, version: &str) -> Result<PathBuf> {
    let (folder, file) = (store.cache_dir().join("probes"), program.to_owned());
    let notes = folder.clone();
    let hash = runtime::aside(move || hash(&notes, &file)).await?;
    Ok(folder.join(format!("verdict-{}.json", files::digest(&(hash, version)))))
}

/// Codex is 300 MB, so its hash is noted under all that a change to the file would alter.
fn hash(notes: &Path, program: &Path) -> Result<String> {
    let file = fs::metadata(program)?;
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (file.ino(), file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = file.created().ok();
    let stamp = (program, file.len(), file.modified().ok(), identity);
    let note = notes.join(format!("hash-{}", files::digest(&stamp)));
    fs::read_to_string(&note).or_else(|_| {
        let hash = files::sha256(program)?;
        let _ = files::write_atomic(&note, hash.as_bytes());
        Ok(hash)
    })
}
