//! The user's account, through Codex. Codex keeps the credentials; we never read them.

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use super::lease::Lease;
use super::messages::events::{Event, Undecoded};
use super::messages::requests::{
    Credential, LoginAccountResponse, Logout, ReadAccount, ReadRateLimits, StartLogin, UsageWindow,
};
use crate::codex::server::messages::events::Notice;
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Account {
    SignedOut,
    Chatgpt {
        email: Option<String>,
        plan: String,
    },
    ApiKey,
    /// The user's own model provider, which needs no OpenAI login.
    Provider,
}

/// What the user must do to finish a login.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub id: String,
    pub url: String,
    /// The code to type at `url`, for a login by device code.
    pub user_code: Option<String>,
}

/// A login that has begun. It keeps its Codex running, and ends with that process.
pub struct Login {
    /// `None` for an API key, which is stored at once.
    pub prompt: Option<Prompt>,
    events: Receiver<Arc<Undecoded>>,
    _server: Lease,
}

/// With a ChatGPT login, newer versions of Codex ask the backend and fail if it is out of reach.
pub async fn status(server: &Lease) -> Result<Account> {
    let reply = server.request(ReadAccount {}).await.map_err(about_the_account)?;
    Ok(match reply.account {
        Some(Credential::Chatgpt { email, plan_type }) => {
            Account::Chatgpt { email, plan: plan_type }
        }
        Some(Credential::ApiKey) => Account::ApiKey,
        None if reply.requires_openai_auth => Account::SignedOut,
        _ => Account::Provider,
    })
}

pub async fn start_login(server: &Lease, method: StartLogin) -> Result<Login> {
    let events = server.notifications();
    let prompt = match server.request(method).await.map_err(about_signing_in)? {
        LoginAccountResponse::Chatgpt { login_id, auth_url } => {
            Some(Prompt { id: login_id, url: auth_url, user_code: None })
        }
        LoginAccountResponse::ChatgptDeviceCode { login_id, verification_url, user_code } => {
            Some(Prompt { id: login_id, url: verification_url, user_code: Some(user_code) })
        }
        LoginAccountResponse::ApiKey => None,
    };
    Ok(Login { prompt, events, _server: server.clone() })
}

pub async fn logout(server: &Lease) -> Result<()> {
    server.request(Logout).await.map(drop).map_err(about_the_account)
}

/// The plan's usage windows, shortest first. Codex refuses this without a ChatGPT login.
pub async fn rate_limits(server: &Lease) -> Result<Vec<UsageWindow>> {
    let limits = server.request(ReadRateLimits).await.map_err(about_the_account)?.rate_limits;
    Ok([limits.primary, limits.secondary].into_iter().flatten().collect())
}

impl Login {
    /// Waits for the user. Codex gives up by itself after some minutes.
    pub async fn wait(&mut self) -> Result<()> {
        let Some(Prompt { id, .. }) = &self.prompt else { return Ok(()) };
        loop {
            let event = match self.events.recv().await {
                Ok(event) => event,
                Err(RecvError::Lagged(_)) => continue,
                Err(RecvError::Closed) => return Err(Error::CodexExited { said: None }),
            };
            if let Event::Notice(Notice::LoginCompleted(end)) = event.decode()?
                && end.login_id.as_ref() == Some(id)
            {
                let said = end.error.unwrap_or_default();
                return if end.success {
                    Ok(())
                } else {
                    Err(about_signing_in(Error::CodexRefused { said }))
                };
            }
        }
    }
}

/// Codex's refusals here are about the account or the network, not about the installation.
fn about_the_account(error: Error) -> Error {
    match error {
        Error::CodexRefused { said } => Error::AccountRefused { said },
        other => other,
    }
}

fn about_signing_in(error: Error) -> Error {
    match error {
        Error::CodexRefused { said } if said.contains("error sending request") => {
            Error::SignInUnreachable { said }
        }
        Error::CodexRefused { said } => Error::SignInFailed { said },
        other => other,
    }
}
