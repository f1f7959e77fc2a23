//! What rooms and geometry do to one sound for one listener.

use glam::Vec3;

use super::material::BANDS_HZ;

/// A voice's filter closes no further than this.
const DULLEST_HZ: f32 = 250.0;

/// All of it is a change to what a straight line would give. So it stays nearly right while the two
/// move, and is exact for a sound in plain view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Heard {
    /// Added to the unit vector toward the source, in the world's axes.
    pub turn: Vec3,
    pub gain: f32,
    /// One over the cutoff of two one-pole filters, in hertz.
    pub dullness: f32,
    pub detour_m: f32,
    /// The gain through the rooms alone, which is what a reverb is heard by.
    pub unblocked: f32,
    /// How much of the listener's view the doorway fills. 1 in the same room.
    pub doorway: f32,
}

impl Heard {
    pub const PLAIN: Self = Self {
        turn: Vec3::ZERO,
        gain: 1.0,
        dullness: 0.0,
        detour_m: 0.0,
        unblocked: 1.0,
        doorway: 1.0,
    };

    /// The gain of about the middle of the sound, for ranking it.
    #[inline]
    pub fn loudness(&self) -> f32 {
        self.gain / (1.0 + (500.0 * self.dullness).powi(2))
    }

    /// Goes a share of the way to another. Returns whether it has yet to get there.
    #[inline]
    pub fn approach(&mut self, aim: &Self, share: f32) -> bool {
        let is_near = self.turn.distance_squared(aim.turn) < 1e-6
            && (self.gain - aim.gain).abs() < 1e-3 * aim.gain + 1e-6
            && (self.dullness - aim.dullness).abs() < 2e-6;
        let step = |own: f32, aim: f32| own + (aim - own) * share;
        *self = match is_near {
            true => *aim,
            false => Self {
                turn: self.turn.lerp(aim.turn, share),
                gain: step(self.gain, aim.gain),
                dullness: step(self.dullness, aim.dullness),
                detour_m: step(self.detour_m, aim.detour_m),
                ..*aim
            },
        };
        !is_near
    }
}

/// The gain and the dullness that come nearest to a gain for each band.
pub(crate) fn fit(gains: Vec3) -> (f32, f32) {
    let gain = gains.max_element();
    let squared =
        |band: usize| (gain / gains[band].max(1e-9) - 1.0).max(0.0) / BANDS_HZ[band].powi(2);
    (gain, squared(1).midpoint(squared(2)).sqrt().min(DULLEST_HZ.recip()))
}
