//! Turns one humanoid's clip into an ordinary clip of another.
//!
//! Each bone is turned in model space as far as the source's has turned from rest, so the rigs'
//! own axes do not matter. Limbs are first swung to lie as the source's do at rest, which squares
//! an A pose with a T pose. Only the hips and the root move, in proportion to the legs, and the
//! hips then shift so that the foot on the ground does not slide.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::humanoid::{Bone, Finger, Humanoid, Side};
use super::{Binding, ClipId, Model};
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Target};
use crate::animation::pose::Pose;
use crate::error::error;
use crate::{Result, Transform};

/// A humanoid at rest.
struct Rig<'a> {
    map: &'a Humanoid,
    rest: Pose,
    /// Takes +X to the character's left and +Y up, snapped to the nearest axes.
    facing: Quat,
    leg_length: f32,
}

impl<'a> Rig<'a> {
    fn new(model: &Model, map: &'a Humanoid) -> Result<Self> {
        model.check_joints(map.bones().map(|(_, joint)| joint))?;
        let rest = Pose::new(model.skeleton());
        let at = |bone| map.require(bone).map(|joint| rest.origin(joint));
        let (hip, other_hip) = (at(Bone::UpperLeg(Side::Left))?, at(Bone::UpperLeg(Side::Right))?);
        let (knee, ankle) = (at(Bone::LowerLeg(Side::Left))?, at(Bone::Foot(Side::Left))?);
        map.require(Bone::Hips)?;
        let nearest_axis = |v: Vec3| Vec3::AXES[v.abs().max_position()] * v.signum();
        let (left, up) = (nearest_axis(hip - other_hip), nearest_axis(hip - ankle));
        let leg_length = hip.distance(knee) + knee.distance(ankle);
        if left.dot(up) != 0.0 || !leg_length.is_normal() {
            return Err(error!(InvalidArgument, "the mapped legs are not side by side at rest"));
        }
        let facing = Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up)));
        Ok(Self { map, rest, facing, leg_length })
    }

    fn direction(&self, from: Bone, to: Bone) -> Option<Vec3> {
        let at = |bone| Some(self.rest.origin(self.map.joint(bone)?));
        (at(to)? - at(from)?).try_normalize()
    }
}

/// For a bone of a limb: the bone before it, and the one that it points at.
fn neighbours(bone: Bone) -> Option<(Option<Bone>, Bone)> {
    Some(match bone {
        Bone::UpperArm(side) => (None, Bone::LowerArm(side)),
        Bone::LowerArm(side) => (Some(Bone::UpperArm(side)), Bone::Hand(side)),
        Bone::Hand(side) => (Some(Bone::LowerArm(side)), Bone::Finger(side, Finger::Middle, 0)),
        Bone::Finger(side, finger, segment) => {
            let before = segment.checked_sub(1).map(|before| Bone::Finger(side, finger, before));
            (before.or(Some(Bone::Hand(side))), Bone::Finger(side, finger, segment.checked_add(1)?))
        }
        Bone::UpperLeg(side) => (None, Bone::LowerLeg(side)),
        Bone::LowerLeg(side) => (Some(Bone::UpperLeg(side)), Bone::Foot(side)),
        _ => return None,
    })
}

/// The swing that lays a bone of the target as the source's lies at rest.
fn alignment(bone: Bone, source: &Rig<'_>, target: &Rig<'_>, across: Quat) -> Quat {
    let Some((before, next)) = neighbours(bone) else { return Quat::IDENTITY };
    let carried = before.map_or(Quat::IDENTITY, |before| alignment(before, source, target, across));
    match (target.direction(bone, next), source.direction(bone, next)) {
        (Some(ours), Some(theirs)) => {
            Quat::from_rotation_arc(carried * ours, across * theirs) * carried
        }
        _ => carried,
    }
}

/// How far the foot that bears the weight is from where the source's would put it. Legs in other
/// proportions trace other paths at the same angles.
fn slide(
    pose: &Pose,
    source: &Rig<'_>,
    matrices: &[Affine3A],
    target: &Rig<'_>,
    convert: impl Fn(Vec3) -> Vec3,
) -> Vec3 {
    let stray = |side| {
        let [hip, foot] = [Bone::UpperLeg(side), Bone::Foot(side)];
        let (their_foot, their_hip) =
            (pose.origin(source.map.joint(foot)?), source.rest.origin(source.map.joint(hip)?));
        let our_foot = Vec3::from(matrices[target.map.joint(foot)?.index()].translation);
        let wanted = target.rest.origin(target.map.joint(hip)?) + convert(their_foot - their_hip);
        Some((our_foot - wanted, their_foot.dot(source.facing * Vec3::Y) / source.leg_length))
    };
    let (Some(left), Some(right)) = (stray(Side::Left), stray(Side::Right)) else {
        return Vec3::ZERO;
    };
    // The lower foot counts, and hands over smoothly to the other.
    left.0.lerp(right.0, 0.5 + 0.5 * ((left.1 - right.1) / 0.04).tanh())
}

