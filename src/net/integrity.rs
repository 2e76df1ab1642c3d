//! The SHA-512 that a download must have.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha512};

use crate::error::Error;

/// Written as npm does (`sha512-BASE64`); also read as `sha512sum` prints it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Integrity([u8; 64]);

impl Integrity {
    pub fn of(hasher: Sha512) -> Self {
        Self(hasher.finalize().into())
    }

    /// Enough of the hash to tell files and folders apart.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..4])
    }
}

impl FromStr for Integrity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let bytes = match text.trim().strip_prefix("sha512-") {
            Some(encoded) => STANDARD.decode(encoded).ok(),
            None => hex::decode(text.trim()).ok(),
        };
        bytes
            .and_then(|bytes| bytes.try_into().ok())
            .map(Self)
            .ok_or_else(|| Error::BadHash { given: text.into() })
    }
}

impl fmt::Display for Integrity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sha512-{}", STANDARD.encode(self.0))
    }
}

impl TryFrom<String> for Integrity {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Integrity> for String {
    fn from(integrity: Integrity) -> Self {
        integrity.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_spellings_give_the_same_hash() {
        let hash = Integrity::of(Sha512::new_with_prefix("codex"));
        assert_eq!(hash.to_string().parse(), Ok(hash.clone()));
        assert_eq!(format!(" {}\r\n", hex::encode_upper(hash.0)).parse(), Ok(hash));
        assert!("sha512-AAAA".parse::<Integrity>().is_err());
    }
}
