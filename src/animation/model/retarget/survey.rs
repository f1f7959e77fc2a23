//! Settles on a model's bone map and neutral pose, and says what is doubtful about them.

use glam::Vec3;

use super::average;
use super::body::Body;
use super::neutral::{Given, Neutral, bind_pose};
use crate::Result;
use crate::animation::model::Model;
use crate::animation::model::bind::match_names;
use crate::animation::model::geometry::rotation;
use crate::animation::model::humanoid::{Bone, Humanoid, SIDES, Side};
use crate::animation::pose::Pose;
use crate::error::error;

/// How many of a model's frames are compared with its rest pose.
const MOST_FRAMES: usize = 4096;

/// One side of a retargeting, as the user gave it.
pub(super) struct Survey<'a> {
    /// "source" or "target".
    pub role: &'static str,
    pub model: &'a Model,
    pub map: Humanoid,
    pub reference: Option<&'a Model>,
}

impl Survey<'_> {
    pub fn body(&self, warnings: &mut Vec<String>) -> Result<Body> {
        let (role, skeleton) = (self.role, self.model.skeleton());
        self.model.check_joints(self.map.bones().map(|(_, joint)| joint))?;
        let needed = [Bone::Hips, Bone::UpperLeg(Side::Right)].into_iter();
        if let Some(missing) = self.missing(needed.chain(Bone::leg(Side::Left))) {
            return Err(error!(NotFound, "{missing}"));
        }
        let (neutral, bound) = match self.reference {
            Some(reference) => (self.pose_of(reference)?, true),
            None => own_pose(self.model, &self.map),
        };
        let own = Body::new(skeleton, &self.map, neutral);
        let is_useless =
            own.as_ref().map_or(Some("its legs are not side by side"), |it| flaw(it, true));
        if let Some(flaw) = is_useless.filter(|_| self.reference.is_none())
            && let Some(body) = averaged(self.model, &self.map)
        {
            warnings.push(format!(
                "the {role}'s rest pose does not look neutral: {flaw}; one was worked out from its \
                 clips, so check them, or give a reference model that has the same joints in a T \
                 or A pose"
            ));
            warnings.extend(self.doubts_of_map(&body, true));
            return Ok(body);
        }
        let Some(mut body) = own else {
            return Err(error!(
                InvalidArgument,
                "the {role}'s mapped legs are not side by side at rest; correct its bone map"
            ));
        };
        let flaw = flaw(&body, bound).or_else(|| {
            let frame = !bound && !is_straight(&body) && rests_in_a_frame(self.model, &self.map);
            frame.then_some("it is a frame of one of its clips")
        });
        match (flaw, self.reference) {
            (Some(flaw), None) => warnings.push(format!(
                "the {role}'s rest pose does not look neutral: {flaw}; give a reference model \
                 that has the same joints in a T or A pose"
            )),
            (Some(flaw), Some(_)) => warnings.push(format!(
                "the {role}'s reference does not look neutral: {flaw}; give one in a T or A pose"
            )),
            (None, _) if body.neutral.adrift => warnings.push(format!(
                "the {role}'s height above the floor is a guess; give a reference model that \
                 stands on the floor in a T or A pose"
            )),
            (None, _) => {}
        }
        if flaw.is_some() {
            body.square_up();
        }
        if !body.grounded {
            stand_as_clips_do(self.model, &mut body);
        }
        let doubts = self.doubts_of_map(&body, flaw.is_none());
        warnings.extend(doubts);
        Ok(body)
    }

    fn missing(&self, bones: impl Iterator<Item = Bone>) -> Option<String> {
        let missing = bones.filter(|bone| self.map.joint(*bone).is_none());
        let names = missing.map(|bone| bone.to_string()).collect::<Vec<_>>().join(", ");
        (!names.is_empty()).then(|| {
            format!("the {}'s bone map has no joint for {names}; give them in the map", self.role)
        })
    }

    fn pose_of(&self, reference: &Model) -> Result<Neutral> {
        let (role, skeleton) = (self.role, self.model.skeleton());
        let matches = match_names(skeleton, reference.skeleton());
        let mut map = Humanoid::default();
        for (bone, joint) in self.map.bones() {
            map = map.with(bone, matches[joint.index()]);
            // Without the others it still gives the body's pose.
            let minor = matches!(bone, Bone::Root | Bone::Finger(..) | Bone::Toes(_));
            if matches[joint.index()].is_none() && !minor {
                let name = skeleton.joints()[joint.index()].name();
                return Err(error!(
                    NotFound,
                    "the {role}'s reference has no one joint named \"{name}\"; give a model of \
                     the same rig"
                ));
            }
        }
        let (theirs, _) = own_pose(reference, &map);
        // A take of motion capture may stand in a T pose, and still rest in a tangle.
        let is_sound = Body::new(reference.skeleton(), &map, theirs.clone())
            .is_some_and(|it| flaw(&it, true).is_none());
        let standing = (!is_sound).then(|| averaged(reference, &map)).flatten();
        let theirs =
            standing.filter(|it| flaw(it, true).is_none()).map_or(theirs, |body| body.neutral);
        let mut given: Given =
            matches.iter().map(|at| Some(theirs.matrices[(*at)?.index()])).collect();
        // What lies above the body belongs to each file, and may turn or scale it differently.
        let top = self.map.joint(Bone::Hips).and_then(|hips| skeleton.parent(hips));
        for joint in std::iter::successors(top, |joint| skeleton.parent(*joint)) {
            let is_moved = self.model.clips().iter().any(|clip| clip.moves(skeleton, joint));
            given[joint.index()] = given[joint.index()].filter(|_| is_moved);
        }
        let neutral = Neutral::from_given(skeleton, &self.map, &given);
        let neutral = neutral.filter(|neutral| neutral.has_axes_of(skeleton, &self.map));
        neutral.and_then(|neutral| neutral.with_own_lengths(skeleton, &self.map)).ok_or_else(|| {
            error!(
                InvalidArgument,
                "the bones of the {role}'s reference lie along other axes; give a model of the \
                 same rig, from the same exporter"
            )
        })
    }

    fn doubts_of_map(&self, body: &Body, is_neutral: bool) -> Vec<String> {
        let (map, mut doubts) = (&self.map, Vec::new());
        let limbs = SIDES.into_iter().flat_map(|side| [Bone::arm(side), Bone::leg(side)]);
        let back = map.joint(Bone::Hips).zip(map.joint(Bone::Chest));
        let back = back.and_then(|(hips, chest)| body.between(hips, chest));
        let spine = back.is_some_and(|back| !back.is_empty()).then_some(Bone::Spine);
        let trunk = spine.into_iter().chain([Bone::Chest, Bone::Head]);
        let missing = self.missing(trunk.chain(limbs.clone().flatten()));

        for (bone, joint) in map.bones() {
            let twin = map.bones().find(|(other, at)| *other < bone && *at == joint);
            doubts.extend(twin.map(|(twin, _)| format!("{twin} and {bone} are one joint")));
            let parent = bone.parent().and_then(|parent| Some((parent, map.joint(parent)?)));
            if let Some((parent, _)) = parent.filter(|it| body.between(joint, it.1).is_some()) {
                doubts.push(format!("{parent} hangs from {bone}"));
            }
        }
        for [upper, middle, end] in limbs {
            let lengths = body.line(upper, middle).zip(body.line(middle, end));
            if lengths.is_some_and(|(a, b)| !(0.33..3.0).contains(&(a.length() / b.length()))) {
                doubts.push(format!("{middle} is far from the middle of its limb"));
            }
        }
        let arms = body.line(Bone::UpperArm(Side::Right), Bone::UpperArm(Side::Left));
        let hips = map.joint(Bone::Hips).map(|hips| body.neutral.matrices[hips.index()]);
        let scaled = hips.is_some_and(|hips| hips.matrix3.determinant() < 0.0);
        if is_neutral && (arms.is_some_and(|arms| arms.x < 0.0) || body.is_mirrored() && !scaled) {
            doubts.push("left and right seem to be swapped".into());
        }
        let role = self.role;
        let tell = |doubt| format!("in the {role}'s bone map {doubt}; correct the map");
        missing.into_iter().chain(doubts.into_iter().map(tell)).collect()
    }
}

