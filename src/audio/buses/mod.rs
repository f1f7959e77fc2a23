//! The game thread's side of the buses: the tree, its settings, and what they mean for sources.

mod preset;
mod publish;

use std::sync::Arc;

pub use preset::Preset;
pub(crate) use preset::Setting;

use super::effect::{Effect, EffectParam, ParamSpec};
use super::mixer::format::Format;
use super::mixer::graph::{
    BusEdit, BusNode, Knob, MASTER, MAX_BUSES, MAX_EFFECTS_PER_BUS, MAX_SENDS_PER_BUS, MeterCell,
};
use super::mixer::protocol::Command;
use super::mixer::rack::Rack;
use super::mixer::ramp::Ramp;
use crate::error::error;
use crate::id::{Arena, IdTable, RawId, define_id};
use crate::{Easing, Result};

define_id! {
    /// A bus: a place where sounds are summed, changed and passed on toward the master.
    BusId
}

define_id! {
    /// An effect on a bus.
    EffectId
}

define_id! {
    /// A [`Preset`] that has been added.
    PresetId
}

/// What a bus means for the sources that play on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BusState {
    /// The gain along all paths to the output. 0 if it is muted, or another bus is soloed.
    pub gain: f32,
    pub paused: bool,
    pub speed: f32,
    pub parent: Option<usize>,
    pub voice_limit: usize,
    pub removed: bool,
}

/// A value that the game sets and presets overlay.
#[derive(Clone, Copy, Debug)]
struct Control {
    knob: Knob,
    own: Ramp,
    /// What the mixer was last told.
    sent: Ramp,
    dirty: bool,
}

impl Control {
    fn new(knob: Knob, value: f32) -> Self {
        Self { knob, own: Ramp::steady(value), sent: Ramp::steady(value), dirty: false }
    }
}

#[derive(Debug)]
pub(crate) struct Bus {
    parent: Option<usize>,
    controls: Vec<Control>,
    pub solo: bool,
    pub paused: bool,
    pub speed: f32,
    pub voice_limit: usize,
    pub meter: Arc<MeterCell>,
    /// A removed bus keeps its index until it has faded out.
    removed: bool,
}

impl Bus {
    fn new(parent: Option<usize>) -> Self {
        let controls = vec![Control::new(Knob::Volume, 1.0), Control::new(Knob::Gate, 1.0)];
        let meter = Arc::default();
        Self {
            parent,
            controls,
            solo: false,
            paused: false,
            speed: 1.0,
            voice_limit: usize::MAX,
            meter,
            removed: false,
        }
    }

    fn sends(&self) -> impl Iterator<Item = (usize, &Ramp)> {
        self.controls.iter().filter_map(|control| match control.knob {
            Knob::Send { to } => Some((to, &control.sent)),
            _ => None,
        })
    }

    /// The value that the game last set.
    pub fn setting(&self, knob: Knob) -> Option<f32> {
        self.controls.iter().find(|control| control.knob == knob).map(|control| control.own.to)
    }
}

#[derive(Debug)]
struct Mounted {
    bus: usize,
    key: u32,
    specs: Vec<ParamSpec>,
    side_chain: Option<usize>,
}

#[derive(Debug)]
struct Overlay {
    settings: Vec<(usize, Knob, f32)>,
    weight: Ramp,
    /// The weight has moved since the mixer was last told.
    dirty: bool,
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
    /// In the order in which they were added.
    overlays: Vec<(RawId, Overlay)>,
    overlay_ids: IdTable,
    leaving: Vec<Leaving>,
    /// Every bus, after all that feed it.
    order: Vec<usize>,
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
        let mut buses = Self {
            format,
            ids,
            buses: vec![master],
            effects: Arena::default(),
            next_effect_key: 0,
            overlays: Vec::new(),
            overlay_ids: IdTable::default(),
            leaving: Vec::new(),
            order: vec![MASTER],
            states: Vec::new(),
            busy: true,
            outbox: Vec::new(),
        };
        buses.derive_states(0);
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

    pub fn add(&mut self, parent: BusId) -> Result<BusId> {
        let parent = self.find(parent)?;
        if self.ids.len() == MAX_BUSES {
            return Err(error!(TooLarge, "there are already {MAX_BUSES} buses"));
        }
        let (id, bus) = (self.ids.allocate(), Bus::new(Some(parent)));
        let index = id.index as usize;
        let node = BusNode::new(self.format, Some(parent), bus.meter.clone());
        match self.buses.get_mut(index) {
            Some(slot) => *slot = bus,
            None => self.buses.push(bus),
        }
        self.outbox.push(Command::SetBus(index, Some(node)));
        // Nothing feeds it yet, so it can go first.
        self.order.insert(0, index);
        self.send_order();
        Ok(BusId(id))
    }

    /// Starts to fade out a bus and all under it.
    pub fn remove(&mut self, root: usize, now: i64) {
        for place in (0..self.order.len()).rev() {
            let index = self.order[place];
            let under_removed =
                self.buses[index].parent.is_some_and(|parent| self.buses[parent].removed);
            if !self.buses[index].removed && (index == root || under_removed) {
                self.turn(index, Knob::Gate, Ramp::new(1.0, 0.0, now, 0, Easing::Linear));
                self.buses[index].removed = true;
                self.leaving.push(Leaving { bus: index, effect: None, gone_by: None });
            }
        }
        let on_removed =
            |(id, effect): (RawId, &Mounted)| self.buses[effect.bus].removed.then_some(id);
        for id in self.effects.iter().filter_map(on_removed).collect::<Vec<_>>() {
            self.effects.remove(id);
        }
    }

