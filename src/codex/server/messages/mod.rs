//! The messages of `codex app-server` that we use, with only the fields that we use.
//! `schema` holds them against what each pinned Codex says of itself.

pub mod asks;
pub mod config;
pub mod events;
pub mod items;
pub mod requests;
pub mod turn;

#[cfg(test)]
mod schema;
