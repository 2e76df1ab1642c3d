//! The options that several commands share. They are accepted before or after the command.

use std::path::PathBuf;

use crate::dsh::profile;
use crate::inspect::target::Selection;
use crate::setup::request::Asked;
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Options {
    #[arg(long, global = true, value_name = "NAME", value_parser = profile::parse_name)]
    pub profile: Vec<String>,
    #[arg(long, global = true, value_name = "PATH")]
    pub dsh: Option<PathBuf>,
    #[arg(long, global = true, value_name = "DIR")]
    pub dsh_home: Option<PathBuf>,
    #[arg(long, global = true, value_name = "VERSION", conflicts_with = "codex")]
    pub codex_version: Option<String>,
    #[arg(long, global = true, value_name = "HASH")]
    pub codex_sha512: Option<String>,
    #[arg(long, global = true, value_name = "PATH")]
    pub codex: Option<PathBuf>,
    #[arg(long, global = true, value_name = "URL")]
    pub registry: Option<String>,
    #[arg(long, global = true, value_name = "FILE.zip")]
    pub offline: Option<PathBuf>,
    #[arg(long, global = true, value_name = "URL")]
    pub proxy: Option<String>,
    #[arg(long, global = true, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    #[arg(long, global = true)]
    pub replace: bool,
    #[arg(long, global = true, conflicts_with = "no_default")]
    pub default: bool,
    #[arg(long, global = true)]
    pub no_default: bool,
    #[arg(short, long, global = true)]
    pub yes: bool,
    #[arg(long, global = true)]
    pub dry_run: bool,
    #[arg(long, global = true)]
    pub json: bool,
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

impl Options {
    pub fn selection(&self) -> Selection {
        Selection {
            profiles: self.profile.clone(),
            dsh: self.dsh.clone(),
            dsh_home: self.dsh_home.clone(),
        }
    }

    pub fn asked(&self) -> Asked {
        let Self {
            codex_version,
            codex_sha512,
            codex,
            registry,
            offline,
            proxy,
            policy,
            replace,
            dry_run,
            ..
        } = self.clone();
        Asked {
            default: (self.default || self.no_default).then_some(self.default),
            codex_version,
            codex_sha512,
            codex,
            registry,
            offline,
            proxy,
            policy,
            replace,
            dry_run,
        }
    }
}
