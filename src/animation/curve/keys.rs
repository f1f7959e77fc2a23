//! One animated value: its keys, and the value between them.

use std::sync::Arc;

use glam::Vec4;

use crate::Result;
use crate::animation::JointId;
use crate::error::error;

/// What a curve drives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// A joint's offset from its parent: three numbers a key.
    Translation(JointId),
    /// A joint's rotation: a quaternion a key, as x, y, z, w.
    Rotation(JointId),
    /// A joint's scale: three numbers a key.
    Scale(JointId),
    /// The morph weights of a node's mesh: one number a key for each.
    Weights(JointId),
    /// Any float or vector, under a name. From glTF, the name is the JSON pointer.
    Value(String),
    /// Any rotation, under a name: a quaternion a key, as x, y, z, w.
    Orientation(String),
}

impl Target {
    /// The joint that is driven, if one is.
    pub fn joint(&self) -> Option<JointId> {
        match *self {
            Self::Translation(joint)
            | Self::Rotation(joint)
            | Self::Scale(joint)
            | Self::Weights(joint) => Some(joint),
            Self::Value(_) | Self::Orientation(_) => None,
        }
    }

    pub(crate) fn joint_mut(&mut self) -> Option<&mut JointId> {
        match self {
            Self::Translation(joint)
            | Self::Rotation(joint)
            | Self::Scale(joint)
            | Self::Weights(joint) => Some(joint),
            Self::Value(_) | Self::Orientation(_) => None,
        }
    }
}

/// How a curve gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// In a straight line, or along the shorter arc for rotations.
    #[default]
    Linear,
    /// glTF's cubic spline. Each key is an in-tangent, a value and an out-tangent, per second.
    Cubic,
}

/// The two keys that a time lies between.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub from: usize,
    pub to: usize,
    /// The share of the way, from 0 to 1.
    pub along: f32,
    pub seconds: f32,
}

impl Span {
    /// Where `time` lies, given how many of `times` it has reached.
    #[inline]
    pub fn after(times: &[f32], reached: usize, time: f32) -> Self {
        let from = reached.saturating_sub(1);
        match times.get(from..=reached) {
            Some(&[start, end]) => {
                let seconds = end - start;
                Self { from, to: reached, along: (time - start) / seconds, seconds }
            }
            _ => Self { from, to: from, along: 0.0, seconds: 0.0 },
        }
    }

    pub fn at(times: &[f32], time: f32) -> Self {
        Self::after(times, times.partition_point(|key| *key <= time), time)
    }
}

/// The keys of one animated float, vector or rotation. Before and after them it holds still.
#[derive(Clone, Debug)]
pub struct Curve {
    pub(crate) target: Target,
    pub(crate) interpolation: Interpolation,
    pub(crate) times: Arc<[f32]>,
    width: usize,
    rotates: bool,
    /// Each value padded to whole vectors.
    pub(super) values: Box<[Vec4]>,
    /// For linear rotations, the squared angle from each quaternion to the next.
    pub(super) arcs: Box<[f32]>,
}

impl Curve {
    /// Makes a curve from key times in seconds, in order, and the keys' numbers end to end.
    ///
    /// # Errors
    /// If there is no key, a number is not finite, times go backwards, or the count of numbers
    /// does not suit the target.
    pub fn new(
        target: Target,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: &[f32],
    ) -> Result<Self> {
        let times = times.into();
        let finite = |numbers: &[f32]| numbers.iter().fold(true, |all, x| all & x.is_finite());
        if times.is_empty() || !finite(&times) || !times.is_sorted() {
            return Err(error!(InvalidArgument, "key times must be present, finite and in order"));
        }
        if !finite(values) {
            return Err(error!(InvalidArgument, "a key is NaN or infinite"));
        }
        let cubic = interpolation == Interpolation::Cubic;
        let count = times.len() * if cubic { 3 } else { 1 };
        let rotates = matches!(target, Target::Rotation(_) | Target::Orientation(_));
        let width = match target {
            Target::Translation(_) | Target::Scale(_) => 3,
            _ if rotates => 4,
            _ => (values.len() / count).max(1),
        };
        if values.len() != count * width {
            let (keys, found, needed) = (times.len(), values.len(), count * width);
            return Err(error!(InvalidArgument, "{keys} keys need {needed} numbers, not {found}"));
        }
        let pad = |part: &[f32]| Vec4::from(std::array::from_fn(|i| *part.get(i).unwrap_or(&0.0)));
        let mut padded = Vec::with_capacity(count * width.div_ceil(4));
        padded.extend(values.chunks(width).flat_map(|value| value.chunks(4)).map(pad));
        let arcs = if rotates && !cubic { shorten_arcs(&mut padded) } else { Box::default() };
        Ok(Self { target, interpolation, times, width, rotates, values: padded.into(), arcs })
    }

