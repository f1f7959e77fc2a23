//! Where sound goes, and the audio clock.

use std::cell::UnsafeCell;
use std::ffi::CString;

use foley::audio::{Device, Mixer};

use crate::log::call_unlogged;
use crate::prelude::*;

/// The half of audio that makes samples, for a host that has an audio callback of its own.
pub struct FoleyMixer {
    gate: Gate,
    mixer: UnsafeCell<Mixer>,
}

impl FoleyMixer {
    pub(crate) fn new(mixer: Mixer) -> Self {
        Self { gate: Gate::default(), mixer: mixer.into() }
    }
}

fn with_mixer(mixer: Option<&FoleyMixer>, work: impl FnOnce(&mut Mixer) -> Outcome) -> FoleyResult {
    call_unlogged(|| {
        let it = need(mixer)?;
        let _pass = it.gate.enter()?;
        // SAFETY: the pass keeps other calls out.
        work(unsafe { &mut *it.mixer.get() })
    })
}

/// Takes one sound device. The text lasts until it returns.
pub type FoleyDeviceFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        id: *const c_char,
        name: *const c_char,
        is_default: FoleyBool,
    ),
>;

/// The output and its clock. Audio time is in seconds, and offline it is game time.
#[repr(C)]
pub struct FoleyAudioInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// What is coming out of the speakers. It is smooth, so pictures can be driven from it.
    pub heard_time: f64,
    /// The earliest time that has not been mixed, where a sound that is played now starts.
    pub next_time: f64,
    /// The sum of every `dt` so far.
    pub game_time: f64,
    /// How far ahead of game time a sound must be scheduled, to land on its sample.
    pub horizon: f64,
    /// The mixer's rate.
    pub rate_hz: u32,
    /// The mixer's channels, in WAV order.
    pub channels: u32,
    /// Whether placed sources play through a head.
    pub is_binaural: FoleyBool,
    /// Whether night mode is on.
    pub is_night_mode: FoleyBool,
}

/// Overwrites `count` interleaved samples, a whole number of frames, with the next sound. It never
/// allocates, locks or blocks, except that an offline mixer waits for decoders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_mixer_render(
    mixer: Option<&FoleyMixer>,
    samples: *mut f32,
    count: usize,
) -> FoleyResult {
    with_mixer(mixer, |it| match count.is_multiple_of(it.format().channels()) {
        true => room(samples, count, count).map(|samples| it.render(samples)),
        false => Err(failure!(InvalidArgument, "{count} samples are not whole frames")),
    })
}

/// Says how long the next rendered frame will take to be heard, so that sounds line up with pictures.
#[unsafe(no_mangle)]
pub extern "C" fn foley_mixer_set_output_latency(
    mixer: Option<&FoleyMixer>,
    seconds: f64,
) -> FoleyResult {
    with_mixer(mixer, |it| duration(seconds).map(|latency| it.set_output_latency(latency)))
}

/// Destroys a mixer. NULL is no error.
///
/// Thread: any, once the audio callback has stopped.
/// Ownership: takes the mixer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_mixer_destroy(mixer: *mut FoleyMixer) -> FoleyResult {
    call(|| {
        mixer.as_ref().map_or(Ok(()), |it| it.gate.close())?;
        destroy(mixer)
    })
}

/// Calls `each` for every sound device, on this thread.
///
/// Thread: any. It blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_device_list(each: FoleyDeviceFn, user: *mut c_void) -> FoleyResult {
    call(|| {
        let each = need(each)?;
        for device in Device::list()? {
            let [id, name] =
                [device.id, device.name].map(|it| CString::new(it).unwrap_or_default());
            each(user, id.as_ptr(), name.as_ptr(), device.is_default.into());
        }
        Ok(())
    })
}

/// Moves to the device with this id, or with NULL follows the system's default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_device(
    audio: Option<&FoleyAudio>,
    id: *const c_char,
) -> FoleyResult {
    with_audio(audio, |it, _| optional_text(id).map(|id| it.set_device(id)))
}

/// Fades out, lets go of the device and stops the audio clock; or takes all that up again.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_suspended(
    audio: Option<&FoleyAudio>,
    suspended: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_suspended(suspended != 0))
}

/// Adds latency that the device does not report, -1 to 1 s.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_extra_latency(
    audio: Option<&FoleyAudio>,
    seconds: f64,
) -> FoleyResult {
    set_audio(audio, |it| it.set_extra_latency(seconds))
}

/// Changes how many voices are mixed, 0 to 16,384.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_real_voices(
    audio: Option<&FoleyAudio>,
    count: u32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_real_voices(count as usize))
}

/// Changes how many sources in earshot are ranked.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_virtual_voices(
    audio: Option<&FoleyAudio>,
    count: u32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_virtual_voices(count as usize))
}

/// The audio time that is heard when the game reaches a time.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_audio_time(
    audio: Option<&FoleyAudio>,
    game_time: f64,
    out: Option<&mut MaybeUninit<f64>>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        answer(out, || {
            Ok(it.audio_time(foley::GameTime::at(duration(game_time)?)).elapsed().as_f64())
        })
    })
}

/// Describes the output and its clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_info(
    audio: Option<&FoleyAudio>,
    info: *mut FoleyAudioInfo,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        fill(info, |size| {
            Ok(FoleyAudioInfo {
                size,
                heard_time: it.heard_time().elapsed().as_f64(),
                next_time: it.next_time().elapsed().as_f64(),
                game_time: it.game_time().elapsed().as_f64(),
                horizon: it.horizon().as_f64(),
                rate_hz: it.format().rate_hz(),
                channels: it.format().channels() as u32,
                is_binaural: it.is_binaural().into(),
                is_night_mode: it.is_night_mode().into(),
            })
        })
    })
}
