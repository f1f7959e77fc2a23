//! [`Engine`]: orders the frame, and joins sound to motion.

mod by_id;
mod characters;
mod commands;
mod config;
mod frame;
mod marker_sounds;
mod nodes;
mod range_sounds;
mod rollback;
mod speakers;
mod speech;
mod time_groups;
mod waits;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use commands::Commands;
pub use config::EngineConfig;
pub use frame::{EngineEvent, EngineStats};
pub use marker_sounds::MarkerSounds;
pub use rollback::EngineSnapshot;
pub use speech::Speech;
pub use time_groups::TimeGroupId;

use crate::animation::{self, Animation, CurveEvent};
use crate::audio::{Audio, AudioConfig, AudioEvent, MAX_LISTENERS, Mixer, SourceId};
use crate::events::EventQueue;
use crate::id::Arena;
use crate::observer::Observer;
use crate::tasks::{CoroutineEnd, CoroutineId, Coroutines, Jobs};
use crate::transform::{NodeId, Transforms, WatcherId};
use crate::{GameTime, Rejections, Result, Seconds};
use by_id::ById;

/// Sound, motion and one hierarchy, on one clock.
///
/// Each frame, change what you like through the engine and its parts, then call
/// [`update`](Self::update). Do not step the parts yourself.
///
/// ```no_run
/// use foley::audio::Sound;
/// use foley::{EngineConfig, Engine, Transform, animation::Model};
///
/// let mut engine = Engine::new(EngineConfig::default())?;
/// let mut model = Model::load("hero.glb")?;
/// let (walk, feet) = (model.clip("walk")?, [model.joint("foot.L")?, model.joint("foot.R")?]);
/// let step = model.find_footfalls(walk, "step", &feet)?;
///
/// engine.audio_mut().set_listener(0, Transform::at([0.0, 1.7, 3.0]));
/// let hero = engine.spawn(&model, Transform::IDENTITY);
/// engine.animation_mut().play(hero, walk);
/// engine.on_marker(hero, step, &Sound::load("step.ogg")?);
/// engine.update(1.0 / 60.0);
/// # Ok::<(), foley::Error>(())
/// ```
pub struct Engine {
    // First, so that what coroutines hold is dropped while the parts still stand.
    coroutines: Coroutines,
    audio: Audio,
    animation: Animation,
    transforms: Transforms,
    jobs: Jobs,
    job_budget: Seconds,
    commands: Commands,
    posted: crossbeam_channel::Receiver<commands::Posted>,

    watcher: WatcherId,
    attachments: ById<nodes::Attachments>,
    /// Each attached source's node, and its place among that node's.
    source_nodes: HashMap<SourceId, (NodeId, usize)>,
    listener_nodes: [Option<NodeId>; MAX_LISTENERS],
    props: ById<Option<nodes::Prop>>,
    cast: ById<characters::Member>,
    marker_sounds: MarkerSounds,
    range_sounds: BTreeMap<(animation::CharacterId, animation::MarkerId), range_sounds::RangeSound>,
    speakers: Vec<speakers::Speaker>,
    time_groups: Arena<time_groups::TimeGroup>,
    /// The nodes whose characters and curves go by each group.
    timed_nodes: HashMap<TimeGroupId, HashSet<NodeId>>,
    waits: waits::Waits,

    /// The game time that was last presented, and the furthest that has been stepped to since.
    presented: GameTime,
    furthest: GameTime,
    events: EventQueue<EngineEvent>,
    buffers: Buffers,
    rejections: Rejections,
    times: frame::Times,
    pub(crate) observer: Observer<Self>,
}

/// Kept between frames, so that a warm one does not allocate.
#[derive(Debug)]
struct Buffers {
    nodes: Vec<NodeId>,
    audio: Vec<AudioEvent>,
    animation: Vec<animation::AnimationEvent>,
    curves: Vec<CurveEvent>,
    coroutines: Vec<CoroutineEnd>,
}

/// The engine's parts, lent together.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parts<'a> {
    /// Sources, buses and the audio clock.
    pub audio: &'a mut Audio,
    /// Characters and their poses.
    pub animation: &'a mut Animation,
    /// The hierarchy.
    pub transforms: &'a mut Transforms,
}

impl Engine {
    /// An engine that plays on a sound device, or keeps time in silence if there is none. See
    /// [`Audio::new`].
    ///
    /// # Errors
    /// If a setting is out of range. A missing device is no error.
    pub fn new(config: EngineConfig) -> Result<Self> {
        Ok(Self::around(Audio::new(audio_config(&config))?, &config, 1))
    }

    /// An engine whose mixer the game renders at any speed, and that always gives the same samples
    /// for the same calls. See [`Audio::offline`].
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn offline(config: EngineConfig) -> Result<(Self, Mixer)> {
        let (audio, mixer) = Audio::offline(audio_config(&config))?;
        Ok((Self::around(audio, &config, 0), mixer))
    }

