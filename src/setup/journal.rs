//! A change to a profile that can be undone by this run or, after a kill, by the next.
//!
//! 1. The packages about to change are hard-linked into `.dsh-codex-setup/undo/`.
//! 2. `journal.json` is written there. While it exists, the change counts as not made.
//! 3. The change is made.
//! 4. The journal is deleted, either to commit or once everything is put back.
//!
//! Undoing needs neither DSH nor pnpm, since one of them has usually just failed.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::{Deserialize, Serialize};

use super::checkpoint;
use crate::dsh::config_file::ConfigFile;
use crate::dsh::manifest::Manifest;
use crate::dsh::profile::{LOCKFILE, MANIFEST, Profile};
use crate::dsh::writer_lock::WriterLock;
use crate::dsh::{lockfile, run_record};
use crate::error::{Error, Result};
use crate::inspect::bundle::{FOLDER, NAME, journal_file};
use crate::inspect::by_name;
use crate::sys::files;
use crate::sys::observer::Observer;
use crate::text::text;

const FORMAT: u32 = 1;

/// What pnpm wants, and its record of what it has put in place.
const LOCKFILES: [&str; 2] = [LOCKFILE, "node_modules/.pnpm/lock.yaml"];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Journal {
    format: u32,
    /// The packages whose entries change: ours and those it replaces.
    packages: Vec<String>,
    /// Bundles that are switched off, which an early host's plugin command switches on.
    kept_off: Vec<String>,
    manifest: Option<String>,
    lockfiles: BTreeMap<String, Option<String>>,
    rewrites: Vec<Rewrite>,
}

/// A planned edit of one of the user's configuration files.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rewrite {
    pub path: PathBuf,
    before: String,
    pub after: String,
}

/// What a transaction may touch.
pub struct Scope<'a> {
    pub profile: &'a Profile,
    pub replaced: &'a [String],
    pub rewrites: Vec<Rewrite>,
    pub early_host: bool,
}

/// Makes the planned rewrites and runs `change`. If that fails, the profile is put back.
pub fn transact(
    scope: Scope,
    observer: &dyn Observer,
    change: impl FnOnce(&Journal) -> Result<()>,
) -> Result<()> {
    let profile = scope.profile;
    let journal = Journal::begin(scope)?;
    let outcome = checkpoint::pass("journal-written", observer)
        .and_then(|()| journal.rewrites.iter().try_for_each(Rewrite::apply))
        .and_then(|()| change(&journal))
        .and_then(|()| checkpoint::pass("changed", observer));
    let Err(error) = outcome else { return close(profile) };
    observer.step(text!("step-undo", profile = profile.name));
    match journal.undo(profile, true) {
        Ok(()) => Err(error),
        Err(second) => Err(Error::NotUndone { cause: error.into(), second: second.into() }),
    }
}

/// Undoes the change of a run that was killed, if there is one.
pub fn recover(profile: &Profile, observer: &dyn Observer) -> Result<()> {
    let path = journal_file(profile);
    let Some(text) = files::read_text(&path)? else { return sweep(profile) };
    let journal = serde_json::from_str::<Journal>(&text).ok().filter(|it| it.format == FORMAT);
    let journal = journal.ok_or_else(|| Error::JournalUnreadable { file: (&path).into() })?;
    observer.step(text!("step-undo", profile = profile.name));
    run_record::forget_since(profile, fs::metadata(&path)?.modified()?)?;
    journal.undo(profile, false)
}

/// Changes the manifest under DSH's lock. A profile that does not exist yet is left alone.
pub fn edit_manifest(profile: &Profile, edit: impl FnOnce(&mut Manifest)) -> Result<()> {
    if !profile.exists() {
        return Ok(());
    }
    let _lock = WriterLock::take(&profile.file(MANIFEST))?;
    let mut manifest = profile.manifest()?;
    edit(&mut manifest);
    write_if_different(profile, &manifest)
}

