//! How other threads and coroutines reach the engine.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crossbeam_channel::{Receiver, Sender};

use super::Engine;
use super::waits::Wait;
use crate::AudioTime;
use crate::animation::{CharacterId, MarkerEvent, MarkerId, StateId};
use crate::audio::{Cue, EndReason, SourceId, Tempo};
use crate::tasks::{Clock, Signal, Trigger, signal};

pub(super) type Posted = Box<dyn FnOnce(&mut Engine) + Send>;

/// A handle on the engine for any thread and for coroutines. Clones share one queue.
///
/// Commands are applied on the game's thread in the order in which they were sent: at the start of
/// a step, and before and after coroutines are resumed. Sending allocates, and never blocks. Once
/// the engine has been dropped, commands do nothing and waits end with `None`.
///
/// ```
/// # use foley::{EngineConfig, Engine, audio::Sound};
/// # let (mut engine, _mixer) = Engine::offline(EngineConfig::default())?;
/// # let knock = Sound::from_samples(48_000, 1, &[0.5; 100])?;
/// let commands = engine.commands();
/// engine.spawn_coroutine(None, async move {
///     for _ in 0..3 {
///         let source = commands.play(&knock);
///         commands.ended(source).await;
///         commands.clock().sleep(0.2).await;
///     }
/// });
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Commands {
    queue: Sender<Posted>,
    clock: Clock,
}

impl Commands {
    pub(super) fn new(clock: Clock) -> (Self, Receiver<Posted>) {
        let (queue, posted) = crossbeam_channel::unbounded();
        (Self { queue, clock }, posted)
    }

    /// Runs a closure on the game's thread. Every other call of the engine's can be made this way.
    ///
    /// Nobody waits for it, so a panic in it goes to the caller of `update`: see [`Self::call`].
    pub fn post(&self, command: impl FnOnce(&mut Engine) + Send + 'static) {
        let _ = self.queue.send(Box::new(command));
    }

    /// Plays a cue. The id can be used in later commands at once.
    pub fn play(&self, cue: impl Into<Cue>) -> SourceId {
        let (source, cue) = (SourceId::unique(), cue.into());
        self.post(move |engine| engine.audio.play_as(source, cue));
        source
    }

    /// Stops a source.
    pub fn stop(&self, source: SourceId) {
        self.post(move |engine| engine.audio.stop(source));
    }

    /// Waits in game time: for seconds, the next step or the frame's end.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Runs a closure on the game's thread, and waits for what it returns.
    ///
    /// A panic in it is passed to whoever waits, so it ends that coroutine and not the frame.
    pub fn call<T, F>(&self, command: F) -> impl Future<Output = Option<T>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&mut Engine) -> T + Send + 'static,
    {
        let outcome = self.wait(|engine, trigger| {
            trigger.fire(catch_unwind(AssertUnwindSafe(|| command(engine))))
        });
        async move { Some(outcome.await?.unwrap_or_else(|panic| resume_unwind(panic))) }
    }

    /// Waits until something is true of the engine, asking once a frame. A panic in the condition
    /// is passed on as in [`Self::call`].
    pub fn until<F>(&self, mut condition: F) -> impl Future<Output = Option<()>> + Send + use<F>
    where
        F: FnMut(&Engine) -> bool + Send + 'static,
    {
        let commands = self.clone();
        async move {
            loop {
                let holds;
                (holds, condition) =
                    commands.call(move |engine| (condition(engine), condition)).await?;
                if holds {
                    return Some(());
                }
                commands.clock.next_step().await;
            }
        }
    }

    /// Waits for a source to end, and gives the reason. `None` if it had ended already.
    pub fn ended(
        &self,
        source: SourceId,
    ) -> impl Future<Output = Option<EndReason>> + Send + use<> {
        self.wait(move |engine, trigger| {
            if engine.audio.tag(source).is_some() {
                engine.waits.for_end(source, trigger);
            }
        })
    }

    /// Waits for a character to cross a marker. `None` if the character goes first.
    pub fn marker(
        &self,
        character: CharacterId,
        marker: MarkerId,
    ) -> impl Future<Output = Option<MarkerEvent>> + Send + use<> {
        self.wait(move |engine, trigger| {
            if engine.member("marker", character).is_some() {
                engine.waits.for_character(character, Wait::Marker(marker, trigger));
            }
        })
    }

    /// Waits for a character to be in a state. `None` if the character goes first.
    pub fn state(
        &self,
        character: CharacterId,
        state: StateId,
    ) -> impl Future<Output = Option<()>> + Send + use<> {
        self.wait(move |engine, trigger| {
            if engine.animation.animator(character).is_some_and(|animator| animator.is_in(state)) {
                trigger.fire(());
            } else if engine.member("state", character).is_some() {
                engine.waits.for_character(character, Wait::State(state, trigger));
            }
        })
    }

    /// Waits for the first frame by which a time has been heard.
    pub fn heard(&self, time: AudioTime) -> impl Future<Output = Option<()>> + Send + use<> {
        self.wait(move |engine, trigger| engine.waits.for_time(time, trigger))
    }

    /// Waits for the next beat to be heard, and gives its time.
    pub fn beat(&self, tempo: Tempo) -> impl Future<Output = Option<AudioTime>> + Send + use<> {
        let (commands, next) =
            (self.clone(), self.call(move |engine| tempo.next_beat(engine.audio.heard_time())));
        async move {
            let beat = next.await?;
            commands.heard(beat).await.map(|()| beat)
        }
    }

    fn wait<T: Send + 'static>(
        &self,
        start: impl FnOnce(&mut Engine, Trigger<T>) + Send + 'static,
    ) -> Signal<T> {
        let (trigger, signal) = signal();
        self.post(move |engine| start(engine, trigger));
        signal
    }
}

impl Engine {
    /// What is posted meanwhile waits for the next turn, so that no sender can hold up the frame.
    pub(super) fn apply_commands(&mut self) {
        for _ in 0..self.posted.len() {
            if let Ok(command) = self.posted.try_recv() {
                command(self);
            }
        }
    }
}
