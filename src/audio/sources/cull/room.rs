//! What is left under every cap: the real cap, the buses' voice limits and the cues' limits.

use std::collections::HashMap;

use crate::audio::sources::limit::Tally;
use crate::audio::sources::scene::Scene;

#[derive(Debug, Default)]
pub(super) struct Room {
    /// Below zero where scheduled sources overdraw it.
    pub voices: isize,
    /// Empty if no bus has a limit.
    on_bus: Vec<usize>,
    under_limit: HashMap<Tally, u32>,
}

impl Room {
    pub fn reset(&mut self, scene: &Scene, voices: usize) {
        self.voices = voices as isize;
        self.on_bus.clear();
        if scene.buses.iter().any(|bus| bus.voice_limit < usize::MAX) {
            self.on_bus.resize(scene.buses.len(), 0);
        }
        self.under_limit.clear();
    }

    /// Becomes what another has left of the real cap and on the buses.
    pub fn copy_voices(&mut self, other: &Self) {
        self.voices = other.voices;
        self.on_bus.clone_from(&other.on_bus);
    }

    pub fn has_bus_limits(&self) -> bool {
        !self.on_bus.is_empty()
    }

    /// Those of a bus and the buses above it that have no voice to spare.
    pub fn full_buses(&self, scene: &Scene, bus: u16) -> impl Iterator<Item = usize> {
        let above = scene.buses_above(bus).take_while(|_| self.has_bus_limits());
        above.filter(|&bus| {
            self.on_bus.get(bus).is_some_and(|&count| count >= scene.buses[bus].voice_limit)
        })
    }

    pub fn is_over_limit(&self, scene: &Scene, index: usize) -> bool {
        let count = |tally| self.under_limit.get(&tally).copied().unwrap_or(0);
        scene.emitters[index].is_tied()
            && scene.sources[index].limits.counted().any(|(tally, it)| count(tally) >= it.sources)
    }

    pub fn fits(&self, scene: &Scene, index: usize) -> bool {
        self.voices > 0
            && self.full_buses(scene, scene.emitters[index].bus).next().is_none()
            && !self.is_over_limit(scene, index)
    }

    /// Counts a voice against the real cap and its buses, or with -1 takes that back.
    pub fn count_voice(&mut self, scene: &Scene, index: usize, change: isize) {
        self.voices -= change;
        if self.has_bus_limits() {
            for bus in scene.buses_above(scene.emitters[index].bus) {
                self.on_bus[bus] = self.on_bus[bus].wrapping_add_signed(change);
            }
        }
    }

    /// Counts a voice against every cap, or with -1 takes that back.
    pub fn count(&mut self, scene: &Scene, index: usize, change: i8) {
        self.count_voice(scene, index, change.into());
        self.count_limits(scene, index, change);
    }

    pub fn count_limits(&mut self, scene: &Scene, index: usize, change: i8) {
        if scene.emitters[index].is_tied() {
            for (tally, _) in scene.sources[index].limits.counted() {
                let count = self.under_limit.entry(tally).or_default();
                *count = count.wrapping_add_signed(change.into());
            }
        }
    }
}
