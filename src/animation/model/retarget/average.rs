//! A neutral pose for a rig that has none, from how it stands in its clips.
//!
//! Motion capture often rests in a tangle that no person could take. But on average a person's head
//! is level and a planted foot is flat, and the rest can be set straight by its bones' lines.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};

use super::neutral::Neutral;
use crate::animation::JointId;
use crate::animation::model::Model;
use crate::animation::model::geometry::{nearest_axis, rotation, rotation_with_scale, swing};
use crate::animation::model::humanoid::{Bone, Humanoid, SIDES, Side};
use crate::animation::pose::Pose;

/// About how many poses are averaged.
const POSES: usize = 120;

/// `None` unless the body is upright, along +Y, at some time.
pub(super) fn pose(model: &Model, map: &Humanoid) -> Option<Neutral> {
    let (skeleton, hips) = (model.skeleton(), map.joint(Bone::Hips)?);
    let [left, right] = SIDES.map(|side| map.joint(Bone::UpperLeg(side)));
    let (tops, top) = ([left?, right?], map.joint(Bone::Neck).or(map.joint(Bone::Head))?);
    let across = |pose: &Pose| (pose.origin(tops[0]) - pose.origin(tops[1])).with_y(0.0);
    let centre = |pose: &Pose| pose.origin(tops[0]).midpoint(pose.origin(tops[1]));
    let is_upright = |pose: &Pose| (pose.origin(top) - centre(pose)).normalize_or_zero().y > 0.8;

    // Each pose is turned to face as the rig does at rest, if that means anything, or else +Z.
    let rest = Pose::new(skeleton);
    let square = nearest_axis(across(&rest));
    let is_square = is_upright(&rest) && across(&rest).normalize_or_zero().dot(square) > 0.8;
    let facing = if is_square { square } else { Vec3::X };
    let (mut poses, clips) = (Vec::new(), model.clips());
    let each = (POSES / clips.len().max(1)).max(4);
    for clip in clips.iter().step_by((clips.len() * each).div_ceil(POSES).max(1)) {
        let times = (0..each).map(|at| clip.duration.as_f32() * at as f32 / each as f32);
        clip.packed.each_pose(skeleton, &Vec::from_iter(times), |pose| {
            let turn =
                Quat::from_rotation_y(across(pose).cross(facing).y.atan2(across(pose).dot(facing)));
            poses.extend(is_upright(pose).then(|| (turn, pose.clone())));
        });
    }
    let first = poses.first()?.1.clone();
    let mean = |joint, poses: &[(Quat, Pose)]| {
        let turns = poses.iter().map(|(turn, pose)| Vec4::from(*turn * pose.rotation(joint)));
        let sum = turns.fold(Vec4::ZERO, |sum, turn| sum + turn * 1_f32.copysign(sum.dot(turn)));
        Quat::from_vec4(sum.normalize_or(Vec4::W))
    };
    let mut turns = Vec::from_iter(
        (0..skeleton.joints().len()).map(|at| mean(JointId::from_index(at), &poses)),
    );
    let mut ankle_height = 0.0;
    for side in SIDES {
        let foot = map.joint(Bone::Foot(side))?;
        poses.sort_by(|a, b| a.1.origin(foot).y.total_cmp(&b.1.origin(foot).y));
        let planted = &poses[..poses.len().div_ceil(5)];
        ankle_height += planted[planted.len() / 2].1.origin(foot).y / 2.0;
        for &joint in skeleton.subtree(foot).iter().chain(&map.joint(Bone::Toes(side))) {
            turns[joint.index()] = mean(joint, planted);
        }
    }

    let build = |turns: &[Quat], shift: Vec3| {
        Neutral::from_locals(skeleton, |joint, parent| {
            let (matrix, mut local) =
                (first.affine(joint).unwrap_or_default(), skeleton.joints()[joint.index()].rest);
            if joint == hips {
                local.translation = parent.inverse().transform_point3(shift).into();
            } else if !std::iter::successors(Some(joint), |at| skeleton.parent(*at))
                .take(256)
                .any(|at| at == hips)
            {
                return local;
            }
            let axes = Mat3A::from_quat(turns[joint.index()] * rotation(&matrix).conjugate())
                * matrix.matrix3;
            local.with_rotation(rotation_with_scale(
                Affine3A::inverse(&parent).matrix3 * axes,
                local.scale,
            ))
        })
    };
    let leaning = build(&turns, Vec3::ZERO);
    let mut straighten = |from: JointId, until: Option<JointId>, line: Vec3, up: Vec3| {
        let spared = until.map_or(&[][..], |until| skeleton.subtree(until));
        let joints = skeleton.subtree(from).split(|at| Some(at) == spared.first()).enumerate();
        for (part, joints) in joints {
            for joint in &joints[if part == 0 { 0 } else { spared.len() - 1 }..] {
                turns[joint.index()] = swing(line, up) * rotation(&leaning.matrices[joint.index()]);
            }
        }
    };
    let middle =
        |pose: &Neutral, joints: [JointId; 2]| pose.at(joints[0]).midpoint(pose.at(joints[1]));
    let legs = SIDES.map(|side| Bone::leg(side).map(|bone| map.joint(bone)));
    straighten(hips, map.joint(Bone::Head), leaning.at(top) - middle(&leaning, tops), Vec3::Y);
    for [hip, knee, ankle] in legs {
        let (hip, knee, ankle) = (hip?, knee?, ankle?);
        straighten(hip, None, leaning.at(knee) - leaning.at(hip), Vec3::NEG_Y);
        straighten(knee, None, leaning.at(ankle) - leaning.at(knee), Vec3::NEG_Y);
        straighten(ankle, None, Vec3::Y, Vec3::Y);
    }
    let standing = build(&turns, Vec3::ZERO);
    let ankles = middle(
        &standing,
        [map.joint(Bone::Foot(Side::Left))?, map.joint(Bone::Foot(Side::Right))?],
    );
    Some(build(&turns, Vec3::Y * ankle_height - middle(&standing, tops).with_y(ankles.y)))
}
