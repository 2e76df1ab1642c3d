//! Installs that use the store though their receipt is lost or unreadable. Their bundle still says
//! what they run.

use std::collections::BTreeSet;
use std::path::PathBuf;

use semver::Version;

use super::bundle::{NAME, Paths, has_bundle, installed_version};
use super::by_name;
use crate::codex::package::choice::Codex;
use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::store::paths::Store;
use crate::store::receipt;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::files;

pub struct Unrecorded {
    pub installs: Vec<Install>,
    /// Unreadable receipts that belong to none of those, so perhaps to a profile in another home.
    pub stray_receipts: Vec<PathBuf>,
}

pub struct Install {
    pub profile: Profile,
    pub version: Version,
    pub paths: Paths,
}

impl Unrecorded {
    /// Looks in `homes`, and in those of the other installs.
    pub fn find(store: &Store, homes: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        let receipts = Receipt::all(store)?;
        let homes = BTreeSet::from_iter(receipts.iter().map(|it| it.dsh_home.clone()).chain(homes));
        let installs: Vec<_> = (homes.iter().flat_map(|home| Profile::all_in(home)))
            .filter(|profile| !receipts.iter().any(|it| it.is_for(&profile.home, &profile.name)))
            .filter_map(|profile| Install::read(store, profile))
            .collect();
        let mut stray_receipts = Receipt::unreadable(store)?;
        for Install { profile, .. } in &installs {
            stray_receipts
                .retain(|file| *file != receipt::path(store, &profile.home, &profile.name));
        }
        Ok(Self { installs, stray_receipts })
    }

    pub fn is_empty(&self) -> bool {
        self.installs.is_empty() && self.stray_receipts.is_empty()
    }

    pub fn profiles(&self) -> impl Iterator<Item = Profile> {
        self.installs.iter().map(|install| install.profile.clone())
    }
}

impl Install {
    fn read(store: &Store, profile: Profile) -> Option<Self> {
        let paths = match by_name::spec(&profile) {
            Some(_) => Paths::new(
                store,
                by_name::executable(&profile),
                Codex::chosen(store, &CodexChoice::Default).ok()?.executable(),
            ),
            None => files::read_json(&profile.package_dir(NAME).join("installation.json"))?,
        };
        let version = installed_version(&profile)?;
        (paths.store == store.root() && has_bundle(&profile)).then_some(Self {
            profile,
            version,
            paths,
        })
    }
}
