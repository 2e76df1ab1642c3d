//! The models that the plugin offers. A list that is merely old is served at once and refreshed
//! behind the request, so that no step waits for the backend's catalog.

use std::sync::Arc;
use std::time::Duration;

use tracing::warn;

use super::savings::{Kind, Saving, Shape};
use super::shared::Bridge;
use crate::codex::contain::contained::Listing;
use crate::codex::contain::recipe::Ability;
use crate::codex::server::launch::Launch;
use crate::codex::server::models::Offer;
use crate::config::settings::{Reach, Settings};
use crate::error::Result;
use crate::inspect::seen;
use crate::wire::model::{Model, ModelLists};
use crate::wire::request::ListModels;

/// What the plugin asks for while it has no list: whichever model comes first.
pub const FIRST: &str = "default";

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
        tokio::spawn(refresh(bridge.clone(), launch.clone(), ttl, listing.offer.clone()));
    }
    let offer = listing.offer;
    let relay = offer.listed(&settings);
    relay.first().inspect(|default| seen::note_model(&bridge.store, &default.id));
    let mut session = relay.clone();
    for model in &mut session {
        model.calls_singly =
            matches!(Shape::of(&bridge.store, &launch, &offer, &model.id), Shape::Lite);
        model.efforts.retain(|effort| !NATIVE_ONLY_EFFORTS.contains(&effort.id.as_str()));
        if model.default_effort.as_deref().is_some_and(|it| NATIVE_ONLY_EFFORTS.contains(&it)) {
            model.default_effort = model.efforts.last().map(|highest| highest.id.clone());
        }
    }
    Ok(ModelLists {
        session,
        relay,
        is_fast: settings.fast.unwrap_or(offer.preferences.is_fast()),
        can_search: offers(&offer, &settings, Ability::Search),
        can_draw: offers(&offer, &settings, Ability::Draw),
    })
}

pub async fn offer(bridge: &Bridge, launch: &Launch) -> Result<Offer> {
    Ok(known(bridge, launch).await?.offer)
}

pub fn find(offer: &Offer, id: &str, settings: &Settings) -> Model {
    let models = offer.listed(settings);
    let first = || models.first().filter(|_| id == FIRST);
    let found = models.iter().find(|model| model.id == id).or_else(first);
    found.cloned().unwrap_or_else(|| offer.model(id, settings))
}

/// The model for a small job in place of `usual`, if there is one to try.
pub fn smaller(
    bridge: &Bridge,
    launch: &Launch,
    offer: &Offer,
    settings: &Settings,
    usual: &Model,
    suits: impl Fn(&Model) -> bool,
) -> Option<(Model, Saving)> {
    let small = offer.cheapest(settings, suits).filter(|it| it.id != usual.id)?;
    let saving = Saving::unless_refused(&bridge.store, launch, Kind::SmallModel, &small.id)?;
    Some((small, saving))
}

pub fn offers(offer: &Offer, settings: &Settings, ability: Ability) -> bool {
    match ability {
        Ability::Search => offer.can_search && settings.search != Reach::Off,
        Ability::Draw => {
            offer.can_draw
                && settings.images != Reach::Off
                && !settings.disabled_features.iter().any(|name| name == "image_generation")
        }
    }
}

async fn known(bridge: &Bridge, launch: &Launch) -> Result<Listing> {
    match bridge.contained.cached_listing(launch) {
        Some(listing) => Ok(listing),
        None => bridge.contained.discover_if_older(launch, Duration::MAX).await,
    }
}

async fn refresh(bridge: Arc<Bridge>, launch: Launch, ttl: Duration, known: Offer) {
    match bridge.contained.discover_if_older(&launch, ttl).await {
        Ok(listing) if listing.offer != known => bridge.outbox.announce_models().await,
        Ok(_) => {}
        Err(error) => warn!("refreshing the models failed: {}", error.id()),
    }
}
