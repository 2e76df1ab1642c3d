//! DSH's plugin command, which forwards to pnpm, and the ways through pnpm's traps. Nearly all of
//! them are set by other plugins in the profile.

use std::path::Path;
use std::time::{Duration, SystemTime};

use fs_err as fs;
use tracing::debug;

use super::installation::Dsh;
use super::modules::{self, Modules};
use super::profile::{LOCKFILE, MANIFEST, PATCH, Profile, WORKSPACE};
use super::{lockfile, profile, run_record};
use crate::error::{Error, Result};
use crate::sys::observer::Observer;
use crate::sys::process::{End, Finished, TREE};
use crate::sys::{files, process, runtime};

/// Above the two minutes that DSH may wait for its own lock.
const LIMIT: Duration = Duration::from_secs(300);

/// pnpm can print `Done` and never exit. By then its work is on disk.
const SILENCE_AFTER_DONE: Duration = Duration::from_secs(5);

/// What DSH gives a new profile.
const OWN_WORKSPACE: &str = "packages: [.]\nnodeLinker: hoisted\nautoInstallPeers: false\n";

/// Runs one DSH's plugin command.
pub struct Plugins<'a> {
    pub dsh: &'a Dsh,
    pub observer: &'a dyn Observer,
}

/// How much one attempt may do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Attempt {
    offline: bool,
    any_release_age: bool,
}

/// Our bundle needs no registry, and offline is also what keeps pnpm from hanging.
const FIRST: Attempt = Attempt { offline: true, any_release_age: false };

impl Plugins<'_> {
    /// Runs `add` or `remove` for `package`. The caller checks the result on disk.
    pub fn change(&self, profile: &Profile, package: &str, arguments: &[&str]) -> Result<()> {
        let locked = || {
            let text = files::read_text(&profile.file(LOCKFILE))?.unwrap_or_default();
            Ok::<_, Error>(lockfile::resolutions(&text, package))
        };
        let before = locked()?;
        keep_out_of_other_workspaces(profile)?;
        let mut attempt = FIRST;
        loop {
            let finished = self.run(profile, arguments, Some(attempt))?;
            if finished.end == End::Stopped {
                debug!("pnpm did not exit after it was done, and was ended");
                break;
            } else if finished.succeeded() {
                break;
            }
            if was_filled_otherwise(&finished) && start_afresh(profile, package)? {
                continue;
            }
            let next = next_attempt(attempt, &finished.stdout);
            attempt = next.ok_or_else(|| explain(profile, &finished))?;
        }
        match locked()?.difference(&before).next() {
            Some((gained, _)) if attempt.any_release_age => {
                Err(Error::ReleaseAgeUnchecked { package: gained.clone() })
            }
            _ => Ok(()),
        }
    }

    /// The registry that DSH's package manager uses. Asking creates no profile.
    pub fn registry(&self, profile: &Profile) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let stand_in = web_profile(scratch.path());
        let asked = if profile.exists() { profile } else { &stand_in };
        let finished = self.run(asked, &["config", "get", "registry"], None)?;
        let address = finished.stdout.lines().map(str::trim).rfind(|it| it.starts_with("http"));
        match address {
            Some(address) if finished.succeeded() => Ok(address.to_owned()),
            _ => Err(explain(asked, &finished)),
        }
    }

    /// Makes the profile of an App that was never opened, as its first start would: from its own
    /// `web` template, keeping files that exist.
    pub fn create_desktop_profile(&self, profile: &Profile) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let template = web_profile(scratch.path());
        // This verb initialises a profile without starting pnpm.
        let finished = self.run(&template, &["version-exemptions"], None)?;
        if !template.exists() {
            return Err(Error::ProfileNotMade { cause: explain(&template, &finished).into() });
        }
        for name in [PATCH, WORKSPACE] {
            if let Ok(bytes) = fs::read(template.file(name))
                && !profile.file(name).exists()
            {
                files::write_atomic(&profile.file(name), &bytes)?;
            }
        }
        // The manifest goes last, because it is what says that the profile exists.
        let mut manifest = template.manifest()?;
        manifest.set_name(&format!("dsh-profile-{}", profile.name));
        if profile.exists() {
            return Ok(());
        }
        files::write_atomic(&profile.file(MANIFEST), manifest.to_text().as_bytes())
    }

    fn run(&self, profile: &Profile, words: &[&str], attempt: Option<Attempt>) -> Result<Finished> {
        let mut command = self.dsh.command(&profile.home)?;
        command.args(["plugin", "--profile", &profile.name]).args(words);
        let store = Modules::of(profile).store_dir.map(|it| it.to_string_lossy().into_owned());
        let Attempt { offline, any_release_age } = attempt.unwrap_or_default();
        let settings = [
            ("reporter", Some("append-only")),
            ("update_notifier", Some("false")),
            ("fetch_retries", Some("0")),
            // Another plugin's undecided build script neither runs nor fails the command.
            ("strict_dep_builds", Some("false")),
            // Up to version 10, pnpm takes a profile for the root of a larger workspace.
            ("ignore_workspace_root_check", Some("true")),
            ("store_dir", store.as_deref()),
            ("offline", offline.then_some("true")),
            ("minimum_release_age", any_release_age.then_some("0")),
        ];
        // Variables last for this run only, and `remove` takes no such flags. pnpm 11 renamed them.
        for (name, value) in settings.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            command.envs(["pnpm", "npm"].map(|prefix| (format!("{prefix}_config_{name}"), value)));
        }
        command.env("NO_COLOR", "1");
        let start = SystemTime::now();
        debug!("running {command:?}");
        let stop = |stdout: &[u8], silence| {
            self.observer.cancelled() || (silence > SILENCE_AFTER_DONE && said_done(stdout))
        };
        let finished = runtime::block_on(process::run(command, TREE, LIMIT, stop))
            .map_err(|error| Error::DshNotStarted { cause: error.into() })?;
        if !matches!(finished.end, End::Exited(Some(0))) {
            run_record::forget_since(profile, start)?;
        }
        self.observer.go_on()?;
        // A registry's address can hold a password.
        if words.first() != Some(&"config") {
            debug!("{}{}", finished.stdout, finished.stderr);
        }
        Ok(finished)
    }
}