/// The better of a model's bind pose and its rest pose, and whether a skin vouches for it.
fn own_pose(model: &Model, map: &Humanoid) -> (Neutral, bool) {
    let (skeleton, rest) = (model.skeleton(), Neutral::rest(model.skeleton()));
    let Some(given) = bind_pose(skeleton, map) else { return (rest, false) };
    let mut skinning = map
        .bones()
        .filter_map(|(_, at)| Some(rest.matrices[at.index()] * given[at.index()]?.inverse()));
    let first = skinning.next().unwrap_or_default();
    let is_same = skinning.all(|it| rotation(&it).dot(rotation(&first)).abs() > 0.999_999_7);
    let bound = Neutral::from_given(skeleton, map, &given);
    let Some(bound) = bound.filter(|bound| bound.has_axes_of(skeleton, map)) else {
        return (rest, false);
    };
    let is_sound = |neutral: &Neutral, bound| {
        Body::new(skeleton, map, neutral.clone()).is_some_and(|body| flaw(&body, bound).is_none())
    };
    let stands = Body::new(skeleton, map, rest.clone()).is_some_and(|body| body.grounded);
    if is_same && is_sound(&rest, true) && (stands || bound.adrift) {
        (rest, true)
    } else if !is_sound(&bound, true) && is_sound(&rest, false) {
        (rest, false)
    } else {
        (bound, true)
    }
}

