//! The plugin's settings and the administrator's policy.

pub mod in_force;
pub mod layer;
mod ownership;
pub mod policy;
pub mod settings;
pub mod settings_file;
