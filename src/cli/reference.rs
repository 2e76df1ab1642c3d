//! Generates the manual's two references from the definitions, and fails when they are stale.

use std::path::Path;

use clap::{Arg, Command};
use fs_err as fs;
use serde_json::{Value, json};

use super::{args, usage};
use crate::config::settings::{LoginSettings, RelaySettings, Settings};
use crate::text::Language;

const BEGIN: &str = "<!-- Generated from the source: `UPDATE_DOCS=1 cargo test reference` -->\n";
const END: &str = "<!-- End of the generated part -->";

#[test]
fn the_command_reference_is_current() {
    let root = usage::grammar(Language::English);
    let commands: Vec<_> =
        root.get_subcommands().filter(|it| it.get_name() != "help" && !it.is_hide_set()).collect();
    let mut rows = vec!["| Command or its option | What it does |\n|---|---|".to_owned()];
    for command in &commands {
        rows.push(format!("| **`{command}`** | {}. |", command.get_about().unwrap()));
        let own = command.get_arguments().filter(|arg| !arg.is_global_set() && !arg.is_hide_set());
        rows.extend(own.map(|arg| format!("| `{command} {}` | {}. |", spelling(arg), help(arg))));
    }
    rows.push("\n| Shared option | What it does | Commands that obey it |\n|---|---|---|".into());
    for arg in root.get_arguments().filter(|arg| arg.is_global_set() && arg.get_id() != "help") {
        let obeys =
            |it: &&&Command| args::obeyed_by(it.get_name()).contains(&arg.get_long().unwrap());
        let names: Vec<_> = commands.iter().filter(obeys).map(|it| format!("`{it}`")).collect();
        rows.push(format!("| `{}` | {}. | {} |", spelling(arg), help(arg), names.join(", ")));
    }
    assert_current("command-line.md", &rows);
}

#[test]
fn the_settings_reference_is_current() {
    let mut rows = vec!["| Setting | Default | Meaning |\n|---|---|---|".to_owned()];
    let defaults = json!(Settings::default());
    for (prefix, schema, defaults) in [
        ("", schemars::schema_for!(Settings), &defaults),
        ("login.", schemars::schema_for!(LoginSettings), &defaults["login"]),
        ("relay.", schemars::schema_for!(RelaySettings), &defaults["relay"]),
    ] {
        for (key, default) in defaults
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| !["login", "relay"].contains(&key.as_str()))
        {
            let meaning = schema.as_value()["properties"][key]["description"].as_str().unwrap();
            let default = match default {
                Value::Null | Value::Array(_) | Value::Object(_) => "none".into(),
                Value::String(word) => format!("`{word}`"),
                other => format!("`{other}`"),
            };
            rows.push(format!("| `{prefix}{key}` | {default} | {} |", meaning.replace('\n', " ")));
        }
    }
    assert_current("settings.md", &rows);
}

fn spelling(arg: &Arg) -> String {
    let short = arg.get_short().filter(|_| arg.get_long().is_some()).map(|it| format!("-{it}, "));
    format!("{}{arg}", short.unwrap_or_default()).replace(['<', '>'], "")
}

fn help(arg: &Arg) -> String {
    arg.get_help().unwrap().to_string()
}

fn assert_current(page: &str, rows: &[String]) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page);
    let text = fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once(BEGIN).unwrap();
    let (found, after) = rest.split_once(END).unwrap();
    let wanted = format!("\n{}\n\n", rows.join("\n"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, [before, BEGIN, &wanted, END, after].concat()).unwrap();
    }
    assert_eq!(found, wanted, "docs/{page} is stale; run `UPDATE_DOCS=1 cargo test reference`");
}
