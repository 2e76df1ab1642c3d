//! Turns a thread's notifications into what DSH is to show, in order.
//!
//! Codex does not wait for DSH, so entries queue up here between DSH's steps.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::activity::{Activity, Outcome, joined_text, list, shorten, text};
use super::requests;
use crate::bridge::chunks::Prose;
use crate::codex::contained::NAMESPACE;

#[derive(Debug, PartialEq)]
pub enum Entry {
    Speech(Prose, String),
    /// The end of a message or of a reasoning item.
    Pause(Prose),
    Activity {
        call: String,
        activity: Activity,
    },
    /// Questions for the user that Codex does not wait on.
    Questions(Vec<Value>),
    /// The `turn` of `turn/completed`.
    End(Value),
}

/// An item that has started and not completed. A command can outlive its turn.
struct Running {
    item: Value,
    /// `None` once its record has been closed as still running.
    call: Option<String>,
    output: String,
    /// The model has had its first result and may have gone on without it.
    in_background: bool,
}

#[derive(Default)]
pub struct Transcript {
    pub entries: VecDeque<Entry>,
    /// That of the latest model response, until it is taken.
    pub usage: Value,
    /// The model has called a tool in this turn.
    pub acted: bool,
    /// The response that made the latest call is still streaming.
    pub mid_response: bool,
    call_prefix: String,
    call_count: u64,
    running: HashMap<String, Running>,
    outcomes: HashMap<String, Outcome>,
    spoken: HashSet<String>,
    /// Raw calls that have no item so far, each with the number of commands started before it.
    itemless: HashMap<String, (Value, usize)>,
    commands_started: usize,
}

impl Transcript {
    /// The end of a thread's id is random, which keeps call ids unique in a rebuilt conversation.
    pub fn new(thread: &str) -> Self {
        let tail = thread.rsplit('-').next().unwrap_or(thread);
        Self { call_prefix: format!("codex_{tail}"), ..Self::default() }
    }

