//! Linear blend skinning. A matrix is two vectors of two columns each.

use fearless_simd::{f32x4, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, Mat4};

use crate::simd::{Level, dispatch};

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Columns([[f32; 8]; 2]);

impl From<Affine3A> for Columns {
    fn from(matrix: Affine3A) -> Self {
        let mut numbers = Mat4::from(matrix).to_cols_array();
        numbers[15] = 0.0;
        Self(bytemuck::cast(numbers))
    }
}

/// Vertices to skin. Joints and weights are both empty for a mesh that one matrix carries.
#[derive(Clone, Copy)]
pub(super) struct Unposed<'a> {
    pub positions: &'a [[f32; 3]],
    pub normals: &'a [[f32; 3]],
    pub tangents: &'a [[f32; 4]],
    pub joints: &'a [u16],
    pub weights: &'a [f32],
}

/// Where they go. Each list is as long as its source.
pub(super) struct Posed<'a> {
    pub positions: &'a mut [[f32; 3]],
    pub normals: &'a mut [[f32; 3]],
    pub tangents: &'a mut [[f32; 4]],
}

/// `palette` has a matrix for every joint that is named, and at least one.
pub(super) fn skin(level: Level, palette: &[Columns], from: Unposed<'_>, to: &mut Posed<'_>) {
    match from.weights.len() / from.positions.len().max(1) {
        4 => dispatch!(level, simd => blend::<_, 4>(simd, palette, from, to)),
        8 => dispatch!(level, simd => blend::<_, 8>(simd, palette, from, to)),
        _ => dispatch!(level, simd => carry(simd, &palette[0], from, to)),
    }
}

#[simd]
fn carry<S: Simd>(simd: S, matrix: &Columns, from: Unposed<'_>, to: &mut Posed<'_>) {
    let matrix = [f32x8::load_array(simd, matrix.0[0]), f32x8::load_array(simd, matrix.0[1])];
    for index in 0..from.positions.len() {
        apply(simd, matrix, index, &from, to);
    }
}

#[simd]
fn blend<S: Simd, const N: usize>(
    simd: S,
    palette: &[Columns],
    from: Unposed<'_>,
    to: &mut Posed<'_>,
) {
    let pulls = from.joints.as_chunks::<N>().0.iter().zip(from.weights.as_chunks::<N>().0);
    // Most meshes have normals and no tangents, and a loop of their own has no checks in it.
    if from.tangents.is_empty() && !from.normals.is_empty() {
        let (sources, outs) = (
            from.positions.iter().zip(from.normals),
            to.positions.iter_mut().zip(&mut *to.normals),
        );
        for ((pulls, (position, normal)), (out, out_normal)) in pulls.zip(sources).zip(outs) {
            let columns = split(blended(simd, palette, pulls));
            *out = first_three(point(simd, &columns, position));
            *out_normal = first_three(direction(simd, &columns, normal));
        }
        return;
    }
    for (index, pulls) in pulls.enumerate() {
        apply(simd, blended(simd, palette, pulls), index, &from, to);
    }
}

#[inline(always)]
fn blended<S: Simd, const N: usize>(
    simd: S,
    palette: &[Columns],
    (joints, weights): (&[u16; N], &[f32; N]),
) -> [f32x8<S>; 2] {
    let (Columns([a, b]), weight) =
        (&palette[usize::from(joints[0])], f32x8::splat(simd, weights[0]));
    let mut sum =
        [f32x8::load_array_ref(simd, a) * weight, f32x8::load_array_ref(simd, b) * weight];
    for at in 1..N {
        let (Columns([a, b]), weight) =
            (&palette[usize::from(joints[at])], f32x8::splat(simd, weights[at]));
        sum[0] = f32x8::load_array_ref(simd, a).mul_add(weight, sum[0]);
        sum[1] = f32x8::load_array_ref(simd, b).mul_add(weight, sum[1]);
    }
    sum
}

