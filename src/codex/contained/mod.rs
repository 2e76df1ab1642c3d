//! A Codex that can only talk and call the caller's tools.
//!
//! One process serves all new threads. When it no longer fits (another binary, catalog, login or
//! set of user features) a new one takes over, and the old one ends with its last thread.

mod catalog;
mod fresh;
mod managed;
mod recipe;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::Mutex;

use self::catalog::Catalog;
use self::fresh::Fresh;
pub use self::managed::check as check_managed;
pub use self::recipe::{NAMESPACE, ThreadSpec, breach};
use super::app_server::{AppServer, ServerError, Thread};
use super::launch::Launch;
use super::models::{self, Model};
use super::probe;
use super::user_config::UserConfig;
use crate::store::Store;

/// They repeat what the raw items say, tool results and images included.
const UNWANTED_NOTIFICATIONS: [&str; 5] = [
    "item/completed",
    "thread/settings/updated",
    "thread/started",
    "thread/status/changed",
    "thread/tokenUsage/updated",
];

pub struct Contained {
    /// Where the probe's verdicts are. Only the probe itself goes without.
    verdicts: Option<Store>,
    cache: PathBuf,
    /// Empty, so that no project's configuration or instructions apply.
    cwd: PathBuf,
    current: Mutex<Option<Process>>,
    refreshing: Mutex<()>,
    /// Started ahead of need, for the next conversation that is set up like the last.
    spare: Mutex<Option<Fresh>>,
}

#[derive(Clone)]
struct Process {
    server: AppServer,
    launch: Launch,
    catalog: Catalog,
    last_used: Instant,
}

/// The models, and when Codex gave them.
pub struct Listing {
    pub models: Vec<Model>,
    pub fetched_at: SystemTime,
}

impl Contained {
    pub fn new(store: &Store) -> Self {
        Self { verdicts: Some(store.clone()), ..Self::unchecked(store) }
    }

    pub(super) fn unchecked(store: &Store) -> Self {
        Self {
            verdicts: None,
            cache: store.cache_dir().join("models"),
            cwd: store.cache_dir().join("empty"),
            current: Mutex::default(),
            refreshing: Mutex::default(),
            spare: Mutex::default(),
        }
    }

    /// The list from the last [`Self::discover`] of any run. Starts nothing.
    pub fn cached_listing(&self, launch: &Launch) -> Option<Listing> {
        let Catalog { models, fetched_at, .. } = Catalog::cached(&self.cache, launch)?;
        (!models.is_empty()).then_some(Listing { models, fetched_at })
    }

    /// Fetches the catalog again and lists the models. A fetch that is already under way does not
    /// count: it may have begun before the login or the backend's list changed.
    pub async fn discover(&self, launch: &Launch) -> Result<Listing, ServerError> {
        self.discover_if_older(launch, Duration::ZERO).await
    }

