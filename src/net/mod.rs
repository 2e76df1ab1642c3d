//! Downloads that resume, retry, time out and end in a hash check.

pub mod address;
pub mod client;
pub mod integrity;
pub mod npmrc;
pub mod route;
pub mod verified;
