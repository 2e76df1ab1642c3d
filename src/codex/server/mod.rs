//! A client of `codex app-server`: typed messages, and one pool of processes and threads.

pub mod account;
pub mod launch;
pub mod lease;
pub mod login;
pub mod managed;
pub mod messages;
pub mod models;
mod pipes;
pub mod pool;
mod router;
pub mod shelf;
pub mod thread;
mod trouble;
pub mod user_config;
