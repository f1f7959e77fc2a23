//! What the audio half is doing, and what it costs.

use std::sync::atomic::Ordering::Relaxed;

use super::Audio;
use crate::Seconds;

/// Counts and times. Totals run from the start, so subtract two readings to get a rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AudioStats {
    /// Sources that have not ended.
    pub sources: usize,
    /// Sources that were ranked in the last update, the real ones included.
    pub virtual_voices: usize,
    /// Sources that are being mixed. Those fading out or yet to start are not counted.
    pub real_voices: usize,
    /// How long the last `present` took on the game's thread.
    pub update_time: Seconds,
    /// How much sound the mixer has made.
    pub rendered: Seconds,
    /// How long the mixer took to make it. Over `rendered`, that is its load.
    pub mixer_time: Seconds,
    /// The longest single render.
    pub worst_render_time: Seconds,
    /// How long decoders have worked for compressed and streamed voices.
    pub decode_time: Seconds,
    /// How long batches of rooms and rays have taken. Without threads that is part of the updates.
    pub acoustics_time: Seconds,
    /// Times that a source has been traced through rooms and geometry.
    pub traced_sources: u64,
    /// Rooms whose reverbs are sounding.
    pub room_reverbs: usize,
    /// Compressed and streamed voices that are being decoded.
    pub open_streams: usize,
    /// Times that a stream fell behind and was faded out.
    pub stream_stalls: u64,
    /// Times that the device ran out of sound, as far as it shows.
    pub underruns: u64,
    /// Errors that devices have raised.
    pub device_errors: u64,
    /// Scheduled sources that missed their sample.
    pub late_starts: u64,
    /// Blocks that were silenced because an effect panicked or made a NaN.
    pub effect_faults: u64,
    /// Updates that were held back because the mixer had not taken the last ones.
    pub deferred_updates: u64,
    /// Events that the game left undrained until they were dropped.
    pub dropped_events: u64,
}

impl Audio {
    /// What the audio half is doing, and what it costs.
    pub fn stats(&self) -> AudioStats {
        let (gauges, loaders) = (&self.gauges, self.sources.loaders.stats());
        let seconds = |nanos: u64| Seconds::from(nanos as f64 * 1e-9);
        let (underruns, device_errors) =
            self.output.as_ref().map(|output| output.faults()).unwrap_or_default();
        let rooms = self.sources.propagation.as_ref();
        AudioStats {
            acoustics_time: rooms.map_or(Seconds::ZERO, |it| it.time),
            traced_sources: rooms.map_or(0, |it| it.traced),
            room_reverbs: rooms.map_or(0, |it| it.running_reverbs(gauges.now())),
            sources: self.sources.len(),
            virtual_voices: self.sources.virtual_voices(),
            real_voices: self.sources.real_voices(),
            update_time: self.update_time,
            rendered: self.format.time_at(gauges.delivered.load(Relaxed)).elapsed(),
            mixer_time: seconds(gauges.busy_nanos.load(Relaxed)),
            worst_render_time: seconds(gauges.worst_render_nanos.load(Relaxed)),
            decode_time: loaders.decode_time,
            open_streams: loaders.open_streams,
            stream_stalls: gauges.stream_stalls.load(Relaxed),
            underruns,
            device_errors,
            late_starts: self.sources.late_starts + gauges.late_starts.load(Relaxed),
            effect_faults: gauges.effect_faults.load(Relaxed),
            deferred_updates: self.deferred_updates,
            dropped_events: self.sources.events.dropped,
        }
    }
}
