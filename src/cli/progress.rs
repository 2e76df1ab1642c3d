//! The terminal as setup's observer: steps, a download bar, questions and Ctrl-C.

use std::io::{
    IsTerminal, Write, {self},
};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::exit::Exit;
use super::options::Options;
use super::output;
use crate::store::log;
use crate::sys::observer::{Observer, Question};
use crate::text::{Text, text};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Nothing is half done while a question is open, so Ctrl-C need not wait for an answer.
static ASKING: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    bar: ProgressBar,
    options: Options,
}

impl Terminal {
    /// From here on Ctrl-C asks the work to stop; a second one ends the process.
    pub fn new(options: &Options) -> Self {
        // This fails only when a handler is already set.
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) || ASKING.load(Ordering::Relaxed) {
                std::process::exit(Exit::Cancelled as i32);
            }
        });
        if options.verbose {
            log::start(tracing::Level::DEBUG, io::stderr);
        }
        // The log has the steps too, and a bar would run through its lines.
        let bar = if options.quiet || options.verbose {
            ProgressBar::hidden()
        } else {
            ProgressBar::new_spinner()
        };
        Self { bar: bar.with_finish(ProgressFinish::AndClear), options: options.clone() }
    }

    /// Takes the bar off the screen before a result is printed.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    fn restyle(&self, template: &str) {
        self.bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
    }
}

impl Observer for Terminal {
    fn show_step(&self, step: &Text) {
        if !self.bar.is_hidden() {
            self.restyle("{spinner} {msg}");
            self.bar.unset_length();
            self.bar.set_message(step.shown());
            self.bar.enable_steady_tick(Duration::from_millis(100));
        } else if !self.options.quiet && !self.options.verbose {
            output::remark(step);
        }
    }

    fn bytes(&self, done: u64, total: u64) {
        if self.bar.length() != Some(total) {
            self.bar.reset();
            self.restyle("{spinner} {msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec}");
            self.bar.set_length(total);
        }
        self.bar.set_position(done);
    }

    fn announce(&self, news: &Text) {
        self.bar.finish_and_clear();
        if !self.options.quiet {
            output::remark(news);
        }
    }

    fn confirm(&self, question: &Question) -> bool {
        let Options { yes, json, quiet, .. } = self.options;
        if yes || json || quiet || !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            // A script's blanket yes makes none of the choices that are a person's.
            return yes && matches!(question, Question::Replace { .. });
        }
        let question = match question {
            Question::Replace { profile, plugins } => text!("ask-replace", plugins, profile),
            Question::SwitchOn { profile } => text!("ask-switch-on", profile),
            Question::MakeDefault => text!("ask-default"),
            Question::SignIn => text!("ask-sign-in"),
        };
        self.bar.suspend(|| {
            let _ = write!(io::stderr(), "{} [y/N] ", question.shown());
            let mut answer = String::new();
            ASKING.store(true, Ordering::Relaxed);
            let _ = io::stdin().read_line(&mut answer);
            ASKING.store(false, Ordering::Relaxed);
            matches!(answer.trim().to_lowercase().as_str(), "y" | "yes" | "是")
        })
    }

    fn cancelled(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