fn averaged(model: &Model, map: &Humanoid) -> Option<Body> {
    Body::new(model.skeleton(), map, average::pose(model, map)?)
}

fn bend(body: &Body, [upper, middle, end]: [Bone; 3]) -> f32 {
    let lines = body.line(upper, middle).zip(body.line(middle, end));
    lines.map_or(0.0, |(upper, lower)| upper.angle_between(lower).to_degrees())
}

fn is_straight(body: &Body) -> bool {
    let limbs = SIDES.into_iter().flat_map(|side| [Bone::arm(side), Bone::leg(side)]);
    limbs.into_iter().all(|limb| bend(body, limb) < 10.0)
}

/// Why a pose is not one that a rig is built in. One that a skin was `bound` in has more slack.
fn flaw(body: &Body, bound: bool) -> Option<&'static str> {
    let centre = body.centre();
    let uneven = |bone: fn(Side) -> Bone| {
        let [left, right] = SIDES.map(|side| Some(body.at(bone(side))? - centre));
        let gap = left.zip(right).map(|(left, right)| left.distance(right.with_x(-right.x)));
        gap.is_some_and(|gap| gap > if bound { 0.08 } else { 0.015 })
    };
    let leans = |to: Option<Vec3>, up: Vec3, degrees: f32| {
        to.is_some_and(|to| (to - centre).angle_between(up).to_degrees() > degrees)
    };
    let [left, right] = SIDES.map(|side| body.at(Bone::Foot(side)));
    let ankles = left.zip(right).map(|(left, right)| left.midpoint(right));
    let folded = |side| bend(body, Bone::leg(side)) > 75.0 || bend(body, Bone::arm(side)) > 100.0;
    let pairs =
        [Bone::LowerLeg, Bone::Foot, Bone::Toes, Bone::UpperArm, Bone::LowerArm, Bone::Hand];
    if pairs.into_iter().any(uneven) {
        Some("its left and right differ")
    } else if leans(body.at(Bone::Head), Vec3::Y, if bound { 35.0 } else { 15.0 }) {
        Some("it is not upright")
    } else if leans(ankles, Vec3::NEG_Y, 25.0) {
        Some("its feet are not under it")
    } else {
        SIDES.into_iter().any(folded).then_some("its limbs are folded")
    }
}

fn rests_in_a_frame(model: &Model, map: &Humanoid) -> bool {
    let (skeleton, mut found) = (model.skeleton(), false);
    let rest = Pose::new(skeleton);
    let share = (MOST_FRAMES / model.clips().len().max(1)).max(1);
    for clip in model.clips() {
        let times = clip.packed.frame_times(clip.duration.as_f32());
        // A joint that never leaves its rest says nothing, and a clip may move only a few.
        let (mut rests, mut moved) = (false, std::collections::BTreeSet::new());
        clip.packed.each_pose(skeleton, &times[..share.min(times.len())], |pose| {
            let turned = |joint| {
                let [a, b] = [pose, &rest].map(|it| it.local(joint).unwrap_or_default().rotation);
                glam::Vec4::from(a).dot(b.into()).abs() < 0.99999
            };
            let away: Vec<_> = map.bones().filter(|(_, joint)| turned(*joint)).collect();
            rests |= away.is_empty();
            moved.extend(away);
        });
        found |= rests && moved.len() >= 4;
    }
    found
}

/// Motion capture often rests with its hips at the origin, and plays with its feet on the floor.
fn stand_as_clips_do(model: &Model, body: &mut Body) {
    let soles = SIDES.into_iter().flat_map(|side| [Bone::Foot(side), Bone::Toes(side)]);
    let soles: Vec<_> = soles.filter_map(|bone| body.map.joint(bone)).collect();
    let lowest = |at: &dyn Fn(_) -> Vec3| soles.iter().map(|it| at(*it).y).fold(f32::MAX, f32::min);
    let mut heights = Vec::new();
    for clip in model.clips() {
        let times = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| share * clip.duration.as_f32());
        clip.packed.each_pose(model.skeleton(), &times, |pose| {
            heights.push(lowest(&|joint| body.point(pose.origin(joint))));
        });
    }
    heights.sort_by(f32::total_cmp);
    let played = heights.get(heights.len() / 4).copied();
    let rested = lowest(&|joint| body.place(joint));
    if let Some(played) = played.filter(|played| (played - body.point(Vec3::ZERO).y).abs() < 0.25) {
        body.raise(played - rested);
    }
}
