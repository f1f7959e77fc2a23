//! Opens an FBX file, and finds its nodes and skins.

use std::collections::BTreeSet;

use glam::{Affine3A, Mat4, Vec3};
use ufbx::ErrorType;

use crate::animation::JointId;
use crate::animation::limits::{Allowance, Limits};
use crate::animation::pose::{Joint, Skeleton, Skin};
use crate::error::error;
use crate::{Error, Result, Transform};

/// Holds each of ufbx's two pools to half the limit on bytes, so that together they keep to it.
pub(super) fn allocator(limits: Limits) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: (limits.file_bytes / 2).max(1 << 22), ..Default::default() }
}

pub(super) fn failure(cause: ufbx::Error) -> Error {
    match cause.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory | ErrorType::AllocationLimit => {
            error!(TooLarge, "the FBX unpacks to more than the limit on bytes")
        }
        ErrorType::NodeDepthLimit => error!(TooLarge, "the FBX's nodes are more than {DEPTH} deep"),
        ErrorType::UnsupportedVersion => error!(Unsupported, "this version of FBX cannot be read"),
        ErrorType::TruncatedFile => error!(Malformed, "the FBX is cut short"),
        _ => error!(Malformed, "the FBX is damaged or cut short: {}", cause.description),
    }
}

const DEPTH: u32 = 1024;

/// No other file is opened: ufbx does that only when asked.
pub(super) fn open(bytes: &[u8], limits: Limits, with_textures: bool) -> Result<ufbx::SceneRoot> {
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(limits),
        result_allocator: allocator(limits),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: DEPTH,
        ignore_embedded: !with_textures,
        generate_missing_normals: with_textures,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        space_conversion: ufbx::SpaceConversion::TransformRoot,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(failure)
}

/// Warnings of what the file has that is dropped, or that ufbx had to mend.
pub(super) fn losses(file: &ufbx::Scene) -> Vec<String> {
    let dropped = [
        (file.constraints.len(), "constraints", "bake them into keys before exporting"),
        (file.cache_deformers.len(), "geometry caches", "export a skin or blend shapes instead"),
        (file.nurbs_surfaces.len(), "NURBS surfaces", "convert them to polygons"),
        (
            file.meshes.iter().map(|it| it.skin_deformers.len().max(1) - 1).sum(),
            "second skins of a mesh",
            "merge them",
        ),
    ];
    let dropped = dropped.into_iter().filter(|(count, ..)| *count > 0);
    let dropped =
        dropped.map(|(count, what, cure)| format!("its {what} ({count}) are dropped; {cure}"));
    // Old files have their author's own code page in paths and comments, which harms nothing.
    let mended =
        file.metadata.warnings.iter().filter(|it| it.type_ != ufbx::WarningType::BadUnicode);
    let mended = BTreeSet::from_iter(
        mended.take(20).map(|it| format!("in the FBX: {:.200}", &*it.description)),
    );
    dropped.chain(mended).collect()
}

pub(super) fn vector(value: ufbx::Vec3) -> Vec3 {
    Vec3::new(value.x as f32, value.y as f32, value.z as f32)
}

pub(super) fn quaternion(value: ufbx::Quat) -> [f32; 4] {
    [value.x, value.y, value.z, value.w].map(|number| number as f32)
}

pub(super) fn matrix(m: &ufbx::Matrix) -> Affine3A {
    let columns =
        [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(|number| number as f32))
}

fn transform(value: &ufbx::Transform) -> Transform {
    Transform::at(vector(value.translation))
        .with_rotation(quaternion(value.rotation))
        .with_scale(vector(value.scale))
}

/// A node's blend shapes. Each has a morph target for each of its in-betweens, and one for itself.
pub(super) fn channels(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::BlendChannel> {
    let deformers = node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers);
    deformers.flat_map(|deformer| &deformer.channels)
}

pub(super) struct Scene<'a> {
    pub file: &'a ufbx::Scene,
    /// The file's nodes, without its root, by joint index.
    pub nodes: Vec<&'a ufbx::Node>,
    /// For each of the file's nodes, its joint.
    joints: Vec<Option<JointId>>,
    /// For each joint, its mesh's skin.
    pub skins: Vec<Option<usize>>,
    pub skeleton: Skeleton,
}

impl<'a> Scene<'a> {
    pub fn new(file: &'a ufbx::Scene, limits: Limits) -> Result<Self> {
        let nodes: Vec<_> = file.nodes.into_iter().filter(|node| !node.is_root).collect();
        Allowance::new("nodes", limits.nodes).spend(nodes.len())?;
        let mut joints = vec![None; file.nodes.len()];
        for (joint, node) in (0..).map(JointId).zip(&nodes) {
            joints[node.element.typed_id as usize] = Some(joint);
        }
        let joint_of = |node: &ufbx::Node| joints[node.element.typed_id as usize];
        let mut weights_left = Allowance::new("morph weights", limits.nodes);
        let mut numbers_left = Allowance::new("numbers in skins", limits.values);
        let (mut rests, mut skins, mut skin_indices) = (Vec::new(), Vec::new(), Vec::new());
        for (own, node) in (0..).map(JointId).zip(&nodes) {
            let name = match &node.parent {
                Some(parent) if node.is_scale_helper => &format!("{}_scale", parent.element.name),
                _ => &*node.element.name,
            };
            let mut joint = Joint::new(name, above(node) * transform(&node.local_transform));
            joint.parent = node.parent.as_deref().and_then(joint_of);
            for channel in channels(node) {
                weights_left.spend(channel.keyframes.len().max(1))?;
                joint
                    .weights
                    .extend(channel.keyframes.iter().map(|key| key.effective_weight as f32));
            }
            rests.push(joint);

            let skin = node.mesh.as_ref().and_then(|mesh| mesh.skin_deformers.first());
            let skin = skin.filter(|skin| !skin.clusters.is_empty());
            skin_indices.push(skin.map(|_| skins.len()));
            let Some(skin) = skin else { continue };
            numbers_left.spend(16 * skin.clusters.len() + skin.vertices.len())?;
            let bind = |joint, bind| (joint, Mat4::from(matrix(bind)).to_cols_array());
            let clusters = skin.clusters.into_iter().map(|cluster| {
                let bone = cluster.bone_node.as_deref().and_then(joint_of);
                bone.map_or(bind(own, &node.geometry_to_node), |bone| {
                    bind(bone, &cluster.geometry_to_bone)
                })
            });
            // Vertices that no bone moves go with the mesh's own node, as the skin's last joint.
            let loose = skin.vertices.iter().any(|vertex| vertex.num_weights == 0);
            skins.push(Skin::new(clusters.chain(loose.then(|| bind(own, &node.geometry_to_node)))));
        }
        let skeleton = Skeleton::new(rests, skins).map_err(|cause| error!(Malformed, "{cause}"))?;
        Ok(Self { file, nodes, joints, skins: skin_indices, skeleton })
    }

    pub fn joint(&self, node: u32) -> Option<JointId> {
        *self.joints.get(node as usize)?
    }
}

/// What a node takes over from the file's root, which holds the change of axes and unit.
pub(super) fn above(node: &ufbx::Node) -> Transform {
    let root = node.parent.as_ref().filter(|parent| parent.is_root);
    root.map_or(Transform::IDENTITY, |root| transform(&root.local_transform))
}
