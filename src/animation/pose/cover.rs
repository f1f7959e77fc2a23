//! Which tracks a clip sets, and so how much it hides of the layers below.

use super::mask::Mask;
use super::packed::Packed;
use super::skeleton::Skeleton;

impl Skeleton {
    /// How many rows of eight tracks there are: three for each group, and then the floats.
    pub(crate) fn track_rows(&self) -> usize {
        3 * self.groups() + self.rest().floats().len() / 8
    }
}

impl Packed {
    /// For each track of a [row](Skeleton::track_rows): the mask's weight if the clip sets it.
    pub fn reach(&self, row: usize, mask: Option<&Mask>) -> [f32; 8] {
        let groups = self.groups.len();
        let (bits, mask_row) = match row.checked_sub(3 * groups) {
            None => (self.groups[row / 3].keyed[row % 3], row / 3),
            Some(floats) => (self.keyed_floats.get(floats).copied().unwrap_or(0), groups + floats),
        };
        let weights = mask.map_or([1.0; 8], |mask| mask.rows[mask_row].0);
        std::array::from_fn(|lane| if bits >> lane & 1 == 1 { weights[lane] } else { 0.0 })
    }

    /// A bit for each joint of a group that has any track.
    fn joints(&self, group: usize) -> u8 {
        let [turned, moved, scaled] = self.groups[group].keyed;
        turned | moved | scaled
    }

    pub fn sets_joint(&self, slot: usize) -> bool {
        self.joints(slot / 8) >> (slot % 8) & 1 == 1
    }

    /// Whether it has tracks for at least half of the joints that `other` has them for.
    pub fn sets_most_of(&self, other: &Self) -> bool {
        let count = |bits: &dyn Fn(usize) -> u8| -> u32 {
            (0..self.groups.len()).map(|group| bits(group).count_ones()).sum()
        };
        2 * count(&|at| self.joints(at) & other.joints(at)) >= count(&|at| other.joints(at))
    }
}
