//! One finding about one link.

use serde::Serialize;

use crate::error::Error;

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
    Live,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Ok,
    Warning,
    Problem,
    /// An earlier problem leaves nothing to check.
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Check {
    pub link: Link,
    pub state: State,
    /// Our own words, paths and numbers only: this goes into reports.
    pub summary: String,
    /// Text from a file, a program or a server. It may be secret, so no report holds it.
    pub detail: Option<String>,
    pub fix: Option<String>,
    /// Whether `--fix` mends it.
    pub repairable: bool,
}

impl Check {
    pub(super) fn ok(link: Link, summary: impl Into<String>) -> Self {
        let summary = summary.into();
        Self { link, state: State::Ok, summary, detail: None, fix: None, repairable: false }
    }

    pub(super) fn warning(link: Link, summary: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { state: State::Warning, ..Self::problem(link, summary, fix) }
    }

    pub(super) fn problem(link: Link, summary: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { state: State::Problem, fix: Some(fix.into()), ..Self::ok(link, summary) }
    }

    /// Its fix is filled in by whoever knows the profile.
    pub(super) fn repairable(link: Link, summary: impl Into<String>) -> Self {
        Self { state: State::Problem, repairable: true, ..Self::ok(link, summary) }
    }

    pub(super) fn failed(link: Link, summary: &str, error: Error) -> Self {
        let fix = error.hint.unwrap_or_else(|| "mend that, then run this again".into());
        Self::problem(link, summary, fix).with_detail(error.message)
    }

    pub(super) fn skipped(link: Link) -> Self {
        Self { state: State::Skipped, ..Self::ok(link, "not checked") }
    }

    pub(super) fn with_detail(self, detail: impl ToString) -> Self {
        Self { detail: Some(detail.to_string()), ..self }
    }

    pub fn is_problem(&self) -> bool {
        self.state == State::Problem
    }

    /// The check as lines of text. `paint` may colour the word for its state.
    pub fn lines(&self, paint: impl Fn(String) -> String) -> Vec<String> {
        let [state, link] = [format!("{:?}", self.state), format!("{:?}", self.link)];
        let state = paint(format!("{:8}", state.to_lowercase()));
        let head = format!("  {state} {:12} {}", link.to_lowercase(), self.summary);
        let detail = self.detail.iter().flat_map(|it| it.lines()).map(str::to_owned);
        let fix = self.fix.iter().map(|fix| format!("fix: {fix}"));
        [head].into_iter().chain(detail.chain(fix).map(|it| format!("{:24}{it}", ""))).collect()
    }
}
