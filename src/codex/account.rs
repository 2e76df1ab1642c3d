//! The user's account, through Codex. Codex keeps the credentials; we never read them.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast::{Receiver, error::RecvError};

use super::app_server::{AppServer, Event, ServerError};
use super::launch::{Launch, feature_off};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Account {
    SignedOut,
    Chatgpt {
        email: Option<String>,
        plan: Option<String>,
    },
    ApiKey,
    /// The user's own model provider, which needs no OpenAI login.
    Provider,
}

/// How to sign in. It has no `Debug`, since it may hold a key.
pub enum Method {
    Browser,
    DeviceCode,
    ApiKey(String),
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
    events: Receiver<Arc<Event>>,
    _server: AppServer,
}

/// One period over which a ChatGPT plan limits use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UsageWindow {
    pub used_percent: f64,
    pub window_duration_mins: Option<u64>,
    /// Seconds since 1970.
    pub resets_at: Option<i64>,
}

/// Where Codex keeps a login, unless it uses the system's keyring. Never open it.
pub fn login_file(launch: &Launch) -> PathBuf {
    launch.home().join("auth.json")
}

/// A Codex for account calls only. It reads the login afresh and needs no model catalog.
pub async fn server(launch: &Launch) -> Result<AppServer, ServerError> {
    let mut quiet = launch.clone();
    // These would call out as soon as Codex starts.
    quiet.overrides.extend(["plugins", "apps"].map(feature_off));
    // In the home folder Codex finds no project's configuration.
    AppServer::start(&quiet, &dirs::home_dir().unwrap_or_else(std::env::temp_dir), &[]).await
}

/// With a ChatGPT login, newer versions of Codex ask the backend and fail if it is out of reach.
pub async fn status(server: &AppServer) -> Result<Account, ServerError> {
    Ok(Account::from_reply(&server.request("account/read", json!({})).await?))
}

pub async fn start_login(server: &AppServer, method: Method) -> Result<Login, ServerError> {
    let params = match method {
        Method::Browser => json!({"type": "chatgpt"}),
        Method::DeviceCode => json!({"type": "chatgptDeviceCode"}),
        Method::ApiKey(key) => json!({"type": "apiKey", "apiKey": key}),
    };
    let events = server.notifications();
    let reply = server.request("account/login/start", params).await?;
    let prompt = text(&reply["loginId"]).map(|id| Prompt {
        id,
        url: text(&reply["authUrl"]).or(text(&reply["verificationUrl"])).unwrap_or_default(),
        user_code: text(&reply["userCode"]),
    });
    Ok(Login { prompt, events, _server: server.clone() })
}

/// Ends the login of this [`Prompt::id`]; its [`Login::wait`] then fails.
pub async fn cancel_login(server: &AppServer, id: &str) -> Result<(), ServerError> {
    server.request("account/login/cancel", json!({"loginId": id})).await.map(drop)
}

pub async fn logout(server: &AppServer) -> Result<(), ServerError> {
    server.request("account/logout", Value::Null).await.map(drop)
}

/// The plan's usage windows, shortest first. Codex refuses this without a ChatGPT login.
pub async fn rate_limits(server: &AppServer) -> Result<Vec<UsageWindow>, ServerError> {
    Ok(usage_windows(&server.request("account/rateLimits/read", Value::Null).await?))
}

/// Reads the reply to `account/rateLimits/read`, or the notification `account/rateLimits/updated`.
pub fn usage_windows(message: &Value) -> Vec<UsageWindow> {
    let window = |name| UsageWindow::deserialize(&message["rateLimits"][name]).ok();
    ["primary", "secondary"].into_iter().filter_map(window).collect()
}

impl Login {
    /// Waits for the user. Codex gives up by itself after some minutes, as `Refused`.
    pub async fn wait(&mut self) -> Result<(), ServerError> {
        let Some(Prompt { id, .. }) = &self.prompt else { return Ok(()) };
        loop {
            let event = match self.events.recv().await {
                Ok(event) => event,
                Err(RecvError::Lagged(_)) => continue,
                Err(RecvError::Closed) => return Err(ServerError::Exited(String::new())),
            };
            if event.method == "account/login/completed" && event.params["loginId"] == **id {
                return match event.params["success"] == true {
                    true => Ok(()),
                    false => {
                        Err(ServerError::Refused(text(&event.params["error"]).unwrap_or_default()))
                    }
                };
            }
        }
    }
}

impl Account {
    fn from_reply(reply: &Value) -> Self {
        let account = &reply["account"];
        match account["type"].as_str() {
            Some("chatgpt") => {
                Self::Chatgpt { email: text(&account["email"]), plan: text(&account["planType"]) }
            }
            Some("apiKey") => Self::ApiKey,
            None if reply["requiresOpenaiAuth"] == true => Self::SignedOut,
            _ => Self::Provider,
        }
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
