//! `logon`: the per-user half of a fleet install, which the system starts at each login.

use tracing::info;

use super::exit::Exit;
use super::launch::Launch;
use super::options::Options;
use crate::error::{Error, Result};
use crate::setup::install::install;
use crate::setup::plan::Mode;
use crate::setup::request::Request;
use crate::store::log::RunLog;
use crate::store::paths::Store;
use crate::sys::observer::Unattended;
use crate::sys::user;

/// Nobody is watching, so it asks nothing, and it leaves a log of its last run.
pub fn run(args: &Launch, options: &Options) -> Result<Exit> {
    args.without_console("logon", || {
        if user::is_system_account() {
            return Err(Error::LogonAsSystem);
        }
        let (store, asked, log) = (Store::locate()?, options.asked(), RunLog::start());
        // The administrator's version counts, also when it is an older one.
        let mode =
            Mode { repair: false, allow_downgrade: crate::store::machine::is_running_copy() };
        let outcome = Request::resolve(&store, &asked).and_then(|request| {
            install(&request, &request.targets(&options.selection())?, mode, &Unattended)
        });
        if outcome.is_ok() {
            info!("done");
        }
        if !options.dry_run {
            log.save(&store, "logon.log", outcome.as_ref().err())?;
        }
        outcome.map(|_| Exit::Done)
    })
}
