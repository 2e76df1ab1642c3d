//! The user's account, through Codex. Codex keeps the credentials; we never read them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::Receiver;

use super::lease::Lease;
use super::messages::events::{Event, Undecoded};
use super::messages::requests::{
    Credential, GetAccountResponse, LoginAccountResponse, Logout, ReadAccount, ReadRateLimits,
    StartLogin,
};
use super::quota::Quota;
use super::trouble::{of_request, plain_words};
use crate::codex::server::messages::events::Notice;
use crate::error::{Error, Result, Trouble};
use crate::sys::sync::next_of;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Account {
    SignedOut,
    /// The login was revoked, or has run out.
    Expired,
    #[serde(rename_all = "camelCase")]
    Chatgpt {
        email: Option<String>,
        plan: String,
        plan_name: String,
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
    match server.request(ReadAccount { refresh_token: false }).await {
        Err(error) if is_about_the_credential(&error) => Ok(Account::Expired),
        reply => reply.map(Account::from).map_err(about_the_account),
    }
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

/// The account and, for a ChatGPT plan, what it has left.
pub async fn with_quota(server: &Lease) -> Result<(Account, Result<Quota>)> {
    let account = status(server).await?;
    if !matches!(account, Account::Chatgpt { .. }) {
        return Ok((account, Ok(Quota::default())));
    }
    let mut reply = server.request(ReadRateLimits).await;
    // Codex does not refresh its token for this request.
    if reply.as_ref().is_err_and(is_about_the_credential) {
        reply = match server.request(ReadAccount { refresh_token: true }).await {
            Ok(GetAccountResponse { account: None, .. }) => reply,
            _ => server.request(ReadRateLimits).await,
        };
    }
    Ok(match reply {
        Err(error) if is_about_the_credential(&error) => (Account::Expired, Ok(Quota::default())),
        reply => (account, reply.map(Quota::from).map_err(about_the_account)),
    })
}

/// The name that OpenAI sells the plan under; empty if Codex does not know it.
fn plan_name(id: &str) -> String {
    let capitalized = |word: &str| word.get(..1).map(|first| first.to_uppercase() + &word[1..]);
    match id {
        "unknown" => "",
        "prolite" => "Pro Lite",
        "promax" => "Pro Max",
        "finserv" => "Financial Services",
        "hc_consumption" => "Healthcare",
        _ if id == "team" || id.starts_with("self_serve_business") => "Business",
        _ if id == "business" || id.starts_with("ent") => "Enterprise",
        _ => return Vec::from_iter(id.split('_').filter_map(capitalized)).join(" "),
    }
    .into()
}

fn is_about_the_credential(error: &Error) -> bool {
    let Error::CodexRefused { said } = error else { return false };
    matches!(of_request("", None, said), Error::Turn { trouble: Trouble::BadCredential, .. })
}

impl From<GetAccountResponse> for Account {
    fn from(reply: GetAccountResponse) -> Self {
        match reply.account {
            Some(Credential::Chatgpt { email, plan_type }) => {
                Self::Chatgpt { email, plan_name: plan_name(&plan_type), plan: plan_type }
            }
            Some(Credential::ApiKey) => Self::ApiKey,
            None if reply.requires_openai_auth => Self::SignedOut,
            _ => Self::Provider,
        }
    }
}

impl Account {
    pub fn needs_login(&self) -> bool {
        matches!(self, Self::SignedOut | Self::Expired)
    }
}

impl Login {
    /// Waits for the user. Codex gives up by itself after some minutes.
    pub async fn wait(&mut self) -> Result<()> {
        let Some(Prompt { id, .. }) = &self.prompt else { return Ok(()) };
        loop {
            let event = next_of(&mut self.events).await.ok_or(Error::CodexExited { said: None })?;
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
        Error::CodexRefused { said } => Error::AccountRefused { said: plain_words(&said) },
        other => other,
    }
}

fn about_signing_in(error: Error) -> Error {
    match error {
        Error::CodexRefused { said } if said.contains("error sending request") => {
            Error::SignInUnreachable { said: plain_words(&said) }
        }
        Error::CodexRefused { said } => Error::SignInFailed { said: plain_words(&said) },
        other => other,
    }
}
