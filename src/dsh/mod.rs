//! Find a DSH, run its CLI, read a profile.

pub mod app;
pub mod asar;
pub mod config_file;
pub mod find;
pub mod installation;
pub mod lockfile;
pub mod manifest;
pub mod modules;
mod places;
pub mod pnpm;
pub mod profile;
pub mod run_record;
mod standalone;
pub mod writer_lock;
pub mod yaml;

#[cfg(test)]
mod operating_system_tests;
