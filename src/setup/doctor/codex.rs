//! The checks of a running Codex: it starts, is contained, reaches its server and is signed in.

use std::path::PathBuf;

use reqwest::{StatusCode, Url};
use serde_json::json;

use super::check::{Check, Link};
use crate::codex::account::{self, Account};
use crate::codex::app_server::{AppServer, ServerError};
use crate::codex::launch::{Launch, text_override};
use crate::codex::user_config::{UNELEVATED_SANDBOX, UserConfig};
use crate::codex::{contained, managed, probe};
use crate::dsh::profile::DESKTOP;
use crate::error::{Error, Exit};
use crate::net::{self, Client, Route};
use crate::store::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::store::settings::Settings;

const SET_PROXY: &str = "`dsh-codex-setup doctor --fix --proxy URL`";

pub async fn examine(
    store: &Store,
    receipt: &Receipt,
    launch: &Launch,
    settings: &Settings,
) -> Vec<Check> {
    let (server, config) = match start(launch).await {
        Ok(started) => started,
        Err(problem) => return vec![*problem],
    };
    let is_users_own =
        launch.program != receipt.codex || matches!(receipt.codex_choice, CodexChoice::Path { .. });
    let origin = match is_users_own {
        true => format!("your own, at {}", launch.program.display()),
        false => "every file has its hash".into(),
    };
    let connection = async {
        let account = account::status(&server).await;
        let endpoint = config.endpoint(account == Ok(Account::ApiKey));
        let hidden_from_dsh = receipt.profile == DESKTOP && settings.proxy.is_none();
        let network = check_network(endpoint, launch, hidden_from_dsh).await;
        [network, check_login(&server, account).await]
    };
    let (containment, [network, login]) =
        tokio::join!(check_containment(store, launch, &server, &config), connection);
    let codex = Check::ok(Link::Codex, format!("{}, {origin}", server.version()));
    let mut checks = vec![codex, containment, network, login];
    if cfg!(windows) && settings.relay.enabled {
        checks.push(check_windows_sandbox(launch, &config).await);
    }
    checks
}

async fn start(launch: &Launch) -> Result<(AppServer, UserConfig), Box<Check>> {
    let problem = |summary, fix: &str, error: ServerError| {
        Box::new(Check::problem(Link::Codex, summary, fix).with_detail(error))
    };
    let server = account::server(launch).await.map_err(|error| {
        problem(
            "it does not start",
            "mend what it names; security software may be blocking it",
            error,
        )
    })?;
    let config = UserConfig::read(&server, &launch.home()).await.map_err(|error| {
        let fix = format!("mend `{}`", launch.home().join("config.toml").display());
        problem("it cannot read its configuration", &fix, error)
    })?;
    Ok((server, config))
}

/// The probe is signed out, so it would not see what the account's workspace has fixed.
async fn check_containment(
    store: &Store,
    launch: &Launch,
    server: &AppServer,
    config: &UserConfig,
) -> Check {
    let proof = async {
        contained::check_managed(server, config).await?;
        let models = probe::renew(store, launch, server.version()).await?;
        Ok((models, managed::hooks(server, server.home()).await?))
    };
    match proof.await {
        Ok((models, mut hooks)) => {
            hooks.retain(|hook| hook.is_managed);
            let summary =
                format!("each of {models} models is offered DSH's tools and nothing else");
            let listed = hooks.iter().map(|hook| format!("{}, from {}", hook.event, hook.file));
            match hooks.len() {
                0 => Check::ok(Link::Containment, summary),
                count => Check::ok(Link::Containment, format!("{summary}; managed hooks: {count}"))
                    .with_detail(Vec::from_iter(listed).join("\n")),
            }
        }
        Err(error @ ServerError::Managed(_)) => {
            Check::failed(Link::Containment, "a managed setting defeats it", error.into())
        }
        Err(error @ ServerError::Uncontained(_)) => {
            Check::failed(Link::Containment, "Codex keeps abilities of its own", error.into())
        }
        Err(error) => {
            let fix = "let Codex connect to 127.0.0.1, or use `--codex-version default`";
            Check::problem(Link::Containment, "the probe could not finish", fix).with_detail(error)
        }
    }
}

