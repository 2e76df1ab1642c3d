//! What a sidecar last saw of the account and the models, so that `status` need not start Codex.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::codex::server::account::Account;
use crate::codex::server::quota::Summary;
use crate::store::paths::Store;
use crate::sys::files;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Seen {
    pub account: Option<SeenAccount>,
    pub default_model: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SeenAccount {
    #[serde(flatten)]
    pub identity: Account,
    #[serde(flatten)]
    pub quota: Summary,
    pub seen_at: Timestamp,
}

impl Seen {
    pub fn read(store: &Store) -> Self {
        Self {
            account: files::read_json(&account_file(store)),
            default_model: files::read_json(&model_file(store)),
        }
    }
}

/// These two block, and what they cannot write is only missing from `status`.
pub fn note_account(store: &Store, identity: Account, quota: Summary) {
    let seen = json!(SeenAccount { identity, quota, seen_at: Timestamp::now() });
    let _ = files::write_atomic(&account_file(store), seen.to_string().as_bytes());
}

pub fn note_model(store: &Store, model: &str) {
    if files::read_json::<String>(&model_file(store)).as_deref() != Some(model) {
        let _ = files::write_atomic(&model_file(store), json!(model).to_string().as_bytes());
    }
}

/// After a change of login that no sidecar may be there to see.
pub fn forget_account(store: &Store) {
    let _ = files::remove(&account_file(store));
}

fn account_file(store: &Store) -> PathBuf {
    store.cache_dir().join("last-account.json")
}

fn model_file(store: &Store) -> PathBuf {
    store.cache_dir().join("last-model.json")
}
