//! Bevy's transforms as foley's, and back. Both are right-handed with +Y up.

use bevy_math::{Affine3A, Mat4, Vec3};

pub fn to_foley(affine: Affine3A) -> foley::Transform {
    let (scale, rotation, translation) = affine.to_scale_rotation_translation();
    let place = foley::Transform::at(translation).with_scale(scale);
    // Something that is scaled to nothing has no rotation.
    if rotation.is_finite() { place.with_rotation(rotation) } else { place }
}

pub fn to_affine(matrix: [f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(&matrix))
}

/// Along -Z, or straight ahead if there is no such direction.
pub fn facing(affine: Affine3A) -> Vec3 {
    (-Vec3::from(affine.z_axis)).normalize_or(Vec3::NEG_Z)
}
