//! What `scripts/fuzz` feeds to our parsers. It is compiled into the crate, whose modules are private.

use std::io::Cursor;
use std::path::Path;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::FutureExt;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::bridge::history::translation::History;
use crate::codex::package::pins::Pins;
use crate::codex::package::platform::Platform;
use crate::config::policy;
use crate::dsh::asar::Archive;
use crate::dsh::config_file::ConfigFile;
use crate::dsh::manifest::{Entry, Manifest};
use crate::dsh::{lockfile, pnpm};
use crate::store::receipt::Receipt;
use crate::sys::files::Depth;
use crate::sys::lines;
use crate::update::manifest::Trust;
use crate::wire::frames::{Incoming, decode};
use crate::wire::request::StepRequest;

type MakeTarget = fn() -> Target;

pub const TARGETS: [(&str, MakeTarget); 8] = [
    ("asar-header", asar_header),
    ("pnpm-output", pnpm_output),
    ("receipts", receipts),
    ("update-manifest", update_manifest),
    ("profile-manifest", profile_manifest),
    ("profile-layers", profile_layers),
    ("policy-file", policy_file),
    ("sidecar-frames", sidecar_frames),
];

/// Small, so that mutations reach it.
const FRAME_LIMIT: u64 = 4096;

/// It must not panic, and says whether it accepted the input.
type Parse = dyn Fn(&[u8]) -> bool + Send + Sync;

pub struct Target {
    pub seeds: Vec<Vec<u8>>,
    pub parse: Box<Parse>,
}

impl Target {
    fn new(
        seeds: impl Into<Vec<Vec<u8>>>,
        parse: impl Fn(&[u8]) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { seeds: seeds.into(), parse: Box::new(parse) }
    }
}

fn asar_header() -> Target {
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
    Target::new([archive(&index), index], move |input| read(input) | read(&archive(input)))
}

fn pnpm_output() -> Target {
    let output = "Progress: resolved 1\n[ERR_PNPM_FETCH_404] GET x: Not Found\n\nDone in 1s\n";
    let lock = "importers:\n\n  .:\n    dependencies:\n      ours:\n        version: file:x.tgz\n\n\
        packages:\n\n  '@a/b@1.0.0':\n    resolution: {integrity: b}\n\n  ours@file:x.tgz:\n    \
        resolution: {integrity: o}\n\nsnapshots:\n\n  ours@file:x.tgz: {}\n";
    Target::new([output.into(), lock.into()], move |input| {
        let text = String::from_utf8_lossy(input);
        assert!(!pnpm::cause(&text, "").is_empty());
        let without = lockfile::without(&text, "ours");
        assert!(text.contains("ours") || without == text);
        assert!(without.len() <= text.len());
        lockfile::resolutions(&without, "ours");
        true
    })
}

fn receipts() -> Target {
    let retired = json!({"version": "0.9.0", "copy": "/s/a", "codex": "/s/c", "retiredAt": 5});
    let receipt = json!({
        "format": 1, "dshHome": "/h", "profile": "web", "dsh": "/dsh", "version": "1.0.0",
        "installedAt": 9, "sidecar": "/s/b", "copy": "/s/b", "codex": "/s/c",
        "codexVersion": "0.1.0", "codexChoice": {"kind": "version", "version": "0.1.0"},
        "registry": null, "spec": "file:x.tgz", "files": {"a.js": "00"}, "retired": [retired],
    });
    Target::new([bytes_of(&receipt)], move |input| {
        let Ok(Some(receipt)) = Receipt::parse(input) else { return false };
        receipt.retire(Timestamp::MAX);
        receipt.copy.is_intact(Depth::Sizes);
        assert_eq!(Receipt::parse(&bytes_of(&json!(receipt))), Ok(Some(receipt)));
        true
    })
}

fn update_manifest() -> Target {
    let pair = Ed25519KeyPair::from_seed_unchecked(&[1; 32]).unwrap();
    let key = STANDARD.encode(pair.public_key());
    let signer = key.clone();
    let signed = move |payload: &[u8]| {
        let signature = pair.sign(&[b"dsh-codex-setup manifest 1\n", payload].concat());
        let signatures = json!([{"key": signer, "signature": STANDARD.encode(signature)}]);
        bytes_of(
            &json!({"format": 1, "payload": STANDARD.encode(payload), "signatures": signatures}),
        )
    };
    let trust = Trust::of(&key);
    let accept = move |document: &[u8]| trust.clone().accept(document, Timestamp::UNIX_EPOCH).ok();
    let sha512 = format!("sha512-{}", STANDARD.encode([7; 64]));
    let codex =
        json!({"format": 1, "default": "9.0.0", "versions": {"9.0.0": {"linux-x64": sha512}}});
    let payload = bytes_of(&json!({
        "sequence": 1, "expires": "2000-01-01T00:00:00Z", "version": "1.0.0", "keys": [key],
        "assets": {"linux-x64": {"size": 1, "sha512": sha512}}, "codex": codex,
    }));
    let genuine = accept(&signed(&payload));
    Target::new([signed(&payload), payload], move |input| {
        // Without the key, no change to a document may change what it says.
        let forged = accept(input);
        assert!(forged.is_none() || forged == genuine);
        let pins: Option<Pins> = accept(&signed(input)).map(|manifest| manifest.codex);
        pins.as_ref().map(|pins| pins.choose(Platform::current(), None, None));
        forged.is_some() || pins.is_some()
    })
}