/// Runs a command in the sandbox that Codex (native) would get.
async fn check_windows_sandbox(launch: &Launch, config: &UserConfig) -> Check {
    let mut sandboxed = launch.clone();
    let mut kind = "the one that Codex's configuration chooses";
    if config.lacks_sandbox {
        sandboxed.overrides.push(text_override("windows.sandbox", UNELEVATED_SANDBOX));
        kind = "the one that needs no administrator";
    }
    let run = async {
        let server = account::server(&sandboxed).await?;
        let readiness = server.request("windowsSandbox/readiness", ()).await?;
        if readiness["status"] != "ready" {
            return Err(ServerError::Refused(format!("its state is {}", readiness["status"])));
        }
        let command =
            json!({"command": ["cmd", "/c", "exit"], "sandboxPolicy": {"type": "readOnly"}});
        let ran = server.request("command/exec", command).await?;
        match ran["exitCode"] == 0 {
            true => Ok(()),
            false => Err(ServerError::Refused(ran["stderr"].as_str().unwrap_or_default().into())),
        }
    };
    match run.await {
        Ok(()) => Check::ok(Link::Sandbox, format!("a command runs in {kind}")),
        Err(error) => {
            let fix = "set the sandbox up in Codex itself, or change `windows.sandbox` in its config.toml";
            Check::problem(Link::Sandbox, format!("no command runs in {kind}"), fix)
                .with_detail(error)
        }
    }
}

/// `hidden_from_dsh`: DSH is an App, which does not get this shell's variables.
async fn check_network(endpoint: Option<&str>, launch: &Launch, hidden_from_dsh: bool) -> Check {
    let Some(url) = endpoint.and_then(|address| Url::parse(address).ok()) else {
        return Check::skipped(Link::Network);
    };
    let variable =
        |name: &str| launch.variable(name).or_else(|| launch.variable(&name.to_lowercase()));
    let proxy_variable = format!("{}_PROXY", url.scheme().to_uppercase());
    let route = Route {
        proxy: variable(&proxy_variable).or_else(|| variable("ALL_PROXY")),
        no_proxy: variable("NO_PROXY"),
        ca_file: variable("CODEX_CA_CERTIFICATE").map(PathBuf::from),
    };
    let client = match Client::new(&route) {
        Ok(client) => client,
        Err(error) => return Check::failed(Link::Network, "its settings are not valid", error),
    };
    let proxy = route.proxy.as_deref().and_then(|proxy| net::parse_proxy(proxy).ok());
    let way = match &proxy {
        Some(proxy) => format!("{} with the proxy {}", origin(&url), origin(proxy)),
        None => format!("{} with no proxy set", origin(&url)),
    };
    let problem = |summary| {
        let fix = format!("check the connection, or set a proxy with {SET_PROXY}");
        Check::problem(Link::Network, summary, fix)
    };
    let is_only_in_shell =
        hidden_from_dsh && proxy.is_some() && !launch.env.contains_key(&proxy_variable);
    match client.reach(&url).await {
        Ok(status) if is_from_a_gateway(status) => problem(format!("{way} gives {status}")),
        Ok(_) if is_only_in_shell => Check::warning(
            Link::Network,
            format!("reached {way}, which the App may not get from this shell"),
            format!("save the proxy with {SET_PROXY}"),
        ),
        Ok(_) => Check::ok(Link::Network, format!("reached {way}")),
        Err(error) => {
            let cause = Error::caused(Exit::Network, "the request failed", &error).message;
            let mut check = problem(format!("cannot reach {way}"));
            if cause.contains("invalid peer certificate") {
                let fix =
                    "if your network inspects HTTPS, set CODEX_CA_CERTIFICATE in the `env` setting";
                check.fix = Some(fix.into());
            }
            check.with_detail(cause)
        }
    }
}

/// The request has no credentials, so a refusal by the server itself counts as an answer.
fn is_from_a_gateway(status: StatusCode) -> bool {
    matches!(status.as_u16(), 407 | 502..=504)
}

/// Some gateways take their key in the path, so only this much of an address is shown.
fn origin(url: &Url) -> String {
    let mut bare = url.clone();
    bare.set_path("");
    net::redacted(&bare).trim_end_matches('/').to_owned()
}

async fn check_login(server: &AppServer, account: Result<Account, ServerError>) -> Check {
    let login = "run `dsh-codex-setup login`";
    let unconfirmed = |error| {
        let fix = format!("if the network is sound, {login}");
        Check::problem(Link::Login, "the server does not confirm the login", fix).with_detail(error)
    };
    match account {
        Err(error) => unconfirmed(error),
        Ok(Account::SignedOut) => Check::problem(Link::Login, "not signed in", login),
        Ok(Account::ApiKey) => Check::ok(Link::Login, "an API key, which only `--live` tries"),
        Ok(Account::Provider) => Check::ok(Link::Login, "Codex's provider needs none"),
        Ok(Account::Chatgpt { email, plan }) => {
            let used = match account::rate_limits(server).await {
                Ok(windows) => windows.iter().map(|it| it.used_percent).fold(0.0, f64::max),
                Err(error) => return unconfirmed(error),
            };
            let plan = plan.unwrap_or_else(|| "unknown".into());
            let summary = format!("ChatGPT, plan {plan}, {used:.0}% of its quota used");
            let check = match used < 100.0 {
                true => Check::ok(Link::Login, summary),
                false => Check::warning(Link::Login, summary, "wait for the quota to reset"),
            };
            Check { detail: email, ..check }
        }
    }
}
