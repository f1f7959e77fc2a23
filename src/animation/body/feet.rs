//! Feet that remember: they stay where they landed, on ground that the game has found for them.
//!
//! Clips walk on the plane `y = 0` of model space, and the world's up is +Y.

use glam::{Affine3A, Quat, Vec3};

use super::ground::{GroundQuery, Plane};
use crate::animation::JointId;
use crate::animation::model::geometry::{nearness, swing};
use crate::animation::model::{Contact, Contacts};
use crate::animation::pose::{Chain, Pose};

pub(crate) const MOST_LEGS: usize = 8;

// These are in lengths of a leg.
/// How far above and below the character its rays reach.
const RAY: f32 = 0.9;
/// How far a planted foot lets the clip go on without it, before it is dragged along.
const LEASH: f32 = 0.4;
/// How near its landing a foot stops choosing where that is.
const COMMITTED: f32 = 0.2;
/// How far the hips sink so that a leg can reach. A foot then rises up to three times as far.
const GIVE: f32 = 0.1;
/// How far the hips may be from where the character stands.
const SAG: f32 = 0.7;
/// How fast the hips and a foot rise and fall each second, unless the character is faster.
const HIPS_SPEED: f32 = 1.35;
const FOOT_SPEED: f32 = 3.5;

/// The seconds in which 63% is closed of a freed foot's gap to its clip, of a sole's gap to its
/// slope, and of the hips' gap to their height.
const RELEASE: f32 = 0.08;
const TILT: f32 = 0.05;
const SETTLE: f32 = 0.02;

#[derive(Debug)]
pub(crate) struct Feet {
    pub hips: JointId,
    /// The joints that turn back what the hips are turned by.
    pub spine: Vec<JointId>,
    pub legs: Vec<Leg>,
    /// By clip.
    pub contacts: Vec<Contacts>,
}

#[derive(Debug)]
pub(crate) struct Leg {
    pub chain: Chain,
    pub toe: JointId,
}

/// What the clips that are playing say of the feet.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gait {
    pub contacts: [Contact; MOST_LEGS],
    /// The way that the clips travel, and by what share their strides are longer.
    pub way: Vec3,
    pub stretch: f32,
    /// How far the legs are turned from the rest of the body.
    pub turn: f32,
}

/// What one foot remembers, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Foot {
    pub is_down: bool,
    /// Where its toe is over the ground, at the height of the ground that it goes by.
    pub place: Vec3,
    /// How far that is from where the clip has it.
    pub offset: Vec3,
    /// Where it last was down.
    pub left: Vec3,
    /// The ground that it stands on or is heading for, and the height under its toe when it landed.
    pub ground: Plane,
    pub under: f32,
    /// Its sole's.
    pub normal: Vec3,
}

/// All that the feet remember.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stance {
    pub feet: [Foot; MOST_LEGS],
    pub legs: usize,
    /// The height of the ground that the hips go by.
    pub hips: f32,
}

/// A leg as the clips have it, in the world.
#[derive(Clone, Copy, Default)]
struct Sight {
    hip: Vec3,
    toe: Vec3,
    to_ankle: Vec3,
    to_landing: Vec3,
    /// How far the toe is above its height at rest.
    lift: f32,
    length: f32,
    /// How far the ankle may get from the hip, short of snapping straight.
    reach: f32,
    is_down: bool,
}

impl Foot {
    /// The same foot after a time, but for its height.
    fn moved(was: Option<&Self>, sight: &Sight, floor: f32, seconds: f32) -> Self {
        let place = sight.toe.with_y(floor);
        let new = Self { place, left: place, normal: Vec3::Y, ..Self::default() };
        let was = was.unwrap_or(&new);
        let offset = match was.is_down && sight.is_down {
            true => (was.place - sight.toe).with_y(0.0).clamp_length_max(LEASH * sight.length),
            false => was.offset * (-seconds / RELEASE).exp(),
        };
        let place = (sight.toe + offset).with_y(was.place.y);
        Self { is_down: sight.is_down, place, offset, ..*was }
    }

    /// How far through its swing it is, by distance and times some haste, up to 1.
    fn swung(&self, sight: &Sight, haste: f32) -> f32 {
        let (gone, to_go) =
            ((self.place - self.left).with_y(0.0).length(), sight.to_landing.length());
        if to_go > 0.0 { (haste * gone / (gone + to_go)).min(1.0) } else { 1.0 }
    }

    /// Its toe and its heel, where they are and where they will land.
    fn probes(&self, sight: &Sight) -> [Vec3; 4] {
        let (landing, heel) = (self.place + sight.to_landing, 1.25 * sight.to_ankle);
        [self.place, self.place + heel, landing, landing + heel]
    }
}

