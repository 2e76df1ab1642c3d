//! A handle of one `codex app-server`, which has many threads.
//!
//! The process ends when its last lease is dropped: first its stdin closes, which lets it end its
//! own children, and after the grace time its tree is killed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::sync::{OnceCell, broadcast};

use super::messages::events::Undecoded;
use super::messages::requests::{
    Capabilities, ClientInfo, GetAccountResponse, Initialize, ReadAccount, Request,
};
use super::pipes::Connection;
use super::router::Router;
use crate::error::{Error, Result};
use crate::sys::release::VERSION;
use crate::sys::sync::lock;

/// Goes upstream as the `originator` header.
const CLIENT_NAME: &str = "dsh_codex_setup";

#[derive(Clone)]
pub struct Lease(Arc<Process>);

struct Process {
    pipes: Connection,
    timeout: Duration,
    version: String,
    home: PathBuf,
    login: OnceCell<Option<GetAccountResponse>>,
    admitted: OnceCell<()>,
    last_released: Mutex<Instant>,
}

impl Lease {
    /// Shakes hands with a new process. It will not send the notifications named in `unwanted`.
    pub async fn greet(
        pipes: Connection,
        timeout: Duration,
        unwanted: &'static [&'static str],
    ) -> Result<Self> {
        let greeting = Initialize {
            client_info: ClientInfo { name: CLIENT_NAME, version: VERSION },
            capabilities: Capabilities {
                experimental_api: true,
                opt_out_notification_methods: unwanted,
            },
        };
        let reply = pipes.request(greeting, timeout).await?;
        pipes.send(&json!({"method": "initialized"}));
        Ok(Self(Arc::new(Process {
            pipes,
            timeout,
            version: reply.user_agent.split(['/', ' ']).nth(1).unwrap_or_default().into(),
            home: reply.codex_home,
            login: OnceCell::new(),
            admitted: OnceCell::new(),
            last_released: Instant::now().into(),
        })))
    }

    /// Codex's own version.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// The `CODEX_HOME` in use.
    pub fn home(&self) -> &Path {
        &self.0.home
    }

    /// Whether both are leases of one process.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn is_alive(&self) -> bool {
        self.router().is_open()
    }

    /// Waits until the process is gone, and says how it went.
    pub async fn ended(&self) -> Error {
        self.router().closed().await;
        self.router().why_cut_off()
    }

    /// Whether this has been the only lease for as long as `time`.
    pub fn has_been_alone_for(&self, time: Duration) -> bool {
        Arc::strong_count(&self.0) == 1 && lock(&self.0.last_released).elapsed() >= time
    }

    /// Sends a request and waits for its reply, for the handshake timeout at most.
    pub async fn request<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.0.pipes.request(request, self.0.timeout).await
    }

    /// Signed out, Codex would send the prompt anyway and then report a connection problem.
    pub async fn require_login(&self) -> Result<()> {
        match self.login().await {
            Some(GetAccountResponse { account: None, requires_openai_auth: true }) => {
                Err(Error::SignedOut)
            }
            _ => Ok(()),
        }
    }

    /// The login that this process began with. With ChatGPT this may call the backend and fail.
    pub async fn login(&self) -> Option<&GetAccountResponse> {
        let read = async || {
            let request = ReadAccount { refresh_token: false };
            self.0.pipes.request(request, Duration::from_secs(2)).await.ok()
        };
        self.0.login.get_or_init(read).await.as_ref()
    }

    /// Awaits `check` until it has passed once for this process. Only a new one can be a new binary.
    pub async fn admit_once(&self, check: impl Future<Output = Result<()>>) -> Result<()> {
        self.0.admitted.get_or_try_init(|| check).await.copied()
    }

    /// Notifications that belong to no thread, such as those about the account.
    pub fn notifications(&self) -> broadcast::Receiver<Arc<Undecoded>> {
        self.router().notifications()
    }

    /// Ends the process, whoever else holds it, and waits until it is gone.
    pub async fn stop(&self) {
        self.0.pipes.stop().await;
    }

    pub(super) fn pipes(&self) -> &Connection {
        &self.0.pipes
    }

    pub(super) fn router(&self) -> &Router {
        &self.0.pipes.router
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        *lock(&self.0.last_released) = Instant::now();
    }
}
