//! The chunks of version 2 that not every model has: a bone map, meshes and an avatar.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;

use super::{FORMAT, damaged};
use crate::Result;
use crate::animation::JointId;
use crate::animation::import::options::ModelOptions;
use crate::animation::limits::Allowance;
use crate::animation::mesh::{Material, Mesh, Morph, Vertices};
use crate::animation::model::avatar::*;
use crate::animation::model::{Extras, Humanoid};
use crate::animation::pose::Skeleton;
use crate::animation::stored::{Chunks, Field, Reader, Tag, Writer};

pub(super) const BONES: Tag = *b"BONE";
pub(super) const IMAGE: Tag = *b"IMAG";
pub(super) const MESH: Tag = *b"MESH";
pub(super) const AVATAR: Tag = *b"AVTR";

const OVERRIDES: [Override; 3] = [Override::None, Override::Block, Override::Blend];
const KINDS: [ConstraintKind; 3] =
    [ConstraintKind::Rotation, ConstraintKind::Roll, ConstraintKind::Aim];

fn put_all<'a, T: Field + Copy>(out: &'a mut Writer, items: &[T]) -> &'a mut Writer {
    out.list(items, |out, item| out.put(*item))
}

pub(super) fn write(file: &mut Writer, extras: &Extras) {
    if let Some(map) = &extras.humanoid {
        file.chunk(BONES, |out| {
            out.list(Vec::from_iter(map.bones()), |out, (bone, joint)| {
                out.text(&bone.to_string()).put(joint.0)
            });
        });
    }
    let mut images = HashMap::new();
    for mesh in &*extras.meshes {
        let (look, count) = (mesh.material(), images.len() as u32);
        let image = look.texture_bytes().map(|bytes| {
            *images.entry(bytes.as_ptr()).or_insert_with(|| {
                file.chunk(IMAGE, |out| _ = out.put(bytes.len() as u32).bytes(bytes));
                count
            })
        });
        file.chunk(MESH, |out| {
            out.put(mesh.node().0).put(mesh.skin().map(|skin| skin as u32));
            out.text(&look.name)
                .put(look.base_color)
                .put(image)
                .text(look.texture_path().unwrap_or(""));
            write_vertices(out, &mesh.vertices);
        });
    }
    if *extras.avatar != Avatar::default() {
        file.chunk(AVATAR, |out| write_avatar(out, &extras.avatar));
    }
}

fn write_vertices(out: &mut Writer, mesh: &Vertices) {
    put_all(put_all(put_all(out, &mesh.indices), &mesh.positions), &mesh.normals);
    put_all(put_all(put_all(out, &mesh.tangents), &mesh.uvs), &mesh.colors);
    out.list(&mesh.joints, |out, joint| out.put(joint.to_le_bytes()));
    put_all(put_all(out, &mesh.weights), &mesh.dual_shares).list(&mesh.morphs, |out, morph| {
        put_all(
            put_all(put_all(out.text(&morph.name), &morph.vertices), &morph.positions),
            &morph.normals,
        )
    });
}

fn write_avatar(out: &mut Writer, avatar: &Avatar) {
    let index = |joint: Option<JointId>| joint.map(|joint| joint.0);
    out.list(&avatar.expressions, |out, it| {
        out.text(&it.name).put(it.binary);
        it.overrides.iter().for_each(|effect| _ = out.choice(&OVERRIDES, *effect));
        out.list(&it.binds, |out, (joint, target, share)| out.put(joint.0).put(*target).put(*share))
    });
    out.list(avatar.gaze, |out, it| {
        out.put(it.head.0).put(it.offset.to_array()).put(it.front < 0.0).put(it.by_expressions);
        out.put(it.eyes.map(index)).put(it.ranges)
    });
    out.list(&avatar.constraints, |out, it| {
        out.put(it.joint.0)
            .put(it.source.0)
            .choice(&KINDS, it.kind)
            .put(it.axis.to_array())
            .put(it.weight)
    });
    out.list(&avatar.springs, |out, it| {
        out.put(it.joint.0).put(it.tail.to_array()).put(index(it.centre)).put(it.stiffness);
        put_all(out.put(it.gravity.to_array()).put(it.drag).put(it.radius), &it.colliders)
    });
    out.list(&avatar.colliders, |out, it| {
        out.put(it.joint.0).put(it.ends.map(|end| end.to_array())).put(it.radius)
    });
}