/// pnpm would take the nearest workspace above, and install into its folder.
fn keep_out_of_other_workspaces(profile: &Profile) -> Result<()> {
    match would_be_captured(profile) {
        true => files::write_atomic(&profile.file(WORKSPACE), OWN_WORKSPACE.as_bytes()),
        false => Ok(()),
    }
}

pub fn would_be_captured(profile: &Profile) -> bool {
    let has_workspace = |folder: &Path| folder.join(WORKSPACE).is_file();
    profile.exists()
        && !has_workspace(&profile.dir())
        && profile.dir().ancestors().any(has_workspace)
}

/// By another major version of pnpm, or in another place.
fn was_filled_otherwise(finished: &Finished) -> bool {
    let codes = [
        "UNEXPECTED_STORE",
        "UNEXPECTED_VIRTUAL_STORE",
        "HOIST_PATTERN_DIFF",
        "BREAKING_CHANGE",
        "VIRTUAL_STORE_DIR_MAX_LENGTH_DIFF",
    ];
    codes.iter().any(|code| finished.stdout.contains(code) || finished.stderr.contains(code))
}

/// Makes pnpm forget how it filled a profile that has no package but ours. Says whether it did.
fn start_afresh(profile: &Profile, package: &str) -> Result<bool> {
    let is_only_ours = profile.manifest()?.dependencies().all(|(name, _)| name == package);
    if !is_only_ours || !modules::file(profile).exists() {
        return Ok(false);
    }
    files::remove(&profile.file(LOCKFILE))?;
    files::remove(&profile.modules_dir()).map(|()| true)
}

