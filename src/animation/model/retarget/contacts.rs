//! Places the puppet so that it touches what the source touches: the floor, and its other hand.
//!
//! Everything is in body space, so lengths are in legs.

use glam::{Quat, Vec3};

use super::body::Body;
use super::hold::{self, Wish};
use super::puppet::{Puppet, Stance};
use crate::animation::model::geometry::{nearness, swing};
use crate::animation::model::humanoid::{Bone, SIDES, Side};
use crate::animation::pose::Pose;

/// A limb is not bent for less, since a straight one would move its middle much further.
const NEGLIGIBLE: f32 = 1e-3;
/// No joint of the trunk goes lower, unless the source's does.
const THICKNESS: f32 = 0.06;
const TRUNK: [Bone; 5] =
    [Bone::Hips, Bone::Chest, Bone::Head, Bone::LowerLeg(Side::Left), Bone::LowerLeg(Side::Right)];

/// Where the parts of the source that touch things are in one frame.
pub(super) struct Marks {
    centre: Vec3,
    /// The ankles and then the wrists, left first.
    ends: [Vec3; 4],
    /// The same with toes for ankles, where there are any.
    tips: [Vec3; 4],
    trunk: [f32; TRUNK.len()],
}

/// An arm or a leg that both have.
struct Limb {
    /// Its place in [`Marks`].
    mark: usize,
    links: [usize; 3],
    toes: Option<usize>,
    length: f32,
    /// Its length over the source's.
    ratio: f32,
    /// The source's and the target's heights at which the end rests on the floor, and the tip.
    end_heights: [f32; 2],
    tip_heights: Option<[f32; 2]>,
}

impl Limb {
    fn is_leg(&self) -> bool {
        self.mark < 2
    }
}

/// Where a limb's end should be, and how firmly, from 0 to 1.
#[derive(Clone, Copy)]
struct Goal {
    place: Vec3,
    firmness: f32,
}

pub(super) struct Contacts<'a> {
    source: &'a Body,
    puppet: &'a Puppet,
    limbs: Vec<Limb>,
    /// What is added to the source's places, where the two do not both mark where they stand.
    shift: Vec3,
    ankle_heights: [f32; 2],
}

impl<'a> Contacts<'a> {
    pub fn new(source: &'a Body, target: &Body, puppet: &'a Puppet) -> Self {
        let heights = |bone| Some([source.at(bone)?.y, target.at(bone)?.y]);
        let limb = |(mark, bones): (usize, [Bone; 3])| {
            let length = |body: &Body| {
                Some(
                    body.line(bones[0], bones[1])?.length()
                        + body.line(bones[1], bones[2])?.length(),
                )
            };
            let toes = SIDES.get(mark).map(|side| Bone::Toes(*side));
            let (theirs, ours) = (length(source)?, length(target)?);
            let [upper, middle, end] = bones.map(|bone| puppet.index(bone));
            let wrists = [theirs, ours].map(|arm| 0.12 * arm);
            (ours / theirs).is_normal().then_some(Limb {
                mark,
                links: [upper?, middle?, end?],
                toes: toes.and_then(|toes| puppet.index(toes)),
                length: ours,
                ratio: ours / theirs,
                end_heights: if toes.is_some() { heights(bones[2])? } else { wrists },
                tip_heights: toes.and_then(heights),
            })
        };
        let limbs = SIDES.map(Bone::leg).into_iter().chain(SIDES.map(Bone::arm));
        let mut ankle_heights = heights(Bone::Foot(Side::Left)).unwrap_or_default();
        // The same legs have the same soles, even if one pair rests drawn up off the floor.
        let drops = [source, target]
            .map(|body| body.line(Bone::Foot(Side::Left), Bone::UpperLeg(Side::Left)));
        let bent = drops[0].zip(drops[1]).is_some_and(|(a, b)| a.distance(b) > NEGLIGIBLE);
        if puppet.same_legs && bent && source.grounded && target.grounded {
            ankle_heights = [ankle_heights[0]; 2];
        }
        let anchored = source.anchored && target.anchored;
        let shift =
            if anchored { Vec3::ZERO } else { (target.centre() - source.centre()).with_y(0.0) };
        Self {
            source,
            puppet,
            limbs: limbs.enumerate().filter_map(limb).collect(),
            shift,
            ankle_heights,
        }
    }

