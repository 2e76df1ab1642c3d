//! Which registry serves Codex, and how to reach it.

use std::env;
use std::path::{Path, PathBuf};

use reqwest::header::HeaderValue;

use super::npmrc::Npmrc;
use super::pins::Pin;
use crate::error::{Error, Exit, Result};
use crate::net::{self, Client, Request, Route};

/// Six times the largest package so far.
pub(super) const LARGEST_TARBALL: u64 = 1 << 30;

/// Where Codex may come from. The policy has been applied to these values already.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// A kit to install from, with no network.
    pub offline: Option<&'a Path>,
    pub registry: Option<&'a str>,
    pub proxy: Option<&'a str>,
    /// Asks DSH's package manager for its registry. It takes a second, so it is the last resort.
    pub ask_host: &'a dyn Fn() -> Result<String>,
}

impl Source<'_> {
    /// The client and the request that fetch `pin`'s tarball.
    pub(super) fn locate(&self, pin: &Pin) -> Result<(Client, Request)> {
        let npm = Npmrc::load()?;
        let known = (self.registry)
            .or_else(|| npm.get("@openai:registry"))
            .or_else(|| npm.get("registry"))
            .or(option_env!("DSH_CODEX_DEFAULT_REGISTRY").filter(|address| !address.is_empty()));
        let registry = known.map_or_else(self.ask_host, |address| Ok(address.to_owned()))?;
        let mut url = net::parse_address("the registry", &registry)?;
        url.set_path(&format!("{}@openai/codex/-/{}", url.path(), pin.file_name()));
        let authorization = npm.authorization(&url).filter(|_| url.username().is_empty());
        let authorization = authorization.as_deref().map(secret_header).transpose()?;
        let client = Client::new(&route_with(self.proxy, &npm))?;
        Ok((client, Request { url, authorization, limit: LARGEST_TARBALL }))
    }
}

/// The route of every download: `proxy`, else npm's proxy, else the variables and the OS's.
pub fn route(proxy: Option<&str>) -> Result<Route> {
    Ok(route_with(proxy, &Npmrc::load()?))
}

fn route_with(proxy: Option<&str>, npm: &Npmrc) -> Route {
    // Node passes over a `cafile` or an extra certificate file that is missing, so such leftovers are common.
    let ca_files = [
        npm.get("cafile").map(PathBuf::from),
        env::var_os("NODE_EXTRA_CA_CERTS").map(PathBuf::from),
    ];
    Route {
        proxy: proxy
            .or_else(|| npm.get("https-proxy"))
            .or_else(|| npm.get("proxy"))
            .map(str::to_owned),
        no_proxy: npm.get("noproxy").filter(|_| proxy.is_none()).map(str::to_owned),
        ca_file: ca_files.into_iter().flatten().find(|path| path.is_file()),
    }
}

fn secret_header(value: &str) -> Result<HeaderValue> {
    let mut header = HeaderValue::from_str(value).map_err(|_| {
        Error::new(
            Exit::Usage,
            "the registry's token in your npm settings holds a control character",
        )
    })?;
    header.set_sensitive(true);
    Ok(header)
}