fn web_profile(home: &Path) -> Profile {
    Profile { home: home.to_owned(), name: profile::WEB.to_owned() }
}

fn said_done(stdout: &[u8]) -> bool {
    let text = String::from_utf8_lossy(stdout);
    text.trim_end().lines().next_back().is_some_and(|line| line.starts_with("Done in "))
}

/// Without a registry pnpm cannot tell a release's age, and calls that a violation too.
fn next_attempt(failed: Attempt, output: &str) -> Option<Attempt> {
    let about_age = output.contains("MINIMUM_RELEASE_AGE");
    // Offline, pnpm knows only the versions that it saw last.
    let about_network = is_about_network(output) || output.contains("NO_MATCHING_VERSION");
    if !failed.any_release_age && (about_age || about_network) {
        Some(Attempt { any_release_age: true, ..failed })
    } else if failed.offline && about_network {
        Some(Attempt { offline: false, any_release_age: false })
    } else {
        None
    }
}

fn is_about_network(output: &str) -> bool {
    ["ERR_PNPM_NO_OFFLINE_", "ERR_PNPM_META_FETCH_FAIL", "ERR_PNPM_FETCH_"]
        .iter()
        .any(|code| output.contains(code))
}

/// The line of pnpm's or DSH's output that best says what went wrong. pnpm's errors are on stdout.
pub fn cause<'a>(stdout: &'a str, stderr: &'a str) -> &'a str {
    let says_why =
        |line: &&str| !line.is_empty() && !line.contains("plugin command failed; diagnostics");
    let lines = || stdout.lines().chain(stderr.lines()).map(str::trim).filter(says_why);
    lines()
        .find(|line| line.contains("ERR_PNPM_") || line.starts_with("[E"))
        .or_else(|| lines().find(|line| line.to_lowercase().contains("error")))
        .or_else(|| lines().next_back())
        .unwrap_or("…")
}

fn explain(profile: &Profile, finished: &Finished) -> Error {
    let said = cause(&finished.stdout, &finished.stderr).to_owned();
    if finished.end == End::TimedOut {
        Error::PluginCommandStuck { seconds: LIMIT.as_secs() }
    } else if finished.end == End::Exited(Some(127)) {
        Error::NoPackageManager { said }
    } else if let Some((plugin, origin)) =
        profile.missing_source(&profile.manifest().unwrap_or_default())
    {
        Error::PluginSourceGone { profile: profile.name.clone(), plugin, origin: origin.into() }
    } else if was_filled_otherwise(finished) {
        Error::ProfileFilledOtherwise {
            profile: profile.name.clone(),
            file: modules::file(profile).into(),
            said,
        }
    } else if is_about_network(&finished.stdout) {
        Error::PnpmNeedsRegistry { said }
    } else {
        Error::PluginCommandFailed { folder: profile.dir().into(), said }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attempts(output: &str) -> Vec<(bool, bool)> {
        std::iter::successors(Some(FIRST), |failed| next_attempt(*failed, output))
            .map(|attempt| (attempt.offline, attempt.any_release_age))
            .collect()
    }

    #[test]
    fn guards_are_given_up_only_for_the_errors_that_they_cause() {
        assert_eq!(attempts("[ENOENT] gone"), [(true, false)]);
        assert_eq!(
            attempts("[ERR_PNPM_MINIMUM_RELEASE_AGE_VIOLATION]"),
            [(true, false), (true, true)]
        );
        assert_eq!(
            attempts("[ERR_PNPM_NO_OFFLINE_META]"),
            [(true, false), (true, true), (false, false), (false, true)]
        );
    }

    #[test]
    fn the_cause_is_pnpm_s_line_rather_than_dsh_s_summary() {
        assert_eq!(cause("Progress\n[ERR_PNPM_X] no\nmore", "dsh: failed"), "[ERR_PNPM_X] no");
        assert_eq!(
            cause("Done in 1s", "dsh: installation rejected\n"),
            "dsh: installation rejected"
        );
    }
}
