//! Turns a thread's notifications into what DSH is to show, in order.
//!
//! Codex does not wait for DSH, so entries queue up here between DSH's steps.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

use super::activity::{Activity, shorten};
use super::outcome::Outcome;
use super::requests::{self, UserQuestion};
use super::unreported::{self, Unreported};
use super::verbatim::Recording;
use crate::bridge::chunks::Prose;
use crate::codex::server::messages::events::{
    AboutItem, Delta, ErrorNotice, ItemNotice, Notice, RawItemNotice, Rerouted, ResponseCompleted,
    Reviewed, TokenUsage, TurnCompleted, Typing,
};
use crate::codex::server::messages::items::{Action, RawItem};
use crate::error::Error;

/// How long to wait for news that is due at once: the end of a response after its last call, or
/// the completion of a command whose result the model already has.
pub const IMMINENT: Duration = Duration::from_secs(1);

/// How long a remark is held back, to see whether the model only goes on to wait for its command.
const REMARK_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub enum Entry {
    Speech(Prose, String),
    /// The end of a message or of a reasoning item.
    Pause(Prose),
    /// The message so far came from a stream that broke, and will be written anew.
    Retraction,
    Activity {
        call: String,
        activity: Activity,
    },
    /// Questions for the user that Codex does not wait on.
    Questions(Vec<UserQuestion>),
    /// Codex tries a request again, after this failure.
    Retry(Error),
    Rerouted(Rerouted),
    /// That of the model response whose entries come before it.
    Usage(TokenUsage),
    /// The end of the turn, with its failure if it did not complete.
    End(Option<Error>),
}

/// An item that has started and not completed. A command can outlive its turn.
struct Running {
    action: Action,
    /// `None` once its record has been closed as still running.
    call: Option<String>,
    output: String,
    /// The model has had its first result and may have gone on without it.
    in_background: bool,
    /// Why Codex's reviewer refused it.
    denial: Option<String>,
}

#[derive(Default)]
pub struct Transcript {
    pub entries: VecDeque<Entry>,
    /// The model has called a tool in this turn.
    pub acted: bool,
    /// The response that made the latest call is still streaming.
    pub mid_response: bool,
    pub recording: Option<Recording>,
    root: PathBuf,
    call_prefix: String,
    call_count: u64,
    running: HashMap<String, Running>,
    outcomes: HashMap<String, Outcome>,
    spoken: HashSet<String>,
    unreported: Unreported,
    /// Before its turn starts, Codex echoes the history that it was given.
    is_in_turn: bool,
    /// A message has started and not completed.
    is_speaking: bool,
    /// The latest message is a remark along the way, and not the answer.
    is_remark: bool,
    /// The model's latest call only waits for a command, and it has said nothing since.
    is_polling: bool,
    /// The model's calls have not all been answered.
    awaits_tools: bool,
}

impl Transcript {
    /// The end of a thread's id is random, which keeps call ids unique in a rebuilt conversation.
    pub fn new(thread: &str, root: PathBuf) -> Self {
        let tail = thread.rsplit('-').next().unwrap_or(thread);
        Self { root, call_prefix: format!("codex_{tail}"), ..Self::default() }
    }

