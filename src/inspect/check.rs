//! One finding about one link.

use serde::Serialize;
use serde_json::json;

use crate::error::Error;
use crate::text::{Language, Text, in_english, text};

/// The links from DSH to the model, in the order in which they are checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Link {
    Repair,
    Dsh,
    Profile,
    Bundle,
    Settings,
    Sidecar,
    Codex,
    Containment,
    /// On Windows only.
    Sandbox,
    Network,
    Login,
    Models,
    /// Whether a new session gets a model that can work.
    Default,
    Live,
    Search,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    Ok,
    Warning,
    Problem,
    /// An earlier problem leaves nothing to check.
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Check {
    pub link: Link,
    pub state: Grade,
    /// Our own words, paths and numbers only: this goes into reports.
    #[serde(serialize_with = "in_english")]
    pub summary: Text,
    /// Text from a file, a program or a server. It may be secret, so no report holds it.
    #[serde(serialize_with = "in_english")]
    pub detail: Option<Text>,
    #[serde(serialize_with = "in_english")]
    pub fix: Option<Text>,
    /// Whether `--fix` mends it.
    pub repairable: bool,
}

impl Check {
    pub fn ok(link: Link, summary: Text) -> Self {
        Self { link, state: Grade::Ok, summary, detail: None, fix: None, repairable: false }
    }

    pub fn warning(link: Link, summary: Text, fix: Text) -> Self {
        Self { state: Grade::Warning, ..Self::problem(link, summary, fix) }
    }

    pub fn problem(link: Link, summary: Text, fix: Text) -> Self {
        Self { state: Grade::Problem, fix: Some(fix), ..Self::ok(link, summary) }
    }

    /// One that `--fix` mends in `profile`.
    pub fn repairable(link: Link, summary: Text, profile: &str) -> Self {
        let fix = text!("fix-repair", profile);
        Self { repairable: true, ..Self::problem(link, summary, fix) }
    }

    pub fn failed(link: Link, summary: Text, error: &Error) -> Self {
        let fix = error.hint().unwrap_or(text!("fix-mend"));
        Self::problem(link, summary, fix).with_detail(error.text())
    }

    pub fn skipped(link: Link) -> Self {
        Self { state: Grade::Skipped, ..Self::ok(link, text!("check-skipped")) }
    }

    pub fn with_detail(self, detail: Text) -> Self {
        Self { detail: Some(detail), ..self }
    }

    pub fn is_problem(&self) -> bool {
        self.state == Grade::Problem
    }

    /// The check as lines of text. `paint` may colour the word for its state.
    pub fn lines(&self, language: Language, paint: impl Fn(String) -> String) -> Vec<String> {
        let state = text!("check-grade", grade = self.state);
        let state = paint(
            console::pad_str(&state.render(language), 8, console::Alignment::Left, None).into(),
        );
        let link = json!(self.link);
        let head = format!(
            "  {state} {:12} {}",
            link.as_str().unwrap_or_default(),
            self.summary.render(language)
        );
        let fix = self.fix.as_ref().map(|fix| text!("check-fix", fix));
        let below: Vec<_> = self.detail.iter().chain(&fix).map(|it| it.render(language)).collect();
        let below = below.iter().flat_map(|it| it.lines()).map(|line| format!("{:24}{line}", ""));
        [head].into_iter().chain(below).collect()
    }
}
