//! Plays a mixer on a device of another rate or with other channels.
//!
//! The mixer keeps one format for life, so that no playhead or effect has to change with the device.

use crate::audio::mixer::format::{BLOCK, Channel, LANES};
use crate::audio::mixer::gains::SpeakerGains;
use crate::audio::mixer::kernels::{Cursor, Kernel, Resampler, padded};
use crate::audio::mixer::playhead::{FRACTION_BITS, UNIT_STEP, step_from_ratio};
use crate::audio::mixer::speakers::Speakers;
use crate::audio::sound::Layout;
use crate::audio::{Format, Mixer, Quality};
use crate::simd::Level;

pub(super) struct Converter {
    level: Level,
    device_channels: usize,
    /// For each of the mixer's channels.
    gains: Vec<SpeakerGains>,
    kernel: Kernel,
    cursor: Cursor,
    /// The mixer's frames that are still needed, one channel each, and how many there are.
    history: Vec<Vec<f32>>,
    held: usize,
    interleaved: Vec<f32>,
}

impl Converter {
    /// `None` if there is nothing to convert.
    pub fn new(from: Format, rate_hz: u32, channels: usize) -> Option<Self> {
        if (from.rate_hz(), from.channels()) == (rate_hz, channels) {
            return None;
        }
        // An interface with more outputs than any layout has is taken to be wired for stereo.
        let speakers = Speakers::new(if channels > 8 { 2 } else { channels });
        let step = step_from_ratio(f64::from(from.rate_hz()) / f64::from(rate_hz));
        let kernel = if step == UNIT_STEP {
            Kernel::Linear
        } else {
            Resampler::new(Quality::Best, from).kernel(step)
        };
        let room = (BLOCK + LANES) * ((step >> FRACTION_BITS) as usize + 1) + kernel.taps();
        Some(Self {
            level: Level::best(),
            device_channels: channels,
            gains: (0..from.channels())
                .map(|channel| speakers.unplaced(channel, Layout::usual(from.channels()), 0.0))
                .collect(),
            kernel,
            cursor: Cursor { position: 0, step, slope: 0 },
            history: vec![vec![0.0; room]; from.channels()],
            held: kernel.taps() / 2 - 1,
            interleaved: vec![0.0; room * from.channels()],
        })
    }

    /// `before_render` is told how many frames of `output` have been written.
    pub fn render(
        &mut self,
        mixer: &mut Mixer,
        output: &mut [f32],
        mut before_render: impl FnMut(&mut Mixer, usize),
    ) {
        output.fill(0.0);
        let mut resampled = Channel::SILENT;
        for (block, output) in output.chunks_mut(BLOCK * self.device_channels).enumerate() {
            let frames = output.len().div_ceil(self.device_channels);
            let next = self.cursor.after(frames);
            let used = (next.position >> FRACTION_BITS) as usize;
            let needed =
                (self.cursor.last_index(frames) + self.kernel.taps()).max(used).max(self.held);
            let channels = self.history.len();
            let fresh = &mut self.interleaved[..(needed - self.held) * channels];
            before_render(mixer, block * BLOCK);
            mixer.render(fresh);
            for (channel, (history, gains)) in self.history.iter_mut().zip(&self.gains).enumerate()
            {
                for (sample, frame) in history[self.held..].iter_mut().zip(fresh.chunks(channels)) {
                    *sample = frame[channel];
                }
                self.kernel.run(self.level, history, self.cursor, &mut resampled[..padded(frames)]);
                for (frame, sample) in output.chunks_mut(self.device_channels).zip(&*resampled) {
                    frame.iter_mut().zip(gains).for_each(|(out, gain)| *out += sample * gain);
                }
                history.copy_within(used..needed, 0);
            }
            self.held = needed - used;
            self.cursor.position = (next.position as u32).into();
        }
    }
}
