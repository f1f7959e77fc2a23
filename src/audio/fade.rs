//! How long a change takes, and its shape.

use std::time::Duration;

use crate::{Easing, Seconds};

/// The length and shape of a change. A bare length, such as `0.5`, converts to a linear fade.
///
/// Fades run on audio time, and last from 6 ms, which avoids a click, to about three hours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fade {
    pub(crate) duration: Seconds,
    pub(crate) easing: Easing,
}

impl Fade {
    /// A fade with a shape.
    pub fn new(duration: impl Into<Seconds>, easing: Easing) -> Self {
        Self { duration: duration.into(), easing }
    }

    pub(crate) fn is_valid(self) -> bool {
        self.duration >= Seconds::ZERO
    }
}

macro_rules! linear_from {
    ($($length:ty),*) => {$(
        impl From<$length> for Fade {
            fn from(duration: $length) -> Self {
                Self::new(duration, Easing::Linear)
            }
        }
    )*};
}
linear_from!(f32, f64, Duration, Seconds);

/// Whether a gain is one that setters take: 0 to 1,000, which is +60 dB.
pub(crate) fn is_gain(gain: f32) -> bool {
    (0.0..=1_000.0).contains(&gain)
}

/// Whether a playback speed is one that setters take.
pub(crate) fn is_speed(ratio: f32) -> bool {
    (1.0 / 1_024.0..=1_024.0).contains(&ratio)
}

/// The gain for a level in decibels: 0 gives 1, and -6 about a half.
pub fn gain_from_db(decibels: f32) -> f32 {
    10_f32.powf(decibels / 20.0)
}
