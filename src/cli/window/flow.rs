//! Which screen follows which. It knows neither the OS nor how the work is done.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;

use super::page::{Action, Desktop, Progress};
use super::screen::{Found, Job, Outcome, Screen};
use super::wording;
use crate::cli::exit::Exit;
use crate::error::{Error, Result};
use crate::sys::observer::{Observer, Question};
use crate::sys::sync::lock;
use crate::text::{Language, Text, text};

/// What the window asks of the rest of the program. `app` is where the user pointed.
pub trait Work: Sync {
    fn survey(&self, app: Option<&Path>) -> Result<Found>;

    fn run(&self, job: Job, app: Option<&Path>, observer: &dyn Observer) -> Result<Outcome>;

    /// Saves the log so far, ending in `error`, and gives the file's path.
    fn save_log(&self, error: &Error) -> Result<PathBuf>;
}

pub struct Flow<'a> {
    desktop: &'a dyn Desktop,
    work: &'a dyn Work,
    language: Language,
    app: Option<PathBuf>,
}

/// How a job ended for the user.
enum Ending {
    Done(Outcome),
    Cancelled,
    Closed(Exit),
}

impl<'a> Flow<'a> {
    pub fn new(desktop: &'a dyn Desktop, work: &'a dyn Work, language: Language) -> Self {
        Self { desktop, work, language, app: None }
    }

    /// Runs until the window is closed. `first` stands for the first button pressed.
    pub fn run(mut self, mut first: Option<Action>) -> Exit {
        loop {
            let found = match self.work.survey(self.app.as_deref()) {
                Ok(found) => found,
                Err(error) if self.offer_retry(&error) => continue,
                Err(error) => return Exit::of(&error),
            };
            let job = match first.take().unwrap_or_else(|| self.ask(Screen::Start(found.clone()))) {
                Action::Install | Action::Update => Job::Install,
                Action::Repair => Job::Repair,
                Action::Remove if self.ask(Screen::ConfirmRemoval) == Action::Remove => Job::Remove,
                Action::Remove | Action::TryAgain => continue,
                Action::ChooseApp => {
                    self.app = self
                        .desktop
                        .pick_app(&text!("pick-app").render(self.language))
                        .or(self.app);
                    continue;
                }
                _ => return found.dsh.map_or_else(|error| Exit::of(&error), |_| Exit::Done),
            };
            match self.attempt(job) {
                Ending::Cancelled => continue,
                Ending::Closed(exit) => return exit,
                Ending::Done(_) if job == Job::Remove => _ = self.ask(Screen::Removed),
                Ending::Done(outcome) => {
                    self.finish(outcome, found.dsh.ok().and_then(|dsh| dsh.launcher));
                }
            }
            return Exit::Done;
        }
    }

    fn finish(&self, mut outcome: Outcome, launcher: Option<PathBuf>) {
        while outcome.needs_sign_in && self.ask(Screen::SignIn) == Action::SignIn {
            match self.attempt(Job::SignIn) {
                Ending::Done(_) => outcome.needs_sign_in = false,
                Ending::Cancelled => {}
                Ending::Closed(_) => break,
            }
        }
        let pressed = self.ask(Screen::Ready { outcome, can_open: launcher.is_some() });
        if let (Action::OpenDsh, Some(launcher)) = (pressed, launcher) {
            self.desktop.open(&launcher);
        }
    }

    fn ask(&self, screen: Screen) -> Action {
        self.desktop.show(&wording::page(&screen, self.language), None).unwrap_or(Action::Close)
    }

    fn attempt(&self, job: Job) -> Ending {
        loop {
            match self.follow(job) {
                Ok(outcome) => return Ending::Done(outcome),
                Err(Error::Cancelled) => return Ending::Cancelled,
                Err(error) if self.offer_retry(&error) => {}
                Err(error) => return Ending::Closed(Exit::of(&error)),
            }
        }
    }

    fn offer_retry(&self, error: &Error) -> bool {
        // On a full disk there is no log to show, and the page still gives the cause.
        let log = self.work.save_log(error).ok();
        loop {
            match self.ask(Screen::Failed(error.clone())) {
                Action::ShowLog => log.iter().for_each(|log| self.desktop.open(log)),
                pressed => return pressed == Action::TryAgain,
            }
        }
    }

    /// Runs `job` on another thread, showing its progress and passing on its questions.
    fn follow(&self, job: Job) -> Result<Outcome> {
        let watch = Watch { state: Mutex::default(), cancelled: false.into() };
        let (work, app) = (self.work, self.app.as_deref());
        let page = wording::page(&Screen::Working(job), self.language);
        thread::scope(|scope| {
            let worker = scope.spawn(|| work.run(job, app, &watch));
            let poll = || {
                let state = watch.state();
                (state.question.is_none() && !worker.is_finished()).then(|| Progress {
                    text: match &state.step {
                        _ if watch.cancelled() => text!("cancelling").render(self.language),
                        Some(step) => wording::progress(step, state.bytes).render(self.language),
                        None => page.body.clone(),
                    },
                    percent: state.bytes.map(|(done, total)| (100 * done / total).min(100) as u8),
                })
            };
            while !worker.is_finished() {
                if self.desktop.show(&page, Some(&poll)).is_some() {
                    watch.cancelled.store(true, Ordering::Relaxed);
                }
                let question = watch.state().question.take();
                if let Some((question, answer)) = question {
                    let yes = !watch.cancelled() && self.ask(Screen::Ask(question)) == Action::Yes;
                    let _ = answer.send(yes);
                }
            }
            // A window has no terminal for a panic's message to appear in.
            worker.join().unwrap_or_else(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                Err(Error::internal(text))
            })
        })
    }
}

struct Watch {
    state: Mutex<State>,
    cancelled: AtomicBool,
}

#[derive(Default)]
struct State {
    step: Option<Text>,
    bytes: Option<(u64, u64)>,
    question: Option<(Question, mpsc::Sender<bool>)>,
}

impl Watch {
    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl Observer for Watch {
    fn show_step(&self, step: &Text) {
        let mut state = self.state();
        (state.step, state.bytes) = (Some(step.clone()), None);
    }

    fn bytes(&self, done: u64, total: u64) {
        self.state().bytes = (total > 0).then_some((done, total));
    }

    fn confirm(&self, question: &Question) -> bool {
        let (answer, answered) = mpsc::channel();
        self.state().question = Some((question.clone(), answer));
        answered.recv().unwrap_or(false)
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests;
