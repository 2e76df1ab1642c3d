//! Install, upgrade and repair, which are one procedure:
//!
//! 1. Find each profile's DSH and make a plan. With nothing to do, stop here.
//! 2. Take the lock, undo what a killed run left, and plan again.
//! 3. Put a verified Codex and a copy of this executable into the store.
//! 4. Change each profile (see `apply`) and write its receipt.
//! 5. Save `--proxy` and `--default`, point the stable command at the newest copy, and prune.

use std::path::Path;
use std::thread;

use jiff::Timestamp;
use semver::Version;

use super::community::Carried;
use super::plan::{Action, Mode, Plan};
use super::report::{Changes, ProfileReport, Report};
use super::request::{DEFAULT, Request};
use super::{
    apply, checkpoint, claim, codex_readiness, command, community, defaults, journal, tidy,
};
use crate::config::policy::Policy;
use crate::config::{policy, settings_file};
use crate::error::{Error, Result};
use crate::inspect::target::Target;
use crate::store::own_copy::OwnCopy;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::observer::{Observer, Question};
use crate::sys::release::{VERSION, this_version};

/// A request with the policy applied.
struct Job<'a> {
    request: &'a Request<'a>,
    store: &'a Store,
    mode: Mode,
    copy: OwnCopy,
    /// A `--policy` that the sidecar does not obey yet.
    new_policy: Option<&'a Path>,
    /// A choice for the setting `default` that is not saved yet.
    new_default: Option<bool>,
    /// What `--proxy` makes of the saved one, if that is a change.
    new_proxy: Option<Option<String>>,
}

/// What an install would do. It writes nothing and asks nothing.
pub fn survey(request: &Request, targets: &[Target], mode: Mode) -> Result<Report> {
    let job = Job::new(request, targets, mode)?;
    job.preview_all(&job.plans(targets, &Receipt::all(job.store)?)?)
}

pub fn install(
    request: &Request,
    targets: &[Target],
    mode: Mode,
    observer: &dyn Observer,
) -> Result<Report> {
    if request.asked.dry_run {
        return survey(request, targets, mode);
    }
    let (job, store) = (Job::new(request, targets, mode)?, request.store);
    if !mode.repair
        && job.new_proxy.is_none()
        && job.new_default.is_none()
        && job.new_policy.is_none()
    {
        let receipts = Receipt::all(store)?;
        let plans = job.plans(targets, &receipts)?;
        if plans.iter().all(is_settled) && command::is_current(store, &receipts) {
            return job.preview_all(&plans);
        }
    }

    let _lock = claim::claim(store, &store.lock_file(), observer)?;
    targets.iter().try_for_each(|target| journal::recover(&target.profile, observer))?;
    let mut plans = job.plans(targets, &Receipt::all(store)?)?;
    plans.iter_mut().try_for_each(|plan| ask(plan, observer))?;
    let changes = job.changes(&plans)?;
    job.fill_store(&plans, observer)?;
    let profiles = plans.iter().map(|plan| job.carry_out(plan, observer)).collect::<Result<_>>()?;
    if let Some(proxy) = job.new_proxy.clone() {
        settings_file::set(store, "proxy", proxy)?;
    }
    if let Some(default) = job.new_default {
        settings_file::set(store, DEFAULT, default)?;
    }
    tidy::tidy(store, targets.iter().map(|target| target.profile.home.clone()))?;
    Ok(job.report(profiles, changes))
}

impl<'a> Job<'a> {
    fn new(request: &'a Request, targets: &[Target], mode: Mode) -> Result<Self> {
        let store = request.store;
        targets.iter().try_for_each(|it| claim::refuse_acting_for_another(store, &it.profile))?;
        let is_new = |_: &&Path| Policy::of(store, None).ok().as_ref() != Some(&request.policy);
        let new_policy = request.asked.policy.as_deref().filter(is_new);
        let saved = settings_file::read(store).ok().and_then(|it| it.get(DEFAULT)?.as_bool());
        let new_default = request.default.filter(|it| Some(*it) != saved);
        let typed_proxy = request.asked.proxy.as_ref().map(|_| request.typed_proxy.clone());
        let new_proxy = typed_proxy.filter(|it| *it != settings_file::saved_proxy(store));
        Ok(Self {
            request,
            store,
            mode,
            copy: OwnCopy::of_running(store)?,
            new_policy,
            new_default,
            new_proxy,
        })
    }

    fn preview_all(&self, plans: &[Plan]) -> Result<Report> {
        let profiles = plans.iter().map(|plan| Ok(self.preview(plan)?.0));
        Ok(self.report(profiles.collect::<Result<_>>()?, self.changes(plans)?))
    }

    fn plans(&self, targets: &[Target], receipts: &[Receipt]) -> Result<Vec<Plan>> {
        targets
            .iter()
            .map(|target| Plan::make(self.request, self.mode, &self.copy, target, receipts))
            .collect()
    }

