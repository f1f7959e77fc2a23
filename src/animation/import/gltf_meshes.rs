//! From a glTF document to meshes. Their part of its JSON is read only when they are asked for, so
//! that a fault in it costs nobody else the model.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::accessor;
use super::buffers::{self, Buffers, Outside};
use super::place::within;
use super::schema::{Document, Looks, Shape, Surface, TextureUse, Whole};
use crate::Result;
use crate::animation::JointId;
use crate::animation::limits::Allowance;
use crate::animation::mesh::{MOST_WEIGHTS, Material, Mesh, Morph, Vertices};
use crate::animation::pose::Skeleton;
use crate::error::error;

/// Indices are read as floats, which are exact up to here.
const MOST_VERTICES: usize = 1 << 24;

pub(super) struct MeshReader<'a, 'b> {
    pub document: &'a Document,
    pub looks: &'a Looks,
    pub buffers: &'a mut Buffers<'b>,
    pub outside: &'a Outside,
    pub allowance: Allowance,
    pub warnings: &'a mut Vec<String>,
    pub images: HashMap<usize, Arc<[u8]>>,
}

impl MeshReader<'_, '_> {
    pub fn read(&mut self, skeleton: &Skeleton) -> Result<Vec<Mesh>> {
        let (looks, mut meshes) = (self.looks, Vec::new());
        for (index, shown) in self.shown().into_iter().enumerate() {
            let Some(Whole(at)) = self.document.nodes[index].mesh.filter(|_| shown) else {
                continue;
            };
            let mesh = looks
                .meshes
                .get(at)
                .ok_or_else(|| error!(Malformed, "mesh {at} does not exist"))?;
            let skin = looks.nodes.get(index).and_then(|node| Some(node.skin?.0));
            for surface in &mesh.primitives {
                let made = self.surface(surface, &mesh.extras["targetNames"]).and_then(|made| {
                    let joint = JointId::from_index(index);
                    made.map(|(look, vertices)| Mesh::new(skeleton, joint, skin, look, vertices))
                        .transpose()
                });
                meshes.extend(made.map_err(|cause| within(format_args!("mesh {at}"), cause))?);
            }
        }
        Ok(meshes)
    }

    /// For each node, whether it is in the scene that the file shows.
    fn shown(&self) -> Vec<bool> {
        let (nodes, looks) = (&self.document.nodes, self.looks);
        let scene = looks.scenes.get(looks.scene.0).filter(|scene| !scene.nodes.is_empty());
        let mut shown = vec![scene.is_none(); nodes.len()];
        let mut stack = scene.map_or(Vec::new(), |scene| scene.nodes.clone());
        while let Some(Whole(node)) = stack.pop() {
            if shown.get_mut(node).is_some_and(|shown| !std::mem::replace(shown, true)) {
                stack.extend(&nodes[node].children);
            }
        }
        shown
    }

    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.into());
        }
    }

    /// An accessor's elements, or none without one. Those of three numbers may stand for four.
    fn list<const N: usize>(&mut self, index: Option<&Whole>) -> Result<Vec<[f32; N]>> {
        let Some(&Whole(index)) = index else { return Ok(Vec::new()) };
        let found = self.document.accessors.get(index).and_then(|accessor| {
            let width = 1 + [Shape::Scalar, Shape::Vec2, Shape::Vec3, Shape::Vec4]
                .iter()
                .position(|it| *it == accessor.shape)?;
            (width == N || (width, N) == (3, 4)).then_some((accessor, width))
        });
        let (accessor, width) = found
            .ok_or_else(|| error!(Malformed, "accessor {index} is missing or of the wrong type"))?;
        let numbers = accessor::read(accessor, self.buffers, &mut self.allowance)
            .map_err(|cause| within(format_args!("accessor {index}"), cause))?;
        Ok(numbers
            .chunks(width)
            .map(|it| std::array::from_fn(|at| it.get(at).copied().unwrap_or(1.0)))
            .collect())
    }

    fn surface(
        &mut self,
        surface: &Surface,
        names: &serde_json::Value,
    ) -> Result<Option<(Material, Vertices)>> {
        self.allowance.spend(256)?;
        let (attribute, mode) =
            (|name: &str| surface.attributes.get(name), surface.mode.map_or(4, |mode| mode.0));
        let is_stored = |at: &Whole| {
            self.document.accessors.get(at.0).is_some_and(|it| it.buffer_view.is_some())
        };
        if surface.extensions.contains_key("KHR_draco_mesh_compression")
            && !attribute("POSITION").is_some_and(is_stored)
        {
            return Err(error!(
                Unsupported,
                "it is compressed with Draco (KHR_draco_mesh_compression); export it without that, \
                 or load the model without its meshes"
            ));
        }
        if !(4..=6).contains(&mode) || attribute("POSITION").is_none() {
            self.warn("meshes of points or lines, or with no positions, are left out");
            return Ok(None);
        }
        let (material, texture) = self.material(surface.material)?;
        let moved = texture.and_then(|it| it.extensions.transform.as_ref());
        let set = moved
            .and_then(|it| it.tex_coord)
            .or(texture.map(|it| it.tex_coord))
            .unwrap_or_default();
        let mut out = Vertices {
            positions: self.list(attribute("POSITION"))?,
            normals: self.list(attribute("NORMAL"))?,
            tangents: self.list(attribute("TANGENT"))?,
            uvs: self.list(attribute(&format!("TEXCOORD_{}", set.0)))?,
            colors: self.list(attribute("COLOR_0"))?,
            ..Vertices::default()
        };
        let count = out.positions.len();
        Allowance::new("vertices in a mesh", MOST_VERTICES).spend(count)?;
        if let Some(moved) = moved {
            let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
            let matrix =
                Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into());
            out.uvs.iter_mut().for_each(|uv| *uv = matrix.transform_point2((*uv).into()).into());
        }
        let order = match &surface.indices {
            Some(indices) => {
                self.list::<1>(Some(indices))?.iter().map(|[index]| *index as u32).collect()
            }
            None => Vec::from_iter(0..count as u32),
        };
        self.allowance.spend(if mode == 4 { 0 } else { 2 * order.len() })?;
        out.indices = triangles(order, mode);
        self.add_weights(surface, &mut out)?;
        for (index, target) in surface.targets.iter().enumerate() {
            let name = names[index]
                .as_str()
                .or(surface.extras["targetNames"][index].as_str())
                .unwrap_or("");
            self.allowance.spend(32 + name.len())?;
            let (positions, normals) =
                (self.list::<3>(target.get("POSITION"))?, self.list::<3>(target.get("NORMAL"))?);
            let at = |list: &[[f32; 3]], vertex: &u32| {
                list.get(*vertex as usize).copied().unwrap_or_default()
            };
            let moves =
                |vertex: &u32| [at(&positions, vertex), at(&normals, vertex)] != [[0.0; 3]; 2];
            let vertices =
                Vec::from_iter((0..positions.len().max(normals.len()) as u32).filter(moves));
            out.morphs.push(Morph {
                name: name.into(),
                positions: vertices.iter().map(|vertex| at(&positions, vertex)).collect(),
                normals: vertices
                    .iter()
                    .filter(|_| !normals.is_empty())
                    .map(|vertex| at(&normals, vertex))
                    .collect(),
                vertices,
            });
        }
        Ok(Some((material, out)))
    }

    fn add_weights(&mut self, surface: &Surface, out: &mut Vertices) -> Result<()> {
        let mut sets = Vec::new();
        while let [Some(joints), Some(weights)] =
            ["JOINTS", "WEIGHTS"].map(|it| surface.attributes.get(&format!("{it}_{}", sets.len())))
        {
            let (joints, weights) = (self.list::<4>(Some(joints))?, self.list::<4>(Some(weights))?);
            if [joints.len(), weights.len()] != [out.positions.len(); 2] {
                return Err(error!(
                    Malformed,
                    "its joints or weights are not one set for each vertex"
                ));
            }
            sets.push((joints, weights));
        }
        if 4 * sets.len() > MOST_WEIGHTS {
            self.warn("only a vertex's 8 heaviest joints are kept");
        }
        let mut pulls = Vec::new();
        for vertex in (0..out.positions.len()).filter(|_| !sets.is_empty()) {
            pulls.clear();
            pulls.extend(sets.iter().flat_map(|(joints, weights)| {
                joints[vertex].map(|it| it as u16).into_iter().zip(weights[vertex])
            }));
            out.push_weights(&mut pulls, MOST_WEIGHTS.min(4 * sets.len()));
        }
        Ok(())
    }
}

