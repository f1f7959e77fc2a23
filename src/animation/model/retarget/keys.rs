//! Writes the puppet's stances as curves of the target's own nodes.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::body::Body;
use super::puppet::{Puppet, Stance};
use crate::Result;
use crate::animation::curve::{Curve, Interpolation, Target};
use crate::animation::model::geometry::rotation_with_scale;

/// For each link, whether the hierarchy hangs it from another than the one that carries it, as
/// Biped does its thighs and some rigs their feet. Such a joint needs its place keyed.
pub(super) fn detached(target: &Body, puppet: &Puppet) -> Vec<bool> {
    let skeleton = &target.skeleton;
    let mut nearest = vec![None; skeleton.joints().len()];
    puppet.links.iter().enumerate().for_each(|(at, link)| nearest[link.joint.index()] = Some(at));
    for &joint in skeleton.parents_first() {
        let above = skeleton.parent(joint).and_then(|parent| nearest[parent.index()]);
        nearest[joint.index()] = nearest[joint.index()].or(above);
    }
    let holder = |joint| skeleton.parent(joint).and_then(|parent| nearest[parent.index()]);
    puppet
        .links
        .iter()
        .map(|link| link.parent.is_some() && holder(link.joint) != link.parent)
        .collect()
}

pub(super) fn curves(
    target: &Body,
    puppet: &Puppet,
    times: &[f32],
    stances: &[Stance],
) -> Result<Vec<Curve>> {
    let (skeleton, neutral, detached) =
        (&target.skeleton, &target.neutral, detached(target, puppet));
    let mut links = vec![None; skeleton.joints().len()];
    for (index, link) in puppet.links.iter().enumerate() {
        let travels = link.parent.is_none() || detached[index];
        if travels || !link.follows.is_empty() {
            links[link.joint.index()] = Some((index, travels));
        }
    }
    let mut keys = vec![(Vec::new(), Vec::new()); links.len()];
    let mut matrices = neutral.matrices.clone();
    for stance in stances {
        for &joint in skeleton.parents_first() {
            let (at, mut local) = (joint.index(), neutral.locals[joint.index()]);
            let parent = skeleton.parent(joint).map(|parent| matrices[parent.index()]);
            let parent: Affine3A = parent.unwrap_or_default();
            if let Some((link, travels)) = links[at] {
                let (inward, turn) = (parent.inverse(), target.turn_in_model(stance.turns[link]));
                let axes = inward.matrix3 * Mat3A::from_quat(turn) * neutral.matrices[at].matrix3;
                local.rotation = rotation_with_scale(axes, local.scale).into();
                keys[at].0.extend(local.rotation);
                if travels {
                    let place = target.point_in_model(stance.places[link]);
                    local.translation = inward.transform_point3(place).into();
                    keys[at].1.extend(local.translation);
                }
            }
            matrices[at] = parent * local.to_affine();
        }
    }

    let (times, still): (Arc<[f32]>, Arc<[f32]>) = (times.into(), [0.0].into());
    let mut curves = Vec::new();
    for (&joint, node) in
        skeleton.parents_first().iter().map(|at| (at, &skeleton.joints()[at.index()]))
    {
        let (local, (rotations, translations)) =
            (neutral.locals[joint.index()], &keys[joint.index()]);
        // A node that rests in a frame of some clip is held in the neutral pose instead.
        let [turn, rest_turn] = [local, node.rest].map(|it| Vec4::from(it.rotation));
        let is_turned = turn.distance(rest_turn).min(turn.distance(-rest_turn)) > 1e-4;
        let [offset, rest_offset] = [local, node.rest].map(|it| Vec3::from(it.translation));
        let parent = skeleton.parent(joint).map(|parent| neutral.matrices[parent.index()]);
        let moved = parent.unwrap_or_default().transform_vector3(offset - rest_offset);
        let is_moved = target.point(moved).distance(target.point(Vec3::ZERO)) > 1e-4;
        for (part, keys, held) in [
            (Target::Rotation(joint), rotations, is_turned.then_some(&local.rotation[..])),
            (Target::Translation(joint), translations, is_moved.then_some(&local.translation[..])),
        ] {
            let keyed = (!keys.is_empty()).then_some((&times, &keys[..]));
            if let Some((times, keys)) = keyed.or(held.map(|held| (&still, held))) {
                curves.push(Curve::new(part, Interpolation::Linear, times.clone(), keys)?);
            }
        }
    }
    Ok(curves)
}
