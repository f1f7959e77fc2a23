//! The inspector's work on the game's thread, at the end of each frame.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crossbeam_channel::{Receiver, Sender};

use super::edits::Edits;
use super::host::Host;
use super::motion::Eyes;
use super::recorder::{Message, Sample};
use super::sound::Ears;
use super::wire::{Change, Group, Id, Name, Scene};
use crate::animation::CharacterId;
use crate::audio::BusId;

/// In seconds of the game's time, or in frames while that stands still.
const BETWEEN_SCENES: (f64, u64) = (0.1, 30);
/// The list of characters is taken with one scene in so many, and is no longer than this.
const SCENES_A_LIST: u64 = 10;
const MOST_LISTED: usize = 1_000;

pub(super) enum Order {
    Change(Change),
    NameBus(BusId, Name),
}

pub(super) struct Session {
    samples: Sender<Message>,
    orders: Receiver<Order>,
    is_recording: Arc<AtomicBool>,
    was_recording: bool,
    ears: Ears,
    eyes: Eyes,
    edits: Edits,
    bus_names: HashMap<BusId, Name>,
    frames: u64,
    scenes: u64,
    /// The time and the frame of the last scene.
    described: Option<(f64, u64)>,
    has_lost: bool,
}

impl Session {
    pub fn new(
        samples: Sender<Message>,
        orders: Receiver<Order>,
        is_recording: Arc<AtomicBool>,
    ) -> Self {
        let (ears, eyes, edits, bus_names) = Default::default();
        let (frames, scenes, described, has_lost, was_recording) = (0, 0, None, false, true);
        Self {
            samples,
            orders,
            is_recording,
            was_recording,
            ears,
            eyes,
            edits,
            bus_names,
            frames,
            scenes,
            described,
            has_lost,
        }
    }

    pub fn frame(&mut self, host: &mut Host) {
        let is_recording = self.is_recording.load(Relaxed);
        if std::mem::replace(&mut self.was_recording, is_recording) != is_recording {
            host.audio().into_iter().for_each(|audio| audio.set_probed(is_recording));
            host.animation().into_iter().for_each(|animation| animation.keep_journal(is_recording));
            self.has_lost = true;
        }
        self.edits.end_steps(host);
        for order in self.orders.try_iter().take(self.orders.len()) {
            self.described = None;
            match order {
                Order::NameBus(bus, name) => _ = self.bus_names.insert(bus, name),
                Order::Change(Change::Watch { character }) => {
                    self.eyes.watch(CharacterId::from_bits(character.0))
                }
                Order::Change(change) => _ = self.edits.make(host, &change),
            }
        }
        if is_recording {
            let message = Message::Sample(self.sample(host));
            // An offline mixer waits for its files, and so may wait for this.
            self.has_lost = match host.audio().is_some_and(|audio| audio.is_offline()) {
                true => self.samples.send(message).is_err(),
                false => self.samples.try_send(message).is_err(),
            };
        }
    }

    fn sample(&mut self, host: &mut Host) -> Box<Sample> {
        let (mut sample, time) =
            (Box::new(Sample { resets: self.has_lost, ..Sample::default() }), host.time());
        self.frames += 1;
        (sample.pulse.number, sample.pulse.time) = (self.frames, time);
        let is_full = self.described.is_none_or(|(then, frame)| {
            (time - then).abs() >= BETWEEN_SCENES.0 - 1e-6
                || self.frames - frame >= BETWEEN_SCENES.1
        });
        if let Some(audio) = host.audio() {
            self.ears.sample(audio, &mut sample, is_full);
        }
        if is_full {
            self.described = Some((time, self.frames));
            sample.scene = Some(self.scene(host));
            if let Some(animation) =
                host.animation().filter(|_| self.scenes.is_multiple_of(SCENES_A_LIST))
            {
                sample.characters = Some(
                    animation.characters().take(MOST_LISTED).map(|it| Id(it.to_bits())).collect(),
                );
            }
            self.scenes += 1;
        }
        self.eyes.sample(host, &mut sample.pulse);
        match host {
            Host::Engine(engine) => {
                sample.pulse.frame_ms = engine.stats().frame_time.as_f32() * 1e3
            }
            Host::Animation(animation) => {
                let stats = animation.stats();
                sample.pulse.frame_ms = (stats.step_time + stats.present_time).as_f32() * 1e3;
            }
            Host::Audio(_) => {}
        }
        sample
    }

    fn scene(&mut self, host: &mut Host) -> Scene {
        let (characters, changes) = (self.eyes.describe(host), self.edits.standing());
        let mut scene = Scene { characters, changes, ..Scene::default() };
        if let Some(audio) = host.audio() {
            self.ears.describe(audio, &self.bus_names, &mut scene);
        }
        for (id, bus, scale, paused) in
            host.engine().into_iter().flat_map(|it| it.time_group_views())
        {
            let paused = paused || self.edits.is_stepping(id);
            scene.groups.push(Group {
                id: Id(id.to_bits()),
                bus: Id(bus.to_bits()),
                scale,
                paused,
            });
        }
        scene
    }
}