    /// What the curve drives.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// How many numbers make one value.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The keys' times in seconds.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// Writes the value at a time in seconds, or as much of it as fits. Searches for the key.
    pub fn sample(&self, seconds: f32, out: &mut [f32]) {
        self.write(Span::at(&self.times, seconds), out);
    }

    #[inline]
    pub(crate) fn write(&self, span: Span, out: &mut [f32]) {
        let width = self.width.min(out.len());
        for (part, out) in out[..width].chunks_mut(4).enumerate() {
            let value = self.part(span, part).to_array();
            out.iter_mut().zip(value).for_each(|(out, value)| *out = value);
        }
    }

    /// Four numbers of the value, starting at `4 * part`.
    #[inline(always)]
    pub(crate) fn part(&self, span: Span, part: usize) -> Vec4 {
        let parts = self.width.div_ceil(4);
        let key = |index: usize| self.values[index * parts + part];
        let t = span.along;
        match self.interpolation {
            Interpolation::Linear if self.rotates => {
                slerp(self.values[span.from], self.values[span.to], self.arcs[span.from], t)
            }
            Interpolation::Linear => key(span.from) * (1.0 - t) + key(span.to) * t,
            Interpolation::Step => key(if t < 1.0 { span.from } else { span.to }),
            Interpolation::Cubic => {
                let (from, to, s) = (span.from * 3, span.to * 3, 1.0 - t);
                let value = key(from + 1) * (s * s * (1.0 + 2.0 * t))
                    + key(to + 1) * (t * t * (1.0 + 2.0 * s))
                    + (key(from + 2) * s - key(to) * t) * (s * t * span.seconds);
                if self.rotates { value.normalize_or(Vec4::W) } else { value }
            }
        }
    }

    /// Whether the curve may bend too far between two keys to be joined by a straight line.
    pub(crate) fn bends_after(&self, key: usize) -> bool {
        match self.interpolation {
            Interpolation::Cubic => true,
            Interpolation::Linear => self.arcs.get(key).is_some_and(|arc| *arc > 0.04),
            Interpolation::Step => false,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.values) + size_of_val(&*self.arcs)
    }
}

/// Makes each quaternion a unit one on the same side as the last, and gives the squared angles.
fn shorten_arcs(keys: &mut [Vec4]) -> Box<[f32]> {
    let mut arcs = vec![0.0; keys.len()];
    keys[0] = keys[0].normalize_or(Vec4::W);
    for index in 1..keys.len() {
        let (last, key) = (keys[index - 1], keys[index].normalize_or(Vec4::W));
        keys[index] = if last.dot(key) < 0.0 { -key } else { key };
        arcs[index - 1] = (2.0 * (0.5 * last.distance(keys[index])).asin()).powi(2);
    }
    arcs.into()
}

/// Slerp without a branch or a call: `sin(tθ) / sin θ` is `t sinc(tθ) / sinc θ`.
#[inline(always)]
pub(super) fn slerp(from: Vec4, to: Vec4, arc_squared: f32, t: f32) -> Vec4 {
    let shares = Vec4::new(1.0 - t, t, 1.0, 1.0);
    let x = shares * shares * arc_squared;
    let (squared, high) = (x * x, x * -1.980_9e-4 + 8.333_051e-3);
    let sinc = (x * -0.166_666_58 + 1.0) + squared * (high + squared * 2.605e-6);
    let weights = shares * sinc / sinc.z;
    from * weights.x + to * weights.y
}
