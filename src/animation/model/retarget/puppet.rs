//! The target as a puppet: its bones joined as a body's are, each tied to joints of the source.
//!
//! A bone turns in body space as far as the source's has turned from its neutral pose. Limbs are
//! first swung to lie as the source's do there, which squares an A pose with a T pose.

use std::collections::BTreeMap;

use glam::{Quat, Vec3, Vec4};

use super::body::Body;
use crate::animation::JointId;
use crate::animation::model::bind::match_names;
use crate::animation::model::geometry::swing;
use crate::animation::model::humanoid::{Bone, FINGERS, Finger, SIDES, Side};
use crate::animation::pose::Pose;

/// One joint of the target.
pub(super) struct Link {
    pub joint: JointId,
    /// The link that carries it, which comes before it. The hips and the root have none.
    pub parent: Option<usize>,
    /// The source's joints that it turns with, and their shares. With none it turns with its parent.
    pub follows: Vec<(JointId, f32)>,
    /// Where it is in the neutral pose.
    pub place: Vec3,
    alignment: Quat,
    /// Its own line in the neutral pose, and the source's two joints that it must lie along.
    aim: Option<(Vec3, [JointId; 2])>,
}

/// A pose of the puppet, in body space.
pub(super) struct Stance {
    pub turns: Vec<Quat>,
    pub places: Vec<Vec3>,
}

pub(super) struct Puppet {
    pub links: Vec<Link>,
    bones: BTreeMap<Bone, usize>,
    /// Whether the two have the same legs but for size, so that angles alone keep the feet right.
    pub same_legs: bool,
}

impl Puppet {
    pub fn new(source: &Body, target: &Body) -> Self {
        let same_legs = have_same_legs(source, target);
        let mut puppet = Self { links: Vec::new(), bones: BTreeMap::new(), same_legs };
        let chains = [&[Bone::Spine, Bone::Waist][..], &[Bone::Neck]];
        for (bone, joint) in target.map.bones() {
            let is_on_floor = |body: &Body| body.at(bone).is_some_and(|root| root.y < 0.3);
            if bone == Bone::Root && !(is_on_floor(source) && is_on_floor(target)) {
                continue;
            }
            let mut above = std::iter::successors(bone.parent(), |bone| bone.parent());
            let mut parent = above.find_map(|bone| puppet.index(bone));
            let top_of =
                |inner: &[Bone]| if inner[0] == Bone::Neck { Bone::Head } else { Bone::Chest };
            let is_whole = |inner: &[Bone]| {
                [source, target].iter().all(|body| chain(body, inner, top_of(inner)).is_some())
            };
            if chains.into_iter().any(|inner| inner.contains(&bone) && is_whole(inner)) {
                continue;
            }
            if let Some(inner) = chains.into_iter().find(|it| top_of(it) == bone && is_whole(it)) {
                parent = puppet.add_chain(source, target, inner, bone, parent);
            }
            let carried = parent.map_or(Quat::IDENTITY, |at| puppet.links[at].alignment);
            let aim = points_at(bone, same_legs).and_then(|next| {
                Some((target.line(bone, next)?, [source.map.joint(bone)?, source.map.joint(next)?]))
            });
            puppet.bones.insert(bone, puppet.links.len());
            puppet.links.push(Link {
                joint,
                parent,
                follows: source.map.joint(bone).map(|from| (from, 1.0)).into_iter().collect(),
                place: target.place(joint),
                alignment: alignment(bone, source, target, carried, same_legs),
                aim,
            });
        }
        puppet.add_namesakes(source, target);
        puppet
    }

    pub fn index(&self, bone: Bone) -> Option<usize> {
        self.bones.get(&bone).copied()
    }

    /// Adds the joints of the back or the neck, and gives the last. Where the source has another
    /// number of them, each follows those that cover the same stretch.
    fn add_chain(
        &mut self,
        source: &Body,
        target: &Body,
        inner: &[Bone],
        top: Bone,
        mut parent: Option<usize>,
    ) -> Option<usize> {
        let (theirs, ours) = (chain(source, inner, top)?, chain(target, inner, top)?);
        for (index, pair) in ours.windows(2).enumerate().skip(1) {
            let [(joint, from), (_, to)] = [pair[0], pair[1]];
            let overlap = |other: &[(JointId, f32)]| {
                (other[0].0, other[1].1.min(to.max(from + 1e-4)) - other[0].1.max(from))
            };
            let follows = match theirs.len() == ours.len() {
                true => vec![(theirs[index].0, 1.0)],
                false => theirs.windows(2).map(overlap).filter(|(_, share)| *share > 0.0).collect(),
            };
            let (place, alignment) = (target.place(joint), Quat::IDENTITY);
            self.links.push(Link { joint, parent, follows, place, alignment, aim: None });
            parent = Some(self.links.len() - 1);
        }
        parent
    }

