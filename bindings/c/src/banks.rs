//! Banks, and what they name.

use foley::audio::Audio;
use foley::audio::bank::{Bank, BankOptions, ParameterValue};

use crate::files::FoleyFiles;
use crate::log::warn;
use crate::prelude::*;

/// A designer's events, music and mix, with their sounds.
pub struct FoleyBank(Bank);

/// How to load a bank.
#[repr(C)]
pub struct FoleyBankOptions {
    /// The struct's size.
    pub size: usize,
    /// Where to read it and its sounds from. The default is the disk.
    pub files: *const FoleyFiles,
    /// The language of its dialogue and captions. The default is the bank's own.
    pub language: *const c_char,
    /// Refuses files outside the bank's folder, as for a bank that a player made.
    pub confine: FoleyBool,
    /// Has `foley_audio_load_bank` load it again each time that one of its files on disk is saved.
    pub watch: FoleyBool,
}

unsafe fn settings(given: *const FoleyBankOptions) -> Outcome<BankOptions> {
    let given = options(given)?;
    let plain = given.files.as_ref().map_or_else(Bank::options, |it| it.bank_options.clone());
    let settings = plain.confine(given.confine != 0).watch(given.watch != 0);
    Ok(settings.maybe(optional_text(given.language)?, BankOptions::language))
}

/// Sets a parameter, and tells a name that no bank declares from a stale id.
pub(crate) unsafe fn set_parameter<T>(
    (owner, audio): (&mut T, fn(&T) -> &Audio),
    (name, number, label): (*const c_char, f32, *const c_char),
    set: impl FnOnce(&mut T, &str, ParameterValue<'_>),
) -> Outcome {
    let (name, before) = (text(name)?, *audio(owner).rejections());
    set(
        owner,
        name,
        optional_text(label)?.map_or(ParameterValue::Number(number), ParameterValue::Label),
    );
    if unchanged(&before, audio(owner).rejections()).is_err() {
        named("parameter", name, |name| audio(owner).parameter(name))?;
    }
    Ok(())
}

/// Reads a bank's file, and loads its sounds. `options` may be NULL.
///
/// Thread: any. It blocks, so it suits a job of the host's.
/// Ownership: the caller destroys the bank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_bank_load(
    path: *const c_char,
    options: *const FoleyBankOptions,
    out: Option<&mut MaybeUninit<*mut FoleyBank>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let bank = settings(options)?.load(text(path)?)?;
            warn(bank.warnings());
            Ok(FoleyBank(bank))
        })
    })
}

/// Lets go of a bank. Where it has been added, it stays in use. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the bank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_bank_destroy(bank: *mut FoleyBank) -> FoleyResult {
    call(|| destroy(bank))
}

/// Makes a bank's buses and presets, and lets its events be played. `out` may be NULL.
///
/// Ownership: the bank is shared, and the caller may destroy it at once.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_add_bank(
    audio: Option<&FoleyAudio>,
    bank: Option<&FoleyBank>,
    out: Option<&mut MaybeUninit<FoleyBankId>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        cx.logs_rejections();
        let id = it.add_bank(&need(bank)?.0);
        out.map(|out| out.write(id.into()));
        Ok(())
    })
}

/// Loads a bank in the background, and adds it in a later update. An event says how it went.
/// `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_load_bank(
    audio: Option<&FoleyAudio>,
    path: *const c_char,
    options: *const FoleyBankOptions,
    out: Option<&mut MaybeUninit<FoleyBankId>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        answer(out, || Ok(it.load_bank(text(path)?, &settings(options)?, cx.jobs)))
    })
}

/// Puts another bank in the place of one, as for another language.
///
/// Ownership: the bank is shared, and the caller may destroy it at once.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_replace_bank(
    audio: Option<&FoleyAudio>,
    id: FoleyBankId,
    bank: Option<&FoleyBank>,
) -> FoleyResult {
    with_audio(audio, |it, _| need(bank).map(|bank| it.replace_bank(id.get(), &bank.0)))
}

/// Stops a bank's events, and removes the buses and presets that no other bank names.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_remove_bank(
    audio: Option<&FoleyAudio>,
    id: FoleyBankId,
) -> FoleyResult {
    set_audio(audio, |it| it.remove_bank(id.get()))
}

