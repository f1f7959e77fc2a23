//! The real-time side: voices, buses and the limiter.
//!
//! Nothing that `Mixer::render` reaches may allocate, free, lock or block.

pub(crate) mod binaural;
pub(crate) mod format;
pub(crate) mod gains;
pub(crate) mod graph;
pub(crate) mod halls;
pub(crate) mod kernels;
mod limiter;
pub(crate) mod loudness;
pub(crate) mod orders;
pub(crate) mod playhead;
pub(crate) mod protocol;
pub(crate) mod rack;
pub(crate) mod ramp;
pub(crate) mod speakers;
mod stages;
pub(crate) mod tap;
mod upcoming;
mod voice;
pub(crate) mod voices;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use web_time::Instant;

use crate::simd::Level;
use crate::stats::{Stage, span};
use crate::{AudioTime, Seconds};
use format::{BLOCK, Channel, Format, Window};
use graph::{BusNode, Graph};
use kernels::{Quality, Resampler};
use limiter::Limiter;
use protocol::{Command, Gauges, Port, Report, Spent};
use voice::Voice;
use voices::{VoiceSlots, Workbench};

/// Turns the real voices into samples.
///
/// On a device, foley's own thread owns the mixer. With [`Audio::offline`] or
/// [`Audio::detached`] the game does, and calls [`render`](Self::render) from any one thread.
///
/// [`Audio::offline`]: super::Audio::offline
/// [`Audio::detached`]: super::Audio::detached
///
/// ```
/// use foley::audio::{Audio, AudioConfig};
///
/// let (audio, mut mixer) = Audio::detached(AudioConfig::default())?;
/// // Hand this to your own audio system. It fills interleaved frames.
/// let callback = move |samples: &mut [f32]| mixer.render(samples);
/// # Ok::<(), foley::Error>(())
/// ```
pub struct Mixer {
    format: Format,
    port: Port,
    gauges: Arc<Gauges>,
    voices: VoiceSlots,
    bench: Workbench,
    graph: Graph,
    limiter: Option<Limiter>,
    output: Box<[Channel]>,
    /// The next frame to mix. It leads the output by the limiter's look-ahead, so that a frame
    /// leaves the mixer under the number that it was scheduled for.
    frame: i64,
    delivered: i64,
    output_latency: Seconds,
    tap: Option<Box<tap::Tap>>,
}

/// What a mixer is made of.
pub(crate) struct MixerParts {
    pub format: Format,
    pub quality: Quality,
    pub limiter: bool,
    pub port: Port,
    pub gauges: Arc<Gauges>,
    pub voices: VoiceSlots,
    pub master: Box<BusNode>,
}

impl Mixer {
    pub(crate) fn new(parts: MixerParts) -> Self {
        let MixerParts { format, quality, limiter, port, gauges, voices, master } = parts;
        let resampler = Resampler::new(quality, format);
        Self {
            format,
            port,
            gauges,
            voices,
            bench: Workbench::new(Level::best(), resampler, format),
            graph: Graph::new(format, master),
            limiter: limiter.then(|| Limiter::new(format)),
            output: Channel::block(format),
            frame: 0,
            delivered: 0,
            output_latency: Seconds::ZERO,
            tap: None,
        }
    }

    /// The rate and channels of what [`render`](Self::render) writes.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The time of the next frame that [`render`](Self::render) will write.
    pub fn time(&self) -> AudioTime {
        self.format.time_at(self.delivered)
    }

    /// What [`set_output_latency`](Self::set_output_latency) last said.
    pub fn output_latency(&self) -> Seconds {
        self.output_latency
    }

    /// Says how long after a call of [`render`](Self::render) its first frame is heard, for
    /// [`Audio::heard_time`](super::Audio::heard_time). Values outside 0 to 10 s are clamped.
    pub fn set_output_latency(&mut self, latency: impl Into<Seconds>) {
        self.output_latency = latency.into().clamp(Seconds::ZERO, Seconds::from_millis(10_000));
    }

    /// Takes the game's latest changes, and overwrites `samples` with the next interleaved frames.
    /// Samples past the last whole frame are set to zero.
    ///
    /// Any length works, and how the output is cut into calls does not change it. This never
    /// allocates, frees, locks or blocks, except that an offline mixer waits for decoders.
    pub fn render(&mut self, samples: &mut [f32]) {
        let channels = self.format.channels();
        let (samples, partial) = samples.split_at_mut(samples.len() / channels * channels);
        partial.fill(0.0);
        if samples.is_empty() {
            return;
        }
        let (_span, called) = (span(Stage::Mix), Instant::now());
        let frames = (samples.len() / channels) as i64;
        let look_ahead = self.limiter.as_ref().map_or(0, Limiter::look_ahead) as i64;
        let end = self.delivered + frames + look_ahead;
        self.publish_clock(called, frames, end);
        self.take_commands();

        while self.frame < end {
            let output_frame = self.frame - look_ahead;
            let block_start = self.frame - output_frame.rem_euclid(BLOCK as i64);
            let block = block_start..block_start + BLOCK as i64;
            let window = Window {
                len: (block.end.min(end) - self.frame) as usize,
                block,
                start: self.frame,
            };
            self.mix(&window);
            // The first frames only fill the limiter's delay.
            if let Ok(offset) = usize::try_from(output_frame - self.delivered) {
                interleave(
                    &self.output,
                    &mut samples[offset * channels..][..window.len * channels],
                );
            }
        }
        self.delivered += frames;
        self.tap.iter_mut().for_each(|tap| tap.write(samples, channels, self.delivered));
        let reports = &mut self.port.reports;
        self.voices.retire(self.frame, reports.slots(), |slot, tape| {
            let _ = reports.push(Report::Ended(slot, tape));
        });

        let nanos = called.elapsed().as_nanos() as u64;
        self.gauges.busy_nanos.fetch_add(nanos, Relaxed);
        self.gauges.worst_render_nanos.fetch_max(nanos, Relaxed);
        self.gauges.stream_stalls.store(self.bench.stream_stalls, Relaxed);
    }

