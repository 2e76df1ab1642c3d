//! `doctor`.

use std::path::PathBuf;

use console::style;
use fs_err as fs;

use super::exit::Exit;
use super::options::Options;
use super::output;
use super::progress::Terminal;
use crate::error::Result;
use crate::inspect::check::{Check, Grade};
use crate::inspect::support_report::support_report;
use crate::setup::doctor::{Diagnosis, Visit};
use crate::store::paths::Store;
use crate::text::{Language, Text, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(long)]
    fix: bool,
    #[arg(long)]
    live: bool,
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let (store, terminal) = (Store::locate()?, Terminal::new(options));
    let (selection, asked) = (options.selection(), options.asked());
    let fix = (args.fix && !options.dry_run).then_some(&asked);
    let diagnosis =
        Visit { store: &store, selection: &selection, fix, live: args.live, observer: &terminal }
            .examine()?;
    terminal.finish();
    if let Some(file) = &args.report {
        fs::write(file, support_report(&store, &diagnosis.profiles))?;
    }
    output::result(options, &diagnosis, || describe(&diagnosis, args));
    Ok(if diagnosis.healthy { Exit::Done } else { Exit::Unhealthy })
}

fn describe(diagnosis: &Diagnosis, args: &Args) -> Vec<Text> {
    let mut lines = Vec::new();
    for findings in &diagnosis.profiles {
        lines.extend(findings.profile.iter().map(|it| text!("doctor-profile", name = it.name)));
        let checks = findings
            .checks
            .iter()
            .flat_map(|it| it.lines(Language::of_user(), |word| paint(it, word)));
        lines.extend(checks.chain([String::new()]).map(Text::verbatim));
    }
    let checks = diagnosis.profiles.iter().flat_map(|findings| &findings.checks);
    lines.push(match checks.filter(|check| check.is_problem()).count() {
        0 if args.live => text!("doctor-sound"),
        0 => text!("doctor-sound-so-far"),

        count => text!("doctor-problems", count),
    });
    lines.extend(args.report.iter().map(|file| text!("doctor-wrote", file)));
    lines
}

fn paint(check: &Check, word: String) -> String {
    let word = style(word);
    let painted = match check.state {
        Grade::Ok => word.green(),
        Grade::Warning => word.yellow(),
        Grade::Problem => word.red().bold(),
        Grade::Skipped => word.dim(),
    };
    painted.to_string()
}
