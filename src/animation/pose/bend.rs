//! Two-bone IK, for eight limbs at a time.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};

use super::carry::{Batch, Posed};
use super::lanes::Quats;
use super::space::{Changes, Turns, Vectors, atan2, halved};
use crate::animation::JointId;

/// A limb to bend, in model space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bend {
    pub joints: [JointId; 3],
    /// Whether its end is a foot, which keeps its angle to the ground and not to the lower bone.
    pub stands: bool,
    /// The axis that it bends about when straight, in the upper joint's space.
    pub hinge: [f32; 4],
    /// A point, and 1 if that is measured from where the end is.
    pub target: [f32; 4],
    /// A foot's: the ground's normal. Any other's: a pole. Then 1 for a pole that is to be used.
    pub guide: [f32; 4],
    /// A foot's: how much of the tilt to make. Any other's: how much of the bend.
    pub weight: f32,
}

#[simd]
pub(super) fn bend<S: Simd, P: Posed>(simd: S, poses: &mut [P], batch: &Batch<'_, Bend>) {
    let (edits, count) = (&batch.edits, batch.count.min(8));
    let rows = |lane: usize| {
        let (pose, [a, b, c]) = (poses[batch.poses[lane]].pose(), edits[lane].joints);
        [pose.rows_of(a), pose.rows_of(b), pose.rows_of(c)]
    };
    let [a, b, c] = rows(0);
    let mut joints = [[a; 8], [b; 8], [c; 8]];
    #[allow(clippy::needless_range_loop, reason = "the lane indexes each of the three")]
    for lane in 1..count {
        [joints[0][lane], joints[1][lane], joints[2][lane]] = rows(lane);
    }
    let (frame, a) = Turns::gather(simd, &joints[0]);
    let (b, c) = (Turns::gather(simd, &joints[1]).1, Turns::gather(simd, &joints[2]).1);
    let (target, relative) = Vectors::gather(simd, |lane| &edits[lane].target);
    let (guide, has_pole) = Vectors::gather(simd, |lane| &edits[lane].guide);
    let (zero, one) = (Vectors::splat(simd, [0.0; 3]), f32x8::splat(simd, 1.0));

    let ((upper, upper_length), (lower, lower_length)) = ((b - a).polar(), (c - b).polar());
    // The hinge takes over smoothly as the limb straightens and its own plane is lost.
    let mut normal = upper.cross(lower);
    let squared = normal.dot(normal);
    if squared.simd_lt(0.01).any_true() {
        let hinge = frame.times(Vectors::gather(simd, |lane| &edits[lane].hinge).0).unit_or(zero);
        let helped = normal.plus(hinge, f32x8::splat(simd, 0.1) - squared.sqrt());
        normal = helped.or(squared.simd_lt(0.01), normal);
    }
    let normal = normal.square_to(upper).0;

    let was_toward = (c - a).unit_or(upper);
    let (toward, distance) = (target.plus(c, relative) - a).polar();
    let toward = toward.or(distance.simd_gt(1e-18), was_toward);
    // The normal goes along with the shortest turn between the two. A half turn is made about it.
    let (between, closeness) = (was_toward + toward, one + was_toward.dot(toward));
    let carried = normal.plus(between, -normal.dot(between) / closeness);
    let mut out = toward.cross(carried.or(closeness.simd_gt(1e-5), normal));
    if has_pole.simd_gt(0.0).any_true() {
        let (wanted, length) = (guide - a).unit_or(zero).square_to(toward);
        out = wanted.or((length * has_pole).simd_gt(1e-4), out);
    }
    let out = out.square_to(toward).0;

    let (longest, difference) = (upper_length + lower_length, upper_length - lower_length);
    let span = distance.max(difference.abs().max(longest * 1e-4)).min(longest);
    let along = (difference * longest / span + span) / (upper_length + upper_length);
    let cosine = along.max(-1.0).min(1.0);
    let new_upper = (toward * cosine).plus(out, (one - cosine * cosine).sqrt());
    let new_lower = (toward * span).plus(new_upper, -upper_length).unit_or(new_upper);
    let new_normal = out.cross(toward);

    let swing = Turns::between([upper, normal], [new_upper, new_normal]);
    let fold = Turns::between([lower, normal.square_to(lower).0], [new_lower, new_normal]);
    let middle = a.plus(new_upper, upper_length);
    let mut changes = [Changes::default(); 3];
    let mut sound = swing.write(a, a, &mut changes[0]) & fold.write(b, middle, &mut changes[1]);
    let mut end = middle.plus(new_lower, lower_length);
    if sound != 0xFF {
        end = end.or((end.dot(end) * 0.0).simd_eq(0.0), c);
    }
    let mut tilted = 0;
    if edits.iter().any(|edit| edit.stands) {
        let [x, y, z] = guide.0;
        let (axis, flat) = Vectors([z, zero.0[0], -x]).polar();
        let weights = f32x8::load_array(simd, std::array::from_fn(|lane| edits[lane].weight));
        let (sine, cosine) = halved(atan2(flat, y) * weights);
        let [x, y, z] =
            (axis.or(flat.simd_gt(1e-18), Vectors::splat(simd, [1.0, 0.0, 0.0])) * sine).0;
        tilted = Turns::of(Quats([x, y, z, cosine])).write(c, end, &mut changes[2]);
    }

    for (lane, edit) in edits[..count].iter().enumerate() {
        let pose = poses[batch.poses[lane]].pose_mut();
        let ranks = |joint: usize| pose.skeleton.ranks(edit.joints[joint]);
        let (upper, middle, mut end) = (ranks(0), ranks(1), ranks(2));
        if !edit.stands || tilted >> lane & 1 == 0 {
            end = middle.end..middle.end;
        }
        if !edit.stands && edit.weight < 1.0 && sound >> lane & 1 == 1 {
            let pivots = [pose.origin(edit.joints[0]), pose.origin(edit.joints[1])];
            sound &= !(u64::from(!weaken(&mut changes, lane, pivots, edit.weight)) << lane);
        }
        // A bone with no length has no direction, and its limb is left as it is.
        if sound >> lane & 1 == 1 {
            pose.carry(simd, [upper.start..middle.start, middle.end..upper.end], &changes[0], lane);
            pose.carry(simd, [middle.start..end.start, end.end..middle.end], &changes[1], lane);
        }
        pose.carry(simd, [end], &changes[2], lane);
    }
}

