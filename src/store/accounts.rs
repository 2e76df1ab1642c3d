//! The user's named accounts. Each has a Codex home of its own, where Codex keeps its login, so that
//! switching leaves the Codex CLI alone.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::paths::Store;
use crate::error::{Error, Result};
use crate::sys::files;

/// Always names the account that is shared with the Codex CLI.
pub const SHARED: &str = "default";

const FORMAT: u64 = 1;
const LONGEST_NAME: usize = 40;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    /// Its folder in `accounts/`. The shared account has none.
    folder: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Accounts {
    format: u64,
    /// The shared one is first.
    pub accounts: Vec<Named>,
}

impl Named {
    pub fn is_shared(&self) -> bool {
        self.folder.is_none()
    }

    pub fn home(&self, store: &Store) -> Option<PathBuf> {
        Some(store.root().join("accounts").join(self.folder.as_ref()?))
    }

    fn is_called(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        self.name.to_lowercase() == name || (self.is_shared() && name == SHARED)
    }
}

impl Accounts {
    pub fn read(store: &Store) -> Result<Self> {
        let Some(text) = files::read_text(&file(store))? else {
            let shared = Named { name: SHARED.into(), folder: None };
            return Ok(Self { format: FORMAT, accounts: vec![shared] });
        };
        // A folder is deleted with its account, so it must be one of ours.
        let is_plain = |it: &Named| {
            it.folder
                .iter()
                .all(|name| name.strip_prefix("home-").is_some_and(|id| hex::decode(id).is_ok()))
        };
        match serde_json::from_str::<Self>(&text) {
            Ok(read) if read.format > FORMAT => Err(Error::NewerStore),
            Ok(read) if read.accounts.iter().all(is_plain) => Ok(read),
            _ => Err(Error::AccountsDamaged { file: file(store).into() }),
        }
    }

    /// Letter case does not matter. With no name it is the shared account.
    pub fn find(&self, name: Option<&str>) -> Result<&Named> {
        let name = name.unwrap_or(SHARED);
        self.accounts.iter().find(|it| it.is_called(name)).ok_or_else(|| Error::NoSuchAccount {
            name: name.into(),
            known: self.accounts.iter().map(|it| format!("`{}`", it.name)).collect(),
        })
    }

    pub fn add(store: &Store, name: &str) -> Result<Named> {
        Self::change(store, |all| {
            let mut id = [0; 6];
            aws_lc_rs::rand::fill(&mut id).map_err(Error::internal)?;
            let folder = Some(format!("home-{}", hex::encode(id)));
            let added = Named { name: all.free_name(name, None)?, folder };
            all.accounts.push(added.clone());
            Ok(added)
        })
    }

    pub fn rename(store: &Store, account: &Named, name: &str) -> Result<Named> {
        Self::change(store, |all| {
            let renamed = Named { name: all.free_name(name, Some(account))?, ..account.clone() };
            all.accounts
                .iter_mut()
                .filter(|it| *it == account)
                .for_each(|it| *it = renamed.clone());
            Ok(renamed)
        })
    }

    /// Deletes its home too.
    pub fn remove(store: &Store, account: &Named) -> Result<()> {
        Self::change(store, |all| {
            all.accounts.retain(|it| it != account);
            account.home(store).map_or(Ok(()), |home| files::remove(&home))
        })
    }

    /// `name` as it is stored, if no account but `owner` has it.
    pub fn free_name(&self, name: &str, owner: Option<&Named>) -> Result<String> {
        let name = name.trim();
        let is_odd = name.starts_with('-') || name.contains(char::is_control);
        if is_odd || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(Error::BadAccountName { longest: LONGEST_NAME as u64 });
        }
        match self.find(Some(name)) {
            Ok(other) if Some(other) != owner => Err(Error::AccountExists { name: name.into() }),
            _ => Ok(name.into()),
        }
    }

    fn change<T>(store: &Store, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let _lock = store.lock_settings()?;
        let mut all = Self::read(store)?;
        let outcome = edit(&mut all)?;
        files::write_atomic(&file(store), format!("{:#}\n", serde_json::json!(all)).as_bytes())?;
        Ok(outcome)
    }
}

fn file(store: &Store) -> PathBuf {
    store.root().join("accounts.json")
}
