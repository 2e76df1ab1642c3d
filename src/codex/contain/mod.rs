//! A Codex that can only talk and call the caller's tools, and the proof of that.

pub mod administered;
pub mod catalog;
pub mod contained;
pub mod probe;
pub mod probe_model;
pub mod recipe;
pub mod verdict;
