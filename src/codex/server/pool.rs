//! Every Codex process of this program.
//!
//! Each role has one current process. When that no longer fits (another binary, login or set of
//! overrides) a new one takes over, and the old one ends with its last lease. A thread holds a
//! lease, so no process is idle while any conversation has a thread in it.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use fs_err as fs;
use tokio::sync::{broadcast, watch};
use tracing::trace;

use super::launch::{Launch, feature_off};
use super::lease::Lease;
use super::messages::events::Undecoded;
use super::pipes::Connection;
use crate::error::{Error, Result};
use crate::sys::files::Stamp;
use crate::sys::observer::Observer;
use crate::sys::runtime;
use crate::sys::sync::next_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Contained,
    /// Contained too, for threads that search or draw, and for models that refuse the full shape.
    Side,
    Native,
    /// Only for the account, while none of the others can answer for it.
    Account,
}

/// How a role's process differs from the user's plain Codex.
pub struct Outfit {
    pub role: Role,
    pub overrides: Vec<String>,
    pub cwd: PathBuf,
    /// Notifications that it need not send.
    pub unwanted: &'static [&'static str],
}

pub struct Pool {
    /// By role. A slot is locked while its process starts.
    slots: [tokio::sync::Mutex<Option<Current>>; 4],
    /// Each running process holds a receiver, so this knows when none is left.
    stop: watch::Sender<()>,
    news: broadcast::Sender<News>,
}

/// A notification that belongs to no thread, with the login of the process that sent it.
pub type News = (Option<String>, Arc<Undecoded>);

impl Default for Pool {
    fn default() -> Self {
        Self {
            slots: Default::default(),
            stop: Default::default(),
            news: broadcast::Sender::new(64),
        }
    }
}

struct Current {
    server: Lease,
    launch: Launch,
    overrides: Vec<String>,
    /// Codex reads the login when it starts.
    login_file: Option<Stamp>,
}

impl Pool {
    /// Runs `work` with a pool of its own until it ends or is cancelled, then ends every Codex.
    pub fn run<T>(
        observer: &dyn Observer,
        work: impl AsyncFnOnce(&Arc<Self>) -> Result<T>,
    ) -> Result<T> {
        runtime::block_on(async {
            let pool = Arc::default();
            let outcome = runtime::until_cancelled(observer, work(&pool)).await;
            pool.stop().await;
            outcome
        })
    }

    /// The role's process, started if need be.
    pub async fn lease(&self, launch: &Launch, outfit: Outfit) -> Result<Lease> {
        let mut slot = self.slots[outfit.role as usize].lock().await;
        if let Some(current) =
            slot.as_ref().filter(|it| it.runs(launch) && it.overrides == outfit.overrides)
        {
            return Ok(current.server.clone());
        }
        *slot = None;
        let login_file = Stamp::of(&launch.login_file());
        let server = self.start_apart(launch, &outfit).await?;
        let (mut own, all, login) =
            (server.notifications(), self.news.clone(), launch.login.clone());
        tokio::spawn(async move {
            while let Some(event) = next_of(&mut own).await {
                let _ = all.send((login.clone(), event));
            }
        });
        *slot = Some(Current {
            server: server.clone(),
            launch: launch.clone(),
            overrides: outfit.overrides,
            login_file,
        });
        if outfit.role != Role::Account
            && let Ok(mut replaced) = self.slots[Role::Account as usize].try_lock()
        {
            *replaced = None;
        }
        Ok(server)
    }

    /// Any process that has read the login as it is now.
    pub async fn lease_for_account(&self, launch: &Launch) -> Result<Lease> {
        let login_file = Stamp::of(&launch.login_file());
        let answers = |current: &Current| current.runs(launch) && current.login_file == login_file;
        let running = self.slots.iter().find_map(|slot| {
            slot.try_lock().ok()?.as_ref().filter(|it| answers(it)).map(|it| it.server.clone())
        });
        if let Some(server) = running {
            return Ok(server);
        }
        self.slots[Role::Account as usize].lock().await.take_if(|current| !answers(current));
        self.lease(launch, Outfit::for_account()).await
    }

    /// A process that nobody shares, for work that changes the login or must read it afresh.
    pub async fn start_apart(&self, launch: &Launch, outfit: &Outfit) -> Result<Lease> {
        trace!("starting Codex: {:?}", outfit.role);
        let launch = &launch.with_overrides(&outfit.overrides);
        fs::create_dir_all(&outfit.cwd)?;
        let start = || async {
            let pipes = Connection::open(launch, &outfit.cwd, self.stop.subscribe())?;
            Lease::greet(pipes, launch.handshake_timeout, outfit.unwanted).await
        };
        // Codex 0.147 loses a race when several start at once on a new home.
        let lost_race = |error: &Error| matches!(error, Error::CodexExited { said: Some(said) } if said.contains("sqlite"));
        start.retry(ConstantBuilder::new().with_delay(Duration::ZERO)).when(lost_race).await
    }

    pub fn news(&self) -> broadcast::Receiver<News> {
        self.news.subscribe()
    }

    /// Whether new threads still go to this process.
    pub async fn is_current(&self, role: Role, server: &Lease) -> bool {
        self.slots[role as usize].lock().await.as_ref().is_some_and(|it| it.server.is(server))
    }

    /// Makes the role's next lease start a new process.
    pub async fn retire(&self, role: Role) {
        self.slots[role as usize].lock().await.take();
    }

    /// Retires the processes that nobody has had a lease of for `time`.
    pub async fn retire_idle(&self, time: Duration) {
        for slot in &self.slots {
            slot.lock().await.take_if(|current| current.server.has_been_alone_for(time));
        }
    }

    pub async fn retire_all(&self) {
        for slot in &self.slots {
            slot.lock().await.take();
        }
    }

    /// Ends every process, leased or not, and waits until they are gone.
    pub async fn stop(&self) {
        self.stop.send_replace(());
        self.stop.closed().await;
    }
}

impl Outfit {
    /// It needs no model catalog.
    pub fn for_account() -> Self {
        Self {
            role: Role::Account,
            // These would call out as soon as Codex starts.
            overrides: ["plugins", "apps"].map(feature_off).into(),
            // In the home folder Codex finds no project's configuration.
            cwd: dirs::home_dir().unwrap_or_else(env::temp_dir),
            unwanted: &[],
        }
    }
}

impl Current {
    fn runs(&self, launch: &Launch) -> bool {
        self.server.is_alive() && self.launch == *launch
    }
}
