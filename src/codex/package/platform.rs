//! The six platforms that Codex is published for.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};

/// Named as npm does, such as `darwin-arm64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Platform {
    name: &'static str,
    triple: &'static str,
}

impl Platform {
    pub const ALL: [Self; 6] = [
        Self { name: "darwin-x64", triple: "x86_64-apple-darwin" },
        Self { name: "darwin-arm64", triple: "aarch64-apple-darwin" },
        Self { name: "linux-x64", triple: "x86_64-unknown-linux-musl" },
        Self { name: "linux-arm64", triple: "aarch64-unknown-linux-musl" },
        Self { name: "win32-x64", triple: "x86_64-pc-windows-msvc" },
        Self { name: "win32-arm64", triple: "aarch64-pc-windows-msvc" },
    ];

    pub fn current() -> Self {
        let system = 2 * usize::from(cfg!(target_os = "linux")) + 4 * usize::from(cfg!(windows));
        Self::ALL[system + usize::from(cfg!(target_arch = "aarch64"))]
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// The folder under `vendor/` in Codex's package.
    pub fn triple(self) -> &'static str {
        self.triple
    }

    pub fn executable_suffix(self) -> &'static str {
        if self.name.starts_with("win32") { ".exe" } else { "" }
    }
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name =
            text.trim().to_lowercase().replace("windows-", "win32-").replace("macos-", "darwin-");
        Self::ALL.into_iter().find(|platform| platform.name == name).ok_or_else(|| {
            Error::BadPlatform {
                given: text.into(),
                known: Self::ALL.map(|it| it.name.into()).into(),
            }
        })
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_current_platform_matches_the_compiler_target() {
        let triple = Platform::current().triple();
        assert!(triple.starts_with(std::env::consts::ARCH));
        assert!(triple.contains(&std::env::consts::OS.replace("macos", "darwin")));
    }

    #[test]
    fn everyday_names_are_understood() {
        assert_eq!("Windows-X64".parse::<Platform>().unwrap().name(), "win32-x64");
        assert_eq!("macos-arm64".parse::<Platform>().unwrap().name(), "darwin-arm64");
        assert!(
            "amiga"
                .parse::<Platform>()
                .unwrap_err()
                .hint()
                .unwrap()
                .to_string()
                .contains("linux-arm64")
        );
    }
}