impl<'a> MeshReader<'a, '_> {
    fn material(&mut self, index: Option<Whole>) -> Result<(Material, Option<&'a TextureUse>)> {
        let looks = self.looks;
        let Some(from) = index.and_then(|at| looks.materials.get(at.0)) else {
            return Ok(Default::default());
        };
        let paint = from.extensions.specular.as_ref().unwrap_or(&from.pbr_metallic_roughness);
        let texture = paint.base_color_texture.as_ref();
        let mut material = Material {
            name: from.name.clone().unwrap_or_default(),
            base_color: paint.base_color_factor.unwrap_or([1.0; 4]).map(|it| it.clamp(0.0, 1e6)),
            ..Material::default()
        };
        self.allowance.spend(material.name.len())?;
        let image = texture.and_then(|it| looks.textures.get(it.index.0)).and_then(|texture| {
            // WebP and KTX images are given by extensions, with or without a plain one to fall back on.
            let Whole(at) =
                texture.source.or_else(|| texture.extensions.values().find_map(|it| it.source))?;
            Some((at, looks.images.get(at)?))
        });
        let Some((at, image)) = image else { return Ok((material, texture)) };
        if !self.images.contains_key(&at) {
            let bytes = match (image.buffer_view, image.uri.as_deref().and_then(buffers::embedded))
            {
                (Some(view), _) => {
                    Some(self.buffers.view(view).map(|(bytes, _)| Arc::<[u8]>::from(bytes)))
                }
                (None, bytes) => bytes.map(|bytes| bytes.map(Arc::from)),
            };
            if let Some(bytes) =
                bytes.transpose().map_err(|cause| within(format_args!("image {at}"), cause))?
            {
                self.buffers.spend(bytes.len())?;
                self.images.insert(at, bytes);
            }
        }
        material.texture_bytes = self.images.get(&at).cloned();
        if let Some(uri) = image.uri.as_deref().filter(|_| material.texture_bytes.is_none()) {
            self.allowance.spend(uri.len())?;
            material.texture_path = self.outside.relative(&buffers::unescaped(uri)).ok();
            if material.texture_path.is_none() {
                self.warn("a texture is left out, since its path is not one that may be followed");
            }
        }
        Ok((material, texture))
    }
}

/// From a list, a strip or a fan of triangles, by glTF's number for each, to a list.
fn triangles(mut order: Vec<u32>, mode: usize) -> Vec<u32> {
    let of_three = |(at, &[a, b, c]): (usize, &[u32; 3])| match mode {
        6 => [b, c, order[0]],
        _ if at % 2 == 1 => [a, c, b],
        _ => [a, b, c],
    };
    if mode != 4 {
        return order.array_windows().enumerate().flat_map(of_three).collect();
    }
    order.truncate(order.len() / 3 * 3);
    order
}
