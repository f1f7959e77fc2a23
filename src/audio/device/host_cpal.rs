//! The system's devices, through cpal.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};

use super::feeder::{Feeder, Loan};
use super::supervisor::Backend;
use super::{Device, alsa};
use crate::error::error;
use crate::{Error, Result};

/// A callback may ask for any amount. Longer ones are filled in parts of this many frames.
const SCRATCH_FRAMES: usize = 4_096;

fn wrap(error: cpal::Error) -> Error {
    error!(Device, "no sound device: {error}")
}

fn name_of(device: &cpal::Device) -> String {
    device
        .description()
        .map_or_else(|_| device.to_string(), |description| description.name().to_owned())
}

fn find(chosen: Option<&str>) -> Result<cpal::Device> {
    let host = cpal::default_host();
    let default = host.default_output_device();
    // Looking a device up lists them all, which is slow.
    let is_default = |id: &cpal::DeviceId| {
        default.as_ref().is_some_and(|device| device.id().is_ok_and(|it| it == *id))
    };
    let chosen = chosen.and_then(|id| id.parse().ok()).filter(|id| !is_default(id));
    chosen
        .and_then(|id| host.device_by_id(&id))
        .or(default)
        .ok_or_else(|| error!(Device, "no sound device"))
}

pub(super) fn list() -> Result<Vec<Device>> {
    let host = cpal::default_host();
    let default = host.default_output_device().and_then(|device| device.id().ok());
    let describe = |device: cpal::Device| {
        let id = device.id().ok()?;
        Some(Device { id: id.to_string(), name: name_of(&device), is_default: Some(id) == default })
    };
    Ok(host.output_devices().map_err(wrap)?.filter_map(describe).collect())
}

pub(super) fn preferred_format(chosen: Option<&str>) -> Option<(u32, usize)> {
    let config = find(chosen).ok()?.default_output_config().ok()?;
    Some((config.sample_rate(), config.channels().into()))
}

pub(super) struct Host {
    buffer_frames: u32,
    mixer_channels: usize,
}

impl Host {
    pub fn new(buffer_frames: u32, mixer_channels: usize) -> Self {
        Self { buffer_frames, mixer_channels }
    }
}

impl Backend for Host {
    type Stream = cpal::Stream;

    fn resolve(&mut self, chosen: Option<&str>) -> Result<String> {
        Ok(find(chosen)?.id().map_err(wrap)?.to_string())
    }

    fn open(
        &mut self,
        id: &str,
        borrow: &mut dyn FnMut() -> Option<Loan>,
    ) -> Result<(cpal::Stream, String)> {
        let device = find(Some(id))?;
        let supported = device.default_output_config().map_err(wrap)?;
        if supported.channels() == 0 || supported.sample_rate() == 0 {
            return Err(error!(Device, "{} has no channels or no rate", name_of(&device)));
        }
        let mut build = |channels, buffer_size| {
            let loan = borrow().ok_or_else(|| error!(Device, "the last device has not let go"))?;
            let config = StreamConfig { channels, buffer_size, ..supported.config() };
            macro_rules! for_format {
                ($($format:ident: $sample:ty),*) => {
                    match supported.sample_format() {
                        $(SampleFormat::$format => stream::<$sample>(&device, config, loan).map_err(wrap),)*
                        other => Err(error!(Device, "{} takes only {other} samples", name_of(&device))),
                    }
                };
            }
            for_format!(
                F32: f32, F64: f64, I8: i8, I16: i16, I24: cpal::I24, I32: i32, I64: i64,
                U8: u8, U16: u16, U24: cpal::U24, U32: u32, U64: u64
            )
        };
        // A host's own choice of size can be seconds long, so it is the last resort.
        let mut build = |channels| {
            build(channels, BufferSize::Fixed(self.buffer_frames))
                .or_else(|_| build(channels, BufferSize::Default))
        };
        let stream = match alsa::owns(&device) && alsa::has_surround(self.mixer_channels) {
            true => build(self.mixer_channels as u16).or_else(|_| build(supported.channels())),
            false => build(supported.channels()),
        }?;
        stream.play().map_err(wrap)?;
        Ok((stream, name_of(&device)))
    }
}

fn stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    loan: Loan,
) -> Result<cpal::Stream, cpal::Error> {
    let vitals = loan.vitals.clone();
    let (rate_hz, channels) = (config.sample_rate, usize::from(config.channels));
    let mut feeder = Feeder::new(loan, rate_hz, channels);
    let mut scratch = vec![0.0; SCRATCH_FRAMES * channels];
    let (mut raised, is_alsa) = (false, alsa::owns(device));
    let fill = move |samples: &mut [T], info: &cpal::OutputCallbackInfo| {
        if !std::mem::replace(&mut raised, true) {
            super::priority::raise();
        }
        let mut latency =
            info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
        for samples in samples.chunks_mut(scratch.len()) {
            let scratch = &mut scratch[..samples.len()];
            feeder.fill(scratch, latency);
            if is_alsa {
                alsa::reorder(scratch, channels);
            }
            // Full scale itself does not fit a 24-bit sample.
            let convert = |sample: f32| T::from_sample(sample.min(1.0 - f32::EPSILON));
            samples.iter_mut().zip(scratch).for_each(|(out, sample)| *out = convert(*sample));
            latency += Duration::from_secs_f64(SCRATCH_FRAMES as f64 / f64::from(rate_hz));
        }
    };
    // This may run on the audio thread, many thousands of times a second.
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun => _ = vitals.reported_underruns.fetch_add(1, Relaxed),
        ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        kind => {
            vitals.errors.fetch_add(1, Relaxed);
            let fatal = matches!(
                kind,
                ErrorKind::DeviceNotAvailable
                    | ErrorKind::StreamInvalidated
                    | ErrorKind::HostUnavailable
            );
            vitals.dead.fetch_or(fatal, Relaxed);
        }
    };
    device.build_output_stream(config, fill, on_error, Some(Duration::from_secs(2)))
}
