//! Making and destroying an engine, or either half alone.

use foley::animation::Animation;
use foley::audio::{Audio, AudioConfig, Format, Mixer, Quality};
use foley::tasks::Workers;
use foley::{Engine, EngineConfig};

use crate::output::FoleyMixer;
use crate::prelude::*;
use crate::space::{FoleyAxis, Space};
use crate::workers::FoleyWorkers;

/// Where sound goes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum FoleyOutput {
    /// To a sound device. With none, time is kept in silence and an event says why.
    Device = 0,
    /// To a mixer that the host renders in real time, from its own audio callback.
    Detached = 1,
    /// To a mixer that the host renders at any speed. The same calls give the same samples.
    Offline = 2,
}

/// The resampler.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyQuality {
    /// A windowed sinc.
    Sinc = 0,
    /// Between two frames.
    Linear = 1,
    /// Among four frames.
    Cubic = 2,
    /// A longer sinc.
    Best = 3,
}

/// Settings for an engine, or for either half, which ignores the other's.
#[repr(C)]
pub struct FoleyConfig {
    /// The struct's size.
    pub size: usize,
    /// The id of the device to play on. The default is to follow the system's.
    pub device: *const c_char,
    /// Seeds the choice of variants, volumes and pitches.
    pub seed: u64,
    /// Where sound goes.
    pub output: MaybeUninit<FoleyOutput>,
    /// The resampler.
    pub quality: MaybeUninit<FoleyQuality>,
    /// The mixer's rate. The default is the device's, or else 48,000.
    pub rate_hz: u32,
    /// The mixer's channels: 1, 2, 4, 6 or 8. The default is the device's, or else 2.
    pub channels: u32,
    /// How many voices are mixed, up to 16,384. The default is 64.
    pub real_voices: u32,
    /// How many sources in earshot are ranked. The default is 1,024.
    pub virtual_voices: u32,
    /// The size of buffer to ask the device for. The default is 1,024.
    pub buffer_frames: u32,
    /// How many threads may be busy at once, up to 256, counting the caller's. The default is the
    /// number of cores for an engine, and 1 for animation alone.
    pub threads: u32,
    /// Leaves out the limiter that keeps the output below full scale.
    pub no_limiter: FoleyBool,
    /// Starts no thread but a device's, so that all other work is done inside the host's calls.
    pub is_inline: FoleyBool,
    /// The way to a listener's right, in the host's axes.
    pub right: MaybeUninit<FoleyAxis>,
    /// The way up.
    pub up: MaybeUninit<FoleyAxis>,
    /// The way that a listener faces. A glTF character faces the other way.
    pub forward: MaybeUninit<FoleyAxis>,
    /// How many of the host's units make a metre. The default is 1.
    pub units_per_metre: f32,
    /// Shares the frame's work with the host's job system, in place of threads of foley's own.
    /// They are shared, and are not used with `is_inline`.
    pub workers: *const FoleyWorkers,
}

struct Settings {
    output: FoleyOutput,
    audio: AudioConfig,
    threads: Option<usize>,
    workers: Option<Workers>,
    is_inline: bool,
    space: Space,
}

unsafe fn settings(version: u32, config: *const FoleyConfig) -> Outcome<Settings> {
    if !(1..=FOLEY_VERSION).contains(&version) {
        return Err(failure!(
            Version,
            "the header is version {version}, and the library {FOLEY_VERSION}"
        ));
    }
    let it = options(config)?;
    if it.threads > 256 {
        return Err(failure!(BadValue, "{} threads are more than 256", it.threads));
    }
    let count = |count: u32| nonzero(count as usize);
    let format = nonzero((it.rate_hz, it.channels)).map(|(rate_hz, channels)| {
        Format::new(nonzero(rate_hz).unwrap_or(48_000), count(channels).unwrap_or(2))
    });
    let audio = AudioConfig::default()
        .quality(choose!(it.quality, FoleyQuality => Quality: Sinc Linear Cubic Best)?)
        .seed(it.seed)
        .limiter(it.no_limiter == 0)
        .loader_threads(it.is_inline == 0)
        .maybe(format.transpose()?, AudioConfig::format)
        .maybe(count(it.real_voices), AudioConfig::real_voices)
        .maybe(count(it.virtual_voices), AudioConfig::virtual_voices)
        .maybe(nonzero(it.buffer_frames), AudioConfig::buffer_frames)
        .maybe(optional_text(it.device)?, AudioConfig::device);
    Ok(Settings {
        output: choose!(it.output, FoleyOutput => FoleyOutput: Device Detached Offline)?,
        audio,
        threads: count(it.threads),
        workers: it.workers.as_ref().map(|it| it.0.clone()),
        is_inline: it.is_inline != 0,
        space: Space::new([it.right, it.up, it.forward], it.units_per_metre)?,
    })
}

type WithMixer<C, T> = fn(C) -> foley::Result<(T, Mixer)>;

