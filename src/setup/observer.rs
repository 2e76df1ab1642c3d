//! How a terminal or a window follows, questions and cancels setup.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::net::Watch;

/// Called from several threads. Every method has a default that suits unattended runs.
pub trait Observer: Sync {
    fn step(&self, _step: &Step) {}

    /// Progress within the current step.
    fn bytes(&self, _done: u64, _total: u64) {}

    /// For a log: programs run and what they printed.
    fn detail(&self, _text: &str) {}

    fn confirm(&self, _question: &Question) -> bool {
        false
    }

    /// Once this is set, setup rolls back and ends with `Exit::Cancelled`.
    fn cancel_flag(&self) -> &AtomicBool {
        static NEVER: AtomicBool = AtomicBool::new(false);
        &NEVER
    }

    fn cancelled(&self) -> bool {
        self.cancel_flag().load(Ordering::Relaxed)
    }
}

/// Runs a transfer that `observer` follows and can cancel.
pub fn watching<T>(observer: &dyn Observer, transfer: impl FnOnce(Watch) -> T) -> T {
    let progress = |done, total: Option<u64>| total.map_or((), |total| observer.bytes(done, total));
    transfer(Watch { progress: &progress, cancel: observer.cancel_flag() })
}

/// Shows nothing and answers no.
pub struct Unattended;

impl Observer for Unattended {}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    WaitForLock,
    Download { version: String },
    CheckCodex,
    Examine { profile: String },
    Add { profile: String },
    Remove { profile: String },
    RollBack { profile: String },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Question {
    Replace { profile: String, plugins: Vec<String> },
    SwitchOn { profile: String },
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WaitForLock => write!(f, "Waiting for another run to finish"),
            Self::Download { version } => write!(f, "Fetching Codex {version}"),
            Self::CheckCodex => write!(f, "Checking Codex"),
            Self::Examine { profile } => write!(f, "Checking profile `{profile}`"),
            Self::Add { profile } => write!(f, "Adding the plugin to profile `{profile}`"),
            Self::Remove { profile } => write!(f, "Removing the plugin from profile `{profile}`"),
            Self::RollBack { profile } => write!(f, "Undoing the change to profile `{profile}`"),
        }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Replace { profile, plugins } => {
                write!(f, "Replace {} in profile `{profile}`?", plugins.join(" and "))
            }
            Self::SwitchOn { profile } => {
                write!(f, "The plugin is switched off in profile `{profile}`. Switch it on?")
            }
        }
    }
}
