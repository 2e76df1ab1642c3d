//! What the plugin and the sidecar say to each other. docs/architecture.md lists the frames.

pub mod call;
pub mod chunk;
pub mod failure;
pub mod frames;
pub mod model;
pub mod request;
pub mod side;
