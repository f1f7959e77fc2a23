//! The chunks of version 2 that hold ranges, montages, goals and a body's memory. Each is written
//! only if there is something to put in it.

use glam::{Affine3A, Quat, Vec3};

use crate::animation::animator::acts::{
    Acts, GoalState, MAX_RANGES, MontageState, OpenRange, Ramp,
};
use crate::animation::animator::memory::Memory;
use crate::animation::body::{Foot, MOST_LEGS, Plane, RagdollJoint, Stance};
use crate::animation::model::avatar::Tail;
use crate::animation::names::Key;
use crate::animation::stored::{Chunks, Reader, Tag, Writer};
use crate::animation::{JointId, MarkerId};
use crate::{Result, Transform};

pub(super) const SET: Tag = *b"CSET";
pub(super) const RANGE: Tag = *b"RNGE";
pub(super) const MONTAGE: Tag = *b"MONT";
pub(super) const GOAL: Tag = *b"GOAL";
pub(super) const BODY: Tag = *b"BODY";
pub(super) const FEET: Tag = *b"FEET";
pub(super) const SPRINGS: Tag = *b"SPRG";
pub(super) const RAGDOLL: Tag = *b"RAGD";

/// The most of each thing that a controller can have: layers and goals, and joints.
const MOST_PARTS: usize = 64;
const MOST_JOINTS: usize = 1 << 16;

fn put<const N: usize>(out: &mut Writer, vectors: [Vec3; N]) -> &mut Writer {
    vectors.iter().fold(out, |out, vector| out.put(vector.to_array()))
}

fn vector(chunk: &mut Reader<'_>) -> Result<Vec3> {
    chunk.get().map(Vec3::from_array)
}

/// A `bool`, and then the value if there is one.
fn put_some<T>(
    out: &mut Writer,
    value: Option<T>,
    write: impl Fn(&mut Writer, T) -> &mut Writer,
) -> &mut Writer {
    out.put(value.is_some());
    value.into_iter().fold(out, write)
}

