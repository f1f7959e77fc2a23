//! Buses and effects as they stand, for whatever shows them.

use std::sync::atomic::Ordering::Relaxed;

use super::{BusId, Buses, EffectId, Mounted};
use crate::audio::effect::{EffectParam, ParamSpec};
use crate::audio::mixer::graph::Knob;

pub(crate) struct BusView {
    pub id: BusId,
    pub parent: Option<BusId>,
    pub volume: f32,
    pub fader: f32,
    pub slider: f32,
    pub muted: bool,
    pub soloed: bool,
    pub paused: bool,
    pub speed: f32,
    pub sends: Vec<(BusId, f32)>,
    pub effects: Vec<EffectView>,
}

pub(crate) struct EffectView {
    pub id: EffectId,
    pub name: &'static str,
    /// How long it has worked while the mixer was tapped.
    pub nanos: u64,
    pub params: Vec<(ParamSpec, f32)>,
}

impl Buses {
    /// What a parameter was last set to, without presets.
    pub fn param_value(&self, effect: EffectId, param: EffectParam) -> Option<f32> {
        let (bus, knob, spec) = self.param(effect, param)?;
        Some(spec?.decode(self.buses[bus].setting(knob)?))
    }

    pub fn views(&self) -> impl Iterator<Item = BusView> {
        let mut mounted: Vec<_> = self.effects.iter().collect();
        mounted.sort_by_key(|(_, it)| (it.bus, it.key));
        let id = |index: usize| self.ids.id_at(index).map(BusId);
        self.buses.iter().enumerate().filter(|it| !it.1.removed).filter_map(move |(index, bus)| {
            let own = mounted[mounted.partition_point(|it| it.1.bus < index)..].iter();
            let effects = own
                .take_while(|it| it.1.bus == index)
                .map(|it| self.effect_view(EffectId(it.0), it.1));
            let send = |(to, _)| Some((id(to)?, bus.setting(Knob::Send { to })?));
            Some(BusView {
                id: id(index)?,
                parent: bus.parent.and_then(id),
                volume: bus.setting(Knob::Volume)?,
                fader: self.states.get(index).map_or(1.0, |state| state.fader),
                slider: bus.slider,
                muted: bus.setting(Knob::Gate)? == 0.0,
                soloed: bus.solo,
                paused: bus.paused,
                speed: bus.speed,
                sends: bus.sends().filter_map(send).collect(),
                effects: effects.collect(),
            })
        })
    }

    fn effect_view(&self, id: EffectId, mounted: &Mounted) -> EffectView {
        let value = |index| self.param_value(id, EffectParam(index)).unwrap_or_default();
        let params =
            mounted.specs.iter().enumerate().map(|(index, spec)| (spec.clone(), value(index)));
        EffectView {
            id,
            name: mounted.name,
            nanos: mounted.nanos.load(Relaxed),
            params: params.collect(),
        }
    }
}
