//! From a glTF document to a skeleton and curves.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Mat4};

use super::buffers::Buffers;
use super::gltf_meshes::MeshReader;
use super::options::ModelOptions;
use super::place::within;
use super::schema::{self, Document, Shape, Whole};
use super::source::SourceModel;
use super::vrm::VrmReader;
use super::{accessor, container, weights};
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Target};
use crate::animation::limits::Allowance;
use crate::animation::model::Extras;
use crate::animation::pose::{Joint, Skeleton, Skin};
use crate::error::error;
use crate::{Result, Transform};

const MAX_WARNINGS: usize = 100;
/// How much of the limit on a file's bytes allows one object or array in its JSON.
const BYTES_PER_OBJECT: usize = 64;

pub(super) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    options: &ModelOptions,
) -> Result<SourceModel> {
    let mut file_bytes = Allowance::new("bytes", options.limits.file_bytes);
    file_bytes.spend(bytes.len())?;
    let (json, binary) = container::unwrap(bytes)?;
    // Two bytes of JSON can make a whole node, so they are counted before any is made.
    let objects = json.iter().filter(|byte| matches!(byte, b'{' | b'[')).count();
    let most_objects = (options.limits.file_bytes / BYTES_PER_OBJECT).max(1 << 16);
    Allowance::new("JSON objects and arrays", most_objects).spend(objects)?;
    // A name in another encoding should not cost the model.
    let json = String::from_utf8_lossy(json);
    let document = parse(&json)?;
    let most = options.limits.nodes;
    Allowance::new("nodes", most).spend(document.nodes.len())?;
    Allowance::new("clips", most).spend(document.animations.len())?;
    Allowance::new("skins", most).spend(document.skins.len())?;

    let mut reader = Reader {
        document: &document,
        buffers: Buffers::new(&document, binary, &options.outside, folder, file_bytes),
        allowance: Allowance::new("numbers in keys", options.limits.values),
        times: HashMap::new(),
        warnings: Vec::new(),
    };
    reader.check_needs();
    let nodes = reader.nodes(Allowance::new("morph weights", most))?;
    let skins = document.skins.iter().enumerate().map(|(index, skin)| {
        reader.skin(skin).map_err(|cause| within(format_args!("skin {index}"), cause))
    });
    let skins = skins.collect::<Result<Vec<_>>>()?;
    let skeleton = Skeleton::new(nodes, skins).map_err(|cause| error!(Malformed, "{cause}"))?;
    let clips =
        (0..document.animations.len()).map(|index| reader.clip(index, &skeleton, options.trim));
    let (mut clips, mut extras) = (clips.collect::<Result<Vec<_>>>()?, Extras::default());

    let Reader { mut buffers, mut allowance, mut warnings, .. } = reader;
    match json.contains("\"VRM").then(|| serde_json::from_str(&json)) {
        Some(Ok(vrm)) => {
            let vrm = VrmReader { vrm: &vrm, document: &document, skeleton: &skeleton };
            (extras.humanoid, extras.avatar) = (vrm.humanoid(), vrm.avatar(&mut warnings)?.into());
            let with_face = |clip| {
                vrm.with_face_curves(clip, &mut allowance)
                    .map_err(|cause| within(format_args!("its VRM animation"), cause))
            };
            clips = clips.into_iter().map(with_face).collect::<Result<_>>()?;
        }
        Some(Err(cause)) => warnings.push(format!("its VRM extensions are skipped: {cause}")),
        None => {}
    }
    if options.meshes {
        let looks =
            serde_json::from_str(&json).map_err(|cause| error!(Malformed, "bad glTF: {cause}"))?;
        let mut reader = MeshReader {
            document: &document,
            looks: &looks,
            buffers: &mut buffers,
            outside: &options.outside,
            allowance: Allowance::new("numbers in meshes", options.limits.values),
            warnings: &mut warnings,
            images: HashMap::new(),
        };
        extras.meshes = reader.read(&skeleton)?.into();
    }
    Ok(SourceModel { skeleton, clips, warnings, extras })
}

