//! The sounds of a place.

use fastrand::Rng;

use crate::synth::{Filter, Track, between, decay, note_hz, rise, sine, swell};

const RATE: f32 = 22_050.0;

/// Spray, and bubbles that each ring and rise in pitch.
pub fn fountain() -> Track {
    let (mut track, mut rng) = (Track::new(RATE, 2.5), Rng::with_seed(10));
    let mut spray = Filter::new(RATE);
    track.add_noise(10, |lap, noise| {
        spray.band(noise, 2200.0, 0.5) * (0.3 + 0.04 * sine(3.0 * lap))
    });
    for _ in 0..1100 {
        let (hz, gain) = (450.0 * between(&mut rng, 0.0, 3.0).exp2(), 0.4 * rng.f32().powi(3));
        let life = 9.0 / hz + 0.002;
        track.add(2.5 * rng.f32(), 5.0 * life, |t| {
            gain * sine(hz * t * (1.0 + 0.05 * t / life)) * decay(t, life) * rise(t, 0.0007)
        });
    }
    track
}

pub fn birds() -> Track {
    let (mut track, mut rng) = (Track::new(16_000.0, 4.0), Rng::with_seed(11));
    // Start, notes, seconds a note, pitch, glide within a note, gain.
    let songs = [
        (0.1, 3, 0.13, 2900.0, 0.35, 0.9),
        (0.85, 9, 0.05, 4600.0, -0.25, 0.45),
        (1.6, 2, 0.24, 2500.0, -0.15, 0.8),
        (2.45, 4, 0.1, 3400.0, 0.3, 1.0),
        (3.1, 7, 0.06, 4100.0, -0.3, 0.35),
    ];
    for (start, notes, seconds, pitch, glide, gain) in songs {
        for note in 0..notes {
            let hz: f32 = pitch * between(&mut rng, 0.95, 1.05);
            track.add(start + note as f32 * seconds * 1.4, seconds, |t| {
                let cycles = hz * t * (1.0 + 0.5 * glide * t / seconds) + 0.25 * sine(48.0 * t);
                gain * swell(t, seconds) * sine(cycles)
            });
        }
    }
    track.echo(0.083, 0.15);
    track.echo(0.191, 0.08);
    track
}

pub fn crickets() -> Track {
    let mut track = Track::new(16_000.0, 2.0);
    // Pitch, chirps a lap, first chirp, gain.
    for (hz, chirps, start, gain) in
        [(4300.0, 4, 0.05, 1.0), (4750.0, 5, 0.22, 0.45), (3850.0, 3, 0.4, 0.3)]
    {
        for chirp in 0..chirps {
            for (pulse, accent) in [0.6, 0.9, 1.0, 0.8].into_iter().enumerate() {
                let at = start + 2.0 * chirp as f32 / chirps as f32 + 0.033 * pulse as f32;
                track
                    .add(at, 0.024, |t| gain * accent * swell(t, 0.024) * sine(hz * t * (1.0 - t)));
            }
        }
    }
    track.echo(0.047, 0.2);
    track
}

pub fn wind() -> Track {
    let mut track = Track::new(8000.0, 5.0);
    let [mut body, mut whistle, mut soften] = [Filter::new(track.rate); 3];
    track.add_noise(12, |lap, noise| {
        let gust = 0.55 + 0.25 * sine(lap) + 0.13 * sine(2.0 * lap + 0.3) + 0.06 * sine(5.0 * lap);
        let body = body.band(noise, 140.0 + 320.0 * gust, 0.9);
        let whistle = whistle.band(noise, 420.0 + 520.0 * gust, 14.0);
        soften.low(body + 1.3 * gust * whistle, 1600.0) * (0.3 + gust)
    });
    track
}

/// Tubes on a pentatonic scale, with the overtones of a free bar.
pub fn chimes() -> Track {
    let mut track = Track::new(16_000.0, 4.0);
    let strikes = [
        (0.1, 81, 1.0),
        (0.55, 88, 0.6),
        (0.8, 84, 0.7),
        (1.7, 86, 0.9),
        (2.0, 91, 0.5),
        (2.9, 79, 0.8),
        (3.3, 88, 0.4),
    ];
    for (start, note, gain) in strikes {
        for (ratio, share, life) in
            [(1.0, 1.0, 0.8), (1.003, 0.3, 0.8), (2.756, 0.35, 0.3), (5.404, 0.15, 0.1)]
        {
            let hz = note_hz(note) * ratio;
            if hz < 0.45 * track.rate {
                track.add(start, 6.0 * life, |t| {
                    gain * share * sine(hz * t) * decay(t, life) * rise(t, 0.002)
                });
            }
        }
    }
    track
}

/// Four cylinders, which fire twice a turn. A second holds a whole number of rounds.
pub fn engine(rpm: f32) -> Track {
    let (mut track, mut rng) = (Track::new(16_000.0, 1.0), Rng::with_seed(15));
    let firings = rpm / 30.0;
    for firing in 0..firings as usize {
        let gain = [1.0, 0.7, 0.9, 0.6][firing % 4] * between(&mut rng, 0.85, 1.0);
        track.add(firing as f32 / firings, 0.05, |t| {
            let body = sine(110.0 * t) + 0.5 * sine(340.0 * t) + 1e-4 * rpm * sine(900.0 * t);
            gain * body * decay(t, 0.008) * rise(t, 0.0005)
        });
    }
    track
}
