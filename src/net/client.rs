//! HTTP with proxies, retries and stall detection, behind a blocking interface.

use std::cell::RefCell;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use bytes::Bytes;
use fs_err as fs;
use reqwest::header::{AUTHORIZATION, CONTENT_RANGE, HeaderName, HeaderValue, RANGE, RETRY_AFTER};
use reqwest::{Certificate, NoProxy, Response, StatusCode, Url};
use tokio::time::timeout;

use super::address::redacted;
use super::route::Route;
use crate::error::{Error, Result, said_by};
use crate::sys::observer::Observer;
use crate::sys::release::VERSION;
use crate::sys::{runtime, variables};
use crate::text::{Text, text};

/// The silence after which a connection counts as stalled.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The pauses between attempts that bring no new byte.
const PAUSES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(200))
    .with_factor(4.0)
    .with_max_delay(Duration::from_secs(2))
    .with_max_times(3);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);

pub struct Resource {
    pub url: Url,
    pub authorization: Option<HeaderValue>,
    /// The most bytes that the answer may have.
    pub limit: u64,
}

pub struct Client {
    http: reqwest::Client,
    timeout: Duration,
    proxy: Option<Url>,
}

/// Takes the next bytes, and the length of the whole once that is known.
type Receive<'a> = dyn FnMut(Bytes, Option<u64>) -> Result<()> + 'a;

struct Transfer<'a, 'b> {
    offset: u64,
    sink: &'a mut Receive<'b>,
}

impl Client {
    pub fn new(route: &Route) -> Result<Self> {
        let mut builder = reqwest::Client::builder()
            .user_agent(format!("dsh-codex-setup/{}", VERSION))
            .http1_only()
            .referer(false);
        let proxy = route.proxy.clone().map(|proxy| proxy.0);
        if let Some(url) = &proxy {
            let bypass =
                route.no_proxy.as_deref().map_or_else(NoProxy::from_env, NoProxy::from_string);
            let proxy = reqwest::Proxy::all(url.clone()).map_err(|_| Error::BadProxy)?;
            builder = builder.proxy(proxy.no_proxy(bypass));
        }
        if let Some(path) = &route.ca_file {
            let certificates = Certificate::from_pem_bundle(&fs::read(path)?);
            builder = builder.tls_certs_merge(
                certificates.map_err(|_| Error::BadCertificateFile { file: path.into() })?,
            );
        }
        let http = builder.build().map_err(|error| Error::NoHttps { said: said_by(&error) })?;
        let timeout = variables::NETWORK_TIMEOUT.seconds()?.filter(|timeout| !timeout.is_zero());
        Ok(Self { http, timeout: timeout.unwrap_or(DEFAULT_TIMEOUT), proxy })
    }

