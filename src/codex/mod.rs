//! Codex itself: pins, download and the app-server client.

pub mod account;
pub mod app_server;
pub mod contained;
pub mod download;
pub mod kit;
pub mod launch;
pub mod lines;
pub mod login;
pub mod managed;
pub mod models;
mod npmrc;
pub mod package;
pub mod pins;
pub mod platform;
pub mod probe;
pub mod registry;
mod unpack;
pub mod user_config;
pub mod version;
