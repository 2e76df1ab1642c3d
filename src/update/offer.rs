//! What a manifest would change in this store.

use std::fmt;

use semver::Version;
use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use super::this_version;
use crate::codex::platform::Platform;
use crate::dsh::profile::Profile;
use crate::error::{Error, Exit, Result};
use crate::setup::has_bundle;
use crate::store::policy::Policy;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::store::{Store, machine};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    /// A newer release of this program.
    pub version: Option<Version>,
    /// A newer default Codex.
    pub codex: Option<Version>,
}

impl Offer {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The parts that `other` does not have.
    #[must_use]
    pub fn without(self, other: &Self) -> Self {
        Self {
            version: self.version.filter(|it| Some(it) != other.version.as_ref()),
            codex: self.codex.filter(|it| Some(it) != other.codex.as_ref()),
        }
    }
}

impl fmt::Display for Offer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [("dsh-codex-setup", &self.version), ("Codex", &self.codex)];
        let parts = parts
            .iter()
            .filter_map(|(name, version)| Some(format!("{name} {}", version.as_ref()?)));
        formatter.write_str(&parts.collect::<Vec<_>>().join(" and "))
    }
}

/// The profiles that an update acts on.
pub struct Installed {
    pub receipts: Vec<Receipt>,
    /// The sidecar is the machine-wide copy.
    pub managed: bool,
    /// The policy names a version, or a kit that can hold no other.
    codex_is_fixed: bool,
}

impl Installed {
    pub fn read(store: &Store, policy: &Policy) -> Result<Self> {
        let mut receipts = Receipt::all(store)?;
        // An update must not bring back a plugin that was removed with DSH's own command.
        receipts.retain(|receipt| {
            has_bundle(&Profile::of(receipt))
                && policy.profiles.as_ref().is_none_or(|names| names.contains(&receipt.profile))
        });
        Ok(Self {
            managed: machine::is_running_copy()
                || receipts.iter().any(|it| it.sidecar != it.copy.executable()),
            codex_is_fixed: policy.codex_version.is_some() || policy.offline.is_some(),
            receipts,
        })
    }

    pub fn newest(&self) -> Option<&Version> {
        self.receipts.iter().map(|receipt| &receipt.version).max()
    }

    pub fn oldest(&self) -> Option<&Receipt> {
        self.receipts.iter().min_by_key(|receipt| &receipt.version)
    }

    /// The profiles that follow the pin and have an older Codex than `codex`.
    pub fn behind<'a>(&'a self, codex: &'a Version) -> impl Iterator<Item = &'a Receipt> {
        let follows = |receipt: &Receipt| {
            !self.codex_is_fixed && receipt.codex_choice == CodexChoice::Default
        };
        self.receipts
            .iter()
            .filter(move |receipt| follows(receipt) && receipt.codex_version < *codex)
    }

    /// Refuses a genuine release that is not one for this installation.
    pub fn admit(&self, manifest: &Manifest) -> Result<()> {
        let (release, running, platform) = (&manifest.version, this_version(), Platform::current());
        let ours = self.newest().map_or(&running, |newest| newest.max(&running));
        if release < ours {
            let message = format!("the release on offer, {release}, is older than your {ours}");
            return Err(Error::new(Exit::Mismatch, message).hint("the mirror may be out of date"));
        }
        if *release > running && !manifest.assets.contains_key(platform.name()) {
            return Err(Error::new(
                Exit::Mismatch,
                format!("release {release} has no build for {platform}"),
            ));
        }
        Ok(())
    }

    /// What any profile lacks, so that a run after a kill finishes the rest.
    pub fn offer(&self, manifest: &Manifest) -> Offer {
        let (release, codex) = (&manifest.version, &manifest.codex.default);
        Offer {
            version: self.oldest().filter(|it| it.version < *release).map(|_| release.clone()),
            codex: self.behind(codex).next().map(|_| codex.clone()),
        }
    }

    /// As `offer`, but the executable that was typed counts too.
    pub fn offer_with(&self, manifest: &Manifest, running: &Version) -> Offer {
        let offer = self.offer(manifest);
        let for_running = (*running < manifest.version).then(|| manifest.version.clone());
        Offer { version: offer.version.or(for_running), ..offer }
    }

    /// The part of `offer` that this user may install.
    pub fn applicable(&self, offer: Offer) -> Offer {
        Offer { version: offer.version.filter(|_| !self.managed), ..offer }
    }
}
