//! The account and its quota, and signing in and out.
//!
//! Codex reads the login when it starts, and the user may change it in a terminal at any time, so
//! each look starts a Codex of its own.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::bridge::failure::{Code, Failure};
use crate::bridge::{Bridge, lock};
use crate::codex::account::{self, Account, Login, Method, Prompt, UsageWindow};
use crate::codex::app_server::{AppServer, ServerError};

#[derive(Default)]
pub struct Accounts {
    /// The latest look and when it began. Held while looking, so that callers can share one.
    latest: tokio::sync::Mutex<Option<(Instant, Result<Look, Failure>)>>,
    signing_in: Mutex<SigningIn>,
}

#[derive(Clone, Default)]
enum SigningIn {
    #[default]
    No,
    Waiting(Prompt, AppServer),
    Failed(Failure),
}

/// What a Codex that has started says.
#[derive(Clone)]
pub struct Look {
    pub version: String,
    pub account: Result<Account, Failure>,
    quota: Result<Vec<UsageWindow>, Failure>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    identity: Account,
    quota: Vec<UsageWindow>,
    quota_failure: Option<Failure>,
    login: Option<Prompt>,
    login_failure: Option<Failure>,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
pub enum LoginRequest {
    Browser,
    Device,
}

pub async fn view(bridge: &Arc<Bridge>) -> Result<View, Failure> {
    let signed_out = |login, login_failure| View {
        identity: Account::SignedOut,
        quota: Vec::new(),
        quota_failure: None,
        login,
        login_failure,
    };
    let signing_in = lock(&bridge.accounts.signing_in).clone();
    let failure = match signing_in {
        SigningIn::Waiting(prompt, _) => return Ok(signed_out(Some(prompt), None)),
        SigningIn::Failed(failure) => Some(failure),
        SigningIn::No => None,
    };
    let Look { account, quota, .. } = look(bridge).await?;
    Ok(match account? {
        Account::SignedOut => signed_out(None, failure),
        identity => {
            if failure.is_some() {
                *lock(&bridge.accounts.signing_in) = SigningIn::No;
            }
            View {
                identity,
                quota_failure: quota.clone().err(),
                quota: quota.unwrap_or_default(),
                ..signed_out(None, None)
            }
        }
    })
}

pub async fn start_login(bridge: &Arc<Bridge>, request: LoginRequest) -> Result<(), Failure> {
    cancel_login(bridge).await;
    let method = match request {
        LoginRequest::Browser => Method::Browser,
        LoginRequest::Device => Method::DeviceCode,
    };
    let server = start_codex(bridge).await?;
    let login = account::start_login(&server, method).await.map_err(explain)?;
    if let Some(prompt) = login.prompt.clone() {
        *lock(&bridge.accounts.signing_in) = SigningIn::Waiting(prompt, server);
        tokio::spawn(follow(bridge.clone(), login));
    }
    Ok(())
}

/// Ending its Codex ends the login and frees the port that a browser would return to.
pub async fn cancel_login(bridge: &Bridge) {
    let before = std::mem::take(&mut *lock(&bridge.accounts.signing_in));
    if let SigningIn::Waiting(_, server) = before {
        server.stop().await;
    }
}

pub async fn logout(bridge: &Arc<Bridge>) -> Result<(), Failure> {
    account::logout(&start_codex(bridge).await?).await.map_err(explain)?;
    Ok(())
}

/// Fails if Codex does not start.
pub async fn look(bridge: &Arc<Bridge>) -> Result<Look, Failure> {
    let asked = Instant::now();
    let mut latest = bridge.accounts.latest.lock().await;
    if let Some((_, look)) = latest.as_ref().filter(|(began, _)| *began > asked) {
        return look.clone();
    }
    let began = Instant::now();
    let look = ask_codex(bridge).await;
    latest.insert((began, look)).1.clone()
}

async fn ask_codex(bridge: &Bridge) -> Result<Look, Failure> {
    let server = start_codex(bridge).await?;
    let account = account::status(&server).await.map_err(explain);
    let quota = match account {
        Ok(Account::Chatgpt { .. }) => account::rate_limits(&server).await.map_err(explain),
        _ => Ok(Vec::new()),
    };
    Ok(Look { version: server.version().to_owned(), account, quota })
}

async fn start_codex(bridge: &Bridge) -> Result<AppServer, Failure> {
    Ok(account::server(&bridge.launch(&bridge.settings()?).await?).await?)
}

async fn follow(bridge: Arc<Bridge>, mut login: Login) {
    let outcome = login.wait().await;
    let mut state = lock(&bridge.accounts.signing_in);
    if matches!(&*state, SigningIn::Waiting(prompt, _) if Some(prompt) == login.prompt.as_ref()) {
        *state = outcome.map_or_else(|error| SigningIn::Failed(explain(error)), |()| SigningIn::No);
    }
}

/// Codex's refusals here are about the account or the network, not about the installation.
fn explain(error: ServerError) -> Failure {
    match error {
        ServerError::Refused(reason) => Failure::new(Code::CodexError, reason),
        other => other.into(),
    }
}
