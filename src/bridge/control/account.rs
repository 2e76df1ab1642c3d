//! The account and its quota, and signing in and out.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;

use crate::bridge::shared::Bridge;
use crate::codex::server::account::{Account, Login, Prompt};
use crate::codex::server::lease::Lease;
use crate::codex::server::messages::events::{Event, Notice};
use crate::codex::server::messages::requests::{RateLimits, StartLogin};
use crate::codex::server::pool::{News, Outfit};
use crate::codex::server::quota::Quota;
use crate::codex::server::{account, quota};
use crate::error::{Error, Result};
use crate::inspect::seen;
use crate::store::paths::Store;
use crate::sys::sync::{lock, next_of};
use crate::wire::failure::Failure;

/// Responses keep a look current, except for what is used or bought elsewhere.
const LOOK_LIFE: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Watcher {
    /// Held while looking, so that callers can share one look.
    latest: tokio::sync::Mutex<Option<Look>>,
    signing_in: Mutex<SigningIn>,
}

struct Look {
    began: Instant,
    login: Option<String>,
    found: Result<(Account, Result<Quota>)>,
}

#[derive(Default, Deserialize)]
pub struct Freshness {
    /// The last look will do, with what responses have brought since.
    #[serde(default)]
    recent: bool,
}

#[derive(Clone, Default)]
enum SigningIn {
    #[default]
    No,
    Waiting(Prompt, Lease),
    Failed(Error),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    identity: Account,
    #[serde(flatten)]
    quota: quota::Summary,
    quota_failure: Option<Failure>,
    login: Option<Prompt>,
    login_failure: Option<Failure>,
}

impl Look {
    /// It costs no request: a running Codex has been asked for its login already.
    async fn without_quota(bridge: &Bridge) -> Option<Self> {
        let launch = bridge.launch(&bridge.settings().ok()?).await.ok()?;
        let identity =
            bridge.pool.lease_for_account(&launch).await.ok()?.login().await?.clone().into();
        Some(Self {
            began: Instant::now(),
            login: launch.login,
            found: Ok((identity, Ok(Quota::default()))),
        })
    }

    fn take_in(&mut self, store: &Store, sender: &Option<String>, news: RateLimits) {
        if let Ok((identity, Ok(quota))) = &mut self.found
            && self.login == *sender
        {
            quota.merge(news);
            note(store, identity, quota);
        }
    }
}

impl View {
    fn of(identity: Account, quota: Result<Quota>) -> Self {
        let quota_failure = quota.clone().err().map(Failure::from);
        Self {
            identity,
            quota: quota.unwrap_or_default().summary(),
            quota_failure,
            login: None,
            login_failure: None,
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
pub enum LoginRequest {
    Browser,
    Device,
}

impl Watcher {
    pub async fn view(&self, bridge: &Bridge, freshness: Freshness) -> Result<View> {
        let signing_in = lock(&self.signing_in).clone();
        let failure = match signing_in {
            SigningIn::Waiting(prompt, _) => {
                return Ok(View {
                    login: Some(prompt),
                    ..View::of(Account::SignedOut, Ok(Quota::default()))
                });
            }
            SigningIn::Failed(error) => Some(error.into()),
            SigningIn::No => None,
        };
        let view = self.look(bridge, freshness).await?;
        if view.identity.needs_login() {
            return Ok(View { login_failure: failure, ..view });
        }
        if failure.is_some() {
            *lock(&self.signing_in) = SigningIn::No;
        }
        Ok(view)
    }

    pub async fn start_login(
        self: &Arc<Self>,
        bridge: &Bridge,
        request: LoginRequest,
    ) -> Result<View> {
        self.cancel_login().await;
        let method = match request {
            LoginRequest::Browser => StartLogin::Browser,
            LoginRequest::Device => StartLogin::DeviceCode,
        };
        let server = start_apart(bridge).await?;
        let login = account::start_login(&server, method).await?;
        if let Some(prompt) = login.prompt.clone() {
            *lock(&self.signing_in) = SigningIn::Waiting(prompt, server);
            tokio::spawn(self.clone().follow(login));
        }
        self.view(bridge, Freshness::default()).await
    }

    /// Ending its Codex ends the login and frees the port that a browser would return to.
    pub async fn cancel_login(&self) {
        let before = std::mem::take(&mut *lock(&self.signing_in));
        if let SigningIn::Waiting(_, server) = before {
            server.stop().await;
        }
    }

    pub async fn logout(&self, bridge: &Bridge) -> Result<View> {
        account::logout(&start_apart(bridge).await?).await?;
        self.view(bridge, Freshness::default()).await
    }

    /// Takes in the quota that each response brings, for as long as the sidecar runs.
    pub async fn follow_quota(
        self: Arc<Self>,
        bridge: Arc<Bridge>,
        mut news: broadcast::Receiver<News>,
    ) {
        // Without a page nobody looks, and `status` gets only what the responses have brought.
        let mut heard = None;
        while let Some((sender, event)) = next_of(&mut news).await {
            let Ok(Event::Notice(Notice::QuotaUpdated(update))) = event.decode() else { continue };
            if let Some(look) = &mut *self.latest.lock().await {
                look.take_in(&bridge.store, &sender, update.rate_limits);
                continue;
            }
            if heard.as_ref().is_none_or(|it: &Look| it.login != sender) {
                heard = Look::without_quota(&bridge).await;
            }
            if let Some(look) = &mut heard {
                look.take_in(&bridge.store, &sender, update.rate_limits);
            }
        }
    }

    /// A refused request may mean a limit or a lost login that no response has told of.
    pub fn doubt(&self) {
        // A look that is under way is new enough.
        if let Ok(mut latest) = self.latest.try_lock() {
            *latest = None;
        }
    }

    async fn look(&self, bridge: &Bridge, Freshness { recent }: Freshness) -> Result<View> {
        let asked = Instant::now();
        let launch = bridge.launch(&bridge.settings()?).await?;
        let mut latest = self.latest.lock().await;
        let is_current = |look: &Look| {
            let is_whole =
                matches!(&look.found, Ok((_, Ok(quota))) if quota.summary().stop.is_none());
            look.login == launch.login
                && (look.began > asked || (recent && is_whole && look.began.elapsed() < LOOK_LIFE))
        };
        let look = match latest.take().filter(is_current) {
            Some(look) => look,
            None => {
                let began = Instant::now();
                let server = bridge.pool.lease_for_account(&launch).await?;
                Look { began, login: launch.login, found: account::with_quota(&server).await }
            }
        };
        if let Ok((identity, quota)) = &look.found
            && look.began >= asked
        {
            note(&bridge.store, identity, &quota.clone().unwrap_or_default());
        }
        latest.insert(look).found.clone().map(|(identity, quota)| View::of(identity, quota))
    }

    async fn follow(self: Arc<Self>, mut login: Login) {
        let outcome = login.wait().await;
        let mut state = lock(&self.signing_in);
        if matches!(&*state, SigningIn::Waiting(prompt, _) if Some(prompt) == login.prompt.as_ref())
        {
            *state = outcome.map_or_else(SigningIn::Failed, |()| SigningIn::No);
        }
    }
}

fn note(store: &Store, identity: &Account, quota: &Quota) {
    let (store, identity, quota) = (store.clone(), identity.clone(), quota.summary());
    tokio::task::spawn_blocking(move || seen::note_account(&store, identity, quota));
}

async fn start_apart(bridge: &Bridge) -> Result<Lease> {
    bridge
        .pool
        .start_apart(&bridge.launch(&bridge.settings()?).await?, &Outfit::for_account())
        .await
}
