//! The targets that read files and the output of other programs.

use std::io::Cursor;
use std::path::Path;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{bytes_of, run};
use crate::codex::pins::Pins;
use crate::codex::platform::Platform;
use crate::dsh::asar::Archive;
use crate::dsh::layer::Layer;
use crate::dsh::manifest::{Entry, Manifest};
use crate::dsh::{lockfile, pnpm};
use crate::store::policy;
use crate::store::receipt::Receipt;
use crate::update::manifest::Trust;

#[test]
#[ignore = "scripts/fuzz"]
fn asar_header() {
    let archive = |index: &[u8]| {
        let length = index.len() as u32;
        let lengths = [4, length + 8, length + 4, length].map(u32::to_le_bytes).concat();
        [&lengths, index, br#"{"version":"1.0.0"}"#].concat()
    };
    let read = |bytes: &[u8]| {
        let Ok(mut archive) = Archive::open(Cursor::new(bytes)) else { return false };
        archive.read_json::<Value>("package.json");
        archive.find(|path| path.ends_with("cli.js")).map(|path| archive.read_json::<Value>(&path));
        true
    };
    let file = json!({"size": 19, "offset": "0"});
    let index =
        bytes_of(&json!({"files": {"package.json": file, "a": {"files": {"cli.js": file}}}}));
    run("asar-header", &[archive(&index), index], |input| read(input) | read(&archive(input)));
}

#[test]
#[ignore = "scripts/fuzz"]
fn pnpm_output() {
    let output = "Progress: resolved 1\n[ERR_PNPM_FETCH_404] GET x: Not Found\n\nDone in 1s\n";
    let lock = "importers:\n\n  .:\n    dependencies:\n      ours:\n        version: file:x.tgz\n\n\
        packages:\n\n  '@a/b@1.0.0':\n    resolution: {integrity: b}\n\n  ours@file:x.tgz:\n    \
        resolution: {integrity: o}\n\nsnapshots:\n\n  ours@file:x.tgz: {}\n";
    run("pnpm-output", &[output.into(), lock.into()], |input| {
        let text = String::from_utf8_lossy(input);
        assert!(!pnpm::cause(&text, "").is_empty());
        let without = lockfile::without(&text, "ours");
        assert_eq!(lockfile::without(&text, "absent-package"), text);
        assert!(without.len() <= text.len());
        lockfile::resolutions(&without, "ours");
        true
    });
}

#[test]
#[ignore = "scripts/fuzz"]
fn receipts() {
    let retired = json!({"version": "0.9.0", "copy": "/s/a", "codex": "/s/c", "retiredAt": 5});
    let receipt = json!({
        "format": 1, "dshHome": "/h", "profile": "web", "dsh": "/dsh", "version": "1.0.0",
        "installedAt": 9, "sidecar": "/s/b", "copy": "/s/b", "codex": "/s/c",
        "codexVersion": "0.1.0", "codexChoice": {"kind": "version", "version": "0.1.0"},
        "registry": null, "spec": "file:x.tgz", "files": {"a.js": "00"}, "retired": [retired],
    });
    run("receipts", &[bytes_of(&receipt)], |input| {
        let Ok(Some(receipt)) = Receipt::parse(input) else { return false };
        receipt.retire(Timestamp::MAX);
        receipt.copy.is_present();
        assert_eq!(Receipt::parse(&bytes_of(&json!(receipt))), Ok(Some(receipt)));
        true
    });
}

#[test]
#[ignore = "scripts/fuzz"]
fn update_manifest() {
    let pair = Ed25519KeyPair::from_seed_unchecked(&[1; 32]).unwrap();
    let key = STANDARD.encode(pair.public_key());
    let signed = |payload: &[u8]| {
        let signature = pair.sign(&[b"dsh-codex-setup manifest 1\n", payload].concat());
        let signatures = json!([{"key": key, "signature": STANDARD.encode(signature)}]);
        bytes_of(
            &json!({"format": 1, "payload": STANDARD.encode(payload), "signatures": signatures}),
        )
    };
    let accept = |document: &[u8]| Trust::of(&key).accept(document, Timestamp::UNIX_EPOCH).ok();
    let sha512 = format!("sha512-{}", STANDARD.encode([7; 64]));
    let codex =
        json!({"format": 1, "default": "9.0.0", "versions": {"9.0.0": {"linux-x64": sha512}}});
    let payload = bytes_of(&json!({
        "sequence": 1, "expires": "2000-01-01T00:00:00Z", "version": "1.0.0", "keys": [key],
        "assets": {"linux-x64": {"size": 1, "sha512": sha512}}, "codex": codex,
    }));
    let genuine = accept(&signed(&payload));
    run("update-manifest", &[signed(&payload), payload], |input| {
        // Without the key, no change to a document may change what it says.
        let forged = accept(input);
        assert!(forged.is_none() || forged == genuine);
        let pins: Option<Pins> = accept(&signed(input)).map(|manifest| manifest.codex);
        pins.as_ref().map(|pins| pins.choose(Platform::current(), None, None));
        forged.is_some() || pins.is_some()
    });
}

#[test]
#[ignore = "scripts/fuzz"]
fn profile_manifest() {
    let seed = json!({"dependencies": {"a": "1"}, "dsh": {"profile": {"bundles": ["base", "a"]}}});
    run("profile-manifest", &[bytes_of(&seed)], |input| {
        let Ok(mut manifest) = Manifest::parse(&String::from_utf8_lossy(input)) else {
            return false;
        };
        for entry in [Entry { spec: Some("file:x".into()), position: Some(0) }, Entry::default()] {
            manifest.set_entry("ours", &entry);
            assert_eq!(Manifest::parse(&manifest.to_text()).unwrap().entry("ours"), entry);
        }
        true
    });
}

#[test]
#[ignore = "scripts/fuzz"]
fn profile_layers() {
    let seeds = [
        "# mine\n- id: a\n  config:\n    x: codex\n    y: [1, 'b']\n- id: b\n  disabled: !!js 1\n",
        "a:\n  x: codex # why\nb: {y: \"z\"}\n",
        r#"[{"id":"a","config":{"x":"codex"}}]"#,
    ];
    run("profile-layers", &seeds.map(Vec::from), |input| {
        let text = String::from_utf8_lossy(input).into_owned();
        let Ok(layer) = Layer::parse("layer.yml".into(), false, text) else { return false };
        for section in layer.sections("a") {
            let _ = layer.clone().remove(&section.pointer);
            if section.config.contains_key("x") {
                let _ = layer.clone().set(&section.config_pointer, "x", "standard");
            }
        }
        true
    });
}

#[test]
#[ignore = "scripts/fuzz"]
fn policy_file() {
    let seed = "profiles = [\"web\"]\ncodexVersion = \"0.1.0\"\nproxy = \"http://proxy.example\"\n\
        [update]\nmode = \"off\"\n[settings]\ntimeoutMs = 5\nrelay = { enabled = false }\n";
    run("policy-file", &[seed.into()], |input| {
        policy::parse(&String::from_utf8_lossy(input), Path::new("policy.toml")).is_ok()
    });
}
