//! What an emitter or a marker plays.

use std::collections::HashMap;
use std::task::Poll;

use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_reflect::prelude::*;

use crate::assets::Sound;
use crate::bank::Banks;
use crate::engine::Foley;

/// What to play. A sound's handle converts to one, and so does an event's name.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone, Debug)]
#[non_exhaustive]
pub enum Cue {
    /// A sound file.
    Sound(Handle<Sound>),
    /// An event or a piece of music in an [`ActiveBank`](crate::ActiveBank).
    Event(String),
}

impl Default for Cue {
    fn default() -> Self {
        Self::Event(String::new())
    }
}

impl From<Handle<Sound>> for Cue {
    fn from(sound: Handle<Sound>) -> Self {
        Self::Sound(sound)
    }
}

impl From<&str> for Cue {
    fn from(event: &str) -> Self {
        Self::Event(event.into())
    }
}

/// The first version of each sound that has been played, which takes on every later one.
#[derive(Resource, Debug, Default)]
pub struct PlayedSounds(HashMap<AssetId<Sound>, foley::audio::Sound>);

pub fn reload_sounds(
    assets: Res<Assets<Sound>>,
    mut changes: MessageReader<AssetEvent<Sound>>,
    mut played: ResMut<PlayedSounds>,
) {
    for change in changes.read() {
        match *change {
            AssetEvent::Modified { id } => {
                if let Some((old, new)) = played.0.get(&id).zip(assets.get(id)) {
                    old.replace(&new.0);
                }
            }
            AssetEvent::Removed { id } => _ = played.0.remove(&id),
            _ => {}
        }
    }
}

/// Turns our cues into foley's.
#[derive(SystemParam)]
pub struct Cues<'w> {
    sounds: Res<'w, Assets<Sound>>,
    server: Res<'w, AssetServer>,
    banks: Res<'w, Banks>,
    played: ResMut<'w, PlayedSounds>,
}

impl Cues<'_> {
    pub fn have_banks_changed(&self) -> bool {
        self.banks.is_changed()
    }

    pub fn are_banks_loading(&self) -> bool {
        self.banks.is_loading
    }

    /// Pending while its asset loads, and `None` if there is no such thing, which has been logged.
    pub fn resolve(&mut self, cue: &Cue, foley: &mut Foley) -> Poll<Option<foley::audio::Cue>> {
        let found = match cue {
            Cue::Sound(handle) => match self.sounds.get(handle) {
                Some(sound) => {
                    let sound = self.played.0.entry(handle.id()).or_insert_with(|| sound.0.clone());
                    Some(foley::audio::Cue::new(sound).bus(foley.own_bus))
                }
                // The asset server has said why.
                None if self.server.load_state(handle).is_failed() => None,
                None => return Poll::Pending,
            },
            Cue::Event(name) if foley.audio().banks().any(|it| it.is_endless(name).is_some()) => {
                Some(foley::audio::Cue::event(name))
            }
            Cue::Event(_) if self.banks.is_loading => return Poll::Pending,
            Cue::Event(name) => {
                foley.complain(format_args!("no active bank has an event called \"{name}\""));
                None
            }
        };
        Poll::Ready(found)
    }
}
