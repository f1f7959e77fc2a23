//! The nodes of a model, their rest pose, and the skins that hang on them.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3A};

use super::hierarchy::{Matrices, Pair, first_half_row};
use super::lanes::Row;
use super::local::{LocalPose, ROWS_PER_GROUP};
use super::skinning::SkinPlan;
use crate::animation::JointId;
use crate::animation::names::find_unique;
use crate::error::error;
use crate::{Result, Transform};

/// One node of a [`Skeleton`].
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub(crate) name: String,
    pub(crate) parent: Option<JointId>,
    pub(crate) rest: Transform,
    pub(crate) weights: Vec<f32>,
}

impl Joint {
    /// A root node with its rest transform. The name may be empty, and need not be unique.
    pub fn new(name: &str, rest: Transform) -> Self {
        Self { name: name.into(), parent: None, rest, weights: Vec::new() }
    }

    /// Puts it under another node, which may come before or after it.
    #[must_use]
    pub fn with_parent(self, parent: JointId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Gives it morph targets, by their weights at rest.
    #[must_use]
    pub fn with_weights(self, weights: impl Into<Vec<f32>>) -> Self {
        Self { weights: weights.into(), ..self }
    }

    /// The node's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The node's parent.
    pub fn parent(&self) -> Option<JointId> {
        self.parent
    }

    /// The transform from the parent when no clip moves it.
    pub fn rest(&self) -> Transform {
        self.rest
    }

    /// The morph weights when no clip moves them.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }
}

/// The joints that a mesh's vertices name, in the order that they name them.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    pub(crate) joints: Vec<JointId>,
    pub(crate) inverse_binds: Vec<Mat4>,
}

impl Skin {
    /// Makes a skin from each joint and its column-major inverse bind matrix.
    pub fn new(joints: impl IntoIterator<Item = (JointId, [f32; 16])>) -> Self {
        let (joints, inverse_binds) =
            joints.into_iter().map(|(joint, bind)| (joint, Mat4::from_cols_array(&bind))).unzip();
        Self { joints, inverse_binds }
    }

    /// The joints, one for each skin matrix.
    pub fn joints(&self) -> &[JointId] {
        &self.joints
    }
}

/// A custom float of a model, resolved from its name by [`Skeleton::float`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatId(pub(super) usize);

/// A model's nodes and skins. Immutable, and cheap to clone.
///
/// ```
/// use foley::Transform;
/// use foley::animation::{Joint, JointId, Skeleton};
///
/// let post = Joint::new("post", Transform::IDENTITY);
/// let sign = Joint::new("sign", Transform::at([0.0, 2.0, 0.0])).with_parent(JointId::from_index(0));
/// let skeleton = Skeleton::new([post, sign], [])?;
/// assert_eq!(skeleton.joint("sign")?.index(), 1);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Skeleton(pub(super) Arc<Layout>);

#[derive(Clone, Debug)]
pub(super) struct Layout {
    nodes: Vec<Joint>,
    skins: Vec<Skin>,
    size: f32,
    /// Each node's slot.
    pub slots: Vec<u32>,
    pub pairs: Vec<[Pair; 4]>,
    /// The nodes depth first, and where each one's subtree lies in that list.
    depth_first: Vec<JointId>,
    subtrees: Vec<Range<u32>>,
    /// In that order, where each one's model matrix starts; and for each slot, its rank there.
    pub starts: Vec<u32>,
    pub slot_ranks: Vec<Row>,
    /// Where each node's morph weights start among the floats, and last where they all end.
    weight_starts: Vec<usize>,
    float_names: Vec<String>,
    pub rest: LocalPose,
    pub rest_matrices: Matrices,
    pub skin_plans: Vec<SkinPlan>,
}

