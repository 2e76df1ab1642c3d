//! How a terminal or a window follows, questions and cancels long work.

use tracing::info;

use crate::error::{Error, Result};
use crate::text::Text;
/// Called from several threads. Every method has a default that suits unattended runs.
pub trait Observer: Sync {
    fn show_step(&self, _step: &Text) {}

    /// Progress within the current step.
    fn bytes(&self, _done: u64, _total: u64) {}

    /// A line that stays, after which another program may draw its own progress.
    fn announce(&self, _news: &Text) {}

    fn confirm(&self, _question: &Question) -> bool {
        false
    }

    /// Once this is true, the work rolls back and ends with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }

    fn step(&self, step: Text) {
        info!("{step}");
        self.show_step(&step);
    }

    fn go_on(&self) -> Result<()> {
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Shows nothing and answers no.
pub struct Unattended;

impl Observer for Unattended {}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Question {
    Replace { profile: String, plugins: Vec<String> },
    SwitchOn { profile: String },
    MakeDefault,
    SignIn,
}
