//! Playing, stopping, changing and moving sources.

use foley::AudioTime;
use foley::audio::SourceState;

use crate::cue::{FoleyCone, FoleyCue, FoleyFalloff};
use crate::prelude::*;

/// Whether a source is heard and, if it is not, the first reason why. Later versions may add more.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleySourceState {
    /// It has a real voice.
    Real = 0,
    /// The real voices are all more important.
    Virtual = 1,
    /// A bus that it plays through is at its voice limit.
    OverBusLimit = 2,
    /// It is a loop in earshot, and all the virtual voices are more important.
    OverVirtualCap = 3,
    /// It has a voice, and its stream is being fetched.
    Buffering = 4,
    /// It was played or resumed since the last update.
    Starting = 5,
    /// Its sound is still loading.
    Loading = 6,
    /// Its start has not come.
    Scheduled = 7,
    /// It is paused.
    Paused = 8,
    /// A bus that it plays through is paused.
    BusPaused = 9,
    /// It is muted.
    Muted = 10,
    /// Its bus is muted or turned right down, or another is soloed.
    BusSilent = 11,
    /// It is placed, and there is no listener.
    NoListener = 12,
    /// It is past the far end of its falloff.
    OutOfEarshot = 13,
    /// Its gains leave it below -100 dB.
    TooQuiet = 14,
    /// More important sources fill one of its limits.
    OverLimit = 15,
    /// Rooms or geometry leave it below -100 dB.
    Hidden = 16,
}

fn state_of(state: SourceState) -> FoleySourceState {
    match state {
        SourceState::Real => FoleySourceState::Real,
        SourceState::OverBusLimit => FoleySourceState::OverBusLimit,
        SourceState::OverVirtualCap => FoleySourceState::OverVirtualCap,
        SourceState::Buffering => FoleySourceState::Buffering,
        SourceState::Starting => FoleySourceState::Starting,
        SourceState::Loading => FoleySourceState::Loading,
        SourceState::Scheduled => FoleySourceState::Scheduled,
        SourceState::Paused => FoleySourceState::Paused,
        SourceState::BusPaused => FoleySourceState::BusPaused,
        SourceState::Muted => FoleySourceState::Muted,
        SourceState::BusSilent => FoleySourceState::BusSilent,
        SourceState::NoListener => FoleySourceState::NoListener,
        SourceState::OutOfEarshot => FoleySourceState::OutOfEarshot,
        SourceState::TooQuiet => FoleySourceState::TooQuiet,
        SourceState::OverLimit => FoleySourceState::OverLimit,
        SourceState::Hidden => FoleySourceState::Hidden,
        _ => FoleySourceState::Virtual,
    }
}

/// A source as it stands. Its settings are what they were last set or sent fading to.
#[repr(C)]
pub struct FoleySourceInfo {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// Its cue's tag.
    pub tag: u64,
    /// How far into its sound it is, at the time that is being heard.
    pub playhead: f64,
    /// The audio time at which it will end, or infinity while that is not known.
    pub end_time: f64,
    /// Where it is, if it is placed.
    pub position: FoleyOptionalVec3,
    /// Whether it is heard.
    pub state: FoleySourceState,
    /// Its level now, times its volume. It is known for virtual voices too.
    pub loudness: f32,
    /// Its gain.
    pub volume: f32,
    /// Its playback speed.
    pub pitch: f32,
    /// Its balance.
    pub pan: f32,
    /// How wide it is.
    pub spread: f32,
    /// How large it is, in metres.
    pub radius: f32,
    /// How much the game says stands in its way.
    pub occlusion: f32,
    /// Its low-pass filter, in hertz.
    pub low_pass: f32,
    /// Its high-pass filter, in hertz.
    pub high_pass: f32,
    /// Its priority.
    pub priority: u32,
    /// Whether it loops until it is stopped.
    pub is_looping: FoleyBool,
    /// Whether it is itself paused.
    pub is_paused: FoleyBool,
    /// Whether it is itself muted.
    pub is_muted: FoleyBool,
}

/// Plays a cue from the next update on. The source ends by itself, so `out` may be NULL.
///
/// Ownership: the source shares its sound, which the caller may destroy at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_play(
    audio: Option<&FoleyAudio>,
    cue: *const FoleyCue,
    out: Option<&mut MaybeUninit<FoleySourceId>>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        let (cue, before) = (options(cue)?, *it.rejections());
        let source = it.play(cue.get(cx.space)?);
        cue.played((it, &before), source, out)
    })
}

