//! What an install would do to one profile. Making a plan writes nothing and starts no process.

use std::path::PathBuf;

use semver::Version;
use serde::Serialize;

use super::bundle::Bundle;
use super::request::Request;
use crate::codex::package::choice::Codex;
use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::inspect::bundle::{FOLDER, NAME, damaged_files, installed_version};
use crate::inspect::inspection::{BundleFault, Expected, Inspection};
use crate::inspect::rivals::Rival;
use crate::inspect::target::Target;
use crate::inspect::{by_name, rivals};
use crate::store::machine;
use crate::store::own_copy::OwnCopy;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::files::Depth;
use crate::sys::release::{VERSION, this_version};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Install,
    /// Another version, or the same one with another Codex or sidecar.
    Upgrade,
    Repair,
    Nothing,
    /// A later release is installed, and stays.
    KeepNewer,
}

/// What kind of install this is.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mode {
    /// A person asked for a repair: hash every file, and switch the plugin on if it is off.
    pub repair: bool,
    /// Install this version even over a newer one, as a rollback must.
    pub allow_downgrade: bool,
}

pub struct Plan {
    pub target: Target,
    pub receipt: Option<Receipt>,
    pub choice: CodexChoice,
    pub registry: Option<String>,
    pub codex: Codex,
    pub sidecar: PathBuf,
    pub bundle: Bundle,
    /// The entry in `dependencies`, for an install that came by name and stays so.
    pub by_name: Option<String>,
    /// What is on disk, next to what this run wants there.
    pub found: Inspection,
    pub found_version: Option<Version>,
    pub rivals: Vec<Rival>,
    /// Decided by the request or by an answer.
    pub replace: bool,
    pub switch_on: bool,
    allow_downgrade: bool,
}

impl Plan {
    pub fn make(
        request: &Request,
        mode: Mode,
        copy: &OwnCopy,
        target: &Target,
        receipts: &[Receipt],
    ) -> Result<Self> {
        let store = request.store;
        let profile = &target.profile;
        let receipt = receipts.iter().find(|it| it.is_for(&profile.home, &profile.name)).cloned();
        let of_leader = |it: &&Receipt| target.leader.as_ref() == Some(&Profile::of(it));
        let earlier = receipt.as_ref().or(receipts.iter().find(of_leader));
        let remembered = earlier.map(|receipt| receipt.codex_choice.clone());
        let choice = request.choice.clone().or(remembered).unwrap_or_default();
        let codex = Codex::chosen(store, request.fixed_choice.as_ref().unwrap_or(&choice))?;
        let sidecar = if machine::is_running_copy() {
            machine::executable()
        } else {
            copy.executable().into()
        };
        let is_offline = request.asked.offline.is_some() || request.policy.offline.is_some();
        let by_name = published_spec(profile, !is_offline);
        let bundle = match by_name {
            Some(_) => Bundle::as_published(),
            None => Bundle::new(store.root(), &sidecar, &codex.executable())?,
        };
        let (spec, files) = (&spec_of(by_name.as_ref(), &bundle), &bundle.hashes());
        let expected = Expected { spec, files, sidecar: &sidecar, copy, codex: &codex };
        let found = Inspection::of(
            profile,
            &expected,
            if mode.repair { Depth::Hashes } else { Depth::Sizes },
        );
        let manifest = match profile.manifest() {
            Err(_) if found.interrupted => Default::default(),
            manifest => manifest?,
        };
        let version =
            || installed_version(profile).or(receipt.as_ref().map(|it| it.version.clone()));
        Ok(Self {
            found_version: found.entry.spec.as_ref().and_then(|_| version()),
            rivals: rivals::installed(store, profile, &manifest)?,
            registry: request.asked.registry.clone().or(earlier.and_then(|it| it.registry.clone())),
            replace: request.asked.replace,
            switch_on: mode.repair,
            allow_downgrade: mode.allow_downgrade,
            target: target.clone(),
            receipt,
            choice,
            codex,
            sidecar,
            bundle,
            by_name,
            found,
        })
    }

    pub fn action(&self) -> Action {
        let newer = self.found_version.as_ref().is_some_and(|version| *version > this_version());
        match action_for(&self.found, self.receipt.is_some(), self.switch_on) {
            _ if newer && !self.allow_downgrade => Action::KeepNewer,
            Action::Nothing if !self.replaced().is_empty() => Action::Repair,
            action => action,
        }
    }