    fn publish_clock(&self, called: Instant, frames: i64, end: i64) {
        let gauges = &self.gauges;
        let epoch =
            Seconds::from(called - gauges.started) + self.output_latency - self.time().elapsed();
        gauges.epoch_nanos.store((epoch.as_f64() * 1e9) as i64, Relaxed);
        gauges.render_frames.store(frames, Relaxed);
        gauges.delivered.store(self.delivered + frames, Relaxed);
        gauges.next_frame.store(end, Relaxed);
    }

    fn mix(&mut self, window: &Window) {
        let level = self.bench.placing.level;
        self.voices.render(window, &mut self.bench, &mut self.graph);
        let halls = self.bench.placing.halls.as_mut();
        let faults = halls.map_or(0, |halls| halls.run(level, window, &mut self.graph))
            + self.graph.process(level, window, &mut self.output);
        if faults > 0 {
            self.gauges.effect_faults.fetch_add(faults, Relaxed);
        }
        if let Some(limiter) = &mut self.limiter {
            limiter.process(level, &mut self.output, window.len);
        }
        self.frame = window.end();
    }

    fn take_commands(&mut self) {
        // Each command gives at most one report, so no report is ever refused and dropped here.
        let count = self.port.commands.slots().min(self.port.reports.slots());
        for _ in 0..count {
            if let Some(report) =
                self.port.commands.pop().ok().and_then(|command| self.apply(command))
            {
                let _ = self.port.reports.push(report);
            }
        }
    }

    #[inline]
    fn apply(&mut self, command: Command) -> Option<Report> {
        let (now, declick_frames) = (self.frame, self.bench.declick_frames);
        let spent = match command {
            Command::Voice(slot, edit) => {
                let voice = self.voices.for_edit(slot, &edit, now)?;
                return Some(Report::Timing(
                    slot,
                    voice.edit(edit, now, declick_frames)?,
                    voice.timing,
                ));
            }
            Command::Start(slot, start) => {
                if start.scheduled && start.timing.playhead.anchor < now {
                    self.gauges.late_starts.fetch_add(1, Relaxed);
                }
                let (serial, delayed) = (start.serial, start.waits && start.timing.begin < now);
                let voice = Voice::new(start, now, declick_frames);
                let report = delayed.then_some(Report::Timing(slot, serial, voice.timing));
                self.voices.insert(slot, voice);
                return report;
            }
            Command::Aim(slot, aim, frames) => {
                self.voices.get_mut(slot, now)?.aim(
                    slot,
                    aim,
                    now,
                    frames,
                    &mut self.bench.placing.binaural,
                );
                return None;
            }
            Command::GrowEars(row, larger) => {
                Spent::Ears(self.bench.placing.binaural.grow(row, larger))
            }
            Command::Halls(halls) => {
                self.bench.placing.halls = Some(halls);
                return None;
            }
            Command::Hall(edit) => Spent::Hall(self.bench.placing.halls.as_mut()?.edit(edit, now)?),
            Command::Head(table) => Spent::Head(self.bench.placing.binaural.table.replace(table)?),
            Command::Grow(larger) => Spent::Slots(self.voices.grow(larger)),
            Command::SetBus(index, bus) => {
                Spent::Bus(std::mem::replace(&mut self.graph.buses[index], bus)?)
            }
            Command::Measure(index, gauge) => Spent::Loudness(match &mut self.graph.buses[index] {
                Some(bus) => std::mem::replace(&mut bus.loudness, gauge)?,
                None => gauge?,
            }),
            Command::Tap(tap) => {
                self.graph.times_effects = true;
                Spent::Tap(self.tap.replace(tap)?)
            }
            Command::Order(order) => Spent::Order(std::mem::replace(&mut self.graph.order, order)),
            Command::Bus(index, edit) => match (&mut self.graph.buses[index], edit) {
                (Some(bus), edit) => Spent::Effect(bus.edit(edit, now, declick_frames)?),
                (None, graph::BusEdit::AddEffect(_, rack)) => Spent::Effect(rack),
                (None, _) => return None,
            },
        };
        Some(Report::Spent(spent))
    }
}

fn interleave(channels: &[Channel], samples: &mut [f32]) {
    if let [left, right] = channels {
        for ((frame, &left), &right) in
            samples.as_chunks_mut().0.iter_mut().zip(&**left).zip(&**right)
        {
            *frame = [left, right];
        }
        return;
    }
    for (index, frame) in samples.chunks_exact_mut(channels.len()).enumerate() {
        for (sample, channel) in frame.iter_mut().zip(channels) {
            *sample = channel[index];
        }
    }
}

impl std::fmt::Debug for Mixer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mixer")
            .field("format", &self.format)
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}