    /// Adds the joints that hang from the body under the same name in both, such as twist bones,
    /// a tail or a weapon's socket.
    fn add_namesakes(&mut self, source: &Body, target: &Body) {
        let skeleton = &target.skeleton;
        let (mut linked, mut holds_link) =
            (vec![None; skeleton.joints().len()], vec![false; skeleton.joints().len()]);
        for (index, link) in self.links.iter().enumerate() {
            linked[link.joint.index()] =
                Some(index).filter(|_| Some(index) != self.index(Bone::Root));
            holds_link[link.joint.index()] = true;
        }
        for &joint in skeleton.parents_first().iter().rev() {
            if let Some(parent) = skeleton.parent(joint) {
                holds_link[parent.index()] |= holds_link[joint.index()];
            }
        }
        let namesakes = match_names(skeleton, &source.skeleton);
        for &joint in skeleton.parents_first().iter().filter(|at| !holds_link[at.index()]) {
            let parent = skeleton.parent(joint).and_then(|parent| linked[parent.index()]);
            let (Some(above), Some(from)) = (parent, namesakes[joint.index()]) else { continue };
            let Link { follows, alignment, .. } = &self.links[above];
            let is_bone = source.map.bones().any(|(_, at)| at == from);
            if !is_bone && follows.iter().any(|it| Some(it.0) == source.skeleton.parent(from)) {
                let (follows, place, alignment) =
                    (vec![(from, 1.0)], target.place(joint), *alignment);
                linked[joint.index()] = Some(self.links.len());
                self.links.push(Link { joint, parent, follows, place, alignment, aim: None });
            }
        }
    }

    /// Turns the puppet as the source is turned. Its hips stay where they are in the neutral pose.
    pub fn follow(&self, source: &Body, pose: &Pose) -> Stance {
        let turn_of = |joint| source.turn(joint, &pose.affine(joint).unwrap_or_default());
        let turn = |link: &Link| {
            let sum = link.follows.iter().fold(Vec4::ZERO, |sum, (joint, share)| {
                let turn = Vec4::from(turn_of(*joint));
                sum + turn * share.copysign(sum.dot(turn))
            });
            let turn = Quat::from_vec4(sum.normalize_or(Vec4::W)) * link.alignment;
            // The source's joints may slide as well as turn, so their places have the last word.
            link.aim.map_or(turn, |(ours, ends)| {
                let [from, to] = ends.map(|joint| source.point(pose.origin(joint)));
                swing(turn * ours, to - from) * turn
            })
        };
        let mut stance = Stance {
            turns: self.links.iter().map(turn).collect(),
            places: self.links.iter().map(|link| link.place).collect(),
        };
        if let Some((root, from)) = self.index(Bone::Root).zip(source.map.joint(Bone::Root)) {
            stance.places[root] += source.point(pose.origin(from)) - source.place(from);
        }
        self.settle(&mut stance);
        stance
    }

    /// Puts each link where its parent carries it.
    pub fn settle(&self, Stance { turns, places }: &mut Stance) {
        for (index, link) in self.links.iter().enumerate() {
            let Some(parent) = link.parent else { continue };
            places[index] =
                places[parent] + turns[parent] * (link.place - self.links[parent].place);
            if link.follows.is_empty() {
                turns[index] = turns[parent];
            }
        }
    }

    /// Moves the hips and all that they carry.
    pub fn shift(&self, stance: &mut Stance, by: Vec3) {
        let root = self.index(Bone::Root);
        let places = stance.places.iter_mut().enumerate().filter(|(at, _)| Some(*at) != root);
        places.for_each(|(_, place)| *place += by);
    }
}

