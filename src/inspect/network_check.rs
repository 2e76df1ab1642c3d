//! Whether the model's server answers, by the way that Codex takes.

use reqwest::{StatusCode, Url};

use super::check::{Check, Link};
use crate::codex::server::launch::Launch;
use crate::codex::server::{network, websockets};
use crate::error::{Error, Result};
use crate::net::address::redacted;
use crate::net::client::Client;
use crate::text::{Text, text};

/// `websocket` is where Codex will open one. `hidden_from_dsh`: DSH is an App, which does not get this shell's variables.
pub async fn check_network(
    endpoint: Option<&str>,
    websocket: Option<Url>,
    launch: &Launch,
    hidden_from_dsh: bool,
) -> Check {
    let Some(url) = endpoint.and_then(|address| Url::parse(address).ok()) else {
        return Check::skipped(Link::Network);
    };
    let proxy_variable = network::proxy_variable(&url);
    let connect = || -> Result<_> {
        let route = network::route_to(&url, &launch.env)?;
        Ok((Client::new(&route)?, route.proxy))
    };
    let (client, proxy) = match connect() {
        Ok(connected) => connected,
        Err(error) => return Check::failed(Link::Network, text!("network-invalid"), &error),
    };
    let way =
        text!("network-way", server = origin(&url), proxy = proxy.as_ref().map(|it| origin(&it.0)));
    let set_proxy = text!("fix-proxy");
    let unreached = |fix, said| {
        Check::problem(Link::Network, text!("network-unreached", way), fix)
            .with_detail(Text::verbatim(said))
    };
    let is_only_in_shell =
        hidden_from_dsh && proxy.is_some() && !launch.env.contains_key(&proxy_variable);
    let stalls = async {
        match &websocket {
            Some(address) => websockets::stalls(address, launch).await,
            None => false,
        }
    };
    let (reached, stalls) = tokio::join!(client.reach(&url, way.clone()), stalls);
    match reached {
        Ok(status) if is_from_a_gateway(status) => Check::problem(
            Link::Network,
            text!("network-gateway", way, status = status.to_string()),
            set_proxy,
        ),
        Ok(_) if stalls => {
            Check::warning(Link::Network, text!("network-stalls", way), text!("fix-stall"))
        }
        Ok(_) if is_only_in_shell => {
            Check::warning(Link::Network, text!("network-shell-only", way), text!("fix-save-proxy"))
        }
        Ok(_) => Check::ok(Link::Network, text!("network-reached", way)),
        Err(Error::Untrusted { said, .. }) => unreached(text!("fix-certificate"), said),
        Err(Error::Unreachable { said, .. }) => unreached(set_proxy, said),
        Err(other) => unreached(set_proxy, other.to_string()),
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
    redacted(&bare).trim_end_matches('/').to_owned()
}
