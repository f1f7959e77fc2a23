//! Who waits for which event. A wait costs nothing until its event comes.

use std::collections::{BTreeMap, HashMap};

use crate::AudioTime;
use crate::animation::{self, CharacterId, MarkerEvent, MarkerId, StateId};
use crate::audio::{EndReason, SourceId};
use crate::tasks::Trigger;

#[derive(Debug)]
pub(super) enum Wait {
    Marker(MarkerId, Trigger<MarkerEvent>),
    State(StateId, Trigger<()>),
}

#[derive(Debug, Default)]
pub(super) struct Waits {
    sources: HashMap<SourceId, Vec<Trigger<EndReason>>>,
    characters: HashMap<CharacterId, Vec<Wait>>,
    times: BTreeMap<AudioTime, Vec<Trigger<()>>>,
}

/// Adds a wait to a list, in place of those that were given up.
fn join<T>(waiting: &mut Vec<Trigger<T>>, trigger: Trigger<T>) {
    if waiting.len() == waiting.capacity() {
        waiting.retain(Trigger::is_awaited);
    }
    waiting.push(trigger);
}

impl Waits {
    pub fn for_end(&mut self, source: SourceId, trigger: Trigger<EndReason>) {
        join(self.sources.entry(source).or_default(), trigger);
    }

    pub fn for_time(&mut self, time: AudioTime, trigger: Trigger<()>) {
        join(self.times.entry(time).or_default(), trigger);
    }

    pub fn for_character(&mut self, character: CharacterId, wait: Wait) {
        let waiting = self.characters.entry(character).or_default();
        waiting.retain(|wait| match wait {
            Wait::Marker(_, trigger) => trigger.is_awaited(),
            Wait::State(_, trigger) => trigger.is_awaited(),
        });
        waiting.push(wait);
    }

    pub fn on_end(&mut self, source: SourceId, reason: EndReason) {
        self.sources.remove(&source).into_iter().flatten().for_each(|trigger| trigger.fire(reason));
    }

    pub fn on_heard(&mut self, heard: AudioTime) {
        while let Some(due) = self.times.first_entry().filter(|first| *first.key() <= heard) {
            due.remove().into_iter().for_each(|trigger| trigger.fire(()));
        }
    }

    pub fn on_animation(&mut self, event: &animation::AnimationEvent) {
        let (character, marker, state) = match event {
            animation::AnimationEvent::Marker(event) => (event.character, Some(event), None),
            animation::AnimationEvent::Entered(event) => (event.character, None, event.state),
            _ => return,
        };
        let is_met = |wait: &mut Wait| match wait {
            Wait::Marker(wanted, _) => marker.is_some_and(|event| event.marker == *wanted),
            Wait::State(wanted, _) => state == Some(*wanted),
        };
        for wait in self
            .characters
            .get_mut(&character)
            .into_iter()
            .flat_map(|waiting| waiting.extract_if(.., is_met))
        {
            match (wait, marker) {
                (Wait::Marker(_, trigger), Some(event)) => trigger.fire(*event),
                (Wait::State(_, trigger), _) => trigger.fire(()),
                (Wait::Marker(..), None) => {}
            }
        }
    }

    /// Ends the waits on a character that has gone.
    pub fn on_despawn(&mut self, character: CharacterId) {
        self.characters.remove(&character);
    }
}
