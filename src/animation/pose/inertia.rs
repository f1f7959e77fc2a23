//! Inertial transitions: the difference that a switch leaves behind dies away, starting with the
//! speed that it had.
//!
//! Nothing is kept between frames. The layer is blended again as it was at four moments about the
//! switch, over what lies below it now, so its mask and its weight hold for the difference too.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::blend::Blender;
use super::lanes::{Quats, signed_as};
use super::local::LocalPose;
use super::packed::Packed;
use super::skeleton::Skeleton;
use crate::simd::dispatch;

/// A layer about a switch: what it left and what it went to, at that tick and an instant from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    Earlier,
    Left,
    Entered,
    Later,
}

impl Moment {
    pub const ALL: [Self; 4] = [Self::Earlier, Self::Left, Self::Entered, Self::Later];
}

/// How much to add of the difference, and of how much it changes in an instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Remainder {
    pub held: f32,
    pub carried: f32,
}

/// Working memory for one layer's difference at a time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inertia {
    below: LocalPose,
    nothing_below: bool,
    moments: [LocalPose; 4],
}

impl Inertia {
    /// Notes what lies below the layer that is about to be applied.
    pub fn keep_below(&mut self, blender: &Blender) {
        self.below.copy_from(&blender.pose);
        self.nothing_below = blender.empty;
    }

    /// Puts the blender's pose aside, and gives it what lay below, to blend a moment over.
    pub fn set_aside(&mut self, blender: &mut Blender, skeleton: &Skeleton, moment: Moment) {
        self.exchange(blender, skeleton, moment);
        blender.pose.copy_from(&self.below);
        blender.empty = self.nothing_below;
    }

    /// Keeps the blender's pose as that of a moment, and gives it back the one that was put aside.
    pub fn exchange(&mut self, blender: &mut Blender, skeleton: &Skeleton, moment: Moment) {
        blender.finish(skeleton);
        std::mem::swap(&mut blender.pose, &mut self.moments[moment as usize]);
    }

    /// Adds what is left of the difference between the moments that were last recalled.
    pub fn add(&self, blender: &mut Blender, remainder: Remainder) {
        let Blender { level, pose, groups, .. } = blender;
        for moment in &self.moments {
            pose.known.at_rest &= moment.known.at_rest;
            pose.known.unscaled &= moment.known.unscaled;
        }
        dispatch!(*level, simd => add_difference(simd, pose, *groups, &self.moments, remainder));
    }
}

impl Packed {
    /// Whether a key makes the pose jump between two times, so that it has no speed there.
    pub fn jumps_between(&self, a: f32, b: f32) -> bool {
        let times = &self.timeline.times;
        let [first, end] = [a.min(b), a.max(b)].map(|at| times.partition_point(|key| *key <= at));
        times[first..end].windows(2).any(|pair| pair[0] == pair[1])
    }
}

/// Turns are scaled as stereographic projections, which are near enough to angles and need no sine.
#[simd]
fn add_difference<S: Simd>(
    simd: S,
    pose: &mut LocalPose,
    groups: usize,
    [earlier, left, entered, later]: &[LocalPose; 4],
    Remainder { held, carried }: Remainder,
) {
    let one = f32x8::splat(simd, 1.0);
    for (group, out) in pose.rotations[..groups].iter_mut().enumerate() {
        let from = Quats::load(simd, &left.rotations[group]);
        let to = Quats::load(simd, &entered.rotations[group]).reversed();
        let turn = from.times(to);
        let turn = turn.scaled(signed_as(one, turn.0[3]));
        let was = project(Quats::load(simd, &earlier.rotations[group]).times(to), turn);
        let next = from.times(Quats::load(simd, &later.rotations[group]).reversed());
        let (now, next) = (project(turn, turn), project(next, turn));
        let x = (next[0] - was[0]).mul_add(carried, now[0] * held);
        let y = (next[1] - was[1]).mul_add(carried, now[1] * held);
        let z = (next[2] - was[2]).mul_add(carried, now[2] * held);
        let k = (one + one) / z.mul_add(z, y.mul_add(y, x.mul_add(x, 1.0)));
        Quats([x * k, y * k, z * k, k - 1.0]).times(Quats::load(simd, out)).store(out);
    }
    for (row, out) in pose.linear.iter_mut().enumerate() {
        let (from, to) = (left.linear[row].load(simd), entered.linear[row].load(simd));
        let change = (from - earlier.linear[row].load(simd)) - (later.linear[row].load(simd) - to);
        out.store(change.mul_add(carried, (from - to).mul_add(held, out.load(simd))));
    }
}

/// The projection of turns of any length, taken on the same side of the sphere as `side`.
#[inline(always)]
fn project<S: Simd>(turn: Quats<S>, side: Quats<S>) -> [f32x8<S>; 3] {
    let ([x, y, z, w], length) = (turn.0, (turn.dot(turn) + 1e-30).sqrt());
    let scale = f32x8::splat(w.simd, 1.0) / (signed_as(length, turn.dot(side)) + w);
    [x * scale, y * scale, z * scale]
}
