//! Choosing, renaming and removing accounts, for the command line and the page alike.

use std::path::Path;

use serde::Serialize;

use crate::codex::server::account;
use crate::codex::server::launch::Launch;
use crate::codex::server::pool::{Outfit, Pool};
use crate::config::policy::Policy;
use crate::config::settings::Settings;
use crate::config::settings_file;
use crate::error::{Error, Result};
use crate::inspect::seen;
use crate::store::accounts::{Accounts, Named, SHARED};
use crate::store::paths::Store;

const SETTING: &str = "account";

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub name: String,
    pub in_use: bool,
    /// It is the login of the Codex CLI.
    pub shared: bool,
}

/// The accounts, under the settings in force.
pub struct Roster<'a> {
    pub store: &'a Store,
    pub settings: &'a Settings,
    /// The Codex that the installer chose.
    pub codex: &'a Path,
}

impl Roster<'_> {
    pub fn list(&self) -> Result<Vec<Entry>> {
        let all = Accounts::read(self.store)?;
        let entry = |it: &Named| Entry {
            name: it.name.clone(),
            in_use: self.is_in_use(&all, it),
            shared: it.is_shared(),
        };
        Ok(all.accounts.iter().map(entry).collect())
    }

    /// The new account has no login, and is not yet in use.
    pub fn add(&self, name: &str) -> Result<Named> {
        self.require_free_choice()?;
        Accounts::add(self.store, name)
    }

    pub fn switch(&self, name: &str) -> Result<()> {
        seen::forget_account(self.store);
        self.require_free_choice()?;
        let account = self.find(name)?;
        // Named too, since the row in DSH may name another.
        settings_file::set(
            self.store,
            SETTING,
            if account.is_shared() { SHARED } else { &account.name },
        )
    }

    pub fn rename(&self, name: &str, new_name: &str) -> Result<()> {
        let account = self.find(name)?;
        let is_named_by_setting = self.settings.account.as_deref().is_some_and(|it| it != SHARED)
            && self.is_in_use(&Accounts::read(self.store)?, &account);
        if is_named_by_setting {
            self.require_free_choice()?;
        }
        let renamed = Accounts::rename(self.store, &account, new_name)?;
        if is_named_by_setting { self.switch(&renamed.name) } else { Ok(()) }
    }

    /// Codex signs out first, which also clears a login in the system's keyring.
    pub async fn remove(&self, name: &str, pool: &Pool) -> Result<()> {
        let account = self.removable(name)?;
        let server = pool.start_apart(&self.launch(name)?, &Outfit::for_account()).await?;
        account::logout(&server).await?;
        server.stop().await;
        Accounts::remove(self.store, &account)
    }

    pub fn removable(&self, name: &str) -> Result<Named> {
        match self.find(name)? {
            account if account.is_shared() => Err(Error::AccountIsShared),
            // No other account may come into use unasked.
            account if self.is_in_use(&Accounts::read(self.store)?, &account) => {
                Err(Error::AccountInUse { name: account.name })
            }
            account => Ok(account),
        }
    }

    fn launch(&self, name: &str) -> Result<Launch> {
        Launch::new(
            self.store,
            self.codex,
            &Settings { account: Some(name.into()), ..self.settings.clone() },
        )
    }

    pub fn find(&self, name: &str) -> Result<Named> {
        Accounts::read(self.store)?.find(Some(name)).cloned()
    }

    pub fn is_locked(&self) -> Result<bool> {
        Ok(Policy::of(self.store, None)?.settings.contains_key(SETTING))
    }

    fn is_in_use(&self, all: &Accounts, account: &Named) -> bool {
        all.find(self.settings.account.as_deref()) == Ok(account)
    }

    fn require_free_choice(&self) -> Result<()> {
        if self.is_locked()? { Err(Error::LockedByPolicy { key: SETTING.into() }) } else { Ok(()) }
    }
}
