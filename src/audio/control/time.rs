//! The clocks.

use std::sync::atomic::Ordering::Relaxed;

use super::Audio;
use crate::{AudioTime, GameTime, Seconds};

/// # Time
impl Audio {
    /// What is coming out of the speakers, as of the last step. It is smooth and never goes back,
    /// so pictures can be driven from it. Offline, it is the end of what has been rendered.
    pub fn heard_time(&self) -> AudioTime {
        self.clock.heard
    }

    /// The earliest time that has not been mixed. A sound that is played now starts here, unless
    /// the mixer moves on before the update ends.
    pub fn next_time(&self) -> AudioTime {
        self.format.time_at(self.gauges.now())
    }

    /// The sum of every `dt` so far.
    pub fn game_time(&self) -> GameTime {
        self.clock.game
    }

    /// The audio time that is heard when the game reaches `time`.
    ///
    /// Offline the two clocks are the same. On a device the offset between them is steered by at
    /// most 0.05%, and is set anew when they part by 60 ms, as after a hitch with a clamped `dt`.
    pub fn audio_time(&self, time: GameTime) -> AudioTime {
        AudioTime::at(time.elapsed() + self.clock.offset)
    }

    /// How far ahead of [`game_time`](Self::game_time) a sound must be scheduled in this frame, if
    /// it is to land on its sample even when the next frame is slow.
    pub fn horizon(&self) -> Seconds {
        let mixed_ahead = self.next_time() - self.audio_time(self.clock.game);
        let renders = if self.offline { 0 } else { 2 * self.gauges.render_frames.load(Relaxed) };
        let margin =
            Seconds::from_frames(renders + 2 * i64::from(self.glide_frames), self.format.rate_hz());
        mixed_ahead.clamp(Seconds::ZERO, Seconds::from_millis(1_000))
            + margin
            + Seconds::from_millis(40)
    }

    /// Adds latency that the device does not report, as a calibration screen would measure it:
    /// -1 to 1 s. It holds heard time back, and so sounds on markers are sent that much sooner.
    pub fn set_extra_latency(&mut self, latency: impl Into<Seconds>) {
        let (latency, most) = (latency.into(), Seconds::from_millis(1_000));
        if self.rejections.valid("set_extra_latency", (-most..=most).contains(&latency)) {
            self.clock.extra_latency = latency;
        }
    }
}
