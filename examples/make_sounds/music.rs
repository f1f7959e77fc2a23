//! A tune in A minor at 120 beats a minute: a bar of introduction, then two bars that loop.

use fastrand::Rng;

use crate::synth::{Filter, Track, decay, note_hz, rise, sine, thump, white};

/// One rate for all, at which an eighth note is a whole number of frames.
const RATE: f32 = 24_000.0;
const EIGHTH: f32 = 0.25;
const BAR: f32 = 8.0 * EIGHTH;

/// A rising arpeggio over a roll, which leads into the loop's first beat.
pub fn intro() -> Track {
    let (mut track, mut rng) = (Track::new(RATE, BAR), Rng::with_seed(30));
    for (eighth, note) in [57, 60, 64, 69, 64, 67, 71, 74].into_iter().enumerate() {
        let start = eighth as f32 * EIGHTH;
        mallet(&mut track, start, (BAR - start).min(0.8), note);
    }
    for hit in 0..4 {
        snare(&mut track, &mut rng, BAR - (4 - hit) as f32 * EIGHTH / 2.0, 0.3 + 0.15 * hit as f32);
    }
    track
}

pub fn drums() -> Track {
    let (mut track, mut rng) = (Track::new(RATE, 2.0 * BAR), Rng::with_seed(31));
    for eighth in 0..16 {
        let start = eighth as f32 * EIGHTH;
        if [0, 4, 5, 8, 11, 12].contains(&eighth) {
            track.add(start, 0.24, |t| thump(t, 150.0, 52.0, 0.022) * decay(t, 0.075));
        }
        if eighth % 4 == 2 {
            snare(&mut track, &mut rng, start, 0.8);
        }
        let life = if eighth == 15 { 0.06 } else { 0.014 };
        let (mut hat, gain) = (Filter::new(RATE), [0.3, 0.18][eighth % 2]);
        track.add(start, 0.24, |t| {
            gain * hat.band(white(&mut rng), 8500.0, 1.5) * decay(t, life) * rise(t, 0.001)
        });
    }
    track
}

pub fn bass() -> Track {
    let mut track = Track::new(RATE, 2.0 * BAR);
    // Eighth, length in eighths, note.
    let line = [
        (0, 3, 45),
        (3, 1, 45),
        (4, 2, 40),
        (6, 2, 45),
        (8, 3, 41),
        (11, 1, 41),
        (12, 2, 43),
        (14, 2, 47),
    ];
    for (eighth, length, note) in line {
        let hz = note_hz(note);
        track.add(eighth as f32 * EIGHTH, length as f32 * EIGHTH * 0.95, |t| {
            let partial = |n: f32| sine(n * hz * t) * decay(t, 0.9 / n) / n.powf(1.4);
            (1..8).map(|n| partial(n as f32)).sum::<f32>() * rise(t, 0.006)
        });
    }
    track
}

pub fn lead() -> Track {
    let mut track = Track::new(RATE, 2.0 * BAR);
    let tune = [
        (0, 76),
        (2, 72),
        (3, 74),
        (4, 76),
        (6, 81),
        (7, 79),
        (8, 77),
        (10, 72),
        (11, 69),
        (12, 71),
        (14, 74),
    ];
    for (eighth, note) in tune {
        mallet(&mut track, eighth as f32 * EIGHTH, 0.9, note);
    }
    track.echo(1.5 * EIGHTH, 0.2);
    track
}

fn mallet(track: &mut Track, start: f32, seconds: f32, note: u8) {
    let hz = note_hz(note);
    track.add(start, seconds, |t| {
        let overtones =
            0.3 * sine(2.0 * hz * t) * decay(t, 0.15) + 0.25 * sine(4.0 * hz * t) * decay(t, 0.05);
        (sine(hz * t) * decay(t, 0.24) + overtones) * rise(t, 0.003)
    });
}

fn snare(track: &mut Track, rng: &mut Rng, start: f32, gain: f32) {
    let mut wires = Filter::new(RATE);
    track.add(start, EIGHTH / 2.0, |t| {
        let wires = wires.band(white(rng), 3000.0, 0.6) * decay(t, 0.04);
        gain * (wires + 0.5 * thump(t, 260.0, 185.0, 0.01) * decay(t, 0.03)) * rise(t, 0.0005)
    });
}
