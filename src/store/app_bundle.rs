//! Copying this executable out of a macOS app.

use std::path::{Path, PathBuf};

/// The app whose main executable is `program`.
pub fn of(program: &Path) -> Option<&Path> {
    let folder = program.parent().filter(|folder| folder.ends_with("Contents/MacOS"))?;
    folder.parent()?.parent().filter(|app| app.extension().is_some_and(|suffix| suffix == "app"))
}

/// The file to copy in place of `program`. The signature of an app's main executable covers the
/// app's `Info.plist`, so macOS kills a copy of it; our app carries a second one, signed alone.
pub fn standalone(program: &Path) -> PathBuf {
    let helper = of(program).map(|app| app.join("Contents/Helpers/dsh-codex-setup"));
    helper.filter(|helper| helper.is_file()).unwrap_or_else(|| program.to_owned())
}

/// Lets a copy run without Gatekeeper's prompt, which nobody could answer for a sidecar,
/// and proves that it does run.
#[cfg(target_os = "macos")]
pub fn make_runnable(copy: &Path) -> crate::error::Result<()> {
    use std::ffi::CString;
    use std::io;
    use std::os::unix::ffi::OsStrExt;
    use std::process::Command;
    use std::time::Duration;

    use crate::error::Error;
    use crate::sys::process;

    const PATIENCE: Duration = Duration::from_secs(120);
    let name = CString::new(copy.as_os_str().as_bytes()).map_err(io::Error::from)?;
    // SAFETY: both strings are terminated and outlive the call.
    if unsafe { libc::removexattr(name.as_ptr(), c"com.apple.quarantine".as_ptr(), 0) } != 0
        && !matches!(io::Error::last_os_error().raw_os_error(), Some(libc::ENOATTR | libc::ENOTSUP))
    {
        return Err(Error::CopyBlocked { copy: copy.into() });
    }
    let mut codesign = Command::new("/usr/bin/codesign");
    codesign.args(["--verify", "--strict"]).arg(copy);
    let checked = process::query(codesign, PATIENCE)?;
    // A build from source on an Intel Mac has no signature, and needs none.
    if !checked.succeeded() && !checked.stderr.contains("not signed at all") {
        return Err(Error::BadSignature { said: checked.stderr.trim().into() });
    }
    let mut trial = Command::new(copy);
    trial.arg("--version");
    // In a fleet the machine-wide copy is the sidecar, and an allow-list may refuse any other.
    match super::machine::is_running_copy() || process::query(trial, PATIENCE)?.succeeded() {
        true => Ok(()),
        false => Err(Error::CopyBlocked { copy: copy.into() }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::files;

    #[test]
    fn only_an_apps_main_executable_is_swapped_for_its_helper() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).join("dsh-codex-setup");
        let (main, helper) = (path("A b.app/Contents/MacOS"), path("A b.app/Contents/Helpers"));
        assert_eq!(standalone(&main), main);
        files::write_atomic(&helper, b"").unwrap();
        assert_eq!(standalone(&main), helper);
        for other in [helper, path("bin"), path("folder/Contents/MacOS")] {
            assert_eq!((of(&other), &standalone(&other)), (None, &other));
        }
    }
}
