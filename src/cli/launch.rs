//! This process and the desktop: whether a double-click started it, and opening things as one does.

use std::ffi::OsString;
use std::io::{
    IsTerminal, {self},
};

use super::exit::Exit;
use crate::error::Result;

/// Options of the commands that the desktop starts, with no terminal.
#[derive(Debug, Default, clap::Args)]
pub struct Launch {
    /// Set on the second start, which has a hidden console
    #[arg(long, hide = true)]
    relaunched: bool,
}

/// At an app's first launch, macOS may add a process serial number.
pub fn typed_words(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_serial = |word: &OsString| word.as_encoded_bytes().starts_with(b"-psn_");
    words.enumerate().filter(|(at, word)| *at != 1 || !is_serial(word)).map(|it| it.1).collect()
}

/// Whether a run without arguments came from Explorer or Finder.
pub fn is_double_click() -> bool {
    #[cfg(windows)]
    return console::belongs_to_no_shell();
    #[cfg(not(windows))]
    return cfg!(target_os = "macos")
        && !io::stdin().is_terminal()
        && std::env::current_exe().is_ok_and(|path| crate::store::app_bundle::of(&path).is_some());
}

/// The address is on the screen too, or the sign-in can be cancelled, for when this fails.
pub fn open_sign_in(url: &str) {
    if url.starts_with("https://") {
        let _ = open::that_detached(url);
    }
}

impl Launch {
    /// Runs `command` so that no console window stays on the screen.
    ///
    /// Windows gives a new console to every child of a process that has none. So a process that
    /// the desktop started leaves its own, and starts again as `name` with a hidden one to hand down.
    pub fn without_console(
        &self,
        name: &str,
        command: impl FnOnce() -> Result<Exit>,
    ) -> Result<Exit> {
        #[cfg(windows)]
        if !self.relaunched && console::belongs_to_no_shell() {
            return console::relaunch_hidden(name).map(|()| Exit::Done);
        }
        let _ = (name, self.relaunched);
        command()
    }
}

#[cfg(windows)]
mod console {
    use std::os::windows::io::AsRawHandle;
    use std::process::Command;

    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};

    use super::*;
    use crate::sys::process;

    /// Explorer gives a console of our own, or none on Windows 11 24H2. A program that reads our
    /// output may do the same, but it redirects that output.
    pub fn belongs_to_no_shell() -> bool {
        let mut ids = [0; 2];
        // SAFETY: `ids` has room for the stated number.
        let sharers = unsafe { GetConsoleProcessList(ids.as_mut_ptr(), 2) };
        sharers <= 1 && (io::stdout().is_terminal() || io::stdout().as_raw_handle().is_null())
    }

    /// Does not wait: a removal must be able to delete this executable.
    pub fn relaunch_hidden(name: &str) -> Result<()> {
        // SAFETY: the call has no preconditions.
        unsafe { FreeConsole() };
        let program = std::env::current_exe()?;
        let given: Vec<_> = std::env::args_os().skip(1).collect();
        let mut command = Command::new(program);
        command.args(if given.is_empty() { vec![name.into()] } else { given }).arg("--relaunched");
        process::detach(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_serial_number_is_no_argument() {
        assert_eq!(typed_words(["app", "-psn_0_123"].map(OsString::from).into_iter()), ["app"]);
    }
}
