//! Where a piece of music has got to. Times are in frames, and are rounded only to start a sound.

use std::sync::Arc;

use crate::audio::bank::plan::{Boundary, Segment};

/// One playing of a segment.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub segment: Arc<Segment>,
    pub turn: u32,
    pub frames_a_beat: f64,
    pub downbeat: f64,
    /// Where a transition ends it early.
    pub cut: Option<f64>,
    /// The playlist that it is of, or that it is a bridge to.
    pub label: u64,
    pub is_bridge: bool,
    /// How many of that playlist's segments have been played, this one included, and the last picks.
    pub played: usize,
    pub recent: Vec<usize>,
}

impl Slot {
    pub fn at(&self, beats: f64) -> f64 {
        self.downbeat + beats * self.frames_a_beat
    }

    pub fn start(&self) -> f64 {
        self.at(-self.segment.pickup)
    }

    pub fn end(&self) -> f64 {
        self.cut.unwrap_or(self.at(self.segment.beats))
    }

    /// The first such point from a time on, or its end. `None` if the time is past that.
    pub fn boundary(&self, on: Boundary, earliest: f64) -> Option<f64> {
        // The tolerance keeps a point that is on time but for rounding.
        let beats = ((earliest - self.downbeat - 1e-3) / self.frames_a_beat).max(0.0);
        let bar = f64::from(self.segment.beats_a_bar);
        let mut markers = self.segment.markers.iter().map(|marker| marker.0);
        let point = match on {
            Boundary::Now => beats,
            Boundary::Beat => beats.ceil(),
            Boundary::Bar => (beats / bar).ceil() * bar,
            Boundary::Marker => markers.find(|&it| it >= beats).unwrap_or(f64::INFINITY),
            Boundary::End => f64::INFINITY,
        };
        (self.at(beats) <= self.end()).then(|| self.at(point).min(self.end()))
    }
}

#[derive(Debug, Default)]
pub(super) struct Score {
    /// In order. The last is kept when it is over.
    pub slots: Vec<Slot>,
    /// The playlist that the plans lead to.
    pub label: Option<u64>,
    /// Nothing follows the last slot.
    pub has_ended: bool,
    pub turns: u32,
    /// The game has been told of all beats before this.
    pub told: f64,
}

impl Score {
    pub fn next_turn(&mut self) -> u32 {
        self.turns = (self.turns + 1) % (u32::MAX / 2);
        self.turns
    }
}
