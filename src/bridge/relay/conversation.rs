//! One conversation's thread. A Codex turn spans many DSH steps: each piece of Codex's own work
//! ends a step with a call to a record-only tool, and that tool waits here for the result.
//!
//! Dropping a conversation ends its turn and its commands.

use futures_util::FutureExt;
use std::collections::VecDeque;
use std::time::Duration;
use tokio::task::unconstrained;

use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};

use super::access::Reviewer;
use super::activity::Activity;
use super::enforcer::{Enforcer, Terms};
use super::lent::LentCalls;
use super::outcome::{Outcome, excerpt};
use super::requests::Need;
use super::thread_plan::Grounds;
use super::transcript::{Entry, IMMINENT, Transcript};
use super::{background, requests, verbatim};
use crate::bridge::chunks::{Chunks, Prose};
use crate::codex::server::messages::asks::ToolCall;
use crate::codex::server::messages::events::{Ask, Event, Notice, RequestId, TokenUsage};
use crate::codex::server::messages::turn::{Input, StartTurn};
use crate::codex::server::thread::Thread;
use crate::codex::server::websockets::WebSockets;
use crate::error::{Error, Result};
use crate::wire::call::Call;
use crate::wire::chunk::{Chunk, Reason};
use crate::wire::failure::{Code, Words};

/// A running command's output is passed on at most this often.
const OUTPUT_INTERVAL: Duration = Duration::from_millis(150);

pub struct Conversation {
    pub thread: Thread,
    pub grounds: Grounds,
    /// The request that last read from the thread.
    pub step: u64,
    /// DSH has rewritten its history, as a compaction does, or the turn was stopped. The thread is
    /// then kept only for as long as it has commands running.
    pub diverged: bool,
    /// The bytes of the images that the thread has been given.
    pub image_bytes: u64,
    pub lent: LentCalls,
    /// Its first step has not ended.
    is_untouched: bool,
    pub transcript: Transcript,
    /// That of the latest model response in the step that is being sent.
    usage: Option<TokenUsage>,
    waiting: VecDeque<Waiting>,
    /// The records of the last step whose results DSH has not fetched.
    unfetched: Vec<(String, Activity)>,
    /// The latest turn's.
    turn: Option<(Terms, Enforcer)>,
    /// The user's input that came too late for the running turn.
    unsent: Vec<Input>,
    /// What ended the wait for a record, kept for the next step to report.
    broken: Option<Error>,
    silence: Duration,
}

/// A request of Codex's that needs the user.
struct Waiting {
    id: RequestId,
    need: Need,
    /// The record that it is about.
    record: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The step has called record-only tools, and the turn goes on.
    Recording,
    Done,
}

impl Conversation {
    pub fn new(mut thread: Thread, grounds: Grounds) -> Self {
        thread.end_commands_on_drop();
        Self {
            transcript: Transcript::new(thread.id(), grounds.cwd.clone()),
            image_bytes: 0,
            lent: LentCalls::default(),
            thread,
            grounds,
            step: 0,
            diverged: false,
            is_untouched: true,
            usage: None,
            waiting: VecDeque::new(),
            unfetched: Vec::new(),
            turn: None,
            unsent: Vec::new(),
            broken: None,
            silence: Duration::MAX,
        }
    }

    pub fn has_acted(&self) -> bool {
        self.transcript.acted
    }

    /// Takes in what Codex has reported since the last turn. Returns whether the thread is still of use.
    pub fn catch_up(&mut self) -> bool {
        self.take_arrived();
        self.broken.is_none() && self.thread.is_alive() && (!self.diverged || self.has_commands())
    }

    pub fn has_commands(&self) -> bool {
        !self.was_stopped() && !self.transcript.left_running().is_empty()
    }

    /// Whether the turn began in plan mode.
    pub fn is_planning(&self) -> bool {
        self.turn.as_ref().is_some_and(|(terms, _)| terms.is_planning)
    }

    /// Ends a turn that waits for a tool of DSH's. The thread and its commands stay.
    pub async fn halt(&mut self) -> Result<()> {
        self.lent = LentCalls::default();
        self.thread.brake().interrupt().await;
        while !self.transcript.entries.iter().any(|entry| matches!(entry, Entry::End(_))) {
            self.listen().await?;
        }
        self.transcript.entries.retain(|entry| matches!(entry, Entry::Activity { .. }));
        Ok(())
    }

