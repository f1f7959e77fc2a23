//! Talk with no words: a buzz through the resonances of vowels.

use fastrand::Rng;

use crate::synth::{Filter, Track, between, rise, sine, swell, white};

/// The first three formants of a, e, i, o and u.
const VOWELS: [[f32; 3]; 5] = [
    [730.0, 1150.0, 2450.0],
    [530.0, 1840.0, 2480.0],
    [310.0, 2200.0, 2950.0],
    [520.0, 880.0, 2410.0],
    [330.0, 900.0, 2240.0],
];

/// Two phrases, with a dip between syllables that is deep enough to close a jaw.
pub fn speech() -> Track {
    line(20)
}

pub fn line(seed: u64) -> Track {
    let (mut track, mut rng) = (Track::new(16_000.0, 2.6), Rng::with_seed(seed));
    phrase(&mut track, &mut rng, 0.0..1.25, 150.0);
    phrase(&mut track, &mut rng, 1.45..2.6, 140.0);
    track
}

/// A crowd, some way off.
pub fn murmur() -> Track {
    let (mut track, mut rng) = (Track::new(11_025.0, 4.0), Rng::with_seed(21));
    for index in 0..28 {
        let (start, hz) = (index as f32 / 7.0, between(&mut rng, 95.0, 230.0));
        phrase(&mut track, &mut rng, start..start + 1.8, hz);
    }
    for (seconds, gain) in [(0.031, 0.5), (0.073, 0.4), (0.127, 0.3)] {
        track.echo(seconds, gain);
    }
    let mut wall = Filter::new(track.rate);
    // The first lap primes the filter, so that the loop has no seam.
    let laps = [(); 2].map(|()| track.samples.iter().map(|&x| wall.low(x, 1300.0)).collect());
    [_, track.samples] = laps;
    track
}

/// Syllables whose pitch drifts down, as in a statement.
fn phrase(track: &mut Track, rng: &mut Rng, span: std::ops::Range<f32>, hz: f32) {
    let mut at = span.start;
    while at + 0.25 < span.end {
        let (seconds, stress) = (between(rng, 0.13, 0.21), between(rng, 0.6, 1.0));
        let fall = 1.1 - 0.25 * (at - span.start) / (span.end - span.start);
        let (mut hiss, hiss_hz) = (Filter::new(track.rate), between(rng, 2200.0, 4500.0));
        if rng.bool() {
            track.add(at, 0.05, |t| 0.06 * hiss.band(white(rng), hiss_hz, 2.0) * swell(t, 0.05));
        }
        syllable(track, rng, at + 0.03, seconds, hz * fall * (0.8 + 0.25 * stress), stress);
        at += seconds + 0.04;
    }
}

fn syllable(track: &mut Track, rng: &mut Rng, start: f32, seconds: f32, hz: f32, gain: f32) {
    let (vowel, bend) = (VOWELS[rng.usize(..VOWELS.len())], between(rng, -0.5, 0.3));
    let closed = [260.0, between(rng, 900.0, 1900.0), 2400.0];
    let harmonics = (3800.0 / hz) as usize;
    let mut formants = [Filter::new(track.rate); 3];
    track.add(start, seconds, |t| {
        let cycles = hz * t * (1.0 + 0.5 * bend * t);
        let buzz: f32 = (1..harmonics).map(|n| sine(n as f32 * cycles) / n as f32).sum();
        let (source, open) = (buzz + 0.04 * white(rng), rise(t, 0.055));
        let voiced = formants.iter_mut().enumerate().map(|(i, formant)| {
            let centre = closed[i] + (vowel[i] - closed[i]) * open;
            [1.0, 1.0, 0.6][i] * formant.band(source, centre, [4.5, 9.0, 12.0][i])
        });
        gain * voiced.sum::<f32>() * rise(t, 0.03) * rise(seconds - t, 0.07)
    });
}
