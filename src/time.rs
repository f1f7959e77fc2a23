//! Time as whole ticks, so that sums never drift.

use std::fmt;
use std::ops::{Add, AddAssign, Neg, Sub, SubAssign};
use std::time::Duration;

/// Common sample rates and frame rates all divide this.
pub(crate) const TICKS_PER_SECOND: i64 = 705_600_000;

/// A step counts as a year at most, so that no one step can use up a clock.
#[cfg(any(feature = "audio", feature = "animation"))]
pub(crate) const LONGEST_STEP: Seconds = Seconds::from_millis(366 * 24 * 3_600_000);

/// A signed length of time, held exactly in ticks of 1/705,600,000 s.
///
/// Calls take `impl Into<Seconds>`, so `0.5`, an `f32` and a [`Duration`] all fit. Arithmetic
/// saturates at about 400 years. A NaN or an infinity becomes a value that every call rejects.
///
/// ```
/// use foley::Seconds;
///
/// assert_eq!(Seconds::from(0.5).to_frames(48_000), 24_000);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seconds(i64);

impl Seconds {
    /// No time.
    pub const ZERO: Self = Self(0);
    const INVALID: Self = Self(i64::MIN);

    /// The length of `frames` sample frames at `rate_hz`.
    pub fn from_frames(frames: i64, rate_hz: u32) -> Self {
        if rate_hz == 0 {
            return Self::INVALID;
        }
        Self(scale(frames, TICKS_PER_SECOND, rate_hz.into()))
    }

    /// The nearest whole number of sample frames at `rate_hz`.
    pub fn to_frames(self, rate_hz: u32) -> i64 {
        scale(self.0, rate_hz.into(), TICKS_PER_SECOND)
    }

    /// The length as a number of seconds.
    pub fn as_f64(self) -> f64 {
        self.0 as f64 / TICKS_PER_SECOND as f64
    }

    /// The length as a number of seconds, in single precision.
    pub fn as_f32(self) -> f32 {
        self.as_f64() as f32
    }

    pub(crate) const fn from_ticks(ticks: i64) -> Self {
        Self(ticks)
    }

    pub(crate) const fn from_millis(millis: i64) -> Self {
        Self(millis * (TICKS_PER_SECOND / 1000))
    }

    pub(crate) const fn ticks(self) -> i64 {
        self.0
    }

    /// False for what came from a NaN or an infinity. Those are also negative.
    pub(crate) fn is_finite(self) -> bool {
        self != Self::INVALID
    }
}

/// `value * numerator / denominator`, rounded to nearest and saturated.
fn scale(value: i64, numerator: i64, denominator: i64) -> i64 {
    let scaled = i128::from(value) * i128::from(numerator) + i128::from(denominator / 2);
    scaled.div_euclid(denominator.into()).clamp(-i128::from(i64::MAX), i64::MAX.into()) as i64
}

impl From<f64> for Seconds {
    fn from(seconds: f64) -> Self {
        match seconds.is_finite() {
            true => Self(((seconds * TICKS_PER_SECOND as f64).round() as i64).max(-i64::MAX)),
            false => Self::INVALID,
        }
    }
}

impl From<f32> for Seconds {
    fn from(seconds: f32) -> Self {
        let nearest = Self::from(f64::from(seconds));
        // `1.0 / 60.0` means a sixtieth: take a round tick count if it is the same `f32`.
        [19_600, 100]
            .into_iter()
            .map(|unit| {
                Self(nearest.0.saturating_add(unit / 2).div_euclid(unit).saturating_mul(unit))
            })
            .find(|round| round.as_f32() == seconds)
            .unwrap_or(nearest)
    }
}

impl From<Duration> for Seconds {
    fn from(duration: Duration) -> Self {
        Self::from(duration.as_secs_f64())
    }
}

impl fmt::Debug for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s", self.as_f64())
    }
}

impl Neg for Seconds {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

/// Adding to and taking from a type that wraps ticks. An invalid operand stays invalid.
macro_rules! offset_by_seconds {
    ($name:ident) => {
        impl Add<Seconds> for $name {
            type Output = Self;
            fn add(self, offset: Seconds) -> Self {
                match self.0 == i64::MIN || offset.0 == i64::MIN {
                    true => Self(i64::MIN),
                    false => Self(self.0.saturating_add(offset.0).max(-i64::MAX)),
                }
            }
        }

        impl Sub<Seconds> for $name {
            type Output = Self;
            fn sub(self, offset: Seconds) -> Self {
                self.add(-offset)
            }
        }

        impl AddAssign<Seconds> for $name {
            fn add_assign(&mut self, offset: Seconds) {
                *self = *self + offset;
            }
        }

        impl SubAssign<Seconds> for $name {
            fn sub_assign(&mut self, offset: Seconds) {
                *self = *self - offset;
            }
        }
    };
}
offset_by_seconds!(Seconds);

macro_rules! instant {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(i64);

        impl $name {
            /// When the clock started.
            pub const ZERO: Self = Self(0);

            /// The moment `elapsed` after the clock started.
            pub fn at(elapsed: impl Into<Seconds>) -> Self {
                Self(elapsed.into().0)
            }

            /// How long after the clock started this is.
            pub fn elapsed(self) -> Seconds {
                Seconds(self.0)
            }
        }

        impl Sub for $name {
            type Output = Seconds;
            fn sub(self, earlier: Self) -> Seconds {
                self.elapsed() - earlier.elapsed()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({:?})", stringify!($name), self.elapsed())
            }
        }

        offset_by_seconds!($name);
    };
}

instant! {
    /// A moment on the game's clock, which advances only by the `dt` it is given.
    GameTime
}

instant! {
    /// A moment on the mixer's clock, which runs on through a hitch, a pause or a lost device.
    AudioTime
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_frame_times_sum_to_exactly_one_second() {
        for rate in [24, 25, 30, 50, 60, 90, 120, 144, 240] {
            let dt = Seconds::from(1.0 / rate as f32);
            assert_eq!(dt.ticks() * rate, TICKS_PER_SECOND, "{rate} Hz");
        }
    }

    #[test]
    fn frames_survive_the_round_trip_at_any_rate() {
        for rate in [8_000, 11_025, 44_100, 47_999, 48_000, 192_000] {
            for frames in [-7, 0, 1, 1_001, 86_400 * 192_000] {
                assert_eq!(Seconds::from_frames(frames, rate).to_frames(rate), frames);
            }
        }
    }

    #[test]
    fn nan_and_infinity_stay_invalid_through_arithmetic() {
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let bad = Seconds::from(bad);
            assert!(bad < Seconds::ZERO && !bad.is_finite());
            assert!(!(AudioTime::at(1.0) - bad).elapsed().is_finite());
        }
        assert!(Seconds::from(-1e30).is_finite());
    }
}
