//! The bus tree, and the hosting of effects.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foley::ErrorKind;
use foley::audio::effect::{Block, Effect, EffectParam, ParamSpec};

use foley_support::rig::*;

/// Multiplies by its parameter, adds its side chain, and counts the frames it is given.
#[derive(Default)]
pub struct Probe(pub Arc<AtomicUsize>);

pub const GAIN: EffectParam = EffectParam::new(0);

impl Effect for Probe {
    fn params(&self) -> Vec<ParamSpec> {
        vec![ParamSpec::new("gain", 0.5, 0.0..=1.0)]
    }

    fn process(&mut self, block: &mut Block<'_>) {
        self.0.fetch_add(block.frames(), Relaxed);
        for frame in 0..block.frames() {
            let key = block.side_chain(0).map_or(0.0, |key| key[frame]);
            block.channel_mut(0)[frame] = block.channel(0)[frame] * block.param(GAIN) + key;
        }
    }

    fn tail(&self) -> Seconds {
        Seconds::from(0.1)
    }
}

fn two_buses() -> (Rig, BusId, BusId) {
    let mut rig = Rig::mono();
    let [a, b] = [(); 2].map(|()| rig.bus());
    (rig, a, b)
}

#[test]
fn volumes_multiply_down_the_tree_from_the_first_sample_and_sends_add() {
    let (mut rig, world, echo) = two_buses();
    let steps = rig.add_bus(world).unwrap();
    for (bus, volume) in [(world, 0.5), (steps, 0.5), (echo, 0.25)] {
        rig.set_bus_volume(bus, volume);
    }
    rig.add_send(steps, echo, 0.5).unwrap();
    rig.play(level(1.0).bus(steps));
    assert_eq!(rig.frame(1), [0.25 + 0.062_5]);
    rig.run(48_000);
    let meter = rig.meter(world).unwrap();
    assert_near(meter.peak, 0.25, 1e-6);
    assert_near(meter.rms, 0.25, 1e-4);
    assert_eq!(rig.add_send(echo, steps, 1.0).unwrap_err().kind(), ErrorKind::InvalidArgument);
    // The send alone keeps its source real.
    rig.set_bus_muted(world, true);
    assert_eq!(rig.settled(), [0.062_5]);
}

#[test]
fn a_muted_bus_frees_its_voices_and_solo_silences_the_rest() {
    let (mut rig, a, b) = two_buses();
    rig.set_real_voices(1);
    rig.play(level(0.5).bus(a));
    rig.play(level(0.125).bus(b));
    assert_eq!(rig.settled(), [0.5]);
    rig.set_bus_muted(a, true);
    assert_eq!(rig.settled(), [0.125]);
    rig.set_bus_muted(a, false);
    rig.set_real_voices(2);
    assert_eq!(rig.settled(), [0.625]);
    rig.set_bus_soloed(b, true);
    assert_eq!(rig.settled(), [0.125]);
}

#[test]
fn pausing_and_slowing_a_bus_spares_the_others() {
    let (mut rig, world, ui) = two_buses();
    let under = rig.add_bus(world).unwrap();
    let long = Cue::new(&sound(&[0.1; 96_000]));
    let sources = [under, ui].map(|bus| rig.play(long.clone().bus(bus)));
    rig.run(12_000);
    rig.set_bus_paused(world, true);
    assert_eq!(rig.run(24_000)[23_999], 0.1);
    rig.set_bus_paused(world, false);
    rig.set_bus_speed(world, 0.5);
    rig.run(24_000);
    rig.update(0.0);
    assert_eq!(sources.map(|source| rig.playhead(source).unwrap().as_f32()), [0.5, 1.25]);
}

#[test]
fn buses_and_effects_come_and_go_without_a_click() {
    let (mut rig, a, _) = two_buses();
    rig.play(level(0.25).bus(a));
    let mut played = rig.run(800);
    for _ in 0..40 {
        let bus = rig.add_bus(a).unwrap();
        let child = rig.add_bus(bus).unwrap();
        rig.audio.add_send(bus, rig.audio.master(), 0.5).unwrap();
        let source = rig.play(level(0.25).bus(child).fade_in(0.01));
        let effect = rig.add_effect(a, Probe::default()).unwrap();
        played.extend(rig.run(1_600));
        assert_eq!(played.last(), Some(&0.375));
        rig.remove_bus(bus);
        rig.remove_effect(effect);
        played.extend(rig.run(1_600));
        assert_eq!(played.last(), Some(&0.25));
        assert_eq!(rig.ends(), [(source, EndReason::Stopped)]);
        assert_eq!(rig.meter(child), None);
    }
    assert!(largest_step(&played) < 0.003);
}

