//! The checks of one install's programs, in order. One whose files are damaged is not started.

use std::path::Path;

use serde::Serialize;

use super::check::{Check, Link};
use super::codex_checks::{Probes, Running};
use super::default_check::check_default;
use super::network_check::check_network;
use super::sidecar_checks::Sidecar;
use super::{codex_checks, row};
use crate::codex::server::account;
use crate::codex::server::account::Account;
use crate::codex::server::launch::Launch;
use crate::codex::server::pool::Pool;
use crate::config::in_force;
use crate::config::settings::{Settings, Transport};
use crate::dsh::profile::{DESKTOP, Profile};
use crate::error::Result;
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::release::VERSION;
use crate::text::{Text, text};
/// What is found for one profile.
#[derive(Debug, Clone, Serialize)]
pub struct Findings {
    /// Unknown to a sidecar whose profile has no receipt.
    #[serde(flatten)]
    pub profile: Option<Profile>,
    pub checks: Vec<Check>,
    /// The settings that differ from the defaults, for a report.
    #[serde(skip)]
    pub changed_settings: Vec<String>,
    #[serde(skip)]
    pub codex_version: Option<String>,
}

impl Findings {
    pub fn new(profile: Option<Profile>, checks: Vec<Check>) -> Self {
        Self { profile, checks, changed_settings: Vec::new(), codex_version: None }
    }

    /// For `doctor`: every link, with the probe and through the installed sidecar. `live` spends
    /// three small model requests.
    pub async fn examine(
        &mut self,
        store: &Store,
        pool: &Pool,
        receipt: &Receipt,
        probes: &Probes,
        live: bool,
    ) {
        let row = row::row_config(&Profile::of(receipt));
        let mut sidecar = None;
        if self.is_sound(&[Link::Sidecar]) {
            sidecar = self.note(Sidecar::start(store, receipt, &row).await);
        }
        let loaded = in_force::settings(store, &row)
            .and_then(|it| Ok((Launch::new(store, &receipt.codex, &it)?, it)));
        let profile = Profile::of(receipt);
        if let Some((launch, settings)) = self.note_settings(loaded) {
            let is_ours = !matches!(receipt.codex_choice, CodexChoice::Path { .. });
            if let Some(codex) =
                self.start_codex(pool, &launch, is_ours.then_some(&receipt.codex)).await
            {
                let connection = async {
                    let found = account::with_quota(&codex.server).await;
                    let has_api_key = matches!(found, Ok((Account::ApiKey, _)));
                    let endpoint = codex.config.endpoint(has_api_key);
                    let websocket = codex
                        .config
                        .websocket_address(has_api_key)
                        .filter(|_| settings.transport != Transport::Http);
                    let hidden_from_dsh = receipt.profile == DESKTOP && settings.proxy.is_none();
                    let network =
                        check_network(endpoint, websocket, &launch, hidden_from_dsh).await;
                    let key = codex_checks::provider_key(&codex.config, &launch, Some(&profile));
                    [network, key.unwrap_or_else(|| codex_checks::login(found, &settings))]
                };
                let (containment, connection) = tokio::join!(
                    codex_checks::containment(store, &launch, &codex, probes),
                    connection
                );
                self.checks.extend(connection.into_iter().chain([containment]));
                if self.is_sound(&[Link::Containment, Link::Network, Link::Login]) {
                    self.checks.push(check_default(store, &profile, &settings));
                }
                if cfg!(windows) && settings.relay.enabled {
                    self.checks
                        .push(codex_checks::windows_sandbox(pool, &launch, &codex.config).await);
                }
            }
        }
        let Some(mut sidecar) = sidecar else { return };
        if self.is_sound(&[Link::Settings, Link::Codex, Link::Containment])
            && let Some((model, can_search)) = self.note(sidecar.check_models().await)
            && live
            && self.is_sound(&[Link::Login])
        {
            self.checks.push(sidecar.check_round_trip(&model).await);
            if self.is_sound(&[Link::Live]) {
                self.checks.push(sidecar.check_search(can_search).await);
            }
        }
        sidecar.stop().await;
    }

    /// For the page: the links that a running sidecar can check at once.
    pub async fn glance(&mut self, pool: &Pool, loaded: Result<(Launch, Settings)>) {
        if self.is_sound(&[Link::Sidecar]) {
            self.checks.push(Check::ok(Link::Sidecar, Text::verbatim(VERSION)));
        }
        if let Some((launch, settings)) = self.note_settings(loaded)
            && let Some(Running { server, config }) = self.start_codex(pool, &launch, None).await
        {
            let login = codex_checks::login(account::with_quota(&server).await, &settings);
            self.checks.push(codex_checks::provider_key(&config, &launch, None).unwrap_or(login));
        }
        self.checks.sort_by_key(|check| check.link);
    }

    /// Adds the links that could not be checked.
    pub fn complete(&mut self, live: bool) {
        use Link::{Codex, Containment, Live, Login, Models, Network, Search, Settings, Sidecar};
        for link in [Settings, Sidecar, Codex, Containment, Network, Login, Models, Link::Default]
            .into_iter()
            .chain([Live, Search].into_iter().filter(|_| live))
        {
            if !self.checks.iter().any(|check| check.link == link) {
                self.checks.push(Check::skipped(link));
            }
        }
        self.checks.sort_by_key(|check| check.link);
    }

    fn note_settings(&mut self, loaded: Result<(Launch, Settings)>) -> Option<(Launch, Settings)> {
        self.checks.push(match &loaded {
            Ok(_) => Check::ok(Link::Settings, text!("settings-valid")),
            Err(error) => Check::failed(Link::Settings, text!("settings-invalid"), error),
        });
        loaded.ok().inspect(|(_, settings)| self.changed_settings = settings.changes())
    }

    async fn start_codex(
        &mut self,
        pool: &Pool,
        launch: &Launch,
        hashed: Option<&Path>,
    ) -> Option<Running> {
        if !self.is_sound(&[Link::Codex]) {
            return None;
        }
        let running = self.note(codex_checks::start(pool, launch, hashed).await);
        running.inspect(|codex| self.codex_version = Some(codex.server.version().into()))
    }

    fn note<T>(&mut self, (check, found): (Check, Option<T>)) -> Option<T> {
        self.checks.push(check);
        found
    }

    fn is_sound(&self, links: &[Link]) -> bool {
        !self.checks.iter().any(|check| check.is_problem() && links.contains(&check.link))
    }
}
