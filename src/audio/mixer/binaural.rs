//! Filters placed voices through a head.
//!
//! Each ear has one filter, which holds the voice's gain and the delay between the ears too. Only
//! the taps that are not zero are run. What a voice needs for this is kept apart from it, and is
//! not made until there is a head.

use std::ops::Range;

use glam::Vec3;

use super::format::{BLOCK, Channel};
use super::kernels::{FIR_STRIDE, Fir, Gain, add_filtered, add_scaled, padded};
use super::orders::Slot;
use crate::audio::head::table::{HeadTable, add_weighted};
use crate::audio::sound::Pattern;
use crate::simd::{Level, dispatch};

/// Where a voice is heard from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Aim {
    /// In the listener's axes. The shorter it is than 1, the more the sound is inside the head.
    pub direction: Vec3,
    /// Left, then right.
    pub gains: [f32; 2],
    /// Each of a bed's channels has ears of its own, and is heard from all round by a pattern.
    pub row: u8,
    pub field: Pattern,
}

impl Aim {
    /// Its direction, and the six loudspeakers that stand in for its field, with the gains of each.
    fn beams(self) -> impl Iterator<Item = (Vec3, [f32; 2])> {
        let Pattern { all_round, axis } = self.field;
        let around = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let around = around.take(if self.field == Pattern::default() { 0 } else { 6 });
        let beam = move |way: Vec3| (way, [(all_round + FOCUS * axis.dot(way)) / 6.0; 2]);
        around.map(beam).chain([(self.direction, self.gains)])
    }
}

/// Between 3, which is exact at the ears for low notes, and the root of that, which is best for high.
const FOCUS: f32 = 2.3;

#[derive(Clone)]
struct Ear {
    target: Box<[f32]>,
    /// What the filter was at the start of its fade, less `target`.
    remainder: Box<[f32]>,
    /// Outside this, both are zero.
    taps: Range<usize>,
}

#[derive(Clone)]
struct Ears {
    sides: [Ear; 2],
    /// The voice's latest samples.
    history: Box<[f32]>,
    fade_end: i64,
    per_frame: f32,
    /// It is fading to silence, or has never been aimed.
    leaving: bool,
}

impl Ears {
    fn is_silent(&self, frame: i64) -> bool {
        self.leaving && frame >= self.fade_end
    }
}

/// Room for the ears of every voice. It is made on the game thread.
pub(crate) struct EarSlots(Box<[Ears]>);

impl EarSlots {
    pub fn new(count: usize, rate_hz: u32) -> Self {
        let silence: Box<[f32]> = vec![0.0; HeadTable::span(rate_hz)].into();
        let ear = Ear { target: silence.clone(), remainder: silence.clone(), taps: 0..0 };
        let sides = [ear.clone(), ear];
        let ears = Ears { sides, history: silence, fade_end: 0, per_frame: 0.0, leaving: true };
        Self(vec![ears; count].into())
    }
}

pub(crate) struct Binaural {
    pub table: Option<Box<HeadTable>>,
    /// For each row. Only beds have more than the first.
    slots: [EarSlots; 4],
    span: usize,
    /// A voice's history, and then its new samples.
    input: Box<[f32]>,
}

impl Binaural {
    pub fn new(rate_hz: u32) -> Self {
        let span = HeadTable::span(rate_hz);
        let input = vec![0.0; span + BLOCK + FIR_STRIDE].into();
        Self { table: None, slots: [(); 4].map(|()| EarSlots(Box::default())), span, input }
    }

    /// For how many frames the ears ring on after a voice's last sample.
    pub fn ring_frames(&self) -> u16 {
        self.span as u16
    }

    /// Moves the ears into more room, and gives back the old.
    pub fn grow(&mut self, row: usize, mut larger: EarSlots) -> EarSlots {
        self.slots[row]
            .0
            .iter_mut()
            .zip(&mut larger.0)
            .for_each(|(old, new)| std::mem::swap(old, new));
        std::mem::replace(&mut self.slots[row], larger)
    }

