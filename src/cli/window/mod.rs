//! The window that a double-click opens.
//!
//! `flow` decides what is shown and `wording` puts it into words, on every system. Only `windows`
//! and `macos` draw. `work` is the link to setup.

mod flow;
#[cfg(target_os = "macos")]
mod macos;
mod page;
mod screen;
#[cfg(windows)]
mod windows;
mod wording;
mod work;

use self::flow::Flow;
use self::page::{Action, Desktop};
use crate::cli::exit::Exit;
use crate::cli::launch;
use crate::cli::options::Options;
use crate::error::Result;
use crate::store::log::RunLog;
use crate::store::paths::Store;
use crate::text::Language;
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    #[arg(long)]
    remove: bool,
    #[command(flatten)]
    launch: launch::Launch,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    args.launch.without_console("window", || {
        let desktop = native()?;
        let work = work::Setup {
            store: Store::locate()?,
            asked: options.asked(),
            default: Default::default(),
            selection: options.selection(),
            log: RunLog::start(),
        };
        Ok(Flow::new(&*desktop, &work, Language::of_user())
            .run(args.remove.then_some(Action::Remove)))
    })
}

#[cfg(any(windows, target_os = "macos"))]
fn native() -> Result<Box<dyn Desktop>> {
    #[cfg(target_os = "macos")]
    use macos::Native;
    #[cfg(windows)]
    use windows::Native;

    Ok(Box::new(Native::start()))
}

#[cfg(not(any(windows, target_os = "macos")))]
fn native() -> Result<Box<dyn Desktop>> {
    Err(crate::error::Error::NoWindow)
}