    /// Sends a control from where it stands along the rest of `ramp`.
    pub fn turn(&mut self, bus: usize, knob: Knob, ramp: Ramp) {
        if let Some(control) =
            self.get_mut(bus).controls.iter_mut().find(|control| control.knob == knob)
        {
            control.own.retarget(ramp.start, ramp.to, ramp.frames, ramp.easing);
            control.dirty = true;
        }
    }

    /// Makes sure that there is a send, silent if it is new.
    pub fn connect(&mut self, from: usize, to: usize) -> Result<Knob> {
        let (knob, bus) = (Knob::Send { to }, &mut self.buses[from]);
        if bus.setting(knob).is_none() {
            if bus.sends().count() == MAX_SENDS_PER_BUS {
                return Err(error!(TooLarge, "a bus has at most {MAX_SENDS_PER_BUS} sends"));
            }
            bus.controls.push(Control::new(knob, 0.0));
            self.sort().inspect_err(|_| _ = self.buses[from].controls.pop())?;
        }
        Ok(knob)
    }

    pub fn add_effect(&mut self, bus: BusId, mut effect: Box<dyn Effect>) -> Result<EffectId> {
        let bus = self.find(bus)?;
        let is_effect = |control: &&Control| matches!(control.knob, Knob::Presence { .. });
        if self.buses[bus].controls.iter().filter(is_effect).count() == MAX_EFFECTS_PER_BUS {
            return Err(error!(TooLarge, "a bus has at most {MAX_EFFECTS_PER_BUS} effects"));
        }
        let specs = effect.params();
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
        self.outbox.push(Command::Bus(bus, BusEdit::AddEffect(key, rack)));
        Ok(EffectId(self.effects.insert(Mounted { bus, key, specs, side_chain: None })))
    }

    pub fn remove_effect(&mut self, effect: EffectId, now: i64) -> Option<()> {
        let Mounted { bus, key, .. } = self.effects.remove(effect.0)?;
        let frames = 2 * self.format.declick_frames();
        self.turn(
            bus,
            Knob::Presence { effect: key },
            Ramp::new(1.0, 0.0, now, frames, Easing::Linear),
        );
        self.leaving.push(Leaving { bus, effect: Some(key), gone_by: None });
        Some(())
    }

    pub fn set_side_chain(&mut self, effect: EffectId, key_bus: BusId) -> Result<()> {
        let side_chain = Some(self.find(key_bus)?);
        let mounted = self
            .effects
            .get_mut(effect.0)
            .ok_or_else(|| error!(NotFound, "{effect:?} is not an effect here"))?;
        let (bus, key, before) =
            (mounted.bus, mounted.key, std::mem::replace(&mut mounted.side_chain, side_chain));
        self.sort().inspect_err(|_| {
            self.effects.get_mut(effect.0).into_iter().for_each(|it| it.side_chain = before)
        })?;
        self.outbox.push(Command::Bus(bus, BusEdit::SetSideChain(key, side_chain)));
        Ok(())
    }

    /// The bus, knob and description of a parameter. The outer `None` is a stale id.
    pub fn param(
        &self,
        effect: EffectId,
        EffectParam(index): EffectParam,
    ) -> Option<(usize, Knob, Option<&ParamSpec>)> {
        let mounted = self.effects.get(effect.0)?;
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
        let id = self.overlay_ids.allocate();
        self.overlays.push((id, Overlay { settings, weight: Ramp::steady(0.0), dirty: false }));
        Ok(PresetId(id))
    }

    pub fn weigh_preset(&mut self, preset: PresetId, ramp: Ramp) -> Option<()> {
        let (_, overlay) = self.overlays.iter_mut().find(|(id, _)| *id == preset.0)?;
        overlay.weight.retarget(ramp.start, ramp.to, ramp.frames, ramp.easing);
        (overlay.dirty, self.busy) = (true, true);
        Some(())
    }

    pub fn remove_preset(&mut self, preset: PresetId) -> Option<()> {
        self.overlay_ids.free(self.overlay_ids.index(preset.0)?);
        let (_, overlay) =
            self.overlays.remove(self.overlays.iter().position(|(id, _)| *id == preset.0)?);
        publish::touch(&mut self.buses, &overlay);
        self.busy = true;
        Some(())
    }

    /// The buses that must run after this one.
    fn listeners_of(&self, index: usize) -> impl Iterator<Item = usize> {
        let bus = &self.buses[index];
        let keyed = self.effects.iter().filter(move |(_, effect)| effect.side_chain == Some(index));
        bus.parent
            .into_iter()
            .chain(bus.sends().map(|(to, _)| to))
            .chain(keyed.map(|(_, effect)| effect.bus))
    }

    /// Puts every bus after all that feed it, unless they form a circle.
    fn sort(&mut self) -> Result<()> {
        let mut feeders = vec![0_usize; self.buses.len()];
        self.order
            .iter()
            .flat_map(|&index| self.listeners_of(index))
            .for_each(|to| feeders[to] += 1);
        let mut order: Vec<usize> =
            self.order.iter().copied().filter(|&index| feeders[index] == 0).collect();
        let mut next = 0;
        while let Some(&index) = order.get(next) {
            for to in self.listeners_of(index) {
                feeders[to] -= 1;
                order.extend((feeders[to] == 0).then_some(to));
            }
            next += 1;
        }
        if order.len() < self.order.len() {
            return Err(error!(InvalidArgument, "that would feed a bus back into itself"));
        }
        self.order = order;
        self.send_order();
        Ok(())
    }

    fn send_order(&mut self) {
        self.outbox.push(Command::Order(self.order.as_slice().into()));
        self.busy = true;
    }
}

fn encode(spec: &ParamSpec, value: f32) -> Result<f32> {
    spec.encode(value).ok_or_else(|| {
        error!(InvalidArgument, "{value} is outside {:?}, the range of {}", spec.range, spec.name)
    })
}