    /// Whether the receipt already says what this plan would put in it.
    pub fn is_recorded(&self) -> bool {
        self.receipt.as_ref().is_some_and(|receipt| {
            receipt.spec == self.spec()
                && receipt.codex_choice == self.choice
                && receipt.registry == self.registry
                && receipt.dsh == self.target.dsh.location
        })
    }

    pub fn stays_off(&self) -> bool {
        is_switched_off(&self.found, self.receipt.is_some()) && !self.switch_on
    }

    /// The plugins that cannot run beside ours and are not being replaced.
    pub fn clashes(&self) -> Vec<String> {
        let clashing =
            self.rivals.iter().filter(|it| it.clashes && !self.replace && !self.stays_off());
        clashing.map(|rival| rival.package.clone()).collect()
    }

    pub fn replaced(&self) -> Vec<String> {
        self.rivals.iter().filter(|_| self.replace).map(|rival| rival.package.clone()).collect()
    }

    /// The tarball, relative to the profile.
    pub fn tarball(&self) -> String {
        tarball_path(&self.bundle)
    }

    pub fn spec(&self) -> String {
        spec_of(self.by_name.as_ref(), &self.bundle)
    }
}

/// Unselected after an install that we finished is someone's choice; without one, an accident.
fn is_switched_off(found: &Inspection, has_receipt: bool) -> bool {
    let unselected = found.entry.position.is_none() && has_receipt && !found.interrupted;
    found.row_disabled || (found.entry.spec.is_some() && unselected)
}

fn action_for(found: &Inspection, has_receipt: bool, switch_on: bool) -> Action {
    let wrongly_off = if is_switched_off(found, has_receipt) { switch_on } else { found.is_off() };
    match found.bundle {
        Some(BundleFault::NotInProfile | BundleFault::ManifestUnreadable) => Action::Install,
        Some(BundleFault::Another) => Action::Upgrade,
        _ if wrongly_off || !found.is_whole() => Action::Repair,
        _ => Action::Nothing,
    }
}

/// What keeps an install by name on its channel. Files that are not this release's cannot stay, and
/// another version must come from the registry.
fn published_spec(profile: &Profile, may_fetch: bool) -> Option<String> {
    let spec = by_name::spec(profile).filter(|_| !machine::is_running_copy())?;
    if installed_version(profile) != Some(this_version()) {
        return may_fetch.then(|| VERSION.into());
    }
    let damaged = damaged_files(&profile.package_dir(NAME), &Bundle::as_published().hashes());
    (damaged.is_empty() && by_name::executable(profile).is_file()).then_some(spec)
}

fn spec_of(by_name: Option<&String>, bundle: &Bundle) -> String {
    by_name.cloned().unwrap_or_else(|| format!("file:{}", tarball_path(bundle)))
}

fn tarball_path(bundle: &Bundle) -> String {
    format!("{}/{}", FOLDER, bundle.file_name())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsh::manifest::Entry;

    fn current() -> Inspection {
        Inspection {
            entry: Entry { spec: Some("file:x.tgz".into()), position: Some(2) },
            ..Inspection::default()
        }
    }

    #[test]
    fn each_fault_asks_for_a_repair() {
        assert_eq!(action_for(&current(), true, true), Action::Nothing);
        for found in [
            Inspection { bundle: Some(BundleFault::TarballGone), ..current() },
            Inspection { damaged_codex: vec!["codex".into()], ..current() },
            Inspection { damaged_sidecar: Some("sidecar".into()), ..current() },
            Inspection { interrupted: true, ..current() },
        ] {
            assert_eq!(action_for(&found, true, false), Action::Repair, "{found:?}");
        }
    }

    #[test]
    fn only_a_repair_overrules_a_switch_but_an_accident_is_always_mended() {
        let mut unselected = current();
        unselected.entry.position = None;
        for found in [unselected.clone(), Inspection { row_disabled: true, ..current() }] {
            assert_eq!(action_for(&found, true, false), Action::Nothing);
            assert_eq!(action_for(&found, true, true), Action::Repair);
        }
        assert_eq!(action_for(&unselected, false, false), Action::Repair);
    }
}
