//! Triangles that sound is blocked and reflected by.

use std::fmt;
use std::sync::Arc;

use glam::{Vec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::leaf_collapser::collapse;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::ray::{Ray, RayHit};

use super::material::Material;
use crate::Result;
use crate::error::error;

const MAX_TRIANGLES: usize = 1 << 22;
/// Each triangle is this much larger, as a share of its size, so that no ray slips between two.
const OVERLAP: f32 = 1e-4;

/// A mesh of triangles with materials, ready for rays. Clones share it, and it can be put in the
/// world many times.
///
/// Making one takes about a microsecond for each triangle, so make a large one in a job. Adding it
/// to the world, moving it and removing it are then quick.
///
/// ```
/// use foley::Transform;
/// use foley::audio::rooms::{Geometry, Material};
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let pillar = Geometry::cuboid([0.0; 3], [1.0, 4.0, 1.0], Material::STONE)?;
/// audio.add_geometry(&pillar, Transform::at([5.0, 0.0, -2.0]))?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone)]
pub struct Geometry(Arc<Mesh>);

struct Mesh {
    tree: Bvh2,
    /// In the tree's order.
    triangles: Vec<Triangle>,
    materials: Vec<Material>,
    warnings: Vec<String>,
}

#[derive(Clone, Copy)]
struct Triangle {
    corner: Vec3,
    edges: [Vec3; 2],
    material: u32,
}

/// Where a line meets a triangle.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    /// As a share of the line.
    pub at: f32,
    /// Of any length, and to either side.
    pub normal: Vec3,
    pub material: &'a Material,
}

impl Geometry {
    /// Triangles of one material: three `indices` into `positions` for each. Both sides count.
    ///
    /// # Errors
    /// As [`with_materials`](Self::with_materials).
    pub fn new(positions: &[[f32; 3]], indices: &[u32], material: Material) -> Result<Self> {
        Self::build(positions, indices, &[material], |_| 0)
    }

    /// Triangles that each have an index into `materials`. Those with no area are skipped, with a
    /// [warning](Self::warnings).
    ///
    /// # Errors
    /// If a position is not finite, an index or a material is out of range, the counts do not
    /// agree, or there are more than 4,194,304 triangles.
    pub fn with_materials(
        positions: &[[f32; 3]],
        indices: &[u32],
        materials: &[Material],
        material_indices: &[u32],
    ) -> Result<Self> {
        let (count, given) = (indices.len() / 3, material_indices.len());
        if count != given {
            return Err(error!(InvalidArgument, "{count} triangles have {given} material indices"));
        }
        Self::build(positions, indices, materials, |triangle| material_indices[triangle])
    }

