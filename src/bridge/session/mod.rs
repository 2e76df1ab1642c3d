//! The session route: Codex as a plain model, with DSH running every tool.
//!
//! A tool call ends the DSH step and leaves the Codex turn parked; the next step answers the call.
//! Whenever a thread and DSH's history disagree, the thread is dropped and built again.

mod conversation;
mod head_start;
mod response;
mod schema;
mod tools;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sha2::{Digest, Sha256};

use self::conversation::{Conversation, TurnOptions};
pub use self::head_start::at_boot;
use self::response::{Ending, Response};
use self::tools::Toolbox;
use super::Bridge;
use super::failure::{Code, Failure};
use super::history::History;
use super::protocol::Call;
use super::request::StepRequest;
use super::warm::WarmThreads;
use crate::codex::contained::ThreadSpec;
use crate::codex::launch::Launch;
use crate::codex::models::Model;
use crate::store::settings::{Settings, Transport};

/// These efforts need Codex's own agent: one is quietly lowered, the other adds its instructions.
pub const UNUSABLE_EFFORTS: [&str; 2] = ["ultra", "persistent"];

#[derive(Default)]
pub struct Session {
    warm: WarmThreads<Conversation>,
    /// Codex would fall back to HTTP after its own retries, which we leave to DSH.
    connection_has_failed: AtomicBool,
}

impl Session {
    pub fn release(&self, step: u64) {
        self.warm.release(step);
    }

    pub fn clear(&self) {
        self.warm.clear();
    }

    fn needs_http(&self, settings: &Settings) -> bool {
        settings.transport == Transport::Http || self.connection_has_failed.load(Ordering::Relaxed)
    }

    /// Frees idle threads, and returns whether any is left.
    pub fn sweep(&self, settings: &Settings) -> bool {
        self.warm.sweep(settings.session_idle_timeout())
    }
}

/// Runs one DSH step, sending its chunks through `call`.
pub async fn step(
    bridge: &Arc<Bridge>,
    call: &Call,
    mut request: StepRequest,
) -> Result<(), Failure> {
    let settings = bridge.settings()?;
    let launch = bridge.launch(&settings).await?;
    let model = bridge.model(&request.model, &settings, &launch).await?;
    request.model.clone_from(&model.id);
    let tools = std::mem::take(&mut request.tools);
    let toolbox = Toolbox::new(&tools);
    let step = Step {
        options: TurnOptions {
            // Codex would otherwise keep the effort of the turn before, or take the user's own.
            effort: request.effort.clone().or(model.default_effort.clone()),
            tier: model.fast_tier.clone().filter(|_| settings.fast),
        },
        fingerprint: fingerprint(&request, &launch, &toolbox),
        bridge,
        call,
        settings,
        launch,
        model,
        toolbox,
    };
    let outcome = step.run(&mut request).await;
    if outcome.as_ref().is_err_and(|failure| failure.code == Code::InvalidCredential) {
        bridge.forget_login().await;
    }
    outcome
}

struct Step<'a> {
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
    async fn run(&self, request: &mut StepRequest) -> Result<(), Failure> {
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
            Err(Failure { code: Code::ReasoningRefused, .. }) => {
                let conversation = self.rebuild(request, false).await?;
                self.respond(conversation, request, true).await
            }
            outcome => outcome,
        }
    }

    /// The conversation's warm thread, under way again, if it can go on.
    async fn resume(&self, request: &StepRequest) -> Result<Option<Conversation>, Failure> {
        let warm = request
            .conversation
            .as_ref()
            .and_then(|id| self.bridge.session.warm.take(id, request.after));
        let Some(mut conversation) = warm.filter(|warm| warm.fingerprint == self.fingerprint)
        else {
            return Ok(None);
        };
        let Some(items) = conversation.catch_up(&request.messages, &self.options) else {
            return Ok(None);
        };
        match conversation.advance(items, &self.options, self.call).await {
            Ok(()) => Ok(Some(conversation)),
            Err(Failure { code: Code::Transport | Code::CodexUnavailable, .. }) => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    async fn rebuild(
        &self,
        request: &mut StepRequest,
        keep_reasoning: bool,
    ) -> Result<Conversation, Failure> {
        request.load_whole_history(self.call).await?;
        let thread = self.bridge.contained.start_thread(&self.launch, &self.spec(request)).await?;
        let (history, items) =
            History::new(&request.messages, self.model.accepts_images, keep_reasoning);
        self.bridge.log.write(&format!(
            "step {}: new thread from {} items",
            self.call.id,
            items.len()
        ));
        let mut conversation = Conversation::new(thread, self.fingerprint, history);
        conversation.advance(items, &self.options, self.call).await?;
        Ok(conversation)
    }

    fn spec(&self, request: &StepRequest) -> ThreadSpec {
        ThreadSpec {
            model: request.model.clone(),
            instructions: request.system.clone(),
            tools: self.toolbox.specs(),
            http_only: self.bridge.session.needs_http(&self.settings),
        }
    }

    async fn respond(
        &self,
        mut conversation: Conversation,
        request: &StepRequest,
        dropped_reasoning: bool,
    ) -> Result<(), Failure> {
        let mut response =
            Response::new(&self.toolbox, request.sandbox.as_deref(), conversation.is_parked());
        let outcome = conversation.read(&mut response, self.settings.timeout(), self.call).await;
        let is_reusable = match &outcome {
            Ok(Ending::Answered) => true,
            Ok(Ending::CalledTools) => response.awaits_our_results,
            Ok(Ending::CutAfterCalls | Ending::OutputLimit) => false,
            // Untouched by the failure, the thread serves DSH's retry with its prompt cache.
            Err(failure) => {
                matches!(failure.code, Code::RateLimit | Code::Server)
                    && response.turn_ended
                    && response.produced.is_empty()
            }
        };
        if outcome.as_ref().is_err_and(|failure| failure.code == Code::Transport)
            && conversation.thread.is_alive()
        {
            self.bridge.session.connection_has_failed.store(true, Ordering::Relaxed);
        }
        if let Some(id) = request.conversation.as_ref().filter(|_| is_reusable) {
            let parked = (!response.turn_ended).then(|| self.options.clone());
            conversation.rest(std::mem::take(&mut response.produced), parked);
            self.bridge.session.warm.keep(
                id,
                self.call.id,
                conversation,
                !response.turn_ended,
                &self.settings,
            );
        }
        match outcome {
            Ok(ending) => response.finish(ending, dropped_reasoning),
            // A second attempt would number its blocks from zero again.
            Err(failure)
                if failure.code == Code::ReasoningRefused && response.chunks.has_blocks() =>
            {
                return Err(Failure { code: Code::Server, ..failure });
            }
            Err(failure) => return Err(failure),
        }
        for chunk in response.chunks.take() {
            self.call.chunk(chunk).await;
        }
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
