//! The engine and its halves, behind a gate that lets one call in at a time.

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use foley::animation::{Animation, AnimationEvent, Deformed, JointMotion, Playing, RagdollJoint};
use foley::audio::{Audio, AudioEvent};
use foley::tasks::Jobs;
use foley::{Engine, EngineEvent, Parts, Rejections};

use crate::arguments::need;
use crate::log::{call, warn_of_last_failure};
use crate::result::{FoleyResult, Outcome, failure, unchanged};
use crate::space::Space;

/// Sound, motion and one hierarchy, on one clock.
pub struct FoleyEngine {
    pub(crate) owner: Arc<Owner>,
    pub(crate) audio: FoleyAudio,
    pub(crate) animation: FoleyAnimation,
}

/// Sources, buses and the audio clock: alone, or as half of an engine.
pub struct FoleyAudio(pub(crate) Arc<Owner>);

/// Every character of a game: alone, or as half of an engine.
pub struct FoleyAnimation(pub(crate) Arc<Owner>);

const FREE: u8 = 0;
const BUSY: u8 = 1;
/// An engine is presenting, and has lent its halves to a callback.
const LENT: u8 = 2;
const BROKEN: u8 = 3;

/// Turns a second thread, or a callback that calls back in, into an error.
#[derive(Default)]
pub(crate) struct Gate(AtomicU8);

/// The right to what is behind a gate.
pub(crate) struct Pass<'a> {
    gate: &'a Gate,
    found: u8,
}

impl Gate {
    #[inline]
    pub fn enter(&self) -> Outcome<Pass<'_>> {
        self.enter_from(FREE)
    }

    #[inline]
    fn enter_from(&self, state: u8) -> Outcome<Pass<'_>> {
        match self.0.compare_exchange(state, BUSY, Acquire, Relaxed) {
            Ok(found) => Ok(Pass { gate: self, found }),
            Err(BROKEN) => Err(failure!(Panicked, "an earlier call on this owner panicked")),
            Err(_) => Err(failure!(Busy, "the owner is in the middle of another call")),
        }
    }

    /// Shuts the gate for good, so that what is behind it can be dropped.
    pub fn close(&self) -> Outcome {
        match self.0.load(Acquire) {
            BROKEN => Ok(()),
            _ => self.enter().map(std::mem::forget),
        }
    }
}

impl Drop for Pass<'_> {
    #[inline]
    fn drop(&mut self) {
        self.gate.0.store(if std::thread::panicking() { BROKEN } else { self.found }, Release);
    }
}

pub(crate) enum Whole {
    Engine(Box<Engine>),
    Audio(Box<Audio>),
    Animation(Box<Animation>),
}

/// Kept between calls, so that a warm frame does not allocate.
#[derive(Default)]
pub(crate) struct Buffers {
    pub events: Vec<EngineEvent>,
    /// How many of those the host has taken.
    pub taken: usize,
    pub audio_events: Vec<AudioEvent>,
    pub animation_events: Vec<AnimationEvent>,
    /// The text of the events that were last drained.
    pub text: Vec<u8>,
    pub playing: Vec<Playing>,
    pub deformed: Deformed,
    pub motions: Vec<JointMotion>,
    pub ragdoll: Vec<RagdollJoint>,
}

/// What a call has besides the thing that it acts on.
pub(crate) struct Context<'a> {
    pub space: &'a Space,
    pub jobs: &'a Jobs,
    pub buffers: &'a mut Buffers,
    is_engine: bool,
    logs_rejections: bool,
}

impl Context<'_> {
    /// Refuses a call that an engine makes for its halves.
    pub fn alone(&self) -> Outcome {
        match self.is_engine {
            true => Err(failure!(InvalidArgument, "this is half of an engine: call the engine")),
            false => Ok(()),
        }
    }

    /// For a call that does much and goes on past mistakes, as a frame does: they are only logged.
    pub fn logs_rejections(&mut self) {
        self.logs_rejections = true;
    }
}

