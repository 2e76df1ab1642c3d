//! `install`, the default command.

use std::path::Path;

use semver::Version;

use super::exit::Exit;
use super::options::Options;
use super::output::indented;
use super::progress::Terminal;
use super::{account, output};
use crate::codex::server::messages::requests::StartLogin;
use crate::error::Result;
use crate::inspect::target::Selection;
use crate::setup::account::Installed;
use crate::setup::defaults::Reset;
use crate::setup::install::install;
use crate::setup::plan::{Action, Mode};
use crate::setup::report::{Changes, ProfileReport, Report};
use crate::setup::request::Request;
use crate::store::paths::Store;
use crate::sys::observer::{Observer, Question};
use crate::text::{Text, text};

#[derive(Debug, Default, clap::Args)]
pub struct Args {
    #[arg(long)]
    repair: bool,
    #[arg(long)]
    allow_downgrade: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let (store, asked, terminal) = (Store::locate()?, options.asked(), Terminal::new(options));
    let mut request = Request::resolve(&store, &asked)?;
    request.offer_default(&options.selection(), &terminal)?;
    let mode = Mode { repair: args.repair, allow_downgrade: args.allow_downgrade };
    let report = install(&request, &request.targets(&options.selection())?, mode, &terminal)?;
    terminal.finish();
    let is_new = |it: &&ProfileReport| it.action == Action::Install && !it.switched_off;
    let begun = report.profiles.iter().find(is_new).filter(|_| !report.dry_run);
    let codex = begun.and_then(|it| {
        Installed::find(&request, &Selection::default().narrowed_to(&it.profile)).ok()
    });
    let mut signed_out = codex.filter(|codex| codex.needs_login(&terminal));
    if let Some(codex) = &signed_out
        && terminal.confirm(&Question::SignIn)
    {
        // The install stands, whatever becomes of this.
        match codex.login(StartLogin::Browser, account::show, &terminal) {
            Ok(account) => {
                output::remark(&account::signed_in(account.as_ref()));
                signed_out = None;
            }
            Err(error) => _ = output::error(&error, false),
        }
    }
    output::result(options, &report, || describe(&report, signed_out.is_some()));
    Ok(Exit::Done)
}

pub fn describe_reset(Reset { default, was, file }: &Reset, planned: bool) -> Text {
    let what = text!("default-kind", default);
    indented(text!("reset-default", what, was, file, planned))
}

fn describe(report: &Report, needs_login: bool) -> Vec<Text> {
    let mut lines: Vec<_> =
        report.profiles.iter().flat_map(|it| describe_profile(it, report)).collect();
    lines.extend(report.default.map(|on| text!("did-default", on, planned = report.dry_run)));
    lines.extend(describe_changes(report));
    let changed = |it: &&ProfileReport| {
        !matches!(it.action, Action::Nothing | Action::KeepNewer) && !it.switched_off
    };
    let changed: Vec<_> = report.profiles.iter().filter(changed).collect();
    if report.dry_run || changed.is_empty() {
        return lines;
    }
    let mut steps = vec![match changed.iter().any(|it| it.restart_needed) {
        true => text!("next-restart"),
        false => text!("next-start"),
    }];
    for it in changed.iter().filter(|it| it.dsh.lacks_home_variable).take(1) {
        steps.insert(0, text!("next-home", home = it.profile.home));
    }
    if needs_login {
        steps.push(text!("next-sign-in"));
    }
    steps.extend(report.command.path.parent().filter(|_| !report.command.on_path).map(path_advice));
    lines.extend(output::next(steps));
    lines
}

/// A real run leaves out what every install does.
fn describe_changes(Report { changes, command, dry_run: planned, .. }: &Report) -> Vec<Text> {
    let Changes { copy, command: moves_command, prunes, proxy, policy } = changes;
    let usual = [
        copy.as_ref().map(|path| text!("would-copy", path)),
        moves_command.then(|| match cfg!(windows) {
            true => text!("would-publish-windows", path = command.path),
            false => text!("would-publish", path = command.path),
        }),
        prunes.then(|| text!("would-prune")),
    ];
    let chosen = [
        proxy.map(|saved| match saved {
            true => text!("did-save-proxy", planned),
            false => text!("did-clear-proxy", planned),
        }),
        policy.as_ref().map(|file| text!("did-keep-policy", file, planned)),
    ];
    usual.into_iter().filter(|_| *planned).chain(chosen).flatten().collect()
}

fn describe_profile(it: &ProfileReport, report: &Report) -> Vec<Text> {
    let (planned, version, profile) = (report.dry_run, report.version, &it.profile.name);
    let found = it.found_version.as_ref().map_or_else(|| version.to_owned(), ToString::to_string);
    let headline = match it.action {
        Action::Install => text!("did-install", version, profile, planned),
        Action::Upgrade if found == version => text!("did-update", version, profile, planned),
        Action::Upgrade => text!("did-replace", found, version, profile, planned),
        Action::Repair => text!("did-repair", version, profile, planned),
        Action::Nothing => text!("did-nothing", version, profile),
        Action::KeepNewer => text!("did-keep", found, profile, version),
    };
    let mut details = Vec::new();
    if planned || !matches!(it.action, Action::Nothing | Action::KeepNewer) {
        let codex = located(it.codex.version.as_ref(), &it.codex.executable);
        details.extend([
            text!("line-dsh", place = located(it.dsh.version.as_ref(), &it.dsh.location)),
            text!("line-profile", place = it.profile.dir()),
            text!(
                "line-codex",
                place =
                    if planned && it.codex.fetched { text!("to-be-fetched", codex) } else { codex }
            ),
        ]);
    }
    let carried: Vec<_> =
        it.settings.carried_values.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    for (names, line) in [
        (&it.clashes, text!("line-clashes", names = it.clashes)),
        (&it.replaced, text!("line-replaced", planned, names = it.replaced)),
        (&carried, text!("line-carried", carried, planned)),
        (
            &it.settings.dropped_settings,
            text!("line-dropped", planned, names = it.settings.dropped_settings),
        ),
    ] {
        details.extend((!names.is_empty()).then_some(line));
    }
    for (applies, line) in [
        (planned && it.creates_profile, text!("line-creates-profile")),
        (it.gets_workspace, text!("line-workspace", planned)),
        (it.leaves_registry, text!("line-leaves-registry", planned)),
        (it.settings.mode_on, text!("line-mode-on", planned)),
    ] {
        details.extend(applies.then_some(line));
    }
    if let Some(ignored) = &it.ignored_home {
        details.push(text!("line-ignored-home", ignored, home = it.profile.home));
    }
    if it.switched_off {
        details.push(text!("line-switched-off", profile));
    }
    let resets = it.resets.iter().map(|reset| describe_reset(reset, planned));
    [headline].into_iter().chain(details.into_iter().map(indented)).chain(resets).collect()
}

pub fn located(version: Option<&Version>, path: &Path) -> Text {
    text!("located", path, version)
}

/// The folder is quoted for the shell, whatever is in its name.
fn path_advice(folder: &Path) -> Text {
    let folder = folder.to_string_lossy();
    if cfg!(windows) {
        let line = format!("$env:Path += ';{}'", folder.replace('\'', "''"));
        text!("next-path-windows", line)
    } else {
        let line = format!("export PATH='{}':\"$PATH\"", folder.replace('\'', r"'\''"));
        text!("next-path", line)
    }
}