    /// A solid box between two opposite corners.
    ///
    /// # Errors
    /// If a corner is not finite, or the material is out of range.
    pub fn cuboid(
        corner: impl Into<[f32; 3]>,
        opposite: impl Into<[f32; 3]>,
        material: Material,
    ) -> Result<Self> {
        let ends = [corner.into(), opposite.into()];
        let positions: [_; 8] =
            std::array::from_fn(|bits| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]));
        let faces = [[0, 1, 2], [4, 5, 6], [0, 1, 4], [2, 3, 6], [0, 2, 4], [1, 3, 5]];
        let triangles = faces.map(|[a, b, c]| [a, b, c, c, b, b + c - a]);
        Self::new(&positions, triangles.as_flattened(), material)
    }

    /// How many triangles it has kept.
    pub fn triangles(&self) -> usize {
        self.0.triangles.len()
    }

    /// What was skipped.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    fn build(
        positions: &[[f32; 3]],
        indices: &[u32],
        materials: &[Material],
        material_of: impl Fn(usize) -> u32,
    ) -> Result<Self> {
        let (triples, rest) = indices.as_chunks::<3>();
        if triples.len() > MAX_TRIANGLES {
            let count = triples.len();
            return Err(error!(
                TooLarge,
                "{count} triangles are past the limit of {MAX_TRIANGLES}"
            ));
        }
        if !rest.is_empty() {
            return Err(error!(
                InvalidArgument,
                "{} indices are not whole triangles",
                indices.len()
            ));
        }
        materials.iter().try_for_each(Material::check)?;
        let (mut triangles, mut boxes) = (Vec::new(), Vec::new());
        for (number, triple) in triples.iter().enumerate() {
            let corner = |index: u32| match positions.get(index as usize).map(|it| Vec3::from(*it))
            {
                Some(corner) if corner.abs().cmplt(Vec3::splat(1e9)).all() => Ok(corner),
                Some(corner) => Err(error!(InvalidArgument, "position {index} is {corner}")),
                None => Err(error!(InvalidArgument, "triangle {number} has no position {index}")),
            };
            let [a, b, c] = [corner(triple[0])?, corner(triple[1])?, corner(triple[2])?];
            let (edges, material) = ([b - a, c - a], material_of(number));
            if material as usize >= materials.len() {
                return Err(error!(
                    InvalidArgument,
                    "triangle {number} has no material {material}"
                ));
            }
            let longest = edges[0].length().max(edges[1].length());
            if (edges[0] / longest).cross(edges[1] / longest).length() > 1e-7 {
                let margin = 2.0 * OVERLAP * longest + 4.0 * f32::EPSILON * a.abs();
                let [low, high] = [a.min(b).min(c) - margin, a.max(b).max(c) + margin];
                boxes.push(Aabb::new(low.into(), high.into()));
                triangles.push(Triangle { corner: a, edges, material });
            }
        }
        let skipped = triples.len() - triangles.len();
        let warnings =
            (skipped > 0).then(|| format!("{skipped} triangles with no area are skipped"));
        let tree = tree_of(&boxes);
        let triangles = tree.primitive_indices.iter().map(|&at| triangles[at as usize]).collect();
        let (materials, warnings) = (materials.to_vec(), Vec::from_iter(warnings));
        Ok(Self(Arc::new(Mesh { tree, triangles, materials, warnings })))
    }

    /// The centre and the half size of a box around it.
    pub(super) fn bounds(&self) -> [Vec3; 2] {
        let bounds = self.0.tree.nodes.first().map(|root| *root.aabb()).unwrap_or_default();
        [bounds.center().into(), (bounds.diagonal() / 2.0).into()]
    }

    /// Visits every triangle on a line. What `visit` returns is the share of it still to search.
    #[inline]
    pub(super) fn cast<'a>(
        &'a self,
        (from, step): (Vec3A, Vec3A),
        limit: f32,
        mut visit: impl FnMut(Hit<'a>) -> f32,
    ) {
        let Mesh { tree, triangles, materials, .. } = &*self.0;
        tree.ray_traverse(Ray::new(from, step, 0.0, limit), &mut RayHit::none(), |ray, index| {
            let Triangle { corner, edges, material } = triangles[index];
            let (offset, edges) = (from - Vec3A::from(corner), edges.map(Vec3A::from));
            let (normal, swept) = (edges[0].cross(edges[1]), offset.cross(step));
            let scale = -normal.dot(step).recip();
            let (u, v) = (edges[1].dot(swept) * scale, -edges[0].dot(swept) * scale);
            let at = normal.dot(offset) * scale;
            let is_inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
            match is_inside && at >= 0.0 && at < ray.tmax {
                true => visit(Hit {
                    at,
                    normal: normal.into(),
                    material: &materials[material as usize],
                }),
                false => f32::INFINITY,
            }
        });
    }
}

/// The crate's own shortcuts read a clock, which the web lacks.
fn tree_of(boxes: &[Aabb]) -> Bvh2 {
    if boxes.is_empty() {
        return Bvh2::default();
    }
    let (order, search) = ((0..boxes.len() as u32).collect(), PlocSearchDistance::Low);
    let mut builder = PlocBuilder::with_capacity(boxes.len());
    let mut tree = builder.build(search, boxes, order, SortPrecision::U64, 0);
    collapse(&mut tree, 4, 1.0);
    tree
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Geometry({} triangles)", self.triangles())
    }
}
