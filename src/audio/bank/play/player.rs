//! All that is needed to move one event on.

use super::chance::Memory;
use super::run::{Run, Script};
use crate::AudioTime;
use crate::audio::AudioEvent;
use crate::audio::bank::parameters::{Level, Parameters};
use crate::audio::bank::plan::Event;
use crate::audio::buses::clock::{BusTime, TIME_BITS, bus_frames};
use crate::audio::sources::{Bearing, Ensemble};

/// How far ahead sounds are planned, in seconds, so that a slow frame does not make one late.
const PLANS_AHEAD: f64 = 0.25;
/// How many nodes one update starts for an event at most, whatever its bank asks.
const STARTS_AN_UPDATE: usize = 4_096;

/// What is the same for every event in an update.
#[derive(Clone, Copy)]
pub(in crate::audio::bank) struct Surroundings {
    pub rate_hz: f64,
    /// Seconds on the master's clock by the next update.
    pub time: f64,
    /// Frames until the next update takes effect, and until this one does.
    pub ahead: (i64, i64),
}

pub(in crate::audio::bank) struct Player<'a> {
    pub(super) event: &'a Event,
    pub(super) script: &'a Script,
    pub(super) run: &'a mut Run,
    pub(super) memory: &'a mut Memory,
    pub(super) ensemble: Ensemble<'a>,
    pub(super) parameters: &'a Parameters,
    pub(super) of_emitter: &'a [(usize, Level)],
    /// What the game is to be told, once it has been heard.
    pub(super) news: &'a mut Vec<(AudioTime, AudioEvent)>,
    pub(super) around: Surroundings,
    pub(super) bearing: Bearing,
    /// How far it has been mixed, the first time that can still be changed, and how far to plan.
    pub(super) now: BusTime,
    pub(super) soonest: BusTime,
    pub(super) horizon: BusTime,
    pub(super) starts_left: usize,
}

impl<'a> Player<'a> {
    #[inline]
    pub fn new(
        (script, run, memory): (&'a Script, &'a mut Run, &'a mut Memory),
        mut ensemble: Ensemble<'a>,
        (parameters, news): (&'a Parameters, &'a mut Vec<(AudioTime, AudioEvent)>),
        around: Surroundings,
    ) -> Self {
        let (event, now) = (&*script.event, ensemble.now());
        let (frame, margin) = around.ahead;
        let ahead = (PLANS_AHEAD * around.rate_hz) as i64 + 2 * frame + margin;
        Self {
            event,
            script,
            of_emitter: parameters.of_emitter(run.emitter),
            run,
            memory,
            parameters,
            news,
            around,
            bearing: if event.needs_bearing { ensemble.bearing() } else { Bearing::default() },
            now,
            soonest: if now <= 0 { now } else { now + ensemble.length_of(margin) },
            horizon: now + ensemble.length_of(ahead),
            starts_left: STARTS_AN_UPDATE,
            ensemble,
        }
    }

    /// A length in seconds, to the nearest whole frame.
    #[inline]
    pub(super) fn time(&self, seconds: f64) -> BusTime {
        bus_frames((seconds * self.around.rate_hz + 0.5) as i64)
    }

    /// A length in seconds, as exactly as the clock can say it.
    pub(super) fn exact(&self, seconds: f64) -> BusTime {
        (seconds.min(1e7) * self.around.rate_hz * f64::from(1 << TIME_BITS)).round() as BusTime
    }

    #[inline]
    pub(super) fn seconds(&self, time: BusTime) -> f64 {
        frames(time) / self.around.rate_hz
    }

    #[inline]
    pub(super) fn level(&self, parameter: usize) -> (usize, Level) {
        let number = self.script.binding.parameters[parameter];
        (number, self.parameters.level(number, [&self.run.overrides, self.of_emitter]))
    }
}

#[inline]
pub(super) fn frames(time: BusTime) -> f64 {
    time as f64 / f64::from(1 << TIME_BITS)
}

/// The nearest whole frame, so that a sound starts on a sample.
#[inline]
pub(super) fn on_sample(time: BusTime) -> BusTime {
    (time + (1 << (TIME_BITS - 1))) >> TIME_BITS << TIME_BITS
}
