//! What a device's callback owns and does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crossbeam_channel::Sender;
use web_time::Instant;

use super::convert::Converter;
use crate::Seconds;
use crate::audio::Mixer;

/// What callbacks and the supervisor tell each other. Being counters, they cannot overflow with a
/// flood of errors.
#[derive(Debug, Default)]
pub(super) struct Vitals {
    pub callbacks: AtomicU64,
    /// How long the latest callback's sound lasts, its latency included.
    pub buffered_millis: AtomicU64,
    pub gaps: AtomicU64,
    pub reported_underruns: AtomicU64,
    pub errors: AtomicU64,
    /// The host has said that the stream is no more.
    pub dead: AtomicBool,
    /// The stream is about to be closed, and should fade out.
    pub closing: AtomicBool,
}

/// The mixer, on loan to a stream. A host drops the callback when a stream ends or fails to open,
/// and that sends the mixer home.
pub(super) struct Loan {
    pub mixer: Option<Box<Mixer>>,
    pub home: Sender<Box<Mixer>>,
    pub vitals: Arc<Vitals>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        let _ = self.mixer.take().map(|mixer| self.home.send(mixer));
    }
}

#[cfg_attr(not(any(feature = "device", test)), allow(dead_code))]
pub(super) struct Feeder {
    loan: Loan,
    rate_hz: u32,
    channels: usize,
    converter: Option<Converter>,
    /// Fades in a stream that joins sound under way, and fades out one that is closing.
    gain: f32,
    runs_dry_at: Option<Instant>,
}

#[cfg_attr(not(any(feature = "device", test)), allow(dead_code))]
impl Feeder {
    pub fn new(loan: Loan, rate_hz: u32, channels: usize) -> Self {
        let mixer = loan.mixer.as_deref();
        let converter = mixer.and_then(|mixer| Converter::new(mixer.format(), rate_hz, channels));
        let gain = f32::from(mixer.is_some_and(|mixer| mixer.time() == crate::AudioTime::ZERO));
        Self { loan, rate_hz, channels, converter, gain, runs_dry_at: None }
    }

    /// Fills a device's buffer, whose first frame will be heard after `latency`.
    pub fn fill(&mut self, samples: &mut [f32], latency: Duration) {
        let length = |frames: usize| Seconds::from_frames(frames as i64, self.rate_hz);
        let (vitals, now) = (&self.loan.vitals, Instant::now());
        let latency = latency.min(Duration::from_secs(2));
        let duration = Duration::from_secs_f64(length(samples.len() / self.channels).as_f64());
        // Hosts that report no latency still have a second buffer in hand.
        let buffered = latency.max(duration) + duration;
        if self.runs_dry_at.replace(now + buffered).is_some_and(|dry| now > dry) {
            vitals.gaps.fetch_add(1, Relaxed);
        }
        vitals.buffered_millis.store(buffered.as_millis() as u64, Relaxed);
        vitals.callbacks.fetch_add(1, Relaxed);

        let target = f32::from(!vitals.closing.load(Relaxed));
        let Some(mixer) =
            self.loan.mixer.as_deref_mut().filter(|_| target > 0.0 || self.gain > 0.0)
        else {
            return samples.fill(0.0);
        };
        let set_latency = |mixer: &mut Mixer, frames| {
            mixer.set_output_latency(Seconds::from(latency) + length(frames))
        };
        match &mut self.converter {
            Some(converter) => converter.render(mixer, samples, set_latency),
            None => {
                set_latency(mixer, 0);
                mixer.render(samples);
            }
        }
        if self.gain != target || target == 0.0 {
            let per_frame = 1.0 / (0.006 * self.rate_hz as f32);
            for frame in samples.chunks_mut(self.channels) {
                self.gain = target.clamp(self.gain - per_frame, self.gain + per_frame);
                frame.iter_mut().for_each(|sample| *sample *= self.gain);
            }
        }
        // Some drivers wrap what is past full scale.
        samples.iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
    }
}
