//! A rig's neutral pose: standing upright with its feet flat, whatever its limbs do.
//!
//! Exporters often leave the nodes in a frame of some clip. The pose is then in the skin's bind
//! matrices or in another file, and in either case in a space of its own, which must be found.

use glam::{Affine3A, Vec3};

use crate::Transform;
use crate::animation::JointId;
use crate::animation::model::geometry::{nearest_axis, rotation, rotation_with_scale};
use crate::animation::model::humanoid::{Bone, Humanoid, SIDES, Side};
use crate::animation::pose::{Skeleton, Skin};

/// How many nodes' spaces are tried as the one that a pose was given in.
const MOST_SPACES: usize = 64;

/// Matrices for some of a skeleton's joints, in any one space.
pub(super) type Given = Vec<Option<Affine3A>>;

#[derive(Clone)]
pub(super) struct Neutral {
    pub locals: Vec<Transform>,
    pub matrices: Vec<Affine3A>,
    /// Whether its height above the floor had to be guessed.
    pub adrift: bool,
}

impl Neutral {
    pub fn rest(skeleton: &Skeleton) -> Self {
        Self::from_locals(skeleton, |joint, _| skeleton.joints()[joint.index()].rest)
    }

    /// `local` is given each joint and its parent's matrix.
    pub fn from_locals(
        skeleton: &Skeleton,
        local: impl Fn(JointId, Affine3A) -> Transform,
    ) -> Self {
        let count = skeleton.joints().len();
        let (mut locals, mut matrices) =
            (vec![Transform::IDENTITY; count], vec![Affine3A::IDENTITY; count]);
        for &joint in skeleton.parents_first() {
            let parent = skeleton.parent(joint).map(|at| matrices[at.index()]).unwrap_or_default();
            locals[joint.index()] = local(joint, parent);
            matrices[joint.index()] = parent * locals[joint.index()].to_affine();
        }
        Self { locals, matrices, adrift: false }
    }

    pub fn at(&self, joint: JointId) -> Vec3 {
        self.matrices[joint.index()].translation.into()
    }

    /// Brings a pose into the skeleton's own space and size. `None` if it lacks the hips or a leg.
    pub fn from_given(skeleton: &Skeleton, map: &Humanoid, given: &Given) -> Option<Self> {
        let (space, adrift) = find_space(skeleton, map, given)?;
        let posed = Self::from_locals(skeleton, |joint, parent| {
            let rest = skeleton.joints()[joint.index()].rest;
            let local = given[joint.index()].map(|matrix| parent.inverse() * space * matrix);
            local.filter(Affine3A::is_finite).map_or(rest, |local| Transform {
                translation: local.translation.into(),
                rotation: rotation_with_scale(local.matrix3, rest.scale).into(),
                ..rest
            })
        });
        Some(Self { adrift, ..posed })
    }

    /// The same pose with the skeleton's own lengths of bone, and its ankles as high as they were.
    pub fn with_own_lengths(&self, skeleton: &Skeleton, map: &Humanoid) -> Option<Self> {
        let (hips, foot) = (map.joint(Bone::Hips)?, map.joint(Bone::Foot(Side::Left))?);
        let mut own = vec![false; self.locals.len()];
        skeleton.subtree(hips)[1..].iter().for_each(|joint| own[joint.index()] = true);
        // A joint that hangs from the wrong bone is moved by clips, so its rest says nothing.
        for (bone, joint) in map.bones() {
            let above = std::iter::successors(skeleton.parent(joint), |at| skeleton.parent(*at));
            let carrier = above.filter_map(|at| map.bones().find(|it| it.1 == at)).next();
            let mut parents = std::iter::successors(bone.parent(), |bone| bone.parent());
            own[joint.index()] &=
                carrier.map(|it| it.0) == parents.find(|bone| map.joint(*bone).is_some());
        }
        let build = |shift: Vec3| {
            Self::from_locals(skeleton, |joint, parent| {
                let (local, rest) =
                    (self.locals[joint.index()], skeleton.joints()[joint.index()].rest);
                let mut offset = Vec3::from(local.translation);
                if own[joint.index()] {
                    offset = offset.normalize_or_zero() * Vec3::from(rest.translation).length();
                } else if joint == hips {
                    offset += parent.inverse().transform_vector3(shift);
                }
                Transform { translation: offset.into(), ..local }
            })
        };
        let up = nearest_axis(self.at(hips) - self.at(foot));
        let sunk = (self.at(foot) - build(Vec3::ZERO).at(foot)).project_onto_normalized(up);
        Some(Self { adrift: self.adrift, ..build(sunk) })
    }

    /// Whether the limbs' bones lie along the same local axes as in the skeleton at rest, as they
    /// do in any pose of one rig.
    pub fn has_axes_of(&self, skeleton: &Skeleton, map: &Humanoid) -> bool {
        let middles =
            SIDES.into_iter().flat_map(|side| [Bone::LowerLeg(side), Bone::LowerArm(side)]);
        let joints =
            middles.filter_map(|bone| Some((map.joint(bone.parent()?)?, map.joint(bone)?)));
        joints.into_iter().all(|(upper, lower)| {
            let along = |upper: Affine3A, lower: Affine3A| {
                upper.inverse().transform_point3a(lower.translation).normalize_or_zero()
            };
            let ours = along(self.matrices[upper.index()], self.matrices[lower.index()]);
            ours.dot(along(skeleton.rest_matrix(upper), skeleton.rest_matrix(lower))) > 0.97
        })
    }
}

