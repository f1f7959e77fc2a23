//! The [`Animator`]'s calls, by id.

use super::Animation;
#[cfg(doc)]
use crate::animation::Animator;
use crate::animation::animator::{CharacterId, Detail, MarkerEvent, Montage, Play};
use crate::animation::body::{JointMotion, RagdollJoint};
use crate::animation::controller::{
    Controller, GoalId, Layer, LayerId, ParamId, ParamValue, SectionId, SetId, TriggerId,
};
use crate::animation::{JointId, MarkerId};
use crate::error::error;
use crate::{Result, Seconds, Transform};

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident $(<$generic:ident: $bound:ident>)? ($($argument:ident: $type:ty),*);)*) => {$(
        $(#[$doc])*
        #[doc = concat!("\n\nSee [`Animator::", stringify!($name), "`].")]
        #[inline]
        pub fn $name $(<$generic: $bound>)? (&mut self, character: CharacterId, $($argument: $type),*) {
            self.with(stringify!($name), character, |animator, _| animator.$name($($argument),*));
        }
    )*};
}

impl Animation {
    setters! {
        /// Plays a clip or a state.
        play(play: impl Into<Play>);
        /// Sets a parameter.
        set_param<T: ParamValue>(param: ParamId<T>, value: T);
        /// Sets a float with no damping.
        snap_param(param: ParamId<f32>, value: f32);
        /// Sets a trigger.
        trigger(trigger: TriggerId);
        /// Takes back a trigger.
        clear_trigger(trigger: TriggerId);
        /// Sets a layer's weight, from 0 to 1.
        set_layer_weight(layer: LayerId, weight: f32);
        /// Sets the rate of what a layer is playing.
        set_speed(layer: LayerId, speed: f32);
        /// Moves what a layer is playing to a time.
        seek(layer: LayerId, time: impl Into<Seconds>);
        /// Sets how fast a character's time runs. 0 pauses it.
        set_time_scale(scale: f32);
        /// Multiplies a character's time scale by that of the part of the world that it is in.
        set_group_scale(scale: f32);
        /// Chooses the joints that stay true at [`Detail::HEARD`].
        set_emitters(joints: &[JointId]);
        /// Sets the game's own number, which events carry.
        set_tag(tag: u64);
        /// Plays a montage.
        play_montage(montage: impl Into<Montage>);
        /// Interrupts the montage on a slot.
        stop_montage(slot: LayerId);
        /// Makes a section follow the one that is playing.
        queue_section(section: SectionId);
        /// Fades to a section now.
        jump_to_section(section: SectionId);
        /// Plays a set's clips in place of the usual ones.
        use_set(set: Option<SetId>, inertial: impl Into<Seconds>);
        /// Puts a goal at a place in the world.
        set_goal(goal: GoalId, transform: Transform);
        /// Takes a goal away.
        clear_goal(goal: GoalId);
        /// Shows joints where the game's physics has them.
        set_ragdoll(joints: &[RagdollJoint]);
        /// Moves planted feet and springs along with a lift or a ship.
        carry(by: Transform);
        /// Sets the shapes of the mouth.
        set_mouth(shapes: [f32; 5]);
    }

    /// Changes one character's controller or model. See [`Animator::set_controller`].
    pub fn set_controller(&mut self, character: CharacterId, controller: impl Into<Controller>) {
        let feels = self.with("set_controller", character, |animator, _| {
            animator.set_controller(controller);
            animator.feels_the_world()
        });
        self.feels_the_world |= feels == Some(true);
    }

    /// Writes where each of a character's joints is and how fast it moves. See
    /// [`Animator::write_motions`].
    pub fn write_motions(&mut self, character: CharacterId, out: &mut [JointMotion]) {
        self.with("write_motions", character, |animator, scratch| {
            animator.write_motions(scratch, out)
        });
    }

    /// Ends a character's ragdoll, and gives where to put it. See [`Animator::get_up`].
    pub fn get_up(&mut self, character: CharacterId) -> Option<Transform> {
        self.with("get_up", character, |animator, _| animator.get_up())?
    }

    /// Sets how much of a character's pose is worked out, and how often. One that comes back into
    /// sight or earshot is posed on the next frame.
    pub fn set_detail(&mut self, character: CharacterId, detail: Detail) {
        if let Some(index) = self.rejections.found("set_detail", self.ids.index(character.0)) {
            let slot = &mut self.slots[index];
            slot.stale |= slot.animator.detail.reach != detail.reach;
            slot.animator.set_detail(detail);
        }
    }

    /// Adds a layer above one character's others. See [`Animator::add_layer`].
    ///
    /// # Errors
    /// If the id is stale, or the layer names something that the model lacks.
    pub fn add_layer(&mut self, character: CharacterId, layer: Layer) -> Result<LayerId> {
        self.with("add_layer", character, |animator, _| animator.add_layer(layer))
            .unwrap_or_else(|| Err(error!(NotFound, "the character no longer exists")))
    }

    /// The travel of a character's root since this was last called. See
    /// [`Animator::take_root_motion`].
    pub fn take_root_motion(&mut self, character: CharacterId) -> Option<Transform> {
        Some(self.slots[self.ids.index(character.0)?].animator.take_root_motion())
    }

    /// Appends the markers that a character will cross within `horizon` if the game changes
    /// nothing. A disabled one crosses none. See [`Animator::predict`].
    #[inline]
    pub fn predict(
        &mut self,
        character: CharacterId,
        horizon: impl Into<Seconds>,
        out: &mut Vec<MarkerEvent>,
    ) {
        let slot = self.ids.index(character.0).map(|index| &mut self.slots[index]);
        if let Some(slot) = slot.filter(|slot| slot.active) {
            slot.animator.predict_and_note(horizon.into(), &mut self.lanes[0].scratch, out);
        }
    }

    /// How long until a character next crosses a marker, if that is within `horizon`.
    pub fn time_until(
        &mut self,
        character: CharacterId,
        marker: MarkerId,
        horizon: impl Into<Seconds>,
    ) -> Option<Seconds> {
        let slot = Some(&self.slots[self.ids.index(character.0)?]).filter(|slot| slot.active)?;
        slot.animator.time_until(marker, horizon, &mut self.lanes[0].scratch)
    }

    /// Changes a character's rate so that it next crosses a marker `after` from now. See
    /// [`Animator::land`].
    pub fn land(&mut self, character: CharacterId, marker: MarkerId, after: impl Into<Seconds>) {
        self.with("land", character, |animator, scratch| animator.land(marker, after, scratch));
    }
}
