//! Takes the bundle out of profiles, each as one transaction:
//!
//! 1. A default model or preset that names ours is reset.
//! 2. The bundle is switched off, and DSH's plugin command removes it.
//! 3. Whatever that left is removed directly, so that a broken or missing DSH cannot keep it.
//! 4. The receipt is deleted. A purge then deletes all of ours in the store, if no profile uses it.

use std::path::PathBuf;

use fs_err as fs;
use serde::Serialize;
use tracing::debug;

use super::defaults::{Leaving, Reset};
use super::journal::Scope;
use super::{checkpoint, claim, command, defaults, journal};
use crate::dsh::manifest::Entry;
use crate::dsh::profile::{DESKTOP, MANIFEST, Profile};
use crate::dsh::writer_lock::WriterLock;
use crate::error::{Error, Result};
use crate::inspect::bundle::{NAME, has_bundle, journal_file};
use crate::inspect::target::{Selection, Target};
use crate::inspect::unrecorded::Unrecorded;
use crate::store::lock::Lock;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::store::{contents, own_copy, receipt};
use crate::sys::files;
use crate::sys::observer::Observer;
use crate::text::text;

#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    /// Every profile that has the plugin, in any home.
    pub all: bool,
    pub purge: bool,
    pub dry_run: bool,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    pub dry_run: bool,
    pub store: PathBuf,
    pub purged: bool,
    /// What `--purge` would free, once no profile uses the store.
    pub unused_bytes: Option<u64>,
    pub profiles: Vec<Removed>,
    /// The profiles that still use the store.
    pub remaining: Vec<Profile>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Removed {
    #[serde(flatten)]
    pub profile: Profile,
    /// False when the plugin was not there.
    pub removed: bool,
    pub resets: Vec<Reset>,
}

pub fn remove(
    store: &Store,
    selection: &Selection,
    extent: Extent,
    observer: &dyn Observer,
) -> Result<Removal> {
    let mut unrecorded = Unrecorded::find(store, selection.home())?;
    let chosen = choose(selection, extent, &Receipt::all(store)?, &unrecorded)?;
    let receipt_file = |profile: &Profile| receipt::path(store, &profile.home, &profile.name);
    unrecorded.stray_receipts.retain(|file| chosen.iter().all(|it| receipt_file(&it.0) != *file));
    if let Some(file) = unrecorded.stray_receipts.first().filter(|_| extent.purge) {
        return Err(Error::PurgeUnsafe { receipt: file.into() });
    }
    chosen.iter().try_for_each(|(profile, _)| claim::refuse_acting_for_another(store, profile))?;
    let has_store = store.lock_file().exists();
    let has_work =
        has_store || chosen.iter().any(|(it, _)| has_bundle(it) || journal_file(it).exists());
    let writes = has_work && !extent.dry_run;
    let held = writes.then(|| claim::claim(store, &store.lock_file(), observer)).transpose()?;

    let receipts = Receipt::all(store)?;
    let stays =
        |profile: &Profile| has_bundle(profile) && !chosen.iter().any(|it| it.0 == *profile);
    let mut profiles = Vec::new();
    for (profile, target) in &chosen {
        if writes {
            journal::recover(profile, observer)?;
        }
        let removed = profile.manifest()?.entry(NAME) != Entry::default();
        // After a removal in DSH's own page, the defaults are still ours to reset.
        let leaving = (removed || receipt_file(profile).exists()).then(|| Leaving {
            used_elsewhere: profile.siblings().iter().any(stays),
            ..Leaving::ours(store, profile)
        });
        let edits = defaults::plan(profile, leaving.as_ref(), false)?;
        if writes && leaving.is_some() && profile.exists() {
            let early_host = target.as_ref().is_some_and(|target| target.dsh.is_early());
            let scope = Scope { profile, replaced: &[], rewrites: edits.rewrites, early_host };
            take_out(scope, target.as_ref(), observer)?;
        }
        if writes {
            if leaving.is_some_and(|leaving| !leaving.used_elsewhere) {
                delete_our_presets(profile)?;
            }
            files::remove(&receipt_file(profile))?;
        }
        profiles.push(Removed { profile: profile.clone(), removed, resets: edits.resets });
    }

    let users = receipts.iter().map(Profile::of).chain(unrecorded.profiles());
    let remaining: Vec<_> = users.filter(stays).collect();
    let purged = extent.purge && has_work && remaining.is_empty();
    if let Some(held) = held.filter(|_| purged) {
        purge(store, held)?;
    }
    Ok(Removal {
        dry_run: extent.dry_run,
        store: store.root().to_owned(),
        purged,
        unused_bytes: (has_store && !purged && remaining.is_empty()).then(|| contents::size(store)),
        profiles,
        remaining,
    })
}

