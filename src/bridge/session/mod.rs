//! The session route: Codex as a plain model, with DSH running every tool.
//!
//! A tool call ends the DSH step and leaves the Codex turn parked; the next step answers the call.
//! Whenever a thread and DSH's history disagree, the thread is dropped and built again.

mod conversation;
pub mod head_start;
mod response;
mod schema;
pub mod tools;

use std::sync::Arc;

use sha2::{Digest, Sha256};
use tracing::debug;

use self::conversation::Conversation;
use self::response::{Ending, Response};
use self::tools::Toolbox;
use crate::bridge::history::translation::History;
use crate::bridge::models;
use crate::bridge::savings::{self, Shape};
use crate::bridge::shared::Bridge;
use crate::codex::contain::recipe::ThreadSpec;
use crate::codex::server::cache_key::CacheKey;
use crate::codex::server::launch::Launch;
use crate::codex::server::messages::turn::TurnOptions;
use crate::codex::server::models::Offer;
use crate::codex::server::shelf::{Rest, Shelf};
use crate::config::settings::Settings;
use crate::error::{Error, Result, Trouble};
use crate::wire::call::Call;
use crate::wire::model::Model;
use crate::wire::request::StepRequest;

#[derive(Default)]
pub struct Session {
    pub threads: Shelf<Conversation>,
}

impl Session {
    /// Runs one DSH step, sending its chunks through `call`.
    pub async fn step(
        &self,
        bridge: &Arc<Bridge>,
        call: &Call,
        mut request: StepRequest,
    ) -> Result<()> {
        if request.is_small_job {
            head_start::give_way().await;
        }
        let settings = bridge.settings()?;
        let launch = bridge.launch(&settings).await?;
        let offer = models::offer(bridge, &launch).await?;
        let tools = std::mem::take(&mut request.tools);
        let model = models::find(&offer, &request.model, &settings);
        let small = request
            .is_small_job
            .then(|| models::smaller(bridge, &launch, &offer, &settings, &model, |_| true));
        let task = Task {
            threads: &self.threads,
            bridge,
            call,
            settings,
            launch,
            offer,
            toolbox: Toolbox::new(&tools),
        };
        let outcome = match small.flatten() {
            Some((small, saving)) => {
                let effort = std::mem::replace(&mut request.effort, small.lowest_effort());
                request.fast = Some(false);
                let outcome = task.ask(&small, &mut request).await;
                request.effort = effort;
                match task.may_try_again(&outcome) {
                    true => saving.give_up_if_done(task.ask(&model, &mut request).await),
                    false => outcome,
                }
            }
            None => task.ask(&model, &mut request).await,
        };
        bridge.learning_from(outcome).await
    }
}

/// What every attempt at a step shares.
struct Task<'a> {
    threads: &'a Shelf<Conversation>,
    bridge: &'a Arc<Bridge>,
    call: &'a Call,
    settings: Settings,
    launch: Launch,
    offer: Offer,
    toolbox: Toolbox<'a>,
}

impl Task<'_> {
    /// Asks in the full shape, unless the backend refuses that for `model`.
    async fn ask(&self, model: &Model, request: &mut StepRequest) -> Result<()> {
        request.model.clone_from(&model.id);
        let outcome = match Shape::of(&self.bridge.store, &self.launch, &self.offer, &model.id) {
            Shape::FullOnTrial(saving) => {
                let outcome = self.attempt(model, false, request).await;
                match self.may_try_again(&outcome) {
                    true => saving.give_up_if_done(self.attempt(model, true, request).await),
                    false => outcome,
                }
            }
            shape => self.attempt(model, matches!(shape, Shape::Lite), request).await,
        };
        self.bridge.note_refused_summary(&model.id, &outcome);
        outcome
    }

    fn may_try_again(&self, outcome: &Result<()>) -> bool {
        savings::is_refusal(outcome) && !self.call.has_sent_chunks()
    }

    async fn attempt(&self, model: &Model, is_lite: bool, request: &mut StepRequest) -> Result<()> {
        let attempt = Attempt {
            options: self.bridge.turn_options(
                request,
                model,
                &self.offer.preferences,
                &self.settings,
            )?,
            fingerprint: fingerprint(request, &self.launch, &self.toolbox),
            task: self,
            model,
            is_lite,
        };
        attempt.run(request).await
    }
}

struct Attempt<'a> {
    task: &'a Task<'a>,
    model: &'a Model,
    is_lite: bool,
    fingerprint: [u8; 32],
    options: TurnOptions,
}

