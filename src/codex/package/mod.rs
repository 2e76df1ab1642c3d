//! Which Codex to trust, and getting it into the store.

pub mod choice;
pub mod download;
pub mod folder;
pub mod kit;
pub mod pins;
pub mod platform;
pub mod registry;
mod unpack;
pub mod version;
