//! Rollback, and saved games.

use foley::EngineSnapshot;
use foley::animation::{AnimationSnapshot, CharacterSnapshot};

use crate::prelude::*;

/// What a step changes, for rollback. Keep a ring of them: saving again reuses the memory.
#[derive(Default)]
pub struct FoleySnapshot {
    engine: Option<EngineSnapshot>,
    animation: Option<AnimationSnapshot>,
}

fn saved<T>(snapshot: &Option<T>) -> Outcome<&T> {
    snapshot
        .as_ref()
        .ok_or_else(|| failure!(InvalidArgument, "no such owner has been saved into the snapshot"))
}

/// Makes an empty snapshot.
///
/// Thread: any.
/// Ownership: the caller destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn foley_snapshot_create(
    out: Option<&mut MaybeUninit<*mut FoleySnapshot>>,
) -> FoleyResult {
    call(|| give(out, || Ok(FoleySnapshot::default())))
}

/// Destroys a snapshot. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_snapshot_destroy(snapshot: *mut FoleySnapshot) -> FoleyResult {
    call(|| destroy(snapshot))
}

/// Copies the time, every character and the time groups into a snapshot, which no other call may
/// be using. Nodes are the game's to put back, and sources run on.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_save(
    engine: Option<&FoleyEngine>,
    snapshot: Option<&mut FoleySnapshot>,
) -> FoleyResult {
    with_engine(engine, |it, _| need(snapshot).map(|to| it.save(to.engine.get_or_insert_default())))
}

/// Goes back to a snapshot. Step up to the present again before the next present. Those steps
/// raise their events again, but no cue on a marker sounds twice.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_restore(
    engine: Option<&FoleyEngine>,
    snapshot: Option<&FoleySnapshot>,
) -> FoleyResult {
    with_engine(engine, |it, cx| {
        cx.logs_rejections();
        saved(&need(snapshot)?.engine).map(|snapshot| it.restore(snapshot))
    })
}

/// Whether the next step has been simulated before. The game should then hold back its own sounds.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_is_resimulating(
    engine: Option<&FoleyEngine>,
    out: Option<&mut MaybeUninit<FoleyBool>>,
) -> FoleyResult {
    with_engine(engine, |it, _| answer(out, || Ok(it.is_resimulating())))
}

/// As `foley_engine_save`, for animation that was made alone.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_save(
    animation: Option<&FoleyAnimation>,
    snapshot: Option<&mut FoleySnapshot>,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        cx.alone().and(need(snapshot)).map(|to| it.save(to.animation.get_or_insert_default()))
    })
}

/// As `foley_engine_restore`, for animation that was made alone.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_restore(
    animation: Option<&FoleyAnimation>,
    snapshot: Option<&FoleySnapshot>,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        saved(&cx.alone().and(need(snapshot))?.animation).map(|snapshot| it.restore(snapshot))
    })
}

/// Writes a character's state as bytes that every later version reads, for a saved game. With
/// NULL and no capacity, it only says how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_save_character(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    bytes: *mut u8,
    capacity: usize,
    out_count: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        answer(out_count, || {
            let saved = live(it.save_character(character.get()))?.to_bytes();
            if !bytes.is_null() || capacity > 0 {
                room(bytes, capacity, saved.len())?.copy_from_slice(&saved);
            }
            Ok(saved.len())
        })
    })
}

/// Takes a character back to such bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_restore_character(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    bytes: *const u8,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        it.restore_character(
            character.get(),
            &CharacterSnapshot::from_bytes(slice(bytes, count)?)?,
        );
        Ok(())
    })
}
