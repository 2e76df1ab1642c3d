use std::cell::RefCell;
use std::collections::VecDeque;

use semver::Version;

use super::super::page::Action::*;
use super::super::page::{Page, Poll};
use super::*;
use crate::cli::exit::Exit;
use crate::cli::window::page::{Action, Desktop};
use crate::cli::window::screen::{Found, FoundDsh, Job, Outcome, Screen};
use crate::cli::window::wording;
use crate::error::{Error, Result};
use crate::sys::observer::{Observer, Question};
use crate::text::{Language, Text, text};

/// Presses the given buttons in turn, and waits out a progress page unless `Cancel` comes next.
struct User {
    presses: RefCell<VecDeque<Action>>,
    seen: RefCell<Vec<Page>>,
    opened: RefCell<Vec<PathBuf>>,
}

impl Desktop for User {
    fn show(&self, page: &Page, poll: Option<&Poll<'_>>) -> Option<Action> {
        let mut presses = self.presses.borrow_mut();
        if let Some(poll) = poll {
            if presses.front() == Some(&Cancel) {
                return presses.pop_front();
            }
            while poll().is_some() {
                thread::yield_now();
            }
            return None;
        }
        let pressed = presses.pop_front().unwrap_or_else(|| panic!("unexpected {page:?}"));
        assert!(page.buttons.iter().any(|(action, _)| *action == pressed), "{pressed:?}: {page:?}");
        self.seen.borrow_mut().push(page.clone());
        Some(pressed)
    }

    fn pick_app(&self, _: &str) -> Option<PathBuf> {
        Some("elsewhere".into())
    }

    fn open(&self, path: &Path) {
        self.opened.borrow_mut().push(path.to_owned());
    }
}

struct Machine {
    app: Option<&'static str>,
    installed: Option<&'static str>,
    behave: fn(&dyn Observer, usize) -> Result<Outcome>,
    jobs: Mutex<Vec<(Job, Option<PathBuf>)>>,
    logged: Mutex<Vec<String>>,
}

impl Default for Machine {
    fn default() -> Self {
        let behave = |_: &dyn Observer, _| Ok(Outcome::default());
        Self {
            app: Some("usual"),
            installed: None,
            behave,
            jobs: <_>::default(),
            logged: <_>::default(),
        }
    }
}

impl Work for Machine {
    fn survey(&self, app: Option<&Path>) -> Result<Found> {
        let dsh = app.or(self.app.map(Path::new)).map(|path| FoundDsh {
            location: path.to_owned(),
            version: Some(Version::new(0, 2, 1)),
            launcher: Some(path.join("app")),
        });
        Ok(Found {
            dsh: dsh
                .ok_or_else(|| Error::NoApp { looked: Vec::new(), unrelated: Text::verbatim("") }),
            installed: self.installed.map(|version| version.parse().unwrap()),
            offered: Version::new(2, 0, 0),
        })
    }

    fn run(&self, job: Job, app: Option<&Path>, observer: &dyn Observer) -> Result<Outcome> {
        self.jobs.lock().unwrap().push((job, app.map(Path::to_owned)));
        (self.behave)(observer, self.jobs().len())
    }

    fn save_log(&self, error: &Error) -> Result<PathBuf> {
        self.logged.lock().unwrap().push(error.id());
        Ok("log".into())
    }
}

impl Machine {
    fn press(&self, presses: &[Action]) -> (Exit, Vec<Page>, Vec<PathBuf>) {
        let presses = RefCell::new(presses.iter().copied().collect());
        let user = User { presses, seen: <_>::default(), opened: <_>::default() };
        let exit = Flow::new(&user, self, Language::English).run(None);
        assert_eq!(user.presses.take(), []);
        (exit, user.seen.take(), user.opened.take())
    }

    fn jobs(&self) -> Vec<Job> {
        self.jobs.lock().unwrap().iter().map(|(job, _)| *job).collect()
    }
}

fn actions(page: &Page) -> Vec<Action> {
    page.buttons.iter().map(|(action, _)| *action).collect()
}

#[test]
fn a_first_install_signs_in_and_opens_dsh() {
    let behave = |_: &dyn Observer, _| {
        Ok(Outcome { needs_sign_in: true, needs_restart: false, is_default: false })
    };
    let machine = Machine { behave, ..Machine::default() };
    let (exit, pages, opened) = machine.press(&[Install, SignIn, OpenDsh]);
    assert_eq!((exit, machine.jobs()), (Exit::Done, vec![Job::Install, Job::SignIn]));
    assert!(pages[0].body.contains("0.2.1 in\nusual"));
    assert!(pages[2].body.contains("choose a Codex model"));
    assert_eq!(opened, [Path::new("usual").join("app")]);
}

#[test]
fn the_buttons_follow_what_is_installed() {
    for (installed, expected) in [
        ("1.0.0", &[Update, Repair, Remove, Close][..]),
        ("2.0.0", &[Repair, Remove, Close]),
        ("3.0.0", &[Repair, Remove, Close]),
    ] {
        let machine = Machine { installed: Some(installed), ..Machine::default() };
        assert_eq!(actions(&machine.press(&[Close]).1[0]), expected);
        assert_eq!(machine.jobs(), []);
    }
}

