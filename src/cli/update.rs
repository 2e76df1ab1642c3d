//! `update`.

use std::io::{
    IsTerminal, {self},
};

use serde_json::json;

use super::exit::Exit;
use super::options::Options;
use super::output;
use super::output::indented;
use super::progress::Terminal;
use crate::error::Result;
use crate::setup::request::Request;
use crate::store::paths::Store;
use crate::sys::observer::Observer;
use crate::sys::release::VERSION;
use crate::text::{Text, text};
use crate::update::apply::{self, Outcome};
use crate::update::job::Job;
use crate::update::offer::Offer;
use crate::update::{pin, release, status};

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
pub struct Args {
    #[arg(long)]
    check: bool,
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
    let (store, asked, terminal) = (Store::locate()?, options.asked(), Terminal::new(options));
    let share_terminal = !options.quiet && io::stderr().is_terminal();
    let job =
        Job { request: &Request::resolve(&store, &asked)?, observer: &terminal, share_terminal };
    if args.move_pin {
        return pin::move_pin(&job).map(|()| Exit::Done);
    }
    if release::has_test_key() {
        terminal.announce(&text!("update-test-build"));
    }
    if args.check || (options.dry_run && !args.rollback) {
        let offer = status::check(&job)?;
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
        if args.rollback { apply::roll_back(&job) } else { apply::apply(&job, args.automatic) }?;
    terminal.finish();
    output::result(options, &outcome, || {
        describe_outcome(&outcome, args.rollback, options.dry_run)
    });
    Ok(Exit::Done)
}

fn describe_offer(offer: &Offer) -> Vec<Text> {
    vec![match offer.is_empty() {
        true => text!("update-none"),
        false => text!("update-available", offer = offer.text()),
    }]
}

fn describe_outcome(
    Outcome { changed, profiles, stale_copy }: &Outcome,
    rollback: bool,
    planned: bool,
) -> Vec<Text> {
    if changed.is_empty() {
        return describe_offer(changed);
    }
    let offer = changed.text();
    let mut lines = vec![match rollback {
        false => text!("update-done", offer),
        true => text!("update-undone", offer, planned),
    }];
    lines.extend(
        stale_copy.iter().map(|copy| indented(text!("update-stale", copy, version = VERSION))),
    );
    if !profiles.is_empty() && !planned {
        let profiles: Vec<_> = profiles.iter().map(|name| format!("`{name}`")).collect();
        lines.extend(output::next([text!("update-restart", profiles)]));
    }
    lines
}
