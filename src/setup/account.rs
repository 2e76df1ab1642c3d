//! Signing in and out and listing models, with the Codex and the settings of an installed profile.

use std::path::PathBuf;

use super::accounts::Roster;
use super::request::Request;
use crate::codex::contain::contained::Contained;
use crate::codex::contain::verdict;
use crate::codex::server::account;
use crate::codex::server::account::{Account, Prompt};
use crate::codex::server::launch::Launch;
use crate::codex::server::messages::requests::StartLogin;
use crate::codex::server::pool::{Outfit, Pool};
use crate::config::in_force;
use crate::config::settings::{LoginSettings, Settings};
use crate::dsh::profile::{DESKTOP, Profile};
use crate::error::{Error, Result};
use crate::inspect::target::Selection;
use crate::inspect::{row, seen};
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::files;
use crate::sys::observer::Observer;
use crate::wire::model::Model;

/// Codex as a profile's sidecar would start it.
pub struct Installed<'a> {
    store: &'a Store,
    settings: Settings,
    program: PathBuf,
}

impl<'a> Installed<'a> {
    /// `--codex` needs no install.
    pub fn find(request: &Request<'a>, selection: &Selection) -> Result<Self> {
        let Request { store, policy, .. } = request;
        let receipt = leading_receipt(store, selection)?;
        let row = receipt.as_ref().map(|it| row::row_config(&Profile::of(it)));
        let mut settings = in_force::settings(store, &row.unwrap_or_default())?;
        settings.proxy = policy.proxy.clone().or(request.typed_proxy.clone()).or(settings.proxy);
        let program = match (&request.choice, receipt) {
            (Some(CodexChoice::Path { path }), _) => {
                settings.command.take_if(|_| !policy.settings.contains_key("command"));
                path.clone()
            }
            (_, Some(receipt)) => receipt.codex,
            (_, None) => return Err(Error::NotInstalled),
        };
        Ok(Self { store, settings, program })
    }

    pub fn roster(&self) -> Roster<'_> {
        Roster { store: self.store, settings: &self.settings, codex: &self.program }
    }

    /// The same Codex, on the account of that name.
    pub fn on_account(&self, name: &str) -> Self {
        let settings = Settings { account: Some(name.into()), ..self.settings.clone() };
        Self { store: self.store, settings, program: self.program.clone() }
    }

    pub fn account(&self, observer: &dyn Observer) -> Result<Account> {
        Pool::run(observer, async |pool| {
            account::status(&pool.lease_for_account(&self.launch()?).await?).await
        })
    }

    /// `show` tells the user where to go. The account is `None` if Codex could not read it back.
    pub fn login(
        &self,
        method: StartLogin,
        show: impl FnOnce(&Prompt),
        observer: &dyn Observer,
    ) -> Result<Option<Account>> {
        Pool::run(observer, async |pool| {
            let server = pool.lease_for_account(&self.launch()?).await?;
            let mut login = account::start_login(&server, method).await?;
            login.prompt.as_ref().map(show);
            login.wait().await?;
            seen::forget_account(self.store);
            // Codex announces a login before it has read it in.
            Ok(account::status(&pool.start_apart(&self.launch()?, &Outfit::for_account()).await?)
                .await
                .ok())
        })
    }

    pub fn logout(&self, observer: &dyn Observer) -> Result<()> {
        seen::forget_account(self.store);
        Pool::run(observer, async |pool| {
            account::logout(&pool.lease_for_account(&self.launch()?).await?).await
        })
    }

    /// Asks Codex now. The default comes first.
    pub fn models(&self, observer: &dyn Observer) -> Result<Vec<Model>> {
        Pool::run(observer, async |pool| {
            let listing =
                Contained::new(self.store, pool, verdict::admit).discover(&self.launch()?).await?;
            let mut models = listing.offer.listed(&self.settings);
            models.retain(|model| !model.hidden);
            Ok(models)
        })
    }

    /// Codex is started only where the files cannot tell: for a login in the system's keyring, or one
    /// that the settings may not accept.
    pub fn needs_login(&self, observer: &dyn Observer) -> bool {
        let Ok(launch) = self.launch() else { return false };
        let text = files::read_text(&launch.home().join("config.toml")).ok().flatten();
        let config: toml::Table = text.unwrap_or_default().parse().unwrap_or_default();
        let configured = |key: &str| config.get(key).and_then(|it| it.as_str());
        let provider = self.settings.model_provider.as_deref().or(configured("model_provider"));
        let files_tell = configured("cli_auth_credentials_store").is_none_or(|it| it == "file")
            && self.settings.login == LoginSettings::default();
        match provider {
            Some(id) if id != "openai" => false,
            _ if files_tell => !launch.login_file().exists(),
            _ => self.account(observer).is_ok_and(|it| it.needs_login()),
        }
    }

    fn launch(&self) -> Result<Launch> {
        Launch::new(self.store, &self.program, &self.settings)
    }
}

/// Of several profiles, `desktop` counts, else the one installed last.
pub fn leading_receipt(store: &Store, selection: &Selection) -> Result<Option<Receipt>> {
    let receipts = selection.receipts(store)?.into_iter();
    Ok(receipts.max_by_key(|it| (it.profile == DESKTOP, it.installed_at)))
}
