//! One conversation's thread. A Codex turn spans many DSH steps: each piece of Codex's own work
//! ends a step with a call to a record-only tool, and that tool waits here for the result.
//!
//! Dropping a conversation ends its turn and its commands.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::access::Reviewer;
use super::activity::{Activity, Outcome, fenced};
use super::enforcer::{Enforcer, Terms};
use super::requests;
use super::requests::Need;
use super::transcript::{Entry, Transcript};
use crate::bridge::chunks::{Chunks, Prose};
use crate::codex::server::messages::events::{Event, Notice, RequestId};
use crate::codex::server::messages::turn::{Input, StartTurn};
use crate::codex::server::thread::Thread;
use crate::codex::server::websockets::WebSockets;
use crate::error::{Error, Result};
use crate::wire::call::Call;
use crate::wire::chunk::Reason;
use crate::wire::failure::{Code, Words};

/// How long to wait for news that is due at once: the end of a response after its last call, or
/// the completion of a command whose result the model already has.
const IMMINENT: Duration = Duration::from_secs(1);

pub struct Conversation {
    pub thread: Thread,
    pub grounds: Grounds,
    /// The request that last read from the thread.
    pub step: u64,
    /// DSH has rewritten its history during this turn, as a compaction does, or it was stopped.
    pub diverged: bool,
    /// Its first step has not ended.
    is_untouched: bool,
    transcript: Transcript,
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

/// What a thread takes in at its start and cannot change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grounds {
    pub cwd: PathBuf,
    pub allow_rules: Vec<PathBuf>,
    /// Null without a sandbox: after one such turn a thread has forgotten them for good.
    pub denied_reads: Value,
    pub config: Value,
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
            transcript: Transcript::new(thread.id()),
            thread,
            grounds,
            step: 0,
            diverged: false,
            is_untouched: true,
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
                None => self.advance(None, call).await.map(|()| None)?,
            };
            if let Some(ending) = ending {
                self.is_untouched = false;
                let usage = self.transcript.usage.take();
                // Codex's context has not shrunk with DSH's: its size would set off one compaction
                // after another.
                let usage = usage.filter(|_| !self.diverged);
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

    /// Waits for the result of a record, putting Codex's requests to the user meanwhile.
    pub async fn outcome(&mut self, record: &str, call: &Call) -> Outcome {
        self.unfetched.retain(|(unfetched, _)| unfetched != record);
        let mut deadline = None;
        loop {
            if let Some(outcome) = self.transcript.outcome(record) {
                return outcome;
            }
            if self.waiting.is_empty() && self.transcript.is_held_up_by(record) {
                let deadline = *deadline.get_or_insert_with(|| Instant::now() + IMMINENT);
                if !matches!(timeout_at(deadline, self.listen()).await, Ok(Ok(()))) {
                    return self.transcript.leave_running(record);
                }
            } else if let Err(failure) = self.advance(Some(record), call).await {
                return Outcome::new(
                    &self.broken.insert(failure).to_string(),
                    Some("result unknown"),
                    true,
                );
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
            Entry::Rerouted(models) => chunks.rerouted = Some(models),
            Entry::Questions(questions) => call.ask("questionsInPassing", questions).await?,
            Entry::Activity { call: record, activity } if cards => {
                chunks.tool_call(&record, activity.tool, &activity.arguments.to_string());
                self.unfetched.push((record, activity));
                // The response's usage belongs to this step.
                let deadline = Instant::now() + IMMINENT;
                while self.transcript.mid_response
                    && matches!(timeout_at(deadline, self.listen()).await, Ok(Ok(())))
                {
                }
                let more = matches!(self.transcript.entries.front(), Some(Entry::Activity { .. }));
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
        chunks.delta(Prose::Text, &activity.markdown_heading());
        chunks.flush(call).await;
        let outcome = self.outcome(record, call).await;
        chunks.delta(Prose::Text, &fenced(&outcome.text));
        chunks.end(Prose::Text, "");
    }

    /// Settles one waiting request, or else takes one event. `shown` is the record now running.
    async fn advance(&mut self, shown: Option<&str>, call: &Call) -> Result<()> {
        let Some(Waiting { id, need, record }) = self.waiting.pop_front() else {
            return self.listen().await;
        };
        let asks = !self.was_stopped()
            && self.turn.as_ref().is_some_and(|(terms, _)| terms.access.reviewer == Reviewer::User);
        let reply = match need {
            Need::Approval { approval, allowed, declined } => {
                let record = record.filter(|record| Some(record.as_str()) == shown);
                if asks && approval.is_given(record.as_deref(), call).await {
                    allowed
                } else {
                    declined
                }
            }
            Need::Answers(questions) => {
                let answers: Option<_> = call.ask("questions", questions).await.unwrap_or_default();
                requests::answers_reply(answers.unwrap_or_default())
            }
            Need::Declined(reply) => reply,
        };
        self.thread.answer(&id, reply);
        Ok(())
    }

    /// Takes one event. Giving up the wait loses nothing.
    async fn listen(&mut self) -> Result<()> {
        if let Some(failure) = &self.broken {
            return Err(failure.clone());
        }
        let silent = |_| Error::silence(self.silence);
        match timeout(self.silence, self.thread.next()).await.map_err(silent)?? {
            Event::Ask(id, ask) => {
                let running =
                    requests::item_of(&ask).and_then(|item| self.transcript.running(item));
                let (started, record) = running.unzip();
                let record = record.flatten().map(str::to_owned);
                match requests::need(ask, started) {
                    Some(need) => self.waiting.push_back(Waiting { id, need, record }),
                    None => self.thread.decline(&id),
                }
            }
            Event::Notice(Notice::RequestResolved(resolved)) => {
                self.waiting.retain(|waiting| waiting.id != resolved.request_id)
            }
            Event::Notice(notice) => self.transcript.take_in(notice),
        }
        Ok(())
    }
}
