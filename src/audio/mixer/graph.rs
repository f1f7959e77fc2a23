//! The mixer's side of the buses: their buffers, effects and wiring.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::format::{Channel, Format, Window};
use super::kernels::{Gain, add_scaled, apply_ramp, measure, padded};
use super::loudness::LoudnessGauge;
use super::rack::{Rack, RackContext};
use super::ramp::Ramp;
use crate::simd::{Level, dispatch};

pub(crate) const MAX_BUSES: usize = 1_024;
pub(crate) const MAX_EFFECTS_PER_BUS: usize = 16;
pub(crate) const MAX_SENDS_PER_BUS: usize = 8;
/// The master's index.
pub(crate) const MASTER: usize = 0;

/// A bus's levels, as the bits of floats.
#[derive(Debug, Default)]
pub(crate) struct MeterCell {
    pub peak: AtomicU32,
    pub mean_square: AtomicU32,
}

/// A value on a bus that can glide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Knob {
    Volume,
    /// 0 while the bus is muted or on its way out, otherwise 1.
    Gate,
    Send {
        to: usize,
    },
    /// Effects are told apart by a key, since their places shift.
    Presence {
        effect: u32,
    },
    EffectParam {
        effect: u32,
        index: usize,
    },
}

pub(crate) enum BusEdit {
    Turn(Knob, Ramp),
    AddEffect(u32, Box<Rack>),
    RemoveEffect(u32),
    SetSideChain(u32, Option<usize>),
    SetParent(usize),
    /// Forgets a send to, and any side chain from, a bus that is going.
    Forget(usize),
}

pub(crate) struct BusNode {
    channels: Box<[Channel]>,
    /// Its parent, and the one that it had before, with the gain of each.
    parents: [Option<(usize, Ramp)>; 2],
    pub loudness: Option<Box<LoudnessGauge>>,
    volume: Ramp,
    gate: Ramp,
    /// Both have their full capacity from the start.
    effects: Vec<(u32, Box<Rack>)>,
    sends: Vec<(usize, Ramp)>,
    /// The end of the last block that had input. `None` while the bus sleeps.
    fed_until: Option<i64>,
    meter: Arc<MeterCell>,
    peak: f32,
    mean_square: f32,
}

impl BusNode {
    pub fn new(format: Format, parent: Option<usize>, meter: Arc<MeterCell>) -> Box<Self> {
        Box::new(Self {
            channels: Channel::block(format),
            parents: [parent.map(|parent| (parent, Ramp::steady(1.0))), None],
            loudness: None,
            volume: Ramp::steady(1.0),
            gate: Ramp::steady(1.0),
            effects: Vec::with_capacity(MAX_EFFECTS_PER_BUS),
            sends: Vec::with_capacity(MAX_SENDS_PER_BUS),
            fed_until: None,
            meter,
            peak: 0.0,
            mean_square: 0.0,
        })
    }

    /// Applies an edit at `now`, and gives back an effect that it removed.
    pub fn edit(&mut self, edit: BusEdit, now: i64, declick_frames: u32) -> Option<Box<Rack>> {
        // A sleeping bus has nothing to click, and its first sound should find it set.
        let asleep = self.fed_until.is_none();
        match edit {
            BusEdit::Turn(knob, ramp) => {
                let current = self.knob(knob)?;
                match asleep {
                    true if ramp.frames <= declick_frames => *current = Ramp::steady(ramp.to),
                    true => *current = ramp,
                    false => current.merge(now, ramp, declick_frames),
                }
            }
            BusEdit::AddEffect(_, rack) if self.effects.len() == MAX_EFFECTS_PER_BUS => {
                return Some(rack);
            }
            BusEdit::AddEffect(key, mut rack) => {
                if !asleep {
                    rack.presence =
                        Ramp::new(0.0, 1.0, now, 2 * declick_frames, crate::Easing::Linear);
                }
                self.effects.push((key, rack));
            }
            BusEdit::RemoveEffect(key) => {
                let place = self.effects.iter().position(|effect| effect.0 == key)?;
                return Some(self.effects.remove(place).1);
            }
            BusEdit::SetSideChain(key, bus) => self.rack(key)?.side_chain = bus,
            BusEdit::SetParent(parent) => {
                let frames = if asleep { 0 } else { 2 * declick_frames };
                let fade = |from, to| Ramp::new(from, to, now, frames, crate::Easing::Linear);
                let old = self.parents[0].map(|(old, gain)| (old, fade(gain.at(now), 0.0)));
                self.parents = [Some((parent, fade(0.0, 1.0))), old];
            }
            BusEdit::Forget(bus) => {
                self.sends.retain(|send| send.0 != bus);
                for (_, rack) in &mut self.effects {
                    rack.side_chain.take_if(|side_chain| *side_chain == bus);
                }
            }
        }
        None
    }

    fn rack(&mut self, key: u32) -> Option<&mut Rack> {
        self.effects.iter_mut().find(|effect| effect.0 == key).map(|effect| &mut *effect.1)
    }

    fn knob(&mut self, knob: Knob) -> Option<&mut Ramp> {
        match knob {
            Knob::Volume => Some(&mut self.volume),
            Knob::Gate => Some(&mut self.gate),
            Knob::Presence { effect } => Some(&mut self.rack(effect)?.presence),
            Knob::EffectParam { effect, index } => self.rack(effect)?.params.get_mut(index),
            Knob::Send { to } => {
                if self.sends.len() < MAX_SENDS_PER_BUS
                    && self.sends.iter().all(|send| send.0 != to)
                {
                    self.sends.push((to, Ramp::steady(0.0)));
                }
                self.sends.iter_mut().find(|send| send.0 == to).map(|send| &mut send.1)
            }
        }
    }

