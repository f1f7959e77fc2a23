//! The sends of single sources. Few have any, so they are kept apart from the table.

use std::collections::HashMap;

use super::scene::Scene;
use crate::audio::BusId;
use crate::audio::mixer::orders::MAX_VOICE_SENDS;

#[derive(Debug, Default)]
pub(super) struct Sends(HashMap<u32, [(BusId, f32); MAX_VOICE_SENDS]>);

/// The bus's place among the scene's, unless it has been removed.
pub(super) fn index_of(scene: &Scene, bus: BusId) -> Option<usize> {
    Some(bus.0.index as usize).filter(|&at| scene.buses.get(at).is_some_and(|it| it.id == bus))
}

/// The product of the faders that a source on one bus passes before it meets another bus's sound.
#[inline]
pub(super) fn faders_between(scene: &Scene, from: u16, to: usize) -> f32 {
    let is_apart = |&own: &usize| scene.buses_above(to as u16).all(|above| above != own);
    let passed = scene.buses_above(from).take_while(is_apart);
    passed.fold(1.0, |gain, bus| (gain * scene.buses[bus].fader).min(1e6))
}

impl Sends {
    /// Returns false if the source has as many other sends as it can.
    pub fn set(&mut self, scene: &Scene, index: usize, bus: BusId, gain: f32) -> bool {
        let sends = self.0.entry(index as u32).or_default();
        let place = |is: &dyn Fn(&(BusId, f32)) -> bool| sends.iter().position(is);
        let found = place(&|send| send.0 == bus)
            .or_else(|| place(&|send| index_of(scene, send.0).is_none()))
            .or_else(|| place(&|send| send.1 == 0.0));
        found.map(|place| sends[place] = (bus, gain)).is_some() || gain == 0.0
    }

    pub fn get(&self, index: usize, bus: BusId) -> f32 {
        let mut sends = self.0.get(&(index as u32)).into_iter().flatten();
        sends.find(|send| send.0 == bus).map_or(0.0, |send| send.1)
    }

    pub fn has(&self, index: usize, bus: BusId) -> bool {
        self.0.get(&(index as u32)).is_some_and(|sends| sends.iter().any(|send| send.0 == bus))
    }

    pub fn copy(&mut self, from: usize, to: usize) {
        let sends = self.0.get(&(from as u32)).copied();
        self.0.insert(to as u32, sends.unwrap_or_default());
    }

    pub fn silence_all_but_those_of(&mut self, leader: usize, index: usize) {
        let given = self.0.get(&(leader as u32)).copied().unwrap_or_default();
        let sends = self.0.get_mut(&(index as u32)).into_iter().flatten();
        sends.filter(|send| !given.contains(send)).for_each(|send| send.1 = 0.0);
    }

    pub fn remove(&mut self, index: usize) {
        self.0.remove(&(index as u32));
    }

    /// Each send's bus and gain. It passes the faders that its source does, until the two meet.
    pub fn levels(&self, scene: &Scene, index: usize) -> impl Iterator<Item = (u16, f32)> {
        self.0.get(&(index as u32)).into_iter().flatten().map(move |&(bus, gain)| {
            let Some(to) = index_of(scene, bus) else { return (bus.0.index as u16, 0.0) };
            (to as u16, (gain * faders_between(scene, scene.emitters[index].bus, to)).min(1e6))
        })
    }
}