    /// An engine whose mixer the game calls from an audio callback of its own. See
    /// [`Audio::detached`].
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn detached(config: EngineConfig) -> Result<(Self, Mixer)> {
        let (audio, mixer) = Audio::detached(audio_config(&config))?;
        Ok((Self::around(audio, &config, 1), mixer))
    }

    fn around(audio: Audio, config: &EngineConfig, mixer_threads: usize) -> Self {
        let (frame_threads, job_threads) = config.share_threads(mixer_threads);
        let (workers, jobs, coroutines) =
            (config.workers_or(frame_threads), Jobs::new(job_threads), Coroutines::new());
        jobs.set_inline(config.inline);
        let mut transforms = Transforms::with_workers(workers.clone());
        let (commands, posted) = Commands::new(coroutines.clock().clone());
        fn buffer<T>() -> Vec<T> {
            Vec::with_capacity(1_024)
        }
        Self {
            coroutines,
            audio,
            animation: Animation::with_workers(workers),
            watcher: transforms.add_watcher(),
            transforms,
            jobs,
            job_budget: config.job_budget,
            commands,
            posted,
            attachments: ById::default(),
            source_nodes: HashMap::new(),
            listener_nodes: [None; MAX_LISTENERS],
            props: ById::default(),
            cast: ById::default(),
            marker_sounds: MarkerSounds::new(),
            range_sounds: BTreeMap::new(),
            speakers: Vec::new(),
            time_groups: Arena::default(),
            timed_nodes: HashMap::new(),
            waits: waits::Waits::default(),
            presented: GameTime::ZERO,
            furthest: GameTime::ZERO,
            events: EventQueue::default(),
            buffers: Buffers {
                nodes: buffer(),
                audio: buffer(),
                animation: buffer(),
                curves: buffer(),
                coroutines: Vec::new(),
            },
            rejections: Rejections::default(),
            times: frame::Times::default(),
            observer: Observer::default(),
        }
    }

    /// Sources, buses and the audio clock.
    pub fn audio(&self) -> &Audio {
        &self.audio
    }

    /// Sources, buses and the audio clock, to change.
    pub fn audio_mut(&mut self) -> &mut Audio {
        &mut self.audio
    }

    /// Characters and their poses.
    pub fn animation(&self) -> &Animation {
        &self.animation
    }

    /// Characters and their poses, to change.
    pub fn animation_mut(&mut self) -> &mut Animation {
        &mut self.animation
    }

    /// The hierarchy.
    pub fn transforms(&self) -> &Transforms {
        &self.transforms
    }

    /// The hierarchy, to change.
    pub fn transforms_mut(&mut self) -> &mut Transforms {
        &mut self.transforms
    }

    /// All three parts at once.
    pub fn parts_mut(&mut self) -> Parts<'_> {
        Parts {
            audio: &mut self.audio,
            animation: &mut self.animation,
            transforms: &mut self.transforms,
        }
    }

    /// The pool for loads and other background work. Results arrive during a step.
    pub fn jobs(&self) -> &Jobs {
        &self.jobs
    }

    /// A handle through which other threads and coroutines reach the engine.
    pub fn commands(&self) -> Commands {
        self.commands.clone()
    }

    /// The calls on the engine itself that changed nothing. Each part counts its own.
    pub fn rejections(&self) -> &Rejections {
        &self.rejections
    }

    /// Starts a coroutine: an `async` block that is resumed on the game's thread, in the order of
    /// starting, and that reaches the engine through [`Commands`].
    ///
    /// If it has an owner, it ends when that node is removed or switched off.
    pub fn spawn_coroutine(
        &mut self,
        owner: impl Into<Option<NodeId>>,
        script: impl Future<Output = ()> + Send + 'static,
    ) -> CoroutineId {
        let coroutine = self.coroutines.spawn(script);
        if let Some(owner) = owner.into() {
            let is_active = self.transforms.is_active(owner);
            match self.attachments_of("spawn_coroutine", owner).filter(|_| is_active) {
                Some(attachments) => attachments.coroutines.push(coroutine),
                None => self.coroutines.cancel(coroutine),
            }
            // Those that have ended are forgotten only when the list is full.
            if let Some(nodes::Attachments { coroutines, .. }) = self.attachments.get_mut(owner.0)
                && coroutines.len() == coroutines.capacity()
            {
                coroutines.retain(|&other| self.coroutines.is_running(other));
                coroutines.reserve(coroutines.len());
            }
        }
        coroutine
    }

    /// Ends a coroutine where it waits, and drops what it holds.
    pub fn cancel_coroutine(&mut self, coroutine: CoroutineId) {
        self.rejections
            .found("cancel_coroutine", self.coroutines.is_running(coroutine).then_some(()));
        self.coroutines.cancel(coroutine);
    }
}

fn audio_config(config: &EngineConfig) -> AudioConfig {
    match config.inline {
        true => config.audio.clone().loader_threads(false),
        false => config.audio.clone(),
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine")
            .field("time", &self.time())
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