pub(crate) struct Owner {
    pub gate: Gate,
    pub is_engine: bool,
    space: Space,
    whole: UnsafeCell<Whole>,
    lent: UnsafeCell<(*mut Audio, *mut Animation)>,
    buffers: UnsafeCell<Buffers>,
    jobs: Jobs,
}

// SAFETY: the cells are reached only with a `Pass`, and what they hold or point to is `Send`.
unsafe impl Send for Owner {}
// SAFETY: as above.
unsafe impl Sync for Owner {}

/// What counts the calls that it rejects.
trait Tallied {
    type Tallies: AsRef<[Rejections]>;
    fn tallies(&self) -> Self::Tallies;
}

impl Tallied for Audio {
    type Tallies = [Rejections; 1];
    fn tallies(&self) -> Self::Tallies {
        [*self.rejections()]
    }
}

impl Tallied for Animation {
    type Tallies = [Rejections; 1];
    fn tallies(&self) -> Self::Tallies {
        [*self.rejections()]
    }
}

impl Tallied for Engine {
    type Tallies = [Rejections; 4];
    fn tallies(&self) -> Self::Tallies {
        let (audio, animation) = (self.audio().rejections(), self.animation().rejections());
        [*self.rejections(), *self.transforms().rejections(), *audio, *animation]
    }
}

fn all_unchanged(before: &[Rejections], after: &[Rejections]) -> Outcome {
    before.iter().zip(after).try_for_each(|(before, after)| unchanged(before, after))
}

impl Owner {
    pub fn new(whole: Whole, space: Space, is_inline: bool) -> Arc<Self> {
        let jobs = match &whole {
            Whole::Engine(engine) => engine.jobs().clone(),
            _ => Jobs::new(1),
        };
        jobs.set_inline(is_inline);
        Arc::new(Self {
            gate: Gate::default(),
            is_engine: matches!(whole, Whole::Engine(_)),
            space,
            whole: whole.into(),
            lent: Default::default(),
            buffers: Default::default(),
            jobs,
        })
    }

    #[inline]
    fn enter_half(&self) -> Outcome<Pass<'_>> {
        self.gate.enter_from(if self.gate.0.load(Relaxed) == LENT { LENT } else { FREE })
    }

    /// Runs the work, and turns what it has had rejected into a failure.
    #[inline]
    fn run<T: Tallied>(
        &self,
        _pass: &mut Pass<'_>,
        it: &mut T,
        work: &mut dyn FnMut(&mut T, &mut Context<'_>) -> Outcome,
    ) -> Outcome {
        // SAFETY: the pass keeps other calls out.
        let buffers = unsafe { &mut *self.buffers.get() };
        let (space, jobs, is_engine) = (&self.space, &self.jobs, self.is_engine);
        let mut context = Context { space, jobs, buffers, is_engine, logs_rejections: false };
        let before = it.tallies();
        work(it, &mut context)?;
        match all_unchanged(before.as_ref(), it.tallies().as_ref()) {
            Err(_) if context.logs_rejections => warn_of_last_failure(),
            outcome => return outcome,
        }
        Ok(())
    }

    /// Presents an engine, and lets calls on its halves in while `adjust` runs.
    pub fn present_with(&self, ahead: foley::Seconds, adjust: impl FnOnce()) -> Outcome {
        let _pass = self.gate.enter()?;
        // SAFETY: the pass keeps other calls out, and those let in below do not look at the whole.
        let Whole::Engine(engine) = (unsafe { &mut *self.whole.get() }) else { unreachable!() };
        engine.present_with(ahead, |Parts { audio, animation, .. }| {
            // SAFETY: the pass keeps other calls out.
            unsafe { *self.lent.get() = (audio, animation) };
            self.gate.0.store(LENT, Release);
            adjust();
            // A call from a thread that the callback has not waited for must end first.
            while let Err(state) = self.gate.0.compare_exchange(LENT, BUSY, Acquire, Relaxed) {
                assert_ne!(state, BROKEN, "a call inside the callback panicked");
                std::thread::yield_now();
            }
        });
        Ok(())
    }
}

