//! A character's state as one flat list of pose operations.
//!
//! This is the only place that works out what weight a clip has. The pose, markers, root motion,
//! inertia and `playing` each read the list as it is emitted, so they cannot disagree, and a step
//! needs no memory to hold it.

use super::state::{Bits, Entry, Params, State, Still};
use crate::animation::controller::{Controller, Part};
use crate::animation::pose::{Moment, Remainder, Timed};
use crate::time::TICKS_PER_SECOND;

/// How far apart the moments about an inertial switch are, from which its speeds are found.
pub(super) const INSTANT: i64 = TICKS_PER_SECOND / 1_000;

/// For each layer, lowest first: its `Clip`s and a `Blend`. Then for each of its inertial switches,
/// newest first: the `Still`s and a `Recall` of each moment, and an `Ease`.
#[derive(Clone, Copy)]
pub(super) enum Op<'a> {
    /// Samples a clip that is playing.
    Clip(Playback<'a>),
    /// Applies the samples since the last operation to the pose, as the layer of this index.
    Blend(usize),
    /// Samples a clip as it was about a switch.
    Still { clip: usize, seconds: f32, weight: f32 },
    /// Applies the samples since the last operation to what lay below the layer, and keeps that.
    Recall(Moment),
    /// Adds what is left of the difference between the moments recalled.
    Ease(Remainder),
}

/// One clip of one of a layer's entries.
#[derive(Clone, Copy)]
pub(super) struct Playback<'a> {
    pub layer: usize,
    /// The entry, and its place in the layer: 0 is the newest.
    pub entry: &'a Entry,
    pub age: usize,
    pub part: Part<'a>,
    /// The clip's share of its entry, and the entry's of the layer, which is 0 as a fade begins.
    pub in_entry: f32,
    pub in_layer: f32,
    /// Both, times the layer's weight. Under a mask, each joint gets the mask's share of this.
    pub weight: f32,
}

impl Playback<'_> {
    /// The lap, and the time in the clip.
    #[inline(always)]
    pub fn time_at(&self, clock: i64) -> (f64, f64) {
        let playhead = &self.entry.playhead;
        self.part.timing.time_at(playhead.at(clock), playhead.looping())
    }
}

impl State {
    /// Emits the operations that make the pose now.
    #[inline(always)]
    pub fn emit<'a>(&'a self, controller: &'a Controller, read: impl FnMut(Op<'a>)) {
        let params = self.params(&controller.graph).reader();
        self.emit_at(controller, self.awake_layers(), self.clock, &params, read);
    }

    /// Emits the operations of some layers, with their fades as at `clock`.
    #[inline(always)]
    pub fn emit_at<'a>(
        &'a self,
        controller: &'a Controller,
        layers: Bits,
        clock: i64,
        params: &impl Fn(usize) -> f32,
        mut read: impl FnMut(Op<'a>),
    ) {
        for layer in layers {
            let (state, adds) =
                (&self.layers[layer], controller.graph.layers[layer].additive.is_some());
            for (age, (entry, in_layer)) in state.shares(clock).enumerate() {
                let source = entry.source(controller);
                let limit = if adds { 1.0 } else { source.limit(params) };
                source.each(
                    params,
                    #[inline(always)]
                    |part, weight| {
                        let in_entry = weight * limit;
                        let weight = in_entry * (state.weight * in_layer);
                        let clip = Playback { layer, entry, age, part, in_entry, in_layer, weight };
                        read(Op::Clip(clip));
                    },
                );
            }
            read(Op::Blend(layer));
            if !self.stills.is_empty() {
                emit_switches(self.stills_of(layer), state.weight, clock, &mut read);
            }
        }
    }

    /// A short cut to the usual layer's clips: one or two of one entry, with no fade or switch. Each
    /// is as [`Self::emit_at`] gives it, and has its time in seconds.
    #[inline(always)]
    pub fn settled_clips<'a>(
        &'a self,
        controller: &'a Controller,
        layer: usize,
        clock: i64,
        params: &impl Fn(usize) -> f32,
    ) -> Option<(Timed<'a>, Option<Timed<'a>>)> {
        let state = &self.layers[layer];
        if state.count != 1 || clock < state.fade_end || !self.stills.is_empty() {
            return None;
        }
        let (source, playhead) = (state.slots[0].source(controller), &state.slots[0].playhead);
        let ([first, second], position) = (source.two(params)?, playhead.at(clock));
        macro_rules! timed {
            ($leaf:expr) => {{
                let part = source.part($leaf.0).filter(|_| $leaf.1 > 0.0)?;
                let seconds = part.timing.time_at(position, playhead.looping()).1 as f32;
                Timed { clip: &part.clip.packed, seconds, weight: $leaf.1 * state.weight }
            }};
        }
        Some((timed!(first), if second.1 > 0.0 { Some(timed!(second)) } else { None }))
    }

    /// The layers that are awake, from the highest that wholly hides those below it.
    #[inline(always)]
    pub fn shown_layers(&self, controller: &Controller, clock: i64) -> Bits {
        match self.awake & self.awake.wrapping_sub(1) & controller.graph.unmasked_overrides {
            0 => self.awake_layers(),
            may_hide => self.layers_not_hidden(controller, Bits(may_hide), clock),
        }
    }

    #[inline(never)]
    fn layers_not_hidden(&self, controller: &Controller, may_hide: Bits, clock: i64) -> Bits {
        let params = Params { clock, ..self.params(&controller.graph) }.reader();
        let (mut lowest, mut cover) = (0, 0.0);
        self.emit_at(controller, may_hide, clock, &params, |op| match op {
            Op::Clip(clip) if controller.model.is_covered_by(clip.part.clip) => {
                cover += clip.weight
            }
            // What a layer has switched from may have let the others show.
            Op::Blend(layer) => {
                let hides =
                    std::mem::take(&mut cover) > 0.999_999 && self.stills_of(layer).is_empty();
                lowest = if hides { layer } else { lowest };
            }
            _ => {}
        });
        Bits(self.awake >> lowest << lowest)
    }

    pub fn stills_of(&self, layer: usize) -> &[Still] {
        let name = self.layers[layer].key.hash;
        let first = self.stills.partition_point(|still| still.layer < name);
        &self.stills[first..self.stills.partition_point(|still| still.layer <= name)]
    }
}

/// What an interrupted switch has left is part of the next one's difference, and dies with it too.
#[inline(never)]
fn emit_switches<'a>(stills: &[Still], weight: f32, clock: i64, read: &mut impl FnMut(Op<'a>)) {
    let mut reach = 1.0;
    for switch in stills.chunk_by(Still::is_of_same_switch).rev() {
        let Still { start, ticks, .. } = switch[0];
        let age = clock.saturating_sub(start).max(0);
        if age >= ticks {
            break;
        }
        for moment in Moment::ALL {
            for still in switch.iter().filter(|still| still.moment == moment) {
                let (clip, weight) = (still.clip.index as usize, still.weight * weight);
                read(Op::Still { clip, seconds: still.seconds, weight });
            }
            read(Op::Recall(moment));
        }
        let done = age as f32 / ticks as f32;
        let left = 1.0 - done;
        // However slow the switch, a speed is not carried on for more than a second.
        let coasted = (left * left * left * age as f32).min(TICKS_PER_SECOND as f32);
        let held = reach * left * left * (1.0 + 2.0 * done);
        read(Op::Ease(Remainder { held, carried: reach * coasted / INSTANT as f32 }));
        reach = held;
    }
}
