//! Asks an executable for its version, which also proves that it starts on this machine.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use semver::Version;

use crate::error::{Error, Exit, IoContext, Result};

/// A virus scanner reads all 300 MB of Codex before its first start.
const PATIENCE: Duration = Duration::from_secs(120);
const LONGEST_OUTPUT: u64 = 4096;

/// Runs `executable --version`, which prints a name and a version.
pub fn of(executable: &Path) -> Result<Version> {
    let printed = run(executable).map_err(|error| match error.hint {
        Some(_) => error,
        None => {
            error.hint("security software, or a disk that forbids programs, may be blocking it")
        }
    })?;
    let version = printed.split_whitespace().find_map(|word| word.parse().ok());
    version.ok_or_else(|| {
        let message = format!("`{}` printed no version: {}", executable.display(), printed.trim());
        Error::new(Exit::Unexpected, message)
    })
}

fn run(executable: &Path) -> Result<String> {
    let temporary = std::env::temp_dir();
    // Even `--version` makes Codex write into its home, so it gets a scratch one.
    let home = tempfile::tempdir().at("write in", &temporary)?;
    let mut stdout = tempfile::tempfile().at("write in", &temporary)?;
    let mut stderr = tempfile::tempfile().at("write in", &temporary)?;
    let mut command = Command::new(executable);
    command.arg("--version").env("CODEX_HOME", home.path()).stdin(Stdio::null());
    command.stdout(stdout.try_clone().at("write in", &temporary)?);
    command.stderr(stderr.try_clone().at("write in", &temporary)?);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    let mut child = command.spawn().at("start", executable)?;
    let deadline = Instant::now() + PATIENCE;
    let status = loop {
        match child.try_wait().at("wait for", executable)? {
            Some(status) => break status,
            None if Instant::now() > deadline => child.kill().at("stop", executable)?,
            None => thread::sleep(Duration::from_millis(2)),
        }
    };
    let output = if status.success() { &mut stdout } else { &mut stderr };
    let mut printed = Vec::new();
    (output.rewind().and_then(|()| output.take(LONGEST_OUTPUT).read_to_end(&mut printed)))
        .at("read the output of", executable)?;
    let printed = String::from_utf8_lossy(&printed).into_owned();
    if !status.success() {
        let message = format!("`{}` does not start ({status}) {printed}", executable.display());
        return Err(Error::new(Exit::Unexpected, message.trim_end()));
    }
    Ok(printed)
}