type Work<'a, T> = &'a mut dyn FnMut(&mut T, &mut Context<'_>) -> Outcome;

fn engine_call(engine: Option<&FoleyEngine>, work: Work<'_, Engine>) -> FoleyResult {
    call(|| {
        let owner = &need(engine)?.owner;
        let mut pass = owner.gate.enter()?;
        // SAFETY: the pass keeps other calls out.
        let Whole::Engine(engine) = (unsafe { &mut *owner.whole.get() }) else { unreachable!() };
        owner.run(&mut pass, &mut **engine, work)
    })
}

fn audio_call(audio: Option<&FoleyAudio>, work: Work<'_, Audio>) -> FoleyResult {
    call(|| {
        let owner = &need(audio)?.0;
        let mut pass = owner.enter_half()?;
        // SAFETY: the pass keeps other calls out, and what was lent is good while the gate says so.
        let audio = unsafe {
            match pass.found {
                LENT => &mut *(*owner.lent.get()).0,
                _ => match &mut *owner.whole.get() {
                    Whole::Engine(engine) => engine.audio_mut(),
                    Whole::Audio(audio) => audio,
                    Whole::Animation(_) => {
                        return Err(failure!(InvalidArgument, "not a FoleyAudio"));
                    }
                },
            }
        };
        owner.run(&mut pass, audio, work)
    })
}

fn animation_call(animation: Option<&FoleyAnimation>, work: Work<'_, Animation>) -> FoleyResult {
    call(|| {
        let owner = &need(animation)?.0;
        let mut pass = owner.enter_half()?;
        // SAFETY: the pass keeps other calls out, and what was lent is good while the gate says so.
        let animation = unsafe {
            match pass.found {
                LENT => &mut *(*owner.lent.get()).1,
                _ => match &mut *owner.whole.get() {
                    Whole::Engine(engine) => engine.animation_mut(),
                    Whole::Animation(animation) => animation,
                    Whole::Audio(_) => {
                        return Err(failure!(InvalidArgument, "not a FoleyAnimation"));
                    }
                },
            }
        };
        owner.run(&mut pass, animation, work)
    })
}

/// The ways in. Only these thin parts are generic, which keeps the library small.
macro_rules! ways_in {
    ($($name:ident, $plain:ident: $handle:ty => $it:ty, by $call:ident;)*) => {$(
        /// Runs a call's work on an owner.
        #[inline]
        pub(crate) fn $name(
            handle: Option<&$handle>,
            work: impl FnOnce(&mut $it, &mut Context<'_>) -> Outcome,
        ) -> FoleyResult {
            let mut work = Some(work);
            $call(handle, &mut |it, context| work.take().map_or(Ok(()), |work| work(it, context)))
        }

        /// The same for a setter, which fails only by being rejected.
        #[inline]
        pub(crate) fn $plain(handle: Option<&$handle>, set: impl FnOnce(&mut $it)) -> FoleyResult {
            $name(handle, |it, _| {
                set(it);
                Ok(())
            })
        }
    )*};
}

ways_in! {
    with_engine, set_engine: FoleyEngine => Engine, by engine_call;
    with_audio, set_audio: FoleyAudio => Audio, by audio_call;
    with_animation, set_animation: FoleyAnimation => Animation, by animation_call;
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::mem::MaybeUninit;

    use super::*;
    use crate::result::foley_last_error;

    #[test]
    fn a_panic_becomes_a_code_and_its_owner_can_only_be_destroyed() {
        let space = Space::new([MaybeUninit::zeroed(); 3], 0.0).unwrap();
        let it = FoleyAnimation(Owner::new(Whole::Animation(Box::default()), space, true));
        assert_eq!(set_animation(Some(&it), |_| ()), FoleyResult::Ok);
        assert_eq!(set_animation(Some(&it), |_| panic!("planted")), FoleyResult::Panicked);
        // SAFETY: the message is never null, and ends with a NUL.
        assert_eq!(unsafe { CStr::from_ptr(foley_last_error()) }, c"foley panicked: planted");
        assert_eq!(set_animation(Some(&it), |_| ()), FoleyResult::Panicked);
        assert!(it.0.gate.close().is_ok());
    }
}
