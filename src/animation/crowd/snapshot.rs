//! Saving and restoring characters, one at a time or all together.

use super::Animation;
use crate::GameTime;
use crate::animation::animator::{CharacterId, CharacterSnapshot};

/// Every character's state and the crowd's time, for rollback. Keep a ring of them.
#[derive(Clone, Debug, Default)]
pub struct AnimationSnapshot {
    now: GameTime,
    /// By id index: the character if there was one, whether it was enabled, and its state.
    slots: Vec<(Option<CharacterId>, bool, CharacterSnapshot)>,
}

impl Animation {
    /// Copies every character's state. A snapshot that has been used before is not reallocated.
    pub fn save(&self, snapshot: &mut AnimationSnapshot) {
        snapshot.now = self.now;
        snapshot.slots.resize_with(self.slots.len(), Default::default);
        for (index, (slot, (id, active, saved))) in
            self.slots.iter().zip(&mut snapshot.slots).enumerate()
        {
            (*id, *active) = (self.ids.id_at(index).map(CharacterId), slot.active);
            slot.animator.save(saved);
        }
    }

    /// Takes the crowd's time and its characters back to a snapshot. The same calls then raise the
    /// same events, with the same [`Occurrence`](crate::animation::Occurrence)s.
    ///
    /// Spawning and despawning are the game's to undo: a character spawned since carries on as it
    /// is, and one despawned stays gone. Disable a character until its death is certain.
    pub fn restore(&mut self, snapshot: &AnimationSnapshot) {
        self.now = snapshot.now;
        for (index, slot) in self.slots.iter_mut().enumerate() {
            let live = self.ids.id_at(index).map(CharacterId);
            if let Some((_, active, saved)) =
                snapshot.slots.get(index).filter(|s| live.is_some() && s.0 == live)
            {
                slot.animator.restore(saved);
                slot.active = *active;
            }
            slot.animator.set_time(self.now);
        }
    }

    /// Copies one character's state, as for a save game. `None` if the id is stale.
    pub fn save_character(&self, character: CharacterId) -> Option<CharacterSnapshot> {
        let mut snapshot = CharacterSnapshot::default();
        self.animator(character)?.save(&mut snapshot);
        Some(snapshot)
    }

    /// Takes one character back to a snapshot, as from a save game. The crowd's time goes on.
    pub fn restore_character(&mut self, character: CharacterId, snapshot: &CharacterSnapshot) {
        let now = self.now;
        self.with("restore_character", character, |animator, _| {
            animator.restore(snapshot);
            animator.set_time(now);
        });
    }
}
