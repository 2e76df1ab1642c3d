//! What Codex did by itself, in the shape of a call to one of the plugin's record-only tools.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::codex::server::messages::events::{PlanStep, PlanUpdate, StepStatus};
use crate::codex::server::messages::items::{
    Action, Change, RawOutput, RawPart, SearchAction, joined,
};

/// DSH sends the whole log with every step, and counts it towards the context.
const OUTPUT_KEPT: usize = 16 * 1024;

#[derive(Debug, Clone, PartialEq)]
pub struct Activity {
    pub tool: &'static str,
    pub arguments: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outcome {
    pub text: String,
    pub failed: bool,
}

impl Activity {
    /// `None` for an item that is speech or bookkeeping.
    pub fn of(action: &Action) -> Option<Self> {
        Some(match action {
            Action::CommandExecution { command, cwd, .. } => Self::command(command, Some(cwd)),
            Action::FileChange { changes, .. } => {
                Self { tool: "codex_edit", arguments: json!({"paths": paths(changes).join("\n")}) }
            }
            Action::WebSearch { query, action, .. } => Self {
                tool: "codex_search",
                arguments: json!({"query": search_subject(query, action.as_ref())}),
            },
            Action::McpToolCall { server, tool, arguments, .. } => {
                Self::tool(&format!("{server}.{tool}"), arguments)
            }
            Action::Sleep { duration_ms } => Self::tool("sleep", duration_ms),
            Action::ImageView { path } => Self::tool("view_image", path),
            Action::ImageGeneration { revised_prompt, .. } => {
                Self::tool("generate_image", revised_prompt)
            }
            _ => return None,
        })
    }

    /// For a raw call that got no item, or a code-mode script with more commands than `started`.
    pub fn of_raw_call(name: &str, input: &str, started: usize) -> Option<Self> {
        #[derive(Deserialize)]
        struct Arguments {
            #[serde(alias = "command")]
            cmd: String,
            workdir: Option<String>,
        }
        match name {
            "exec_command" | "shell_command" => {
                let Arguments { cmd, workdir } = serde_json::from_str(input).ok()?;
                Some(Self::command(&cmd, workdir.as_deref()))
            }
            "apply_patch" => Some(Self::tool(name, input)),
            "exec" if input.matches("exec_command(").count() > started => {
                Some(Self::tool(name, input))
            }
            _ => None,
        }
    }

    fn command(command: &str, cwd: Option<&str>) -> Self {
        Self {
            tool: "codex_command",
            arguments: json!({"command": without_shell(command), "cwd": cwd}),
        }
    }

    pub fn tool(name: &str, input: impl Serialize) -> Self {
        Self { tool: "codex_tool", arguments: json!({"name": name, "input": input}) }
    }

    /// What the record is about, for a session that cannot call our tools.
    pub fn markdown_heading(&self) -> String {
        let label = self.tool.trim_start_matches("codex_").replace("command", "$");
        let fields = self.arguments.as_object().into_iter().flat_map(|fields| fields.values());
        let shown = if self.tool == "codex_tool" { 2 } else { 1 };
        let show = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        fenced(&format!("{label} {}", fields.take(shown).map(show).collect::<Vec<_>>().join(" ")))
    }

    /// From `turn/plan/updated`, with the steps spelt as DSH's todos.
    pub fn plan(PlanUpdate { explanation, plan }: &PlanUpdate) -> (Self, Outcome) {
        let (mut todos, mut lines) = (Vec::new(), Vec::new());
        for PlanStep { step, status } in plan {
            let (status, mark) = match status {
                StepStatus::Completed => ("completed", 'x'),
                StepStatus::InProgress => ("in_progress", '>'),
                StepStatus::Other => ("pending", ' '),
            };
            todos.push(json!({"content": step, "status": status}));
            lines.push(format!("[{mark}] {step}"));
        }
        let current =
            plan.iter().find(|it| !matches!(it.status, StepStatus::Completed)).or(plan.last());
        let summary = explanation.as_ref().or(current.map(|it| &it.step));
        let arguments = json!({"summary": summary, "todos": todos});
        (Self { tool: "codex_plan", arguments }, Outcome::new(&lines.join("\n"), None, false))
    }
}

impl Outcome {
    /// The result of a completed item.
    pub fn of(action: &Action) -> Self {
        let (body, failure) = match action {
            Action::CommandExecution { command, status, aggregated_output, exit_code, .. } => {
                let output = aggregated_output.as_deref().unwrap_or_default();
                match exit_code {
                    Some(code) => return Self::exited(output, *code),
                    None => (format!("{}\n{output}", without_shell(command)), status.failure()),
                }
            }
            Action::FileChange { changes, status } => {
                (changes.iter().map(describe_change).collect(), status.failure())
            }
            Action::WebSearch { query, action, .. } => {
                (search_subject(query, action.as_ref()), None)
            }
            Action::McpToolCall { status, error: Some(error), .. } => {
                (error.message.clone(), status.failure())
            }
            Action::McpToolCall { status, result, .. } => {
                let parts = result.iter().flat_map(|it| &it.content).flat_map(RawPart::deserialize);
                (joined(&Vec::from_iter(parts), "\n"), status.failure())
            }
            Action::ImageGeneration { status, saved_path, .. } => {
                (saved_path.clone().unwrap_or_default(), status.failure())
            }
            Action::ImageView { path } => (path.clone(), None),
            _ => Default::default(),
        };
        Self::new(&body, failure, failure.is_some())
    }

