//! How to reach servers.

use std::env;
use std::path::PathBuf;

use super::address::Proxy;
use super::npmrc::Npmrc;
use crate::error::Result;
/// The default follows the proxy variables and the OS's settings.
#[derive(Default)]
pub struct Route {
    pub proxy: Option<Proxy>,
    /// Hosts that bypass `proxy`; by default `NO_PROXY`.
    pub no_proxy: Option<String>,
    /// PEM certificates to trust beside the OS's.
    pub ca_file: Option<PathBuf>,
}

impl Route {
    /// The route of every download: `proxy`, else npm's proxy, else the variables and the OS's.
    pub fn for_downloads(proxy: Option<&str>, npm: &Npmrc) -> Result<Self> {
        // Node passes over a certificate file that is missing, so such leftovers are common.
        let ca_files = [
            npm.get("cafile").map(PathBuf::from),
            env::var_os("NODE_EXTRA_CA_CERTS").map(PathBuf::from),
        ];
        let address = proxy.or_else(|| npm.get("https-proxy")).or_else(|| npm.get("proxy"));
        Ok(Self {
            proxy: address.map(str::parse).transpose()?,
            no_proxy: npm.get("noproxy").filter(|_| proxy.is_none()).map(str::to_owned),
            ca_file: ca_files.into_iter().flatten().find(|path| path.is_file()),
        })
    }
}
