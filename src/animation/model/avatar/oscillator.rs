//! A damped oscillator, solved exactly, so that no step is too long for it.

use glam::Vec3;

/// Its offset from rest follows `y'' = force - stiffness y - (damping + drag) y'`, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Oscillator {
    /// Above zero.
    pub stiffness: f32,
    /// Against its speed past its rest, and against its speed through the air.
    pub damping: f32,
    pub drag: f32,
}

impl Oscillator {
    /// An offset and its velocity, after a time under a steady force.
    pub(super) fn after(
        self,
        [offset, velocity]: [Vec3; 2],
        force: Vec3,
        seconds: f32,
    ) -> [Vec3; 2] {
        let (k, decay) = (f64::from(self.stiffness), f64::from(self.damping + self.drag) / 2.0);
        let (t, squared) = (f64::from(seconds), k - decay * decay);
        let rate = squared.abs().sqrt().max(1e-6);
        // The decay, times the cosine and the sine over the rate. Overdamped, they are hyperbolic.
        let (even, odd) = if squared > 0.0 {
            let (left, (sine, cosine)) = ((-decay * t).exp(), (rate * t).sin_cos());
            (left * cosine, left * sine / rate)
        } else {
            let (slow, fast) = (((rate - decay) * t).exp(), ((-rate - decay) * t).exp());
            ((slow + fast) / 2.0, (slow - fast) / (2.0 * rate))
        };
        let held = even + decay * odd;
        let mix = |[a, b, c]: [f64; 3]| offset * a as f32 + velocity * b as f32 + force * c as f32;
        [mix([held, odd, (1.0 - held) / k]), mix([-k * odd, even - decay * odd, odd])]
    }
}
