//! What all requests share.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::sync::Notify;

use super::fetcher::Fetcher;
use crate::codex::contain::contained::Contained;
use crate::codex::contain::verdict;
use crate::codex::server::launch::Launch;
use crate::codex::server::login;
use crate::codex::server::messages::turn::TurnOptions;
use crate::codex::server::pool::Pool;
use crate::codex::server::preferences::Preferences;
use crate::codex::server::websockets::WebSockets;
use crate::config::in_force;
use crate::config::layer::Layer;
use crate::config::policy::Policy;
use crate::config::settings::Settings;
use crate::dsh::profile::Profile;
use crate::error::{Error, Result, Trouble};
use crate::inspect::bundle::NAME;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::sync::lock;
use crate::wire::call::Outbox;
use crate::wire::frames::PROTOCOL;
use crate::wire::model::Model;
use crate::wire::request::{Hello, StepRequest};

pub struct Bridge {
    pub store: Store,
    pub hello: Hello,
    pub outbox: Outbox,
    pub pool: Arc<Pool>,
    pub fetcher: Arc<Fetcher>,
    pub contained: Contained,
    pub side: Contained,
    pub websockets: WebSockets,
    /// Tells the housekeeper that the waiting threads have a login that is no longer good.
    pub login_lost: Notify,
    /// The login of the latest request. Held while Codex is asked, so that it is asked once.
    login: tokio::sync::Mutex<Option<String>>,
    /// The models that have refused to summarize their reasoning.
    without_summaries: Mutex<HashSet<String>>,
}

impl Bridge {
    pub fn new(hello: Hello, store: &Store, pool: &Arc<Pool>, outbox: &Outbox) -> Result<Self> {
        if hello.protocol != PROTOCOL {
            return Err(Error::OtherProtocol {
                theirs: hello.protocol.into(),
                ours: PROTOCOL.into(),
            });
        }
        Ok(Self {
            store: store.clone(),
            fetcher: Fetcher::new(store, &hello, outbox),
            hello,
            outbox: outbox.clone(),
            pool: pool.clone(),
            contained: Contained::new(store, pool, verdict::admit),
            login_lost: Notify::new(),
            login: Default::default(),
            without_summaries: Default::default(),
            side: Contained::new(store, pool, verdict::admit).in_own_shapes(),
            websockets: WebSockets::of(store),
        })
    }

    /// Read for every request, so that a change needs no restart and a policy binds at once.
    pub fn settings(&self) -> Result<Settings> {
        match &self.hello.config {
            Value::Object(row) => in_force::settings(&self.store, row),
            Value::Null => in_force::settings(&self.store, &Layer::new()),
            _ => Err(Error::RowNotMapping),
        }
    }

    /// That of the profile whose plugin started this sidecar.
    pub fn receipt(&self) -> Result<Option<Receipt>> {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        let own = self.hello.bundle.as_deref().and_then(real);
        let is_own =
            |it: &Receipt| own.is_some() && real(&Profile::of(it).package_dir(NAME)) == own;
        Ok(Receipt::all(&self.store)?.into_iter().find(is_own))
    }

    /// How to start Codex for a request made now. What belonged to another login is dropped.
    pub async fn launch(&self, settings: &Settings) -> Result<Launch> {
        if settings.command.is_none() {
            self.fetcher.require()?;
        }
        let mut launch = Launch::new(&self.store, &self.hello.codex, settings)?;
        let mut known = self.login.lock().await;
        launch.login = Some(login::identify(&self.store, &self.pool, &launch).await);
        let before = std::mem::replace(&mut *known, launch.login.clone());
        if before.is_some() && before != launch.login {
            self.forget_login().await;
            self.outbox.announce_models().await;
        }
        Ok(launch)
    }

    /// Codex reads the login when it starts, so after a change every thread needs a new process.
    pub async fn forget_login(&self) {
        self.pool.retire_all().await;
        self.login_lost.notify_one();
    }

    /// Passes a request's outcome on. After a refused login Codex is made to read it again, and after
    /// a broken connection to use HTTP.
    pub async fn learning_from<T>(&self, outcome: Result<T>) -> Result<T> {
        if let Err(error) = &outcome {
            self.websockets.note(error);
            if matches!(error, Error::Turn { trouble: Trouble::BadCredential, .. }) {
                self.forget_login().await;
            }
        }
        outcome
    }

    /// What a turn asks of `model`: the choices made in DSH, and else the user's Codex settings.
    pub fn turn_options(
        &self,
        request: &StepRequest,
        model: &Model,
        preferences: &Preferences,
        settings: &Settings,
    ) -> Result<TurnOptions> {
        let is_free = || Policy::of(&self.store, None).map(|it| !it.settings.contains_key("fast"));
        let fast = if request.fast.is_some() && is_free()? { request.fast } else { settings.fast };
        // DSH shows the summaries, which most models give only when asked.
        let summary = match lock(&self.without_summaries).contains(&model.id) {
            true => "none",
            false => preferences.summary.as_deref().unwrap_or("auto"),
        };
        Ok(TurnOptions {
            // Codex would otherwise keep the effort of the turn before.
            effort: request.effort.clone().or(model.default_effort.clone()),
            tier: preferences.tier_for(model, fast),
            summary: summary.into(),
        })
    }

    /// DSH repeats the step after this failure, and that attempt asks for no summary.
    pub fn note_refused_summary(&self, model: &str, outcome: &Result<()>) {
        if let Err(Error::Turn { trouble: Trouble::SummaryRefused, .. }) = outcome {
            lock(&self.without_summaries).insert(model.into());
        }
    }
}
