//! What the user asked for, resolved once against the policy and what earlier runs saved.

use std::path::PathBuf;

use crate::codex::package::choice::executable_at;
use crate::codex::package::registry::Source;
use crate::config::policy::Policy;
use crate::config::settings_file;
use crate::error::{Error, Result};
use crate::inspect::target::{Selection, Target};
use crate::net::address::Proxy;
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::variables;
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
        let typed_proxy =
            asked.proxy.as_deref().map(str::parse::<Proxy>).transpose()?.map(|it| it.address());
        let proxy = (policy.proxy.clone().or(typed_proxy.clone()))
            .or_else(|| variables::ONE_RUN_PROXY.get())
            .or_else(|| settings_file::saved_proxy(store));
        Ok(Self { store, asked, policy, choice, fixed_choice, typed_proxy, proxy })
    }

    /// The profiles to install into, and their DSH. The policy's profiles outrank those selected.
    pub fn targets(&self, selection: &Selection) -> Result<Vec<Target>> {
        let receipts = Receipt::all(self.store)?;
        match self.policy.profiles.clone() {
            Some(profiles) => Selection { profiles, ..selection.clone() }.targets(&receipts),
            None => selection.targets(&receipts),
        }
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
            proxy: self.proxy.as_deref(),
            ask_host,
        }
    }
}

fn versioned(version: &str, integrity: &Option<String>) -> CodexChoice {
    match version.eq_ignore_ascii_case("default") {
        true => CodexChoice::Default,
        false => CodexChoice::Version { version: version.into(), integrity: integrity.clone() },
    }
}