/// Makes an owner in one of three ways, and hands over its mixer if it has one to give.
fn with_output<C, T>(
    (output, config): (FoleyOutput, C),
    out_mixer: Option<&mut MaybeUninit<*mut FoleyMixer>>,
    on_device: fn(C) -> foley::Result<T>,
    [detached, offline]: [WithMixer<C, T>; 2],
) -> Outcome<Box<T>> {
    if output == FoleyOutput::Device {
        let made = on_device(config)?;
        out_mixer.map(|out| out.write(std::ptr::null_mut()));
        return Ok(Box::new(made));
    }
    let out_mixer = need(out_mixer)?;
    let (made, mixer) = if output == FoleyOutput::Offline { offline } else { detached }(config)?;
    give(Some(out_mixer), || Ok(FoleyMixer::new(mixer)))?;
    Ok(Box::new(made))
}

/// The version of the library, which runs programs built against any header up to that one.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn foley_version() -> u32 {
    FOLEY_VERSION
}

/// Makes an engine. Pass `FOLEY_VERSION`. `config` may be NULL, and so may `out_mixer` when sound
/// goes to a device, which gives no mixer.
///
/// Thread: any.
/// Ownership: the caller destroys the engine and the mixer, in either order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_create(
    version: u32,
    config: *const FoleyConfig,
    out: Option<&mut MaybeUninit<*mut FoleyEngine>>,
    out_mixer: Option<&mut MaybeUninit<*mut FoleyMixer>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let Settings { output, audio, threads, workers, is_inline, space } =
                settings(version, config)?;
            let config = EngineConfig::default().audio(audio).inline(is_inline);
            let config =
                config.maybe(threads, EngineConfig::threads).maybe(workers, EngineConfig::workers);
            let ways = [Engine::detached, Engine::offline];
            let engine = with_output((output, config), out_mixer, Engine::new, ways)?;
            let owner = Owner::new(Whole::Engine(engine), space, is_inline);
            let (audio, animation) = (FoleyAudio(owner.clone()), FoleyAnimation(owner.clone()));
            Ok(FoleyEngine { owner, audio, animation })
        })
    })
}

/// Destroys an engine and its halves. NULL is no error.
///
/// Ownership: takes the engine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_destroy(engine: *mut FoleyEngine) -> FoleyResult {
    call(|| {
        engine.as_ref().map_or(Ok(()), |it| it.owner.gate.close())?;
        destroy(engine)
    })
}

/// An engine's audio half.
///
/// Thread: any.
/// Ownership: the half is the engine's, and lasts as long.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_audio(
    engine: Option<&FoleyEngine>,
    out: Option<&mut MaybeUninit<*mut FoleyAudio>>,
) -> FoleyResult {
    call(|| answer(out, || Ok((&raw const need(engine)?.audio).cast_mut())))
}

/// An engine's animation half.
///
/// Thread: any.
/// Ownership: the half is the engine's, and lasts as long.
#[unsafe(no_mangle)]
pub extern "C" fn foley_engine_animation(
    engine: Option<&FoleyEngine>,
    out: Option<&mut MaybeUninit<*mut FoleyAnimation>>,
) -> FoleyResult {
    call(|| answer(out, || Ok((&raw const need(engine)?.animation).cast_mut())))
}

/// Makes the audio half alone, as `foley_engine_create` makes an engine.
///
/// Thread: any.
/// Ownership: the caller destroys the audio and the mixer, in either order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_create(
    version: u32,
    config: *const FoleyConfig,
    out: Option<&mut MaybeUninit<*mut FoleyAudio>>,
    out_mixer: Option<&mut MaybeUninit<*mut FoleyMixer>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let Settings { output, audio, is_inline, space, .. } = settings(version, config)?;
            let ways = [Audio::detached, Audio::offline];
            let audio = with_output((output, audio), out_mixer, Audio::new, ways)?;
            Ok(FoleyAudio(Owner::new(Whole::Audio(audio), space, is_inline)))
        })
    })
}

fn close_half(owner: &Owner) -> Outcome {
    match owner.is_engine {
        true => Err(failure!(InvalidArgument, "half of an engine ends with the engine")),
        false => owner.gate.close(),
    }
}

/// Destroys audio that was made alone. NULL is no error.
///
/// Ownership: takes the audio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_destroy(audio: *mut FoleyAudio) -> FoleyResult {
    call(|| {
        audio.as_ref().map_or(Ok(()), |it| close_half(&it.0))?;
        destroy(audio)
    })
}

/// Makes the animation half alone. Pass `FOLEY_VERSION`. `config` may be NULL.
///
/// Thread: any.
/// Ownership: the caller destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_create(
    version: u32,
    config: *const FoleyConfig,
    out: Option<&mut MaybeUninit<*mut FoleyAnimation>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let Settings { threads, workers, is_inline, space, .. } = settings(version, config)?;
            let workers = match is_inline {
                true => Workers::default(),
                false => workers.unwrap_or_else(|| Workers::new(threads.unwrap_or(1))),
            };
            let animation = Box::new(Animation::with_workers(workers));
            Ok(FoleyAnimation(Owner::new(Whole::Animation(animation), space, is_inline)))
        })
    })
}

/// Destroys animation that was made alone. NULL is no error.
///
/// Ownership: takes the animation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_destroy(animation: *mut FoleyAnimation) -> FoleyResult {
    call(|| {
        animation.as_ref().map_or(Ok(()), |it| close_half(&it.0))?;
        destroy(animation)
    })
}
