//! Fetches Codex at the first use of an install by name, which had no installer to do it.

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::watch;

use crate::codex::package::choice::Codex;
use crate::codex::package::registry::Source;
use crate::dsh::modules::Modules;
use crate::dsh::profile::Profile;
use crate::error::{Error, Result};
use crate::inspect::by_name;
use crate::setup::request::{Asked, Request};
use crate::setup::{adopt, claim, codex_readiness};
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::files::Depth;
use crate::sys::observer::Observer;
use crate::sys::runtime;
use crate::wire::call::Outbox;
use crate::wire::failure::Failure;
use crate::wire::request::Hello;

#[derive(Clone, Default)]
enum State {
    #[default]
    Idle,
    Fetching {
        done: u64,
        total: u64,
    },
    Failed(Error),
}

/// As the page shows it.
#[derive(Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum View {
    Ready,
    Fetching { done: u64, total: u64 },
    Failed { failure: Failure },
}

pub struct Fetcher {
    store: Store,
    /// Only if the plugin came by name.
    profile: Option<Profile>,
    codex: std::path::PathBuf,
    outbox: Outbox,
    state: watch::Sender<State>,
}

impl Fetcher {
    pub fn new(store: &Store, hello: &Hello, outbox: &Outbox) -> Arc<Self> {
        let profile = hello.bundle.as_deref().and_then(adopt::profile_of);
        Arc::new(Self {
            store: store.clone(),
            profile: profile.filter(|it| by_name::spec(it).is_some()),
            codex: hello.codex.clone(),
            outbox: outbox.clone(),
            state: Default::default(),
        })
    }

    /// Starts the fetch if it is due, and with `retry` also after a failure.
    pub fn view(self: &Arc<Self>, retry: bool) -> View {
        let Some(profile) = self.profile.clone().filter(|_| !self.codex.exists()) else {
            return View::Ready;
        };
        let state = self.state.borrow().clone();
        match state {
            State::Fetching { done, total } => return View::Fetching { done, total },
            State::Failed(error) if !retry => return View::Failed { failure: error.into() },
            _ => {}
        }
        self.state.send_replace(State::Fetching { done: 0, total: 0 });
        let (this, worker) = (self.clone(), self.clone());
        tokio::spawn(async move {
            let fetched = runtime::aside(move || worker.fetch(&profile)).await;
            let failed =
                |cause: Error| State::Failed(Error::CodexNotFetched { cause: cause.into() });
            this.state.send_replace(fetched.map_or_else(failed, |()| State::Idle));
            this.outbox.announce_models().await;
        });
        View::Fetching { done: 0, total: 0 }
    }

    /// For a request that must not wait.
    pub fn require(self: &Arc<Self>) -> Result<()> {
        match self.view(false) {
            View::Ready => Ok(()),
            View::Fetching { .. } => Err(Error::CodexBeingFetched),
            View::Failed { failure } => Err(failure.into()),
        }
    }

    /// For a prompt, which waits for the fetch and is worth another attempt.
    pub async fn finish(self: &Arc<Self>) {
        if !matches!(self.view(true), View::Ready) {
            let _ =
                self.state.subscribe().wait_for(|it| !matches!(it, State::Fetching { .. })).await;
        }
    }

    fn fetch(&self, profile: &Profile) -> Result<()> {
        let (store, asked) = (&self.store, Asked::default());
        let request = Request::resolve(store, &asked)?;
        let _lock = claim::claim(store, &store.lock_file(), self)?;
        let receipt =
            Receipt::all(store)?.into_iter().find(|it| it.is_for(&profile.home, &profile.name));
        let codex = match &receipt {
            Some(receipt) => Codex::installed(store, receipt),
            None => Codex::chosen(store, &CodexChoice::Default)?,
        };
        if !codex.damaged_files(Depth::Sizes).is_empty() {
            let (remembered, came_by) =
                (receipt.and_then(|it| it.registry), Modules::of(profile).registry());
            let source = request.source(remembered.as_deref(), &|| Err(Error::NoRegistry));
            codex_readiness::fetch(
                &codex,
                &Source { came_by: came_by.as_deref(), ..source },
                store,
                self,
            )?;
        }
        self.codex
            .exists()
            .then_some(())
            .ok_or_else(|| Error::NoCodexAt { path: (&self.codex).into() })
    }
}

impl Observer for Fetcher {
    fn bytes(&self, done: u64, total: u64) {
        self.state.send_replace(State::Fetching { done, total });
    }
}
