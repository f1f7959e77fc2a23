//! Gains and speeds.

/// Whether a gain is one that setters take: 0 to 1,000, which is +60 dB.
pub(crate) fn is_gain(gain: f32) -> bool {
    (0.0..=1_000.0).contains(&gain)
}

/// Whether a playback speed is one that setters take.
pub(crate) fn is_speed(ratio: f32) -> bool {
    (1.0 / 1_024.0..=1_024.0).contains(&ratio)
}

/// The gain for a level in decibels: 0 gives 1, and -6 about a half.
pub fn gain_from_db(decibels: f32) -> f32 {
    10_f32.powf(decibels / 20.0)
}
