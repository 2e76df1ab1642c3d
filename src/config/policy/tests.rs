use fs_err as fs;
use serde_json::json;

use super::*;
use crate::config::layer::Layer;
use crate::config::settings::{PermissionMode, UpdateMode};
use crate::config::{in_force, settings_file};
use crate::error::Result;
use crate::store::paths::Store;

const FULL: &str = "# 公司策略\r\nprofiles = ['desktop']\r\ncodexVersion = '0.147.0'\r\n\
    registry = 'https://registry.example/npm'\r\noffline = '工具/kit.zip'\r\n\
    proxy = 'http://proxy.example:8080'\r\n\r\n[update]\r\nmode = 'off'\r\n\
    [settings.relay]\r\nallowBypass = false\r\n";

fn policy(text: &str) -> Result<Policy> {
    parse(text, Path::new("policy.toml"))
}

#[test]
fn every_unicode_encoding_of_notepad_gives_the_same_policy() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("policy.toml");
    let expected = parse(FULL, &path).unwrap();
    assert_eq!(expected.offline, Some(folder.path().join("工具").join("kit.zip")));
    let marked = format!("\u{feff}{FULL}");
    for bytes in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(read(&path).unwrap(), expected);
    }
    fs::write(&path, b"offline = '\xb9\xa4\xbe\xdf.zip'").unwrap();
    assert!(read(&path).unwrap_err().to_string().contains("encoding"));
}

#[test]
fn a_mistake_names_its_key() {
    for (text, key) in [
        ("registy = 'https://registry.example'", "`registy`"),
        ("[update]\nmod = 'off'", "`update.mod`"),
        ("[update]\nmode = 'never'", "`update.mode`"),
        ("[settings.relay]\nenable = false", "`relay.enable`"),
        ("[settings]\nproxy = 'http://proxy.example'", "`settings.proxy`"),
        ("profiles = 'desktop'", "`profiles`"),
        ("profiles = ['../x']", "`profiles`"),
        ("codexVersion = 'latest'", "`codexVersion`"),
        ("codexSha512 = 'abc'", "`codexSha512`"),
        ("registry = 'registry.example'", "`registry`"),
        ("proxy = 'ftp://proxy.example'", "`proxy`"),
        (r#"offline = "C:\temp\new.zip""#, "`offline`"),
        ("format = 2", "`format`"),
    ] {
        let error = policy(text).unwrap_err();
        assert!(error.to_string().contains(key), "{error}");
    }
}

#[test]
fn a_syntax_error_gives_its_line_but_not_its_secrets() {
    let error = policy("\nproxy = http://li:s3cret@proxy.example").unwrap_err();
    assert!(
        error.to_string().contains("line 2") && !error.to_string().contains("s3cret"),
        "{error}"
    );
}

#[test]
fn a_second_file_only_fills_what_the_first_leaves_open() {
    let extra = format!(
        "profiles = ['web']\ncodexVersion = '9.0.0'\ncodexSha512 = '{}'\nproxy = 'http://other.example'\n\
         [update]\nmode = 'auto'\n[settings]\ncommand = 'mine'\nrelay = {{ allowBypass = true, enabled = false }}",
        "ab".repeat(64)
    );
    let machine = policy(FULL).unwrap();
    let both = machine.clone().over(policy(&extra).unwrap());
    assert_eq!(Policy { settings: machine.settings.clone(), ..both.clone() }, machine);
    let locked = json!({
        "relay": {"allowBypass": false, "enabled": false},
        "proxy": "http://proxy.example:8080",
        "update": "off",
        "command": null,
    });
    assert_eq!(Value::Object(both.settings), locked);
}

#[test]
fn a_remembered_policy_outranks_the_users_settings() {
    let folder = tempfile::tempdir().unwrap();
    let (store, path) = (Store::at(folder.path().join("store")), folder.path().join("team.toml"));
    fs::write(&path, FULL).unwrap();
    remember(&store, &path).unwrap();
    assert_eq!(Policy::of(&store, None).unwrap().offline, read(&path).unwrap().offline);

    let wishes = json!({
        "command": "mine",
        "update": "auto",
        "relay": {"allowBypass": true, "permissionMode": "dangerously-bypass-approvals-and-sandbox"},
    });
    settings_file::save(&store, wishes.as_object().unwrap()).unwrap();
    let settings = in_force::settings(&store, &Layer::new()).unwrap();
    assert_eq!((settings.command, settings.update), (None, UpdateMode::Off));
    assert_eq!(settings.relay.permission_mode, PermissionMode::Inherit);
}