    pub fn marks(&self, pose: &Pose) -> Marks {
        let source = self.source;
        let at = |bone| Some(source.point(pose.origin(source.map.joint(bone)?)) + self.shift);
        let pair = |bone: fn(Side) -> Bone| SIDES.map(|side| at(bone(side)));
        let ([left, right], [a, b], [c, d]) =
            (pair(Bone::UpperLeg), pair(Bone::Foot), pair(Bone::Hand));
        let [left_toes, right_toes] = pair(Bone::Toes);
        Marks {
            centre: left.unwrap_or_default().midpoint(right.unwrap_or_default()),
            ends: [a, b, c, d].map(Option::unwrap_or_default),
            tips: [left_toes.or(a), right_toes.or(b), c, d].map(Option::unwrap_or_default),
            trunk: TRUNK.map(|bone| at(bone).map_or(f32::MIN, |place| place.y)),
        }
    }

    /// Carries the hips as the source's go, and then keeps the contacts: by bending limbs if `bends`,
    /// and otherwise only by moving the hips. Gives the furthest that a firm contact is missed.
    pub fn keep(&self, times: &[f32], marks: &[Marks], stances: &mut [Stance], bends: bool) -> f32 {
        let puppet = self.puppet;
        for (marks, stance) in marks.iter().zip(&mut *stances) {
            let tops = SIDES.into_iter().filter_map(|side| puppet.index(Bone::UpperLeg(side)));
            let centre = tops.map(|top| stance.places[top]).sum::<Vec3>() / 2.0;
            let height = lift(marks.centre.y, self.ankle_heights);
            puppet.shift(stance, marks.centre.with_y(height) - centre);
        }
        let limbs =
            self.limbs.iter().filter(|limb| if limb.is_leg() { !puppet.same_legs } else { bends });
        let limbs: Vec<_> = limbs.map(|limb| (limb, goals(limb, times, marks, stances))).collect();
        let mut worst = 0.0_f32;
        for (frame, (marks, stance)) in marks.iter().zip(stances).enumerate() {
            let goals = limbs.iter().map(|(limb, goals)| (*limb, goals[frame]));
            let (mut legs, arms): (Vec<_>, Vec<_>) = goals.partition(|(limb, _)| limb.is_leg());
            if !bends {
                puppet.shift(stance, stray_of_lower(&legs, marks, stance));
                continue;
            }
            if puppet.same_legs {
                let own = self.limbs.iter().filter(|limb| limb.is_leg());
                legs.extend(own.map(|limb| {
                    let firmness = nearness(clearance(limb, marks), 0.03, 0.2);
                    (limb, Goal { place: stance.places[limb.links[2]], firmness })
                }));
            }
            worst = worst.max(self.meet(&legs, arms, marks, stance));
        }
        worst
    }

    /// Moves the hips and bends the limbs to meet one frame's goals.
    fn meet(
        &self,
        legs: &[(&Limb, Goal)],
        mut arms: Vec<(&Limb, Goal)>,
        marks: &Marks,
        stance: &mut Stance,
    ) -> f32 {
        let puppet = self.puppet;
        let before: Vec<_> =
            legs.iter().chain(&arms).map(|it| stance.places[it.0.links[2]]).collect();
        puppet.shift(stance, Vec3::Y * stray(legs, stance).y);
        let sunk = TRUNK.iter().zip(marks.trunk).filter_map(|(bone, theirs)| {
            Some(theirs.min(THICKNESS) - stance.places[puppet.index(*bone)?].y - NEGLIGIBLE)
        });
        puppet.shift(stance, Vec3::Y * sunk.fold(0.0, f32::max));
        // The feet come last, since a sliding foot shows more than a hand that falls short.
        for (limb, goal) in [&arms[..], legs, legs, legs].into_iter().flatten() {
            let top = stance.places[limb.links[0]];
            let short = (top.distance(goal.place) - limb.length - NEGLIGIBLE).clamp(0.0, 0.3);
            let weight = if legs.is_empty() { 0.0 } else { goal.firmness };
            puppet.shift(stance, (goal.place - top).normalize_or_zero() * short * weight);
        }
        // What touches nothing goes with the body.
        let mut all: Vec<_> = legs.iter().copied().chain(arms.drain(..)).collect();
        for ((limb, goal), before) in all.iter_mut().zip(before) {
            let moved = stance.places[limb.links[2]] - before;
            let free = nearness(clearance(limb, marks), 0.1, 0.4);
            goal.place += moved * (1.0 - if limb.is_leg() { free } else { goal.firmness });
            let floor = lift(marks.ends[limb.mark].y, limb.end_heights).min(limb.end_heights[1]);
            if !limb.is_leg() {
                goal.place.y = goal.place.y.max(floor);
            }
        }
        if let [.., left, right] = &mut all[..]
            && !left.0.is_leg()
        {
            join_hands([left, right], marks, stance);
        }
        all.iter().for_each(|(limb, goal)| self.bend(limb, goal.place, stance));
        puppet.settle(stance);
        let firm = all.iter().filter(|(_, goal)| goal.firmness > 0.99);
        firm.map(|(limb, goal)| stance.places[limb.links[2]].distance(goal.place))
            .fold(0.0, f32::max)
    }

