//! The command line's grammar. Each command's own options live beside the command.

use super::options::Options;
use super::{
    account, accounts, adopt, completions, config, doctor, install, launch, logs, machine, pack,
    remove, status, update, window,
};
use crate::sys::release::VERSION;

#[derive(Debug, clap::Parser)]
#[command(name = "dsh-codex-setup", version = VERSION, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Install(install::Args),
    #[command(alias = "uninstall")]
    Remove(remove::Args),
    Status(status::Args),
    Pack(pack::Args),
    Update(update::Args),
    Doctor(doctor::Args),
    Login(account::LoginArgs),
    Logout,
    Account(accounts::Args),
    Models,
    Config(config::Args),
    Logs(logs::Args),
    Completions(completions::Args),
    Window(window::Args),
    Logon(launch::Launch),
    PlacePolicy(machine::PlacePolicy),
    Bridge,
    #[command(hide = true)]
    Adopt(adopt::Args),
}

/// The long names of the shared options that `command` obeys.
pub fn obeyed_by(command: &str) -> Vec<&'static str> {
    const PLACE: &str = "profile dsh dsh-home";
    const SETUP: &str = "codex-version codex-sha512 codex registry offline proxy policy replace";
    const ACCOUNT: &str = "profile dsh-home codex proxy policy";
    const DEFAULT: &str = "default no-default";
    const OUTPUT: &str = "json quiet verbose";
    let groups: &[&str] = match command {
        "install" => &[PLACE, SETUP, DEFAULT, "yes dry-run", OUTPUT],
        "doctor" => &[PLACE, SETUP, "yes dry-run", OUTPUT],
        "window" => &[PLACE, SETUP, DEFAULT],
        "logon" => &[PLACE, SETUP, DEFAULT, "dry-run"],
        "remove" => &[PLACE, "dry-run", OUTPUT],
        "status" => &["profile dsh-home json quiet"],
        "pack" => &[PLACE, "codex-version codex-sha512 registry proxy policy dry-run", OUTPUT],
        "update" => &["registry offline proxy policy dry-run", OUTPUT],
        "login" | "logout" | "account" => &[ACCOUNT, "dry-run", OUTPUT],
        "models" => &[ACCOUNT, OUTPUT],
        "config" => &["profile dsh-home dry-run json quiet"],
        "logs" | "adopt" => &["json quiet"],
        "place-policy" => &["dry-run json quiet"],
        _ => &[],
    };
    groups.iter().flat_map(|group| group.split(' ')).collect()
}
