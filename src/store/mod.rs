//! Our folder on disk: versions, receipts, lock and settings.

pub mod app_bundle;
pub mod contents;
pub mod files;
pub mod lock;
pub mod log;
pub mod machine;
pub mod own_copy;
pub mod policy;
pub mod receipt;
pub mod settings;

use std::path::{Path, PathBuf};

use crate::error::{Error, Exit, IoContext, Result};

/// Moves the store away from the OS's local data folder.
pub const HOME_VARIABLE: &str = "DSH_CODEX_HOME";

/// The store's location. Making one creates nothing on disk.
#[derive(Debug, Clone)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// The current user's store.
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os(HOME_VARIABLE).filter(|value| !value.is_empty());
        let root = chosen.map(PathBuf::from).or_else(usual_root).ok_or_else(|| {
            Error::new(Exit::Usage, "this user has no local data folder")
                .hint(format!("set `{HOME_VARIABLE}` to a folder of your own"))
        })?;
        Ok(Self::at(std::path::absolute(&root).at("resolve", &root)?))
    }

    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// False for a store that was moved, which keeps out of the rest of the user's home.
    pub fn is_usual(&self) -> bool {
        usual_root().is_some_and(|root| root == self.root)
    }

    /// Files that can be made again, such as model catalogs.
    pub fn cache_dir(&self) -> PathBuf {
        self.root.join("cache")
    }

    pub fn logs_dir(&self) -> PathBuf {
        self.root.join("logs")
    }
}

fn usual_root() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("dsh-codex-setup"))
}
