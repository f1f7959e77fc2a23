//! One log for all threads, which the mixer can write to without allocating or waiting.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU64, AtomicUsize};

use web_time::Instant;

use super::{STAGES, Stage};
use crate::Result;
use crate::error::error;

const CAPACITY: usize = 1 << 18;

/// A record is two words, each whole in itself: a start in nanoseconds, and a length, a thread and
/// a stage. One that is caught half written has a zero in it, and is passed over.
struct Log {
    epoch: Instant,
    records: Box<[[AtomicU64; 2]]>,
    next: AtomicUsize,
}

static LOG: OnceLock<Log> = OnceLock::new();
static RUNNING: AtomicBool = AtomicBool::new(false);

#[inline]
pub(super) fn is_running() -> bool {
    RUNNING.load(Relaxed)
}

#[cold]
pub(super) fn record(stage: Stage, started: Instant) {
    static THREADS: AtomicU16 = AtomicU16::new(1);
    thread_local!(static THREAD: Cell<u16> = const { Cell::new(0) });
    let Some(log) = LOG.get() else { return };
    if THREAD.get() == 0 {
        THREAD.set(THREADS.fetch_add(1, Relaxed));
    }
    if let Some([start, rest]) = log.records.get(log.next.fetch_add(1, Relaxed)) {
        let nanos = (started.elapsed().as_nanos() as u64).clamp(1, (1 << 40) - 1);
        start.store(started.saturating_duration_since(log.epoch).as_nanos() as u64 + 1, Relaxed);
        rest.store(nanos << 24 | u64::from(THREAD.get()) << 8 | stage as u64, Relaxed);
    }
}

/// A recording of every stage on every thread of the process, the mixer's and loaders' included.
///
/// With the `tracing` feature, every stage but the mixer's is also a span for that crate, whose
/// subscribers are free to allocate and lock.
///
/// It holds the first 262,144 stages, which is some minutes of a game. The first trace allocates
/// 4 MB, which later ones reuse.
///
/// ```
/// let trace = foley::Trace::start()?;
/// // Run some frames.
/// let mut json = Vec::new();
/// trace.finish(&mut json)?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Debug)]
pub struct Trace(());

impl Trace {
    /// Starts recording.
    ///
    /// # Errors
    /// If another trace is running.
    pub fn start() -> Result<Self> {
        let records = || (0..CAPACITY).map(|_| Default::default()).collect();
        let log =
            LOG.get_or_init(|| Log { epoch: Instant::now(), records: records(), next: 0.into() });
        if RUNNING.swap(true, Relaxed) {
            return Err(error!(InvalidArgument, "a trace is running already"));
        }
        log.records.iter().flatten().for_each(|word| word.store(0, Relaxed));
        log.next.store(0, Relaxed);
        Ok(Self(()))
    }

    /// Stops, and writes the trace as the JSON that Perfetto and Chrome's tracing page open.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn finish(self, writer: impl Write) -> Result<()> {
        let records =
            LOG.get().into_iter().flat_map(|log| log.records.iter().take(log.next.load(Relaxed)));
        let records = records.map(|words| words.each_ref().map(|word| word.load(Relaxed)));
        let records: Vec<_> = records.filter(|words| !words.contains(&0)).collect();
        drop(self);

        let mut out = std::io::BufWriter::new(writer);
        write!(
            out,
            r#"{{"traceEvents":[{{"ph":"M","pid":1,"name":"process_name","args":{{"name":"foley"}}}}"#
        )?;
        let mut threads = BTreeSet::new();
        // The game's thread takes a share of the work too, so the stages that say most go first.
        let mut by_stage = records.clone();
        by_stage.sort_by_key(|[_, rest]| *rest as u8);
        for [_, rest] in by_stage {
            let (thread, name) = ((rest >> 8) as u16, STAGES[usize::from(rest as u8)].1);
            if threads.insert(thread) {
                write!(
                    out,
                    r#",{{"ph":"M","pid":1,"tid":{thread},"name":"thread_name","args":{{"name":"{name}"}}}}"#
                )?;
            }
        }
        for [start, rest] in records {
            let (thread, name) = ((rest >> 8) as u16, STAGES[usize::from(rest as u8)].0);
            let [start, length] = [start, rest >> 24].map(|nanos| nanos as f64 / 1_000.0);
            write!(
                out,
                ",\n{{\"ph\":\"X\",\"pid\":1,\"tid\":{thread},\"name\":\"{name}\",\"ts\":{start},\"dur\":{length}}}"
            )?;
        }
        writeln!(out, "]}}")?;
        Ok(out.flush()?)
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        RUNNING.store(false, Relaxed);
    }
}
