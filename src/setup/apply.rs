//! Puts the bundle into one profile, as one transaction.
//!
//! 1. Defaults that name a replaced plugin are reset, and its entries leave the manifest.
//! 2. The tarball is written into the profile, and the old package's folder is deleted.
//! 3. DSH's plugin command adds the tarball.
//! 4. The files are verified, and the bundle is selected.

use super::journal::{Rewrite, Scope};
use super::plan::Plan;
use super::{checkpoint, journal};
use crate::dsh::manifest::Entry;
use crate::dsh::modules::Modules;
use crate::dsh::profile::DESKTOP;
use crate::error::{Error, Result};
use crate::inspect::bundle::{NAME, damaged_files};
use crate::sys::files;
use crate::sys::observer::Observer;
use crate::text::text;
pub fn apply(plan: &Plan, rewrites: Vec<Rewrite>, observer: &dyn Observer) -> Result<()> {
    let (target, found) = (&plan.target, &plan.found);
    let profile = &target.profile;
    let replaced = plan.replaced();
    let needs_adding = found.bundle.is_some() || !replaced.is_empty();
    let kept_unselected =
        plan.stays_off() && found.entry.spec.is_some() && found.entry.position.is_none();
    let position = (!kept_unselected).then(|| found.entry.position.unwrap_or(usize::MAX));
    if !needs_adding && rewrites.is_empty() && position == found.entry.position {
        return Ok(());
    }
    observer.step(text!("step-add", profile = profile.name));
    if profile.name == DESKTOP && !profile.exists() {
        target.plugins(observer).create_desktop_profile(profile)?;
        checkpoint::pass("profile-created", observer)?;
    }
    let scope = Scope { profile, replaced: &replaced, rewrites, early_host: target.dsh.is_early() };
    journal::transact(scope, observer, |journal| {
        if needs_adding {
            add(plan, &replaced, observer)?;
            verify(plan)?;
        }
        // DSH selects only a dependency that is new, and nothing at all after pnpm has hung.
        journal::edit_manifest(profile, |manifest| {
            journal.switch_off_again(manifest);
            manifest.set_position(NAME, position);
        })
    })
}

fn add(plan: &Plan, replaced: &[String], observer: &dyn Observer) -> Result<()> {
    let (target, profile) = (&plan.target, &plan.target.profile);
    journal::edit_manifest(profile, |manifest| {
        replaced.iter().for_each(|package| manifest.set_entry(package, &Entry::default()));
        // pnpm would keep the kind of range that the entry has.
        if plan.by_name.is_some() {
            manifest.set_entry(NAME, &Entry { spec: Some(plan.spec()), ..manifest.entry(NAME) });
        }
        // A later host would unload the running plugin, and skips a half-written one by itself.
        if target.dsh.is_early() {
            manifest.set_position(NAME, None);
        }
    })?;
    let mut arguments = vec!["add".to_owned(), format!("{NAME}@{}", plan.spec())];
    if plan.by_name.is_some() {
        let registry = plan.registry.clone().or(Modules::of(profile).registry());
        arguments.push("--save-exact".into());
        arguments.extend(registry.map(|address| format!("--registry={address}")));
    } else {
        files::write_atomic(&profile.file(&plan.tarball()), &plan.bundle.tarball())?;
    }
    // pnpm mends a missing folder, but not a missing or changed file.
    files::remove(&profile.package_dir(NAME))?;
    checkpoint::pass("bundle-staged", observer)?;
    target.plugins(observer).change(
        profile,
        NAME,
        &Vec::from_iter(arguments.iter().map(String::as_str)),
    )?;
    checkpoint::pass("plugin-command-run", observer)
}

fn verify(plan: &Plan) -> Result<()> {
    let profile = &plan.target.profile;
    let hashes = plan.bundle.hashes();
    let fault = if profile.manifest()?.entry(NAME).spec != Some(plan.spec()) {
        text!("bundle-unlisted")
    } else if let Some(file) = damaged_files(&profile.package_dir(NAME), &hashes).first() {
        text!("bundle-file-differs", file)
    } else {
        return Ok(());
    };
    Err(Error::BundleNotInPlace { fault })
}