impl Feet {
    /// Turns the legs, and gives each as the clips have it, with its stride stretched.
    fn sight(&self, pose: &mut Pose, gait: &Gait) -> [Sight; MOST_LEGS] {
        let (world, turn) = (pose.placement_matrix(), Quat::from_rotation_y(gait.turn));
        if gait.turn != 0.0 {
            pose.turn(self.hips, turn);
            let back = Quat::from_rotation_y(-gait.turn / self.spine.len() as f32);
            self.spine.iter().for_each(|joint| pose.turn(*joint, back));
        }
        let (way, hips) = (turn * gait.way, pose.origin(self.hips));
        let stretch = |along: Vec3| way * along.dot(way) * gait.stretch;
        let at = |joint| world.transform_point3(pose.origin(joint));
        let mut sights = [Sight::default(); MOST_LEGS];
        for ((sight, leg), contact) in sights.iter_mut().zip(&self.legs).zip(gait.contacts) {
            let (toe, ahead) = (pose.origin(leg.toe), turn * contact.ahead);
            let (hip, ankle) = (at(leg.chain.start()), at(leg.chain.end()));
            let (length, rest) = (leg.chain.length(at), pose.skeleton().rest_matrix(leg.toe));
            *sight = Sight {
                hip,
                toe: world.transform_point3(toe + stretch(toe - hips)),
                to_ankle: ankle - at(leg.toe),
                to_landing: world.transform_vector3(ahead + stretch(ahead))
                    * f32::from(!contact.is_down()),
                lift: (toe.y - rest.translation.y).max(0.0) * world.y_axis.length(),
                length,
                reach: hip.distance(ankle).max(0.98 * length),
                is_down: contact.is_down(),
            };
        }
        sights
    }

    /// Passes on the rays that [`Self::place`] would want answered.
    pub fn ask(
        &self,
        pose: &mut Pose,
        gait: &Gait,
        stance: Option<&Stance>,
        seconds: f32,
        out: &mut Vec<GroundQuery>,
    ) {
        let (sights, floor) = (self.sight(pose, gait), pose.origin_in_world()[1]);
        for (leg, sight) in (0..).zip(&sights[..self.legs.len()]) {
            let was = stance.map(|stance| &stance.feet[usize::from(leg)]);
            let probes = Foot::moved(was, sight, floor, seconds).probes(sight);
            let (top, length) = (floor + RAY * sight.length, 2.0 * RAY * sight.length);
            let character = crate::id::RawId::DEAD;
            let wanted = (0..if sight.is_down { 2 } else { 4 }).zip(probes);
            out.extend(wanted.filter(|(_, from)| from.is_finite()).map(|(probe, from)| {
                GroundQuery { character, from: from.with_y(top), length, leg, probe, hit: None }
            }));
        }
    }

    /// Lets a time pass for the feet, and poses the legs `weight` of the way to where they then are.
    pub fn place(
        &self,
        pose: &mut Pose,
        gait: &Gait,
        (was, ground): (Option<&Stance>, &[[Option<Plane>; 4]]),
        (seconds, travelled): (f32, f32),
        weight: f32,
    ) -> Option<Stance> {
        let (sights, floor) = (self.sight(pose, gait), pose.origin_in_world()[1]);
        let sights = &sights[..self.legs.len()];
        let mut stance = Stance { hips: f32::MAX, legs: self.legs.len(), ..Stance::default() };
        let mut ankles = [(Vec3::ZERO, Quat::IDENTITY); MOST_LEGS];
        for (leg, sight) in sights.iter().enumerate() {
            let was = was.map(|stance| &stance.feet[leg]);
            let planes = ground.get(leg).copied().unwrap_or_default();
            let foot = step(was, sight, planes, floor, seconds);
            let tilt = Quat::IDENTITY.slerp(swing(Vec3::Y, foot.normal), weight);
            let moved = foot.offset.with_y(foot.place.y - floor) * weight;
            let ankle = sight.toe + moved + tilt * sight.to_ankle;
            // The hips go by the lowest foot, and lower still if a leg could not reach from there.
            // They start down a stair before the foot does, since they move more slowly.
            let coming = foot.left.y + (foot.ground.point.y - foot.left.y) * foot.swung(sight, 2.0);
            let lowest = floor
                + moved.y.min(if foot.is_down { f32::MAX } else { (coming - floor) * weight });
            let highest = floor + ankle.y + room_below(sight, ankle, sight.reach) - sight.hip.y;
            stance.hips =
                stance.hips.min(highest.max(floor + moved.y - GIVE * sight.length).min(lowest));
            (stance.feet[leg], ankles[leg]) = (foot, (ankle, tilt));
        }
        let length = sights[0].length;
        if let Some(was) = was {
            let most = (HIPS_SPEED * length * seconds).max(0.7 * travelled);
            let change = (stance.hips - was.hips) * (1.0 - (-seconds / SETTLE).exp());
            stance.hips = was.hips + change.min(most).max(-most);
        }
        stance.hips = stance.hips.min(floor + SAG * length).max(floor - SAG * length);

        let (to_model, lift) = (pose.placement_matrix().inverse(), stance.hips - floor);
        pose.shift(
            self.hips,
            Affine3A::from_translation(to_model.transform_vector3(Vec3::Y * lift)),
        );
        for ((leg, sight), (ankle, tilt)) in self.legs.iter().zip(sights).zip(ankles) {
            // A foot that cannot reach stays over its place, so that it does not slide.
            let lowest = sight.hip.y + lift - room_below(sight, ankle, sight.length);
            let (end, target) = (
                leg.chain.end(),
                ankle.with_y(ankle.y.max(lowest.min(ankle.y + 3.0 * GIVE * length))),
            );
            let (target, before) = (to_model.transform_point3(target), pose.rotation(end));
            if target.distance(pose.origin(end)) > 1e-5 * length {
                leg.chain.reach(pose, target);
            }
            let up = to_model.transform_vector3(Vec3::Y);
            let tilt = swing(up, to_model.transform_vector3(tilt * Vec3::Y));
            pose.turn(end, tilt * before * pose.rotation(end).conjugate());
        }
        let is_sound = |foot: &Foot| {
            (foot.place + foot.offset + foot.normal + foot.ground.point + foot.under).is_finite()
        };
        (stance.hips.is_finite() && stance.feet.iter().all(is_sound)).then_some(stance)
    }
}

