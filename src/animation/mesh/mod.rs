//! Vertices, and skinning them on the CPU.

mod bounds;
mod data;
mod deform;
mod dual;
mod linear;

pub(crate) use data::{MOST_WEIGHTS, Vertices};
pub use data::{Material, Morph};
pub use deform::{Deformed, Skinning};

use self::bounds::Extents;
use super::JointId;
use super::pose::{Pose, Skeleton};
use crate::Result;
use crate::error::error;

/// Triangles of one material, on one node. A model has them only if it was loaded
/// [with meshes](super::ModelOptions::meshes).
///
/// Each list of a vertex's values has one item for each position, or is empty if the file has none.
///
/// ```
/// use foley::animation::{Deformed, Model, Pose};
///
/// let model = Model::options().meshes(true).load("assets/humanoid.glb")?;
/// let (mesh, mut posed) = (&model.meshes()[0], Deformed::default());
/// mesh.deform(&Pose::new(model.skeleton()), &mut posed);
/// assert_eq!(posed.positions().len(), mesh.positions().len());
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh {
    node: JointId,
    skin: Option<usize>,
    material: Material,
    pub(crate) vertices: Vertices,
    extents: Extents,
}

impl Mesh {
    pub(crate) fn new(
        skeleton: &Skeleton,
        node: JointId,
        skin: Option<usize>,
        material: Material,
        mut vertices: Vertices,
    ) -> Result<Self> {
        let skin = skin.filter(|_| !vertices.weights.is_empty());
        let joints = skin.map(|skin| skeleton.skins().get(skin).map(|skin| skin.joints.len()));
        if node.index() >= skeleton.joints().len() || joints == Some(None) {
            return Err(error!(Malformed, "its node or its skin does not exist"));
        }
        vertices.settle(joints.flatten())?;
        Ok(Self { node, skin, material, extents: Extents::of(&vertices), vertices })
    }

    /// The node that holds its morph weights, and that carries it unless it has a skin.
    pub fn node(&self) -> JointId {
        self.node
    }

    /// Which of the skeleton's [skins](Skeleton::skins) moves it.
    pub fn skin(&self) -> Option<usize> {
        self.skin
    }

    /// Enough of its look to draw it.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// Three vertices for each triangle, anticlockwise from the front.
    pub fn indices(&self) -> &[u32] {
        &self.vertices.indices
    }

    /// Where each vertex is before its skin's matrices, or its node's, take it to model space.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.vertices.positions
    }

    /// Each vertex's normal.
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.vertices.normals
    }

    /// Each vertex's tangent, and then 1 or -1 for the side that its bitangent is on.
    pub fn tangents(&self) -> &[[f32; 4]] {
        &self.vertices.tangents
    }

    /// Each vertex's place in the material's texture, from its top left corner.
    pub fn uvs(&self) -> &[[f32; 2]] {
        &self.vertices.uvs
    }

    /// Each vertex's red, green, blue and opacity.
    pub fn colors(&self) -> &[[f32; 4]] {
        &self.vertices.colors
    }

    /// How many joints and weights each vertex has: 4 or 8, or 0 without a skin.
    pub fn weights_per_vertex(&self) -> usize {
        self.vertices.weights_per_vertex()
    }

    /// Each vertex's joints, end to end, as indices into its skin's.
    pub fn joints(&self) -> &[u16] {
        &self.vertices.joints
    }

    /// A weight for each of [those joints](Self::joints). A vertex's add up to 1, heaviest first.
    pub fn weights(&self) -> &[f32] {
        &self.vertices.weights
    }

    /// For each vertex, how much of its skinning is by dual quaternions, from 0 to 1.
    pub fn dual_quaternion_shares(&self) -> &[f32] {
        &self.vertices.dual_shares
    }

    /// Its morph targets, in the order of its node's [weights](Pose::weights).
    pub fn morphs(&self) -> &[Morph] {
        &self.vertices.morphs
    }

    /// Moves the vertices to model space, by a pose's joints and morph weights.
    ///
    /// It allocates only while `out` grows. A pose of another model may leave `out` empty.
    pub fn deform(&self, pose: &Pose, out: &mut Deformed) {
        self.deform_morphed(pose, pose.weights(self.node), out);
    }

    /// Like [`Self::deform`], with other morph weights, such as a [face's](super::Face::weights).
    pub fn deform_morphed(&self, pose: &Pose, weights: &[f32], out: &mut Deformed) {
        out.fill(&self.vertices, self.matrices(pose), weights);
    }

    /// The lowest and highest corners of a box in model space that holds the posed mesh. It costs
    /// a pass over the joints, and none over the vertices.
    ///
    /// Dual quaternions can bulge a little past it. `None` if the pose lacks the mesh's skin or node.
    pub fn bounds(&self, pose: &Pose) -> Option<[[f32; 3]; 2]> {
        self.extents.posed(self.matrices(pose), pose.weights(self.node))
    }

    /// The skin's matrices, or the node's alone.
    fn matrices<'a>(&self, pose: &'a Pose) -> impl Iterator<Item = glam::Affine3A> + use<'a> {
        let own = pose.affine(self.node).filter(|_| self.skin.is_none());
        self.skin.into_iter().flat_map(|skin| dual::skin_matrices(pose, skin)).chain(own)
    }
}