/// A bank's bus.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_bus_named(
    audio: Option<&FoleyAudio>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyBusId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| answer(out, || named("bus", text(name)?, |name| it.bus_named(name))))
}

/// A bank's preset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_preset_named(
    audio: Option<&FoleyAudio>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyPresetId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || named("preset", text(name)?, |name| it.preset_named(name)))
    })
}

/// A bank's room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_room_named(
    audio: Option<&FoleyAudio>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyRoomId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || named("room", text(name)?, |name| it.room_named(name)))
    })
}

/// A bank's portal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_portal_named(
    audio: Option<&FoleyAudio>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyPortalId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || named("portal", text(name)?, |name| it.portal_named(name)))
    })
}

/// An effect on a bank's bus, by its `name` or else its `type`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_effect_named(
    audio: Option<&FoleyAudio>,
    bus: *const c_char,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FoleyEffectId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || {
            let bus = text(bus)?;
            named("effect", text(name)?, |name| it.effect_named(bus, name))
        })
    })
}

/// Fades a preset to a weight from 0, where it does nothing, to 1.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_fade_preset(
    audio: Option<&FoleyAudio>,
    preset: FoleyPresetId,
    weight: f32,
    seconds: f64,
    easing: MaybeUninit<FoleyEasing>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        fade(seconds, easing).map(|fade| it.fade_preset(preset.get(), weight, fade))
    })
}

/// Sets a bank's parameter for the whole world: to `label`, or if that is NULL to `number`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_parameter(
    audio: Option<&FoleyAudio>,
    name: *const c_char,
    number: f32,
    label: *const c_char,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        set_parameter((it, |it| it), (name, number, label), |it, name, to| {
            it.set_parameter(name, to)
        })
    })
}

/// Sets a parameter for the events of one emitter, now and to come. `label` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_emitter_parameter(
    audio: Option<&FoleyAudio>,
    emitter: u64,
    name: *const c_char,
    number: f32,
    label: *const c_char,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        set_parameter((it, |it| it), (name, number, label), |it, name, to| {
            it.set_emitter_parameter(emitter, name, to)
        })
    })
}

/// Sets a parameter for one event that is playing. `label` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_event_parameter(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    name: *const c_char,
    number: f32,
    label: *const c_char,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        set_parameter((it, |it| it), (name, number, label), |it, name, to| {
            it.set_event_parameter(source.get(), name, to)
        })
    })
}

/// Drops an emitter's parameters.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_forget_emitter(
    audio: Option<&FoleyAudio>,
    emitter: u64,
) -> FoleyResult {
    set_audio(audio, |it| it.forget_emitter(emitter))
}

/// What a parameter that takes numbers was last set to for the world, or its default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_parameter(
    audio: Option<&FoleyAudio>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<f32>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || match named("parameter", text(name)?, |name| it.parameter(name))? {
            ParameterValue::Number(number) => Ok(number),
            _ => Err(failure!(InvalidArgument, "the parameter takes labels")),
        })
    })
}

/// What a parameter that takes labels was last set to for the world, or its default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_parameter_label(
    audio: Option<&FoleyAudio>,
    name: *const c_char,
    buffer: *mut c_char,
    capacity: usize,
    out_length: Option<&mut MaybeUninit<usize>>,
) -> FoleyResult {
    with_audio(audio, |it, _| match named("parameter", text(name)?, |name| it.parameter(name))? {
        ParameterValue::Label(label) => write_text(label, (buffer, capacity), out_length),
        _ => Err(failure!(InvalidArgument, "the parameter takes numbers")),
    })
}

/// Plays one of a piece of music's stingers over it, on the next beat or as the bank says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_play_stinger(
    audio: Option<&FoleyAudio>,
    music: FoleySourceId,
    name: *const c_char,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        let (name, before) = (text(name)?, *it.rejections());
        live(it.tag(music.get()))?;
        it.play_stinger(music.get(), name);
        named("stinger", name, |_| unchanged(&before, it.rejections()).ok())
    })
}
