//! Small pieces of geometry that retargeting, avatars and bodies share.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use crate::Transform;

/// A matrix's rotation. Mirrored matrices all lose the same axis, so their differences are true.
pub(crate) fn rotation(matrix: &Affine3A) -> Quat {
    Quat::from_array(Transform::from_affine(matrix).rotation)
}

/// The local rotation at which a node of this scale, which may be negative, has these axes.
pub(crate) fn rotation_with_scale(axes: Mat3A, scale: [f32; 3]) -> Quat {
    let matrix3 = axes * Mat3A::from_diagonal(Vec3::from(scale).signum());
    rotation(&Affine3A { matrix3, translation: Vec3A::ZERO })
}

/// The shortest turn between two directions, however small. It is none if either has no length.
pub(crate) fn swing(from: Vec3, to: Vec3) -> Quat {
    match (from.try_normalize(), to.try_normalize()) {
        (Some(from), Some(to)) if from.dot(to) > -0.999 => {
            Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to))).normalize()
        }
        (Some(from), Some(to)) => {
            let half = Quat::from_axis_angle(from.any_orthonormal_vector(), std::f32::consts::PI);
            swing(-from, to) * half
        }
        _ => Quat::IDENTITY,
    }
}

pub(crate) fn nearest_axis(direction: Vec3) -> Vec3 {
    Vec3::AXES[direction.abs().max_position()] * direction.signum()
}

/// 1 up to `near`, falling smoothly to 0 at `far`.
pub(crate) fn nearness(distance: f32, near: f32, far: f32) -> f32 {
    let share = ((far - distance) / (far - near)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The same angle, from -π to π.
pub(crate) fn wrapped(angle: f64) -> f64 {
    use std::f64::consts::{PI, TAU};
    (angle + PI).rem_euclid(TAU) - PI
}
