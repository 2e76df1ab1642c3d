//! `completions`.

use std::io::Write;

use clap_complete::Shell;

use super::exit::Exit;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "SHELL", ignore_case = true, hide_possible_values = true)]
    shell: Shell,
}

pub fn run(args: &Args, mut grammar: clap::Command) -> Exit {
    let (name, mut script) = (grammar.get_name().to_owned(), Vec::new());
    clap_complete::generate(args.shell, &mut grammar, name, &mut script);
    let _ = std::io::stdout().write_all(&script);
    Exit::Done
}
