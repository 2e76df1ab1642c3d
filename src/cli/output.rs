//! Results go to stdout; everything else goes to stderr. A closed pipe is not an error.

use std::io;
use std::io::Write;

use console::style;
use serde::Serialize;
use serde_json::{Value, json};

use super::exit::Exit;
use super::options::Options;
use crate::error::Error;
use crate::text::{Text, text};

/// The version of every `--json` shape.
const FORMAT: u32 = 1;

/// Prints a command's result: the fields of `data` under `--json`, else `lines` unless `--quiet`.
pub fn result(options: &Options, data: &impl Serialize, lines: impl FnOnce() -> Vec<Text>) {
    if options.json {
        print_json(data);
    } else if !options.quiet {
        let lines: Vec<_> = lines().iter().map(Text::shown).collect();
        let _ = writeln!(io::stdout(), "{}", lines.join("\n").trim_end());
    }
}

/// Prints a line that is not the result, such as progress or an instruction.
pub fn remark(text: &Text) {
    let _ = writeln!(io::stderr(), "{}", text.shown());
}

pub fn error(error: &Error, json: bool) -> Exit {
    let label = |word: Text| style(word.shown()).for_stderr().bold();
    let _ =
        writeln!(io::stderr(), "{} {}", label(text!("label-error")).red(), error.text().shown());
    if let Some(hint) = error.hint() {
        let _ = writeln!(io::stderr(), "{} {}", label(text!("label-hint")).cyan(), hint.shown());
    }
    let exit = Exit::of(error);
    if json {
        let hint = error.hint().map(|hint| hint.to_string());
        let shown =
            json!({"kind": exit, "exit": exit as u8, "message": error.to_string(), "hint": hint});
        print_json(&json!({"error": shown, "cause": error}));
    }
    exit
}

/// A line that belongs to the one above.
pub fn indented(line: Text) -> Text {
    text!("indented", line)
}

/// The heading of what the user should do now, and those steps.
pub fn next(steps: impl IntoIterator<Item = Text>) -> impl Iterator<Item = Text> {
    [Text::verbatim(""), text!("next")].into_iter().chain(steps.into_iter().map(indented))
}

fn print_json(data: &impl Serialize) {
    let mut object = json!({ "format": FORMAT });
    if let Ok(Value::Object(fields)) = serde_json::to_value(data) {
        fields.into_iter().for_each(|(key, value)| object[key] = value);
    }
    let _ = writeln!(io::stdout(), "{object:#}");
}
