//! Our folder on disk: its paths, lock, receipts, copies and logs.

pub mod accounts;
pub mod app_bundle;
pub mod contents;
pub mod lock;
pub mod log;
pub mod machine;
pub mod own_copy;
pub mod paths;
pub mod receipt;
