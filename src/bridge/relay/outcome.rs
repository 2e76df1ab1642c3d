//! The result of a record. Its text is whole by itself, since the log must read without the plugin:
//! a status in brackets is the last line, or for a failure the first words.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::activity::{FileEdit, keep_ends, shorten};
use crate::codex::server::messages::items::{Action, RawPart, joined};
use crate::wire::side::Source;

/// How much of a result is written into a reply.
const WRITTEN_OUT: usize = 400;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Outcome {
    pub text: String,
    pub failed: bool,
    /// Those of a search.
    pub sources: Vec<Source>,
    pub picture: Option<Picture>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Picture {
    /// In base64.
    png: String,
    prompt: String,
}

impl Outcome {
    /// The result of a completed item. `denial` is why Codex's reviewer refused it.
    pub fn of(action: Action, root: &Path, denial: Option<String>) -> Self {
        if let Some(reason) = denial {
            return Self::failure("denied by the reviewer", &reason);
        }
        let (body, status) = match action {
            Action::CommandExecution { aggregated_output, exit_code: Some(code), .. } => {
                return Self::exited(&aggregated_output.unwrap_or_default(), code);
            }
            Action::CommandExecution { aggregated_output, status, .. } => {
                (aggregated_output.unwrap_or_default(), status)
            }
            Action::FileChange { changes, status } => {
                let files = FileEdit::list(&changes, root)
                    .into_iter()
                    .map(|it| format!("{} {}", it.kind, it.places()));
                (Vec::from_iter(files).join("\n"), status)
            }
            Action::WebSearch { results, action, .. } => {
                let opened = action.and_then(|it| it.url).map(|url| Source {
                    url,
                    title: None,
                    snippet: None,
                });
                let sources =
                    Some(Source::list(&results.unwrap_or_default())).filter(|it| !it.is_empty());
                let sources = sources.unwrap_or(Vec::from_iter(opened));
                let lines = sources
                    .iter()
                    .map(|it| format!("- {} {}", it.url, it.title.as_deref().unwrap_or_default()));
                let text = Vec::from_iter(lines).join("\n");
                return Self { sources, ..Self::done(&text) };
            }
            Action::McpToolCall { status, error: Some(error), .. } => (error.message, status),
            Action::McpToolCall { status, result, .. } => {
                let parts = result.iter().flat_map(|it| &it.content).flat_map(RawPart::deserialize);
                (joined(&Vec::from_iter(parts), "\n"), status)
            }
            Action::ImageGeneration { result: Some(png), saved_path, revised_prompt, .. }
                if !png.is_empty() =>
            {
                let picture = Some(Picture { png, prompt: revised_prompt.unwrap_or_default() });
                return Self { picture, ..Self::done(&saved_path.unwrap_or_default()) };
            }
            Action::ImageGeneration { status, .. } => (String::new(), status),
            _ => return Self::default(),
        };
        status.failure().map_or_else(|| Self::done(&body), |status| Self::failure(status, &body))
    }

    pub fn done(body: &str) -> Self {
        let mut text = body.trim_end().to_owned();
        shorten(&mut text);
        Self { text, ..Self::default() }
    }

    /// As with DSH's own shell, a command that ran has not failed as a tool, whatever its status.
    pub fn exited(output: &str, code: i64) -> Self {
        // Codex has no exit code for a command that was killed.
        Self::noted(output, &if code < 0 { "ended".into() } else { format!("exit code: {code}") })
    }

    pub fn noted(body: &str, status: &str) -> Self {
        let text = format!("{}\n[{status}]", Self::done(body).text);
        Self { text: text.trim_start_matches('\n').into(), ..Self::default() }
    }

    /// DSH sums up a failure by its first line.
    pub fn failure(status: &str, body: &str) -> Self {
        let text = format!("[{status}] {}", Self::done(body).text);
        Self { text: text.trim_end().into(), failed: true, ..Self::default() }
    }
}

/// The two ends of `body`, as a Markdown code block that nothing in it can close.
pub fn excerpt(mut body: String) -> String {
    keep_ends(&mut body, WRITTEN_OUT);
    let longest = body.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{body}\n{fence}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_both_ends_and_the_exit_code() {
        let output = format!("first{}last", "字".repeat(100_000));
        let Outcome { text, .. } = Outcome::exited(&output, 2);
        assert!(text.starts_with("first") && text.ends_with("last\n[exit code: 2]"));
        assert!(text.len() < 17_000 && excerpt(text).len() < 500);
    }
}
