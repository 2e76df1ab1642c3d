//! The command line's grammar. Each command's own options live beside the command.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::dsh::profile;
use crate::setup::Request;

#[derive(Debug, Parser)]
#[command(name = "dsh-codex-setup", version = crate::VERSION, about, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Install, upgrade or repair (the default command)
    Install(super::install::Args),
    /// Take the plugin out of a profile
    Remove(super::remove::Args),
    /// Show what is installed where
    Status(super::status::Args),
    /// Make a kit for installing with no network, on any platform
    Pack(super::pack::Args),
    /// Install the newest signed release, or roll it back
    Update(super::update::Args),
    /// Check every link from DSH to the model, and name the fix for each fault
    Doctor(super::doctor::Args),
    /// Sign in to Codex
    Login(super::account::LoginArgs),
    /// Sign out of Codex
    Logout,
    /// List the models that Codex offers
    Models,
    /// Open the window, as a double-click does on Windows and macOS
    Window(super::window::Args),
    /// Install for this user, unattended; a fleet runs this at each logon
    Logon(super::launch::Launch),
    /// Check a policy and make it this machine's; for administrators
    PlacePolicy(super::machine::PlacePolicy),
    /// Serve the plugin on standard input and output; DSH starts this itself
    Bridge,
}

/// Accepted before or after the command.
#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Options for every command", about = None, long_about = None)]
pub struct Options {
    /// A DSH profile; repeat for several [default: desktop if the App is found, else web]
    #[arg(long = "profile", global = true, value_name = "NAME", value_parser = profile::parse_name)]
    pub profiles: Vec<String>,
    /// The DSH App or a `dsh` command
    #[arg(long, global = true, value_name = "PATH")]
    pub dsh: Option<PathBuf>,
    /// DSH's home folder [default: DSH_HOME, else ~/.dsh]
    #[arg(long, global = true, value_name = "DIR")]
    pub dsh_home: Option<PathBuf>,
    /// Use this version of Codex from now on; `default` follows the pin again
    #[arg(long, global = true, value_name = "VERSION", conflicts_with = "codex")]
    pub codex_version: Option<String>,
    /// The SHA-512 of the package of a version that is not pinned
    #[arg(long, global = true, value_name = "HASH")]
    pub codex_sha512: Option<String>,
    /// Use this Codex executable and download none
    #[arg(long, global = true, value_name = "PATH")]
    pub codex: Option<PathBuf>,
    /// The npm registry or mirror to download Codex from
    #[arg(long, global = true, value_name = "URL")]
    pub registry: Option<String>,
    /// Install from a kit made by `pack`, with no network
    #[arg(long, global = true, value_name = "FILE.zip")]
    pub offline: Option<PathBuf>,
    /// The proxy for downloads and for Codex
    #[arg(long, global = true, value_name = "URL")]
    pub proxy: Option<String>,
    /// A policy file, applied beneath the machine's own
    #[arg(long, global = true, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Swap out community Codex plugins that clash with this one
    #[arg(long, global = true)]
    pub replace: bool,
    /// Ask nothing, and agree to replace clashing plugins
    #[arg(short, long, global = true)]
    pub yes: bool,
    /// Print the plan and change nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// Print the result, or the error, as JSON on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Print only errors
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Also print each program that is run and its output
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

impl Options {
    pub fn request(&self) -> Request {
        Request {
            profiles: self.profiles.clone(),
            dsh: self.dsh.clone(),
            dsh_home: self.dsh_home.clone(),
            codex_version: self.codex_version.clone(),
            codex_sha512: self.codex_sha512.clone(),
            codex: self.codex.clone(),
            registry: self.registry.clone(),
            offline: self.offline.clone(),
            proxy: self.proxy.clone(),
            policy: self.policy.clone(),
            replace: self.replace,
            dry_run: self.dry_run,
            ..Request::default()
        }
    }
}

impl Arguments {
    /// Parses `words`, whose first is the program's name.
    pub fn read(words: &[std::ffi::OsString]) -> Result<Self, clap::Error> {
        let mut arguments = Self::try_parse_from(words)?;
        // clap lets a repeated option after the command hide the same option before it.
        let mut profiles = Vec::new();
        let mut words = words.iter().filter_map(|word| word.to_str());
        while let Some(word) = words.next() {
            let name = match word {
                "--profile" => words.next(),
                _ => word.strip_prefix("--profile="),
            };
            profiles.extend(name.map(profile::parse_name).and_then(Result::ok));
        }
        arguments.options.profiles = profiles;
        Ok(arguments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<Arguments, clap::Error> {
        Arguments::read(&line.split(' ').map(Into::into).collect::<Vec<_>>())
    }

    #[test]
    fn options_count_on_both_sides_of_the_command() {
        let options = read("x --profile a --json install --profile=b --yes").unwrap().options;
        assert_eq!(options.profiles, ["a", "b"]);
        assert!(options.json && options.yes);
    }

    #[test]
    fn every_command_s_grammar_is_sound() {
        <Arguments as clap::CommandFactory>::command().debug_assert();
    }

    #[test]
    fn a_profile_name_cannot_be_a_path() {
        for name in ["..", "a/b", r"a\b", "node_modules", "--json"] {
            assert!(read(&format!("x --profile={name}")).is_err(), "{name}");
        }
    }
}
