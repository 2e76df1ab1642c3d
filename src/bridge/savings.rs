//! Ways to spend less quota that a backend may refuse. Each is tried first; if it is refused and the
//! plain way then works, the user sees nothing of it, and the plain way is kept to for a while.

use std::path::PathBuf;
use std::time::Duration;

use tracing::info;

use crate::codex::server::launch::Launch;
use crate::codex::server::models::Offer;
use crate::error::{Error, Result, Trouble};
use crate::store::paths::Store;
use crate::sys::files;

/// After this long a refused saving is tried again, since backends change.
const MEMORY: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    /// The request shape that allows several tool calls in one response.
    FullShape,
    /// A small model for a small job.
    SmallModel,
}

pub struct Saving {
    kind: Kind,
    refusal: PathBuf,
}

impl Saving {
    /// `None` if this login's backend has lately refused it for `model`.
    pub fn unless_refused(store: &Store, launch: &Launch, kind: Kind, model: &str) -> Option<Self> {
        let refusal = folder(store).join(files::digest(&(kind, model, &launch.login)));
        files::age(&refusal).is_none_or(|age| age >= MEMORY).then_some(Self { kind, refusal })
    }

    /// Takes the outcome of the plain way, after a refusal. If that failed too, the saving was not
    /// the cause.
    pub fn give_up_if_done<T>(&self, plain: Result<T>) -> Result<T> {
        if plain.is_ok() {
            info!("the backend refuses {:?}", self.kind);
            let _ = files::write_atomic(&self.refusal, b"");
        }
        plain
    }
}

/// How a model is asked on the session route.
pub enum Shape {
    /// As Codex itself would ask.
    Full,
    /// Codex itself would use the lite shape.
    FullOnTrial(Saving),
    /// One tool call in a response.
    Lite,
}

impl Shape {
    pub fn of(store: &Store, launch: &Launch, offer: &Offer, model: &str) -> Self {
        if !offer.is_openai || !offer.lite_models.contains(model) {
            return Self::Full;
        }
        Saving::unless_refused(store, launch, Kind::FullShape, model)
            .map_or(Self::Lite, Self::FullOnTrial)
    }
}

/// Whether the backend turned the request down as it stands, and not for its content or for now.
pub fn is_refusal<T>(outcome: &Result<T>) -> bool {
    match outcome {
        Err(Error::Turn { trouble: Trouble::NoSuchModel, .. }) => true,
        Err(Error::Turn {
            trouble: Trouble::Other, status: None | Some(400 | 422), said, ..
        }) => !["flagged", "policy", "ncomplete response"].iter().any(|word| said.contains(word)),
        _ => false,
    }
}

pub fn forget_old_refusals(store: &Store) {
    files::remove_older(&folder(store), MEMORY);
}

fn folder(store: &Store) -> PathBuf {
    store.cache_dir().join("refused")
}
