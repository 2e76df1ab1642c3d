//! Install, repair and remove.
