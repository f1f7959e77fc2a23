//! Vertices, for a host that draws foley's meshes.

use foley::animation::{Mesh, Model};

use crate::models::FoleyModel;
use crate::prelude::*;

/// One of a mesh's lists, with the type of its items.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyMeshList {
    /// A `FoleyVec3` for each vertex, before its skin's matrices or its joint's.
    Positions = 0,
    /// A `FoleyVec3` for each vertex.
    Normals = 1,
    /// Four floats for each vertex: its tangent, then 1 or -1 for the side that its bitangent is on.
    Tangents = 2,
    /// Two floats for each vertex, from the top left corner of the texture.
    Uvs = 3,
    /// Four floats for each vertex: red, green, blue and opacity.
    Colors = 4,
    /// `weights_per_vertex` of `uint16_t` for each vertex: indices into its skin's joints.
    Joints = 5,
    /// As many floats for each vertex, heaviest first.
    Weights = 6,
    /// A `uint32_t` for each corner of each triangle, anticlockwise as seen from the front.
    Indices = 7,
    /// Each byte of the image file of its base colour, if that is inside the model's file.
    Texture = 8,
}

/// Triangles of one material.
#[repr(C)]
pub struct FoleyMeshInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// How many vertices it has.
    pub vertices: u32,
    /// How many indices it has: three for each triangle.
    pub indices: u32,
    /// The joint that holds its morph weights, and that carries it unless it has a skin.
    pub node: u32,
    /// The skin that moves it, or `FOLEY_NO_INDEX`.
    pub skin: u32,
    /// How many joints and weights each vertex has: 4 or 8, or 0 without a skin.
    pub weights_per_vertex: u32,
    /// How many morph targets it has.
    pub morphs: u32,
    /// How long its texture's image file is, or 0.
    pub texture_bytes: u32,
    /// A bit for each `FoleyMeshList` that it has, counted from the lowest.
    pub lists: u32,
    /// Its linear red, green and blue.
    pub base_color: FoleyVec3,
    /// Its opacity.
    pub opacity: f32,
}

fn mesh_at(model: &Model, index: u32) -> Outcome<&Mesh> {
    nth(model.meshes(), "mesh", index as usize)
}

/// Which lists a mesh has, in the order of [`FoleyMeshList`].
fn lists(it: &Mesh) -> [bool; 9] {
    let texture = it.material().texture_bytes().unwrap_or_default();
    let of_vertices =
        [it.positions().len(), it.normals().len(), it.tangents().len(), it.uvs().len()];
    let [a, b, c, d] = of_vertices;
    [
        a,
        b,
        c,
        d,
        it.colors().len(),
        it.joints().len(),
        it.weights().len(),
        it.indices().len(),
        texture.len(),
    ]
    .map(|count| count > 0)
}

type Buffer = (*mut c_void, usize, usize);

unsafe fn copy<T>(
    (first, stride, capacity): Buffer,
    values: impl ExactSizeIterator<Item = T>,
) -> Outcome {
    write_all((first.cast::<T>(), stride, capacity), values)
}

unsafe fn copy_by_vertex<T: Copy>(to: Buffer, values: &[T], width: usize) -> Outcome {
    match width {
        4 => copy(to, values.as_chunks::<4>().0.iter().copied()),
        _ => copy(to, values.as_chunks::<8>().0.iter().copied()),
    }
}

/// Describes a mesh. A model has meshes only if it was loaded with them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_mesh_info(
    model: Option<&FoleyModel>,
    mesh: u32,
    info: *mut FoleyMeshInfo,
) -> FoleyResult {
    call(|| {
        let it = mesh_at(&need(model)?.0, mesh)?;
        let [red, green, blue, opacity] = it.material().base_color();
        fill(info, |size| {
            Ok(FoleyMeshInfo {
                size,
                vertices: it.positions().len() as u32,
                indices: it.indices().len() as u32,
                node: index_of(it.node()),
                skin: it.skin().map_or(FOLEY_NO_INDEX, |skin| skin as u32),
                weights_per_vertex: it.weights_per_vertex() as u32,
                morphs: it.morphs().len() as u32,
                texture_bytes: it.material().texture_bytes().unwrap_or_default().len() as u32,
                lists: lists(it).iter().rev().fold(0, |bits, &has| bits << 1 | u32::from(has)),
                base_color: [red, green, blue].into(),
                opacity,
            })
        })
    })
}