    pub fn take_in(&mut self, notice: Notice) {
        match notice {
            Notice::TextDelta(text) => self.speak(Prose::Text, &text.item_id, &text.delta),
            Notice::SummaryDelta(text) | Notice::ReasoningDelta(text) => {
                self.speak(Prose::Reasoning, &text.item_id, &text.delta)
            }
            Notice::SummaryPartAdded(AboutItem { item_id }) if self.spoken.contains(&item_id) => {
                self.speak(Prose::Reasoning, &item_id, "\n\n")
            }
            Notice::OutputDelta(Delta { item_id, delta }) => {
                if let Some(running) = self.running.get_mut(&item_id) {
                    running.output += &delta;
                    shorten(&mut running.output);
                }
            }
            Notice::Typed(Typing { stdin }) if !stdin.is_empty() => {
                self.add_finished(Activity::other("input", &stdin), Outcome::default())
            }
            Notice::Trouble(ErrorNotice { error, will_retry: true }) => {
                self.retract();
                self.entries.extend([Entry::Pause(Prose::Reasoning), Entry::Retry(error.into())]);
            }
            Notice::Rerouted(models) => self.entries.push_back(Entry::Rerouted(models)),
            Notice::Reviewed(Reviewed { target_item_id: Some(item), review })
                if review.status == "denied" =>
            {
                self.running
                    .entry(item)
                    .and_modify(|it| it.denial = Some(review.rationale.unwrap_or_default()));
            }
            Notice::ItemStarted(ItemNotice { item }) => self.start(item.id, item.action.value),
            Notice::ItemCompleted(ItemNotice { item }) => {
                self.complete(&item.id, item.action.value)
            }
            Notice::PlanUpdated(update) => {
                let (activity, lines) = Activity::plan(&update);
                self.add_finished(activity, Outcome::done(&lines));
            }
            Notice::RawItem(RawItemNotice { item }) => {
                if self.is_in_turn {
                    self.recording = self.recording.take().and_then(|it| it.with(item.json));
                }
                self.take_raw(item.value);
            }
            Notice::ResponseCompleted(ResponseCompleted { usage }) => {
                self.mid_response = false;
                self.entries.extend(usage.map(Entry::Usage));
            }
            // Sent when every call of a response has been answered.
            Notice::UsageUpdated(_) => {
                self.awaits_tools = false;
                self.running.values_mut().for_each(|running| running.in_background = true)
            }
            Notice::TurnStarted(_) => self.is_in_turn = true,
            Notice::TurnCompleted(TurnCompleted { turn }) => {
                self.is_in_turn = false;
                (self.mid_response, self.is_speaking, self.awaits_tools) = (false, false, false);
                self.spoken.clear();
                self.unreported = Unreported::default();
                self.entries.push_back(Entry::End(turn.failure()));
            }
            _ => {}
        }
    }

    /// The result of `call`, once there is one.
    pub fn outcome(&mut self, call: &str) -> Option<Outcome> {
        self.outcomes.remove(call)
    }

    /// What the command of `call` has printed so far.
    pub fn output(&mut self, call: &str) -> &str {
        self.running_as(call).map_or("", |running| &running.output)
    }

    /// How much longer the record `call` may keep the rest from being shown; `None` for as long as
    /// it takes. What the model says between two polls waits, so that the command stays one row.
    pub fn patience_for(&mut self, call: &str) -> Option<Duration> {
        let in_background = self.running_as(call)?.in_background;
        let patience = |entry: &Entry| match entry {
            Entry::End(_) => Some(IMMINENT),
            Entry::Speech(Prose::Reasoning, _)
            | Entry::Pause(_)
            | Entry::Rerouted(_)
            | Entry::Usage(_)
            | Entry::Retraction => None,
            _ if !in_background => None,
            Entry::Speech(..) if self.is_polling => None,
            Entry::Speech(..) if self.is_remark => Some(REMARK_PATIENCE),
            _ => Some(IMMINENT),
        };
        self.entries.iter().filter_map(patience).min()
    }

    /// Closes the record of a command that still runs. It gets a second one when it ends.
    pub fn leave_running(&mut self, call: &str) -> Outcome {
        let output = self.running_as(call).map(|running| {
            running.call = None;
            std::mem::take(&mut running.output)
        });
        Outcome::noted(&output.unwrap_or_default(), "still running")
    }

    /// The started item with this id, and its record's call id if that is still open.
    pub fn running(&self, id: &str) -> Option<(&Action, Option<&str>)> {
        self.running.get(id).map(|running| (&running.action, running.call.as_deref()))
    }

    /// The commands that have been shown as still running, and have not ended.
    pub fn left_running(&self) -> Vec<Activity> {
        let left = self
            .running
            .values()
            .filter(|it| it.call.is_none() && matches!(it.action, Action::CommandExecution { .. }));
        left.filter_map(|it| Activity::of(&it.action, &self.root)).collect()
    }

