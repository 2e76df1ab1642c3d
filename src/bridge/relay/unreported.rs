//! What Codex tells only the model: a patch that did not apply, a command that the sandbox stopped
//! at once, and a code-mode script that failed. Only a call's output counts as evidence, since a
//! script may hold calls that never ran.

use std::collections::HashMap;

use serde::Deserialize;

use super::activity::Activity;
use super::outcome::Outcome;
use crate::codex::server::messages::items::RawOutput;

const PATCH_FAILURES: [&str; 3] =
    ["apply_patch verification failed", "patch rejected", "invalid patch"];
/// Codex takes these for the sandbox's doing, and then reports no item.
const DENIALS: [&str; 3] =
    ["read-only file system", "operation not permitted", "permission denied"];

/// The model's calls that have had no item of their own so far, by call id.
#[derive(Default)]
pub struct Unreported {
    calls: HashMap<String, RawCall>,
    /// Scripts that have yielded, by cell id. `wait` brings the rest of their output.
    cells: HashMap<String, RawCall>,
}

struct RawCall {
    name: String,
    input: String,
    /// An item that ended meanwhile has shown such a thing already.
    has_shown_denial: bool,
    has_shown_failure: bool,
}

#[derive(Deserialize)]
struct Command {
    #[serde(alias = "command")]
    cmd: String,
    workdir: Option<String>,
}

#[derive(Deserialize)]
struct Wait {
    cell_id: String,
}

/// What `tools.exec_command` gives a script.
#[derive(Deserialize)]
struct Ran {
    exit_code: i64,
    output: String,
}

/// Whether the call only waits for something that is running.
pub fn is_poll(name: &str, input: &str) -> bool {
    matches!(name, "write_stdin" | "wait") || (name == "exec" && input.contains("write_stdin("))
}

impl Unreported {
    pub fn call(&mut self, id: String, name: String, input: String) {
        let cell = serde_json::from_str::<Wait>(&input).ok().filter(|_| name == "wait");
        let resumed = cell.and_then(|it| self.cells.remove(&it.cell_id));
        self.calls.insert(
            id,
            resumed.unwrap_or(RawCall {
                name,
                input,
                has_shown_denial: false,
                has_shown_failure: false,
            }),
        );
    }

    /// The call with this id has an item after all.
    pub fn forget(&mut self, id: &str) {
        self.calls.remove(id);
    }

    pub fn note_shown(&mut self, outcome: &Outcome) {
        for call in self.calls.values_mut().chain(self.cells.values_mut()) {
            call.has_shown_denial |= is_denial(&outcome.text);
            call.has_shown_failure |= outcome.failed;
        }
    }

    /// The record that this output calls for, if any.
    pub fn output(&mut self, id: &str, output: RawOutput) -> Option<(Activity, Outcome)> {
        let call = self.calls.remove(id)?;
        let parts = match output {
            RawOutput::Text(text) => vec![text],
            RawOutput::Parts(parts) => parts.into_iter().filter_map(|part| part.text).collect(),
        };
        let whole = parts.join("\n");
        let (head, body) = whole.split_once("\nOutput:\n").unwrap_or(("", &whole));
        match call.name.as_str() {
            "exec_command" | "shell_command" => {
                let Command { cmd, workdir } = serde_json::from_str(&call.input).ok()?;
                let code = head
                    .lines()
                    .find_map(|it| it.strip_prefix("Process exited with code ")?.parse().ok());
                let outcome = code.map_or_else(
                    || Outcome::failure("failed", &whole),
                    |code| Outcome::exited(body, code),
                );
                Some((Activity::command(&cmd, workdir.as_deref()), outcome))
            }
            "apply_patch" => Some((Activity::edit(&[]), Outcome::failure("failed", &whole))),
            "exec" => match head.lines().next()?.strip_prefix("Script running with cell ID ") {
                Some(cell) => {
                    let record = call.of_script(false, body);
                    self.cells.insert(cell.into(), call);
                    record
                }
                None => call.of_script(head.starts_with("Script failed"), body),
            },
            _ => None,
        }
    }
}

impl RawCall {
    fn of_script(&self, has_failed: bool, body: &str) -> Option<(Activity, Outcome)> {
        let script = || Activity::other("script", &self.input);
        let line_with = |start: &str| {
            body.match_indices(start)
                .map(|(at, _)| at)
                .find(|at| *at == 0 || body[..*at].ends_with('\n'))
        };
        let patch_failure = PATCH_FAILURES
            .into_iter()
            .find_map(line_with)
            .filter(|_| self.input.contains("apply_patch"));
        match patch_failure {
            _ if self.has_shown_failure => None,
            Some(start) => Some((Activity::edit(&[]), Outcome::failure("failed", &body[start..]))),
            None if has_failed => {
                let (_, error) = body.rsplit_once("Script error:\n").unwrap_or(("", body));
                Some((script(), Outcome::failure("failed", error)))
            }
            None if self.has_shown_denial
                || !self.input.contains("exec_command")
                || !is_denial(body) =>
            {
                None
            }
            None => {
                let mut results =
                    body.lines().filter_map(|line| serde_json::from_str::<Ran>(line).ok());
                let refused = results.find(|it| is_denial(&it.output));
                let outcome = refused.map_or_else(
                    || Outcome::done(body.trim_start()),
                    |it| Outcome::exited(&it.output, it.exit_code),
                );
                Some((self.only_command().unwrap_or_else(script), outcome))
            }
        }
    }

    /// The script's command, if it has just one and spells it out.
    fn only_command(&self) -> Option<Activity> {
        let (_, call) =
            self.input.split_once("exec_command(").filter(|it| !it.1.contains("exec_command"))?;
        let value = call.split_once("cmd")?.1.trim_start_matches(['"', ' ']).strip_prefix(':')?;
        let mut literals = serde_json::Deserializer::from_str(value).into_iter::<String>();
        let command = literals.next()?.ok()?;
        value[literals.byte_offset()..]
            .trim_start()
            .starts_with([',', '}'])
            .then(|| Activity::command(&command, None))
    }
}

fn is_denial(text: &str) -> bool {
    let text = text.to_lowercase();
    DENIALS.iter().any(|words| text.contains(words))
}
