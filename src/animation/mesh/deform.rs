//! A mesh as a pose deforms it: morphed, and then skinned.

use glam::{Affine3A, Vec3};

use super::data::Vertices;
use super::dual::{self, Dual};
use super::linear::{self, Columns, Posed, Unposed};
use crate::simd::Level;

/// How a vertex follows several joints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Skinning {
    /// As the artist chose. For glTF that is linear.
    #[default]
    AsAuthored,
    /// By the average of their matrices. It is the cheapest, and thins a twisted limb.
    Linear,
    /// By dual quaternions, which keep a limb's volume.
    DualQuaternion,
}

/// A mesh's vertices in model space, as [`Mesh::deform`](super::Mesh::deform) last wrote them.
///
/// Keep one and use it again, for any mesh. Normals and tangents are of unit length, and turn as a
/// shader's usually do: by the skin's own matrices, which is exact unless a joint is squashed.
#[derive(Clone, Debug)]
pub struct Deformed {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    tangents: Vec<[f32; 4]>,
    skinning: Skinning,
    level: Level,
    columns: Vec<Columns>,
    duals: Vec<Dual>,
    /// Positions and normals, before skinning.
    morphed: [Vec<[f32; 3]>; 2],
}

impl Default for Deformed {
    fn default() -> Self {
        Self::new(Skinning::default())
    }
}

impl Deformed {
    /// An empty one, which will skin in this way.
    pub fn new(skinning: Skinning) -> Self {
        Self {
            positions: Vec::new(),
            normals: Vec::new(),
            tangents: Vec::new(),
            skinning,
            level: Level::best(),
            columns: Vec::new(),
            duals: Vec::new(),
            morphed: Default::default(),
        }
    }

    /// Each vertex's position.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Each vertex's normal, if the mesh has them.
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.normals
    }

    /// Each vertex's tangent, if the mesh has them.
    pub fn tangents(&self) -> &[[f32; 4]] {
        &self.tangents
    }

    pub(super) fn fill(
        &mut self,
        mesh: &Vertices,
        matrices: impl Iterator<Item = Affine3A>,
        weights: &[f32],
    ) {
        let shares = match self.skinning {
            Skinning::AsAuthored => Some(&mesh.dual_shares[..]).filter(|it| !it.is_empty()),
            Skinning::Linear => None,
            Skinning::DualQuaternion => Some(&[][..]).filter(|_| !mesh.weights.is_empty()),
        };
        self.columns.clear();
        self.duals.clear();
        for matrix in matrices {
            self.columns.push(matrix.into());
            self.duals.extend(shares.map(|_| Dual::from(matrix)));
        }
        let fits = usize::from(self.columns.len() > usize::from(mesh.last_joint));
        self.positions.resize(mesh.positions.len() * fits, [0.0; 3]);
        self.normals.resize(mesh.normals.len() * fits, [0.0; 3]);
        self.tangents.resize(mesh.tangents.len() * fits, [0.0; 4]);
        if fits == 0 {
            return;
        }
        let [positions, normals] = morph(mesh, weights, &mut self.morphed);
        let Vertices { tangents, joints, weights, .. } = mesh;
        let from = Unposed { positions, normals, tangents, joints, weights };
        let Self { positions, normals, tangents, .. } = self;
        let mut to = Posed { positions, normals, tangents };
        if shares.is_none_or(|shares| shares.iter().any(|share| *share < 1.0)) {
            linear::skin(self.level, &self.columns, from, &mut to);
        }
        if let Some(shares) = shares {
            dual::skin(&self.duals, shares, from, &mut to);
        }
    }
}

/// The mesh's positions and normals with its morph targets added. Those at rest cost nothing.
fn morph<'a>(
    mesh: &'a Vertices,
    weights: &[f32],
    morphed: &'a mut [Vec<[f32; 3]>; 2],
) -> [&'a [[f32; 3]]; 2] {
    let active = mesh.morphs.iter().zip(weights).filter(|(_, weight)| weight.is_normal());
    if active.clone().next().is_none() {
        return [&mesh.positions, &mesh.normals];
    }
    morphed[0].clone_from(&mesh.positions);
    morphed[1].clone_from(&mesh.normals);
    for (morph, weight) in active {
        for (values, offsets) in morphed.iter_mut().zip([&morph.positions, &morph.normals]) {
            for (vertex, offset) in morph.vertices.iter().zip(offsets) {
                if let Some(value) = values.get_mut(*vertex as usize) {
                    *value = (Vec3::from(*value) + Vec3::from(*offset) * *weight).into();
                }
            }
        }
    }
    [&morphed[0], &morphed[1]]
}
