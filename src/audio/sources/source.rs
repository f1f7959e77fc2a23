//! What is kept for each source.

use glam::Vec3;

use super::SourceId;
use super::cue::{Inaudible, Late};
use super::falloff::{Cone, Falloff};
use super::index::Place;
use crate::audio::mixer::playhead::{FRACTION_BITS, Playhead};
use crate::audio::mixer::protocol::{Slot, Timing};
use crate::audio::mixer::ramp::Ramp;
use crate::audio::sound::Content;
use crate::audio::sound::route::{ENDLESS, Route};

/// Whether a position is finite, and small enough that its square is too.
#[inline]
pub(crate) fn is_position(position: Vec3) -> bool {
    position.abs().cmplt(Vec3::splat(1e12)).all()
}

/// What moving and ranking a source need, in one cache line.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Emitter {
    pub falloff: Falloff,
    /// In metres.
    pub position: Vec3,
    /// The sound's own level, times the highest volume still to come, times occlusion.
    pub loudness: f32,
    pub place: Place,
    /// The last pass of the cull that ranked it.
    pub ranked_in: u32,
    /// The last cull that chose it for a real voice.
    pub chosen_in: u32,
    pub bus: u16,
    pub priority: u8,
    /// How often it has been moved while in the grid.
    pub moves: u8,
    pub placed: bool,
    /// It has a cone or a fade, so its audibility needs the [`Source`] too.
    pub intricate: bool,
    pub one_shot: bool,
}

/// What colours a source besides volume and distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shaping {
    pub pan: f32,
    pub spread: f32,
    pub occlusion: f32,
    pub air: f32,
    pub doppler: f32,
    pub cone: Option<Cone>,
    pub facing: Vec3,
    /// In the game's units.
    pub velocity: Option<Vec3>,
}

impl Default for Shaping {
    fn default() -> Self {
        Self {
            pan: 0.0,
            spread: 0.0,
            occlusion: 0.0,
            air: 0.0,
            doppler: 0.0,
            cone: None,
            facing: Vec3::NEG_Z,
            velocity: None,
        }
    }
}

impl Shaping {
    pub fn is_valid(&self) -> bool {
        (-1.0..=1.0).contains(&self.pan)
            && (0.0..=1.0).contains(&self.spread)
            && (0.0..=1.0).contains(&self.occlusion)
            && (0.0..=100.0).contains(&self.air)
            && (0.0..=10.0).contains(&self.doppler)
            && self.cone.is_none_or(|cone| cone.is_valid())
            && self.facing.is_normalized()
            && self.velocity.is_none_or(is_position)
    }

    /// The cone's gain toward a listener at this offset.
    #[inline(never)]
    pub fn cone_gain(&self, offset: Vec3) -> f32 {
        self.cone
            .zip(offset.try_normalize())
            .map_or(1.0, |(cone, toward)| cone.gain(self.facing.dot(toward)))
    }

    #[inline]
    pub fn occlusion_gain(&self) -> f32 {
        1.0 - 0.75 * self.occlusion
    }
}

/// The game's wishes for a route, which hold for whatever content the sound has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Looping {
    pub passes: i64,
    pub region: Option<(i64, i64)>,
    pub reverse: bool,
}

impl Looping {
    pub fn set_region(&mut self, frames: std::ops::Range<u64>) {
        let clamp = |frame: u64| frame.min(ENDLESS as u64) as i64;
        self.region = Some((clamp(frames.start), clamp(frames.end)));
    }

    /// A sound that is still loading has no end.
    pub fn route(&self, content: Option<&Content>) -> Route {
        let Some(content) = content.filter(|content| !content.is_live()) else {
            return Route::once(ENDLESS);
        };
        let region = self.region.map(|(start, end)| start..end).or(content.loop_region.clone());
        Route::new(content.frames, region.unwrap_or(0..content.frames), self.passes, self.reverse)
    }
}

