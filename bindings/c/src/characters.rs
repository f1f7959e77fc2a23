//! Characters, their parameters and their layers.

use foley::animation::{Animation, Animator, Detail, LayerId};

use crate::controllers::FoleyController;
use crate::prelude::*;

/// How much of a character is posed.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyDetailKind {
    /// It is seen.
    Full = 0,
    /// Only the joints that sounds play at.
    Heard = 1,
    /// Nothing. Its last pose stays.
    TimeOnly = 2,
}

/// A level of detail. All zeros is every joint on every frame. Events are exact at every level.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FoleyDetail {
    /// How much is posed.
    pub kind: MaybeUninit<FoleyDetailKind>,
    /// Poses it on one frame in so many, up to 255.
    pub every: u32,
    /// Animates only about so many joints, nearest the root first.
    pub joints: u32,
    /// Fades out the controller's feet, looks, reaches, springs and face whose `lod` is below this.
    pub lod: u32,
}

impl FoleyDetail {
    pub(crate) fn get(self) -> Outcome<Detail> {
        let plain = match choose!(self.kind, FoleyDetailKind => FoleyDetailKind: Full Heard TimeOnly)?
        {
            FoleyDetailKind::Full => Detail::FULL,
            FoleyDetailKind::Heard => Detail::HEARD,
            FoleyDetailKind::TimeOnly => Detail::TIME_ONLY,
        };
        let joints = nonzero(self.joints).map(|it| it.try_into().unwrap_or(u16::MAX));
        Ok(plain
            .every(byte(self.every, "every")?)
            .lod(byte(self.lod, "lod")?)
            .maybe(joints, Detail::joints))
    }
}

/// A character as it stands.
#[repr(C)]
pub struct FoleyCharacterInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// The game's number for it.
    pub tag: u64,
    /// The set of clips in use, or zero.
    pub set: FoleySetId,
    /// Its place in the buffer of `foley_animation_write_skins`. It lasts for life.
    pub skin_place: u32,
    /// How fast its time runs.
    pub time_scale: f32,
    /// Whether it is enabled.
    pub is_enabled: FoleyBool,
    /// Whether all of it is posed.
    pub is_seen: FoleyBool,
}

/// What one of a character's layers is playing.
#[repr(C)]
pub struct FoleyLayerInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// The state that it is in or fading to, or zero.
    pub state: FoleyStateId,
    /// The section of a montage that it is playing, or zero.
    pub section: FoleySectionId,
    /// Its heaviest clip, or zero.
    pub clip: FoleyClipId,
    /// The time within that clip.
    pub playhead: f64,
    /// Its weight.
    pub weight: f32,
    /// Whether a montage is playing on it.
    pub has_montage: FoleyBool,
}

impl FoleyCharacterId {
    #[inline]
    pub(crate) fn animator(self, animation: &Animation) -> Outcome<&Animator> {
        live(animation.animator(self.get()))
    }
}

impl FoleyLayerId {
    fn or_base(self, animation: &Animation, character: FoleyCharacterId) -> Outcome<LayerId> {
        Ok(self.given().unwrap_or(character.animator(animation)?.base_layer()))
    }
}

/// Adds a character. In an engine, `foley_engine_spawn` also gives it a node.
///
/// Ownership: the controller is shared, and the caller may destroy it at once.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_spawn(
    animation: Option<&FoleyAnimation>,
    controller: Option<&FoleyController>,
    out: Option<&mut MaybeUninit<FoleyCharacterId>>,
) -> FoleyResult {
    with_animation(animation, |it, _| answer(out, || Ok(it.spawn(&need(controller)?.0))))
}

/// Removes a character, and keeps its memory for the next.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_despawn(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
) -> FoleyResult {
    set_animation(animation, |it| it.despawn(character.get()))
}

/// Changes a character's controller, and keeps all that the new one has a name for.
///
/// Ownership: the controller is shared, and the caller may destroy it at once.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_controller(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    controller: Option<&FoleyController>,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        need(controller).map(|to| it.set_controller(character.get(), &to.0))
    })
}

/// Changes the controller of all who follow `old`, as when its file has been edited.
///
/// Ownership: the replacement is shared, and the caller may destroy it at once.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_replace_controller(
    animation: Option<&FoleyAnimation>,
    old: Option<&FoleyController>,
    replacement: Option<&FoleyController>,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        it.replace_controller(&need(old)?.0, &need(replacement)?.0);
        Ok(())
    })
}

/// Stops or resumes a character. A disabled one keeps its state and its pose.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_enabled(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    enabled: FoleyBool,
) -> FoleyResult {
    set_animation(animation, |it| it.set_enabled(character.get(), enabled != 0))
}

/// Sets the game's own number, which events carry.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_tag(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    tag: u64,
) -> FoleyResult {
    set_animation(animation, |it| it.set_tag(character.get(), tag))
}

/// Sets how fast a character's time runs, from 0, which pauses it, to 1,024.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_time_scale(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    scale: f32,
) -> FoleyResult {
    set_animation(animation, |it| it.set_time_scale(character.get(), scale))
}