fn profile_manifest() -> Target {
    let seed = json!({"dependencies": {"a": "1"}, "dsh": {"profile": {"bundles": ["base", "a"]}}});
    Target::new([bytes_of(&seed)], move |input| {
        let Ok(mut manifest) = Manifest::parse(&String::from_utf8_lossy(input)) else {
            return false;
        };
        for entry in [Entry { spec: Some("file:x".into()), position: Some(0) }, Entry::default()] {
            manifest.set_entry("ours", &entry);
            assert_eq!(Manifest::parse(&manifest.to_text()).unwrap().entry("ours"), entry);
        }
        true
    })
}

fn profile_layers() -> Target {
    let seeds = [
        "# mine\n- id: a\n  config:\n    x: codex\n    y: [1, 'b']\n- id: b\n  disabled: !!js 1\n",
        "a:\n  x: codex # why\nb: {y: \"z\"}\n",
        r#"[{"id":"a","config":{"x":"codex"}}]"#,
    ];
    Target::new(seeds.map(Vec::from), move |input| {
        let text = String::from_utf8_lossy(input).into_owned();
        let Ok(layer) = ConfigFile::parse("layer.yml".into(), false, text) else { return false };
        for section in layer.sections("a") {
            let _ = layer.clone().remove(&section.pointer);
            if section.config.contains_key("x") {
                let _ = layer.clone().set(&section.config_pointer, "x", "standard");
            }
        }
        true
    })
}

fn policy_file() -> Target {
    let seed = "profiles = [\"web\"]\ncodexVersion = \"0.1.0\"\nproxy = \"http://proxy.example\"\n\
        [update]\nmode = \"off\"\n[settings]\ntimeoutMs = 5\nrelay = { enabled = false }\n";
    Target::new([seed.into()], move |input| {
        policy::parse(&String::from_utf8_lossy(input), Path::new("policy.toml")).is_ok()
    })
}

fn sidecar_frames() -> Target {
    let text = json!({"type": "text", "text": "Hi"});
    let image = json!({"type": "image", "attachment": {"bytes": 9}});
    let call = json!({"type": "tool-call", "id": "c", "name": "mcp__a", "arguments": "{}"});
    let step = json!({"id": 1, "method": "session.step", "params": {
        "model": "m", "system": "", "tools": [{"name": "a", "description": "", "parameters": {}}],
        "messages": [
            {"role": "user", "content": [text, image, image]},
            {"role": "assistant", "content": [text, call], "replay": null},
            {"role": "tool", "callId": "c", "isError": true, "content": [text, image]},
            {"role": "developer", "content": [text]},
        ],
    }});
    let answer = json!({"id": 1, "question": 0, "answer": null});
    let seeds = [step, answer, json!({"id": 1, "cancel": true})].map(|frame| bytes_of(&frame));
    Target::new(seeds, move |input| {
        let piped = [input, b"\n"].concat();
        let (mut pipe, mut is_accepted) = (&piped[..], false);
        while let Some(line) = lines::read(&mut pipe, FRAME_LIMIT).now_or_never().unwrap().unwrap()
        {
            is_accepted |= match Incoming::parse(line) {
                Some(Incoming::Request { params, .. }) => decode(&params).is_ok_and(replay),
                Some(Incoming::Unusable { .. }) | None => false,
                Some(_) => true,
            };
        }
        is_accepted
    })
}

fn replay(request: StepRequest) -> bool {
    for split in 0..=request.messages.len().min(4) {
        let (earlier, later) = request.messages.split_at(split);
        History::new(earlier, true, true).0.extend(later);
    }
    true
}

fn bytes_of(value: &Value) -> Vec<u8> {
    value.to_string().into_bytes()
}

#[test]
fn each_target_accepts_its_seeds() {
    for (name, target) in TARGETS {
        let Target { seeds, parse } = target();
        assert!(seeds.iter().all(|seed| parse(seed)), "{name}");
    }
}
