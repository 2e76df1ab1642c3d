//! Checks every link from DSH to the model. Nothing here needs a DSH that boots.
//!
//! 1. The files: DSH, the profile, the bundle, the sidecar and Codex. `--fix` repairs these.
//! 2. The programs: the sidecar starts, and Codex is contained, connected and signed in.
//! 3. Through the sidecar: the models and, if asked, a real tool round trip.

mod check;
mod codex;
mod files;
mod report;
mod sidecar;

use serde::Serialize;

pub use self::check::{Check, Link, State};
pub use self::report::write_report;
use self::sidecar::Sidecar;
use super::target::{self, Target};
use super::{Observer, Request, Step, account, defaults, status};
use crate::codex::launch::Launch;
use crate::dsh::find;
use crate::dsh::profile::Profile;
use crate::error::{Exit, Result};
use crate::store::receipt::Receipt;
use crate::store::{Store, settings};

#[derive(Debug, Clone, Copy)]
pub struct Scope {
    pub fix: bool,
    /// Spend two small model requests of the user's account.
    pub live: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Diagnosis {
    pub healthy: bool,
    pub version: &'static str,
    pub profiles: Vec<Findings>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Findings {
    #[serde(flatten)]
    pub profile: Profile,
    pub checks: Vec<Check>,
}

/// Examines the profiles that `request` names; by default, all that have the plugin.
pub fn examine(
    store: &Store,
    request: &Request,
    scope: Scope,
    observer: &dyn Observer,
) -> Result<Diagnosis> {
    let mut profiles = Vec::new();
    for profile in patients(store, request)? {
        let checks = examine_profile(store, request, &profile, scope, observer)?;
        profiles.push(Findings { profile, checks });
    }
    let healthy = !profiles.iter().flat_map(|it| &it.checks).any(Check::is_problem);
    Ok(Diagnosis { healthy, version: crate::VERSION, profiles })
}

fn patients(store: &Store, request: &Request) -> Result<Vec<Profile>> {
    let receipts = status::receipts(store, request)?;
    let mut profiles: Vec<_> = receipts.iter().map(Profile::of).collect();
    profiles.extend(status::unrecorded(store, request)?.profiles());
    if profiles.is_empty() || !request.profiles.is_empty() {
        for name in target::names(request, &receipts)? {
            if !profiles.iter().any(|profile| profile.name == name) {
                profiles.push(match Target::find(&name, request, &receipts) {
                    Ok(target) => target.profile,
                    Err(_) => Profile { home: find::home(request.dsh_home.as_deref())?, name },
                });
            }
        }
    }
    Ok(profiles)
}

fn examine_profile(
    store: &Store,
    request: &Request,
    profile: &Profile,
    scope: Scope,
    observer: &dyn Observer,
) -> Result<Vec<Check>> {
    let request = Request {
        profiles: vec![profile.name.clone()],
        dsh_home: Some(profile.home.clone()),
        ..request.clone()
    };
    let examining = Step::Examine { profile: profile.name.clone() };
    observer.step(&examining);
    let (mut checks, mut receipt) = files::examine(store, &request, profile, observer)?;
    let wants_change = checks.iter().any(|it| it.repairable) || request.proxy.is_some();
    if scope.fix && wants_change && !request.dry_run {
        let repair = repair(store, &request, &checks, observer)?;
        observer.step(&examining);
        (checks, receipt) = files::examine(store, &request, profile, observer)?;
        checks.push(repair);
    }
    if let Some(receipt) = &receipt {
        account::block_on(observer, async {
            run_programs(store, receipt, scope, &mut checks).await;
            Ok(())
        })?;
    }
    let later = [Link::Settings, Link::Sidecar, Link::Codex, Link::Containment, Link::Network];
    let last = [Link::Login, Link::Models].into_iter().chain(scope.live.then_some(Link::Live));
    for link in later.into_iter().chain(last) {
        if !checks.iter().any(|check| check.link == link) {
            checks.push(Check::skipped(link));
        }
    }
    checks.sort_by_key(|check| check.link);
    Ok(checks)
}

fn repair(
    store: &Store,
    request: &Request,
    found: &[Check],
    observer: &dyn Observer,
) -> Result<Check> {
    match super::install(store, &Request { repair: true, ..request.clone() }, observer) {
        Ok(_) => {
            let faults = found.iter().filter(|check| check.repairable);
            let faults: Vec<_> = faults.map(|check| format!("was: {}", check.summary)).collect();
            let done = Check::ok(Link::Repair, "done; restart DSH if it is running");
            Ok(if faults.is_empty() { done } else { done.with_detail(faults.join("\n")) })
        }
        Err(error) if error.exit == Exit::Cancelled => Err(error),
        Err(error) => Ok(Check::failed(Link::Repair, "the repair failed", error)),
    }
}

/// A program whose files are damaged is not started.
async fn run_programs(store: &Store, receipt: &Receipt, scope: Scope, checks: &mut Vec<Check>) {
    let is_sound = |checks: &[Check], links: &[Link]| {
        !checks.iter().any(|check| check.is_problem() && links.contains(&check.link))
    };
    let row = defaults::row_config(&Profile::of(receipt));
    let mut sidecar = None;
    if is_sound(checks, &[Link::Sidecar]) {
        let started = Sidecar::start(store, receipt, &row).await;
        checks.push(sidecar::describe(&started, receipt));
        sidecar = started.ok();
    }
    let loaded = settings::load(store, &row)
        .and_then(|settings| Ok((Launch::new(&receipt.codex, &settings)?, settings)));
    let (launch, settings) = match loaded {
        Ok(loaded) => loaded,
        Err(error) => return checks.push(Check::failed(Link::Settings, "not valid", error)),
    };
    checks.push(Check::ok(Link::Settings, "valid"));
    if is_sound(checks, &[Link::Codex]) {
        checks.extend(codex::examine(store, receipt, &launch, &settings).await);
    }
    let Some(mut sidecar) = sidecar else { return };
    if is_sound(checks, &[Link::Codex, Link::Containment]) {
        let (check, default) = sidecar.check_models().await;
        checks.push(check);
        if let Some(model) = default.filter(|_| scope.live && is_sound(checks, &[Link::Login])) {
            checks.push(sidecar.check_round_trip(&model).await);
        }
    }
    sidecar.stop().await;
}
