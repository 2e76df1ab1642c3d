//! The frames between the plugin and the sidecar: one JSON object a line, `id` first.
//! docs/architecture.md lists them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};

use super::failure::{Code, Failure};
use super::lock;
use crate::codex::lines::{self, Line};

pub const VERSION: u32 = 1;

/// The longest frame taken from the plugin. It holds the largest image that is ever sent.
pub const FRAME_LIMIT: u64 = 64 << 20;

/// Past this many unwritten frames, requests wait for the plugin to read.
const OUTBOX_FRAMES: usize = 1024;

#[derive(Debug)]
pub enum Incoming {
    Request {
        id: u64,
        method: String,
        params: Box<RawValue>,
    },
    Answer {
        id: u64,
        question: u64,
        answer: Box<RawValue>,
    },
    Cancel {
        id: u64,
    },
    /// Fails the request that it belongs to, and no other.
    Unusable {
        id: u64,
        failure: Failure,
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
            |start: &str, failure| Some(Self::Unusable { id: lines::leading_id(start)?, failure });
        let line = match line {
            Line::Whole(line) => line,
            Line::Oversized(ends) => {
                let message = format!("The request is larger than {} MiB.", FRAME_LIMIT >> 20);
                return unusable(&ends, Failure::new(Code::RequestTooLarge, message));
            }
        };
        match serde_json::from_slice(&line) {
            Ok(Frame { id, method: Some(method), params, .. }) => {
                Some(Self::Request { id, method, params })
            }
            Ok(Frame { id, question: Some(question), params: answer, .. }) => {
                Some(Self::Answer { id, question, answer })
            }
            Ok(Frame { id, cancel, .. }) => cancel.then_some(Self::Cancel { id }),
            Err(error) => unusable(&String::from_utf8_lossy(&line), malformed(&error)),
        }
    }
}

pub fn decode<T: DeserializeOwned>(json: &RawValue) -> Result<T, Failure> {
    serde_json::from_str(json.get()).map_err(|error| malformed(&error))
}

fn malformed(error: &serde_json::Error) -> Failure {
    Failure::new(Code::InvalidRequest, format!("The plugin sent a malformed request: {error}"))
}

/// The way to the plugin.
#[derive(Clone)]
pub struct Outbox(mpsc::Sender<Vec<u8>>);

impl Outbox {
    /// The future writes until the pipe breaks.
    pub fn open(mut pipe: impl AsyncWrite + Unpin) -> (Self, impl Future<Output = ()>) {
        let (sender, mut receiver) = mpsc::channel::<Vec<u8>>(OUTBOX_FRAMES);
        let writing = async move {
            let mut frames = Vec::new();
            while receiver.recv_many(&mut frames, OUTBOX_FRAMES).await > 0 {
                if pipe.write_all(&frames.concat()).await.is_err() || pipe.flush().await.is_err() {
                    return;
                }
                frames.clear();
            }
        };
        (Self(sender), writing)
    }

    /// Tells the plugin of something that belongs to no request.
    pub async fn announce(&self, event: &str) {
        self.send(json!({"event": event})).await;
    }

    pub async fn conclude(&self, id: u64, outcome: Result<Value, Failure>) {
        self.send(match outcome {
            Ok(result) => json!({"id": id, "result": result}),
            Err(failure) => json!({"id": id, "error": failure}),
        })
        .await;
    }

    async fn send(&self, frame: Value) {
        // A broken pipe ends the whole sidecar, through the future from `open`.
        let _ = self.0.send(format!("{frame}\n").into_bytes()).await;
    }
}

/// One request in progress. When the plugin cancels it, its future is dropped.
#[derive(Clone)]
pub struct Call {
    pub id: u64,
    outbox: Outbox,
    questions: Arc<Questions>,
}

#[derive(Default)]
struct Questions {
    asked: AtomicU64,
    open: Mutex<HashMap<u64, oneshot::Sender<Box<RawValue>>>>,
}

impl Call {
    pub fn new(id: u64, outbox: Outbox) -> Self {
        Self { id, outbox, questions: Arc::default() }
    }

    /// Sends part of the result ahead.
    pub async fn chunk(&self, chunk: impl Serialize) {
        self.outbox.send(json!({"id": self.id, "chunk": chunk})).await;
    }

    /// Asks the plugin for something that only DSH has. A plugin that cannot help answers `null`.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
    ) -> Result<T, Failure> {
        let question = self.questions.asked.fetch_add(1, Ordering::Relaxed);
        let (sender, receiver) = oneshot::channel();
        lock(&self.questions.open).insert(question, sender);
        let frame =
            json!({"id": self.id, "question": question, "method": method, "params": params});
        self.outbox.send(frame).await;
        decode(&receiver.await.unwrap_or_default())
    }

    pub fn answer(&self, question: u64, answer: Box<RawValue>) {
        if let Some(sender) = lock(&self.questions.open).remove(&question) {
            let _ = sender.send(answer);
        }
    }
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
