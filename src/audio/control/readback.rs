//! Reading back the caps, the shape of the mix, and how a source is aimed.

use super::Audio;
use crate::Seconds;
use crate::audio::{BusId, Cone, Falloff, PresetId, SourceId};

impl Audio {
    /// The [cap on real voices](Self::set_real_voices).
    pub fn real_voices(&self) -> usize {
        self.sources.real_cap()
    }

    /// The [cap on virtual voices](Self::set_virtual_voices).
    pub fn virtual_voices(&self) -> usize {
        self.sources.virtual_cap()
    }

    /// The [latency that the game has added](Self::set_extra_latency).
    pub fn extra_latency(&self) -> Seconds {
        self.clock.extra_latency
    }

    /// A bus's [voice limit](Self::set_bus_voice_limit), if it has one.
    pub fn bus_voice_limit(&self, bus: BusId) -> Option<usize> {
        Some(self.buses.get(bus)?.voice_limit).filter(|limit| *limit != usize::MAX)
    }

    /// The bus that this one is [under](Self::set_bus_parent). The master is under none.
    pub fn bus_parent(&self, bus: BusId) -> Option<BusId> {
        self.buses.parent(bus)
    }

    /// Whether a bus's loudness is [being measured](Self::set_bus_measured).
    pub fn is_bus_measured(&self, bus: BusId) -> bool {
        self.buses.get(bus).is_some_and(|it| it.loudness.is_some())
    }

    /// The weight that a preset was last [sent fading to](Self::fade_preset).
    pub fn preset_weight(&self, preset: PresetId) -> Option<f32> {
        self.buses.preset_weight(preset)
    }

    /// A source's [falloff](Self::set_falloff).
    pub fn falloff(&self, source: SourceId) -> Option<&Falloff> {
        Some(self.sources.falloff(self.sources.find(source)?))
    }

    /// A source's [cone](Self::set_cone), if it has one.
    pub fn cone(&self, source: SourceId) -> Option<Cone> {
        self.sources.get(self.sources.find(source)?).shaping().cone
    }

    /// The way that a source is [facing](Self::set_facing), with a length of 1.
    pub fn facing(&self, source: SourceId) -> Option<[f32; 3]> {
        Some(self.sources.get(self.sources.find(source)?).shaping().facing.into())
    }

    /// A source's [velocity](Self::set_velocity), if the game has given one.
    pub fn velocity(&self, source: SourceId) -> Option<[f32; 3]> {
        self.sources.get(self.sources.find(source)?).shaping().velocity.map(Into::into)
    }

    /// The [loop region](Self::set_loop_region) that a source or its cue was given.
    pub fn loop_region(&self, source: SourceId) -> Option<std::ops::Range<u64>> {
        self.sources.get(self.sources.find(source)?).loop_region()
    }

    /// Whether a source [plays backward](Self::set_reversed).
    pub fn is_reversed(&self, source: SourceId) -> bool {
        self.sources.find(source).is_some_and(|index| self.sources.get(index).is_reversed())
    }
}
