//! Sets of clips, swapped under the same states.

use super::Animator;
use super::state::Bits;
use crate::Seconds;
use crate::animation::controller::SetId;

/// # Sets of clips
impl Animator {
    /// Plays a set's clips in place of the usual ones, or with `None` the usual ones again. Every
    /// state goes on from the same share of its length, and the difference in pose dies away over
    /// `inertial`. A montage's section keeps its clip until it ends.
    pub fn use_set(&mut self, set: Option<SetId>, inertial: impl Into<Seconds>) {
        let (home, ticks) = (self.controller().clone(), inertial.into().ticks());
        let hash = set.map_or(0, |set| set.0.hash);
        let new = set.map_or(Some(home.clone()), |_| home.in_set(hash));
        let Some(new) = self.rejections.found("use_set", new) else { return };
        if !self.rejections.valid("use_set", ticks >= 0) || hash == self.state.acts().set {
            return;
        }
        let mut changed = Bits(0);
        for layer in self.state.awake_layers().filter(|_| ticks > 0) {
            let differs = self.state.layers[layer].entries().iter().any(|entry| {
                let clips = |controller| entry.source(controller).parts().map(|part| part.index);
                !clips(&self.controller).eq(clips(&new))
            });
            if differs {
                self.state.note_left(
                    &self.controller,
                    layer,
                    ticks,
                    &self.state.layers[layer].paces(),
                );
                changed.0 |= 1 << layer;
            }
        }
        self.state.acts_mut().set = hash;
        self.adopt(home, true);
        changed.for_each(|layer| self.state.note_entered(&self.controller, layer, ticks));
    }

    /// The set of clips in use.
    pub fn set(&self) -> Option<SetId> {
        let sets = &self.controller().graph.sets;
        sets.iter().find(|(key, ..)| key.hash == self.state.acts().set).map(|set| SetId(set.0))
    }
}
