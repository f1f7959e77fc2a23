//! What banks add to [`Audio`] and [`Cue`].

use std::path::Path;
use std::sync::Arc;

use super::handle::Bank;
use super::options::BankOptions;
use super::parameters::{self, ParameterValue};
use super::plan::key;
use super::studio::{Studio, master_seconds};
use super::watch::Watch;
use crate::RejectReason;
use crate::audio::rooms::{PortalId, RoomId};
use crate::audio::sources::Variants;
use crate::audio::{Audio, BankId, BusId, Cue, EffectId, PresetId, SourceId};
use crate::tasks::Jobs;

impl Cue {
    /// Plays an event or a piece of music from a bank. It is one source, however many sounds it has.
    ///
    /// The name is looked up each time that the cue is played, and one that no bank has is rejected.
    /// A bus, falloff or priority that the cue is given stands over the bank's. Its volume and pitch
    /// multiply the bank's. An event cannot be skipped into, sought, looped or reversed.
    pub fn event(name: &str) -> Self {
        Self::of(Variants::Event(key(name)))
    }
}

/// Whose value of a parameter is meant.
#[derive(Clone, Copy)]
enum Whose {
    World,
    Emitter(u64),
    Event(u32),
}

/// # Banks
/// Banks share buses, presets and parameters by name. Where two have an event of the same name, or
/// both give a bus settings, the one added later stands.
impl Audio {
    /// Makes a bank's buses and presets, and lets its events be played.
    pub fn add_bank(&mut self, bank: &Bank) -> BankId {
        self.directed(|studio: &mut Studio, audio| {
            let id = studio.shelf.add(None);
            studio.install(audio, id, bank);
            id
        })
    }

    /// Loads a bank on `jobs`, and adds it in the update after they are collected.
    /// [`BankLoaded`](crate::audio::AudioEvent::BankLoaded) or
    /// [`BankFailed`](crate::audio::AudioEvent::BankFailed) says how it went, and does so again at
    /// each save of a bank that is [watched](BankOptions::watch).
    pub fn load_bank(
        &mut self,
        path: impl AsRef<Path>,
        options: &BankOptions,
        jobs: &Jobs,
    ) -> BankId {
        let watch = Watch::start(path.as_ref().into(), options.clone(), jobs);
        self.directed(|studio: &mut Studio, _| studio.shelf.add(Some(watch)))
    }

    /// Puts another bank in the place of one, as saving a watched file does.
    ///
    /// An event that is playing takes its new numbers at once. If its sounds or containers have
    /// changed, an endless one cross-fades to the new, and any other finishes as it was. It stays on
    /// its bus until it is played again.
    pub fn replace_bank(&mut self, id: BankId, bank: &Bank) {
        self.with_studio("replace_bank", |studio, audio| {
            studio.shelf.get(id)?;
            studio.install(audio, id, bank);
            Some(())
        });
    }

    /// Stops a bank's events, and removes the buses and presets that no other bank names. One that
    /// was loaded on jobs is freed there.
    pub fn remove_bank(&mut self, id: BankId) {
        self.with_studio("remove_bank", |studio, audio| studio.uninstall(audio, id));
    }

    /// A bank that is in use. `None` while it is loading.
    pub fn bank(&self, id: BankId) -> Option<&Bank> {
        self.director::<Studio>()?.shelf.get(id)?.bank.as_ref()
    }

    /// The banks that are in use, oldest first.
    pub fn banks(&self) -> impl Iterator<Item = &Bank> {
        self.director::<Studio>().into_iter().flat_map(|it| it.shelf.held()).map(|held| held.0)
    }

    /// A bank's bus, for a slider, a pause or a meter.
    pub fn bus_named(&self, name: &str) -> Option<BusId> {
        self.director::<Studio>()?.desk.bus(name)
    }

    /// An effect on a bank's bus, by its `name` or else its `type`.
    pub fn effect_named(&self, bus: &str, name: &str) -> Option<EffectId> {
        self.director::<Studio>()?.desk.effect(bus, name)
    }

    /// A bank's room. An edit to its shape or its walls gives it a new id.
    pub fn room_named(&self, name: &str) -> Option<RoomId> {
        self.director::<Studio>()?.house.room(self, name)
    }

    /// A bank's portal, to open and shut. An edit to it or to its rooms can give it a new id.
    pub fn portal_named(&self, name: &str) -> Option<PortalId> {
        self.director::<Studio>()?.house.portal(name)
    }

    /// A bank's preset, to fade one that follows no parameter.
    pub fn preset_named(&self, name: &str) -> Option<PresetId> {
        self.director::<Studio>()?.desk.preset(name)
    }

