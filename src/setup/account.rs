//! Signing in and out and listing models, with the Codex and the settings of an installed profile.

use std::path::Path;

use super::request::Request;
use crate::codex::contain::contained::Contained;
use crate::codex::contain::verdict;
use crate::codex::server::account::{Account, Prompt};
use crate::codex::server::launch::Launch;
use crate::codex::server::messages::requests::StartLogin;
use crate::codex::server::pool::{Outfit, Pool};
use crate::codex::server::{account, models};
use crate::config::in_force;
use crate::config::settings::Settings;
use crate::dsh::profile::{DESKTOP, Profile};
use crate::error::{Error, Result};
use crate::inspect::row;
use crate::inspect::target::Selection;
use crate::store::paths::Store;
use crate::store::receipt::CodexChoice;
use crate::sys::observer::Observer;
use crate::wire::model::Model;

/// Codex as a profile's sidecar would start it.
pub struct Installed<'a> {
    store: &'a Store,
    settings: Settings,
    launch: Launch,
}

impl<'a> Installed<'a> {
    /// Of several profiles, `desktop` counts, else the one installed last. `--codex` needs none.
    pub fn find(request: &Request<'a>, selection: &Selection) -> Result<Self> {
        let Request { store, policy, .. } = request;
        let receipts = selection.receipts(store)?.into_iter();
        let receipt = receipts.max_by_key(|it| (it.profile == DESKTOP, it.installed_at));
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
        Ok(Self { store, launch: Launch::new(&program, &settings)?, settings })
    }

    /// `show` tells the user where to go. The account is `None` if Codex could not read it back.
    pub fn login(
        &self,
        method: StartLogin,
        show: impl FnOnce(&Prompt),
        observer: &dyn Observer,
    ) -> Result<Option<Account>> {
        Pool::run(observer, async |pool| {
            let server = pool.lease_for_account(&self.launch).await?;
            let mut login = account::start_login(&server, method).await?;
            login.prompt.as_ref().map(show);
            login.wait().await?;
            // Codex announces a login before it has read it in.
            Ok(account::status(&pool.start_apart(&self.launch, &Outfit::for_account()).await?)
                .await
                .ok())
        })
    }

    pub fn logout(&self, observer: &dyn Observer) -> Result<()> {
        Pool::run(observer, async |pool| {
            account::logout(&pool.lease_for_account(&self.launch).await?).await
        })
    }

    /// Asks Codex now. The default comes first.
    pub fn models(&self, observer: &dyn Observer) -> Result<Vec<Model>> {
        Pool::run(observer, async |pool| {
            let listing =
                Contained::new(self.store, pool, verdict::admit).discover(&self.launch).await?;
            let mut models = models::apply_settings(&listing.models, &self.settings);
            models.retain(|model| !model.hidden);
            Ok(models)
        })
    }

    /// False when files show that Codex has a login or another provider. Starts nothing, so it
    /// cannot see a login in the system's keyring.
    pub fn may_need_login(&self) -> bool {
        let home = self.launch.home();
        let provider = self.settings.model_provider.clone().or_else(|| configured_provider(&home));
        !self.launch.login_file().exists() && provider.is_none_or(|id| id == "openai")
    }
}

fn configured_provider(home: &Path) -> Option<String> {
    let config: toml::Table =
        std::fs::read_to_string(home.join("config.toml")).ok()?.parse().ok()?;
    config.get("model_provider")?.as_str().map(str::to_owned)
}
