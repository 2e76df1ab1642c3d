//! Checks every link from DSH to the model. Nothing here needs a DSH that boots.
//!
//! 1. The files: DSH, the profile, the bundle, the sidecar and Codex. `--fix` repairs these.
//! 2. The programs: the sidecar starts, and Codex is contained, connected and signed in.
//! 3. Through the sidecar: the models and, if asked, a real tool round trip.

use crate::inspect::codex_checks::Probes;
use serde::Serialize;

use super::install;
use super::plan::Mode;
use super::request::{Asked, Request};
use crate::codex::server::pool::Pool;
use crate::dsh::profile::Profile;
use crate::error::{Error, Result};
use crate::inspect::check::{Check, Link};
use crate::inspect::file_checks;
use crate::inspect::findings::Findings;
use crate::inspect::target::Selection;
use crate::inspect::unrecorded::Unrecorded;
use crate::store::paths::Store;
use crate::sys::observer::Observer;
use crate::sys::release::VERSION;
use crate::text::{Text, text};
pub struct Visit<'a> {
    pub store: &'a Store,
    /// By default, all profiles that have the plugin.
    pub selection: &'a Selection,
    /// What a repair is to obey, if one is wanted.
    pub fix: Option<&'a Asked>,
    /// Spend three small model requests of the user's account.
    pub live: bool,
    pub observer: &'a dyn Observer,
}

#[derive(Debug, Clone, Serialize)]
pub struct Diagnosis {
    pub healthy: bool,
    pub version: &'static str,
    pub profiles: Vec<Findings>,
}

impl Visit<'_> {
    pub fn examine(&self) -> Result<Diagnosis> {
        let probes = Probes::default();
        let profiles = self
            .patients()?
            .iter()
            .map(|it| self.examine_profile(it, &probes))
            .collect::<Result<Vec<_>>>()?;
        let healthy = !profiles.iter().flat_map(|it| &it.checks).any(Check::is_problem);
        Ok(Diagnosis { healthy, version: VERSION, profiles })
    }

    fn patients(&self) -> Result<Vec<Profile>> {
        let Self { store, selection, .. } = self;
        let receipts = selection.receipts(store)?;
        let mut profiles: Vec<_> = receipts.iter().map(Profile::of).collect();
        profiles.extend(
            Unrecorded::find(store, selection.home())?
                .profiles()
                .filter(|it| selection.includes(it)),
        );
        if profiles.is_empty() || !selection.profiles.is_empty() {
            for name in selection.names(&receipts)? {
                if !profiles.iter().any(|profile| profile.name == name) {
                    profiles.push(match selection.target(&name, &receipts) {
                        Ok(target) => target.profile,
                        Err(_) => Profile { home: selection.home()?, name },
                    });
                }
            }
        }
        Ok(profiles)
    }

    fn examine_profile(&self, profile: &Profile, probes: &Probes) -> Result<Findings> {
        let Self { store, observer, live, .. } = *self;
        let examine_files = || {
            observer.step(text!("step-examine", profile = profile.name));
            file_checks::examine(store, self.selection.dsh.as_deref(), profile, observer)
        };
        let (mut checks, mut receipt) = examine_files()?;
        let wants_change =
            |asked: &&Asked| checks.iter().any(|it| it.repairable) || asked.proxy.is_some();
        if let Some(asked) = self.fix.filter(wants_change) {
            let repair = self.repair(asked, profile, &checks)?;
            (checks, receipt) = examine_files()?;
            checks.push(repair);
        }
        let mut findings = Findings::new(Some(profile.clone()), checks);
        if let Some(receipt) = &receipt {
            Pool::run(observer, async |pool| {
                findings.examine(store, pool, receipt, probes, live).await;
                Ok(())
            })?;
        }
        findings.complete(live);
        Ok(findings)
    }

    fn repair(&self, asked: &Asked, profile: &Profile, found: &[Check]) -> Result<Check> {
        let repaired = Request::resolve(self.store, asked).and_then(|request| {
            let targets = request.targets(&self.selection.narrowed_to(profile))?;
            install::install(
                &request,
                &targets,
                Mode { repair: true, allow_downgrade: false },
                self.observer,
            )
        });
        let faults = found.iter().filter(|check| check.repairable);
        match repaired {
            Ok(_) => Ok(Check {
                detail: Text::lines(faults.map(|check| text!("repair-was", fault = check.summary))),
                ..Check::ok(Link::Repair, text!("repair-done"))
            }),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            Err(error) => Ok(Check::failed(Link::Repair, text!("repair-failed"), &error)),
        }
    }
}
