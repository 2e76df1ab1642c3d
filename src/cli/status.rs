//! `status`.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::exit::Exit;
use super::install::located;
use super::options::Options;
use super::output;
use super::output::indented;
use crate::codex::server::account::Account;
use crate::codex::server::quota::Meter;
use crate::error::Result;
use crate::inspect::seen::SeenAccount;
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
            State::Installed if it.by_name => text!("status-by-name"),
            State::Installed => text!("status-installed"),
            State::Pending => text!("status-pending"),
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
                    None if it.by_name => text!("line-dsh", place = "-"),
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
    if !status.profiles.is_empty() {
        lines.extend(status.seen.account.iter().flat_map(describe_account));
        lines.extend(status.seen.default_model.iter().map(|model| text!("status-model", model)));
    }
    lines
}

fn describe_account(SeenAccount { identity, quota, seen_at }: &SeenAccount) -> Vec<Text> {
    let local =
        |time: Timestamp| time.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string();
    let who = match identity {
        Account::Chatgpt { email, plan_name, .. } => Text::verbatim(
            format!(
                "{} ChatGPT {plan_name}",
                email.as_ref().map_or(String::new(), |it| format!("{it},"))
            )
            .trim(),
        ),
        Account::ApiKey => text!("status-by-key"),
        Account::Provider => text!("status-by-provider"),
        Account::SignedOut | Account::Expired => text!("status-signed-out"),
    };
    let meters = quota.quota.iter().map(|Meter { window, bucket, .. }| {
        let length = window.window_duration_mins.map(|minutes| match minutes % 1440 {
            0 => text!("status-days", count = minutes / 1440),
            _ => text!("status-hours", count = minutes as f64 / 60.0),
        });
        let name = Vec::from_iter(bucket.iter().map(Text::verbatim).chain(length));
        let resets = window.resets_at.and_then(|it| Timestamp::from_second(it).ok()).map(local);
        let left = (100.0 - window.used_percent).clamp(0.0, 100.0).round();
        text!("status-quota", name, left, resets)
    });
    let heading = text!("status-account", who, time = local(*seen_at));
    [heading].into_iter().chain(meters.map(indented)).collect()
}
