//! One installation of DSH.

use std::path::{Path, PathBuf};
use std::process::Command;

use semver::Version;

use super::app::App;
use super::standalone;
use crate::error::Result;

/// One installation of DSH: the App, or a standalone `dsh` command.
#[derive(Debug, Clone)]
pub struct Dsh {
    /// The App's folder, or the command's file.
    pub location: PathBuf,
    /// Read from its files. Unknown for a command behind a version manager's shim.
    pub version: Option<Version>,
    pub app: Option<App>,
}

impl Dsh {
    pub fn from_app(app: App) -> Result<Self> {
        let version = Some(app.supported_version()?);
        Ok(Self { location: app.root.clone(), version, app: Some(app) })
    }

    pub fn standalone(command: PathBuf) -> Self {
        Self { version: standalone::version(&command), location: command, app: None }
    }

    /// Early hosts do not boot with a selected bundle half written, and their plugin command
    /// switches every installed bundle back on.
    pub fn is_early(&self) -> bool {
        let first_tolerant = Version::parse("0.1.7-rc.2").expect("a valid version");
        self.version.as_ref().is_none_or(|version| *version < first_tolerant)
    }

    /// Whether the user must set `DSH_HOME` before this DSH starts at all.
    pub fn lacks_home_variable(&self) -> bool {
        std::env::var_os("DSH_HOME").is_none()
            && self.app.is_none()
            && standalone::needs_home_variable(&self.location)
    }

    /// DSH's command line, working in `home`.
    pub fn command(&self, home: &Path) -> Result<Command> {
        let mut command = match &self.app {
            Some(app) => {
                let mut command = Command::new(app.executable());
                command.env("ELECTRON_RUN_AS_NODE", "1");
                command.arg("--expose-internals").arg(app.host_cli()?);
                command
            }
            None => Command::new(&self.location),
        };
        command.env("DSH_HOME", home);
        Ok(command)
    }
}
