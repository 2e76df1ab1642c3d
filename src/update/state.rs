//! What updates remember between runs.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use fs_err as fs;
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::manifest::{Manifest, Trust};
use super::offer::Offer;
use crate::codex::package::pins::Pins;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::sys::files;
use crate::text::Text;

const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    format: u32,
    /// By the keys of the build that learnt it. A build with other keys starts afresh, so that
    /// installing a release by hand always recovers from a lost or stolen key.
    pub trust: BTreeMap<String, Trust>,
    /// The last one that was verified.
    pub manifest: Option<Manifest>,
    pub previous: Option<Previous>,
    /// What was rolled back or failed the probe, and `auto` leaves alone.
    pub declined: Offer,
    /// In English, and as the typed error, which a page can show in its own language.
    last_error: Option<String>,
    last_cause: Option<Value>,
}

/// The way back from the last update.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Previous {
    /// What that update set out to install.
    pub update: Offer,
    pub version: Version,
    pub added_pins: Option<Pins>,
}

impl State {
    /// A damaged file is an error, since starting afresh would trust retired keys again.
    pub fn read(store: &Store) -> Result<Self> {
        let path = path(store);
        let Some(text) = files::read_text(&path)? else { return Ok(Self::default()) };
        let state = serde_json::from_str::<Self>(&text).ok().filter(|state| state.format == FORMAT);
        state.ok_or_else(|| Error::UpdateStateDamaged { file: (&path).into() })
    }

    pub fn failure(&self) -> Option<Text> {
        let typed = self.last_cause.as_ref().and_then(|cause| Error::deserialize(cause).ok());
        self.last_error
            .as_ref()
            .map(|said| typed.map_or_else(|| Text::verbatim(said), |it| it.text()))
    }

    pub fn set_failure(&mut self, error: Option<&Error>) {
        (self.last_error, self.last_cause) = error.map(|it| (it.to_string(), json!(it))).unzip();
    }

    pub fn save(&mut self, store: &Store) -> Result<()> {
        self.format = FORMAT;
        files::write_atomic(
            &path(store),
            &serde_json::to_vec_pretty(self).expect("the state is plain data"),
        )
    }
}

pub fn folder(store: &Store) -> PathBuf {
    store.root().join("update")
}

pub fn lock_path(store: &Store) -> PathBuf {
    store.root().join("update.lock")
}

pub fn downloads(store: &Store) -> PathBuf {
    folder(store).join("downloads")
}

/// Holds the executable that `--rollback` goes back to.
pub fn kept(store: &Store) -> PathBuf {
    folder(store).join("previous")
}

pub fn kept_executable(store: &Store, version: &Version) -> PathBuf {
    kept(store).join(format!("dsh-codex-setup-{version}{EXE_SUFFIX}"))
}

/// Deletes the downloads, and the executables that no rollback needs.
pub fn tidy(store: &Store, previous: Option<&Previous>) {
    let _ = fs::remove_dir_all(downloads(store));
    let needed = previous.map(|previous| kept_executable(store, &previous.version));
    for entry in fs::read_dir(kept(store)).into_iter().flatten().flatten() {
        if Some(entry.path()) != needed {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn path(store: &Store) -> PathBuf {
    folder(store).join("state.json")
}