    /// Whether Codex is silent because it waits for a tool of its own.
    pub fn is_at_work(&self) -> bool {
        self.awaits_tools && !self.running.is_empty()
    }

    /// Gives the record's call id.
    pub fn add(&mut self, activity: Activity) -> String {
        self.call_count += 1;
        let call = format!("{}_{}", self.call_prefix, self.call_count);
        self.entries.push_back(Entry::Activity { call: call.clone(), activity });
        call
    }

    pub fn add_finished(&mut self, activity: Activity, outcome: Outcome) {
        let call = self.add(activity);
        self.finish(call, outcome);
    }

    pub fn finish(&mut self, call: String, outcome: Outcome) {
        self.outcomes.insert(call, outcome);
    }

    fn running_as(&mut self, call: &str) -> Option<&mut Running> {
        self.running.values_mut().find(|running| running.call.as_deref() == Some(call))
    }

    /// `whole` stands in for an item that had no deltas.
    fn finish_speech(&mut self, prose: Prose, item: &str, whole: &str) {
        if !self.spoken.contains(item) {
            self.speak(prose, item, whole);
        }
        self.entries.push_back(Entry::Pause(prose));
    }

    fn speak(&mut self, prose: Prose, item: &str, text: &str) {
        if !text.is_empty() {
            self.spoken.insert(item.to_owned());
            self.entries.push_back(Entry::Speech(prose, text.into()));
        }
    }

    /// Codex never completes a half-streamed message, and keeps its first retry to itself.
    fn retract(&mut self) {
        if std::mem::take(&mut self.is_speaking) {
            self.entries.push_back(Entry::Retraction);
        }
    }

    fn start(&mut self, id: String, action: Action) {
        if let Action::AgentMessage { phase, .. } = &action {
            self.retract();
            (self.is_speaking, self.is_polling) = (true, false);
            self.is_remark = phase.as_deref() == Some("commentary");
        }
        let Some(activity) = Activity::of(&action, &self.root) else { return };
        self.unreported.forget(&id);
        self.acted = true;
        // A search learns its query only as it ends.
        if !matches!(action, Action::WebSearch { .. }) && !self.running.contains_key(&id) {
            let call = Some(self.add(activity));
            self.running.insert(
                id,
                Running { action, call, output: String::new(), in_background: false, denial: None },
            );
        }
    }

    fn complete(&mut self, id: &str, action: Action) {
        match (Activity::of(&action, &self.root), action) {
            (_, Action::AgentMessage { text, questions, .. }) => {
                self.is_speaking = false;
                self.finish_speech(Prose::Text, id, &text);
                let questions =
                    questions.filter(|it| !it.is_empty()).map(requests::passing_questions);
                self.entries.extend(questions.map(Entry::Questions));
            }
            (_, Action::Reasoning { summary }) => {
                self.finish_speech(Prose::Reasoning, id, &summary.join("\n\n"))
            }
            (Some(activity), action) => {
                let (call, denial) =
                    self.running.remove(id).map_or((None, None), |it| (it.call, it.denial));
                let outcome = Outcome::of(action, &self.root, denial);
                self.unreported.note_shown(&outcome);
                let call = call.unwrap_or_else(|| self.add(activity));
                self.finish(call, outcome);
            }
            (None, _) => {}
        }
    }

    fn take_raw(&mut self, item: RawItem) {
        match item {
            RawItem::FunctionCall { call_id, name, arguments: input, .. }
            | RawItem::CustomToolCall { call_id, name, input, .. }
                if self.is_in_turn =>
            {
                self.retract();
                (self.acted, self.mid_response, self.awaits_tools) = (true, true, true);
                self.is_polling = unreported::is_poll(&name, &input);
                self.unreported.call(call_id, name, input);
            }
            RawItem::FunctionCallOutput { call_id: Some(call_id), output }
            | RawItem::CustomToolCallOutput { call_id: Some(call_id), output } => {
                if let Some((activity, outcome)) = self.unreported.output(&call_id, output) {
                    self.add_finished(activity, outcome);
                }
            }
            _ => {}
        }
    }
}
