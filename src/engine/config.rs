//! What an [`Engine`](super::Engine) is made with.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::Seconds;
use crate::audio::AudioConfig;
use crate::tasks::Workers;

/// Settings for an [`Engine`](super::Engine).
///
/// ```
/// use foley::audio::AudioConfig;
/// use foley::{Engine, EngineConfig};
///
/// let config = EngineConfig::default().threads(2).audio(AudioConfig::default().real_voices(32));
/// let (engine, _mixer) = Engine::offline(config)?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EngineConfig {
    pub(super) audio: AudioConfig,
    threads: Option<usize>,
    /// Wrapped so that the config stays unwind-safe. It never runs anything on them.
    workers: Option<Arc<AssertUnwindSafe<Workers>>>,
    pub(super) inline: bool,
    pub(super) job_budget: Seconds,
}

impl Default for EngineConfig {
    fn default() -> Self {
        Self {
            audio: AudioConfig::default(),
            threads: None,
            workers: None,
            inline: false,
            job_budget: Seconds::from_millis(2),
        }
    }
}

impl EngineConfig {
    /// The settings of the audio half: voices, device, quality and units.
    pub fn audio(self, audio: AudioConfig) -> Self {
        Self { audio, ..self }
    }

    /// How many threads may be busy at once, counting the game's own, the mixer's and those of
    /// background jobs. The default is the number of cores.
    ///
    /// The mixer and one thread for jobs are started however low this is. Jobs run at a low
    /// priority, and decoders sleep nearly all the time.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Shares the frame's work with these workers, in place of threads of the engine's own. See
    /// [`Workers::from_pool`]. An [inline](Self::inline) engine does not use them.
    pub fn workers(self, workers: Workers) -> Self {
        Self { workers: Some(Arc::new(AssertUnwindSafe(workers))), ..self }
    }

    /// For debugging: runs everything but the mixer on the game's thread, and each job to its end
    /// in the call that spawns it.
    pub fn inline(self, inline: bool) -> Self {
        Self { inline, ..self }
    }

    /// How long jobs may run in each step where there are no threads, as on the web. The default
    /// is 2 ms.
    pub fn job_budget(self, budget: impl Into<Seconds>) -> Self {
        Self { job_budget: budget.into(), ..self }
    }

    /// The game's workers, or else so many of our own.
    pub(super) fn workers_or(&self, threads: usize) -> Workers {
        let given = self.workers.as_ref().filter(|_| !self.inline);
        given.map_or_else(|| Workers::new(threads), |given| given.0.clone())
    }

    /// The threads for the frame, the game's included, and those for jobs.
    pub(super) fn share_threads(&self, mixer_threads: usize) -> (usize, usize) {
        if self.inline {
            return (1, 0);
        }
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let budget = self.threads.unwrap_or_else(cores).clamp(1, 256).saturating_sub(mixer_threads);
        ((budget - budget / 3).max(1), (budget / 3).max(1))
    }
}
