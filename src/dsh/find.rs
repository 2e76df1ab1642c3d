//! Which DSH serves a profile, and which home it uses.

use std::env;
use std::path::{Path, PathBuf};

use super::app::{self, App, Layout};
use super::profile::DESKTOP;
use super::{Dsh, places, process};
use crate::error::{Error, Exit, IoContext, Result};

/// The DSH for `profile`: `chosen` (`--dsh`), else `remembered` from a receipt, else a search.
pub fn dsh(profile: &str, chosen: Option<&Path>, remembered: Option<&Path>) -> Result<Dsh> {
    if let Some(path) = chosen {
        let dsh = at(path)?;
        if profile == DESKTOP && dsh.app.is_none() {
            let message = format!(
                "`{}` is a standalone `dsh`, and only the App may change profile `desktop`",
                path.display()
            );
            return Err(Error::new(Exit::NoDsh, message)
                .hint("give `--dsh` the App's folder, or use `--profile web`"));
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
    Dsh::from_app(self::app(None).ok_or_else(|| not_found(false))?)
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
        Ok(rest) => dirs::home_dir().map(|home| home.join(rest)).ok_or_else(|| {
            Error::new(Exit::Usage, "this user has no home folder").hint("pass `--dsh-home DIR`")
        })?,
        Err(_) => value.to_owned(),
    };
    Ok(std::path::absolute(&expanded).at("resolve", &expanded)?.components().collect())
}

fn at(path: &Path) -> Result<Dsh> {
    let command = which::which(path).ok();
    let path = command.as_deref().unwrap_or(path);
    if let Some(app) = App::at(path) {
        return Dsh::from_app(app);
    }
    if app::is_unrelated(path) {
        return Err(Error::new(Exit::NoDsh, unrelated(path)).hint(INSTALL_APP));
    }
    match &command {
        Some(command) => Ok(Dsh::standalone(std::path::absolute(command).at("resolve", command)?)),
        None => {
            let what = if path.exists() {
                "is neither the DeepSeek Harness App nor a `dsh` command"
            } else {
                "does not exist"
            };
            Err(Error::new(Exit::NoDsh, format!("`{}` {what}", path.display()))
                .hint("give `--dsh` the App's folder, or the `dsh` executable"))
        }
    }
}

const INSTALL_APP: &str = "install the DeepSeek Harness App, or point to it with `--dsh PATH`";

fn unrelated(path: &Path) -> String {
    let (path, name) = (path.display(), app::UNRELATED_NAME);
    format!("`{path}` is the community's \"{name}\", another product that is not supported")
}

fn not_found(needs_app: bool) -> Error {
    let folders = places::usual(app::NAME).into_iter().map(|it| format!("`{}`", it.display()));
    let others = places::WIDER_SEARCH.iter().chain(&["PATH"]).map(ToString::to_string);
    let looked = folders.chain(others).collect::<Vec<_>>().join(", ");
    let what = if needs_app { "no DeepSeek Harness App" } else { "no `dsh` command and no App" };
    let mut message = format!("found {what}; looked in {looked}");
    if let Some(path) = places::usual(app::UNRELATED_NAME).iter().find(|it| app::is_unrelated(it)) {
        message = format!("{message}. {}", unrelated(path));
    }
    let hint = if needs_app {
        format!("{INSTALL_APP}; for a standalone `dsh`, use `--profile web`")
    } else {
        "install DeepSeek Harness, or point to it with `--dsh PATH`".to_owned()
    };
    Error::new(Exit::NoDsh, message).hint(hint)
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
