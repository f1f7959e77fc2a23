//! The threads that keep streams filled.
//!
//! One thread decodes at a time, always for the stream with the least in hand. Another stands by,
//! and steps in when that one has been held up, as by a reader that blocks.

use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::content::Content;
use super::route::Route;
use super::stream::{Stream, Tally};
use crate::Seconds;
use crate::tasks::lock;

/// The mixer may not wake a thread, so loaders look this often while any stream is open.
const POLL: Duration = Duration::from_millis(10);
/// A chunk that takes this long is taken to be blocked.
const HELD_UP: Duration = Duration::from_millis(15);
const RETRY: Duration = Duration::from_millis(50);
/// How long a frame decodes where there are no threads, unless a stream is about to run dry.
const PUMP_BUDGET: Duration = Duration::from_millis(2);
const NEARLY_DRY_SECONDS: f32 = 0.1;
/// So one fewer readers than this can block with no harm to other streams.
const MAX_THREADS: usize = 32;

/// What the loaders have done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LoaderStats {
    /// Spent reading and decoding, waits for the disk included.
    pub decode_time: Seconds,
    pub frames_decoded: u64,
    pub open_streams: usize,
    /// How many times a playing stream has run dry.
    pub stalls: u64,
    /// How many reads or decodes have failed.
    pub failures: u64,
}

/// Dropping this stops the threads, without waiting for them.
pub(crate) struct Loaders {
    shared: Arc<Shared>,
    tally: Arc<Tally>,
    use_threads: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    opened: Condvar,
}

#[derive(Default)]
struct State {
    streams: Vec<Entry>,
    threads: usize,
    working: usize,
    /// When the latest chunk was begun, if it is not done yet.
    busy_since: Option<Instant>,
    stopped: bool,
}

struct Entry {
    stream: Arc<Stream>,
    failed_at: Option<Instant>,
}

impl Loaders {
    /// Threads start with the first stream. Without them, [`pump`](Self::pump) decodes.
    pub fn new(threads: bool) -> Self {
        Self { shared: Arc::default(), tally: Arc::default(), use_threads: threads }
    }

    /// Decodes for a short while, unless threads do that.
    pub fn pump(&self) {
        let mut state = lock(&self.shared.state);
        if state.threads > 0 || state.streams.is_empty() {
            return;
        }
        state.streams.retain(|entry| !entry.stream.is_closed());
        let start = Instant::now();
        while let Some((stream, seconds)) = state.neediest() {
            let budget = if seconds < NEARLY_DRY_SECONDS { 4 * PUMP_BUDGET } else { PUMP_BUDGET };
            if start.elapsed() >= budget {
                break;
            }
            state = self.shared.fill(state, stream);
        }
    }

    pub fn stats(&self) -> LoaderStats {
        let Tally { nanoseconds, frames, stalls, failures, open } = &*self.tally;
        LoaderStats {
            decode_time: Duration::from_nanos(nanoseconds.load(Ordering::Relaxed)).into(),
            frames_decoded: frames.load(Ordering::Relaxed),
            open_streams: open.load(Ordering::Relaxed) as usize,
            stalls: stalls.load(Ordering::Relaxed),
            failures: failures.load(Ordering::Relaxed),
        }
    }

    pub(super) fn open(
        &self,
        content: &Arc<Content>,
        route: Route,
        from: i64,
        patient: bool,
    ) -> Arc<Stream> {
        let stream = Arc::new(Stream::new(content, route, from, patient, &self.tally));
        if !patient {
            let mut state = lock(&self.shared.state);
            state.streams.push(Entry { stream: stream.clone(), failed_at: None });
            if self.use_threads && state.threads == 0 && start_thread(&self.shared) {
                state.threads = 1;
            }
            drop(state);
            self.shared.opened.notify_all();
        }
        stream
    }
}

impl Drop for Loaders {
    fn drop(&mut self) {
        lock(&self.shared.state).stopped = true;
        self.shared.opened.notify_all();
    }
}

impl fmt::Debug for Loaders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stats().fmt(f)
    }
}

impl State {
    /// The stream to fill next, and the seconds that it has in hand.
    fn neediest(&self) -> Option<(Arc<Stream>, f32)> {
        let free = self.streams.iter().filter(|Entry { stream, failed_at }| {
            !stream.encoded().in_use.load(Ordering::Relaxed)
                && failed_at.is_none_or(|at| at.elapsed() >= RETRY)
        });
        let needs = free.filter_map(|entry| Some((entry, entry.stream.need()?)));
        // Failing streams have nothing in hand, and would starve the rest if they failed slowly.
        let fails = |entry: &Entry| entry.failed_at.is_some();
        let (entry, seconds) =
            needs.min_by(|a, b| fails(a.0).cmp(&fails(b.0)).then(a.1.total_cmp(&b.1)))?;
        Some((entry.stream.clone(), seconds))
    }
}

fn start_thread(shared: &Arc<Shared>) -> bool {
    let shared = shared.clone();
    std::thread::Builder::new().name("foley loader".into()).spawn(move || shared.serve()).is_ok()
}

impl Shared {
    fn serve(self: Arc<Self>) {
        let mut state = lock(&self.state);
        // Two idle threads are enough: those that a blocked reader called for leave again.
        while !state.stopped && state.threads - state.working <= 2 {
            if let Some(index) = state.streams.iter().position(|entry| entry.stream.is_closed()) {
                let closed = state.streams.swap_remove(index);
                drop(state);
                drop(closed);
                state = lock(&self.state);
                continue;
            }
            let may_work = state.busy_since.is_none_or(|since| since.elapsed() >= HELD_UP);
            state = match may_work.then(|| state.neediest()).flatten() {
                Some((stream, _)) => self.fill(state, stream),
                None if state.streams.is_empty() => {
                    self.opened.wait(state).unwrap_or_else(PoisonError::into_inner)
                }
                None => {
                    self.opened.wait_timeout(state, POLL).unwrap_or_else(PoisonError::into_inner).0
                }
            };
        }
        state.threads -= 1;
    }

    /// Fills one chunk, with the lock let go.
    fn fill<'a>(
        self: &'a Arc<Self>,
        mut state: MutexGuard<'a, State>,
        stream: Arc<Stream>,
    ) -> MutexGuard<'a, State> {
        let begun = Some(Instant::now());
        stream.encoded().in_use.store(true, Ordering::Relaxed);
        (state.busy_since, state.working) = (begun, state.working + 1);
        let wants_standby = state.working == state.threads && state.threads < MAX_THREADS;
        state.threads += usize::from(wants_standby);
        drop(state);
        let lacks_standby = wants_standby && !start_thread(self);
        let failed = stream.fill() == Some(false);
        stream.encoded().in_use.store(false, Ordering::Relaxed);
        // If the tape has gone, the file is closed here and not under the lock.
        let filled = Arc::as_ptr(&stream);
        drop(stream);

        let mut state = lock(&self.state);
        state.working -= 1;
        state.threads -= usize::from(lacks_standby);
        state.busy_since.take_if(|since| Some(*since) == begun);
        if let Some(entry) =
            state.streams.iter_mut().find(|entry| Arc::as_ptr(&entry.stream) == filled)
        {
            entry.failed_at = failed.then(Instant::now);
        }
        state
    }
}
