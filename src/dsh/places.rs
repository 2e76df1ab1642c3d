//! Where the App may be installed, likeliest first. Costly places are only tried when reached.

use std::path::PathBuf;

use crate::text::{Text, text};

/// The places beyond `usual`, in words, for the message that no App was found.
pub fn wider_search() -> Option<Text> {
    let windows = cfg!(windows).then(|| text!("places-windows"));
    windows.or_else(|| cfg!(target_os = "macos").then(|| text!("places-macos")))
}

#[cfg(unix)]
pub fn usual(name: &str) -> Vec<PathBuf> {
    let folders = [Some(PathBuf::from("/")), dirs::home_dir()].into_iter().flatten();
    folders.map(|folder| folder.join(format!("Applications/{name}.app"))).collect()
}

#[cfg(unix)]
pub fn candidates() -> impl Iterator<Item = PathBuf> {
    let by_bundle_id = std::iter::once_with(|| {
        let query = "kMDItemCFBundleIdentifier == 'com.deepseek.dsh'";
        let found = cfg!(target_os = "macos")
            .then(|| crate::sys::process::ask("/usr/bin/mdfind", &[query]))
            .flatten();
        let found = found.unwrap_or_default();
        found
            .lines()
            .filter(|line| !line.contains("/.Trash/"))
            .map(PathBuf::from)
            .collect::<Vec<_>>()
    });
    usual(super::app::NAME).into_iter().chain(by_bundle_id.flatten())
}

#[cfg(windows)]
pub fn usual(name: &str) -> Vec<PathBuf> {
    dirs::data_local_dir().map(|folder| folder.join("Programs").join(name)).into_iter().collect()
}

#[cfg(windows)]
pub fn candidates() -> impl Iterator<Item = PathBuf> {
    use super::app::NAME;
    let on_drives = fixed_drives().flat_map(|drive| {
        let folders = std::fs::read_dir(&drive).into_iter().flatten().flatten();
        std::iter::once(drive).chain(folders.map(|entry| entry.path())).map(|it| it.join(NAME))
    });
    registered().chain(usual(NAME)).chain(on_drives)
}

/// The App installs for one user only; an entry with its GUID under HKLM is another product's.
#[cfg(windows)]
fn registered() -> impl Iterator<Item = PathBuf> {
    const GUID: &str = "1bf39983-50d0-5fe0-9ef4-cece76f67c5e";
    [
        (format!(r"Software\Microsoft\Windows\CurrentVersion\Uninstall\{GUID}"), "InstallLocation"),
        (format!(r"Software\{GUID}"), "InstallLocation"),
        (r"Software\DeepSeekHarness\Command".to_owned(), "Directory"),
    ]
    .into_iter()
    .filter_map(|(key, name)| windows_registry::CURRENT_USER.open(key).ok()?.get_string(name).ok())
    .map(|folder| PathBuf::from(folder.trim_matches('"')))
}

/// A network drive that is gone would stall the search for minutes.
#[cfg(windows)]
fn fixed_drives() -> impl Iterator<Item = PathBuf> {
    use windows_sys::Win32::Storage::FileSystem::GetDriveTypeW;
    const DRIVE_FIXED: u32 = 3;
    ('C'..='Z').map(|letter| format!(r"{letter}:\")).filter_map(|root| {
        let wide: Vec<u16> = root.encode_utf16().chain([0]).collect();
        // SAFETY: `wide` ends with a zero and outlives the call.
        (unsafe { GetDriveTypeW(wide.as_ptr()) } == DRIVE_FIXED).then(|| root.into())
    })
}
