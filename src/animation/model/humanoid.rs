//! Which joint of a skeleton is which bone of a person.

use std::collections::BTreeMap;

use super::bind::without_namespace;
use crate::Result;
use crate::animation::JointId;
use crate::animation::pose::{Limb, Skeleton};
use crate::error::error;

/// The character's own left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

/// A finger of a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

/// A bone of a person, named for the part that it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Bone {
    /// The joint on the ground that carries the whole body, where a rig has one.
    Root,
    Hips,
    /// The lowest joint of the back.
    Spine,
    /// A joint in the middle of the back, where there are three or more.
    Waist,
    /// The joint that the arms and neck hang from.
    Chest,
    Neck,
    Head,
    Shoulder(Side),
    UpperArm(Side),
    LowerArm(Side),
    Hand(Side),
    /// A finger's joint, counted from 0 at the knuckle.
    Finger(Side, Finger, u8),
    UpperLeg(Side),
    LowerLeg(Side),
    Foot(Side),
    Toes(Side),
}

/// A map from [`Bone`]s to one skeleton's joints.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Humanoid {
    pub(super) joints: BTreeMap<Bone, JointId>,
}

impl Humanoid {
    /// Guesses the map from the joints' names and their places in the hierarchy.
    ///
    /// It knows the schemes of Mixamo, Rigify, Unreal, VRM and 3ds Max's Biped, and their common
    /// variations. Check it with [`Self::bones`] and correct it with [`Self::with`].
    pub fn guess(skeleton: &Skeleton) -> Self {
        let mut map = Self::default();
        let mut skinned = vec![skeleton.skins().is_empty(); skeleton.joints().len()];
        let joints = skeleton.skins().iter().flat_map(|skin| skin.joints());
        joints.for_each(|joint| skinned[joint.index()] = true);
        // Parents come first, so a bone's first segment wins over its twists and ends.
        for &joint in skeleton.parents_first().iter().filter(|joint| skinned[joint.index()]) {
            match bone_named(&skeleton.joints()[joint.index()].name) {
                Some(Bone::Finger(side, finger, _)) => {
                    let mut free = (0..3).map(|segment| Bone::Finger(side, finger, segment));
                    let free = free.find(|bone| !map.joints.contains_key(bone));
                    map.joints.extend(free.map(|bone| (bone, joint)));
                }
                Some(bone) => drop(map.joints.entry(bone).or_insert(joint)),
                None => {}
            }
        }
        map.find_trunk(skeleton, &skinned);
        map
    }

    /// Schemes number the back in too many ways, so its bones are found by where the limbs meet.
    fn find_trunk(&mut self, skeleton: &Skeleton, skinned: &[bool]) {
        let up_from = |joint| std::iter::successors(joint, |joint| skeleton.parent(*joint));
        let meeting = |a: Option<JointId>, b: Option<JointId>| {
            let others: Vec<_> = up_from(b).collect();
            up_from(a).find(|joint| others.contains(joint))
        };
        let chest = meeting(
            self.joint(Bone::UpperArm(Side::Left)),
            self.joint(Bone::UpperArm(Side::Right)),
        );
        let hips =
            meeting(self.joint(Bone::UpperLeg(Side::Left)), chest).or(self.joint(Bone::Hips));
        let back: Vec<_> = up_from(chest).take_while(|joint| Some(*joint) != hips).collect();
        let neck =
            up_from(self.joint(Bone::Head)).skip(1).take_while(|at| Some(*at) != chest).last();
        let root = up_from(hips).nth(1).filter(|joint| skinned[joint.index()]);
        let found = [
            (Bone::Root, root),
            (Bone::Hips, hips),
            (Bone::Spine, back.last().copied().filter(|_| back.len() > 1)),
            (Bone::Waist, back.get(back.len() / 2).copied().filter(|_| back.len() > 2)),
            (Bone::Chest, back.first().copied()),
            (Bone::Neck, neck.filter(|_| chest.is_some())),
        ];
        self.joints.extend(found.into_iter().filter_map(|(bone, joint)| Some((bone, joint?))));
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

    /// A leg, for IK.
    ///
    /// # Errors
    /// If one of its three bones is missing or out of order.
    pub fn leg(&self, skeleton: &Skeleton, side: Side) -> Result<Limb> {
        self.limb(skeleton, [Bone::UpperLeg(side), Bone::LowerLeg(side), Bone::Foot(side)])
    }

    /// An arm, for IK.
    ///
    /// # Errors
    /// If one of its three bones is missing or out of order.
    pub fn arm(&self, skeleton: &Skeleton, side: Side) -> Result<Limb> {
        self.limb(skeleton, [Bone::UpperArm(side), Bone::LowerArm(side), Bone::Hand(side)])
    }

    fn limb(&self, skeleton: &Skeleton, [upper, middle, end]: [Bone; 3]) -> Result<Limb> {
        Limb::new(skeleton, self.require(upper)?, self.require(middle)?, self.require(end)?)
    }

    pub(super) fn require(&self, bone: Bone) -> Result<JointId> {
        self.joint(bone).ok_or_else(|| error!(NotFound, "the bone map has no joint for {bone:?}"))
    }
}

/// A name's words in lower case, split at punctuation, digits and capitals.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = without_namespace(name).chars().collect();
    let mut text = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let lower_at = |index: usize| letters.get(index).is_some_and(|c| c.is_lowercase());
        if letter.is_uppercase() && (lower_at(index.wrapping_sub(1)) || lower_at(index + 1)) {
            text.push(' ');
        }
        text.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    text.split_whitespace().map(String::from).collect()
}

fn bone_named(name: &str) -> Option<Bone> {
    const PREFIXES: [&str; 12] =
        ["def", "mixamorig", "j", "bip", "c", "b", "f", "cc", "base", "bone", "joint", "jnt"];
    const SEGMENTS: [&str; 4] = ["proximal", "intermediate", "distal", "finger"];
    let (mut side, mut rest) = (None, String::new());
    for word in words(name) {
        match word.as_str() {
            "l" | "left" => side = Some(Side::Left),
            "r" | "right" => side = Some(Side::Right),
            word if PREFIXES.contains(&word) || SEGMENTS.contains(&word) => {}
            word => rest.push_str(word),
        }
    }
    let finger = |finger| Some(Bone::Finger(side?, finger, 0));
    Some(match rest.strip_prefix("hand").filter(|finger| !finger.is_empty()).unwrap_or(&rest) {
        "hips" | "hip" | "pelvis" if side.is_none() => Bone::Hips,
        "head" => Bone::Head,
        // Rigify's head is the last of its numbered spine.
        "spine" if name.ends_with("spine.006") => Bone::Head,
        "shoulder" | "clavicle" | "collar" => Bone::Shoulder(side?),
        "upperarm" | "arm" | "uparm" => Bone::UpperArm(side?),
        "lowerarm" | "forearm" | "elbow" => Bone::LowerArm(side?),
        "hand" | "wrist" => Bone::Hand(side?),
        "upperleg" | "upleg" | "thigh" => Bone::UpperLeg(side?),
        "lowerleg" | "leg" | "shin" | "calf" | "knee" => Bone::LowerLeg(side?),
        "foot" | "ankle" => Bone::Foot(side?),
        "toe" | "toes" | "ball" => Bone::Toes(side?),
        "thumb" | "thumbmetacarpal" => finger(Finger::Thumb)?,
        "index" => finger(Finger::Index)?,
        "middle" | "mid" => finger(Finger::Middle)?,
        "ring" => finger(Finger::Ring)?,
        "pinky" | "little" => finger(Finger::Little)?,
        _ => return None,
    })
}
