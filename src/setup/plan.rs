//! What an install would do to one profile. Making a plan writes nothing and starts no process.

use std::fs;
use std::path::PathBuf;

use semver::Version;
use serde::Serialize;
use serde_json::Value;

use super::bundle::{self, Bundle, NAME};
use super::codex_choice::Codex;
use super::community::{self, Rival};
use super::install::Job;
use super::target::Target;
use super::{defaults, journal};
use crate::VERSION;
use crate::dsh::manifest::Entry;
use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::store::receipt::{CodexChoice, Receipt};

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

pub struct Plan {
    pub target: Target,
    pub receipt: Option<Receipt>,
    pub choice: CodexChoice,
    pub registry: Option<String>,
    pub codex: Codex,
    pub sidecar: PathBuf,
    pub bundle: Bundle,
    pub found: Found,
    pub rivals: Vec<Rival>,
    /// Decided by the request or by an answer.
    pub replace: bool,
    pub switch_on: bool,
    allow_downgrade: bool,
}

/// What is on disk, next to what this run wants there.
#[derive(Debug, Clone, Default)]
pub struct Found {
    pub entry: Entry,
    pub version: Option<Version>,
    /// The entry names this very bundle.
    pub same_bundle: bool,
    /// Its tarball and installed files are as they should be.
    pub bundle_intact: bool,
    pub codex_missing: bool,
    pub copy_missing: bool,
    pub has_receipt: bool,
    pub row_disabled: bool,
    pub interrupted: bool,
}

impl Plan {
    pub fn make(job: &Job, target: &Target, receipts: &[Receipt]) -> Result<Self> {
        let Job { store, request, .. } = job;
        let profile = &target.profile;
        let receipt = receipts.iter().find(|it| it.is_for(&profile.home, &profile.name)).cloned();
        let remembered = receipt.as_ref().map(|receipt| receipt.codex_choice.clone());
        let choice = job.choice.clone().or(remembered).unwrap_or_default();
        let codex = Codex::chosen(store, job.fixed_choice.as_ref().unwrap_or(&choice))?;
        let sidecar = request.sidecar.clone().unwrap_or_else(|| job.copy.executable().to_owned());
        let bundle = Bundle::new(store.root(), &sidecar, &codex.executable());
        let interrupted = journal::is_open(profile);
        let manifest = match profile.manifest() {
            Err(_) if interrupted => Default::default(),
            manifest => manifest?,
        };
        let entry = manifest.entry(NAME);
        let tarball = tarball_path(&bundle);
        let found = Found {
            version: entry.spec.as_ref().and_then(|_| {
                installed_version(profile).or(receipt.as_ref().map(|it| it.version.clone()))
            }),
            same_bundle: entry.spec == Some(format!("file:{tarball}")),
            bundle_intact: profile.file(&tarball).is_file()
                && bundle::damaged_files(&profile.package_dir(NAME), &bundle.hashes()).is_empty(),
            codex_missing: codex.needs_fetching(request.repair),
            copy_missing: !if request.repair {
                job.copy.is_intact()
            } else {
                job.copy.is_present()
            },
            has_receipt: receipt.is_some(),
            row_disabled: defaults::is_row_disabled(profile),
            interrupted,
            entry,
        };
        Ok(Self {
            rivals: community::installed(store, profile, &manifest)?,
            registry: job.registry.clone().or(receipt.as_ref().and_then(|it| it.registry.clone())),
            replace: request.replace,
            switch_on: request.repair,
            allow_downgrade: request.allow_downgrade,
            target: target.clone(),
            receipt,
            choice,
            codex,
            sidecar,
            bundle,
            found,
        })
    }

    pub fn action(&self) -> Action {
        let this = Version::parse(VERSION).expect("cargo checks the version");
        let newer = self.found.version.as_ref().is_some_and(|version| *version > this);
        match self.found.action(self.switch_on) {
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
        self.found.is_switched_off() && !self.switch_on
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
        format!("file:{}", self.tarball())
    }
}

impl Found {
    /// Unselected after an install that we finished is someone's choice; without one, an accident.
    pub fn is_switched_off(&self) -> bool {
        let unselected = self.entry.position.is_none() && self.has_receipt && !self.interrupted;
        self.row_disabled || (self.entry.spec.is_some() && unselected)
    }

    fn action(&self, switch_on: bool) -> Action {
        let wrongly_off =
            if self.is_switched_off() { switch_on } else { self.entry.position.is_none() };
        let broken =
            !self.bundle_intact || self.codex_missing || self.copy_missing || self.interrupted;
        match &self.entry.spec {
            None => Action::Install,
            Some(_) if !self.same_bundle => Action::Upgrade,
            Some(_) if broken || wrongly_off => Action::Repair,
            Some(_) => Action::Nothing,
        }
    }
}

fn tarball_path(bundle: &Bundle) -> String {
    format!("{}/{}", journal::FOLDER, bundle.file_name())
}

pub fn installed_version(profile: &Profile) -> Option<Version> {
    let manifest = fs::read(profile.package_dir(NAME).join("package.json")).ok()?;
    serde_json::from_slice::<Value>(&manifest).ok()?["version"].as_str()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn current() -> Found {
        Found {
            entry: Entry { spec: Some("file:x.tgz".into()), position: Some(2) },
            same_bundle: true,
            bundle_intact: true,
            has_receipt: true,
            ..Found::default()
        }
    }

    #[test]
    fn each_fault_asks_for_a_repair() {
        assert_eq!(current().action(true), Action::Nothing);
        for found in [
            Found { bundle_intact: false, ..current() },
            Found { codex_missing: true, ..current() },
            Found { copy_missing: true, ..current() },
            Found { interrupted: true, ..current() },
        ] {
            assert_eq!(found.action(false), Action::Repair, "{found:?}");
        }
    }

    #[test]
    fn only_a_repair_overrules_a_switch_but_an_accident_is_always_mended() {
        let mut unselected = current();
        unselected.entry.position = None;
        for found in [unselected.clone(), Found { row_disabled: true, ..current() }] {
            assert_eq!(found.action(false), Action::Nothing);
            assert_eq!(found.action(true), Action::Repair);
        }
        assert_eq!(Found { has_receipt: false, ..unselected }.action(false), Action::Repair);
    }
}
