//! `update`.

use std::io::{self, IsTerminal};

use serde_json::json;

use super::progress::Terminal;
use super::{Options, output};
use crate::VERSION;
use crate::error::{Exit, Result};
use crate::store::Store;
use crate::update::{self, Job, Offer, Outcome};

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Only look; exit 100 if there is something newer
    #[arg(long)]
    check: bool,
    /// Undo the last update
    #[arg(long)]
    rollback: bool,
    /// For the sidecar: leave out what was rolled back
    #[arg(long, hide = true)]
    automatic: bool,
    /// For an update in progress: move the Codex pin to the verified manifest's
    #[arg(long, hide = true)]
    move_pin: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let (store, request, terminal) = (Store::locate()?, options.request(), Terminal::new(options));
    let announce = |text: &str| terminal.announce(text);
    let share_terminal = !options.quiet && io::stderr().is_terminal();
    let job = Job {
        store: &store,
        request: &request,
        observer: &terminal,
        announce: &announce,
        share_terminal,
    };
    if args.move_pin {
        return update::move_pin(&job).map(|()| Exit::Done);
    }
    if update::has_test_key() {
        announce("This is a test build: it trusts a throwaway key.");
    }
    if args.check || (options.dry_run && !args.rollback) {
        let offer = update::check(&job)?;
        terminal.finish();
        let Offer { version, codex } = &offer;
        let data = json!({ "current": VERSION, "version": version, "codex": codex });
        output::result(options, &data, || describe_offer(&offer));
        return Ok(if args.check && !offer.is_empty() {
            Exit::UpdateAvailable
        } else {
            Exit::Done
        });
    }
    let outcome =
        if args.rollback { update::roll_back(&job) } else { update::apply(&job, args.automatic) }?;
    terminal.finish();
    let verb = match (args.rollback, options.dry_run) {
        (false, _) => "Updated to",
        (true, false) => "Rolled back the update to",
        (true, true) => "Would roll back the update to",
    };
    output::result(options, &outcome, || describe_outcome(verb, &outcome, options.dry_run));
    Ok(Exit::Done)
}

fn describe_offer(offer: &Offer) -> String {
    if offer.is_empty() {
        return "Everything is up to date.".into();
    }
    format!("Available: {offer}. To install, run `dsh-codex-setup update`.")
}

fn describe_outcome(
    verb: &str,
    Outcome { changed, profiles, stale_copy }: &Outcome,
    dry_run: bool,
) -> String {
    if changed.is_empty() {
        return describe_offer(changed);
    }
    let mut lines = vec![format!("{verb} {changed}.")];
    if let Some(copy) = stale_copy {
        lines.push(format!(
            "  The copy at {} could not be replaced and is still {VERSION}.",
            copy.display()
        ));
    }
    if !profiles.is_empty() && !dry_run {
        lines.push(format!("\nNext:\n  Restart DSH (profile `{}`).", profiles.join("`, `")));
    }
    lines.join("\n")
}
