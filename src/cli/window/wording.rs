//! Each screen's words and buttons.

use super::page::Action::{
    self, Cancel, ChooseApp, Close, Install, Later, No, OpenDsh, Remove, Repair, ShowLog, SignIn,
    TryAgain, Update, Yes,
};
use super::page::Page;
use super::screen::{Found, FoundDsh, Job, Outcome, Screen};
use crate::cli::exit::Exit;
use crate::error::Error;
use crate::sys::observer::Question;
use crate::text::{Language, Text, text};

/// A dialog does not scroll. The log has the rest.
const LONGEST_CAUSE: usize = 600;

/// A page's heading, paragraphs and buttons.
type Content = (Text, Vec<Text>, Vec<Action>);

pub fn page(screen: &Screen, language: Language) -> Page {
    let (heading, paragraphs, actions) = match screen {
        Screen::Start(found) => start(found, language),
        Screen::ConfirmRemoval => {
            (text!("confirm-removal"), vec![text!("confirm-removal-body")], vec![Remove, Cancel])
        }
        Screen::Working(job) => working(*job),
        Screen::Ask(Question::Replace { profile, plugins }) => (
            text!("question-replace"),
            vec![text!("question-replace-body", profile, plugins)],
            vec![Yes, No],
        ),
        Screen::Ask(Question::SwitchOn { profile }) => {
            (text!("question-switch"), vec![text!("question-switch-body", profile)], vec![Yes, No])
        }
        Screen::Ask(Question::MakeDefault) => {
            (text!("question-default"), vec![text!("question-default-body")], vec![Yes, No])
        }
        Screen::SignIn | Screen::Ask(Question::SignIn) => {
            (text!("window-sign-in"), vec![text!("window-sign-in-body")], vec![SignIn, Later])
        }
        Screen::Ready { outcome, can_open } => ready(*outcome, *can_open),
        Screen::Removed => (text!("window-removed"), vec![text!("removed-restart")], vec![Close]),
        Screen::Failed(error) => {
            let fix = error.hint().map(|hint| text!("window-fix", hint));
            (
                failure(error),
                [cause(error, language)].into_iter().chain(fix).collect(),
                vec![TryAgain, ShowLog, Close],
            )
        }
    };
    let label = |action| text!("button", action).render(language);
    Page {
        title: text!("window-title").render(language),
        heading: heading.render(language),
        body: Vec::from_iter(paragraphs.iter().map(|it| it.render(language))).join("\n\n"),
        failed: matches!(screen, Screen::Failed(_)),
        buttons: actions.into_iter().map(|action| (action, label(action))).collect(),
    }
}

pub fn progress(step: &Text, bytes: Option<(u64, u64)>) -> Text {
    match bytes.map(|(done, total)| (done / 1_000_000, total / 1_000_000)) {
        Some((done, total)) => text!("progress-bytes", step, done, total),
        None => text!("progress", step),
    }
}

fn start(Found { dsh, installed, offered }: &Found, language: Language) -> Content {
    let FoundDsh { location, version, .. } = match dsh {
        Ok(dsh) => dsh,
        Err(error) => {
            let actions =
                [ChooseApp, TryAgain].into_iter().chain(installed.as_ref().map(|_| Remove));
            let invitation = text!("start-no-dsh");
            return (
                failure(error),
                vec![invitation, cause(error, language)],
                actions.chain([Close]).collect(),
            );
        }
    };
    let found = text!("start-found", version, location);
    let (heading, state, actions) = match installed {
        None => (
            text!("start-install"),
            text!("start-install-body", offered),
            vec![Install, ChooseApp, Close],
        ),
        Some(installed) if installed < offered => (
            text!("start-update"),
            text!("start-update-body", installed, offered),
            vec![Update, Repair, Remove, Close],
        ),
        Some(installed) => (
            text!("window-installed"),
            text!("start-installed-body", installed),
            vec![Repair, Remove, Close],
        ),
    };
    (heading, vec![found, state], actions)
}

fn working(job: Job) -> Content {
    let heading = match job {
        Job::Install => text!("working-install"),
        Job::Repair => text!("working-repair"),
        Job::Remove => text!("working-remove"),
        Job::SignIn => text!("working-sign-in"),
    };
    let body = match job {
        Job::SignIn => text!("working-browser"),
        _ => text!("working-start"),
    };
    (heading, vec![body], vec![Cancel])
}

fn ready(outcome: Outcome, can_open: bool) -> Content {
    let restart = text!("ready-restart");
    let next = match outcome.needs_sign_in {
        true => text!("ready-sign-in"),
        false if outcome.is_default => text!("ready-default"),
        false => text!("ready-use"),
    };
    let paragraphs = outcome.needs_restart.then_some(restart).into_iter().chain([next]).collect();
    let open = (can_open && !outcome.needs_restart).then_some(OpenDsh);
    (text!("window-installed"), paragraphs, open.into_iter().chain([Close]).collect())
}

fn failure(error: &Error) -> Text {
    text!("window-failed", kind = Exit::of(error))
}

fn cause(error: &Error, language: Language) -> Text {
    let cause = error.text().render(language);
    text!("window-cause", cause = console::truncate_str(&cause, LONGEST_CAUSE, "…"))
}
