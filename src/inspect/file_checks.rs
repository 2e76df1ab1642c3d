//! The checks of what is on disk: DSH, the profile, the bundle, and the store's two programs.

use std::path::Path;
use std::time::Duration;

use super::bundle::{NAME, journal_file};
use super::check::{Check, Link};
use super::inspection::{BundleFault, Inspection};
use super::{by_name, rivals};
use crate::dsh::config_file::ConfigFile;
use crate::dsh::installation::Dsh;
use crate::dsh::profile::{DESKTOP, Profile};
use crate::dsh::{find, pnpm};
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::files::Depth;
use crate::sys::observer::Observer;
use crate::sys::process::TREE;
use crate::sys::{process, runtime};
use crate::text::{Text, text};
const DUMP_PATIENCE: Duration = Duration::from_secs(120);

/// The sidecar and Codex get a check here only if they are damaged.
pub fn examine(
    store: &Store,
    chosen_dsh: Option<&Path>,
    profile: &Profile,
    observer: &dyn Observer,
) -> Result<(Vec<Check>, Option<Receipt>)> {
    let receipt =
        Receipt::all(store)?.into_iter().find(|it| it.is_for(&profile.home, &profile.name));
    let dsh = find::dsh(&profile.name, chosen_dsh, receipt.as_ref().map(|it| &*it.dsh));
    let mut checks = match &receipt {
        Some(receipt) => of_install(store, receipt, Depth::Hashes),
        None => vec![without_receipt(profile)],
    };
    // With our bundle damaged DSH fails for that reason, which is already said.
    let to_ask = dsh.as_ref().ok().filter(|_| !checks[0].is_problem());
    let fault = profile_fault(store, profile).or_else(|| dsh_complaint(to_ask?, profile, observer));
    let sound = || Check::ok(Link::Profile, Text::verbatim(profile.dir().display()));
    checks.extend([check_dsh(&dsh), fault.unwrap_or_else(sound)]);
    observer.go_on().map(|()| (checks, receipt))
}

/// The bundle's check comes first.
pub fn of_install(store: &Store, receipt: &Receipt, depth: Depth) -> Vec<Check> {
    let found = Inspection::of_receipt(store, receipt, depth);
    let fault = |link, summary| Check::repairable(link, summary, &receipt.profile);
    let bundle = match &found.bundle {
        Some(BundleFault::ManifestUnreadable) => Check::skipped(Link::Bundle),
        Some(BundleFault::NotInProfile) => fault(Link::Bundle, text!("bundle-gone")),
        Some(_) if by_name::has_replaced(receipt) => {
            fault(Link::Bundle, text!("bundle-not-loaded"))
        }
        Some(BundleFault::Another) => fault(Link::Bundle, text!("bundle-another")),
        Some(BundleFault::Damaged(files)) => fault(Link::Bundle, missing_or_changed(files)),
        Some(BundleFault::TarballGone) => fault(Link::Bundle, text!("bundle-no-tarball")),
        None if found.is_off() => fault(Link::Bundle, text!("bundle-off")),
        None => Check::ok(
            Link::Bundle,
            text!("bundle-intact", version = receipt.version, count = receipt.files.len()),
        ),
    };
    let sidecar = found
        .damaged_sidecar
        .map(|file| fault(Link::Sidecar, missing_or_changed(&[file.display().to_string()])));
    let codex = (!found.damaged_codex.is_empty()).then(|| match &receipt.codex_choice {
        CodexChoice::Path { path } if *path == receipt.codex => {
            Check::failed(Link::Codex, text!("codex-gone"), &Error::NoCodexAt { path: path.into() })
        }
        _ if !by_name::is_our_tarball(&receipt.spec) && !receipt.codex.exists() => {
            fault(Link::Codex, text!("codex-awaited"))
        }
        _ => fault(Link::Codex, missing_or_changed(&found.damaged_codex)),
    });
    [bundle].into_iter().chain(sidecar).chain(codex).collect()
}

fn without_receipt(profile: &Profile) -> Check {
    let summary = match profile.manifest().map(|manifest| manifest.entry(NAME).spec) {
        Ok(Some(_)) if by_name::spec(profile).is_some() => text!("bundle-not-loaded"),
        Ok(Some(_)) => text!("bundle-unrecorded"),
        Ok(None) => text!("bundle-absent"),
        Err(_) => return Check::skipped(Link::Bundle),
    };
    Check::repairable(Link::Bundle, summary, &profile.name)
}

fn check_dsh(found: &Result<Dsh>) -> Check {
    let dsh = match found {
        Ok(dsh) => dsh,
        Err(error) => return Check::failed(Link::Dsh, text!("dsh-unusable"), error),
    };
    if let Some(Err(error)) = dsh.app.as_ref().map(|app| app.host_cli()) {
        return Check::failed(Link::Dsh, text!("dsh-no-cli"), &error);
    }
    Check::ok(Link::Dsh, text!("dsh-found", version = dsh.version, path = dsh.location))
}

fn profile_fault(store: &Store, profile: &Profile) -> Option<Check> {
    if journal_file(profile).exists() {
        return Some(Check::repairable(Link::Profile, text!("profile-interrupted"), &profile.name));
    }
    let read = || -> Result<_> {
        let manifest = profile.manifest()?;
        ConfigFile::about_codex(profile)?;
        Ok((rivals::installed(store, profile, &manifest)?, manifest))
    };
    let (rivals, manifest) = match read() {
        Ok(read) => read,
        Err(error) => return Some(Check::failed(Link::Profile, text!("profile-damaged"), &error)),
    };
    if let Some(rival) = rivals.iter().find(|rival| rival.clashes) {
        let summary = text!("profile-clash", plugin = rival.package);
        let fix = text!("fix-replace", profile = profile.name);
        return Some(Check::problem(Link::Profile, summary, fix));
    }
    let (plugin, source) = profile.missing_source(&manifest).filter(|(name, _)| name != NAME)?;
    Some(Check::warning(
        Link::Profile,
        text!("profile-source-gone", plugin),
        text!("fix-source", source),
    ))
}

/// Has DSH put the profile's configuration together, which it refuses to do for `desktop`.
fn dsh_complaint(dsh: &Dsh, profile: &Profile, observer: &dyn Observer) -> Option<Check> {
    let mut command = dsh.command(&profile.home).ok().filter(|_| profile.name != DESKTOP)?;
    command.args(["--profile", &profile.name, "--dump-config"]);
    // Its standard output is the configuration, secrets included.
    let cause = match runtime::block_on(process::run(command, TREE, DUMP_PATIENCE, |_, _| {
        observer.cancelled()
    })) {
        Ok(finished) if finished.succeeded() => return None,
        Ok(finished) => Text::verbatim(pnpm::cause("", &without_source_lines(&finished.stderr))),
        Err(error) => error.text(),
    };
    Some(
        Check::problem(Link::Profile, text!("profile-unloadable"), text!("fix-profile"))
            .with_detail(cause),
    )
}

/// Before an uncaught error, Node prints the line that threw it.
fn without_source_lines(stderr: &str) -> String {
    stderr.split_once("^\n").map_or(stderr, |(_, error)| error).to_owned()
}

fn missing_or_changed(files: &[String]) -> Text {
    text!("files-damaged", count = files.len(), file = files[0])
}
