//! Who Codex acts as, and where it sends requests. A running Codex keeps its first login, and a
//! thread its first provider, so both must be replaced when another program changes the files.
//!
//! Credentials are never opened. The login file's size and time say when to ask a new Codex who is
//! signed in, and its answer tells a new login from a refreshed token.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::launch::Launch;
use super::lease::Lease;
use super::messages::requests::{Credential, ListSessions, ReadAccount};
use super::pool::{Outfit, Pool};
use super::user_config::UserConfig;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::sys::files;
use crate::sys::files::Stamp;

/// The keys of `config.toml` that choose a provider, a login or a catalog. Codex's own CLI often
/// writes the others, which must not cost the warm threads.
const CONNECTION_KEYS: [&str; 10] = [
    "chatgpt_base_url",
    "cli_auth_credentials_store",
    "forced_chatgpt_workspace_id",
    "forced_login_method",
    "model_catalog_json",
    "model_provider",
    "model_providers",
    "openai_base_url",
    "profile",
    "profiles",
];

/// Who was signed in when the files were last seen, as digests.
#[derive(Serialize, Deserialize)]
struct Note {
    files: String,
    user: String,
}

/// A digest that differs whenever a Codex started now would connect differently.
pub async fn identify(store: &Store, pool: &Pool, launch: &Launch) -> String {
    let home = launch.home();
    let connection = (configured(launch, &CONNECTION_KEYS), Stamp::of(&home.join(".env")));
    let login_file = Stamp::of(&launch.login_file());
    let files = files::digest(&(&launch.program, &launch.overrides, &connection, login_file));
    let path = store.cache_dir().join(format!("login-{}.json", files::digest(&home)));
    let noted = files::read_json::<Note>(&path);
    let user = match noted.filter(|note| note.files == files) {
        Some(note) => note.user,
        None => match ask_codex(pool, launch, login_file).await {
            Ok((user, true)) => {
                let note = json!(Note { files, user: user.clone() }).to_string();
                // What cannot be written down is only asked again.
                let _ = files::write_atomic(&path, note.as_bytes());
                user
            }
            // No file shows a change in the keyring, so Codex is asked every time.
            Ok((user, false)) => user,
            // The request that follows meets the same failure, and reports it.
            Err(_) => files,
        },
    };
    files::digest(&(connection, user, home, &launch.overrides))
}

/// The values that `config.toml` has for `keys`, or all of its text if that is not TOML.
pub fn configured(launch: &Launch, keys: &[&str]) -> String {
    let text = files::read_text(&launch.home().join("config.toml")).ok().flatten();
    let text = text.unwrap_or_default();
    let table = text.parse::<toml::Table>();
    table.map_or(text, |table| {
        json!(Vec::from_iter(keys.iter().map(|key| table.get(*key)))).to_string()
    })
}

/// The files in Codex's home that [`identify`] depends on.
pub fn deciding_files(launch: &Launch) -> [PathBuf; 3] {
    [launch.home().join("config.toml"), launch.home().join(".env"), launch.login_file()]
}

/// Gives a digest of the user, and whether Codex keeps logins in its file.
async fn ask_codex(
    pool: &Pool,
    launch: &Launch,
    login_file: Option<Stamp>,
) -> Result<(String, bool)> {
    let server = pool.start_apart(launch, &Outfit::for_account()).await?;
    let is_in_file = UserConfig::read(&server, server.home()).await?.keeps_login_in_file;
    let user = match chatgpt_user(&server).await? {
        Some(user) => user,
        // An API key is never refreshed, so any write is a new login.
        None if is_in_file => files::digest(&login_file),
        // This prints the two ends of a key.
        None => {
            let said = launch.output(&["login", "status"], server.home()).await?.stderr;

            files::digest(&said.lines().find(|line| line.contains("API key")))
        }
    };
    Ok((user, is_in_file))
}

/// Without the network: `account/read` calls the backend on every Codex that has sessions.
async fn chatgpt_user(server: &Lease) -> Result<Option<String>> {
    match server.request(ListSessions {}).await {
        Ok(reply) => {
            let active = reply.sessions.into_iter().find(|session| session.is_active);
            Ok(active
                .map(|it| files::digest(&(it.email, it.user_id, it.selected_workspace_account_id))))
        }
        Err(Error::CodexRefused { .. }) => {
            let account = server.request(ReadAccount { refresh_token: false }).await?.account;
            Ok(account
                .filter(|it| matches!(it, Credential::Chatgpt { .. }))
                .map(|it| files::digest(&it)))
        }
        Err(error) => Err(error),
    }
}