pub(super) fn read(
    chunks: &Chunks<'_>,
    skeleton: &Skeleton,
    options: &ModelOptions,
) -> Result<Extras> {
    let mut extras = Extras::default();
    if let Some(mut chunk) = chunks.all(BONES).next() {
        let bones = chunk.list(|it| Ok((it.text()?, joint(it)?)))?.into_iter();
        if bones.clone().any(|(_, joint)| joint.index() >= skeleton.joints().len())
            || bones.len() > 1024
        {
            return Err(FORMAT.damaged());
        }
        // A later foley may know more bones.
        let bones = bones.filter_map(|(name, joint)| Some((name.parse().ok()?, joint)));
        extras.humanoid =
            Some(bones.fold(Humanoid::default(), |map, (bone, joint)| map.with(bone, joint)));
    }
    if let Some(mut chunk) = chunks.all(AVATAR).next() {
        extras.avatar = Arc::new(read_avatar(&mut chunk)?);
        extras.avatar.check_size()?;
    }
    if options.meshes {
        let image = |mut chunk: Reader<'_>| {
            let length = chunk.get::<u32>()?;
            chunk.bytes(length as usize).map(Arc::from)
        };
        let images = chunks.all(IMAGE).map(image).collect::<Result<Vec<_>>>()?;
        let mut allowance = Allowance::new("numbers in meshes", options.limits.values);
        let mesh = |mut chunk: Reader<'_>| {
            allowance.spend(chunk.rest.len() / 4 + 64)?;
            read_mesh(&mut chunk, skeleton, &images, options)
        };
        extras.meshes = chunks.all(MESH).map(mesh).collect::<Result<_>>()?;
    }
    Ok(extras)
}

fn joint(item: &mut Reader<'_>) -> Result<JointId> {
    item.get().map(JointId)
}

fn number(item: &mut Reader<'_>) -> Result<f32> {
    Some(item.get::<f32>()?).filter(|it| it.is_finite()).ok_or_else(|| FORMAT.damaged())
}

fn vector(item: &mut Reader<'_>) -> Result<Vec3> {
    Ok(Vec3::new(number(item)?, number(item)?, number(item)?))
}

fn read_mesh(
    chunk: &mut Reader<'_>,
    skeleton: &Skeleton,
    images: &[Arc<[u8]>],
    options: &ModelOptions,
) -> Result<Mesh> {
    let (node, skin) = (joint(chunk)?, chunk.get::<Option<u32>>()?.map(|skin| skin as usize));
    let material = Material {
        name: chunk.text()?.into(),
        base_color: vector(chunk)?.extend(number(chunk)?).into(),
        texture_bytes: chunk.get::<Option<u32>>()?.and_then(|at| images.get(at as usize).cloned()),
        texture_path: Some(chunk.text()?)
            .filter(|path| !path.is_empty())
            .and_then(|path| options.outside.relative(path).ok()),
    };
    let morph = |it: &mut Reader<'_>| {
        Ok(Morph {
            name: it.text()?.into(),
            vertices: it.list(Reader::get)?,
            positions: it.list(Reader::get)?,
            normals: it.list(Reader::get)?,
        })
    };
    let vertices = Vertices {
        indices: chunk.list(Reader::get)?,
        positions: chunk.list(Reader::get)?,
        normals: chunk.list(Reader::get)?,
        tangents: chunk.list(Reader::get)?,
        uvs: chunk.list(Reader::get)?,
        colors: chunk.list(Reader::get)?,
        joints: chunk.list(|it| it.get().map(u16::from_le_bytes))?,
        weights: chunk.list(Reader::get)?,
        dual_shares: chunk.list(Reader::get)?,
        morphs: chunk.list(morph)?,
        last_joint: 0,
    };
    Mesh::new(skeleton, node, skin, material, vertices).map_err(damaged)
}

fn read_avatar(chunk: &mut Reader<'_>) -> Result<Avatar> {
    let optional = |it: &mut Reader<'_>| it.get::<Option<u32>>().map(|at| at.map(JointId));
    let expressions = chunk.list(|it| {
        Ok(Expression {
            name: it.text()?.into(),
            binary: it.get()?,
            overrides: [it.choice(&OVERRIDES)?, it.choice(&OVERRIDES)?, it.choice(&OVERRIDES)?],
            binds: it.list(|bind| Ok((joint(bind)?, bind.get()?, number(bind)?)))?,
        })
    })?;
    let range = |it: &mut Reader<'_>| Ok::<_, crate::Error>([number(it)?, number(it)?]);
    let gaze = chunk.list(|it| {
        Ok(Gaze {
            head: joint(it)?,
            offset: vector(it)?,
            front: if it.get()? { -1.0 } else { 1.0 },
            by_expressions: it.get()?,
            eyes: [optional(it)?, optional(it)?],
            ranges: [range(it)?, range(it)?, range(it)?, range(it)?],
        })
    })?;
    let constraints = chunk.list(|it| {
        Ok(Constraint {
            joint: joint(it)?,
            source: joint(it)?,
            kind: it.choice(&KINDS)?,
            axis: vector(it)?,
            weight: number(it)?,
        })
    })?;
    let springs = chunk.list(|it| {
        Ok(Spring {
            oscillator: None,
            joint: joint(it)?,
            tail: vector(it)?,
            centre: optional(it)?,
            stiffness: number(it)?,
            gravity: vector(it)?,
            drag: number(it)?,
            radius: number(it)?,
            colliders: it.list(Reader::get)?,
        })
    })?;
    let colliders = chunk.list(|it| {
        Ok(Collider { joint: joint(it)?, ends: [vector(it)?, vector(it)?], radius: number(it)? })
    })?;
    Ok(Avatar { expressions, gaze: gaze.first().copied(), constraints, springs, colliders })
}
