//! Brings the mixer's buses, effects and presets into line with what the banks say.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::parameters::Parameters;
use super::plan::{Bus, MASTER, Mix, Preset};
use crate::audio::effect::EffectParam;
use crate::audio::{self, Audio, BusId, EffectId, PresetId};
use crate::error::error;
use crate::{Error, Result};

/// How long an edit takes to be heard in full, in seconds.
const EDIT_FADE: f64 = 0.05;

struct Strip {
    id: BusId,
    /// As it was last arranged. Only what differs is set, so the game's own changes stand.
    settings: Arc<Bus>,
    effects: Vec<EffectId>,
}

struct Mood {
    id: PresetId,
    settings: Arc<Preset>,
    effects: Vec<EffectId>,
    weight: Option<f32>,
}

#[derive(Default)]
pub(super) struct Desk {
    strips: BTreeMap<Arc<str>, Strip>,
    moods: Vec<Mood>,
}

impl Desk {
    pub fn bus(&self, name: &str) -> Option<BusId> {
        Some(self.strips.get(name)?.id)
    }

    pub fn effect(&self, bus: &str, name: &str) -> Option<EffectId> {
        let Strip { settings, effects, .. } = self.strips.get(bus)?;
        effects.get(settings.effects.iter().position(|effect| &*effect.name == name)?).copied()
    }

    pub fn buses(&self) -> impl Iterator<Item = (BusId, &Arc<str>)> {
        self.strips.iter().map(|(name, strip)| (strip.id, name))
    }

    pub fn settings_of(&self, effect: EffectId) -> Option<&super::plan::Effect> {
        let mut all =
            self.strips.values().flat_map(|it| it.effects.iter().zip(&it.settings.effects));
        Some(all.find(|it| *it.0 == effect)?.1)
    }

    pub fn preset(&self, name: &str) -> Option<PresetId> {
        Some(self.moods.iter().find(|mood| &*mood.settings.name == name)?.id)
    }

    /// Later mixes stand over earlier. A bus that none names is removed if `prunes`, and otherwise
    /// left plain for what still plays on it. Gives what could not be done, by bus or preset.
    pub fn arrange(
        &mut self,
        audio: &mut Audio,
        mixes: &[&Mix],
        prunes: bool,
    ) -> Vec<(Arc<str>, Error)> {
        let mut wanted: BTreeMap<&str, Arc<Bus>> = BTreeMap::new();
        let mut failures = Vec::new();
        self.strips.retain(|_, strip| audio.bus_volume(strip.id).is_some());
        for (name, settings) in mixes.iter().flat_map(|mix| &mix.buses) {
            let kept = wanted.entry(name).or_default();
            *kept = settings.as_ref().unwrap_or(kept).clone();
            if !self.strips.contains_key(name) {
                let master = audio.master();
                match if &**name == MASTER { Ok(master) } else { audio.add_bus(master) } {
                    Ok(id) => {
                        let strip = Strip { id, settings: Arc::default(), effects: Vec::new() };
                        self.strips.insert(name.clone(), strip);
                    }
                    Err(error) => return vec![(name.clone(), error)],
                }
            }
        }
        // What stands in the way of one change may be gone after the others, so each has two tries.
        let mut waiting: Vec<_> = self.strips.keys().cloned().collect();
        for _ in 0..2 {
            failures.clear();
            waiting.retain(|name| {
                let settings = wanted.get(&**name).cloned().unwrap_or_default();
                let outcome = self.route(audio, name, &settings);
                outcome.map_err(|error| failures.push((name.clone(), error))).is_err()
            });
        }
        for name in self.strips.keys().cloned().collect::<Vec<_>>() {
            let settings = wanted.get(&*name).cloned().unwrap_or_default();
            failures.extend(self.set(audio, &name, settings).err().map(|error| (name, error)));
        }
        self.arrange_presets(audio, mixes, &mut failures);
        self.strips.retain(|name, strip| {
            let goes = prunes && !wanted.contains_key(&**name) && &**name != MASTER;
            if goes {
                audio.remove_bus(strip.id);
            }
            !goes
        });
        failures
    }

    fn find(&self, name: &str) -> Result<BusId> {
        self.bus(name).ok_or_else(|| error!(NotFound, "there is no bus \"{name}\""))
    }

    fn route(&self, audio: &mut Audio, name: &str, new: &Bus) -> Result<()> {
        let Strip { id, settings: old, .. } = &self.strips[name];
        if new.parent != old.parent {
            audio.set_bus_parent(*id, self.find(&new.parent)?)?;
        }
        for (to, _) in old.sends.iter().filter(|old| new.sends.iter().all(|it| it.0 != old.0)) {
            self.bus(to).into_iter().for_each(|to| audio.fade_send(*id, to, 0.0, EDIT_FADE));
        }
        for (to, gain) in new.sends.iter().filter(|send| !old.sends.contains(send)) {
            audio.add_send(*id, self.find(to)?, *gain)?;
        }
        Ok(())
    }

