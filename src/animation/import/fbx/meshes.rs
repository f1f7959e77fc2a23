//! From an FBX mesh, whose polygons' corners each have their own values, to triangles of vertices.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::scene::{Scene, channels, matrix, vector};
use crate::Result;
use crate::animation::JointId;
use crate::animation::import::options::ModelOptions;
use crate::animation::import::place::within;
use crate::animation::limits::Allowance;
use crate::animation::mesh::{MOST_WEIGHTS, Material, Mesh, Morph, Vertices};
use crate::error::error;

/// Cutting a polygon into triangles can take the square of its corners.
const MOST_CORNERS: usize = 4096;

pub(super) fn read(
    scene: &Scene<'_>,
    options: &ModelOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Mesh>> {
    let (mut meshes, mut images) = (Vec::new(), HashMap::new());
    let mut allowance = Allowance::new("numbers in meshes", options.limits.values);
    let mut overweight = false;
    for (joint, node) in (0..).map(JointId).zip(&scene.nodes) {
        let Some(mesh) = &node.mesh else { continue };
        let index = scene.skins[joint.index()];
        let skin = index.and(mesh.skin_deformers.first()).map(|skin| &**skin);
        overweight |= skin.is_some_and(|skin| skin.max_weights_per_vertex > MOST_WEIGHTS);
        allowance.spend(mesh.material_parts.len())?;
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let look = node.materials.get(part.index as usize);
            let look = look.map(|it| material(it, options, &mut images)).unwrap_or_default();
            let made = vertices(node, mesh, part, skin, &mut allowance)
                .and_then(|vertices| Mesh::new(&scene.skeleton, joint, index, look, vertices));
            meshes.push(
                made.map_err(|cause| {
                    within(format_args!("mesh {:?}", &*node.element.name), cause)
                })?,
            );
        }
    }
    warnings.extend(
        overweight.then(|| format!("only a vertex's {MOST_WEIGHTS} heaviest joints are kept")),
    );
    Ok(meshes)
}

fn material(
    from: &ufbx::Material,
    options: &ModelOptions,
    images: &mut HashMap<usize, Arc<[u8]>>,
) -> Material {
    let map = &from.pbr.base_color;
    let texture = map.texture.as_ref().and_then(|texture| texture.file_textures.first());
    // In FBX a texture takes the colour's place, and does not multiply it.
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let color = [x, y, z, 1.0].map(|it| {
        if map.has_value && texture.is_none() && it >= 0.0 { it.min(1e6) as f32 } else { 1.0 }
    });
    let content = texture.map(|texture| &*texture.content).filter(|content| !content.is_empty());
    let path = texture.filter(|_| content.is_none()).and_then(|texture| {
        // A path that leads to the artist's own disk is no use, but its file may lie beside the model.
        let path = [&texture.relative_filename, &texture.filename]
            .into_iter()
            .find(|it| !it.is_empty())?;
        let relative = |path: &str| options.outside.relative(path).ok();
        relative(path).or_else(|| relative(path.rsplit(['/', '\\']).next()?))
    });
    Material {
        name: from.element.name.to_string(),
        base_color: color,
        texture_bytes: content
            .map(|it| images.entry(it.as_ptr().addr()).or_insert_with(|| it.into()).clone()),
        texture_path: path,
    }
}