    /// Updates the meter. Returns false, and silences the bus, if its sum has overflowed.
    fn meter(&mut self, level: Level, window: &Window, rate_hz: u32) -> bool {
        let (mut peak, mut energy) = (0.0_f32, 0.0);
        for channel in &self.channels {
            let levels = dispatch!(level, simd => measure(simd, &channel[..window.len]));
            (peak, energy) = (peak.max(levels.0), energy + levels.1);
        }
        if !energy.is_finite() {
            self.channels.fill(Channel::SILENT);
            return false;
        }
        // Both fall back with a time constant of a tenth of a second.
        let share = (10.0 * window.len as f32 / rate_hz as f32).min(1.0);
        let mean_square = energy / (window.len * self.channels.len()) as f32;
        self.show(
            peak.max(self.peak * (1.0 - share)),
            self.mean_square + (mean_square - self.mean_square) * share,
        );
        true
    }

    fn show(&mut self, peak: f32, mean_square: f32) {
        (self.peak, self.mean_square) = if peak < 1e-9 { (0.0, 0.0) } else { (peak, mean_square) };
        self.meter.peak.store(self.peak.to_bits(), Relaxed);
        self.meter.mean_square.store(self.mean_square.to_bits(), Relaxed);
    }
}

pub(crate) struct Graph {
    pub times_effects: bool,
    format: Format,
    pub buses: Box<[Option<Box<BusNode>>]>,
    /// Every bus, after all that feed it.
    pub order: Box<[usize]>,
    spare: Box<[Channel]>,
    silence: Box<[Channel]>,
}

impl Graph {
    pub fn new(format: Format, master: Box<BusNode>) -> Self {
        let mut buses: Box<[_]> = (0..MAX_BUSES).map(|_| None).collect();
        buses[MASTER] = Some(master);
        let (spare, silence) = (Channel::block(format), Channel::block(format));
        Self { times_effects: false, format, buses, order: [MASTER].into(), spare, silence }
    }

    /// Wakes a bus for the rest of the block, and gives its buffers to add to.
    #[inline]
    pub fn input(&mut self, bus: usize, window: &Window) -> Option<&mut [Channel]> {
        let bus = self.buses[bus].as_mut()?;
        bus.fed_until = Some(window.block.end);
        Some(&mut bus.channels)
    }

    /// Runs the buses that are awake, and leaves the mix in `output`. Returns how many faults the
    /// effects had.
    pub fn process(&mut self, level: Level, window: &Window, output: &mut [Channel]) -> u64 {
        let mut faults = 0;
        for place in 0..self.order.len() {
            let index = self.order[place];
            if let Some(mut bus) = self.buses[index].take_if(|bus| bus.fed_until.is_some()) {
                faults += self.run_bus(&mut bus, level, window);
                self.buses[index] = Some(bus);
            }
        }
        if let Some(master) = &self.buses[MASTER] {
            output.clone_from_slice(&master.channels);
        }
        for &index in &self.order {
            let Some(bus) = &mut self.buses[index] else { continue };
            let Some(fed_until) = bus.fed_until else {
                bus.loudness.iter_mut().for_each(|gauge| gauge.add(&self.silence, window.len));
                continue;
            };
            bus.channels.fill(Channel::SILENT);
            let tail: i64 = bus.effects.iter().map(|(_, rack)| rack.tail_frames).sum();
            if window.ends_block() && fed_until + tail < window.end() {
                bus.fed_until = None;
                bus.effects.iter_mut().for_each(|(_, rack)| rack.reset());
                bus.show(0.0, 0.0);
            }
        }
        faults
    }

    fn run_bus(&mut self, bus: &mut BusNode, level: Level, window: &Window) -> u64 {
        let (rate_hz, len) = (self.format.rate_hz(), padded(window.len));
        let mut faults = 0;
        for (_, rack) in &mut bus.effects {
            let side_chain = rack.side_chain.map(|index| match &self.buses[index] {
                Some(key) => &*key.channels,
                None => &*self.silence,
            });
            let context = RackContext { level, rate_hz, window, side_chain, dry: &mut self.spare };
            let started = self.times_effects.then(web_time::Instant::now);
            faults += u64::from(!rack.process(&mut bus.channels, context));
            if let Some(started) = started {
                rack.nanos.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
            }
        }
        for ramp in [&bus.volume, &bus.gate] {
            scale(level, ramp, window, &mut bus.channels);
        }
        faults += u64::from(!bus.meter(level, window, rate_hz));
        bus.loudness.iter_mut().for_each(|gauge| gauge.add(&bus.channels, window.len));
        for (to, ramp) in bus.parents.iter().flatten().chain(&bus.sends) {
            let moves = ramp.moves_in(&window.block);
            let gain = if moves { 1.0 } else { ramp.at(window.start) };
            let Some(target) = self.buses[*to].as_mut().filter(|_| gain != 0.0) else { continue };
            target.fed_until = Some(window.block.end);
            if moves {
                self.spare.clone_from_slice(&bus.channels);
                scale(level, ramp, window, &mut self.spare);
            }
            let sent = if moves { &self.spare } else { &bus.channels };
            for (from, to) in sent.iter().zip(&mut target.channels) {
                dispatch!(level, simd => add_scaled(simd, &from[..len], Gain::steady(gain), to));
            }
        }
        faults
    }
}

fn scale(level: Level, ramp: &Ramp, window: &Window, channels: &mut [Channel]) {
    if ramp.moves_in(&window.block) || ramp.at(window.start) != 1.0 {
        for channel in channels {
            dispatch!(level, simd => apply_ramp(simd, ramp, window.start, &mut channel[..padded(window.len)]));
        }
    }
}
