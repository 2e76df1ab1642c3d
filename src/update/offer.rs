//! What a manifest would change in this store.

use semver::Version;
use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use crate::codex::package::platform::Platform;
use crate::config::policy::Policy;
use crate::dsh::profile::Profile;
use crate::error::{Error, Result};
use crate::inspect::bundle::has_bundle;
use crate::store::machine;
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::release::this_version;
use crate::text::{Text, text};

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

    pub fn text(&self) -> Text {
        let named =
            |name, version: &Option<Version>| version.as_ref().map(|it| format!("{name} {it}"));
        match (named("dsh-codex-setup", &self.version), named("Codex", &self.codex)) {
            (Some(first), Some(second)) => text!("both", first, second),
            (first, second) => Text::verbatim(first.or(second).unwrap_or_default()),
        }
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
            return Err(Error::ReleaseOlder {
                release: release.to_string(),
                ours: ours.to_string(),
            });
        }
        if *release > running && !manifest.assets.contains_key(platform.name()) {
            return Err(Error::NoBuild {
                release: release.to_string(),
                platform: platform.to_string(),
            });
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
