//! Sounds whose channels are not speakers, but a whole sphere.

use std::f32::consts::SQRT_2;

use glam::Vec3;

/// How the four channels of a first-order ambisonic sound are ordered and scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ambisonics {
    /// W, Y, Z, X, all at one scale: ACN order and SN3D. Most tools now write this.
    AmbiX,
    /// W, X, Y, Z, with W 3 dB down: Furse-Malham, or B-format.
    FuMa,
}

/// What one channel holds of a sound from each direction: `all_round + axis · direction`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pattern {
    pub all_round: f32,
    /// With -Z ahead and +Y up.
    pub axis: Vec3,
}

impl Ambisonics {
    pub(crate) fn pattern(self, channel: usize) -> Pattern {
        let (ahead, left, up) = (Vec3::NEG_Z, Vec3::NEG_X, Vec3::Y);
        let (all_round, axes) = match self {
            Self::AmbiX => (1.0, [left, up, ahead]),
            Self::FuMa => (SQRT_2, [ahead, left, up]),
        };
        match channel {
            0 => Pattern { all_round, axis: Vec3::ZERO },
            _ => Pattern { all_round: 0.0, axis: axes[channel - 1] },
        }
    }
}
