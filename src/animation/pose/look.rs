//! Turns joints toward points, eight at a time: about +Y and then up or down, which adds no roll.

use std::f32::consts::PI;

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::carry::{Batch, Posed};
use super::lanes::Quats;
use super::space::{Changes, Turns, Vectors, atan2, halved};
use crate::animation::JointId;

/// A joint to turn, in model space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub joint: JointId,
    /// A point, and how much of the turn to make.
    pub target: [f32; 4],
    /// The way that it faces at rest, and the furthest that it may turn.
    pub forward: [f32; 4],
}

#[simd]
pub(super) fn look<S: Simd, P: Posed>(simd: S, poses: &mut [P], batch: &Batch<'_, Look>) {
    let (edits, count) = (&batch.edits, batch.count.min(8));
    let rows = |lane: usize| {
        let (pose, joint) = (poses[batch.poses[lane]].pose(), edits[lane].joint);
        (pose.rows_of(joint), pose.rest_rows_of(joint))
    };
    let first = rows(0);
    let (mut now, mut rest) = ([first.0; 8], [first.1; 8]);
    for lane in 1..count {
        (now[lane], rest[lane]) = rows(lane);
    }
    let ((frame, origin), rest) = (Turns::gather(simd, &now), Turns::gather(simd, &rest).0);
    let (target, weight) = Vectors::gather(simd, |lane| &edits[lane].target);
    let (forward, limit) = Vectors::gather(simd, |lane| &edits[lane].forward);
    let (from, to) = (frame.times(rest.undo(forward)).polar().0, (target - origin).polar().0);

    let ([x, _, z], [to_x, to_y, to_z]) = (from.0, to.0);
    let flat = x.mul_add(x, z * z);
    // Straight up or down there is no heading, so the shortest turn takes over.
    let headed = (flat.min(to_x.mul_add(to_x, to_z * to_z)).sqrt() * 5.0).min(1.0);
    let yaw = atan2(z.mul_sub(to_x, x * to_z), x.mul_add(to_x, z * to_z)) * headed;
    let (sine, versine) = whole(yaw);
    let cosine = f32x8::splat(simd, 1.0) - versine;
    let ahead =
        Vectors([to_x.mul_sub(cosine, to_z * sine), to_y, to_z.mul_add(cosine, to_x * sine)]);
    let (up, rise) = ahead.square_to(from);
    let path = Path { yaw, pitch: atan2(rise, ahead.dot(from)), from, up, flat };

    let across = from.cross(to);
    let angle = atan2(across.dot(across).sqrt(), from.dot(to));
    let share = path.share_within(limit.min(PI), angle) * weight;
    let ((sine, cosine), zero) = (halved(path.pitch * share), f32x8::splat(simd, 0.0));
    let ([x, y, z], about_y) = ((from.cross(up) * sine).0, halved(yaw * share));
    let turn = Quats([zero, about_y.0, zero, about_y.1]).times(Quats([x, y, z, cosine]));
    let mut changes = Changes::default();
    // With no way to face, or nowhere to look, a lane is not finite.
    let sound = Turns::of(turn).write(origin, origin, &mut changes)
        & (to.dot(to) + from.dot(from)).simd_gt(1.9).to_bitmask();
    for lane in (0..count).filter(|lane| sound >> lane & 1 == 1) {
        let pose = poses[batch.poses[lane]].pose_mut();
        pose.carry(simd, [pose.skeleton.ranks(edits[lane].joint)], &changes, lane);
    }
}

/// An angle's sine, and 1 less its cosine.
#[inline(always)]
fn whole<S: Simd>(angle: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (sine, cosine) = halved(angle);
    ((sine + sine) * cosine, (sine + sine) * sine)
}

/// The way that a joint's facing goes: pitching from `from` toward `up`, while it yaws.
struct Path<S: Simd> {
    yaw: f32x8<S>,
    pitch: f32x8<S>,
    from: Vectors<S>,
    up: Vectors<S>,
    /// The squared length of `from` along the ground.
    flat: f32x8<S>,
}

impl<S: Simd> Path<S> {
    /// How much of it can be gone before the facing has turned by `limit`. The whole turns it by
    /// `angle`. Newton's method finds where 1 less the turn's cosine is the limit's.
    #[inline(always)]
    fn share_within(&self, limit: f32x8<S>, angle: f32x8<S>) -> f32x8<S> {
        let (zero, one) = (f32x8::splat(limit.simd, 0.0), f32x8::splat(limit.simd, 1.0));
        let mut open = angle.simd_gt(limit);
        let (mut low, mut share, mut high) = (zero, open.select(limit / angle, one), one);
        if !open.any_true() {
            return share;
        }
        let (wanted, [x, y, z], [up_x, up_y, up_z]) =
            (whole(limit).1.sqrt(), self.from.0, self.up.0);
        let (lean, skew) = (y * up_y, x.mul_sub(up_z, z * up_x));
        for _ in 0..20 {
            let ((sin_yaw, vers_yaw), (sin_pitch, vers_pitch)) =
                (whole(self.yaw * share), whole(self.pitch * share));
            let (cos_pitch, lost) = (one - vers_pitch, self.flat * vers_yaw);
            let gained = lean.mul_add(vers_yaw, skew * sin_yaw);
            let chord = (cos_pitch.mul_add(lost, vers_pitch) - sin_pitch * gained).max(0.0).sqrt();
            let by_pitch = sin_pitch.mul_sub(one - lost, cos_pitch * gained);
            let by_yaw = (cos_pitch * self.flat)
                .mul_sub(sin_yaw, sin_pitch * lean.mul_add(sin_yaw, skew * (one - vers_yaw)));
            let (miss, slope) = (chord - wanted, self.pitch.mul_add(by_pitch, self.yaw * by_yaw));
            let over = miss.simd_gt(0.0);
            (low, high) = (over.select(low, share), over.select(share, high));
            let next = share - miss * (chord + chord) / slope;
            let next = miss.simd_eq(0.0).select(share, next);
            let inside = next.simd_ge(low) & next.simd_le(high);
            share = open.select(inside.select(next, (low + high) * 0.5), share);
            // A step from so near leaves about the square of the miss.
            open &= miss.abs().simd_gt(1e-3) | !inside;
            if !open.any_true() {
                break;
            }
        }
        share
    }
}
