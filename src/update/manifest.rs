//! `update.json`: what a release consists of, under Ed25519 signatures. `dist/manifest` writes it.

use std::collections::BTreeMap;

use aws_lc_rs::signature::{ED25519, UnparsedPublicKey};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::codex::package::pins::Pins;
use crate::error::{Error, Result};
use crate::net::integrity::Integrity;

const FORMAT: u32 = 1;
const TEST_KEY_PREFIX: &str = "test:";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub sequence: u64,
    pub expires: Timestamp,
    pub version: Version,
    /// By platform.
    pub assets: BTreeMap<String, Asset>,
    pub codex: Pins,
    /// The keys to trust from now on, in place of all earlier ones.
    pub keys: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    pub size: u64,
    pub sha512: Integrity,
}

/// Whose manifests are accepted, and the newest one seen from them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trust {
    pub keys: Vec<String>,
    pub sequence: u64,
}

#[derive(Deserialize)]
struct Envelope {
    format: u32,
    /// Base64, so that a mirror that changes line ends cannot break the signatures.
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Deserialize)]
struct Signature {
    key: String,
    signature: String,
}

impl Trust {
    /// Starts from the keys of a build, which commas separate.
    pub fn of(keys: &str) -> Self {
        let keys = keys.split(',').map(str::trim).filter(|key| !key.is_empty());
        Self { keys: keys.map(str::to_owned).collect(), sequence: 0 }
    }

    pub fn has_test_key(&self) -> bool {
        self.keys.iter().any(|key| key.starts_with(TEST_KEY_PREFIX))
    }

    /// Verifies a downloaded manifest, and only then adopts its sequence number and keys.
    pub fn accept(&mut self, document: &[u8], now: Timestamp) -> Result<Manifest> {
        let envelope: Envelope =
            serde_json::from_slice(document).map_err(|_| Error::NotAManifest)?;
        if envelope.format != FORMAT {
            return Err(Error::ManifestTooNew);
        }
        let payload = STANDARD.decode(&envelope.payload).unwrap_or_default();
        if !self.keys.iter().any(|key| is_signed(&envelope.signatures, key, &payload)) {
            return Err(Error::ManifestUnsigned);
        }
        let manifest: Manifest =
            serde_json::from_slice(&payload).map_err(|_| Error::ManifestTooNew)?;
        if manifest.expires <= now {
            return Err(Error::ManifestExpired { time: format!("{:.0}", manifest.expires) });
        }
        if manifest.sequence < self.sequence {
            return Err(Error::ManifestReplayed);
        }
        self.sequence = manifest.sequence;
        if let Some(keys) = manifest.keys.as_ref().filter(|keys| !keys.is_empty()) {
            self.keys.clone_from(keys);
        }
        Ok(manifest)
    }
}

fn is_signed(signatures: &[Signature], key: &str, payload: &[u8]) -> bool {
    let raw = STANDARD.decode(key.strip_prefix(TEST_KEY_PREFIX).unwrap_or(key));
    let signature = signatures.iter().find(|signature| signature.key == key);
    let (Ok(raw), Some(Ok(signature))) =
        (raw, signature.map(|found| STANDARD.decode(&found.signature)))
    else {
        return false;
    };
    UnparsedPublicKey::new(&ED25519, raw).verify(&signed_bytes(key, payload), &signature).is_ok()
}

/// A test key signs other bytes than a real one, so dropping its prefix gains nothing.
fn signed_bytes(key: &str, payload: &[u8]) -> Vec<u8> {
    let kind = if key.starts_with(TEST_KEY_PREFIX) { "test " } else { "" };
    [format!("dsh-codex-setup {kind}manifest {FORMAT}\n").as_bytes(), payload].concat()
}

#[cfg(test)]
mod tests {
    use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
    use serde_json::{Value, json};

    use super::*;

    struct Signer {
        pair: Ed25519KeyPair,
        name: String,
    }

    fn signer(prefix: &str, seed: u8) -> Signer {
        let pair = Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap();
        Signer { name: format!("{prefix}{}", STANDARD.encode(pair.public_key())), pair }
    }

    fn document(signer: &Signer, sequence: u64, keys: &Value) -> Vec<u8> {
        let payload = json!({
            "sequence": sequence, "expires": "2000-01-01T00:00:00Z", "version": "1.0.0",
            "assets": {}, "codex": Pins::built_in(), "keys": keys,
        });
        let payload = payload.to_string().into_bytes();
        let signature = STANDARD.encode(signer.pair.sign(&signed_bytes(&signer.name, &payload)));
        let signatures = json!([{ "key": signer.name, "signature": signature }]);
        json!({ "format": 1, "payload": STANDARD.encode(payload), "signatures": signatures })
            .to_string()
            .into()
    }

    const BEFORE_EXPIRY: Timestamp = Timestamp::UNIX_EPOCH;

    #[test]
    fn a_replayed_or_expired_manifest_is_refused() {
        let key = signer("", 1);
        let mut trust = Trust::of(&key.name);
        let mut accept = |sequence, now| trust.accept(&document(&key, sequence, &Value::Null), now);
        assert!(accept(9, Timestamp::MAX).unwrap_err().to_string().contains("expired"));
        accept(5, BEFORE_EXPIRY).unwrap();
        accept(5, BEFORE_EXPIRY).unwrap();
        assert!(accept(4, BEFORE_EXPIRY).unwrap_err().to_string().contains("older"));
    }

    #[test]
    fn a_rotation_retires_the_old_key() {
        let (old, new) = (signer("", 1), signer("", 2));
        let mut trust = Trust::of(&old.name);
        trust.accept(&document(&new, 1, &json!([new.name])), BEFORE_EXPIRY).unwrap_err();
        trust.accept(&document(&old, 1, &json!([new.name])), BEFORE_EXPIRY).unwrap();
        trust.accept(&document(&old, 2, &Value::Null), BEFORE_EXPIRY).unwrap_err();
        trust.accept(&document(&new, 2, &Value::Null), BEFORE_EXPIRY).unwrap();
    }

    #[test]
    fn a_test_signature_never_passes_for_a_real_one() {
        let test = String::from_utf8(document(&signer("test:", 1), 1, &Value::Null)).unwrap();
        let disguised = test.replace("test:", "");
        Trust::of(&signer("", 1).name).accept(disguised.as_bytes(), BEFORE_EXPIRY).unwrap_err();
        Trust::of("").accept(test.as_bytes(), BEFORE_EXPIRY).unwrap_err();
    }

    #[test]
    fn no_changed_byte_changes_what_is_accepted() {
        let key = signer("", 1);
        let good = document(&key, 1, &Value::Null);
        let expected = Trust::of(&key.name).accept(&good, BEFORE_EXPIRY).unwrap();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let mut changed = good.clone();
            changed[random.usize(..good.len())] = random.alphanumeric() as u8;
            let mut trust = Trust::of(&key.name);
            match trust.accept(&changed, BEFORE_EXPIRY) {
                Ok(manifest) => assert_eq!(manifest, expected),
                Err(_) => assert_eq!(trust, Trust::of(&key.name)),
            }
        }
    }
}
