//! The parts of glTF's JSON that foley needs. Everything else is skipped unread.

use std::collections::BTreeMap;

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A count or an index. JSON has one kind of number, so `3.0` is as good as `3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Whole(pub usize);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        match number as u32 as f64 == number {
            true => Ok(Self(number as usize)),
            false => Err(D::Error::custom(format_args!("{number} is not a count or an index"))),
        }
    }
}

/// Declares JSON objects whose fields may all be left out.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Debug, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub $field: $type),* }
    )*};
}

objects! {
    Document {
        asset: Option<Asset>,
        extensions_required: Vec<String>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
    }
    Header { asset: Option<Asset> }
    Asset { version: Option<serde_json::Value>, min_version: Option<serde_json::Value> }
    Node {
        name: Option<String>,
        children: Vec<Whole>,
        matrix: Option<Box<[f32; 16]>>,
        translation: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<Whole>,
        weights: Vec<f32>,
    }
    Mesh { primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive { targets: Vec<IgnoredAny> }
    Skin { joints: Vec<Whole>, inverse_bind_matrices: Option<Whole> }
    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Sampler> }
    ChannelTarget { node: Option<Whole>, path: String, extensions: TargetExtensions }
    TargetExtensions { #[serde(rename = "KHR_animation_pointer")] pointer: Option<Pointer> }
    Pointer { pointer: String }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<Meshopt>>,
    }
    Buffer { uri: Option<String> }
}

// What is read only for meshes.
objects! {
    Looks {
        scene: Whole,
        scenes: Vec<Scene>,
        nodes: Vec<SkinnedNode>,
        meshes: Vec<Surfaces>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
    }
    Scene { nodes: Vec<Whole> }
    SkinnedNode { skin: Option<Whole> }
    Surfaces { primitives: Vec<Surface>, extras: Value }
    Surface {
        attributes: BTreeMap<String, Whole>,
        indices: Option<Whole>,
        material: Option<Whole>,
        mode: Option<Whole>,
        targets: Vec<BTreeMap<String, Whole>>,
        extensions: BTreeMap<String, IgnoredAny>,
        extras: Value,
    }
    Material { name: Option<String>, pbr_metallic_roughness: Paint, extensions: MaterialExtensions }
    MaterialExtensions { #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular: Option<Paint> }
    Paint {
        #[serde(alias = "diffuseFactor")] base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")] base_color_texture: Option<TextureUse>,
    }
    TextureUse { index: Whole, tex_coord: Whole, extensions: TextureUseExtensions }
    TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: Option<TextureTransform> }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<Whole> }
    Texture { source: Option<Whole>, extensions: BTreeMap<String, TextureSource> }
    TextureSource { source: Option<Whole> }
    Image { uri: Option<String>, buffer_view: Option<Whole> }
}

// What is read only for avatars.
objects! {
    Vrm { extensions: VrmExtensions, nodes: Vec<VrmNode> }
    VrmExtensions {
        #[serde(rename = "VRM")] old: Value,
        #[serde(rename = "VRMC_vrm")] new: Value,
        #[serde(rename = "VRMC_springBone")] springs: Value,
        #[serde(rename = "VRMC_vrm_animation")] animation: Value,
    }
    VrmNode { extensions: Value }
}

#[derive(Debug, Deserialize)]
pub(super) struct Channel {
    pub sampler: Whole,
    pub target: ChannelTarget,
}

#[derive(Debug, Deserialize)]
pub(super) struct Sampler {
    pub input: Whole,
    pub output: Whole,
    pub interpolation: Option<Interpolation>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Shape {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

#[derive(Debug, Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    #[serde(default)]
    pub byte_stride: Whole,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}
