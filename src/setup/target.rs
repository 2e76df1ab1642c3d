//! Which profiles a request is about, and the DSH that serves each.

use std::path::{Path, PathBuf};

use super::{Observer, Request};
use crate::dsh::app::App;
use crate::dsh::pnpm::Plugins;
use crate::dsh::profile::{self, DESKTOP, Profile, WEB};
use crate::dsh::{Dsh, find};
use crate::error::{Error, Exit, Result};
use crate::store::Store;
use crate::store::receipt::Receipt;

#[derive(Debug, Clone)]
pub struct Target {
    pub profile: Profile,
    pub dsh: Dsh,
    /// The shell's `DSH_HOME`, when the App does not see it.
    pub ignored_home: Option<PathBuf>,
}

impl Target {
    pub fn all(request: &Request, receipts: &[Receipt]) -> Result<Vec<Self>> {
        names(request, receipts)?.iter().map(|name| Self::find(name, request, receipts)).collect()
    }

    pub fn find(name: &str, request: &Request, receipts: &[Receipt]) -> Result<Self> {
        let shell_home = find::home(request.dsh_home.as_deref())?;
        let dsh = find::dsh(name, request.dsh.as_deref(), remembered(name, &shell_home, receipts))?;
        let home = match &dsh.app {
            Some(app) if name == DESKTOP => find::home_of_app(app, request.dsh_home.as_deref())?,
            _ => shell_home.clone(),
        };
        let ignored_home = (home != shell_home).then_some(shell_home);
        Ok(Self { profile: Profile { home, name: name.to_owned() }, dsh, ignored_home })
    }

    /// Gives `work` this DSH's plugin command, reporting to `observer`.
    pub fn with_plugins<T>(&self, observer: &dyn Observer, work: impl FnOnce(&Plugins) -> T) -> T {
        work(&Plugins {
            dsh: &self.dsh,
            cancelled: &|| observer.cancelled(),
            log: &|text| observer.detail(text),
        })
    }
}

/// The profiles asked for, each once; by default `desktop` when the App is found, else `web`.
pub fn names(request: &Request, receipts: &[Receipt]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in &request.profiles {
        let name = profile::parse_name(name).map_err(|rule| {
            Error::new(Exit::Usage, format!("`{name}` is not a profile's name")).hint(rule)
        })?;
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if names.is_empty() {
        let home = find::home(request.dsh_home.as_deref())?;
        let app = match &request.dsh {
            Some(path) => App::at(&which::which(path).unwrap_or_else(|_| path.clone())),
            None => find::app(remembered(DESKTOP, &home, receipts)),
        };
        names.push(if app.is_some() { DESKTOP } else { WEB }.to_owned());
    }
    Ok(names)
}

fn remembered<'a>(name: &str, home: &Path, receipts: &'a [Receipt]) -> Option<&'a Path> {
    let same_name = receipts.iter().filter(|receipt| receipt.profile == name);
    same_name.max_by_key(|receipt| receipt.dsh_home == home).map(|receipt| &*receipt.dsh)
}

/// What root or SYSTEM wrote into a user's profile, that user's DSH could never change again.
pub fn refuse_acting_for_another(store: &Store, profile: &Profile) -> Result<()> {
    let Some(account) = privileged_account(&[&profile.dir(), store.root()]) else { return Ok(()) };
    let message = format!("{account} must not change `{}` for its user", profile.dir().display());
    Err(Error::new(Exit::Usage, message).hint(
        "run this as the user of DSH, without `sudo`; to set up every user, deploy the MSI or the pkg",
    ))
}

/// Root may work in its own home, as it does in a container.
#[cfg(unix)]
fn privileged_account(paths: &[&Path]) -> Option<&'static str> {
    use std::os::unix::fs::MetadataExt;
    let is_anothers = |path: &&Path| {
        let nearest = path.ancestors().find_map(|folder| folder.metadata().ok());
        nearest.is_some_and(|folder| folder.uid() != 0)
    };
    (is_system_account() && paths.iter().any(is_anothers)).then_some("root")
}

#[cfg(windows)]
fn privileged_account(_paths: &[&Path]) -> Option<&'static str> {
    is_system_account().then_some("SYSTEM")
}

/// Whether this process runs as root or SYSTEM.
pub fn is_system_account() -> bool {
    #[cfg(unix)]
    // SAFETY: `geteuid` has no preconditions.
    return unsafe { libc::geteuid() } == 0;
    #[cfg(windows)]
    return dirs::home_dir().is_some_and(|home| {
        home.file_name().is_some_and(|name| name.eq_ignore_ascii_case("systemprofile"))
    });
}
