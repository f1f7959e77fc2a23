//! Sets of bus settings that blend in and out.

use super::id::{BusId, EffectId};
use crate::audio::effect::EffectParam;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Setting {
    Volume(BusId),
    Send(BusId, BusId),
    EffectParam(EffectId, EffectParam),
}

/// A mood for the mix, such as "underwater" or "paused", laid over the buses' own settings.
///
/// Add it with [`Audio::add_preset`](crate::audio::Audio::add_preset), then fade its weight.
/// Several can be in force at once, and the one added later is laid on top.
///
/// ```
/// use foley::audio::Preset;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let music = audio.add_bus(audio.master())?;
/// let hushed = audio.add_preset(&Preset::new().volume(music, 0.2))?;
/// audio.fade_preset(hushed, 1.0, 0.4);
/// assert_eq!(audio.preset_weight(hushed), Some(1.0));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[doc(alias = "snapshot")]
pub struct Preset {
    pub(crate) settings: Vec<(Setting, f32)>,
}

impl Preset {
    /// A preset that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Multiplies a bus's volume, so that the player's own settings still count.
    pub fn volume(self, bus: BusId, gain: f32) -> Self {
        self.with(Setting::Volume(bus), gain)
    }

    /// Replaces the level of a send.
    pub fn send(self, from: BusId, to: BusId, gain: f32) -> Self {
        self.with(Setting::Send(from, to), gain)
    }

    /// Replaces the value of an effect's parameter.
    pub fn param(self, effect: EffectId, param: EffectParam, value: f32) -> Self {
        self.with(Setting::EffectParam(effect, param), value)
    }

    fn with(mut self, setting: Setting, value: f32) -> Self {
        self.settings.push((setting, value));
        self
    }
}
