//! A copy of what leaves the mixer, for another thread to record.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use crate::exclusive::Exclusive;

pub(crate) struct Tap {
    frames: Exclusive<rtrb::Producer<[i16; 2]>>,
    end: Arc<AtomicI64>,
}

pub(crate) struct TapEnd {
    frames: rtrb::Consumer<[i16; 2]>,
    end: Arc<AtomicI64>,
}

pub(crate) fn connect(frames: usize) -> (Tap, TapEnd) {
    let ((producer, frames), end) = (rtrb::RingBuffer::new(frames), Arc::<AtomicI64>::default());
    (Tap { frames: Exclusive::new(producer), end: end.clone() }, TapEnd { frames, end })
}

impl Tap {
    /// Takes the first two channels, or loses them if there is no room. `end` is the next frame.
    pub fn write(&mut self, samples: &[f32], channels: usize, end: i64) {
        let pairs =
            samples.chunks_exact(channels).map(|frame| [frame[0], frame[1.min(channels - 1)]]);
        if let Ok(room) = self.frames.get().write_chunk_uninit(pairs.len()) {
            room.fill_from_iter(pairs.map(|pair| pair.map(|sample| (sample * 32_767.0) as i16)));
        }
        self.end.store(end, Ordering::Release);
    }
}

impl TapEnd {
    /// Gives the frame that follows the last.
    pub fn drain_into(&mut self, frames: &mut VecDeque<[i16; 2]>) -> i64 {
        let end = self.end.load(Ordering::Acquire);
        frames.extend(self.frames.read_chunk(self.frames.slots()).into_iter().flatten());
        end
    }
}