    /// As [`Self::discover`], unless the list is younger than `age` once it is this caller's turn.
    pub async fn discover_if_older(
        &self,
        launch: &Launch,
        age: Duration,
    ) -> Result<Listing, ServerError> {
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
            fresh.user_features = earlier.user_features;
        }
        let (process, config) = self.checked_process(launch, Some(fresh.clone())).await?;
        fresh.user_features = process.catalog.user_features;
        fresh.models =
            models::list(&process.server, &fresh.windows, config.model.as_deref()).await?;
        fresh.save(&self.cache, launch);
        Ok(Listing { models: fresh.models, fetched_at: fresh.fetched_at })
    }

    /// The running process, started if need be. Use it for anything but `thread/start`.
    pub async fn server(&self, launch: &Launch) -> Result<AppServer, ServerError> {
        Ok(self.process(launch, None).await?.server)
    }

    pub async fn start_thread(
        &self,
        launch: &Launch,
        spec: &ThreadSpec,
    ) -> Result<Thread, ServerError> {
        let server = self.server(launch).await?;
        // A spare that is still being made is not waited for.
        let spare = self
            .spare
            .try_lock()
            .ok()
            .and_then(|mut spare| spare.take_if(|spare| spare.serves(&server, spec)));
        match spare {
            Some(spare) => Ok(spare.thread),
            None => Ok(self.new_thread(launch, spec).await?.thread),
        }
    }

    /// Has a thread ready for the next [`Self::start_thread`] with the same `spec`.
    pub async fn prepare_spare(
        &self,
        launch: &Launch,
        spec: ThreadSpec,
    ) -> Result<(), ServerError> {
        let Ok(mut spare) = self.spare.try_lock() else { return Ok(()) };
        let server = self.server(launch).await?;
        if !spare.as_ref().is_some_and(|spare| spare.serves(&server, &spec)) {
            *spare = Some(self.new_thread(launch, &spec).await?);
        }
        Ok(())
    }

    async fn new_thread(&self, launch: &Launch, spec: &ThreadSpec) -> Result<Fresh, ServerError> {
        let started = async {
            loop {
                let config_changed_at = fresh::config_changed_at(&self.server(launch).await?);
                let (Process { server, .. }, config) = self.checked_process(launch, None).await?;
                managed::check(&server, &config).await?;
                let mut params = recipe::thread_params(spec, &config, &self.cwd);
                managed::keep_to_managed_hooks(&server, &config, &self.cwd, &mut params).await?;
                if spec.http_only {
                    config.use_http(&mut params, server.version());
                }
                config.leave_retries_to_dsh(&mut params);
                server.require_login().await?;
                let thread = server.start_thread(params).await?;
                // Codex read the file again. What was added since our reading is not turned off.
                if fresh::config_changed_at(&server) == config_changed_at {
                    return Ok(Fresh { thread, spec: spec.clone(), config_changed_at });
                }
            }
        };
        let outcome = started.await;
        if outcome.is_err() {
            // Codex reads the login once, and a stuck process stays stuck.
            self.retire().await;
        }
        outcome
    }

    /// Makes the next thread start a new process, which reads the login afresh.
    pub async fn retire(&self) {
        self.current.lock().await.take();
        // It would keep the old process alive. One that is being made is left to the next sweep.
        if let Ok(mut spare) = self.spare.try_lock() {
            spare.take();
        }
    }

    /// Ends the current process with all its threads, and waits until it is gone.
    pub(super) async fn stop(&self) {
        if let Some(process) = self.current.lock().await.take() {
            process.server.stop().await;
        }
    }

    pub async fn retire_if_idle_for(&self, limit: Duration) {
        let mut spare = self.spare.lock().await;
        let mut current = self.current.lock().await;
        current.take_if(|process| process.last_used.elapsed() >= limit);
        spare.take_if(|spare| {
            current.as_ref().is_none_or(|process| !process.server.is(spare.thread.server()))
        });
    }

    /// A process that has every feature of the user's present configuration turned off.
    async fn checked_process(
        &self,
        launch: &Launch,
        mut wanted: Option<Catalog>,
    ) -> Result<(Process, UserConfig), ServerError> {
        loop {
            let process = self.process(launch, wanted).await?;
            let config = UserConfig::read(&process.server, &self.cwd).await?;
            let features = recipe::features_to_disable(&config);
            if features.is_subset(&process.catalog.user_features) {
                return Ok((process, config));
            }
            let mut catalog =
                Catalog::cached(&self.cache, launch).unwrap_or(process.catalog.clone());
            catalog.user_features.extend(features);
            catalog.save(&self.cache, launch);
            wanted = Some(Catalog { user_features: catalog.user_features, ..process.catalog });
        }
    }

    async fn process(
        &self,
        launch: &Launch,
        wanted: Option<Catalog>,
    ) -> Result<Process, ServerError> {
        let mut current = self.current.lock().await;
        if let Some(process) =
            current.as_mut().filter(|process| process.fits(launch, wanted.as_ref()))
        {
            process.last_used = Instant::now();
            return Ok(process.clone());
        }
        *current = None;
        let mut catalog = match wanted.or_else(|| Catalog::cached(&self.cache, launch)) {
            Some(catalog) => catalog,
            None => self.fetch_catalog(launch).await?,
        };
        let server = match self.start(launch, &catalog).await {
            // The catalog is that of another Codex, which stood behind the same wrapper script.
            Err(ServerError::Exited(said)) if said.contains("model_catalog_json") => {
                catalog = self.fetch_catalog(launch).await?;
                self.start(launch, &catalog).await?
            }
            started => started?,
        };
        // Only a new process can be a new binary, and it has no thread yet.
        if let Some(store) = &self.verdicts {
            probe::admit(store, launch, server.version()).await?;
        }
        let process =
            Process { server, launch: launch.clone(), catalog, last_used: Instant::now() };
        Ok(current.insert(process).clone())
    }

    async fn start(&self, launch: &Launch, catalog: &Catalog) -> Result<AppServer, ServerError> {
        let mut contained = launch.clone();
        contained
            .overrides
            .extend(recipe::process_overrides(&catalog.patched_file, &catalog.user_features));
        AppServer::start(&contained, self.cwd()?, &UNWANTED_NOTIFICATIONS).await
    }

    async fn fetch_catalog(&self, launch: &Launch) -> Result<Catalog, ServerError> {
        Catalog::fetch(&self.cache, launch, self.cwd()?).await
    }

    /// An empty folder to start Codex in.
    pub fn cwd(&self) -> Result<&PathBuf, ServerError> {
        fs::create_dir_all(&self.cwd)
            .map(|()| &self.cwd)
            .map_err(|error| ServerError::Start(format!("`{}`: {error}", self.cwd.display())))
    }
}

impl Listing {
    pub fn is_younger_than(&self, age: Duration) -> bool {
        self.fetched_at.elapsed().is_ok_and(|elapsed| elapsed < age)
    }
}

impl Process {
    fn fits(&self, launch: &Launch, wanted: Option<&Catalog>) -> bool {
        self.server.is_alive()
            && self.launch == *launch
            && self.catalog.patched_file.is_file()
            && wanted.is_none_or(|wanted| {
                wanted.patched_file == self.catalog.patched_file
                    && wanted.user_features.is_subset(&self.catalog.user_features)
            })
    }
}
