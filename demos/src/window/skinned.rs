//! Draws a model's meshes: skinned on the GPU by foley's matrices, or on the CPU where they need
//! more than this shader does. Textures are sampled at the vertices.

use std::error::Error;
use std::path::Path;

use foley::animation::{Deformed, Face, JointId, Mesh, Model, Pose};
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

struct Part {
    vertices: BufferId,
    indices: BufferId,
    /// The vertices, if the CPU skins them.
    on_cpu: Option<Vec<Vertex>>,
}

pub struct Skinned {
    /// Gives the morph weights in place of the pose, if it is set.
    pub face: Option<Face>,
    model: Model,
    posed: Deformed,
    /// One for each mesh.
    parts: Vec<Part>,
    pipeline: Pipeline,
    /// As the shader lists them: two matrices, the eye, a tint, then three rows for each joint.
    uniforms: Vec<f32>,
}

const JOINTS_AT: usize = 40;
/// So many fit in the uniforms of any GPU.
const MOST_JOINTS: usize = 80;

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
    /// Takes a model that was loaded with its meshes. `folder` is where its own textures lie.
    pub fn new(model: &Model, folder: &Path) -> Result<Self, Box<dyn Error>> {
        if model.meshes().is_empty() {
            return Err("it has no meshes".into());
        }
        let joints = model.skeleton().skins().iter().map(|skin| skin.joints().len());
        let rows = 3 * joints.filter(|count| *count <= MOST_JOINTS).max().unwrap_or(0).max(1);
        let part = |mesh: &Mesh| {
            let joints = mesh.skin().map_or(1, |at| model.skeleton().skins()[at].joints().len());
            let is_plain = mesh.morphs().is_empty() && mesh.dual_quaternion_shares().is_empty();
            let on_gpu = is_plain && mesh.weights_per_vertex() <= 4 && joints <= MOST_JOINTS;
            let (vertices, usage) = (
                vertices(mesh, folder, on_gpu),
                if on_gpu { BufferUsage::Immutable } else { BufferUsage::Stream },
            );
            with_gpu(|gpu| Part {
                vertices: gpu.new_buffer(
                    BufferType::VertexBuffer,
                    usage,
                    BufferSource::slice(&vertices),
                ),
                indices: gpu.new_buffer(
                    BufferType::IndexBuffer,
                    BufferUsage::Immutable,
                    BufferSource::slice(mesh.indices()),
                ),
                on_cpu: (!on_gpu).then_some(vertices),
            })
        };
        let parts = model.meshes().iter().map(part).collect();
        Ok(Self {
            face: None,
            model: model.clone(),
            posed: Deformed::default(),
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
                for (part, mesh) in self.parts.iter_mut().zip(self.model.meshes()) {
                    let rows = self.uniforms[JOINTS_AT..].as_chunks_mut::<12>().0;
                    let mut carry = |matrix: Mat4| {
                        rows[0].copy_from_slice(&matrix.transpose().to_cols_array()[..12])
                    };
                    if let Some(vertices) = &mut part.on_cpu {
                        let weights = self
                            .face
                            .as_ref()
                            .map_or(pose.weights(mesh.node()), |face| face.weights(mesh.node()));
                        mesh.deform_morphed(pose, weights, &mut self.posed);
                        vertices
                            .iter_mut()
                            .zip(self.posed.positions())
                            .for_each(|(it, new)| it.position = *new);
                        vertices
                            .iter_mut()
                            .zip(self.posed.normals())
                            .for_each(|(it, new)| it.normal = *new);
                        gpu.buffer_update(part.vertices, BufferSource::slice(vertices));
                        carry(Mat4::IDENTITY);
                    } else if let Some(skin) = mesh.skin() {
                        pose.write_skin_3x4(skin, rows);
                    } else {
                        carry(Mat4::from_cols_array(&pose.matrix(mesh.node()).unwrap_or_default()));
                    }
                    gpu.apply_bindings_from_slice(&[part.vertices], part.indices, &[]);
                    gpu.apply_uniforms_from_bytes(
                        self.uniforms.as_ptr().cast(),
                        size_of_val(&self.uniforms[..]),
                    );
                    gpu.draw(0, mesh.indices().len() as i32, 1);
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

/// Those that the CPU skins follow the shader's first joint alone.
fn vertices(mesh: &Mesh, folder: &Path, on_gpu: bool) -> Vec<Vertex> {
    let material = mesh.material();
    let file = material.texture_path().map(|path| folder.join(path)).filter(|path| path.is_file());
    let file = file.and_then(|path| std::fs::read(path).ok());
    let texture = material.texture_bytes().or(file.as_deref());
    let texture = texture.and_then(|bytes| Image::from_file_with_format(bytes, None).ok());
    let vertex = |(at, position): (usize, &[f32; 3])| {
        let texel =
            texture.as_ref().zip(mesh.uvs().get(at)).map_or(Vec3::ONE, |(image, [u, v])| {
                let pixel = |at: f32, size: u16| (at.rem_euclid(1.0) * f32::from(size - 1)) as u32;
                image
                    .get_pixel(pixel(*u, image.width), pixel(*v, image.height))
                    .to_vec()
                    .truncate()
                    .powf(2.0)
            });
        let paint = mesh.colors().get(at).map_or(Vec3::ONE, |it| Vec3::from_slice(it));
        let joints = mesh.joints().as_chunks().0.get(at).filter(|_| on_gpu);
        let weights = mesh.weights().as_chunks().0.get(at).filter(|_| on_gpu);
        Vertex {
            position: *position,
            normal: mesh.normals().get(at).copied().unwrap_or([0.0, 1.0, 0.0]),
            colour: (texel * Vec3::from_slice(&material.base_color()) * paint).into(),
            joints: joints.map_or([0.0; 4], |joints| joints.map(f32::from)),
            weights: weights.copied().unwrap_or([1.0, 0.0, 0.0, 0.0]),
        }
    };
    mesh.positions().iter().enumerate().map(vertex).collect()
}
