//! What in the store is provably ours. Nothing else is ever deleted, and a folder that holds
//! anything else is not taken for a store.

use std::path::{Path, PathBuf};

use fs_err as fs;
use semver::Version;

use super::paths::Store;

const FILES: [&str; 10] = [
    "accounts.json",
    "codex-mode.json",
    "fast.json",
    "language.json",
    "pins.json",
    "policy.toml",
    "settings.json",
    "settings.lock",
    "setup.lock",
    "update.lock",
];

const CACHE_FOLDERS: [&str; 7] =
    ["empty", "hidden-from-codex", "models", "probes", "prompt-keys", "refused", "stored-threads"];

/// The bytes that a purge would free.
pub fn size(store: &Store) -> u64 {
    fn of(path: &Path) -> u64 {
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => entries(path).map(|inner| of(&inner)).sum(),
            found => found.map_or(0, |it| it.len()),
        }
    }
    sort(store).0.iter().map(|path| of(path)).sum()
}

/// Every entry of the store and of its folders, as ours and others. Our folders are in neither.
pub fn sort(store: &Store) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut ours, mut others) = (Vec::new(), Vec::new());
    for entry in entries(store.root()) {
        match naming_in(&name(&entry)).filter(|_| entry.is_dir()) {
            Some(is_ours) => entries(&entry).for_each(|inner| {
                let name = name(&inner);
                if is_ours(&name) || is_passing(&name) { &mut ours } else { &mut others }
                    .push(inner);
            }),
            None if FILES.contains(&&*name(&entry)) || is_passing(&name(&entry)) => {
                ours.push(entry)
            }
            None => others.push(entry),
        }
    }
    (ours, others)
}

/// Removes those of our folders that are empty, and then the store if it is.
pub fn remove_empty_folders(store: &Store) {
    let folders = entries(store.root()).filter(|entry| naming_in(&name(entry)).is_some());
    for folder in folders.chain([store.root().to_owned()]) {
        let _ = fs::remove_dir(folder);
    }
}

/// The packages or copies in `folder`, whole or on their way in or out.
pub fn versioned(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(|entry| is_versioned(&name(entry)))
}

/// How we name what we put into the store's folder `folder`.
fn naming_in(folder: &str) -> Option<fn(&str) -> bool> {
    Some(match folder {
        "codex" | "versions" => is_versioned,
        "accounts" => |name| name.starts_with("home-") && ends_in_hash(name),
        "receipts" => |name| name.strip_suffix(".json").is_some_and(ends_in_hash),
        "defaults" => |name| name.contains("-model.json") || name.contains("-preset.json"),
        "bin" => |name| name.starts_with("dsh-codex-setup"),
        "logs" => |name| ["bridge.log", "bridge.1.log", "logon.log", "window.log"].contains(&name),
        "update" => |name| ["downloads", "last-check", "previous", "state.json"].contains(&name),
        "cache" => |name| {
            CACHE_FOLDERS.contains(&name)
                || ["last-", "login-"].iter().any(|start| name.starts_with(start))
        },
        _ => return None,
    })
}

/// `VERSION-HASH`, perhaps with the ending of a step.
fn is_versioned(name: &str) -> bool {
    let endings = [".old", ".staged", ".partial"];
    let name = endings.iter().fold(name, |name, ending| name.trim_end_matches(ending));
    ends_in_hash(name) && Version::parse(name.rsplit_once('-').unwrap_or_default().0).is_ok()
}

fn ends_in_hash(name: &str) -> bool {
    let (_, hash) = name.rsplit_once('-').unwrap_or_default();
    [8, 12].contains(&hash.len()) && hex::decode(hash).is_ok()
}

/// Finder's own file, and one that `write_atomic` was killed over.
fn is_passing(name: &str) -> bool {
    let is_random =
        |rest: &str| rest.len() == 6 && rest.bytes().all(|it| it.is_ascii_alphanumeric());
    name == ".DS_Store" || name.strip_prefix(".tmp").is_some_and(is_random)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
