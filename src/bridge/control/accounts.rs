//! The page's list of accounts, and its changes to it.

use serde::{Deserialize, Serialize};

use crate::bridge::shared::Bridge;
use crate::error::Result;
use crate::setup::accounts::{Entry, Roster};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Change {
    List,
    Add { name: String },
    Use { name: String },
    Rename { name: String, to: String },
    Remove { name: String },
}

#[derive(Serialize)]
pub struct View {
    accounts: Vec<Entry>,
    locked: bool,
}

pub async fn change(bridge: &Bridge, change: Change) -> Result<View> {
    let (store, codex) = (&bridge.store, &bridge.hello.codex);
    let roster = Roster { store, codex, settings: &bridge.settings()? };
    match change {
        Change::List => {}
        Change::Add { name } => roster.switch(&roster.add(&name)?.name)?,
        Change::Use { name } => roster.switch(&name)?,
        Change::Rename { name, to } => roster.rename(&name, &to)?,
        Change::Remove { name } => roster.remove(&name, &bridge.pool).await?,
    }
    let roster = Roster { settings: &bridge.settings()?, ..roster };
    Ok(View { accounts: roster.list()?, locked: roster.is_locked()? })
}
