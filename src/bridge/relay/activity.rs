//! What Codex did by itself, in the shape of a call to one of the plugin's record-only tools.

use serde::Serialize;
use serde_json::{Value, json};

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
    pub fn of(item: &Value) -> Option<Self> {
        let (tool, arguments) = match item["type"].as_str()? {
            "commandExecution" => return Some(Self::command(&item["command"], &item["cwd"])),
            "fileChange" => ("codex_edit", json!({"paths": paths(item).join("\n")})),
            "webSearch" => ("codex_search", json!({"query": search_subject(item)})),
            "mcpToolCall" => {
                let name = format!("{}.{}", text(&item["server"]), text(&item["tool"]));
                return Some(Self::tool(&name, &item["arguments"]));
            }
            "sleep" => return Some(Self::tool("sleep", &item["durationMs"])),
            "imageView" => return Some(Self::tool("view_image", &item["path"])),
            "imageGeneration" => return Some(Self::tool("generate_image", &item["revisedPrompt"])),
            _ => return None,
        };
        Some(Self { tool, arguments })
    }

    /// For a raw call that got no item, or a code-mode script with more commands than `started`.
    pub fn of_raw_call(call: &Value, started: usize) -> Option<Self> {
        let input = &call["input"];
        match text(&call["name"]) {
            "exec_command" | "shell_command" => {
                let arguments: Value = serde_json::from_str(text(&call["arguments"])).ok()?;
                let command = arguments.get("cmd").or(arguments.get("command"))?;
                Some(Self::command(command, &arguments["workdir"]))
            }
            "apply_patch" => Some(Self::tool("apply_patch", input)),
            "exec" if text(input).matches("exec_command(").count() > started => {
                Some(Self::tool("exec", input))
            }
            _ => None,
        }
    }

    fn command(command: &Value, cwd: &Value) -> Self {
        let arguments = json!({"command": without_shell(text(command)), "cwd": cwd});
        Self { tool: "codex_command", arguments }
    }

    pub fn tool(name: &str, input: &Value) -> Self {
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
    pub fn plan(update: &Value) -> (Self, Outcome) {
        let (mut todos, mut lines) = (Vec::new(), Vec::new());
        for step in list(&update["plan"]) {
            let (status, mark) = match text(&step["status"]) {
                "completed" => ("completed", 'x'),
                "inProgress" => ("in_progress", '>'),
                _ => ("pending", ' '),
            };
            todos.push(json!({"content": text(&step["step"]), "status": status}));
            lines.push(format!("[{mark}] {}", text(&step["step"])));
        }
        let current = todos.iter().find(|todo| todo["status"] != "completed").or(todos.last());
        let summary = update["explanation"].as_str().or(current.map(|todo| text(&todo["content"])));
        let arguments = json!({"summary": summary, "todos": todos});
        (Self { tool: "codex_plan", arguments }, Outcome::new(&lines.join("\n"), None, false))
    }
}

impl Outcome {
    /// The result of a completed item.
    pub fn of(item: &Value) -> Self {
        let status = text(&item["status"]);
        let failed = matches!(status, "failed" | "declined");
        let body = match text(&item["type"]) {
            "commandExecution" => match item["exitCode"].as_i64() {
                Some(code) => return Self::exited(text(&item["aggregatedOutput"]), code),
                None => format!(
                    "{}\n{}",
                    without_shell(text(&item["command"])),
                    text(&item["aggregatedOutput"])
                ),
            },
            "fileChange" => list(&item["changes"]).iter().map(describe_change).collect(),
            "webSearch" => search_subject(item),
            "mcpToolCall" if failed => text(&item["error"]["message"]).to_owned(),
            "mcpToolCall" => joined_text(&item["result"]["content"]),
            _ => item["savedPath"].as_str().unwrap_or(text(&item["path"])).to_owned(),
        };
        Self::new(&body, failed.then_some(status), failed)
    }

    /// From the text that the model was given.
    pub fn of_raw(output: &str) -> Self {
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

/// Every path that a `fileChange` item touches, the targets of moves included.
pub fn paths(item: &Value) -> Vec<&str> {
    list(&item["changes"])
        .iter()
        .flat_map(|change| [change["path"].as_str(), change["kind"]["move_path"].as_str()])
        .flatten()
        .collect()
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

/// A tool's output, which is a string or a list of parts.
pub fn joined_text(output: &Value) -> String {
    let parts = || list(output).iter().filter_map(|part| part["text"].as_str());
    output.as_str().map_or_else(|| parts().collect::<Vec<_>>().join("\n"), str::to_owned)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn describe_change(change: &Value) -> String {
    let (kind, path) = (text(&change["kind"]["type"]), text(&change["path"]));
    format!("{kind} {path}\n{}\n", text(&change["diff"]).trim_end())
}

fn search_subject(item: &Value) -> String {
    let action = &item["action"];
    let candidates = [&item["query"], &action["query"], &action["queries"][0], &action["url"]];
    candidates.into_iter().map(text).find(|it| !it.is_empty()).unwrap_or_default().to_owned()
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
        let change = json!({"path": "/w/a", "kind": {"type": "update", "move_path": "/etc/b"}});
        assert_eq!(paths(&json!({"changes": [change]})), ["/w/a", "/etc/b"]);
    }
}
