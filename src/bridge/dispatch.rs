//! Hands each of the plugin's requests to the part that serves it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tracing::warn;

use super::control::account::{Freshness, Watcher};
use super::control::{accounts, health, settings};
use super::relay::{self, Relay};
use super::session::Session;
use super::shared::Bridge;
use super::{fetcher, models, side, updates};
use crate::config::settings::Settings;
use crate::error::{Error, Result};
use crate::sys::release::VERSION;
use crate::wire::call::Call;
use crate::wire::failure::Code;
use crate::wire::frames::decode;
use crate::wire::request::Method;

pub struct Sidecar {
    pub bridge: Arc<Bridge>,
    pub session: Session,
    pub relay: Relay,
    pub account: Arc<Watcher>,
}

/// The parameters of `forget` and `relay.end`.
#[derive(Deserialize)]
struct About {
    conversation: String,
}

/// The parameters of `control.codex`.
#[derive(Deserialize)]
struct Attempt {
    #[serde(default)]
    retry: bool,
}

impl Sidecar {
    pub fn new(bridge: Bridge) -> Self {
        Self {
            bridge: bridge.into(),
            session: Session::default(),
            relay: Relay::default(),
            account: Arc::default(),
        }
    }

    pub async fn handle(self: Arc<Self>, call: Call, method: Method, params: Box<RawValue>) {
        let outcome = self.dispatch(&call, method, params).await;
        if let Err(error) = &outcome {
            if matches!(
                error,
                Error::Turn { .. } | Error::FailedAfterActing { .. } | Error::SignedOut
            ) {
                self.account.doubt();
            }
            warn!(
                "request {} ({method:?}) failed: {:?} ({})",
                call.id,
                Code::of(error),
                error.id()
            );
        }
        self.bridge.outbox.conclude(call.id, outcome).await;
    }

    /// Ends the turn that `step` left waiting, after the user has cancelled it.
    pub fn release(&self, step: u64) {
        self.session.threads.release(step);
        self.relay.threads.release(step);
    }

    async fn dispatch(&self, call: &Call, method: Method, params: Box<RawValue>) -> Result<Value> {
        let Self { bridge, session, relay, account } = self;
        let needs_our_codex = || bridge.settings().is_ok_and(|it| it.command.is_none());
        if matches!(method, Method::SessionStep | Method::RelayStep | Method::RelaySummary)
            && !bridge.hello.codex.exists()
            && needs_our_codex()
        {
            bridge.fetcher.finish().await;
        }
        Ok(match method {
            Method::Hello => json!(VERSION),
            Method::Settings => {
                json!(Settings { env: Default::default(), proxy: None, ..bridge.settings()? })
            }
            Method::Models => json!(models::list(bridge, decode(&params)?).await?),
            Method::Forget => {
                let About { conversation } = decode(&params)?;
                session.threads.forget(&conversation);
                relay.threads.forget(&conversation);
                Value::Null
            }
            Method::SessionStep => {
                let request = decode(&params)?;
                drop(params);
                json!(session.step(bridge, call, request).await?)
            }
            Method::RelayStep => {
                let (request, more) = (decode(&params)?, decode(&params)?);
                drop(params);
                json!(relay.step(bridge, call, request, more).await?)
            }
            Method::RelaySummary => {
                let (mut request, more) = (decode(&params)?, decode(&params)?);
                drop(params);
                if !relay::summarize(bridge, call, &mut request, more).await {
                    request.tools.clear();
                    session.step(bridge, call, request).await?;
                }
                Value::Null
            }
            Method::RelayRecord => json!(relay.record(call, decode(&params)?).await),
            Method::RelayLevel => {
                relay.set_level(decode(&params)?);
                Value::Null
            }
            Method::RelayEnd => {
                relay.end_turn(&decode::<About>(&params)?.conversation).await;
                Value::Null
            }
            Method::UpdateStatus => updates::status(bridge)?,
            Method::UpdateCheck => updates::check(bridge).await?,
            Method::UpdateApply => updates::apply(bridge).await?,
            Method::Search => json!(side::search(bridge, decode(&params)?).await?),
            Method::Draw => json!(side::draw(bridge, decode(&params)?).await?),
            Method::Accounts => json!(accounts::change(bridge, decode(&params)?).await?),
            Method::Account => json!(account.view(bridge, decode(&params)?).await?),
            Method::LoginStart => json!(account.start_login(bridge, decode(&params)?).await?),
            Method::LoginCancel => {
                account.cancel_login().await;
                json!(account.view(bridge, Freshness::default()).await?)
            }
            Method::Logout => json!(account.logout(bridge).await?),
            Method::Fetch if needs_our_codex() => {
                json!(bridge.fetcher.view(decode::<Attempt>(&params)?.retry))
            }
            Method::Fetch => json!(fetcher::View::Ready),
            Method::Health => json!(health::check(bridge).await?),
            Method::Report => json!(health::report(bridge).await?),
            Method::PageSettings => json!(settings::view(bridge)?),
            Method::SetSetting => {
                let view = settings::change(bridge, decode(&params)?).await?;
                relay.review_turns();
                bridge.outbox.announce_models().await;
                json!(view)
            }
        })
    }
}
