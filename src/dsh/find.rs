//! Which DSH serves a profile, and which home it uses.

use std::env;
use std::path::{Path, PathBuf};

use super::app::{App, Layout};
use super::installation::Dsh;
use super::profile::DESKTOP;
use super::{app, places, standalone};
use crate::error::{Error, Result};
use crate::sys::process;
use crate::text::{Text, text};

/// The DSH for `profile`: `chosen` (`--dsh`), else `remembered` from a receipt, else a search.
pub fn dsh(profile: &str, chosen: Option<&Path>, remembered: Option<&Path>) -> Result<Dsh> {
    if let Some(path) = chosen {
        let dsh = at(path)?;
        if profile == DESKTOP && dsh.app.is_none() {
            return Err(Error::DesktopNeedsApp { path: path.into() });
        }
        return Ok(dsh);
    }
    if profile == DESKTOP {
        return Dsh::from_app(self::app(remembered).ok_or_else(|| not_found(true))?);
    }
    if let Some(dsh) = which::which("dsh").ok().or(remembered.map(Path::to_owned)).map(|it| at(&it))
        && dsh.is_ok()
    {
        return dsh;
    }
    match self::app(None) {
        Some(app) => Dsh::from_app(app),
        None => standalone::off_the_path().map(Dsh::standalone).ok_or_else(|| not_found(false)),
    }
}

/// The installed App, whatever its version.
pub fn app(remembered: Option<&Path>) -> Option<App> {
    let launcher = std::iter::once_with(|| which::which("dsh").ok()).flatten();
    let mut places =
        remembered.map(Path::to_owned).into_iter().chain(places::candidates()).chain(launcher);
    places.find_map(|path| App::at(&path))
}

/// DSH's home as the user's shell sees it: `chosen` (`--dsh-home`), `DSH_HOME`, or `~/.dsh`.
pub fn home(chosen: Option<&Path>) -> Result<PathBuf> {
    let variable = env::var_os("DSH_HOME").map(PathBuf::from);
    resolve_home(chosen.or(variable.as_deref()))
}

/// The home that the App uses. On macOS it takes `DSH_HOME` from launchd and never from a shell.
pub fn home_of_app(app: &App, chosen: Option<&Path>) -> Result<PathBuf> {
    if chosen.is_some() || app.layout != Layout::Mac || env::var_os("DSH_HOME").is_none() {
        return home(chosen);
    }
    let from_launchd = cfg!(target_os = "macos")
        .then(|| process::ask("/bin/launchctl", &["getenv", "DSH_HOME"]))
        .flatten();
    resolve_home(from_launchd.as_deref().map(Path::new))
}

fn resolve_home(value: Option<&Path>) -> Result<PathBuf> {
    let value = value.filter(|path| !path.to_string_lossy().trim().is_empty());
    let value = value.unwrap_or(Path::new("~/.dsh"));
    let expanded = match value.strip_prefix("~") {
        Ok(rest) => dirs::home_dir().map(|home| home.join(rest)).ok_or_else(|| Error::NoHome)?,
        Err(_) => value.to_owned(),
    };
    Ok(std::path::absolute(&expanded)?.components().collect())
}

fn at(path: &Path) -> Result<Dsh> {
    let command = which::which(path).ok();
    let path = command.as_deref().unwrap_or(path);
    if let Some(app) = App::at(path) {
        return Dsh::from_app(app);
    }
    if app::is_unrelated(path) {
        return Err(Error::UnrelatedApp { path: path.into() });
    }
    match &command {
        Some(command) => Ok(Dsh::standalone(std::path::absolute(command)?)),
        None if path.exists() => Err(Error::NotDsh { path: path.into() }),
        None => Err(Error::DshMissing { path: path.into() }),
    }
}

fn not_found(needs_app: bool) -> Error {
    let lookalike = places::usual(app::UNRELATED_NAME).into_iter().find(|it| app::is_unrelated(it));
    if needs_app && lookalike.is_none() && cfg!(target_os = "linux") {
        return Error::NoAppForLinux;
    }
    let folders = places::usual(app::NAME).into_iter().filter(|_| !cfg!(target_os = "linux"));
    let folders = folders.map(|it| format!("`{}`", it.display()));
    let looked = folders
        .map(Text::verbatim)
        .chain(places::wider_search())
        .chain([Text::verbatim("PATH")])
        .chain((!needs_app).then(|| text!("places-standalone")))
        .collect();
    let unrelated = lookalike.map_or(Text::verbatim(""), |path| {
        text!("next-sentence", sentence = Error::UnrelatedApp { path: path.into() })
    });
    if needs_app { Error::NoApp { looked, unrelated } } else { Error::NoDsh { looked, unrelated } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_is_resolved_as_dsh_resolves_it() {
        let user = dirs::home_dir().unwrap();
        let resolve = |value: &str| resolve_home(Some(Path::new(value))).unwrap();
        assert_eq!(resolve("  "), user.join(".dsh"));
        assert_eq!(resolve("~/work/"), user.join("work"));
        assert_eq!(resolve("./a"), env::current_dir().unwrap().join("a"));
    }
}
