//! What the window can be showing.

use std::path::PathBuf;

use semver::Version;

use crate::error::{Error, Result};
use crate::sys::observer::Question;
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// The DSH that an install would use, or why there is none.
    pub dsh: Result<FoundDsh>,
    pub installed: Option<Version>,
    pub offered: Version,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FoundDsh {
    pub location: PathBuf,
    pub version: Option<Version>,
    /// What opens the App. A standalone `dsh` has none.
    pub launcher: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Install,
    Repair,
    Remove,
    SignIn,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outcome {
    pub needs_restart: bool,
    pub needs_sign_in: bool,
    pub is_default: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Screen {
    Start(Found),
    ConfirmRemoval,
    Working(Job),
    Ask(Question),
    SignIn,
    Ready { outcome: Outcome, can_open: bool },
    Removed,
    Failed(Error),
}