    /// Fetches a small document.
    pub fn get(&self, resource: &Resource, observer: &dyn Observer) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        self.stream(resource, 0, observer, &mut |chunk, _| {
            body.extend_from_slice(&chunk);
            Ok(())
        })?;
        Ok(body)
    }

    /// The status of one attempt at `url`, which shows whether the server can be reached at all.
    pub async fn reach(&self, url: &Url, way: Text) -> Result<StatusCode> {
        let request = self.http.get(url.clone()).timeout(self.timeout);
        Ok(request.send().await.map_err(|error| unreached(way, error))?.status())
    }

    /// Ends when a request to open a WebSocket at `url` is answered in any way, or fails.
    pub async fn try_upgrade(&self, url: &Url) {
        let headers = [
            ("connection", "Upgrade"),
            ("upgrade", "websocket"),
            ("sec-websocket-version", "13"),
            ("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA=="),
        ];
        let request = headers
            .into_iter()
            .fold(self.http.get(url.clone()), |it, (name, value)| it.header(name, value));
        let _ = request.send().await;
    }

    /// Gives `sink` every byte from `offset` on exactly once, however often the connection breaks.
    pub fn stream(
        &self,
        resource: &Resource,
        offset: u64,
        observer: &dyn Observer,
        sink: &mut Receive<'_>,
    ) -> Result<()> {
        let transfer = RefCell::new(Transfer { offset, sink });
        let persist = async {
            loop {
                let before = transfer.borrow().offset;
                let has_advanced = || transfer.borrow().offset > before;
                let outcome = (|| self.attempt(resource, &transfer))
                    .retry(PAUSES)
                    .when(|error| is_passing(error) && !has_advanced())
                    .adjust(|error, pause| pause.map(|pause| asked_pause(error).unwrap_or(pause)))
                    .await;
                // New bytes earn a new round of attempts.
                if !(outcome.as_ref().is_err_and(is_passing) && has_advanced()) {
                    return outcome;
                }
            }
        };
        runtime::block_on(runtime::until_cancelled(observer, persist))
    }

    async fn attempt(
        &self,
        resource: &Resource,
        transfer: &RefCell<Transfer<'_, '_>>,
    ) -> Result<()> {
        let (Resource { url, authorization, limit }, offset) = (resource, transfer.borrow().offset);
        let mut builder = self.http.get(url.clone());
        if let Some(authorization) = authorization {
            builder = builder.header(AUTHORIZATION, authorization);
        }
        if offset > 0 {
            builder = builder.header(RANGE, format!("bytes={offset}-"));
        }
        let mut response = self.timely(url, builder.send()).await?;
        // A server that ignores `Range` starts again from the top.
        let mut position = match response.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT => range_start(&response)
                .filter(|start| *start <= offset)
                .ok_or_else(|| refusal(url, &response))?,
            StatusCode::RANGE_NOT_SATISFIABLE if offset > 0 => return Ok(()),
            _ => return Err(refusal(url, &response)),
        };
        let total = response.content_length().map(|length| length.saturating_add(position));
        while let Some(chunk) = self.timely(url, response.chunk()).await? {
            position += chunk.len() as u64;
            if position.max(total.unwrap_or(0)) > *limit {
                return Err(Error::DownloadTooLarge { address: redacted(url), limit: *limit });
            }
            let Transfer { offset, sink } = &mut *transfer.borrow_mut();
            if position > *offset {
                sink(chunk.slice(chunk.len() - (position - *offset) as usize..), total)?;
                *offset = position;
            }
        }
        Ok(())
    }

    async fn timely<T>(
        &self,
        url: &Url,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T> {
        let way = || match &self.proxy {
            Some(proxy) => {
                text!("way-through-proxy", address = redacted(url), proxy = redacted(proxy))
            }
            None => Text::verbatim(redacted(url)),
        };
        let stalled =
            |_| Error::Stalled { way: way(), seconds: self.timeout.as_secs_f32().to_string() };
        timeout(self.timeout, step).await.map_err(stalled)?.map_err(|error| unreached(way(), error))
    }
}

fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn range_start(response: &Response) -> Option<u64> {
    header(response, CONTENT_RANGE)?.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok()
}

fn unreached(way: Text, error: reqwest::Error) -> Error {
    let said = said_by(&error.without_url());
    // rustls's error type is buried in private wrappers, so its text is all there is to go by.
    match said.contains("invalid peer certificate") {
        true => Error::Untrusted { way, said },
        false => Error::Unreachable { way, said },
    }
}

fn refusal(url: &Url, response: &Response) -> Error {
    let (address, status) = (redacted(url), response.status().as_u16().into());
    let reason = response.status().canonical_reason().unwrap_or_default().into();
    let wait_seconds = header(response, RETRY_AFTER).and_then(|seconds| seconds.parse().ok());
    match status {
        408 | 429 | 500..=599 => Error::Busy { address, status, reason, wait_seconds },
        _ => Error::Refused { address, status, reason },
    }
}

fn is_passing(error: &Error) -> bool {
    matches!(error, Error::Unreachable { .. } | Error::Stalled { .. } | Error::Busy { .. })
}

fn asked_pause(error: &Error) -> Option<Duration> {
    let Error::Busy { wait_seconds, .. } = error else { return None };
    Some(Duration::from_secs((*wait_seconds)?).min(LONGEST_RETRY_AFTER))
}
