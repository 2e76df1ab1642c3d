//! Each conversation's key to the backend's prompt cache: the id of its first thread.

use std::path::PathBuf;
use std::time::Duration;

use fs_err as fs;

use crate::store::paths::Store;
use crate::sys::files;

/// Far longer than a backend keeps a prompt.
const UNUSED_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct CacheKey {
    file: PathBuf,
    /// None until the conversation has had a thread.
    pub known: Option<String>,
}

impl CacheKey {
    pub fn of(store: &Store, conversation: &str) -> Self {
        let file = folder(store).join(files::lasting_name(conversation));
        let known = fs::read_to_string(&file).ok().filter(|key| !key.is_empty());
        Self { file, known }
    }

    /// Notes the key that the conversation's thread has. One that is lost costs only the cache.
    pub fn note(&self, key: &str) {
        self.file.parent().map(fs::create_dir_all);
        let _ = fs::write(&self.file, key);
    }
}

pub fn forget_unused(store: &Store) {
    files::remove_older(&folder(store), UNUSED_LIFE);
}

fn folder(store: &Store) -> PathBuf {
    store.cache_dir().join("prompt-keys")
}
