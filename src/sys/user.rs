//! The account that this process runs as.

use std::path::Path;
/// Root may work in its own home, as it does in a container.
#[cfg(unix)]
pub fn privileged_account(paths: &[&Path]) -> Option<&'static str> {
    use std::os::unix::fs::MetadataExt;
    let is_anothers = |path: &&Path| {
        let nearest = path.ancestors().find_map(|folder| folder.metadata().ok());
        nearest.is_some_and(|folder| folder.uid() != 0)
    };
    (is_system_account() && paths.iter().any(is_anothers)).then_some("root")
}

#[cfg(windows)]
pub fn privileged_account(_paths: &[&Path]) -> Option<&'static str> {
    is_system_account().then_some("SYSTEM")
}

/// Whether this process runs as root or SYSTEM.
pub fn is_system_account() -> bool {
    #[cfg(unix)]
    // SAFETY: `geteuid` has no preconditions.
    return unsafe { libc::geteuid() } == 0;
    #[cfg(windows)]
    return dirs::home_dir().is_some_and(|home| {
        home.file_name().is_some_and(|name| name.eq_ignore_ascii_case("systemprofile"))
    });
}
