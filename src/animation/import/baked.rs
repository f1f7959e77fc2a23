//! A model as one file that loads with no parsing of glTF and no packing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::animation::JointId;
use crate::animation::curve::{Marker, insert_marker};
use crate::animation::limits::{Allowance, Limits};
use crate::animation::model::{Clip, Model, RootTrack};
use crate::animation::pose::{Joint, Packed, Skeleton, Skin};
use crate::animation::stored::Format;
use crate::error::error;
use crate::{Result, Seconds, Transform};

pub(super) const FORMAT: Format = Format { magic: b"FOLEYMDL", version: 1, name: "baked model" };

/// The file's body. It is written from borrowed clips and read into owned ones.
#[derive(Serialize, Deserialize)]
struct Baked<P, R> {
    error: f32,
    nodes: Vec<BakedNode>,
    skins: Vec<Vec<(u32, [f32; 16])>>,
    floats: Vec<String>,
    clips: Vec<BakedClip<P, R>>,
}

#[derive(Serialize, Deserialize)]
struct BakedNode {
    name: String,
    parent: Option<u32>,
    rest: ([f32; 3], [f32; 4], [f32; 3]),
    weights: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct BakedClip<P, R> {
    name: String,
    ticks: i64,
    worst_error: Option<f32>,
    /// Name, ticks, joint, and whether it is synced.
    markers: Vec<(String, i64, Option<u32>, bool)>,
    packed: P,
    root: Option<R>,
}

impl Model {
    /// The model as a baked file: nodes, skins and packed clips, with their markers and root
    /// motion. Any of the loaders opens it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let node = |node: &Joint| BakedNode {
            name: node.name.clone(),
            parent: node.parent.map(|parent| parent.0),
            rest: (node.rest.translation, node.rest.rotation, node.rest.scale),
            weights: node.weights.clone(),
        };
        let skin = |skin: &Skin| {
            let binds = skin.inverse_binds.iter().map(glam::Mat4::to_cols_array);
            skin.joints.iter().map(|joint| joint.0).zip(binds).collect()
        };
        let marker = |m: &Marker| (m.name().into(), m.time.ticks(), m.joint.map(|j| j.0), m.sync);
        let clips = self.clips().iter().map(|clip| BakedClip {
            name: clip.name().into(),
            ticks: clip.duration.ticks(),
            worst_error: clip.worst_error,
            markers: clip.markers.iter().map(marker).collect(),
            packed: &*clip.packed,
            root: clip.root.as_deref(),
        });
        FORMAT.write(&Baked {
            error: self.tolerance(),
            nodes: self.skeleton().joints().iter().map(node).collect(),
            skins: self.skeleton().skins().iter().map(skin).collect(),
            floats: self.skeleton().float_names().to_vec(),
            clips: clips.collect(),
        })
    }
}

pub(super) fn read(bytes: &[u8], limits: Limits) -> Result<Model> {
    Allowance::new("bytes", limits.file_bytes).spend(bytes.len())?;
    let baked: Baked<Packed, RootTrack> = FORMAT.read(bytes)?;
    Allowance::new("nodes", limits.nodes).spend(baked.nodes.len())?;
    Allowance::new("clips", limits.nodes).spend(baked.clips.len())?;
    Allowance::new("numbers in keys", limits.values)
        .spend(baked.floats.len().saturating_pow(2) / 2)?;
    let damaged =
        |what: &dyn std::fmt::Display| error!(Malformed, "the baked model is damaged: {what}");

    let nodes = baked.nodes.into_iter().map(|BakedNode { name, parent, rest, weights }| {
        let rest = Transform { translation: rest.0, rotation: rest.1, scale: rest.2 };
        Joint { name, parent: parent.map(JointId), rest, weights }
    });
    let skins = baked.skins.into_iter();
    let skins = skins.map(|skin| Skin::new(skin.into_iter().map(|(at, bind)| (JointId(at), bind))));
    let mut skeleton = Skeleton::new(nodes, skins).map_err(|cause| damaged(&cause))?;
    baked.floats.iter().for_each(|name| skeleton.declare_float(name));
    let error = Some(baked.error).filter(|error| *error > 0.0 && error.is_finite());
    let mut model = Model::with_settings(&skeleton, error, limits, Vec::new());

    let clips = baked.clips.into_iter().map(|baked| {
        let (duration, mut markers) = (Seconds::from_ticks(baked.ticks), Vec::new());
        let root_fits =
            |root: &RootTrack| root.is_sound() && skeleton.slot(JointId(root.joint)).is_some();
        let is_sound = baked.ticks >= 0 && baked.root.iter().all(root_fits);
        let Some(packed) = baked.packed.ready_for(&skeleton).filter(|_| is_sound) else {
            return Err(damaged(&format_args!("clip {:?} does not fit it", baked.name)));
        };
        for (name, ticks, joint, sync) in baked.markers {
            let marker = Marker::new(&name, Seconds::from_ticks(ticks));
            let marker = Marker { joint: joint.map(JointId), sync, ..marker };
            model
                .check_joints(marker.joint)
                .and_then(|()| insert_marker(&mut markers, marker, duration))
                .map_err(|cause| damaged(&cause))?;
        }
        let clip = Clip::new(&baked.name, duration, packed, markers);
        Ok(Clip { root: baked.root.map(Arc::new), worst_error: baked.worst_error, ..clip })
    });
    let clips = clips.collect::<Result<Vec<_>>>()?;
    model.push(clips);
    Ok(model)
}
