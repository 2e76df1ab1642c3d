//! The models that the plugin offers. A list that is merely old is served at once and refreshed
//! behind the request, so that no step waits for the backend's catalog.

use std::sync::Arc;
use std::time::Duration;

use tracing::warn;

use super::shared::Bridge;
use crate::codex::contain::contained::Listing;
use crate::codex::server::launch::Launch;
use crate::codex::server::models::apply_settings;
use crate::config::settings::Settings;
use crate::error::Result;
use crate::wire::model::{Model, ModelLists};
use crate::wire::request::ListModels;

/// What the plugin asks for while it has no list: whichever model comes first.
const FIRST_MODEL: &str = "default";

/// These efforts need Codex's own agent: one is quietly lowered, the other adds its instructions.
const NATIVE_ONLY_EFFORTS: [&str; 2] = ["ultra", "persistent"];

pub async fn list(bridge: &Arc<Bridge>, params: ListModels) -> Result<ModelLists> {
    let settings = bridge.settings()?;
    let launch = bridge.launch(&settings).await?;
    let listing = match params.refresh {
        true => bridge.contained.discover(&launch).await?,
        false => known(bridge, &launch).await?,
    };
    let ttl = settings.model_cache_ttl();
    if !listing.is_younger_than(ttl) {
        tokio::spawn(refresh(bridge.clone(), launch, ttl, listing.models.clone()));
    }
    let relay = apply_settings(&listing.models, &settings);
    let mut session = relay.clone();
    for model in &mut session {
        model.efforts.retain(|effort| !NATIVE_ONLY_EFFORTS.contains(&effort.id.as_str()));
    }
    Ok(ModelLists { session, relay })
}

pub async fn find(
    bridge: &Bridge,
    id: &str,
    settings: &Settings,
    launch: &Launch,
) -> Result<Model> {
    let models = apply_settings(&known(bridge, launch).await?.models, settings);
    let first = || models.first().filter(|_| id == FIRST_MODEL);
    let found = models.iter().find(|model| model.id == id).or_else(first);
    Ok(found.cloned().unwrap_or_else(|| Model::unlisted(id)))
}

async fn known(bridge: &Bridge, launch: &Launch) -> Result<Listing> {
    match bridge.contained.cached_listing(launch) {
        Some(listing) => Ok(listing),
        None => bridge.contained.discover_if_older(launch, Duration::MAX).await,
    }
}

async fn refresh(bridge: Arc<Bridge>, launch: Launch, ttl: Duration, known: Vec<Model>) {
    match bridge.contained.discover_if_older(&launch, ttl).await {
        Ok(listing) if listing.models != known => bridge.outbox.announce_models().await,
        Ok(_) => {}
        Err(error) => warn!("refreshing the models failed: {}", error.id()),
    }
}
