//! `login`, `logout` and `models`.

use std::io::{
    IsTerminal, Read, {self},
};

use console::Alignment::{Left, Right};
use serde_json::json;

use super::exit::Exit;
use super::options::Options;
use super::progress::Terminal;
use super::{launch, output};
use crate::codex::server::account::{Account, Prompt};
use crate::codex::server::messages::requests::StartLogin;
use crate::error::{Error, Result};
use crate::setup::account::Installed;
use crate::setup::request::Request;
use crate::store::paths::Store;
use crate::text::{Text, text};
use crate::wire::model::Model;

const LONGEST_KEY: usize = 4096;

#[derive(Debug, clap::Args)]
pub struct LoginArgs {
    #[arg(long, conflicts_with = "api_key_stdin")]
    device_code: bool,
    #[arg(long)]
    api_key_stdin: bool,
}

impl LoginArgs {
    pub fn method(&self) -> Result<StartLogin> {
        Ok(match self {
            Self { api_key_stdin: true, .. } => StartLogin::ApiKey { api_key: read_key()? },
            Self { device_code: true, .. } => StartLogin::DeviceCode,
            _ => StartLogin::Browser,
        })
    }
}

pub fn login(args: &LoginArgs, options: &Options) -> Result<Exit> {
    let (store, asked) = (Store::locate()?, options.asked());
    let codex = Installed::find(&Request::resolve(&store, &asked)?, &options.selection())?;
    if options.dry_run {
        output::result(options, &json!({"dryRun": true}), || vec![text!("would-sign-in")]);
        return Ok(Exit::Done);
    }

    let account = codex.login(args.method()?, show, &Terminal::new(options))?;
    output::result(options, &json!({"account": account}), || vec![signed_in(account.as_ref())]);
    Ok(Exit::Done)
}

pub fn logout(options: &Options) -> Result<Exit> {
    let (store, asked) = (Store::locate()?, options.asked());
    let codex = Installed::find(&Request::resolve(&store, &asked)?, &options.selection())?;
    if options.dry_run {
        output::result(options, &json!({"dryRun": true}), || vec![text!("would-sign-out")]);
        return Ok(Exit::Done);
    }
    codex.logout(&Terminal::new(options))?;
    let own = codex.roster().list()?.into_iter().find(|it| it.in_use && !it.shared);
    output::result(options, &json!({"account": Account::SignedOut}), || {
        vec![
            own.map_or(text!("signed-out-everywhere"), |it| text!("signed-out-of", name = it.name)),
        ]
    });
    Ok(Exit::Done)
}

pub fn models(options: &Options) -> Result<Exit> {
    let (store, asked) = (Store::locate()?, options.asked());
    let models = Installed::find(&Request::resolve(&store, &asked)?, &options.selection())?
        .models(&Terminal::new(options))?;
    output::result(options, &json!({"models": models}), || table(&models));
    Ok(Exit::Done)
}

pub fn signed_in(account: Option<&Account>) -> Text {
    match account {
        Some(Account::Chatgpt { email: Some(email), .. }) => text!("signed-in-as", email),
        Some(Account::ApiKey) => text!("signed-in-by-key"),
        Some(Account::Provider) => text!("signed-in-idle"),
        _ => text!("signed-in"),
    }
}

/// Printed under `--quiet` too, since no login can finish without it.
pub fn show(Prompt { url, user_code, .. }: &Prompt) {
    output::remark(&match user_code {
        Some(code) => text!("sign-in-by-code", url, code),
        None => text!("sign-in-at", url),
    });
    if user_code.is_none() && io::stderr().is_terminal() {
        launch::open_sign_in(url);
    }
}

fn read_key() -> Result<String> {
    let text = if io::stdin().is_terminal() {
        output::remark(&text!("paste-key"));
        console::Term::stderr().read_secure_line()
    } else {
        io::read_to_string(io::stdin().lock().take(LONGEST_KEY as u64 + 1))
    };
    parse_key(&text.map_err(|_| Error::BadApiKey { cause: text!("key-unreadable") })?)
}

/// Codex stores any text unchecked, in place of the login that it had.
fn parse_key(text: &str) -> Result<String> {
    let key = text.trim_start_matches('\u{feff}').trim();
    let cause = match key {
        "" => text!("key-empty"),
        _ if text.len() > LONGEST_KEY => text!("key-long"),
        _ if !key.bytes().all(|it| it.is_ascii_graphic() && !b"\"'".contains(&it)) => {
            text!("key-odd")
        }
        _ => return Ok(key.to_owned()),
    };
    Err(Error::BadApiKey { cause })
}

fn table(models: &[Model]) -> Vec<Text> {
    let row = |model: &Model| {
        let mark = |is_default| if is_default { "*" } else { "" };
        let efforts = model.efforts.iter().map(|effort| {
            format!("{}{}", effort.id, mark(model.default_effort.as_ref() == Some(&effort.id)))
        });
        [
            format!("{}{}", model.id, mark(model.is_default)),
            model.context_window.map_or("-".into(), |tokens| format!("{}k", tokens / 1000)),
            text!("yes-or-no", value = model.accepts_images).shown(),
            efforts.collect::<Vec<_>>().join(" "),
        ]
    };
    let head = [
        text!("column-model"),
        text!("column-context"),
        text!("column-images"),
        text!("column-efforts"),
    ]
    .map(|title| title.shown());
    let rows: Vec<_> = [head].into_iter().chain(models.iter().map(row)).collect();
    let width =
        rows.iter().map(|[id, ..]| console::measure_text_width(id)).max().unwrap_or_default();
    let line = |[id, window, images, efforts]: &[String; 4]| {
        let [id, window, images] = [(id, width, Left), (window, 7, Right), (images, 6, Left)]
            .map(|(cell, width, side)| console::pad_str(cell, width, side, None));
        Text::verbatim(format!("{id}  {window}  {images}  {efforts}").trim_end())
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_taken_as_shells_pipe_it_and_other_text_is_refused() {
        assert_eq!(parse_key("\u{feff}sk-a_1 \r\n\r\n").unwrap(), "sk-a_1");
        for bad in ["\n", "\"sk-a\"", "sk-a\nsk-b", "Bearer sk-a", &"sk-a".repeat(2000)] {
            assert!(!parse_key(bad).unwrap_err().to_string().contains("sk-a"));
        }
    }
}
