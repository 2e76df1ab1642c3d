//! What the user asked for, resolved once against the policy and what earlier runs saved.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::codex::package::choice::executable_at;
use crate::codex::package::registry::Source;
use crate::config::policy::Policy;
use crate::config::settings_file;
use crate::dsh::profile::{ACP, BUILT_IN, HEADLESS, Profile, WEB};
use crate::error::{Error, Result};
use crate::inspect::target::{Selection, Target};
use crate::net::address::Proxy;
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::observer::{Observer, Question};
use crate::sys::variables;

/// The setting that makes Codex the default.
pub const DEFAULT: &str = "default";

/// As typed.
#[derive(Debug, Clone, Default)]
pub struct Asked {
    pub codex_version: Option<String>,
    pub codex_sha512: Option<String>,
    pub codex: Option<PathBuf>,
    pub registry: Option<String>,
    pub offline: Option<PathBuf>,
    pub proxy: Option<String>,
    pub policy: Option<PathBuf>,
    pub replace: bool,
    /// `--default` or `--no-default`.
    pub default: Option<bool>,
    pub dry_run: bool,
}

pub struct Request<'a> {
    pub store: &'a Store,
    pub asked: &'a Asked,
    pub policy: Policy,
    /// The user's choice this time, which the receipt remembers.
    pub choice: Option<CodexChoice>,
    /// What the policy demands, which outranks any choice for as long as it stands.
    pub fixed_choice: Option<CodexChoice>,
    /// `--proxy`, in full.
    pub typed_proxy: Option<String>,
    /// The one for downloads.
    pub proxy: Option<String>,
    /// The choice for the setting `default`, by a flag or an answer.
    pub default: Option<bool>,
}

impl<'a> Request<'a> {
    pub fn resolve(store: &'a Store, asked: &'a Asked) -> Result<Self> {
        let policy = Policy::of(store, asked.policy.as_deref())?;
        let fixed_choice =
            policy.codex_version.as_ref().map(|it| versioned(it, &policy.codex_sha512));
        let choice = match (&asked.codex, &asked.codex_version) {
            _ if fixed_choice.is_some() => None,
            (Some(path), _) => Some(CodexChoice::Path { path: executable_at(path)? }),
            (None, Some(version)) => Some(versioned(version, &asked.codex_sha512)),
            (None, None) if asked.codex_sha512.is_some() => return Err(Error::HashWithoutVersion),
            (None, None) => None,
        };
        if let Some(path) = asked.offline.as_ref().filter(|it| !it.exists()) {
            return Err(Error::KitMissing { path: path.into() });
        }
        let clears_proxy = asked
            .proxy
            .as_ref()
            .is_some_and(|it| ["", "none", "off"].contains(&it.trim().to_lowercase().as_str()));
        let typed_proxy = asked.proxy.as_deref().filter(|_| !clears_proxy);
        let typed_proxy = typed_proxy.map(str::parse::<Proxy>).transpose()?.map(|it| it.address());
        let proxy = (policy.proxy.clone().or(typed_proxy.clone()))
            .or_else(|| variables::ONE_RUN_PROXY.get())
            .or_else(|| settings_file::saved_proxy(store).filter(|_| !clears_proxy));
        let fixed_default = policy.settings.get(DEFAULT).map(|it| *it == true);
        if asked.default.zip(fixed_default).is_some_and(|(typed, fixed)| typed != fixed) {
            return Err(Error::LockedByPolicy { key: DEFAULT.into() });
        }
        Ok(Self {
            store,
            asked,
            policy,
            choice,
            fixed_choice,
            typed_proxy,
            proxy,
            default: asked.default,
        })
    }

    /// The profiles to install into, and their DSH. The policy's profiles outrank those selected.
    pub fn targets(&self, selection: &Selection) -> Result<Vec<Target>> {
        let receipts = Receipt::all(self.store)?;
        let mut targets = match self.policy.profiles.clone() {
            Some(profiles) => Selection { profiles, ..selection.clone() }.targets(&receipts)?,
            None => selection.targets(&receipts).and_then(refuse_unknown)?,
        };
        // `dsh headless` and ACP have profiles of their own, which a default must reach too.
        let is_default = self.default == Some(true)
            || self.policy.settings.get(DEFAULT).is_some_and(|it| *it == true);
        let leader = targets[0].clone();
        let has_acp = leader.dsh.version.as_ref().is_none_or(|it| (it.major, it.minor) >= (0, 2));
        for name in [HEADLESS].into_iter().chain(has_acp.then_some(ACP)) {
            let profile = Profile { home: selection.home()?, name: name.into() };
            let came_along = receipts.iter().any(|it| it.companion && Profile::of(it) == profile);
            let is_led = ![HEADLESS, ACP].contains(&leader.profile.name.as_str());
            if (is_default || (came_along && is_led))
                && targets.iter().all(|it| it.profile.name != name)
            {
                let dsh = selection.target(name, &receipts).map_or(leader.dsh.clone(), |it| it.dsh);
                targets.push(Target {
                    profile,
                    dsh,
                    ignored_home: None,
                    leader: Some(leader.profile.clone()),
                });
            }
        }
        Ok(targets)
    }

    /// Asks whether Codex is to be the default, at a first install where nothing has decided that.
    pub fn offer_default(&mut self, selection: &Selection, observer: &dyn Observer) -> Result<()> {
        // Nobody is asked about a DSH that is not there.
        self.targets(selection)?;
        let is_open = self.default.is_none()
            && !self.asked.dry_run
            && !self.policy.settings.contains_key(DEFAULT)
            && Receipt::all(self.store)?.is_empty();
        if is_open && observer.confirm(&Question::MakeDefault) {
            self.default = Some(true);
        }
        Ok(())
    }

    /// Where Codex comes from. `remembered` is the `--registry` of an earlier run.
    pub fn source<'s>(
        &'s self,
        remembered: Option<&'s str>,
        ask_host: &'s dyn Fn() -> Result<String>,
    ) -> Source<'s> {
        let (registry, offline) = match &self.policy {
            Policy { registry: None, offline: None, .. } => {
                (&self.asked.registry, &self.asked.offline)
            }
            Policy { registry, offline, .. } => (registry, offline),
        };
        Source {
            offline: offline.as_deref(),
            registry: registry.as_deref().or(remembered),
            came_by: None,
            proxy: self.proxy.as_deref(),
            ask_host,
        }
    }
}

/// DSH would make a profile of any name, in which nobody would look for the plugin.
fn refuse_unknown(targets: Vec<Target>) -> Result<Vec<Target>> {
    let is_unknown = |it: &&Profile| !BUILT_IN.contains(&it.name.as_str()) && !it.dir().exists();
    let Some(Profile { home, name }) = targets.iter().map(|it| &it.profile).find(is_unknown) else {
        return Ok(targets);
    };
    let existing = Profile::all_in(home).into_iter().map(|it| it.name);
    let known = BTreeSet::from_iter(existing.chain([WEB, HEADLESS].map(String::from)));
    Err(Error::NoSuchProfile {
        name: name.clone(),
        home: home.into(),
        known: known.iter().map(|it| format!("`{it}`")).collect(),
    })
}

fn versioned(version: &str, integrity: &Option<String>) -> CodexChoice {
    match version.eq_ignore_ascii_case("default") {
        true => CodexChoice::Default,
        false => CodexChoice::Version { version: version.into(), integrity: integrity.clone() },
    }
}