    /// The executable is copied while Codex downloads. No profile is touched until both are done.
    fn fill_store(&self, plans: &[Plan], observer: &dyn Observer) -> Result<()> {
        let plans: Vec<_> =
            plans.iter().filter(|plan| plan.action() != Action::KeepNewer).collect();
        thread::scope(|scope| {
            let missing = plans.iter().any(|plan| plan.found.damaged_sidecar.is_some());
            let copying = missing.then(|| scope.spawn(|| self.copy.place()));
            let mut fetched = Vec::new();
            for plan in plans.iter().filter(|plan| !plan.found.damaged_codex.is_empty()) {
                if !fetched.contains(&plan.codex.executable()) {
                    let ask_host = || plan.target.plugins(observer).registry(&plan.target.profile);
                    let source = self.request.source(plan.registry.as_deref(), &ask_host);
                    codex_readiness::fetch(&plan.codex, &source, self.store, observer)?;
                    fetched.push(plan.codex.executable());
                }
            }
            copying.map_or(Ok(()), |thread| thread.join().expect("copying does not panic"))
        })?;
        if let Some(file) = self.new_policy {
            policy::remember(self.store, file)?;
        }
        checkpoint::pass("store-filled", observer)
    }

    fn carry_out(&self, plan: &Plan, observer: &dyn Observer) -> Result<ProfileReport> {
        let (mut report, edits) = self.preview(plan)?;
        if plan.action() == Action::KeepNewer
            || (plan.action() == Action::Nothing && plan.is_recorded())
        {
            return Ok(report);
        }
        let codex_version = codex_readiness::accept(&plan.codex, self.store, observer)?;
        report.codex.version = Some(codex_version.clone());
        apply::apply(plan, edits.rewrites, observer)?;
        report.settings.switch_mode_on(self.store)?;
        self.receipt(plan, codex_version).save(self.store)?;
        checkpoint::mark("receipt-written");
        Ok(report)
    }

    fn preview(&self, plan: &Plan) -> Result<(ProfileReport, defaults::Edits)> {
        let profile = &plan.target.profile;
        let acts = plan.action() != Action::KeepNewer;
        let replaced = if acts && plan.replace { &plan.rivals[..] } else { &[] };
        let carried = Carried::plan(self.store, profile, replaced)?;
        let leaving = (!replaced.is_empty()).then(|| community::leaving(replaced, &carried));
        let mut edits = defaults::plan(
            profile,
            leaving.as_ref(),
            acts && plan.switch_on && plan.found.row_disabled,
        )?;
        edits.configure_our_row(profile, &carried.patch)?;
        Ok((ProfileReport::new(plan, carried, edits.resets.clone()), edits))
    }

    fn receipt(&self, plan: &Plan, codex_version: Version) -> Receipt {
        let now = Timestamp::now();
        let retired = match &plan.receipt {
            Some(old) if old.spec == plan.spec() => old.retired.clone(),
            Some(old) => old.retire(now),
            None => Vec::new(),
        };
        Receipt {
            dsh_home: plan.target.profile.home.clone(),
            profile: plan.target.profile.name.clone(),
            dsh: plan.target.dsh.location.clone(),
            version: this_version(),
            installed_at: now.as_second(),
            sidecar: plan.sidecar.clone(),
            copy: self.copy.clone(),
            codex: plan.codex.executable(),
            codex_version,
            codex_choice: plan.choice.clone(),
            registry: plan.registry.clone(),
            spec: plan.spec(),
            files: plan.bundle.hashes(),
            companion: plan
                .receipt
                .as_ref()
                .map_or(plan.target.leader.is_some(), |it| it.companion),
            retired,
        }
    }

    /// What changes outside the profiles, Codex's package aside.
    fn changes(&self, plans: &[Plan]) -> Result<Changes> {
        let acting = || plans.iter().filter(|plan| plan.action() != Action::KeepNewer);
        let copies = acting().any(|plan| plan.found.damaged_sidecar.is_some());
        let receipts = Receipt::all(self.store)?;
        let is_replaced = |old: &&Receipt| {
            acting().any(|it| it.receipt.as_ref() == Some(old) && it.spec() != old.spec)
        };
        let expired = |old: &Receipt| old.retire(Timestamp::now()).len() <= old.retired.len();
        Ok(Changes {
            copy: copies.then(|| self.copy.executable().into()),
            command: copies || !command::is_current(self.store, &receipts),
            prunes: receipts.iter().filter(is_replaced).any(expired),
            proxy: self.new_proxy.as_ref().map(Option::is_some),
            policy: self.new_policy.map(Path::to_owned),
        })
    }

    fn report(&self, profiles: Vec<ProfileReport>, changes: Changes) -> Report {
        Report {
            dry_run: self.request.asked.dry_run,
            version: VERSION,
            store: self.store.root().to_owned(),
            default: self.request.default,
            command: command::Location::of(self.store),
            changes,
            profiles,
        }
    }
}

/// Nothing to do and nothing to ask.
fn is_settled(plan: &Plan) -> bool {
    match plan.action() {
        Action::KeepNewer => !plan.found.interrupted,
        Action::Nothing => plan.is_recorded() && plan.clashes().is_empty() && !plan.stays_off(),
        _ => false,
    }
}

fn ask(plan: &mut Plan, observer: &dyn Observer) -> Result<()> {
    if plan.action() == Action::KeepNewer {
        return Ok(());
    }
    let profile = plan.target.profile.name.clone();
    if plan.stays_off() {
        plan.switch_on = observer.confirm(&Question::SwitchOn { profile: profile.clone() });
    }
    let plugins = plan.clashes();
    if plugins.is_empty() {
        return Ok(());
    }
    if !observer.confirm(&Question::Replace { profile: profile.clone(), plugins: plugins.clone() })
    {
        return Err(Error::Clash { profile, plugins });
    }
    // The answer covers only the plugins that the question named.
    plan.rivals.retain(|rival| plugins.contains(&rival.package));
    plan.replace = true;
    Ok(())
}