#[test]
fn a_running_app_is_not_opened_but_asked_to_restart() {
    let behave = |_: &dyn Observer, _| {
        Ok(Outcome { needs_sign_in: true, needs_restart: true, is_default: false })
    };
    let (_, pages, _) = Machine { behave, ..Machine::default() }.press(&[Install, Later, Close]);
    assert_eq!(actions(&pages[2]), [Close]);
    assert!(pages[2].body.contains("quit it") && pages[2].body.contains("sign in"));
}

#[test]
fn the_user_can_point_to_an_app_that_was_not_found() {
    let machine = Machine { app: None, ..Machine::default() };
    assert_eq!(machine.press(&[TryAgain, Close]).0, Exit::NoDsh);
    assert_eq!(machine.press(&[ChooseApp, Install, Close]).0, Exit::Done);
    assert_eq!(*machine.jobs.lock().unwrap(), [(Job::Install, Some("elsewhere".into()))]);
}

#[test]
fn removal_asks_first_and_needs_no_app() {
    let machine = Machine { app: None, installed: Some("2.0.0"), ..Machine::default() };
    machine.press(&[Remove, Cancel, Close]);
    assert_eq!(machine.jobs(), []);
    assert_eq!(machine.press(&[Remove, Remove, Close]).0, Exit::Done);
    assert_eq!(machine.jobs(), [Job::Remove]);
}

#[test]
fn cancel_waits_for_the_rollback_and_goes_back_to_the_start() {
    let behave = |observer: &dyn Observer, _| {
        while !observer.cancelled() {
            thread::yield_now();
        }
        assert!(!observer.confirm(&Question::SwitchOn { profile: "desktop".into() }));
        Err(Error::Cancelled)
    };
    let (_, pages, _) = Machine { behave, ..Machine::default() }.press(&[Install, Cancel, Close]);
    assert_eq!(pages[0], pages[1]);
}

#[test]
fn a_failure_shows_cause_fix_and_log_and_can_be_tried_again() {
    let behave = |observer: &dyn Observer, attempt| {
        observer.step(text!("step-check-codex"));
        match attempt {
            1 => Err(Error::Unreachable { way: Text::verbatim("it"), said: "no route".into() }),
            _ => panic!("a defect"),
        }
    };
    let machine = Machine { behave, ..Machine::default() };
    let (exit, pages, opened) = machine.press(&[Install, ShowLog, TryAgain, Close]);
    assert!(pages[1].failed && pages[1].body.contains("no route\n\nFix: check the connection"));
    assert!(pages[3].body.ends_with("internal error: a defect"));
    assert_eq!((exit, opened), (Exit::Unexpected, vec!["log".into()]));
    assert_eq!(*machine.logged.lock().unwrap(), ["unreachable", "internal"]);
}

#[test]
fn a_question_reaches_the_user_and_the_answer_reaches_the_work() {
    let behave = |observer: &dyn Observer, _| {
        let plugins = vec!["dsh-codex-session".into()];
        let replace = observer.confirm(&Question::Replace { profile: "desktop".into(), plugins });
        replace
            .then(Outcome::default)
            .ok_or_else(|| Error::Clash { profile: "desktop".into(), plugins: Vec::new() })
    };
    let machine = Machine { behave, ..Machine::default() };
    let (exit, pages, _) = machine.press(&[Install, No, TryAgain, Yes, Close]);
    assert!(exit == Exit::Done && pages[1].body.contains("dsh-codex-session"));
}

#[test]
fn every_screen_is_in_the_systems_language() {
    let chinese = Language::from_tag("zh-Hans-CN");
    assert_eq!(Language::from_tag("en-CN"), Language::English);
    let starts =
        [(None, None), (Some("a"), None), (Some("a"), Some("1.0.0")), (Some("a"), Some("2.0.0"))]
            .map(|(app, installed)| Machine { app, installed, ..Machine::default() })
            .map(|machine| Screen::Start(machine.survey(None).unwrap()));
    let others = [
        Screen::ConfirmRemoval,
        Screen::Working(Job::Install),
        Screen::Ask(Question::SwitchOn { profile: "desktop".into() }),
        Screen::SignIn,
        Screen::Ready { outcome: Outcome::default(), can_open: true },
        Screen::Removed,
        Screen::Failed(Error::NoHttps { said: "x".repeat(10_000) }),
    ];
    let has_chinese = |text: &str| text.contains(|letter| ('一'..='龥').contains(&letter));
    for screen in starts.iter().chain(&others) {
        for language in [Language::English, chinese] {
            let page = wording::page(screen, language);
            let labels = page.buttons.iter().map(|(_, label)| label.as_str());
            for text in labels.chain([page.heading.as_str(), &page.body]) {
                assert!(has_chinese(text) == (language == chinese) && text.len() < 1000, "{text}");
            }
        }
    }
}
