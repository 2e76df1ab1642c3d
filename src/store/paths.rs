//! Where our folder is.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::sys::variables;

/// The store's location. Making one creates nothing on disk.
#[derive(Debug, Clone)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// The current user's store.
    pub fn locate() -> Result<Self> {
        let chosen = env::var_os(variables::STORE.0).filter(|value| !value.is_empty());
        let root = chosen.map(PathBuf::from).or_else(usual_root).ok_or(Error::NoDataFolder)?;
        Ok(Self::at(std::path::absolute(&root)?))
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

    pub fn settings_file(&self) -> PathBuf {
        self.root.join("settings.json")
    }

    /// The sidecars of several profiles and the command line all change settings and accounts.
    pub fn lock_settings(&self) -> Result<fs_err::File> {
        fs_err::create_dir_all(&self.root)?;
        let file = fs_err::File::create(self.root.join("settings.lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// Every change to the store or to a profile is made under this lock.
    pub fn lock_file(&self) -> PathBuf {
        self.root.join("setup.lock")
    }

    /// A folder to start Codex in, where no project's configuration or instructions apply.
    pub fn empty_dir(&self) -> PathBuf {
        self.cache_dir().join("empty")
    }

    pub fn logs_dir(&self) -> PathBuf {
        self.root.join("logs")
    }
}

fn usual_root() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("dsh-codex-setup"))
}
