//! A Codex that can only talk and call the caller's tools.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use fs_err as fs;
use futures_util::future::BoxFuture;
use tokio::sync::Mutex;

use super::catalog::Catalog;
use super::recipe::ThreadSpec;
use super::{administered, recipe};
use crate::codex::server::launch::Launch;
use crate::codex::server::lease::Lease;
use crate::codex::server::models::Offer;
use crate::codex::server::pool::{Outfit, Pool, Role};
use crate::codex::server::stored;
use crate::codex::server::thread::Thread;
use crate::codex::server::user_config::UserConfig;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::sys::files::Stamp;

/// They repeat what the raw items say, tool results and images included.
const UNWANTED_NOTIFICATIONS: [&str; 5] = [
    "item/completed",
    "thread/settings/updated",
    "thread/started",
    "thread/status/changed",
    "thread/tokenUsage/updated",
];

/// Decides whether a Codex of this version may be used at all.
pub type Gate = for<'a> fn(&'a Store, &'a Launch, &'a str) -> BoxFuture<'a, Result<()>>;

pub struct Contained {
    store: Store,
    pool: Arc<Pool>,
    gate: Gate,
    role: Role,
    cache: PathBuf,
    /// The catalog that the latest process was started with, and for what.
    in_use: Mutex<Option<(Launch, Catalog)>>,
    refreshing: Mutex<()>,
    /// Started ahead of need, for the next conversation that is set up like the last.
    spare: Mutex<Option<Fresh>>,
}

/// A thread that nobody has used yet, and what it was started from.
struct Fresh {
    thread: Thread,
    spec: ThreadSpec,
    /// A thread keeps the configuration that it began with, so an edit makes it stale.
    config_file: Option<Stamp>,
    made_at: Instant,
}

/// What Codex offers, and when it said so.
pub struct Listing {
    pub offer: Offer,
    pub fetched_at: SystemTime,
}

impl Contained {
    pub fn new(store: &Store, pool: &Arc<Pool>, gate: Gate) -> Self {
        Self {
            store: store.clone(),
            pool: pool.clone(),
            gate,
            role: Role::Contained,
            cache: store.cache_dir().join("models"),
            in_use: Mutex::default(),
            refreshing: Mutex::default(),
            spare: Mutex::default(),
        }
    }

    /// A second process, which asks each model in the shape that Codex itself would use, and sends
    /// the `item/completed` that side threads need.
    pub fn in_own_shapes(self) -> Self {
        Self { role: Role::Side, ..self }
    }

    /// The list from the last [`Self::discover`] of any run. Starts nothing.
    pub fn cached_listing(&self, launch: &Launch) -> Option<Listing> {
        let Catalog { offer, fetched_at, .. } = Catalog::cached(&self.cache, launch)?;
        (!offer.models.is_empty()).then_some(Listing { offer, fetched_at })
    }

    /// Fetches the catalog again and lists the models. A fetch that is already under way does not
    /// count: it may have begun before the login or the backend's list changed.
    pub async fn discover(&self, launch: &Launch) -> Result<Listing> {
        self.discover_if_older(launch, Duration::ZERO).await
    }

    /// As [`Self::discover`], unless the list is younger than `age` once it is this caller's turn.
    pub async fn discover_if_older(&self, launch: &Launch, age: Duration) -> Result<Listing> {
        let _turn = self.refreshing.lock().await;
        if let Some(listing) = self.cached_listing(launch).filter(|it| it.is_younger_than(age)) {
            return Ok(listing);
        }
        let earlier = Catalog::recorded(&self.cache, launch);
        if age.is_zero() || earlier.as_ref().is_some_and(|it| it.has_other_grounds(launch)) {
            // Codex would answer from its own copy for five minutes, and has no flag against that.
            let _ = fs::remove_file(launch.home().join("models_cache.json"));
        }
        let mut fresh = self.fetch_catalog(launch).await?;
        if let Some(earlier) = earlier {
            (fresh.user_features, fresh.is_for_gateway) =
                (earlier.user_features, earlier.is_for_gateway);
        }
        let (server, catalog, config) = self.checked_process(launch, Some(fresh.clone())).await?;
        (fresh.user_features, fresh.is_for_gateway) =
            (catalog.user_features, catalog.is_for_gateway);
        fresh.offer = fresh.offer.complete(&server, &config).await?;
        fresh.save(&self.cache, launch);
        Ok(Listing { offer: fresh.offer, fetched_at: fresh.fetched_at })
    }

    /// The running process, started if need be. Use it for anything but `thread/start`.
    pub async fn server(&self, launch: &Launch) -> Result<Lease> {
        Ok(self.process(launch, None).await?.0)
    }

    /// `key` is the prompt cache key of the thread that this one replaces.
    pub async fn start_thread(
        &self,
        launch: &Launch,
        spec: &ThreadSpec,
        key: Option<&str>,
    ) -> Result<Thread> {
        let server = self.server(launch).await?;
        let key = key.filter(|_| stored::is_possible(&server));
        // A spare that is still being made is not waited for.
        let spare = self.spare.try_lock().ok().and_then(|mut spare| {
            spare.take_if(|spare| key.is_none() && spare.serves(&server, spec))
        });
        match spare {
            Some(spare) => Ok(spare.thread),
            None => Ok(self.new_thread(launch, spec, key).await?.thread),
        }
    }

