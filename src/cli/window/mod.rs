//! The window that a double-click opens.
//!
//! `flow` decides what is shown and `wording` puts it into words, on every system. Only `windows`
//! and `macos` draw. `work` is the link to setup.

pub mod flow;
#[cfg(target_os = "macos")]
mod macos;
pub mod page;
#[cfg(windows)]
mod windows;
pub mod wording;
mod work;

use super::{Options, launch};
use crate::error::{Error, Exit, Result};
use crate::store::Store;
use flow::Flow;
use page::{Action, Desktop};
use wording::Language;

#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Begin with the question whether to remove
    #[arg(long)]
    remove: bool,
    #[command(flatten)]
    launch: launch::Launch,
}

pub(super) fn run(args: &Args, options: &Options) -> Result<Exit> {
    if options.dry_run {
        return Err(Error::new(Exit::Usage, "the window has no dry run")
            .hint("run `dsh-codex-setup install --dry-run`"));
    }
    args.launch.without_console("window", || {
        let (desktop, language) = native()?;
        let work = work::Setup { store: Store::locate()?, request: options.request() };
        Ok(Flow::new(&*desktop, &work, language).run(args.remove.then_some(Action::Remove)))
    })
}

#[cfg(any(windows, target_os = "macos"))]
fn native() -> Result<(Box<dyn Desktop>, Language)> {
    #[cfg(target_os = "macos")]
    use macos::Native;
    #[cfg(windows)]
    use windows::Native;
    let language = Language::from_tag(&sys_locale::get_locale().unwrap_or_default());
    Ok((Box::new(Native::start()), language))
}

#[cfg(not(any(windows, target_os = "macos")))]
fn native() -> Result<(Box<dyn Desktop>, Language)> {
    Err(Error::new(Exit::Usage, "there is a window only on Windows and macOS")
        .hint("run `dsh-codex-setup install`"))
}
