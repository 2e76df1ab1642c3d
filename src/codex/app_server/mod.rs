//! A client of `codex app-server`: JSON lines on stdio, many threads in one process.
//!
//! The process ends when its last handle is dropped: first its stdin closes, which lets it end its
//! own children, and after the grace time its tree is killed.

mod process;
mod router;
mod thread;

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::{OnceCell, broadcast, mpsc};

pub use self::process::stop_all;
use self::router::Router;
pub use self::router::{Event, FRAME_LIMIT};
pub use self::thread::{Brake, Thread};
use super::launch::Launch;
use crate::error::{Error, Exit};

/// Goes upstream as the `originator` header.
const CLIENT_NAME: &str = "dsh_codex_setup";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ServerError {
    /// The program could not be run, or could not do its first job.
    Start(String),
    /// The process is gone; holds the last that it printed.
    Exited(String),
    TimedOut(String),
    /// Codex answered a request with an error.
    Refused(String),
    /// A message was past [`FRAME_LIMIT`], or a thread's events were not being read.
    Overflow,
    SignedOut,
    /// The containment probe saw this Codex do what the text says.
    Uncontained(String),
    /// An administrator has fixed this setting of Codex's at a value that we cannot work with.
    Managed(String),
}

#[derive(Clone)]
pub struct AppServer {
    router: Arc<Router>,
    stdin: mpsc::UnboundedSender<Vec<u8>>,
    timeout: Duration,
    version: Arc<str>,
    home: Arc<Path>,
    login_checked: Arc<OnceCell<()>>,
}

impl AppServer {
    /// Starts Codex and shakes hands. It will not send the notifications named in `unwanted`.
    pub async fn start(
        launch: &Launch,
        cwd: &Path,
        unwanted: &[&str],
    ) -> Result<Self, ServerError> {
        for _ in 0..3 {
            match Self::start_once(launch, cwd, unwanted).await {
                // Codex 0.147 loses a race when several start at once on a new home.
                Err(ServerError::Exited(said)) if said.contains("sqlite") => {}
                outcome => return outcome,
            }
        }
        Self::start_once(launch, cwd, unwanted).await
    }

    async fn start_once(
        launch: &Launch,
        cwd: &Path,
        unwanted: &[&str],
    ) -> Result<Self, ServerError> {
        let (router, stdin) = process::spawn(launch, cwd)?;
        let mut server = Self {
            router,
            stdin,
            timeout: launch.handshake_timeout,
            version: "".into(),
            home: cwd.into(),
            login_checked: Arc::default(),
        };
        let greeting = json!({
            "clientInfo": {"name": CLIENT_NAME, "version": crate::VERSION},
            "capabilities": {"experimentalApi": true, "optOutNotificationMethods": unwanted},
        });
        let reply = server.request("initialize", greeting).await?;
        let user_agent = reply["userAgent"].as_str().unwrap_or_default();
        server.version = user_agent.split(['/', ' ']).nth(1).unwrap_or_default().into();
        server.home = Path::new(reply["codexHome"].as_str().unwrap_or_default()).into();
        server.send(&json!({"method": "initialized"}));
        Ok(server)
    }

    /// Codex's own version.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The `CODEX_HOME` in use.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Whether both handles are to the same process.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.router, &other.router)
    }

    pub fn is_alive(&self) -> bool {
        self.router.is_open()
    }

    /// Whether both are handles of one process.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.router, &other.router)
    }

    /// Sends a request and waits for its result, for the handshake timeout at most.
    pub async fn request(
        &self,
        method: &str,
        params: impl Serialize,
    ) -> Result<Value, ServerError> {
        #[derive(Serialize)]
        struct Request<'a, P> {
            id: u64,
            method: &'a str,
            params: P,
        }
        let mut reply = self.router.expect_reply()?;
        self.send(&Request { id: reply.id, method, params });
        tokio::time::timeout(self.timeout, reply.receive())
            .await
            .map_err(|_| ServerError::TimedOut(method.to_owned()))?
    }

    /// Signed out, Codex would send the prompt anyway and then report a connection problem.
    pub async fn require_login(&self) -> Result<(), ServerError> {
        let check = async || {
            // With a ChatGPT login this may call the backend and fail. Only a clear "no" counts.
            let reading = self.request("account/read", json!({}));
            match tokio::time::timeout(Duration::from_secs(2), reading).await {
                Ok(Ok(status))
                    if status["account"].is_null() && status["requiresOpenaiAuth"] == true =>
                {
                    Err(ServerError::SignedOut)
                }
                _ => Ok(()),
            }
        };
        self.login_checked.get_or_try_init(check).await.copied()
    }

    /// Notifications that belong to no thread, such as those about the account.
    pub fn notifications(&self) -> broadcast::Receiver<Arc<Event>> {
        self.router.notifications()
    }

    /// Ends the process, whoever else holds it, and waits until it is gone.
    pub async fn stop(&self) {
        self.router.close(String::new());
        self.stdin.closed().await;
    }

    fn send(&self, message: &impl Serialize) {
        // A dead process is reported by the router, to everyone who waits on it.
        let _ = self.stdin.send(router::frame(message));
    }
}

impl fmt::Display for ServerError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(cause) => write!(out, "could not start Codex: {cause}"),
            Self::Exited(said) if said.is_empty() => write!(out, "Codex stopped unexpectedly"),
            Self::Exited(said) => write!(out, "Codex stopped unexpectedly: {said}"),
            Self::TimedOut(method) => write!(out, "Codex did not answer `{method}` in time"),
            Self::Refused(reason) => write!(out, "Codex refused the request: {reason}"),
            Self::Overflow => write!(out, "Codex sent more than {} MiB at once", FRAME_LIMIT >> 20),
            Self::SignedOut => write!(out, "Codex is not signed in"),
            Self::Uncontained(what) => {
                write!(out, "this Codex is refused: in the containment probe it {what}")
            }
            Self::Managed(setting) => write!(
                out,
                "Codex's managed configuration sets `{setting}` so that this provider cannot run safely"
            ),
        }
    }
}

impl From<ServerError> for Error {
    fn from(error: ServerError) -> Self {
        let (exit, hint) = match error {
            ServerError::SignedOut => (Exit::Unexpected, "run `dsh-codex-setup login`"),
            ServerError::Uncontained(_) => (
                Exit::Usage,
                "run `dsh-codex-setup --codex-version default`, and remove any `command` setting",
            ),
            ServerError::Managed(_) => (Exit::Usage, "ask your administrator to change it"),
            _ => (Exit::Unexpected, "run `dsh-codex-setup doctor`"),
        };
        Self::new(exit, error.to_string()).hint(hint)
    }
}
