//! Dual quaternion skinning, which keeps a twisted limb's volume.

use glam::{Affine3A, Quat, Vec3A, Vec4};

use super::linear::{Posed, Unposed};
use crate::Transform;
use crate::animation::pose::Pose;

/// A rotation, the dual part that holds the translation, and a scale to apply before them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dual([Vec4; 3]);

impl From<Affine3A> for Dual {
    fn from(matrix: Affine3A) -> Self {
        let Transform { translation: [x, y, z], rotation, scale } = Transform::from_affine(&matrix);
        let dual = Quat::from_xyzw(x, y, z, 0.0) * Quat::from_array(rotation);
        Self([rotation.into(), Vec4::from(dual) * 0.5, Vec3A::from(scale).extend(0.0)])
    }
}

pub(super) fn skin_matrices(pose: &Pose, skin: usize) -> impl Iterator<Item = Affine3A> {
    let skin = pose.skeleton().skins().get(skin).into_iter();
    let joints = skin.flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
    joints.map(|(joint, bind)| pose.affine(*joint).unwrap_or_default() * Affine3A::from_mat4(*bind))
}

impl Pose {
    /// Like [`Self::write_skin`], as three `vec4`s for a shader that skins by dual quaternions: the
    /// rotation, the dual part, and a scale that the vertex takes first.
    pub fn write_skin_dual_quaternions(&self, skin: usize, out: &mut [[f32; 12]]) {
        for (out, matrix) in out.iter_mut().zip(skin_matrices(self, skin)) {
            *out = bytemuck::cast(Dual::from(matrix).0);
        }
    }
}

/// Moves each vertex of `to` by its share of the way to where dual quaternions put it. With no
/// `shares` it goes all the way, and what `to` held does not matter.
pub(super) fn skin(palette: &[Dual], shares: &[f32], from: Unposed<'_>, to: &mut Posed<'_>) {
    let width = (from.weights.len() / from.positions.len().max(1)).max(1);
    for (index, (joints, weights)) in
        from.joints.chunks(width).zip(from.weights.chunks(width)).enumerate()
    {
        let share = shares.get(index).copied().unwrap_or(1.0);
        let (heaviest, mut sum) = (palette[usize::from(joints[0])].0[0], [Vec4::ZERO; 3]);
        for (joint, weight) in joints.iter().zip(weights) {
            let [real, dual, scale] = palette[usize::from(*joint)].0;
            let signed = weight.copysign(real.dot(heaviest));
            sum = [sum[0] + real * signed, sum[1] + dual * signed, sum[2] + scale * *weight];
        }
        let shrink = sum[0].length().max(1e-15).recip();
        let (turn, scale) = (Quat::from_vec4(sum[0] * shrink), Vec3A::from_vec4(sum[2]));
        let shift =
            Vec3A::from_vec4((Quat::from_vec4(sum[1] * shrink) * turn.conjugate()).into()) * 2.0;
        let turned = |line: &[f32]| turn * (Vec3A::from_slice(line) * scale);
        let mix = |old: &[f32], new| {
            if share < 1.0 { Vec3A::from_slice(old).lerp(new, share) } else { new }
        };
        let aim =
            |old: &[f32], line| mix(old, turned(line).normalize_or_zero()).normalize_or_zero();
        to.positions[index] =
            mix(&to.positions[index], turned(&from.positions[index]) + shift).into();
        if let Some(normal) = from.normals.get(index) {
            to.normals[index] = aim(&to.normals[index], normal).into();
        }
        if let Some(tangent) = from.tangents.get(index) {
            to.tangents[index] = aim(&to.tangents[index], tangent).extend(tangent[3]).into();
        }
    }
}
