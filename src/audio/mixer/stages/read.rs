//! Reads a voice's sound at the output's rate.

use crate::audio::mixer::format::{BLOCK, Channel, LANES, MAX_CHANNELS, Part};
use crate::audio::mixer::kernels::{
    Cursor, Gain, Kernel, Resampler, add_scaled, padded, sum_pair, widen,
};
use crate::audio::mixer::playhead::{FRACTION_BITS, Motion, Playhead};
use crate::audio::mixer::upcoming::Upcoming;
use crate::audio::sound::{MAX_READ, Samples, Tape};
use crate::simd::{Level, dispatch};

const STRIDE: usize = MAX_READ + 2 * LANES;

/// What all readers share.
pub(crate) struct ReadStage {
    level: Level,
    resampler: Resampler,
    /// Frames of a sound that cannot be read where they lie.
    buffer: Box<[f32]>,
    /// Where the voice that was just read will read next.
    pub upcoming: Upcoming,
}

impl ReadStage {
    pub fn new(level: Level, resampler: Resampler) -> Self {
        let buffer = vec![0.0; STRIDE * MAX_CHANNELS].into();
        Self { level, resampler, buffer, upcoming: Upcoming::default() }
    }
}

pub(crate) struct Reader {
    pub tape: Tape,
    channels: u8,
    /// The sound's channels are summed before they are resampled.
    downmix: bool,
    /// A bit for each channel that is an LFE.
    lfe: u8,
}

impl Reader {
    pub fn new(tape: Tape, channels: u8, downmix: bool) -> Self {
        let is_lfe = |&channel: &u8| tape.content().layout.is_lfe(channel.into());
        let lfe = (0..channels).filter(is_lfe).map(|channel| 1 << channel).sum();
        Self { tape, channels, downmix, lfe }
    }

    /// How many rows it fills.
    #[inline]
    pub fn rows(&self) -> usize {
        if self.downmix { 1 } else { self.channels.into() }
    }

    #[inline]
    pub fn is_lfe(&self, row: usize) -> bool {
        !self.downmix && self.lfe >> row & 1 == 1
    }

    /// The sound's own samples, if they are mono floats that need no resampling.
    #[inline(always)]
    pub fn in_place(
        &self,
        playhead: &Playhead,
        part: Part,
        stage: &mut ReadStage,
    ) -> Option<&[f32]> {
        if self.channels > 1 || !playhead.is_unit_from(part.block_start) {
            return None;
        }
        let direct = self.tape.direct(0, playhead.frame_at(part.start), padded(part.len));
        let Some(Samples::F32(samples)) = direct else { return None };
        stage.upcoming = Upcoming::after(samples);
        Some(samples)
    }

    /// Writes the part's frames into the rows, from its offset on.
    #[inline(always)]
    pub fn read(
        &self,
        playhead: &Playhead,
        part: Part,
        stage: &mut ReadStage,
        rows: &mut [Channel],
    ) {
        let kernel = match playhead.is_unit_from(part.block_start) {
            true => Kernel::Copy,
            false => stage.resampler.kernel(playhead.peak_step(part.block_start)),
        };
        let (taps, mut done) = (kernel.taps(), 0);
        while done < part.len {
            let Motion { position, step, slope, frames } =
                playhead.motion(part.start + done as i64);
            let cursor = Cursor { position: (position as u32).into(), step, slope };
            let mut count = (part.len - done).min(frames.min(BLOCK as i64) as usize);
            let span_of = |count: usize| match slope {
                0 => cursor.last_index(padded(count)) + taps + kernel.slack(),
                _ => cursor.last_index(count) + taps,
            };
            while span_of(count) > MAX_READ {
                count /= 2;
            }
            let (span, first) = (span_of(count), part.offset + done);
            let from = (position >> FRACTION_BITS) as i64 - (taps as i64 - 1) / 2;
            let run = Run { kernel, cursor, from, span, output: first..first + padded(count) };
            match self.tape.direct(0, from, span) {
                Some(Samples::F32(input)) if self.channels == 1 => {
                    stage.upcoming = Upcoming::after(input);
                    kernel.run(stage.level, input, cursor, &mut rows[0][run.output]);
                }
                // The last vector's junk needs no real frames, and a stream is not asked for them.
                _ => self.read_any(&run, cursor.last_index(count) + taps, stage, rows),
            }
            done += count;
        }
    }

    #[inline(never)]
    fn read_any(&self, run: &Run, needed: usize, stage: &mut ReadStage, rows: &mut [Channel]) {
        let ReadStage { level, buffer, upcoming, .. } = stage;
        let direct = |channel: usize| self.tape.direct(channel, run.from, run.span);
        let floats = |channel: usize| match direct(channel) {
            Some(Samples::F32(input)) => input,
            _ => &[],
        };
        let (level, channels, rows) = (*level, self.channels.into(), &mut rows[..self.rows()]);
        let (first, second) = (direct(0), (channels > 1).then(|| direct(1)).flatten());
        *upcoming = match (first, second) {
            (Some(Samples::F32(a)), Some(Samples::F32(b))) => Upcoming::after(a).and(b),
            (Some(Samples::I16(a)), Some(Samples::I16(b))) => Upcoming::after(a).and(b),
            (Some(Samples::I16(only)), _) => Upcoming::after(only),
            _ => Upcoming::default(),
        };
        match (first, second) {
            (Some(Samples::F32(_)), _) if !self.downmix => return run.fill(level, floats, rows),
            (Some(Samples::F32(left)), Some(Samples::F32(right)))
                if channels == 2 && self.lfe == 0 =>
            {
                dispatch!(level, simd => sum_pair(simd, left, right, buffer));
                return run.fill(level, |_| &buffer[..run.span], rows);
            }
            (Some(Samples::I16(_)), _) => {
                for (channel, out) in buffer.chunks_mut(STRIDE).take(channels).enumerate() {
                    if let Some(Samples::I16(input)) = direct(channel) {
                        dispatch!(level, simd => widen(simd, input, out));
                    }
                }
            }
            _ => _ = self.tape.read(run.from, needed, buffer, STRIDE),
        }
        if self.downmix {
            let (sum, others) = buffer.split_at_mut(STRIDE);
            let others = others.chunks(STRIDE).zip(1..channels);
            for (input, _) in others.filter(|&(_, channel)| self.lfe >> channel & 1 == 0) {
                let input = &input[..padded(needed)];
                dispatch!(level, simd => add_scaled(simd, input, Gain::steady(1.0), sum));
            }
        }
        run.fill(level, |row| &buffer[row * STRIDE..][..run.span], rows);
    }
}

/// A stretch over which the step changes evenly.
struct Run {
    kernel: Kernel,
    cursor: Cursor,
    /// The frames of the sound that it reads.
    from: i64,
    span: usize,
    output: std::ops::Range<usize>,
}

impl Run {
    #[inline(always)]
    fn fill<'a>(&self, level: Level, input: impl Fn(usize) -> &'a [f32], rows: &mut [Channel]) {
        for (rows, row) in rows.chunks_mut(2).zip((0..).step_by(2)) {
            match rows {
                [left, right] => {
                    let outputs = [left, right].map(|row| &mut row[self.output.clone()]);
                    self.kernel.run_pair(level, [input(row), input(row + 1)], self.cursor, outputs);
                }
                _ => {
                    let output = &mut rows[0][self.output.clone()];
                    self.kernel.run(level, input(row), self.cursor, output);
                }
            }
        }
    }
}
