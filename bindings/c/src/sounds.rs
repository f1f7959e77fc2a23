//! Loading and making sounds.

use foley::audio::{Ambisonics, Feed, LoadMode, Sound, SoundOptions};
use foley::tasks::Jobs;

use crate::files::FoleyFiles;
use crate::log::warn;
use crate::prelude::*;

/// A sound, which any number of sources and engines can play.
pub struct FoleySound {
    pub(crate) sound: Sound,
    feed: Option<Feed>,
}

/// How a sound is held.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyLoadMode {
    /// Decoded on load: the cheapest to play.
    Decoded = 0,
    /// Transcoded on load to 4.5 bits a sample.
    Adpcm = 1,
    /// The file's bytes stay in memory, and are decoded ahead of each voice.
    Compressed = 2,
    /// Read from its file as it plays.
    Stream = 3,
}

/// How to load a sound.
#[repr(C)]
pub struct FoleySoundOptions {
    /// The struct's size.
    pub size: usize,
    /// Where to read from. The default is the disk.
    pub files: *const FoleyFiles,
    /// The most memory that the sound may hold. The default is 1 GiB.
    pub max_bytes: u64,
    /// The loudness to play at, -70 to 0 LUFS. The default is to leave it as it is.
    pub target_loudness: FoleyOptionalFloat,
    /// How it is held.
    pub mode: MaybeUninit<FoleyLoadMode>,
    /// Says that its four channels are first-order ambisonics, in AmbiX's order.
    pub is_ambisonic: FoleyBool,
}

/// What a sound is. All but `is_loading` is zero until it has loaded.
#[repr(C)]
pub struct FoleySoundInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// Its length in seconds.
    pub duration: f64,
    /// Its length in frames.
    pub frames: u64,
    /// The memory that it holds.
    pub memory_bytes: u64,
    /// For a feed, how many frames wait to be played.
    pub queued_frames: u64,
    /// Its sample rate.
    pub rate_hz: u32,
    /// How many channels it has.
    pub channels: u32,
    /// Its largest sample.
    pub peak: f32,
    /// Whether it is still loading in the background.
    pub is_loading: FoleyBool,
}

fn settings(it: &FoleySoundOptions) -> Outcome<SoundOptions> {
    Ok(Sound::options()
        .mode(choose!(it.mode, FoleyLoadMode => LoadMode: Decoded Adpcm Compressed Stream)?)
        .maybe(nonzero(it.max_bytes), SoundOptions::max_bytes)
        .maybe(it.target_loudness.get(), SoundOptions::target_loudness)
        .flag(it.is_ambisonic, |options| options.ambisonics(Ambisonics::AmbiX)))
}

fn owned(sound: foley::Result<Sound>) -> Outcome<FoleySound> {
    let sound = sound?;
    warn(sound.warnings().iter().map(|warning| format!("{}: {warning}", sound.name())));
    Ok(FoleySound { sound, feed: None })
}

unsafe fn load(
    path: *const c_char,
    given: *const FoleySoundOptions,
    jobs: Option<&Jobs>,
) -> Outcome<FoleySound> {
    let (path, given) = (text(path)?, options(given)?);
    let settings = settings(&given)?.maybe(jobs, SoundOptions::background);
    owned(match given.files.as_ref() {
        None => settings.load(path),
        Some(files) => {
            let file = files.host.open(path).map_err(|it| foley::Error::from(it).in_file(path))?;
            settings.name(path).from_reader(file)
        }
    })
}

/// Loads a sound file, whose format is told by its content. `options` may be NULL.
///
/// Thread: any. It blocks, so it suits a job of the host's.
/// Ownership: the caller destroys the sound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_sound_load(
    path: *const c_char,
    options: *const FoleySoundOptions,
    out: Option<&mut MaybeUninit<*mut FoleySound>>,
) -> FoleyResult {
    call(|| give(out, || load(path, options, None)))
}

/// Starts to load a sound in the background. It can be played at once, and `foley_sound_info` tells
/// how the load went, after an update. `options` may be NULL.
///
/// Ownership: the caller destroys the sound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_load_sound(
    audio: Option<&FoleyAudio>,
    path: *const c_char,
    options: *const FoleySoundOptions,
    out: Option<&mut MaybeUninit<*mut FoleySound>>,
) -> FoleyResult {
    with_audio(audio, |_, cx| give(out, || load(path, options, Some(cx.jobs))))
}

/// Loads a sound file that is in memory. `options` may be NULL.
///
/// Thread: any.
/// Ownership: the bytes are copied. The caller destroys the sound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_sound_from_bytes(
    bytes: *const u8,
    count: usize,
    options: *const FoleySoundOptions,
    out: Option<&mut MaybeUninit<*mut FoleySound>>,
) -> FoleyResult {
    let settings = || settings(&crate::arguments::options(options)?);
    call(|| give(out, || owned(settings()?.from_bytes(slice(bytes, count)?))))
}

/// Makes a sound from `count` samples of 1 to 8 interleaved channels. Full scale is 1.
///
/// Thread: any.
/// Ownership: the samples are copied. The caller destroys the sound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_sound_from_samples(
    rate_hz: u32,
    channels: u32,
    samples: *const f32,
    count: usize,
    out: Option<&mut MaybeUninit<*mut FoleySound>>,
) -> FoleyResult {
    let make = || owned(Sound::from_samples(rate_hz, channels as usize, slice(samples, count)?));
    call(|| give(out, make))
}

/// Makes a feed: an endless sound whose samples are pushed as they come, as for voice chat or video.
///
/// Thread: any.
/// Ownership: the caller destroys the sound.
#[unsafe(no_mangle)]
pub extern "C" fn foley_sound_create_feed(
    rate_hz: u32,
    channels: u32,
    out: Option<&mut MaybeUninit<*mut FoleySound>>,
) -> FoleyResult {
    call(|| {
        give(out, || {
            let feed = Feed::new(rate_hz, channels as usize)?;
            Ok(FoleySound { sound: feed.sound().clone(), feed: Some(feed) })
        })
    })
}

/// Queues interleaved samples on a feed. It never waits for the mixer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_sound_push(
    sound: Option<&FoleySound>,
    samples: *const f32,
    count: usize,
) -> FoleyResult {
    call(|| {
        let feed = need(sound)?.feed.as_ref();
        let feed = feed.ok_or_else(|| failure!(InvalidArgument, "the sound is not a feed"))?;
        slice(samples, count).map(|samples| feed.push(samples))
    })
}

/// Describes a sound, or gives the error that loading it in the background met.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_sound_info(
    sound: Option<&FoleySound>,
    info: *mut FoleySoundInfo,
) -> FoleyResult {
    call(|| {
        let FoleySound { sound, feed } = need(sound)?;
        sound.error().map_or(Ok(()), Err)?;
        fill(info, |size| {
            Ok(FoleySoundInfo {
                size,
                duration: sound.duration().as_f64(),
                frames: sound.frames(),
                memory_bytes: sound.memory_bytes() as u64,
                queued_frames: feed.as_ref().map_or(0, Feed::queued_frames) as u64,
                rate_hz: sound.rate_hz(),
                channels: sound.channels() as u32,
                peak: sound.peak(),
                is_loading: sound.is_loading().into(),
            })
        })
    })
}

/// Lets go of a sound. Sources that are playing it go on. NULL is no error.
///
/// Thread: any, once no other call is using it.
/// Ownership: takes the sound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_sound_destroy(sound: *mut FoleySound) -> FoleyResult {
    call(|| destroy(sound))
}
