//! `status`.

use super::exit::Exit;
use super::install::located;
use super::options::Options;
use super::output;
use super::output::indented;
use crate::error::Result;
use crate::inspect::status::{State, Status, status};
use crate::store::paths::Store;
use crate::text::{Text, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(long)]
    machine: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    if args.machine {
        return super::machine::status(options);
    }
    let status = status(&Store::locate()?, &options.selection())?;
    output::result(options, &status, || describe(&status, &options.profile));
    Ok(if status.installed { Exit::Done } else { Exit::NotInstalled })
}

fn describe(status: &Status, asked: &[String]) -> Vec<Text> {
    let mut lines = Vec::new();
    for it in &status.profiles {
        let profile = &it.profile.name;
        let repair = text!("status-repair", profile);
        let state = match it.state {
            State::Installed => text!("status-installed"),
            State::SwitchedOff => text!("status-off"),
            State::Damaged => text!("status-damaged", repair),
            State::Interrupted => text!("status-interrupted", repair),
            State::Removed => text!("status-removed"),
        };
        lines.push(text!("status-profile", profile, state, version = it.version));
        lines.extend(
            [
                match &it.dsh {
                    Some(place) => text!("line-dsh", place),
                    None => text!("line-no-receipt"),
                },
                text!("line-profile", place = it.profile.dir()),
                text!("line-sidecar", place = it.sidecar),
                text!("line-codex", place = located(it.codex_version.as_ref(), &it.codex)),
            ]
            .map(indented),
        );
    }
    lines.extend(status.unreadable_receipts.iter().map(|file| text!("status-stray", file)));
    let absent =
        asked.iter().filter(|name| !status.profiles.iter().any(|it| it.profile.name == **name));
    lines.extend(absent.map(|profile| text!("status-absent", profile)));
    if lines.is_empty() {
        lines.push(text!("status-nowhere"));
    }
    lines
}
