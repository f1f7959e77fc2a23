//! Buses, effects and presets.

use std::sync::atomic::Ordering::Relaxed;

use super::Audio;
use crate::Fade;
use crate::audio::buses::Bus;
use crate::audio::effect::{Compressor, Effect, EffectParam};
use crate::audio::mixer::graph::{Knob, MASTER};
use crate::audio::units::{is_gain, is_speed};
use crate::audio::{BusId, EffectId, Loudness, Preset, PresetId};
use crate::error::error;
use crate::{RejectReason, Result};

/// A bus's level after its effects and volume, over all its channels. Full scale is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Meter {
    /// The largest recent sample. It falls back with a time constant of 0.1 s.
    pub peak: f32,
    /// The RMS over about the last 0.1 s.
    pub rms: f32,
}

/// # Buses
/// A bus sums its sources and the buses under it, runs its effects in the order they were added,
/// applies its volume, and passes the result to its parent and its sends. There can be 1,024
/// buses, each with 16 effects and 8 sends. All of them can come and go while sound plays.
impl Audio {
    /// The bus that all others end in.
    pub fn master(&self) -> BusId {
        self.buses.master()
    }

    /// Adds a bus under another.
    ///
    /// # Errors
    /// If the parent is stale, or there are 1,024 buses already.
    pub fn add_bus(&mut self, parent: BusId) -> Result<BusId> {
        let (bus, index, state) = self.buses.add(parent, self.gauges.now())?;
        self.sources.add_bus(index, state);
        Ok(bus)
    }

    /// Fades out and removes a bus, the buses under it, and their effects and sources. The master
    /// cannot be removed.
    pub fn remove_bus(&mut self, bus: BusId) {
        if let Some(index) = self.bus("remove_bus", bus, self.buses.index(bus) != Some(MASTER)) {
            let tick = self.tick();
            self.buses.remove(index, tick, |bus| self.sources.stop_all_on(bus, tick));
        }
    }

    /// Sets a bus's gain, 0 to 1,000. It counts in the choice of voices.
    pub fn set_bus_volume(&mut self, bus: BusId, gain: f32) {
        self.turn("set_bus_volume", bus, Knob::Volume, gain, Fade::default());
    }

    /// Fades a bus's gain.
    pub fn fade_bus_volume(&mut self, bus: BusId, gain: f32, fade: impl Into<Fade>) {
        self.turn("fade_bus_volume", bus, Knob::Volume, gain, fade.into());
    }

    /// The gain that a bus was last set or sent fading to, without presets.
    pub fn bus_volume(&self, bus: BusId) -> Option<f32> {
        self.buses.get(bus)?.setting(Knob::Volume)
    }

    /// Sets a player's slider, 0 to 1,000, for the sources on or under a bus. It scales each of
    /// them, so unlike the bus's volume it also scales what they feed to a reverb elsewhere.
    pub fn set_bus_slider(&mut self, bus: BusId, gain: f32) {
        self.change_bus("set_bus_slider", bus, is_gain(gain), |bus| bus.slider = gain);
    }

    /// A bus's own slider.
    pub fn bus_slider(&self, bus: BusId) -> Option<f32> {
        Some(self.buses.get(bus)?.slider)
    }

    /// Silences a bus. Its sources keep time and give up their voices.
    pub fn set_bus_muted(&mut self, bus: BusId, muted: bool) {
        self.turn("set_bus_muted", bus, Knob::Gate, f32::from(!muted), Fade::default());
    }

    /// While any bus is soloed, only sources on or under a soloed bus are heard, with their sends.
    pub fn set_bus_soloed(&mut self, bus: BusId, solo: bool) {
        self.change_bus("set_bus_soloed", bus, true, |bus| bus.solo = solo);
    }

    /// Stops or restarts the clock of a bus and of those under it. All that is timed there waits:
    /// sounds, scheduled starts and stops, fades, queues and cooldowns. Tails of effects ring out.
    pub fn set_bus_paused(&mut self, bus: BusId, paused: bool) {
        self.change_bus("set_bus_paused", bus, true, |bus| bus.paused = paused);
    }

    /// Sets how fast the clock of a bus and of those under it runs, 1/1,024 to 1,024, for slow
    /// motion. Sounds change pitch with it, and all that is timed there follows.
    pub fn set_bus_speed(&mut self, bus: BusId, ratio: f32) {
        self.change_bus("set_bus_speed", bus, is_speed(ratio), |bus| bus.speed = ratio);
    }

