//! Which Codex to start, and with what environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;
use std::{env, io};

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};

use super::app_server::ServerError;
use crate::error::{Error, Exit, Result};
use crate::store::settings::Settings;

/// Everything that is fixed for the life of a Codex process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    pub program: PathBuf,
    pub env: BTreeMap<String, String>,
    /// `KEY=TOML` pairs that outrank the user's `config.toml`.
    pub overrides: Vec<String>,
    /// For the app-server only: `codex debug models` refuses a name that it does not know.
    pub disabled_features: Vec<String>,
    /// From [`super::login::identify`], for a process that outlives one command.
    pub login: Option<String>,
    pub handshake_timeout: Duration,
    pub dispose_grace: Duration,
}

impl Launch {
    /// `installed` is the Codex that the installer chose; the setting `command` outranks it.
    pub fn new(installed: &Path, settings: &Settings) -> Result<Self> {
        let program = match &settings.command {
            Some(command) => find_command(command)?,
            None => installed.to_owned(),
        };
        let mut env = settings.env.clone();
        if let Some(proxy) = &settings.proxy {
            add_proxy(&mut env, proxy);
        }
        let provider = settings.model_provider.iter().map(|id| text_override("model_provider", id));
        Ok(Self {
            program,
            env,
            overrides: provider.collect(),
            disabled_features: settings.disabled_features.clone(),
            login: None,
            handshake_timeout: settings.handshake_timeout(),
            dispose_grace: settings.dispose_grace(),
        })
    }

    /// Codex's home folder.
    pub fn home(&self) -> PathBuf {
        let chosen = self.variable("CODEX_HOME").map(PathBuf::from);
        chosen.unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(".codex"))
    }

    /// A variable of Codex's environment, unless it is empty.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned().or_else(|| env::var(name).ok()).filter(|it| !it.is_empty())
    }

    /// Runs a short command of Codex to its end.
    pub async fn output(&self, arguments: &[&str], cwd: &Path) -> Result<Output, ServerError> {
        let failed = |error| ServerError::Start(format!("`{}`: {error}", self.program.display()));
        let child = self.spawn(arguments, cwd).map_err(failed)?;
        tokio::time::timeout(self.handshake_timeout, Box::into_pin(child.wait_with_output()))
            .await
            .map_err(|_| ServerError::TimedOut(arguments.join(" ")))?
            .map_err(failed)
    }

    /// Starts Codex with piped stdio and no window, at the head of a process tree of its own.
    pub fn spawn(&self, arguments: &[&str], cwd: &Path) -> io::Result<Box<dyn ChildWrapper>> {
        let mut command = CommandWrap::with_new(&self.program, |command| {
            command.args(arguments);
            for pair in &self.overrides {
                command.args(["-c", pair]);
            }
            // The Desktop App sets this for its host; inherited, it breaks any Electron program.
            command.env_remove("ELECTRON_RUN_AS_NODE").envs(&self.env).current_dir(cwd);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            command.wrap(process_wrap::tokio::CreationFlags(CREATE_NO_WINDOW));
            command.wrap(process_wrap::tokio::JobObject);
        }
        command.wrap(KillOnDrop).spawn()
    }
}

/// For `-c`, since `--disable` ends Codex when it does not know the name.
pub fn feature_off(name: &str) -> String {
    format!("features.{name}=false")
}

pub fn text_override(key: &str, text: &str) -> String {
    format!("{key}={}", toml::Value::from(text))
}

/// Our own overrides as one table, in the shape that `config/read` gives.
pub fn table_of(overrides: &[&str]) -> serde_json::Value {
    toml::from_str(&overrides.join("\n")).expect("our overrides are TOML")
}

fn add_proxy(env: &mut BTreeMap<String, String>, proxy: &str) {
    let names = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];
    for name in names.into_iter().flat_map(|name| [name.to_owned(), name.to_lowercase()]) {
        env.insert(name, proxy.to_owned());
    }
    let is_set = |name| env.contains_key(name) || env::var_os(name).is_some();
    if !is_set("NO_PROXY") && !is_set("no_proxy") {
        env.insert("NO_PROXY".into(), "localhost,127.0.0.1,::1".into());
    }
}

/// An App started from the Dock or the Start menu has a short PATH, hence the usual folders.
fn find_command(command: &str) -> Result<PathBuf> {
    let home = dirs::home_dir().unwrap_or_default();
    let usual = [".local/bin", ".npm-global/bin", ".volta/bin", ".bun/bin", "AppData/Roaming/npm"]
        .map(|folder| home.join(folder))
        .into_iter()
        .chain(["/opt/homebrew/bin", "/usr/local/bin"].map(PathBuf::from));
    let path = env::var_os("PATH").unwrap_or_default();
    // A relative entry would let the project that DSH was started in supply the program.
    let folders = env::split_paths(&path).chain(usual).filter(|folder| folder.is_absolute());
    let wanted = command.strip_prefix("~/").map_or_else(|| command.into(), |rest| home.join(rest));
    which::which_in(wanted, env::join_paths(folders).ok(), &home).map_err(|_| {
        Error::new(Exit::Usage, format!("bad setting `command`: found no program `{command}`"))
            .hint("give the full path of Codex, or remove the setting to use the pinned one")
    })
}
