//! What each part is doing, and what it costs.

use crate::prelude::*;

/// What an engine's last frame cost on the game's thread, in seconds.
#[repr(C)]
pub struct FoleyEngineStats {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// The whole frame.
    pub frame_time: f64,
    /// The part spent on nodes, and on what is attached to them.
    pub transform_time: f64,
    /// The part spent on scheduling the sounds of markers.
    pub marker_time: f64,
    /// Nodes in the hierarchy.
    pub nodes: u64,
    /// Loads that have not been collected.
    pub jobs: u64,
    /// Events that were left undrained until they were dropped.
    pub dropped_events: u64,
}

/// Reads the engine's statistics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_engine_stats(
    engine: Option<&FoleyEngine>,
    stats: *mut FoleyEngineStats,
) -> FoleyResult {
    with_engine(engine, |it, _| {
        let it = it.stats();
        fill(stats, |size| {
            Ok(FoleyEngineStats {
                size,
                frame_time: it.frame_time.as_f64(),
                transform_time: it.transform_time.as_f64(),
                marker_time: it.marker_time.as_f64(),
                nodes: it.nodes as u64,
                jobs: it.jobs as u64,
                dropped_events: it.dropped_events,
            })
        })
    })
}

/// Counts, and times in seconds. Totals run from the start, so subtract two readings for a rate.
#[repr(C)]
pub struct FoleyAudioStats {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// Sources that have not ended.
    pub sources: u64,
    /// Sources that were ranked in the last update, the real ones included.
    pub virtual_voices: u64,
    /// Sources that are being mixed.
    pub real_voices: u64,
    /// How long the last present took on the game's thread.
    pub update_time: f64,
    /// How much sound the mixer has made.
    pub rendered: f64,
    /// How long the mixer took to make it.
    pub mixer_time: f64,
    /// The longest single render.
    pub worst_render_time: f64,
    /// How long decoders have worked.
    pub decode_time: f64,
    /// How long rooms and rays have taken.
    pub acoustics_time: f64,
    /// Times that a source has been traced through rooms and geometry.
    pub traced_sources: u64,
    /// Rooms whose reverbs are sounding.
    pub room_reverbs: u64,
    /// Compressed and streamed voices that are being decoded.
    pub open_streams: u64,
    /// Times that a stream fell behind.
    pub stream_stalls: u64,
    /// Times that the device ran out of sound, as far as it shows.
    pub underruns: u64,
    /// Errors that devices have raised.
    pub device_errors: u64,
    /// Scheduled sources that missed their sample.
    pub late_starts: u64,
    /// Blocks that were silenced because an effect made a NaN.
    pub effect_faults: u64,
    /// Updates that were held back because the mixer had not taken the last ones.
    pub deferred_updates: u64,
    /// Events that were left undrained until they were dropped.
    pub dropped_events: u64,
}

/// Reads the audio's statistics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_audio_stats(
    audio: Option<&FoleyAudio>,
    stats: *mut FoleyAudioStats,
) -> FoleyResult {
    with_audio(audio, |it, _| {
        let it = it.stats();
        fill(stats, |size| {
            Ok(FoleyAudioStats {
                size,
                sources: it.sources as u64,
                virtual_voices: it.virtual_voices as u64,
                real_voices: it.real_voices as u64,
                update_time: it.update_time.as_f64(),
                rendered: it.rendered.as_f64(),
                mixer_time: it.mixer_time.as_f64(),
                worst_render_time: it.worst_render_time.as_f64(),
                decode_time: it.decode_time.as_f64(),
                acoustics_time: it.acoustics_time.as_f64(),
                traced_sources: it.traced_sources,
                room_reverbs: it.room_reverbs as u64,
                open_streams: it.open_streams as u64,
                stream_stalls: it.stream_stalls,
                underruns: it.underruns,
                device_errors: it.device_errors,
                late_starts: it.late_starts,
                effect_faults: it.effect_faults,
                deferred_updates: it.deferred_updates,
                dropped_events: it.dropped_events,
            })
        })
    })
}

/// The last frame of the characters, with times in seconds.
#[repr(C)]
pub struct FoleyAnimationStats {
    /// The struct's size, which the caller sets.
    pub size: usize,
    /// How many there are.
    pub characters: u64,
    /// Those at full detail.
    pub full: u64,
    /// Those that are seen at less.
    pub reduced: u64,
    /// Those that are only heard.
    pub heard: u64,
    /// Those that only keep time.
    pub time_only: u64,
    /// Those that were posed.
    pub evaluated: u64,
    /// Those that the budget put off.
    pub deferred: u64,
    /// How long stepping took.
    pub step_time: f64,
    /// How long posing took.
    pub present_time: f64,
    /// Events that were left undrained until they were dropped.
    pub dropped_events: u64,
}

/// Reads the animation's statistics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_animation_stats(
    animation: Option<&FoleyAnimation>,
    stats: *mut FoleyAnimationStats,
) -> FoleyResult {
    with_animation(animation, |it, _| {
        let it = it.stats();
        fill(stats, |size| {
            Ok(FoleyAnimationStats {
                size,
                characters: it.characters as u64,
                full: it.full as u64,
                reduced: it.reduced as u64,
                heard: it.heard as u64,
                time_only: it.time_only as u64,
                evaluated: it.evaluated as u64,
                deferred: it.deferred as u64,
                step_time: it.step_time.as_f64(),
                present_time: it.present_time.as_f64(),
                dropped_events: it.dropped_events,
            })
        })
    })
}
