//! Once a frame: tells the mixer what changed on the buses, and works out their effect on sources.

use super::{Bus, BusState, Buses, Control, Leaving, Overlay};
use crate::Easing;
use crate::audio::mixer::graph::{BusEdit, Knob};
use crate::audio::mixer::protocol::Command;
use crate::audio::mixer::ramp::Ramp;
use crate::id::RawId;

impl Buses {
    /// Adds this frame's commands to `outbox`. Gives the buses' states if they may have changed.
    /// `glide_frames` is about how long it is until the next call.
    pub fn publish(
        &mut self,
        now: i64,
        glide_frames: u32,
        outbox: &mut Vec<Command>,
    ) -> Option<&[BusState]> {
        if !std::mem::take(&mut self.busy) {
            return None;
        }
        outbox.append(&mut self.outbox);
        self.see_off(now, outbox);
        for (_, overlay) in self.overlays.iter_mut().filter(|(_, overlay)| overlay.dirty) {
            touch(&mut self.buses, overlay);
            overlay.dirty = overlay.weight.end() > now;
            self.busy |= overlay.dirty;
        }
        for &index in &self.order {
            for control in &mut self.buses[index].controls {
                if control.dirty {
                    control.resolve(index, &self.overlays, now, glide_frames);
                    outbox.push(Command::Bus(index, BusEdit::Turn(control.knob, control.sent)));
                }
                self.busy |= control.dirty || control.sent.end() > now;
            }
        }
        self.derive_states(now);
        Some(&self.states)
    }

    /// The states as they would be now, for a source that starts on a bus that is new.
    pub fn states(&mut self, now: i64) -> &[BusState] {
        self.derive_states(now);
        &self.states
    }

    /// Lets go of the buses and effects that have faded out.
    fn see_off(&mut self, now: i64, outbox: &mut Vec<Command>) {
        let mut leaving = std::mem::take(&mut self.leaving);
        let fade_frames = i64::from(self.format.frames_in_millis(50));
        leaving.retain_mut(|Leaving { bus, effect, gone_by }| {
            if *gone_by.get_or_insert(now + fade_frames) > now {
                return true;
            }
            match *effect {
                Some(key) => self.drop_effect(*bus, key, outbox),
                None => self.drop_bus(*bus, outbox),
            }
            false
        });
        self.busy |= !leaving.is_empty();
        self.leaving = leaving;
    }

    fn drop_effect(&mut self, bus: usize, key: u32, outbox: &mut Vec<Command>) {
        let is_its = |knob| matches!(knob, Knob::Presence { effect } | Knob::EffectParam { effect, .. } if effect == key);
        self.buses[bus].controls.retain(|control| !is_its(control.knob));
        outbox.push(Command::Bus(bus, BusEdit::RemoveEffect(key)));
    }

    fn drop_bus(&mut self, gone: usize, outbox: &mut Vec<Command>) {
        let send = Knob::Send { to: gone };
        self.ids.free(gone);
        self.order.retain(|&index| index != gone);
        for &index in &self.order {
            let bus = &mut self.buses[index];
            bus.controls.retain(|control| control.knob != send);
            // Its children were removed with it, and go in this same frame.
            bus.parent.take_if(|parent| *parent == gone);
            outbox.push(Command::Bus(index, BusEdit::Forget(gone)));
        }
        for (_, effect) in self.effects.iter_mut() {
            effect.side_chain.take_if(|bus| *bus == gone);
        }
        for (_, overlay) in &mut self.overlays {
            overlay.settings.retain(|&(bus, knob, _)| bus != gone && knob != send);
        }
        outbox.extend([Command::SetBus(gone, None), Command::Order(self.order.as_slice().into())]);
    }

    pub(super) fn derive_states(&mut self, now: i64) {
        let gone = BusState {
            gain: 0.0,
            paused: false,
            speed: 1.0,
            parent: None,
            voice_limit: 0,
            removed: true,
        };
        self.states.clear();
        self.states.resize(self.buses.len(), gone);
        for &index in self.order.iter().rev() {
            let bus = &self.buses[index];
            let above =
                bus.parent.map_or(BusState { gain: 1.0, ..gone }, |parent| self.states[parent]);
            let sent: f32 =
                bus.sends().map(|(to, send)| send.peak_from(now) * self.states[to].gain).sum();
            let faders = bus
                .controls
                .iter()
                .filter(|control| matches!(control.knob, Knob::Volume | Knob::Gate));
            let fader: f32 = faders.map(|control| control.sent.peak_from(now)).product();
            self.states[index] = BusState {
                gain: (fader * (above.gain + sent)).min(1e9),
                paused: bus.paused || above.paused,
                speed: (bus.speed * above.speed).clamp(1e-6, 1e6),
                parent: bus.parent,
                voice_limit: bus.voice_limit,
                removed: bus.removed,
            };
        }
        let is_solo = |index: usize| self.buses[index].solo && !self.buses[index].removed;
        if self.order.iter().any(|&index| is_solo(index)) {
            for &index in &self.order {
                if !std::iter::successors(Some(index), |&bus| self.buses[bus].parent).any(is_solo) {
                    self.states[index].gain = 0.0;
                }
            }
        }
    }
}

/// Marks the controls that a preset lies over.
pub(super) fn touch(buses: &mut [Bus], overlay: &Overlay) {
    for &(bus, knob, _) in &overlay.settings {
        let controls = buses[bus].controls.iter_mut();
        controls.filter(|control| control.knob == knob).for_each(|control| control.dirty = true);
    }
}

impl Control {
    /// Decides what to tell the mixer. A plain fade goes whole, so that it runs on through a
    /// hitch. One under a preset is a product of ramps, and goes a frame at a time.
    fn resolve(&mut self, bus: usize, overlays: &[(RawId, Overlay)], now: i64, glide_frames: u32) {
        let soon = now + i64::from(glide_frames);
        let mut blended = None;
        for (_, overlay) in
            overlays.iter().filter(|(_, overlay)| overlay.weight.peak_from(now) > 0.0)
        {
            for &(.., setting) in
                overlay.settings.iter().filter(|it| (it.0, it.1) == (bus, self.knob))
            {
                let under: f32 = blended.unwrap_or(self.own.at(soon));
                let over =
                    if self.knob == Knob::Volume { (under * setting).min(1e6) } else { setting };
                let weight = overlay.weight.at(soon);
                blended = Some(under * (1.0 - weight) + over * weight);
            }
        }
        match blended {
            Some(value) => self.sent.retarget(now, value, glide_frames, Easing::Linear),
            None => {
                self.sent = Ramp {
                    start: now,
                    frames: self.own.remaining(now),
                    from: self.own.at(now),
                    ..self.own
                }
            }
        }
        self.dirty = blended.is_some() && self.own.end() > soon;
    }
}
