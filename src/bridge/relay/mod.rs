//! The relay route: Codex runs its own loop and tools, and DSH shows them and asks for approvals.

mod access;
mod activity;
mod confinement;
mod conversation;
mod enforcer;
mod process;
mod requests;
mod rules;
mod transcript;
mod turn;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;

use self::access::SessionLevel;
use self::activity::Outcome;
use self::conversation::{Conversation, Ending};
use self::enforcer::Levels;
use self::process::Process;
use super::failure::{Code, Failure};
use super::protocol::Call;
use super::request::{Message, StepRequest};
use super::warm::WarmThreads;
use super::{Bridge, lock};
use crate::store::settings::Settings;

#[derive(Default)]
pub struct Relay {
    process: Process,
    /// Between turns.
    warm: WarmThreads<Conversation>,
    /// In mid-turn, between DSH's steps. Codex is at work in these, so no limit may evict them.
    working: Mutex<HashMap<String, Conversation>>,
    levels: Levels,
}

/// What a step needs beyond the conversation.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surroundings {
    cwd: PathBuf,
    level: SessionLevel,
    /// The session can call the plugin's record-only tools.
    cards: bool,
    /// The step before, in this DSH turn, left a Codex turn running.
    continues: bool,
}

#[derive(Debug, Deserialize)]
pub struct StepParams {
    relay: Surroundings,
}

#[derive(Debug, Deserialize)]
pub struct RecordParams {
    conversation: String,
    record: String,
}

#[derive(Debug, Deserialize)]
pub struct EndParams {
    conversation: String,
}

#[derive(Debug, Deserialize)]
pub struct LevelParams {
    conversation: String,
    level: SessionLevel,
}

impl Relay {
    /// The method `relay.level`: the session's permissions have changed.
    pub fn set_level(&self, params: LevelParams) {
        self.levels.set(&params.conversation, params.level);
    }

    /// The settings or the login may have changed.
    pub fn review_turns(&self) {
        self.levels.review();
    }

    /// The method `relay.record`: the result of something that Codex did. It runs nothing.
    pub async fn record(&self, call: &Call, params: RecordParams) -> Outcome {
        let Some(mut conversation) = lock(&self.working).remove(&params.conversation) else {
            return Outcome::new("Codex is no longer running.", Some("result unknown"), true);
        };
        let outcome = conversation.outcome(&params.record, call).await;
        lock(&self.working).insert(params.conversation, conversation);
        outcome
    }

    /// The method `relay.end`: DSH will not come back for the rest of the turn.
    pub fn end(&self, params: &EndParams) {
        lock(&self.working).remove(&params.conversation);
    }

    pub fn release(&self, step: u64) {
        self.warm.release(step);
        lock(&self.working).retain(|_, conversation| conversation.step != step);
    }

    /// Makes the next turn start a new process. The old one ends with its last turn.
    pub async fn retire(&self) {
        self.warm.clear();
        self.process.retire_if_idle_for(Duration::ZERO).await;
    }

    /// Frees idle threads, and the process once it has had none for `limit`.
    pub async fn sweep(&self, settings: &Settings, limit: Duration) {
        if !self.warm.sweep(settings.session_idle_timeout()) && lock(&self.working).is_empty() {
            self.process.retire_if_idle_for(limit).await;
        }
    }
}

/// The method `relay.step`: runs one DSH step, sending its chunks through `call`.
pub async fn step(
    bridge: &Arc<Bridge>,
    call: &Call,
    request: StepRequest,
    params: StepParams,
) -> Result<(), Failure> {
    let mut acted = params.relay.continues;
    match run_step(bridge, call, request, &params.relay, &mut acted).await {
        Err(failure) if acted && failure.code.repeats_the_step() => {
            Err(Failure::new(Code::CodexInterrupted, failure.message))
        }
        Err(failure) if failure.code == Code::InvalidCredential => {
            bridge.forget_login().await;
            Err(failure)
        }
        outcome => outcome,
    }
}

async fn run_step(
    bridge: &Arc<Bridge>,
    call: &Call,
    mut request: StepRequest,
    around: &Surroundings,
    acted: &mut bool,
) -> Result<(), Failure> {
    let relay = &bridge.relay;
    let id = request.conversation.clone().unwrap_or_default();
    // Taken first, so that every way out of this step but the planned one ends the turn.
    let working = lock(&relay.working).remove(&id).filter(|_| around.continues);
    let level = relay.levels.set(&id, around.level.clone());
    let settings = bridge.settings()?;
    if !settings.relay.enabled {
        return Err(Failure::new(
            Code::RelayOff,
            "Codex (native) is turned off by `relay.enabled`",
        ));
    }
    if around.continues && working.is_none() {
        return Err(Failure::new(Code::Transport, "The sidecar was restarted"));
    }

    let mut conversation = match working {
        Some(mut conversation) => {
            conversation.diverged |= request.after != Some(conversation.step);
            let is_input = |message: &Message| matches!(message, Message::User { .. });
            let news = request.messages.rsplit(|message| !is_input(message)).next();
            conversation.steer(turn::input_of(news.unwrap_or_default(), true, call).await?).await;
            conversation
        }
        None => turn::begin(bridge, call, &mut request, around, level, &settings).await?,
    };
    conversation.step = call.id;
    let ending = conversation.stream(around.cards, call).await;
    *acted |= conversation.has_acted();
    match ending? {
        Ending::Recording => drop(lock(&relay.working).insert(id, conversation)),
        Ending::Done if conversation.diverged => {}
        Ending::Done => relay.warm.keep(&id, call.id, conversation, false, &settings),
    }
    Ok(())
}
