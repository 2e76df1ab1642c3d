//! The relay route: Codex runs its own loop and tools, and DSH shows them and asks for approvals.

mod access;
mod activity;
mod background;
mod confinement;
mod conversation;
mod enforcer;
mod lent;
mod outcome;
mod requests;
mod rules;
mod shell;
mod summary;
mod thread_plan;
mod transcript;
mod turn;
mod unreported;
mod verbatim;

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tracing::warn;

use self::access::{SessionLevel, Surroundings};
use self::conversation::{Conversation, Ending};
use self::enforcer::Levels;
use self::outcome::Outcome;
use crate::bridge::history::images;
use crate::bridge::history::translation::History;
use crate::bridge::shared::Bridge;
use crate::codex::server::shelf::{Rest, Shelf};
use crate::error::{Error, Result, Trouble};
use crate::wire::call::Call;
use crate::wire::failure::Code;
use crate::wire::request::{Message, StepRequest};

#[derive(Default)]
pub struct Relay {
    pub threads: Shelf<Conversation>,
    levels: Levels,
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
pub struct LevelParams {
    conversation: String,
    level: SessionLevel,
}

/// The method `relay.summary`. Returns false if it is left to a contained thread, which also knows
/// how to word a failure.
pub async fn summarize(
    bridge: &Bridge,
    call: &Call,
    request: &mut StepRequest,
    params: StepParams,
) -> bool {
    let sent = summary::send(bridge, call, request, &params.relay).await;
    sent.inspect_err(|error| warn!("a compaction cannot read the prompt cache: {}", error.id()))
        == Ok(true)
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

    /// Drops the threads that have been idle for `limit` and have no command running.
    pub fn sweep(&self, limit: Duration) {
        self.threads.review_serving(|it| it.catch_up() && it.has_commands());
        self.threads.sweep(limit);
    }

    /// The method `relay.record`: the result of something that Codex did. It runs nothing.
    pub async fn record(&self, call: &Call, params: RecordParams) -> Outcome {
        let Some(mut conversation) = self.threads.take_working(&params.conversation) else {
            return Outcome::failure("result unknown", "Codex is no longer running.");
        };
        let outcome = conversation.outcome(&params.record, call).await;
        self.threads.keep(&params.conversation, conversation.step, conversation, Rest::Working);
        outcome
    }

    /// The method `relay.end`: DSH will not come back for the rest of the turn. A plan review that
    /// the user dismisses ends so, and must not cost the thread.
    pub async fn end_turn(&self, id: &str) {
        if let Some(mut conversation) =
            self.threads.take_working(id).filter(|it| !it.lent.is_empty())
            && conversation.halt().await.is_ok()
        {
            self.shelve(id, conversation);
        }
    }

    /// The method `relay.step`: runs one DSH step, sending its chunks through `call`.
    pub async fn step(
        &self,
        bridge: &Arc<Bridge>,
        call: &Call,
        mut request: StepRequest,
        params: StepParams,
    ) -> Result<()> {
        let (mut acted, mut around) = (params.relay.continues, params.relay);
        let mut outcome = self.run_step(bridge, call, &mut request, &around, &mut acted).await;
        let is_unseen = !acted && !call.has_sent_chunks();
        if is_unseen
            && matches!(outcome, Err(Error::Turn { trouble: Trouble::ReasoningRefused, .. }))
        {
            around.drops_reasoning = true;
            outcome = self.run_step(bridge, call, &mut request, &around, &mut acted).await;
        }
        bridge.note_refused_summary(&request.model, &outcome);
        match bridge.learning_from(outcome).await {
            Err(error) if acted && Code::of(&error).repeats_the_step() => {
                Err(Error::FailedAfterActing { cause: error.into() })
            }
            outcome => outcome,
        }
    }

    async fn run_step(
        &self,
        bridge: &Arc<Bridge>,
        call: &Call,
        request: &mut StepRequest,
        around: &Surroundings,
        acted: &mut bool,
    ) -> Result<()> {
        let id = request.conversation.clone().unwrap_or_default();
        // Taken first, so that every way out of this step but the planned one ends the turn.
        let working = self.threads.take_working(&id).filter(|_| around.continues);
        let level = self.levels.set(&id, around.level.clone());
        let settings = bridge.settings()?;
        let mut conversation = match working {
            _ if !settings.relay.enabled => return Err(Error::RelayOff),
            // The plan is approved, and a Codex turn cannot widen its sandbox.
            Some(mut conversation)
                if conversation.is_planning()
                    && !around.level.planning
                    && !conversation.lent.is_empty() =>
            {
                conversation.halt().await?;
                let warm = Some(conversation).filter(|it| request.after == Some(it.step));
                turn::begin(bridge, call, request, warm, around, level, &settings).await?
            }
            Some(mut conversation) => {
                conversation.diverged |=
                    around.rewritten || request.after != Some(conversation.step);
                conversation
                    .transcript
                    .recording
                    .iter_mut()
                    .for_each(|it| it.cover(&request.messages));
                let is_input = |message: &Message| matches!(message, Message::User { .. });
                let news = request.messages.rsplit(|message| !is_input(message)).next();
                let (_, mut items) = History::new(news.unwrap_or_default(), true, false);
                conversation.image_bytes += images::fit_budget(&mut items, 0).unwrap_or_default();
                conversation.steer(turn::input_of(items, call).await?).await;
                conversation.lent.answer(&request.messages, &conversation.thread);
                conversation
            }
            None if around.continues => return Err(Error::SidecarRestarted),
            None => {
                let warm = self.threads.take(&id, request.after);
                turn::begin(bridge, call, request, warm, around, level, &settings).await?
            }
        };
        conversation.step = call.id;
        let ending = conversation.stream(around.cards, call, &bridge.websockets).await;
        *acted |= conversation.has_acted();
        match ending? {
            Ending::Recording => self.threads.keep(&id, call.id, conversation, Rest::Working),
            Ending::Done => self.shelve(&id, conversation),
        }
        self.threads.make_room(settings.thread_room());
        Ok(())
    }

    fn shelve(&self, id: &str, conversation: Conversation) {
        match conversation.has_commands() {
            true => self.threads.keep(id, conversation.step, conversation, Rest::Serving),
            false if conversation.diverged => {}
            false => self.threads.keep(id, conversation.step, conversation, Rest::BetweenTurns),
        }
    }
}