fn parse(json: &str) -> Result<Document> {
    let check_version = |asset: &Option<schema::Asset>| {
        let version = asset.as_ref().and_then(|asset| asset.version.as_ref());
        let version = version.ok_or_else(|| error!(Unsupported, "this is JSON, but not glTF"))?;
        match version.to_string().trim_matches('"').split('.').next() {
            Some("2") => Ok(()),
            _ => Err(error!(Unsupported, "this is glTF version {version}; export glTF 2.0")),
        }
    };
    match serde_json::from_str::<Document>(json) {
        Ok(document) => check_version(&document.asset).map(|()| document),
        Err(cause) => {
            if let Ok(schema::Header { asset }) = serde_json::from_str(json) {
                check_version(&asset)?;
            }
            Err(error!(Malformed, "bad glTF: {cause}"))
        }
    }
}

struct Reader<'a> {
    document: &'a Document,
    buffers: Buffers<'a>,
    allowance: Allowance,
    /// Key times by accessor, which most of a clip's channels share.
    times: HashMap<usize, Arc<[f32]>>,
    warnings: Vec<String>,
}

impl Reader<'_> {
    fn warn(&mut self, warning: std::fmt::Arguments<'_>) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning.to_string());
        }
    }

    /// Warns of what the file says that a reader must know, and we do not.
    fn check_needs(&mut self) {
        /// How the names start of extensions that are read, or that change only how things look.
        const HARMLESS: [&str; 11] = [
            "KHR_animation_pointer",
            "KHR_mesh_quantization",
            "KHR_meshopt_compression",
            "EXT_meshopt_compression",
            "KHR_draco_mesh_compression",
            "KHR_materials_",
            "KHR_texture_",
            "EXT_texture_",
            "KHR_lights_",
            "VRMC_",
            "VRM",
        ];
        let document = self.document;
        for name in &document.extensions_required {
            if !HARMLESS.iter().any(|start| name.starts_with(start)) {
                self.warn(format_args!(
                    "it requires the extension {name:.100}, which foley does not know, so it may \
                     come out wrong"
                ));
            }
        }
        let least = document.asset.as_ref().and_then(|asset| asset.min_version.as_ref());
        let least = least.map(|version| version.to_string().replace('"', ""));
        if let Some(least) = least.filter(|it| it.parse().is_ok_and(|it: f64| it > 2.0)) {
            self.warn(format_args!(
                "it requires glTF {least}, and foley reads 2.0, so it may come out wrong"
            ));
        }
    }

    fn floats(&mut self, Whole(index): Whole, shape: Option<Shape>) -> Result<Vec<f32>> {
        let accessor = self.document.accessors.get(index);
        let accessor =
            accessor.filter(|accessor| shape.is_none_or(|shape| shape == accessor.shape));
        let accessor =
            accessor.ok_or_else(|| error!(Malformed, "it is missing or of the wrong type"));
        accessor
            .and_then(|accessor| accessor::read(accessor, &mut self.buffers, &mut self.allowance))
            .map_err(|cause| within(format_args!("accessor {index}"), cause))
    }

    fn nodes(&mut self, mut weights_left: Allowance) -> Result<Vec<Joint>> {
        let document = self.document;
        let targets = |mesh: &schema::Mesh| mesh.primitives.iter().map(|p| p.targets.len()).max();
        let targets: Vec<_> =
            document.meshes.iter().map(|mesh| targets(mesh).unwrap_or(0)).collect();
        let mut nodes = Vec::new();
        for (index, node) in document.nodes.iter().enumerate() {
            let mut rest = Transform {
                translation: node.translation.unwrap_or_default(),
                rotation: node.rotation.filter(|q| *q != [0.0; 4]).unwrap_or([0.0, 0.0, 0.0, 1.0]),
                scale: node.scale.unwrap_or([1.0; 3]),
            };
            let matrix = node.matrix.as_ref().map(|matrix| Mat4::from_cols_array(matrix));
            if let Some(matrix) = matrix.filter(|matrix| *matrix != Mat4::IDENTITY) {
                let matrix = Affine3A::from_mat4(matrix);
                rest = Transform::from_affine(&matrix);
                let slack = 1e-3 * glam::Vec3::from(rest.scale).abs().max_element();
                if !rest.to_affine().abs_diff_eq(matrix, slack) {
                    self.warn(format_args!("the matrix of node {index} is sheared, which is lost"));
                }
            }
            let mesh =
                node.mesh.and_then(|Whole(at)| Some((document.meshes.get(at)?, targets[at])));
            let (defaults, targets) =
                mesh.map_or((&[][..], 0), |(mesh, count)| (&mesh.weights, count));
            let given = if node.weights.is_empty() { defaults } else { &node.weights };
            weights_left.spend(targets.max(given.len()))?;
            let mut weights = given.to_vec();
            weights.resize(targets.max(given.len()), 0.0);
            nodes.push(Joint::new(node.name.as_deref().unwrap_or(""), rest).with_weights(weights));
        }
        for (parent, node) in document.nodes.iter().enumerate() {
            for &Whole(child) in &node.children {
                let missing = || error!(Malformed, "child {child} of node {parent} does not exist");
                let parent = JointId::from_index(parent);
                let other = nodes.get_mut(child).ok_or_else(missing)?.parent.replace(parent);
                if other.is_some_and(|other| other != parent) {
                    return Err(error!(Malformed, "node {child} has two parents"));
                }
            }
        }
        Ok(nodes)
    }

    fn skin(&mut self, skin: &schema::Skin) -> Result<Skin> {
        let joints = skin.joints.iter().map(|joint| JointId::from_index(joint.0));
        let Some(accessor) = skin.inverse_bind_matrices else {
            self.allowance.spend(joints.len().saturating_mul(16))?;
            return Ok(Skin::new(joints.map(|joint| (joint, Mat4::IDENTITY.to_cols_array()))));
        };
        let binds = self.floats(accessor, Some(Shape::Mat4))?;
        match binds.len() / 16 >= joints.len() {
            true => Ok(Skin::new(joints.zip(binds.as_chunks().0.iter().copied()))),
            false => Err(error!(Malformed, "it has fewer inverse bind matrices than joints")),
        }
    }

    fn clip(&mut self, index: usize, skeleton: &Skeleton, trim: bool) -> Result<CurveClip> {
        let animation = &self.document.animations[index];
        let name = animation.name.as_deref().unwrap_or("");
        let mut curves = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let place = format_args!("clip {index} {name:?}, channel {number}");
            match self.curve(animation, channel, skeleton).map_err(|cause| within(place, cause))? {
                Ok(curve) => curves.push(curve),
                Err(reason) => self.warn(format_args!("{place} is skipped: {reason}")),
            }
        }
        let joined = self.pointed_weights(&curves, skeleton)?;
        let is_replaced =
            |curve: &Curve| matches!(curve.target, Target::Weights(at) if joined.contains_key(&at));
        curves.retain(|curve| !is_replaced(curve));
        let clip = CurveClip::new(name, curves.into_iter().chain(joined.into_values()));
        let lead = clip.first_key();
        if !trim && lead > 1e-4 && ends_as_it_starts(&clip) {
            self.warn(format_args!(
                "clip {index} {name:?} holds still for its first {lead:.3} s, so a loop of it will \
                 stall; `ModelOptions::trim_start` removes that"
            ));
        }
        Ok(if trim { clip.trimmed() } else { clip })
    }

    /// A curve of all its weights for each node that a pointer to one weight, or to a mesh's, moves.
    fn pointed_weights(
        &mut self,
        curves: &[Curve],
        skeleton: &Skeleton,
    ) -> Result<BTreeMap<JointId, Curve>> {
        let (nodes, mut parts) = (&self.document.nodes, BTreeMap::<_, Vec<_>>::new());
        for curve in curves {
            let Target::Value(pointer) = &curve.target else { continue };
            let (list, index, weight) = match Vec::from_iter(pointer.split('/'))[..] {
                ["", list, index, "weights"] => (list, index, "0"),
                ["", list, index, "weights", weight] => (list, index, weight),
                _ => continue,
            };
            let (Ok(index), Ok(weight)) = (index.parse(), weight.parse()) else { continue };
            let owners = match list {
                "nodes" => Vec::from_iter((index < nodes.len()).then_some(index)),
                "meshes" => {
                    self.allowance.spend(nodes.len())?;
                    let inherits = |node: &schema::Node| {
                        node.mesh == Some(Whole(index)) && node.weights.is_empty()
                    };
                    (0..nodes.len()).filter(|at| inherits(&nodes[*at])).collect()
                }
                _ => continue,
            };
            for node in
                owners.into_iter().filter(|at| weight < skeleton.joints()[*at].weights.len())
            {
                parts.entry(JointId::from_index(node)).or_default().push((weight, curve));
            }
        }
        for curve in curves {
            if let Target::Weights(joint) = curve.target {
                parts.entry(joint).and_modify(|parts| parts.insert(0, (0, curve)));
            }
        }
        let join = |(joint, parts): (JointId, Vec<_>)| {
            let rest = &skeleton.joints()[joint.index()].weights;
            let curve = weights::join(joint, rest, &parts, &mut self.allowance);
            Ok((joint, curve.map_err(|cause| within(format_args!("morph weights"), cause))?))
        };
        parts.into_iter().map(join).collect()
    }

    /// A channel's curve, or why it is harmless to leave out.
    fn curve(
        &mut self,
        animation: &schema::Animation,
        channel: &schema::Channel,
        skeleton: &Skeleton,
    ) -> Result<Result<Curve, &'static str>> {
        let Some(target) = target_of(&channel.target) else {
            return Ok(Err("its target is of an unknown kind"));
        };
        match target.joint().map(|joint| skeleton.joints().get(joint.index())) {
            Some(None) => return Ok(Err("its node does not exist")),
            Some(Some(node)) if matches!(target, Target::Weights(_)) && node.weights.is_empty() => {
                return Ok(Err("its node has no morph targets"));
            }
            _ => {}
        }
        let sampler = animation.samplers.get(channel.sampler.0);
        let sampler = sampler.ok_or_else(|| error!(Malformed, "its sampler does not exist"))?;
        if !self.times.contains_key(&sampler.input.0) {
            let times = self.floats(sampler.input, Some(Shape::Scalar))?;
            self.times.insert(sampler.input.0, times.into());
        }
        let times = self.times[&sampler.input.0].clone();
        if times.is_empty() {
            return Ok(Err("it has no keys"));
        }
        let interpolation = match sampler.interpolation {
            Some(schema::Interpolation::Step) => Interpolation::Step,
            Some(schema::Interpolation::CubicSpline) => Interpolation::Cubic,
            Some(schema::Interpolation::Linear) | None => Interpolation::Linear,
        };
        Curve::new(target, interpolation, times, &self.floats(sampler.output, None)?).map(Ok)
    }
}

