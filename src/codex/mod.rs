//! Codex itself. Imports point from `contain` to `server` and `package`.

pub mod contain;
pub mod package;
pub mod server;
