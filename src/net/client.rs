//! HTTP with proxies, retries and stall detection, behind a blocking interface.
//!
//! reqwest's own blocking client cannot be cancelled while it waits, hence the small runtime.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, CONTENT_RANGE, HeaderName, HeaderValue, RANGE, RETRY_AFTER};
use reqwest::{Certificate, NoProxy, Proxy, Response, StatusCode, Url};

use super::Watch;
use crate::error::{Error, Exit, IoContext, Result};

/// Seconds of silence after which a connection counts as stalled.
const TIMEOUT_VARIABLE: &str = "DSH_CODEX_NETWORK_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// The pauses between attempts that bring no new byte.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(200), Duration::from_millis(800), Duration::from_secs(2)];
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);
const CANCEL_POLL: Duration = Duration::from_millis(100);

/// How to reach servers. The default follows the proxy variables and the OS's settings.
#[derive(Default)]
pub struct Route {
    pub proxy: Option<String>,
    /// Hosts that bypass `proxy`; by default `NO_PROXY`.
    pub no_proxy: Option<String>,
    /// PEM certificates to trust beside the OS's.
    pub ca_file: Option<PathBuf>,
}

pub struct Request {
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

enum Failure {
    /// Worth another attempt, after the pause that the server asked for, if any.
    Passing(Error, Option<Duration>),
    Final(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl Client {
    pub fn new(route: &Route) -> Result<Self> {
        let mut builder = reqwest::Client::builder()
            .user_agent(format!("dsh-codex-setup/{}", crate::VERSION))
            .http1_only()
            .referer(false);
        let proxy = route.proxy.as_deref().map(parse_proxy).transpose()?;
        if let Some(url) = &proxy {
            let bypass =
                route.no_proxy.as_deref().map_or_else(NoProxy::from_env, NoProxy::from_string);
            let proxy = Proxy::all(url.clone()).map_err(|_| bad_proxy())?;
            builder = builder.proxy(proxy.no_proxy(bypass));
        }
        if let Some(path) = &route.ca_file {
            let certificates = Certificate::from_pem_bundle(&fs::read(path).at("read", path)?);
            builder = builder.tls_certs_merge(certificates.map_err(|error| {
                Error::caused(
                    Exit::Usage,
                    format!("`{}` is not a PEM file", path.display()),
                    &error,
                )
            })?);
        }
        let http = builder
            .build()
            .map_err(|error| Error::caused(Exit::Network, "could not set up HTTPS", &error))?;
        Ok(Self { http, timeout: timeout()?, proxy })
    }

    /// Fetches a small document.
    pub fn get(&self, request: &Request, watch: Watch) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        self.stream(request, 0, watch, &mut |chunk| {
            body.extend_from_slice(&chunk);
            Ok(())
        })?;
        Ok(body)
    }

    /// The status of one attempt at `url`, which shows whether the server can be reached at all.
    pub async fn reach(&self, url: &Url) -> reqwest::Result<StatusCode> {
        let request = self.http.get(url.clone()).timeout(self.timeout);
        Ok(request.send().await.map_err(reqwest::Error::without_url)?.status())
    }

    /// Gives `sink` every byte from `offset` on exactly once, however often the connection breaks.
    pub(super) fn stream(
        &self,
        request: &Request,
        mut offset: u64,
        watch: Watch,
        sink: &mut dyn FnMut(Bytes) -> Result<()>,
    ) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(
            |error| Error::caused(Exit::Unexpected, "could not start a download", &error),
        )?;
        let outcome = runtime.block_on(async {
            tokio::select! {
                outcome = self.persist(request, &mut offset, watch, sink) => outcome,
                error = cancelled(watch) => Err(error),
            }
        });
        // Dropping it would wait for a name lookup that hangs.
        runtime.shutdown_background();
        outcome
    }