/// How far below its hip an ankle can be, over a place.
fn room_below(sight: &Sight, ankle: Vec3, reach: f32) -> f32 {
    (reach * reach - (ankle - sight.hip).with_y(0.0).length_squared()).max(0.0).sqrt()
}

/// The higher of the grounds under a toe and a heel, about the toe.
fn bearer(planes: &[Option<Plane>], toe: Vec3) -> Option<Plane> {
    let about = |plane: &Plane| Plane { point: toe.with_y(plane.height_under(toe)), ..*plane };
    planes.iter().flatten().map(about).max_by(|a, b| a.point.y.total_cmp(&b.point.y))
}

fn step(
    was: Option<&Foot>,
    sight: &Sight,
    planes: [Option<Plane>; 4],
    floor: f32,
    seconds: f32,
) -> Foot {
    let mut foot = Foot::moved(was, sight, floor, seconds);
    let level = Plane { point: foot.place.with_y(floor), normal: Vec3::Y };
    let here = bearer(&planes[..2], foot.place).unwrap_or(level);
    let (to_go, landing) = (sight.to_landing.length(), foot.place + sight.to_landing);
    let found = bearer(&planes[2..], landing).unwrap_or(here);

    // Once it has nearly landed it keeps to the stair that it chose, unless that moves.
    let under = planes[0].unwrap_or(level).height_under(foot.place);
    let keeps = |was: &&Foot| {
        let gap = (was.ground.point - found.point) / sight.length;
        to_go < COMMITTED * sight.length
            && planes.iter().any(Option::is_some)
            && gap.with_y(0.0).length() < 0.5 * COMMITTED
            && gap.y.abs() < LEASH
            && (!was.is_down || (under - was.under).abs() < 0.005 * sight.length)
    };
    let kept = was.filter(keeps);
    foot.ground = kept.map_or(found, |was| was.ground);
    foot.under = kept.filter(|was| was.is_down).map_or(under, |was| was.under);

    let mut height = foot.ground.height_under(landing);
    if !foot.is_down && was.is_some() {
        // Going up, it gets there early, to clear the edge of a stair.
        let done = foot.swung(sight, if height > foot.left.y { 1.25 } else { 1.0 });
        height = foot.left.y + (height - foot.left.y) * done;
        let is_free = 1.0 - nearness(to_go / sight.length, 0.5 * COMMITTED, 2.0 * COMMITTED);
        height += (here.point.y - sight.lift - height).max(0.0) * is_free;
    }
    match was {
        None => (foot.place.y, foot.normal) = (height, foot.ground.normal),
        Some(was) => {
            let most = FOOT_SPEED * sight.length * seconds + 0.6 * foot.place.distance(was.place);
            foot.place.y += (height - was.place.y).min(most).max(-most);
            let normal = foot.ground.normal.lerp(was.normal, (-seconds / TILT).exp());
            foot.normal = normal.normalize_or(Vec3::Y);
        }
    }
    if foot.is_down || was.is_none() {
        foot.left = foot.place;
    }
    foot
}

impl Stance {
    /// Moves it along with its character.
    pub fn carry(&mut self, by: &Affine3A, rise: f32) {
        for foot in &mut self.feet {
            [foot.place, foot.left] = [foot.place, foot.left].map(|it| by.transform_point3(it));
            (foot.ground.point, foot.under) =
                (by.transform_point3(foot.ground.point), foot.under + rise);
            foot.offset = by.transform_vector3(foot.offset).with_y(0.0);
            foot.normal = by.transform_vector3(foot.normal).normalize_or(Vec3::Y);
        }
        self.hips += rise;
    }
}
