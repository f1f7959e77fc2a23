//! How long a change takes, and its shape.

use std::time::Duration;

use crate::Seconds;

/// The length and shape of a change. A bare length, such as `0.5`, converts to a linear fade.
///
/// A sound's fade runs on its bus's clock, and lasts from 6 ms, which avoids a click, to about three
/// hours. A character's runs on its own time.
///
/// ```
/// use foley::{Easing, Fade};
///
/// let plain = Fade::from(0.5);
/// let gentle = Fade::new(2.0, Easing::InOut);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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

/// The shape of a change over time: of a fade, a glide or a clip's playback.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Easing {
    /// At an even rate: `t`.
    #[default]
    Linear,
    /// Starts slowly: `t²`.
    In,
    /// Ends slowly: `1 - (1 - t)²`.
    Out,
    /// Starts and ends slowly: `3t² - 2t³`.
    InOut,
}

impl Easing {
    /// The share of the change made after the share `t` of its time. Both run from 0 to 1.
    #[inline]
    pub fn apply(self, t: f32) -> f32 {
        let t = t.clamp(0.0, 1.0);
        match self {
            Self::Linear => t,
            Self::In => t * t,
            Self::Out => t * (2.0 - t),
            Self::InOut => t * t * (3.0 - 2.0 * t),
        }
    }
}
