//! Godot's values as foley's, and back. Both are right-handed with +Y up.

use foley::Transform;
use foley::audio::bank::ParameterValue;
use godot::prelude::*;

pub fn to_foley(transform: Transform3D) -> Transform {
    let scale = transform.basis.get_scale();
    let place = Transform::at(transform.origin.to_array()).with_scale(scale.to_array());
    // Godot's own conversion asserts that there is a rotation to find.
    if !transform.basis.determinant().is_normal() {
        return place;
    }
    let Quaternion { x, y, z, w } = transform.basis.get_quaternion();
    place.with_rotation([x, y, z, w])
}

pub fn from_matrix(matrix: [f32; 16]) -> Transform3D {
    let [x, y, z, origin] =
        [0, 4, 8, 12].map(|at| Vector3::new(matrix[at], matrix[at + 1], matrix[at + 2]));
    Transform3D::from_cols(x, y, z, origin)
}

pub fn to_godot(transform: Transform) -> Transform3D {
    from_matrix(transform.to_matrix())
}

/// A float, an int or a bool.
pub fn number(value: &Variant) -> Option<f64> {
    match value.get_type() {
        VariantType::FLOAT => Some(value.to()),
        VariantType::INT => Some(value.to::<i64>() as f64),
        VariantType::BOOL => Some(value.to::<bool>().into()),
        _ => None,
    }
}

/// Lends a bank's parameter value: a number if it is one, and otherwise a label.
pub fn with_parameter_value<T>(value: &Variant, then: impl FnOnce(ParameterValue) -> T) -> T {
    match number(value) {
        Some(number) => then(number.into()),
        None => then(value.to_string().as_str().into()),
    }
}

pub fn lines(lines: impl IntoIterator<Item = String>) -> PackedStringArray {
    lines.into_iter().map(|line| GString::from(&line)).collect()
}