impl Skeleton {
    /// Makes a skeleton. A [`JointId`] is an index into `nodes`.
    ///
    /// # Errors
    /// If a parent or a skin's joint does not exist, parents form a cycle, or a number is not
    /// finite.
    pub fn new(
        nodes: impl IntoIterator<Item = Joint>,
        skins: impl IntoIterator<Item = Skin>,
    ) -> Result<Self> {
        let (mut nodes, skins) = (Vec::from_iter(nodes), Vec::from_iter(skins));
        check(&mut nodes, &skins)?;
        let (depth_first, subtrees) = walk(&nodes)?;
        let slots = assign_slots(&nodes, &skins, &depth_first, &subtrees);
        let groups = nodes.len().div_ceil(8);

        let mut weight_starts = vec![0];
        let mut floats = Vec::new();
        for node in &nodes {
            floats.extend(&node.weights);
            weight_starts.push(floats.len());
        }
        let mut rest = LocalPose {
            rotations: vec![Default::default(); groups],
            linear: vec![Row::default(); groups * ROWS_PER_GROUP + floats.len().div_ceil(8)],
            ..LocalPose::default()
        };
        (0..groups * 8).for_each(|slot| rest.set(slot, Transform::IDENTITY));
        rest.numbers_mut()[groups * ROWS_PER_GROUP * 8..][..floats.len()].copy_from_slice(&floats);
        let mut parents = vec![None; groups * 8];
        for (node, &slot) in nodes.iter().zip(&slots) {
            rest.set(slot as usize, node.rest);
            parents[slot as usize] = node.parent.map(|parent| slots[parent.index()] as usize);
        }
        rest.declare_rest();
        let pairs = Pair::plan(&parents);
        let rest_matrices = Matrices::of(&pairs, &rest);

        let origins = slots.iter().map(|&slot| rest_matrices.get(slot as usize).translation);
        let (low, high) = origins.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), origin| {
            (low.min(origin), high.max(origin))
        });
        let mut slot_ranks = vec![Row([-1.0; 8]); groups];
        for (&slot, subtree) in slots.iter().zip(&subtrees) {
            slot_ranks[slot as usize / 8].0[slot as usize % 8] = subtree.start as f32;
        }
        let start = |joint: &JointId| first_half_row(slots[joint.index()] as usize) as u32;
        let plan = |skin: &Skin| {
            SkinPlan::new(|at| slots[skin.joints[at].index()] as usize, &skin.inverse_binds)
        };
        Ok(Self(Arc::new(Layout {
            size: (high - low).max_element().clamp(1.0, f32::MAX),
            skin_plans: skins.iter().map(plan).collect(),
            float_names: Vec::new(),
            starts: depth_first.iter().map(start).collect(),
            slot_ranks,
            nodes,
            skins,
            slots,
            pairs,
            depth_first,
            subtrees,
            weight_starts,
            rest,
            rest_matrices,
        })))
    }

    /// The nodes, by joint index.
    pub fn joints(&self) -> &[Joint] {
        &self.0.nodes
    }

    /// The skins, in the file's order.
    pub fn skins(&self) -> &[Skin] {
        &self.0.skins
    }

    /// The longest side of the box around the nodes at rest, and at least 1.
    pub fn size(&self) -> f32 {
        self.0.size
    }

    /// Finds a joint by name.
    ///
    /// # Errors
    /// If no node has the name, or several do.
    pub fn joint(&self, name: &str) -> Result<JointId> {
        find_unique("joint", name, self.joints().iter().map(Joint::name)).map(JointId::from_index)
    }

    /// Finds a custom float: a one-number [`Target::Value`](crate::animation::Target::Value) of any
    /// of the model's clips. It is 0 where no clip sets it.
    ///
    /// # Errors
    /// If no clip has such a curve.
    pub fn float(&self, name: &str) -> Result<FloatId> {
        let index = find_unique("float", name, self.float_names().iter().map(String::as_str))?;
        Ok(FloatId(self.0.weight_starts[self.joints().len()] + index))
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn float_names(&self) -> &[String] {
        &self.0.float_names
    }

    /// How many morph weights and custom floats there are.
    pub(crate) fn float_count(&self) -> usize {
        self.0.weight_starts[self.joints().len()] + self.float_names().len()
    }

    /// Appends a custom float, unless it is there. Clips packed before stay valid.
    pub(crate) fn declare_float(&mut self, name: &str) {
        if !self.float_names().iter().any(|known| known == name) {
            let layout = Arc::make_mut(&mut self.0);
            layout.float_names.push(name.into());
            let floats = layout.weight_starts[layout.nodes.len()] + layout.float_names.len();
            let rows = layout.pairs.len() * ROWS_PER_GROUP + floats.div_ceil(8);
            layout.rest.linear.resize(rows, Row::default());
        }
    }

    #[inline]
    pub(crate) fn groups(&self) -> usize {
        self.0.pairs.len()
    }

    #[inline]
    pub(crate) fn slot(&self, joint: JointId) -> Option<usize> {
        self.0.slots.get(joint.index()).map(|slot| *slot as usize)
    }

    #[inline]
    pub(crate) fn rest(&self) -> &LocalPose {
        &self.0.rest
    }

    /// A joint's model matrix at rest.
    pub(crate) fn rest_matrix(&self, joint: JointId) -> Affine3A {
        self.0.rest_matrices.get(self.0.slots[joint.index()] as usize)
    }

    /// Every joint, each after its parent.
    pub(crate) fn parents_first(&self) -> &[JointId] {
        &self.0.depth_first
    }

    /// A joint and all below it, each after its parent.
    pub(crate) fn subtree(&self, joint: JointId) -> &[JointId] {
        let range = self.ranks(joint);
        &self.0.depth_first[range.start as usize..range.end as usize]
    }

    /// Where [`Self::subtree`] lies in [`Self::parents_first`].
    #[inline(always)]
    pub(crate) fn ranks(&self, joint: JointId) -> Range<u32> {
        self.0.subtrees.get(joint.index()).cloned().unwrap_or_default()
    }

    pub(crate) fn parent(&self, joint: JointId) -> Option<JointId> {
        self.joints().get(joint.index())?.parent
    }

    /// Where a node's morph weights lie among the floats.
    pub(super) fn weight_range(&self, joint: JointId) -> Range<usize> {
        match self.0.weight_starts.get(joint.index()..joint.index().saturating_add(2)) {
            Some(&[start, end]) => start..end,
            _ => 0..0,
        }
    }
}

