//! Asks an executable for its version, which also proves that it starts on this machine.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use semver::Version;

use crate::error::{Error, Result};
use crate::sys::process;
/// A virus scanner reads all 300 MB of Codex before its first start.
const PATIENCE: Duration = Duration::from_secs(120);
const LONGEST_QUOTE: usize = 4096;

/// Runs `executable --version`, which prints a name and a version.
pub fn of(executable: &Path) -> Result<Version> {
    // Even `--version` makes Codex write into its home, so it gets a scratch one.
    let home = tempfile::tempdir()?;
    let mut command = Command::new(executable);
    command.arg("--version").env("CODEX_HOME", home.path());
    let finished = process::query(command, PATIENCE)?;
    let (program, quote) =
        (executable.into(), |text: &str| text.trim().chars().take(LONGEST_QUOTE).collect());
    if !finished.succeeded() {
        return Err(Error::DoesNotRun { program, said: quote(&finished.stderr) });
    }
    let version = finished.stdout.split_whitespace().find_map(|word| word.parse().ok());
    version.ok_or_else(|| Error::PrintsNoVersion { program, said: quote(&finished.stdout) })
}
