//! The models on offer: Codex's list, shaped by the user's configuration and our settings.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::lease::Lease;
use super::messages::requests::{Credential, GetAccountResponse, ListCatalog, ListedModel};
use super::preferences::Preferences;
use super::user_config::UserConfig;
use crate::config::settings::{ContextWindow, ModelSetting, Settings};
use crate::error::Result;
use crate::wire::model::{Effort, Model};

/// What Codex offers this user.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub models: Vec<Model>,
    /// By model. The patched catalog hides them from Codex.
    pub windows: BTreeMap<String, Window>,
    /// Those that Codex itself would ask in the lite shape.
    pub lite_models: BTreeSet<String>,
    pub preferences: Preferences,
    pub is_openai: bool,
    pub can_search: bool,
    pub can_draw: bool,
}

/// A model's context window, in tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    pub usual: u64,
    pub largest: u64,
    /// Codex keeps the rest for the reply.
    pub usable_percent: u64,
}

/// What Codex assumes for a model that its catalog lacks.
const USUAL_PERCENT: u64 = 95;

impl Offer {
    /// Adds what `server` says to what its catalog has said.
    pub async fn complete(self, server: &Lease, config: &UserConfig) -> Result<Self> {
        let (mut models, mut cursor) = (Vec::new(), None);
        loop {
            let page = server.request(ListCatalog { include_hidden: true, cursor }).await?;
            models.extend(page.data.into_iter().map(from_entry));
            cursor = page.next_cursor;
            if cursor.is_none() {
                break;
            }
        }
        // `modelProvider/capabilities/read` says yes for every provider, so these are the conditions
        // under which Codex really has the tools. A login that cannot be read now may well do.
        let has_paid_plan = match server.login().await {
            Some(GetAccountResponse {
                account: Some(Credential::Chatgpt { plan_type, .. }),
                ..
            }) => plan_type != "free",
            known => known.is_none(),
        };
        Ok(Self {
            models: with_default(models, config.preferences.model.as_deref()),
            is_openai: config.is_openai,
            preferences: config.preferences.clone(),
            can_search: config.is_openai && config.search_mode().is_some(),
            can_draw: config.is_openai && has_paid_plan && !config.preferences.forbids_images,
            ..self
        })
    }

    /// The list as the user's configuration and our settings shape it, the default first.
    pub fn listed(&self, settings: &Settings) -> Vec<Model> {
        let find = |id: &str| self.model(id, settings);
        let models = match &settings.models {
            Some(list) => list.iter().map(|it| from_setting(it, find(&it.id))).collect(),
            None => self.models.iter().map(|it| find(&it.id)).collect::<Vec<_>>(),
        };
        let unlisted =
            settings.model.as_deref().filter(|id| models.iter().all(|it| it.id != *id)).map(find);
        with_default(models.into_iter().chain(unlisted).collect(), settings.model.as_deref())
    }

    /// Any model, listed by Codex or not, with the effort and the window that are in force.
    pub fn model(&self, id: &str, settings: &Settings) -> Model {
        let known = self.models.iter().find(|model| model.id == id);
        let mut model = known.cloned().unwrap_or_else(|| Model::unlisted(id));
        let is_possible =
            |id: &String| model.efforts.is_empty() || model.efforts.iter().any(|it| it.id == *id);
        model.default_effort =
            self.preferences.effort.clone().filter(is_possible).or(model.default_effort);
        let percent = self.windows.get(id).map_or(USUAL_PERCENT, |it| it.usable_percent);
        let usable = |tokens: u64| tokens.saturating_mul(percent) / 100;
        model.context_window = self.window(id, settings.context_window).map(usable);
        model
    }

    /// The newest of OpenAI's small models that `suits`. The catalog has no prices, but these
    /// names have always gone to the cheapest.
    pub fn cheapest(&self, settings: &Settings, suits: impl Fn(&Model) -> bool) -> Option<Model> {
        let is_small =
            |it: &Model| ["-luna", "-mini", "-nano"].iter().any(|end| it.id.ends_with(end));
        let models = self.listed(settings).into_iter();
        models.filter(|it| self.is_openai && !it.hidden).find(|it| is_small(it) && suits(it))
    }

    /// The whole window, as Codex's `model_context_window` counts it.
    pub fn window(&self, id: &str, setting: ContextWindow) -> Option<u64> {
        let known = self.windows.get(id);
        let wanted = match setting {
            ContextWindow::Tokens(tokens) => Some(tokens),
            ContextWindow::Max if known.is_some() => Some(u64::MAX),
            _ => self.preferences.context_window,
        };
        known.map_or(wanted, |it| Some(wanted.map_or(it.usual, |tokens| tokens.min(it.largest))))
    }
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

fn from_entry(entry: ListedModel) -> Model {
    let efforts = entry.supported_reasoning_efforts.into_iter();
    let fast =
        entry.service_tiers.into_iter().find(|tier| tier.id == "priority" || tier.name == "Fast");
    Model {
        context_window: None,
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
        calls_singly: false,
    }
}

fn from_setting(setting: &ModelSetting, known: Model) -> Model {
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
