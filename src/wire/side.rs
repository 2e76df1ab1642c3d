//! Searches and pictures, which each take a thread of their own.

use serde::{Deserialize, Serialize};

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

#[derive(Serialize, Deserialize)]
pub struct Source {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
}

#[derive(Deserialize)]
pub struct DrawRequest {
    pub model: Option<String>,
    pub prompt: String,
    /// The pictures to edit, as `data:` addresses.
    pub images: Vec<String>,
    pub transparent: bool,
}