/// One joint of the target that follows one of the source.
struct Link {
    source: JointId,
    /// What follows the source joint's rotation to give ours.
    offset: Quat,
    travels: bool,
    rotations: Vec<f32>,
    translations: Vec<f32>,
}

impl Model {
    /// Adds a clip of another humanoid under `name`, refitted to this one's proportions, bone axes
    /// and rest pose. The result is an ordinary clip, and costs the same to play.
    ///
    /// `map` is this model's bone map. Bones keep their lengths, and travel is scaled by the length
    /// of the legs. Markers come too. Extract root motion after.
    ///
    /// # Errors
    /// If a map lacks the hips or legs, or the clip is not one of `source`'s or has had its root
    /// motion extracted.
    pub fn retarget_clip(
        &mut self,
        name: &str,
        map: &Humanoid,
        source: &Model,
        source_map: &Humanoid,
        clip: ClipId,
    ) -> Result<Binding> {
        let clip = source.clip_to_copy(clip)?;
        let (theirs, ours) = (Rig::new(source, source_map)?, Rig::new(self, map)?);
        let (across, scale) =
            (ours.facing * theirs.facing.conjugate(), ours.leg_length / theirs.leg_length);
        let skeleton = self.skeleton();
        let mut links: Vec<_> = skeleton.joints().iter().map(|_| None).collect();
        let mut joints = vec![None; source.skeleton().joints().len()];
        for (bone, joint) in map.bones() {
            let Some(from) = source_map.joint(bone) else { continue };
            let aligned = alignment(bone, &theirs, &ours, across) * ours.rest.rotation(joint);
            joints[from.index()] = Some(joint);
            links[joint.index()] = Some(Link {
                source: from,
                offset: (across * theirs.rest.rotation(from)).conjugate() * aligned,
                travels: matches!(bone, Bone::Hips | Bone::Root),
                rotations: Vec::new(),
                translations: Vec::new(),
            });
        }

        let times = clip.packed.frame_times(clip.duration.as_f32());
        let mut matrices = vec![Affine3A::IDENTITY; links.len()];
        let mut moved = vec![false; joints.len()];
        let mut first = None;
        clip.packed.each_pose(source.skeleton(), &times, |pose| {
            let first: &Pose = first.get_or_insert_with(|| pose.clone());
            for (moved, joint) in moved.iter_mut().zip((0..).map(JointId)) {
                *moved |= pose.local(joint) != first.local(joint);
            }
            for &joint in skeleton.parents_first() {
                let parent = skeleton.parent(joint).map(|parent| matrices[parent.index()]);
                let (parent, mut local) =
                    (parent.unwrap_or_default(), skeleton.joints()[joint.index()].rest);
                if let Some(link) = &mut links[joint.index()] {
                    let rotation = across * pose.rotation(link.source) * link.offset;
                    local.rotation = (Quat::from_array(Transform::from_affine(&parent).rotation)
                        .conjugate()
                        * rotation)
                        .normalize()
                        .into();
                    link.rotations.extend(local.rotation);
                    if link.travels {
                        let travel = pose.origin(link.source) - theirs.rest.origin(link.source);
                        let place = ours.rest.origin(joint) + across * travel * scale;
                        local.translation = parent.inverse().transform_point3(place).into();
                        link.translations.extend(local.translation);
                    }
                }
                matrices[joint.index()] = parent * local.to_affine();
            }
            let slide = slide(pose, &theirs, &matrices, &ours, |travel| across * travel * scale);
            let hips =
                map.joint(Bone::Hips).and_then(|hips| Some((hips, links[hips.index()].as_mut()?)));
            if let Some((hips, Link { translations, .. })) = hips
                && let Some(place) = translations.last_chunk_mut()
            {
                let parent = skeleton.parent(hips).map(|parent| matrices[parent.index()]);
                *place = (Vec3::from(*place)
                    - parent.unwrap_or_default().inverse().transform_vector3(slide))
                .into();
            }
        });

        let mut curves = Vec::new();
        let curve = |target, values| Curve::new(target, Interpolation::Linear, &*times, values);
        for (link, joint) in links.iter().zip((0..).map(JointId)) {
            let Some(link) = link else { continue };
            curves.push(curve(Target::Rotation(joint), &link.rotations)?);
            if link.travels {
                curves.push(curve(Target::Translation(joint), &link.translations)?);
            }
        }
        let unbound = (0..joints.len()).filter(|index| moved[*index] && joints[*index].is_none());
        let unbound = unbound.map(JointId::from_index).collect();
        self.add_copy(CurveClip::new(name, curves), source, clip.markers(), &joints, unbound)
    }
}
