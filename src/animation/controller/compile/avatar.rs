//! Compiles springs and a face, beside any that a VRM file gave the model.

use std::f32::consts::TAU;

use glam::Vec3;

use super::compiler::{Compiler, text_of};
use crate::Result;
use crate::animation::JointId;
use crate::animation::body::{Blink, BodyPlan, FacePlan};
use crate::animation::controller::tables::{self, Tables};
use crate::animation::controller::text::Text;
use crate::animation::model::avatar::{
    Avatar, Collider, Expression, FaceFloats, Oscillator, Override, Spring, VOWELS,
};
use crate::error::error;

impl Compiler<'_> {
    pub(super) fn avatar(&mut self, tables: &Tables, plan: &mut BodyPlan) -> Result<()> {
        if tables.avatar {
            plan.avatar = (*self.model.extras().avatar).clone();
        }
        let (springs, avatar) = (tables.springs.as_ref(), &mut plan.avatar);
        springs.map_or(Ok(()), |springs| self.springs(springs, avatar))?;
        if !avatar.springs.is_empty() {
            let (weight, by, lod) =
                springs.map_or((None, &None, None), |it| (it.weight, &it.weight_by, it.lod));
            plan.springs = Some(self.gate(&"springs".into(), weight, by, lod.unwrap_or(0))?);
        }
        if tables.face.is_some() || !avatar.expressions.is_empty() || avatar.gaze.is_some() {
            let (expressions, blink, gaze, weight, weight_by, lod) = Default::default();
            let plain = tables::Face { expressions, blink, gaze, weight, weight_by, lod };
            plan.face = Some(self.face(tables.face.as_ref().unwrap_or(&plain), avatar)?);
        }
        avatar.check_size()
    }

    fn springs(&self, springs: &tables::Springs, avatar: &mut Avatar) -> Result<()> {
        let (skeleton, first) = (self.model.skeleton(), avatar.colliders.len() as u32);
        let origin = |joint| Vec3::from(skeleton.rest_matrix(joint).translation);
        let within = |joint, point| skeleton.rest_matrix(joint).inverse().transform_point3(point);
        for it in &springs.colliders {
            let joint = self.joint(&it.joint)?;
            let other = self.joint(it.to.as_ref().unwrap_or(&it.joint))?;
            let ends = [joint, other].map(|end| within(joint, origin(end) + Vec3::from(it.offset)));
            let is_sound = (0.0..1e6).contains(&it.radius) && (ends[0] + ends[1]).is_finite();
            self.check(&it.joint, is_sound, "needs a finite offset, and a radius of 0 or more")?;
            avatar.colliders.push(Collider { joint, ends, radius: it.radius });
        }
        for chain in &springs.chains {
            let (frequency, damping) =
                (chain.frequency.unwrap_or(2.0), chain.damping.unwrap_or(0.3));
            let is_sound = (0.01..=100.0).contains(&frequency)
                && [damping, chain.drag, chain.radius].iter().all(|it| (0.0..=1e3).contains(it))
                && chain.gravity.abs() <= 1e6;
            let problem = "needs a frequency from 0.01 to 100, and other numbers from 0 to 1,000";
            self.check(&chain.joint, is_sound, problem)?;
            let (rate, drag) = (TAU * frequency, chain.drag);
            let oscillator =
                Oscillator { stiffness: rate * rate, damping: 2.0 * damping * rate, drag };
            for &joint in skeleton.subtree(self.joint(&chain.joint)?) {
                // The last joint swings a bone as long as the one that leads to it.
                let end = match (skeleton.subtree(joint).get(1), skeleton.parent(joint)) {
                    (Some(child), _) => origin(*child),
                    (None, parent) => 2.0 * origin(joint) - origin(parent.unwrap_or(joint)),
                };
                avatar.springs.retain(|other| other.joint != joint);
                avatar.springs.push(Spring {
                    joint,
                    tail: within(joint, end),
                    centre: None,
                    stiffness: 0.0,
                    gravity: Vec3::NEG_Y * chain.gravity,
                    drag: 0.0,
                    radius: chain.radius,
                    oscillator: Some(oscillator),
                    colliders: (first..avatar.colliders.len() as u32).collect(),
                });
                self.at(&chain.joint, avatar.check_size())?;
            }
        }
        avatar.springs.sort_by_key(|spring| skeleton.ranks(spring.joint).start);
        Ok(())
    }

    fn morph(&self, morph: &tables::Morph) -> Result<(JointId, u32, f32)> {
        let (node, weight) = (self.joint(&morph.node)?, morph.weight.unwrap_or(1.0));
        let is_valid = weight.is_finite() && morph.name.is_some() != morph.index.is_some();
        self.check(&morph.node, is_valid, "needs a finite weight, and a `name` or an `index`")?;
        let count = self.model.skeleton().joints()[node.index()].weights.len();
        let (index, wanted) = match &morph.name {
            Some(name) => {
                let mut meshes = self.model.meshes().iter().filter(|mesh| mesh.node() == node);
                let found =
                    meshes.find_map(|it| it.morphs().iter().position(|it| it.name() == name.text));
                (found, format!("\"{}\", or the model was loaded without meshes", name.text))
            }
            None => (morph.index.map(|index| index as usize), format!("past its {count}")),
        };
        let missing = || error!(NotFound, "\"{}\" has no morph target {wanted}", morph.node.text);
        let index = self.at(&morph.node, index.filter(|&it| it < count).ok_or_else(missing))?;
        Ok((node, index as u32, weight))
    }

    fn face(&mut self, face: &tables::Face, avatar: &mut Avatar) -> Result<FacePlan> {
        for (name, morphs) in &face.expressions {
            let binds = morphs.iter().map(|morph| self.morph(morph)).collect::<Result<_>>()?;
            let (text, overrides) = (text_of(name), [Override::None; 3]);
            avatar.expressions.retain(|other| other.name != text.text);
            avatar.expressions.push(Expression {
                name: text.text.clone(),
                binary: false,
                overrides,
                binds,
            });
            self.at(&text, avatar.check_size())?;
        }
        let find = |name: &str| avatar.expressions.iter().position(|it| it.name == name);
        let blink = |blink: &tables::Blink| -> Result<Blink> {
            let name = &Text::from("blink");
            let every = self.ticks(name, blink.every.unwrap_or(4.0))?;
            let ticks = self.ticks(name, blink.lasts.unwrap_or(0.2))?;
            let problem = "needs an expression of that name, and must last less than `every`";
            self.check(name, find("blink").is_some() && (1..every).contains(&ticks), problem)?;
            Ok(Blink { expression: find("blink").unwrap_or(0), every, ticks })
        };
        if let Some(goal) = &face.gaze {
            self.check(
                goal,
                avatar.gaze.is_some(),
                "needs a VRM avatar's eyes; others go in `looks`",
            )?;
        }
        let param = |it: &Expression| self.graph.param_names.get(&it.name).copied();
        Ok(FacePlan {
            floats: FaceFloats::new(avatar, self.model.skeleton()),
            params: avatar.expressions.iter().map(param).collect(),
            vowels: VOWELS.map(find),
            blink: face.blink.as_ref().map(blink).transpose()?,
            gaze: face.gaze.as_ref().map(|goal| self.goal(goal)).transpose()?,
            gate: self.gate(&"face".into(), face.weight, &face.weight_by, face.lod.unwrap_or(0))?,
        })
    }
}