/// Makes a lane's changes a share of each joint's own turn, and gives whether they are finite.
#[inline(never)]
fn weaken(changes: &mut [Changes; 3], lane: usize, pivots: [Vec3; 2], weight: f32) -> bool {
    let [swing, both] = [0, 1].map(|bone| {
        let rows = changes[bone].map(|[x, y, z, _]| [x.0[lane], y.0[lane], z.0[lane]]);
        Quat::from_mat3(&Mat3::from_cols_array_2d(&rows).transpose()).normalize()
    });
    let share = |turn: Quat, pivot: Vec3| {
        let turn = Quat::IDENTITY.slerp(turn, weight).normalize();
        Affine3A::from_rotation_translation(turn, pivot - turn * pivot)
    };
    let upper = share(swing, pivots[0]);
    let lower = upper * share(swing.conjugate() * both, pivots[1]);
    write_lane(upper, lane, &mut changes[0]);
    write_lane(lower, lane, &mut changes[1]);
    lower.is_finite()
}

pub(super) fn write_lane(change: Affine3A, lane: usize, out: &mut Changes) {
    for (row, numbers) in out.iter_mut().zip(Mat4::from(change).transpose().to_cols_array_2d()) {
        row.iter_mut().zip(numbers).for_each(|(out, number)| out.0[lane] = number);
    }
}
