//! The way that Codex takes to the model's server.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::Url;

use super::home;
use crate::error::Result;
use crate::net::route::Route;
use crate::sys::variables::is_in_dotenv;

/// Variables that are added to Codex's environment.
pub type Variables = BTreeMap<String, String>;

const PROXIES: [&str; 3] = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];
const LOOPBACK: &str = "localhost,127.0.0.1,::1";

/// A variable of Codex's environment, unless it is empty.
pub fn variable(added: &Variables, name: &str) -> Option<String> {
    added.get(name).cloned().or_else(|| env::var(name).ok()).filter(|it| !it.is_empty())
}

pub fn add_proxy(added: &mut Variables, proxy: &str) {
    for name in PROXIES.into_iter().flat_map(|name| [name.to_owned(), name.to_lowercase()]) {
        added.insert(name, proxy.to_owned());
    }
    if in_either_case(added, "NO_PROXY").is_none() {
        added.insert("NO_PROXY".into(), LOOPBACK.into());
    }
}

/// Codex's WebSocket follows only variables, so the system's proxy is put into them. The system's
/// exceptions are kept for each server that `config.toml` in `home` names.
pub fn of_system_proxy(added: &Variables, home: &Path, system: &Matcher) -> Variables {
    let dotenv = home.join(".env");
    let is_chosen = |name: &str| {
        in_either_case(added, name).is_some()
            || [name, &name.to_lowercase()].iter().any(|it| is_in_dotenv(&dotenv, it))
    };
    let proxy_for =
        |address: &str| Some(system.intercept(&address.parse().ok()?)?.uri().to_string());
    let Some(proxy) =
        proxy_for("https://chatgpt.com").filter(|_| !PROXIES.into_iter().any(is_chosen))
    else {
        return Variables::new();
    };
    let servers = home::configured_texts(home)
        .into_iter()
        .filter(|it| it.starts_with("https://") && proxy_for(it).is_none());
    let hosts = servers.filter_map(|it| Some(Url::parse(&it).ok()?.host_str()?.to_owned()));
    let exempt =
        [in_either_case(added, "NO_PROXY").unwrap_or(LOOPBACK.into())].into_iter().chain(hosts);
    [("HTTPS_PROXY".into(), proxy), ("NO_PROXY".into(), Vec::from_iter(exempt).join(","))].into()
}

pub fn route_to(url: &Url, added: &Variables) -> Result<Route> {
    let proxy =
        in_either_case(added, &proxy_variable(url)).or_else(|| in_either_case(added, "ALL_PROXY"));
    let ca_file =
        variable(added, "CODEX_CA_CERTIFICATE").or_else(|| variable(added, "SSL_CERT_FILE"));
    Ok(Route {
        proxy: proxy.map(|it| it.parse()).transpose()?,
        no_proxy: in_either_case(added, "NO_PROXY"),
        ca_file: ca_file.map(PathBuf::from),
    })
}

pub fn proxy_variable(url: &Url) -> String {
    format!("{}_PROXY", url.scheme().to_uppercase())
}

fn in_either_case(added: &Variables, name: &str) -> Option<String> {
    variable(added, name).or_else(|| variable(added, &name.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_systems_proxy_and_exceptions_hold_unless_a_variable_chooses() {
        let home = tempfile::tempdir().unwrap();
        let config = "a = 'https://llm.corp.example/v1'\nb = 'https://far.example/v1'";
        fs_err::write(home.path().join("config.toml"), config).unwrap();
        let system = Matcher::builder().https("127.0.0.1:7890").no("corp.example").build_lossy();
        let names =
            PROXIES.into_iter().chain(["NO_PROXY"]).flat_map(|it| [it.into(), it.to_lowercase()]);
        let unset: Variables = names.map(|name| (name, String::new())).collect();
        let found = of_system_proxy(&unset, home.path(), &system);
        assert_eq!(found["HTTPS_PROXY"], "http://127.0.0.1:7890/");
        assert_eq!(found["NO_PROXY"], "localhost,127.0.0.1,::1,llm.corp.example");
        assert!(of_system_proxy(&unset, home.path(), &Matcher::builder().build_lossy()).is_empty());
        fs_err::write(home.path().join(".env"), "https_proxy=http://mine:1\r\n").unwrap();
        assert!(of_system_proxy(&unset, home.path(), &system).is_empty());
    }
}
