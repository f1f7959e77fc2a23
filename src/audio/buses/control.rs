//! A value on a bus, which the game sets and presets overlay.

use super::clock::{BusClock, Envelope, bus_frames};
use crate::audio::cadence::{Cadence, Tick};
use crate::audio::mixer::graph::Knob;
use crate::audio::mixer::ramp::Ramp;
use crate::id::{Arena, RawId};
use crate::{Easing, Fade, Seconds};

/// A preset that has been added.
#[derive(Debug)]
pub(super) struct Overlay {
    /// The controls that it lies over.
    pub controls: Vec<(usize, Knob)>,
    /// In audio time, since a preset belongs to no one bus.
    pub weight: Ramp,
    /// The weight has moved since the mixer was last told.
    pub dirty: bool,
}

#[derive(Debug)]
pub(super) struct Control {
    pub knob: Knob,
    own: Envelope,
    /// Otherwise `own` counts in audio time.
    on_bus_clock: bool,
    /// It has been set, with no fade, since the mixer was last told.
    jumped: bool,
    cadence: Cadence,
    /// Each preset that lies over it, with its value, lowest first.
    pub overlays: Vec<(RawId, f32)>,
    /// What the mixer was last told.
    pub sent: Ramp,
    pub dirty: bool,
}

impl Control {
    pub fn new(knob: Knob, value: f32) -> Self {
        Self {
            knob,
            own: Envelope::steady(value),
            on_bus_clock: false,
            jumped: false,
            cadence: Cadence::default(),
            overlays: Vec::new(),
            sent: Ramp::steady(value),
            dirty: false,
        }
    }

    pub fn setting(&self) -> f32 {
        self.own.to
    }

    fn clock<'a>(&self, bus_clock: &'a BusClock) -> &'a BusClock {
        if self.on_bus_clock { bus_clock } else { &BusClock::AUDIO }
    }

    /// Sends it from where it stands to a value. A fade counts on the bus's clock if `timed`.
    pub fn turn(&mut self, to: f32, fade: Fade, bus_clock: &BusClock, timed: bool, tick: Tick) {
        let jumps = fade.duration == Seconds::ZERO;
        let time = self.clock(bus_clock).at(tick.now);
        let from = if self.jumped && !jumps { self.own.to } else { self.own.at(time) };
        if jumps && (from, self.own.to) == (to, to) {
            return;
        }
        self.on_bus_clock = timed && !jumps;
        let start = self.clock(bus_clock).at(tick.now);
        let length = bus_frames(tick.format.ramp_frames(fade.duration).into());
        self.own = Envelope { from, to, start, length, easing: fade.easing };
        (self.jumped, self.dirty) = (jumps, true);
    }

    /// Notes that the bus's clock is about to be set.
    pub fn leave_clock(&mut self, bus_clock: &BusClock, now: i64) {
        self.dirty |= self.on_bus_clock && self.own.end() > bus_clock.at(now);
    }

    /// Decides what to tell the mixer. A plain fade goes whole, so that it runs on through a
    /// hitch. One under a preset is a product of ramps, and goes a frame at a time.
    pub fn resolve(&mut self, overlays: &Arena<Overlay>, bus_clock: &BusClock, tick: Tick) {
        let Tick { now, glide_frames, .. } = tick;
        if std::mem::take(&mut self.jumped) && self.knob != Knob::Gate {
            self.own.length =
                self.own.length.max(bus_frames(self.cadence.glide_frames(tick).into()));
        }
        let own = self.own.ramp(self.clock(bus_clock), now);
        let soon = now + i64::from(glide_frames);
        let mut blended = None;
        self.overlays.retain(|&(id, setting)| {
            let Some(Overlay { weight, .. }) = overlays.get(id) else { return false };
            if weight.peak_from(now) > 0.0 {
                let under: f32 = blended.unwrap_or(own.at(soon));
                let over =
                    if self.knob == Knob::Volume { (under * setting).min(1e6) } else { setting };
                let weight = weight.at(soon);
                blended = Some(under * (1.0 - weight) + over * weight);
            }
            true
        });
        match blended {
            Some(value) => self.sent.retarget(now, value, glide_frames, Easing::Linear),
            None => self.sent = own,
        }
        self.dirty = blended.is_some() && own.end() > soon;
    }
}