/// What a real voice has yet to be told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Untold {
    pub volume: bool,
    pub step: bool,
    pub timing: bool,
    pub stop: bool,
    /// The voice plays the wrong frames, and must cross-fade into a new one.
    pub restart: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// The id that the game knows it by.
    pub id: SourceId,
    pub tag: u64,
    pub record: u32,
    /// The record that counts it against a limit.
    pub limited_by: Option<u32>,
    pub group: Option<u32>,
    pub voice: Option<Slot>,
    pub untold: Untold,

    pub looping: Looping,
    pub route: Route,
    /// The rate of the frames that the playhead counts.
    pub rate_hz: u32,
    pub timing: Timing,
    /// Changes with `timing`, so that a report of an older one is ignored.
    pub serial: u32,
    /// While this is set, the source's own time stands still at this frame.
    pub halted_at: Option<i64>,
    /// When it must next be looked at.
    pub timer: i64,
    /// How many loop events it has raised, if it raises them.
    pub loops_told: Option<i64>,
    /// How long before its start time it begins.
    pub lead_frames: i64,

    pub volume: Ramp,
    /// The volume that the emitter's loudness stands for.
    pub ranked_volume: f32,
    /// Falls to 0 where the source is to stop.
    pub stop: Ramp,
    pub pitch: f32,
    pub doppler_ratio: f32,
    pub shaping: Shaping,

    pub inaudible: Inaudible,
    pub late: Late,
    pub muted: bool,
    pub paused: bool,
    pub loading: bool,
    /// It follows a source whose end is not yet known.
    pub awaiting: bool,
    /// The game asked for its very start time, and no cull has seen it since.
    pub scheduled: bool,
    /// It waits where it is for a real voice.
    pub parked: bool,
    /// Whether it is on each of these lists.
    pub cued: bool,
    pub due: bool,
}

impl Source {
    /// The source's own time when the mixer's is `now`.
    #[inline]
    pub fn local(&self, now: i64) -> i64 {
        self.halted_at.unwrap_or(now)
    }

    pub fn is_pending(&self, now: i64) -> bool {
        self.timing.begin > self.local(now)
    }

    /// The unrolled frame that it has reached, or will start from.
    pub fn unrolled(&self, now: i64) -> i64 {
        let playhead = &self.timing.playhead;
        playhead.frame_at(self.local(now).max(playhead.anchor))
    }

    pub fn timing_mut(&mut self) -> &mut Timing {
        self.serial = self.serial.wrapping_add(1);
        &mut self.timing
    }

    /// Lets time run again, from where it stood.
    pub fn resume(&mut self, now: i64) {
        self.parked = false;
        if let Some(halted_at) = self.halted_at.take() {
            self.delay(now - halted_at);
        }
    }

    pub fn delay(&mut self, frames: i64) {
        self.timing_mut().delay(frames);
        self.volume.start += frames;
    }

    /// Moves the playhead, by way of its fixed-point position, and has any voice follow.
    pub fn jump(&mut self, now: i64, to: impl FnOnce(i128) -> i128) {
        let old = self.timing.playhead;
        let anchor = self.local(now).max(old.anchor);
        let position =
            to(old.motion(anchor).position).clamp(0, i128::from(ENDLESS) << FRACTION_BITS);
        self.timing_mut().playhead = Playhead::new(anchor, position, old.target());
        self.untold.restart = true;
        let wraps = self.route.wraps(self.unrolled(now));
        self.loops_told = self.loops_told.map(|_| wraps);
    }

    /// The frame at which it runs out by itself, if time runs and it has an end.
    pub fn natural_end(&self) -> Option<i64> {
        let length = self.route.len();
        (self.halted_at.is_none() && length < ENDLESS)
            .then(|| self.timing.playhead.reaches(length).max(self.timing.begin))
    }

    pub fn stop_frame(&self) -> Option<i64> {
        (self.stop.to == 0.0).then(|| self.stop.end())
    }
}