    /// Cross-fades a voice to a new aim. Its first aim is `fresh`, and forgets the slot's past.
    pub fn aim(&mut self, slot: Slot, fresh: bool, aim: Aim, now: i64, mut frames: u32) {
        let (Some(table), Some(ears)) =
            (&self.table, self.slots[usize::from(aim.row)].0.get_mut(slot as usize))
        else {
            return;
        };
        let (mut start, mut kept) = (now, 1.0);
        if fresh || ears.is_silent(now) {
            ears.history.fill(0.0);
            kept = 0.0;
            // A voice that is under way fades in only once its history is real.
            start += if frames > 0 { self.span as i64 } else { 0 };
        } else if ears.fade_end - now > i64::from(frames) && frames > 0 {
            frames = (ears.fade_end - now) as u32;
        }
        let share = ((ears.fade_end - now) as f32 * ears.per_frame).clamp(0.0, 1.0);
        let heard = ears.sides.each_mut().map(|Ear { target, remainder, taps }| {
            let (target, filter) = (&mut target[taps.clone()], &mut remainder[taps.clone()]);
            for (target, filter) in target.iter_mut().zip(&mut *filter) {
                *filter = (std::mem::take(target) + *filter * share) * kept;
            }
            let within = trim(filter);
            taps.start + within.start..taps.start + within.end
        });
        let mut reached = [(); 2].map(|()| self.span..0);
        for (direction, gains) in aim.beams() {
            let targets = ears.sides.each_mut().map(|ear| &mut *ear.target);
            let own = table.add_filters(direction, gains, &mut self.input, targets);
            reached = [0, 1].map(|ear| {
                reached[ear].start.min(own[ear].start)..reached[ear].end.max(own[ear].end)
            });
        }
        for ((ear, heard), reached) in ears.sides.iter_mut().zip(heard).zip(reached) {
            add_weighted(&mut ear.remainder[reached.clone()], &ear.target[reached.clone()], -1.0);
            ear.taps = match heard.is_empty() {
                true => reached,
                false => heard.start.min(reached.start)..heard.end.max(reached.end),
            };
        }
        (ears.fade_end, ears.per_frame) = (start + i64::from(frames), 1.0 / frames.max(1) as f32);
        ears.leaving = aim.gains == [0.0; 2] && aim.field == Pattern::default();
    }

    /// Starts to gather `len` frames of a voice.
    #[inline]
    pub fn begin(&mut self, len: usize) {
        self.input[self.span..][..padded(len)].fill(0.0);
    }

    /// Adds one of the voice's channels.
    #[inline]
    pub fn add(&mut self, level: Level, samples: &[f32], scale: f32) {
        let sum = &mut self.input[self.span..];
        dispatch!(level, simd => add_scaled(simd, samples, Gain::steady(scale), sum));
    }

    /// Filters what was gathered, and adds it to the first two channels from `offset` on.
    pub fn finish(
        &mut self,
        level: Level,
        (slot, row): (Slot, usize),
        frames: Range<i64>,
        output: &mut [Channel],
        offset: usize,
    ) {
        let ears = self.slots[row].0.get_mut(slot as usize);
        let Some(ears) = ears.filter(|ears| !ears.is_silent(frames.start)) else { return };
        let len = (frames.end - frames.start) as usize;
        self.input[..self.span].copy_from_slice(&ears.history);
        for (Ear { target, remainder, taps }, output) in ears.sides.iter().zip(output) {
            let fir = Fir {
                target: &target[taps.clone()],
                remainder: &remainder[taps.clone()],
                frames_left: ears.fade_end - frames.start,
                per_frame: ears.per_frame,
            };
            let input = &self.input[self.span + 1 - taps.end..];
            let output = &mut output[offset..offset + padded(len)];
            dispatch!(level, simd => add_filtered(simd, input, fir, output));
        }
        ears.history.copy_from_slice(&self.input[len..len + self.span]);
    }
}

/// Zeroes the taps at both ends that are 100 dB down, and gives those between. Without this, traces
/// of fades that were cut short would keep a moving voice's filter at its longest.
fn trim(filter: &mut [f32]) -> Range<usize> {
    let floor = 1e-5 * filter.iter().fold(1e-9_f32, |peak, tap| peak.max(tap.abs()));
    let end = filter.iter().rposition(|tap| tap.abs() > floor).map_or(0, |last| last + 1);
    let start = filter.iter().position(|tap| tap.abs() > floor).unwrap_or(0);
    filter[..start].fill(0.0);
    filter[end..].fill(0.0);
    start..end
}
