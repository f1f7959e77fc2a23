//! A whole crowd's skin matrices, written into one buffer of the game's.

use super::Animation;
use super::frame::BATCH;
use crate::Seconds;
use crate::animation::animator::CharacterId;
use crate::animation::pose::{SkinBuffer, SkinMatrix};

/// # Skin matrices for a crowd
///
/// Each character has a *place*, and its matrices start at `place * stride` in the buffer: those of
/// its model's first skin, then those of the next. The places of characters that are disabled or
/// not seen are left alone. A call whose stride or buffer is too short for someone writes what
/// fits, and is counted in [`Self::rejections`].
impl Animation {
    /// A character's place. It lasts for life, and may then go to another.
    pub fn skin_place(&self, character: CharacterId) -> Option<usize> {
        self.ids.index(character.0)
    }

    /// How many places there are. A buffer needs `stride` matrices for each.
    pub fn skin_places(&self) -> usize {
        self.slots.len()
    }

    /// Like [`Self::present`], and writes each character's skin matrices as its pose is made, which
    /// is the fastest way to get them.
    pub fn present_skins<M: SkinMatrix>(
        &mut self,
        ahead: impl Into<Seconds>,
        stride: usize,
        out: &mut [M],
    ) {
        self.present_into(ahead.into(), Some(SkinBuffer::new(stride, out)));
    }

    /// Writes the skin matrices of the poses as they are now, as after IK.
    pub fn write_skins<M: SkinMatrix>(&mut self, stride: usize, out: &mut [M]) {
        self.write_into(SkinBuffer::new(stride, out));
    }

    fn write_into(&mut self, mut buffer: SkinBuffer<'_>) {
        let threads = self.threads_to_pose();
        let batches = self.slots.chunks(BATCH).map(|slots| (slots, buffer.take(BATCH)));
        self.workers.for_each(batches, &mut self.lanes[..threads], |(slots, mut buffer), lane| {
            for (at, slot) in slots.iter().enumerate() {
                slots.get(at + 1).filter(|next| next.is_seen()).inspect(|next| next.warm_pose());
                lane.write_skins(slot, buffer.take(1));
            }
        });
        self.count_cut_skins("write_skins");
    }
}
