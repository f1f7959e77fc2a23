//! Samples that one thread writes while others read, addressed by frame number.

use super::atomic::{AtomicU32, Ordering};

/// Holds the last `capacity` frames written. Its owner's counters say which those are, and order
/// the accesses: a race here can give an old sample, and nothing worse.
pub(super) struct Ring {
    samples: Box<[AtomicU32]>,
    capacity: usize,
}

impl Ring {
    pub fn new(channels: usize, capacity: usize) -> Self {
        Self { samples: (0..channels * capacity).map(|_| AtomicU32::new(0)).collect(), capacity }
    }

    pub fn write(&self, channel: usize, from: i64, mut samples: impl Iterator<Item = f32>) {
        for slots in self.slots(channel, from) {
            for (slot, sample) in slots.iter().zip(&mut samples) {
                slot.store(sample.to_bits(), Ordering::Relaxed);
            }
        }
    }

    pub fn read(&self, channel: usize, from: i64, out: &mut [f32]) {
        let [first, second] = self.slots(channel, from);
        let (head, tail) = out.split_at_mut(first.len().min(out.len()));
        for (out, slots) in [(head, first), (tail, second)] {
            for (sample, slot) in out.iter_mut().zip(slots) {
                *sample = f32::from_bits(slot.load(Ordering::Relaxed));
            }
        }
    }

    /// A channel's slots in order, starting at a frame's.
    fn slots(&self, channel: usize, from: i64) -> [&[AtomicU32]; 2] {
        let plane = &self.samples[channel * self.capacity..][..self.capacity];
        let (before, after) = plane.split_at(from.rem_euclid(self.capacity as i64) as usize);
        [after, before]
    }
}
