//! Runs foley on Bevy's clocks.
//!
//! foley's own clock counts real time, as the speakers do. Characters and the game's bus are in a
//! time group, whose scale is the speed of virtual time.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Real, Time, Virtual};

use crate::engine::Foley;

/// The slowest and the fastest that a time group runs.
const SPEEDS: [f64; 2] = [1.0 / 1_024.0, 1_024.0];

#[derive(Resource, Debug, Default)]
pub struct Clock {
    /// The virtual times that characters have been stepped to, and were last shown at.
    stepped: Duration,
    shown: Duration,
    speed: f64,
    bus_is_paused: bool,
}

impl Clock {
    /// The real seconds from the last step to a virtual time.
    fn until(&self, time: Duration) -> f64 {
        let seconds = time.saturating_sub(self.stepped).as_secs_f64();
        if self.speed > 0.0 { seconds / self.speed } else { 0.0 }
    }

    fn step_to(&mut self, foley: &mut Foley, time: Duration) {
        if time > self.stepped {
            foley.step(self.until(time));
            self.stepped = time;
        }
    }
}

pub fn follow_speed(
    (game, real): (Res<Time<Virtual>>, Res<Time<Real>>),
    mut clock: ResMut<Clock>,
    mut foley: ResMut<Foley>,
) {
    let (group, paused) = (foley.time_group, game.effective_speed_f64() == 0.0);
    let scale = game.effective_speed_f64().clamp(SPEEDS[0], SPEEDS[1]);
    let speed = if paused { 0.0 } else { scale };
    if speed != clock.speed {
        // What has been shown of a fixed step went by at the old speed.
        let shown = clock.shown;
        clock.step_to(&mut foley, shown);
        clock.speed = speed;
        foley.set_time_group_paused(group, paused);
        if !paused {
            foley.set_time_group_scale(group, scale as f32);
        }
    }
    if let Some(bus) = foley.game_bus.as_ref().and_then(|name| foley.audio().bus_named(name)) {
        // Otherwise the bus is the game's to pause.
        if std::mem::replace(&mut clock.bus_is_paused, paused) || paused {
            foley.audio_mut().set_bus_paused(bus, paused);
        }
        if !paused {
            foley.audio_mut().set_bus_speed(bus, scale as f32);
        }
    }
    if paused {
        foley.step(real.delta());
    }
}

pub fn step_frame(game: Res<Time<Virtual>>, mut clock: ResMut<Clock>, mut foley: ResMut<Foley>) {
    clock.step_to(&mut foley, game.elapsed());
}

pub fn step_fixed(fixed: Res<Time<Fixed>>, mut clock: ResMut<Clock>, mut foley: ResMut<Foley>) {
    clock.step_to(&mut foley, fixed.elapsed());
}

pub fn present(game: Res<Time<Virtual>>, mut clock: ResMut<Clock>, mut foley: ResMut<Foley>) {
    clock.shown = game.elapsed();
    foley.present(clock.until(clock.shown));
}
