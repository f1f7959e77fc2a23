//! The entities that play sounds and events.

use std::task::Poll;

use bevy_asset::Handle;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use foley::audio::{EndReason, Falloff, SourceId};

use crate::assets::Sound;
use crate::convert;
use crate::cue::{Cue, Cues};
use crate::engine::Foley;
use crate::events::SourceEnded;

/// Plays a sound or a bank's event, as soon as it has loaded.
///
/// If the entity has a `Transform`, it is heard from there and follows it. Otherwise it is heard as
/// it is, as music should be. Removing this component stops it, and inserting it again starts anew.
///
/// `volume`, `pitch`, `paused` and `released` act while it plays. The other fields are read when it
/// starts.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone, Debug)]
#[non_exhaustive]
pub struct Emitter {
    /// What it plays.
    pub cue: Cue,
    /// Its gain, where 1 changes nothing.
    pub volume: f32,
    /// Its speed, where 2 is an octave up.
    pub pitch: f32,
    /// Holds it where it is.
    pub paused: bool,
    /// Set this to let a loop play out, or an event play its tail.
    pub released: bool,
    /// Whether a sound loops. For an event, its bank says.
    pub looping: bool,
    /// The distances within which it is loudest, and at which it is silent. With none, an event has
    /// its bank's, and a sound has 1 and 100 metres.
    pub falloff: Option<[f32; 2]>,
    /// The bank's bus that it plays on. With none, an event has its own, and a sound follows
    /// virtual time.
    pub bus: Option<String>,
    /// What becomes of the entity when it ends.
    pub on_end: OnEnd,
}

/// What becomes of an [`Emitter`]'s entity once [`SourceEnded`] has been observed.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnEnd {
    /// It is despawned.
    #[default]
    Despawn,
    /// It stays, and loses its emitter.
    Remove,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            cue: Cue::default(),
            volume: 1.0,
            pitch: 1.0,
            paused: false,
            released: false,
            looping: false,
            falloff: None,
            bus: None,
            on_end: OnEnd::default(),
        }
    }
}

impl Emitter {
    /// Plays a sound file.
    pub fn new(sound: Handle<Sound>) -> Self {
        Self { cue: sound.into(), ..Self::default() }
    }

    /// Plays an event or a piece of music from an [`ActiveBank`](crate::ActiveBank).
    pub fn event(name: &str) -> Self {
        Self { cue: name.into(), ..Self::default() }
    }

    /// Sets its gain.
    #[must_use]
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets its speed.
    #[must_use]
    pub fn pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Has a sound loop.
    #[must_use]
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    /// Sets the distances within which it is loudest, and at which it is silent.
    #[must_use]
    pub fn falloff(self, near: f32, far: f32) -> Self {
        Self { falloff: Some([near, far]), ..self }
    }

    /// Has it play on a bank's bus.
    #[must_use]
    pub fn bus(self, name: &str) -> Self {
        Self { bus: Some(name.into()), ..self }
    }

    /// Says what becomes of the entity when it ends.
    #[must_use]
    pub fn on_end(self, on_end: OnEnd) -> Self {
        Self { on_end, ..self }
    }

    fn dress(&self, mut cue: foley::audio::Cue, foley: &mut Foley) -> foley::audio::Cue {
        if self.looping && matches!(self.cue, Cue::Sound(_)) {
            cue = cue.looping();
        }
        if self.paused {
            cue = cue.paused();
        }
        if let Some([near, far]) = self.falloff {
            cue = cue.falloff(Falloff::inverse(near, far));
        }
        if let Some(name) = &self.bus {
            let master = (name == "master").then(|| foley.audio().master());
            match master.or_else(|| foley.audio().bus_named(name)) {
                Some(bus) => cue = cue.bus(bus),
                None => foley.complain(format_args!("no active bank has a bus called \"{name}\"")),
            }
        }
        cue.volume(self.volume).pitch(self.pitch)
    }
}

/// The source of an [`Emitter`] that is playing. The plugin adds and removes it.
#[derive(Component, Debug)]
#[component(clone_behavior = Ignore)]
pub struct Source {
    id: SourceId,
    is_placed: bool,
    /// The volume and pitch, and the pause and release, that foley was last given.
    levels: [f32; 2],
    switches: [bool; 2],
}

