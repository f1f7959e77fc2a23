//! Draws a glTF's meshes, skinned on the GPU by foley's matrices.
//!
//! foley reads no meshes, so the `gltf` crate does. Textures are sampled at the vertices.

use std::error::Error;
use std::path::Path;

use foley::animation::{JointId, Pose};
use macroquad::miniquad::*;
use macroquad::prelude::{Color, Image, Mat4, Vec3, draw_line_3d, get_internal_gl};

use super::stage::{FOG, View};

#[repr(C)]
struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    colour: [f32; 3],
    joints: [f32; 4],
    weights: [f32; 4],
}

/// A primitive, which follows a skin or else its own node.
struct Part {
    vertices: BufferId,
    indices: BufferId,
    count: i32,
    skin: Option<usize>,
    node: JointId,
}

pub struct Skinned {
    parts: Vec<Part>,
    pipeline: Pipeline,
    /// As the shader lists them: two matrices, the eye, a tint, then three rows for each joint.
    uniforms: Vec<f32>,
}

const JOINTS_AT: usize = 40;

const VERTEX_SHADER: &str = "
attribute vec3 position; attribute vec3 normal; attribute vec3 colour; attribute vec4 joints; attribute vec4 weights;
uniform mat4 camera; uniform mat4 placement; uniform vec4 eye; uniform vec4 tint; uniform vec4 rows[ROWS];
varying lowp vec3 shade;
vec4 row(int which) {
    ivec4 at = ivec4(joints) * 3 + which;
    return rows[at.x] * weights.x + rows[at.y] * weights.y + rows[at.z] * weights.z + rows[at.w] * weights.w;
}
void main() {
    mat4 skin = mat4(row(0), row(1), row(2), vec4(0.0, 0.0, 0.0, 1.0));
    vec4 world = placement * (vec4(position, 1.0) * skin);
    vec3 facing = normalize((placement * (vec4(normal, 0.0) * skin)).xyz);
    // Cloth, which is where blue or green leads, takes each character's own colour.
    float cloth = step(colour.r, max(colour.g, colour.b) * 0.8) * tint.a;
    vec3 paint = mix(colour, tint.rgb * 2.2 * max(colour.g, colour.b), cloth);
    vec3 light = mix(vec3(0.3, 0.26, 0.28), vec3(0.5, 0.56, 0.75), facing.y * 0.5 + 0.5)
        + vec3(1.1, 0.85, 0.6) * max(dot(facing, vec3(0.55, 0.5, 0.67)), 0.0);
    shade = fogged(sqrt(paint * light), distance(world.xyz, eye.xyz));
    gl_Position = camera * world;
}";

const FRAGMENT_SHADER: &str = "#version 100
varying lowp vec3 shade;
void main() { gl_FragColor = vec4(shade, 1.0); }";

#[allow(unsafe_code)]
fn with_gpu<T>(work: impl FnOnce(&mut dyn RenderingBackend) -> T) -> T {
    // SAFETY: this is the window's thread, and nothing here calls macroquad while it holds this.
    let mut gl = unsafe { get_internal_gl() };
    gl.flush();
    work(gl.quad_context)
}

impl Skinned {
    /// `folder` is where the file's own buffers lie.
    pub fn new(bytes: &[u8], folder: &Path) -> Result<Self, Box<dyn Error>> {
        let gltf = gltf::Gltf::from_slice(bytes)?;
        let load = |buffer: gltf::Buffer<'_>| match buffer.source() {
            gltf::buffer::Source::Bin => Ok(gltf.blob.clone().unwrap_or_default()),
            gltf::buffer::Source::Uri(uri) if uri.starts_with("data:") => {
                Err("its buffers are embedded as text".into())
            }
            gltf::buffer::Source::Uri(uri) => Ok(std::fs::read(folder.join(uri))?),
        };
        let buffers = gltf.buffers().map(load).collect::<Result<Vec<_>, Box<dyn Error>>>()?;
        let mut parts = Vec::new();
        for node in gltf.nodes() {
            for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
                let Some((vertices, indices)) = read(&primitive, &buffers) else { continue };
                let upload =
                    |kind, data| with_gpu(|gpu| gpu.new_buffer(kind, BufferUsage::Immutable, data));
                parts.push(Part {
                    vertices: upload(BufferType::VertexBuffer, BufferSource::slice(&vertices)),
                    indices: upload(BufferType::IndexBuffer, BufferSource::slice(&indices)),
                    count: indices.len() as i32,
                    skin: node.skin().map(|skin| skin.index()),
                    node: JointId::from_index(node.index()),
                });
            }
        }
        let rows = 3 * gltf.skins().map(|skin| skin.joints().count()).max().unwrap_or(1);
        Ok(Self {
            parts,
            pipeline: with_gpu(|gpu| pipeline(gpu, rows))?,
            uniforms: vec![0.0; JOINTS_AT + 4 * rows],
        })
    }

    /// Draws characters: each one's pose, its matrix in the world, and the colour of its clothes.
    pub fn draw<'a>(
        &mut self,
        view: &View,
        characters: impl Iterator<Item = (&'a Pose, [f32; 16], Color)>,
    ) {
        with_gpu(|gpu| {
            gpu.begin_default_pass(PassAction::Nothing);
            gpu.apply_pipeline(&self.pipeline);
            self.uniforms[..16].copy_from_slice(&view.matrix().to_cols_array());
            self.uniforms[32..35].copy_from_slice(&view.eye.to_array());
            for (pose, placement, tint) in characters {
                self.uniforms[16..32].copy_from_slice(&placement);
                self.uniforms[36..40].copy_from_slice(&tint.to_vec().to_array());
                for part in &self.parts {
                    let rows = self.uniforms[JOINTS_AT..].as_chunks_mut::<12>().0;
                    match (part.skin, pose.matrix(part.node)) {
                        (Some(skin), _) => pose.write_skin_3x4(skin, rows),
                        (None, Some(matrix)) => rows[0].copy_from_slice(
                            &Mat4::from_cols_array(&matrix).transpose().to_cols_array()[..12],
                        ),
                        (None, None) => continue,
                    }
                    gpu.apply_bindings_from_slice(&[part.vertices], part.indices, &[]);
                    gpu.apply_uniforms_from_bytes(
                        self.uniforms.as_ptr().cast(),
                        size_of_val(&self.uniforms[..]),
                    );
                    gpu.draw(0, part.count, 1);
                }
            }
            gpu.end_render_pass();
        });
    }
}

