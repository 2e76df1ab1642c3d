//! The sidecar's end of the pipe to the plugin, and one request on it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};

use super::chunk::Chunk;
use super::frames::{Outgoing, decode};
use super::request::StepRequest;
use crate::error::Result;
use crate::sys::lines;
use crate::sys::sync::lock;

/// Past this many unwritten frames, requests wait for the plugin to read.
const OUTBOX_FRAMES: usize = 1024;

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

    /// The list of models, the login or the settings may have changed.
    pub async fn announce_models(&self) {
        self.send(Outgoing::Event { event: "models".into() }).await;
    }

    pub async fn conclude(&self, id: u64, outcome: Result<Value>) {
        self.send(match outcome {
            Ok(result) => Outgoing::Done { id, result },
            Err(error) => Outgoing::Failed { id, error: Box::new(error.into()) },
        })
        .await;
    }

    async fn send(&self, frame: Outgoing) {
        // A broken pipe ends the whole sidecar, through the future from `open`.
        let _ = self.0.send(lines::encode(&frame)).await;
    }
}

/// One request in progress. When the plugin cancels it, its future is dropped.
#[derive(Clone)]
pub struct Call {
    pub id: u64,
    outbox: Outbox,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    has_sent_chunks: AtomicBool,
    asked: AtomicU64,
    open: Mutex<HashMap<u64, oneshot::Sender<Box<RawValue>>>>,
}

impl Call {
    pub fn new(id: u64, outbox: Outbox) -> Self {
        Self { id, outbox, state: Arc::default() }
    }

    /// Sends part of the result ahead.
    pub async fn chunk(&self, chunk: Chunk) {
        self.state.has_sent_chunks.store(true, Ordering::Relaxed);
        self.outbox.send(Outgoing::Chunk { id: self.id, chunk }).await;
    }

    /// Until it has, a step can begin again unseen.
    pub fn has_sent_chunks(&self) -> bool {
        self.state.has_sent_chunks.load(Ordering::Relaxed)
    }

    /// Asks the plugin for something that only DSH has. A plugin that cannot help answers `null`.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
    ) -> Result<T> {
        let question = self.state.asked.fetch_add(1, Ordering::Relaxed);
        let (sender, receiver) = oneshot::channel();
        lock(&self.state.open).insert(question, sender);
        let frame = Outgoing::Question {
            id: self.id,
            question,
            method: method.into(),
            params: json!(params),
        };
        self.outbox.send(frame).await;
        decode(&receiver.await.unwrap_or_default())
    }

    /// Makes `request` hold the whole history, for a thread that must be built anew.
    pub async fn load_whole_history(&self, request: &mut StepRequest) -> Result<()> {
        if request.after.take().is_some() {
            request.messages = self.ask("history", ()).await?;
        }
        Ok(())
    }

    pub fn answer(&self, question: u64, answer: Box<RawValue>) {
        if let Some(sender) = lock(&self.state.open).remove(&question) {
            let _ = sender.send(answer);
        }
    }
}