    pub fn take_in(&mut self, method: &str, mut params: Value) {
        let (id, delta) = (text(&params["itemId"]), text(&params["delta"]));
        match method {
            "item/agentMessage/delta" => self.speak(Prose::Text, id, delta),
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                self.speak(Prose::Reasoning, id, delta);
            }
            "item/reasoning/summaryPartAdded" if self.spoken.contains(id) => {
                self.speak(Prose::Reasoning, id, "\n\n");
            }
            "item/commandExecution/outputDelta" => {
                if let Some(running) = self.running.get_mut(id) {
                    running.output += delta;
                    shorten(&mut running.output);
                }
            }
            "item/commandExecution/terminalInteraction" if !text(&params["stdin"]).is_empty() => {
                let outcome = Outcome::new(text(&params["stdin"]), None, false);
                self.add_finished(Activity::tool("write_stdin", &params["stdin"]), outcome);
            }
            // Codex tries again with new items, and never completes the half-streamed ones.
            "error" => self.entries.extend([Prose::Reasoning, Prose::Text].map(Entry::Pause)),
            "item/started" => self.start(params["item"].take()),
            "item/completed" => self.complete(&params["item"]),
            "turn/plan/updated" => {
                let (activity, outcome) = Activity::plan(&params);
                self.add_finished(activity, outcome);
            }
            "rawResponseItem/completed" => self.take_raw(params["item"].take()),
            "rawResponse/completed" => {
                self.mid_response = false;
                self.usage = params["usage"].take();
            }
            // Sent when every call of a response has been answered.
            "thread/tokenUsage/updated" => {
                self.running.values_mut().for_each(|running| running.in_background = true);
            }
            "turn/completed" => {
                self.mid_response = false;
                self.spoken.clear();
                self.itemless.clear();
                self.entries.push_back(Entry::End(params["turn"].take()));
            }
            _ => {}
        }
    }

    /// The result of `call`, unless it is still running.
    pub fn outcome(&mut self, call: &str) -> Option<Outcome> {
        let unknown = self.running_as(call).is_none();
        let missing = || unknown.then(|| Outcome::new("", Some("no such record"), true));
        self.outcomes.remove(call).or_else(missing)
    }

    /// Whether Codex has gone on without `call`, so that waiting for it would hide the rest.
    pub fn is_held_up_by(&mut self, call: &str) -> bool {
        let in_background = self.running_as(call).is_some_and(|running| running.in_background);
        self.entries.iter().any(|entry| match entry {
            Entry::End(_) => true,
            Entry::Speech(Prose::Reasoning, _) | Entry::Pause(_) => false,
            _ => in_background,
        })
    }

    /// Closes the record of a command that still runs. It gets a second one when it ends.
    pub fn leave_running(&mut self, call: &str) -> Outcome {
        let output = self.running_as(call).map(|running| {
            running.call = None;
            std::mem::take(&mut running.output)
        });
        Outcome::new(&output.unwrap_or_default(), Some("still running"), false)
    }

    /// The started item with this id, and its record's call id if that is still open.
    pub fn running(&self, id: &str) -> Option<(&Value, Option<&str>)> {
        self.running.get(id).map(|running| (&running.item, running.call.as_deref()))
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

    fn start(&mut self, item: Value) {
        let Some(activity) = Activity::of(&item) else { return };
        let id = text(&item["id"]).to_owned();
        self.itemless.remove(&id);
        self.commands_started += usize::from(item["type"] == "commandExecution");
        self.acted = true;
        // A search learns its query only as it ends.
        if item["type"] != "webSearch" && !self.running.contains_key(&id) {
            let call = Some(self.add(activity));
            self.running
                .insert(id, Running { item, call, output: String::new(), in_background: false });
        }
    }

    fn complete(&mut self, item: &Value) {
        let id = text(&item["id"]);
        match (text(&item["type"]), Activity::of(item)) {
            ("agentMessage", _) => {
                self.finish_speech(Prose::Text, id, text(&item["text"]));
                let questions = requests::passing_questions(item);
                if !questions.is_empty() {
                    self.entries.push_back(Entry::Questions(questions));
                }
            }
            ("reasoning", _) => {
                let parts: Vec<_> = list(&item["summary"]).iter().map(text).collect();
                self.finish_speech(Prose::Reasoning, id, &parts.join("\n\n"));
            }
            (_, Some(activity)) => match self.running.remove(id).and_then(|running| running.call) {
                Some(call) => drop(self.outcomes.insert(call, Outcome::of(item))),
                None => self.add_finished(activity, Outcome::of(item)),
            },
            _ => {}
        }
    }

    /// A call that Codex refuses has no item, nor on 0.147 a command that the sandbox stops at once.
    fn take_raw(&mut self, item: Value) {
        let call_id = text(&item["call_id"]).to_owned();
        match text(&item["type"]) {
            "function_call" | "custom_tool_call" if item["namespace"] != NAMESPACE => {
                (self.acted, self.mid_response) = (true, true);
                self.itemless.insert(call_id, (item, self.commands_started));
            }
            "function_call_output" | "custom_tool_call_output" => {
                let Some((call, commands_before)) = self.itemless.remove(&call_id) else { return };
                let started = self.commands_started - commands_before;
                if let Some(activity) = Activity::of_raw_call(&call, started) {
                    self.add_finished(activity, Outcome::of_raw(&joined_text(&item["output"])));
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, activity: Activity) -> String {
        self.call_count += 1;
        let call = format!("{}_{}", self.call_prefix, self.call_count);
        self.entries.push_back(Entry::Activity { call: call.clone(), activity });
        call
    }

    fn add_finished(&mut self, activity: Activity, outcome: Outcome) {
        let call = self.add(activity);
        self.outcomes.insert(call, outcome);
    }
}
