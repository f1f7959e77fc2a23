//! What a device's callback owns and does.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::convert::Converter;
use super::loan::Loan;
use crate::audio::Mixer;
use crate::{AudioTime, Seconds};

/// A host that reports more is wrong.
pub(super) const MAX_LATENCY: Duration = Duration::from_secs(2);

pub(super) struct Feeder {
    loan: Arc<Loan>,
    rate_hz: u32,
    channels: usize,
    converter: Option<Converter>,
    /// Fades in a stream that joins sound under way, and fades out one that is closing.
    gain: f32,
    /// The mixer's time after the latest callback.
    left_at: AudioTime,
}

impl Feeder {
    pub fn new(loan: Arc<Loan>, rate_hz: u32, channels: usize) -> Self {
        let converter = Converter::new(loan.format, rate_hz, channels);
        Self { loan, rate_hz, channels, converter, gain: 1.0, left_at: AudioTime::ZERO }
    }

    /// Fills a device's buffer, whose first frame will be heard after `latency`.
    pub fn fill(&mut self, samples: &mut [f32], latency: Duration) {
        let length = |frames: usize| Seconds::from_frames(frames as i64, self.rate_hz);
        let latency = latency.min(MAX_LATENCY);
        let duration = Duration::from_secs_f64(length(samples.len() / self.channels).as_f64());
        // Hosts that report no latency still have a second buffer in hand.
        let buffered = latency.max(duration) + duration;
        self.loan.buffered_millis.store(buffered.as_millis() as u64, Relaxed);
        self.loan.callbacks.fetch_add(1, Relaxed);

        let target = f32::from(!self.loan.closing.load(Relaxed));
        let mut place = self.loan.mixer();
        let mixer = place.as_mut().and_then(|place| place.as_deref_mut());
        let Some(mixer) = mixer.filter(|_| target > 0.0 || self.gain > 0.0) else {
            return samples.fill(0.0);
        };
        if mixer.time() != self.left_at {
            self.gain = 0.0;
        }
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
        self.left_at = mixer.time();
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
