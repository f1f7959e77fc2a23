//! Loops on ranges, mouths that follow voices, and springs through the engine's rollback.

use std::f32::consts::{PI, TAU};

use foley::animation::{Controller, Joint, JointId, Model, Skeleton};
use foley::audio::{Cue, Sound, SourceState};
use foley::{EngineSnapshot, Speech, Transform};

use foley_support::stage::{RATE, Stage, humanoid, sound};

/// The first three formants of a, i and u, as Peterson and Barney (1952) give them for men and for
/// women, with a pitch for each.
const VOICES: [(f32, [[f32; 3]; 3]); 2] = [
    (125.0, [[730.0, 1090.0, 2440.0], [270.0, 2290.0, 3010.0], [300.0, 870.0, 2240.0]]),
    (220.0, [[850.0, 1220.0, 2810.0], [310.0, 2790.0, 3310.0], [370.0, 950.0, 2670.0]]),
];

/// Each vowel for 0.3 s, and then 0.2 s of silence: a buzz through three resonators.
fn vowels(rate: u32, (pitch, vowels): (f32, [[f32; 3]; 3]), gain: f32) -> Sound {
    let (hertz, mut all) = (rate as f32, Vec::new());
    for formants in vowels {
        let mut samples =
            Vec::from_iter((0..rate * 3 / 10).map(|at| (at as f32 * pitch / hertz).fract() - 0.5));
        for (formant, width) in formants.into_iter().zip([70.0, 100.0, 150.0]) {
            let (radius, mut last) = ((-PI * width / hertz).exp(), [0.0; 2]);
            for sample in &mut samples {
                *sample += 2.0 * radius * (TAU * formant / hertz).cos() * last[0]
                    - radius * radius * last[1];
                last = [*sample, last[0]];
            }
        }
        let peak = samples.iter().fold(0.0, |most, it| it.abs().max(most));
        all.extend(samples.iter().map(|it| it * gain / peak).chain((0..rate / 5).map(|_| 0.0)));
    }
    Sound::from_samples(rate, 1, &all).unwrap()
}

#[track_caller]
fn assert_says(mouth: &[f32], shape: usize) {
    let rival = (0..5).filter(|at| *at != shape).map(|at| mouth[at]).fold(0.0, f32::max);
    assert!(mouth[shape] > 0.5 && mouth[shape] > 2.0 * rival, "{mouth:?} is not shape {shape}");
}

#[test]
fn mouth_shapes_tell_a_i_and_u_apart_and_close_in_silence() {
    for (voice, (rate, gain)) in VOICES
        .into_iter()
        .flat_map(|it| [(48_000, 0.8), (16_000, 0.05), (44_100, 0.3)].map(|how| (it, how)))
    {
        let speech = Speech::analyse(&vowels(rate, voice, gain)).unwrap();
        for shape in 0..3 {
            let start = 0.5 * shape as f64;
            [0.08, 0.15, 0.22]
                .iter()
                .for_each(|time| assert_says(&speech.mouth(start + time), shape));
            assert_eq!(speech.mouth(start + 0.4), [0.0; 5]);
        }
        assert_eq!([-1.0, 9.0, f64::NAN].map(|time| speech.mouth(time)), [[0.0; 5]; 3]);
    }
    assert_eq!(Speech::analyse(&sound(&[0.0; 9_000])).unwrap().mouth(0.1), [0.0; 5]);
}

/// A head with a morph weight for each of three vowels, and a lock of hair.
fn head() -> Controller {
    let hair =
        Joint::new("hair", Transform::at([0.0, -0.3, 0.0])).with_parent(JointId::from_index(0));
    let skeleton =
        Skeleton::new([Joint::new("head", Transform::IDENTITY).with_weights([0.0; 5]), hair], []);
    let text = "version = 1\nsprings.chains = [{ joint = 'head' }]\n[face.expressions]\n\
        aa = [{ node = 'head', index = 0 }]\nih = [{ node = 'head', index = 1 }]\nou = [{ node = 'head', index = 2 }]";
    Controller::from_bytes(text, &Model::new(&skeleton.unwrap())).unwrap()
}

