//! DSH's compaction of a native conversation, read from that conversation's prompt cache.
//!
//! The cache holds Codex's own prompt and tools, so the request needs a native thread. That thread
//! is only sampled: Codex runs none of the tools that the model may call.

use super::access::Surroundings;
use super::thread_plan::ThreadPlan;
use super::turn::Unseen;
use super::verbatim;
use crate::bridge::chunks::{Chunks, Prose};
use crate::bridge::history::translation;
use crate::bridge::shared::Bridge;
use crate::codex::server::cache_key::CacheKey;
use crate::codex::server::messages::events::TokenUsage;
use crate::codex::server::stored;
use crate::error::Result;
use crate::wire::call::Call;
use crate::wire::chunk::Reason;
use crate::wire::request::{Block, Message, StepRequest};

/// A sample is silent until it is whole, so it may take this many times the limit on silence.
const PATIENCE: u32 = 3;

/// Returns whether the summary has been sent. If not, nothing has.
pub async fn send(
    bridge: &Bridge,
    call: &Call,
    request: &mut StepRequest,
    around: &Surroundings,
) -> Result<bool> {
    let settings = bridge.settings()?;
    let key = request.summarizes.as_deref().and_then(|it| CacheKey::of(&bridge.store, it).known);
    let Some(key) = key.filter(|_| settings.relay.enabled) else { return Ok(false) };
    let plan = ThreadPlan::make(bridge, request, around, &settings).await?;
    let Some((Message::User { content }, earlier)) = request.messages.split_last() else {
        return Ok(false);
    };
    let ([Block::Text { text: instruction }], true) =
        (&content[..], stored::is_possible(&plan.server))
    else {
        return Ok(false);
    };

    let mut params = plan.params(bridge, request, around, &settings);
    // Codex would take a history with no turn of its own for one that the user has interrupted.
    params.config["agents.interrupt_message"] = false.into();
    let thread = plan.start(bridge, params, Some(&key)).await?;
    let restored = verbatim::restore(earlier, plan.launch.login.as_deref().unwrap_or_default());
    let Unseen { mut items, input, .. } = Unseen::by_a_new_thread(&restored, &plan.model);
    items.extend(input);
    translation::inject(&thread, items, call).await?;
    let sample = thread.sample(instruction, settings.timeout() * PATIENCE).await?;
    let Some(text) = sample.text.filter(|it| !it.trim().is_empty()) else { return Ok(false) };

    let usage = sample.input_tokens.map(|input_tokens| TokenUsage {
        input_tokens,
        cached_input_tokens: sample.cached_input_tokens.unwrap_or_default(),
        output_tokens: sample.output_tokens.unwrap_or_default(),
        ..TokenUsage::default()
    });
    let mut chunks = Chunks::default();
    chunks.end(Prose::Text, &text);
    chunks.finish(Reason::Stop, usage, None);
    chunks.flush(call).await;
    Ok(true)
}
