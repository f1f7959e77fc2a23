//! Once a frame: tells the mixer what changed on the buses, and works out their effect on sources.

use super::clock::MAX_SPEED;
use super::control::Overlay;
use super::{Bus, BusId, BusState, Buses, Leaving};
use crate::audio::cadence::Tick;
use crate::audio::mixer::graph::{BusEdit, Knob};
use crate::audio::mixer::protocol::Command;

impl Buses {
    /// Adds this frame's commands to `outbox`. Gives the buses' states if they may have changed.
    pub fn publish(&mut self, tick: Tick, outbox: &mut Vec<Command>) -> Option<&[BusState]> {
        if !std::mem::take(&mut self.busy) {
            return None;
        }
        outbox.append(&mut self.outbox);
        self.see_off(tick.now, outbox);
        if self.wiring.is_stale {
            self.wiring.sort(&self.buses, |index| self.ids.id_at(index).is_some());
            outbox.push(Command::Order(self.wiring.order.as_slice().into()));
        }
        for (_, overlay) in self.overlays.iter_mut().filter(|(_, overlay)| overlay.dirty) {
            touch(&mut self.buses, overlay);
            overlay.dirty = overlay.weight.end() > tick.now;
            self.busy |= overlay.dirty;
        }
        // From the master down, so that each bus finds done all that it feeds.
        for place in (0..self.wiring.order.len()).rev() {
            let index = self.wiring.order[place];
            self.set_clock(index, tick);
            for control in &mut self.buses[index].controls {
                if control.dirty {
                    control.resolve(&self.overlays, &self.states[index].clock, tick);
                    outbox.push(Command::Bus(index, BusEdit::Turn(control.knob, control.sent)));
                }
                self.busy |= control.dirty || control.sent.end() > tick.now;
            }
            self.derive_state(index, tick);
        }
        let order = || self.wiring.order.iter().copied();
        if order().any(|index| self.buses[index].in_solo) {
            for index in order().filter(|&index| !self.buses[index].in_solo) {
                self.states[index].gain = 0.0;
            }
        }
        Some(&self.states)
    }

    fn above(&self, index: usize) -> &BusState {
        self.buses[index].parent.map_or(&BusState::OUTPUT, |parent| &self.states[parent])
    }

    fn set_clock(&mut self, index: usize, tick: Tick) {
        let above = self.above(index).clock;
        let (bus, clock) = (&mut self.buses[index], &mut self.states[index].clock);
        let speed = (bus.speed * above.speed() as f32).clamp(MAX_SPEED.recip(), MAX_SPEED);
        let paused = bus.paused || above.is_paused();
        if !clock.runs_at(speed, paused) {
            bus.controls.iter_mut().for_each(|control| control.leave_clock(clock, tick.now));
            let glide_frames = match clock.runs_at(speed, clock.is_paused()) {
                true => 0,
                false => bus.speed_cadence.glide_frames(tick),
            };
            clock.set(tick.now, speed, paused, glide_frames);
        }
    }

    fn derive_state(&mut self, index: usize, Tick { now, glide_frames, .. }: Tick) {
        let (bus, above) = (&self.buses[index], self.above(index));
        let sent: f32 =
            bus.sends().map(|(to, send)| send.peak_from(now) * self.states[to].path_gain).sum();
        let faders =
            bus.controls.iter().filter(|control| matches!(control.knob, Knob::Volume | Knob::Gate));
        let peak: f32 = faders.clone().map(|control| control.sent.peak_from(now)).product();
        let path_gain = (peak * (above.path_gain + sent)).min(1e9);
        let slider = (bus.slider * above.slider).min(1e3);
        self.states[index] = BusState {
            id: self.ids.id_at(index).filter(|_| !bus.removed).map(BusId).unwrap_or_default(),
            path_gain,
            gain: path_gain * slider,
            slider,
            fader: faders.map(|control| control.sent.at(now + i64::from(glide_frames))).product(),
            voice_limit: if bus.removed { usize::MAX } else { bus.voice_limit },
            ..self.states[index]
        };
        self.buses[index].in_solo =
            bus.solo && !bus.removed || bus.parent.is_some_and(|above| self.buses[above].in_solo);
    }

    /// Lets go of the buses and effects that have faded out.
    fn see_off(&mut self, now: i64, outbox: &mut Vec<Command>) {
        let mut leaving = std::mem::take(&mut self.leaving);
        let (fade_frames, buses) = (i64::from(self.format.frames_in_millis(50)), self.ids.len());
        leaving.retain_mut(|Leaving { bus, effect, gone_by }| {
            if *gone_by.get_or_insert(now + fade_frames) > now {
                return true;
            }
            match *effect {
                Some(key) => self.drop_effect(*bus, key, outbox),
                None => {
                    self.ids.free(*bus);
                    outbox.push(Command::SetBus(*bus, None));
                }
            }
            false
        });
        self.busy |= !leaving.is_empty();
        self.leaving = leaving;
        if self.ids.len() < buses {
            self.forget_gone_buses(outbox);
        }
    }

    fn drop_effect(&mut self, bus: usize, key: u32, outbox: &mut Vec<Command>) {
        let is_its = |knob| matches!(knob, Knob::Presence { effect } | Knob::EffectParam { effect, .. } if effect == key);
        self.buses[bus].controls.retain(|control| !is_its(control.knob));
        outbox.push(Command::Bus(bus, BusEdit::RemoveEffect(key)));
    }

    fn forget_gone_buses(&mut self, outbox: &mut Vec<Command>) {
        let is_gone = |bus: usize| self.ids.id_at(bus).is_none();
        for (index, bus) in self.buses.iter_mut().enumerate().filter(|&(index, _)| !is_gone(index))
        {
            bus.children.retain(|&child| !is_gone(child));
            bus.overheard_by.retain(|&(_, by)| !is_gone(by));
            bus.controls.retain(|control| match control.knob {
                Knob::Send { to } if is_gone(to) => {
                    outbox.push(Command::Bus(index, BusEdit::Forget(to)));
                    false
                }
                _ => true,
            });
        }
        let mut orphans = Vec::new();
        for (id, effect) in self.effects.iter_mut() {
            if is_gone(effect.bus) {
                orphans.push(id);
            } else if let Some(gone) = effect.side_chain.take_if(|bus| is_gone(*bus)) {
                outbox.push(Command::Bus(effect.bus, BusEdit::Forget(gone)));
            }
        }
        orphans.into_iter().for_each(|id| drop(self.effects.remove(id)));
        self.wiring.is_stale = true;
    }
}

/// Marks the controls that a preset lies over.
pub(super) fn touch(buses: &mut [Bus], overlay: &Overlay) {
    for &(bus, knob) in &overlay.controls {
        buses[bus].control(knob).into_iter().for_each(|control| control.dirty = true);
    }
}
