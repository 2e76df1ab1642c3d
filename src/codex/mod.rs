//! Codex itself: pins, download and the app-server client.

pub mod download;
pub mod kit;
mod npmrc;
pub mod package;
pub mod pins;
pub mod platform;
pub mod registry;
mod unpack;
pub mod version;
