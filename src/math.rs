//! The little maths that the public API speaks. Inside, glam does the work.

use glam::{Affine3A, Quat, Vec3A, Vec4, Vec4Swizzles};

/// A column-major 4x4 matrix, without its last row.
#[inline]
pub(crate) fn affine_from_columns(matrix: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(glam::Mat4::from_cols_array(matrix))
}

/// A translation, a rotation and a scale, applied scale first.
///
/// Axes are glTF's: right-handed, with +Y up.
///
/// ```
/// use foley::Transform;
///
/// let cart = Transform::at([5.0, 0.0, 0.0]);
/// let lamp = cart * Transform::at([0.0, 2.0, 0.0]);
/// assert_eq!(lamp.translation, [5.0, 2.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The offset from the parent, in the game's units.
    pub translation: [f32; 3],
    /// A unit quaternion, as x, y, z, w.
    pub rotation: [f32; 4],
    /// The scale along each of the node's own axes.
    pub scale: [f32; 3],
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self =
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };

    /// A transform that only moves.
    pub fn at(translation: impl Into<[f32; 3]>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// Replaces the rotation with a quaternion, as x, y, z, w.
    #[must_use]
    pub fn with_rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// Replaces the rotation with a turn about +Y, anticlockwise seen from above.
    #[must_use]
    pub fn with_yaw(self, radians: f32) -> Self {
        self.with_rotation(Quat::from_rotation_y(radians))
    }

    /// Replaces the scale.
    #[must_use]
    pub fn with_scale(self, scale: impl Into<[f32; 3]>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Where the transform takes a point.
    pub fn transform_point(self, point: impl Into<[f32; 3]>) -> [f32; 3] {
        self.to_affine().transform_point3a(point.into().into()).into()
    }

    /// Takes apart a column-major 4x4 matrix. Any shear or perspective is lost.
    #[inline]
    pub fn from_matrix(matrix: [f32; 16]) -> Self {
        Self::from_affine(&affine_from_columns(&matrix))
    }

    /// The transform as a column-major 4x4 matrix.
    pub fn to_matrix(self) -> [f32; 16] {
        glam::Mat4::from(self.to_affine()).to_cols_array()
    }

    #[inline]
    pub(crate) fn to_affine(self) -> Affine3A {
        // glam works the rotation out a number at a time, which takes twice as long.
        let (q, [sx, sy, sz]) = (Vec4::from(self.rotation), self.scale);
        let twice = q + q;
        let (x, y, z) = (twice.xxxx(), twice.yyyy(), twice.zzzz());
        let a = q.yxww() * Vec4::new(-1.0, 1.0, -1.0, 0.0);
        let b = q.zwxx() * Vec4::new(-1.0, 1.0, 1.0, 0.0);
        let c = q.wzyy() * Vec4::new(-1.0, -1.0, 1.0, 0.0);
        Affine3A::from_cols(
            Vec3A::from_vec4((Vec4::X + y * a + z * b) * sx),
            Vec3A::from_vec4((Vec4::Y - x * a + z * c) * sy),
            Vec3A::from_vec4((Vec4::Z - x * b - y * c) * sz),
            self.translation.into(),
        )
    }

    /// A matrix as a transform, even if it flattens an axis. Any shear is lost.
    pub(crate) fn from_affine(affine: &Affine3A) -> Self {
        let mut axes = [affine.x_axis, affine.y_axis, affine.z_axis];
        let mut scale = axes.map(Vec3A::length);
        scale[0] *= if affine.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        for axis in 0..3 {
            let unit = axes[axis] / scale[axis];
            axes[axis] = if unit.is_finite() { unit } else { Vec3A::ZERO };
        }
        for axis in 0..3 {
            let (next, last) = (axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
            if axes[axis] == Vec3A::ZERO {
                let square = || (next + last).try_normalize().map(|v| v.any_orthonormal_vector());
                axes[axis] = next.cross(last).try_normalize().or_else(square).unwrap_or(Vec3A::X);
            }
        }
        let rotation = Quat::from_rotation_axes(axes[0].into(), axes[1].into(), axes[2].into());
        let rotation = unit_rotation(rotation.to_array()).unwrap_or_default().to_array();
        Self { translation: affine.translation.into(), rotation, scale }
    }

    /// The same transform with a unit rotation, unless a part is not finite or the rotation is zero.
    #[inline]
    pub(crate) fn checked(self) -> Option<Self> {
        let rotation = unit_rotation(self.rotation)?.to_array();
        // Zero times anything finite is zero.
        let zeros = Vec3A::from(self.translation) * 0.0 + Vec3A::from(self.scale) * 0.0;
        (zeros == Vec3A::ZERO).then_some(Self { rotation, ..self })
    }
}

/// `parent * child` places `child` in the space that `parent` is in. Scales multiply axis by axis,
/// so there is never any shear.
impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        let rotation = Quat::from_array(self.rotation) * Quat::from_array(child.rotation);
        Self::at(self.transform_point(child.translation))
            .with_rotation(unit_rotation(rotation.to_array()).unwrap_or(rotation))
            .with_scale(Vec3A::from(self.scale) * Vec3A::from(child.scale))
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// The rotation at unit length, unless it is zero or not finite.
#[inline]
pub(crate) fn unit_rotation(rotation: [f32; 4]) -> Option<Quat> {
    let rotation = Quat::from_array(rotation);
    if (rotation.length_squared() - 1.0).abs() < 1e-6 {
        return Some(rotation);
    }
    Vec4::from(rotation).try_normalize().map(Quat::from_vec4)
}
