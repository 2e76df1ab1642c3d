//! Results go to stdout; everything else goes to stderr. A closed pipe is not an error.

use std::io::{self, Write};

use console::style;
use serde::Serialize;
use serde_json::{Value, json};

use super::Options;
use crate::error::Error;

/// The version of every `--json` shape.
const FORMAT: u32 = 1;

/// Prints a command's result: the fields of `data` under `--json`, else `text` unless `--quiet`.
pub fn result(options: &Options, data: &impl Serialize, text: impl FnOnce() -> String) {
    if options.json {
        let mut object = json!({ "format": FORMAT });
        if let Ok(Value::Object(fields)) = serde_json::to_value(data) {
            fields.into_iter().for_each(|(key, value)| object[key] = value);
        }
        let _ = writeln!(io::stdout(), "{object:#}");
    } else if !options.quiet {
        let _ = writeln!(io::stdout(), "{}", text().trim_end());
    }
}

/// Prints a line that is not the result, such as progress or an instruction.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn error(error: &Error, json: bool) {
    remark(&format!("{} {}", style("error:").for_stderr().red().bold(), error.message));
    if let Some(hint) = &error.hint {
        remark(&format!("{} {hint}", style("hint:").for_stderr().cyan().bold()));
    }
    if json {
        let Error { exit, message, hint } = error;
        let error = json!({ "kind": exit, "exit": *exit as u8, "message": message, "hint": hint });
        let _ = writeln!(io::stdout(), "{:#}", json!({ "format": FORMAT, "error": error }));
    }
}
