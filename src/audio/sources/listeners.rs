//! The ears in the scene, and the motion that Doppler shift comes from.

use glam::{Quat, Vec3};

pub(crate) const MAX_LISTENERS: usize = 4;
pub(crate) const SPEED_OF_SOUND: f32 = 343.0;
/// Positions arrive unevenly, so the velocity found from them is smoothed over about this long.
const SMOOTHING_SECONDS: f32 = 0.05;

/// Finds a velocity from positions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tracker {
    pub last_position: Option<Vec3>,
    pub velocity: Option<Vec3>,
}

impl Tracker {
    pub fn track(&mut self, position: Vec3, dt: f32) {
        let last = *self.last_position.get_or_insert(position);
        if dt > 0.0 {
            self.last_position = Some(position);
            let measured = (position - last) / dt;
            // Nothing outruns its own sound: that was a jump.
            if measured.length() < SPEED_OF_SOUND {
                let smoothed =
                    |velocity: Vec3| velocity.lerp(measured, dt / (dt + SMOOTHING_SECONDS));
                let velocity = self.velocity.map_or(measured, smoothed);
                self.velocity =
                    Some(if velocity.length_squared() < 1e-8 { Vec3::ZERO } else { velocity });
            }
        }
    }

    /// Tracks a position that may be the first since a jump, which says nothing of velocity.
    pub fn follow(&mut self, position: Vec3, dt: f32) {
        self.track(position, if self.last_position.is_some() { dt } else { 0.0 });
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Listener {
    /// In metres.
    pub position: Vec3,
    /// Turns the world's axes into the listener's.
    pub to_local: Quat,
    pub tracker: Tracker,
}

/// Which listeners there are.
pub(crate) type Listeners = [Option<Listener>; MAX_LISTENERS];

/// The ratio of the pitch that is heard to the pitch that is made. `toward` is the unit vector
/// from the listener to the source.
pub(crate) fn doppler_ratio(toward: Vec3, listener: Vec3, source: Vec3, amount: f32) -> f32 {
    let closing = |velocity: Vec3| (SPEED_OF_SOUND + amount * velocity.dot(toward)).max(1.0);
    (closing(listener) / closing(source)).clamp(0.25, 4.0)
}
