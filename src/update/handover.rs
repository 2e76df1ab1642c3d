//! Has another copy of this program do a step, since only a release knows how to install itself.
//!
//! The command lines here are a contract between releases: every later one must accept them.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::job::Job;
use crate::error::{Error, Result};
use crate::store::own_copy;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::process::Tie;
use crate::sys::{process, runtime, variables};

/// Installs `executable` into each receipt's profile. A profile that fails holds up no other.
pub fn install<'a>(
    job: &Job,
    installs: impl IntoIterator<Item = (&'a Path, &'a Receipt)>,
    flags: &[&str],
) -> Result<()> {
    let mut first_failure = Ok(());
    for (executable, receipt) in installs {
        job.observer.go_on()?;
        let mut command = command(job, executable);
        command.args(["install", "--profile", &receipt.profile]).args(flags);
        command.arg("--dsh-home").arg(&receipt.dsh_home);
        command
            .envs(job.request.typed_proxy.iter().map(|proxy| (variables::ONE_RUN_PROXY.0, proxy)));
        let failure = |error: Error| Error::NotSwitched {
            profile: receipt.profile.clone(),
            cause: error.into(),
        };
        first_failure = first_failure.and(finish(command, beside(job)).map_err(failure));
    }
    first_failure
}

/// The executable that will run the new Codex is the one that must prove it contained.
pub fn move_pin(job: &Job, executable: &Path) -> Result<()> {
    let mut command = command(job, executable);
    command.args(["update", "--move-pin"]);
    command.args(job.request.typed_proxy.iter().flat_map(|proxy| ["--proxy", proxy]));
    finish(command, beside(job))
}

/// Runs `update` in a process of its own, which finishes even if DSH is closed meanwhile.
pub fn detached_update(store: &Store, automatic: bool) -> Result<()> {
    let mut command = Command::new(own_copy::running()?);
    command.args(["update", "--json"]).args(automatic.then_some("--automatic"));
    command.env(variables::STORE.0, store.root());
    finish(command, Tie::Detached)
}

/// Runs `install --default` for a profile that is in use, likewise.
pub fn detached_default(store: &Store, receipt: &Receipt) -> Result<()> {
    let mut command = Command::new(own_copy::running()?);
    command.args(["install", "--default", "--json", "--profile", &receipt.profile]);
    command.arg("--dsh-home").arg(&receipt.dsh_home).arg("--dsh").arg(&receipt.dsh);
    command.env(variables::STORE.0, store.root());
    finish(command, Tie::Detached)
}

fn command(job: &Job, executable: &Path) -> Command {
    let request = job.request.asked;
    let mut command = Command::new(executable);
    command.arg("--json").env(variables::STORE.0, job.store().root());
    for (flag, value) in [
        ("--registry", request.registry.as_deref().map(OsStr::new)),
        ("--offline", request.offline.as_deref().map(Path::as_os_str)),
        ("--policy", request.policy.as_deref().map(Path::as_os_str)),
    ] {
        command.args(value.map(|value| [OsStr::new(flag), value]).into_iter().flatten());
    }

    command
}

/// Sets no deadline: the other copy has its own for each step, and a slow line needs its time.
fn finish(command: Command, tie: Tie) -> Result<()> {
    #[derive(Deserialize)]
    struct Printed {
        error: Reported,
        #[serde(default)]
        cause: Value,
    }
    #[derive(Deserialize)]
    struct Reported {
        exit: i32,
        message: String,
        hint: Option<String>,
    }
    let program = command.get_program().into();
    let finished = runtime::block_on(process::run(command, tie, Duration::MAX, |_, _| false))?;
    if finished.succeeded() {
        return Ok(());
    }
    let Printed { error: Reported { exit, message, hint }, cause } =
        serde_json::from_str(&finished.stdout).map_err(|_| Error::EndedWithoutWord { program })?;
    Err(serde_json::from_value(cause).unwrap_or(Error::OfAnotherRelease {
        exit: Some(exit),
        message,
        advice: hint,
    }))
}

fn beside(job: &Job) -> Tie {
    Tie::Terminal { draws_progress: job.share_terminal }
}
