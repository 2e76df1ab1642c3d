//! Taking a folder as the store, for the time of one change.

use std::path::{Path, PathBuf};

use fs_err as fs;

use crate::config::{layer, settings_file};
use crate::dsh::profile::Profile;
use crate::error::{Error, Result};
use crate::store::contents;
use crate::store::lock::Lock;
use crate::store::paths::Store;
use crate::sys::observer::Observer;
use crate::sys::user::privileged_account;
/// Takes the lock `file` in the store. Once a store has its lock it stays one, whatever its owner
/// puts beside our files.
pub fn claim(store: &Store, file: &Path, observer: &dyn Observer) -> Result<Lock> {
    let is_new = !store.is_usual() && !store.lock_file().exists();
    if let Some(other) = is_new.then(|| first_foreign(store)).flatten() {
        let example = other.strip_prefix(store.root()).unwrap_or(&other).into();
        return Err(Error::ForeignStore { folder: store.root().into(), example });
    }
    Lock::take(file, observer)
}

/// Something that shows a folder with no install in it to be someone else's.
fn first_foreign(store: &Store) -> Option<PathBuf> {
    let is_our_format = || {
        let text = fs::read_to_string(store.settings_file()).unwrap_or_default();
        text.contains("\"format\"")
            || settings_file::read(store).is_ok_and(|it| layer::is_valid(&it))
    };
    let others = contents::sort(store).1.into_iter().next();
    others.or_else(|| (!is_our_format()).then(|| store.settings_file()))
}

/// What root or SYSTEM wrote into a user's profile, that user's DSH could never change again.
pub fn refuse_acting_for_another(store: &Store, profile: &Profile) -> Result<()> {
    let Some(account) = privileged_account(&[&profile.dir(), store.root()]) else { return Ok(()) };
    Err(Error::ActingForAnother { account: account.into(), profile: profile.dir().into() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::files;

    fn foreign_among(paths: &[&str], text: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        for path in paths {
            files::write_atomic(&folder.path().join(path), text.as_bytes()).unwrap();
        }
        first_foreign(&Store::at(folder.path()))
            .map(|path| path.file_name().unwrap().display().to_string())
    }

    #[test]
    fn all_that_the_first_release_stored_is_ours() {
        let stored = [
            "bin/dsh-codex-setup.exe.old",
            "cache/last-thread.json",
            "cache/login-changed",
            "cache/models/catalog-0123456789abcdef.json",
            "codex/0.177.4-1a2b3c4d/package.json",
            "codex/0.178.0-alpha.1-1a2b3c4d.staged.old/package.json",
            "codex/0.147.0-1a2b3c4d.partial",
            "logs/bridge.1.log",
            "receipts/my-web-0123456789ab.json",
            "settings.json",
            "update/state.json",
            "versions/0.1.0-0123456789ab/copy.json",
        ];
        assert_eq!(foreign_among(&stored, r#"{"fast": true}"#), None);
    }

    #[test]
    fn a_name_that_we_use_too_proves_nothing() {
        for (path, found) in [
            ("codex/README.md", "README.md"),
            ("codex/1.0.0/main.rs", "1.0.0"),
            ("codex", "codex"),
            ("logs/app.log", "app.log"),
            ("cache/pip/x", "pip"),
            (".tmp-notes", ".tmp-notes"),
            ("settings.json", "settings.json"),
        ] {
            assert_eq!(foreign_among(&[path], r#"{"editor.tabSize": 2}"#).as_deref(), Some(found));
        }
    }
}
