//! The administrator's policy: one TOML file that outranks every flag and setting.
//!
//! Its place cannot be changed by a flag or a variable. A second file, given with `--policy`,
//! only decides what the machine's own leaves open.

use std::io::{
    Read, {self},
};
use std::path::{Path, PathBuf};

use fs_err as fs;
use fs_err::File;
use serde::Deserialize;
use serde_json::Value;

use super::layer::Layer;
use super::settings::UpdateMode;
use super::{layer, ownership};
use crate::error::{Error, Result};
use crate::net::address;
use crate::net::address::Proxy;
use crate::net::integrity::Integrity;
use crate::store::machine;
use crate::store::paths::Store;
use crate::sys::files;
use crate::text::{Text, text};

const FILE_NAME: &str = "policy.toml";
const FORMAT: u32 = 1;
const LARGEST_FILE: u64 = 1 << 20;

/// What is `None` or absent is left to the user.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Policy {
    format: Option<u32>,
    pub profiles: Option<Vec<String>>,
    pub codex_version: Option<String>,
    pub codex_sha512: Option<String>,
    pub registry: Option<String>,
    pub offline: Option<PathBuf>,
    pub proxy: Option<String>,
    pub update: UpdatePolicy,
    /// The locked settings, with those that the keys above imply. `null` locks the default.
    pub settings: Layer,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UpdatePolicy {
    pub mode: Option<UpdateMode>,
    pub url: Option<String>,
}

impl Policy {
    /// The machine's policy, over the file `extra`.
    pub fn load(extra: Option<&Path>) -> Result<Self> {
        let path = machine_path();
        let machine =
            if fs::exists(&path).map_err(|error| ask_administrator(unreadable(&path, error)))? {
                ownership::check(&path)?;
                read(&path).map_err(ask_administrator)?
            } else {
                Self::default()
            };
        Ok(machine.over(extra.map(read).transpose()?.unwrap_or_default()))
    }

    /// As `load`, but without `extra` the file of an earlier `--policy` still applies.
    pub fn of(store: &Store, extra: Option<&Path>) -> Result<Self> {
        let remembered = store.root().join(FILE_NAME);
        Self::load(extra.or_else(|| remembered.exists().then_some(&remembered)))
    }

    fn over(mut self, weaker: Self) -> Self {
        // These go in pairs, or the weaker file could get round the stronger one's choice.
        if self.codex_version.is_none() {
            (self.codex_version, self.codex_sha512) = (weaker.codex_version, weaker.codex_sha512);
        }
        if self.registry.is_none() && self.offline.is_none() {
            (self.registry, self.offline) = (weaker.registry, weaker.offline);
        }
        self.profiles = self.profiles.or(weaker.profiles);
        self.proxy = self.proxy.or(weaker.proxy);
        self.update.mode = self.update.mode.or(weaker.update.mode);
        self.update.url = self.update.url.or(weaker.update.url);
        let stronger = std::mem::replace(&mut self.settings, weaker.settings);
        layer::merge(&mut self.settings, &stronger);
        // A merge takes a `null` away.
        self.lock_implied_settings();
        self
    }

    /// Gives the key at fault with the reason.
    fn check(&self) -> Result<(), (&'static str, Text)> {
        let require =
            |key, holds: bool, expected| if holds { Ok(()) } else { Err((key, expected)) };
        let is_address = |text: &String| address::parse_address(Text::verbatim(""), text).is_ok();
        let is_name = |name: &String| {
            !name.trim().is_empty() && !name.starts_with(['.', '-']) && !name.contains(['/', '\\'])
        };
        let version = self.codex_version.as_deref();
        let hash = self.codex_sha512.as_deref();
        require(
            "format",
            self.format.is_none_or(|format| format == FORMAT),
            text!("expected-format"),
        )?;
        require(
            "profiles",
            self.profiles.iter().all(|names| !names.is_empty() && names.iter().all(is_name)),
            text!("expected-profiles"),
        )?;
        require(
            "codexVersion",
            version.is_none_or(|text| semver::Version::parse(text.trim_start_matches('v')).is_ok()),
            text!("expected-version"),
        )?;
        require("codexSha512", hash.is_none() || version.is_some(), text!("expected-version-too"))?;
        require(
            "codexSha512",
            hash.is_none_or(|text| text.parse::<Integrity>().is_ok()),
            text!("expected-hash"),
        )?;
        require("registry", self.registry.iter().all(is_address), text!("expected-address"))?;
        require("update.url", self.update.url.iter().all(is_address), text!("expected-address"))?;
        // In double quotes, TOML reads the `\t` of `C:\tools` as a tab.
        require(
            "offline",
            self.offline.iter().all(|path| {
                !path.as_os_str().is_empty() && !path.to_string_lossy().contains(char::is_control)
            }),
            text!("expected-path"),
        )?;
        require(
            "settings.proxy",
            !self.settings.contains_key("proxy"),
            text!("expected-top-proxy"),
        )?;
        require(
            "settings.update",
            !self.settings.contains_key("update"),
            text!("expected-update-mode"),
        )
    }

