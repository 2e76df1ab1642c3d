//! A model as the plugin, and `models --json`, are told of it.

use serde::{Deserialize, Serialize};

/// `doctor` reads it from the installed sidecar, which may be of a release with fewer fields.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelLists {
    pub session: Vec<Model>,
    pub relay: Vec<Model>,
    /// What a conversation's Fast switch starts at.
    pub is_fast: bool,
    pub can_search: bool,
    pub can_draw: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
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
    /// On the session route, the backend has refused to let it call several tools in one response.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub calls_singly: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    pub id: String,
    pub description: String,
}

impl Model {
    pub fn lowest_effort(&self) -> Option<String> {
        self.efforts.first().map(|effort| effort.id.clone())
    }

    /// What Codex itself assumes about a model that its catalog lacks.
    pub fn unlisted(id: &str) -> Self {
        Self { id: id.into(), name: id.into(), accepts_images: true, ..Self::default() }
    }
}
