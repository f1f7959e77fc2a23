//! Reading a sound between its frames.
#![allow(unsafe_code)]

use fearless_simd::{f32x4, f32x8, i32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;

use super::shuffle::{has_byte_shuffle, join_pairs, sum_each, transpose_halves, unzip_halves};
use super::sinc::{self, Bank, FINE_PHASE_BITS, FineRow, FineTable, Table, Taps};
use crate::audio::mixer::format::{Format, LANES};
use crate::audio::mixer::playhead::{FRACTION_BITS, UNIT_STEP, step_from_ratio};
use crate::simd::{Level, dispatch};

/// How sounds are resampled when their rate times their pitch is not the output's rate.
///
/// No resampler adds delay. Where the rates do match, samples are copied whatever the quality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// A straight line between two frames. The cheapest, and gritty on bright sounds.
    Linear,
    /// A curve through four frames.
    Cubic,
    /// A windowed sinc of 16 taps or more: noise and distortion 70 dB down, and aliases 60.
    #[default]
    Sinc,
    /// A windowed sinc of 32 taps or more: noise, distortion and aliases 90 dB down.
    Best,
}

/// Picks the kernel for a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resampler {
    quality: Quality,
    bank: Option<&'static Bank>,
    /// Below this step, a sound's top frequency is one that people hear well.
    steep_below: i64,
}

impl Resampler {
    /// The first use of a sinc quality builds its tables, so the mixer must not call this.
    pub fn new(quality: Quality, format: Format) -> Self {
        let bank = match quality {
            Quality::Linear | Quality::Cubic => None,
            Quality::Sinc => Some(&*sinc::DEFAULT),
            Quality::Best => Some(&*sinc::BEST),
        };
        let steep_below = step_from_ratio((34_000.0 / f64::from(format.rate_hz())).min(1.25));
        Self { quality, bank, steep_below }
    }

    #[inline]
    pub fn kernel(&self, step: i64) -> Kernel {
        match self.bank {
            Some(bank) if step < self.steep_below => Kernel::Sinc(&bank.steep),
            Some(bank) => bank
                .fine_for_step(step)
                .map_or_else(|| Kernel::Sinc(bank.for_step(step)), Kernel::FineSinc),
            None if self.quality == Quality::Linear => Kernel::Linear,
            None => Kernel::Cubic,
        }
    }

    /// How many frames of a sound a resampler may look ahead or behind, at any quality.
    pub fn reach(step: i64) -> i64 {
        ((32 * step.max(UNIT_STEP)) >> FRACTION_BITS).min(sinc::MAX_TAPS as i64 / 2)
    }
}

/// A fixed-point position in a slice, and how it moves with each frame of output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    pub position: u64,
    pub step: i64,
    pub slope: i64,
}

impl Cursor {
    /// The cursor after so many frames. Its arithmetic wraps, as the kernels' does.
    #[inline]
    pub fn after(self, frames: usize) -> Self {
        let frames = frames as i64;
        let moved = (self.step.wrapping_mul(frames))
            .wrapping_add(self.slope.wrapping_mul(frames * (frames - 1) / 2));
        let step = self.step.wrapping_add(self.slope.wrapping_mul(frames));
        Self { position: self.position.wrapping_add_signed(moved), step, ..self }
    }