    fn lock_implied_settings(&mut self) {
        if let Some(proxy) = &mut self.proxy {
            *proxy = proxy.parse::<Proxy>().map_or(proxy.clone(), |it| it.address());
            self.settings.insert("proxy".into(), proxy.as_str().into());
        }
        if let Some(mode) = self.update.mode {
            self.settings.insert("update".into(), serde_json::json!(mode));
        }
        if self.codex_version.is_some() {
            self.settings.entry("command").or_insert(Value::Null);
        }
    }
}

pub fn machine_path() -> PathBuf {
    // Not ProgramData on Windows: any user can create a folder there.
    let folder = if cfg!(windows) { machine::folder() } else { "/etc/dsh-codex-setup".into() };
    folder.join(FILE_NAME)
}

/// Reads and validates one file, whoever owns it.
pub fn read(path: &Path) -> Result<Policy> {
    parse(&read_text(path)?, path)
}

/// `path` names the text in errors, and its folder is where a relative `offline` starts.
pub fn parse(text: &str, path: &Path) -> Result<Policy> {
    // toml's own rendering quotes the line, which may hold a proxy's password.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        Error::PolicyNotToml { file: path.into(), line: line as u64, said: error.message().into() }
    })?;
    let bad_key =
        |key: &str, cause| Error::BadPolicyKey { file: path.into(), key: key.into(), cause };
    let mut policy: Policy = serde_path_to_error::deserialize(table).map_err(|error| {
        bad_key(&error.path().to_string(), layer::expectation(error.inner().message()))
    })?;
    policy.check().map_err(|(key, cause)| bad_key(key, cause))?;
    policy.lock_implied_settings();
    layer::validate(text!("origin-policy-file", file = path), &policy.settings)?;
    if let (Some(kit), Some(folder)) = (&mut policy.offline, path.parent()) {
        *kit = std::path::absolute(folder.join(&kit))?;
    }
    Ok(policy)
}

/// Keeps a copy of a `--policy` file in the store, where the sidecar and later runs find it.
pub fn remember(store: &Store, path: &Path) -> Result<()> {
    files::write_atomic(&store.root().join(FILE_NAME), portable(path)?.to_string().as_bytes())
}

/// A valid policy file's content, in a form that means the same in any folder.
pub fn portable(path: &Path) -> Result<toml::Table> {
    let text = read_text(path)?;
    let kit = parse(&text, path)?.offline;
    let mut table: toml::Table = text.parse().expect("the text has just been parsed");
    table.insert("format".into(), FORMAT.into());
    if let Some(kit) = kit {
        table.insert("offline".into(), kit.to_string_lossy().into_owned().into());
    }
    Ok(table)
}

/// Notepad and PowerShell save UTF-8, or UTF-16 with a byte order mark.
fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, error))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Error::PolicyTooLarge { file: path.into() });
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(Error::PolicyEncoding { file: path.into() });
    }
    Ok(text.into_owned())
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Error::PolicyUnreadable { file: path.into(), cause: Box::new(error.into()) }
}

fn ask_administrator(error: Error) -> Error {
    let remedy = error.hint().unwrap_or(text!("remedy-policy"));
    Error::BadMachinePolicy { cause: Box::new(error), remedy }
}

#[cfg(test)]
mod tests;
