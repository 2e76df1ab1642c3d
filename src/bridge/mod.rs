//! The sidecar that the plugin starts: DSH's requests in, Codex's turns out.

mod chunks;
mod control;
mod dispatch;
mod fetcher;
pub mod history;
mod housekeeping;
mod models;
mod relay;
mod savings;
pub mod serve;
mod session;
mod shared;
mod side;
mod updates;
