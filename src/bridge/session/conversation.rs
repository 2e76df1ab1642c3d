//! One conversation's thread: bringing it up to DSH's history, then reading one response.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::response;
use super::response::{Ending, Response};
use crate::bridge::history::item::{Item, Part, Role};
use crate::bridge::history::translation::History;
use crate::bridge::history::{images, translation};
use crate::codex::server::messages::asks::{Answer, ResultPart};
use crate::codex::server::messages::events::{Ask, Event, Notice, RawItemNotice, RequestId};
use crate::codex::server::messages::items::RawItem;
use crate::codex::server::messages::turn::{StartTurn, TurnOptions};
use crate::codex::server::thread::Thread;
use crate::error::{Error, Result};
use crate::wire::call::Call;
use crate::wire::request::Message;

/// Codex is silent while the model writes another call, and also when the stream has broken after
/// one, until that is answered. Finding out which costs the thread, so it waits this long.
const SILENCE_AFTER_A_CALL: Duration = Duration::from_secs(60);

/// Codex asks for a result as soon as the one before is answered.
const CALL_ARRIVAL: Duration = Duration::from_secs(10);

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
    asked: HashMap<String, RequestId>,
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
        let is_input =
            |item: &Item| matches!(item, Item::Message { role, .. } if *role != Role::Assistant);
        (running == options && items[outputs..].iter().all(is_input)).then_some(items)
    }

    /// Gives the thread `items`, and with them makes Codex send its next request to the model.
    pub async fn advance(
        &mut self,
        mut items: Vec<Item>,
        options: &TurnOptions,
        call: &Call,
    ) -> Result<()> {
        if self.parked.is_none() {
            // As turn input, text would have a size limit and could invoke the user's skills.
            translation::inject(&self.thread, items, call).await?;
            return self.thread.start_turn(StartTurn::default().with(options.clone())).await;
        }
        let mut results = HashMap::new();
        for mut item in items
            .extract_if(.., |item| matches!(item, Item::FunctionCallOutput { .. }))
            .collect::<Vec<_>>()
        {
            images::load(&mut item, call).await?;
            if let Item::FunctionCallOutput { call_id, output } = item {
                results.insert(call_id, output);
            }
        }
        // Codex queues these behind the results, provided that they come before the last one.
        translation::inject(&self.thread, items, call).await?;
        self.deliver(results).await
    }

    /// Reads events into `response`, and passes its chunks on, until the step ends.
    pub async fn read(
        &mut self,
        response: &mut Response<'_>,
        silence: Duration,
        call: &Call,
    ) -> Result<Ending> {
        let patience = SILENCE_AFTER_A_CALL.min(silence / 2);
        let (mut quiet_since, mut declined) = (Instant::now(), Vec::new());
        loop {
            let limit = if self.asked.is_empty() { silence } else { patience };
            let Ok(event) = timeout_at(quiet_since + limit, self.thread.next()).await else {
                if self.asked.is_empty() {
                    return Err(Error::silence(silence));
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
            let Some(notice) = self.set_requests_aside(event?) else {
                continue;
            };
            if answered_call(&notice).is_some_and(|id| declined.iter().any(|it| it == id)) {
                return Ok(Ending::CutAfterCalls);
            }
            let ending = response.observe(notice)?;
            response.chunks.flush(call).await;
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
    async fn deliver(&mut self, mut results: HashMap<String, Vec<Part>>) -> Result<()> {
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

            let event = timeout(CALL_ARRIVAL, self.thread.next())
                .await
                .map_err(|_| Error::ResultNotAskedFor)??;
            if let Some(notice) = self.set_requests_aside(event) {
                response::fail_on_breach(&notice)?;
                let answered_itself =
                    answered_call(&notice).is_some_and(|id| results.contains_key(id));
                if answered_itself || matches!(notice, Notice::TurnCompleted(_)) {
                    return Err(Error::ResultNotAskedFor);
                }
            }
        }
    }

    /// Returns the event if it is a notification.
    fn set_requests_aside(&mut self, event: Event) -> Option<Notice> {
        match event {
            Event::Notice(notice) => return Some(notice),
            Event::Ask(request, Ask::ToolResult(call)) => {
                _ = self.asked.insert(call.call_id, request)
            }
            Event::Ask(request, _) => self.thread.decline(&request),
        }
        None
    }
}

/// The id of the call whose result Codex reports to have put into the thread.
fn answered_call(notice: &Notice) -> Option<&str> {
    let Notice::RawItem(RawItemNotice { item }) = notice else { return None };
    let RawItem::FunctionCallOutput { call_id, .. } = &item.value else { return None };
    call_id.as_deref()
}

fn tool_result(output: Vec<Part>) -> Answer {
    let content = output.into_iter().map(|part| match part {
        Part::InputImage { image_url } => ResultPart::InputImage { image_url },
        text => ResultPart::InputText { text: text.text().into() },
    });
    Answer::ToolResult { success: true, content_items: content.collect() }
}
