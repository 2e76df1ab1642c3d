//! Arguments, progress, and text and JSON reports.
//!
//! A command is a file here with `run(..., &Options) -> Result<Exit>`, a variant of `Command` with
//! its options in `args`, its help in `locales/*/help.ftl`, and an arm in `dispatch`.

mod account;
mod accounts;
mod adopt;
mod args;
mod completions;
mod config;
mod doctor;
mod exit;
mod install;
mod launch;
mod logon;
mod logs;
mod machine;
mod options;
mod output;
mod pack;
mod progress;
#[cfg(test)]
mod reference;
mod remove;
mod status;
mod update;
mod usage;
mod window;

use std::process::ExitCode;

use self::args::Command;
use self::exit::Exit;
use self::options::Options;
use crate::bridge::serve;
use crate::error::Result;
use crate::text::Language;

pub fn main() -> ExitCode {
    let words = launch::typed_words(std::env::args_os());
    let outcome = match usage::read(&words) {
        Ok((_, options)) if words.len() == 1 && launch::is_double_click() => {
            window::run(&window::Args::default(), &options)
        }
        Ok((command, options)) => dispatch(command, &options),
        Err(error) => Err(error),
    };
    let exit = outcome
        .unwrap_or_else(|error| output::error(&error, words.iter().any(|word| word == "--json")));
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, options: &Options) -> Result<Exit> {
    match command {
        Command::Install(args) => install::run(&args, options),
        Command::Remove(args) => remove::run(&args, options),
        Command::Status(args) => status::run(&args, options),
        Command::Pack(args) => pack::run(&args, options),
        Command::Update(args) => update::run(&args, options),
        Command::Doctor(args) => doctor::run(&args, options),
        Command::Login(args) => account::login(&args, options),
        Command::Logout => account::logout(options),
        Command::Account(args) => accounts::run(&args, options),
        Command::Models => account::models(options),
        Command::Config(args) => config::run(&args, options),
        Command::Logs(args) => logs::run(&args, options),
        Command::Completions(args) => completions::run(&args, usage::grammar(Language::of_user())),
        Command::Adopt(args) => adopt::run(&args, options),
        Command::Window(args) => window::run(&args, options),
        Command::Logon(args) => logon::run(&args, options),
        Command::PlacePolicy(args) => machine::place_policy(&args, options),
        Command::Bridge => serve::serve().map(|()| Exit::Done),
    }
}
