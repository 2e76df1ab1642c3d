//! The Codex that a profile uses: one from the store, or the user's own.

use std::path::{Path, PathBuf};

use semver::Version;

use super::folder::Package;
use super::pins::{Pin, Pins};
use super::platform::Platform;
use crate::config::policy::Policy;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::files::Depth;
#[derive(Debug, Clone)]
pub enum Codex {
    Fetched {
        pin: Pin,
        package: Box<Package>,
    },
    /// The user's own executable.
    Given(PathBuf),
}

impl Codex {
    pub fn chosen(store: &Store, choice: &CodexChoice) -> Result<Self> {
        match choice {
            CodexChoice::Path { path } => executable_at(path).map(Self::Given),
            _ => Ok(Self::pinned(store, pin_of(store, Platform::current(), Some(choice))?)),
        }
    }

    pub fn pinned(store: &Store, pin: Pin) -> Self {
        Self::Fetched { package: Box::new(Package::of(store, &pin)), pin }
    }

    /// What `receipt` installed. Of one whose pin is no longer known, only the executable counts.
    pub fn installed(store: &Store, receipt: &Receipt) -> Self {
        let integrity = Policy::of(store, None).ok().and_then(|policy| policy.codex_sha512);
        let exact = CodexChoice::Version { version: receipt.codex_version.to_string(), integrity };
        let mut known =
            [&exact, &receipt.codex_choice].into_iter().flat_map(|it| Self::chosen(store, it));
        known
            .find(|codex| codex.executable() == receipt.codex)
            .unwrap_or_else(|| Self::Given(receipt.codex.clone()))
    }

    pub fn executable(&self) -> PathBuf {
        match self {
            Self::Fetched { package, .. } => package.executable(),
            Self::Given(path) => path.clone(),
        }
    }

    /// Known without starting it, unless it is the user's own.
    pub fn version(&self) -> Option<&Version> {
        match self {
            Self::Fetched { pin, .. } => Some(&pin.version),
            Self::Given(_) => None,
        }
    }

    pub fn damaged_files(&self, depth: Depth) -> Vec<String> {
        match self {
            Self::Fetched { package, .. } => package.damaged_files(depth),
            Self::Given(path) if path.is_file() => Vec::new(),
            Self::Given(path) => vec![path.display().to_string()],
        }
    }
}

/// Links are kept, since a package manager points them at each new version.
pub fn executable_at(path: &Path) -> Result<PathBuf> {
    let found = which::which(path).map_err(|_| Error::NoCodexAt { path: path.into() })?;
    Ok(std::path::absolute(&found)?)
}

/// The package of the version that `choice` names, or else of the default one.
pub fn pin_of(store: &Store, platform: Platform, choice: Option<&CodexChoice>) -> Result<Pin> {
    let pins = Pins::load(store);
    match choice {
        Some(CodexChoice::Version { version, integrity }) => {
            pins.choose(platform, Some(version), integrity.as_deref())
        }
        _ => pins.choose(platform, None, None),
    }
}
