//! What the game can ask of a source.

use super::cull::Cap;
use super::scene::FLOOR;
use super::scheduler::List;
use super::{Moment, Sources};
use crate::audio::cadence::Tick;

/// Whether a source is heard and, if it is not, the first reason why. It is as of the last
/// update, apart from what the game has set since.
///
/// ```
/// use foley::audio::{Cue, Falloff, Sound, SourceState};
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let fountain = Cue::new(&Sound::load("assets/sounds/fountain.wav")?).looping();
/// let far = audio.play(fountain.falloff(Falloff::linear(1.0, 20.0)).at([90.0, 0.0, 0.0]));
/// audio.set_listener(0, foley::Transform::IDENTITY);
/// audio.update(1.0 / 60.0);
/// assert_eq!(audio.state(far), Some(SourceState::OutOfEarshot));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SourceState {
    /// It has a real voice.
    Real,
    /// It is a virtual voice: the real ones are all more important.
    Virtual,
    /// It is a virtual voice, because a bus that it plays through is at its voice limit.
    OverBusLimit,
    /// It is a loop in earshot, but all the virtual voices are more important.
    OverVirtualCap,
    /// It has a voice, and its stream is being fetched.
    Buffering,
    /// It was played or resumed since the last update.
    Starting,
    /// Its sound, or another in its group, is still loading.
    Loading,
    /// Its start time has not come, or the source that it follows has not ended.
    Scheduled,
    /// It is paused.
    Paused,
    /// A bus that it plays through is paused.
    BusPaused,
    /// It is muted.
    Muted,
    /// Its bus is muted or turned right down, or another bus is soloed.
    BusSilent,
    /// It is placed, and there is no listener.
    NoListener,
    /// It is past the far end of its falloff.
    OutOfEarshot,
    /// All its gains together leave it below -100 dB.
    TooQuiet,
    /// It is a virtual voice, because more important sources fill one of its
    /// [limits](super::Limit).
    OverLimit,
    /// [Rooms or geometry](crate::audio::rooms) leave it below -100 dB.
    /// [`Audio::paths`](crate::audio::Audio::paths) says which.
    Hidden,
}

impl Sources {
    pub fn state(&self, index: usize, now: i64) -> SourceState {
        use SourceState::*;
        let scene = &self.scene;
        let (source, emitter) = (&scene.sources[index], &scene.emitters[index]);
        let bus = &scene.buses[usize::from(emitter.bus)];
        let listeners = || scene.listeners.iter().flatten();
        let of_parts = source.leads().then(|| self.state_of_parts(index, now)).flatten();
        match () {
            () if source.paused => Paused,
            () if bus.clock.is_paused() => BusPaused,
            () if source.muted => Muted,
            () if source.loading || source.voice.is_none() && scene.group_is_loading(index) => {
                Loading
            }
            () if scene.is_pending(index, now) => Scheduled,
            () if bus.gain == 0.0 => BusSilent,
            () if of_parts.is_some() => of_parts.unwrap_or(Real),
            () if self.voices.is_fetching(source.voice) => Buffering,
            () if source.voice.is_some() => Real,
            () if emitter.placed && listeners().next().is_none() => NoListener,
            () if emitter.placed
                && listeners()
                    .all(|it| it.position.distance(emitter.position) >= emitter.falloff.far) =>
            {
                OutOfEarshot
            }
            () if scene.audibility(index, now) < FLOOR => match scene.hearing.passes.get(index) {
                Some(&pass) if pass == 0.0 || scene.audibility(index, now) >= FLOOR * pass => {
                    Hidden
                }
                _ => TooQuiet,
            },
            () if self.scheduler.is_on(List::Cued, index) => Starting,
            () if source.leads() => Scheduled,
            () => match self.culler.cap_on(scene, index, now) {
                Cap::Virtual => OverVirtualCap,
                Cap::Bus => OverBusLimit,
                Cap::Limit => OverLimit,
                Cap::Real => Virtual,
            },
        }
    }

    /// The state of whichever of a leader's parts is nearest to being heard, of those that have begun.
    fn state_of_parts(&self, leader: usize, now: i64) -> Option<SourceState> {
        let parts = self.scene.members(self.scene.parts_of(leader));
        let states = parts.map(|part| self.state(part, now));
        states.filter(|&state| state != SourceState::Scheduled).min_by_key(|&state| state as u8)
    }

    /// A source's RMS level at a frame, times its volume. A leader's is that of all its parts.
    pub fn loudness(&self, index: usize, frame: i64, tick: Tick) -> f32 {
        let own =
            |index: usize| self.scene.sources[index].loudness(&self.moment(index, frame, tick));
        match self.scene.sources[index].leads() {
            true => self.scene.members(self.scene.parts_of(index)).map(own).fold(0.0, f32::hypot),
            false => own(index),
        }
    }

    /// Whether a source waits for its start time or its turn, and none of it has been mixed.
    pub fn is_pending(&self, index: usize, now: i64) -> bool {
        let (source, time) = (&self.scene.sources[index], self.scene.clock(index).at(now));
        // One that is held at its start was played to begin at once.
        source.timeline.is_pending(time - 1)
    }

    /// A source's view of the world at another frame than the tick's.
    pub fn moment(&self, index: usize, frame: i64, tick: Tick) -> Moment<'_> {
        let (clock, content) = (self.scene.clock(index), self.scene.content(index));
        Moment { tick, clock, time: clock.at(frame), content: content.map(|content| &**content) }
    }

    /// The frame at which a source will end. One that is about to start is timed from now.
    pub fn end_frame(&self, index: usize, now: i64) -> Option<i64> {
        let (mut source, clock) = (self.scene.sources[index].clone(), self.scene.clock(index));
        source.span = source.span.map(|_| self.span_of(index));
        if source.waiting && !source.paused && !source.loading {
            source.timeline.resume(clock.at(now));
        }
        source.end(clock).filter(|_| !clock.is_paused()).map(|end| clock.reaches(end))
    }
}
