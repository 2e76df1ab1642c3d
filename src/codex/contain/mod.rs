//! A Codex that can only talk and call the caller's tools, and the proof of that.

pub mod administered;
mod catalog;
pub mod contained;
mod probe;
mod probe_model;
pub mod recipe;
pub mod verdict;
