//! Why a source is heard or not.

use super::Sources;
use super::cull::FLOOR;

/// Whether a source is heard and, if it is not, the first reason why. It is as of the last
/// update, apart from what the game has set since.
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
}

impl Sources {
    pub fn state(&self, index: usize, now: i64) -> SourceState {
        use SourceState::*;
        let (source, emitter) = (&self.all[index], &self.emitters[index]);
        let bus = &self.buses[usize::from(emitter.bus)];
        let listeners = || self.listeners.iter().flatten();
        let counts = &self.ranking.voices_on_bus;
        let is_full =
            |bus: usize| counts.get(bus).is_some_and(|&count| count >= self.buses[bus].voice_limit);
        match () {
            () if source.paused => Paused,
            () if bus.paused => BusPaused,
            () if source.muted => Muted,
            () if source.loading
                || source.voice.is_none() && self.group_is_loading(source.group) =>
            {
                Loading
            }
            () if source.awaiting || source.timing.playhead.anchor > source.local(now) => Scheduled,
            () if bus.gain == 0.0 => BusSilent,
            () if self.voices.is_fetching(source.voice) => Buffering,
            () if source.voice.is_some() => Real,
            () if emitter.placed && listeners().next().is_none() => NoListener,
            () if emitter.placed
                && listeners()
                    .all(|it| it.position.distance(emitter.position) >= emitter.falloff.far) =>
            {
                OutOfEarshot
            }
            () if self.audibility(index, now) < FLOOR => TooQuiet,
            () if source.cued => Starting,
            () if self.rank(index, now, false).is_some_and(|rank| rank < self.ranking.cutoff) => {
                OverVirtualCap
            }
            () if self.buses_above(index).any(is_full) => OverBusLimit,
            () => Virtual,
        }
    }
}
