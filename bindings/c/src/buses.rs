//! Buses and their sends.

use foley::audio::{Audio, BusId};

use crate::prelude::*;

/// A bus as it stands. Its settings are its own, as they were last set or sent fading to.
#[repr(C)]
pub struct FoleyBusInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// Its loudness in LUFS over the last three seconds, if it is measured.
    pub short_term_lufs: FoleyOptionalFloat,
    /// Its loudness in LUFS since it began to be measured.
    pub integrated_lufs: FoleyOptionalFloat,
    /// Its gain.
    pub volume: f32,
    /// The player's slider.
    pub slider: f32,
    /// The speed of its clock.
    pub speed: f32,
    /// Its largest recent sample, where full scale is 1.
    pub peak: f32,
    /// Its RMS level over about the last 0.1 s.
    pub rms: f32,
    /// Whether it is muted.
    pub is_muted: FoleyBool,
    /// Whether it is soloed.
    pub is_soloed: FoleyBool,
    /// Whether it is paused.
    pub is_paused: FoleyBool,
}

impl FoleyBusId {
    /// For the calls that in Rust give a stale id another kind of error than setters do.
    pub(crate) fn in_use(self, audio: &Audio) -> Outcome<BusId> {
        live(audio.bus_volume(self.get())).map(|_| self.get())
    }
}

/// The bus that all others end in.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_master(
    audio: Option<&FoleyAudio>,
    out: Option<&mut MaybeUninit<FoleyBusId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| answer(out, || Ok(it.master())))
}

/// Adds a bus under another. There can be 1,024.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_add_bus(
    audio: Option<&FoleyAudio>,
    parent: FoleyBusId,
    out: Option<&mut MaybeUninit<FoleyBusId>>,
) -> FoleyResult {
    with_audio(audio, |it, _| answer(out, || Ok(it.add_bus(parent.in_use(it)?)?)))
}

/// Fades out and removes a bus, the buses under it, and their effects and sources.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_remove_bus(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
) -> FoleyResult {
    set_audio(audio, |it| it.remove_bus(bus.get()))
}

/// Moves a bus, with all that is on it, under another.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_parent(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    parent: FoleyBusId,
) -> FoleyResult {
    with_audio(audio, |it, _| Ok(it.set_bus_parent(bus.in_use(it)?, parent.in_use(it)?)?))
}

/// Sets a bus's gain, 0 to 1,000.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_volume(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    gain: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_bus_volume(bus.get(), gain))
}

/// Fades a bus's gain.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_fade_bus_volume(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    gain: f32,
    seconds: f64,
    easing: MaybeUninit<FoleyEasing>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        fade(seconds, easing).map(|fade| it.fade_bus_volume(bus.get(), gain, fade))
    })
}

/// Sets a player's slider for the sources on or under a bus. It also scales what they send.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_slider(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    gain: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_bus_slider(bus.get(), gain))
}

/// Silences a bus. Its sources keep time and give up their voices.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_muted(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    muted: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_bus_muted(bus.get(), muted != 0))
}

/// While any bus is soloed, only sources on or under a soloed bus are heard.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_soloed(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    soloed: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_bus_soloed(bus.get(), soloed != 0))
}

/// Stops or restarts the clock of a bus and of those under it.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_paused(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    paused: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_bus_paused(bus.get(), paused != 0))
}

/// Sets how fast the clock of a bus and of those under it runs, 1/1,024 to 1,024.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_speed(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    speed: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_bus_speed(bus.get(), speed))
}

/// Starts or stops measuring a bus's loudness.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_measured(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    measured: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_bus_measured(bus.get(), measured != 0))
}

/// Limits the real voices on or under a bus. A limit below 0 is none.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_bus_voice_limit(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    limit: i32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_bus_voice_limit(bus.get(), limit.try_into().ok()))
}

/// Also passes a bus's output, times a gain, to another bus. It can have eight sends.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_add_send(
    audio: Option<&FoleyAudio>,
    from: FoleyBusId,
    to: FoleyBusId,
    gain: f32,
) -> FoleyResult {
    with_audio(audio, |it, _| Ok(it.add_send(from.in_use(it)?, to.in_use(it)?, gain)?))
}

/// Sets the gain of a send that has been added.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_send(
    audio: Option<&FoleyAudio>,
    from: FoleyBusId,
    to: FoleyBusId,
    gain: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_send(from.get(), to.get(), gain))
}

/// Fades the gain of a send.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_fade_send(
    audio: Option<&FoleyAudio>,
    from: FoleyBusId,
    to: FoleyBusId,
    gain: f32,
    seconds: f64,
    easing: MaybeUninit<FoleyEasing>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        fade(seconds, easing).map(|fade| it.fade_send(from.get(), to.get(), gain, fade))
    })
}

/// The gain of a send. One that has not been added counts as stale.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_send(
    audio: Option<&FoleyAudio>,
    from: FoleyBusId,
    to: FoleyBusId,
    out: Option<&mut MaybeUninit<f32>>,
) -> FoleyResult {
    with_audio(audio, |it, _| answer(out, || live(it.send(from.get(), to.get()))))
}

/// Narrows the range between loud and quiet, for playing at night.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_night_mode(
    audio: Option<&FoleyAudio>,
    is_on: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_night_mode(is_on != 0))
}

/// Describes a bus.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_bus_info(
    audio: Option<&FoleyAudio>,
    bus: FoleyBusId,
    info: *mut FoleyBusInfo,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        let bus = bus.get();
        fill(info, |size| {
            let (meter, loudness) = (live(it.meter(bus))?, it.bus_loudness(bus));
            Ok(FoleyBusInfo {
                size,
                short_term_lufs: loudness.and_then(|it| it.short_term_lufs).into(),
                integrated_lufs: loudness.and_then(|it| it.integrated_lufs).into(),
                volume: it.bus_volume(bus).unwrap_or_default(),
                slider: it.bus_slider(bus).unwrap_or_default(),
                speed: it.bus_speed(bus).unwrap_or_default(),
                peak: meter.peak,
                rms: meter.rms,
                is_muted: it.is_bus_muted(bus).into(),
                is_soloed: it.is_bus_soloed(bus).into(),
                is_paused: it.is_bus_paused(bus).into(),
            })
        })
    })
}
