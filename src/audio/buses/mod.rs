//! The game thread's side of the buses: the tree, its settings, and what they mean for sources.

mod bus;
pub(crate) mod clock;
mod control;
mod id;
mod preset;
mod publish;
pub(crate) mod view;
mod wiring;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub(crate) use bus::{Bus, BusState};
pub use id::{BusId, EffectId, PresetId};
pub use preset::Preset;

use super::cadence::Tick;
use super::effect::{Effect, EffectParam, ParamSpec};
use super::mixer::format::Format;
use super::mixer::graph::{
    BusEdit, BusNode, Knob, MASTER, MAX_BUSES, MAX_EFFECTS_PER_BUS, MAX_SENDS_PER_BUS,
};
use super::mixer::loudness::LoudnessGauge;
use super::mixer::protocol::Command;
use super::mixer::rack::Rack;
use super::mixer::ramp::Ramp;
use crate::error::error;
use crate::id::{Arena, IdTable};
use crate::{Fade, Result, Seconds};
use clock::MAX_SPEED;
use control::{Control, Overlay};
use preset::Setting;
use wiring::Wiring;

#[derive(Debug)]
struct Mounted {
    bus: usize,
    key: u32,
    name: &'static str,
    nanos: Arc<AtomicU64>,
    specs: Vec<ParamSpec>,
    side_chain: Option<usize>,
}

/// Something that fades out before the mixer lets go of it.
#[derive(Clone, Copy, Debug)]
struct Leaving {
    bus: usize,
    effect: Option<u32>,
    /// Set once the fade has been sent.
    gone_by: Option<i64>,
}

pub(crate) struct Buses {
    format: Format,
    ids: IdTable,
    buses: Vec<Bus>,
    effects: Arena<Mounted>,
    next_effect_key: u32,
    overlays: Arena<Overlay>,
    leaving: Vec<Leaving>,
    wiring: Wiring,
    states: Vec<BusState>,
    /// Something has changed or is still moving.
    busy: bool,
    outbox: Vec<Command>,
}

impl Buses {
    /// Also gives the mixer's side of the master.
    pub fn new(format: Format) -> (Self, Box<BusNode>) {
        let mut ids = IdTable::default();
        ids.allocate();
        let master = Bus::new(None);
        let node = BusNode::new(format, None, master.meter.clone());
        let mut wiring = Wiring::default();
        wiring.order.push(MASTER);
        let buses = Self {
            format,
            ids,
            buses: vec![master],
            effects: Arena::default(),
            next_effect_key: 0,
            overlays: Arena::default(),
            leaving: Vec::new(),
            wiring,
            states: vec![BusState::OUTPUT],
            busy: true,
            outbox: Vec::new(),
        };
        (buses, node)
    }

    pub fn master(&self) -> BusId {
        BusId(self.ids.id_at(MASTER).expect("the master is never removed"))
    }

    pub fn index(&self, bus: BusId) -> Option<usize> {
        self.ids.index(bus.0).filter(|&index| !self.buses[index].removed)
    }

    pub fn find(&self, bus: BusId) -> Result<usize> {
        self.index(bus).ok_or_else(|| error!(NotFound, "{bus:?} is not a bus here"))
    }