    /// Has a thread ready for the next [`Self::start_thread`] with the same `spec`.
    pub async fn prepare_spare(&self, launch: &Launch, spec: ThreadSpec) -> Result<()> {
        let Ok(mut spare) = self.spare.try_lock() else { return Ok(()) };
        let server = self.server(launch).await?;
        if !spare.as_ref().is_some_and(|spare| spare.serves(&server, &spec)) {
            *spare = Some(self.new_thread(launch, &spec, None).await?);
        }
        Ok(())
    }

    /// Drops a spare that is older than `age`, or that would keep a retired process alive.
    pub async fn sweep_spare(&self, age: Duration) {
        // One that is being made is left to the next sweep.
        let Ok(mut spare) = self.spare.try_lock() else { return };
        let Some(Fresh { thread, made_at, .. }) = &*spare else { return };
        if made_at.elapsed() >= age || !self.pool.is_current(self.role, thread.server()).await {
            *spare = None;
        }
    }

    async fn new_thread(
        &self,
        launch: &Launch,
        spec: &ThreadSpec,
        key: Option<&str>,
    ) -> Result<Fresh> {
        let cwd = self.store.empty_dir();
        let started = async {
            loop {
                let before = config_file(&self.server(launch).await?);
                let (server, _, config) = self.checked_process(launch, None).await?;
                administered::check(&server, &config).await?;
                let mut params = recipe::thread_params(spec, &config, &cwd);
                administered::keep_to_managed_hooks(&server, &config, &cwd, &mut params).await?;
                if spec.http_only {
                    config.use_http(&mut params, server.version());
                }
                config.leave_retries_to_dsh(&mut params);
                server.require_login().await?;
                let thread = Thread::start(&self.store, &server, params, &config, key).await?;
                // Codex read the file again. What was added since our reading is not turned off.
                if config_file(&server) == before {
                    return Ok(Fresh {
                        thread,
                        spec: spec.clone(),
                        config_file: before,
                        made_at: Instant::now(),
                    });
                }
            }
        };
        let outcome = started.await;
        if outcome.is_err() {
            // Codex reads the login once, and a stuck process stays stuck.
            self.pool.retire(self.role).await;
            self.sweep_spare(Duration::ZERO).await;
        }
        outcome
    }

    /// A process that has every feature of the user's present configuration turned off, and the
    /// catalog for their provider.
    async fn checked_process(
        &self,
        launch: &Launch,
        mut wanted: Option<Catalog>,
    ) -> Result<(Lease, Catalog, UserConfig)> {
        loop {
            let (server, mut used) = self.process(launch, wanted).await?;
            let config = UserConfig::read(&server, &self.store.empty_dir()).await?;
            let features = recipe::features_to_disable(&config);
            if features.is_subset(&used.user_features) && used.is_for_gateway != config.is_openai {
                return Ok((server, used, config));
            }
            let mut catalog = Catalog::cached(&self.cache, launch).unwrap_or(used.clone());
            catalog.user_features.extend(features);
            catalog.is_for_gateway = !config.is_openai;
            catalog.save(&self.cache, launch);
            (used.user_features, used.is_for_gateway) =
                (catalog.user_features, catalog.is_for_gateway);
            wanted = Some(used);
        }
    }

    async fn process(&self, launch: &Launch, wanted: Option<Catalog>) -> Result<(Lease, Catalog)> {
        let mut in_use = self.in_use.lock().await;
        let fitting = in_use
            .clone()
            .filter(|(used_for, used)| used_for == launch && used.serves(wanted.as_ref()));
        let mut catalog = match fitting
            .map(|(_, used)| used)
            .or(wanted)
            .or_else(|| Catalog::cached(&self.cache, launch))
        {
            Some(catalog) => catalog,
            None => self.fetch_catalog(launch).await?,
        };
        let server = match self.pool.lease(launch, self.outfit(&catalog)).await {
            // The catalog is that of another Codex, which stood behind the same wrapper script.
            Err(Error::CodexExited { said: Some(said) }) if said.contains("model_catalog_json") => {
                catalog = self.fetch_catalog(launch).await?;
                self.pool.lease(launch, self.outfit(&catalog)).await?
            }
            leased => leased?,
        };
        *in_use = Some((launch.clone(), catalog.clone()));
        if let Err(refusal) =
            server.admit_once((self.gate)(&self.store, launch, server.version())).await
        {
            self.pool.retire(self.role).await;
            return Err(refusal);
        }
        Ok((server, catalog))
    }

    fn outfit(&self, catalog: &Catalog) -> Outfit {
        Outfit {
            role: self.role,
            overrides: recipe::process_overrides(
                catalog.patched_file(self.role == Role::Contained),
                &catalog.user_features,
            ),
            cwd: self.store.empty_dir(),
            unwanted: if self.role == Role::Side { &[] } else { &UNWANTED_NOTIFICATIONS },
        }
    }

    async fn fetch_catalog(&self, launch: &Launch) -> Result<Catalog> {
        Catalog::fetch(&self.cache, launch, &self.store.empty_dir()).await
    }
}

impl Listing {
    pub fn is_younger_than(&self, age: Duration) -> bool {
        self.fetched_at.elapsed().is_ok_and(|elapsed| elapsed < age)
    }
}

impl Fresh {
    fn serves(&self, server: &Lease, spec: &ThreadSpec) -> bool {
        self.thread.server().is(server)
            && self.thread.is_alive()
            && self.spec == *spec
            && self.config_file == config_file(server)
    }
}

fn config_file(server: &Lease) -> Option<Stamp> {
    Stamp::of(&server.home().join("config.toml"))
}
