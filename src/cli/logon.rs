//! `logon`: the per-user half of a fleet install, which the system starts at each login.

use std::sync::Mutex;

use super::{Options, launch};
use crate::error::{Error, Exit, Result};
use crate::setup::{self, Observer, Request, Step};
use crate::store::{Store, files};

/// Nobody is watching, so it asks nothing, and it leaves a log of its last run.
pub fn run(args: &launch::Launch, options: &Options) -> Result<Exit> {
    args.without_console("logon", || {
        if setup::target::is_system_account() {
            return Err(Error::new(Exit::Usage, "`logon` never runs as root or SYSTEM")
                .hint("let the system start it as each user; see docs/fleet.md"));
        }
        let store = Store::locate()?;
        let log = Log::default();
        // The administrator's version counts, also when it is an older one.
        let request = Request {
            allow_downgrade: crate::store::machine::is_running_copy(),
            ..options.request()
        };
        let outcome = setup::install(&store, &request, &log);
        match &outcome {
            Err(error) => {
                log.detail(&format!("error {}: {error}", error.exit as u8));
                error.hint.iter().for_each(|hint| log.detail(&format!("hint: {hint}")));
            }
            Ok(_) => log.detail("done"),
        }
        if !options.dry_run {
            let text = log.0.into_inner().expect("no thread panics with the log");
            files::write_atomic(&store.logs_dir().join("logon.log"), text.as_bytes())?;
        }
        outcome.map(|_| Exit::Done)
    })
}

#[derive(Default)]
struct Log(Mutex<String>);

impl Observer for Log {
    fn step(&self, step: &Step) {
        self.detail(&step.to_string());
    }

    fn detail(&self, text: &str) {
        let line = format!("{:.0} {}\n", jiff::Timestamp::now(), text.trim_end());
        self.0.lock().expect("no thread panics with the log").push_str(&line);
    }
}
