//! The engine as a resource.

use std::collections::HashSet;
use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use foley::audio::{BusId, Format, Mixer};
use foley::{Engine, RejectReason, TimeGroupId};

/// Past this many different messages, old ones may be said again.
const MOST_REMEMBERED: usize = 1_024;

/// foley's [`Engine`], for whatever the components do not cover: buses, devices, ragdolls, the
/// ground under feet, and the rest.
///
/// The plugin steps it, presents it and drains its events. [`Animator::id`](crate::Animator::id)
/// and [`Source::id`](crate::Source::id) give the ids that its calls take.
#[derive(Resource, Debug)]
pub struct Foley {
    engine: Engine,
    /// Every character is in it.
    pub(crate) time_group: TimeGroupId,
    /// The group's bus, where sounds from outside banks play.
    pub(crate) own_bus: BusId,
    /// A bank's bus that keeps the same time.
    pub(crate) game_bus: Option<String>,
    said: HashSet<String>,
    bad_values: [u64; 4],
}

impl Foley {
    pub(crate) fn new(mut engine: Engine, game_bus: Option<String>) -> foley::Result<Self> {
        let master = engine.audio().master();
        let own_bus = if game_bus.is_some() { engine.audio_mut().add_bus(master)? } else { master };
        let time_group = engine.add_time_group(own_bus);
        Ok(Self { engine, time_group, own_bus, game_bus, said: HashSet::new(), bad_values: [0; 4] })
    }

    /// Logs an error, unless the same one has been logged since an asset last changed.
    pub(crate) fn complain(&mut self, problem: impl Display) {
        if self.said.len() >= MOST_REMEMBERED {
            self.said.clear();
        }
        if self.said.insert(problem.to_string()) {
            tracing::error!("{problem}");
        }
    }

    /// The value, or else `None` and a complaint.
    pub(crate) fn checked<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|problem| self.complain(problem)).ok()
    }

    pub(crate) fn forget_complaints(&mut self) {
        self.said.clear();
    }

    fn all_rejections(&self) -> [foley::Rejections; 4] {
        [
            *self.rejections(),
            *self.audio().rejections(),
            *self.animation().rejections(),
            *self.transforms().rejections(),
        ]
    }

    /// Makes a call on the audio half, and says whether foley took it. A refusal is the caller's
    /// to report.
    pub(crate) fn accepts(&mut self, call: impl FnOnce(&mut foley::audio::Audio)) -> bool {
        let before = *self.audio().rejections();
        call(self.audio_mut());
        let after = *self.audio().rejections();
        let [old, new] = [before, after].map(|it| it.count(RejectReason::BadValue));
        self.bad_values[1] += new - old;
        before == after
    }
}

/// Logs values that foley has refused in this frame, such as a NaN.
pub fn report_bad_values(mut foley: ResMut<Foley>) {
    for (index, rejections) in foley.all_rejections().into_iter().enumerate() {
        let count = rejections.count(RejectReason::BadValue);
        if std::mem::replace(&mut foley.bad_values[index], count) != count {
            match rejections.last().filter(|last| last.reason == RejectReason::BadValue) {
                Some(last) => foley.complain(last),
                None => foley.complain("a call was given a value out of range"),
            }
        }
    }
}

impl Deref for Foley {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl DerefMut for Foley {
    fn deref_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }
}

/// The mixer of a plugin that is [offline](crate::FoleyPlugin::offline), for a test or a recording.
#[derive(Resource, Debug)]
pub struct OfflineMixer(Mutex<Mixer>);

impl OfflineMixer {
    pub(crate) fn new(mixer: Mixer) -> Self {
        Self(Mutex::new(mixer))
    }

    /// The rate and channels of what it renders.
    pub fn format(&self) -> Format {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).format()
    }

    /// Overwrites `samples` with the next interleaved frames. After each update, render as much as
    /// real time has moved on by.
    pub fn render(&mut self, samples: &mut [f32]) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).render(samples);
    }
}
