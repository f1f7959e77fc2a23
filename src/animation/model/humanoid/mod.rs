//! Which joint of a skeleton is which bone of a person.

mod bone;
mod guess;
mod names;

use std::collections::BTreeMap;

pub use bone::{Bone, Finger, Side};
pub(crate) use bone::{FINGERS, SIDES};
use glam::Vec3;
pub(super) use names::without_namespace;

use crate::Result;
use crate::animation::JointId;
use crate::animation::pose::{Limb, Skeleton};
use crate::error::error;

/// A map from [`Bone`]s to one skeleton's joints.
///
/// ```
/// use foley::animation::{Bone, Model, Side};
///
/// let model = Model::load("assets/humanoid.glb")?;
/// assert_eq!(model.humanoid().joint(Bone::Foot(Side::Left)), Some(model.joint("foot.L")?));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Humanoid {
    joints: BTreeMap<Bone, JointId>,
}

impl Humanoid {
    /// Guesses the map from the joints' names and their places in the hierarchy.
    ///
    /// It knows the schemes of Mixamo, Rigify, Unreal, VRM and 3ds Max's Biped, and their common
    /// variations. Check it with [`Self::bones`] and correct it with [`Self::with`].
    /// [`Model::humanoid`](super::Model::humanoid) also uses a map that the file gives.
    pub fn guess(skeleton: &Skeleton) -> Self {
        Self { joints: guess::bones(skeleton) }
    }

    /// Sets a bone's joint, or with `None` leaves the bone out.
    #[must_use]
    pub fn with(mut self, bone: Bone, joint: impl Into<Option<JointId>>) -> Self {
        match joint.into() {
            Some(joint) => self.joints.insert(bone, joint),
            None => self.joints.remove(&bone),
        };
        self
    }

    /// A bone's joint.
    pub fn joint(&self, bone: Bone) -> Option<JointId> {
        self.joints.get(&bone).copied()
    }

    /// Every bone that has a joint.
    pub fn bones(&self) -> impl Iterator<Item = (Bone, JointId)> {
        self.joints.iter().map(|(bone, joint)| (*bone, *joint))
    }

    /// A leg, for IK. When straight, it bends with its knee to the character's front.
    ///
    /// # Errors
    /// If one of its three bones is missing or out of order.
    pub fn leg(&self, skeleton: &Skeleton, side: Side) -> Result<Limb> {
        self.limb(skeleton, Bone::leg(side), 1.0)
    }

    /// An arm, for IK. When straight, it bends with its elbow to the character's back.
    ///
    /// # Errors
    /// If one of its three bones is missing or out of order.
    pub fn arm(&self, skeleton: &Skeleton, side: Side) -> Result<Limb> {
        self.limb(skeleton, Bone::arm(side), -1.0)
    }

    fn limb(&self, skeleton: &Skeleton, bones: [Bone; 3], forward: f32) -> Result<Limb> {
        let [upper, middle, end] = bones.map(|bone| self.require(bone));
        let limb = Limb::new(skeleton, upper?, middle?, end?)?;
        Ok(limb.bending_toward(skeleton, self.front(skeleton).unwrap_or(Vec3::Z) * forward))
    }

    /// Which way the body faces at rest.
    fn front(&self, skeleton: &Skeleton) -> Option<Vec3> {
        let at = |bone| {
            let joint = self.joint(bone).filter(|joint| skeleton.slot(*joint).is_some())?;
            Some(Vec3::from(skeleton.rest_matrix(joint).translation))
        };
        let line = |from, to| (at(to)? - at(from)?).try_normalize();
        let across = |bone: fn(Side) -> Bone| line(bone(Side::Right), bone(Side::Left));
        let left = across(Bone::UpperLeg).or_else(|| across(Bone::UpperArm))?;
        let up = line(Bone::Hips, Bone::Head).unwrap_or(Vec3::Y);
        let front = left.cross(up).try_normalize()?;
        // A mirrored rig has its left on the other side, and only its toes tell.
        let toes = SIDES.into_iter().filter_map(|side| line(Bone::Foot(side), Bone::Toes(side)));
        let backward = toes.map(|toes| toes.dot(front)).reduce(f32::max).is_some_and(|z| z < -0.3);
        Some(if backward { -front } else { front })
    }

    fn require(&self, bone: Bone) -> Result<JointId> {
        self.joint(bone).ok_or_else(|| error!(NotFound, "the bone map has no joint for {bone:?}"))
    }
}
