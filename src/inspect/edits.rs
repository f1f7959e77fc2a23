//! Makes the page's changes, and remembers how to take them back.

use super::host::Host;
use super::motion::value_of;
use super::sound::setting;
use super::wire::{Change, Setting};
use crate::TimeGroupId;
use crate::animation::{CharacterId, ParamKind};
use crate::audio::effect::EffectParam;
use crate::audio::{BusId, Cue, EffectId, SourceId};

#[derive(Default)]
pub(super) struct Edits {
    /// Each change that stands, and the one that undoes it.
    made: Vec<(Change, Change)>,
    played: Vec<SourceId>,
    /// Groups that run for this frame alone.
    stepping: Vec<TimeGroupId>,
}

fn same_target(a: &Change, b: &Change) -> bool {
    use Change::*;
    match (a, b) {
        (Mute { bus: a, .. }, Mute { bus: b, .. })
        | (Solo { bus: a, .. }, Solo { bus: b, .. })
        | (Fader { bus: a, .. }, Fader { bus: b, .. })
        | (Pause { group: a, .. }, Pause { group: b, .. }) => a == b,
        (Effect { effect: a, param: x, .. }, Effect { effect: b, param: y, .. }) => {
            (a, x) == (b, y)
        }
        (Parameter { name: a, .. }, Parameter { name: b, .. }) => a == b,
        (Control { character: a, name: x, .. }, Control { character: b, name: y, .. }) => {
            (a, x) == (b, y)
        }
        _ => false,
    }
}

impl Edits {
    pub fn standing(&self) -> Vec<Change> {
        self.made.iter().map(|made| made.0.clone()).collect()
    }

    pub fn is_stepping(&self, group: TimeGroupId) -> bool {
        self.stepping.contains(&group)
    }

    /// Pauses again what was stepped.
    pub fn end_steps(&mut self, host: &mut Host) {
        for group in self.stepping.drain(..) {
            host.engine().into_iter().for_each(|engine| engine.set_time_group_paused(group, true));
        }
    }

    pub fn make(&mut self, host: &mut Host, change: &Change) -> Option<()> {
        match change {
            Change::Undo => {
                self.stepping.clear();
                self.made.drain(..).rev().for_each(|(_, back)| _ = set(host, &back));
                let audio = host.audio()?;
                self.played.retain(|&source| audio.tag(source).is_some());
                self.played.drain(..).for_each(|source| audio.stop(source));
            }
            Change::Play { event } => {
                let audio = host.audio()?;
                self.played.retain(|&source| audio.tag(source).is_some());
                self.played.push(audio.play(Cue::event(event)));
            }
            Change::Step { group } => {
                self.make(host, &Change::Pause { group: *group, on: true })?;
                self.stepping.push(TimeGroupId::from_bits(group.0));
                host.engine()?.set_time_group_paused(TimeGroupId::from_bits(group.0), false);
            }
            _ => {
                self.end_steps(host);
                let before = set(host, change)?;
                // Only what the game has taken is shown as changed.
                let now = current(host, change)?;
                let known = self.made.iter().position(|made| same_target(&made.0, change));
                let back = known.map_or(before, |known| self.made.remove(known).1);
                let is_control = matches!(change, Change::Control { .. });
                let now = if is_control { change.clone() } else { now };
                self.made.extend((now != back).then_some((now, back)));
            }
        }
        Some(())
    }
}

/// The change that would leave its target as it is now.
fn current(host: &mut Host, change: &Change) -> Option<Change> {
    let mut view = |bus: u64| host.audio()?.bus_views().find(|view| view.id.to_bits() == bus);
    Some(match change.clone() {
        Change::Mute { bus, .. } => Change::Mute { bus, on: view(bus.0)?.muted },
        Change::Solo { bus, .. } => Change::Solo { bus, on: view(bus.0)?.soloed },
        Change::Fader { bus, .. } => Change::Fader { bus, volume: view(bus.0)?.volume },
        Change::Effect { effect, param, .. } => {
            let value =
                host.audio()?.param(EffectId::from_bits(effect.0), EffectParam::new(param))?;
            Change::Effect { effect, param, value }
        }
        Change::Parameter { name, .. } => {
            Change::Parameter { value: setting(host.audio()?.parameter(&name)?), name }
        }
        Change::Control { character, name, .. } => {
            let animator = host.animation()?.animator(CharacterId::from_bits(character.0))?;
            let kind = animator.controller().graph.params.iter().find(|it| it.name == *name)?.kind;
            let value = value_of(animator, &name, kind).filter(|_| kind != ParamKind::Trigger)?;
            Change::Control { character, name, value }
        }
        Change::Pause { group, .. } => Change::Pause {
            group,
            on: host.engine()?.time_group_views().find(|it| it.0.to_bits() == group.0)?.3,
        },
        _ => return None,
    })
}

/// Gives the change that undoes it, if there is one.
fn set(host: &mut Host, change: &Change) -> Option<Change> {
    let before = current(host, change);
    match *change {
        Change::Mute { bus, on } => host.audio()?.set_bus_muted(BusId::from_bits(bus.0), on),
        Change::Solo { bus, on } => host.audio()?.set_bus_soloed(BusId::from_bits(bus.0), on),
        Change::Fader { bus, volume } => {
            host.audio()?.set_bus_volume(BusId::from_bits(bus.0), volume)
        }
        Change::Effect { effect, param, value } => {
            host.audio()?.set_param(EffectId::from_bits(effect.0), EffectParam::new(param), value);
        }
        Change::Parameter { ref name, ref value } => match value {
            Setting::Flag(flag) => host.audio()?.set_parameter(name, *flag),
            Setting::Number(number) => host.audio()?.set_parameter(name, *number),
            Setting::Label(label) => host.audio()?.set_parameter(name, &**label),
        },
        Change::Control { character, ref name, ref value } => {
            let (animation, id) = (host.animation()?, CharacterId::from_bits(character.0));
            let controller = animation.animator(id)?.controller().clone();
            match (controller.graph.params.iter().find(|it| it.name == **name)?.kind, value) {
                (ParamKind::Float, &Setting::Number(it)) => {
                    animation.set_param(id, controller.param(name).ok()?, it)
                }
                (ParamKind::Int, &Setting::Number(it)) => {
                    animation.set_param(id, controller.param(name).ok()?, it as i32)
                }
                (ParamKind::Bool, &Setting::Flag(it)) => {
                    animation.set_param(id, controller.param(name).ok()?, it)
                }
                (ParamKind::Trigger, _) => animation.trigger(id, controller.trigger(name).ok()?),
                _ => return None,
            }
        }
        Change::Pause { group, on } => {
            host.engine()?.set_time_group_paused(TimeGroupId::from_bits(group.0), on)
        }
        _ => {}
    }
    before
}