fn target_of(target: &schema::ChannelTarget) -> Option<Target> {
    let of_node = |node: usize, path: &str| {
        let joint = JointId::from_index(node);
        match path {
            "translation" => Some(Target::Translation(joint)),
            "rotation" => Some(Target::Rotation(joint)),
            "scale" => Some(Target::Scale(joint)),
            "weights" => Some(Target::Weights(joint)),
            _ => None,
        }
    };
    let Some(schema::Pointer { pointer }) = &target.extensions.pointer else {
        return of_node(target.node?.0, &target.path);
    };
    let in_node = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/'));
    let in_node = in_node.and_then(|(node, path)| of_node(node.parse().ok()?, path));
    in_node.or_else(|| Some(Target::Value(pointer.clone())))
}

/// Whether a clip looks like a loop: every curve's last value is its first.
fn ends_as_it_starts(clip: &CurveClip) -> bool {
    clip.curves().iter().all(|curve| {
        let [mut first, mut last] = [[0.0; 4]; 2];
        curve.sample(f32::MIN, &mut first);
        curve.sample(f32::MAX, &mut last);
        let (first, last) = (glam::Vec4::from(first), glam::Vec4::from(last));
        first.distance(last).min(first.distance(-last)) <= 1e-2 * first.length().max(1.0)
    })
}
