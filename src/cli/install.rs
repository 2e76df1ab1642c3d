//! `install`, the default command.

use std::path::Path;

use super::progress::Terminal;
use super::{Options, output};
use crate::error::{Exit, Result};
use crate::setup::account::Installed;
use crate::setup::defaults::{Kind, Reset};
use crate::setup::{self, Action, ProfileReport, Report, Request};
use crate::store::Store;

#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Check the hash of every file, and switch the plugin on if it is off
    #[arg(long)]
    repair: bool,
    /// Install this release even over a newer one
    #[arg(long)]
    allow_downgrade: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let request =
        Request { repair: args.repair, allow_downgrade: args.allow_downgrade, ..options.request() };
    let terminal = Terminal::new(options);
    let report = setup::install(&Store::locate()?, &request, &terminal)?;
    terminal.finish();
    output::result(options, &report, || describe(&report).join("\n"));
    Ok(Exit::Done)
}

pub fn describe_reset(Reset { default, was, file }: &Reset, dry_run: bool) -> String {
    let verb = if dry_run { "Would reset" } else { "Reset" };
    let default = match default {
        Kind::Model => "model",
        Kind::Preset => "preset",
        Kind::Permission => "permission",
    };
    format!("  {verb} the default {default}, which named `{was}`, in {}", file.display())
}

fn describe(report: &Report) -> Vec<String> {
    let mut lines: Vec<_> =
        report.profiles.iter().flat_map(|it| describe_profile(it, report)).collect();
    let changed = |it: &&ProfileReport| {
        !matches!(it.action, Action::Nothing | Action::KeepNewer) && !it.switched_off
    };
    let changed: Vec<_> = report.profiles.iter().filter(changed).collect();
    if report.dry_run || changed.is_empty() {
        return lines;
    }
    lines.push("\nNext:".into());
    lines.push(if changed.iter().any(|it| it.restart_needed) {
        "  Restart DeepSeek Harness, which is running: quit it, as closing its window is not enough.".into()
    } else {
        "  Start DSH, or restart it if it is running.".into()
    });
    if changed.iter().any(|it| it.action == Action::Install && may_need_login(it, report)) {
        lines.push(
            "  If Codex is not signed in yet, run `dsh-codex-setup login` or use DSH's settings."
                .into(),
        );
    }
    if let Some(folder) = report.command.path.parent().filter(|_| !report.command.on_path) {
        lines.push(path_advice(folder));
    }
    lines
}

fn may_need_login(it: &ProfileReport, report: &Report) -> bool {
    let (profiles, dsh_home) = (vec![it.profile.name.clone()], Some(it.profile.home.clone()));
    let request = Request { profiles, dsh_home, ..Request::default() };
    Installed::find(&Store::at(&report.store), &request).is_ok_and(|codex| codex.may_need_login())
}

fn describe_profile(it: &ProfileReport, report: &Report) -> Vec<String> {
    let tense = |done, planned| if report.dry_run { planned } else { done };
    let (version, place) = (report.version, format!("profile `{}`", it.profile.name));
    let found = it.found_version.as_ref().map_or_else(|| version.to_owned(), ToString::to_string);
    let mut lines = vec![match it.action {
        Action::Install => {
            format!("{} dsh-codex-setup {version} in {place}.", tense("Installed", "Would install"))
        }
        Action::Upgrade if found == version => {
            format!("{} dsh-codex-setup {version} in {place}.", tense("Updated", "Would update"))
        }
        Action::Upgrade => format!(
            "{} dsh-codex-setup {found} with {version} in {place}.",
            tense("Replaced", "Would replace")
        ),
        Action::Repair => {
            format!("{} dsh-codex-setup {version} in {place}.", tense("Repaired", "Would repair"))
        }
        Action::Nothing => format!("dsh-codex-setup {version} is up to date in {place}."),
        Action::KeepNewer => {
            format!("dsh-codex-setup {found} in {place} is newer than this {version}, and stays.")
        }
    }];
    if report.dry_run || !matches!(it.action, Action::Nothing | Action::KeepNewer) {
        let at = |version: Option<&semver::Version>, path: &Path| match version {
            Some(version) => format!("{version} at {}", path.display()),
            None => path.display().to_string(),
        };
        let fetch = if it.codex.fetched { tense("", " (to be fetched)") } else { "" };
        lines.push(format!("  DSH      {}", at(it.dsh.version.as_ref(), &it.dsh.location)));
        lines.push(format!("  Profile  {}", it.profile.dir().display()));
        lines.push(format!(
            "  Codex    {}{fetch}",
            at(it.codex.version.as_ref(), &it.codex.executable)
        ));
    }
    let values = it.settings.carried_values.iter();
    let carried = values.map(|(key, value)| format!("{key} = {value}")).collect();
    for (label, names) in [
        ("Cannot go ahead without `--replace`, because of", &it.clashes),
        (tense("Removed", "Would remove"), &it.replaced),
        (tense("Carried over the settings", "Would carry over the settings"), &carried),
        (
            tense("Left behind the settings", "Would leave behind the settings"),
            &it.settings.dropped_settings,
        ),
    ] {
        lines.extend((!names.is_empty()).then(|| format!("  {label} {}", names.join(", "))));
    }
    lines.extend(it.resets.iter().map(|reset| describe_reset(reset, report.dry_run)));
    if let Some(ignored) = &it.ignored_home {
        let (ignored, home) = (ignored.display(), it.profile.home.display());
        lines.push(format!(
            "  The App does not see this shell's DSH_HOME ({ignored}); its home is {home}."
        ));
    }
    if it.switched_off {
        let command = format!("dsh-codex-setup install --repair --profile {}", it.profile.name);
        lines.push(format!("  The plugin is switched off. To switch it on, run `{command}`."));
    }
    lines
}

/// The folder is quoted for the shell, whatever is in its name.
fn path_advice(folder: &Path) -> String {
    let folder = folder.to_string_lossy();
    if cfg!(windows) {
        let line = format!("$env:Path += ';{}'", folder.replace('\'', "''"));
        format!("  If PowerShell does not find `dsh-codex-setup`, run: {line}")
    } else {
        let line = format!("export PATH='{}':\"$PATH\"", folder.replace('\'', r"'\''"));
        format!(
            "  To have `dsh-codex-setup` in your shell, add this to its start-up file:\n    {line}"
        )
    }
}