    /// How fast a bus's clock runs from the next update on: the product of its speed and those of
    /// the buses above it, or 0 if any of them is paused.
    pub fn bus_rate(&self, bus: BusId) -> Option<f32> {
        Some(self.buses.rate(self.buses.index(bus)?))
    }

    /// Limits the real voices on or under a bus. The rest stay virtual.
    pub fn set_bus_voice_limit(&mut self, bus: BusId, limit: Option<usize>) {
        self.change_bus("set_bus_voice_limit", bus, true, |bus| {
            bus.voice_limit = limit.unwrap_or(usize::MAX)
        });
    }

    /// A bus's level, as of the last render.
    pub fn meter(&self, bus: BusId) -> Option<Meter> {
        let meter = &self.buses.get(bus)?.meter;
        let [peak, mean_square] =
            [&meter.peak, &meter.mean_square].map(|bits| f32::from_bits(bits.load(Relaxed)));
        Some(Meter { peak, rms: mean_square.sqrt() })
    }

    /// Starts to measure a bus's loudness, after its effects and volume, or stops. Starting again
    /// forgets the past. It costs about as much as thirty voices.
    pub fn set_bus_measured(&mut self, bus: BusId, measured: bool) {
        if let Some(index) = self.bus("set_bus_measured", bus, true) {
            self.buses.measure(index, measured);
        }
    }

    /// The loudness of a bus that is [measured](Self::set_bus_measured), to the last tenth of a second.
    pub fn bus_loudness(&self, bus: BusId) -> Option<Loudness> {
        let cell = self.buses.get(bus)?.loudness.as_ref()?;
        Some(Loudness::from_levels(cell.each_ref().map(|bits| f32::from_bits(bits.load(Relaxed)))))
    }

    /// Narrows the range between loud and quiet, for playing at night: what is 40 dB under full
    /// scale comes up by 9 dB, and what is at full scale goes down by 11. It takes one of the master's
    /// effects.
    pub fn set_night_mode(&mut self, night: bool) {
        if night && self.night.is_none() {
            let squeeze = Compressor::new(-30.0, 3.0).knee_db(12.0).makeup_db(9.0);
            self.night = self.add_effect(self.master(), squeeze.attack(0.005).release(0.3)).ok();
            self.rejections.valid("set_night_mode", self.night.is_some());
        } else if let Some(effect) = self.night.take_if(|_| !night) {
            self.remove_effect(effect);
        }
    }

    /// Whether night mode is on.
    pub fn is_night_mode(&self) -> bool {
        self.night.is_some()
    }

    /// Moves a bus, with all that is on it, under another. It cross-fades.
    ///
    /// # Errors
    /// If a bus is stale, or would feed itself.
    pub fn set_bus_parent(&mut self, bus: BusId, parent: BusId) -> Result<()> {
        self.buses.set_parent(self.buses.find(bus)?, self.buses.find(parent)?)
    }

    /// Also passes a bus's output, times `gain`, to another bus, such as one with a reverb. It is
    /// an error if that would feed a bus back into itself.
    ///
    /// # Errors
    /// If a bus is stale, the gain is out of range, `from` has 8 sends already, or a bus would feed
    /// itself.
    pub fn add_send(&mut self, from: BusId, to: BusId, gain: f32) -> Result<()> {
        if !is_gain(gain) {
            return Err(error!(InvalidArgument, "a send's gain of {gain} is outside 0 to 1,000"));
        }
        self.buses.connect(self.buses.find(from)?, self.buses.find(to)?)?;
        self.set_send(from, to, gain);
        Ok(())
    }

    /// Sets the gain of a send that has been added. At 0 it costs nothing.
    pub fn set_send(&mut self, from: BusId, to: BusId, gain: f32) {
        self.turn_send("set_send", from, to, gain, Fade::default());
    }

    /// Fades the gain of a send.
    pub fn fade_send(&mut self, from: BusId, to: BusId, gain: f32, fade: impl Into<Fade>) {
        self.turn_send("fade_send", from, to, gain, fade.into());
    }

    /// Adds an effect after a bus's others.
    ///
    /// # Errors
    /// If the bus is stale or has 16 effects already, or a parameter starts out of range.
    pub fn add_effect(&mut self, bus: BusId, effect: impl Effect) -> Result<EffectId> {
        self.add_boxed_effect(bus, Box::new(effect))
    }

    /// Adds an effect whose type is chosen as the game runs.
    ///
    /// # Errors
    /// As [`add_effect`](Self::add_effect).
    pub fn add_boxed_effect(&mut self, bus: BusId, effect: Box<dyn Effect>) -> Result<EffectId> {
        self.buses.add_effect(bus, effect)
    }

