//! Sounds that play once.

use fastrand::Rng;

use crate::synth::{Filter, Track, between, decay, rise, sine, thump, white};

const RATE: f32 = 24_000.0;

/// A shoe on gritty stone: the heel on the first frame, then the sole.
pub fn step(seed: u64) -> Track {
    let (mut track, mut rng) = (Track::new(RATE, 0.2), Rng::with_seed(seed));
    let (body_hz, knock_hz) = (between(&mut rng, 75.0, 105.0), between(&mut rng, 550.0, 900.0));
    track.add(0.0, 0.15, |t| 0.5 * thump(t, 2.2 * body_hz, body_hz, 0.012) * decay(t, 0.022));
    track.add(0.0, 0.01, |t| 0.45 * sine(2.0 * knock_hz * t + 0.25) * decay(t, 0.0015));
    for (start, gain) in [(0.0, 1.0), (between(&mut rng, 0.045, 0.065), 0.35)] {
        let [mut knock, mut grit] = [Filter::new(RATE); 2];
        track.add(start, 0.13, |t| {
            let grain = white(&mut rng).powi(7);
            let knock = 2.0 * knock.band(white(&mut rng), knock_hz, 1.6) * decay(t, 0.013);
            gain * (knock + 0.4 * grit.band(grain, 3200.0, 0.9) * decay(t, 0.035))
        });
    }
    track
}

pub fn shot() -> Track {
    let (mut track, mut rng) = (Track::new(RATE, 0.55), Rng::with_seed(5));
    let [mut blast, mut tail] = [Filter::new(RATE); 2];
    track.add(0.0, 0.55, |t| {
        let noise = white(&mut rng);
        let blast = blast.low(noise, 500.0 + 8000.0 * decay(t, 0.025)) * decay(t, 0.05);
        let tail = tail.band(noise, 450.0, 0.6) * decay(t, 0.14);
        (2.2 * blast + tail + 0.8 * thump(t, 240.0, 55.0, 0.02) * decay(t, 0.06)).tanh()
    });
    track
}

/// Something heavy and wooden.
pub fn impact() -> Track {
    let (mut track, mut rng) = (Track::new(RATE, 0.5), Rng::with_seed(6));
    track.add(0.0, 0.5, |t| thump(t, 150.0, 58.0, 0.025) * decay(t, 0.09));
    for hz in [173.0f32, 281.0, 419.0, 663.0, 947.0, 1490.0] {
        track.add(0.0, 0.4, |t| 7.0 / hz.sqrt() * sine(hz * t) * decay(t, 0.9 / hz.sqrt()));
    }
    let mut crack = Filter::new(RATE);
    track.add(0.0, 0.2, |t| 1.5 * crack.low(white(&mut rng), 3500.0) * decay(t, 0.015));
    track
}

/// Loudest 0.3 s in.
pub fn whoosh() -> Track {
    let (mut track, mut rng) = (Track::new(RATE, 0.55), Rng::with_seed(7));
    let [mut air, mut soften] = [Filter::new(RATE); 2];
    track.add(0.0, 0.55, |t| {
        let speed = rise(t, 0.1) * decay((t - 0.3).abs(), if t < 0.3 { 0.09 } else { 0.055 });
        soften.low(air.band(white(&mut rng), 300.0 + 1500.0 * speed, 1.8), 4000.0) * speed
    });
    track
}

pub fn click() -> Track {
    let mut track = Track::new(RATE, 0.04);
    track.add(0.0, 0.04, |t| {
        sine(1800.0 * t) * decay(t, 0.004) + 0.5 * sine(720.0 * t) * decay(t, 0.007)
    });
    track
}