    /// A bound on the whole part of the position over so many frames.
    ///
    /// A glide that ends within the last vector runs on past its end, where the step may turn
    /// negative. The kernels clamp such positions, whose output is junk anyway.
    #[inline]
    pub fn last_index(self, frames: usize) -> usize {
        let frames = frames as i64;
        let moved = self.step * (frames - 1) + self.slope.max(0) * (frames * (frames - 1) / 2);
        (self.position.saturating_add_signed(moved) >> FRACTION_BITS) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kernel {
    /// For a step of one from a whole frame.
    Copy,
    Linear,
    Cubic,
    Sinc(&'static Table),
    FineSinc(&'static FineTable),
}

impl Kernel {
    /// How many frames each output reads. It stands just past frame `taps / 2 - 1` of them.
    #[inline]
    pub fn taps(self) -> usize {
        match self {
            Self::Copy => 1,
            Self::Linear => 2,
            Self::Cubic => 4,
            Self::Sinc(table) => table.taps,
            Self::FineSinc(_) => 2 * LANES,
        }
    }

    /// How many more frames of input than it needs let it run at its fastest to the end.
    #[inline]
    pub fn slack(self) -> usize {
        if matches!(self, Self::Linear) { 4 } else { 0 }
    }

    /// Fills `output`, which is whole vectors. Frame `n` of it reads `input` from the whole part
    /// of `cursor.after(n)` on.
    #[inline]
    pub fn run(self, level: Level, input: &[f32], cursor: Cursor, output: &mut [f32]) {
        let output = output.as_chunks_mut().0;
        match cursor.slope {
            0 => dispatch!(level, simd => self.run_with::<_, false>(simd, input, cursor, output)),
            _ => dispatch!(level, simd => self.run_with::<_, true>(simd, input, cursor, output)),
        }
    }

    /// What [`run`](Self::run) does for each of two channels, which share positions and taps.
    #[inline]
    pub fn run_pair(
        self,
        level: Level,
        inputs: [&[f32]; 2],
        cursor: Cursor,
        outputs: [&mut [f32]; 2],
    ) {
        match (self, cursor.slope) {
            (Self::FineSinc(table), 0) => {
                dispatch!(level, simd => sinc_pair::<_, false>(simd, table, inputs, cursor, outputs));
            }
            (Self::FineSinc(table), _) => {
                dispatch!(level, simd => sinc_pair::<_, true>(simd, table, inputs, cursor, outputs));
            }
            (Self::Sinc(table), 0) => {
                dispatch!(level, simd => sinc_pair::<_, false>(simd, table, inputs, cursor, outputs));
            }
            (Self::Sinc(table), _) => {
                dispatch!(level, simd => sinc_pair::<_, true>(simd, table, inputs, cursor, outputs));
            }
            _ => {
                for (input, output) in inputs.into_iter().zip(outputs) {
                    self.run(level, input, cursor, output);
                }
            }
        }
    }

    #[inline(always)]
    fn run_with<S: Simd, const GLIDES: bool>(
        self,
        simd: S,
        input: &[f32],
        cursor: Cursor,
        output: &mut [[f32; LANES]],
    ) {
        match self {
            Self::Copy => {
                let output = output.as_flattened_mut();
                output.copy_from_slice(&input[..output.len()]);
            }
            Self::Linear => {
                let done = if GLIDES { 0 } else { linear_in_fours(simd, input, cursor, output) };
                if done < output.len() {
                    linear::<S, GLIDES>(
                        simd,
                        input,
                        cursor.after(done * LANES),
                        &mut output[done..],
                    );
                }
            }
            Self::Cubic => cubic::<S, GLIDES>(simd, input, cursor, output),
            Self::FineSinc(table) => fine_sinc::<S, GLIDES>(simd, table, input, cursor, output),
            Self::Sinc(table) if table.taps == 4 * LANES => {
                windowed_sinc::<S, GLIDES, 4>(simd, table, input, cursor, output);
            }
            Self::Sinc(table) => windowed_sinc::<S, GLIDES, 0>(simd, table, input, cursor, output),
        }
    }
}

/// Walks a cursor through a slice: whole parts one at a time, and fractions eight at a time.
struct Walk<'a, S: Simd, const GLIDES: bool> {
    input: &'a [f32],
    taps: usize,
    cursor: Cursor,
    fractions: u32x8<S>,
    strides: u32x8<S>,
}

impl<'a, S: Simd, const GLIDES: bool> Walk<'a, S, GLIDES> {
    /// Checks, once, that `frames` windows of `taps` frames all lie within the input.
    #[inline(always)]
    fn new(simd: S, input: &'a [f32], taps: usize, cursor: Cursor, frames: usize) -> Self {
        assert!(frames <= 1 << 16 && (0..1 << 40).contains(&cursor.step) && input.len() >= taps);
        assert!(GLIDES || cursor.last_index(frames.max(1)) <= input.len() - taps);
        let lanes = u32x8::from_fn(simd, |lane| lane as u32);
        let (step, slope) = (cursor.step as u32, if GLIDES { cursor.slope as u32 } else { 0 });
        let triangle = u32x8::load_array(simd, [0, 0, 1, 3, 6, 10, 15, 21]);
        Self {
            input,
            taps,
            cursor,
            fractions: lanes * step + triangle * slope + cursor.position as u32,
            strides: (lanes * 8 + 28) * slope + step.wrapping_mul(8),
        }
    }

    /// The next eight fractions, in units of 2^-32.
    #[inline(always)]
    fn fractions(&mut self) -> u32x8<S> {
        let fractions = self.fractions;
        self.fractions += self.strides;
        if GLIDES {
            self.strides += (self.cursor.slope as u32).wrapping_mul(64);
        }
        fractions
    }

    /// The frames that the next output reads.
    ///
    /// # Safety
    /// It may be called only as many times as the `frames` given to `new`.
    #[inline(always)]
    unsafe fn window(&mut self) -> &'a [f32] {
        let index = self.index();
        // SAFETY: a gliding index is clamped. A steady one only rises, and `new` checked the last
        // that the caller may ask for.
        unsafe { self.input.get_unchecked(index..index + self.taps) }
    }

    /// Where the next output's window starts.
    #[inline(always)]
    fn index(&mut self) -> usize {
        let mut index = (self.cursor.position >> FRACTION_BITS) as usize;
        self.cursor.position = self.cursor.position.wrapping_add_signed(self.cursor.step);
        if GLIDES {
            self.cursor.step = self.cursor.step.wrapping_add(self.cursor.slope);
            index = index.min(self.input.len() - self.taps);
        }
        index
    }

    /// The first `N` frames of each of the next eight windows.
    ///
    /// # Safety
    /// As for eight calls of `window`.
    #[inline(always)]
    unsafe fn eight<const N: usize>(&mut self) -> [&'a [f32; N]; LANES] {
        let mut windows = [&[0.0; N]; LANES];
        for window in &mut windows {
            // SAFETY: the caller's promise.
            *window = unsafe { self.window() }.first_chunk().unwrap_or(window);
        }
        windows
    }
}

#[inline(always)]
fn to_unit<S: Simd>(fractions: u32x8<S>) -> f32x8<S> {
    (fractions >> 8).bitcast::<i32x8<S>>().to_float::<f32x8<S>>() * (1.0 / (1 << 24) as f32)
}

#[simd]
fn linear<S: Simd, const GLIDES: bool>(
    simd: S,
    input: &[f32],
    cursor: Cursor,
    output: &mut [[f32; LANES]],
) {
    let mut walk = Walk::<S, GLIDES>::new(simd, input, 2, cursor, output.len() * LANES);
    for output in output {
        // SAFETY: eight windows for each vector of output, as `new` was told.
        let [a, b, c, d, e, f, g, h] = unsafe { walk.eight::<2>() };
        let (before, after) =
            unzip_halves(simd, join_pairs(simd, [a, b, e, f]), join_pairs(simd, [c, d, g, h]));
        (after - before).mul_add(to_unit(walk.fractions()), before).store_array(output);
    }
}

/// What [`linear`] gives, for steps so small that four outputs come from a few frames in a row,
/// which are loaded together and shuffled. Returns how many vectors it could do.
#[simd]
fn linear_in_fours<S: Simd>(
    simd: S,
    input: &[f32],
    cursor: Cursor,
    output: &mut [[f32; LANES]],
) -> usize {
    let step = cursor.step as u64;
    if 3 * step >= 4 << FRACTION_BITS || !has_byte_shuffle(simd) {
        return 0;
    }
    // An output lies its lane's own distance past the first of its four, or a frame more if the
    // two fractions carry.
    let distance = |lane: usize| lane as u64 % 4 * step;
    let own_fractions = u32x8::from_fn(simd, |lane| distance(lane) as u32);
    let own_bytes = u32x8::from_fn(simd, |lane| {
        0x0302_0100 + 0x0404_0404 * (distance(lane) >> FRACTION_BITS) as u32
    });
    let next_bytes = own_bytes + 0x0404_0404;
    let mut walk = Walk::<S, false>::new(simd, input, 2, cursor, output.len() * LANES);
    let mut position = cursor.position;
    for (done, output) in output.iter_mut().enumerate() {
        let (low, high) = (
            (position >> FRACTION_BITS) as usize,
            ((position + 4 * step) >> FRACTION_BITS) as usize,
        );
        let (Some(low), Some(high)) = (input.get(low..low + 6), input.get(high..high + 6)) else {
            return done;
        };
        position += 8 * step;
        macro_rules! frames_from {
            ($first:literal) => {
                f32x4::from_slice(simd, &low[$first..$first + 4])
                    .combine(f32x4::from_slice(simd, &high[$first..$first + 4]))
            };
        }
        let fractions = walk.fractions();
        let carried = fractions.simd_lt(own_fractions);
        let (first, second) = (frames_from!(0), frames_from!(1));
        let (before, after) = if cursor.step <= UNIT_STEP {
            let bytes = carried.select(next_bytes, own_bytes).to_bytes();
            (first.swizzle_dyn_within_blocks(bytes), second.swizzle_dyn_within_blocks(bytes))
        } else {
            (carried.select(second, first), carried.select(frames_from!(2), second))
        };
        (after - before).mul_add(to_unit(fractions), before).store_array(output);
    }
    output.len()
}

/// Catmull-Rom.
#[simd]
fn cubic<S: Simd, const GLIDES: bool>(
    simd: S,
    input: &[f32],
    cursor: Cursor,
    output: &mut [[f32; LANES]],
) {
    let mut walk = Walk::<S, GLIDES>::new(simd, input, 4, cursor, output.len() * LANES);
    for output in output {
        // SAFETY: eight windows for each vector of output, as `new` was told.
        let windows = unsafe { walk.eight::<4>() };
        let row = |index: usize| {
            f32x4::load_array_ref(simd, windows[index])
                .combine(f32x4::load_array_ref(simd, windows[index + 4]))
        };
        let [a, b, c, d] = transpose_halves(simd, [row(0), row(1), row(2), row(3)]);
        let t = to_unit(walk.fractions());
        let cube = (b - c).mul_add(3.0, d - a);
        let square = (a + c) - (b + b) - cube;
        cube.mul_add(t, square).mul_add(t, c - a).mul_add(t * 0.5, b).store_array(output);
    }
}

#[simd]
fn fine_sinc<S: Simd, const GLIDES: bool>(
    simd: S,
    table: &FineTable,
    input: &[f32],
    cursor: Cursor,
    output: &mut [[f32; LANES]],
) {
    let mut walk = Walk::<S, GLIDES>::new(simd, input, 2 * LANES, cursor, output.len() * LANES);
    for output in output {
        let mut sums = [f32x8::splat(simd, 0.0); LANES];
        for sum in &mut sums {
            let FineRow([early, late]) =
                &table[(walk.cursor.position as u32 >> (FRACTION_BITS - FINE_PHASE_BITS)) as usize];
            // SAFETY: one window for each lane of output, as `new` was told.
            let (first, second) = unsafe { walk.window() }.split_at(LANES);
            let product = f32x8::load_array_ref(simd, early) * f32x8::from_slice(simd, first);
            *sum =
                f32x8::load_array_ref(simd, late).mul_add(f32x8::from_slice(simd, second), product);
        }
        sum_each(simd, sums).store_array(output);
    }
}

/// `VECTORS` is the table's width, so that the loop over it unrolls, or 0 for any width.
#[simd]
fn windowed_sinc<S: Simd, const GLIDES: bool, const VECTORS: usize>(
    simd: S,
    table: &Table,
    input: &[f32],
    cursor: Cursor,
    output: &mut [[f32; LANES]],
) {
    let vectors = if VECTORS == 0 { table.taps / LANES } else { VECTORS };
    assert!((1..16).contains(&table.phase_bits) && table.rows.len() == vectors << table.phase_bits);
    let mut walk =
        Walk::<S, GLIDES>::new(simd, input, vectors * LANES, cursor, output.len() * LANES);
    // The blends wait in the output until the sums replace them. Loading one from there costs less
    // than moving it out of a vector.
    for output in &mut *output {
        to_unit(walk.fractions() << table.phase_bits).store_array(output);
    }
    let row_shift = FRACTION_BITS - table.phase_bits;
    for output in output {
        let mut sums = [f32x8::splat(simd, 0.0); LANES];
        for (sum, &blend) in sums.iter_mut().zip(&*output) {
            let row = (walk.cursor.position as u32 >> row_shift) as usize * vectors;
            // SAFETY: the row's number has `phase_bits` bits, and the table's size is checked
            // above. There is one window for each lane of output, as `new` was told.
            let (row, window) =
                unsafe { (table.rows.get_unchecked(row..row + vectors), walk.window()) };
            *sum = dot(simd, row, blend, window.as_chunks().0);
        }
        sum_each(simd, sums).store_array(output);
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, row: &[Taps], blend: f32, window: &[[f32; LANES]]) -> f32x8<S> {
    let blend = f32x8::splat(simd, blend);
    let mut sum = f32x8::splat(simd, 0.0);
    for (index, (taps, frames)) in row.iter().zip(window).enumerate() {
        let value = f32x8::load_array_ref(simd, &taps.value);
        let taps = f32x8::load_array_ref(simd, &taps.delta).mul_add(blend, value);
        let frames = f32x8::load_array_ref(simd, frames);
        sum = if index == 0 { taps * frames } else { taps.mul_add(frames, sum) };
    }
    sum
}

/// A table of sinc filters.
trait Phases {
    fn taps(&self) -> usize;

    /// Two windows times the filter for a fraction, each still to be summed across its lanes.
    fn weigh<S: Simd>(&self, simd: S, fraction: u32, windows: [&[f32]; 2]) -> [f32x8<S>; 2];
}

impl Phases for FineTable {
    #[inline(always)]
    fn taps(&self) -> usize {
        2 * LANES
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, fraction: u32, [left, right]: [&[f32]; 2]) -> [f32x8<S>; 2] {
        let FineRow([early, late]) =
            &self[(fraction >> (FRACTION_BITS - FINE_PHASE_BITS)) as usize];
        let (early, late) = (f32x8::load_array_ref(simd, early), f32x8::load_array_ref(simd, late));
        macro_rules! weighed {
            ($window:ident) => {
                late.mul_add(
                    f32x8::from_slice(simd, &$window[LANES..]),
                    early * f32x8::from_slice(simd, &$window[..LANES]),
                )
            };
        }
        [weighed!(left), weighed!(right)]
    }
}

impl Phases for Table {
    #[inline(always)]
    fn taps(&self) -> usize {
        self.taps
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, fraction: u32, [left, right]: [&[f32]; 2]) -> [f32x8<S>; 2] {
        let vectors = self.taps / LANES;
        let row = (fraction >> (FRACTION_BITS - self.phase_bits)) as usize * vectors;
        let blend = (fraction << self.phase_bits >> 8) as f32 * (1.0 / (1 << 24) as f32);
        let mut sums = [f32x8::splat(simd, 0.0); 2];
        let frames = left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0);
        for (taps, (left, right)) in self.rows[row..row + vectors].iter().zip(frames) {
            let value = f32x8::load_array_ref(simd, &taps.value);
            let taps = f32x8::load_array_ref(simd, &taps.delta).mul_add(blend, value);
            sums[0] = taps.mul_add(f32x8::load_array_ref(simd, left), sums[0]);
            sums[1] = taps.mul_add(f32x8::load_array_ref(simd, right), sums[1]);
        }
        sums
    }
}

/// Resamples two channels, four frames of each at a time.
#[simd]
fn sinc_pair<S: Simd, const GLIDES: bool>(
    simd: S,
    table: &impl Phases,
    [left, right]: [&[f32]; 2],
    cursor: Cursor,
    [left_out, right_out]: [&mut [f32]; 2],
) {
    let taps = table.taps();
    assert!(left.len() == right.len());
    let mut walk = Walk::<S, GLIDES>::new(simd, left, taps, cursor, left_out.len());
    let outputs = left_out.as_chunks_mut().0.iter_mut().zip(right_out.as_chunks_mut().0);
    for (left_out, right_out) in outputs {
        let mut sums = [f32x8::splat(simd, 0.0); LANES];
        for frame in 0..4 {
            let (fraction, index) = (walk.cursor.position as u32, walk.index());
            let window = index..index + taps;
            // SAFETY: as in `Walk::window`, for one window to each output, and the two inputs are
            // of one length.
            let windows =
                unsafe { [left.get_unchecked(window.clone()), right.get_unchecked(window)] };
            [sums[frame], sums[frame + 4]] = table.weigh(simd, fraction, windows);
        }
        let (left, right) = sum_each(simd, sums).split();
        left.store_array(left_out);
        right.store_array(right_out);
    }
}
