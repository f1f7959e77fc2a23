//! The one foley engine of a running game, and the nodes that take part in each frame.

use std::cell::RefCell;
use std::collections::BTreeSet;

use foley::audio::{Audio, BusId, Cue, Sound};
use foley::{Engine, RejectReason, TimeGroupId};
use godot::prelude::*;

use crate::{convert, log};

pub struct Stage {
    pub engine: Engine,
    /// The nodes of each kind that are in the tree.
    pub banks: BTreeSet<InstanceId>,
    pub characters: BTreeSet<InstanceId>,
    pub listeners: BTreeSet<InstanceId>,
    pub portals: BTreeSet<InstanceId>,
    /// Whether portals must look for their rooms again.
    pub rooms_changed: bool,
    /// Every character is in it.
    pub time_group: TimeGroupId,
    /// The group's bus, where sounds from outside banks play.
    own_bus: BusId,
    /// A bank's bus that keeps the same time.
    game_bus: String,
    time_scale: f32,
    bad_values: [u64; 4],
}

thread_local! {
    static STAGE: RefCell<Option<Stage>> = const { RefCell::new(None) };
}

pub fn open(mut engine: Engine, game_bus: String) -> foley::Result<()> {
    let master = engine.audio().master();
    let own_bus = if game_bus.is_empty() { master } else { engine.audio_mut().add_bus(master)? };
    STAGE.set(Some(Stage {
        time_group: engine.add_time_group(own_bus),
        engine,
        banks: BTreeSet::new(),
        characters: BTreeSet::new(),
        listeners: BTreeSet::new(),
        portals: BTreeSet::new(),
        rooms_changed: false,
        own_bus,
        game_bus,
        time_scale: 1.0,
        bad_values: [0; 4],
    }));
    Ok(())
}

pub fn close() {
    STAGE.take();
}

/// Works on the stage. In the editor, and off the main thread, there is none.
pub fn with<T>(work: impl FnOnce(&mut Stage) -> T) -> Option<T> {
    STAGE.with(|stage| stage.try_borrow_mut().ok()?.as_mut().map(work))
}

pub fn with_audio<T>(work: impl FnOnce(&mut Audio) -> T) -> Option<T> {
    with(|stage| work(stage.engine.audio_mut()))
}

impl Stage {
    pub fn sound_cue(&self, sound: &Sound) -> Cue {
        Cue::new(sound).bus(self.own_bus)
    }

    pub fn event_cue(&self, event: &str) -> Option<Cue> {
        let is_known = self.engine.audio().banks().any(|bank| bank.is_endless(event).is_some());
        if !is_known {
            log::complain(format_args!("no bank in the tree has an event called \"{event}\""));
        }
        is_known.then(|| Cue::event(event))
    }

    pub fn bus(&self, name: &str) -> Option<BusId> {
        let audio = self.engine.audio();
        let bus = if name == "master" { Some(audio.master()) } else { audio.bus_named(name) };
        log::checked(bus.ok_or_else(|| format!("no bank in the tree has a bus called \"{name}\"")))
    }

    /// Sets a bank's parameter for one node, or for the world.
    pub fn set_parameter(&mut self, emitter: Option<u64>, name: &str, value: &Variant) {
        let audio = self.engine.audio_mut();
        let before = *audio.rejections();
        convert::with_parameter_value(value, |value| match emitter {
            Some(emitter) => audio.set_emitter_parameter(emitter, name, value),
            None => audio.set_parameter(name, value),
        });
        if *audio.rejections() != before {
            self.bad_values[1] = audio.rejections().count(RejectReason::BadValue);
            log::complain(format_args!(
                "no bank in the tree has a parameter \"{name}\" that takes such a value"
            ));
        }
    }

    /// Runs characters and the game's bus at Godot's time scale.
    pub fn set_time_scale(&mut self, scale: f32) {
        let (stopped, speed) = (scale <= 0.0, scale.clamp(1.0 / 1_024.0, 1_024.0));
        self.engine.set_time_group_scale(self.time_group, speed);
        self.engine.set_time_group_paused(self.time_group, stopped);
        let was_stopped = std::mem::replace(&mut self.time_scale, scale) <= 0.0;
        let audio = self.engine.audio_mut();
        if let Some(bus) = audio.bus_named(&self.game_bus) {
            audio.set_bus_speed(bus, speed);
            // Otherwise the bus is the game's to pause.
            if stopped || was_stopped {
                audio.set_bus_paused(bus, stopped);
            }
        }
    }

    /// Logs values that foley has refused since the last call, such as a NaN.
    pub fn report_bad_values(&mut self) {
        let engine = &self.engine;
        let all = [
            engine.rejections(),
            engine.audio().rejections(),
            engine.animation().rejections(),
            engine.transforms().rejections(),
        ];
        for (rejections, known) in all.into_iter().zip(&mut self.bad_values) {
            let count = rejections.count(RejectReason::BadValue);
            if std::mem::replace(known, count) != count {
                match rejections.last().filter(|last| last.reason == RejectReason::BadValue) {
                    Some(last) => log::complain(last),
                    None => log::complain("a call was given a value out of range"),
                }
            }
        }
    }
}

/// What foley knows a node by: the tag of its events, and the emitter of its parameters.
pub fn tag(node: InstanceId) -> u64 {
    node.to_i64().cast_unsigned()
}

pub fn tagged<T: GodotClass>(tag: u64) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(tag.cast_signed())?).ok()
}
