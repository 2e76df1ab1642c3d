//! What an install did or, in a dry run, would do. This is also the shape of `--json`.

use std::path::PathBuf;

use semver::Version;
use serde::Serialize;

use super::command;
use super::community::Carried;
use super::defaults::Reset;
use super::plan::{Action, Plan};
use crate::dsh::app::App;
use crate::dsh::pnpm;
use crate::dsh::profile::{DESKTOP, Profile};
use crate::inspect::by_name;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub dry_run: bool,
    pub version: &'static str,
    pub store: PathBuf,
    /// What this run makes of the setting `default`.
    pub default: Option<bool>,
    pub command: command::Location,
    pub changes: Changes,
    pub profiles: Vec<ProfileReport>,
}

/// What changes outside the profiles.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Changes {
    /// Where this executable is copied to.
    pub copy: Option<PathBuf>,
    /// The stable command moves to it.
    pub command: bool,
    /// Versions that were replaced long ago are deleted.
    pub prunes: bool,
    /// A proxy is saved, or with `false` cleared. Its address may hold a password.
    pub proxy: Option<bool>,
    /// A policy is remembered.
    pub policy: Option<PathBuf>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProfileReport {
    #[serde(flatten)]
    pub profile: Profile,
    pub action: Action,
    /// The version that was there before this run.
    pub found_version: Option<Version>,
    /// The profile does not exist yet.
    pub creates_profile: bool,
    /// It gets a `pnpm-workspace.yaml`, to keep it out of a workspace above.
    pub gets_workspace: bool,
    /// The plugin came by name, and this program's own bundle takes its place.
    pub leaves_registry: bool,
    pub dsh: DshReport,
    pub codex: CodexReport,
    /// Someone switched the plugin off, and it stays so.
    pub switched_off: bool,
    /// The App is running, and sees the change only after a restart.
    pub restart_needed: bool,
    /// The shell's `DSH_HOME`, when the App does not see it.
    pub ignored_home: Option<PathBuf>,
    /// Plugins that stop the install unless they are replaced. Only a dry run has any.
    pub clashes: Vec<String>,
    pub replaced: Vec<String>,
    #[serde(flatten)]
    pub settings: Carried,
    pub resets: Vec<Reset>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DshReport {
    pub location: PathBuf,
    pub version: Option<Version>,
    /// Absent for a standalone `dsh`.
    pub app_executable: Option<PathBuf>,
    /// It came from PyPI, and does not start until `DSH_HOME` is set.
    pub lacks_home_variable: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct CodexReport {
    pub executable: PathBuf,
    pub version: Option<Version>,
    pub fetched: bool,
}

impl ProfileReport {
    pub fn new(plan: &Plan, settings: Carried, resets: Vec<Reset>) -> Self {
        let (target, action) = (&plan.target, plan.action());
        let acts = action != Action::KeepNewer;
        let recorded =
            plan.receipt.as_ref().filter(|it| !acts || it.codex == plan.codex.executable());
        let is_running = || target.dsh.app.as_ref().is_some_and(App::is_running);
        Self {
            profile: target.profile.clone(),
            action,
            found_version: plan.found_version.clone(),
            creates_profile: !target.profile.exists(),
            gets_workspace: acts
                && plan.found.bundle.is_some()
                && pnpm::would_be_captured(&target.profile),
            leaves_registry: acts
                && plan.by_name.is_none()
                && by_name::spec(&target.profile).is_some(),
            dsh: DshReport {
                location: target.dsh.location.clone(),
                version: target.dsh.version.clone(),
                app_executable: target.dsh.app.as_ref().map(App::executable),
                lacks_home_variable: target.dsh.lacks_home_variable(),
            },
            codex: CodexReport {
                executable: recorded.map_or_else(|| plan.codex.executable(), |it| it.codex.clone()),
                version: recorded.map(|it| &it.codex_version).or(plan.codex.version()).cloned(),
                fetched: acts && !plan.found.damaged_codex.is_empty(),
            },
            switched_off: plan.stays_off(),
            restart_needed: acts
                && action != Action::Nothing
                && target.profile.name == DESKTOP
                && is_running(),
            ignored_home: target.ignored_home.clone(),
            clashes: if acts { plan.clashes() } else { Vec::new() },
            replaced: if acts { plan.replaced() } else { Vec::new() },
            settings,
            resets,
        }
    }
}