/// Takes our entries out of pnpm's records. The caller holds DSH's lock.
pub fn unlock_package(profile: &Profile) -> Result<()> {
    LOCKFILES.iter().try_for_each(|name| drop_our_entries(&profile.file(name)))
}

pub fn delete_our_packages(profile: &Profile) -> Result<()> {
    files::remove(&profile.package_dir(NAME))?;
    files::remove(&profile.package_dir(&by_name::platform_package()))
}

impl Journal {
    pub fn switch_off_again(&self, manifest: &mut Manifest) {
        self.kept_off.iter().for_each(|package| manifest.set_position(package, None));
    }

    fn begin(Scope { profile, replaced, rewrites, early_host }: Scope) -> Result<Self> {
        let undo = undo_dir(profile);
        files::remove(&undo)?;
        fs::create_dir_all(&undo)?;
        let _lock = WriterLock::take(&profile.file(MANIFEST))?;
        // A replaced plugin takes its own dependencies with it.
        let platform_package = by_name::platform_package();
        let kept = if replaced.is_empty() { vec![NAME, &platform_package] } else { vec![""] };
        for kept in kept {
            link_missing(&profile.modules_dir().join(kept), &undo.join("modules").join(kept))?;
        }
        let manifest = profile.manifest()?;
        let names = manifest.dependencies().map(|(name, _)| name.to_owned());
        let mut lockfiles = BTreeMap::new();
        for name in LOCKFILES {
            lockfiles.insert(name.to_owned(), files::read_text(&profile.file(name))?);
        }
        let journal = Self {
            format: FORMAT,
            packages: replaced.iter().cloned().chain([NAME.to_owned()]).collect(),
            kept_off: names.filter(|name| early_host && !manifest.is_selected(name)).collect(),
            manifest: files::read_text(&profile.file(MANIFEST))?,
            lockfiles,
            rewrites,
        };
        let text = serde_json::to_vec(&journal).map_err(|_| Error::PathNotUnicode)?;
        files::write_atomic(&journal_file(profile), &text)?;
        Ok(journal)
    }

    /// Each step leaves a profile that boots, and can be repeated.
    fn undo(&self, profile: &Profile, same_run: bool) -> Result<()> {
        let lock = WriterLock::take(&profile.file(MANIFEST))?;
        let before = self.manifest.as_deref().and_then(|text| Manifest::parse(text).ok());
        let before = before.unwrap_or_default();
        // Early hosts write the manifest in place, so a kill can leave it empty.
        if fs::metadata(profile.file(MANIFEST)).is_ok_and(|file| file.len() == 0) {
            restore(&profile.file(MANIFEST), self.manifest.as_deref())?;
        }
        let mut current = profile.manifest()?;
        current.set_position(NAME, None);
        write_if_different(profile, &current)?;

        delete_our_packages(profile)?;
        checkpoint::mark("undoing");
        let backup = undo_dir(profile).join("modules");
        link_missing(&backup, &profile.modules_dir())?;

        let reverted = self.revert(current, &before);
        let untouched = match self.manifest {
            Some(_) => reverted.means_the_same(&before),
            None => reverted.dependencies().next().is_none(),
        };
        for (name, old) in &self.lockfiles {
            let path = profile.file(name);
            let locked = |text: Option<&str>| lockfile::resolutions(text.unwrap_or_default(), NAME);
            let current = files::read_text(&path)?;
            let nothing_new = locked(current.as_deref()).is_subset(&locked(old.as_deref()));
            if untouched && (same_run || nothing_new) {
                restore(&path, old.as_deref())?;
            } else {
                drop_our_entries(&path)?;
            }
        }
        match &self.manifest {
            Some(text) if untouched => restore(&profile.file(MANIFEST), Some(text))?,
            _ => write_if_different(profile, &reverted)?,
        }
        drop(lock);
        self.rewrites.iter().try_for_each(Rewrite::undo)?;
        close(profile)
    }

