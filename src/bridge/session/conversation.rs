//! One conversation's thread: bringing it up to DSH's history, then reading one response.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::response::{self, Ending, Response};
use crate::bridge::failure::{Code, Failure};
use crate::bridge::history::{self, History, Item, Part};
use crate::bridge::protocol::Call;
use crate::bridge::request::Message;
use crate::codex::app_server::{Event, Thread};

/// Codex is silent while the model writes another call, and also when the stream has broken after
/// one, until that is answered. Finding out which costs the thread, so it waits this long.
const SILENCE_AFTER_A_CALL: Duration = Duration::from_secs(60);

/// Codex asks for a result as soon as the one before is answered.
const CALL_ARRIVAL: Duration = Duration::from_secs(10);

/// What is fixed for one Codex turn, which may span many DSH steps.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TurnOptions {
    pub effort: Option<String>,
    pub tier: Option<String>,
}

pub struct Conversation {
    pub thread: Thread,
    /// Stands for the login, the model, the instructions and the tools, which a thread cannot change.
    pub fingerprint: [u8; 32],
    history: History,
    /// The last response, which DSH must hand back as the next message.
    produced: Vec<Item>,
    /// The turn that waits for tool results, if one does.
    parked: Option<TurnOptions>,
    /// Codex's open requests for tool results, by call id.
    asked: HashMap<String, Value>,
}

impl Conversation {
    pub fn new(thread: Thread, fingerprint: [u8; 32], history: History) -> Self {
        Self {
            thread,
            fingerprint,
            history,
            produced: Vec::new(),
            parked: None,
            asked: HashMap::new(),
        }
    }

    pub fn is_parked(&self) -> bool {
        self.parked.is_some()
    }

    /// The items that the thread lacks; `None` if DSH's history has gone another way.
    pub fn catch_up(&mut self, messages: &[Message], options: &TurnOptions) -> Option<Vec<Item>> {
        let mut items = self.history.extend(messages)?;
        let produced = std::mem::take(&mut self.produced);
        if !self.thread.is_alive() || !items.starts_with(&produced) {
            return None;
        }
        items.drain(..produced.len());
        let Some(running) = &self.parked else { return Some(items) };
        let outputs =
            items.iter().take_while(|item| matches!(item, Item::FunctionCallOutput { .. })).count();
        // Anything else would come back as an echo that looks like the model's own output.
        let is_input = |item: &Item| matches!(item, Item::Message { role, .. } if *role != history::Role::Assistant);
        (running == options && items[outputs..].iter().all(is_input)).then_some(items)
    }

    /// Gives the thread `items`, and with them makes Codex send its next request to the model.
    pub async fn advance(
        &mut self,
        mut items: Vec<Item>,
        options: &TurnOptions,
        call: &Call,
    ) -> Result<(), Failure> {
        if self.parked.is_none() {
            // As turn input, text would have a size limit and could invoke the user's skills.
            history::inject(&self.thread, items, call).await?;
            let turn = json!({"input": [], "summary": "auto", "effort": options.effort, "serviceTier": options.tier});
            return Ok(self.thread.start_turn(turn).await?);
        }
        let mut results = HashMap::new();
        for mut item in items
            .extract_if(.., |item| matches!(item, Item::FunctionCallOutput { .. }))
            .collect::<Vec<_>>()
        {
            history::load_images(&mut item, call).await?;
            if let Item::FunctionCallOutput { call_id, output } = item {
                results.insert(call_id, output);
            }
        }
        // Codex queues these behind the results, provided that they come before the last one.
        history::inject(&self.thread, items, call).await?;
        self.deliver(results).await
    }

    /// Reads events into `response`, and passes its chunks on, until the step ends.
    pub async fn read(
        &mut self,
        response: &mut Response<'_>,
        silence: Duration,
        call: &Call,
    ) -> Result<Ending, Failure> {
        let patience = SILENCE_AFTER_A_CALL.min(silence / 2);
        let (mut quiet_since, mut declined) = (Instant::now(), Vec::new());
        loop {
            let limit = if self.asked.is_empty() { silence } else { patience };
            let Ok(event) = timeout_at(quiet_since + limit, self.thread.next()).await else {
                if self.asked.is_empty() {
                    return Err(Failure::silence(silence));
                }
                // Codex goes on reading a stream that is only slow, and logs this after a broken one.
                for (call_id, request) in self.asked.drain() {
                    self.thread.decline(&request);
                    declined.push(call_id);
                }
                response.awaits_our_results = false;
                continue;
            };
            quiet_since = Instant::now();
            let Some(Event { method, params, .. }) = self.set_requests_aside(event?) else {
                continue;
            };
            if answered_call(&params).is_some_and(|id| declined.iter().any(|it| it == id)) {
                return Ok(Ending::CutAfterCalls);
            }
            let ending = response.observe(&method, params)?;
            for chunk in response.chunks.take() {
                call.chunk(chunk).await;
            }
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    /// Notes how the step left the thread.
    pub fn rest(&mut self, produced: Vec<Item>, parked: Option<TurnOptions>) {
        (self.produced, self.parked) = (produced, parked);
    }

    /// Codex 0.147 asks for one result at a time, in no fixed order.
    async fn deliver(&mut self, mut results: HashMap<String, Vec<Part>>) -> Result<(), Failure> {
        loop {
            for (call_id, request) in self.asked.drain() {
                match results.remove(&call_id) {
                    Some(output) => self.thread.answer(&request, tool_result(output)),
                    None => self.thread.decline(&request),
                }
            }
            if results.is_empty() {
                return Ok(());
            }
            let lost = || Failure::new(Code::Transport, "Codex did not ask for a tool's result.");
            let event = timeout(CALL_ARRIVAL, self.thread.next()).await.map_err(|_| lost())??;
            if let Some(Event { method, params, .. }) = self.set_requests_aside(event) {
                response::fail_on_breach(&method, &params)?;
                let answered_itself =
                    answered_call(&params).is_some_and(|id| results.contains_key(id));
                if answered_itself || method == "turn/completed" {
                    return Err(lost());
                }
            }
        }
    }

    /// Returns the event if it is a notification.
    fn set_requests_aside(&mut self, event: Event) -> Option<Event> {
        match (&event.id, event.params["callId"].as_str()) {
            (None, _) => return Some(event),
            (Some(request), Some(call_id)) if event.method == "item/tool/call" => {
                self.asked.insert(call_id.to_owned(), request.clone());
            }
            (Some(request), _) => self.thread.decline(request),
        }
        None
    }
}

/// The id of the call whose result Codex reports to have put into the thread.
fn answered_call(params: &Value) -> Option<&str> {
    params["item"]["call_id"].as_str().filter(|_| params["item"]["type"] == "function_call_output")
}

fn tool_result(output: Vec<Part>) -> Value {
    let content = output.into_iter().map(|part| match part {
        Part::InputImage { image_url } => json!({"type": "inputImage", "imageUrl": image_url}),
        text => json!({"type": "inputText", "text": text.text()}),
    });
    Value::from_iter([("success", Value::Bool(true)), ("contentItems", content.collect())])
}
