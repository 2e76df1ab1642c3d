//! `logs`.

use serde_json::json;

use super::exit::Exit;
use super::options::Options;
use super::output;
use crate::error::Result;
use crate::store::log;
use crate::store::paths::Store;
use crate::text::{Text, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "LOG", default_value = "bridge", value_parser = ["bridge", "window", "logon"])]
    #[arg(hide_default_value = true, hide_possible_values = true)]
    log: String,
    #[arg(
        short = 'n',
        long,
        value_name = "COUNT",
        default_value_t = 100,
        hide_default_value = true
    )]
    lines: usize,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let file = Store::locate()?.logs_dir().join(&args.log).with_extension("log");
    let all = log::lines(&file);
    let last = &all[all.len().saturating_sub(args.lines)..];
    if !options.json && !options.quiet {
        output::remark(&match all.is_empty() {
            true => text!("logs-empty", file),
            false => Text::verbatim(file.display()),
        });
    }
    output::result(options, &json!({"file": file, "lines": last}), || {
        last.iter().map(Text::verbatim).collect()
    });
    Ok(Exit::Done)
}
