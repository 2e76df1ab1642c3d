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
use crate::bridge::shared::Bridge;
use crate::codex::contain::recipe::ThreadSpec;
use crate::codex::server::launch::Launch;
use crate::codex::server::messages::turn::TurnOptions;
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
        let settings = bridge.settings()?;
        let launch = bridge.launch(&settings).await?;
        let offer = models::offer(bridge, &launch).await?;
        let model = models::find(&offer, &request.model, &settings);
        request.model.clone_from(&model.id);
        let tools = std::mem::take(&mut request.tools);
        let toolbox = Toolbox::new(&tools);
        let step = Step {
            options: bridge.turn_options(&request, &model, &offer.preferences, &settings)?,
            fingerprint: fingerprint(&request, &launch, &toolbox),
            threads: &self.threads,
            bridge,
            call,
            settings,
            launch,
            model,
            toolbox,
        };
        let outcome = step.run(&mut request).await;
        bridge.note_refused_summary(&request.model, &outcome);
        bridge.learning_from(outcome).await
    }
}

struct Step<'a> {
    threads: &'a Shelf<Conversation>,
    bridge: &'a Arc<Bridge>,
    call: &'a Call,
    settings: Settings,
    launch: Launch,
    model: Model,
    toolbox: Toolbox<'a>,
    fingerprint: [u8; 32],
    options: TurnOptions,
}

impl Step<'_> {
    async fn run(&self, request: &mut StepRequest) -> Result<()> {
        let warm = self.resume(request).await?;
        let is_new_chat_thread = warm.is_none() && request.conversation.is_some();
        let conversation = match warm {
            Some(conversation) => conversation,
            None => self.rebuild(request, true).await?,
        };
        match self.respond(conversation, request, false).await {
            Ok(()) if is_new_chat_thread => {
                head_start::prepare_next(self.bridge, self.spec(request));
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
            request.conversation.as_ref().and_then(|id| self.threads.take(id, request.after));
        let Some(mut conversation) = warm.filter(|warm| warm.fingerprint == self.fingerprint)
        else {
            return Ok(None);
        };
        let Some(items) = conversation.catch_up(&request.messages, &self.options) else {
            return Ok(None);
        };
        match conversation.advance(items, &self.options, self.call).await {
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
        self.call.load_whole_history(request).await?;
        let mut thread =
            self.bridge.contained.start_thread(&self.launch, &self.spec(request)).await?;
        self.bridge.websockets.watch(&mut thread, &self.launch, &self.settings);
        let (history, items) =
            History::new(&request.messages, self.model.accepts_images, keep_reasoning);
        debug!("step {}: new thread from {} items", self.call.id, items.len());
        let mut conversation = Conversation::new(thread, self.fingerprint, history);
        conversation.advance(items, &self.options, self.call).await?;
        Ok(conversation)
    }

    fn spec(&self, request: &StepRequest) -> ThreadSpec {
        ThreadSpec {
            model: request.model.clone(),
            instructions: request.system.clone(),
            tools: self.toolbox.specs(),
            ability: None,
            http_only: self.bridge.websockets.are_avoided(&self.settings),
        }
    }

    async fn respond(
        &self,
        mut conversation: Conversation,
        request: &StepRequest,
        dropped_reasoning: bool,
    ) -> Result<()> {
        let mut response = Response::new(
            &self.toolbox,
            request.sandbox.as_deref(),
            conversation.is_parked(),
            conversation.thread.takes_namespaces,
        );
        let outcome = conversation.read(&mut response, self.settings.timeout(), self.call).await;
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
            self.threads.keep(id, self.call.id, conversation, rest);
            self.threads.make_room(self.settings.thread_room());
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
        response.chunks.flush(self.call).await;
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
