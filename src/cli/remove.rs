//! `remove`.

use super::install::describe_reset;
use super::progress::Terminal;
use super::{Options, output};
use crate::error::{Exit, Result};
use crate::setup::{self, Extent, Removal};
use crate::store::Store;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Remove it from every profile that has it
    #[arg(long, conflicts_with = "profiles")]
    all: bool,
    /// Also delete Codex, the settings and this command, once no profile uses them
    #[arg(long)]
    purge: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let extent = Extent { all: args.all, purge: args.purge };
    let terminal = Terminal::new(options);
    let removal = setup::remove(&Store::locate()?, &options.request(), extent, &terminal)?;
    terminal.finish();
    output::result(options, &removal, || describe(&removal, extent).join("\n"));
    Ok(Exit::Done)
}

fn describe(removal: &Removal, extent: Extent) -> Vec<String> {
    let tense = |done, planned| if removal.dry_run { planned } else { done };
    let mut lines = Vec::new();
    for it in &removal.profiles {
        let name = &it.profile.name;
        lines.push(if it.removed {
            format!("{} the plugin from profile `{name}`.", tense("Removed", "Would remove"))
        } else {
            format!("The plugin is not installed in profile `{name}`.")
        });
        lines.extend(it.resets.iter().map(|reset| describe_reset(reset, removal.dry_run)));
    }
    if removal.profiles.is_empty() {
        lines.push("The plugin is not installed in any profile.".into());
    }
    for profile in &removal.remaining {
        lines.push(format!(
            "It stays in profile `{}` of {}.",
            profile.name,
            profile.home.display()
        ));
    }
    let store = removal.store.display();
    if removal.purged && !removal.dry_run && removal.store.exists() {
        lines.push(format!("Deleted our files in {store}, and left the others there."));
    } else if removal.purged {
        lines.push(format!("{} {store}.", tense("Deleted", "Would delete")));
    } else if extent.purge && !removal.remaining.is_empty() {
        lines.push(format!(
            "{store} is still in use; `dsh-codex-setup remove --all --purge` deletes it."
        ));
    }
    if !removal.dry_run && removal.profiles.iter().any(|it| it.removed) {
        lines.push("Restart DSH if it is running.".into());
    }
    lines
}