    /// `silence` limits each wait for Codex.
    pub async fn begin(
        &mut self,
        params: StartTurn,
        terms: Terms,
        silence: Duration,
    ) -> Result<()> {
        // A shell left open keeps the sandbox that it started with, and Codex can still type in it.
        if self.turn.take().is_some_and(|(earlier, _)| !terms.access.covers(&earlier.access)) {
            self.thread.end_commands().await?;
        }
        (self.silence, self.transcript.acted) = (silence, false);
        self.start_turn(params, terms).await
    }

    async fn start_turn(&mut self, params: StartTurn, terms: Terms) -> Result<()> {
        self.thread.start_turn(params).await?;
        self.turn = Some((terms.clone(), Enforcer::start(terms, self.thread.brake())));
        Ok(())
    }

    fn was_stopped(&self) -> bool {
        self.turn.as_ref().is_some_and(|(_, enforcer)| enforcer.has_stopped())
    }

    /// Adds the user's input to the running turn, or to one that follows if that is over.
    pub async fn steer(&mut self, input: Vec<Input>) {
        if !input.is_empty() && !self.thread.steer(&input).await {
            self.unsent.extend(input);
        }
    }

    /// Sends DSH one step's worth of the turn. Without `cards`, activity is written out as text.
    pub async fn stream(
        &mut self,
        cards: bool,
        call: &Call,
        websockets: &WebSockets,
    ) -> Result<Ending> {
        let mut chunks = Chunks::default();
        // A hook of DSH's has refused those calls, and their results must still reach the log.
        for (record, activity) in std::mem::take(&mut self.unfetched) {
            self.write_out(&record, &activity, &mut chunks, call).await;
        }
        loop {
            let ending = match self.transcript.entries.pop_front() {
                Some(Entry::Retry(cause)) => {
                    websockets.note(&cause);
                    self.show(Entry::Retry(cause), &mut chunks, cards, call).await?
                }
                Some(entry) => self.show(entry, &mut chunks, cards, call).await?,
                None if self.waiting.is_empty() => self.listen().await.map(|()| None)?,
                None => self.settle(0, None, call).await.map(|()| None)?,
            };
            if let Some(ending) = ending {
                self.is_untouched = false;
                // Codex's context has not shrunk with DSH's: its size would set off one compaction
                // after another.
                let usage = self.usage.take().filter(|_| !self.diverged);
                chunks.keep(background::KEY, background::listed(self.transcript.left_running()));
                let is_whole = ending == Ending::Done && !self.diverged;
                if let Some(recording) = self.transcript.recording.take_if(|_| is_whole) {
                    chunks.keep(verbatim::KEY, recording.finish());
                }
                chunks.finish(
                    if ending == Ending::Done { Reason::Stop } else { Reason::ToolCalls },
                    usage,
                    None,
                );
            }
            chunks.flush(call).await;
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    /// Waits for the result of a record, and passes its output on meanwhile.
    pub async fn outcome(&mut self, record: &str, call: &Call) -> Outcome {
        let before = self.unfetched.len();
        self.unfetched.retain(|(unfetched, _)| unfetched != record);
        if self.unfetched.len() == before {
            return Outcome::failure("no such record", "");
        }
        self.await_outcome(record, Some(record), call).await
    }

    /// Puts Codex's requests to the user meanwhile. `row` is the record, if it has one in DSH.
    async fn await_outcome(&mut self, record: &str, row: Option<&str>, call: &Call) -> Outcome {
        let (mut held_since, mut sent, mut next_sending) = (None, String::new(), Instant::now());
        loop {
            if let Some(outcome) = self.transcript.outcome(record) {
                return outcome;
            }
            let output = self.transcript.output(record);
            if row.is_some() && output != sent && next_sending <= Instant::now() {
                (sent, next_sending) = (output.into(), Instant::now() + OUTPUT_INTERVAL);
                call.chunk(Chunk::Output { text: sent.clone() }).await;
            }
            let unsent = (row.is_some() && output != sent).then_some(next_sending);
            // A request is asked beside its own row, which may have to wait for this one to close.
            let is_due = |it: &Waiting| it.record.as_deref().is_none_or(|own| own == record);
            let outcome = if let Some(place) = self.waiting.iter().position(is_due) {
                self.settle(place, row, call).await
            } else {
                let patience = (!self.waiting.is_empty())
                    .then_some(IMMINENT)
                    .or(self.transcript.patience_for(record));
                held_since = patience.and(held_since.or(Some(Instant::now())));
                let deadline = held_since.zip(patience).map(|(since, patience)| since + patience);
                if deadline.is_some_and(|it| it <= Instant::now()) {
                    return self.transcript.leave_running(record);
                }
                match deadline.into_iter().chain(unsent).min() {
                    Some(wake) => timeout_at(wake, self.listen()).await.unwrap_or(Ok(())),
                    None => self.listen().await,
                }
            };
            if let Err(failure) = outcome {
                let said =
                    format!("{}\n{}", self.broken.insert(failure), self.transcript.output(record));
                return Outcome::failure("result unknown", &said);
            }
        }
    }

    async fn show(
        &mut self,
        entry: Entry,
        chunks: &mut Chunks,
        cards: bool,
        call: &Call,
    ) -> Result<Option<Ending>> {
        match entry {
            Entry::Speech(prose, text) => chunks.delta(prose, &text),
            Entry::Pause(prose) => chunks.end(prose, ""),
            // With nothing in the thread to lose, DSH's own retry is quicker, and shows itself.
            Entry::Retry(cause)
                if self.is_untouched
                    && !self.has_acted()
                    && Code::of(&cause).repeats_the_step() =>
            {
                return Err(cause);
            }
            Entry::Retry(cause) => {
                let note: Option<String> =
                    call.ask("retrying", Words::of(&cause.text(), None)).await?;
                chunks.end(Prose::Reasoning, &note.unwrap_or_default());
            }
            Entry::Rerouted(models) => chunks.note_substitute(&models),
            Entry::Usage(usage) => self.usage = Some(usage),
            Entry::Retraction => chunks.retract(),
            Entry::Questions(questions) => call.ask("questionsInPassing", questions).await?,
            Entry::Activity { call: record, activity } if cards || self.lent.has(&record) => {
                chunks.tool_call(&record, &activity.tool, &activity.arguments.to_string());
                if !self.lent.has(&record) {
                    self.unfetched.push((record, activity));
                }
                // The response's usage belongs to this step.
                let deadline = Instant::now() + IMMINENT;
                while self.transcript.mid_response
                    && matches!(timeout_at(deadline, self.listen()).await, Ok(Ok(())))
                {
                }
                // Each step costs DSH a pass over its history, so what has arrived goes in one.
                self.take_arrived();
                let entries = &mut self.transcript.entries;
                while let Some(Entry::Usage(usage)) =
                    entries.pop_front_if(|entry| matches!(entry, Entry::Usage(_)))
                {
                    self.usage = Some(usage);
                }
                let more = matches!(entries.front(), Some(Entry::Activity { .. }));
                return Ok((!more).then_some(Ending::Recording));
            }
            Entry::Activity { call: record, activity } => {
                self.write_out(&record, &activity, chunks, call).await;
            }
            Entry::End(failure)
                if self.was_stopped() && (failure.is_some() || !self.unsent.is_empty()) =>
            {
                // DSH gives the task back in a new step, under the terms that hold now.
                self.diverged = true;
                let note: Option<String> = call.ask("carryOn", ()).await?;
                if !chunks.has_blocks() {
                    chunks.delta(Prose::Text, &note.unwrap_or_default());
                }
                return Ok(Some(Ending::Done));
            }
            Entry::End(Some(failure)) => return Err(failure),
            Entry::End(_) if !self.unsent.is_empty() => {
                // The model, effort and permissions of a turn carry over to the next.
                let input = std::mem::take(&mut self.unsent);
                if let Some((terms, _)) = self.turn.take() {
                    self.start_turn(StartTurn { input, ..StartTurn::default() }, terms).await?;
                }
            }
            Entry::End(_) if !chunks.has_blocks() && !self.has_acted() => {
                return Err(Error::EmptyResponse);
            }
            Entry::End(_) => return Ok(Some(Ending::Done)),
        }
        Ok(None)
    }

    async fn write_out(
        &mut self,
        record: &str,
        activity: &Activity,
        chunks: &mut Chunks,
        call: &Call,
    ) {
        chunks.end(Prose::Text, "");
        chunks.delta(Prose::Text, &excerpt(activity.subject()));
        chunks.flush(call).await;
        let outcome = self.await_outcome(record, None, call).await;
        chunks.delta(Prose::Text, &excerpt(outcome.text));
        chunks.end(Prose::Text, "");
    }

    /// Puts the waiting request at `place` to the user. `row` is the record now running in DSH.
    async fn settle(&mut self, place: usize, row: Option<&str>, call: &Call) -> Result<()> {
        let Some(Waiting { id, need, record }) = self.waiting.remove(place) else { return Ok(()) };
        let asks = !self.was_stopped()
            && self.turn.as_ref().is_some_and(|(terms, _)| terms.access.reviewer == Reviewer::User);
        let (server, transcript) = (self.thread.server().clone(), &mut self.transcript);
        let asking = async {
            match need {
                Need::Approval { approval, allowed, declined } => {
                    let row = row.filter(|row| {
                        approval.is_shown_by_its_record && record.as_deref() == Some(row)
                    });
                    if asks && approval.is_given(row, call).await { allowed } else { declined }
                }
                Need::Answers(questions) => {
                    let answers: Option<Vec<_>> =
                        call.ask("questions", &questions).await.unwrap_or_default();
                    let answers = answers.unwrap_or_default();
                    record.inspect(|it| {
                        transcript.finish(
                            it.clone(),
                            Outcome::done(&requests::as_text(&questions, &answers)),
                        )
                    });
                    requests::answers_reply(answers)
                }
                Need::Declined(reply) => reply,
            }
        };
        tokio::select! {
            reply = asking => self.thread.answer(&id, reply),
            // The plugin closes its panel when this request ends.
            failure = server.ended() => return Err(failure),
        }
        Ok(())
    }

    fn take_arrived(&mut self) {
        while let Some(heard) = unconstrained(self.listen()).now_or_never() {
            if let Err(failure) = heard {
                self.broken = Some(failure);
                return;
            }
        }
    }

    /// Takes one event. Giving up the wait loses nothing.
    async fn listen(&mut self) -> Result<()> {
        if let Some(failure) = &self.broken {
            return Err(failure.clone());
        }
        let limit = if self.transcript.is_at_work() { Duration::MAX } else { self.silence };
        match timeout(limit, self.thread.next()).await.map_err(|_| Error::silence(limit))?? {
            Event::Ask(id, Ask::ToolResult(ToolCall { tool, arguments, .. })) => {
                let call = self.transcript.add(Activity::new(&tool, arguments));
                self.lent.add(call, id);
            }
            Event::Ask(id, ask) => {
                let running =
                    requests::item_of(&ask).and_then(|item| self.transcript.running(item));
                let (started, record) = running.unzip();
                let record = record.flatten().map(str::to_owned);
                match requests::need(ask, started, &self.grounds.cwd) {
                    Some(Need::Answers(questions)) => {
                        let asked =
                            Activity::new("request_user_input", json!({"questions": questions}));
                        let record = Some(self.transcript.add(asked));
                        self.waiting.push_back(Waiting {
                            id,
                            need: Need::Answers(questions),
                            record,
                        });
                    }
                    Some(need) => self.waiting.push_back(Waiting { id, need, record }),
                    None => self.thread.decline(&id),
                }
            }
            Event::Notice(Notice::RequestResolved(resolved)) => {
                let place =
                    self.waiting.iter().position(|waiting| waiting.id == resolved.request_id);
                if let Some(Waiting { need: Need::Answers(_), record: Some(record), .. }) =
                    place.and_then(|place| self.waiting.remove(place))
                {
                    self.transcript.finish(record, Outcome::default());
                }
            }
            Event::Notice(notice) => self.transcript.take_in(notice),
        }
        Ok(())
    }
}
