//! The administrator's commands: `place-policy` and `status --machine`.

use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::Serialize;
use serde_json::json;
use toml::{Table, Value};

use super::exit::Exit;
use super::options::Options;
use super::output;
use crate::config::policy;
use crate::config::policy::Policy;
use crate::error::{Error, Result};
use crate::store::machine;
use crate::sys::files;
use crate::sys::release::VERSION;
use crate::text::{Text, in_english, text};

#[derive(Debug, clap::Args)]
pub struct PlacePolicy {
    #[arg(long, value_name = "FILE")]
    from: Option<String>,
    #[arg(value_name = "KEY=VALUE")]
    keys: Vec<String>,
}

/// Replaces the machine's policy, but only with a valid one.
pub fn place_policy(args: &PlacePolicy, options: &Options) -> Result<Exit> {
    // The MSI passes every property, set or not.
    let source = args.from.as_deref().filter(|path| !path.is_empty()).map(Path::new);
    let mut table = source.map(policy::portable).transpose()?.unwrap_or_default();
    args.keys.iter().try_for_each(|pair| set(&mut table, pair))?;
    if source.is_none() && table.is_empty() {
        return Err(Error::NoPolicyGiven);
    }
    let (path, text) = (policy::machine_path(), table.to_string());
    policy::parse(&text, &path)?;
    if !options.dry_run {
        write_for_everyone(&path, &text)
            .map_err(|error| Error::PolicyNotPlaced { cause: error.into() })?;
        Policy::load(None)?;
    }
    output::result(options, &json!({ "dryRun": options.dry_run, "policy": path }), || {
        vec![text!("policy-placed", path, planned = options.dry_run)]
    });
    Ok(Exit::Done)
}

fn set(table: &mut Table, pair: &str) -> Result<()> {
    // The message leaves the text out, since it may be an address with a password.
    let (key, text) = pair.split_once('=').ok_or(Error::PairWithoutValue)?;
    let value = match (key, text.trim()) {
        (_, "") => return Ok(()),
        ("profiles", names) => names.split(',').map(str::trim).collect::<Vec<_>>().into(),
        ("offline", kit) => std::path::absolute(kit)?.to_string_lossy().as_ref().into(),
        (_, text) if key.starts_with("settings.") => text.parse().unwrap_or_else(|_| text.into()),
        (_, text) => text.into(),
    };
    let mut names = key.split('.');
    let last = names.next_back().unwrap_or_default();
    let inner = names.try_fold(table, |table, name| {
        let entry = table.entry(name).or_insert_with(|| Value::Table(Table::new()));
        entry
            .as_table_mut()
            .ok_or_else(|| Error::KeyInsideValue { name: name.into(), key: key.into() })
    })?;
    inner.insert(last.to_owned(), value);
    Ok(())
}

/// Every user must be able to read the file, whatever root's umask is, from its first moment.
fn write_for_everyone(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let staged = path.with_added_extension("new");
    files::write_atomic(&staged, text.as_bytes())?;
    for (path, mode) in [(folder, 0o755), (&staged, 0o644)] {
        set_mode(path, mode)?;
    }
    files::rename(&staged, path)
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> std::io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

/// The permissions of Program Files are inherited, and are the right ones.
#[cfg(windows)]
fn set_mode(path: &Path, _: u32) -> std::io::Result<()> {
    fs::metadata(path).map(drop)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    installed: bool,
    executable: PathBuf,
    /// Known only to the machine-wide copy itself, since `status` starts no process.
    version: Option<&'static str>,
    runs_at_logon: bool,
    /// Absent when there is no such file.
    policy: Option<PathBuf>,
    #[serde(serialize_with = "in_english")]
    policy_error: Option<Text>,
}

/// Looks at no user's files, so it tells root and SYSTEM the same as anyone.
pub fn status(options: &Options) -> Result<Exit> {
    let (executable, runs_at_logon) = (machine::executable(), machine::runs_at_logon());
    let status = Status {
        installed: executable.is_file() && runs_at_logon,
        version: machine::is_running_copy().then_some(VERSION),
        executable,
        runs_at_logon,
        policy: Some(policy::machine_path()).filter(|path| path.exists()),
        policy_error: Policy::load(None).err().map(|error| error.text()),
    };
    output::result(options, &status, || describe(&status));
    Ok(match status {
        Status { installed: false, .. } => Exit::NotInstalled,
        Status { policy_error: Some(_), .. } => Exit::Usage,
        Status { .. } => Exit::Done,
    })
}

fn describe(status: &Status) -> Vec<Text> {
    let Status { executable: path, version, .. } = status;
    let program = match (status.installed, path.is_file()) {
        (true, _) => text!("machine-installed", version, path),
        (false, true) => text!("machine-idle", path),
        (false, false) => text!("machine-absent", path),
    };
    let policy = match (&status.policy_error, &status.policy) {
        (Some(error), _) => text!("policy-invalid", error),
        (None, Some(path)) => text!("policy-valid", path),
        (None, None) => text!("policy-absent"),
    };
    vec![program, policy]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_text_and_keys_nest() {
        let mut table = Table::new();
        for pair in [
            "profiles=desktop, web",
            "proxy=http://li:a\"b=\\n@proxy.example",
            "registry=",
            "update.mode=off",
            "settings.relay.enabled=false",
            "settings.model=gpt-5",
        ] {
            set(&mut table, pair).unwrap();
        }
        let expected = r#"
            profiles = ['desktop', 'web']
            proxy = 'http://li:a"b=\n@proxy.example'
            update.mode = 'off'
            settings = { relay.enabled = false, model = 'gpt-5' }"#;
        assert_eq!(table.to_string().parse::<Table>().unwrap(), expected.parse().unwrap());
        assert!(set(&mut table, "proxy.host=x").unwrap_err().to_string().contains("not a table"));
        assert_eq!(set(&mut table, "off").unwrap_err(), Error::PairWithoutValue);
    }
}
