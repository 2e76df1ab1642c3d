//! One run of `update`.

use super::offer::Installed;
use super::state;
use super::state::State;
use crate::error::Result;
use crate::setup::claim;
use crate::setup::request::Request;
use crate::store::paths::Store;
use crate::sys::observer::Observer;
pub struct Job<'a> {
    pub request: &'a Request<'a>,
    pub observer: &'a dyn Observer,
    /// Lets the installers that this one starts draw their own progress.
    pub share_terminal: bool,
}

impl Job<'_> {
    pub fn store(&self) -> &Store {
        self.request.store
    }

    pub fn installed(&self) -> Result<Installed> {
        Installed::read(self.store(), &self.request.policy)
    }

    /// Runs `work` as the store's only update, and keeps its failure for the settings page.
    pub fn recording<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let store = self.store();
        let _lock = claim::claim(store, &state::lock_path(store), self.observer)?;
        let mut state = State::read(store)?;
        let outcome = work(&mut state);
        state.set_failure(outcome.as_ref().err().filter(|_| !self.observer.cancelled()));
        let saved = state.save(store);
        outcome.and_then(|value| saved.map(|()| value))
    }
}
