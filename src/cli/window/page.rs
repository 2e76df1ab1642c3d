//! What a native window is asked to draw, and what it answers.

use std::path::{Path, PathBuf};

use serde::Serialize;

/// The part of the window that each OS writes for itself.
pub trait Desktop {
    /// Shows `page` until a button is pressed; closing the window presses the last one.
    /// With `poll`, it also shows a progress bar, and gives `None` as soon as `poll` does.
    fn show(&self, page: &Page, poll: Option<&Poll<'_>>) -> Option<Action>;

    /// Lets the user point to the DSH App.
    fn pick_app(&self, prompt: &str) -> Option<PathBuf>;

    /// Opens an app or a document as a double-click would.
    fn open(&self, path: &Path) {
        // The system tells the user itself when nothing can open the file.
        let _ = open::that_detached(path);
    }
}

pub type Poll<'a> = dyn Fn() -> Option<Progress> + 'a;

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub title: String,
    pub heading: String,
    pub body: String,
    pub failed: bool,
    /// The first is the default.
    pub buttons: Vec<(Action, String)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Progress {
    /// Takes the place of the page's body.
    pub text: String,
    /// `None` while the length of the work is unknown.
    pub percent: Option<u8>,
}

/// Its name is also the variant of the message `button` that labels it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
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
