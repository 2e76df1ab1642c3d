//! The items of the Responses API that make up a thread's history.

use serde::Serialize;
use serde_json::Value;

use crate::codex::server::messages::items::{Opaque, RawItem, joined};
use crate::wire::request::Attachment;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Item {
    Message {
        role: Role,
        content: Vec<Part>,
        #[serde(flatten)]
        opaque: Opaque,
    },
    Reasoning {
        #[serde(flatten)]
        opaque: Opaque,
    },
    FunctionCall {
        call_id: String,
        namespace: Option<String>,
        name: String,
        arguments: String,
        #[serde(flatten)]
        opaque: Opaque,
    },
    FunctionCallOutput {
        call_id: String,
        #[serde(serialize_with = "as_codex_stores_it")]
        output: Vec<Part>,
    },
    #[serde(untagged)]
    Verbatim(Value),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Developer,
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    InputText {
        text: String,
    },
    OutputText {
        text: String,
    },
    #[serde(serialize_with = "in_full_detail")]
    InputImage {
        image_url: String,
    },
    /// Becomes `InputImage`, or a note, before it is sent.
    #[serde(skip)]
    Unloaded(Attachment),
}

impl Item {
    /// What the model produced; `None` for Codex's echo of its input.
    pub fn from_model(raw: RawItem) -> Option<Self> {
        let own = |mut opaque: Opaque| {
            opaque.shift_remove("internal_chat_message_metadata_passthrough");
            opaque
        };
        match raw {
            RawItem::Message { role, content, opaque } if role == "assistant" => {
                Some(Self::assistant(joined(&content, ""), own(opaque)))
            }
            RawItem::Reasoning { opaque } => Some(Self::Reasoning { opaque: own(opaque) }),
            RawItem::FunctionCall { call_id, namespace, name, arguments, opaque } => {
                Some(Self::FunctionCall {
                    call_id,
                    namespace,
                    name,
                    arguments,
                    opaque: own(opaque),
                })
            }
            _ => None,
        }
    }

    pub fn assistant(text: String, opaque: Opaque) -> Self {
        Self::Message { role: Role::Assistant, content: vec![Part::OutputText { text }], opaque }
    }

    pub fn parts_mut(&mut self) -> &mut [Part] {
        match self {
            Self::Message { content: parts, .. }
            | Self::FunctionCallOutput { output: parts, .. } => parts,
            Self::Reasoning { .. } | Self::FunctionCall { .. } | Self::Verbatim(_) => &mut [],
        }
    }
}

pub fn text_of(parts: &[Part]) -> String {
    parts.iter().map(Part::text).collect()
}

impl Part {
    pub fn text(&self) -> &str {
        match self {
            Self::InputText { text } | Self::OutputText { text } => text,
            Self::InputImage { .. } | Self::Unloaded(_) => "",
        }
    }
}

/// A rebuilt thread must read like a live one, where Codex stores a lone text as a string.
fn as_codex_stores_it<S: serde::Serializer>(parts: &[Part], out: S) -> Result<S::Ok, S::Error> {
    match parts {
        [Part::InputText { text }] => text.serialize(out),
        _ => parts.serialize(out),
    }
}

/// Codex says so of an image in a live tool result.
fn in_full_detail<S: serde::Serializer>(image_url: &str, out: S) -> Result<S::Ok, S::Error> {
    serde_json::json!({"image_url": image_url, "detail": "high"}).serialize(out)
}
