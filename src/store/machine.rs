//! The machine-wide copy that the MSI, the pkg or an administrator's script places.

use std::path::PathBuf;

/// The folder of the machine-wide copy. Only administrators can write there.
pub fn folder() -> PathBuf {
    system_programs().join("dsh-codex-setup")
}

/// Where the machine-wide executable is, if there is one.
pub fn executable() -> PathBuf {
    folder().join(format!("dsh-codex-setup{}", std::env::consts::EXE_SUFFIX))
}

/// Whether this process is the machine-wide copy, which only an administrator replaces.
pub fn is_running_copy() -> bool {
    match (std::env::current_exe().and_then(dunce::canonicalize), dunce::canonicalize(executable()))
    {
        (Ok(running), Ok(placed)) => running == placed,
        _ => false,
    }
}

/// Whether the system starts `logon` for each user: the pkg's LaunchAgent, or the systemd unit.
#[cfg(unix)]
pub fn runs_at_logon() -> bool {
    [
        "/Library/LaunchAgents/community.dsh-codex-setup.logon.plist",
        "/etc/systemd/user/default.target.wants/dsh-codex-setup.service",
    ]
    .iter()
    .any(|entry| std::path::Path::new(entry).exists())
}

/// Whether the system starts `logon` for each user, by the MSI's Run entry.
#[cfg(windows)]
pub fn runs_at_logon() -> bool {
    windows_registry::LOCAL_MACHINE
        .open(r"SOFTWARE\Microsoft\Windows\CurrentVersion\Run")
        .is_ok_and(|key| key.get_string("dsh-codex-setup").is_ok())
}

#[cfg(unix)]
fn system_programs() -> PathBuf {
    PathBuf::from("/opt")
}

/// Read from the machine's registry, because any user can change `%ProgramFiles%`.
#[cfg(windows)]
fn system_programs() -> PathBuf {
    windows_registry::LOCAL_MACHINE
        .open(r"SOFTWARE\Microsoft\Windows\CurrentVersion")
        .and_then(|key| key.get_string("ProgramFilesDir"))
        .map_or_else(|_| PathBuf::from(r"C:\Program Files"), PathBuf::from)
}