    async fn persist(
        &self,
        request: &Request,
        offset: &mut u64,
        watch: Watch<'_>,
        sink: &mut dyn FnMut(Bytes) -> Result<()>,
    ) -> Result<()> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let before = *offset;
            let (error, asked) = match self.attempt(request, offset, watch, sink).await {
                Ok(()) => return Ok(()),
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::Passing(error, asked)) => (error, asked),
            };
            if *offset > before {
                pauses = PAUSES.into_iter();
            }
            let Some(pause) = pauses.next() else { return Err(error) };
            tokio::time::sleep(asked.unwrap_or(pause).min(LONGEST_RETRY_AFTER)).await;
        }
    }

    async fn attempt(
        &self,
        request: &Request,
        offset: &mut u64,
        watch: Watch<'_>,
        sink: &mut dyn FnMut(Bytes) -> Result<()>,
    ) -> Result<(), Failure> {
        let mut builder = self.http.get(request.url.clone());
        if let Some(authorization) = &request.authorization {
            builder = builder.header(AUTHORIZATION, authorization);
        }
        if *offset > 0 {
            builder = builder.header(RANGE, format!("bytes={offset}-"));
        }
        let mut response = self.timely(&request.url, builder.send()).await?;
        // A server that ignores `Range` starts again from the top.
        let mut position = match response.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT => range_start(&response)
                .filter(|start| start <= offset)
                .ok_or_else(|| refusal(&request.url, &response))?,
            StatusCode::RANGE_NOT_SATISFIABLE if *offset > 0 => return Ok(()),
            _ => return Err(refusal(&request.url, &response)),
        };
        let total = response.content_length().map(|length| length.saturating_add(position));
        while let Some(chunk) = self.timely(&request.url, response.chunk()).await? {
            watch.check()?;
            position += chunk.len() as u64;
            if position.max(total.unwrap_or(0)) > request.limit {
                let url = redacted(&request.url);
                let message = format!("{url} is larger than the {} bytes allowed", request.limit);
                return Err(Error::new(Exit::Mismatch, message).into());
            }
            if position > *offset {
                sink(chunk.slice(chunk.len() - (position - *offset) as usize..))?;
                *offset = position;
                (watch.progress)(position, total);
            }
        }
        Ok(())
    }

    async fn timely<T>(
        &self,
        url: &Url,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Failure> {
        let failed = || match &self.proxy {
            Some(proxy) => {
                format!("could not download {} through {}", redacted(url), redacted(proxy))
            }
            None => format!("could not download {}", redacted(url)),
        };
        let error = match tokio::time::timeout(self.timeout, step).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => Error::caused(Exit::Network, failed(), &error.without_url()),
            Err(_) => {
                let seconds = self.timeout.as_secs_f32();
                Error::new(Exit::Network, format!("{}: no data came for {seconds} s", failed()))
            }
        };
        // rustls's error type is buried in private wrappers, so its text is all there is to go by.
        if error.message.contains("invalid peer certificate") {
            let hint =
                "if your network inspects HTTPS, add its certificate to the system's trust store";
            return Err(error.hint(hint).into());
        }
        Err(Failure::Passing(
            error.hint("check the connection, or name a proxy with `--proxy URL`"),
            None,
        ))
    }
}

/// Reads the address of a folder on a server; `what` names it in the error.
pub fn parse_address(what: &str, text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    // The text is not repeated, since it may hold a password.
    let mut url = url.ok_or_else(|| {
        Error::new(Exit::Usage, format!("{what} is not an HTTP address"))
            .hint("write it in full, as in `https://mirror.example/path/`")
    })?;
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

pub fn parse_proxy(text: &str) -> Result<Url> {
    let scheme = if text.contains("://") { "" } else { "http://" };
    let url = Url::parse(&format!("{scheme}{}", text.trim())).map_err(|_| bad_proxy())?;
    let known = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"].contains(&url.scheme());
    if known { Ok(url) } else { Err(bad_proxy()) }
}

fn bad_proxy() -> Error {
    Error::new(Exit::Usage, "the proxy is not an HTTP or SOCKS address")
        .hint("write it as in `http://proxy.example:8080` or `socks5h://127.0.0.1:1080`")
}

fn timeout() -> Result<Duration> {
    let Some(text) = env::var(TIMEOUT_VARIABLE).ok().filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_TIMEOUT);
    };
    let seconds =
        text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|timeout| !timeout.is_zero()).ok_or_else(|| {
        Error::new(
            Exit::Usage,
            format!("`{TIMEOUT_VARIABLE}` must be a number of seconds, not `{text}`"),
        )
    })
}

async fn cancelled(watch: Watch<'_>) -> Error {
    loop {
        if let Err(error) = watch.check() {
            return error;
        }
        tokio::time::sleep(CANCEL_POLL).await;
    }
}

fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn range_start(response: &Response) -> Option<u64> {
    header(response, CONTENT_RANGE)?.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok()
}

fn refusal(url: &Url, response: &Response) -> Failure {
    let status = response.status();
    let error = Error::new(Exit::Network, format!("{} answered {status}", redacted(url)));
    match status.as_u16() {
        401 | 403 => error.hint("the server wants credentials that are missing or expired").into(),
        404 | 410 => error.hint("check the address; a mirror may not have this version yet").into(),
        407 => error.hint("give the proxy as `--proxy http://USER:PASSWORD@HOST:PORT`").into(),
        408 | 429 | 500..=599 => {
            let asked = header(response, RETRY_AFTER).and_then(|seconds| seconds.parse().ok());
            Failure::Passing(error.hint("try again later"), asked.map(Duration::from_secs))
        }
        _ => error.into(),
    }
}
