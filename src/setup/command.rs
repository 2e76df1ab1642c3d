//! The stable `dsh-codex-setup` that hints tell people to type.
//!
//! `STORE/bin` always holds the newest installed copy. For the usual store, a link in `~/.local/bin`
//! leads there on macOS and Linux, and on Windows the folder joins the user's PATH.

use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::Serialize;

use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::inspect::bundle::has_bundle;
use crate::store::own_copy;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::files;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub path: PathBuf,
    /// Whether this shell finds a `dsh-codex-setup`.
    pub on_path: bool,
}

impl Location {
    pub fn of(store: &Store) -> Self {
        let path = system::published(store).unwrap_or_else(|| path(store));
        // `npx` puts its own on the PATH, for one run.
        let mut found = which::which_all(own_copy::file_name()).into_iter().flatten();
        Self { path, on_path: found.any(|it| !it.iter().any(|name| name == "_npx")) }
    }
}

pub fn path(store: &Store) -> PathBuf {
    store.root().join("bin").join(own_copy::file_name())
}

pub fn is_current(store: &Store, receipts: &[Receipt]) -> bool {
    newest(receipts).is_none_or(|copy| system::leads_to(&path(store), copy))
}

/// With no receipts left the command stays, so that `remove --purge` can still be typed.
pub fn refresh(store: &Store, receipts: &[Receipt]) -> Result<()> {
    let Some(copy) = newest(receipts) else { return Ok(()) };
    let path = path(store);
    let folder = path.parent().expect("the command is inside a folder");
    fs::create_dir_all(folder)?;
    // The install works without it, and the report says when the shell cannot find the command.
    if store.is_usual() {
        let _ = system::publish(&path);
    }
    if system::leads_to(&path, copy) {
        return Ok(());
    }
    let staged = path.with_added_extension("new");
    files::remove(&staged)?;
    system::stage(copy, &staged, &path)?;
    files::rename(&staged, &path)
}

pub fn withdraw(store: &Store) {
    let _ = system::withdraw(&path(store));
}

/// The receipt of a plugin that was removed in DSH stays behind, and must not outvote a rollback.
fn newest(receipts: &[Receipt]) -> Option<&Path> {
    let usable =
        receipts.iter().filter(|it| it.copy.executable().is_file() && has_bundle(&Profile::of(it)));
    usable.max_by_key(|it| (&it.version, it.installed_at)).map(|receipt| receipt.copy.executable())
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::symlink;
    use std::path::{Path, PathBuf};
    use std::{fs, io};

    use crate::store::own_copy;
    use crate::store::paths::Store;

    pub fn leads_to(link: &Path, target: &Path) -> bool {
        fs::read_link(link).is_ok_and(|found| found == target)
    }

    pub fn stage(copy: &Path, staged: &Path, _command: &Path) -> io::Result<()> {
        symlink(copy, staged)
    }

    pub fn published(store: &Store) -> Option<PathBuf> {
        user_link().filter(|link| leads_to(link, &super::path(store)))
    }

    /// Fails rather than replace a file that is not ours.
    pub fn publish(command: &Path) -> io::Result<()> {
        let link = user_link().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(link.parent().unwrap_or(&link))?;
        symlink(command, link)
    }

    pub fn withdraw(command: &Path) -> io::Result<()> {
        user_link().filter(|link| leads_to(link, command)).map_or(Ok(()), fs::remove_file)
    }

    fn user_link() -> Option<PathBuf> {
        Some(dirs::home_dir()?.join(".local/bin").join(own_copy::file_name()))
    }
}

#[cfg(windows)]
mod system {
    use std::path::{Path, PathBuf};
    use std::{fs, io};

    use windows_sys::Win32::UI::WindowsAndMessaging::{
        HWND_BROADCAST, SMTO_ABORTIFHUNG, SendMessageTimeoutW, WM_SETTINGCHANGE,
    };

    use crate::store::paths::Store;
    use crate::sys::files::Stamp;

    /// Links need a privilege, so the command is a copy, which keeps its source's size and time.
    pub fn leads_to(command: &Path, copy: &Path) -> bool {
        Stamp::of(command).is_some_and(|stamp| Some(stamp) == Stamp::of(copy))
    }

    /// A running program cannot be replaced, but it can be moved aside.
    pub fn stage(copy: &Path, staged: &Path, command: &Path) -> io::Result<()> {
        fs::copy(copy, staged)?;
        let modified = fs::metadata(copy)?.modified()?;
        fs::File::options().write(true).open(staged)?.set_modified(modified)?;
        for entry in fs::read_dir(command.parent().unwrap_or(command))?.flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "old") {
                let _ = fs::remove_file(entry.path());
            }
        }
        if command.exists() && fs::File::options().write(true).open(command).is_err() {
            fs::rename(command, command.with_extension(format!("{}.old", std::process::id())))?;
        }
        Ok(())
    }

    pub fn published(_store: &Store) -> Option<PathBuf> {
        None
    }

    pub fn publish(command: &Path) -> io::Result<()> {
        set_on_user_path(command, true)
    }

    pub fn withdraw(command: &Path) -> io::Result<()> {
        set_on_user_path(command, false)
    }

    fn set_on_user_path(command: &Path, wanted: bool) -> io::Result<()> {
        let folder = command.parent().unwrap_or(command).to_string_lossy();
        let key = windows_registry::CURRENT_USER.create("Environment")?;
        // A value that is there but unreadable must not be taken for an empty one.
        let list =
            if key.get_type("Path").is_ok() { key.get_string("Path")? } else { String::new() };
        let Some(list) = super::edit_list(&list, &folder, wanted) else { return Ok(()) };
        key.set_expand_string("Path", &list)?;
        let area = windows_sys::w!("Environment") as isize;
        // SAFETY: the text is static and ends with a zero, and no result is asked for.
        unsafe {
            let result = std::ptr::null_mut();
            SendMessageTimeoutW(
                HWND_BROADCAST,
                WM_SETTINGCHANGE,
                0,
                area,
                SMTO_ABORTIFHUNG,
                1000,
                result,
            );
        }
        Ok(())
    }
}

/// A Windows PATH with or without `folder`; `None` if it is so already.
#[cfg(any(windows, test))]
fn edit_list(list: &str, folder: &str, wanted: bool) -> Option<String> {
    let is_ours = |entry: &&str| entry.trim_end_matches('\\').eq_ignore_ascii_case(folder);
    if list.split(';').any(|entry| is_ours(&entry)) == wanted {
        return None;
    }
    let others = list.split(';').filter(|entry| !is_ours(entry) && !list.is_empty());
    Some(others.chain(wanted.then_some(folder)).collect::<Vec<_>>().join(";"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_user_s_path_comes_back_as_it_was() {
        for list in ["", r"%USERPROFILE%\a;C:\工具", r"C:\a;"] {
            let with = edit_list(list, r"C:\ours", true).unwrap();
            assert_eq!(edit_list(&with.to_uppercase(), r"C:\ours", true), None);
            assert_eq!(edit_list(&with, r"C:\ours", false).unwrap(), list);
        }
    }
}
