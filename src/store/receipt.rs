//! What was installed into each profile: one file each in `receipts/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fs_err as fs;
use jiff::{SignedDuration, Timestamp};
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::own_copy::OwnCopy;
use super::paths::Store;
use crate::error::{Error, Result};
use crate::sys::files;

const FORMAT: u64 = 1;

/// A DSH that has not been restarted goes on starting the programs that it was booted with.
const RETIREMENT: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub dsh_home: PathBuf,
    pub profile: String,
    /// The App's folder or the `dsh` command.
    pub dsh: PathBuf,
    pub version: Version,
    /// Seconds since 1970.
    pub installed_at: i64,
    /// What the plugin starts: the store's copy, or a machine-wide one.
    pub sidecar: PathBuf,
    pub copy: OwnCopy,
    pub codex: PathBuf,
    pub codex_version: Version,
    pub codex_choice: CodexChoice,
    /// The last `--registry`.
    pub registry: Option<String>,
    /// The bundle's entry in the profile's `dependencies`.
    pub spec: String,
    /// The SHA-256 of each of the bundle's files.
    pub files: BTreeMap<String, String>,
    /// It was added only to make Codex the default, and goes with the last profile that was not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub companion: bool,
    /// Earlier installs, latest first.
    pub retired: Vec<Retired>,
}

/// What the user asked for. Later runs keep to it until asked for something else.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", tag = "kind")]
pub enum CodexChoice {
    #[default]
    Default,
    Version {
        version: String,
        integrity: Option<String>,
    },
    Path {
        path: PathBuf,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Retired {
    pub version: Version,
    pub copy: OwnCopy,
    pub codex: PathBuf,
    pub retired_at: i64,
}

impl Receipt {
    /// Every readable receipt. The next install into its profile writes a damaged one anew.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        let mut receipts: Vec<Self> = Vec::new();
        for file in files_in(store)? {
            receipts.extend(Self::parse(&fs::read(&file).unwrap_or_default())?);
        }
        receipts.sort_by(|a, b| (&a.dsh_home, &a.profile).cmp(&(&b.dsh_home, &b.profile)));
        Ok(receipts)
    }

    /// The files that [`Self::all`] passes over. Their profiles may use anything in the store.
    pub fn unreadable(store: &Store) -> Result<Vec<PathBuf>> {
        let is_read = |file: &PathBuf| {
            matches!(Self::parse(&fs::read(file).unwrap_or_default()), Ok(Some(_)))
        };
        Ok(files_in(store)?.into_iter().filter(|file| !is_read(file)).collect())
    }

    pub fn parse(bytes: &[u8]) -> Result<Option<Self>> {
        let Ok(value) =
            serde_json::from_slice::<Value>(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))
        else {
            return Ok(None);
        };
        if value["format"].as_u64().is_some_and(|format| format > FORMAT) {
            return Err(Error::NewerStore);
        }
        Ok(serde_json::from_value(value).ok())
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        let mut value = serde_json::to_value(self).map_err(|_| Error::PathNotUnicode)?;
        value["format"] = json!(FORMAT);
        files::write_atomic(
            &path(store, &self.dsh_home, &self.profile),
            format!("{value:#}\n").as_bytes(),
        )
    }

    pub fn is_for(&self, dsh_home: &Path, profile: &str) -> bool {
        self.dsh_home == dsh_home && self.profile == profile
    }

    /// What must stay in the store once this install is replaced: itself, and recent ones.
    pub fn retire(&self, now: Timestamp) -> Vec<Retired> {
        let Self { version, copy, codex, retired, .. } = self.clone();
        let latest = Retired { version, copy, codex, retired_at: now.as_second() };
        let recent =
            |old: &Retired| now.as_second().saturating_sub(old.retired_at) < RETIREMENT.as_secs();
        std::iter::once(latest).chain(retired.into_iter().filter(recent)).collect()
    }
}

/// Where the receipt of a profile is, or would be.
pub fn path(store: &Store, dsh_home: &Path, profile: &str) -> PathBuf {
    let digest = Sha256::digest(dsh_home.join(profile).as_os_str().as_encoded_bytes());
    folder(store).join(format!("{profile}-{}.json", hex::encode(&digest[..6])))
}

fn files_in(store: &Store) -> Result<Vec<PathBuf>> {
    let folder = folder(store);
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let paths = fs::read_dir(&folder)?.flatten().map(|entry| entry.path());
    Ok(paths.filter(|path| path.extension().is_some_and(|it| it == "json")).collect())
}

fn folder(store: &Store) -> PathBuf {
    store.root().join("receipts")
}
