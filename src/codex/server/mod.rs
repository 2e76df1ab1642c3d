//! A client of `codex app-server`: typed messages, and one pool of processes and threads.

pub mod account;
pub mod cache_key;
mod home;
pub mod launch;
pub mod lease;
pub mod login;
pub mod managed;
pub mod messages;
pub mod models;
pub mod network;
mod pipes;
pub mod pool;
pub mod preferences;
pub mod quota;
mod router;
pub mod shelf;
pub mod stored;
pub mod thread;
pub mod trouble;
pub mod user_config;
pub mod websockets;
