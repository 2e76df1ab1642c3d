//! The error that commands end with: a cause, a hint and an exit code.

use std::fmt;
use std::io;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The process's exit codes. Scripts and detection rules depend on the numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exit {
    Done = 0,
    Unexpected = 1,
    Usage = 2,
    NoDsh = 3,
    Network = 4,
    Mismatch = 5,
    PluginCommand = 6,
    Locked = 7,
    Unhealthy = 8,
    NotInstalled = 9,
    UpdateAvailable = 100,
    /// What shells report after Ctrl-C.
    Cancelled = 130,
}

/// The cause and the advice stay apart, so that text, JSON and the window each lay them out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub exit: Exit,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(exit: Exit, message: impl Into<String>) -> Self {
        Self { exit, message: message.into(), hint: None }
    }

    pub fn cancelled() -> Self {
        Self::new(Exit::Cancelled, "cancelled")
    }

    /// A failure whose message ends with every cause in `source`'s chain.
    pub fn caused(exit: Exit, message: impl Into<String>, source: &dyn std::error::Error) -> Self {
        let mut message = message.into();
        for cause in std::iter::successors(Some(source), |cause| cause.source()) {
            let cause = cause.to_string();
            if !message.ends_with(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self::new(exit, message)
    }

    /// A failed file operation, as in "could not `action` `path`".
    pub fn io(action: &str, path: &Path, source: &io::Error) -> Self {
        let message = format!("could not {action} `{}`", path.display());
        let error = Self::caused(Exit::Unexpected, message, source);
        match source.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                error.hint("the disk is full: free some space and try again")
            }
            _ => error,
        }
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the file and the action in an I/O failure: `fs::read(path).at("read", path)?`.
pub trait IoContext<T> {
    fn at(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn at(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::io(action, path, &source))
    }
}
