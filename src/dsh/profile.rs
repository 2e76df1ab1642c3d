//! A DSH profile's folder.

use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::{Deserialize, Serialize};

use super::manifest::Manifest;
use crate::error::{Error, Result};
use crate::store::receipt::Receipt;
use crate::sys::files;

/// The App's own profile.
pub const DESKTOP: &str = "desktop";
pub const WEB: &str = "web";
pub const HEADLESS: &str = "headless";
pub const ACP: &str = "acp";

/// Those that DSH makes at their first use.
pub const BUILT_IN: [&str; 6] = [DESKTOP, WEB, HEADLESS, ACP, "sdk", "sdk-minimal"];

pub const MANIFEST: &str = "package.json";
pub const LOCKFILE: &str = "pnpm-lock.yaml";
pub const WORKSPACE: &str = "pnpm-workspace.yaml";
pub const PATCH: &str = "cordis.patch.yml";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Profile {
    #[serde(rename = "dshHome")]
    pub home: PathBuf,
    #[serde(rename = "profile")]
    pub name: String,
}

impl Profile {
    pub fn of(receipt: &Receipt) -> Self {
        Self { home: receipt.dsh_home.clone(), name: receipt.profile.clone() }
    }

    pub fn dir(&self) -> PathBuf {
        self.home.join("profiles").join(&self.name)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.dir().join(name)
    }

    pub fn modules_dir(&self) -> PathBuf {
        self.file("node_modules")
    }

    pub fn package_dir(&self, package: &str) -> PathBuf {
        self.modules_dir().join(package)
    }

    pub fn exists(&self) -> bool {
        self.file(MANIFEST).is_file()
    }

    /// A profile that DSH has not made yet reads as an empty manifest.
    pub fn manifest(&self) -> Result<Manifest> {
        let path = self.file(MANIFEST);
        let Some(text) = files::read_text(&path)? else { return Ok(Manifest::default()) };
        Manifest::parse(&text).map_err(|cause| Error::ManifestDamaged { file: path.into(), cause })
    }

    /// The other profiles in the same home.
    pub fn siblings(&self) -> Vec<Self> {
        Self::all_in(&self.home).into_iter().filter(|other| other != self).collect()
    }

    pub fn all_in(home: &Path) -> Vec<Self> {
        let entries = fs::read_dir(home.join("profiles")).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .map(|name| Self { home: home.to_owned(), name })
            .filter(Self::exists)
            .collect()
    }

    /// The first dependency whose `file:` source is gone, and that source.
    pub fn missing_source(&self, manifest: &Manifest) -> Option<(String, PathBuf)> {
        manifest.dependencies().find_map(|(name, spec)| {
            let source = self.dir().join(Path::new(spec.strip_prefix("file:")?));
            (!source.exists()).then(|| (name.to_owned(), source))
        })
    }
}

/// Checks a profile's name. `Desktop` is the App's folder too where names ignore case.
pub fn parse_name(name: &str) -> Result<String> {
    let name = name.trim();
    if matches!(name, "" | "." | ".." | "node_modules")
        || name.starts_with('-')
        || name.contains(['/', '\\', ':'])
    {
        return Err(Error::BadProfileName { name: name.into() });
    }
    let known = [DESKTOP, WEB].into_iter().find(|known| known.eq_ignore_ascii_case(name));
    Ok(known.unwrap_or(name).to_owned())
}