    /// Fades an effect out and removes it.
    pub fn remove_effect(&mut self, effect: EffectId) {
        let removed = self.buses.remove_effect(effect, self.tick());
        self.rejections.found("remove_effect", removed);
    }

    /// The bus that an effect [listens to](Self::set_side_chain).
    pub fn side_chain(&self, effect: EffectId) -> Option<BusId> {
        self.buses.side_chain(effect)
    }

    /// Lets an effect listen to another bus, as a ducker listens to speech.
    ///
    /// # Errors
    /// If an id is stale, or the effect's own bus feeds that one.
    pub fn set_side_chain(&mut self, effect: EffectId, bus: BusId) -> Result<()> {
        self.buses.set_side_chain(effect, bus)
    }

    /// Sets an effect's parameter. A lone change takes 6 ms. Changes that come frame after frame
    /// glide from one to the next, as they do for a bus's volume and its sends.
    pub fn set_param(&mut self, effect: EffectId, param: EffectParam, value: f32) {
        self.turn_param("set_param", effect, param, value, Fade::default());
    }

    /// What an effect's parameter was last set or sent gliding to, without presets.
    pub fn param(&self, effect: EffectId, param: EffectParam) -> Option<f32> {
        self.buses.param_value(effect, param)
    }

    /// Glides an effect's parameter.
    pub fn fade_param(
        &mut self,
        effect: EffectId,
        param: EffectParam,
        value: f32,
        fade: impl Into<Fade>,
    ) {
        self.turn_param("fade_param", effect, param, value, fade.into());
    }

    /// Adds a preset, at a weight of 0.
    ///
    /// # Errors
    /// If it names a stale bus or effect, or holds a value out of range.
    pub fn add_preset(&mut self, preset: &Preset) -> Result<PresetId> {
        self.buses.add_preset(preset)
    }

    /// Fades a preset to a weight from 0, where it does nothing, to 1. Each update moves it on.
    pub fn fade_preset(&mut self, preset: PresetId, weight: f32, fade: impl Into<Fade>) {
        let fade = fade.into();
        if self.rejections.valid("fade_preset", (0.0..=1.0).contains(&weight) && fade.is_valid()) {
            let weighed = self.buses.weigh_preset(preset, weight, fade, self.gauges.now());
            self.rejections.found("fade_preset", weighed);
        }
    }

    /// Removes a preset.
    pub fn remove_preset(&mut self, preset: PresetId) {
        self.rejections.found("remove_preset", self.buses.remove_preset(preset));
    }

    fn bus(&mut self, call: &'static str, bus: BusId, valid: bool) -> Option<usize> {
        let index = self.rejections.found(call, self.buses.index(bus))?;
        self.rejections.valid(call, valid).then_some(index)
    }

    fn change_bus(
        &mut self,
        call: &'static str,
        bus: BusId,
        valid: bool,
        change: impl FnOnce(&mut Bus),
    ) {
        if let Some(index) = self.bus(call, bus, valid) {
            change(self.buses.get_mut(index));
        }
    }

    fn turn(&mut self, call: &'static str, bus: BusId, knob: Knob, gain: f32, fade: Fade) {
        if let Some(index) = self.bus(call, bus, is_gain(gain) && fade.is_valid()) {
            self.buses.turn(index, knob, gain, fade, self.tick());
        }
    }

    fn turn_send(&mut self, call: &'static str, from: BusId, to: BusId, gain: f32, fade: Fade) {
        let knob = self.buses.index(to).map(|to| Knob::Send { to });
        let exists =
            |knob: &Knob| self.buses.get(from).is_some_and(|bus| bus.setting(*knob).is_some());
        if let Some(knob) = self.rejections.found(call, knob.filter(exists)) {
            self.turn(call, from, knob, gain, fade);
        }
    }

    fn turn_param(
        &mut self,
        call: &'static str,
        effect: EffectId,
        param: EffectParam,
        value: f32,
        fade: Fade,
    ) {
        let Some((bus, knob, spec)) = self.rejections.found(call, self.buses.param(effect, param))
        else {
            return;
        };
        match spec.and_then(|spec| spec.encode(value)).filter(|_| fade.is_valid()) {
            Some(encoded) => self.buses.turn(bus, knob, encoded, fade, self.tick()),
            None => self.rejections.record(call, RejectReason::BadValue),
        }
    }
}
