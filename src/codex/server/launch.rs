//! Which Codex to start, and with what environment.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;

use super::{home, network};
use crate::config::settings::Settings;
use crate::error::{Error, Result};
use crate::store::accounts::Accounts;
use crate::store::paths::Store;
use crate::sys::process;
use crate::sys::process::{End, Finished, TREE};

/// Everything that is fixed for the life of a Codex process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    pub program: PathBuf,
    pub env: BTreeMap<String, String>,
    /// The names in `env` that only pass the system's proxy on.
    pub from_system: Vec<String>,
    /// `KEY=TOML` pairs that outrank the user's `config.toml`.
    pub overrides: Vec<String>,
    /// For the app-server only: `codex debug models` refuses a name that it does not know.
    pub disabled_features: Vec<String>,
    /// From `login::identify`, for a process that outlives one command.
    pub login: Option<String>,
    pub handshake_timeout: Duration,
    pub dispose_grace: Duration,
}

impl Launch {
    /// `installed` is the Codex that the installer chose; the setting `command` outranks it.
    pub fn new(store: &Store, installed: &Path, settings: &Settings) -> Result<Self> {
        let program = match &settings.command {
            Some(command) => find_command(command)?,
            None => installed.to_owned(),
        };
        let mut env = settings.env.clone();
        if let Some(proxy) = &settings.proxy {
            network::add_proxy(&mut env, proxy);
        }
        let users_home = home_by(&env);
        let system = network::of_system_proxy(&env, &users_home, &Matcher::from_system());
        env.extend(system.clone());
        if let Some(name) = &settings.account
            && let Some(own) = Accounts::read(store)?.find(Some(name))?.home(store)
        {
            home::mirror(&users_home, &own)?;
            env.insert("CODEX_HOME".into(), own.to_string_lossy().into());
        }
        let method = settings.login.method.map(|it| serde_json::json!(it));
        let chosen = [
            ("model_provider", settings.model_provider.as_deref()),
            ("forced_login_method", method.as_ref().and_then(|it| it.as_str())),
            ("forced_chatgpt_workspace_id", settings.login.workspace.as_deref()),
        ];
        Ok(Self {
            program,
            env,
            from_system: system.into_keys().collect(),
            overrides: chosen
                .into_iter()
                .filter_map(|(key, text)| Some(text_override(key, text?)))
                .collect(),
            disabled_features: settings.disabled_features.clone(),
            login: None,
            handshake_timeout: settings.handshake_timeout(),
            dispose_grace: settings.dispose_grace(),
        })
    }

    /// Codex's home folder.
    pub fn home(&self) -> PathBuf {
        home_by(&self.env)
    }

    /// A variable of Codex's environment, unless it is empty.
    pub fn variable(&self, name: &str) -> Option<String> {
        network::variable(&self.env, name)
    }

    /// Where Codex keeps a login, unless it uses the system's keyring. Never open it.
    pub fn login_file(&self) -> PathBuf {
        self.home().join("auth.json")
    }

    #[must_use]
    pub fn with_overrides(&self, more: &[String]) -> Self {
        Self { overrides: [&self.overrides, more].concat(), ..self.clone() }
    }

    /// Runs a short command of Codex to its end.
    pub async fn output(&self, arguments: &[&str], cwd: &Path) -> Result<Finished> {
        let running =
            process::run(self.command(arguments, cwd), TREE, self.handshake_timeout, |_, _| false);
        let finished =
            running.await.map_err(|error| Error::CodexNotStarted { cause: error.text() })?;
        match finished.end {
            End::Exited(Some(_)) => Ok(finished),
            End::Exited(None) => Err(Error::CodexExited { said: None }),
            End::TimedOut | End::Stopped => {
                Err(Error::CodexTimedOut { request: arguments.join(" ") })
            }
        }
    }

    pub fn command(&self, arguments: &[&str], cwd: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).args(self.overrides.iter().flat_map(|pair| ["-c", pair]));
        // The Desktop App sets this for its host; inherited, it breaks any Electron program.
        command.env_remove("ELECTRON_RUN_AS_NODE").envs(&self.env).current_dir(cwd);
        command
    }
}

fn home_by(env: &BTreeMap<String, String>) -> PathBuf {
    let chosen = network::variable(env, "CODEX_HOME").map(PathBuf::from);
    chosen.unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(".codex"))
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
    which::which_in(wanted, env::join_paths(folders).ok(), &home)
        .map_err(|_| Error::NoSuchCommand { command: command.into() })
}