    /// Sets a parameter for every event that has no value of its own or of its emitter's. A name or
    /// label that no bank declares is rejected, unless a bank is still loading.
    pub fn set_parameter<'a>(&mut self, name: &str, value: impl Into<ParameterValue<'a>>) {
        self.set("set_parameter", Some(Whose::World), name, value.into());
    }

    /// Sets a parameter for the events of one [emitter](Cue::emitter), now and to come. The first
    /// value does not glide. It is kept until the emitter is [forgotten](Self::forget_emitter).
    pub fn set_emitter_parameter<'a>(
        &mut self,
        emitter: u64,
        name: &str,
        value: impl Into<ParameterValue<'a>>,
    ) {
        self.set("set_emitter_parameter", Some(Whose::Emitter(emitter)), name, value.into());
    }

    /// Sets a parameter for one event that is playing. The first value does not glide.
    pub fn set_event_parameter<'a>(
        &mut self,
        source: SourceId,
        name: &str,
        value: impl Into<ParameterValue<'a>>,
    ) {
        self.set(
            "set_event_parameter",
            self.script_of(source).map(Whose::Event),
            name,
            value.into(),
        );
    }

    /// What a parameter was last set to for the world, or its default.
    pub fn parameter(&self, name: &str) -> Option<ParameterValue<'_>> {
        self.director::<Studio>()?.parameters.value(name, &[], None)
    }

    /// The value of a parameter for an emitter's events: its own, or else the world's.
    pub fn emitter_parameter(&self, emitter: u64, name: &str) -> Option<ParameterValue<'_>> {
        self.director::<Studio>()?.parameters.value(name, &[], Some(emitter))
    }

    /// The value of a parameter for an event that is playing: its own, or else its emitter's, or
    /// else the world's.
    pub fn event_parameter(&self, source: SourceId, name: &str) -> Option<ParameterValue<'_>> {
        let studio = self.director::<Studio>()?;
        let run = &studio.instances[self.script_of(source)? as usize].run;
        studio.parameters.value(name, &run.overrides, run.emitter)
    }

    /// Drops an emitter's parameters. An [`Engine`](crate::Engine) does this for its nodes.
    pub fn forget_emitter(&mut self, emitter: u64) {
        if self.director::<Studio>().is_some() {
            self.directed(|Studio { parameters, .. }, _| {
                parameters.revision += u64::from(parameters.emitters.remove(&emitter).is_some());
            });
        }
    }

    /// Plays one of a piece of music's stingers over it, on the next beat or as the bank says.
    pub fn play_stinger(&mut self, music: SourceId, name: &str) {
        self.with_studio("play_stinger", |studio, audio| {
            let number = audio.script_of(music)?;
            studio.with_player(audio, number, |player| player.sting(key(name)))?
        });
    }

    pub(crate) fn named_buses(&self) -> impl Iterator<Item = (BusId, &Arc<str>)> {
        self.director::<Studio>().into_iter().flat_map(|studio| studio.desk.buses())
    }

    /// An effect's name, and the keys that its bank gave it besides its parameters.
    pub(crate) fn effect_in_bank(&self, effect: EffectId) -> Option<(Arc<str>, String)> {
        let settings = self.director::<Studio>()?.desk.settings_of(effect)?;
        Some((
            settings.name.clone(),
            settings.kind.to_toml(&settings.name, settings.side_chain.as_deref()),
        ))
    }

    /// A call that comes to nothing is counted as stale.
    fn with_studio(
        &mut self,
        call: &'static str,
        work: impl FnOnce(&mut Studio, &mut Self) -> Option<()>,
    ) {
        let outcome = self.directed(work);
        self.rejections_mut().found(call, outcome);
    }

    fn set(&mut self, call: &'static str, whose: Option<Whose>, name: &str, value: ParameterValue) {
        self.with_studio(call, |Studio { parameters: all, shelf, instances, .. }, audio| {
            let (whose, key) = (whose?, key(name));
            let number =
                all.find(key).or_else(|| shelf.is_loading().then(|| all.find_or_add(key)))?;
            let old = match whose {
                Whose::World => all.glides_from(number, master_seconds(audio)[0]),
                Whose::Emitter(emitter) => parameters::get(all.of_emitter(Some(emitter)), number),
                Whose::Event(event) => {
                    parameters::get(&instances[event as usize].run.overrides, number)
                }
            };
            all.note_change(number, master_seconds(audio)[1]);
            match (all.aim(number, old, value, master_seconds(audio)[0]), whose) {
                (None, _) => audio.rejections_mut().record(call, RejectReason::BadValue),
                (Some(level), Whose::World) => all.set_global(number, level),
                (Some(level), Whose::Emitter(it)) => {
                    parameters::put(all.emitters.entry(it).or_default(), number, level)
                }
                (Some(level), Whose::Event(it)) => {
                    parameters::put(&mut instances[it as usize].run.overrides, number, level)
                }
            }
            Some(())
        });
    }
}
