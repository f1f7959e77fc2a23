//! The two closures that a cpal stream is given.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cpal::{ErrorKind, FromSample, OutputCallbackInfo, SizedSample, StreamConfig};

use super::feeder::{Feeder, MAX_LATENCY};
use super::loan::Loan;
use super::pace::{Gaps, Trial};
use super::quirks::HostKind;
use super::system::System;

/// A callback may ask for any amount. Longer ones are filled in parts of this many frames.
const SCRATCH_FRAMES: usize = 4_096;

pub(super) fn on_data<T: SizedSample + FromSample<f32>>(
    system: impl System,
    kind: HostKind,
    config: StreamConfig,
    loan: Arc<Loan>,
) -> impl FnMut(&mut [T], &OutputCallbackInfo) + Send + 'static {
    let (rate_hz, channels) = (config.sample_rate, usize::from(config.channels));
    let length_of =
        move |samples: usize| Duration::from_secs((samples / channels) as u64) / rate_hz;
    let vitals = loan.vitals.clone();
    let mut feeder = Feeder::new(loan, rate_hz, channels);
    let mut scratch = vec![0.0; SCRATCH_FRAMES * channels];
    let mut gaps = if kind.tops_up_a_ring() { Gaps::ByRing(None) } else { Gaps::ByLatency(None) };
    let (mut trial, mut is_raised) = (None, false);
    move |samples, info| {
        let (now, length, stamps) = (system.now(), length_of(samples.len()), info.timestamp());
        let latency = stamps.playback.saturating_duration_since(stamps.callback).min(MAX_LATENCY);
        if length.is_zero() {
            return;
        }
        if gaps.is_late(now, length, latency) {
            vitals.gaps.fetch_add(1, Relaxed);
        }
        if !is_raised
            && (!kind.may_never_block() || trial.get_or_insert(Trial::new(now)).blocks(now, length))
        {
            (trial, is_raised) = (None, true);
            system.raise_priority();
        }
        for (part, samples) in samples.chunks_mut(scratch.len()).enumerate() {
            let earlier = length_of(part * scratch.len());
            let scratch = &mut scratch[..samples.len()];
            feeder.fill(scratch, latency + earlier);
            kind.reorder(scratch, channels);
            // Full scale itself does not fit a 24-bit sample.
            let convert = |sample: f32| T::from_sample(sample.min(1.0 - f32::EPSILON));
            samples.iter_mut().zip(scratch).for_each(|(out, sample)| *out = convert(*sample));
        }
        if let Some(trial) = &mut trial {
            // Nobody hears such a device, and waiting in its stead keeps the clock true.
            if trial.is_ahead(now, length, latency) {
                system.sleep(length);
            }
            trial.returns(system.now());
        }
    }
}

/// This may run on the audio thread, many thousands of times a second.
pub(super) fn on_error(loan: Arc<Loan>) -> impl FnMut(cpal::Error) + Send + 'static {
    move |error| match error.kind() {
        ErrorKind::Xrun => _ = loan.vitals.reported_underruns.fetch_add(1, Relaxed),
        ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        // This is how WASAPI tells of a new default device.
        ErrorKind::StreamInvalidated => loan.invalidated.store(true, Relaxed),
        kind => {
            loan.vitals.errors.fetch_add(1, Relaxed);
            let is_fatal =
                matches!(kind, ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable);
            loan.dead.fetch_or(is_fatal, Relaxed);
        }
    }
}