    /// Bends a limb, the way that it is already bent, to put its end on a point.
    fn bend(&self, limb: &Limb, goal: Vec3, stance: &mut Stance) {
        let [a, b, c] = limb.links.map(|link| stance.places[link]);
        let wanted = (goal - c).length() - NEGLIGIBLE;
        if wanted <= 0.0 {
            return;
        }
        let goal = c + (goal - c).clamp_length_max(wanted);
        let (upper, lower, was) = (a.distance(b), b.distance(c), (c - a).normalize_or(Vec3::NEG_Y));
        // A straight knee goes forward, and a straight elbow back.
        let usual = stance.turns[limb.links[0]] * if limb.is_leg() { Vec3::Z } else { Vec3::NEG_Z };
        let out = (b - a).reject_from_normalized(was);
        let out = out + usual.reject_from_normalized(was) * (0.05 - out.length()).max(0.0);
        let toward = (goal - a).normalize_or(was);
        let carried = swing(was, toward);
        let span = goal.distance(a).min(upper + lower).max((upper - lower).abs() + NEGLIGIBLE);
        let along = (upper * upper - lower * lower + span * span) / (2.0 * span);
        let aside = (upper * upper - along * along).max(0.0).sqrt();
        let middle = toward * along + carried * out.normalize_or_zero() * aside;
        let lines = [(b - a, middle), (c - b, toward * span - middle)];
        for (link, (from, to)) in limb.links.into_iter().zip(lines) {
            let turn: Quat = swing(carried * from, to) * carried;
            stance.turns[link] = (turn * stance.turns[link]).normalize();
        }
    }
}

/// A height of the source's as one of the target's, given a height of each that must agree.
fn lift(height: f32, [theirs, ours]: [f32; 2]) -> f32 {
    let squeeze =
        if height < theirs && theirs > 0.02 { (ours / theirs).clamp(0.0, 1.0) } else { 1.0 };
    ours + (height - theirs) * squeeze
}

/// How far the source's end and tip are above where they rest on the floor.
fn rises(limb: &Limb, marks: &Marks) -> [f32; 2] {
    let end = marks.ends[limb.mark].y - limb.end_heights[0];
    [end, limb.tip_heights.map_or(end, |[theirs, _]| marks.tips[limb.mark].y - theirs)]
}

fn clearance(limb: &Limb, marks: &Marks) -> f32 {
    let [end, tip] = rises(limb, marks);
    end.min(tip)
}

/// How far the feet are from their goals. The firmer counts, and hands over smoothly to the other.
fn stray(legs: &[(&Limb, Goal)], stance: &Stance) -> Vec3 {
    let (sum, weight) = legs.iter().fold((Vec3::ZERO, 1e-9), |(sum, total), (limb, goal)| {
        let weight = goal.firmness.powi(4) + 0.01;
        (sum + (goal.place - stance.places[limb.links[2]]) * weight, total + weight)
    });
    sum / weight
}

/// How far the foot that bears the weight is from its goal, for legs that may not bend to theirs.
fn stray_of_lower(legs: &[(&Limb, Goal)], marks: &Marks, stance: &Stance) -> Vec3 {
    let [left, right] = legs else { return stray(legs, stance) };
    let [left, right] = [left, right].map(|(limb, goal)| goal.place - stance.places[limb.links[2]]);
    left.lerp(right, 0.5 + 0.5 * ((marks.ends[0].y - marks.ends[1].y) / 0.04).tanh())
}

