//! One bus's settings, and what they mean for the sources on it.

use std::sync::Arc;

use super::clock::BusClock;
use super::control::Control;
use super::id::BusId;
use crate::audio::cadence::Cadence;
use crate::audio::mixer::graph::{Knob, MeterCell};
use crate::audio::mixer::loudness::LoudnessCell;
use crate::audio::mixer::ramp::Ramp;
use crate::id::RawId;

/// What a bus means for the sources that play on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BusState {
    /// Dead once the bus has been removed.
    pub id: BusId,
    /// The gain along all paths to the output.
    pub(super) path_gain: f32,
    /// That, times `slider`. 0 if it is muted, or another bus is soloed.
    pub gain: f32,
    /// The product of its slider and those above it, which is applied to each source.
    pub slider: f32,
    /// Its own volume and mute, as they will stand by the next update.
    pub fader: f32,
    pub parent: Option<usize>,
    pub voice_limit: usize,
    pub clock: BusClock,
}

impl BusState {
    /// What lies above the master.
    pub const OUTPUT: Self = Self {
        id: BusId(RawId::DEAD),
        path_gain: 1.0,
        gain: 1.0,
        slider: 1.0,
        fader: 1.0,
        parent: None,
        voice_limit: usize::MAX,
        clock: BusClock::AUDIO,
    };
}

#[derive(Debug)]
pub(crate) struct Bus {
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<usize>,
    pub(super) controls: Vec<Control>,
    /// The key and the bus of each effect that has this one as its side chain.
    pub(super) overheard_by: Vec<(u32, usize)>,
    pub slider: f32,
    pub solo: bool,
    /// It or a bus above it is soloed.
    pub(super) in_solo: bool,
    pub paused: bool,
    pub speed: f32,
    pub(super) speed_cadence: Cadence,
    pub voice_limit: usize,
    pub meter: Arc<MeterCell>,
    pub loudness: Option<Arc<LoudnessCell>>,
    /// A removed bus keeps its index until it has faded out.
    pub(super) removed: bool,
}

impl Bus {
    pub(super) fn new(parent: Option<usize>) -> Self {
        Self {
            parent,
            children: Vec::new(),
            controls: vec![Control::new(Knob::Volume, 1.0), Control::new(Knob::Gate, 1.0)],
            overheard_by: Vec::new(),
            slider: 1.0,
            solo: false,
            in_solo: false,
            paused: false,
            speed: 1.0,
            speed_cadence: Cadence::default(),
            voice_limit: usize::MAX,
            meter: Arc::default(),
            loudness: None,
            removed: false,
        }
    }

    pub(super) fn sends(&self) -> impl Iterator<Item = (usize, &Ramp)> {
        self.controls.iter().filter_map(|control| match control.knob {
            Knob::Send { to } => Some((to, &control.sent)),
            _ => None,
        })
    }

    /// The buses that must run after this one.
    pub(super) fn listeners(&self) -> impl Iterator<Item = usize> {
        let sends = self.sends().map(|(to, _)| to);
        self.parent.into_iter().chain(sends).chain(self.overheard_by.iter().map(|&(_, bus)| bus))
    }

    pub(super) fn control(&mut self, knob: Knob) -> Option<&mut Control> {
        self.controls.iter_mut().find(|control| control.knob == knob)
    }

    /// The value that the game last set.
    pub fn setting(&self, knob: Knob) -> Option<f32> {
        self.controls.iter().find(|control| control.knob == knob).map(Control::setting)
    }
}
