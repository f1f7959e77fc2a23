//! One batch of rays for every foot of a crowd.

use super::Animation;
use super::frame::BATCH;
use crate::animation::body::GroundQuery;

impl Animation {
    /// Has the game cast, in one batch, the rays that every enabled character's feet want. Call it
    /// after each step, once the characters have been moved. See
    /// [`Animator::find_ground`](crate::animation::Animator::find_ground).
    pub fn find_ground(&mut self, cast: impl FnOnce(&mut [GroundQuery])) {
        let threads = self.threads_to_pose();
        self.workers.for_each(
            self.slots.chunks_mut(BATCH),
            &mut self.lanes[..threads],
            |slots, _| {
                slots
                    .iter_mut()
                    .filter(|slot| slot.active)
                    .for_each(|slot| slot.animator.ask_ground());
            },
        );
        self.queries.clear();
        for slot in self.slots.iter().filter(|slot| slot.active) {
            self.queries.extend_from_slice(slot.animator.ground_queries());
        }
        cast(&mut self.queries);
        // The game may have sorted them, to suit its own structures.
        self.queries.sort_unstable_by_key(|query| query.character);
        for answers in self.queries.chunk_by(|a, b| a.character == b.character) {
            if let Some(index) = self.ids.index(answers[0].character) {
                self.slots[index].animator.learn_ground(answers);
            }
        }
    }
}
