//! Writes the rig, the mesh and the clips as one GLB.

use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::clips::{Clip, FRAMES_PER_SECOND};
use crate::mesh::Vertex;
use crate::rig::{COUNT, HIPS, Pose, ROOT, joint, place};

#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Data {
    fn add(&mut self, bytes: &[u8], mut accessor: Value) -> usize {
        accessor["bufferView"] = self.views.len().into();
        self.views
            .push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        self.bytes.extend(bytes);
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn floats<const N: usize>(
        &mut self,
        shape: &str,
        values: impl Iterator<Item = [f32; N]>,
    ) -> usize {
        let values: Vec<_> = values.collect();
        let bytes: Vec<_> = values.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
        self.add(&bytes, json!({"type": shape, "componentType": 5126, "count": values.len()}))
    }

    fn bytes(&mut self, normalized: bool, values: impl Iterator<Item = [u8; 4]>) -> usize {
        let bytes: Vec<_> = values.flatten().collect();
        let count = bytes.len() / 4;
        self.add(&bytes, json!({"type": "VEC4", "componentType": 5121, "count": count, "normalized": normalized}))
    }

    fn bound(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        (self.accessors[accessor]["min"], self.accessors[accessor]["max"]) =
            (min.into(), max.into());
    }

    fn animation(&mut self, &(name, frames, shape): &Clip) -> Value {
        let pose = |frame| {
            let mut pose = Pose::rest();
            shape(&mut pose, frame as f32 / frames as f32);
            pose
        };
        let poses: Vec<_> = (0..=frames).map(pose).collect();
        let input =
            self.floats("SCALAR", (0..=frames).map(|frame| [frame as f32 / FRAMES_PER_SECOND]));
        self.bound(input, &[0.0], &[frames as f32 / FRAMES_PER_SECOND]);
        let mut tracks = Vec::new();
        for node in 0..COUNT {
            let turns = poses.iter().map(|pose| pose.turns[node].normalize().to_array());
            tracks.push((node, "rotation", self.floats("VEC4", turns)));
            if node == ROOT || node == HIPS {
                let offsets = poses.iter().map(|pose| pose.offsets[node].to_array());
                tracks.push((node, "translation", self.floats("VEC3", offsets)));
            }
        }
        let (channels, samplers): (Vec<_>, Vec<_>) = (0..)
            .zip(tracks)
            .map(|(sampler, (node, path, output))| {
                let channel = json!({"sampler": sampler, "target": {"node": node, "path": path}});
                (channel, json!({"input": input, "output": output}))
            })
            .unzip();
        json!({"name": name, "channels": channels, "samplers": samplers})
    }
}

pub fn write(mesh: &[Vertex], clips: &[Clip]) -> Vec<u8> {
    let mut data = Data::default();
    let positions = || mesh.iter().map(|vertex| vertex.position);
    let position = data.floats("VEC3", positions().map(Vec3::into));
    let (min, max) =
        (positions().fold(Vec3::MAX, Vec3::min), positions().fold(Vec3::MIN, Vec3::max));
    data.bound(position, min.as_ref(), max.as_ref());
    let influences = |&Vertex { joints: [a, b], .. }: &Vertex| match a == b {
        true => ([a as u8, 0, 0, 0], [255, 0, 0, 0]),
        false => ([a as u8, b as u8, 0, 0], [128, 127, 0, 0]),
    };
    let attributes = json!({
        "POSITION": position,
        "NORMAL": data.floats("VEC3", mesh.iter().map(|vertex| vertex.normal.into())),
        "COLOR_0": data.bytes(true, mesh.iter().map(|&Vertex { colour: [r, g, b], .. }| [r, g, b, 255])),
        "JOINTS_0": data.bytes(false, mesh.iter().map(|vertex| influences(vertex).0)),
        "WEIGHTS_0": data.bytes(true, mesh.iter().map(|vertex| influences(vertex).1)),
    });
    let order: Vec<_> = (0..mesh.len() as u16).flat_map(u16::to_le_bytes).collect();
    let indices =
        data.add(&order, json!({"type": "SCALAR", "componentType": 5123, "count": mesh.len()}));
    data.bytes.resize(data.bytes.len().next_multiple_of(4), 0);
    let binds = data
        .floats("MAT4", (0..COUNT).map(|at| Mat4::from_translation(-place(at)).to_cols_array()));
    let animations: Vec<_> = clips.iter().map(|clip| data.animation(clip)).collect();

    let node = |index: usize| {
        let mut node =
            json!({"name": joint(index).0, "translation": Pose::rest().offsets[index].to_array()});
        let children: Vec<_> = (0..COUNT).filter(|child| joint(*child).1 == Some(index)).collect();
        if !children.is_empty() {
            node["children"] = children.into();
        }
        node
    };
    let nodes: Vec<_> =
        (0..COUNT).map(node).chain([json!({"name": "body", "mesh": 0, "skin": 0})]).collect();
    let document = json!({
        "asset": {"version": "2.0", "generator": "foley make_humanoid"},
        "scene": 0,
        "scenes": [{"nodes": [ROOT, COUNT]}],
        "nodes": nodes,
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "skins": [{"joints": Vec::from_iter(0..COUNT), "inverseBindMatrices": binds}],
        "animations": animations,
        "accessors": data.accessors,
        "bufferViews": data.views,
        "buffers": [{"byteLength": data.bytes.len()}],
    });

    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let (total, binary) = (28 + text.len() + data.bytes.len(), word(data.bytes.len()));
    [
        b"glTF",
        &word(2)[..],
        &word(total),
        &word(text.len()),
        b"JSON",
        &text,
        &binary,
        b"BIN\0",
        &data.bytes,
    ]
    .concat()
}
