//! Loading sounds, through the public API.
#![cfg(feature = "audio")]

mod assets;
mod background;
mod containers;
mod damage;
mod encoded;
mod heads;
mod loops;
mod odd_files;
mod real_files;
mod speakers;
mod wav;

use foley::audio::{LoadMode, Sound};

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;

/// The modes that give the same samples.
const EXACT_MODES: [LoadMode; 3] = [LoadMode::Decoded, LoadMode::Compressed, LoadMode::Stream];

fn samples(sound: &Sound) -> Vec<f32> {
    sound.to_samples(0..u64::MAX).unwrap()
}

fn channel(sound: &Sound, channel: usize) -> Vec<f32> {
    samples(sound).into_iter().skip(channel).step_by(sound.channels()).collect()
}

fn rms(samples: &[f32]) -> f64 {
    (samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64).sqrt()
}

fn largest_at(samples: &[f32]) -> usize {
    (0..samples.len()).max_by(|&a, &b| samples[a].abs().total_cmp(&samples[b].abs())).unwrap()
}

fn largest_difference(ours: &[f32], theirs: &[f32]) -> f32 {
    assert_eq!(ours.len(), theirs.len());
    ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}
