//! What a native window is asked to draw, and what it answers.

use std::path::{Path, PathBuf};

/// The part of the window that each OS writes for itself.
pub trait Desktop {
    /// Shows `page` until a button is pressed; closing the window presses the last one.
    /// With `poll`, it also shows a progress bar, and gives `None` as soon as `poll` does.
    fn show(&self, page: &Page, poll: Option<&Poll<'_>>) -> Option<Action>;

    /// Lets the user point to the DSH App.
    fn pick_app(&self, prompt: &str) -> Option<PathBuf>;

    /// Opens an app or a document as a double-click would.
    fn open(&self, path: &Path);
}

pub type Poll<'a> = dyn Fn() -> Option<Progress> + 'a;

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub title: &'static str,
    pub heading: String,
    pub body: String,
    pub failed: bool,
    /// The first is the default.
    pub buttons: Vec<(Action, &'static str)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Progress {
    /// Takes the place of the page's body.
    pub text: String,
    /// `None` while the length of the work is unknown.
    pub percent: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Install,
    Update,
    Repair,
    Remove,
    ChooseApp,
    SignIn,
    Later,
    OpenDsh,
    ShowLog,
    TryAgain,
    Yes,
    No,
    Cancel,
    Close,
}
