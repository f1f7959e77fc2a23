//! The master's look-ahead limiter.
//!
//! The gain that each frame needs is held, released slowly, and averaged over the look-ahead, so
//! it is fully down when the peak leaves the delay. Below the ceiling, samples pass unchanged.

use super::format::{Channel, Format};
use super::kernels::measure;
use crate::simd::{Level, dispatch};

/// No sample leaves the limiter above this, which is -0.3 dB.
pub(crate) const CEILING: f32 = 0.966;
const RELEASE_DB_PER_SECOND: f32 = 80.0;
/// Gains are summed as integers, so that the average comes back to exactly 1.
const UNITY: u64 = 1 << 40;

#[derive(Debug)]
pub(crate) struct Limiter {
    /// For each channel, the last frames that came in, oldest first, and room for a block.
    delays: Box<[Box<[f32]>]>,
    gains: Box<[u64]>,
    oldest_gain: usize,
    gain_sum: u64,
    held: f32,
    hold_left: u32,
    hold_frames: u32,
    release: f32,
    /// The most that the held gain can rise while a frame is in the delay.
    margin: f32,
}

impl Limiter {
    pub fn new(format: Format) -> Self {
        let look_ahead = (format.rate_hz() as usize / 750).max(1);
        let release = 10_f32.powf(RELEASE_DB_PER_SECOND / 20.0 / format.rate_hz() as f32);
        let delay = vec![0.0; look_ahead + super::format::BLOCK].into_boxed_slice();
        Self {
            delays: vec![delay; format.channels()].into(),
            gains: vec![UNITY; look_ahead + 1].into(),
            oldest_gain: 0,
            gain_sum: UNITY * (look_ahead as u64 + 1),
            held: 1.0,
            hold_left: 0,
            hold_frames: format.frames_in_millis(12),
            release,
            margin: release.powi(look_ahead as i32 + 1),
        }
    }

    /// How many frames the limiter delays by.
    pub fn look_ahead(&self) -> usize {
        self.gains.len() - 1
    }

    pub fn process(&mut self, level: Level, channels: &mut [Channel], len: usize) {
        let look_ahead = self.look_ahead();
        let mut resting = self.gain_sum == UNITY * self.gains.len() as u64 && self.hold_left == 0;
        for (channel, delay) in channels.iter_mut().zip(&mut self.delays) {
            let (peak, _) = dispatch!(level, simd => measure(simd, &channel[..len]));
            resting &= peak * self.margin < CEILING;
            delay[look_ahead..][..len].copy_from_slice(&channel[..len]);
            channel[..len].copy_from_slice(&delay[..len]);
        }
        for frame in (0..len).filter(|_| !resting) {
            let incoming = self.delays.iter().map(|delay| delay[look_ahead + frame].abs());
            let gain = self.next_gain(incoming.fold(0.0, f32::max));
            for channel in &mut *channels {
                channel[frame] = (channel[frame] * gain).clamp(-CEILING, CEILING);
            }
        }
        for delay in &mut self.delays {
            delay.copy_within(len..len + look_ahead, 0);
        }
    }

    fn next_gain(&mut self, peak: f32) -> f32 {
        if peak * self.held * self.margin >= CEILING {
            self.held = self.held.min(CEILING / peak).max(1e-9);
            self.hold_left = self.hold_frames;
        } else if self.hold_left > 0 {
            self.hold_left -= 1;
        } else {
            self.held = (self.held * self.release).min(1.0);
        }
        let gain = (self.held * UNITY as f32) as u64;
        self.gain_sum = self.gain_sum + gain - self.gains[self.oldest_gain];
        self.gains[self.oldest_gain] = gain;
        self.oldest_gain = (self.oldest_gain + 1) % self.gains.len();
        self.gain_sum as f32 / (UNITY * self.gains.len() as u64) as f32
    }
}
