//! The models on offer: Codex's list, shaped by the user's configuration and our settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::app_server::{AppServer, ServerError};
use crate::store::settings::{ModelSetting, Settings};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub id: String,
    pub name: String,
    pub description: String,
    pub is_default: bool,
    /// Left out of pickers, yet described when a session names it.
    pub hidden: bool,
    pub context_window: Option<u64>,
    pub accepts_images: bool,
    pub efforts: Vec<Effort>,
    pub default_effort: Option<String>,
    /// The id of the Fast service tier, if the model has one.
    pub fast_tier: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    pub id: String,
    pub description: String,
}

/// Asks Codex for its list. `configured` is the `model` of the user's `config.toml`.
pub async fn list(
    server: &AppServer,
    windows: &BTreeMap<String, u64>,
    configured: Option<&str>,
) -> Result<Vec<Model>, ServerError> {
    let (mut models, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let params = json!({"includeHidden": true, "cursor": cursor});
        let mut page = server.request("model/list", params).await?;
        models.extend(items(&page["data"]).map(|entry| Model::from_entry(entry, windows)));
        cursor = page["nextCursor"].take();
        if cursor.is_null() {
            return Ok(with_default(models, configured));
        }
    }
}

/// Applies the settings `models` and `model` to the discovered list.
pub fn apply_settings(discovered: &[Model], settings: &Settings) -> Vec<Model> {
    let models = match &settings.models {
        Some(list) => list.iter().map(|setting| Model::from_setting(setting, discovered)).collect(),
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

impl Model {
    /// What Codex itself assumes about a model that its catalog lacks.
    pub fn unlisted(id: &str) -> Self {
        Self { id: id.into(), name: id.into(), accepts_images: true, ..Self::default() }
    }

    fn from_entry(entry: &Value, windows: &BTreeMap<String, u64>) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let id = text(&entry["model"]);
        let is_fast = |tier: &&Value| tier["id"] == "priority" || tier["name"] == "Fast";
        Self {
            name: text(&entry["displayName"]),
            description: text(&entry["description"]),
            is_default: entry["isDefault"] == true,
            hidden: entry["hidden"] == true,
            context_window: windows.get(&id).copied(),
            accepts_images: items(&entry["inputModalities"]).any(|modality| modality == "image"),
            efforts: items(&entry["supportedReasoningEfforts"])
                .map(|level| Effort {
                    id: text(&level["reasoningEffort"]),
                    description: text(&level["description"]),
                })
                .collect(),
            default_effort: entry["defaultReasoningEffort"].as_str().map(str::to_owned),
            fast_tier: items(&entry["serviceTiers"]).find(is_fast).map(|tier| text(&tier["id"])),
            id,
        }
    }

    fn from_setting(setting: &ModelSetting, discovered: &[Self]) -> Self {
        let known = discovered.iter().find(|model| model.id == setting.id);
        let known = known.cloned().unwrap_or_else(|| Self::unlisted(&setting.id));
        let setting = setting.clone();
        let effort = |id| Effort { id, description: String::new() };
        Self {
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
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
