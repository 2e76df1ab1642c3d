//! The sidecar that the plugin starts: DSH's requests in, Codex's turns out.

mod chunks;
mod control;
mod failure;
#[cfg(test)]
mod fuzz;
mod history;
mod models;
pub mod protocol;
mod relay;
mod request;
mod serve;
mod session;
mod updates;
mod warm;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use self::failure::{Code, Failure};
use self::protocol::{Call, Outbox, decode};
use self::relay::Relay;
use self::session::Session;
use crate::codex::contained::Contained;
use crate::codex::launch::Launch;
use crate::codex::login;
use crate::error::{Error, Exit, Result};
use crate::store::Store;
use crate::store::log::Log;
use crate::store::settings::{self, Layer, Settings};

/// How long a Codex with no thread stays running, unless `sessionIdleTimeoutMs` is shorter.
const IDLE_PROCESS_LIFE: Duration = Duration::from_secs(600);

/// Serves the plugin on stdio until stdin closes.
pub fn run() -> Result<()> {
    // A request whose task had panicked would never be answered; a dead sidecar is restarted.
    std::panic::set_hook(Box::new(|panic| {
        if let (Ok(store), Some(place)) = (Store::locate(), panic.location()) {
            Log::new(&store).write(&format!("panic at {place}"));
        }
        std::process::exit(Exit::Unexpected as i32);
    }));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Error::caused(Exit::Unexpected, "could not start the sidecar", &error))?;
    runtime.block_on(serve::serve(Store::locate()?));
    // A read of stdin may still be blocking one of its threads.
    runtime.shutdown_background();
    Ok(())
}

/// The plugin's first request.
#[derive(Deserialize)]
struct Hello {
    protocol: u32,
    /// The Codex that the installer chose for this profile.
    codex: PathBuf,
    /// The `config` of our row in DSH.
    config: Value,
}

/// What all requests share.
struct Bridge {
    store: Store,
    hello: Hello,
    outbox: Outbox,
    log: Log,
    contained: Contained,
    /// The login of the latest request. Held while Codex is asked, so that it is asked once.
    login: tokio::sync::Mutex<Option<String>>,
    session: Session,
    accounts: control::Accounts,
    relay: Relay,
}

impl Bridge {
    fn new(hello: Hello, store: &Store, outbox: &Outbox) -> Result<Arc<Self>, Failure> {
        if hello.protocol != protocol::VERSION {
            let (theirs, ours) = (hello.protocol, protocol::VERSION);
            let cause = format!(
                "The plugin speaks protocol {theirs} and its sidecar {ours}, so restart DSH"
            );
            return Err(Failure::new(Code::CodexUnavailable, cause));
        }
        let log = Log::new(store);
        log.write(&format!("sidecar {} started", crate::VERSION));
        Ok(Arc::new(Self {
            store: store.clone(),
            hello,
            outbox: outbox.clone(),
            log,
            contained: Contained::new(store),
            login: Default::default(),
            session: Session::default(),
            accounts: control::Accounts::default(),
            relay: Relay::default(),
        }))
    }

    async fn handle(self: Arc<Self>, call: Call, method: String, params: Box<RawValue>) {
        let outcome = self.dispatch(&call, &method, params).await;
        if let Err(failure) = &outcome {
            self.log.write(&format!("request {} ({method}) failed: {:?}", call.id, failure.code));
        }
        self.outbox.conclude(call.id, outcome).await;
    }

    async fn dispatch(
        self: &Arc<Self>,
        call: &Call,
        method: &str,
        params: Box<RawValue>,
    ) -> Result<Value, Failure> {
        if let Some(name) = method.strip_prefix("control.") {
            return control::dispatch(self, name, &params).await;
        }
        match method {
            "settings" => {
                Ok(json!(Settings { env: Default::default(), proxy: None, ..self.settings()? }))
            }
            "models" => self.list_models(decode(&params)?).await,
            "update.status" => self.update_status(),
            "update.check" => self.check_for_update().await,
            "update.apply" => self.apply_update().await,
            "session.step" => {
                let request = decode(&params)?;
                drop(params);
                session::step(self, call, request).await.map(|()| Value::Null)
            }
            "relay.step" => {
                let (request, relay) = (decode(&params)?, decode(&params)?);
                drop(params);
                relay::step(self, call, request, relay).await.map(|()| Value::Null)
            }
            "relay.record" => Ok(json!(self.relay.record(call, decode(&params)?).await)),
            "relay.level" => {
                self.relay.set_level(decode(&params)?);
                Ok(Value::Null)
            }
            "relay.end" => {
                self.relay.end(&decode(&params)?);
                Ok(Value::Null)
            }
            _ => Err(Failure::new(
                Code::InvalidRequest,
                format!("The sidecar has no method `{method}`."),
            )),
        }
    }

    /// Read for every request, so that a change needs no restart and a policy binds at once.
    fn settings(&self) -> Result<Settings, Failure> {
        let row = match &self.hello.config {
            Value::Object(row) => row,
            Value::Null => &Layer::new(),
            _ => {
                return Err(Failure::new(
                    Code::InvalidSettings,
                    "The `config` of row `dsh-codex` is not a mapping",
                ));
            }
        };
        Ok(settings::load(&self.store, row)?)
    }

    /// How to start Codex for a request made now. What belonged to another login is dropped.
    async fn launch(&self, settings: &Settings) -> Result<Launch, Failure> {
        let mut launch = Launch::new(&self.hello.codex, settings)?;
        let mut known = self.login.lock().await;
        launch.login = Some(login::identify(&self.store, &launch).await);
        let before = std::mem::replace(&mut *known, launch.login.clone());
        if before.is_some() && before != launch.login {
            self.forget_login().await;
            self.outbox.announce("models").await;
        }
        Ok(launch)
    }

    /// Ends the turn that `step` left waiting, after the user has cancelled it.
    fn release(&self, step: u64) {
        self.session.release(step);
        self.relay.release(step);
    }

    /// Codex reads the login when it starts, so after a change every thread needs a new process.
    async fn forget_login(&self) {
        self.session.clear();
        self.contained.retire().await;
        self.relay.retire().await;
    }

    /// Frees idle threads and processes, for as long as the sidecar runs.
    async fn keep_house(self: Arc<Self>) {
        loop {
            let settings = self.settings().unwrap_or_default();
            let limit = settings.session_idle_timeout().min(IDLE_PROCESS_LIFE);
            if !self.session.sweep(&settings) {
                self.contained.retire_if_idle_for(limit).await;
            }
            self.relay.sweep(&settings, limit).await;
            tokio::time::sleep((limit / 10).max(Duration::from_millis(100))).await;
        }
    }
}

/// No holder of our locks can leave the value half changed, so poisoning means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