/// The path of a mesh's texture from the model's folder. It is empty if there is no such file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_model_texture_path(
    model: Option<&FoleyModel>,
    mesh: u32,
    buffer: *mut c_char,
    capacity: usize,
    out_length: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    call(|| {
        let path = mesh_at(&need(model)?.0, mesh)?.material().texture_path();
        write_text(path.unwrap_or_default(), (buffer, capacity), out_length)
    })
}

/// Copies one of a mesh's lists out, in this animation's axes and unit, so that it fits the
/// matrices that it writes. `capacity` counts items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_read_mesh(
    animation: Option<&FoleyAnimation>,
    model: Option<&FoleyModel>,
    mesh: u32,
    list: MaybeUninit<FoleyMeshList>,
    items: *mut c_void,
    item_stride: usize,
    capacity: usize,
) -> FoleyResult {
    with_animation(animation, |_, cx| {
        use FoleyMeshList as List;
        let (it, space, to) =
            (mesh_at(&need(model)?.0, mesh)?, cx.space, (items, item_stride, capacity));
        let list = choose!(list, FoleyMeshList => List: Positions Normals Tangents Uvs Colors Joints Weights Indices Texture)?;
        let tangent = |&[x, y, z, side]: &[f32; 4]| {
            let FoleyVec3 { x, y, z } = space.host_direction([x, y, z]);
            [x, y, z, side * space.hand]
        };
        match list {
            _ if !lists(it)[list as usize] => {
                Err(failure!(NotFound, "mesh {mesh} has no {list:?}"))
            }
            List::Positions => copy(to, it.positions().iter().map(|it| space.host_point(*it))),
            List::Normals => copy(to, it.normals().iter().map(|it| space.host_direction(*it))),
            List::Tangents => copy(to, it.tangents().iter().map(tangent)),
            List::Uvs => copy(to, it.uvs().iter().copied()),
            List::Colors => copy(to, it.colors().iter().copied()),
            List::Joints => copy_by_vertex(to, it.joints(), it.weights_per_vertex()),
            List::Weights => copy_by_vertex(to, it.weights(), it.weights_per_vertex()),
            List::Indices => copy(to, it.indices().iter().copied()),
            List::Texture => {
                copy(to, it.material().texture_bytes().unwrap_or_default().iter().copied())
            }
        }
    })
}

/// Writes what a morph target adds to every vertex of its mesh at a weight of 1. `normals` may be
/// NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_read_morph(
    animation: Option<&FoleyAnimation>,
    model: Option<&FoleyModel>,
    mesh: u32,
    morph: u32,
    positions: *mut FoleyVec3,
    normals: *mut FoleyVec3,
    capacity: usize,
) -> FoleyResult {
    with_animation(animation, |_, cx| {
        let mesh = mesh_at(&need(model)?.0, mesh)?;
        let (morph, count) = (nth(mesh.morphs(), "morph", morph as usize)?, mesh.positions().len());
        let positions = room(positions, capacity, count)?;
        let normals = if normals.is_null() { &mut [] } else { room(normals, capacity, count)? };
        for (to, from, scale) in [
            (positions, morph.positions(), cx.space.units_per_metre),
            (normals, morph.normals(), 1.0),
        ] {
            to.fill(FoleyVec3::default());
            for (&vertex, offset) in morph.vertices().iter().zip(from) {
                if let Some(to) = to.get_mut(vertex as usize) {
                    *to = cx.space.host_direction(offset.map(|it| it * scale));
                }
            }
        }
        Ok(())
    })
}

/// Skins and morphs one of a character's meshes on the CPU, into model space. `normals` may be
/// NULL. Both arrays have the one stride and capacity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_deform(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    mesh: u32,
    positions: *mut FoleyVec3,
    normals: *mut FoleyVec3,
    vertex_stride: usize,
    capacity: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let (it, space, made) = (character.animator(it)?, cx.space, &mut cx.buffers.deformed);
        mesh_at(it.model(), mesh)?.deform(it.pose(), made);
        write_all(
            (positions, vertex_stride, capacity),
            made.positions().iter().map(|it| space.host_point(*it)),
        )?;
        match normals.is_null() {
            true => Ok(()),
            false => write_all(
                (normals, vertex_stride, capacity),
                made.normals().iter().map(|it| space.host_direction(*it)),
            ),
        }
    })
}
