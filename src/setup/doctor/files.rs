//! The checks of what is on disk: DSH, the profile, the bundle, and the store's two programs.

use std::fmt::Display;
use std::time::Duration;

use super::check::{Check, Link};
use crate::dsh::profile::{DESKTOP, Profile};
use crate::dsh::{Dsh, find, layer::Layer, pnpm, process};
use crate::error::{Error, Result};
use crate::setup::bundle::{self, NAME};
use crate::setup::codex_choice::Codex;
use crate::setup::{Observer, Request, community, defaults, journal};
use crate::store::Store;
use crate::store::receipt::Receipt;

const DUMP_PATIENCE: Duration = Duration::from_secs(120);

/// The sidecar and Codex get a check here only if they are damaged.
pub fn examine(
    store: &Store,
    request: &Request,
    profile: &Profile,
    observer: &dyn Observer,
) -> Result<(Vec<Check>, Option<Receipt>)> {
    let receipt =
        Receipt::all(store)?.into_iter().find(|it| it.is_for(&profile.home, &profile.name));
    let dsh = find::dsh(&profile.name, request.dsh.as_deref(), receipt.as_ref().map(|it| &*it.dsh));
    let bundle = check_bundle(profile, receipt.as_ref());
    // With our bundle damaged DSH fails for that reason, which is already said.
    let to_ask = dsh.as_ref().ok().filter(|_| !bundle.is_problem());
    let fault = profile_fault(store, profile).or_else(|| dsh_complaint(to_ask?, profile, observer));
    let sound = || Check::ok(Link::Profile, profile.dir().display().to_string());
    let mut checks = vec![check_dsh(&dsh), fault.unwrap_or_else(sound), bundle];
    if let Some(receipt) = &receipt {
        checks.extend(sidecar_fault(receipt));
        checks.extend(codex_fault(store, receipt));
    }
    for check in checks.iter_mut().filter(|check| check.repairable) {
        check.fix = Some(format!("run `dsh-codex-setup doctor --fix --profile {}`", profile.name));
    }
    if observer.cancelled() { Err(Error::cancelled()) } else { Ok((checks, receipt)) }
}

fn check_dsh(found: &Result<Dsh>) -> Check {
    let dsh = match found {
        Ok(dsh) => dsh,
        Err(error) => return Check::failed(Link::Dsh, "no usable DSH", error.clone()),
    };
    if let Some(Err(error)) = dsh.app.as_ref().map(|app| app.host_cli()) {
        return Check::failed(Link::Dsh, "the App's command line is missing", error);
    }
    let version = dsh.version.as_ref().map_or("an unknown version".into(), ToString::to_string);
    Check::ok(Link::Dsh, format!("{version} at {}", dsh.location.display()))
}

fn profile_fault(store: &Store, profile: &Profile) -> Option<Check> {
    if journal::is_open(profile) {
        return Some(Check::repairable(Link::Profile, "a change to it was interrupted"));
    }
    let read = || -> Result<_> {
        let manifest = profile.manifest()?;
        Layer::about_codex(profile)?;
        Ok((community::installed(store, profile, &manifest)?, manifest))
    };
    let (rivals, manifest) = match read() {
        Ok(read) => read,
        Err(error) => return Some(Check::failed(Link::Profile, "a file of it is damaged", error)),
    };
    if let Some(rival) = rivals.iter().find(|rival| rival.clashes) {
        let summary = format!("`{}` cannot run beside this plugin", rival.package);
        let fix = format!("run `dsh-codex-setup --profile {} --replace`", profile.name);
        return Some(Check::problem(Link::Profile, summary, fix));
    }
    let (plugin, source) = profile.missing_source(&manifest).filter(|(name, _)| name != NAME)?;
    let summary = format!("no update will work: the source of the plugin `{plugin}` is gone");
    let fix = format!("put `{}` back, or remove that plugin", source.display());
    Some(Check::warning(Link::Profile, summary, fix))
}

/// Has DSH put the profile's configuration together, which it refuses to do for `desktop`.
fn dsh_complaint(dsh: &Dsh, profile: &Profile, observer: &dyn Observer) -> Option<Check> {
    let mut command = dsh.command(&profile.home).ok().filter(|_| profile.name != DESKTOP)?;
    command.args(["--profile", &profile.name, "--dump-config"]);
    // Its standard output is the configuration, secrets included.
    let cause = match process::run(command, DUMP_PATIENCE, &|_, _| observer.cancelled()) {
        Ok(finished) if finished.succeeded() => return None,
        Ok(finished) => pnpm::cause("", &without_source_lines(&finished.stderr)).to_owned(),
        Err(error) => error.to_string(),
    };
    let fix = "mend the file or remove the plugin that DSH names";
    Some(Check::problem(Link::Profile, "DSH cannot load it", fix).with_detail(cause))
}

/// Before an uncaught error, Node prints the line that threw it.
fn without_source_lines(stderr: &str) -> String {
    stderr.split_once("^\n").map_or(stderr, |(_, error)| error).to_owned()
}

fn check_bundle(profile: &Profile, receipt: Option<&Receipt>) -> Check {
    let Ok(entry) = profile.manifest().map(|manifest| manifest.entry(NAME)) else {
        return Check::skipped(Link::Bundle);
    };
    let fault = |summary: &str| Check::repairable(Link::Bundle, summary);
    let (spec, receipt) = match (entry.spec, receipt) {
        (Some(spec), Some(receipt)) => (spec, receipt),
        (Some(_), None) => return fault("in the profile, but the store has no record of it"),
        (None, Some(_)) => return fault("no longer in the profile"),
        (None, None) => return fault("not installed"),
    };
    let damaged = bundle::damaged_files(&profile.package_dir(NAME), &receipt.files);
    if spec != receipt.spec {
        fault("the profile names another bundle than the one installed")
    } else if !damaged.is_empty() {
        fault(&missing_or_changed(&damaged))
    } else if !profile.file(spec.trim_start_matches("file:")).is_file() {
        fault("its tarball is gone, which stops every plugin command")
    } else if entry.position.is_none() || defaults::is_row_disabled(profile) {
        fault("switched off")
    } else {
        let summary = format!("{}, {} files intact", receipt.version, receipt.files.len());
        Check::ok(Link::Bundle, summary)
    }
}

fn sidecar_fault(receipt: &Receipt) -> Option<Check> {
    let damaged = match (receipt.sidecar.is_file(), receipt.copy.is_intact()) {
        (true, true) => return None,
        (false, _) => &receipt.sidecar,
        (true, false) => receipt.copy.executable(),
    };
    Some(Check::repairable(Link::Sidecar, missing_or_changed(&[damaged.display()])))
}

fn codex_fault(store: &Store, receipt: &Receipt) -> Option<Check> {
    let summary = match Codex::installed(store, receipt) {
        Ok(Codex::Fetched { package, .. }) => match package.damaged_files() {
            Ok(damaged) if damaged.is_empty() => return None,
            Ok(damaged) => missing_or_changed(&damaged),
            Err(_) => missing_or_changed(&[package.folder().display()]),
        },
        Ok(Codex::Given(_)) => return None,
        Err(error) => return Some(Check::failed(Link::Codex, "the chosen Codex is gone", error)),
    };
    Some(Check::repairable(Link::Codex, summary))
}

fn missing_or_changed(files: &[impl Display]) -> String {
    match files {
        [file] => format!("`{file}` is missing or changed"),
        _ => format!("{} files are missing or changed, such as `{}`", files.len(), files[0]),
    }
}