/// Draws a pose as lines, for a model whose meshes cannot be read.
pub fn draw_bones(pose: &Pose, colour: Color) {
    for (index, node) in pose.skeleton().joints().iter().enumerate() {
        let ends = [node.parent(), Some(JointId::from_index(index))]
            .map(|joint| pose.world_position(joint?));
        if let [Some(from), Some(to)] = ends {
            draw_line_3d(from.into(), to.into(), colour);
        }
    }
}

fn pipeline(gpu: &mut dyn RenderingBackend, rows: usize) -> Result<Pipeline, ShaderError> {
    let uniforms = [
        ("camera", UniformType::Mat4),
        ("placement", UniformType::Mat4),
        ("eye", UniformType::Float4),
        ("tint", UniformType::Float4),
    ];
    let mut uniforms = uniforms.map(|(name, kind)| UniformDesc::new(name, kind)).to_vec();
    uniforms.push(UniformDesc::new("rows", UniformType::Float4).array(rows));
    let vertex = format!("#version 100\n#define ROWS {rows}\n{FOG}{VERTEX_SHADER}");
    let source = ShaderSource::Glsl { vertex: &vertex, fragment: FRAGMENT_SHADER };
    let shader = gpu.new_shader(
        source,
        ShaderMeta { uniforms: UniformBlockLayout { uniforms }, images: Vec::new() },
    )?;
    let threes = ["position", "normal", "colour"]
        .map(|name| VertexAttribute::new(name, VertexFormat::Float3));
    let fours = ["joints", "weights"].map(|name| VertexAttribute::new(name, VertexFormat::Float4));
    let params = PipelineParams {
        depth_test: Comparison::LessOrEqual,
        depth_write: true,
        ..Default::default()
    };
    Ok(gpu.new_pipeline(
        &[BufferLayout::default()],
        &[&threes[..], &fours].concat(),
        shader,
        params,
    ))
}

fn read(primitive: &gltf::Primitive<'_>, buffers: &[Vec<u8>]) -> Option<(Vec<Vertex>, Vec<u32>)> {
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let material = primitive.material().pbr_metallic_roughness();
    let texture =
        material.base_color_texture().and_then(|info| match info.texture().source().source() {
            gltf::image::Source::View { view, .. } => {
                let bytes = buffers[view.buffer().index()]
                    .get(view.offset()..view.offset() + view.length())?;
                Image::from_file_with_format(bytes, None).ok()
            }
            gltf::image::Source::Uri { .. } => None,
        });
    let mut normals = reader.read_normals().into_iter().flatten();
    let mut colours = reader.read_colors(0).into_iter().flat_map(|colours| colours.into_rgb_f32());
    let mut places = reader.read_tex_coords(0).into_iter().flat_map(|places| places.into_f32());
    let mut joints = reader.read_joints(0).into_iter().flat_map(|joints| joints.into_u16());
    let mut weights = reader.read_weights(0).into_iter().flat_map(|weights| weights.into_f32());
    let vertex = |position| {
        let texel = texture.as_ref().zip(places.next()).map_or(Vec3::ONE, |(image, [u, v])| {
            let pixel = |at: f32, size: u16| (at.rem_euclid(1.0) * f32::from(size - 1)) as u32;
            image
                .get_pixel(pixel(u, image.width), pixel(v, image.height))
                .to_vec()
                .truncate()
                .powf(2.0)
        });
        let colour = texel
            * Vec3::from_slice(&material.base_color_factor())
            * colours.next().map_or(Vec3::ONE, Vec3::from);
        Vertex {
            position,
            normal: normals.next().unwrap_or([0.0, 1.0, 0.0]),
            colour: colour.into(),
            joints: joints.next().unwrap_or_default().map(f32::from),
            weights: weights.next().unwrap_or([1.0, 0.0, 0.0, 0.0]),
        }
    };
    let vertices: Vec<Vertex> = reader.read_positions()?.map(vertex).collect();
    let indices = reader.read_indices().map_or_else(
        || (0..vertices.len() as u32).collect(),
        |indices| indices.into_u32().collect(),
    );
    (primitive.mode() == gltf::mesh::Mode::Triangles).then_some((vertices, indices))
}