fn check(nodes: &mut [Joint], skins: &[Skin]) -> Result<()> {
    let count = nodes.len();
    for (index, node) in nodes.iter_mut().enumerate() {
        let finite = node.weights.iter().all(|weight| weight.is_finite());
        node.rest = node.rest.checked().filter(|_| finite).ok_or_else(|| {
            error!(
                InvalidArgument,
                "node {index} has a zero rotation or a number that is not finite"
            )
        })?;
        if node.parent.is_some_and(|parent| parent.index() >= count) {
            return Err(error!(InvalidArgument, "the parent of node {index} does not exist"));
        }
    }
    let sound = |skin: &Skin| {
        skin.joints.iter().all(|joint| joint.index() < count)
            && skin.inverse_binds.iter().all(Mat4::is_finite)
    };
    match skins.iter().position(|skin| !sound(skin)) {
        Some(index) => Err(error!(InvalidArgument, "skin {index} has a bad joint or bind matrix")),
        None => Ok(()),
    }
}

/// The nodes depth first, and each one's subtree in that list. It does not recurse.
fn walk(nodes: &[Joint]) -> Result<(Vec<JointId>, Vec<Range<u32>>)> {
    let mut children = vec![Vec::new(); nodes.len()];
    let mut stack = Vec::new();
    for (index, node) in nodes.iter().enumerate().rev() {
        let siblings = node.parent.map_or(&mut stack, |parent| &mut children[parent.index()]);
        siblings.push(JointId::from_index(index));
    }
    let (mut order, mut subtrees) = (Vec::new(), vec![0..0; nodes.len()]);
    while let Some(joint) = stack.pop() {
        subtrees[joint.index()] = order.len() as u32..order.len() as u32 + 1;
        order.push(joint);
        stack.extend(&children[joint.index()]);
    }
    if let Some(index) = subtrees.iter().position(Range::is_empty) {
        return Err(error!(InvalidArgument, "the parents of node {index} form a cycle"));
    }
    for joint in order.iter().rev() {
        if let Some(parent) = nodes[joint.index()].parent {
            let end = subtrees[joint.index()].end.max(subtrees[parent.index()].end);
            subtrees[parent.index()].end = end;
        }
    }
    Ok((order, subtrees))
}

/// Lays the nodes out breadth first. Fingers then share groups, which clips often skip whole, the
/// first groups are a coarser skeleton, and a joint seldom waits for the one before it.
fn assign_slots(
    nodes: &[Joint],
    skins: &[Skin],
    order: &[JointId],
    subtrees: &[Range<u32>],
) -> Vec<u32> {
    let mut depths = vec![0; nodes.len()];
    for joint in order {
        let parent = nodes[joint.index()].parent;
        depths[joint.index()] = parent.map_or(0, |parent| depths[parent.index()] + 1);
    }
    // Leaves that no skin uses are meshes, which rarely move. They go last.
    let mut last: Vec<_> =
        subtrees.iter().map(|tree| tree.len() == 1 && !skins.is_empty()).collect();
    skins.iter().flat_map(Skin::joints).for_each(|joint| last[joint.index()] = false);
    let mut order = order.to_vec();
    order.sort_by_key(|joint| (last[joint.index()], depths[joint.index()]));
    let mut slots = vec![0; nodes.len()];
    for (rank, joint) in order.iter().enumerate() {
        slots[joint.index()] = Pair::slot_of_rank(rank) as u32;
    }
    slots
}
