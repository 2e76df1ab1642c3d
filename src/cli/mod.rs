//! Arguments, progress, and text and JSON reports.
//!
//! A command is a file here with `run(..., &Options) -> Result<Exit>`, a variant of `Command` and
//! an arm in `dispatch`.

mod account;
mod args;
mod doctor;
mod install;
mod launch;
mod logon;
mod machine;
mod output;
mod pack;
mod progress;
mod remove;
mod status;
mod update;
pub mod window;

use std::process::ExitCode;

use crate::error::{Error, Exit, Result};
use args::{Arguments, Command, Options};

pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    let json = words.iter().any(|word| word == "--json");
    let outcome = match Arguments::read(&words) {
        Ok(Arguments { options, .. }) if words.len() == 1 && launch::is_double_click() => {
            window::run(&window::Args::default(), &options)
        }
        Ok(arguments) => dispatch(arguments),
        Err(error) if json && error.use_stderr() => Err(usage_error(&error)),
        Err(error) => error.exit(),
    };
    let exit = outcome.unwrap_or_else(|error| {
        output::error(&error, json);
        error.exit
    });
    ExitCode::from(exit as u8)
}

fn dispatch(Arguments { command, options }: Arguments) -> Result<Exit> {
    match command.unwrap_or(Command::Install(install::Args::default())) {
        Command::Install(args) => install::run(&args, &options),
        Command::Remove(args) => remove::run(&args, &options),
        Command::Status(args) => status::run(&args, &options),
        Command::Pack(args) => pack::run(&args, &options),
        Command::Update(args) => update::run(&args, &options),
        Command::Doctor(args) => doctor::run(&args, &options),
        Command::Login(args) => account::login(&args, &options),
        Command::Logout => account::logout(&options),
        Command::Models => account::models(&options),
        Command::Window(args) => window::run(&args, &options),
        Command::Logon(args) => logon::run(&args, &options),
        Command::PlacePolicy(args) => machine::place_policy(&args, &options),
        Command::Bridge => crate::bridge::run().map(|()| Exit::Done),
    }
}

fn usage_error(error: &clap::Error) -> Error {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Error::new(Exit::Usage, cause.trim()).hint("run `dsh-codex-setup --help`")
}