fn have_same_legs(source: &Body, target: &Body) -> bool {
    let parts = SIDES.into_iter().flat_map(|side| {
        let [hip, knee, ankle] = Bone::leg(side);
        [(hip, knee), (knee, ankle), (ankle, Bone::Toes(side))]
    });
    let hips = (Bone::UpperLeg(Side::Left), Bone::UpperLeg(Side::Right));
    parts.chain([hips]).all(|(from, to)| {
        let lines = source.line(from, to).zip(target.line(from, to));
        lines.is_none_or(|(theirs, ours)| (theirs.length() - ours.length()).abs() < 1e-3)
    })
}

/// The joints from the bone below `inner` up to `top`, each with its share of the way.
fn chain(body: &Body, inner: &[Bone], top: Bone) -> Option<Vec<(JointId, f32)>> {
    let (bottom, top) = (body.map.joint(inner[0].parent()?)?, body.map.joint(top)?);
    let mapped: Vec<_> = inner.iter().filter_map(|bone| body.map.joint(*bone)).collect();
    let path = body.between(bottom, top).filter(|path| {
        !mapped.is_empty() && path.len() < 64 && mapped.iter().all(|joint| path.contains(joint))
    });
    let (mut last, mut length) = (body.place(bottom), 0.0);
    let joints = [bottom].into_iter().chain(path.unwrap_or(mapped)).chain([top]).map(|joint| {
        length += std::mem::replace(&mut last, body.place(joint)).distance(body.place(joint));
        (joint, length)
    });
    let joints: Vec<_> = joints.collect();
    Some(joints.into_iter().map(|(joint, along)| (joint, along / length.max(1e-6))).collect())
}

/// The bone that a limb's bone points at. Feet differ in shape, so they point only on like legs.
fn points_at(bone: Bone, same_legs: bool) -> Option<Bone> {
    Some(match bone {
        Bone::UpperArm(side) => Bone::LowerArm(side),
        Bone::LowerArm(side) => Bone::Hand(side),
        Bone::Finger(side, finger, segment) => Bone::Finger(side, finger, segment.checked_add(1)?),
        Bone::UpperLeg(side) => Bone::LowerLeg(side),
        Bone::LowerLeg(side) => Bone::Foot(side),
        Bone::Foot(side) if same_legs => Bone::Toes(side),
        _ => return None,
    })
}

/// The turn that lays a bone of the target as the source's lies in the neutral pose, given its
/// parent's.
fn alignment(bone: Bone, source: &Body, target: &Body, carried: Quat, same_legs: bool) -> Quat {
    let lines = |from, to| target.line(from, to).zip(source.line(from, to));
    let lay = |start: Quat, lines: Option<(Vec3, Vec3)>| {
        lines.map_or(start, |(ours, theirs)| swing(start * ours, theirs) * start)
    };
    match bone {
        Bone::Foot(side) if same_legs => lay(Quat::IDENTITY, lines(bone, Bone::Toes(side))),
        // Both soles are flat, and only the way that the toes point can differ.
        Bone::Foot(side) => {
            let flat = |line: Vec3| Some(line.with_y(0.0)).filter(|it| it.z > 0.3 * line.length());
            lay(
                Quat::IDENTITY,
                lines(bone, Bone::Toes(side)).and_then(|(a, b)| flat(a).zip(flat(b))),
            )
        }
        // The knuckles give the way that a hand points, and the way that its palm faces.
        Bone::Hand(side) => {
            let knuckle = |finger| Bone::Finger(side, finger, 0);
            let knuckles: Vec<_> =
                FINGERS[1..].iter().filter_map(|it| lines(bone, knuckle(*it))).collect();
            let along = lines(bone, knuckle(Finger::Middle)).or(knuckles.first().copied());
            let pointed = lay(carried, along);
            let [(our_first, their_first), .., (our_last, their_last)] = knuckles[..] else {
                return pointed;
            };
            let axis = along.map_or(Vec3::X, |(_, theirs)| theirs.normalize_or(Vec3::X));
            let [ours, theirs] = [pointed * (our_last - our_first), their_last - their_first]
                .map(|across| across.reject_from_normalized(axis));
            Quat::from_axis_angle(axis, ours.cross(theirs).dot(axis).atan2(ours.dot(theirs)))
                * pointed
        }
        _ => lay(carried, points_at(bone, same_legs).and_then(|next| lines(bone, next))),
    }
}
