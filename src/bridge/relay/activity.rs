//! What Codex did by itself, as a call that DSH logs and the plugin answers without running it.
//!
//! DSH titles a turn's steps by the names of their tools, and has cards of its own for some, so the
//! names are ones that it knows.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::shell::script_of;
use crate::codex::server::messages::events::{PlanStep, PlanUpdate, StepStatus};
use crate::codex::server::messages::items::{Action, Change, SearchAction};

/// DSH sends the whole log with every step, and counts it towards the context.
const OUTPUT_KEPT: usize = 16 * 1024;

#[derive(Debug, Clone, PartialEq)]
pub struct Activity {
    pub tool: String,
    pub arguments: Value,
}

/// One file of an edit.
#[derive(Debug, Serialize)]
pub struct FileEdit {
    /// `add`, `delete` or `update`.
    pub kind: String,
    pub path: String,
    /// Where it is moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// The hunks of an update, or else the file's text.
    pub diff: String,
}

impl Activity {
    /// `None` for an item that is speech or bookkeeping. Paths within `root` become relative.
    pub fn of(action: &Action, root: &Path) -> Option<Self> {
        Some(match action {
            Action::CommandExecution { command, cwd, .. } => {
                Self::command(&script_of(command), Some(cwd))
            }
            Action::FileChange { changes, .. } => Self::edit(&FileEdit::list(changes, root)),
            Action::WebSearch { query, action, .. } => {
                Self::new("web_search", json!({"queries": search_subjects(query, action.as_ref())}))
            }
            Action::McpToolCall { server, tool, arguments, .. } => {
                Self::other(&format!("{server}.{tool}"), arguments)
            }
            Action::Sleep { duration_ms } => {
                Self::other("sleep", format!("{} s", duration_ms / 1000))
            }
            Action::ImageView { path } => Self::other("view_image", relative(path, root)),
            Action::ImageGeneration { revised_prompt, .. } => Self::new(
                "generate_image",
                json!({"prompt": revised_prompt.as_deref().unwrap_or_default()}),
            ),
            _ => return None,
        })
    }

    pub fn new(tool: &str, arguments: Value) -> Self {
        Self { tool: tool.into(), arguments }
    }

    pub fn command(script: &str, cwd: Option<&str>) -> Self {
        Self::new("exec_command", json!({"command": script, "cwd": cwd}))
    }

    /// DSH shows `path` while the step runs.
    pub fn edit(files: &[FileEdit]) -> Self {
        let paths = Vec::from_iter(files.iter().map(|it| it.path.as_str()));
        Self::new("apply_patch", json!({"path": paths.join(", "), "changes": files}))
    }

    /// What has no card of its own.
    pub fn other(kind: &str, input: impl Serialize) -> Self {
        Self::new("codex_tool", json!({"kind": kind, "input": input}))
    }

    /// From `turn/plan/updated`, with the steps spelt as DSH's todos, and as lines of text.
    pub fn plan(PlanUpdate { explanation, plan }: &PlanUpdate) -> (Self, String) {
        let (mut todos, mut lines) = (Vec::new(), Vec::from_iter(explanation.clone()));
        for PlanStep { step, status } in plan {
            let (status, mark) = match status {
                StepStatus::Completed => ("completed", 'x'),
                StepStatus::InProgress => ("in_progress", '>'),
                StepStatus::Other => ("pending", ' '),
            };
            todos.push(json!({"content": step, "status": status}));
            lines.push(format!("[{mark}] {step}"));
        }
        (Self::new("todo_write", json!({"todos": todos})), lines.join("\n"))
    }

    /// What the record is about, for a reply that has to stand in for it.
    pub fn subject(&self) -> String {
        let first = self.arguments.as_object().and_then(|fields| fields.values().next());
        let text = first.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
        let prompt = if self.arguments.get("command").is_some() { "$ " } else { "" };
        format!("{prompt}{}", text.unwrap_or_default())
    }
}

impl FileEdit {
    pub fn list(changes: &[Change], root: &Path) -> Vec<Self> {
        let edit = |Change { path, kind, diff }: &Change| {
            let moved = kind
                .move_path
                .as_ref()
                .and_then(|to| diff.strip_suffix(&format!("\n\nMoved to: {to}")));
            let mut diff = moved.unwrap_or(diff).to_owned();
            // Any other diff is the model's own writing, which an approval must show whole.
            if kind.name == "delete" {
                shorten(&mut diff);
            }
            Self {
                kind: kind.name.clone(),
                path: relative(path, root),
                to: kind.move_path.as_ref().map(|to| relative(to, root)),
                diff,
            }
        };
        changes.iter().map(edit).collect()
    }

    /// Its path, and where it is moved.
    pub fn places(&self) -> String {
        self.to.iter().fold(self.path.clone(), |from, to| format!("{from} → {to}"))
    }
}

/// Keeps the beginning and the end of a long text.
pub fn shorten(text: &mut String) {
    keep_ends(text, OUTPUT_KEPT);
}

pub fn keep_ends(text: &mut String, bytes: usize) {
    if text.len() > bytes {
        let middle =
            text.floor_char_boundary(bytes / 2)..text.ceil_char_boundary(text.len() - bytes / 2);
        text.replace_range(middle, "\n[…]\n");
    }
}

fn relative(path: &str, root: &Path) -> String {
    Path::new(path).strip_prefix(root).map_or(path.into(), |inside| inside.to_string_lossy().into())
}

/// Never empty, nor is any of them.
fn search_subjects(query: &String, action: Option<&SearchAction>) -> Vec<String> {
    let several = action.and_then(|it| it.queries.clone()).filter(|it| !it.is_empty());
    let more = action.into_iter().flat_map(|it| it.query.iter().chain(&it.url));
    let one = [query].into_iter().chain(more).find(|it| !it.trim().is_empty());
    several.unwrap_or_else(|| vec![one.map_or("…".into(), Clone::clone)])
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[test]
    fn a_move_names_both_paths_and_only_one_in_the_workspace_is_relative() {
        let kind = json!({"type": "update", "move_path": "/w2/b"});
        let change = json!({"path": "/w/a", "diff": "@@ -1 +1 @@\n-a\n+b\n\n\nMoved to: /w2/b", "kind": kind});
        let edits = FileEdit::list(&[Change::deserialize(change).unwrap()], Path::new("/w"));
        assert_eq!(
            (edits[0].places().as_str(), edits[0].diff.as_str()),
            ("a → /w2/b", "@@ -1 +1 @@\n-a\n+b\n")
        );
    }
}
