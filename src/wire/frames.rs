//! The frames between the plugin and the sidecar: one JSON object a line, `id` first.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::chunk::Chunk;
use super::failure::Failure;
use super::request::Method;
use crate::error::{Error, Result};
use crate::sys::lines;
use crate::sys::lines::Line;

pub const PROTOCOL: u32 = 1;

/// The longest frame taken from the plugin. It holds the largest image that is ever sent.
pub const FRAME_LIMIT: u64 = 64 << 20;

/// From the sidecar.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Outgoing {
    Chunk { id: u64, chunk: Chunk },
    Question { id: u64, question: u64, method: String, params: Value },
    Failed { id: u64, error: Box<Failure> },
    Done { id: u64, result: Value },
    Event { event: String },
}

/// To the sidecar.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Incoming {
    Request {
        id: u64,
        method: Method,
        params: Box<RawValue>,
    },
    Answer {
        id: u64,
        question: u64,
        answer: Box<RawValue>,
    },
    #[serde(skip)]
    Cancel {
        id: u64,
    },
    /// Fails the request that it belongs to, and no other.
    #[serde(skip)]
    Unusable {
        id: u64,
        error: Error,
    },
}

impl Incoming {
    /// `None` for a line that names no request.
    pub fn parse(line: Line) -> Option<Self> {
        #[derive(Deserialize)]
        struct Frame {
            id: u64,
            method: Option<String>,
            question: Option<u64>,
            #[serde(default, alias = "answer")]
            params: Box<RawValue>,
            #[serde(default)]
            cancel: bool,
        }
        let unusable =
            |start: &str, error| Some(Self::Unusable { id: lines::leading_id(start)?, error });
        let line = match line {
            Line::Whole(line) => line,
            Line::Oversized(ends) => {
                return unusable(&ends, Error::RequestTooLarge { mebibytes: FRAME_LIMIT >> 20 });
            }
        };
        match serde_json::from_slice(&line) {
            Ok(Frame { id, method: Some(method), params, .. }) => {
                Some(match serde_json::from_value(json!(method)) {
                    Ok(method) => Self::Request { id, method, params },
                    Err(_) => Self::Unusable { id, error: Error::UnknownMethod { method } },
                })
            }
            Ok(Frame { id, question: Some(question), params: answer, .. }) => {
                Some(Self::Answer { id, question, answer })
            }
            Ok(Frame { id, cancel, .. }) => cancel.then_some(Self::Cancel { id }),
            Err(error) => unusable(&String::from_utf8_lossy(&line), malformed(error)),
        }
    }
}

pub fn decode<T: DeserializeOwned>(json: &RawValue) -> Result<T> {
    serde_json::from_str(json.get()).map_err(malformed)
}

fn malformed(error: serde_json::Error) -> Error {
    Error::MalformedRequest { said: error.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Incoming> {
        Incoming::parse(Line::Whole(line.into()))
    }

    #[test]
    fn a_bad_frame_fails_only_the_request_that_it_names() {
        assert!(matches!(parse(r#"{"id":3,"method":"m""#), Some(Incoming::Unusable { id: 3, .. })));
        assert!(matches!(parse(r#"{"id":4,"cancel":true}"#), Some(Incoming::Cancel { id: 4 })));
        assert!(parse("noise").is_none());
        let Some(Incoming::Answer { answer, .. }) = parse(r#"{"id":5,"question":0,"answer":null}"#)
        else {
            panic!()
        };
        assert_eq!(answer.get(), "null");
    }
}
