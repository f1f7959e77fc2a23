//! Compiles feet, looks, reaches and the ragdoll.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::compiler::{Compiler, MAX_PARTS};
use crate::Result;
use crate::animation::JointId;
use crate::animation::body::{
    BodyPlan, Feet, Gazer, Grasp, Leg, Look, MOST_LEGS, MOST_LOOKERS, Reacher,
};
use crate::animation::controller::tables::{self, Moment, Tables};
use crate::animation::controller::text::Text;
use crate::animation::model::{Bone, Contacts, Side};
use crate::animation::pose::{Chain, Pose};
use crate::error::error;

impl Compiler<'_> {
    pub(super) fn body(&mut self, tables: &Tables) -> Result<()> {
        let Tables { feet, looks, reaches, ragdoll, .. } = tables;
        let mut plan = BodyPlan::default();
        if looks.len().max(reaches.len()) > MAX_PARTS {
            return Err(error!(TooLarge, "past the limit of {MAX_PARTS} looks or reaches"));
        }
        if let Some(it) = feet {
            let gate = self.gate(&"feet".into(), it.weight, &it.weight_by, it.lod.unwrap_or(1))?;
            plan.feet = Some((self.feet(it)?, gate));
        } else if let Some(state) = self.graph.states.iter().position(|state| state.warps_legs()) {
            let state = self.graph.paths.get(state);
            return Err(error!(
                InvalidArgument,
                "\"{state}\" warps its legs, so it needs `[feet]`"
            ));
        }
        plan.looks = looks.iter().map(|look| self.look(look)).collect::<Result<_>>()?;
        plan.reaches = reaches.iter().map(|reach| self.reach(reach)).collect::<Result<_>>()?;
        if let Some(it) = ragdoll {
            let name = &"ragdoll".into();
            plan.ragdoll = Some(self.gate(name, it.weight, &it.weight_by, it.lod.unwrap_or(3))?);
            plan.get_up_ticks = self.ticks(name, it.fade.unwrap_or(0.3))?;
            for name in &it.get_up {
                let state = self.at(name, self.graph.paths.find(&name.text, 0))?;
                plan.get_up.push(self.graph.states[state].entry);
            }
        }
        self.avatar(tables, &mut plan)?;
        let gates = [plan.ragdoll, plan.springs, plan.feet.as_ref().map(|feet| feet.1)];
        let has_parts = gates.iter().any(Option::is_some) || plan.face.is_some();
        let has_parts =
            has_parts || looks.len() + reaches.len() + plan.avatar.constraints.len() > 0;
        self.graph.body = has_parts.then(|| Arc::new(plan));
        Ok(())
    }

    fn chain(&self, names: &[Text], owner: &str) -> Result<Chain> {
        let chain = Chain::new(self.model.skeleton(), self.joints(names)?);
        self.at(names.first().unwrap_or(&owner.into()), chain)
    }

    /// The pose at a moment of a clip, or else at rest.
    fn pose(&self, moment: &Option<Moment>) -> Result<Pose> {
        let (skeleton, mut found) = (self.model.skeleton(), Pose::new(self.model.skeleton()));
        if let Some(Moment { clip, time }) = moment {
            self.ticks(clip, *time)?;
            let packed = &self.model.clips()[self.clip(clip)?].packed;
            packed.each_pose(skeleton, &[*time as f32], |pose| found = pose.clone());
        }
        Ok(found)
    }

    fn feet(&self, feet: &tables::Feet) -> Result<Feet> {
        let (skeleton, person) = (self.model.skeleton(), self.model.humanoid());
        let unknown =
            |key: &str| error!(NotFound, "`[feet]` needs `{key}` for a rig that is no person's");
        let chains = match &feet.legs {
            Some(legs) => {
                legs.iter().map(|leg| self.chain(leg, "legs")).collect::<Result<Vec<_>>>()?
            }
            None => {
                let leg = |side| person.leg(skeleton, side).map_err(|_| unknown("legs"));
                vec![Chain::of_limb(leg(Side::Left)?), Chain::of_limb(leg(Side::Right)?)]
            }
        };
        self.check(&"feet".into(), (1..=MOST_LEGS).contains(&chains.len()), "needs 1 to 8 legs")?;
        let hips = match &feet.hips {
            Some(hips) => self.joint(hips)?,
            None => person.joint(Bone::Hips).ok_or_else(|| unknown("hips"))?,
        };
        let carries = |above: JointId, leg: &Chain| skeleton.subtree(above).contains(&leg.start());
        let are_below = chains.iter().all(|leg| carries(hips, leg));
        let name = feet.hips.clone().unwrap_or_else(|| "hips".into());
        self.check(&name, are_below, "must be above every leg")?;
        let spine = match &feet.spine {
            Some(spine) => self.joints(spine)?,
            None => {
                let spine =
                    [Bone::Spine, Bone::Chest].into_iter().filter_map(|bone| person.joint(bone));
                spine.filter(|joint| !chains.iter().any(|leg| carries(*joint, leg))).collect()
            }
        };
        let ankles = Vec::from_iter(chains.iter().map(Chain::end));
        let contacts =
            self.model.clips().iter().map(|clip| Contacts::find(clip, skeleton, &ankles));
        let legs = chains.into_iter().map(|chain| Leg { toe: skeleton.toe_of(chain.end()), chain });
        Ok(Feet { hips, spine, legs: legs.collect(), contacts: contacts.collect() })
    }

    fn look(&mut self, look: &tables::Look) -> Result<Look> {
        let (name, mut joints) = (&look.goal, Vec::new());
        let radians = |degrees: Option<f32>, usual| -> Result<f32> {
            let degrees = degrees.unwrap_or(usual);
            self.check(
                name,
                (0.0..=180.0).contains(&degrees),
                "needs limits from 0 to 180 degrees",
            )?;
            Ok(degrees.to_radians())
        };
        for looker in &look.joints {
            let share = looker.share.unwrap_or(1.0);
            self.check(&looker.joint, (1e-3..=1e3).contains(&share), "needs a share above 0")?;
            joints.push((self.joint(&looker.joint)?, share, radians(looker.max_degrees, 45.0)?));
        }
        let fits = (1..=MOST_LOOKERS).contains(&joints.len()) && look.eyes.len() <= MOST_LOOKERS;
        self.check(name, fits, "needs 1 to 16 joints to look at it, and up to 16 eyes")?;
        let forward = Vec3::from(look.forward.unwrap_or([0.0, 0.0, 1.0])).try_normalize();
        self.check(name, forward.is_some(), "needs a `forward` that is a direction")?;
        let pose = self.pose(&look.facing)?;
        let with_axis = |joint| {
            let to_joint = pose.affine(joint).unwrap_or_default().inverse();
            (joint, to_joint.transform_vector3(forward.unwrap_or(Vec3::Z)).normalize_or(Vec3::Z))
        };
        let pointer = look.pointer.as_ref().map(|name| self.joint(name)).transpose()?;
        let pointer = pointer.unwrap_or(joints[joints.len() - 1].0);
        for (looker, (joint, ..)) in look.joints.iter().zip(&joints) {
            let moves_it = self.model.skeleton().subtree(*joint).contains(&pointer);
            self.check(&looker.joint, moves_it, "must be above the joint that points")?;
        }
        let gazer = Gazer {
            pointer: with_axis(pointer),
            eyes: self.joints(&look.eyes)?.into_iter().map(with_axis).collect(),
            eye_limit: radians(look.eye_max_degrees, 30.0)?,
            joints,
        };
        let gate = self.gate(name, look.weight, &look.weight_by, look.lod.unwrap_or(1))?;
        Ok(Look { gazer, goal: self.goal(name)?, gate })
    }

    fn reach(&mut self, reach: &tables::Reach) -> Result<Reacher> {
        let chain = self.chain(&reach.joints, "reaches")?;
        let name = &reach.joints[0];
        self.check(
            name,
            reach.goal.is_some() != reach.grip.is_some(),
            "needs a `goal` or a `grip`",
        )?;
        let grasp = match &reach.grip {
            None => Grasp::Goal(self.goal(reach.goal.as_ref().unwrap_or(name))?),
            Some(grip) => {
                let (holder, pose) = (self.joint(&grip.joint)?, self.pose(&grip.as_in)?);
                let [from, mut to] =
                    [holder, chain.end()].map(|it| pose.affine(it).unwrap_or_default());
                if grip.as_in.is_none() {
                    to.translation = from.translation;
                }
                let place = from.inverse() * Affine3A::from_translation(grip.offset.into()) * to;
                let is_apart = !self.model.skeleton().subtree(chain.start()).contains(&holder);
                let problem = "needs a finite offset, and cannot be moved by what grips it";
                self.check(&grip.joint, place.is_finite() && is_apart, problem)?;
                Grasp::Grip(holder, place)
            }
        };
        let turns = reach.turn.unwrap_or(reach.grip.is_some());
        let gate = self.gate(name, reach.weight, &reach.weight_by, reach.lod.unwrap_or(1))?;
        Ok(Reacher { chain, grasp, turns, gate })
    }
}