#[test]
fn a_silent_bus_sleeps_once_its_tail_ends() {
    let (mut rig, a, _) = two_buses();
    let frames = Arc::<AtomicUsize>::default();
    rig.add_effect(a, Probe(frames.clone())).unwrap();
    rig.run(4_800);
    assert_eq!(frames.load(Relaxed), 0);
    rig.play(Cue::new(&sound(&[0.5; 1_000])).bus(a));
    rig.run(48_000);
    assert!((5_800..6_600).contains(&frames.load(Relaxed)));
}

#[test]
fn parameters_glide_and_side_chains_arrive_in_the_same_block() {
    let (mut rig, a, b) = two_buses();
    let effect = rig.add_effect(a, Probe::default()).unwrap();
    rig.play(level(1.0).bus(a));
    rig.run(800);
    rig.fade_param(effect, GAIN, 1.0, 0.1);
    let line: Vec<f32> = (0..4_800).map(|frame| 0.5 + frame as f32 / 9_600.0).collect();
    assert!(largest_difference(&rig.frame(4_800), &line) < 0.002);
    rig.set_param(effect, GAIN, 2.0);
    assert_eq!(rig.rejections().last().unwrap().reason, RejectReason::BadValue);

    rig.set_side_chain(effect, b).unwrap();
    rig.play(Cue::new(&sound(&[0.25])).bus(b));
    assert_eq!(rig.frame(2), [1.5, 1.0]);
    assert!(rig.audio.set_side_chain(effect, rig.audio.master()).is_err());
}

#[test]
fn presets_blend_over_the_players_own_settings() {
    let (mut rig, a, b) = two_buses();
    let effect = rig.add_effect(a, Probe::default()).unwrap();
    rig.set_bus_volume(a, 0.5);
    rig.play(level(1.0).bus(a));
    let underwater =
        rig.add_preset(&Preset::new().param(effect, GAIN, 1.0).send(a, b, 1.0)).unwrap();
    let paused = rig.add_preset(&Preset::new().volume(a, 0.5)).unwrap();
    assert_eq!(rig.settled(), [0.25]);
    rig.fade_preset(paused, 1.0, 0.5);
    let played = rig.run(30_000);
    assert_near(played[12_000], 0.187_5, 1e-4);
    assert!(largest_step(&played) < 1e-5);
    rig.fade_preset(underwater, 0.5, 0.0);
    assert_eq!(rig.settled(), [0.75 * 0.25 * 1.5]);
    rig.fade_preset(paused, 0.0, 0.0);
    rig.remove_preset(underwater);
    assert_eq!(rig.settled(), [0.25]);
    assert_eq!(rig.bus_volume(a), Some(0.5));
}

#[test]
fn an_effect_that_panics_or_makes_nan_spares_the_other_buses() {
    struct Faulty(usize, bool);
    impl Effect for Faulty {
        fn process(&mut self, block: &mut Block<'_>) {
            self.0 += 1;
            if self.0 == 2 {
                assert!(self.1, "this effect is broken");
                block.channel_mut(0)[7] = f32::NAN;
            }
        }
    }
    for makes_nan in [true, false] {
        let (mut rig, a, b) = two_buses();
        rig.add_effect(a, Faulty(0, makes_nan)).unwrap();
        rig.play(level(0.5).bus(a));
        rig.play(level(0.25).bus(b));
        assert_eq!(rig.frame(768), [[0.75; 256], [0.25; 256], [0.75; 256]].concat());
        assert_eq!(rig.stats().effect_faults, 1);
    }
}

#[test]
fn the_limiter_holds_its_ceiling_smoothly_and_then_lets_go() {
    let mut rig = Rig::with(format(RATE, 1).limiter(true));
    let quiet = sine_samples(1_000.0, RATE, 96_000);
    rig.play(&sound(&quiet));
    rig.play(sine(1_000.0, RATE).volume(10.0).start_at(at_frame(4_800)).loops(1).skip(0.75));
    let played = rig.run(96_000);
    assert_eq!(played[..4_700], quiet[..4_700]);
    assert!(peak(&played) <= 0.966);
    let (amplitude, rest) = fit_sine(&played[8_000..16_000], 1_000.0 / 48_000.0);
    assert!(amplitude > 0.95 && db(amplitude / rest) > 80.0, "{amplitude} {rest}");
    assert!(largest_step(&played) < 1.1 * 0.966 * 0.131);
    assert_eq!(played[30_000..], quiet[30_000..]);
}
