//! The sidecar that the plugin starts: DSH's requests in, Codex's turns out.

pub mod chunks;
pub mod control;
pub mod dispatch;
pub mod history;
pub mod housekeeping;
pub mod models;
pub mod relay;
pub mod serve;
pub mod session;
pub mod shared;
pub mod updates;