#[inline(always)]
fn apply<S: Simd>(
    simd: S,
    matrix: [f32x8<S>; 2],
    index: usize,
    from: &Unposed<'_>,
    to: &mut Posed<'_>,
) {
    let columns = split(matrix);
    to.positions[index] = first_three(point(simd, &columns, &from.positions[index]));
    if let Some(normal) = from.normals.get(index) {
        to.normals[index] = first_three(direction(simd, &columns, normal));
    }
    if let Some(&[x, y, z, side]) = from.tangents.get(index) {
        let [x, y, z] = first_three(direction(simd, &columns, &[x, y, z]));
        to.tangents[index] = [x, y, z, side];
    }
}

#[inline(always)]
fn split<S: Simd>([a, b]: [f32x8<S>; 2]) -> [f32x4<S>; 4] {
    let ((x, y), (z, w)) = (a.split(), b.split());
    [x, y, z, w]
}

#[inline(always)]
fn point<S: Simd>(simd: S, [x, y, z, w]: &[f32x4<S>; 4], point: &[f32; 3]) -> f32x4<S> {
    let sum = x.mul_add(f32x4::splat(simd, point[0]), *w);
    z.mul_add(f32x4::splat(simd, point[2]), y.mul_add(f32x4::splat(simd, point[1]), sum))
}

/// At unit length, unless it has none.
#[inline(always)]
fn direction<S: Simd>(simd: S, [x, y, z, _]: &[f32x4<S>; 4], line: &[f32; 3]) -> f32x4<S> {
    let sum = *x * f32x4::splat(simd, line[0]);
    let sum = z.mul_add(f32x4::splat(simd, line[2]), y.mul_add(f32x4::splat(simd, line[1]), sum));
    let squared = sum.mul_add(sum, f32x4::splat(simd, f32::MIN_POSITIVE)).reduce_sum();
    sum / f32x4::splat(simd, squared.sqrt())
}

#[inline(always)]
fn first_three<S: Simd>(value: f32x4<S>) -> [f32; 3] {
    let [x, y, z, _] = value.to_array();
    [x, y, z]
}

#[cfg(test)]
mod tests {
    use glam::{DMat4, DVec3, Vec3};

    use super::*;

    #[test]
    fn every_level_skins_as_a_plain_sum_of_matrices_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut numbers = |count| Vec::from_iter((0..count).map(|_| random.f32() - 0.4));
        let matrices = Vec::from_iter(numbers(60).chunks(12).map(Affine3A::from_cols_slice));
        let palette = Vec::from_iter(matrices.iter().copied().map(Columns::from));
        for (width, tangents) in [(0, 9), (4, 0), (4, 9), (8, 0), (8, 9)] {
            let (lines, weights, tangents) =
                (numbers(54), numbers(9 * width), numbers(4 * tangents));
            let joints = Vec::from_iter((0..9 * width as u16).map(|at| at * 7 % 5));
            let (positions, normals) = lines.as_chunks().0.split_at(9);
            let tangents = tangents.as_chunks().0;
            let from = Unposed { positions, normals, tangents, joints: &joints, weights: &weights };
            for level in Level::all() {
                let mut out = ([[0.0; 3]; 9], [[0.0; 3]; 9], tangents.to_vec());
                let mut to =
                    Posed { positions: &mut out.0, normals: &mut out.1, tangents: &mut out.2 };
                skin(level, &palette, from, &mut to);
                for at in 0..9 {
                    let wide = |joint: u16| Mat4::from(matrices[usize::from(joint)]).as_dmat4();
                    let pulls = (at * width..(at + 1) * width)
                        .map(|it| wide(joints[it]) * f64::from(weights[it]));
                    let matrix: DMat4 = pulls.reduce(|a, b| a + b).unwrap_or(wide(0));
                    let wide = |line: &[f32]| -> DVec3 { Vec3::from_slice(line).into() };
                    let times = |line: &[f32], w| (matrix * wide(line).extend(w)).truncate();
                    assert!(times(&positions[at], 1.0).distance(wide(&out.0[at])) < 1e-5);
                    assert!(times(&normals[at], 0.0).normalize().distance(wide(&out.1[at])) < 1e-4);
                    if let Some(tangent) = tangents.get(at) {
                        assert!(times(tangent, 0.0).normalize().distance(wide(&out.2[at])) < 1e-4);
                        assert_eq!(tangent[3], out.2[at][3]);
                    }
                }
            }
        }
    }
}
