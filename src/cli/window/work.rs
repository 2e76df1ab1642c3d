//! The window's jobs, done by setup.

use std::path::{Path, PathBuf};

use super::flow::{Found, FoundDsh, Job, Outcome, Work};
use crate::VERSION;
use crate::cli::account::open_in_browser;
use crate::codex::account::{Method, Prompt};
use crate::dsh::profile::DESKTOP;
use crate::error::{Exit, Result};
use crate::setup::account::Installed;
use crate::setup::{self, Extent, Observer, Request, State, Unattended};
use crate::store::{Store, files};

pub struct Setup {
    pub store: Store,
    pub request: Request,
}

impl Setup {
    fn codex(&self) -> Result<Installed<'_>> {
        Installed::find(&self.store, &self.request)
    }

    fn request(&self, app: Option<&Path>) -> Request {
        let mut request = self.request.clone();
        if let Some(app) = app {
            request.dsh = Some(app.to_owned());
            // Any other profile would take whatever program was picked for a `dsh`, and run it.
            request.profiles = vec![DESKTOP.to_owned()];
        }
        request
    }
}

impl Work for Setup {
    fn survey(&self, app: Option<&Path>) -> Result<Found> {
        let request = Request { dry_run: true, ..self.request(app) };
        let (dsh, installed) = match setup::install(&self.store, &request, &Unattended) {
            Ok(mut report) => {
                let first = report.profiles.swap_remove(0);
                let location = first.dsh.location;
                let launcher = (first.dsh.app_executable)
                    .map(|program| if cfg!(windows) { program } else { location.clone() });
                let dsh = FoundDsh { location, version: first.dsh.version, launcher };
                (Ok(dsh), first.found_version)
            }
            Err(error) if error.exit == Exit::NoDsh => {
                let profiles = setup::status(&self.store, &self.request)?.profiles.into_iter();
                let present = profiles.filter(|profile| profile.state != State::Removed);
                (Err(error), present.map(|profile| profile.version).max())
            }
            Err(error) => return Err(error),
        };
        Ok(Found { dsh, installed, offered: VERSION.parse().expect("cargo checks the version") })
    }

    fn run(&self, job: Job, app: Option<&Path>, observer: &dyn Observer) -> Result<Outcome> {
        let request = Request { repair: job == Job::Repair, ..self.request(app) };
        match job {
            Job::Install | Job::Repair => {
                let report = setup::install(&self.store, &request, observer)?;
                Ok(Outcome {
                    needs_restart: report.profiles.iter().any(|profile| profile.restart_needed),
                    needs_sign_in: self.codex().is_ok_and(|codex| codex.may_need_login()),
                })
            }
            Job::Remove => {
                setup::remove(&self.store, &request, Extent { all: true, purge: true }, observer)?;
                Ok(Outcome::default())
            }
            Job::SignIn => {
                let show = |prompt: &Prompt| open_in_browser(&prompt.url);
                self.codex()?.login(Method::Browser, show, observer)?;
                Ok(Outcome::default())
            }
        }
    }

    fn save_log(&self, text: &str) -> Result<PathBuf> {
        let path = self.store.logs_dir().join("window.log");
        files::write_atomic(&path, text.as_bytes()).map(|()| path)
    }
}
