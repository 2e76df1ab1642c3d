//! `completions`.

use std::io::Write;

use clap_complete::Shell;

use super::exit::Exit;
use crate::error::{Error, Result};
use crate::text::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "SHELL", ignore_case = true, hide_possible_values = true)]
    shell: Option<Shell>,
}

pub fn run(args: &Args, mut grammar: clap::Command) -> Result<Exit> {
    let shell = args.shell.ok_or_else(|| Error::BadUsage { cause: text!("usage-completions") })?;
    let (name, mut script) = (grammar.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut grammar, name, &mut script);
    let _ = std::io::stdout().write_all(&script);
    Ok(Exit::Done)
}
