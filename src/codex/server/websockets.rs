//! Whether WebSockets get through. Codex would wait two minutes on one that a proxy stalls, in
//! every new thread.

use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;

use super::launch::Launch;
use super::lease::Lease;
use super::messages::requests::Credential;
use super::network;
use super::thread::Thread;
use super::user_config::UserConfig;
use crate::config::settings::{Settings, Transport};
use crate::error::{Error, Trouble};
use crate::net::client::Client;
use crate::store::paths::Store;
use crate::sys::files;
use crate::text::Text;

/// How long HTTP is kept to after a failure. Laptops change networks.
const MEMORY: Duration = Duration::from_secs(30 * 60);
/// A model that has not begun by then may only be thinking, so the way is tried beside it.
const SUSPICIOUS_SILENCE: Duration = Duration::from_secs(2);
/// How much later than a plain request an upgrade may be answered.
const UPGRADE_PATIENCE: Duration = Duration::from_secs(3);

/// A failure is noted in a file, so that each run of `dsh headless` need not meet it again.
pub struct WebSockets {
    failed: PathBuf,
}

impl WebSockets {
    pub fn of(store: &Store) -> Self {
        Self { failed: store.cache_dir().join("last-websocket-failure") }
    }

    pub fn are_avoided(&self, settings: &Settings) -> bool {
        settings.transport == Transport::Http
            || files::age(&self.failed).is_some_and(|age| age < MEMORY)
    }

    /// Remembers `error` if a broken WebSocket may have caused it.
    pub fn note(&self, error: &Error) {
        if matches!(
            error,
            Error::Turn { trouble: Trouble::Transport, .. } | Error::WebSocketStalled
        ) {
            let _ = files::write_atomic(&self.failed, b"");
        }
    }

    /// Fails the first turn of a new thread within seconds if its WebSocket stalls.
    pub fn watch(&self, thread: &mut Thread, launch: &Launch, settings: &Settings) {
        if self.are_avoided(settings) {
            return;
        }
        let (server, launch) = (thread.server().clone(), launch.clone());
        thread.watch_until_heard(async move {
            tokio::time::sleep(SUSPICIOUS_SILENCE).await;
            stalls(&address(&server).await?, &launch).await.then_some(Error::WebSocketStalled)
        });
    }
}

/// Whether `url` answers a plain request and leaves an upgrade hanging. Neither has credentials.
pub async fn stalls(url: &Url, launch: &Launch) -> bool {
    let client = network::route_to(url, &launch.env).and_then(|route| Client::new(&route));
    let Ok(client) = client else { return false };
    let plain_is_answered = async {
        let is_answered = client.reach(url, Text::verbatim("")).await.is_ok();
        tokio::time::sleep(UPGRADE_PATIENCE).await;
        is_answered
    };
    tokio::select! {
        () = client.try_upgrade(url) => false,
        is_answered = plain_is_answered => is_answered,
    }
}

async fn address(server: &Lease) -> Option<Url> {
    let has_api_key =
        server.login().await.is_some_and(|it| matches!(it.account, Some(Credential::ApiKey)));
    UserConfig::read(server, server.home()).await.ok()?.websocket_address(has_api_key)
}
