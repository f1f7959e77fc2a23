//! Joins three clocks: the game's, the mixer's, and what is being heard.

use crate::{AudioTime, GameTime, Seconds};

/// A clock that is further out than this is set anew instead of being steered.
const JUMP_SECONDS: f64 = 0.06;
/// Game time is steered by at most this share of itself, which is 0.25 ms between two footsteps.
const GAME_SLEW: f64 = 0.000_5;
const HEARD_SLEW: f64 = 0.005;
/// A step this long is a sleep, unless an offline game goes on to render it.
const SLEEP: Seconds = Seconds::from_millis(60_000);

/// Follows a jittery offset between two clocks, smoothly.
#[derive(Clone, Copy, Debug, Default)]
struct Follower {
    offset: Option<f64>,
    mean_error: f64,
}

impl Follower {
    fn follow(&mut self, measured: f64, dt: f64, slew: f64) -> f64 {
        let offset = self.offset.get_or_insert(measured);
        let error = measured - *offset;
        if error.abs() > JUMP_SECONDS {
            (*offset, self.mean_error) = (measured, 0.0);
        } else {
            self.mean_error += (error - self.mean_error) * (4.0 * dt).min(1.0);
            *offset += (self.mean_error * dt.min(1.0)).clamp(-slew * dt, slew * dt);
        }
        *offset
    }
}

/// What the mixer last said of time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    /// The wall clock, in seconds.
    pub wall: f64,
    /// When audio time zero was heard, on the wall clock.
    pub epoch: f64,
    /// The end of what the mixer has put out.
    pub delivered: AudioTime,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    pub game: GameTime,
    pub heard: AudioTime,
    /// Audio time less game time.
    pub offset: Seconds,
    /// The player's own measure of what the device does not report.
    pub extra_latency: Seconds,
    has_slept: bool,
    wall: f64,
    epoch: Follower,
    game_offset: Follower,
}

impl Clock {
    /// Offline, the two clocks are one, less any sleep that was never rendered.
    pub fn step_offline(&mut self, dt: Seconds, delivered: AudioTime) {
        let unrendered = self.game.elapsed() + self.offset - delivered.elapsed();
        if std::mem::replace(&mut self.has_slept, dt > SLEEP) && unrendered > SLEEP {
            self.offset -= unrendered;
        }
        self.game += dt;
        self.heard = delivered;
    }

    pub fn step(&mut self, dt: Seconds, reading: Reading) {
        self.game += dt;
        let wall_dt = reading.wall - std::mem::replace(&mut self.wall, reading.wall);
        if reading.delivered > AudioTime::ZERO {
            let epoch = self.epoch.follow(reading.epoch, wall_dt, HEARD_SLEW);
            let heard =
                AudioTime::at(reading.wall - epoch).min(reading.delivered) - self.extra_latency;
            self.heard = self.heard.max(heard);
        } else {
            // Nothing is heard yet, so there is nothing to be smooth about.
            self.game_offset = Follower::default();
        }
        let measured = (self.heard.elapsed() - self.game.elapsed()).as_f64();
        self.offset = self.game_offset.follow(measured, dt.as_f64(), GAME_SLEW).into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs 60 frames a second beside a device whose clock is 100 ppm fast and whose timestamps
    /// jitter by 4 ms. Gives heard time and the offset after each frame.
    fn run(frames: usize, hitch_at: usize) -> Vec<(f64, f64, f64)> {
        let (mut clock, mut wall, mut random) =
            (Clock::default(), 0.0, fastrand::Rng::with_seed(3));
        let frame = |index| {
            wall += if index == hitch_at { 0.3 } else { 1.0 / 60.0 };
            let truth = wall * 1.000_1;
            let epoch = wall - truth + (random.f64() - 0.5) * 0.004;
            clock.step(
                (1.0 / 60.0).into(),
                Reading { wall, epoch, delivered: AudioTime::at(truth + 0.03) },
            );
            (truth, clock.heard.elapsed().as_f64(), clock.offset.as_f64())
        };
        (0..frames).map(frame).collect()
    }

    #[test]
    fn heard_time_is_smooth_and_true_beside_a_jittery_drifting_device() {
        for pair in run(6_000, usize::MAX).windows(2) {
            let [(_, heard, offset), (truth, next_heard, next_offset)] = *pair else {
                unreachable!()
            };
            assert!((next_heard - truth).abs() < 0.002_1);
            assert!((next_heard - heard - 1.0 / 60.0).abs() < 0.000_1);
            assert!((next_offset - offset).abs() < 0.000_01);
        }
    }

    #[test]
    fn game_time_is_anchored_anew_after_a_clamped_hitch() {
        let (truth, _, offset) = run(101, 100)[100];
        assert!((101.0 / 60.0 + offset - truth).abs() < 0.003);
    }
}
