//! `remove`.

use super::exit::Exit;
use super::install::describe_reset;
use super::options::Options;
use super::output;
use super::progress::Terminal;
use crate::dsh::profile::Profile;
use crate::error::Result;
use crate::setup::remove::{Extent, Removal, remove};
use crate::store::paths::Store;
use crate::text::{Text, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(long, conflicts_with = "profile")]
    all: bool,
    #[arg(long)]
    purge: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let extent = Extent { all: args.all, purge: args.purge, dry_run: options.dry_run };
    let terminal = Terminal::new(options);
    let removal = remove(&Store::locate()?, &options.selection(), extent, &terminal)?;
    terminal.finish();
    output::result(options, &removal, || describe(&removal, extent));
    Ok(Exit::Done)
}

fn describe(removal: &Removal, extent: Extent) -> Vec<Text> {
    let Removal { dry_run: planned, store, .. } = removal;
    let mut lines = Vec::new();
    for it in &removal.profiles {
        let profile = &it.profile.name;
        lines.push(match it.removed {
            true => text!("removed", profile, planned),
            false => text!("removed-nothing", profile),
        });
        lines.extend(it.resets.iter().map(|reset| describe_reset(reset, *planned)));
    }
    if removal.profiles.is_empty() {
        lines.push(text!("removed-nowhere"));
    }
    for Profile { name, home } in &removal.remaining {
        lines.push(text!("removed-not", name, home));
    }
    if removal.purged && !planned && store.exists() {
        lines.push(text!("purged-ours", store));
    } else if removal.purged {
        lines.push(text!("purged", store, planned));
    } else if extent.purge && !removal.remaining.is_empty() {
        lines.push(text!("purged-not", store));
    }
    if let Some(bytes) = removal.unused_bytes {
        lines.push(text!("purge-would-free", store, megabytes = bytes.div_ceil(1_000_000)));
    }
    if !planned && removal.profiles.iter().any(|it| it.removed) {
        lines.push(text!("removed-restart"));
    }
    lines
}
