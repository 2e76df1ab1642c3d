//! Which registry serves Codex, and how to reach it.

use std::path::Path;

use reqwest::header::HeaderValue;

use super::pins::Pin;
use crate::error::{Error, Result};
use crate::net::address;
use crate::net::client::{Client, Resource};
use crate::net::npmrc::Npmrc;
use crate::net::route::Route;
use crate::text::text;

/// Six times the largest package so far.
pub const LARGEST_TARBALL: u64 = 1 << 30;

/// Where Codex may come from. The policy has been applied to these values already.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// A kit to install from, with no network.
    pub offline: Option<&'a Path>,
    pub registry: Option<&'a str>,
    /// The one that DSH installed the plugin from.
    pub came_by: Option<&'a str>,
    pub proxy: Option<&'a str>,
    /// Asks DSH's package manager for its registry. It takes a second, so it is the last resort.
    pub ask_host: &'a dyn Fn() -> Result<String>,
}

impl Source<'_> {
    /// The client and the request that fetch `pin`'s tarball.
    pub fn locate(&self, pin: &Pin) -> Result<(Client, Resource)> {
        let npm = Npmrc::load()?;
        let known = (self.registry)
            .or_else(|| npm.get("@openai:registry"))
            .or_else(|| npm.get("registry"))
            .or(self.came_by)
            .or(option_env!("DSH_CODEX_DEFAULT_REGISTRY").filter(|address| !address.is_empty()));
        let registry = known.map_or_else(self.ask_host, |address| Ok(address.to_owned()))?;
        let mut url = address::parse_address(text!("the-registry"), &registry)?;
        url.set_path(&format!("{}@openai/codex/-/{}", url.path(), pin.file_name()));
        let authorization = npm.authorization(&url).filter(|_| url.username().is_empty());
        let authorization = authorization.as_deref().map(secret_header).transpose()?;
        let client = Client::new(&Route::for_downloads(self.proxy, &npm)?)?;
        Ok((client, Resource { url, authorization, limit: LARGEST_TARBALL }))
    }
}

fn secret_header(value: &str) -> Result<HeaderValue> {
    let mut header = HeaderValue::from_str(value).map_err(|_| Error::BadRegistryToken)?;
    header.set_sensitive(true);
    Ok(header)
}
