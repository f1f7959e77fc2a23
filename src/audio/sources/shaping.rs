//! The settings that a cue hands to its source whole.

use glam::Vec3;

use super::emitter::is_position;
use super::falloff::Cone;
use crate::audio::sound::Content;
use crate::audio::sound::route::{ENDLESS, Route};

/// A low-pass filter at this frequency or above is off.
pub(crate) const OPEN_HZ: f32 = 20_000.0;

/// What colours a source besides volume and distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shaping {
    /// A part's own gain.
    pub trim: f32,
    pub pan: f32,
    pub spread: f32,
    pub occlusion: f32,
    pub radius_m: f32,
    /// It is this room's tone.
    pub fills: Option<u32>,
    pub air: f32,
    pub doppler: f32,
    pub low_pass_hz: f32,
    pub high_pass_hz: f32,
    pub cone: Option<Cone>,
    pub facing: Vec3,
    /// In the game's units.
    pub velocity: Option<Vec3>,
}

impl Default for Shaping {
    fn default() -> Self {
        Self {
            trim: 1.0,
            pan: 0.0,
            spread: 0.0,
            occlusion: 0.0,
            radius_m: 0.0,
            fills: None,
            air: 0.0,
            doppler: 0.0,
            low_pass_hz: OPEN_HZ,
            high_pass_hz: 0.0,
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
            && (0.0..=1_000.0).contains(&self.radius_m)
            && (0.0..=100.0).contains(&self.air)
            && (0.0..=10.0).contains(&self.doppler)
            && self.low_pass_hz >= 10.0
            && (0.0..=OPEN_HZ).contains(&self.high_pass_hz)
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
    pub fn gain(&self) -> f32 {
        self.trim * self.occlusion_gain()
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