    pub fn get(&self, bus: BusId) -> Option<&Bus> {
        Some(&self.buses[self.index(bus)?])
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Bus {
        self.busy = true;
        &mut self.buses[index]
    }

    /// How fast a bus's clock will run after the next update. 0 if it will be paused.
    pub fn rate(&self, index: usize) -> f32 {
        let above =
            std::iter::successors(Some(&self.buses[index]), |bus| Some(&self.buses[bus.parent?]));
        let speed: f64 = above.map(|bus| f64::from(bus.speed) * f64::from(!bus.paused)).product();
        if speed > 0.0 { (speed as f32).clamp(MAX_SPEED.recip(), MAX_SPEED) } else { 0.0 }
    }

    /// Gives the new bus's index and state too.
    pub fn add(&mut self, parent: BusId, now: i64) -> Result<(BusId, usize, BusState)> {
        let parent = self.find(parent)?;
        if self.ids.len() == MAX_BUSES {
            return Err(error!(TooLarge, "there are already {MAX_BUSES} buses"));
        }
        let (id, bus) = (self.ids.allocate(), Bus::new(Some(parent)));
        let index = id.index as usize;
        let node = BusNode::new(self.format, Some(parent), bus.meter.clone());
        let above = self.states[parent];
        let mut state = BusState {
            id: BusId(id),
            fader: 1.0,
            parent: Some(parent),
            voice_limit: usize::MAX,
            ..above
        };
        if index == self.buses.len() {
            self.buses.push(bus);
            self.states.push(state);
        } else {
            // A cooldown may still be counting on the clock of the bus that was here.
            state.clock = self.states[index].clock;
            state.clock.set(now, above.clock.speed() as f32, above.clock.is_paused(), 0);
            (self.buses[index], self.states[index]) = (bus, state);
        }
        self.get_mut(parent).children.push(index);
        self.outbox.push(Command::SetBus(index, Some(node)));
        self.wiring.is_stale = true;
        Ok((BusId(id), index, state))
    }

    /// Starts to fade out a bus and all under it, and names each to `removed`.
    pub fn remove(&mut self, root: usize, tick: Tick, mut removed: impl FnMut(usize)) {
        let mut below = vec![root];
        while let Some(index) = below.pop() {
            if !std::mem::replace(&mut self.buses[index].removed, true) {
                self.turn(index, Knob::Gate, 0.0, Fade::default(), tick);
                self.leaving.push(Leaving { bus: index, effect: None, gone_by: None });
                below.append(&mut self.buses[index].children);
                removed(index);
            }
        }
    }

    /// Sends a control from where it stands to a value. On a bus that is paused a fade would never
    /// move, so there it counts in audio time.
    pub fn turn(&mut self, bus: usize, knob: Knob, to: f32, fade: Fade, tick: Tick) {
        let timed = fade.duration > Seconds::ZERO
            && !matches!(knob, Knob::Presence { .. })
            && self.rate(bus) > 0.0;
        if let Some(control) = self.buses[bus].control(knob) {
            control.turn(to, fade, &self.states[bus].clock, timed, tick);
            self.busy |= control.dirty;
        }
    }

    pub fn parent(&self, bus: BusId) -> Option<BusId> {
        self.ids.id_at(self.get(bus)?.parent?).map(BusId)
    }

    pub fn set_parent(&mut self, bus: usize, parent: usize) -> Result<()> {
        self.wiring.allow(&self.buses, bus, parent)?;
        let old = self.get_mut(bus).parent.replace(parent);
        if let Some(old) = old.filter(|&old| old != parent) {
            self.buses[old].children.retain(|&child| child != bus);
            self.buses[parent].children.push(bus);
            self.states[bus].parent = Some(parent);
            self.outbox.push(Command::Bus(bus, BusEdit::SetParent(parent)));
        }
        Ok(())
    }

    pub fn measure(&mut self, bus: usize, measured: bool) {
        let gauge = measured.then(|| LoudnessGauge::new(self.format)).flatten();
        self.get_mut(bus).loudness = gauge.as_ref().map(|gauge| gauge.cell.clone());
        self.outbox.push(Command::Measure(bus, gauge));
    }

    /// Makes sure that there is a send, silent if it is new.
    pub fn connect(&mut self, from: usize, to: usize) -> Result<Knob> {
        let (knob, bus) = (Knob::Send { to }, &self.buses[from]);
        if bus.setting(knob).is_none() {
            if bus.sends().count() == MAX_SENDS_PER_BUS {
                return Err(error!(TooLarge, "a bus has at most {MAX_SENDS_PER_BUS} sends"));
            }
            self.wiring.allow(&self.buses, from, to)?;
            self.get_mut(from).controls.push(Control::new(knob, 0.0));
        }
        Ok(knob)
    }

    pub fn add_effect(&mut self, bus: BusId, mut effect: Box<dyn Effect>) -> Result<EffectId> {
        let bus = self.find(bus)?;
        let is_effect = |control: &&Control| matches!(control.knob, Knob::Presence { .. });
        if self.buses[bus].controls.iter().filter(is_effect).count() == MAX_EFFECTS_PER_BUS {
            return Err(error!(TooLarge, "a bus has at most {MAX_EFFECTS_PER_BUS} effects"));
        }
        let (name, specs) = (effect.effect_name(), effect.params());
        let encoded: Vec<f32> =
            specs.iter().map(|spec| encode(spec, spec.value)).collect::<Result<_>>()?;
        effect.prepare(self.format);
        let key = self.next_effect_key;
        self.next_effect_key = key.wrapping_add(1);
        let controls = &mut self.get_mut(bus).controls;
        controls.push(Control::new(Knob::Presence { effect: key }, 1.0));
        let params = encoded.iter().enumerate();
        controls.extend(
            params.map(|(index, &value)| {
                Control::new(Knob::EffectParam { effect: key, index }, value)
            }),
        );
        let rack = Box::new(Rack::new(effect, &specs, &encoded));
        let nanos = rack.nanos.clone();
        self.outbox.push(Command::Bus(bus, BusEdit::AddEffect(key, rack)));
        Ok(EffectId(self.effects.insert(Mounted {
            bus,
            key,
            name,
            nanos,
            specs,
            side_chain: None,
        })))
    }

    fn mounted(&self, effect: EffectId) -> Option<&Mounted> {
        self.effects.get(effect.0).filter(|mounted| !self.buses[mounted.bus].removed)
    }

    pub fn remove_effect(&mut self, effect: EffectId, tick: Tick) -> Option<()> {
        self.mounted(effect)?;
        let Mounted { bus, key, side_chain, .. } = self.effects.remove(effect.0)?;
        self.stop_overhearing(key, side_chain);
        let fade = Seconds::from_millis(12).into();
        self.turn(bus, Knob::Presence { effect: key }, 0.0, fade, tick);
        self.leaving.push(Leaving { bus, effect: Some(key), gone_by: None });
        Some(())
    }

    fn stop_overhearing(&mut self, key: u32, side_chain: Option<usize>) {
        if let Some(bus) = side_chain {
            self.buses[bus].overheard_by.retain(|&(other, _)| other != key);
        }
    }

    pub fn side_chain(&self, effect: EffectId) -> Option<BusId> {
        self.ids.id_at(self.mounted(effect)?.side_chain?).map(BusId)
    }

    pub fn set_side_chain(&mut self, effect: EffectId, key_bus: BusId) -> Result<()> {
        let key_bus = self.find(key_bus)?;
        let &Mounted { bus, key, side_chain, .. } = self
            .mounted(effect)
            .ok_or_else(|| error!(NotFound, "{effect:?} is not an effect here"))?;
        self.wiring.allow(&self.buses, key_bus, bus)?;
        self.stop_overhearing(key, side_chain);
        self.get_mut(key_bus).overheard_by.push((key, bus));
        self.effects.get_mut(effect.0).into_iter().for_each(|it| it.side_chain = Some(key_bus));
        self.outbox.push(Command::Bus(bus, BusEdit::SetSideChain(key, Some(key_bus))));
        Ok(())
    }

    /// The bus, knob and description of a parameter. The outer `None` is a stale id.
    pub fn param(
        &self,
        effect: EffectId,
        EffectParam(index): EffectParam,
    ) -> Option<(usize, Knob, Option<&ParamSpec>)> {
        let mounted = self.mounted(effect)?;
        Some((
            mounted.bus,
            Knob::EffectParam { effect: mounted.key, index },
            mounted.specs.get(index),
        ))
    }

    pub fn add_preset(&mut self, preset: &Preset) -> Result<PresetId> {
        let mut settings = Vec::new();
        for &(setting, value) in &preset.settings {
            let gain = || encode(&ParamSpec::new("gain", 1.0, 0.0..=1_000.0), value);
            settings.push(match setting {
                Setting::Volume(bus) => (self.find(bus)?, Knob::Volume, gain()?),
                Setting::Send(from, to) => {
                    let (from, to, gain) = (self.find(from)?, self.find(to)?, gain()?);
                    (from, self.connect(from, to)?, gain)
                }
                Setting::EffectParam(effect, param) => match self.param(effect, param) {
                    Some((bus, knob, Some(spec))) => (bus, knob, encode(spec, value)?),
                    _ => {
                        return Err(error!(
                            NotFound,
                            "{effect:?} is not an effect here with {param:?}"
                        ));
                    }
                },
            });
        }
        let controls = settings.iter().map(|&(bus, knob, _)| (bus, knob)).collect();
        let id =
            self.overlays.insert(Overlay { controls, weight: Ramp::steady(0.0), dirty: false });
        for (bus, knob, value) in settings {
            self.buses[bus].control(knob).into_iter().for_each(|it| it.overlays.push((id, value)));
        }
        Ok(PresetId(id))
    }

    pub fn weigh_preset(&mut self, preset: PresetId, to: f32, fade: Fade, now: i64) -> Option<()> {
        let overlay = self.overlays.get_mut(preset.0)?;
        overlay.weight.retarget(now, to, self.format.ramp_frames(fade.duration), fade.easing);
        (overlay.dirty, self.busy) = (true, true);
        Some(())
    }

    pub fn preset_weight(&self, preset: PresetId) -> Option<f32> {
        Some(self.overlays.get(preset.0)?.weight.to)
    }

    pub fn remove_preset(&mut self, preset: PresetId) -> Option<()> {
        publish::touch(&mut self.buses, &self.overlays.remove(preset.0)?);
        self.busy = true;
        Some(())
    }
}

fn encode(spec: &ParamSpec, value: f32) -> Result<f32> {
    spec.encode(value).ok_or_else(|| {
        error!(InvalidArgument, "{value} is outside {:?}, the range of {}", spec.range, spec.name())
    })
}
