//! The handle that a game holds on a sound.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::task::Poll;

use super::ambisonics::Ambisonics;
use super::bounds::MAX_READ;
use super::content::Content;
use super::load::Load;
use super::loaders::Loaders;
use super::loudness::{Loudness, LoudnessMeter};
use super::route::Route;
use super::tape::Tape;
use crate::error::error;
use crate::tasks::{Jobs, Trigger, lock, signal};
use crate::{Error, Result, Seconds};

static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Goes up after any background load ends and after any sound is replaced.
pub(crate) fn content_changes() -> u64 {
    CHANGES.load(Ordering::Acquire)
}

/// What there is to play.
#[derive(Clone, Debug)]
pub(crate) enum Status {
    Loading,
    Ready(Arc<Content>),
    Failed,
}

/// Something to play: a file, samples, a [`Feed`](crate::audio::Feed) or a generator.
///
/// Clones are cheap and are the same sound; equality and hashing go by that identity. Channels
/// are in WAV order. Until a background load has succeeded, every number here is 0.
///
/// ```
/// use foley::audio::Sound;
///
/// let shot = Sound::load("assets/sounds/shot.wav")?;
/// println!("{} channels at {} Hz, for {:?}", shot.channels(), shot.rate_hz(), shot.duration());
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone)]
pub struct Sound(Arc<Shared>);

/// A hold on a sound's identity that does not keep its samples.
#[derive(Debug)]
pub(crate) struct WeakSound(Weak<Shared>);

impl WeakSound {
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub fn upgrade(&self) -> Option<Sound> {
        self.0.upgrade().map(Sound)
    }
}

struct Shared {
    name: Box<str>,
    state: Mutex<State>,
    /// Locked for a whole step, so the frame never touches it.
    load: Mutex<Option<Load>>,
    progress: AtomicU32,
}

#[derive(Default)]
struct State {
    outcome: Option<Result<Arc<Content>>>,
    waiters: Vec<Trigger<()>>,
    /// The sound, still loading, that is to replace this one.
    successor: Option<Sound>,
    /// Sounds that may have this one as their successor.
    predecessors: Vec<Weak<Shared>>,
}

impl Sound {
    /// The path, or the name that the options gave.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Frames a second.
    pub fn rate_hz(&self) -> u32 {
        self.get(|content| content.rate_hz)
    }

    /// From 1 to 8.
    pub fn channels(&self) -> usize {
        self.get(|content| content.channels)
    }

    /// The speakers that the file names, or else the usual ones, as a WAV file's channel mask:
    /// `0x3` for stereo, `0x3f` for 5.1. The channels are in the order of its bits.
    pub fn speaker_mask(&self) -> u32 {
        self.get(|content| content.file_layout.mask())
    }

    /// Its kind of ambisonics, if its file or [its options](crate::audio::SoundOptions::ambisonics)
    /// name one.
    pub fn ambisonics(&self) -> Option<Ambisonics> {
        self.get(|content| content.layout.ambisonics)
    }

    /// The length, without encoder delay or padding. `u64::MAX` for a feed or a generator.
    pub fn frames(&self) -> u64 {
        self.get(|content| if content.is_live() { u64::MAX } else { content.frames as u64 })
    }

    /// The length at its own pitch. Centuries for a feed or a generator.
    pub fn duration(&self) -> Seconds {
        self.get(|content| Seconds::from_frames(content.frames, content.rate_hz))
    }

    /// The frames that the file marks as its loop. That does not switch looping on.
    pub fn loop_region(&self) -> Option<Range<u64>> {
        let region = self.get(|content| content.loop_region.clone())?;
        Some(region.start as u64..region.end as u64)
    }

    /// The largest magnitude of any sample, where full scale is 1. It is 0 for a feed or a
    /// generator, and see [`measure_fully`](crate::audio::SoundOptions::measure_fully).
    pub fn peak(&self) -> f32 {
        self.get(|content| content.envelope.peak * content.gain)
    }

    /// When the sound is loudest, to a hundredth of a second: a [lead](crate::audio::Cue::lead).
    pub fn loudest_time(&self) -> Seconds {
        self.get(|content| Seconds::from_frames(content.loudest_frame(), content.rate_hz))
    }

