//! Which Codex packages we trust: those built in, and those that a signed release has added.

use std::collections::BTreeMap;
use std::path::PathBuf;

use semver::Version;
use serde::{Deserialize, Serialize};

use super::platform::Platform;
use crate::error::{Error, Result};
use crate::net::integrity::Integrity;
use crate::store::paths::Store;
use crate::sys::files;

const FORMAT: u32 = 1;

/// One exact package.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pin {
    pub version: Version,
    pub platform: Platform,
    pub integrity: Integrity,
}

/// The shape of `dist/pins.json`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pins {
    format: u32,
    pub default: Version,
    versions: BTreeMap<Version, BTreeMap<String, Integrity>>,
}

impl Pin {
    /// The tarball's name, in a registry and in an offline kit.
    pub fn file_name(&self) -> String {
        format!("codex-{}-{}.tgz", self.version, self.platform)
    }
}

impl Pins {
    pub fn built_in() -> Self {
        serde_json::from_str(include_str!("../../../dist/pins.json"))
            .expect("a test reads the pins")
    }

    pub fn load(store: &Store) -> Self {
        Self::added(store).into_iter().fold(Self::built_in(), Self::with)
    }

    /// The pins that updates have added. A damaged file counts as none, and the next update mends it.
    pub fn added(store: &Store) -> Option<Self> {
        let text = files::read_text(&added_pins_file(store)).ok()??;
        serde_json::from_str(&text).ok().filter(|added: &Self| added.format == FORMAT)
    }

    pub fn set_added(store: &Store, pins: Option<&Self>) -> Result<()> {
        let path = added_pins_file(store);
        let Some(pins) = pins else { return files::remove(&path) };
        files::write_atomic(&path, &serde_json::to_vec_pretty(pins).expect("pins are plain data"))
    }

    /// Only the default is probed before it is added, so the others are left out.
    #[must_use]
    pub fn only_default(mut self) -> Self {
        self.versions.retain(|version, _| *version == self.default);
        self
    }

    pub fn for_this_machine(&self) -> impl Iterator<Item = Pin> {
        let pin =
            move |it: &Version| self.choose(Platform::current(), Some(&it.to_string()), None).ok();
        self.versions.keys().filter_map(pin)
    }

    /// A known hash is never replaced, and the default only moves forward.
    #[must_use]
    pub fn with(mut self, added: Self) -> Self {
        self.default = self.default.max(added.default);
        for (version, hashes) in added.versions {
            self.versions.entry(version).or_insert(hashes);
        }
        self
    }

    pub fn choose(
        &self,
        platform: Platform,
        version: Option<&str>,
        integrity: Option<&str>,
    ) -> Result<Pin> {
        let version = version.map_or_else(|| Ok(self.default.clone()), parse_version)?;
        let given = integrity.map(str::parse::<Integrity>).transpose()?;
        let known = self.versions.get(&version).and_then(|hashes| hashes.get(platform.name()));
        let integrity = match (known, given) {
            (Some(known), Some(given)) if *known != given => {
                return Err(Error::PinnedOtherwise {
                    version: version.to_string(),
                    platform: platform.to_string(),
                });
            }
            (Some(known), _) => known.clone(),
            (None, Some(given)) => given,
            (None, None) => return Err(self.unpinned(&version, platform)),
        };
        Ok(Pin { version, platform, integrity })
    }

    fn unpinned(&self, version: &Version, platform: Platform) -> Error {
        let known: Vec<String> = self.versions.keys().map(Version::to_string).collect();
        Error::Unpinned { version: version.to_string(), platform: platform.to_string(), known }
    }
}

fn parse_version(text: &str) -> Result<Version> {
    Version::parse(text.trim().trim_start_matches(['v', 'V'])).map_err(|_| Error::BadCodexVersion {
        given: text.into(),
        example: Pins::built_in().default.to_string(),
    })
}

fn added_pins_file(store: &Store) -> PathBuf {
    store.root().join("pins.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_is_pinned_on_every_platform() {
        let pins = Pins::built_in();
        assert!(pins.versions.contains_key(&pins.default));
        for version in pins.versions.keys() {
            for platform in Platform::ALL {
                pins.choose(platform, Some(&format!("v{version}")), None).unwrap();
            }
        }
    }

    #[test]
    fn a_given_hash_admits_only_an_unpinned_version() {
        let (pins, platform, hash) = (Pins::built_in(), Platform::current(), "ab".repeat(64));
        assert_eq!(pins.choose(platform, Some("9.0.0"), None).unwrap_err().id(), "unpinned");
        let given = pins.choose(platform, Some("9.0.0"), Some(&hash)).unwrap();
        assert_eq!(given.integrity, hash.parse().unwrap());
        assert_eq!(pins.choose(platform, None, Some(&hash)).unwrap_err().id(), "pinned-otherwise");
    }

    #[test]
    fn added_pins_neither_replace_a_hash_nor_lower_the_default() {
        let mut added = Pins::built_in();
        added.default = Version::new(0, 1, 0);
        for hash in added.versions.values_mut().flat_map(BTreeMap::values_mut) {
            *hash = "ab".repeat(64).parse().unwrap();
        }
        assert_eq!(Pins::built_in().with(added), Pins::built_in());
    }
}