/// Where a limb's end goes in each frame so that it meets the floor as the source's does.
fn goals(limb: &Limb, times: &[f32], marks: &[Marks], stances: &[Stance]) -> Vec<Goal> {
    let (at, end) = (limb.mark, limb.links[2]);
    let foot =
        |stance: &Stance| limb.toes.map_or(Vec3::ZERO, |it| stance.places[it] - stance.places[end]);
    let wish = |frame: usize| {
        let ([end_rise, tip_rise], last) = (rises(limb, &marks[frame]), frame.saturating_sub(1));
        // A foot of another length must move its ankle to turn about its toes.
        let longer = |at: usize| {
            foot(&stances[at]) - (marks[at].tips[limb.mark] - marks[at].ends[limb.mark])
        };
        let on_tip =
            limb.tip_heights.map_or(0.0, |_| nearness(tip_rise - end_rise.max(0.0), 0.01, 0.03));
        Wish {
            natural: stances[frame].places[end] - marks[frame].ends[at],
            step: (longer(last) - longer(frame)) * on_tip,
            patience: 20.0
                * nearness(clearance(limb, &marks[last]).min(end_rise).min(tip_rise), 0.02, 0.08)
                    .powi(2),
        }
    };
    let (first, last) = (&stances[0], &stances[stances.len() - 1]);
    let loops = first.turns.iter().zip(&last.turns).all(|(a, b)| a.dot(*b).abs() > 0.9995);
    let offsets = hold::offsets(times, &Vec::from_iter((0..times.len()).map(wish)), loops);

    let goal = |((marks, stance), offset): ((&Marks, &Stance), Vec3)| {
        let (clear, [end_rise, tip_rise]) = (clearance(limb, marks), rises(limb, marks));
        let by_end = lift(marks.ends[at].y, limb.end_heights);
        let mut height = by_end;
        if let Some(heights) = limb.tip_heights {
            // The part that is lower in the source leads, and the other stays out of the floor.
            let tip = lift(marks.tips[at].y, heights);
            let on_tip = nearness(tip_rise - end_rise, -0.01, 0.01);
            height += (tip - foot(stance).y - by_end) * on_tip;
            height = height.max(by_end.min(limb.end_heights[1]));
            height = height.max(tip.min(heights[1]) - foot(stance).y);
        } else if limb.toes.is_some() {
            height = height.max(-foot(stance).y);
        }
        let firmness = nearness(clear, 0.03, 0.2);
        let near = if limb.is_leg() { nearness(clear, 0.2, 0.6) } else { firmness };
        let natural = stance.places[end].y;
        Goal {
            place: (marks.ends[at] + offset).with_y(natural + (height - natural) * near),
            firmness,
        }
    };
    marks.iter().zip(stances).zip(offsets).map(goal).collect()
}

/// Hands that are close in the source, as in a clap or on one hilt, keep their distance.
fn join_hands(mut hands: [&mut (&Limb, Goal); 2], marks: &Marks, stance: &Stance) {
    let (ratio, length) = (hands[0].0.ratio, hands[0].0.length);
    let apart = (marks.ends[3] - marks.ends[2]) * ratio;
    let on_floor = hands[0].1.firmness.max(hands[1].1.firmness);
    let weight = nearness(apart.length() / length, 0.45, 0.75) * (1.0 - on_floor);
    let mut left = hands[0].1.place.midpoint(hands[1].1.place) - apart / 2.0;
    // Broad shoulders need the hands nearer the body for both to reach.
    for _ in 0..8 {
        for ((limb, _), offset) in hands.iter().map(|hand| &**hand).zip([Vec3::ZERO, apart]) {
            let top = stance.places[limb.links[0]];
            left = top + (left + offset - top).clamp_length_max(limb.length) - offset;
        }
    }
    for ((_, goal), place) in hands.iter_mut().map(|hand| &mut **hand).zip([left, left + apart]) {
        *goal = Goal { place: goal.place.lerp(place, weight), firmness: goal.firmness.max(weight) };
    }
}
