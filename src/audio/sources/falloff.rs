//! How a placed sound fades with distance and direction.

use std::sync::Arc;

use crate::audio::units::is_gain;

/// The share of a curve's span over which it is brought down to silence.
const EDGE: f32 = 0.1;

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Inverse,
    Linear,
    Exponential(f32),
    Custom(Arc<Vec<[f32; 2]>>),
}

/// How a placed sound fades with distance, in metres whatever the game's units.
///
/// Every curve is silent from its far end on. That is the source's earshot, and outside it the
/// source costs nothing. The default is `Falloff::inverse(1.0, 100.0)`.
///
/// ```
/// use foley::audio::Falloff;
///
/// let falloff = Falloff::linear(2.0, 12.0);
/// assert_eq!(falloff.gain_at(1.0), 1.0);
/// assert!((falloff.gain_at(7.0) - 0.5).abs() < 1e-6);
/// assert_eq!(falloff.gain_at(20.0), 0.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Falloff {
    near: f32,
    pub(crate) far: f32,
    shape: Shape,
}

/// Two curves that lie above a falloff, and that can be tested with no root or division.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    /// The gain is at most `over_distance / distance`.
    pub over_distance: f32,
    /// The gain is at most `slope * (far - distance)`.
    pub slope: f32,
}

impl Default for Falloff {
    fn default() -> Self {
        Self::inverse(1.0, 100.0)
    }
}

impl Falloff {
    /// As in open air: full within `near_m`, then `near_m / distance`. Over the last tenth of the
    /// way to `far_m` it fades to silence.
    pub fn inverse(near_m: f32, far_m: f32) -> Self {
        Self { near: near_m, far: far_m, shape: Shape::Inverse }
    }

    /// Full within `near_m`, then a straight line to silence at `far_m`.
    pub fn linear(near_m: f32, far_m: f32) -> Self {
        Self { near: near_m, far: far_m, shape: Shape::Linear }
    }

    /// Like [`inverse`](Self::inverse), with `near_m / distance` raised to `rolloff`, 0 to 100.
    pub fn exponential(near_m: f32, far_m: f32, rolloff: f32) -> Self {
        Self { near: near_m, far: far_m, shape: Shape::Exponential(rolloff) }
    }

    /// Straight lines through points of `[metres, gain]`. Distances must rise, and the last gain
    /// must be 0.
    pub fn custom(points: &[[f32; 2]]) -> Self {
        let distance = |point: Option<&[f32; 2]>| point.map_or(0.0, |point| point[0]);
        let shape = Shape::Custom(Arc::new(points.to_vec()));
        Self { near: distance(points.first()), far: distance(points.last()), shape }
    }

    /// The gain at a distance.
    #[inline(always)]
    pub fn gain_at(&self, metres: f32) -> f32 {
        if metres >= self.far {
            return 0.0;
        }
        let (metres, span) = (metres.max(self.near), self.far - self.near);
        let edge = |gain: f32| match self.far - metres {
            left if left < EDGE * span => gain * left / (EDGE * span),
            _ => gain,
        };
        match &self.shape {
            Shape::Inverse => edge(self.near / metres),
            Shape::Linear => (self.far - metres) / span,
            Shape::Exponential(rolloff) => edge((self.near / metres).powf(*rolloff)),
            Shape::Custom(points) => between(points, metres),
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let spans = self.near >= 0.0 && self.far - self.near >= 1e-6 && self.far <= 1e9;
        spans
            && match &self.shape {
                Shape::Linear => true,
                Shape::Inverse => self.near > 0.0,
                Shape::Exponential(rolloff) => self.near > 0.0 && (0.0..=100.0).contains(rolloff),
                Shape::Custom(points) => {
                    points.windows(2).all(|pair| pair[0][0] < pair[1][0] && is_gain(pair[0][1]))
                        && points.last().is_some_and(|last| last[1] == 0.0)
                }
            }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let (near, far, span) = (self.near, self.far, self.far - self.near);
        // A curve that sags is furthest above a line to the far end at one of its own ends.
        let sagging = || (1.0 / span).max(self.gain_at(far - EDGE * span) / (EDGE * span));
        match &self.shape {
            Shape::Inverse => Bounds { over_distance: near, slope: sagging() },
            Shape::Linear => Bounds { over_distance: far * far / (4.0 * span), slope: 1.0 / span },
            Shape::Exponential(rolloff) => Bounds {
                over_distance: near.max(far * (near / far).powf(*rolloff)),
                slope: sagging(),
            },
            Shape::Custom(points) => {
                points.windows(2).fold(Bounds { over_distance: 0.0, slope: 0.0 }, |most, pair| {
                    let ([from, gain], [to, next]) = (pair[0], pair[1]);
                    Bounds {
                        over_distance: most.over_distance.max(to * gain.max(next)),
                        slope: most.slope.max(gain / (far - from)),
                    }
                })
            }
        }
    }
}

#[inline(never)]
fn between(points: &[[f32; 2]], metres: f32) -> f32 {
    points.windows(2).find(|pair| metres < pair[1][0]).map_or(0.0, |pair| {
        let ([from, gain], [to, next]) = (pair[0], pair[1]);
        gain + (next - gain) * (metres - from) / (to - from)
    })
}

/// Makes a source louder in the direction that it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    inner: f32,
    outer: f32,
    outer_gain: f32,
}

impl Cone {
    /// Full volume within the inner angle, `outer_gain` (0 to 1) outside the outer one, and a
    /// straight line between. Angles are the cone's whole width, 0 to 2π.
    pub fn new(inner_radians: f32, outer_radians: f32, outer_gain: f32) -> Self {
        Self { inner: inner_radians / 2.0, outer: outer_radians / 2.0, outer_gain }
    }

    pub(crate) fn is_valid(&self) -> bool {
        (0.0..=self.outer).contains(&self.inner)
            && self.outer <= std::f32::consts::PI
            && (0.0..=1.0).contains(&self.outer_gain)
    }

    /// The gain toward a listener, given the cosine of its angle from the cone's axis.
    pub(crate) fn gain(&self, cosine: f32) -> f32 {
        let outside =
            (cosine.clamp(-1.0, 1.0).acos() - self.inner) / (self.outer - self.inner).max(1e-6);
        1.0 + (self.outer_gain - 1.0) * outside.clamp(0.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_culls_bounds_lie_above_every_curve() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let near = 0.1 + random.f32() * 20.0;
            let far = near + 0.1 + random.f32() * 200.0;
            let points =
                [[near, random.f32()], [near.midpoint(far), random.f32() * 2.0], [far, 0.0]];
            let exponential = Falloff::exponential(near, far, random.f32() * 3.0);
            for falloff in [
                Falloff::inverse(near, far),
                Falloff::linear(near, far),
                exponential,
                Falloff::custom(&points),
            ] {
                let Bounds { over_distance, slope } = falloff.bounds();
                for metres in (1..500).map(|step| far * step as f32 / 500.0) {
                    let bound = (over_distance / metres).min(slope * (far - metres));
                    assert!(falloff.gain_at(metres) <= bound * 1.001, "{falloff:?} at {metres}");
                }
            }
        }
    }
}
