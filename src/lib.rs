//! Installer and bridge that put Codex inside DeepSeek Harness (DSH).
//!
//! Imports point down this list. docs/architecture.md says what each module is for.

mod cli;

mod bridge;

mod update;

mod setup;

mod inspect;

mod dsh;

mod codex;

mod wire;

mod config;

mod store;

mod net;

mod sys;

mod error;

mod text;

#[cfg(any(test, feature = "fuzz"))]
#[path = "../tests/fuzz/targets.rs"]
pub mod fuzz;

pub use cli::main;
