//! The account and its quota, and signing in and out.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::bridge::shared::Bridge;
use crate::codex::server::account;
use crate::codex::server::account::{Account, Login, Prompt};
use crate::codex::server::lease::Lease;
use crate::codex::server::messages::requests::{StartLogin, UsageWindow};
use crate::codex::server::pool::Outfit;
use crate::error::{Error, Result};
use crate::sys::sync::lock;
use crate::wire::failure::Failure;

#[derive(Default)]
pub struct Accounts {
    /// The latest look and when it began. Held while looking, so that callers can share one.
    latest: tokio::sync::Mutex<Option<(Instant, Result<View>)>>,
    signing_in: Mutex<SigningIn>,
}

#[derive(Clone, Default)]
enum SigningIn {
    #[default]
    No,
    Waiting(Prompt, Lease),
    Failed(Error),
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    identity: Account,
    quota: Vec<UsageWindow>,
    quota_failure: Option<Failure>,
    login: Option<Prompt>,
    login_failure: Option<Failure>,
}

const SIGNED_OUT: View = View {
    identity: Account::SignedOut,
    quota: Vec::new(),
    quota_failure: None,
    login: None,
    login_failure: None,
};

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
pub enum LoginRequest {
    Browser,
    Device,
}

impl Accounts {
    pub async fn view(&self, bridge: &Bridge) -> Result<View> {
        let signing_in = lock(&self.signing_in).clone();
        let failure = match signing_in {
            SigningIn::Waiting(prompt, _) => return Ok(View { login: Some(prompt), ..SIGNED_OUT }),
            SigningIn::Failed(error) => Some(error.into()),
            SigningIn::No => None,
        };
        let view = self.shared_look(bridge).await?;
        if view.identity == Account::SignedOut {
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
        self.view(bridge).await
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
        self.view(bridge).await
    }

    async fn shared_look(&self, bridge: &Bridge) -> Result<View> {
        let asked = Instant::now();
        let mut latest = self.latest.lock().await;
        if let Some((_, look)) = latest.as_ref().filter(|(began, _)| *began > asked) {
            return look.clone();
        }
        let began = Instant::now();
        latest.insert((began, look(bridge).await)).1.clone()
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

async fn look(bridge: &Bridge) -> Result<View> {
    let server = bridge.pool.lease_for_account(&bridge.launch(&bridge.settings()?).await?).await?;
    let identity = account::status(&server).await?;
    let quota = match identity {
        Account::Chatgpt { .. } => account::rate_limits(&server).await,
        _ => Ok(Vec::new()),
    };
    let quota_failure = quota.clone().err().map(Failure::from);
    Ok(View { identity, quota: quota.unwrap_or_default(), quota_failure, ..SIGNED_OUT })
}

async fn start_apart(bridge: &Bridge) -> Result<Lease> {
    bridge
        .pool
        .start_apart(&bridge.launch(&bridge.settings()?).await?, &Outfit::for_account())
        .await
}
