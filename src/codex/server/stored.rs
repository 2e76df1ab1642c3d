//! A thread that goes on under the prompt cache key of an earlier one.
//!
//! `thread/start` cannot set the key, and a forked or resumed thread sends no raw events, which
//! both routes need. But `thread/revert` loads a stored thread again from its file, key included,
//! and keeps its subscription. So the key is written into the file of a new, empty thread, which
//! is then reverted. The thread is deleted when it is dropped, or else by a later run.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use fs_err as fs;
use jiff::Timestamp;
use serde_json::json;
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;

use super::lease::Lease;
use super::messages::turn::{DeleteThread, NameThread, RevertThread};
use crate::error::{Error, Result};
use crate::store::paths::Store;

/// The first pinned Codex that can revert a thread.
const FIRST_VERSION: semver::Version = semver::Version::new(0, 177, 4);
const EXIT_PATIENCE: Duration = Duration::from_secs(2);
/// Two empty turns are written: Codex reverts only to a turn, and samples only after one.
const REVERTED_TURN: &str = "reverted";
pub const KEPT_TURN: &str = "kept";

/// Each claim holds a receiver.
static CLAIMS: LazyLock<watch::Sender<()>> = LazyLock::new(Default::default);

/// Our note that a thread in Codex's home is ours. Its file is locked while the thread is in use.
pub struct Claim {
    file: fs::File,
    thread: String,
    _counted: watch::Receiver<()>,
}

impl Claim {
    pub fn make(store: &Store, server: &Lease, thread: &str) -> Result<Self> {
        fs::create_dir_all(folder(store))?;
        let mut file = fs::File::create(folder(store).join(thread))?;
        file.lock()?;
        file.write_all(server.home().to_string_lossy().as_bytes())?;
        Ok(Self { file, thread: thread.into(), _counted: CLAIMS.subscribe() })
    }

    /// That of a run which was killed, with the home that its thread is in.
    fn abandoned(path: &Path) -> Option<(Self, PathBuf)> {
        let (mut file, mut home) = (fs::File::open(path).ok()?, String::new());
        file.try_lock().ok()?;
        file.read_to_string(&mut home).ok()?;
        let thread = path.file_name()?.to_str()?.into();
        Some((Self { file, thread, _counted: CLAIMS.subscribe() }, home.into()))
    }

    pub async fn delete_thread(self, server: &Lease) {
        match server.request(DeleteThread { thread_id: self.thread.clone() }).await {
            Ok(_) => self.withdraw(),
            // The Codex of the killed run has not ended yet, or this one is too busy.
            Err(Error::CodexRefused { said })
                if said.contains("active writer") || said.contains("overloaded") => {}
            Err(Error::CodexRefused { .. }) => self.withdraw(),
            Err(_) => {}
        }
    }

    fn withdraw(self) {
        let _ = fs::remove_file(self.file.path());
    }
}

pub fn is_possible(server: &Lease) -> bool {
    semver::Version::parse(server.version()).is_ok_and(|version| version >= FIRST_VERSION)
}

/// Gives `key` to a stored thread that has had no input. `path` is where Codex will write it.
pub async fn give_key(server: &Lease, thread: &str, path: &Path, key: &str) -> Result<()> {
    // Codex writes nothing until a thread has some content.
    server.request(NameThread { thread_id: thread.into(), name: "DeepSeek Harness" }).await?;
    let rewritten = with_key(&fs::read_to_string(path)?, thread, key)
        .ok_or_else(|| Error::internal("the thread's file has an unknown format"))?;
    fs::OpenOptions::new().write(true).open(path)?.write_all(rewritten.as_bytes())?;
    let revert = RevertThread { thread_id: thread.into(), before_turn_id: REVERTED_TURN };
    server.request(revert).await.map(drop)
}

/// Codex has noted how far it has read the file, so the edits keep its length.
fn with_key(file: &str, thread: &str, key: &str) -> Option<String> {
    let edits = [
        (format!(r#""session_id":"{thread}""#), format!(r#""session_id":{}"#, json!(key))),
        // `codex resume`, Codex's app and its memories pass over the threads of other programs.
        (r#""source":"vscode""#.into(), r#""source":"mcp"   "#.into()),
    ];
    let mut edited = edits.iter().try_fold(file.to_owned(), |text, (old, new)| {
        (text.contains(old) && old.len() == new.len()).then(|| text.replacen(old, new, 1))
    })?;
    let events = [
        ("task_started", KEPT_TURN),
        ("task_complete", KEPT_TURN),
        ("task_started", REVERTED_TURN),
    ];
    for (ordinal, (kind, turn)) in (file.lines().count()..).zip(events) {
        let event = json!({
            "timestamp": Timestamp::now().to_string(),
            "ordinal": ordinal,
            "type": "event_msg",
            "payload": {"type": kind, "turn_id": turn},
        });
        edited += &format!("{event}\n");
    }
    Some(edited)
}

pub fn are_any_claimed(store: &Store) -> bool {
    fs::read_dir(folder(store)).is_ok_and(|mut claims| claims.next().is_some())
}

/// Deletes the threads that killed runs have left in the home of `server`.
pub async fn delete_abandoned(store: Store, server: Lease) {
    // One after another, so that turns are not crowded out.
    static SWEEP: Mutex<()> = Mutex::const_new(());
    let Ok(_alone) = SWEEP.try_lock() else { return };
    for entry in fs::read_dir(folder(&store)).into_iter().flatten().flatten() {
        match Claim::abandoned(&entry.path()) {
            Some((claim, home)) if home == server.home() => claim.delete_thread(&server).await,
            Some((claim, home)) if !home.exists() => claim.withdraw(),
            _ => {}
        }
    }
}

/// Waits a moment for the threads that have been dropped to be deleted.
pub async fn until_deleted() {
    let _ = timeout(EXIT_PATIENCE, CLAIMS.closed()).await;
}

fn folder(store: &Store) -> PathBuf {
    store.cache_dir().join("stored-threads")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_of_the_known_format_is_edited_and_it_keeps_its_length() {
        let file = "{\"session_id\":\"new\",\"id\":\"new\",\"source\":\"vscode\"}\n";
        let edited = with_key(file, "new", "old").unwrap();
        let first: serde_json::Value = serde_json::from_str(&edited[..file.len()]).unwrap();
        assert_eq!(first, json!({"session_id": "old", "id": "new", "source": "mcp"}));
        assert_eq!(with_key(file, "new", "longer"), None);
        assert_eq!(with_key(file, "new", "a\"b"), None);
        assert_eq!(with_key(&file.replace("source", "origin"), "new", "old"), None);
    }
}
