//! What the plugin's page asks for: the account, the quota, settings and health.

mod account;
mod health;
mod settings;

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Value, json};

pub(super) use self::account::Accounts;
use super::Bridge;
use super::failure::{Code, Failure};
use super::protocol::decode;

/// Serves the method `control.NAME`.
pub(super) async fn dispatch(
    bridge: &Arc<Bridge>,
    name: &str,
    params: &RawValue,
) -> Result<Value, Failure> {
    Ok(match name {
        "account" => json!(account::view(bridge).await?),
        "login.start" => {
            account::start_login(bridge, decode(params)?).await?;
            json!(account::view(bridge).await?)
        }
        "login.cancel" => {
            account::cancel_login(bridge).await;
            json!(account::view(bridge).await?)
        }
        "logout" => {
            account::logout(bridge).await?;
            json!(account::view(bridge).await?)
        }
        "health" => json!(health::check(bridge).await),
        "report" => json!(health::report(bridge).await),
        "settings" => json!(settings::view(bridge)?),
        "settings.set" => {
            let view = settings::change(bridge, decode(params)?)?;
            bridge.relay.review_turns();
            bridge.outbox.announce("models").await;
            json!(view)
        }
        _ => {
            let message = format!("The sidecar has no method `control.{name}`.");
            return Err(Failure::new(Code::InvalidRequest, message));
        }
    })
}
