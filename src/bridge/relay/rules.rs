//! Finds Codex's allow rules, which run a command outside the sandbox whatever the turn's policy.
//!
//! `codex app-server` has no switch to ignore them. A thread reads `rules/*.rules` beside each
//! config layer that is in force, once, when it starts.

use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;
use serde_json::Value;

use crate::codex::package::pins::Pins;
use crate::store::paths::Store;

/// Codex never takes a command out of a sandbox that hides a path, so this hides an empty folder.
/// `None` where that is not proven: on Windows, and for a version that this release does not pin.
pub fn confine(denied_reads: &mut Value, store: &Store, codex_version: &str) -> Option<()> {
    let is_tested =
        Pins::built_in().for_this_machine().any(|it| it.version.to_string() == codex_version);
    let hidden = store.cache_dir().join("hidden-from-codex");
    let works = is_tested && !cfg!(windows);
    (works && fs::create_dir_all(&hidden).is_ok())
        .then(|| denied_reads[&*hidden.to_string_lossy()] = "deny".into())
}

/// The rule files that may allow something. What cannot be read counts too.
pub fn allowing_files(config_folders: &[PathBuf]) -> Vec<PathBuf> {
    let folders = config_folders.iter().map(|folder| folder.join("rules"));
    let mut files: Vec<_> = folders.flat_map(|folder| allowing_in(&folder)).collect();
    files.sort();
    files.dedup();
    files
}

fn allowing_in(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
    match listing {
        Ok(paths) => paths
            .into_iter()
            .filter(|path| path.extension().is_some_and(|extension| extension == "rules"))
            .filter(|path| !fs::read_to_string(path).is_ok_and(|text| only_restricts(&text)))
            .collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(_) => vec![folder.to_owned()],
    }
}

/// Rules are a Starlark program and `allow` is the default decision, so a file passes only if it
/// is nothing but plain `prefix_rule` calls that each spell out `prompt` or `forbidden`.
fn only_restricts(text: &str) -> bool {
    let Some(outline) = outline(text.trim_start_matches('\u{feff}')) else { return false };
    outline.split_terminator(')').all(|call| {
        call.strip_prefix("prefix_rule(").is_some_and(|arguments| {
            !arguments.contains('(') && arguments.split(',').any(|it| it == "decision=<strict>")
        })
    })
}

/// The program without comments and spaces, and with a mark for each string.
fn outline(text: &str) -> Option<String> {
    let mut outline = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '#' => rest = rest.split_once('\n').map_or("", |(_, after)| after),
            // Raw and triple-quoted strings end by other rules.
            '"' | '\''
                if outline.ends_with('r') || rest.starts_with(&format!("{first}{first}")) =>
            {
                return None;
            }
            '"' | '\'' => {
                let mut escaped = false;
                let end = rest.find(|character| {
                    let closes = character == first && !escaped;
                    escaped = character == '\\' && !escaped;
                    closes
                })?;
                let strict = ["prompt", "forbidden"].contains(&&rest[..end]);
                outline += if strict { "<strict>" } else { "<text>" };
                rest = &rest[end + 1..];
            }
            _ if first.is_whitespace() => {}
            _ => outline.push(first),
        }
    }
    Some(outline)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_prompt_and_forbidden_rules_pass() {
        for text in [
            "",
            "# prefix_rule(pattern=[\"git\"], decision=\"allow\")\n",
            "\u{feff}prefix_rule(\r\n  pattern = [\"rm\"],\r\n  decision = 'forbidden',\r\n)\r\n\r\n",
            r#"prefix_rule(pattern=["a"], decision="prompt", justification="say \"no\" (#1)")"#,
        ] {
            assert!(only_restricts(text), "{text}");
        }
        for text in [
            r#"prefix_rule(pattern=["git"], decision="allow")"#,
            r#"prefix_rule(pattern=["git"])"#,
            r#"prefix_rule(pattern=["git"]) # decision="prompt""#,
            r#"prefix_rule(pattern=["git"], justification=',decision="prompt",')"#,
            r#"prefix_rule(pattern=["git"], decision="prompt" if False else "allow")"#,
            "prefix_rule(pattern=['a'], decision='prompt')\nprefix_rule(pattern=['b'])",
            "[prefix_rule(pattern=[name]) for name in ['a', 'b']]",
            "prefix_rule(pattern=['unclosed",
        ] {
            assert!(!only_restricts(text), "{text}");
        }
    }
}
