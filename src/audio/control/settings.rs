//! Reading back what has been set.

use super::Audio;
use crate::Transform;
use crate::audio::effect::EffectParam;
use crate::audio::mixer::graph::Knob;
use crate::audio::sources::Source;
use crate::audio::{BusId, EffectId, SourceId};

/// # Reading settings back
///
/// Each gives what was last set or sent fading to. For a stale id that is `None` or `false`.
impl Audio {
    /// A source's [volume](Self::set_volume).
    pub fn volume(&self, source: SourceId) -> Option<f32> {
        self.read(source, Source::target_volume)
    }

    /// A source's [pitch](Self::set_pitch).
    pub fn pitch(&self, source: SourceId) -> Option<f32> {
        self.read(source, Source::target_pitch)
    }

    /// Whether a source itself is [paused](Self::set_paused), whatever its bus is.
    pub fn is_paused(&self, source: SourceId) -> bool {
        self.read(source, Source::is_set_paused) == Some(true)
    }

    /// Whether a source itself is [muted](Self::set_muted), whatever its bus is.
    pub fn is_muted(&self, source: SourceId) -> bool {
        self.read(source, Source::is_set_muted) == Some(true)
    }

    /// A source's [priority](Self::set_priority).
    pub fn priority(&self, source: SourceId) -> Option<u8> {
        Some(self.sources.emitter(self.sources.find(source)?).priority)
    }

    /// A source's [balance](Self::set_pan).
    pub fn pan(&self, source: SourceId) -> Option<f32> {
        self.read(source, |it| it.shaping().pan)
    }

    /// A source's [spread](Self::set_spread).
    pub fn spread(&self, source: SourceId) -> Option<f32> {
        self.read(source, |it| it.shaping().spread)
    }

    /// A source's [radius](Self::set_radius), in metres.
    pub fn radius(&self, source: SourceId) -> Option<f32> {
        self.read(source, |it| it.shaping().radius_m)
    }

    /// A source's [occlusion](Self::set_occlusion), without what rooms add.
    pub fn occlusion(&self, source: SourceId) -> Option<f32> {
        self.read(source, |it| it.shaping().occlusion)
    }

    /// The frequency of a source's [low-pass filter](Self::set_low_pass).
    pub fn low_pass(&self, source: SourceId) -> Option<f32> {
        self.read(source, |it| it.shaping().low_pass_hz)
    }

    /// The frequency of a source's [high-pass filter](Self::set_high_pass).
    pub fn high_pass(&self, source: SourceId) -> Option<f32> {
        self.read(source, |it| it.shaping().high_pass_hz)
    }

    /// Where a [listener](Self::set_listener) is, and how it is turned.
    pub fn listener(&self, listener: usize) -> Option<Transform> {
        let listener = (*self.sources.listeners().get(listener)?)?;
        let place = Transform::at(listener.position / self.sources.metres_per_unit);
        Some(place.with_rotation(listener.to_local.conjugate()))
    }

    /// Whether a bus itself is [muted](Self::set_bus_muted).
    pub fn is_bus_muted(&self, bus: BusId) -> bool {
        self.buses.get(bus).and_then(|it| it.setting(Knob::Gate)) == Some(0.0)
    }

    /// Whether a bus itself is [soloed](Self::set_bus_soloed).
    pub fn is_bus_soloed(&self, bus: BusId) -> bool {
        self.buses.get(bus).is_some_and(|it| it.solo)
    }

    /// Whether a bus itself is [paused](Self::set_bus_paused).
    pub fn is_bus_paused(&self, bus: BusId) -> bool {
        self.buses.get(bus).is_some_and(|it| it.paused)
    }

    /// A bus's own [speed](Self::set_bus_speed).
    pub fn bus_speed(&self, bus: BusId) -> Option<f32> {
        Some(self.buses.get(bus)?.speed)
    }

    /// The gain of a [send](Self::add_send). `None` if there is none between these buses.
    pub fn send(&self, from: BusId, to: BusId) -> Option<f32> {
        self.buses.get(from)?.setting(Knob::Send { to: self.buses.index(to)? })
    }

    /// An effect's first parameter of this name. Those of the built-in effects have the names that
    /// banks use, such as `"frequency"`.
    pub fn param_named(&self, effect: EffectId, name: &str) -> Option<EffectParam> {
        let spec = |index| self.buses.param(effect, EffectParam::new(index))?.2;
        (0..).map_while(spec).position(|spec| spec.name() == name).map(EffectParam::new)
    }

    fn read<T>(&self, source: SourceId, read: impl FnOnce(&Source) -> T) -> Option<T> {
        Some(read(self.sources.get(self.sources.find(source)?)))
    }
}