/// Sets the level of detail of many characters. In an engine, use `foley_engine_set_seen`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_set_details(
    animation: Option<&FoleyAnimation>,
    characters: *const FoleyCharacterId,
    character_stride: usize,
    details: *const FoleyDetail,
    detail_stride: usize,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        let each =
            items(characters, character_stride, count)?.zip(items(details, detail_stride, count)?);
        for_each(each, |(character, detail)| {
            detail.get().map(|to| it.set_detail(character.get(), to))
        })
    })
}

/// Sets a float parameter.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_float(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    param: FoleyParamId,
    value: f32,
) -> FoleyResult {
    set_animation(animation, |it| it.set_param(character.get(), param.get(), value))
}

/// Sets one float parameter of many characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_set_floats(
    animation: Option<&FoleyAnimation>,
    param: FoleyParamId,
    characters: *const FoleyCharacterId,
    character_stride: usize,
    values: *const f32,
    value_stride: usize,
    count: usize,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        let each =
            items(characters, character_stride, count)?.zip(items(values, value_stride, count)?);
        let param = param.get();
        for (character, value) in each {
            it.set_param(character.get(), param, value);
        }
        Ok(())
    })
}

/// Sets a float with no damping, as when spawning or teleporting.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_snap_float(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    param: FoleyParamId,
    value: f32,
) -> FoleyResult {
    set_animation(animation, |it| it.snap_param(character.get(), param.get(), value))
}

/// Sets an int parameter.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_int(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    param: FoleyParamId,
    value: i32,
) -> FoleyResult {
    set_animation(animation, |it| it.set_param(character.get(), param.get(), value))
}

/// Sets a bool parameter.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_bool(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    param: FoleyParamId,
    value: FoleyBool,
) -> FoleyResult {
    set_animation(animation, |it| it.set_param(character.get(), param.get(), value != 0))
}

/// A parameter's value now, of whichever type. A damped float may not yet be at what was set.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_param(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    param: FoleyParamId,
    out: Option<&mut MaybeUninit<f64>>,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        let it = character.animator(it)?;
        let float = it.param::<f32>(param.get()).map(f64::from);
        let number = float.or_else(|| it.param::<i32>(param.get()).map(f64::from));
        answer(out, || live(number.or_else(|| it.param::<bool>(param.get()).map(f64::from))))
    })
}

/// Sets a trigger, until a transition uses it or it expires.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_trigger(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    trigger: FoleyTriggerId,
) -> FoleyResult {
    set_animation(animation, |it| it.trigger(character.get(), trigger.get()))
}

/// Takes back a trigger that no transition has used.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_clear_trigger(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    trigger: FoleyTriggerId,
) -> FoleyResult {
    set_animation(animation, |it| it.clear_trigger(character.get(), trigger.get()))
}

/// Sets a layer's weight, 0 to 1. The zero id is the lowest layer.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_layer_weight(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    layer: FoleyLayerId,
    weight: f32,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        layer
            .or_base(it, character)
            .map(|layer| it.set_layer_weight(character.get(), layer, weight))
    })
}

/// Sets the rate of what a layer is playing, until it plays something else.
/// The zero id is the lowest layer.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_set_speed(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    layer: FoleyLayerId,
    speed: f32,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        layer.or_base(it, character).map(|layer| it.set_speed(character.get(), layer, speed))
    })
}

/// Moves what a layer is playing to a time of its clip. It raises no marker.
/// The zero id is the lowest layer.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_seek(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    layer: FoleyLayerId,
    seconds: f64,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        layer.or_base(it, character).map(|layer| it.seek(character.get(), layer, seconds))
    })
}

/// Describes a layer. The zero id is the lowest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_layer_info(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    layer: FoleyLayerId,
    info: *mut FoleyLayerInfo,
) -> FoleyResult {
    with_animation(animation, |it, cx| {
        let (layer, it) = (layer.or_base(it, character)?, character.animator(it)?);
        cx.buffers.playing.clear();
        it.playing(&mut cx.buffers.playing);
        let own = cx.buffers.playing.iter().filter(|it| it.layer == layer);
        let heaviest = own.max_by(|a, b| a.weight.total_cmp(&b.weight));
        fill(info, |size| {
            Ok(FoleyLayerInfo {
                size,
                state: it.state(layer).into(),
                section: it.section(layer).into(),
                clip: heaviest.map(|it| it.clip).into(),
                playhead: heaviest.map_or(0.0, |it| it.playhead.as_f64()),
                weight: live(it.layer_weight(layer))?,
                has_montage: it.has_montage(layer).into(),
            })
        })
    })
}

/// Whether a character is in, or fading to, a state or any state of a group.
#[unsafe(no_mangle)]
pub extern "C" fn foley_animation_is_in(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    state: FoleyStateId,
    out: Option<&mut MaybeUninit<FoleyBool>>,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        answer(out, || Ok(character.animator(it)?.is_in(state.get())))
    })
}

/// Describes a character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_character_info(
    animation: Option<&FoleyAnimation>,
    character: FoleyCharacterId,
    info: *mut FoleyCharacterInfo,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        fill(info, |size| {
            let animator = character.animator(it)?;
            Ok(FoleyCharacterInfo {
                size,
                tag: animator.tag(),
                set: animator.set().into(),
                skin_place: live(it.skin_place(character.get()))? as u32,
                time_scale: animator.time_scale(),
                is_enabled: it.is_enabled(character.get()).into(),
                is_seen: animator.detail().is_seen().into(),
            })
        })
    })
}
