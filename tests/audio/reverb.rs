//! The reverb, by its impulse response.

use foley::audio::effect::{Filter, Reverb};

use crate::effects::through;
use foley_support::rig::*;

/// Each channel's response to an impulse in the first, through a band-pass if one is given.
fn impulse(reverb: Reverb, rate_hz: u32, channels: usize, band: Option<f32>) -> Vec<Vec<f32>> {
    let (mut rig, _) = through(reverb, rate_hz, channels);
    let master = rig.master();
    for hz in [band; 3].into_iter().flatten() {
        rig.add_effect(master, Filter::band_pass(hz).q(2.0)).unwrap();
    }
    let mut frame = vec![0.0; channels];
    frame[0] = 1.0;
    rig.play(&Sound::from_samples(rate_hz, channels, &frame).unwrap());
    let heard = rig.run(3 * rate_hz as usize);
    (0..channels).map(|index| channel(&heard, index, channels)).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

/// Twice the time that the energy still to come takes to fall from -5 to -35 dB.
fn decay_time(response: &[f32], rate_hz: u32) -> f64 {
    let total = dot(response, response);
    let frames_above = |decibels: f64| {
        let mut left = total;
        let above = |&&sample: &&f32| {
            left -= f64::from(sample).powi(2);
            left > total * 10_f64.powf(decibels / 10.0)
        };
        response.iter().take_while(above).count() as f64
    };
    2.0 * (frames_above(-35.0) - frames_above(-5.0)) / f64::from(rate_hz)
}

#[test]
fn it_decays_in_the_time_that_it_is_given_at_any_rate_and_size() {
    for (decay, rate_hz, size) in
        [(0.3, 48_000, 0.4), (1.0, 8_000, 1.0), (1.0, 96_000, 1.0), (3.0, 44_100, 2.0)]
    {
        let response = &impulse(Reverb::new(decay).damping(0.0).size(size), rate_hz, 1, None)[0];
        assert_near(decay_time(response, rate_hz) / decay, 1.0, 0.05);
        assert_near(10.0 * dot(response, response).log10(), 0.0, 1.5);
    }
}

#[test]
fn damping_shortens_the_highs_alone() {
    for (hz, expected) in [(300.0, 2.0), (5_000.0, 1.0)] {
        let response = &impulse(Reverb::new(2.0).damping(0.5), RATE, 1, Some(hz))[0];
        assert_near(decay_time(response, RATE) / expected, 1.0, 0.1);
    }
}

#[test]
fn the_tail_is_as_dense_as_noise_and_waits_for_the_pre_delay() {
    let [prompt, delayed] =
        [0.0, 0.05].map(|time| impulse(Reverb::new(2.0).pre_delay(time), RATE, 2, None));
    let onset = |response: &[f32]| response.iter().position(|sample| sample.abs() > 1e-4).unwrap();
    assert_near((onset(&delayed[0]) - onset(&prompt[0])) as f64, 2_400.0, 10.0);
    for stretch in prompt[0][3_840..48_000].chunks(1_920) {
        // Of Gaussian noise, 31.7% lies beyond one standard deviation.
        let level = rms(stretch) as f32;
        let beyond = stretch.iter().filter(|sample| sample.abs() > level).count();
        assert_near(beyond as f64 / 1_920.0, 0.317, 0.04);
    }
}

#[test]
fn every_speaker_but_the_lfe_gets_an_equal_tail_of_its_own() {
    for channels in 2..=8 {
        let mut tails = impulse(Reverb::new(1.5), 22_050, channels, None);
        if channels >= 6 {
            assert_eq!(peak(&tails.remove(3)), 0.0);
        }
        for (index, a) in tails.iter().enumerate() {
            for b in &tails[..index] {
                assert_near(db(rms(a) / rms(b)), 0.0, 1.0);
                assert_near(dot(a, b) / (dot(a, a) * dot(b, b)).sqrt(), 0.0, 0.2);
            }
        }
    }
}

#[test]
fn as_an_insert_it_passes_the_dry_sound() {
    let response = impulse(Reverb::new(1.0).dry(0.75).wet(0.2), RATE, 2, None);
    assert_eq!((response[0][0], response[1][0]), (0.75, 0.0));
    assert!(rms(&response[1]) > 0.0);
}

#[test]
fn bad_values_for_one_voice_leave_the_reverb_and_the_other_voice_untouched() {
    let play = |spoil: bool| {
        let (mut rig, reverb) = through(Reverb::new(1.0).dry(1.0), RATE, 2);
        rig.play(sine(440.0, RATE));
        let mut samples = noise(1, 2_000);
        samples[100] = if spoil { f32::NAN } else { 0.0 };
        let victim = rig.play(Cue::new(&sound(&samples)).looping().at([0.0; 3]).doppler(1.0));
        let mut heard = rig.run(4_800);
        for bad in [f32::NAN, f32::INFINITY, -1.0].into_iter().filter(|_| spoil) {
            rig.set_volume(victim, bad);
            rig.set_pitch(victim, bad.max(0.0));
            rig.set_position(victim, [bad.sqrt(); 3]);
            rig.set_param(reverb, Reverb::DECAY, bad);
        }
        heard.extend(rig.run(24_000));
        (heard, rig.rejections().count(RejectReason::BadValue), rig.stats().effect_faults)
    };
    let (clean, spoilt) = (play(false), play(true));
    assert_eq!((largest_difference(&clean.0, &spoilt.0), spoilt.1, spoilt.2), (0.0, 12, 0));
}
