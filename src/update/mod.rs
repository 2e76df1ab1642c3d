//! Signed releases: a newer executable, a newer Codex pin, and the way back.
//!
//! The release address serves static files, `update.json` and one executable for each platform.
//! `apply` lists what an update does on disk. Everything of ours is in the store's `update/`.

pub mod apply;
pub mod handover;
pub mod job;
pub mod manifest;
pub mod offer;
pub mod pin;
pub mod release;
mod state;
pub mod status;
