//! The sidecar that the plugin starts.

/// Serves the plugin on stdio until stdin closes.
pub fn run() -> crate::error::Result<()> {
    Ok(())
}
