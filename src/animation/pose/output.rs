//! The finished pose, as the game reads it.

use glam::{Affine3A, Quat, Vec3};

use super::blend::Blender;
use super::hierarchy::{Matrices, Upcoming};
use super::local::LocalPose;
use super::skeleton::{FloatId, Skeleton};
use super::skinning::SkinBuffer;
use crate::animation::JointId;
use crate::animation::cpu::warm;
use crate::simd::Level;
use crate::{Rejections, Transform};

/// A character's joints and morph weights, as last evaluated.
///
/// *Model space* is the glTF scene's: right-handed, +Y up, in the file's units, with every node's
/// transform applied. Matrices are column-major unless a method says otherwise. The `write_`
/// methods fill as much of `out` as they have values for.
///
/// ```
/// use foley::animation::{Model, Pose};
///
/// let model = Model::load("assets/humanoid.glb")?;
/// let at_rest = Pose::new(model.skeleton());
/// let [_, height, _] = at_rest.position(model.joint("head")?).unwrap_or_default();
/// assert!(height > 1.0);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pose {
    pub(super) skeleton: Skeleton,
    pub(super) matrices: Matrices,
    floats: Vec<f32>,
    /// Whether the game has changed it since it was evaluated.
    pub(crate) edited: bool,
    keeps_locals: bool,
    pub(super) cold: Box<Cold>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cold {
    locals: LocalPose,
    pub placement: Affine3A,
    pub rejections: Rejections,
}

impl Pose {
    /// The skeleton at rest.
    pub fn new(skeleton: &Skeleton) -> Self {
        let mut pose = Self {
            skeleton: skeleton.clone(),
            matrices: Matrices::default(),
            floats: Vec::new(),
            edited: false,
            keeps_locals: false,
            cold: Box::default(),
        };
        pose.reset(skeleton);
        pose
    }

    /// Becomes a new pose, in the same memory.
    pub(crate) fn reset(&mut self, skeleton: &Skeleton) {
        (self.keeps_locals, self.cold.placement) = (false, Affine3A::IDENTITY);
        self.cold.rejections = Rejections::default();
        self.rebind(skeleton);
    }

    /// Goes to another skeleton's rest pose, keeping the game's settings.
    pub(crate) fn rebind(&mut self, skeleton: &Skeleton) {
        self.skeleton = skeleton.clone();
        self.matrices.copy_from(&skeleton.0.rest_matrices);
        self.floats.clear();
        self.floats.extend(skeleton.rest().floats());
        self.cold.locals.rotations.clear();
        self.edited = false;
    }

    /// Takes the first `groups` groups of a blender's finished pose.
    #[inline(always)]
    pub(crate) fn fill(&mut self, blender: &mut Blender, groups: usize, next: Upcoming) {
        let (pairs, level) = (&self.skeleton.0.pairs, blender.level);
        self.matrices.compute(level, &pairs[..groups.min(pairs.len())], blender.makings(), next);
        let local = &blender.pose;
        if !self.floats.is_empty() {
            self.floats.copy_from_slice(local.floats());
        }
        if self.keeps_locals {
            self.cold.locals.copy_from(local);
        }
        self.edited = false;
    }

    #[inline(always)]
    pub(crate) fn warm(&self, lines: usize) {
        self.matrices.warm(lines);
    }

    /// Asks for the memory that edits will want first.
    #[inline(always)]
    pub(crate) fn warm_for_edits(&self) {
        self.matrices.warm(16);
        warm(&raw const self.cold.placement, 2);
    }

    #[inline(always)]
    pub(crate) fn upcoming(&self, line: usize) -> Upcoming {
        self.matrices.upcoming(line)
    }

    /// The skeleton that is posed.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    #[inline]
    pub(crate) fn affine(&self, joint: JointId) -> Option<Affine3A> {
        Some(self.matrices.get(self.skeleton.slot(joint)?))
    }

    /// The rows of a joint that exists, which are two apart.
    #[inline(always)]
    pub(super) fn rows_of(&self, joint: JointId) -> &[[f32; 4]; 5] {
        self.matrices.starting_at(self.start_of(joint))
    }

    #[inline(always)]
    pub(super) fn rest_rows_of(&self, joint: JointId) -> &[[f32; 4]; 5] {
        self.skeleton.0.rest_matrices.starting_at(self.start_of(joint))
    }

    #[inline(always)]
    fn start_of(&self, joint: JointId) -> u32 {
        self.skeleton.0.starts[self.skeleton.ranks(joint).start as usize]
    }

    pub(crate) fn origin(&self, joint: JointId) -> Vec3 {
        self.position(joint).unwrap_or_default().into()
    }

    /// A joint's rotation in model space.
    pub(crate) fn rotation(&self, joint: JointId) -> Quat {
        Quat::from_array(Transform::from_affine(&self.affine(joint).unwrap_or_default()).rotation)
    }

