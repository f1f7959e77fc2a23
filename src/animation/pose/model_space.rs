//! Layers whose rotations blend in model space, so that they hold whatever lies below does.
//!
//! The layer is blended twice: whole, to find where it turns each joint, and through its mask, for
//! all but the rotations. Those are then made anew, parents first.

use glam::Quat;

use super::blend::Blender;
use super::local::{Known, LocalPose};
use super::mask::Mask;
use super::skeleton::Skeleton;

/// Working memory for one such layer at a time.
#[derive(Clone, Debug, Default)]
pub(crate) struct ModelSpace {
    below: LocalPose,
    whole: LocalPose,
    /// For each joint, in model space: below, in the whole layer, in its reference, and in the end.
    turns: Vec<[Quat; 4]>,
}

impl ModelSpace {
    /// Gets the blender ready for the whole layer, which may add to a reference pose.
    pub fn begin(&mut self, blender: &mut Blender, skeleton: &Skeleton, from: Option<&LocalPose>) {
        blender.finish(skeleton);
        self.below.copy_from(&blender.pose);
        if let Some(from) = from {
            blender.pose.rotations.copy_from_slice(&from.rotations);
            blender.pose.known = Known::default();
        }
    }

    /// Keeps the whole layer, and gets the blender ready for it to be applied through its mask.
    pub fn keep_whole(&mut self, blender: &mut Blender) {
        self.whole.copy_from(&blender.pose);
        blender.pose.copy_from(&self.below);
    }

    pub fn finish(
        &mut self,
        blender: &mut Blender,
        skeleton: &Skeleton,
        mask: Option<&Mask>,
        from: Option<&LocalPose>,
    ) {
        self.turns.resize(skeleton.joints().len(), [Quat::IDENTITY; 4]);
        for &joint in skeleton.parents_first() {
            let slot = skeleton.0.slots[joint.index()] as usize;
            if slot / 8 >= blender.groups {
                continue;
            }
            let parent = skeleton.parent(joint).map(|parent| self.turns[parent.index()]);
            let [below, whole, reference, above] = parent.unwrap_or([Quat::IDENTITY; 4]);
            let local = |pose: &LocalPose| pose.rotation(slot).normalize();
            let (below, whole) = (below * local(&self.below), whole * local(&self.whole));
            let reference = from.map_or(reference, |from| reference * local(from));
            let wanted = if from.is_some() { whole * reference.conjugate() * below } else { whole };
            let made = match mask.map_or(1.0, |mask| mask.at(slot)) {
                0.0 => above * local(&self.below),
                share => below.lerp(wanted, share),
            };
            blender.pose.set_rotation(slot, (above.conjugate() * made).normalize());
            self.turns[joint.index()] = [below, whole, reference, made];
        }
    }
}
