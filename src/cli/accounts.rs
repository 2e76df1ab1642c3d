//! `account`: several logins, of which the user picks one.

use serde_json::json;

use super::account::{self, LoginArgs};
use super::exit::Exit;
use super::options::Options;
use super::output;
use super::progress::Terminal;
use crate::codex::server::account::Account;
use crate::codex::server::pool::Pool;
use crate::error::{Error, Result};
use crate::setup::account::Installed;
use crate::setup::accounts::Entry;
use crate::setup::request::Request;
use crate::store::accounts::Accounts;
use crate::store::paths::Store;
use crate::sys::observer::Observer;
use crate::text::{Text, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_name = "ACTION")]
    action: Vec<String>,
    #[command(flatten)]
    login: LoginArgs,
}

pub fn run(args: &Args, options: &Options) -> Result<Exit> {
    let (store, asked, terminal) = (Store::locate()?, options.asked(), Terminal::new(options));
    let find = || Installed::find(&Request::resolve(&store, &asked)?, &options.selection());
    let (codex, planned) = (find()?, options.dry_run);
    let roster = codex.roster();
    let done = match Vec::from_iter(args.action.iter().map(String::as_str))[..] {
        [] | ["list"] => return list(&codex, options, &terminal),
        ["add", name] if planned => {
            let name = Accounts::read(&store)?.free_name(name, None)?;
            text!("account-would-add", name)
        }
        ["add", name] => {
            let (method, added) = (args.login.method()?, roster.add(name)?);
            let login = codex.on_account(&added.name).login(method, account::show, &terminal);
            let login = login.inspect_err(|_| _ = Accounts::remove(&store, &added))?;
            roster.switch(&added.name)?;
            let in_use = text!("account-used", name = added.name, planned);
            text!("two-lines", first = account::signed_in(login.as_ref()), second = in_use)
        }
        ["use", name] => {
            let name = roster.find(name)?.name;
            if !planned {
                roster.switch(&name)?;
            }
            text!("account-used", name, planned)
        }
        ["rename", name, new_name] => {
            let new_name =
                Accounts::read(&store)?.free_name(new_name, Some(&roster.find(name)?))?;
            if !planned {
                roster.rename(name, &new_name)?;
            }
            text!("account-renamed", name, new_name, planned)
        }
        ["remove", name] => {
            let name = roster.removable(name)?.name;
            if !planned {
                Pool::run(&terminal, async |pool| roster.remove(&name, pool).await)?;
            }
            text!("account-removed", name, planned)
        }
        _ => return Err(Error::BadUsage { cause: text!("usage-account") }),
    };
    let accounts = find()?.roster().list()?;
    output::result(options, &json!({"dryRun": planned, "accounts": accounts}), || vec![done]);
    Ok(Exit::Done)
}

fn list(codex: &Installed, options: &Options, terminal: &Terminal) -> Result<Exit> {
    let entries = codex.roster().list()?;
    let width =
        entries.iter().map(|it| console::measure_text_width(&it.name)).max().unwrap_or_default();
    let (mut accounts, mut lines) = (Vec::new(), Vec::new());
    for entry @ Entry { name, in_use, shared } in &entries {
        let login = codex.on_account(name).account(terminal).ok();
        terminal.go_on()?;
        let (mark, name) = (
            if *in_use { '*' } else { ' ' },
            console::pad_str(name, width, console::Alignment::Left, None),
        );
        lines.push(text!(
            "account-line",
            shared,
            head = format!("{mark} {name}"),
            login = describe(login.as_ref())
        ));
        let mut account = json!(entry);
        account["login"] = json!(login);
        accounts.push(account);
    }
    output::result(options, &json!({"accounts": accounts}), || lines);
    Ok(Exit::Done)
}

fn describe(login: Option<&Account>) -> Text {
    match login {
        Some(Account::Chatgpt { email, plan_name, .. }) => Text::verbatim(
            format!("{} ChatGPT {plan_name}", email.as_deref().unwrap_or_default()).trim(),
        ),
        Some(Account::ApiKey) => text!("account-key"),
        Some(Account::Provider) => text!("login-needless"),
        Some(Account::SignedOut) => text!("login-none"),
        Some(Account::Expired) => text!("login-expired"),
        None => text!("login-unconfirmed"),
    }
}
