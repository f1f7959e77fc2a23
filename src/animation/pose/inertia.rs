//! Inertial transitions: the old state stops being sampled at once, and the difference that it
//! leaves behind dies away, starting with the speed that it had.

use glam::{Quat, Vec3};

use super::local::LocalPose;

/// The last two poses shown, and the difference now dying away. Times are in seconds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inertia {
    shown: [(f64, LocalPose); 2],
    /// How many of `shown` are real.
    known: usize,
    start: f64,
    duration: f64,
    /// The difference and its speed: for each slot's rotation, and for each linear number.
    turns: Vec<(Vec3, Vec3)>,
    shifts: Vec<(f32, f32)>,
}

/// The rotation from `b` to `a` the short way round, as an axis times an angle.
fn difference(a: Quat, b: Quat) -> Vec3 {
    let turn = (a * b.conjugate()).normalize();
    (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()
}

impl Inertia {
    /// Forgets what was shown, after a jump in time.
    pub fn forget(&mut self) {
        (self.known, self.duration) = (0, 0.0);
    }

    /// Starts a transition to `pose`, which becomes `soon` after `step`.
    pub fn begin(
        &mut self,
        now: f64,
        duration: f64,
        pose: &LocalPose,
        soon: &LocalPose,
        step: f32,
    ) {
        let [(last_time, last), (earlier_time, earlier)] = &self.shown;
        // After a long gap the old pose was not on screen, so there is nothing to carry on from.
        if self.known == 0 || !(0.0..0.25).contains(&(now - last_time)) {
            return self.forget();
        }
        let (earlier, per_second) = match self.known {
            1 => (last, 0.0),
            _ => (earlier, (last_time - earlier_time).recip() as f32),
        };
        let since = (now - last_time) as f32;
        self.turns.clear();
        self.turns.extend((0..pose.rotations.len() * 8).map(|slot| {
            let speed = difference(last.rotation(slot), earlier.rotation(slot)) * per_second;
            let carried = Quat::from_scaled_axis(speed * since) * last.rotation(slot);
            let offset = difference(carried, pose.rotation(slot));
            let new_speed = difference(soon.rotation(slot), pose.rotation(slot)) / step;
            (offset, speed - Quat::from_scaled_axis(offset) * new_speed)
        }));
        self.shifts.clear();
        self.shifts.extend((0..pose.numbers().len()).map(|index| {
            let [last, earlier, pose, soon] =
                [last, earlier, pose, soon].map(|p| p.numbers()[index]);
            let speed = (last - earlier) * per_second;
            (last + speed * since - pose, speed - (soon - pose) / step)
        }));
        (self.start, self.duration) = (now, duration);
    }

    /// Adds what is left of the difference to `pose`, and remembers the result.
    pub fn apply(&mut self, now: f64, pose: &mut LocalPose) {
        if (0.0..self.duration).contains(&(now - self.start)) {
            let t = ((now - self.start) / self.duration) as f32;
            let left = (1.0 - t) * (1.0 - t);
            let (held, carried) =
                (left * (1.0 + 2.0 * t), left * (1.0 - t) * t * self.duration as f32);
            for (slot, (offset, speed)) in self.turns.iter().enumerate() {
                let turn = Quat::from_scaled_axis(*offset * held + *speed * carried);
                pose.set_rotation(slot, turn * pose.rotation(slot));
            }
            for (number, (offset, speed)) in pose.numbers_mut().iter_mut().zip(&self.shifts) {
                *number += offset * held + speed * carried;
            }
        }
        if self.known == 0 || now < self.shown[0].0 {
            self.known = 1;
            self.turns.reserve((pose.rotations.len() * 8).saturating_sub(self.turns.len()));
            self.shifts.reserve(pose.numbers().len().saturating_sub(self.shifts.len()));
        } else if now > self.shown[0].0 + 1e-4 {
            self.shown.swap(0, 1);
            self.known = 2;
        }
        self.shown[0].0 = now;
        self.shown[0].1.copy_from(pose);
    }
}
