//! Searches and pictures, which each take a thread of their own.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
pub struct SearchRequest {
    /// That of the session, if it is one of Codex's.
    pub model: Option<String>,
    pub queries: Vec<String>,
}

/// In the shape of DSH's search providers.
#[derive(Default, Serialize, Deserialize)]
pub struct Found {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    pub sources: Vec<Source>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
}

impl Source {
    /// Each page among a search's results, once. Other kinds, such as the weather, have no address.
    pub fn list(results: &[Value]) -> Vec<Self> {
        let mut seen = HashSet::new();
        let sources = results.iter().filter_map(|result| Self::deserialize(result).ok());
        sources.filter(|source| seen.insert(source.url.clone())).collect()
    }
}

#[derive(Deserialize)]
pub struct DrawRequest {
    pub model: Option<String>,
    pub prompt: String,
    /// The pictures to edit, as `data:` addresses.
    pub images: Vec<String>,
    pub transparent: bool,
}
