//! Reading the command line, with help and complaints in the user's language.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches};

use super::args::{Arguments, Command};
use super::options::Options;
use super::{args, install, output};
use crate::dsh::profile;
use crate::error::{Error, Result};
use crate::text::{Language, Text, text};

/// They ask for a manner, which a command that asks, prints or changes nothing has anyway.
const MANNERS: [&str; 5] = ["yes", "dry-run", "json", "quiet", "verbose"];

/// Parses `words`, whose first is the program's name. Help and the version end the process.
pub fn read(words: &[OsString]) -> Result<(Command, Options)> {
    let grammar = grammar(Language::of_user());
    let matches = match grammar.clone().try_get_matches_from(words) {
        Err(help) if !help.use_stderr() => help.exit(),
        parsed => parsed.map_err(complaint)?,
    };
    let Arguments { command, mut options } =
        Arguments::from_arg_matches(&matches).map_err(complaint)?;
    options.profile = every_profile(words);
    mind_unobeyed(&grammar, &matches, options.quiet)?;
    Ok((command.unwrap_or(Command::Install(install::Args::default())), options))
}

/// Each command lists only the options that it obeys.
pub fn grammar(language: Language) -> clap::Command {
    let say = |id: String| Text::named(&id).render(language);
    let flag = |name, short, action| Arg::new(name).short(short).long(name).action(action);
    let describe = |arg: Arg| {
        let name = arg.get_long().unwrap_or(arg.get_id().as_str()).to_owned();
        arg.help(say(format!("option-{name}")))
    };
    let heading = |id: &str| format!("{}:", console::style(say(id.into())).bold().underlined());
    let template = |commands: &str| {
        let (usage, options) = (heading("help-usage"), heading("help-options"));
        format!("{{about}}\n\n{usage} {{usage}}\n{commands}\n{options}\n{{options}}")
    };
    let root = (Arguments::command().disable_help_flag(true).disable_version_flag(true))
        .arg(flag("help", 'h', ArgAction::Help).global(true))
        .arg(flag("version", 'V', ArgAction::Version))
        .mut_args(describe);
    let shared: Vec<_> = root.get_arguments().filter(|arg| arg.is_global_set()).cloned().collect();
    let mut root = root
        .about(say("help-about".into()))
        .help_template(template(&format!("\n{}\n{{subcommands}}\n", heading("help-commands"))))
        .mut_subcommands(|command| {
            let (name, obeyed) =
                (command.get_name().to_owned(), args::obeyed_by(command.get_name()));
            let is_idle =
                |arg: &Arg| arg.get_long().is_some_and(|it| it != "help" && !obeyed.contains(&it));
            let has_words = command.get_positionals().next().is_some();
            (command.mut_args(describe).about(say(format!("help-{name}"))))
                .args(shared.iter().map(|arg| arg.clone().hide(is_idle(arg)).display_order(100)))
                .help_template(template(if has_words { "\n{positionals}\n" } else { "" }))
        });
    root.build();
    root.mut_subcommands(|command| match command.get_name() {
        "help" => command.about(say("help-help".into())),
        _ => command,
    })
}

/// clap lets a repeated option after the command hide the same option before it.
fn every_profile(words: &[OsString]) -> Vec<String> {
    let mut words = words.iter().filter_map(|word| word.to_str());
    let mut profiles = Vec::new();
    while let Some(word) = words.next() {
        let name = if word == "--profile" { words.next() } else { word.strip_prefix("--profile=") };
        profiles.extend(name.and_then(|name| profile::parse_name(name).ok()));
    }
    profiles
}

/// Scripts pass the same options to every command, so an idle one is refused only where the
/// command would do more than was asked.
fn mind_unobeyed(grammar: &clap::Command, matches: &ArgMatches, quiet: bool) -> Result<()> {
    let Some((command, matches)) = matches.subcommand() else { return Ok(()) };
    let is_given = |arg: &&Arg| {
        arg.is_global_set()
            && matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    let given = grammar.get_arguments().filter(is_given).filter_map(Arg::get_long);
    for name in given.filter(|name| !args::obeyed_by(command).contains(name)) {
        let option = format!("--{name}");
        match (command, name) {
            ("update", "profile" | "dsh-home") => {
                return Err(Error::UpdateTakesNoProfile { option });
            }
            ("window", "dry-run") => return Err(Error::NoDryWindow),
            _ if quiet || MANNERS.contains(&name) => {}
            _ => output::remark(&text!("usage-idle", command, option)),
        }
    }
    Ok(())
}

fn complaint(error: clap::Error) -> Error {
    if let Some(ours) = std::error::Error::source(&error).and_then(|it| it.downcast_ref::<Error>())
    {
        return ours.clone();
    }
    let about = |kind| error.get(kind).map(ToString::to_string);
    let option = about(ContextKind::InvalidArg);
    let cause = match error.kind() {
        ErrorKind::InvalidSubcommand => {
            text!("usage-command", command = about(ContextKind::InvalidSubcommand))
        }
        ErrorKind::UnknownArgument => text!("usage-unknown", option),
        ErrorKind::MissingRequiredArgument => text!("usage-missing", option),
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
            match about(ContextKind::InvalidValue).filter(|it| !it.is_empty()) {
                Some(value) => text!(
                    "usage-bad-value",
                    option,
                    value,
                    choices = about(ContextKind::ValidValue)
                ),
                None => text!("usage-value", option),
            }
        }
        ErrorKind::TooManyValues => text!("usage-no-value", option),
        ErrorKind::ArgumentConflict if about(ContextKind::PriorArg) == option => {
            text!("usage-twice", option)
        }
        ErrorKind::ArgumentConflict => {
            text!("usage-conflict", option, other = about(ContextKind::PriorArg))
        }
        other => Text::verbatim(other),
    };
    let cause = match about(ContextKind::SuggestedArg).or(about(ContextKind::SuggestedSubcommand)) {
        Some(similar) => text!("usage-similar", cause, similar),
        None => cause,
    };
    Error::BadUsage { cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(line: &str) -> Result<Options> {
        read(&line.split(' ').map(Into::into).collect::<Vec<_>>()).map(|(_, options)| options)
    }

    #[test]
    fn options_count_on_both_sides_of_the_command() {
        let options = options("x --profile a --json install --profile=b --yes").unwrap();
        assert_eq!(options.profile, ["a", "b"]);
        assert!(options.json && options.yes);
    }

    #[test]
    fn the_grammar_is_sound_and_described_in_both_languages() {
        for language in [Language::English, Language::Chinese] {
            let root = grammar(language);
            root.clone().debug_assert();
            for command in
                root.get_subcommands().filter(|it| it.get_name() != "help").chain([&root])
            {
                let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
                for help in shown.map(Arg::get_help).chain([command.get_about()]) {
                    assert!(!help.unwrap().to_string().is_empty(), "{command}");
                }
            }
        }
    }

    #[test]
    fn a_profile_name_cannot_be_a_path() {
        for name in ["..", "a/b", r"a\b", "node_modules", "--json"] {
            assert!(options(&format!("x --profile={name}")).is_err(), "{name}");
        }
    }

    #[test]
    fn update_is_never_run_on_more_than_was_named() {
        for line in ["x update --profile web", "x --profile web update", "x update --dsh-home h"] {
            assert!(matches!(options(line), Err(Error::UpdateTakesNoProfile { .. })), "{line}");
        }
        options("x update --yes --registry r").unwrap();
    }
}
