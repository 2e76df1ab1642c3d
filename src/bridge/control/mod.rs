//! What the plugin's page asks for: the account, the quota, settings and health.

pub mod account;
pub mod accounts;
pub mod health;
pub mod settings;
