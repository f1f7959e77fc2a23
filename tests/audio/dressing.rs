//! A source's own filters and sends, and the player's sliders.

use foley::audio::effect::Delay;

use foley_support::rig::*;

fn loss(hz: f64, change: impl Fn(Cue) -> Cue) -> f64 {
    let mut rig = Rig::mono();
    rig.play(change(sine(hz, RATE)));
    db(rms(&rig.run(19_200)[9_600..]) * 8_f64.sqrt())
}

#[test]
fn a_sources_filters_lose_6_db_at_their_frequency_and_12_more_an_octave() {
    for hz in [200.0, 2_000.0, 6_000.0] {
        assert_near(loss(hz, |cue| cue.low_pass(hz as f32)), -6.02, 0.1);
        assert_near(loss(hz, |cue| cue.high_pass(hz as f32)), -6.02, 0.1);
    }
    // Two poles, three octaves off, leave a sixty-fifth.
    assert_near(loss(800.0, |cue| cue.low_pass(100.0)), db(1.0 / 65.0), 0.1);
    assert_near(loss(100.0, |cue| cue.high_pass(800.0)), db(1.0 / 65.0), 0.1);
    assert_near(loss(10_000.0, |cue| cue.high_pass(300.0)), 0.0, 0.05);
    assert_near(loss(10_000.0, |cue| cue.low_pass(19_990.0)), 0.0, 0.05);
}

#[test]
fn filters_come_and_go_with_no_click_and_leave_nothing_behind() {
    let (mut rig, mut plain) = (Rig::mono(), Rig::mono());
    let [source, _] = [&mut rig, &mut plain].map(|rig| rig.play(sine(100.0, RATE)));
    let mut heard = rig.run(1_000);
    for (low_pass, high_pass) in [(150.0, 0.0), (20_000.0, 400.0), (20_000.0, 0.0)] {
        rig.set_low_pass(source, low_pass);
        rig.set_high_pass(source, high_pass);
        heard.extend(rig.run(4_000));
    }
    heard.extend(rig.run(2_000));
    let plain = plain.run(15_000);
    assert!(largest_step(&heard) < 3.0 * largest_step(&plain));
    assert_eq!(heard[13_000..], plain[13_000..]);
}

#[test]
fn a_crowd_of_filtered_voices_is_the_sum_of_each_alone() {
    let cue = |at: usize| {
        let channels = [1, 2, 1, 6, 1][at % 5];
        let sound = Sound::from_samples(44_100, channels, &noise(at as u64, 6_000 * channels));
        let cue = Cue::new(&sound.unwrap()).start_at(at_frame(37 * at as i64));
        match at % 3 {
            0 => cue.low_pass(300.0 * (at + 1) as f32),
            1 => cue.high_pass(50.0 * at as f32).at([1.0, 0.0, 1.0]).occlusion(0.4),
            _ => cue,
        }
    };
    let play = |cues: std::ops::Range<usize>| {
        let mut rig = Rig::stereo();
        cues.for_each(|at| _ = rig.play(cue(at)));
        rig.run(8_000)
    };
    let mut sum = vec![0.0; 16_000];
    (0..30).for_each(|at| sum.iter_mut().zip(play(at..at + 1)).for_each(|(sum, x)| *sum += x));
    assert!(rms(&sum) > 0.5 && largest_difference(&sum, &play(0..30)) < 1e-5);
}

/// A bus whose whole output comes a tenth of a second late, so that it can be told from the dry sound.
fn echo(rig: &mut Rig) -> BusId {
    let bus = rig.bus();
    rig.add_effect(bus, Delay::new(0.1).feedback(0.0).dry(0.0).wet(1.0)).unwrap();
    bus
}

/// The level of a short burst on each side, and then of its echo.
fn burst(rig: &mut Rig, change: impl Fn(Cue) -> Cue) -> [f64; 4] {
    rig.run(9_600);
    rig.play(change(Cue::new(&sound(&[0.5; 2_000]))));
    let heard = rig.run(9_600);
    [2_000, 2_001, 11_600, 11_601].map(|at| heard[at].into())
}

#[track_caller]
fn assert_levels(found: [f64; 4], expected: [f64; 4]) {
    found
        .into_iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_near(found, expected, 1e-3));
}

#[test]
fn a_send_follows_its_sources_volume_place_and_buses() {
    let mut rig = Rig::stereo();
    let (world, hall, master) = (rig.bus(), echo(&mut rig), rig.master());
    let sent = |cue: Cue| cue.bus(world).send(hall, 0.5);
    assert_levels(burst(&mut rig, |cue| sent(cue).volume(0.5)), [0.25, 0.25, 0.125, 0.125]);
    assert_levels(burst(&mut rig, |cue| sent(cue).at([2.0, 0.0, 0.0])), [0.0, 0.25, 0.0, 0.125]);
    rig.set_bus_volume(world, 0.5);
    rig.set_bus_volume(master, 0.5);
    assert_levels(burst(&mut rig, sent), [0.125, 0.125, 0.0625, 0.0625]);
}

#[test]
fn a_voice_through_a_head_still_reaches_its_send() {
    let mut rig = Rig::with(config().head(Head::modelled()));
    let hall = echo(&mut rig);
    let [.., left, right] = burst(&mut rig, |cue| cue.at([0.0, 0.0, -1.0]).send(hall, 1.0));
    assert_levels([left, right, 0.0, 0.0], [0.354, 0.354, 0.0, 0.0]);
}

#[test]
fn a_slider_scales_the_dry_sound_and_every_send_alike() {
    let mut rig = Rig::stereo();
    let (effects, hall) = (rig.bus(), echo(&mut rig));
    let guns = rig.add_bus(effects).unwrap();
    rig.add_send(guns, hall, 0.25).unwrap();
    for slider in [1.0, 0.5, 0.0] {
        rig.set_bus_slider(effects, slider);
        let expected = [0.5, 0.5, 0.25, 0.25].map(|level| level * f64::from(slider));
        assert_levels(burst(&mut rig, |cue| cue.bus(guns).send(hall, 0.25)), expected);
    }
    let source = rig.play(level(0.5).bus(guns));
    rig.settled();
    assert_eq!(rig.state(source), Some(SourceState::BusSilent));
}

#[test]
fn a_send_glides_is_one_of_four_and_does_not_pass_to_a_bus_that_takes_its_targets_place() {
    let mut rig = Rig::mono();
    let (buses, source) = ([(); 5].map(|()| rig.bus()), rig.play(level(0.1)));
    let mut heard = rig.run(800);
    buses.into_iter().for_each(|bus| rig.set_source_send(source, bus, 1.0));
    assert_eq!(rig.rejections().count(RejectReason::BadValue), 1);
    heard.extend(rig.run(2_400));
    assert!(largest_step(&heard) < 0.001);
    assert_near(heard[3_000], 0.5, 1e-5);
    rig.remove_bus(buses[0]);
    rig.run(9_600);
    rig.bus();
    assert_near(rig.settled()[0], 0.4, 1e-5);
    assert_eq!(rig.source_send(source, buses[1]), Some(1.0));
}
