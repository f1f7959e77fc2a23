//! Banks in use, and their parameters.

use std::borrow::Cow;

use bevy_asset::prelude::*;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use foley::audio::BankId;

use crate::assets::Bank;
use crate::engine::Foley;

/// Lets a bank's events be played, for as long as this component exists.
///
/// An [`Emitter`](crate::Emitter) whose event is in no bank yet waits while any of them loads.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default, Clone, Debug)]
pub struct ActiveBank(pub Handle<Bank>);

/// The value of a bank's parameter.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParameterValue {
    /// For a parameter with a range.
    Number(f32),
    /// For a parameter with labels.
    Label(Cow<'static, str>),
}

impl From<f32> for ParameterValue {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for ParameterValue {
    fn from(on: bool) -> Self {
        Self::Number(on.into())
    }
}

impl From<&'static str> for ParameterValue {
    fn from(label: &'static str) -> Self {
        Self::Label(label.into())
    }
}

impl From<String> for ParameterValue {
    fn from(label: String) -> Self {
        Self::Label(label.into())
    }
}

/// Values of banks' parameters for the events of this entity's [`Emitter`](crate::Emitter) or
/// [`Character`](crate::Character). They stand over the [`GlobalParameters`].
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone, Debug)]
pub struct Parameters(Vec<(Cow<'static, str>, ParameterValue)>);

impl Parameters {
    /// Sets a parameter to a number or a label.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, value: impl Into<ParameterValue>) {
        let (name, value) = (name.into(), value.into());
        match self.0.iter_mut().find(|it| it.0 == name) {
            Some(known) => known.1 = value,
            None => self.0.push((name, value)),
        }
    }

    /// What a parameter was last set to here.
    pub fn get(&self, name: &str) -> Option<&ParameterValue> {
        self.0.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    fn apply(&self, foley: &mut Foley, emitter: Option<Entity>, is_loading: bool) {
        for (name, value) in &self.0 {
            let given: foley::audio::bank::ParameterValue = match value {
                ParameterValue::Number(number) => (*number).into(),
                ParameterValue::Label(label) => label.as_ref().into(),
            };
            let accepted = foley.accepts(|audio| match emitter {
                Some(entity) => audio.set_emitter_parameter(entity.to_bits(), name, given),
                None => audio.set_parameter(name, given),
            });
            if !accepted && !is_loading {
                foley.complain(format_args!(
                    "no active bank has a parameter \"{name}\" that takes such a value"
                ));
            }
        }
    }
}

/// Values of banks' parameters for every event. They can be set before the bank has loaded.
#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Resource, Default, Clone, Debug)]
pub struct GlobalParameters(pub Parameters);

impl GlobalParameters {
    /// Sets a parameter to a number or a label.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, value: impl Into<ParameterValue>) {
        self.0.set(name, value);
    }
}

/// It counts as changed only when a bank has come or has stopped loading.
#[derive(Resource, Debug, Default)]
pub struct Banks {
    added: EntityHashMap<(AssetId<Bank>, BankId)>,
    pub is_loading: bool,
}

pub fn sync_banks(
    active: Query<(Entity, &ActiveBank)>,
    (assets, server): (Res<Assets<Bank>>, Res<AssetServer>),
    mut changes: MessageReader<AssetEvent<Bank>>,
    mut banks: ResMut<Banks>,
    mut foley: ResMut<Foley>,
) {
    banks.bypass_change_detection().added.retain(|&entity, &mut (asset, id)| {
        let stays = active.get(entity).is_ok_and(|(_, bank)| bank.0.id() == asset);
        if !stays {
            foley.audio_mut().remove_bank(id);
        }
        stays
    });
    for change in changes.read() {
        if let AssetEvent::Modified { id } = *change
            && let Some(bank) = assets.get(id)
        {
            foley.forget_complaints();
            for &(_, added) in banks.added.values_mut().filter(|it| it.0 == id).map(|it| &*it) {
                foley.audio_mut().replace_bank(added, &bank.0);
            }
        }
    }
    let mut is_loading = false;
    for (entity, ActiveBank(handle)) in &active {
        match assets.get(handle) {
            Some(_) if banks.added.contains_key(&entity) => {}
            Some(bank) => {
                banks.added.insert(entity, (handle.id(), foley.audio_mut().add_bank(&bank.0)));
            }
            None => is_loading |= server.load_state(handle).is_loading(),
        }
    }
    if banks.is_loading != is_loading {
        banks.is_loading = is_loading;
    }
}

pub fn sync_parameters(
    (banks, global): (Res<Banks>, Res<GlobalParameters>),
    all: Query<(Entity, &Parameters)>,
    changed: Query<(Entity, &Parameters), Changed<Parameters>>,
    mut foley: ResMut<Foley>,
) {
    if banks.is_changed() || global.is_changed() {
        global.0.apply(&mut foley, None, banks.is_loading);
    }
    let apply = |(entity, parameters): (Entity, &Parameters)| {
        parameters.apply(&mut foley, Some(entity), banks.is_loading);
    };
    if banks.is_changed() { all.iter().for_each(apply) } else { changed.iter().for_each(apply) }
}

pub fn forget_parameters(gone: On<Discard, Parameters>, mut foley: ResMut<Foley>) {
    foley.audio_mut().forget_emitter(gone.entity.to_bits());
}
