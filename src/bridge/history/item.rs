//! The items of the Responses API that make up a thread's history.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::bridge::request::Attachment;

/// The fields of an item that only the backend understands: ids, phase, encrypted content.
pub type Opaque = Map<String, Value>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    #[serde(skip_deserializing)]
    FunctionCallOutput {
        call_id: String,
        #[serde(serialize_with = "as_codex_stores_it")]
        output: Vec<Part>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Developer,
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    InputText {
        text: String,
    },
    OutputText {
        text: String,
    },
    InputImage {
        image_url: String,
    },
    /// Becomes `InputImage`, or a note, before it is sent.
    #[serde(skip)]
    Unloaded(Attachment),
}

impl Item {
    /// What the model produced, from a raw item; `None` for Codex's echo of its input.
    pub fn from_model(mut raw: Value) -> Option<Self> {
        let fields = raw.as_object_mut()?;
        fields.shift_remove("internal_chat_message_metadata_passthrough");
        match serde_json::from_value(raw).ok()? {
            Self::Message { role: Role::Assistant, content, opaque } => {
                Some(Self::assistant(text_of(&content), opaque))
            }
            Self::Message { .. } => None,
            other => Some(other),
        }
    }

    pub fn assistant(text: String, opaque: Opaque) -> Self {
        Self::Message { role: Role::Assistant, content: vec![Part::OutputText { text }], opaque }
    }

    pub fn parts_mut(&mut self) -> &mut [Part] {
        match self {
            Self::Message { content: parts, .. }
            | Self::FunctionCallOutput { output: parts, .. } => parts,
            Self::Reasoning { .. } | Self::FunctionCall { .. } => &mut [],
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
