//! Turns foley's events into Bevy's.

use bevy_ecs::prelude::*;
use foley::EngineEvent;
use foley::animation::{AnimationEvent, CharacterId, Controller, MarkerEvent, StateEvent};
use foley::audio::{AudioEvent, SourceId};

use crate::animator::Animator;
use crate::emitter::{self, Source};
use crate::engine::Foley;
use crate::events::*;

pub fn trigger_events(
    (animators, sources): (Query<&Animator>, Query<&Source>),
    mut foley: ResMut<Foley>,
    mut commands: Commands,
    mut events: Local<Vec<EngineEvent>>,
) {
    foley.drain_events(&mut events);
    for event in events.drain(..) {
        // The game may have sources and characters of its own, whose tags are no entities.
        let emitter = |tag, source| {
            Entity::try_from_bits(tag)
                .filter(|it| sources.get(*it).is_ok_and(|it| it.id() == source))
        };
        let character = |tag, id| {
            let entity = Entity::try_from_bits(tag)?;
            animators.get(entity).ok().filter(|animator| animator.id() == Some(id))?;
            Some((entity, foley.animation().animator(id)?.controller()))
        };
        match event {
            EngineEvent::Audio(AudioEvent::DeviceLost { error, .. }) => {
                tracing::warn!("{error}; going on in silence");
            }
            EngineEvent::Audio(event) => _ = trigger_audio(&mut commands, event, emitter),
            EngineEvent::Animation(event) => _ = trigger_animation(&mut commands, event, character),
            _ => {}
        }
    }
}

fn trigger_audio(
    commands: &mut Commands,
    event: AudioEvent,
    emitter: impl Fn(u64, SourceId) -> Option<Entity>,
) -> Option<()> {
    match event {
        AudioEvent::Ended { tag, source, reason, .. } => {
            emitter::end(commands, emitter(tag, source)?, reason);
        }
        AudioEvent::Marker { tag, source, name, .. } => {
            commands.trigger(AudioMarker { entity: emitter(tag, source)?, name });
        }
        AudioEvent::Beat { tag, source, segment, bar, beat, .. } => {
            commands.trigger(Beat { entity: emitter(tag, source)?, segment, bar, beat });
        }
        AudioEvent::Caption { tag, source, text, speaker, duration, .. } => {
            commands.trigger(Caption { entity: emitter(tag, source)?, text, speaker, duration });
        }
        _ => {}
    }
    Some(())
}

fn trigger_animation<'a>(
    commands: &mut Commands,
    event: AnimationEvent,
    character: impl Fn(u64, CharacterId) -> Option<(Entity, &'a Controller)>,
) -> Option<()> {
    let of_marker = |event: &MarkerEvent| {
        let (entity, rules) = character(event.tag, event.character)?;
        Some((entity, rules.marker_name(event.marker).unwrap_or_default().to_owned()))
    };
    let of_state = |event: &StateEvent| {
        let (entity, rules) = character(event.tag, event.character)?;
        let clip = || Some(rules.model().get(event.clip?)?.name());
        let name = event.state.and_then(|state| rules.state_name(state)).or_else(clip);
        Some((entity, name.unwrap_or_default().to_owned()))
    };
    match event {
        AnimationEvent::Marker(marker) => of_marker(&marker)
            .map(|(entity, name)| commands.trigger(MarkerCrossed { entity, name, marker })),
        AnimationEvent::RangeBegan(marker) => of_marker(&marker)
            .map(|(entity, name)| commands.trigger(RangeBegan { entity, name, marker })),
        AnimationEvent::RangeEnded(marker) => of_marker(&marker)
            .map(|(entity, name)| commands.trigger(RangeEnded { entity, name, marker })),
        AnimationEvent::Entered(state) => {
            of_state(&state).map(|(entity, name)| commands.trigger(StateEntered { entity, name }))
        }
        AnimationEvent::Exited(state) => {
            of_state(&state).map(|(entity, name)| commands.trigger(StateExited { entity, name }))
        }
        AnimationEvent::Finished(state) => {
            of_state(&state).map(|(entity, name)| commands.trigger(StateFinished { entity, name }))
        }
        AnimationEvent::MontageEnded(end) => {
            character(end.tag, end.character).map(|(entity, rules)| {
                let name =
                    end.montage.and_then(|it| rules.montage_name(it)).unwrap_or_default().into();
                commands.trigger(MontageEnded { entity, name, interrupted: end.interrupted });
            })
        }
        _ => None,
    }
}