fn some<T>(
    chunk: &mut Reader<'_>,
    read: impl Fn(&mut Reader<'_>) -> Result<T>,
) -> Result<Option<T>> {
    chunk.get::<bool>()?.then(|| read(chunk)).transpose()
}

fn plane(chunk: &mut Reader<'_>) -> Result<Plane> {
    Ok(Plane { point: vector(chunk)?, normal: vector(chunk)? })
}

fn name(chunk: &mut Reader<'_>) -> Result<Key> {
    Ok(Key { hash: chunk.get()?, index: 0 })
}

pub(super) fn write(file: &mut Writer, acts: &Acts, memory: Option<&Memory>) {
    if acts.set != 0 {
        file.chunk(SET, |out| _ = out.put(acts.set));
    }
    for it in &acts.ranges {
        file.chunk(RANGE, |out| {
            out.put([it.layer.hash, it.clip.hash, it.marker.0]).put(it.joint.map(|joint| joint.0));
            out.put(it.payload).put(it.weight).put(it.since);
            out.put([it.entry, it.index]).put(it.layer_index);
        });
    }
    for it in &acts.montages {
        file.chunk(MONTAGE, |out| {
            out.put([it.layer.hash, it.clip.hash]).put(it.end).put(it.fade_out);
            for key in [it.montage, it.section, it.next] {
                put_some(out, key, |out, key| out.put(key.hash));
            }
        });
    }
    for it in &acts.goals {
        file.chunk(GOAL, |out| {
            out.put(it.key.hash).put(it.shown.on).put(it.shown.from).put(it.shown.since);
            put(out, [it.place, it.from]).put(it.since).put(it.rotation.to_array());
        });
    }
    memory.into_iter().for_each(|memory| write_memory(file, memory));
}

fn write_memory(file: &mut Writer, memory: &Memory) {
    file.chunk(BODY, |out| {
        out.put(memory.seed).put(memory.clock).put(memory.placement.to_cols_array());
        out.put(memory.ground_at).list(memory.ground.as_flattened(), |out, plane| {
            put_some(out, *plane, |out, plane| put(out, [plane.point, plane.normal]))
        });
    });
    if let Some(stance) = &memory.stance {
        file.chunk(FEET, |out| {
            out.put(stance.hips).list(&stance.feet[..stance.legs], |out, foot| {
                put(out.put(foot.is_down), [foot.place, foot.offset, foot.left, foot.normal]);
                put(out, [foot.ground.point, foot.ground.normal]).put(foot.under)
            });
        });
    }
    if !memory.tails.is_empty() {
        file.chunk(SPRINGS, |out| {
            out.list(&memory.tails, |out, tail| {
                put_some(out, *tail, |out, it| put(put(out, [it.place, it.velocity]), it.unswung))
            });
        });
    }
    if !memory.ragdoll.joints.is_empty() {
        file.chunk(RAGDOLL, |out| {
            put_some(out, memory.ragdoll.fades_since, |out, since| out.put(since));
            out.list(&memory.ragdoll.joints, |out, it| {
                out.put(it.joint.0).put(it.place.translation).put(it.place.rotation).put(it.weight)
            });
        });
    }
}

type Read = (Option<Box<Acts>>, Option<Box<Memory>>);

pub(super) fn read(chunks: &Chunks<'_>) -> Result<Read> {
    let acts = Acts {
        set: chunks.all(SET).next().map_or(Ok(0), |mut chunk| chunk.get())?,
        ranges: chunks.all(RANGE).map(read_range).collect::<Result<_>>()?,
        montages: chunks.all(MONTAGE).map(read_montage).collect::<Result<_>>()?,
        goals: chunks.all(GOAL).map(read_goal).collect::<Result<_>>()?,
    };
    let has_acts = acts.set != 0 || acts.ranges.len() + acts.montages.len() + acts.goals.len() > 0;
    let memory = chunks.all(BODY).next().map(|body| read_memory(body, chunks)).transpose()?;
    Ok((has_acts.then(|| Box::new(acts)), memory.map(Box::new)))
}

fn read_range(mut chunk: Reader<'_>) -> Result<OpenRange> {
    Ok(OpenRange {
        layer: name(&mut chunk)?,
        clip: name(&mut chunk)?,
        marker: MarkerId(chunk.get()?),
        joint: chunk.get::<Option<u32>>()?.map(JointId),
        payload: chunk.get()?,
        weight: chunk.get()?,
        since: chunk.get()?,
        entry: chunk.get()?,
        index: chunk.get()?,
        layer_index: chunk.get()?,
        kept: false,
    })
}

fn read_montage(mut chunk: Reader<'_>) -> Result<MontageState> {
    Ok(MontageState {
        layer: name(&mut chunk)?,
        clip: name(&mut chunk)?,
        end: chunk.get()?,
        fade_out: chunk.get()?,
        montage: some(&mut chunk, name)?,
        section: some(&mut chunk, name)?,
        next: some(&mut chunk, name)?,
    })
}

fn read_goal(mut chunk: Reader<'_>) -> Result<GoalState> {
    Ok(GoalState {
        key: name(&mut chunk)?,
        shown: Ramp { on: chunk.get()?, from: chunk.get()?, since: chunk.get()? },
        place: vector(&mut chunk)?,
        from: vector(&mut chunk)?,
        since: chunk.get()?,
        rotation: Quat::from_array(chunk.get()?),
        local: Default::default(),
    })
}

fn read_memory(mut chunk: Reader<'_>, chunks: &Chunks<'_>) -> Result<Memory> {
    let mut memory = Memory {
        seed: chunk.get()?,
        clock: chunk.get()?,
        placement: Affine3A::from_cols_array(&chunk.get()?),
        ground_at: chunk.get()?,
        ..Memory::default()
    };
    let planes = chunk.list(|it| some(it, plane))?;
    memory.ground.as_flattened_mut().iter_mut().zip(planes).for_each(|(slot, plane)| *slot = plane);
    if let Some(mut chunk) = chunks.all(FEET).next() {
        let mut stance = Stance { hips: chunk.get()?, ..Stance::default() };
        let feet = chunk.list(|it| {
            let (is_down, place, offset) = (it.get()?, vector(it)?, vector(it)?);
            let (left, normal) = (vector(it)?, vector(it)?);
            Ok(Foot { is_down, place, offset, left, normal, ground: plane(it)?, under: it.get()? })
        })?;
        stance.legs = feet.len().min(MOST_LEGS);
        stance.feet[..stance.legs].copy_from_slice(&feet[..stance.legs]);
        memory.stance = Some(stance);
    }
    if let Some(mut chunk) = chunks.all(SPRINGS).next() {
        memory.tails = chunk.list(|it| {
            some(it, |it| {
                Ok(Tail {
                    place: vector(it)?,
                    velocity: vector(it)?,
                    unswung: [vector(it)?, vector(it)?],
                })
            })
        })?;
    }
    if let Some(mut chunk) = chunks.all(RAGDOLL).next() {
        memory.ragdoll.fades_since = some(&mut chunk, |it| it.get())?;
        memory.ragdoll.joints = chunk.list(|it| {
            let (joint, place) = (JointId(it.get()?), Transform::at(it.get::<[f32; 3]>()?));
            let place = Transform { rotation: it.get()?, ..place };
            Ok(RagdollJoint { joint, place, weight: it.get()? })
        })?;
    }
    Ok(memory)
}

pub(super) fn is_sound(acts: &Acts, memory: Option<&Memory>) -> bool {
    let are_near = |vectors: &[Vec3]| vectors.iter().all(|vector| vector.length() < 1e18);
    let is_unit = |length: f32| (length - 1.0).abs() < 1e-3;
    let goal_is_sound = |it: &GoalState| {
        are_near(&[it.place, it.from])
            && is_unit(it.rotation.length())
            && (0.0..=1.0).contains(&it.shown.from)
    };
    let memory_is_sound = |memory: &Memory| {
        let (planes, joints) =
            (memory.ground.as_flattened().iter().flatten(), &memory.ragdoll.joints);
        let feet = memory.stance.iter().flat_map(|stance| &stance.feet);
        memory.placement.is_finite()
            && memory.stance.is_none_or(|stance| stance.hips.is_finite())
            && feet.clone().all(|it| {
                are_near(&[it.place, it.offset, it.left, it.normal]) && it.under.is_finite()
            })
            && planes
                .chain(feet.map(|it| &it.ground))
                .all(|it| are_near(&[it.point, it.normal]) && it.normal.y >= 0.5)
            && memory
                .tails
                .iter()
                .flatten()
                .all(|it| are_near(&[it.place, it.velocity]) && are_near(&it.unswung))
            && joints.len() <= MOST_JOINTS
            && joints
                .iter()
                .all(|it| it.is_sound() && is_unit(Quat::from_array(it.place.rotation).length()))
    };
    acts.ranges.len() <= MAX_RANGES
        && acts.montages.len().max(acts.goals.len()) <= MOST_PARTS
        && acts.ranges.iter().all(|it| it.payload.is_finite() && (0.0..=1.0).contains(&it.weight))
        && acts.montages.iter().all(|it| it.end.is_finite() && it.fade_out >= 0)
        && acts.goals.iter().all(goal_is_sound)
        && memory.is_none_or(memory_is_sound)
}