/// Ends a source now, with a fade of 6 ms.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_stop(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
) -> FoleyResult {
    set_audio(audio, |it| it.stop(source.get()))
}

/// Lets a source come to its own end. An event leaves its loops and plays its tail.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_release(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
) -> FoleyResult {
    set_audio(audio, |it| it.release(source.get()))
}

/// Fades a source to silence, then ends it.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_fade_out(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    seconds: f64,
    easing: MaybeUninit<FoleyEasing>,
) -> FoleyResult {
    with_audio(audio, |it, _| fade(seconds, easing).map(|fade| it.fade_out(source.get(), fade)))
}

/// Ends a source at an audio time.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_stop_at(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    time: f64,
) -> FoleyResult {
    set_audio(audio, |it| it.stop_at(source.get(), AudioTime::at(time)))
}

/// Moves the start of a scheduled source to another audio time, unless it has begun.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_reschedule(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    time: f64,
) -> FoleyResult {
    set_audio(audio, |it| it.reschedule(source.get(), AudioTime::at(time)))
}

/// Moves to a time from the start of the sound. An event cannot be sought.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_seek(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    seconds: f64,
) -> FoleyResult {
    set_audio(audio, |it| it.seek(source.get(), seconds))
}

/// Holds a source where it is, or lets it go on.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_paused(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    paused: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_paused(source.get(), paused != 0))
}

/// Silences a source, which keeps time.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_muted(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    muted: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_muted(source.get(), muted != 0))
}

/// Makes a source loop until stopped, or finish this pass and play on to the end.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_looping(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    looping: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_looping(source.get(), looping != 0))
}

/// Turns a source round where it stands.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_reversed(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    reversed: FoleyBool,
) -> FoleyResult {
    set_audio(audio, |it| it.set_reversed(source.get(), reversed != 0))
}

/// Sets the frames of its sound that a source loops, from `start` up to `end`.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_loop_region(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    start: u64,
    end: u64,
) -> FoleyResult {
    set_audio(audio, |it| it.set_loop_region(source.get(), start..end))
}

/// Sets a source's gain, 0 to 1,000, without a click.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_volume(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    gain: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_volume(source.get(), gain))
}

/// Fades a source's gain.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_fade_volume(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    gain: f32,
    seconds: f64,
    easing: MaybeUninit<FoleyEasing>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        fade(seconds, easing).map(|fade| it.fade_volume(source.get(), gain, fade))
    })
}

/// Sets a source's playback speed, 1/1,024 to 1,024.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_pitch(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    ratio: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_pitch(source.get(), ratio))
}

/// Glides a source's playback speed.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_fade_pitch(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    ratio: f32,
    seconds: f64,
    easing: MaybeUninit<FoleyEasing>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        fade(seconds, easing).map(|fade| it.fade_pitch(source.get(), ratio, fade))
    })
}

/// Sets a source's priority, 0 to 255.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_priority(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    priority: u32,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        byte(priority, "a priority").map(|priority| it.set_priority(source.get(), priority))
    })
}

/// Sets the gain of one of a source's own sends, adding it if it is new. It can have four.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_source_send(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    bus: FoleyBusId,
    gain: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_source_send(source.get(), bus.get(), gain))
}

/// Sets the balance of a source with no position, -1 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_pan(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    pan: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_pan(source.get(), pan))
}

/// Sets how wide a placed source is, 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_spread(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    spread: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_spread(source.get(), spread))
}

/// Sets how large a placed source is, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_radius(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    metres: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_radius(source.get(), metres))
}

/// Sets how much stands in a source's way, 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_occlusion(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    amount: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_occlusion(source.get(), amount))
}

/// Sets a source's low-pass filter. At 20,000 it is off.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_low_pass(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    frequency_hz: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_low_pass(source.get(), frequency_hz))
}

/// Sets a source's high-pass filter. At 0 it is off.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_high_pass(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    frequency_hz: f32,
) -> FoleyResult {
    set_audio(audio, |it| it.set_high_pass(source.get(), frequency_hz))
}