impl Attempt<'_> {
    async fn run(&self, request: &mut StepRequest) -> Result<()> {
        let warm = self.resume(request).await?;
        let is_new_chat_thread = warm.is_none() && request.conversation.is_some();
        let conversation = match warm {
            Some(conversation) => conversation,
            None => self.rebuild(request, true).await?,
        };
        match self.respond(conversation, request, false).await {
            Ok(()) if is_new_chat_thread && !self.is_lite => {
                head_start::prepare_next(self.task.bridge, self.spec(request));
                Ok(())
            }
            Err(Error::Turn { trouble: Trouble::ReasoningRefused, .. }) => {
                let conversation = self.rebuild(request, false).await?;
                self.respond(conversation, request, true).await
            }
            outcome => outcome,
        }
    }

    /// The conversation's warm thread, under way again, if it can go on.
    async fn resume(&self, request: &StepRequest) -> Result<Option<Conversation>> {
        let warm =
            request.conversation.as_ref().and_then(|id| self.task.threads.take(id, request.after));
        let Some(mut conversation) = warm.filter(|warm| warm.fingerprint == self.fingerprint)
        else {
            return Ok(None);
        };
        let Some(items) = conversation.catch_up(&request.messages, &self.options) else {
            return Ok(None);
        };
        match conversation.advance(items, &self.options, self.task.call).await {
            Ok(()) => Ok(Some(conversation)),
            Err(
                Error::CodexExited { .. } | Error::CodexRefused { .. } | Error::ResultNotAskedFor,
            ) => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    async fn rebuild(
        &self,
        request: &mut StepRequest,
        keep_reasoning: bool,
    ) -> Result<Conversation> {
        self.task.call.load_whole_history(request).await?;
        let Task { bridge, launch, .. } = self.task;
        let codex = if self.is_lite { &bridge.side } else { &bridge.contained };
        let owner = request.conversation.as_ref().or(request.summarizes.as_ref());
        let key = owner.map(|it| CacheKey::of(&bridge.store, it));
        let known = key.as_ref().and_then(|it| it.known.as_deref());
        let mut thread = codex.start_thread(launch, &self.spec(request), known).await?;
        bridge.websockets.watch(&mut thread, launch, &self.task.settings);
        let (history, items) =
            History::new(&request.messages, self.model.accepts_images, keep_reasoning);
        debug!("step {}: new thread from {} items", self.task.call.id, items.len());
        let mut conversation = Conversation::new(thread, self.fingerprint, history);
        conversation.advance(items, &self.options, self.task.call).await?;
        // Only now, while Codex works: a write costs as much as the rest of our share.
        key.filter(|_| request.conversation.is_some())
            .inspect(|it| it.note(&conversation.thread.cache_key));
        Ok(conversation)
    }

    fn spec(&self, request: &StepRequest) -> ThreadSpec {
        ThreadSpec {
            model: request.model.clone(),
            effort: self.options.effort.clone(),
            instructions: request.system.clone(),
            tools: self.task.toolbox.specs(),
            ability: None,
            http_only: self.task.bridge.websockets.are_avoided(&self.task.settings),
        }
    }

    async fn respond(
        &self,
        mut conversation: Conversation,
        request: &StepRequest,
        dropped_reasoning: bool,
    ) -> Result<()> {
        let mut response = Response::new(
            &self.task.toolbox,
            request.sandbox.as_deref(),
            conversation.is_parked(),
            conversation.thread.takes_namespaces,
        );
        let outcome =
            conversation.read(&mut response, self.task.settings.timeout(), self.task.call).await;
        let is_reusable = match &outcome {
            Ok(Ending::Answered) => true,
            Ok(Ending::CalledTools) => response.awaits_our_results,
            Ok(Ending::CutAfterCalls | Ending::OutputLimit) => false,
            // Untouched by the failure, the thread serves DSH's retry with its prompt cache.
            Err(failure) => {
                matches!(failure, Error::Turn { trouble: Trouble::RateLimit | Trouble::Server, .. })
                    && response.turn_ended
                    && response.produced.is_empty()
            }
        };

        if let Some(id) = request.conversation.as_ref().filter(|_| is_reusable) {
            let parked = (!response.turn_ended).then(|| self.options.clone());
            conversation.rest(std::mem::take(&mut response.produced), parked);
            let rest = if response.turn_ended { Rest::BetweenTurns } else { Rest::ForTools };
            self.task.threads.keep(id, self.task.call.id, conversation, rest);
            self.task.threads.make_room(self.task.settings.thread_room());
        }
        match outcome {
            Ok(ending) => response.finish(ending, dropped_reasoning),
            // A second attempt would number its blocks from zero again.
            Err(Error::Turn {
                trouble: Trouble::ReasoningRefused,
                said,
                status,
                retry_after_ms,
            }) if response.chunks.has_blocks() => {
                return Err(Error::Turn { trouble: Trouble::Server, said, status, retry_after_ms });
            }
            Err(failure) => return Err(failure),
        }
        response.chunks.flush(self.task.call).await;
        Ok(())
    }
}

fn fingerprint(request: &StepRequest, launch: &Launch, toolbox: &Toolbox) -> [u8; 32] {
    let mut hasher = Sha256::new();
    let login = launch.login.as_deref().unwrap_or_default();
    for text in [login, &request.model, &request.system].into_iter().chain(toolbox.texts()) {
        hasher.update(text.len().to_le_bytes());
        hasher.update(text);
    }
    hasher.finalize().into()
}
