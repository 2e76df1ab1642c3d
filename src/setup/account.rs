//! Signing in and out and listing models, with the Codex and the settings of an installed profile.

use std::path::Path;
use std::time::Duration;

use super::{Observer, Request, codex_choice, defaults};
use crate::codex::account::{self, Account, Method, Prompt};
use crate::codex::app_server::{self, ServerError};
use crate::codex::contained::Contained;
use crate::codex::launch::Launch;
use crate::codex::models::{self, Model};
use crate::dsh::profile::{DESKTOP, Profile};
use crate::error::{Error, Exit, Result};
use crate::store::Store;
use crate::store::policy::Policy;
use crate::store::settings::{self, Layer, Settings};

const CANCEL_POLL: Duration = Duration::from_millis(50);

/// Codex as a profile's sidecar would start it.
pub struct Installed<'a> {
    store: &'a Store,
    settings: Settings,
    launch: Launch,
}

impl<'a> Installed<'a> {
    /// Of several profiles, `desktop` counts, else the one installed last. `--codex` needs none.
    pub fn find(store: &'a Store, request: &Request) -> Result<Self> {
        let policy = Policy::of(store, request.policy.as_deref())?;
        let receipts = super::status::receipts(store, request)?.into_iter();
        let receipt = receipts.max_by_key(|it| (it.profile == DESKTOP, it.installed_at));
        let row = receipt.as_ref().map(|it| defaults::row_config(&Profile::of(it)));
        let mut settings = settings::load(store, &row.unwrap_or_default())?;
        let request = request.clone().under(&policy);
        if let Some(proxy) = request.proxy {
            let layer = Layer::from_iter([("proxy".to_owned(), proxy.into())]);
            settings.proxy = settings::validate("`--proxy`", &layer)?.proxy;
        }
        let program = match (&request.codex, receipt) {
            (Some(path), _) => {
                settings.command.take_if(|_| !policy.settings.contains_key("command"));
                codex_choice::executable_at(path)?
            }
            (None, Some(receipt)) => receipt.codex,
            (None, None) => {
                return Err(Error::new(Exit::NotInstalled, "the plugin is not installed")
                    .hint("run `dsh-codex-setup` first; it also fetches Codex"));
            }
        };
        Ok(Self { store, launch: Launch::new(&program, &settings)?, settings })
    }

    /// `show` tells the user where to go. The account is `None` if Codex could not read it back.
    pub fn login(
        &self,
        method: Method,
        show: impl FnOnce(&Prompt),
        observer: &dyn Observer,
    ) -> Result<Option<Account>> {
        block_on(observer, async {
            let server = account::server(&self.launch).await?;
            let mut login = account::start_login(&server, method).await.map_err(login_failed)?;
            login.prompt.as_ref().map(show);
            login.wait().await.map_err(login_failed)?;
            // Codex announces a login before it has read it in.
            Ok(account::status(&account::server(&self.launch).await?).await.ok())
        })
    }

    pub fn logout(&self, observer: &dyn Observer) -> Result<()> {
        block_on(observer, async {
            account::logout(&account::server(&self.launch).await?).await?;
            Ok(())
        })
    }

    /// Asks Codex now. The default comes first.
    pub fn models(&self, observer: &dyn Observer) -> Result<Vec<Model>> {
        block_on(observer, async {
            let listing = Contained::new(self.store).discover(&self.launch).await?;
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
        !account::login_file(&self.launch).exists() && provider.is_none_or(|id| id == "openai")
    }
}

/// Runs `work` until it ends or the observer cancels it, then ends every Codex that it started.
pub(super) fn block_on<T>(
    observer: &dyn Observer,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Error::caused(Exit::Unexpected, "could not start Codex", &error))?;
    let cancelled = async {
        while !observer.cancelled() {
            tokio::time::sleep(CANCEL_POLL).await;
        }
    };
    let outcome = runtime.block_on(async {
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = cancelled => Err(Error::cancelled()),
        };
        app_server::stop_all().await;
        outcome
    });
    // Dropping it would wait for a name lookup that hangs.
    runtime.shutdown_background();
    outcome
}

fn login_failed(error: ServerError) -> Error {
    let ServerError::Refused(cause) = error else { return error.into() };
    let message = format!("could not sign in: {cause}");
    if cause.contains("error sending request") {
        Error::new(Exit::Network, message)
            .hint("check the connection, or name a proxy with `--proxy URL`")
    } else {
        Error::new(Exit::Unexpected, message)
            .hint("try again; `dsh-codex-setup login --help` lists the other ways to sign in")
    }
}

fn configured_provider(home: &Path) -> Option<String> {
    let config: toml::Table =
        std::fs::read_to_string(home.join("config.toml")).ok()?.parse().ok()?;
    config.get("model_provider")?.as_str().map(str::to_owned)
}
