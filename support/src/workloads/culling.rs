//! Worlds of sources, and what a frame costs in them.

use std::f32::consts::TAU;
use std::hint::black_box;

use foley::Transform;
use foley::audio::{Audio, AudioConfig, Cue, Falloff, Mixer, Quality, Sound, SourceId};

use crate::harness::{Rival, figure, race, race_all, times};

/// Still sources of unequal volume, and a listener who walks a small circle among them.
pub struct World {
    pub audio: Audio,
    pub mixer: Mixer,
    pub cue: Cue,
    pub sources: Vec<SourceId>,
    random: fastrand::Rng,
    frames: u32,
}

impl World {
    /// Sources can be heard for 100 m.
    pub fn new(config: AudioConfig, sound: &Sound) -> Self {
        let (audio, mixer) = Audio::offline(config).unwrap();
        let cue = Cue::new(sound)
            .looping()
            .random_volume(0.2..=1.0)
            .falloff(Falloff::inverse(1.0, 100.0));
        Self {
            audio,
            mixer,
            cue,
            sources: Vec::new(),
            random: fastrand::Rng::with_seed(1),
            frames: 0,
        }
    }

    /// With the default caps: 64 real voices of 1,024 virtual.
    pub fn plain() -> Self {
        Self::new(
            AudioConfig::default().quality(Quality::Linear),
            &Sound::from_samples(48_000, 1, &[0.1; 4_800]).unwrap(),
        )
    }

    /// Adds sources that stay in earshot.
    pub fn near(self, count: usize) -> Self {
        self.scatter(count, 0.0, 85.0, |cue| cue)
    }

    /// Adds sources out of earshot, as thickly as a thousand lie within it.
    pub fn far(self, count: usize) -> Self {
        self.scatter(
            count,
            110.0,
            (110.0_f32.powi(2) + 85.0_f32.powi(2) * count as f32 / 1_000.0).sqrt(),
            |cue| cue,
        )
    }

    pub fn muted(self, count: usize) -> Self {
        self.scatter(count, 0.0, 85.0, Cue::muted)
    }

    fn scatter(mut self, count: usize, inner: f32, outer: f32, change: fn(Cue) -> Cue) -> Self {
        for _ in 0..count {
            let metres =
                (inner * inner + (outer * outer - inner * inner) * self.random.f32()).sqrt();
            let (sin, cos) = (TAU * self.random.f32()).sin_cos();
            let cue = self
                .cue
                .clone()
                .at([metres * sin, 0.0, metres * cos])
                .skip(self.random.f32() * 0.4);
            self.sources.push(self.audio.play(change(cue)));
        }
        (0..3).for_each(|_| _ = self.frame(1));
        self
    }

    /// Walks on and updates, then has the mixer render so many frames. Gives the update's seconds.
    pub fn frame(&mut self, render_frames: usize) -> f64 {
        self.frames += 1;
        let (sin, cos) = (self.frames as f32 * 1.5 / 60.0 / 5.0).sin_cos();
        self.audio.set_listener(0, Transform::at([5.0 * sin, 1.7, 5.0 * cos]));
        let seconds = crate::harness::wall_seconds(&mut || self.audio.update(1.0 / 60.0));
        self.mixer.render(&mut [0.0; 1_600][..2 * render_frames]);
        seconds
    }

    /// The least mean time of an update over several runs of a second's frames.
    pub fn frame_seconds(&mut self) -> f64 {
        (0..8).map(|_| self.second()).fold(f64::MAX, f64::min)
    }

    /// The mixer renders only enough to finish its fades, so as to leave the cache much as it was.
    fn second(&mut self) -> f64 {
        (0..60).map(|_| self.frame(128)).sum::<f64>() / 60.0
    }
}

/// Each world's least mean time for an update, taking turns.
fn compare<const N: usize>(mut worlds: [World; N], ranked: usize) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..30 {
        worlds.iter_mut().zip(&mut best).for_each(|(world, best)| *best = best.min(world.second()));
    }
    for stats in worlds.iter().map(|world| world.audio.stats()) {
        assert_eq!(
            (stats.real_voices, stats.virtual_voices, stats.deferred_updates),
            (64, ranked, 0)
        );
    }
    best
}

/// Sums with enough independent vectors to be limited only by the cache.
#[fearless_simd_macros::simd]
fn sum<S: fearless_simd::Simd>(simd: S, arrays: &[Vec<f32>; 4]) -> f32 {
    use fearless_simd::{f32x16, prelude::*};
    let mut sums = [f32x16::splat(simd, 0.0); 4];
    let [a, b, c, d] = arrays.each_ref().map(|array| array.as_chunks::<16>().0);
    for (((a, b), c), d) in a.iter().zip(b).zip(c).zip(d) {
        for (sum, values) in sums.iter_mut().zip([a, b, c, d]) {
            *sum += f32x16::load_array_ref(simd, values);
        }
    }
    (sums[0] + sums[1] + sums[2] + sums[3]).reduce_sum()
}

pub fn figures() {
    let arrays = [(); 4].map(|()| vec![1.0_f32; 100_000]);
    let level = fearless_simd::Level::new();
    let mut summing = times(60, || {
        assert_eq!(fearless_simd::dispatch!(level, simd => sum(simd, black_box(&arrays))), 4e5)
    });
    let [before] = race(30, [&mut summing]);
    let [dense] = compare([World::plain().near(100_000)], 1_024);
    let after = race_all(30, &mut [&mut summing as Rival<'_>], crate::harness::cpu_seconds)[0];
    let summed = before.min(after) / 60.0;
    eprintln!(
        "100,000 in earshot: {:.1} µs a frame, against {:.1} µs to sum",
        dense * 1e6,
        summed * 1e6
    );
    figure("cull.dense", dense / summed);

    let near = || World::plain().near(1_000);
    let [million, thousands, alone, muted] =
        compare([near().far(999_000), near().far(9_000), near(), near().muted(100_000)], 1_000);
    eprintln!(
        "1,000 in earshot: {:.1} µs a frame among 1,000,000, and {:.1} µs alone",
        million * 1e6,
        alone * 1e6
    );
    figure("cull.sparse", million / thousands);
    figure("cull.muted", muted / alone);
}