    fn set(&mut self, audio: &mut Audio, name: &str, new: Arc<Bus>) -> Result<()> {
        let chains: Vec<_> =
            new.effects.iter().map(|it| self.bus(it.side_chain.as_ref()?)).collect();
        let Some(Strip { id, settings, effects }) = self.strips.get_mut(name) else {
            return Ok(());
        };
        let old = std::mem::replace(settings, new.clone());
        if new.volume != old.volume {
            audio.set_bus_volume(*id, new.volume);
        }
        if new.voices != old.voices {
            audio.set_bus_voice_limit(*id, new.voices);
        }
        let pairs = || old.effects.iter().zip(&new.effects);
        let same = pairs().take_while(|(a, b)| (a.kind, &a.side_chain) == (b.kind, &b.side_chain));
        let kept = same.count().min(effects.len());
        effects.drain(kept..).for_each(|effect| audio.remove_effect(effect));
        for ((old, new), &effect) in pairs().zip(&*effects) {
            for (param, &value) in
                new.values.iter().enumerate().filter(|it| old.values[it.0] != *it.1)
            {
                audio.fade_param(effect, EffectParam::new(param), value, EDIT_FADE);
            }
        }
        for (effect, chain) in new.effects.iter().zip(chains).skip(kept) {
            let added = audio.add_boxed_effect(*id, effect.kind.make(&effect.values))?;
            effects.push(added);
            chain.map_or(Ok(()), |bus| audio.set_side_chain(added, bus))?;
        }
        Ok(())
    }

    fn arrange_presets(
        &mut self,
        audio: &mut Audio,
        mixes: &[&Mix],
        failures: &mut Vec<(Arc<str>, Error)>,
    ) {
        let mut wanted: Vec<&Arc<Preset>> = Vec::new();
        for preset in mixes.iter().flat_map(|mix| &mix.presets) {
            wanted.retain(|other| other.name != preset.name);
            wanted.push(preset);
        }
        // Their order is how they are laid over each other, so all after a changed one are made anew.
        let is_same = |(mood, new): &(&Mood, &&Arc<Preset>)| {
            mood.settings == ***new && mood.effects == self.effects_of(new)
        };
        let kept = self.moods.iter().zip(&wanted).take_while(is_same).count();
        self.moods.drain(kept..).for_each(|mood| audio.remove_preset(mood.id));
        for &settings in &wanted[kept..] {
            let effects = self.effects_of(settings);
            match self.add_preset(audio, settings, &effects) {
                Ok(id) => {
                    self.moods.push(Mood { id, settings: settings.clone(), effects, weight: None })
                }
                Err(error) => failures.push((settings.name.clone(), error)),
            }
        }
    }

    fn effects_of(&self, preset: &Preset) -> Vec<EffectId> {
        let find = |(bus, effect, ..): &(Arc<str>, usize, usize, f32)| {
            self.strips.get(bus)?.effects.get(*effect).copied()
        };
        preset.effects.iter().map(|it| find(it).unwrap_or_default()).collect()
    }

    fn add_preset(
        &self,
        audio: &mut Audio,
        settings: &Preset,
        effects: &[EffectId],
    ) -> Result<PresetId> {
        let mut preset = audio::Preset::new();
        for (bus, gain) in &settings.volumes {
            preset = preset.volume(self.find(bus)?, *gain);
        }
        for (from, to, gain) in &settings.sends {
            let ends = (self.find(from)?, self.find(to)?);
            if self.strips[from].settings.sends.iter().all(|send| send.0 != *to) {
                audio.add_send(ends.0, ends.1, 0.0)?;
            }
            preset = preset.send(ends.0, ends.1, *gain);
        }
        for (&(_, _, param, value), &effect) in settings.effects.iter().zip(effects) {
            preset = preset.param(effect, EffectParam::new(param), value);
        }
        audio.add_preset(&preset)
    }

    /// Sends each preset that follows a parameter toward it.
    pub fn weigh(&mut self, audio: &mut Audio, parameters: &Parameters) {
        for Mood { id, settings, weight, .. } in &mut self.moods {
            let Some((parameter, label)) = settings.follows else { continue };
            let level =
                parameters.find(parameter).map(|it| parameters.global(it)).unwrap_or_default();
            let wanted = label.map_or(level.to.clamp(0.0, 1.0), |it| f32::from(it == level.label));
            match weight.replace(wanted) {
                Some(old) if old == wanted => {}
                Some(_) => audio.fade_preset(*id, wanted, settings.fade),
                None => audio.fade_preset(*id, wanted, 0.0),
            }
        }
    }
}
