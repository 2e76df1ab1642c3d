//! The threads of one route that wait for their conversation's next step. Any of them can be rebuilt from
//! DSH's log, so dropping one costs only time and the prompt cache.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::sys::sync::lock;

/// How much longer a thread is kept when DSH is running a tool for it, or asking for approval.
const TOOL_CALL_PATIENCE: Duration = Duration::from_secs(3600);

pub struct Shelf<T>(Mutex<HashMap<String, Entry<T>>>);

struct Entry<T> {
    thread: T,
    /// The request that left the thread as it is.
    step: u64,
    rest: Rest,
    since: Instant,
}

/// Why a thread waits. The first kind goes first when there is no room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rest {
    BetweenTurns,
    ForTools,
    /// Between turns, with a command such as a server still running. It is never idle.
    Serving,
    /// Codex is at work in it between DSH's steps, so no limit applies.
    Working,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Shelf<T> {
    /// Takes the conversation's thread if its last step was `after`, and otherwise drops it.
    pub fn take(&self, conversation: &str, after: Option<u64>) -> Option<T> {
        let entry = lock(&self.0).remove(conversation)?;
        (Some(entry.step) == after && entry.rest != Rest::Working).then_some(entry.thread)
    }

    /// Takes the conversation's thread if it is at work.
    pub fn take_working(&self, conversation: &str) -> Option<T> {
        let mut entries = lock(&self.0);
        entries.get(conversation).filter(|entry| entry.rest == Rest::Working)?;
        entries.remove(conversation).map(|entry| entry.thread)
    }

    pub fn forget(&self, conversation: &str) {
        lock(&self.0).remove(conversation);
    }

    pub fn keep(&self, conversation: &str, step: u64, thread: T, rest: Rest) {
        lock(&self.0)
            .insert(conversation.into(), Entry { thread, step, rest, since: Instant::now() });
    }

    /// Drops the oldest threads beyond `room`.
    pub fn make_room(&self, room: usize) {
        let mut entries = lock(&self.0);
        let resting = entries.values().filter(|entry| entry.rest != Rest::Working);
        let mut ranked: Vec<_> =
            resting.map(|entry| (entry.rest, entry.since, entry.step)).collect();
        ranked.sort_unstable();
        ranked.truncate(ranked.len().saturating_sub(room));
        entries.retain(|_, entry| !ranked.iter().any(|(.., step)| *step == entry.step));
    }

    /// Drops the thread that `step` left, if no later step has used it.
    pub fn release(&self, step: u64) {
        lock(&self.0).retain(|_, entry| entry.step != step);
    }

    /// Drops all that are not at work.
    pub fn clear(&self) {
        self.make_room(0);
    }

    /// Lets the threads whose commands have ended become idle.
    pub fn review_serving(&self, mut still_serves: impl FnMut(&mut T) -> bool) {
        for entry in lock(&self.0).values_mut().filter(|entry| entry.rest == Rest::Serving) {
            if !still_serves(&mut entry.thread) {
                entry.rest = Rest::BetweenTurns;
            }
        }
    }

    /// Drops what has been idle for `limit`. Returns whether any thread is left.
    pub fn sweep(&self, limit: Duration) -> bool {
        let mut entries = lock(&self.0);
        entries.retain(|_, entry| match entry.rest {
            Rest::BetweenTurns => entry.since.elapsed() < limit,
            Rest::ForTools => entry.since.elapsed() < limit + TOOL_CALL_PATIENCE,
            Rest::Serving | Rest::Working => true,
        });
        !entries.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_awaits_a_tool_outlives_idle_ones() {
        let warm = Shelf::default();
        warm.keep("working", 0, 'k', Rest::Working);
        warm.keep("waiting", 1, 'w', Rest::ForTools);
        warm.keep("old", 2, 'o', Rest::BetweenTurns);
        warm.keep("new", 3, 'n', Rest::BetweenTurns);
        warm.make_room(2);
        assert_eq!(warm.take("old", Some(2)), None);
        assert!(warm.sweep(Duration::ZERO));
        assert_eq!(warm.take("new", Some(3)), None);
        assert_eq!(warm.take("waiting", Some(1)), Some('w'));
        warm.clear();
        assert_eq!(warm.take_working("working"), Some('k'));
    }
}