impl Source {
    /// Its id, for calls on [`Foley`].
    pub fn id(&self) -> SourceId {
        self.id
    }
}

/// Marks an emitter that has yet to start.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Waiting;

pub fn await_start(new: On<Insert, Emitter>, mut commands: Commands) {
    commands.entity(new.entity).try_insert(Waiting);
}

pub fn stop(
    gone: On<Discard, Emitter>,
    sources: Query<&Source>,
    mut foley: ResMut<Foley>,
    mut commands: Commands,
) {
    if let Ok(source) = sources.get(gone.entity) {
        if foley.audio().tag(source.id).is_some() {
            foley.audio_mut().stop(source.id);
        }
        commands.entity(gone.entity).try_remove::<Source>();
    }
}

/// Tells observers, and then does as the emitter says, unless one of them has replaced it.
pub fn end(commands: &mut Commands, entity: Entity, reason: EndReason) {
    commands.entity(entity).try_remove::<(Source, Waiting)>();
    commands.trigger(SourceEnded { entity, reason });
    commands.entity(entity).queue_silenced(|mut entity: EntityWorldMut| {
        match entity.get::<Emitter>().filter(|_| !entity.contains::<Waiting>()).map(|it| it.on_end)
        {
            Some(OnEnd::Despawn) => entity.despawn(),
            Some(OnEnd::Remove) => _ = entity.remove::<Emitter>(),
            None => {}
        }
    });
}

pub fn start_emitters(
    waiting: Query<(Entity, &Emitter, Option<&GlobalTransform>), With<Waiting>>,
    mut cues: Cues,
    mut foley: ResMut<Foley>,
    mut commands: Commands,
) {
    for (entity, emitter, place) in &waiting {
        let Poll::Ready(cue) = cues.resolve(&emitter.cue, &mut foley) else { continue };
        if emitter.bus.is_some() && cues.are_banks_loading() {
            continue;
        }
        let Some(cue) = cue else {
            end(&mut commands, entity, EndReason::LoadFailed);
            continue;
        };
        let mut cue =
            emitter.dress(cue, &mut foley).tag(entity.to_bits()).emitter(entity.to_bits());
        if let Some(place) = place {
            cue = cue.at(place.translation()).facing(convert::facing(place.affine()));
        }
        let id = foley.audio_mut().play(cue);
        if foley.audio().tag(id).is_none() {
            end(&mut commands, entity, EndReason::Refused);
            continue;
        }
        if emitter.released {
            foley.audio_mut().release(id);
        }
        commands.entity(entity).try_remove::<Waiting>().try_insert(Source {
            id,
            is_placed: place.is_some(),
            levels: [emitter.volume, emitter.pitch],
            switches: [emitter.paused, emitter.released],
        });
    }
}

pub fn follow_emitters(
    mut changed: Query<(&Emitter, &mut Source), Changed<Emitter>>,
    mut foley: ResMut<Foley>,
) {
    let audio = foley.audio_mut();
    for (emitter, mut source) in &mut changed {
        let [volume, pitch] =
            std::mem::replace(&mut source.levels, [emitter.volume, emitter.pitch]);
        let [paused, released] =
            std::mem::replace(&mut source.switches, [emitter.paused, emitter.released]);
        if emitter.volume != volume {
            audio.set_volume(source.id, emitter.volume);
        }
        if emitter.pitch != pitch {
            audio.set_pitch(source.id, emitter.pitch);
        }
        if emitter.paused != paused {
            audio.set_paused(source.id, emitter.paused);
        }
        if emitter.released && !released {
            audio.release(source.id);
        }
    }
}

pub fn move_emitters(
    moved: Query<(&Source, &GlobalTransform), Changed<GlobalTransform>>,
    mut foley: ResMut<Foley>,
) {
    let audio = foley.audio_mut();
    for (source, place) in moved.iter().filter(|it| it.0.is_placed) {
        audio.set_position(source.id, place.translation());
        audio.set_facing(source.id, convert::facing(place.affine()));
    }
}
