//! `status`.

use super::{Options, output};
use crate::error::{Exit, Result};
use crate::setup::{self, State, Status};
use crate::store::Store;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Report on the machine-wide install and the policy; for root or SYSTEM
    #[arg(long)]
    machine: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    if args.machine {
        return super::machine::status(options);
    }
    let status = setup::status(&Store::locate()?, &options.request())?;
    output::result(options, &status, || describe(&status, &options.profiles).join("\n"));
    Ok(if status.installed { Exit::Done } else { Exit::NotInstalled })
}

fn describe(status: &Status, asked: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    for it in &status.profiles {
        let name = &it.profile.name;
        let repair = format!("run `dsh-codex-setup install --repair --profile {name}`");
        let state = match it.state {
            State::Installed => "installed".to_owned(),
            State::SwitchedOff => "installed, but switched off".to_owned(),
            State::Damaged => format!("damaged; {repair}"),
            State::Interrupted => format!("being changed, or left half changed; {repair}"),
            State::Removed => "no longer in the profile".to_owned(),
        };
        let known = it.codex_version.as_ref().map(|version| format!("{version} at "));
        lines.push(format!("Profile `{name}`: dsh-codex-setup {} is {state}.", it.version));
        lines.push(match &it.dsh {
            Some(dsh) => format!("  DSH      {}", dsh.display()),
            None => "  Receipt  missing or unreadable".into(),
        });
        lines.extend([
            format!("  Profile  {}", it.profile.dir().display()),
            format!("  Sidecar  {}", it.sidecar.display()),
            format!("  Codex    {}{}", known.unwrap_or_default(), it.codex.display()),
        ]);
    }
    lines.extend(status.unreadable_receipts.iter().map(|file| {
        let advice = "install into its profile again, or delete the file if that profile is gone";
        format!("The receipt {} cannot be read; {advice}.", file.display())
    }));
    let absent =
        asked.iter().filter(|name| !status.profiles.iter().any(|it| it.profile.name == **name));
    lines.extend(absent.map(|name| format!("Profile `{name}`: not installed.")));
    if lines.is_empty() {
        lines.push("Not installed in any profile.".into());
    }
    lines
}
