//! Signed releases and pins.
pub mod manifest;
