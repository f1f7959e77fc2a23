//! The extensions that make a glTF a VRM avatar, of version 0.x or 1.0, or a VRM animation.
//!
//! Files leave fields out and use -1 for none, so what is absent or of the wrong type is skipped.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use serde_json::Value;

use super::schema::{Document, Vrm, Whole};
use crate::Result;
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Target};
use crate::animation::limits::Allowance;
use crate::animation::model::avatar::*;
use crate::animation::model::{Bone, Finger, Humanoid};
use crate::animation::pose::Skeleton;

/// Version 0.x gives the last joint of a spring a bone of this length.
const LAST_BONE: f32 = 0.07;
/// Version 0.x's names of expressions that 1.0 changed.
const PRESETS: [(&str, &str); 14] = [
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("joy", "happy"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];

fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (&**name, value))
}

fn index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|it| *it >= 0.0).map(|it| it as usize)
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |it| it.clamp(-1e9, 1e9) as f32)
}

/// A list in version 1.0, and an object in 0.x.
fn vector(value: &Value, default: Vec3) -> Vec3 {
    let axis = |at: usize| number(value.get(at).unwrap_or(&value[["x", "y", "z"][at]]), 0.0);
    if value.is_null() { default } else { Vec3::new(axis(0), axis(1), axis(2)) }
}

/// Version 0.x left its offsets in Unity's axes.
fn old_offset(value: &Value, default: Vec3) -> Vec3 {
    vector(value, default) * Vec3::new(1.0, 1.0, -1.0)
}

fn all_expressions(extension: &Value) -> impl Iterator<Item = (&str, &Value)> {
    members(&extension["expressions"]["preset"]).chain(members(&extension["expressions"]["custom"]))
}

pub(super) struct VrmReader<'a> {
    pub vrm: &'a Vrm,
    pub document: &'a Document,
    pub skeleton: &'a Skeleton,
}

