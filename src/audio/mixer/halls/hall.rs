//! One room's reverb.

use super::inlet::Inlet;
use crate::audio::mixer::format::{Channel, Format, Window};
use crate::audio::mixer::gains::GainRamps;
use crate::audio::mixer::kernels::{Gain, add_scaled, padded};
use crate::audio::mixer::rack::{Rack, RackContext};
use crate::simd::{Level, dispatch};

pub(crate) struct Hall {
    pub rack: Rack,
    pub bus: usize,
    /// Each speaker has a tail of its own, so these alone say where it is heard from.
    pub gains: GainRamps,
    rate_hz: u32,
    input_gains: Box<[f32]>,
    channels: Box<[Channel]>,
}

impl Hall {
    pub fn new(format: Format, rack: Rack, input_gains: &[f32]) -> Box<Self> {
        let (input_gains, channels) = (input_gains.into(), Channel::block(format));
        let (gains, rate_hz) = (GainRamps::default(), format.rate_hz());
        Box::new(Self { rack, bus: 0, gains, rate_hz, input_gains, channels })
    }

    /// Returns false if its effect had a fault.
    pub fn run(
        &mut self,
        level: Level,
        window: &Window,
        inlet: &mut Inlet,
        output: Option<&mut [Channel]>,
    ) -> bool {
        let len = padded(window.len);
        for (channel, gain) in self.channels.iter_mut().zip(&self.input_gains) {
            let pairs = channel.iter_mut().zip(&inlet.samples[..len]);
            pairs.for_each(|(sample, input)| *sample = input * gain);
        }
        let context =
            RackContext { level, rate_hz: self.rate_hz, window, side_chain: None, dry: &mut [] };
        let is_sound = self.rack.process(&mut self.channels, context);
        let gain = Gain::of_speakers(&self.gains, 1.0, window.start);
        for (speaker, (tail, output)) in
            self.channels.iter().zip(output.into_iter().flatten()).enumerate()
        {
            dispatch!(level, simd => add_scaled(simd, &tail[..len], gain(speaker), output));
        }
        if inlet.settle(window, self.rack.tail_frames) {
            self.rack.reset();
        }
        is_sound
    }
}
