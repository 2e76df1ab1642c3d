//! The user's own Codex settings, which hold until they choose otherwise in DSH.

use serde::{Deserialize, Serialize};

use super::messages::config::{Config, ConfigLayer};
use crate::wire::model::Model;

/// The keys of `config.toml` that these come from.
pub const KEYS: [&str; 7] = [
    "model",
    "model_context_window",
    "model_reasoning_effort",
    "model_reasoning_summary",
    "service_tier",
    "web_search",
    "features",
];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preferences {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub summary: Option<String>,
    pub tier: Option<String>,
    pub context_window: Option<u64>,
    /// `web_search`.
    pub search: Option<String>,
    pub forbids_images: bool,
}

impl Preferences {
    pub fn new(config: &Config, layers: &[ConfigLayer]) -> Self {
        // Containment overrides these, so they are read from beneath our flags.
        let own = |pointer| {
            let files = layers
                .iter()
                .filter(|it| it.name.kind != "sessionFlags" && it.disabled_reason.is_none());
            files.into_iter().find_map(|layer| layer.config.pointer(pointer))
        };
        Self {
            model: config.model.clone(),
            effort: config.model_reasoning_effort.clone(),
            summary: config.model_reasoning_summary.clone(),
            tier: config.service_tier.clone(),
            context_window: own("/model_context_window").and_then(|it| it.as_u64()),
            search: own("/web_search").and_then(|it| it.as_str()).map(str::to_owned),
            forbids_images: own("/features/image_generation").is_some_and(|it| *it == false),
        }
    }

    pub fn is_fast(&self) -> bool {
        matches!(self.tier.as_deref(), Some("fast" | "priority"))
    }

    /// `fast` is the choice made in DSH, if there is one.
    pub fn tier_for(&self, model: &Model, fast: Option<bool>) -> Option<String> {
        match fast.unwrap_or(self.is_fast()) {
            true => model.fast_tier.clone(),
            false => self.tier.clone().filter(|_| !self.is_fast()),
        }
    }
}