/// The value of one corner, if the mesh has such values.
fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn vertices(
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    skin: Option<&ufbx::SkinDeformer>,
    allowance: &mut Allowance,
) -> Result<Vertices> {
    Allowance::new("corners of a polygon", MOST_CORNERS).spend(mesh.max_face_triangles + 2)?;
    // A skin's bind matrices hold the mesh's own offset from its node.
    let offset = if skin.is_some() { Affine3A::IDENTITY } else { matrix(&node.geometry_to_node) };
    let for_normals = offset.matrix3.inverse().transpose();
    let (mut out, mut points, mut known) = (Vertices::default(), Vec::new(), HashMap::new());
    let mut corners = vec![0; 3 * mesh.max_face_triangles];
    for face in part.face_indices.iter().filter_map(|at| mesh.faces.get(*at as usize)) {
        let count = 3 * mesh.triangulate_face(&mut corners, *face) as usize;
        allowance.spend(count)?;
        if offset.matrix3.determinant() < 0.0 {
            corners[..count].reverse();
        }
        for corner in corners[..count].iter().map(|corner| *corner as usize) {
            let point = *mesh
                .vertex_indices
                .get(corner)
                .ok_or_else(|| error!(Malformed, "a corner has no vertex"))?;
            let line = |of: &ufbx::VertexVec3| value(&of.values, &of.indices, corner).map(vector);
            let (normal, tangent) = (line(&mesh.vertex_normal), line(&mesh.vertex_tangent));
            let side = normal
                .zip(tangent)
                .zip(line(&mesh.vertex_bitangent))
                .map_or(1.0, |((n, t), b)| n.cross(t).dot(b).signum());
            let normal = normal.map(|it| (for_normals * it).normalize_or_zero().to_array());
            let tangent = tangent
                .map(|it| offset.transform_vector3(it).normalize_or_zero().extend(side).to_array());
            let uv = value(&mesh.vertex_uv.values, &mesh.vertex_uv.indices, corner)
                .map(|it| [it.x as f32, 1.0 - it.y as f32]);
            let color = value(&mesh.vertex_color.values, &mesh.vertex_color.indices, corner);
            let color = color.map(|it| [it.x, it.y, it.z, it.w].map(|number| number as f32));
            let bits = |four: Option<[f32; 4]>| four.map(|it| it.map(f32::to_bits));
            let key = (
                point,
                normal.map(|it| it.map(f32::to_bits)),
                uv.map(|it| it.map(f32::to_bits)),
                bits(tangent),
                bits(color),
            );
            let index = *known.entry(key).or_insert(points.len() as u32);
            if index as usize == points.len() {
                allowance.spend(32)?;
                points.push(point);
                let place = mesh.vertices.get(point as usize).map_or(Vec3::NAN, |it| vector(*it));
                out.positions.push(offset.transform_point3(place).into());
                out.normals.extend(normal);
                out.tangents.extend(tangent);
                out.uvs.extend(uv);
                out.colors.extend(color);
            }
            out.indices.push(index);
        }
    }
    if let Some(skin) = skin {
        add_weights(&mut out, skin, &points)?;
    }
    add_morphs(&mut out, node, &offset, &points, allowance)?;
    Ok(out)
}

/// `points` has each vertex's index in the file.
fn add_weights(out: &mut Vertices, skin: &ufbx::SkinDeformer, points: &[u32]) -> Result<()> {
    Allowance::new("joints in a skin", u16::MAX.into()).spend(skin.clusters.len())?;
    let (width, mut pulls) =
        (if skin.max_weights_per_vertex > 4 { MOST_WEIGHTS } else { 4 }, Vec::new());
    for point in points {
        let vertex = skin.vertices.get(*point as usize).copied().unwrap_or_default();
        let own = skin
            .weights
            .iter()
            .skip(vertex.weight_begin as usize)
            .take(MOST_WEIGHTS.min(vertex.num_weights as usize));
        pulls.clear();
        pulls.extend(own.map(|pull| (pull.cluster_index as u16, pull.weight as f32)));
        pulls.extend((vertex.num_weights == 0).then_some((skin.clusters.len() as u16, 1.0)));
        out.push_weights(&mut pulls, width);
        out.dual_shares.push(vertex.dq_weight.clamp(0.0, 1.0) as f32);
    }
    if out.dual_shares.iter().all(|share| *share == 0.0) {
        out.dual_shares = Vec::new();
    }
    Ok(())
}

fn add_morphs(
    out: &mut Vertices,
    node: &ufbx::Node,
    offset: &Affine3A,
    points: &[u32],
    allowance: &mut Allowance,
) -> Result<()> {
    let mut by_point = Vec::from_iter(points.iter().copied().zip(0_u32..));
    by_point.sort_unstable();
    for channel in channels(node) {
        for (index, key) in channel.keyframes.iter().enumerate() {
            let (shape, is_last) = (&key.shape, index + 1 == channel.keyframes.len());
            let name = if is_last { &channel.element.name } else { &shape.element.name };
            allowance.spend(16 + name.len() + shape.offset_vertices.len())?;
            let mut morph = Morph { name: name.to_string(), ..Morph::default() };
            let has_normals = shape.normal_offsets.len() >= shape.offset_vertices.len();
            for (at, (point, moved)) in
                shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate()
            {
                let weight = shape.offset_weights.get(at).map_or(1.0, |it| *it as f32);
                let copies = &by_point[by_point.partition_point(|it| it.0 < *point)..];
                for (_, vertex) in copies.iter().take_while(|it| it.0 == *point) {
                    allowance.spend(7)?;
                    morph.vertices.push(*vertex);
                    morph.positions.push(offset.transform_vector3(vector(*moved) * weight).into());
                    let turned = |line: Vec3| {
                        offset.transform_vector3(line).normalize_or_zero() * line.length()
                    };
                    morph.normals.extend(
                        has_normals
                            .then(|| turned(vector(shape.normal_offsets[at]) * weight).to_array()),
                    );
                }
            }
            out.morphs.push(morph);
        }
    }
    Ok(())
}
