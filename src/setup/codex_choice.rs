//! Which Codex an install uses, and making it ready.

use std::path::{Path, PathBuf};

use semver::Version;

use super::target::Target;
use super::{Observer, Request, Step, account};
use crate::codex::download::{self, Source};
use crate::codex::launch::Launch;
use crate::codex::package::Package;
use crate::codex::pins::{self, Pin};
use crate::codex::{probe, version};
use crate::error::{Error, Exit, IoContext, Result};
use crate::store::Store;
use crate::store::policy::Policy;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::store::settings::Settings;

#[derive(Debug, Clone)]
pub enum Codex {
    Fetched {
        pin: Pin,
        package: Box<Package>,
    },
    /// The user's own executable.
    Given(PathBuf),
}

/// What the request asks for, if it says.
pub fn requested(request: &Request) -> Result<Option<CodexChoice>> {
    let integrity = request.codex_sha512.clone();
    match (&request.codex, request.codex_version.as_deref()) {
        (Some(path), _) => Ok(Some(CodexChoice::Path { path: executable_at(path)? })),
        (None, Some(word)) if word.eq_ignore_ascii_case("default") => {
            Ok(Some(CodexChoice::Default))
        }
        (None, Some(version)) => {
            Ok(Some(CodexChoice::Version { version: version.into(), integrity }))
        }
        (None, None) if integrity.is_some() => {
            Err(Error::new(Exit::Usage, "`--codex-sha512` needs the version that it is for")
                .hint("add `--codex-version VERSION`"))
        }
        (None, None) => Ok(None),
    }
}

impl Codex {
    pub fn chosen(store: &Store, choice: &CodexChoice) -> Result<Self> {
        let pin = match choice {
            CodexChoice::Path { path } => return executable_at(path).map(Self::Given),
            CodexChoice::Default => pins::select(store, None, None)?,
            CodexChoice::Version { version, integrity } => {
                pins::select(store, Some(version), integrity.as_deref())?
            }
        };
        Ok(Self::Fetched { package: Box::new(Package::of(store, &pin)), pin })
    }

    /// What `receipt` installed, also after the pin has moved or under a policy's choice.
    pub fn installed(store: &Store, receipt: &Receipt) -> Result<Self> {
        let version = receipt.codex_version.to_string();
        let integrity = Policy::of(store, None).ok().and_then(|policy| policy.codex_sha512);
        let exact = CodexChoice::Version { version, integrity };
        match Self::chosen(store, &exact) {
            Ok(codex) if codex.executable() == receipt.codex => Ok(codex),
            _ => Self::chosen(store, &receipt.codex_choice),
        }
    }

    pub fn executable(&self) -> PathBuf {
        match self {
            Self::Fetched { package, .. } => package.executable(),
            Self::Given(path) => path.clone(),
        }
    }

    /// Known without starting it, unless it is the user's own.
    pub fn version(&self) -> Option<&Version> {
        match self {
            Self::Fetched { pin, .. } => Some(&pin.version),
            Self::Given(_) => None,
        }
    }

    /// `thorough` hashes every file; otherwise their sizes must do.
    pub fn needs_fetching(&self, thorough: bool) -> bool {
        match self {
            Self::Fetched { package, .. } if thorough => {
                !package.damaged_files().is_ok_and(|damaged| damaged.is_empty())
            }
            Self::Fetched { package, .. } => !package.is_present(),
            Self::Given(_) => false,
        }
    }

    pub fn fetch(
        &self,
        store: &Store,
        request: &Request,
        target: &Target,
        observer: &dyn Observer,
    ) -> Result<()> {
        let Self::Fetched { pin, .. } = self else { return Ok(()) };
        observer.step(&Step::Download { version: pin.version.to_string() });
        let source = Source {
            offline: request.offline.as_deref(),
            registry: request.registry.as_deref(),
            proxy: request.proxy.as_deref(),
            ask_host: &|| {
                target.with_plugins(observer, |plugins| plugins.registry(&target.profile))
            },
        };
        super::watching(observer, |watch| download::install(store, pin, &source, watch)).map(drop)
    }

    /// Probes a Codex that this release was not tested with, and gives its version.
    pub fn accept(&self, store: &Store, observer: &dyn Observer) -> Result<Version> {
        let program = self.executable();
        if let Some(version) = self.version().filter(|_| probe::is_vouched_for(store, &program)) {
            return Ok(version.clone());
        }
        observer.step(&Step::CheckCodex);
        let version = version::of(&program)?;
        let launch = Launch::new(&program, &Settings::default())?;
        account::block_on(observer, async {
            probe::admit(store, &launch, &version.to_string()).await.map_err(|error| {
                Error::new(Exit::Usage, error.to_string())
                    .hint("use another Codex, or the tested one with `--codex-version default`")
            })
        })?;
        Ok(version)
    }
}

/// Links are kept, since a package manager points them at each new version.
pub fn executable_at(path: &Path) -> Result<PathBuf> {
    let found = which::which(path).map_err(|_| {
        Error::new(Exit::Usage, format!("there is no Codex executable at `{}`", path.display()))
            .hint("give `--codex` another path, or use `--codex-version default`")
    })?;
    std::path::absolute(&found).at("resolve", &found)
}