/// Each profile, and its DSH if that is still there.
fn choose(
    selection: &Selection,
    extent: Extent,
    receipts: &[Receipt],
    unrecorded: &Unrecorded,
) -> Result<Vec<(Profile, Option<Target>)>> {
    if extent.all {
        let each = receipts.iter().map(Profile::of).chain(unrecorded.profiles()).map(|profile| {
            let target = selection.narrowed_to(&profile).target(&profile.name, receipts).ok();
            (profile, target)
        });
        return Ok(each.collect());
    }
    let home = selection.home()?;
    // The App may have been uninstalled first.
    let was_desktop = selection.profiles.is_empty()
        && selection.dsh.is_none()
        && receipts.iter().any(|it| it.is_for(&home, DESKTOP));
    let mut names =
        if was_desktop { vec![DESKTOP.to_owned()] } else { selection.names(receipts)? };
    let in_home = receipts.iter().filter(|it| it.dsh_home == home && !names.contains(&it.profile));
    let (companions, leaders): (Vec<_>, Vec<_>) = in_home.partition(|it| it.companion);
    let has_leader_going = receipts
        .iter()
        .any(|it| !it.companion && it.dsh_home == home && names.contains(&it.profile));
    if has_leader_going && leaders.is_empty() {
        names.extend(Vec::from_iter(companions.iter().map(|it| it.profile.clone())));
    }
    let each = names.into_iter().map(|name| match selection.target(&name, receipts) {
        Ok(target) => Ok((target.profile.clone(), Some(target))),
        Err(error) if selection.dsh.is_some() => Err(error),
        Err(_) => Ok((Profile { home: home.clone(), name }, None)),
    });
    each.collect()
}

fn take_out(scope: Scope, target: Option<&Target>, observer: &dyn Observer) -> Result<()> {
    let profile = scope.profile;
    observer.step(text!("step-remove", profile = profile.name));
    journal::transact(scope, observer, |journal| {
        journal::edit_manifest(profile, |manifest| manifest.set_position(NAME, None))?;
        checkpoint::pass("switched-off", observer)?;
        if let Some(target) = target.filter(|_| has_bundle(profile)) {
            match target.plugins(observer).change(profile, NAME, &["remove", NAME]) {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => debug!("{error}; removing the bundle directly"),
                Ok(()) => {}
            }
        }
        checkpoint::pass("plugin-command-run", observer)?;
        journal::edit_manifest(profile, |manifest| {
            journal.switch_off_again(manifest);
            manifest.set_entry(NAME, &Entry::default());
        })?;
        let _lock = WriterLock::take(&profile.file(MANIFEST))?;
        journal::unlock_package(profile)?;
        journal::delete_our_packages(profile)
    })
}

/// On early hosts the plugin keeps its agent presets in the home. No session depends on them.
fn delete_our_presets(profile: &Profile) -> Result<()> {
    for entry in fs::read_dir(profile.home.join(".agent-presets")).into_iter().flatten().flatten() {
        let rows = fs::read(entry.path().join("agent.cordis.yml")).unwrap_or_default();
        if rows.starts_with(b"# Written by dsh-codex-setup") {
            files::remove(&entry.path())?;
        }
    }
    Ok(())
}

/// The lock's file goes last: it marks the folder as ours for the run that finishes a killed purge.
fn purge(store: &Store, held: Lock) -> Result<()> {
    command::withdraw(store);
    #[cfg(windows)]
    super::installed_apps::withdraw(store);
    // Windows cannot delete a running program, but can move it to where files are cleaned up.
    let running = own_copy::running()?;
    if cfg!(windows) && running.starts_with(store.root()) {
        let aside = format!("dsh-codex-setup-{}.old", std::process::id());
        let _ = fs::rename(&running, std::env::temp_dir().join(aside));
    }
    let (ours, _) = contents::sort(store);
    ours.iter().filter(|it| **it != store.lock_file()).try_for_each(|it| files::remove(it))?;
    files::remove(&store.lock_file())?;
    // Windows may keep a deleted file in its folder until it is closed.
    drop(held);
    contents::remove_empty_folders(store);
    Ok(())
}