    /// `current` with our entries as they were `before`, and all that others changed kept.
    fn revert(&self, mut current: Manifest, before: &Manifest) -> Manifest {
        self.switch_off_again(&mut current);
        let mut entries: Vec<_> = self.packages.iter().map(|it| (it, before.entry(it))).collect();
        entries.sort_by_key(|(_, entry)| entry.position);
        for (package, entry) in entries {
            current.set_entry(package, &entry);
        }
        current
    }
}

impl Rewrite {
    /// `None` when the layer was not edited.
    pub fn between(before: &ConfigFile, after: &ConfigFile) -> Option<Self> {
        (before.text() != after.text()).then(|| Self {
            path: before.path.clone(),
            before: before.text().to_owned(),
            after: after.text().to_owned(),
        })
    }

    fn apply(&self) -> Result<()> {
        if self.swap(&self.before, &self.after)? {
            return Ok(());
        }
        Err(Error::ChangedMeanwhile { file: (&self.path).into() })
    }

    /// A file that someone has changed since stays; it only lacks a default that named Codex.
    fn undo(&self) -> Result<()> {
        self.swap(&self.after, &self.before).map(drop)
    }

    fn swap(&self, expected: &str, text: &str) -> Result<bool> {
        let _lock = WriterLock::take(&self.path)?;
        let as_expected = files::read_text(&self.path)?.is_some_and(|found| found == expected);
        if as_expected {
            files::rewrite(&self.path, text.as_bytes())?;
        }
        Ok(as_expected)
    }
}

fn close(profile: &Profile) -> Result<()> {
    files::remove(&journal_file(profile))?;
    checkpoint::mark("journal-closed");
    sweep(profile)
}

/// Deletes the backup, and the tarballs that the manifest no longer names.
fn sweep(profile: &Profile) -> Result<()> {
    let folder = profile.file(FOLDER);
    let spec = profile.manifest()?.entry(NAME).spec.unwrap_or_default();
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        if !spec.ends_with(&*entry.file_name().to_string_lossy()) {
            let _ = files::remove(&entry.path());
        }
    }
    let _ = fs::remove_dir(folder);
    Ok(())
}

fn undo_dir(profile: &Profile) -> PathBuf {
    journal_file(profile).parent().expect("the journal is inside a folder").to_owned()
}

fn write_if_different(profile: &Profile, manifest: &Manifest) -> Result<()> {
    if *manifest == profile.manifest()? {
        return Ok(());
    }
    files::rewrite(&profile.file(MANIFEST), manifest.to_text().as_bytes())
}

fn restore(path: &Path, text: Option<&str>) -> Result<()> {
    match text {
        Some(text) => files::rewrite(path, text.as_bytes()),
        None => files::remove(path),
    }
}

fn drop_our_entries(path: &Path) -> Result<()> {
    match files::read_text(path)?.filter(|text| text.contains(NAME)) {
        Some(text) => files::rewrite(path, lockfile::without(&text, NAME).as_bytes()),
        None => Ok(()),
    }
}

/// Gives `to` each file of `from` that it lacks. pnpm never edits a file, so hard links are copies.
fn link_missing(from: &Path, to: &Path) -> io::Result<()> {
    let kind = match fs::symlink_metadata(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        metadata => metadata?.file_type(),
    };
    if kind.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            link_missing(&from.join(&name), &to.join(&name))?;
        }
    } else if fs::symlink_metadata(to).is_ok() {
        // Already there.
    } else if kind.is_symlink() {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        // Making a link takes a privilege on Windows, and pnpm leaves those of packages in place.
        #[cfg(unix)]
        std::os::unix::fs::symlink(fs::read_link(from)?, to)?;
    } else if fs::hard_link(from, to).is_err() {
        fs::copy(from, to)?;
    }
    Ok(())
}
