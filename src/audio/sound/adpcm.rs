//! The in-memory ADPCM: 4.5 bits a sample, in blocks that need nothing from each other.
//!
//! IMA's step changes with every sample, through a table. Here a block has one step and one
//! two-tap predictor, so decoding is only multiplies and adds, and blocks decode side by side.

use std::array::from_fn;

pub(super) const BLOCK_FRAMES: usize = 64;
const LANES: usize = 8;

/// Weights of the last two samples: none, two slopes, and resonances from low to high.
const PREDICTORS: [[f32; 2]; 8] = [
    [0.0, 0.0],
    [0.95, 0.0],
    [1.99, -0.995],
    [1.9, -0.94],
    [1.7, -0.8],
    [1.45, -0.85],
    [0.7, -0.7],
    [-0.7, -0.3],
];

/// 64 frames of one channel.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Block {
    /// The first two samples, as they are.
    seeds: [i16; 2],
    /// A signed nibble for each sample, lowest first. The seeds' two hold the predictor and step.
    words: [u32; 8],
}

impl Block {
    /// Encodes up to [`BLOCK_FRAMES`] samples.
    pub fn encode(samples: &[f32]) -> Self {
        let scaled =
            |i: usize| (samples[i.min(samples.len() - 1)] * 32768.0).clamp(-32768.0, 32767.0);
        let target: [f32; BLOCK_FRAMES] = from_fn(scaled);
        let mut worst = [0.0f32; PREDICTORS.len()];
        for run in target.windows(3) {
            for (worst, [a, b]) in worst.iter_mut().zip(PREDICTORS) {
                *worst = worst.max((run[2] - (a * run[1] + b * run[0])).abs());
            }
        }
        let predictor =
            (0..worst.len()).min_by(|&a, &b| worst[a].total_cmp(&worst[b])).unwrap_or(0);
        // Rounding errors feed back, so the step that just fits is not always the best.
        let fit = (0..29).find(|&index| step(index) * 10.0 >= worst[predictor]).unwrap_or(29);
        let tries = [0, 1, 2].map(|up| Self::quantise(&target, (fit + up) << 3 | predictor as u32));
        tries.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
    }

    /// The block that has this header, and its squared error.
    fn quantise(target: &[f32; BLOCK_FRAMES], header: u32) -> (Self, f32) {
        let mut block = Self { seeds: from_fn(|i| target[i].round() as i16), words: [0; 8] };
        block.words[0] = header;
        let ([a, b], step) = (block.predictor(), block.step());
        let [mut older, mut last] = block.seeds.map(f32::from);
        let mut squares = 0.0;
        for (index, target) in target.iter().enumerate().skip(2) {
            let code = ((target - a * last - b * older) / step + 8.5).clamp(0.0, 15.0) as i32 - 8;
            block.words[index / 8] |= (code as u32 & 15) << (index % 8 * 4);
            (older, last) = (last, a * last + (b * older + code as f32 * step));
            squares += (target - last) * (target - last);
        }
        (block, squares)
    }

    fn predictor(&self) -> [f32; 2] {
        PREDICTORS[self.words[0] as usize & 7]
    }

    fn step(&self) -> f32 {
        step(self.words[0] >> 3 & 31)
    }
}

/// Half an octave apart, from a quarter of a 16-bit step up.
fn step(index: u32) -> f32 {
    (1 << (index / 2)) as f32 * [0.25, 0.25 * std::f32::consts::SQRT_2][index as usize % 2]
}

/// Writes the samples of one channel from frame `first` on.
pub(super) fn decode(blocks: &[Block], first: usize, mut out: &mut [f32]) {
    let mut rows = [[0.0; LANES]; BLOCK_FRAMES];
    let mut skip = first % BLOCK_FRAMES;
    for group in
        blocks[first / BLOCK_FRAMES..(first + out.len()).div_ceil(BLOCK_FRAMES)].chunks(LANES)
    {
        decode_group(group, &mut rows);
        for lane in 0..group.len().min(LANES) {
            let (now, later) = out.split_at_mut((BLOCK_FRAMES - skip).min(out.len()));
            now.iter_mut().zip(&rows[skip..]).for_each(|(sample, row)| *sample = row[lane]);
            (out, skip) = (later, 0);
        }
    }
}

/// Decodes each block down its own column.
fn decode_group(group: &[Block], rows: &mut [[f32; LANES]; BLOCK_FRAMES]) {
    const SCALE: f32 = 1.0 / 32768.0;
    let blocks: [&Block; LANES] = from_fn(|lane| &group[lane.min(group.len() - 1)]);
    let [a, b] = [0, 1].map(|tap| blocks.map(|block| block.predictor()[tap]));
    let step = blocks.map(|block| block.step() * SCALE);
    let [mut older, mut last] =
        [0, 1].map(|i| blocks.map(|block| f32::from(block.seeds[i]) * SCALE));
    (rows[0], rows[1]) = (older, last);
    for (word, rows) in rows.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let skip = if word == 0 { 2 } else { 0 };
        let mut codes = blocks.map(|block| block.words[word] >> (4 * skip));
        for row in &mut rows[skip..] {
            for lane in 0..LANES {
                let code = ((codes[lane] << 28) as i32 >> 28) as f32;
                row[lane] = a[lane] * last[lane] + (b[lane] * older[lane] + code * step[lane]);
                codes[lane] >>= 4;
            }
            (older, last) = (last, *row);
        }
    }
}
