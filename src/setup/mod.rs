//! Install, repair and remove. Each takes the store's lock itself when it has something to write.

pub mod account;
pub mod accounts;
pub mod adopt;
mod apply;
mod bundle;
pub mod checkpoint;
pub mod claim;
pub mod codex_readiness;
mod command;
mod community;
pub mod defaults;
pub mod doctor;
pub mod install;
#[cfg(windows)]
mod installed_apps;
mod journal;
pub mod plan;
pub mod remove;
pub mod report;
pub mod request;
mod tidy;
