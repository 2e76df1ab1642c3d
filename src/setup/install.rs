//! Install, upgrade and repair, which are one procedure:
//!
//! 1. Find each profile's DSH and make a plan. With nothing to do, stop here.
//! 2. Take the lock, undo what a killed run left, and plan again.
//! 3. Put a verified Codex and a copy of this executable into the store.
//! 4. Change each profile (see `apply`) and write its receipt.
//! 5. Save `--proxy`, point the stable command at the newest copy, and prune.

use std::path::PathBuf;
use std::{env, thread};

use jiff::Timestamp;
use semver::Version;

use super::community::{self, Carried};
use super::plan::{Action, Plan};
use super::report::{ProfileReport, Report};
use super::target::{self, Target};
use super::{
    Observer, Question, Request, apply, checkpoint, codex_choice, command, defaults, journal,
};
use crate::VERSION;
use crate::error::{Error, Exit, Result};
use crate::store::own_copy::OwnCopy;
use crate::store::policy::{self, Policy};
use crate::store::receipt::{CodexChoice, Receipt};
use crate::store::{Store, machine, settings};

/// How `update` gives its `--proxy` to the installs that it starts, which would save a flag.
pub const ONE_RUN_PROXY_VARIABLE: &str = "DSH_CODEX_ONE_RUN_PROXY";

/// A request with the policy applied.
pub(super) struct Job<'a> {
    pub store: &'a Store,
    pub request: Request,
    /// What the user asked for this time, which the receipt remembers.
    pub choice: Option<CodexChoice>,
    /// What the policy demands, which outranks that for as long as it stands.
    pub fixed_choice: Option<CodexChoice>,
    /// The user's `--registry`, remembered for when the pin moves.
    pub registry: Option<String>,
    pub copy: OwnCopy,
    /// A `--proxy` that our settings do not hold yet.
    new_settings: settings::Layer,
    /// A `--policy` that the sidecar does not obey yet.
    new_policy: Option<PathBuf>,
}

/// With `request.dry_run` this is a survey: it writes nothing and asks nothing.
pub fn install(store: &Store, request: &Request, observer: &dyn Observer) -> Result<Report> {
    let job = Job::new(store, request)?;
    let receipts = Receipt::all(store)?;
    let targets = Target::all(&job.request, &receipts)?;
    targets.iter().try_for_each(|it| target::refuse_acting_for_another(store, &it.profile))?;
    if request.dry_run || !request.repair {
        let plans = job.plans(&targets, &receipts)?;
        let idle = plans.iter().all(is_settled)
            && job.new_settings.is_empty()
            && job.new_policy.is_none()
            && command::is_current(store, &receipts);
        if request.dry_run || idle {
            let profiles = plans.iter().map(|plan| Ok(job.preview(plan)?.0));
            return Ok(job.report(profiles.collect::<Result<_>>()?));
        }
    }

    let _lock = super::lock(store, observer)?;
    targets.iter().try_for_each(|target| journal::recover(&target.profile, observer))?;
    let mut plans = job.plans(&targets, &Receipt::all(store)?)?;
    plans.iter_mut().try_for_each(|plan| ask(plan, observer))?;
    job.fill_store(&plans, observer)?;
    let profiles = plans.iter().map(|plan| job.carry_out(plan, observer)).collect::<Result<_>>()?;
    if !job.new_settings.is_empty() {
        settings::save(store, &job.new_settings)?;
    }
    super::tidy(store, request)?;
    Ok(job.report(profiles))
}

impl<'a> Job<'a> {
    fn new(store: &'a Store, asked: &Request) -> Result<Self> {
        let policy = Policy::of(store, asked.policy.as_deref())?;
        let mut request = asked.clone().under(&policy);
        let saved_proxy = settings::saved_proxy(store);
        let mut new_settings = settings::Layer::new();
        if let Some(proxy) = asked.proxy.as_deref().filter(|it| saved_proxy.as_deref() != Some(it))
        {
            new_settings.insert("proxy".into(), proxy.into());
            settings::validate("`--proxy`", &new_settings)?;
        }
        request.proxy = request.proxy.or(env::var(ONE_RUN_PROXY_VARIABLE).ok()).or(saved_proxy);
        request.sidecar =
            request.sidecar.or_else(|| machine::is_running_copy().then(machine::executable));
        let (choice, fixed_choice) = match codex_choice::requested(&request)? {
            fixed if policy.codex_version.is_some() => (None, fixed),
            choice => (choice, None),
        };
        let new_policy =
            asked.policy.clone().filter(|_| Policy::of(store, None).ok() != Some(policy));
        let copy = OwnCopy::of_running(store)?;
        let registry = asked.registry.clone();
        Ok(Self { store, request, choice, fixed_choice, registry, copy, new_settings, new_policy })
    }

    fn plans(&self, targets: &[Target], receipts: &[Receipt]) -> Result<Vec<Plan>> {
        targets.iter().map(|target| Plan::make(self, target, receipts)).collect()
    }

    /// The executable is copied while Codex downloads. No profile is touched until both are done.
    fn fill_store(&self, plans: &[Plan], observer: &dyn Observer) -> Result<()> {
        let plans: Vec<_> =
            plans.iter().filter(|plan| plan.action() != Action::KeepNewer).collect();
        thread::scope(|scope| {
            let missing = plans.iter().any(|plan| plan.found.copy_missing);
            let copying = missing.then(|| scope.spawn(|| self.copy.place()));
            let mut fetched = Vec::new();
            for plan in plans.iter().filter(|plan| plan.found.codex_missing) {
                if !fetched.contains(&plan.codex.executable()) {
                    let mut request = self.request.clone();
                    request.registry = request.registry.or(plan.registry.clone());
                    plan.codex.fetch(self.store, &request, &plan.target, observer)?;
                    fetched.push(plan.codex.executable());
                }
            }
            copying.map_or(Ok(()), |thread| thread.join().expect("copying does not panic"))
        })?;
        if let Some(file) = &self.new_policy {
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
        let codex_version = plan.codex.accept(self.store, observer)?;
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
            version: VERSION.parse().expect("cargo checks the version"),
            installed_at: now.as_second(),
            sidecar: plan.sidecar.clone(),
            copy: self.copy.clone(),
            codex: plan.codex.executable(),
            codex_version,
            codex_choice: plan.choice.clone(),
            registry: plan.registry.clone(),
            spec: plan.spec(),
            files: plan.bundle.hashes(),
            retired,
        }
    }

    fn report(&self, profiles: Vec<ProfileReport>) -> Report {
        Report {
            dry_run: self.request.dry_run,
            version: VERSION,
            store: self.store.root().to_owned(),
            command: command::Location::of(self.store),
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
    let message = format!(
        "profile `{profile}` has {}, which cannot run beside this plugin",
        plugins.join(" and ")
    );
    if !observer.confirm(&Question::Replace { profile, plugins: plugins.clone() }) {
        return Err(Error::new(Exit::Usage, message)
            .hint("add `--replace` to swap it out; its settings and sessions carry over"));
    }
    // The answer covers only the plugins that the question named.
    plan.rivals.retain(|rival| plugins.contains(&rival.package));
    plan.replace = true;
    Ok(())
}
