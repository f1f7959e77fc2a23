//! Copies a pose onto a scene that Godot imported: its bones, blend shapes and rigid nodes.

use std::collections::HashMap;

use foley::Transform;
use foley::animation::{JointId, Pose, Skeleton};
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;

use crate::bones::Bones;
use crate::convert;

/// Each part remembers what it was last given, since calls into Godot are most of the cost.
pub struct Puppet {
    /// The node whose space is the model's.
    pub scene: Gd<Node3D>,
    skeletons: Vec<Bones>,
    nodes: Vec<(Gd<Node3D>, JointId, Transform)>,
    meshes: Vec<(Gd<MeshInstance3D>, JointId, Vec<f32>)>,
}

/// Godot's importer replaces the characters that a path cannot hold.
fn simplified(name: &str) -> String {
    name.replace(['.', ':', '@', '/', '"', '%'], "_")
}

/// Finds joints by the names that the importer gave them.
struct Names<'a> {
    exact: HashMap<&'a str, JointId>,
    simple: HashMap<String, JointId>,
}

impl<'a> Names<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        let joints = skeleton.joints().iter().enumerate().rev();
        let joints = joints.map(|(index, joint)| (joint.name(), JointId::from_index(index)));
        let simple = joints.clone().map(|(name, joint)| (simplified(name), joint)).collect();
        Self { exact: joints.collect(), simple }
    }

    fn find(&self, name: &str) -> Option<JointId> {
        self.exact.get(name).or_else(|| self.simple.get(&simplified(name))).copied()
    }
}

/// Every node under one, but for scenes of their own, such as a sword in a hand.
fn parts(node: &Gd<Node>, found: &mut Vec<Gd<Node>>) {
    for child in node.get_children().iter_shared().filter(|it| it.get_scene_file_path().is_empty())
    {
        found.push(child.clone());
        parts(&child, found);
    }
}

impl Puppet {
    /// # Errors
    /// How the scene differs from the skeleton.
    pub fn new(scene: Gd<Node3D>, skeleton: &Skeleton) -> Result<Self, String> {
        let (names, mut all) = (Names::new(skeleton), Vec::new());
        parts(&scene.clone().upcast(), &mut all);
        let mut puppet = Self { scene, skeletons: vec![], nodes: vec![], meshes: vec![] };
        let mut is_bone = vec![false; skeleton.joints().len()];
        for bones in all.iter().filter_map(|node| node.clone().try_cast::<Skeleton3D>().ok()) {
            let bone = |index| {
                let name = bones.get_bone_name(index).to_string();
                let joint = names.find(&name).ok_or_else(|| {
                    format!("the Skeleton3D has a bone \"{name}\", and the model has no such joint")
                })?;
                is_bone[joint.index()] = true;
                Ok(joint)
            };
            let found = (0..bones.get_bone_count()).map(bone).collect::<Result<_, String>>()?;
            puppet.skeletons.push(Bones::new(bones, found));
        }
        if puppet.skeletons.is_empty() && !skeleton.skins().is_empty() {
            return Err("the model is skinned, and the scene has no Skeleton3D".into());
        }
        for node in all.into_iter().filter_map(|node| node.try_cast::<Node3D>().ok()) {
            let Some(joint) = names.find(&node.get_name().to_string()) else { continue };
            let source = &skeleton.joints()[joint.index()];
            let mut is_skinned = false;
            if let Ok(mesh) = node.clone().try_cast::<MeshInstance3D>() {
                is_skinned = mesh.get_skin().is_some();
                let shapes = source.weights().len().min(mesh.get_blend_shape_count() as usize);
                puppet.meshes.extend((shapes > 0).then(|| (mesh, joint, vec![f32::NAN; shapes])));
            }
            let is_attachment = node.clone().try_cast::<BoneAttachment3D>().is_ok();
            if !(is_bone[joint.index()] || is_skinned || is_attachment) {
                puppet.nodes.push((node, joint, source.rest()));
            }
        }
        Ok(puppet)
    }

    /// Whether none of the nodes that it cannot do without has been freed.
    pub fn is_whole(&self) -> bool {
        self.scene.is_instance_valid()
            && self.skeletons.iter().all(|it| it.skeleton.is_instance_valid())
    }

    pub fn show(&mut self, pose: &Pose) {
        self.skeletons.iter_mut().for_each(|bones| bones.show(pose));
        for (node, joint, shown) in &mut self.nodes {
            let local = pose.local(*joint).filter(|local| local != shown);
            if let Some(local) = local.filter(|_| node.is_instance_valid()) {
                node.set_transform(convert::to_godot(local));
                *shown = local;
            }
        }
        for (mesh, joint, shown) in self.meshes.iter_mut().filter(|it| it.0.is_instance_valid()) {
            for (index, (shown, &weight)) in (0..).zip(shown.iter_mut().zip(pose.weights(*joint))) {
                if std::mem::replace(shown, weight) != weight {
                    mesh.set_blend_shape_value(index, weight);
                }
            }
        }
    }
}
