//! How loud a voice is in each speaker.

use super::format::MAX_CHANNELS;

/// How loud one channel of a sound is in each speaker.
pub(crate) type SpeakerGains = [f32; MAX_CHANNELS];

/// Speaker gains that glide in a straight line: `target + slope * min(frame - end, 0)`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GainRamps {
    pub target: SpeakerGains,
    pub slope: SpeakerGains,
    pub end: i64,
}

impl GainRamps {
    #[inline]
    pub fn retarget(&mut self, now: i64, target: SpeakerGains, frames: u32) {
        let offset = (now - self.end).min(0) as f32;
        let per_frame = if frames == 0 { 0.0 } else { 1.0 / frames as f32 };
        self.slope = std::array::from_fn(|speaker| {
            (target[speaker] - (self.target[speaker] + self.slope[speaker] * offset)) * per_frame
        });
        self.target = target;
        self.end = now + i64::from(frames);
    }
}
