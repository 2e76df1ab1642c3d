//! The threads that wait for their conversation's next step. Any of them can be rebuilt from
//! DSH's log, so dropping one costs only time and the prompt cache.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::lock;
use crate::store::settings::Settings;

/// How much longer a thread is kept when DSH is running a tool for it, or asking for approval.
const TOOL_CALL_PATIENCE: Duration = Duration::from_secs(3600);

pub struct WarmThreads<T>(Mutex<HashMap<String, Entry<T>>>);

struct Entry<T> {
    thread: T,
    /// The request that left the thread as it is.
    step: u64,
    awaits_tools: bool,
    since: Instant,
}

impl<T> Default for WarmThreads<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> WarmThreads<T> {
    /// Takes the conversation's thread if its last step was `after`, and otherwise drops it.
    pub fn take(&self, conversation: &str, after: Option<u64>) -> Option<T> {
        let entry = lock(&self.0).remove(conversation)?;
        (Some(entry.step) == after).then_some(entry.thread)
    }

    pub fn keep(
        &self,
        conversation: &str,
        step: u64,
        thread: T,
        awaits_tools: bool,
        settings: &Settings,
    ) {
        let mut entries = lock(&self.0);
        entries.insert(
            conversation.into(),
            Entry { thread, step, awaits_tools, since: Instant::now() },
        );
        while entries.len() > settings.max_cached_sessions.get() as usize {
            let oldest = entries.values().min_by_key(|entry| (entry.awaits_tools, entry.since));
            let oldest = oldest.map(|entry| entry.step);
            entries.retain(|_, entry| Some(entry.step) != oldest);
        }
    }

    /// Drops the thread that `step` left, if no later step has used it.
    pub fn release(&self, step: u64) {
        lock(&self.0).retain(|_, entry| entry.step != step);
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    /// Drops what has been idle for `limit`. Returns whether any thread is left.
    pub fn sweep(&self, limit: Duration) -> bool {
        let mut entries = lock(&self.0);
        entries.retain(|_, entry| {
            entry.since.elapsed()
                < if entry.awaits_tools { limit + TOOL_CALL_PATIENCE } else { limit }
        });
        !entries.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_awaits_a_tool_outlives_idle_ones() {
        let settings =
            Settings { max_cached_sessions: 2.try_into().unwrap(), ..Settings::default() };
        let warm = WarmThreads::default();
        warm.keep("waiting", 1, 'w', true, &settings);
        warm.keep("old", 2, 'o', false, &settings);
        warm.keep("new", 3, 'n', false, &settings);
        assert_eq!(warm.take("old", Some(2)), None);
        assert!(warm.sweep(Duration::ZERO));
        assert_eq!(warm.take("new", Some(3)), None);
        assert_eq!(warm.take("waiting", Some(1)), Some('w'));
    }
}
