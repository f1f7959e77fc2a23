//! IK for the whole crowd, eight characters at a time.

use super::frame::BATCH;
use super::{Animation, Slot};
use crate::animation::animator::CharacterId;
use crate::animation::pose::{Pose, PoseEdits, Posed};

impl Posed for Slot {
    #[inline(always)]
    fn pose(&self) -> &Pose {
        self.animator.pose()
    }

    #[inline(always)]
    fn pose_mut(&mut self) -> &mut Pose {
        self.animator.pose_mut()
    }
}

impl Animation {
    /// Asks for the IK of every character that is enabled and seen, and applies it. Call it after
    /// [`Self::present`].
    ///
    /// The poses come out as they do from the same calls on [`Self::pose_mut`], but sooner: eight
    /// characters are solved at once, and the work is shared between threads. `ask` sees each pose
    /// as it was before any of its edits.
    pub fn edit_poses(&mut self, ask: impl Fn(CharacterId, &Pose, &mut PoseEdits) + Sync) {
        self.edit_each(&ask);
    }

    fn edit_each(&mut self, ask: &(dyn Fn(CharacterId, &Pose, &mut PoseEdits) + Sync)) {
        let threads = self.threads_to_pose();
        self.workers.for_each(
            self.slots.chunks_mut(BATCH),
            &mut self.lanes[..threads],
            |slots, lane| {
                let (mut owners, mut count) = ([0; 8], 0);
                for at in 0..slots.len() {
                    let next = slots.get(at + 1).filter(|next| next.is_seen());
                    next.inspect(|next| next.pose().warm_for_edits());
                    if slots[at].is_seen() {
                        let (animator, edits) = (&slots[at].animator, &mut lane.edits[count]);
                        edits.begin(animator.pose());
                        ask(animator.character, animator.pose(), edits);
                        owners[count] = at;
                        count += usize::from(!edits.is_empty());
                    }
                    if count == 8 || at + 1 == slots.len() {
                        let edits = &lane.edits[..std::mem::take(&mut count)];
                        PoseEdits::apply(lane.scratch.level(), edits, &owners, slots);
                    }
                }
            },
        );
    }
}
