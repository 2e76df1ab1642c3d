//! Has another copy of this program do a step, since only a release knows how to install itself.
//!
//! The command lines here are a contract between releases: every later one must accept them.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::Job;
use crate::error::{Error, Exit, IoContext, Result};
use crate::setup::ONE_RUN_PROXY_VARIABLE;
use crate::store::receipt::Receipt;
use crate::store::{HOME_VARIABLE, Store, own_copy};

/// Installs `executable` into each receipt's profile. A profile that fails holds up no other.
pub fn install<'a>(
    job: &Job,
    installs: impl IntoIterator<Item = (&'a Path, &'a Receipt)>,
    flags: &[&str],
) -> Result<()> {
    let mut first_failure = Ok(());
    for (executable, receipt) in installs {
        if job.observer.cancelled() {
            return Err(Error::cancelled());
        }
        let mut command = command(job, executable);
        command.args(["install", "--profile", &receipt.profile]).args(flags);
        command.arg("--dsh-home").arg(&receipt.dsh_home);
        command.envs(job.request.proxy.iter().map(|proxy| (ONE_RUN_PROXY_VARIABLE, proxy)));
        first_failure = first_failure.and(finish(command).map_err(|error| Error {
            message: format!("could not switch profile `{}`: {}", receipt.profile, error.message),
            ..error
        }));
    }
    first_failure
}

/// The executable that will run the new Codex is the one that must prove it contained.
pub fn move_pin(job: &Job, executable: &Path) -> Result<()> {
    let mut command = command(job, executable);
    command.args(["update", "--move-pin"]);
    command.args(job.request.proxy.iter().flat_map(|proxy| ["--proxy", proxy]));
    finish(command)
}

pub fn detached_update(store: &Store, automatic: bool) -> Result<()> {
    let mut command = Command::new(own_copy::running()?);
    command.args(["update", "--json"]).args(automatic.then_some("--automatic"));
    command.env(HOME_VARIABLE, store.root()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    finish(command)
}

fn command(job: &Job, executable: &Path) -> Command {
    let request = job.request;
    let mut command = Command::new(executable);
    command.arg("--json").env(HOME_VARIABLE, job.store.root());
    for (flag, value) in [
        ("--registry", request.registry.as_deref().map(OsStr::new)),
        ("--offline", request.offline.as_deref().map(Path::as_os_str)),
        ("--policy", request.policy.as_deref().map(Path::as_os_str)),
    ] {
        command.args(value.map(|value| [OsStr::new(flag), value]).into_iter().flatten());
    }
    command.stderr(if job.share_terminal { Stdio::inherit() } else { Stdio::null() });
    command
}

/// Sets no deadline: the other copy has its own for each step, and a slow line needs its time.
fn finish(mut command: Command) -> Result<()> {
    #[derive(Deserialize)]
    struct Printed {
        error: Failure,
    }
    #[derive(Deserialize)]
    struct Failure {
        kind: Exit,
        message: String,
        hint: Option<String>,
    }
    let executable = Path::new(command.get_program()).to_owned();
    let output = command.stdin(Stdio::null()).output().at("start", &executable)?;
    if output.status.success() {
        return Ok(());
    }
    Err(match serde_json::from_slice(&output.stdout) {
        Ok(Printed { error: Failure { kind, message, hint } }) => {
            Error { exit: kind, message, hint }
        }
        Err(_) => Error::new(
            Exit::Unexpected,
            format!("`{}` ended with {}", executable.display(), output.status),
        )
        .hint("run the command again"),
    })
}
