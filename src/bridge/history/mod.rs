//! DSH's messages as a thread's history.

pub mod images;
pub mod item;
pub mod names;
pub mod replay;
pub mod translation;