#[test]
fn a_mouth_follows_its_voice_as_heard_even_while_that_is_virtual() {
    let (mut stage, line) = (Stage::new(0), vowels(RATE, VOICES[0], 0.5));
    let speaker = stage.engine.spawn(head(), Transform::IDENTITY);
    stage.engine.audio_mut().set_real_voices(1);
    stage.engine.audio_mut().play(Cue::new(&sound(&[0.5; 4_800])).looping().priority(255));
    let voice = stage.engine.audio_mut().play(Cue::new(&line).pitch(0.5).priority(0));
    stage.engine.speak(speaker, voice, &Speech::analyse(&line).unwrap());
    let mouth = |stage: &Stage| {
        stage.engine.animation().pose(speaker).unwrap().weights(JointId::from_index(0)).to_vec()
    };
    for shape in 0..3 {
        stage.run(20);
        assert_eq!(stage.engine.audio().state(voice), Some(SourceState::Virtual));
        assert_says(&mouth(&stage), shape);
        if shape == 2 {
            stage.engine.audio_mut().stop(voice);
        }
        stage.run(if shape == 2 { 2 } else { 30 });
        assert_eq!(mouth(&stage), [0.0; 5]);
        stage.run(10);
    }
    assert_eq!(stage.engine.animation().rejections().last(), None);
}

#[test]
fn a_range_owns_its_loop_through_an_interruption_a_rollback_and_a_despawn() {
    let text = "version = 1\nclips.wave.markers = [{ name = 'hum', time = 0.2, until = 1.0, joint = 'hand.R' }]";
    let (rules, mut stage) = (Controller::from_bytes(text, &humanoid()).unwrap(), Stage::new(0));
    let (hero, wave) =
        (stage.engine.spawn(&rules, Transform::IDENTITY), rules.model().clip("wave").unwrap());
    stage.engine.on_range(hero, rules.marker("hum").unwrap(), Cue::new(&sound(&[0.5; 480])));
    let hums_after = |stage: &mut Stage, frames| {
        stage.run(frames);
        stage.heard[stage.heard.len() - 1] != 0.0
    };
    stage.engine.animation_mut().play_montage(hero, wave);
    assert_eq!(
        [10, 5, 42, 10].map(|frames| hums_after(&mut stage, frames)),
        [false, true, true, false]
    );

    let mut before = EngineSnapshot::default();
    stage.engine.save(&mut before);
    for cut in 0..3 {
        stage.engine.animation_mut().play_montage(hero, wave);
        assert!(hums_after(&mut stage, 20));
        match cut {
            0 => {
                stage.engine.restore(&before);
                stage.engine.step(20.0 / 60.0);
            }
            1 => stage.engine.animation_mut().stop_montage(hero, rules.layer("base").unwrap()),
            _ => stage.engine.despawn(hero),
        }
        assert!(!hums_after(&mut stage, 6), "cut {cut}");
    }
    assert_eq!(stage.engine.audio().rejections().last(), None);
}

#[test]
fn a_resimulation_with_no_presents_swings_hair_as_the_first_run_did() {
    let mut stage = Stage::new(0);
    let (engine, mut snapshot) = (&mut stage.engine, EngineSnapshot::default());
    let head = engine.spawn(head(), Transform::IDENTITY);
    assert!(engine.animation().steps_by_placement());
    let node = engine.node_of(head).unwrap();
    let place = |step: u8| Transform::at([0.3 * (f32::from(step) / 4.0).sin(), 0.0, 0.0]);
    let hair = |engine: &foley::Engine| {
        engine.animation().pose(head).unwrap().position(JointId::from_index(1)).unwrap()
    };
    for step in 0..20 {
        engine.step(1.0 / 60.0);
        engine.transforms_mut().set_local(node, place(step));
        engine.present(0.003);
        if step == 9 {
            engine.save(&mut snapshot);
        }
    }
    let first = hair(engine);
    engine.restore(&snapshot);
    engine.transforms_mut().set_local(node, place(9));
    for step in 10..20 {
        engine.step(1.0 / 60.0);
        engine.transforms_mut().set_local(node, place(step));
    }
    engine.present(0.003);
    assert!(hair(engine) == first && first[0].abs() > 0.02, "{first:?}");
}
