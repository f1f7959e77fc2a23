//! Playing clips, states and montages, and the goals that they aim at.

use foley::animation::{Montage, Play, Wrap};

use crate::prelude::*;

/// What happens at the end of a clip.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
#[allow(dead_code, reason = "C makes the default")]
pub enum FoleyWrap {
    /// A clip loops, and a state does as its controller says.
    Default = 0,
    /// It starts again.
    Loop = 1,
    /// It stays on its last pose.
    Once = 2,
    /// It plays back and forth.
    PingPong = 3,
}

/// A clip or a state, and how to play it. With neither, the layers below show through.
#[repr(C)]
pub struct FoleyPlay {
    /// The struct's size.
    pub size: usize,
    /// A clip.
    pub clip: FoleyClipId,
    /// A state.
    pub state: FoleyStateId,
    /// The layer to play a clip on. The default is the lowest.
    pub layer: FoleyLayerId,
    /// Starts this far in.
    pub skip: f64,
    /// Cross-fades from what is playing over this long.
    pub fade: f64,
    /// Or switches at once, and lets the difference in pose die away over this long.
    pub inertial: f64,
    /// The rate. The default is 1, and below 0 plays backwards.
    pub speed: FoleyOptionalFloat,
    /// The shape of the fade.
    pub easing: MaybeUninit<FoleyEasing>,
    /// What happens at the end.
    pub wrap: MaybeUninit<FoleyWrap>,
}

/// A montage, a section to start one from, or a bare clip, and how to play it. Give exactly one.
#[repr(C)]
pub struct FoleyMontage {
    /// The struct's size.
    pub size: usize,
    /// One of the controller's montages.
    pub id: FoleyMontageId,
    /// A section of one.
    pub section: FoleySectionId,
    /// Any clip.
    pub clip: FoleyClipId,
    /// The slot to play it on: a layer that has no states. The default is its own, or the topmost.
    pub layer: FoleyLayerId,
    /// Its rate, above 0.
    pub speed: FoleyOptionalFloat,
    /// How long it takes to blend in.
    pub fade_in: FoleyOptionalFloat,
    /// How long it takes to blend out.
    pub fade_out: FoleyOptionalFloat,
}

/// Plays a clip or a state in place of what its layer is playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_play(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    play: *const FoleyPlay,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        let given = options(need((!play.is_null()).then_some(play))?)?;
        let what = match (given.clip.given(), given.state.given()) {
            (Some(clip), None) => Play::new(clip),
            (None, Some(state)) => Play::new(state),
            (None, None) => Play::nothing(),
            _ => {
                return Err(failure!(
                    InvalidArgument,
                    "a play has a clip or a state, and not both"
                ));
            }
        };
        let wrap = nonzero(number_of(given.wrap))
            .map(|_| choose!(given.wrap, FoleyWrap => Wrap: Loop Once PingPong));
        let fade = fade(given.fade, given.easing)?;
        let play = what
            .maybe(given.layer.given(), Play::on)
            .maybe(wrap.transpose()?, Play::wrap)
            .maybe(given.speed.get(), Play::speed)
            .maybe(nonzero(given.skip), Play::skip)
            .maybe(nonzero(given.fade).map(|_| fade), Play::fade)
            .maybe(nonzero(given.inertial), Play::inertial);
        it.play(character.get(), play);
        Ok(())
    })
}

/// Plays a montage, and interrupts any other on its slot. One event says how it ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_play_montage(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    montage: *const FoleyMontage,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        let given = options(montage)?;
        let what = match (given.id.given(), given.section.given(), given.clip.given()) {
            (Some(montage), None, None) => Montage::new(montage),
            (None, Some(section), None) => Montage::new(section),
            (None, None, Some(clip)) => Montage::new(clip),
            _ => {
                return Err(failure!(
                    InvalidArgument,
                    "give one of a montage, a section and a clip"
                ));
            }
        };
        let montage = what
            .maybe(given.layer.given(), Montage::on)
            .maybe(given.speed.get(), Montage::speed)
            .maybe(given.fade_in.get(), Montage::fade_in)
            .maybe(given.fade_out.get(), Montage::fade_out);
        it.play_montage(character.get(), montage);
        Ok(())
    })
}

/// Interrupts the montage on a slot, if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_stop_montage(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    slot: FoleyLayerId,
) -> FoleyResult {
    set_animation(animation, |it| it.stop_montage(character.get(), slot.get()))
}

/// Makes a section follow the one that is playing. This is how a combo goes on.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_queue_section(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    section: FoleySectionId,
) -> FoleyResult {
    set_animation(animation, |it| it.queue_section(character.get(), section.get()))
}

/// Fades to a section of the montage that is playing.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_jump_to_section(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    section: FoleySectionId,
) -> FoleyResult {
    set_animation(animation, |it| it.jump_to_section(character.get(), section.get()))
}

/// Plays a set's clips in place of the usual ones, or with the zero id the usual ones again.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_use_set(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    set: FoleySetId,
    inertial: f64,
) -> FoleyResult {
    set_animation(animation, |it| it.use_set(character.get(), set.given(), inertial))
}

/// Puts a goal at a place in the world, to warp to, look at or reach for.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_goal(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    goal: FoleyGoalId,
    transform: Option<&FoleyTransform>,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        need(transform).map(|to| it.set_goal(character.get(), goal.get(), cx.space.transform(to)))
    })
}

/// Puts one goal of many characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_set_goals(
    animation: Option<&FoleyAnimation>,
    goal: FoleyGoalId,
    characters: *const FoleyCharacterId,
    character_stride: usize,
    transforms: *const FoleyTransform,
    transform_stride: usize,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let each = items(characters, character_stride, count)?.zip(items(
            transforms,
            transform_stride,
            count,
        )?);
        each.for_each(|(who, to)| it.set_goal(who.get(), goal.get(), cx.space.transform(&to)));
        Ok(())
    })
}

/// Takes a goal away.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_clear_goal(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    goal: FoleyGoalId,
) -> FoleyResult {
    set_animation(animation, |it| it.clear_goal(character.get(), goal.get()))
}

/// Changes a character's rate so that it next crosses a marker `after` seconds from now.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_land(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    marker: FoleyMarkerId,
    after: f64,
) -> FoleyResult {
    set_animation(animation, |it| it.land(character.get(), marker.get(), after))
}

/// How long until a character next crosses a marker, or infinity if that is past `horizon`.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_time_until(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    marker: FoleyMarkerId,
    horizon: f64,
    out: Option<&mut MaybeUninit<f64>>,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        answer(out, || {
            character.animator(it)?;
            let time = it.time_until(character.get(), marker.get(), duration(horizon)?);
            Ok(time.map_or(f64::INFINITY, foley::Seconds::as_f64))
        })
    })
}

/// Takes the travel of each character's root since this was last called. To apply it, make the
/// character's transform `transform * travel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_take_root_motions(
    animation: Option<&FoleyAnimation>,
    characters: *const FoleyCharacterId,
    character_stride: usize,
    travels: *mut FoleyTransform,
    travel_stride: usize,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let each = items(characters, character_stride, count)?
            .zip(slots((travels, travel_stride, count), count)?);
        for_each(each, |(character, slot)| {
            live(it.take_root_motion(character.get()))
                .map(|travel| slot.put(cx.space.host_transform(travel)))
        })
    })
}
