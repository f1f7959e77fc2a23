//! What a body remembers from one step to the next. It is saved beside the state.

use glam::Affine3A;

use crate::animation::body::{BodyPlan, MOST_LEGS, Plane, Ragdoll, Stance};
use crate::animation::model::avatar::Tail;

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// The tick that the feet and the springs were last brought to, and the placement then.
    pub clock: i64,
    pub placement: Affine3A,
    pub stance: Option<Stance>,
    pub tails: Vec<Option<Tail>>,
    /// What the game last said of the ground, and when.
    pub ground: [[Option<Plane>; 4]; MOST_LEGS],
    pub ground_at: i64,
    pub ragdoll: Ragdoll,
    /// What makes it blink when others do not.
    pub seed: u64,
}

impl Memory {
    pub fn copy_from(&mut self, other: &Self) {
        let (mut tails, mut joints) =
            (std::mem::take(&mut self.tails), std::mem::take(&mut self.ragdoll.joints));
        tails.clone_from(&other.tails);
        joints.clone_from(&other.ragdoll.joints);
        *self = Self { tails, ragdoll: Ragdoll { joints, ..other.ragdoll }, ..*other };
    }

    pub fn clear(&mut self) {
        self.copy_from(&Self::default());
    }

    /// Lets the feet and the springs start afresh.
    pub fn forget(&mut self) {
        self.stance = None;
        self.tails.fill(None);
    }

    /// Moves all that it holds of the world along with the character.
    pub fn carry(&mut self, plan: &BodyPlan, by: &Affine3A) {
        let rise = (*by * self.placement).translation.y - self.placement.translation.y;
        self.placement = *by * self.placement;
        self.stance.iter_mut().for_each(|stance| stance.carry(by, rise));
        plan.avatar.carry(&mut self.tails, by);
    }
}
