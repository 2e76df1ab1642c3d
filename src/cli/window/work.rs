//! The window's jobs, done by setup. Each reads the policy anew, so that "Try again" sees a mended one.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::flow::Work;
use super::screen::{Found, FoundDsh, Job, Outcome};
use crate::cli::launch::open_sign_in;
use crate::codex::server::messages::requests::StartLogin;
use crate::dsh::profile::DESKTOP;
use crate::error::{Error, Result};
use crate::inspect::status::{self, State};
use crate::inspect::target::Selection;
use crate::setup::account::Installed;
use crate::setup::plan::Mode;
use crate::setup::remove::Extent;
use crate::setup::request::{Asked, Request};
use crate::setup::{install, remove};
use crate::store::log::RunLog;
use crate::store::paths::Store;
use crate::sys::observer::Observer;
use crate::sys::release::this_version;

pub struct Setup {
    pub store: Store,
    pub asked: Asked,
    pub selection: Selection,
    pub log: RunLog,
    /// The answer about the default, which "Try again" does not ask for again.
    pub default: OnceLock<Option<bool>>,
}

impl Setup {
    fn selection(&self, app: Option<&Path>) -> Selection {
        // Any other profile would take whatever program was picked for a `dsh`, and run it.
        let picked = |app: &Path| Selection {
            profiles: vec![DESKTOP.into()],
            dsh: Some(app.into()),
            ..self.selection.clone()
        };
        app.map_or_else(|| self.selection.clone(), picked)
    }
}

impl Work for Setup {
    fn survey(&self, app: Option<&Path>) -> Result<Found> {
        let request = Request::resolve(&self.store, &self.asked)?;
        let (dsh, installed) = match request.targets(&self.selection(app)) {
            Ok(targets) => {
                let first =
                    install::survey(&request, &targets, Mode::default())?.profiles.swap_remove(0);
                let location = first.dsh.location;
                let launcher = (first.dsh.app_executable)
                    .map(|program| if cfg!(windows) { program } else { location.clone() });
                (
                    Ok(FoundDsh { location, version: first.dsh.version, launcher }),
                    first.found_version,
                )
            }
            Err(error) => {
                let profiles = status::status(&self.store, &self.selection)?.profiles.into_iter();
                let present = profiles.filter(|profile| profile.state != State::Removed);
                (Err(error), present.map(|profile| profile.version).max())
            }
        };
        Ok(Found { dsh, installed, offered: this_version() })
    }

    fn run(&self, job: Job, app: Option<&Path>, observer: &dyn Observer) -> Result<Outcome> {
        let (mut request, selection) =
            (Request::resolve(&self.store, &self.asked)?, self.selection(app));
        if job == Job::Install {
            match self.default.get() {
                Some(answer) => request.default = *answer,
                None => request.offer_default(&selection, observer)?,
            }
            self.default.get_or_init(|| request.default);
        }
        let codex = || Installed::find(&request, &self.selection);
        match job {
            Job::Install | Job::Repair => {
                let mode = Mode { repair: job == Job::Repair, allow_downgrade: false };
                let report =
                    install::install(&request, &request.targets(&selection)?, mode, observer)?;
                return Ok(Outcome {
                    is_default: report.default == Some(true),
                    needs_restart: report.profiles.iter().any(|profile| profile.restart_needed),
                    needs_sign_in: codex().is_ok_and(|codex| codex.needs_login(observer)),
                });
            }
            Job::Remove => {
                _ = remove::remove(
                    &self.store,
                    &selection,
                    Extent { all: true, purge: true, dry_run: false },
                    observer,
                )?
            }
            Job::SignIn => {
                _ = codex()?.login(
                    StartLogin::Browser,
                    |prompt| open_sign_in(&prompt.url),
                    observer,
                )?
            }
        }
        Ok(Outcome::default())
    }

    fn save_log(&self, error: &Error) -> Result<PathBuf> {
        self.log.save(&self.store, "window.log", Some(error))
    }
}