    /// What was wrong with the file but did not stop it from loading.
    pub fn warnings(&self) -> Vec<String> {
        self.get(|content| content.warnings.clone())
    }

    /// The memory that the sound holds, not counting its voices' stream buffers.
    pub fn memory_bytes(&self) -> usize {
        self.get(Content::memory_bytes)
    }

    /// Whether a background load is still going on.
    pub fn is_loading(&self) -> bool {
        lock(&self.0.state).outcome.is_none()
    }

    /// How much of the load is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        if self.is_loading() {
            f32::from_bits(self.0.progress.load(Ordering::Relaxed))
        } else {
            1.0
        }
    }

    /// Why the background load failed, or else the last failure met while streaming, if any.
    pub fn error(&self) -> Option<Error> {
        match lock(&self.0.state).outcome.as_ref()? {
            Ok(content) => lock(&content.encoded()?.last_error).clone(),
            Err(error) => Some(error.clone()),
        }
    }

    /// Waits for the background load to end.
    ///
    /// # Errors
    /// If the load failed, or was cancelled.
    pub fn loaded(&self) -> impl Future<Output = Result<()>> + Send + use<> {
        let sound = self.clone();
        async move {
            loop {
                let (trigger, ended) = signal();
                {
                    let mut state = lock(&sound.0.state);
                    if let Some(outcome) = &state.outcome {
                        return outcome.clone().map(drop);
                    }
                    state.waiters.retain(Trigger::is_awaited);
                    state.waiters.push(trigger);
                }
                ended.await;
            }
        }
    }

    /// Makes this sound, its clones and its playing voices sound like `with`. The name stays.
    ///
    /// If `with` is still loading, that happens when it is ready. If it fails, nothing changes.
    pub fn replace(&self, with: &Sound) {
        if self == with {
            return;
        }
        let earlier = lock(&self.0.state).successor.replace(with.clone());
        drop(earlier);
        let mut theirs = lock(&with.0.state);
        match theirs.outcome.clone() {
            None => theirs.predecessors.push(Arc::downgrade(&self.0)),
            Some(outcome) => {
                drop(theirs);
                self.succeed(with, outcome);
            }
        }
    }

    /// Copies out some frames, interleaved, as a voice would get them. The range is cut to the
    /// sound's length.
    ///
    /// This is for tools: it waits for a background load, and decodes on the calling thread.
    ///
    /// # Errors
    /// If the sound failed to load or is endless, or its reader fails.
    pub fn to_samples(&self, frames: Range<u64>) -> Result<Vec<f32>> {
        let mut samples = Vec::new();
        self.read(frames, |planes| {
            samples.extend((0..planes[0].len()).flat_map(|at| planes.iter().map(move |it| it[at])));
        })?;
        Ok(samples)
    }

    /// Measures how loud it plays, by ITU-R BS.1770. Like [`to_samples`](Self::to_samples), this is
    /// for tools.
    ///
    /// # Errors
    /// As [`to_samples`](Self::to_samples).
    pub fn loudness(&self) -> Result<Loudness> {
        self.wait();
        let mut meter = self.get(|it| LoudnessMeter::new(it.rate_hz, it.file_layout, false));
        self.read(0..u64::MAX, |planes| meter.iter_mut().for_each(|meter| meter.add(planes)))?;
        Ok(meter.map(|meter| Loudness::from_levels(meter.levels())).unwrap_or_default())
    }

    /// Hands some frames to `take`, a few at a time, with a slice for each channel.
    fn read(&self, frames: Range<u64>, mut take: impl FnMut(&[&[f32]])) -> Result<()> {
        self.wait();
        let failure = || self.error().unwrap_or_else(|| error!(Io, "the sound cannot be read"));
        let Status::Ready(content) = self.content() else { return Err(failure()) };
        if content.is_live() {
            return Err(
                error!(InvalidArgument, "a live sound keeps no samples").in_file(self.name())
            );
        }
        let [start, end] =
            [frames.start, frames.end].map(|at| at.min(content.frames as u64) as i64);
        let route = Route::once(content.frames);
        let tape = Tape::open(&content, route, start, &Loaders::new(false), true);
        let mut planes = vec![0.0; MAX_READ * content.channels];
        for from in (start..end).step_by(MAX_READ) {
            let len = (end - from).min(MAX_READ as i64) as usize;
            if !tape.read(from, len, &mut planes, MAX_READ) {
                return Err(failure());
            }
            planes.iter_mut().for_each(|sample| *sample *= content.gain);
            take(&Vec::from_iter(planes.chunks(MAX_READ).map(|plane| &plane[..len])));
        }
        Ok(())
    }

    pub(crate) fn key(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn downgrade(&self) -> WeakSound {
        WeakSound(Arc::downgrade(&self.0))
    }

    pub(crate) fn content(&self) -> Status {
        match &lock(&self.0.state).outcome {
            None => Status::Loading,
            Some(Ok(content)) => Status::Ready(content.clone()),
            Some(Err(_)) => Status::Failed,
        }
    }

    /// Returns once the load has ended, doing its steps here if no thread gets to them first.
    pub(crate) fn wait(&self) {
        while self.is_loading() && self.step_load().is_pending() {}
    }

    pub(super) fn ready(name: &str, content: Content) -> Self {
        Self::new(name, State { outcome: Some(Ok(Arc::new(content))), ..State::default() }, None)
    }

    pub(super) fn loading(name: &str, load: Load, jobs: &Jobs) -> Self {
        let sound = Self::new(name, State::default(), Some(load));
        let job = LoadJob(Arc::downgrade(&sound.0));
        jobs.spawn_steps(move |_| job.sound().map_or(Poll::Ready(()), |sound| sound.step_load()));
        sound
    }

    fn new(name: &str, state: State, load: Option<Load>) -> Self {
        let (state, load) = (Mutex::new(state), Mutex::new(load));
        Self(Arc::new(Shared { name: name.into(), state, load, progress: AtomicU32::new(0) }))
    }

    fn get<T: Default>(&self, read: impl FnOnce(&Content) -> T) -> T {
        match &lock(&self.0.state).outcome {
            Some(Ok(content)) => read(content),
            _ => T::default(),
        }
    }

    fn step_load(&self) -> Poll<()> {
        let mut slot = lock(&self.0.load);
        if let Some(load) = slot.as_mut().filter(|_| self.is_loading()) {
            let Some(outcome) = load.step().transpose() else {
                self.0.progress.store(load.progress().to_bits(), Ordering::Relaxed);
                return Poll::Pending;
            };
            self.settle(outcome.map(Arc::new), false);
        }
        *slot = None;
        Poll::Ready(())
    }

    /// Takes over what `successor` ended with, if it is still the successor.
    fn succeed(&self, successor: &Sound, outcome: Result<Arc<Content>>) {
        let due = lock(&self.0.state).successor.take_if(|sound| sound == successor);
        if due.is_some() && outcome.is_ok() {
            self.settle(outcome, true);
        }
    }

    fn settle(&self, outcome: Result<Arc<Content>>, overwrite: bool) {
        let mut state = lock(&self.0.state);
        if state.outcome.is_some() && !overwrite {
            return;
        }
        let earlier = state.outcome.replace(outcome.clone());
        let waiters = std::mem::take(&mut state.waiters);
        let predecessors = std::mem::take(&mut state.predecessors);
        CHANGES.fetch_add(1, Ordering::Release);
        drop(state);
        for predecessor in predecessors.iter().filter_map(Weak::upgrade) {
            Self(predecessor).succeed(self, outcome.clone());
        }
        drop((earlier, waiters));
    }
}

/// A job's hold on the sound it loads. If the job is dropped early, the load fails.
struct LoadJob(Weak<Shared>);

impl LoadJob {
    fn sound(&self) -> Option<Sound> {
        self.0.upgrade().map(Sound)
    }
}

impl Drop for LoadJob {
    fn drop(&mut self) {
        if let Some(sound) = self.sound() {
            let error = error!(Cancelled, "the job pool was dropped").in_file(sound.name());
            sound.settle(Err(error), false);
            if let Ok(mut load) = sound.0.load.try_lock() {
                *load = None;
            }
        }
    }
}

impl PartialEq for Sound {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Sound {}

impl Hash for Sound {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sound").field(&self.name()).field(&self.content()).finish()
    }
}