    /// From the text that the model was given.
    pub fn of_raw(output: RawOutput) -> Self {
        let output = &match output {
            RawOutput::Text(text) => text,
            RawOutput::Parts(parts) => joined(&parts, "\n"),
        };
        let ran = output.split_once("\nOutput:\n").and_then(|(head, body)| {
            let code = head.lines().find_map(|it| it.strip_prefix("Process exited with code "));
            Some(Self::exited(body, code?.parse().ok()?))
        });
        ran.unwrap_or_else(|| Self::new(output, None, !output.starts_with("Script ")))
    }

    /// As with DSH's own shell, a command that ran has not failed as a tool, whatever its status.
    fn exited(output: &str, code: i64) -> Self {
        Self::new(output, Some(&format!("exit code: {code}")), false)
    }

    pub fn new(body: &str, status: Option<&str>, failed: bool) -> Self {
        let mut text = body.trim_end().to_owned();
        shorten(&mut text);
        if let Some(status) = status {
            // DSH sums up a failure by its first line.
            text =
                if failed { format!("[{status}] {text}") } else { format!("{text}\n[{status}]") };
        }
        Self { text: text.trim_start_matches('\n').trim_end().to_owned(), failed }
    }
}

/// Keeps the beginning and the end of a long text.
pub fn shorten(text: &mut String) {
    if text.len() > OUTPUT_KEPT {
        let half = OUTPUT_KEPT / 2;
        let middle = text.floor_char_boundary(half)..text.ceil_char_boundary(text.len() - half);
        text.replace_range(middle, "\n[…]\n");
    }
}

/// A Markdown code block that nothing in `body` can close.
pub fn fenced(body: &str) -> String {
    let longest = body.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{body}\n{fence}\n")
}

/// The script in `/bin/bash -lc 'script'`, where the quoting leaves no doubt about it.
pub fn without_shell(command: &str) -> &str {
    const SHELLS: [&str; 5] = ["/bin/bash", "/bin/zsh", "/bin/sh", "/usr/bin/bash", "/usr/bin/zsh"];
    let flags = SHELLS.iter().find_map(|shell| command.strip_prefix(shell));
    let script = flags.and_then(|rest| rest.strip_prefix(" -lc ").or(rest.strip_prefix(" -c ")));
    let quoted = script.and_then(|script| script.strip_prefix('\'')?.strip_suffix('\''));
    let bare = script.filter(|script| !script.contains([' ', '"', '\\']));
    quoted.or(bare).filter(|script| !script.contains('\'')).unwrap_or(command)
}

/// Every path that the changes touch, the targets of moves included.
pub fn paths(changes: &[Change]) -> Vec<String> {
    changes
        .iter()
        .flat_map(|it| [Some(it.path.clone()), it.kind.move_path.clone()])
        .flatten()
        .collect()
}

fn describe_change(Change { path, kind, diff }: &Change) -> String {
    format!("{} {path}\n{}\n", kind.name, diff.trim_end())
}

fn search_subject(query: &String, action: Option<&SearchAction>) -> String {
    let more = action
        .into_iter()
        .flat_map(|it| it.query.iter().chain(it.queries.iter().flatten()).chain(&it.url));
    [query].into_iter().chain(more).find(|it| !it.is_empty()).cloned().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shell_is_left_out_only_where_nothing_is_hidden_by_it() {
        assert_eq!(without_shell("/bin/bash -lc 'git status -s'"), "git status -s");
        assert_eq!(without_shell("/bin/zsh -c ls"), "ls");
        for kept in ["./bash -lc 'ls'", "/bin/bash -lc 'a' 'b'", r#"/bin/sh -lc "echo 'a'""#] {
            assert_eq!(without_shell(kept), kept);
        }
    }

    #[test]
    fn long_output_keeps_both_ends_and_the_exit_code() {
        let output = format!("first{}last", "字".repeat(100_000));
        let Outcome { text, .. } = Outcome::exited(&output, 2);
        assert!(text.starts_with("first") && text.ends_with("last\n[exit code: 2]"));
        assert!(text.len() < OUTPUT_KEPT + 100);
    }

    #[test]
    fn a_move_names_both_paths() {
        let change =
            json!({"path": "/w/a", "diff": "", "kind": {"type": "update", "move_path": "/etc/b"}});
        assert_eq!(paths(&[Change::deserialize(change).unwrap()]), ["/w/a", "/etc/b"]);
    }
}
