//! A bus's loudness, measured on the mixer's thread and read on the game's.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::format::{Channel, Format, MAX_CHANNELS};
use crate::audio::sound::{Layout, LoudnessMeter};

/// The bits of the levels that [`LoudnessMeter::levels`] gives.
pub(crate) type LoudnessCell = [AtomicU32; 4];

pub(crate) struct LoudnessGauge {
    meter: LoudnessMeter,
    pub cell: Arc<LoudnessCell>,
    period: usize,
    unpublished: usize,
}

impl LoudnessGauge {
    pub fn new(format: Format) -> Option<Box<Self>> {
        let meter = LoudnessMeter::new(format.rate_hz(), Layout::usual(format.channels()), true)?;
        let cell = Arc::new([(); 4].map(|()| f32::NEG_INFINITY.to_bits().into()));
        let period = format.frames_in_millis(100) as usize;
        Some(Box::new(Self { meter, cell, period, unpublished: 0 }))
    }

    pub fn add(&mut self, channels: &[Channel], len: usize) {
        let mut planes = [&[][..]; MAX_CHANNELS];
        planes.iter_mut().zip(channels).for_each(|(plane, channel)| *plane = &channel[..len]);
        self.meter.add(&planes[..channels.len()]);
        self.unpublished += len;
        if self.unpublished >= self.period {
            self.unpublished %= self.period;
            let levels = self.cell.iter().zip(self.meter.levels());
            levels.for_each(|(cell, level)| cell.store(level.to_bits(), Relaxed));
        }
    }
}
