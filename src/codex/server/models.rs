//! The models on offer: Codex's list, shaped by the user's configuration and our settings.

use std::collections::BTreeMap;

use super::lease::Lease;
use super::messages::requests::{ListCatalog, ListedModel};
use crate::config::settings::{ModelSetting, Settings};
use crate::error::Result;
use crate::wire::model::{Effort, Model};

/// Asks Codex for its list. `configured` is the `model` of the user's `config.toml`.
pub async fn list(
    server: &Lease,
    windows: &BTreeMap<String, u64>,
    configured: Option<&str>,
) -> Result<Vec<Model>> {
    let (mut models, mut cursor) = (Vec::new(), None);
    loop {
        let page = server.request(ListCatalog { include_hidden: true, cursor }).await?;
        models.extend(page.data.into_iter().map(|entry| from_entry(entry, windows)));
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(with_default(models, configured));
        }
    }
}

/// Applies the settings `models` and `model` to the discovered list.
pub fn apply_settings(discovered: &[Model], settings: &Settings) -> Vec<Model> {
    let models = match &settings.models {
        Some(list) => list.iter().map(|setting| from_setting(setting, discovered)).collect(),
        None => discovered.to_vec(),
    };
    with_default(models, settings.model.as_deref())
}

/// Leaves exactly one default, first in the list. A custom provider may serve a model that Codex
/// does not know, so `wanted` is added if it is missing.
fn with_default(mut models: Vec<Model>, wanted: Option<&str>) -> Vec<Model> {
    let position =
        models.iter().position(|model| wanted.map_or(model.is_default, |id| id == model.id));
    let default = match (position, wanted) {
        (Some(position), _) => models.remove(position),
        (None, Some(id)) => Model::unlisted(id),
        (None, None) if models.is_empty() => return models,
        (None, None) => models.remove(0),
    };
    let others = models.into_iter().map(|model| Model { is_default: false, ..model });
    [Model { is_default: true, hidden: false, ..default }].into_iter().chain(others).collect()
}

fn from_entry(entry: ListedModel, windows: &BTreeMap<String, u64>) -> Model {
    let efforts = entry.supported_reasoning_efforts.into_iter();
    let fast =
        entry.service_tiers.into_iter().find(|tier| tier.id == "priority" || tier.name == "Fast");
    Model {
        context_window: windows.get(&entry.model).copied(),
        id: entry.model,
        name: entry.display_name,
        description: entry.description,
        is_default: entry.is_default,
        hidden: entry.hidden,
        accepts_images: entry.input_modalities.iter().any(|modality| modality == "image"),
        efforts: efforts
            .map(|it| Effort { id: it.reasoning_effort, description: it.description })
            .collect(),
        default_effort: Some(entry.default_reasoning_effort),
        fast_tier: fast.map(|tier| tier.id),
    }
}

fn from_setting(setting: &ModelSetting, discovered: &[Model]) -> Model {
    let known = discovered.iter().find(|model| model.id == setting.id);
    let known = known.cloned().unwrap_or_else(|| Model::unlisted(&setting.id));
    let setting = setting.clone();
    let effort = |id| Effort { id, description: String::new() };
    Model {
        name: setting.name.unwrap_or(known.name),
        description: setting.description.unwrap_or(known.description),
        hidden: false,
        context_window: setting.context_window.map(u64::from).or(known.context_window),
        accepts_images: (setting.input_modalities)
            .map_or(known.accepts_images, |list| list.iter().any(|name| name == "image")),
        efforts: (setting.reasoning_efforts)
            .map_or(known.efforts, |list| list.into_iter().map(effort).collect()),
        default_effort: setting.default_reasoning_effort.or(known.default_effort),
        ..known
    }
}
