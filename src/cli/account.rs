//! `login`, `logout` and `models`.

use std::io::{self, IsTerminal, Read};
use std::process::{Command, Stdio};

use serde_json::json;

use super::progress::Terminal;
use super::{Options, output};
use crate::codex::account::{Account, Method, Prompt};
use crate::codex::models::Model;
use crate::error::{Error, Exit, Result};
use crate::setup::account::Installed;
use crate::store::Store;

const LONGEST_KEY: usize = 4096;

#[derive(Debug, clap::Args)]
pub struct LoginArgs {
    /// Sign in by typing a code on any device, for a machine with no browser
    #[arg(long, conflicts_with = "api_key_stdin")]
    device_code: bool,
    /// Sign in with an OpenAI API key, read from standard input
    #[arg(long)]
    api_key_stdin: bool,
}

pub fn login(args: &LoginArgs, options: &Options) -> Result<Exit> {
    let store = Store::locate()?;
    let codex = Installed::find(&store, &options.request())?;
    if options.dry_run {
        output::result(options, &json!({"dryRun": true}), || "Would sign in to Codex.".into());
        return Ok(Exit::Done);
    }
    let method = match args {
        LoginArgs { api_key_stdin: true, .. } => Method::ApiKey(read_key()?),
        LoginArgs { device_code: true, .. } => Method::DeviceCode,
        _ => Method::Browser,
    };
    let account = codex.login(method, show, &Terminal::new(options))?;
    output::result(options, &json!({"account": account}), || match &account {
        Some(Account::Chatgpt { email: Some(email), .. }) => format!("Signed in as {email}."),
        Some(Account::ApiKey) => "Signed in with an API key.".into(),
        Some(Account::Provider) => {
            "Signed in, but Codex is set to a provider that does not use this login.".into()
        }
        _ => "Signed in.".into(),
    });
    Ok(Exit::Done)
}

pub fn logout(options: &Options) -> Result<Exit> {
    let store = Store::locate()?;
    let codex = Installed::find(&store, &options.request())?;
    if options.dry_run {
        output::result(options, &json!({"dryRun": true}), || "Would sign out of Codex.".into());
        return Ok(Exit::Done);
    }
    codex.logout(&Terminal::new(options))?;
    output::result(options, &json!({"account": Account::SignedOut}), || {
        "Signed out, also in every other program that shares this Codex login.".into()
    });
    Ok(Exit::Done)
}

pub fn models(options: &Options) -> Result<Exit> {
    let store = Store::locate()?;
    let models = Installed::find(&store, &options.request())?.models(&Terminal::new(options))?;
    output::result(options, &json!({"models": models}), || table(&models));
    Ok(Exit::Done)
}

/// Printed under `--quiet` too, since no login can finish without it.
fn show(Prompt { url, user_code, .. }: &Prompt) {
    output::remark(&match user_code {
        Some(code) => format!("On any device, open\n  {url}\nand enter the code\n  {code}"),
        None => format!(
            "Sign in at\n  {url}\nWith no browser on this machine, use `--device-code` instead."
        ),
    });
    if user_code.is_none() && io::stderr().is_terminal() {
        open_in_browser(url);
    }
}

/// The address is on the screen for when this fails. No shell sees it, since it holds `&`.
pub(super) fn open_in_browser(url: &str) {
    let (program, arguments): (_, &[&str]) = match std::env::consts::OS {
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"]),
        "macos" => ("/usr/bin/open", &[]),
        _ => ("xdg-open", &[]),
    };
    let mut command = Command::new(program);
    command.args(arguments).arg(url);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if url.starts_with("https://") {
        std::thread::spawn(move || command.status());
    }
}

fn read_key() -> Result<String> {
    let text = if io::stdin().is_terminal() {
        output::remark("Paste the API key and press Enter. It is not shown.");
        console::Term::stderr().read_secure_line()
    } else {
        io::read_to_string(io::stdin().lock().take(LONGEST_KEY as u64 + 1))
    };
    parse_key(&text.map_err(|it| Error::caused(Exit::Usage, "could not read the API key", &it))?)
}

/// Codex stores any text unchecked, in place of the login that it had.
fn parse_key(text: &str) -> Result<String> {
    let key = text.trim_start_matches('\u{feff}').trim();
    let fault = match key {
        "" => "is empty",
        _ if text.len() > LONGEST_KEY => "is far longer than an API key",
        _ if !key.bytes().all(|it| it.is_ascii_graphic() && !b"\"'".contains(&it)) => {
            "holds spaces, quotes or other characters that no API key has"
        }
        _ => return Ok(key.to_owned()),
    };
    Err(Error::new(Exit::Usage, format!("standard input {fault}")).hint("give the key alone"))
}

fn table(models: &[Model]) -> String {
    let row = |model: &Model| {
        let mark = |is_default| if is_default { "*" } else { "" };
        let efforts = model.efforts.iter().map(|effort| {
            format!("{}{}", effort.id, mark(model.default_effort.as_ref() == Some(&effort.id)))
        });
        [
            format!("{}{}", model.id, mark(model.is_default)),
            model.context_window.map_or("-".into(), |tokens| format!("{}k", tokens / 1000)),
            if model.accepts_images { "yes" } else { "no" }.into(),
            efforts.collect::<Vec<_>>().join(" "),
        ]
    };
    let head = ["MODEL", "CONTEXT", "IMAGES", "EFFORTS (* default)"].map(String::from);
    let rows: Vec<_> = [head].into_iter().chain(models.iter().map(row)).collect();
    let width = rows.iter().map(|[id, ..]| id.chars().count()).max().unwrap_or_default();
    let line = |[id, window, images, efforts]: &[String; 4]| {
        format!("{id:width$}  {window:>7}  {images:6}  {efforts}").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_taken_as_shells_pipe_it_and_other_text_is_refused() {
        assert_eq!(parse_key("\u{feff}sk-a_1 \r\n\r\n").unwrap(), "sk-a_1");
        for bad in ["\n", "\"sk-a\"", "sk-a\nsk-b", "Bearer sk-a", &"sk-a".repeat(2000)] {
            assert!(!parse_key(bad).unwrap_err().message.contains("sk-a"));
        }
    }
}
