//! Signed releases and pins.
