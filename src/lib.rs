//! Installer and bridge that put Codex inside DeepSeek Harness (DSH).
//!
//! Imports point down this list: `cli`; then `setup`, `update` and `bridge`; then `dsh`, `codex`
//! and `store`. `error` and `net` serve them all.

pub mod bridge;
pub mod cli;
pub mod codex;
pub mod dsh;
pub mod error;
#[cfg(test)]
mod fuzz;
pub mod net;
pub mod setup;
pub mod store;
pub mod update;

/// This release's version. Tests of updating build the same source under a second one.
pub const VERSION: &str = match option_env!("DSH_CODEX_BUILD_VERSION") {
    Some(version) => version,
    None => env!("CARGO_PKG_VERSION"),
};
