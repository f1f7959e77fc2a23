//! The entities that hear.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;

use crate::convert;
use crate::engine::Foley;

const LISTENERS: usize = 4;

/// Hears from its entity, facing -Z as a camera does. With none, placed sounds are silent.
///
/// The number is 0 to 3. Give each player of a split screen their own.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform)]
pub struct Listener(pub usize);

pub fn follow_listeners(
    listeners: Query<(&Listener, &GlobalTransform)>,
    mut foley: ResMut<Foley>,
    mut were_there: Local<[bool; LISTENERS]>,
) {
    let mut are_there = [false; LISTENERS];
    for (&Listener(index), place) in &listeners {
        foley.audio_mut().set_listener(index, convert::to_foley(place.affine()));
        are_there.get_mut(index).into_iter().for_each(|is_there| *is_there = true);
    }
    for index in (0..LISTENERS).filter(|&index| were_there[index] && !are_there[index]) {
        foley.audio_mut().remove_listener(index);
    }
    *were_there = are_there;
}