/// Moves a source, and makes it a placed one if it was not.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_position(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    position: Option<&FoleyVec3>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        need(position).map(|to| it.set_position(source.get(), cx.space.point(*to)))
    })
}

/// Moves many sources.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_positions(
    audio: Option<&FoleyAudio>,
    sources: *const FoleySourceId,
    source_stride: usize,
    positions: *const FoleyVec3,
    position_stride: usize,
    count: usize,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        let (sources, space) = (items(sources, source_stride, count)?, *cx.space);
        let moves = sources.map(FoleySourceId::get).zip(items(positions, position_stride, count)?);
        match space.is_ours {
            true => it.set_positions(moves),
            false => it.set_positions(moves.map(|(source, to)| (source, space.point(to)))),
        }
        Ok(())
    })
}

/// Sets the gains of many sources.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_volumes(
    audio: Option<&FoleyAudio>,
    sources: *const FoleySourceId,
    source_stride: usize,
    gains: *const f32,
    gain_stride: usize,
    count: usize,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        let each = items(sources, source_stride, count)?.zip(items(gains, gain_stride, count)?);
        each.for_each(|(source, gain)| it.set_volume(source.get(), gain));
        Ok(())
    })
}

/// Sets the occlusion of many sources.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_set_occlusions(
    audio: Option<&FoleyAudio>,
    sources: *const FoleySourceId,
    source_stride: usize,
    amounts: *const f32,
    amount_stride: usize,
    count: usize,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        let each = items(sources, source_stride, count)?.zip(items(amounts, amount_stride, count)?);
        each.for_each(|(source, amount)| it.set_occlusion(source.get(), amount));
        Ok(())
    })
}

/// Says that a source's move in this frame is a jump, which must cause no Doppler shift.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_teleport(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
) -> FoleyResult {
    set_audio(audio, |it| it.teleport(source.get()))
}

/// Sets a source's velocity, in place of the one that would be found from its positions.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_velocity(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    velocity: Option<&FoleyVec3>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        need(velocity).map(|to| it.set_velocity(source.get(), cx.space.point(*to)))
    })
}

/// Sets the way that a source's cone points.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_facing(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    direction: Option<&FoleyVec3>,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        need(direction).map(|to| it.set_facing(source.get(), cx.space.direction(*to)))
    })
}

/// Sets a source's cone. NULL, or all zeros, takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_cone(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    cone: Option<&FoleyCone>,
) -> FoleyResult {
    set_audio(audio, |it| it.set_cone(source.get(), cone.and_then(|cone| cone.get())))
}

/// Sets how a source fades with distance.
#[unsafe(no_mangle)]
pub extern "C" fn foley_audio_set_falloff(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    falloff: Option<&FoleyFalloff>,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        need(falloff)?.get().map(|to| it.set_falloff(source.get(), to.unwrap_or_default()))
    })
}

/// Describes a source. Once it has ended, its id is stale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_source_info(
    audio: Option<&FoleyAudio>,
    source: FoleySourceId,
    info: *mut FoleySourceInfo,
) -> FoleyResult {
    with_audio(audio, |it, cx| {
        let source = source.get();
        fill(info, |size| {
            Ok(FoleySourceInfo {
                size,
                state: state_of(live(it.state(source))?),
                tag: it.tag(source).unwrap_or_default(),
                playhead: it.playhead(source).unwrap_or_default().as_f64(),
                end_time: it.end_time(source).map_or(f64::INFINITY, |at| at.elapsed().as_f64()),
                position: it.position(source).map(|at| cx.space.host_point(at)).into(),
                loudness: it.loudness(source).unwrap_or_default(),
                volume: it.volume(source).unwrap_or_default(),
                pitch: it.pitch(source).unwrap_or_default(),
                pan: it.pan(source).unwrap_or_default(),
                spread: it.spread(source).unwrap_or_default(),
                radius: it.radius(source).unwrap_or_default(),
                occlusion: it.occlusion(source).unwrap_or_default(),
                low_pass: it.low_pass(source).unwrap_or_default(),
                high_pass: it.high_pass(source).unwrap_or_default(),
                priority: it.priority(source).unwrap_or_default().into(),
                is_looping: it.is_looping(source).into(),
                is_paused: it.is_paused(source).into(),
                is_muted: it.is_muted(source).into(),
            })
        })
    })
}
