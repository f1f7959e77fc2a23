//! Ambisonic beds: sound from every direction, which stays put as the listener turns.

use glam::{Quat, Vec3};

use super::placement::Placement;
use super::scene::Scene;
use super::voices::RealVoices;
use crate::audio::Ambisonics;
use crate::audio::mixer::binaural::Aim;
use crate::audio::mixer::orders::{Slot, VoiceEdit};
use crate::audio::mixer::protocol::Command;
use crate::audio::sound::{Layout, Pattern};

/// Turns a bed's own axes into the first listener's. Its front is the way that the source faces.
pub(super) fn turn_of(scene: &Scene, index: usize) -> Quat {
    let facing = scene.sources[index].shaping.facing;
    let yaw = if facing.x == 0.0 && facing.z == 0.0 { 0.0 } else { (-facing.x).atan2(-facing.z) };
    let listener = scene.listeners.iter().flatten().next();
    listener.map_or(Quat::IDENTITY, |it| it.to_local) * Quat::from_rotation_y(yaw)
}

impl RealVoices {
    /// Sends a bed's gains, if they have changed. A placed one narrows to a point by its spread.
    pub(super) fn place_field(
        &mut self,
        slot: Slot,
        (placement, ambisonics, turn): (Placement, Ambisonics, Quat),
        frames: u32,
    ) {
        if !std::mem::replace(&mut self.has_fields, true) {
            self.fit_ears();
        }
        let voice = &mut self.slots[slot as usize];
        let old = (voice.placement.replace(placement), std::mem::replace(&mut voice.turn, turn));
        if old == (Some(placement), turn) {
            return;
        }
        let spread = if placement.direction.is_some() { placement.spread } else { 1.0 };
        let was_binaural = std::mem::replace(&mut voice.binaural, self.binaural);
        for channel in 0..4 {
            let Pattern { all_round, axis } = ambisonics.pattern(channel.into());
            let (gain, axis) = (placement.gain * spread, turn * axis);
            let field = Pattern { all_round: all_round * gain, axis: axis * gain };
            let point = Placement {
                direction: placement.direction.or(Some(Vec3::ZERO)),
                gain: placement.gain * (1.0 - spread) * all_round,
                spread: 0.0,
                ..placement
            };
            let mut gains = [0.0; _];
            let mut aim = Aim { row: channel, ..Aim::default() };
            if self.binaural {
                aim = Aim { row: channel, field, ..point.aim(Layout::default()).unwrap_or(aim) };
            } else {
                let point =
                    point.gains(&self.speakers, self.format.channels(), 0, Layout::default());
                let field = self.speakers.field(field);
                gains = std::array::from_fn(|speaker| point[speaker] + field[speaker]);
            }
            if self.binaural || was_binaural {
                self.outbox.push(Command::Aim(slot, aim, frames));
            }
            self.outbox.push(Command::Voice(slot, VoiceEdit::Gains { channel, gains, frames }));
        }
    }
}
