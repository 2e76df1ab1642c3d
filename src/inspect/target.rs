//! Which profiles a command is about, and the DSH that serves each.

use std::path::{Path, PathBuf};

use crate::dsh::app::App;
use crate::dsh::installation::Dsh;
use crate::dsh::pnpm::Plugins;
use crate::dsh::profile::{DESKTOP, Profile, WEB};
use crate::dsh::{find, profile};
use crate::error::Result;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::observer::Observer;

#[derive(Debug, Clone)]
pub struct Target {
    pub profile: Profile,
    pub dsh: Dsh,
    /// The shell's `DSH_HOME`, when the App does not see it.
    pub ignored_home: Option<PathBuf>,
    /// The profile that this one was not named with, but comes along with.
    pub leader: Option<Profile>,
}

/// The profiles that the user named, and where they said DSH is.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub profiles: Vec<String>,
    pub dsh: Option<PathBuf>,
    pub dsh_home: Option<PathBuf>,
}

impl Selection {
    /// Exactly `profile`, with the DSH that this selection names.
    pub fn narrowed_to(&self, profile: &Profile) -> Self {
        Self {
            profiles: vec![profile.name.clone()],
            dsh: self.dsh.clone(),
            dsh_home: Some(profile.home.clone()),
        }
    }

    pub fn home(&self) -> Result<PathBuf> {
        find::home(self.dsh_home.as_deref())
    }

    /// What is not named does not narrow.
    pub fn includes(&self, profile: &Profile) -> bool {
        (self.profiles.is_empty() || self.profiles.contains(&profile.name))
            && (self.dsh_home.is_none() || self.home().is_ok_and(|home| home == profile.home))
    }

    pub fn receipts(&self, store: &Store) -> Result<Vec<Receipt>> {
        Ok(Receipt::all(store)?.into_iter().filter(|it| self.includes(&Profile::of(it))).collect())
    }

    /// The profiles named, each once; by default `desktop` when the App is found, else `web`.
    pub fn names(&self, receipts: &[Receipt]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for name in &self.profiles {
            let name = profile::parse_name(name)?;
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if names.is_empty() {
            let app = match &self.dsh {
                Some(path) => App::at(&which::which(path).unwrap_or_else(|_| path.clone())),
                None => find::app(remembered(DESKTOP, &self.home()?, receipts)),
            };
            names.push(if app.is_some() { DESKTOP } else { WEB }.to_owned());
        }
        Ok(names)
    }

    pub fn targets(&self, receipts: &[Receipt]) -> Result<Vec<Target>> {
        self.names(receipts)?.iter().map(|name| self.target(name, receipts)).collect()
    }

    pub fn target(&self, name: &str, receipts: &[Receipt]) -> Result<Target> {
        let shell_home = self.home()?;
        let dsh = find::dsh(name, self.dsh.as_deref(), remembered(name, &shell_home, receipts))?;
        let home = match &dsh.app {
            Some(app) if name == DESKTOP => find::home_of_app(app, self.dsh_home.as_deref())?,
            _ => shell_home.clone(),
        };
        let ignored_home = (home != shell_home).then_some(shell_home);
        Ok(Target {
            profile: Profile { home, name: name.to_owned() },
            dsh,
            ignored_home,
            leader: None,
        })
    }
}

impl Target {
    /// This DSH's plugin command.
    pub fn plugins<'a>(&'a self, observer: &'a dyn Observer) -> Plugins<'a> {
        Plugins { dsh: &self.dsh, observer }
    }
}

fn remembered<'a>(name: &str, home: &Path, receipts: &'a [Receipt]) -> Option<&'a Path> {
    let same_name = receipts.iter().filter(|receipt| receipt.profile == name);
    same_name.max_by_key(|receipt| receipt.dsh_home == home).map(|receipt| &*receipt.dsh)
}