    /// A joint's matrix in model space. It costs a few loads.
    #[inline]
    pub fn matrix(&self, joint: JointId) -> Option<[f32; 16]> {
        Some(self.matrices.mat4(self.skeleton.slot(joint)?).to_cols_array())
    }

    /// A joint's origin in model space.
    #[inline]
    pub fn position(&self, joint: JointId) -> Option<[f32; 3]> {
        Some(self.matrices.rows(self.skeleton.slot(joint)?).map(|row| row.w))
    }

    /// A joint's origin in the world, by the pose's [placement](Self::set_placement).
    #[inline]
    pub fn world_position(&self, joint: JointId) -> Option<[f32; 3]> {
        Some(self.cold.placement.transform_point3a(self.position(joint)?.into()).into())
    }

    /// Where the model stands in the world, as [last set](Self::set_placement).
    pub fn placement(&self) -> Transform {
        Transform::from_affine(&self.cold.placement)
    }

    pub(crate) fn placement_matrix(&self) -> Affine3A {
        self.cold.placement
    }

    /// Takes the edits so far for part of the evaluation, which need not be done again each frame.
    pub(crate) fn accept_edits(&mut self) {
        if std::mem::take(&mut self.edited) {
            self.cold.locals.rotations.clear();
        }
    }

    pub(crate) fn weights_mut(&mut self, joint: JointId) -> &mut [f32] {
        &mut self.floats[self.skeleton.weight_range(joint)]
    }

    /// The placement's translation, which is cheaper than all of it.
    #[inline]
    pub(crate) fn origin_in_world(&self) -> [f32; 3] {
        self.cold.placement.translation.into()
    }

    /// A joint's transform from its parent. See [`Self::keep_locals`] for the cost.
    pub fn local(&self, joint: JointId) -> Option<Transform> {
        let slot = self.skeleton.slot(joint)?;
        if self.keeps_locals && !self.edited && !self.cold.locals.rotations.is_empty() {
            return Some(self.cold.locals.get(slot));
        }
        let local = self.parent_matrix(joint).inverse() * self.matrices.get(slot);
        // Under a parent of no size any local gives the same pose.
        let rest = self.skeleton.joints()[joint.index()].rest;
        Some(if local.is_finite() { Transform::from_affine(&local) } else { rest })
    }

    pub(crate) fn parent_matrix(&self, joint: JointId) -> Affine3A {
        self.skeleton.parent(joint).and_then(|parent| self.affine(parent)).unwrap_or_default()
    }

    /// Makes each evaluation keep its local transforms, for a game that reads them all each frame.
    ///
    /// Otherwise, and after IK, they are worked out from the matrices, which is several times
    /// slower to read but costs other games nothing.
    pub fn keep_locals(&mut self, keep: bool) {
        self.keeps_locals = keep;
        self.cold.locals.rotations.clear();
    }

    /// A node's morph weights. Empty if it has none.
    pub fn weights(&self, joint: JointId) -> &[f32] {
        &self.floats[self.skeleton.weight_range(joint)]
    }

    /// The value of a custom float.
    pub fn float(&self, float: FloatId) -> Option<f32> {
        self.floats.get(float.0).copied()
    }

    /// Writes each node's transform from its parent, by joint index.
    pub fn write_locals(&self, out: &mut [Transform]) {
        let locals = (0..).map_while(|index| self.local(JointId(index)));
        out.iter_mut().zip(locals).for_each(|(out, local)| *out = local);
    }

    /// Writes each node's matrix in model space, by joint index.
    pub fn write_matrices(&self, out: &mut [[f32; 16]]) {
        for (out, &slot) in out.iter_mut().zip(&self.skeleton.0.slots) {
            *out = self.matrices.mat4(slot as usize).to_cols_array();
        }
    }

    /// Writes a skin's matrices, in the skin's own joint order. They take a vertex to model space.
    pub fn write_skin(&self, skin: usize, out: &mut [[f32; 16]]) {
        if let Some(plan) = self.skeleton.0.skin_plans.get(skin) {
            plan.write(Level::best(), &self.matrices, out, 0);
        }
    }

    /// Like [`Self::write_skin`], but each matrix is its top three **rows**: three `vec4`s to dot
    /// with the vertex.
    pub fn write_skin_3x4(&self, skin: usize, out: &mut [[f32; 12]]) {
        if let Some(plan) = self.skeleton.0.skin_plans.get(skin) {
            plan.write(Level::best(), &self.matrices, out, 0);
        }
    }

    /// Writes every skin's matrices, one skin after another, and gives whether all fitted.
    #[inline]
    pub(crate) fn write_skins(&self, level: Level, out: SkinBuffer<'_>) -> bool {
        out.fill(level, &self.skeleton.0.skin_plans, &self.matrices)
    }

    /// The edits that changed nothing.
    pub fn rejections(&self) -> &Rejections {
        &self.cold.rejections
    }
}