/// The pose that the skins were bound in, if they hold one.
pub(super) fn bind_pose(skeleton: &Skeleton, map: &Humanoid) -> Option<Given> {
    let mut mapped = vec![false; skeleton.joints().len()];
    map.bones().for_each(|(_, joint)| mapped[joint.index()] = true);
    let mut skins: Vec<&Skin> = skeleton.skins().iter().collect();
    skins.sort_by_cached_key(|skin| {
        std::cmp::Reverse(skin.joints.iter().filter(|joint| mapped[joint.index()]).count())
    });
    let mut given: Given = vec![None; mapped.len()];
    for skin in &skins {
        let binds = skin.inverse_binds.iter().map(|bind| Affine3A::from_mat4(*bind).inverse());
        let binds = skin.joints.iter().zip(binds).filter(|(_, bind)| bind.is_finite());
        // Each mesh may have a space of its own. A joint that two skins share relates them.
        let shared = binds.clone().find_map(|(at, bind)| Some(given[at.index()]? * bind.inverse()));
        for (joint, bind) in binds {
            given[joint.index()].get_or_insert(shared.unwrap_or_default() * bind);
        }
    }
    (!skins.is_empty()).then_some(given)
}

/// What takes a given pose to model space, and whether it had to be stood on the floor by guess.
///
/// Files give it in the scene's space, the armature's or the mesh's. The one chosen best stands the
/// body upright on the floor, at the skeleton's size, and facing as the skeleton does at rest.
fn find_space(skeleton: &Skeleton, map: &Humanoid, given: &Given) -> Option<(Affine3A, bool)> {
    let hips = map.joint(Bone::Hips)?;
    let at = |bone| Some(Vec3::from(given[map.joint(bone)?.index()]?.translation));
    let rest_at = |bone| Some(Vec3::from(skeleton.rest_matrix(map.joint(bone)?).translation));
    let [hip, knee, ankle] = Bone::leg(Side::Left);
    let length = |at: &dyn Fn(Bone) -> Option<Vec3>| {
        Some(at(hip)?.distance(at(knee)?) + at(knee)?.distance(at(ankle)?))
    };
    let (leg, given_leg) = (length(&rest_at)?, length(&at)?);
    let (pelvis, foot) = (at(Bone::Hips)?, at(Bone::Toes(Side::Left)).or(at(ankle))?);
    let (left, up) = (at(hip)? - at(Bone::UpperLeg(Side::Right))?, at(hip)? - at(ankle)?);
    if !(leg / given_leg).is_normal() {
        return None;
    }

    let above = || std::iter::successors(Some(hips), |joint| skeleton.parent(*joint));
    let top = above().filter(|joint| given[joint.index()].is_some()).last()?;
    let by_top = skeleton.rest_matrix(top) * given[top.index()]?.inverse();
    let others = (0..given.len()).filter(|at| given[*at].is_none()).map(JointId::from_index);
    let meshes = others.filter(|joint| {
        skeleton.parent(*joint).is_none_or(|parent| given[parent.index()].is_none())
    });
    let nodes = above().skip(1).take(MOST_SPACES).chain(meshes.take(MOST_SPACES));
    let spaces = nodes.map(|joint| (skeleton.rest_matrix(joint), 0.0));
    // The top joint may itself have been moved by the clip, so it is the last resort.
    let spaces = spaces.chain([(by_top, -1.4)]).chain([(Affine3A::IDENTITY, 0.6)]);

    let judge = |(space, liking): (Affine3A, f32)| {
        let resize = leg / (given_leg * space.matrix3.determinant().abs().cbrt());
        let sized = (resize - 1.0).abs() < 0.05;
        // Within the slack a difference is a stretched bone, and not another unit.
        let space = if sized { space } else { Affine3A::from_scale(Vec3::splat(resize)) * space };
        let agrees = |axis| {
            let [ours, rest] = [space, by_top].map(|it| it.transform_vector3(axis).normalize());
            ours.dot(rest)
        };
        let upright = nearest_axis(space.transform_vector3(up)) == Vec3::Y;
        let height = space.transform_point3(foot).dot(nearest_axis(space.transform_vector3(up)));
        let grounded = (-0.05..0.45).contains(&(height / leg));
        let apart = space.transform_point3(pelvis).distance(by_top.transform_point3(pelvis)) / leg;
        let unturned = liking >= 0.0 && rotation(&space).dot(rotation(&by_top)).abs() > 0.999_999;
        let signs = [(upright, 1.1), (grounded, 0.5), (sized, 1.5), (unturned, 2.0)];
        let score = signs.iter().map(|(holds, worth)| f32::from(*holds) * worth).sum::<f32>()
            + agrees(left)
            + 0.5 * agrees(up)
            - 0.7 * apart.min(1.0)
            + liking;
        let handed = space.matrix3.determinant() * by_top.matrix3.determinant() > 0.0;
        (handed && score.is_finite()).then_some((score, space, !sized && !grounded))
    };
    let (_, space, adrift) = spaces.filter_map(judge).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let stand = space.transform_point3(pelvis).with_y(space.transform_point3(foot).y);
    Some((if adrift { Affine3A::from_translation(-stand) * space } else { space }, adrift))
}
