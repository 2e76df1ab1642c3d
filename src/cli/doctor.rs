//! `doctor`.

use std::path::PathBuf;

use console::style;

use super::progress::Terminal;
use super::{Options, output};
use crate::error::{Exit, Result};
use crate::setup::doctor::{self, Check, Diagnosis, Scope, State};
use crate::store::Store;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Repair the plugin's files, and switch it on if it is off
    #[arg(long)]
    fix: bool,
    /// Also make a real tool round trip, which costs two small model requests
    #[arg(long)]
    live: bool,
    /// Also write the findings to a file that is free of secrets
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let (store, terminal) = (Store::locate()?, Terminal::new(options));
    let scope = Scope { fix: args.fix, live: args.live };
    let diagnosis = doctor::examine(&store, &options.request(), scope, &terminal)?;
    terminal.finish();
    if let Some(file) = &args.report {
        doctor::write_report(&store, &diagnosis, file)?;
    }
    output::result(options, &diagnosis, || describe(&diagnosis, args).join("\n"));
    Ok(if diagnosis.healthy { Exit::Done } else { Exit::Unhealthy })
}

fn describe(diagnosis: &Diagnosis, args: &Args) -> Vec<String> {
    let mut lines = Vec::new();
    for findings in &diagnosis.profiles {
        lines.push(format!("Profile `{}`", findings.profile.name));
        lines.extend(findings.checks.iter().flat_map(|it| it.lines(|word| paint(it, word))));
        lines.push(String::new());
    }
    let checks = diagnosis.profiles.iter().flat_map(|findings| &findings.checks);
    lines.push(match checks.filter(|check| check.is_problem()).count() {
        0 if args.live => "No problem found.".into(),
        0 => "No problem found. To try your account for real, add `--live`.".into(),
        1 => "1 problem found.".into(),
        count => format!("{count} problems found."),
    });
    lines.extend(args.report.iter().map(|file| format!("Wrote {}.", file.display())));
    lines
}

fn paint(check: &Check, word: String) -> String {
    let word = style(word);
    let painted = match check.state {
        State::Ok => word.green(),
        State::Warning => word.yellow(),
        State::Problem => word.red().bold(),
        State::Skipped => word.dim(),
    };
    painted.to_string()
}
