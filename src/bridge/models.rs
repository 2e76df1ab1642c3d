//! The models that the plugin offers. A list that is merely old is served at once and refreshed
//! behind the request, so that no step waits for the backend's catalog.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::Failure;
use super::{Bridge, session};
use crate::codex::contained::Listing;
use crate::codex::launch::Launch;
use crate::codex::login::{self, Stamp};
use crate::codex::models::{self, Model};
use crate::store::settings::{self, Settings};

/// What the plugin asks for while it has no list: whichever model comes first.
const FIRST_MODEL: &str = "default";

const WATCH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
pub struct ListParams {
    /// Asks Codex now, however fresh the last list is.
    #[serde(default)]
    refresh: bool,
}

impl Bridge {
    /// The method `models`: one list for each route.
    pub(super) async fn list_models(
        self: &Arc<Self>,
        params: ListParams,
    ) -> Result<Value, Failure> {
        let settings = self.settings()?;
        let launch = self.launch(&settings).await?;
        let listing = match params.refresh {
            true => self.contained.discover(&launch).await?,
            false => self.listing(&launch).await?,
        };
        let ttl = settings.model_cache_ttl();
        if !listing.is_younger_than(ttl) {
            tokio::spawn(self.clone().refresh_models(launch, ttl, listing.models.clone()));
        }
        let relay = models::apply_settings(&listing.models, &settings);
        let mut session = relay.clone();
        for model in &mut session {
            model.efforts.retain(|effort| !session::UNUSABLE_EFFORTS.contains(&effort.id.as_str()));
        }
        Ok(json!({"session": session, "relay": relay}))
    }

    pub(super) async fn model(
        &self,
        id: &str,
        settings: &Settings,
        launch: &Launch,
    ) -> Result<Model, Failure> {
        let models = models::apply_settings(&self.listing(launch).await?.models, settings);
        let first = || models.first().filter(|_| id == FIRST_MODEL);
        let found = models.iter().find(|model| model.id == id).or_else(first);
        Ok(found.cloned().unwrap_or_else(|| Model::unlisted(id)))
    }

    /// DSH keeps its copy of the list until it is told, also after a failure that a file has mended.
    /// The same files decide what a running turn may do.
    pub(super) async fn watch_model_sources(self: Arc<Self>) {
        let mut known = self.model_sources();
        loop {
            tokio::time::sleep(WATCH_INTERVAL).await;
            let before = std::mem::replace(&mut known, self.model_sources());
            if before != known {
                self.relay.review_turns();
                self.outbox.announce("models").await;
            }
        }
    }

    fn model_sources(&self) -> Vec<Stamp> {
        let launch = Launch::new(&self.hello.codex, &self.settings().unwrap_or_default());
        let files = launch.iter().flat_map(login::deciding_files);
        files.chain([settings::path(&self.store)]).map(|file| login::stamp(&file)).collect()
    }

    async fn listing(&self, launch: &Launch) -> Result<Listing, Failure> {
        match self.contained.cached_listing(launch) {
            Some(listing) => Ok(listing),
            None => Ok(self.contained.discover_if_older(launch, Duration::MAX).await?),
        }
    }

    async fn refresh_models(self: Arc<Self>, launch: Launch, ttl: Duration, known: Vec<Model>) {
        match self.contained.discover_if_older(&launch, ttl).await {
            Ok(listing) if listing.models != known => self.outbox.announce("models").await,
            Ok(_) => {}
            Err(error) => {
                self.log.write(&format!("refreshing the models: {:?}", Failure::from(error).code))
            }
        }
    }
}
