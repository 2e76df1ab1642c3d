//! The DeepSeek Harness App on disk. Either layout is recognised on any OS, by its files alone.

use std::path::{Path, PathBuf};

use fs_err::File;
use semver::Version;
use serde::Deserialize;
use serde_json::Value;

use super::asar::Archive;
use crate::error::{Error, Place, Result};
use crate::sys::files;

pub const NAME: &str = "DeepSeek Harness";

/// Another product, which also calls its profile `desktop`.
pub const UNRELATED_NAME: &str = "DSH Desktop";

/// The first App with a command line for plugins.
const OLDEST: &str = "0.2.0-rc.2";
const HOST_CLI: &str = "dsh/node_modules/@deepseek-ai/dsh-desktop-host/lib/cli.js";

/// From the App's root to its deepest entry point, `Contents/Resources/runtime/cli/bin/dsh`.
const DEPTH: usize = 7;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Mac,
    Windows,
}

#[derive(Debug, Clone)]
pub struct App {
    pub root: PathBuf,
    pub layout: Layout,
}

impl App {
    /// The App that `path` names: its folder, its executable or its `dsh` launcher.
    pub fn at(path: &Path) -> Option<Self> {
        enclosing(path, NAME)
            .map(|(root, layout)| Self { root, layout })
            .filter(|app| app.resources().is_dir())
    }

    pub fn executable(&self) -> PathBuf {
        executable(&self.root, self.layout, NAME)
    }

    /// The App's version, if it is one that we can install into.
    pub fn supported_version(&self) -> Result<Version> {
        let app = || Place::from(&self.root);
        let version = self.version().ok_or_else(|| Error::AppVersionUnknown { app: app() })?;
        if version < Version::parse(OLDEST).expect("a valid version") {
            return Err(Error::AppTooOld {
                app: app(),
                version: version.to_string(),
                oldest: OLDEST.into(),
            });
        }
        Ok(version)
    }

    /// The host CLI's script. Only the App's own executable can open this path.
    pub fn host_cli(&self) -> Result<PathBuf> {
        let path = self.resources().join("app.asar");

        let archive = File::open(&path).and_then(Archive::open).map_err(|error| {
            Error::AppUnreadable { archive: (&path).into(), said: error.to_string() }
        })?;
        let script = Some(HOST_CLI.to_owned())
            .filter(|script| archive.contains(script))
            .or_else(|| archive.find(is_host_cli))
            .ok_or_else(|| Error::NoHostCli { archive: (&path).into() })?;
        Ok(script.split('/').fold(path, |path, name| path.join(name)))
    }

    /// Windows refuses to open a running program for writing.
    #[cfg(windows)]
    pub fn is_running(&self) -> bool {
        const SHARING_VIOLATION: i32 = 32;
        let opened = std::fs::File::options().write(true).open(self.executable());
        opened.is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
    }

    /// Electron keeps a link that reads `HOST-PID` while it runs, and after a crash.
    #[cfg(unix)]
    pub fn is_running(&self) -> bool {
        let holder = || {
            let link = dirs::config_dir()?.join("@deepseek-ai/dsh-desktop/SingletonLock");
            fs_err::read_link(link).ok()?.to_str()?.rsplit('-').next()?.parse().ok()
        };
        holder().is_some_and(crate::sys::process::is_alive)
    }

    fn resources(&self) -> PathBuf {
        match self.layout {
            Layout::Mac => self.root.join("Contents").join("Resources"),
            Layout::Windows => self.root.join("resources"),
        }
    }

    /// Cheapest source first. Upstream calls the first one legacy, and old Apps have only the last.
    fn version(&self) -> Option<Version> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Version,
        }
        #[derive(Deserialize)]
        struct Runtime {
            release: Versioned,
        }
        let plain = || {
            let runtime: Value =
                files::read_json(&self.resources().join("runtime/primary-runtime/runtime.json"))?;
            runtime["desktopVersion"].as_str()?.parse().ok()
        };
        plain().or_else(|| {
            let file = File::open(self.resources().join("app.asar"));
            let mut archive = file.and_then(Archive::open).ok()?;
            let runtime = archive.read_json::<Runtime>("dsh/desktop-runtime.json");
            let release =
                runtime.map(|it| it.release).or_else(|| archive.read_json("package.json"));
            release.map(|it| it.version)
        })
    }
}

pub fn is_unrelated(path: &Path) -> bool {
    enclosing(path, UNRELATED_NAME).is_some()
}

fn enclosing(path: &Path, name: &str) -> Option<(PathBuf, Layout)> {
    let path = dunce::canonicalize(path).ok()?;
    path.ancestors().take(DEPTH).find_map(|root| {
        let mut layouts = [Layout::Mac, Layout::Windows].into_iter();
        Some((root.to_owned(), layouts.find(|&layout| executable(root, layout, name).is_file())?))
    })
}

fn executable(root: &Path, layout: Layout, name: &str) -> PathBuf {
    match layout {
        Layout::Mac => root.join("Contents").join("MacOS").join(name),
        Layout::Windows => root.join(format!("{name}.exe")),
    }
}

fn is_host_cli(path: &str) -> bool {
    let in_package = path.rsplit_once("desktop-host/").map(|(_, rest)| rest);
    in_package.is_some_and(|rest| {
        !rest.contains("node_modules/")
            && matches!(rest.rsplit('/').next(), Some("cli.js" | "cli.mjs" | "cli.cjs"))
    })
}

#[cfg(test)]
mod tests {
    use super::super::asar::tests::pack;
    use super::*;

    fn app_with(files: &[(&str, &str)]) -> (tempfile::TempDir, App) {
        let folder = tempfile::tempdir().unwrap();
        fs_err::create_dir(folder.path().join("resources")).unwrap();
        fs_err::write(folder.path().join("DeepSeek Harness.exe"), "").unwrap();
        fs_err::write(folder.path().join("resources/app.asar"), pack(files)).unwrap();
        let app = App::at(&folder.path().join("DeepSeek Harness.exe")).unwrap();
        (folder, app)
    }

    #[test]
    fn the_runtime_s_version_outranks_the_shell_s() {
        let (_folder, app) = app_with(&[
            ("package.json", r#"{"version":"0.1.0"}"#),
            ("dsh/desktop-runtime.json", r#"{"files":[],"release":{"version":"0.2.0-rc.2"}}"#),
        ]);
        assert_eq!(app.supported_version().unwrap().to_string(), "0.2.0-rc.2");
    }

    #[test]
    fn an_older_app_is_refused() {
        let (_folder, app) = app_with(&[("package.json", r#"{"version":"0.2.0-rc.1"}"#)]);
        let error = app.supported_version().unwrap_err();
        assert!(matches!(error, Error::AppTooOld { .. }));
        assert!(error.to_string().contains("0.2.0-rc.1") && error.to_string().contains("too old"));
    }

    #[test]
    fn a_moved_host_cli_is_found_and_no_other_package_s_is_taken() {
        let (_folder, app) = app_with(&[
            ("other/cli.js", ""),
            ("dsh-desktop-host/node_modules/x/cli.js", ""),
            ("new/place/of/dsh-desktop-host/dist/cli.mjs", ""),
        ]);
        assert!(app.host_cli().unwrap().ends_with("dsh-desktop-host/dist/cli.mjs"));
        let (_folder, app) = app_with(&[("other/cli.js", "")]);
        assert_eq!(app.host_cli().unwrap_err().id(), "no-host-cli");
    }
}
