//! Reading poses.

use foley::animation::{Animation, SkinMatrix};

use crate::prelude::*;
use crate::space::{Space, by_columns, by_rows};

/// How a skin matrix is laid out.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleySkinLayout {
    /// Sixteen floats: four columns, as a `FoleyMatrix`.
    Columns = 0,
    /// Twelve floats: the top three rows, each to dot with the vertex.
    Rows = 1,
}

fn write_skins<const N: usize>(
    (animation, space): (&mut Animation, &Space),
    (stride, floats): (usize, &mut [f32]),
    at: fn(usize, usize) -> usize,
) -> Outcome
where
    [f32; N]: SkinMatrix,
{
    let matrices = floats.as_chunks_mut::<N>().0;
    animation
        .try_write_skins(stride, matrices)
        .map_err(|error| failure!(ShortBuffer, "{error}"))?;
    if !space.is_ours {
        for (place, count) in animation.written_skins().filter(|it| it.1 > 0) {
            space.to_host(&mut matrices[place * stride..][..count], at);
        }
    }
    Ok(())
}

/// Writes a skin's matrices, in the skin's own joint order. They take a vertex to model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_write_skin(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    skin: u32,
    matrices: *mut FoleyMatrix,
    capacity: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let (pose, skin) = (character.animator(it)?.pose(), skin as usize);
        let needed = nth(pose.skeleton().skins(), "skin", skin)?.joints().len();
        let matrices = room(matrices.cast::<[f32; 16]>(), capacity, needed)?;
        pose.write_skin(skin, matrices);
        cx.space.to_host(matrices, by_columns);
        Ok(())
    })
}

/// How many places the buffer of `foley_animation_write_skins` needs.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_skin_places(
    animation: Option<&FoleyAnimation>,
    out: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    with_animation(animation, |it, _| answer(out, || Ok(it.skin_places())))
}

/// Writes the skin matrices of every character that is enabled and seen, as into a GPU buffer.
/// Each character's start at matrix `skin_place * matrices_per_place`, one skin after another.
/// `capacity` counts floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_write_skins(
    animation: Option<&FoleyAnimation>,
    layout: MaybeUninit<FoleySkinLayout>,
    matrices_per_place: usize,
    floats: *mut f32,
    capacity: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let to = (matrices_per_place, room(floats, capacity, capacity)?);
        match choose!(layout, FoleySkinLayout => FoleySkinLayout: Columns Rows)? {
            FoleySkinLayout::Columns => write_skins::<16>((it, cx.space), to, by_columns),
            FoleySkinLayout::Rows => write_skins::<12>((it, cx.space), to, by_rows),
        }
    })
}

/// Writes each joint's matrix in model space, by joint index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_write_matrices(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    matrices: *mut FoleyMatrix,
    capacity: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let pose = character.animator(it)?.pose();
        let matrices =
            room(matrices.cast::<[f32; 16]>(), capacity, pose.skeleton().joints().len())?;
        pose.write_matrices(matrices);
        cx.space.to_host(matrices, by_columns);
        Ok(())
    })
}

/// Writes each joint's transform from its parent, by joint index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_write_locals(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    locals: *mut FoleyTransform,
    local_stride: usize,
    capacity: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let pose = character.animator(it)?.pose();
        let local = |joint| pose.local(joint_at(joint)).unwrap_or(foley::Transform::IDENTITY);
        let all = (0..pose.skeleton().joints().len() as u32).map(local);
        write_all((locals, local_stride, capacity), all.map(|it| cx.space.host_transform(it)))
    })
}

/// Makes a character's local transforms quicker to read, for a host that reads them each frame.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_keep_locals(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    keep: FoleyBool,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        live(it.pose_mut(character.get())).map(|pose| pose.keep_locals(keep != 0))
    })
}

/// Writes where one joint of each of many characters is in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_world_positions(
    animation: Option<&FoleyAnimation>,
    joint: u32,
    characters: *const FoleyCharacterId,
    character_stride: usize,
    positions: *mut FoleyVec3,
    position_stride: usize,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let each = items(characters, character_stride, count)?
            .zip(slots((positions, position_stride, count), count)?);
        for_each(each, |(character, slot)| {
            let position = character.animator(it)?.pose().world_position(joint_at(joint));
            slot.put(cx.space.host_point(
                position.ok_or_else(|| failure!(NotFound, "there is no joint {joint}"))?,
            ));
            Ok(())
        })
    })
}

/// Writes a joint's morph weights, and says how many it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_write_weights(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    joint: u32,
    weights: *mut f32,
    capacity: usize,
    out_count: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        let pose = character.animator(it)?.pose();
        nth(pose.skeleton().joints(), "joint", joint as usize)?;
        let own = pose.weights(joint_at(joint));
        answer(out_count, || {
            write_all((weights, 0, capacity), own.iter().copied()).map(|()| own.len())
        })
    })
}

/// The value of a custom float that the model's clips animate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_custom_float(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    name: *const c_char,
    out: Option<&mut MaybeUninit<f32>>,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        let pose = character.animator(it)?.pose();
        answer(out, || live(pose.float(pose.skeleton().float(text(name)?)?)))
    })
}

/// Says where many characters stand in the world. In an engine their nodes do this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_set_placements(
    animation: Option<&FoleyAnimation>,
    characters: *const FoleyCharacterId,
    character_stride: usize,
    placements: *const FoleyTransform,
    placement_stride: usize,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let each = items(characters, character_stride, count)?.zip(items(
            placements,
            placement_stride,
            count,
        )?);
        for_each(each, |(who, to)| {
            crate::body::edit(it, who, |pose| pose.set_placement(cx.space.transform(&to)))
        })
    })
}
