//! The addresses of servers and proxies, as people type them and as they may be shown.

use reqwest::Url;

use crate::error::{Error, Result};
use crate::text::Text;
/// The one reading of a proxy's address, for flags, settings, the policy and npm alike.
#[derive(Clone, PartialEq, Eq)]
pub struct Proxy(pub Url);

impl std::str::FromStr for Proxy {
    type Err = Error;

    /// A bare `HOST:PORT`, as proxy tools show it, means HTTP.
    fn from_str(text: &str) -> Result<Self> {
        const SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];
        let scheme = if text.contains("://") { "" } else { "http://" };
        let url = Url::parse(&format!("{scheme}{}", text.trim())).ok();
        url.filter(|url| url.has_host() && SCHEMES.contains(&url.scheme()))
            .map(Self)
            .ok_or(Error::BadProxy)
    }
}

impl Proxy {
    /// In full, as Codex needs it. It may hold a password.
    pub fn address(&self) -> String {
        self.0.as_str().trim_end_matches('/').to_owned()
    }
}

/// Reads the address of a folder on a server; `what` names it in the error.
pub fn parse_address(what: Text, text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    // The text is not repeated, since it may hold a password.
    let mut url = url.ok_or_else(|| Error::BadAddress { what })?;
    if !url.path().ends_with('/') {
        url.set_path(&format!("{}/", url.path()));
    }
    Ok(url)
}

/// An address without the parts that can hold secrets. Some mirrors take a token in the path.
pub fn redacted(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let (folders, file) = url.path().rsplit_once('/').unwrap_or_default();
    let left_out = if folders.is_empty() { "" } else { "/…" };
    format!("{}://{}{port}{left_out}/{file}", url.scheme(), url.host_str().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_read_as_people_type_it() {
        for (typed, full) in [
            ("127.0.0.1:7890", "http://127.0.0.1:7890"),
            (" HTTP://li:pw@Proxy.example:8080/ ", "http://li:pw@proxy.example:8080"),
            ("socks5h://[::1]:1080", "socks5h://[::1]:1080"),
        ] {
            assert_eq!(typed.parse::<Proxy>().unwrap().address(), full);
        }
        for bad in ["", "ftp://proxy.example", "socks5://", "two words"] {
            assert!(bad.parse::<Proxy>().is_err(), "{bad}");
        }
    }
}
