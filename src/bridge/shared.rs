//! What all requests share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;
use tokio::sync::Notify;

use crate::codex::contain::contained::Contained;
use crate::codex::contain::verdict;
use crate::codex::server::launch::Launch;
use crate::codex::server::login;
use crate::codex::server::pool::Pool;
use crate::config::in_force;
use crate::config::layer::Layer;
use crate::config::settings::{Settings, Transport};
use crate::error::{Error, Result, Trouble};
use crate::store::paths::Store;
use crate::wire::call::Outbox;
use crate::wire::frames::PROTOCOL;
use crate::wire::request::Hello;

pub struct Bridge {
    pub store: Store,
    pub hello: Hello,
    pub outbox: Outbox,
    pub pool: Arc<Pool>,
    pub contained: Contained,
    /// Tells the housekeeper that the waiting threads have a login that is no longer good.
    pub login_lost: Notify,
    /// The login of the latest request. Held while Codex is asked, so that it is asked once.
    login: tokio::sync::Mutex<Option<String>>,
    /// Codex would fall back to HTTP after its own retries, which the session route leaves to DSH.
    connection_has_failed: AtomicBool,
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
            hello,
            outbox: outbox.clone(),
            pool: pool.clone(),
            contained: Contained::new(store, pool, verdict::admit),
            login_lost: Notify::new(),
            login: Default::default(),
            connection_has_failed: false.into(),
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

    /// How to start Codex for a request made now. What belonged to another login is dropped.
    pub async fn launch(&self, settings: &Settings) -> Result<Launch> {
        let mut launch = Launch::new(&self.hello.codex, settings)?;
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

    /// Passes a step's outcome on. After a refused login, Codex is made to read it again.
    pub async fn minding_the_login(&self, outcome: Result<()>) -> Result<()> {
        if let Err(Error::Turn { trouble: Trouble::BadCredential, .. }) = outcome {
            self.forget_login().await;
        }
        outcome
    }

    pub fn needs_http(&self, settings: &Settings) -> bool {
        settings.transport == Transport::Http || self.connection_has_failed.load(Ordering::Relaxed)
    }

    pub fn note_failed_connection(&self) {
        self.connection_has_failed.store(true, Ordering::Relaxed);
    }
}