impl VrmReader<'_> {
    fn joint(&self, value: &Value) -> Option<JointId> {
        index(value).filter(|at| *at < self.skeleton.joints().len()).map(JointId::from_index)
    }

    fn is_old(&self) -> bool {
        self.vrm.extensions.new.is_null() && self.vrm.extensions.animation.is_null()
    }

    fn human_bones(&self) -> HashMap<&str, JointId> {
        let all = &self.vrm.extensions;
        let old = items(&all.old["humanoid"]["humanBones"])
            .filter_map(|it| Some((it["bone"].as_str()?, it)));
        let new = [&all.new, &all.animation]
            .into_iter()
            .flat_map(|it| members(&it["humanoid"]["humanBones"]));
        let bones = old.filter(|_| self.is_old()).chain(new);
        bones.filter_map(|(name, bone)| Some((name, self.joint(&bone["node"])?))).collect()
    }

    pub fn humanoid(&self) -> Option<Humanoid> {
        let (bones, mut map) = (self.human_bones(), Humanoid::default());
        for (&name, &joint) in &bones {
            let bone = match (name, name.parse().ok()) {
                ("upperChest", _) => Some(Bone::Chest),
                ("chest", _) if bones.contains_key("upperChest") => Some(Bone::Waist),
                ("spine", _)
                    if !bones.contains_key("upperChest") && !bones.contains_key("chest") =>
                {
                    Some(Bone::Chest)
                }
                // Version 0.x counts a thumb's joints as it does any finger's.
                _ if self.is_old() && name.contains("Thumb") => {
                    match name.replace("Thumb", "Index").parse() {
                        Ok(Bone::Finger(side, _, segment)) => {
                            Some(Bone::Finger(side, Finger::Thumb, segment))
                        }
                        _ => None,
                    }
                }
                (_, bone) => bone,
            };
            map = bone.into_iter().fold(map, |map, bone| map.with(bone, joint));
        }
        let hips = map.joint(Bone::Hips)?;
        let guess = Humanoid::guess(self.skeleton);
        Some(map.with(
            Bone::Root,
            guess.joint(Bone::Root).filter(|root| self.skeleton.parent(hips) == Some(*root)),
        ))
    }

    pub fn avatar(&self, warnings: &mut Vec<String>) -> Result<Avatar> {
        let all = &self.vrm.extensions;
        let mut avatar =
            Avatar { gaze: self.gaze(), constraints: self.constraints(), ..Avatar::default() };
        if self.is_old() && all.springs.is_null() {
            self.add_old_springs(&mut avatar)?;
        } else {
            self.add_springs(&mut avatar)?;
        }
        let order: HashMap<_, _> = self.skeleton.parents_first().iter().zip(0..).collect();
        avatar.springs.sort_by_key(|spring| order[&spring.joint]);
        avatar.springs.dedup_by_key(|spring| spring.joint);

        let mut paints = false;
        let old = items(&all.old["blendShapeMaster"]["blendShapeGroups"]).filter(|_| self.is_old());
        let old = old.map(|group| {
            let preset = group["presetName"].as_str().filter(|it| !["", "unknown"].contains(it));
            let renamed = |name| PRESETS.iter().find(|it| it.0 == name).map_or(name, |it| it.1);
            (preset.map(renamed).or(group["name"].as_str()).unwrap_or(""), group)
        });
        let mut binds_left = Allowance::new("morph targets of expressions", 1 << 24);
        for (name, from) in all_expressions(&all.new).chain(old) {
            let lists = ["materialValues", "materialColorBinds", "textureTransformBinds"];
            paints |= lists.iter().any(|list| items(&from[list]).next().is_some());
            avatar.expressions.push(self.expression(name, from, &mut binds_left)?);
        }
        warnings.extend(paints.then(|| "what its expressions do to materials is dropped".into()));
        avatar.check_size().map(|()| avatar)
    }

    fn expression(
        &self,
        name: &str,
        from: &Value,
        allowance: &mut Allowance,
    ) -> Result<Expression> {
        let target = |bind: &Value| u32::try_from(index(&bind["index"])?).ok();
        let new = items(&from["morphTargetBinds"]);
        let mut binds = Vec::from_iter(new.filter_map(|it| {
            Some((self.joint(&it["node"])?, target(it)?, number(&it["weight"], 1.0)))
        }));
        for (bind, target) in items(&from["binds"]).filter_map(|bind| Some((bind, target(bind)?))) {
            allowance.spend(self.document.nodes.len())?;
            let mesh = index(&bind["mesh"]).map(Whole);
            let nodes = (0..)
                .map(JointId)
                .zip(&self.document.nodes)
                .filter(|(_, node)| mesh.is_some() && node.mesh == mesh);
            binds.extend(
                nodes.map(|(joint, _)| (joint, target, number(&bind["weight"], 100.0) / 100.0)),
            );
        }
        let effect = |key| match from[key].as_str() {
            Some("block") => Override::Block,
            Some("blend") => Override::Blend,
            _ => Override::None,
        };
        let overrides = ["overrideBlink", "overrideLookAt", "overrideMouth"].map(effect);
        Ok(Expression { name: name.into(), binary: from["isBinary"] == true, overrides, binds })
    }

    fn gaze(&self) -> Option<Gaze> {
        let (bones, all, old) = (self.human_bones(), &self.vrm.extensions, self.is_old());
        let from = Some(if old { &all.old["firstPerson"] } else { &all.new["lookAt"] })
            .filter(|it| it.is_object())?;
        let by_expressions = from["type"] == "expression" || from["lookAtTypeName"] == "BlendShape";
        let range = |way: &str| {
            let (name, [most, effect]) = if old {
                ("lookAt", ["xRange", "yRange"])
            } else {
                ("rangeMap", ["inputMaxValue", "outputScale"])
            };
            let range = &from[format!("{name}{way}")];
            [
                number(&range[most], 90.0),
                number(&range[effect], if by_expressions { 1.0 } else { 10.0 }),
            ]
        };
        let usual = Vec3::Y * 0.06;
        Some(Gaze {
            head: *bones.get("head")?,
            offset: if old {
                old_offset(&from["firstPersonBoneOffset"], usual)
            } else {
                vector(&from["offsetFromHeadBone"], usual)
            },
            front: if old { -1.0 } else { 1.0 },
            by_expressions,
            eyes: ["leftEye", "rightEye"].map(|eye| bones.get(eye).copied()),
            ranges: ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"].map(range),
        })
    }

    fn constraints(&self) -> Vec<Constraint> {
        let kinds = [
            ("rotation", ConstraintKind::Rotation),
            ("roll", ConstraintKind::Roll),
            ("aim", ConstraintKind::Aim),
        ];
        let of_node = |joint: &JointId| {
            let all = &self.vrm.nodes.get(joint.index())?.extensions["VRMC_node_constraint"]["constraint"];
            let (from, kind) =
                kinds.iter().find_map(|(name, kind)| Some((all.get(name)?, *kind)))?;
            let axis = from["rollAxis"].as_str().or(from["aimAxis"].as_str()).unwrap_or("X");
            let sign = if axis.starts_with("Negative") { -1.0 } else { 1.0 };
            let axis = Vec3::AXES["XYZ".find(axis.chars().last()?)?] * sign;
            let weight = number(&from["weight"], 1.0).clamp(0.0, 1.0);
            Some(Constraint {
                joint: *joint,
                source: self.joint(&from["source"])?,
                kind,
                axis,
                weight,
            })
        };
        let mut constraints =
            Vec::from_iter(self.skeleton.parents_first().iter().filter_map(of_node));
        // Each pass puts a joint one step later than what it reads. No real chain is longer.
        let mut turns = vec![0; self.skeleton.joints().len()];
        for _ in (0..16).filter(|_| !constraints.is_empty()) {
            for it in &constraints {
                let above =
                    self.skeleton.parent(it.joint).map_or(0, |parent| turns[parent.index()]);
                let source = if it.kind == ConstraintKind::Aim
                    && self.skeleton.parent(it.source) == Some(it.joint)
                {
                    0
                } else {
                    turns[it.source.index()]
                };
                turns[it.joint.index()] = 1 + above.max(source);
            }
            for &joint in self.skeleton.parents_first() {
                let above = self.skeleton.parent(joint).map_or(0, |parent| turns[parent.index()]);
                turns[joint.index()] = above.max(turns[joint.index()]);
            }
        }
        constraints.sort_by_key(|it| turns[it.joint.index()]);
        constraints
    }

    /// A joint of a chain. `from` has the joint's own numbers, which in 0.x are the chain's.
    fn spring(
        &self,
        joint: JointId,
        tail: Vec3,
        chain: &Value,
        from: &Value,
        colliders: &[u32],
    ) -> Spring {
        Spring {
            oscillator: None,
            joint,
            tail,
            centre: self.joint(&chain["center"]),
            stiffness: number(from.get("stiffiness").unwrap_or(&from["stiffness"]), 1.0),
            gravity: vector(&from["gravityDir"], Vec3::NEG_Y) * number(&from["gravityPower"], 0.0),
            drag: number(&from["dragForce"], if self.is_old() { 0.4 } else { 0.5 }).clamp(0.0, 1.0),
            radius: number(&from["hitRadius"], 0.0),
            colliders: colliders.to_vec(),
        }
    }

    fn add_springs(&self, avatar: &mut Avatar) -> Result<()> {
        let (all, mut allowance) = (&self.vrm.extensions.springs, Avatar::collisions());
        for from in items(&all["colliders"]) {
            let shape = from["shape"].get("capsule").unwrap_or(&from["shape"]["sphere"]);
            let start = vector(&shape["offset"], Vec3::ZERO);
            let end = vector(
                &shape["tail"],
                if from["shape"]["capsule"].is_null() { start } else { Vec3::ZERO },
            );
            let joint = self.joint(&from["node"]).unwrap_or(JointId(u32::MAX));
            avatar.colliders.push(Collider {
                joint,
                ends: [start, end],
                radius: number(&shape["radius"], 0.0),
            });
        }
        let group = |group: &Value| {
            items(&group["colliders"]).filter_map(|it| index(it)?.try_into().ok()).collect()
        };
        let groups: Vec<Vec<u32>> = items(&all["colliderGroups"]).map(group).collect();
        for chain in items(&all["springs"]) {
            let colliders = colliders_of(chain, &groups, &mut allowance)?;
            for (from, next) in items(&chain["joints"]).zip(items(&chain["joints"]).skip(1)) {
                let Some((joint, next)) = self.joint(&from["node"]).zip(self.joint(&next["node"]))
                else {
                    continue;
                };
                let tail = (self.skeleton.rest_matrix(joint).inverse()
                    * self.skeleton.rest_matrix(next))
                .translation;
                allowance.spend(colliders.len() + 1)?;
                avatar.springs.extend(
                    tail.is_finite()
                        .then(|| self.spring(joint, tail.into(), chain, from, &colliders)),
                );
            }
        }
        Ok(())
    }

    /// Version 0.x names only a chain's first joint, and all below it swing.
    fn add_old_springs(&self, avatar: &mut Avatar) -> Result<()> {
        let (all, mut allowance) =
            (&self.vrm.extensions.old["secondaryAnimation"], Avatar::collisions());
        let mut groups = Vec::new();
        for group in items(&all["colliderGroups"]) {
            let first = avatar.colliders.len() as u32;
            avatar.colliders.extend(items(&group["colliders"]).filter_map(|from| {
                let ends = [old_offset(&from["offset"], Vec3::ZERO); 2];
                Some(Collider {
                    joint: self.joint(&group["node"])?,
                    ends,
                    radius: number(&from["radius"], 0.0),
                })
            }));
            groups.push(Vec::from_iter(first..avatar.colliders.len() as u32));
        }
        let offset = |node: usize| Vec3::from(self.skeleton.joints()[node].rest.translation);
        for chain in items(&all["boneGroups"]) {
            let colliders = colliders_of(chain, &groups, &mut allowance)?;
            let firsts = items(&chain["bones"]).filter_map(|bone| self.joint(bone));
            for &joint in firsts.flat_map(|first| self.skeleton.subtree(first)) {
                let child = self.document.nodes[joint.index()].children.first();
                let tail = child
                    .map_or(offset(joint.index()).normalize_or_zero() * LAST_BONE, |child| {
                        offset(child.0)
                    });
                allowance.spend(colliders.len() + 1)?;
                avatar.springs.push(self.spring(joint, tail, chain, chain, &colliders));
            }
        }
        Ok(())
    }

    /// A VRM animation keys its expressions and gaze on nodes of their own. They become custom floats.
    pub fn with_face_curves(
        &self,
        clip: CurveClip,
        allowance: &mut Allowance,
    ) -> Result<CurveClip> {
        let all = &self.vrm.extensions.animation;
        if all.is_null() {
            return Ok(clip);
        }
        let by_target: HashMap<_, _> =
            clip.curves().iter().map(|curve| (curve.target(), curve)).collect();
        let mut added = Vec::new();
        let mut add =
            |name: String, target: Option<Target>, read: &dyn Fn([f32; 4]) -> f32| -> Result<()> {
                let Some(curve) = target.and_then(|target| by_target.get(&target)) else {
                    return allowance.spend(1);
                };
                // A gaze turns along an arc between two keys, and its angles do not.
                let pieces = if curve.interpolation == Interpolation::Step { 1 } else { 8 };
                allowance.spend(curve.times.len() * pieces + name.len())?;
                let spans = curve.times.array_windows().flat_map(|&[from, to]| {
                    (1..pieces)
                        .map(move |at| from + (to - from) * (at as f32 / pieces as f32))
                        .chain([to])
                });
                let times: Arc<[f32]> = [curve.times[0]].into_iter().chain(spans).collect();
                let value = |time: &f32| {
                    let mut value = [0.0; 4];
                    curve.sample(*time, &mut value);
                    read(value)
                };
                let (values, between) = (
                    Vec::from_iter(times.iter().map(value)),
                    if pieces == 1 { Interpolation::Step } else { Interpolation::Linear },
                );
                Curve::new(Target::Value(name), between, times, &values)
                    .map(|curve| added.push(curve))
            };
        for (name, from) in all_expressions(all) {
            add(
                format!("{EXPRESSION_FLOAT}{name}"),
                self.joint(&from["node"]).map(Target::Translation),
                &|it| it[0],
            )?;
        }
        let (eyes, ahead) = (self.joint(&all["lookAt"]["node"]).map(Target::Rotation), |turn| {
            Quat::from_array(turn) * Vec3::Z
        });
        add(GAZE_FLOATS[0].into(), eyes.clone(), &|turn| ahead(turn).x.atan2(ahead(turn).z))?;
        add(GAZE_FLOATS[1].into(), eyes, &|turn| ahead(turn).y.clamp(-1.0, 1.0).asin())?;
        Ok(CurveClip::new(clip.name(), clip.curves().iter().cloned().chain(added)))
    }
}

fn colliders_of(chain: &Value, groups: &[Vec<u32>], allowance: &mut Allowance) -> Result<Vec<u32>> {
    let groups = items(&chain["colliderGroups"]).filter_map(|it| groups.get(index(it)?));
    allowance.spend(groups.clone().map(Vec::len).sum())?;
    Ok(groups.flatten().copied().collect())
}
