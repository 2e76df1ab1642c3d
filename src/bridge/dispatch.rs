//! Hands each of the plugin's requests to the part that serves it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tracing::warn;

use super::control::account::Accounts;
use super::control::{health, settings};
use super::relay::Relay;
use super::session::Session;
use super::shared::Bridge;
use super::{models, updates};
use crate::config::settings::Settings;
use crate::error::Result;
use crate::sys::release::VERSION;
use crate::wire::call::Call;
use crate::wire::failure::Code;
use crate::wire::frames::decode;
use crate::wire::request::Method;
pub struct Sidecar {
    pub bridge: Arc<Bridge>,
    pub session: Session,
    pub relay: Relay,
    pub accounts: Arc<Accounts>,
}

/// The parameters of `forget` and `relay.end`.
#[derive(Deserialize)]
struct About {
    conversation: String,
}

impl Sidecar {
    pub fn new(bridge: Bridge) -> Self {
        Self {
            bridge: bridge.into(),
            session: Session::default(),
            relay: Relay::default(),
            accounts: Arc::default(),
        }
    }

    pub async fn handle(self: Arc<Self>, call: Call, method: Method, params: Box<RawValue>) {
        let outcome = self.dispatch(&call, method, params).await;
        if let Err(error) = &outcome {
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
        let Self { bridge, session, relay, accounts } = self;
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
            Method::RelayRecord => json!(relay.record(call, decode(&params)?).await),
            Method::RelayLevel => {
                relay.set_level(decode(&params)?);
                Value::Null
            }
            Method::RelayEnd => {
                // DSH will not come back for the rest of the turn.
                relay.threads.take_working(&decode::<About>(&params)?.conversation);
                Value::Null
            }
            Method::UpdateStatus => updates::status(bridge)?,
            Method::UpdateCheck => updates::check(bridge).await?,
            Method::UpdateApply => updates::apply(bridge).await?,
            Method::Account => json!(accounts.view(bridge).await?),
            Method::LoginStart => json!(accounts.start_login(bridge, decode(&params)?).await?),
            Method::LoginCancel => {
                accounts.cancel_login().await;
                json!(accounts.view(bridge).await?)
            }
            Method::Logout => json!(accounts.logout(bridge).await?),
            Method::Health => json!(health::check(bridge).await?),
            Method::Report => json!(health::report(bridge).await?),
            Method::PageSettings => json!(settings::view(bridge)?),
            Method::SetSetting => {
                let view = settings::change(bridge, decode(&params)?)?;
                relay.review_turns();
                bridge.outbox.announce_models().await;
                json!(view)
            }
        })
    }
}
