//! Finds a person's bones among a skeleton's joints.

use std::collections::BTreeMap;

use super::bone::{Bone, FINGERS, SIDES, Side};
use super::names::{self, Meaning, Part};
use crate::animation::JointId;
use crate::animation::pose::Skeleton;

pub(super) fn bones(skeleton: &Skeleton) -> BTreeMap<Bone, JointId> {
    let mut search = Search::new(skeleton);
    for side in SIDES {
        search.find_leg(side);
        search.find_arm(side);
    }
    search.find_trunk();
    search.found
}

struct Search<'a> {
    skeleton: &'a Skeleton,
    skinned: Vec<bool>,
    /// Whether a skin uses it or any joint below it.
    carries: Vec<bool>,
    meanings: Vec<Option<Meaning>>,
    /// Each joint's place when parents come first.
    order: Vec<usize>,
    found: BTreeMap<Bone, JointId>,
}

impl<'a> Search<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        let nodes = skeleton.joints();
        let mut skinned = vec![skeleton.skins().is_empty(); nodes.len()];
        let joints = skeleton.skins().iter().flat_map(|skin| skin.joints());
        joints.for_each(|joint| skinned[joint.index()] = true);
        let mut order = vec![0; nodes.len()];
        for (place, joint) in skeleton.parents_first().iter().enumerate() {
            order[joint.index()] = place;
        }
        let mut carries = skinned.clone();
        for joint in skeleton.parents_first().iter().rev() {
            if let Some(parent) = skeleton.parent(*joint) {
                carries[parent.index()] |= carries[joint.index()];
            }
        }
        let meanings = names::read(nodes.iter().map(|node| node.name()));
        Self { skeleton, skinned, carries, meanings, order, found: BTreeMap::new() }
    }

    fn part(&self, joint: JointId) -> Option<Part> {
        Some(self.meanings[joint.index()]?.0)
    }

    fn holds(&self, above: JointId, joint: JointId) -> bool {
        let depth = self.order[joint.index()].wrapping_sub(self.order[above.index()]);
        depth < self.skeleton.subtree(above).len()
    }

    fn up_from(&self, joint: Option<JointId>) -> impl Iterator<Item = JointId> + use<'a> {
        let skeleton = self.skeleton;
        std::iter::successors(joint, move |joint| skeleton.parent(*joint))
    }

    /// The first joint of the first of `parts` that has one. Parents come first, so a bone's first
    /// segment wins over its twists and ends.
    fn first(
        &self,
        among: impl Iterator<Item = &'a JointId> + Clone,
        parts: &[Part],
        side: Option<Side>,
    ) -> Option<JointId> {
        parts.iter().find_map(|part| {
            among.clone().copied().find(|at| self.meanings[at.index()] == Some((*part, side)))
        })
    }

    /// Only what carries a skin counts, since meshes and controls are named after bones too.
    fn anywhere(&self, parts: &[Part], side: Option<Side>) -> Option<JointId> {
        let joints = self.skeleton.parents_first().iter();
        self.first(joints.filter(|joint| self.carries[joint.index()]), parts, side)
    }

    fn below(&self, above: JointId, parts: &[Part], side: Option<Side>) -> Option<JointId> {
        let joints = self.skeleton.subtree(above)[1..].iter();
        let skinned = joints.clone().filter(|joint| self.skinned[joint.index()]);
        self.first(skinned, parts, side).or_else(|| self.first(joints, parts, side))
    }

    /// The next bone of a limb: below the last by any of its names, or elsewhere by an exact one.
    fn next(
        &self,
        last: Option<JointId>,
        exact: &[Part],
        loose: &[Part],
        side: Side,
    ) -> Option<JointId> {
        let below = |parts| self.below(last?, parts, Some(side));
        below(exact).or_else(|| self.anywhere(exact, Some(side))).or_else(|| below(loose))
    }

    /// A limb's first two joints. Names such as `leg` are told apart by which of them has another
    /// below it.
    fn pair(&self, uppers: [Part; 3], lower: Part, side: Side) -> [Option<JointId>; 2] {
        let (exact, any) = (uppers[0], uppers[1]);
        let joined = uppers.into_iter().find_map(|part| {
            let upper = self.anywhere(&[part], Some(side))?;
            Some([Some(upper), Some(self.below(upper, &[lower, any], Some(side))?)])
        });
        joined.unwrap_or_else(|| {
            let upper = self.anywhere(&[exact, any], Some(side));
            [upper, self.anywhere(&[lower, any], Some(side)).filter(|at| Some(*at) != upper)]
        })
    }

    fn add(&mut self, bones: impl IntoIterator<Item = (Bone, Option<JointId>)>) {
        self.found.extend(bones.into_iter().filter_map(|(bone, joint)| Some((bone, joint?))));
    }

    fn find_leg(&mut self, side: Side) {
        let [upper, lower] =
            self.pair([Part::UpperLeg, Part::Leg, Part::Hips], Part::LowerLeg, side);
        let foot = self.next(lower, &[Part::Ankle, Part::Foot], &[Part::Leg], side);
        let foot = foot.or_else(|| self.anywhere(&[Part::FootControl], Some(side)));
        // What comes after an ankle, or after a leg's third joint, is the ball of the foot.
        let after: &[Part] = match foot.and_then(|foot| self.part(foot)) {
            Some(Part::Ankle) => &[Part::Foot],
            Some(Part::Leg) => &[Part::Leg],
            _ => &[],
        };
        let toes = self.next(foot, &[Part::Toes], after, side);
        self.add(Bone::leg(side).into_iter().zip([upper, lower, foot]));
        self.add([(Bone::Toes(side), toes)]);
    }

    fn find_arm(&mut self, side: Side) {
        let [upper, lower] =
            self.pair([Part::UpperArm, Part::Arm, Part::Shoulder], Part::LowerArm, side);
        let hand = self.next(lower, &[Part::Hand], &[Part::Arm], side);
        let shoulder = self.anywhere(&[Part::Collar, Part::Shoulder], Some(side));
        let shoulder = shoulder.filter(|at| upper.is_none_or(|upper| !self.holds(upper, *at)));
        self.add(Bone::arm(side).into_iter().zip([upper, lower, hand]));
        self.add([(Bone::Shoulder(side), shoulder)]);
        for finger in FINGERS {
            let part = [Part::Finger(finger)];
            let mut joint = self.next(hand, &part, &[], side);
            for segment in 0..3 {
                self.add([(Bone::Finger(side, finger, segment), joint)]);
                joint = joint.and_then(|joint| self.below(joint, &part, Some(side)));
            }
        }
    }

    /// Schemes number the back in too many ways, so its bones are found by where the limbs meet.
    fn find_trunk(&mut self) {
        let joint = |bone| self.found.get(&bone).copied();
        let meeting = |a, b: Option<JointId>| {
            self.up_from(a).find(|at| b.is_some_and(|b| self.holds(*at, b)))
        };
        let is = |joint: JointId, part| self.part(joint) == Some(part);
        let last = |part| {
            let first = self.anywhere(&[part], None)?;
            self.first(self.skeleton.subtree(first).iter().rev(), &[part], None)
        };
        let (first_spine, first_neck) =
            (self.anywhere(&[Part::Spine], None), self.anywhere(&[Part::Neck], None));
        let head = self.anywhere(&[Part::Head], None);
        let head = head.or_else(|| last(Part::Neck).filter(|at| Some(*at) != first_neck));

        // Biped hangs the arms from the neck, and a flat export hangs them from the root.
        let arms = meeting(joint(Bone::UpperArm(Side::Left)), joint(Bone::UpperArm(Side::Right)));
        let chest = self.up_from(arms).find(|at| !is(*at, Part::Neck));
        let on_back =
            |at: &JointId| first_spine.is_none_or(|spine| !self.holds(*at, spine) || *at == spine);
        let chest = chest.filter(on_back).or_else(|| {
            let under_head = self.up_from(first_neck.or(head)).find(|at| is(*at, Part::Spine));
            under_head.or_else(|| last(Part::Spine))
        });

        // Biped hangs the legs from the spine, too.
        let named = self.anywhere(&[Part::Hips], None);
        let hips = match meeting(joint(Bone::UpperLeg(Side::Left)), chest) {
            Some(at) if is(at, Part::Spine) => {
                let lowest = self.up_from(Some(at)).take_while(|at| is(*at, Part::Spine)).last();
                self.up_from(Some(at)).find(|at| is(*at, Part::Hips)).or(lowest)
            }
            Some(at) if is(at, Part::Root) => named.or(first_spine).or(Some(at)),
            met => met.or(named),
        };
        let chest = chest.filter(|chest| Some(*chest) != hips);
        let between = |top: Option<JointId>, bottom: Option<JointId>| -> Vec<_> {
            let joined = |top: &JointId| bottom.is_some_and(|bottom| self.holds(bottom, *top));
            self.up_from(top.filter(joined)).skip(1).take_while(|at| Some(*at) != bottom).collect()
        };
        let back = between(chest, hips);
        let apart = |at: &JointId| ![hips, chest, head].contains(&Some(*at));
        let bones = [
            (Bone::Root, self.up_from(hips).nth(1).filter(|at| self.skinned[at.index()])),
            (Bone::Hips, hips),
            (Bone::Spine, back.last().copied().or(first_spine.filter(apart))),
            (
                Bone::Waist,
                back.get(back.len().saturating_sub(1) / 2).copied().filter(|_| back.len() > 1),
            ),
            (Bone::Chest, chest),
            (Bone::Neck, between(head, chest).last().copied().or(first_neck.filter(apart))),
            (Bone::Head, head),
        ];
        self.add(bones);
    }
}
