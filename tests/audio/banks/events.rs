//! Containers, parameters, envelopes and dialogue.

use super::{bank, rig, steps, told};
use foley_support::rig::*;

fn picks(rig: &mut Rig, count: usize) -> Vec<usize> {
    let pick = |_| {
        rig.play(Cue::event("e"));
        rig.run(200)[50].round() as usize
    };
    (0..count).map(pick).collect()
}

#[test]
fn layers_start_on_their_samples_and_the_event_ends_with_the_last() {
    let mut rig =
        rig(r#"events.e.layers = ["1x1000", { sound = "2x30000", delay = 0.5, volume = 2 }]"#);
    let source = rig.play(Cue::event("e").start_at(at_frame(100)).tag(7));
    let heard = rig.run(800);
    assert_eq!(rig.end_time(source), Some(at_frame(54_100)));
    let heard = [heard, rig.run(60_000)].concat();
    assert_eq!(steps(&heard), [(0, 0.0), (100, 1.0), (1_100, 0.0), (24_100, 4.0), (54_100, 0.0)]);
    assert_eq!(rig.ends(), [(source, EndReason::Finished)]);
}

#[test]
fn a_chain_and_a_repeat_join_with_no_gap_however_they_nest() {
    let mut rig = rig(
        r#"events.e.chain = ["1x30001", { repeat.chain = ["2x7", "3x20000"], times = 2 }, { sound = "4x10", length = 1 }, "5x10"]"#,
    );
    let source = rig.play(Cue::event("e"));
    let expected =
        [(0, 1.0), (30_001, 2.0), (30_008, 3.0), (50_008, 2.0), (50_015, 3.0), (70_015, 4.0)];
    let end = [(70_025, 0.0), (118_015, 5.0), (118_025, 0.0)];
    assert_eq!(steps(&rig.run(120_000)), [&expected[..], &end].concat());
    assert_eq!(rig.ends(), [(source, EndReason::Finished)]);
}

#[test]
fn picks_keep_their_order_their_weights_and_their_seed() {
    let list = r#"["1x100", "2x100", { sound = "3x100", weight = 6 }]"#;
    assert_eq!(picks(&mut rig(&format!("events.e.sequence = {list}")), 5), [1, 2, 3, 1, 2]);
    let shuffled = picks(&mut rig(&format!("events.e.shuffle = {list}")), 300);
    assert!(
        shuffled.chunks(3).all(|round| round.iter().product::<usize>() == 6 && round.contains(&2))
    );
    let random = picks(&mut rig(&format!("events.e.random = {list}")), 300);
    assert!([&shuffled, &random].iter().all(|all| all.windows(2).all(|pair| pair[0] != pair[1])));
    let text = format!("events.e = {{ random = {list}, avoid = 0 }}");
    let free = picks(&mut rig(&text), 2_000);
    assert_near(free.iter().filter(|&&it| it == 3).count() as f64 / 2_000.0, 0.75, 0.03);
    assert_eq!(free, picks(&mut rig(&text), 2_000));
    let mut other = Rig::with(format(RATE, 1).seed(99));
    other.add_bank(&bank(&text));
    assert_ne!(free, picks(&mut other, 2_000));
}

#[test]
fn a_switch_reads_the_event_then_its_emitter_then_the_world_until_it_begins() {
    let mut rig = rig(r#"parameters.s.labels = ["a", "b", "c", "d"]
        events.e = { switch = "s", cases = { a = "1x100", b = "2x100", c = "3x100" }, otherwise = "4x100" }"#);
    assert_eq!(picks(&mut rig, 1), [1]);
    rig.set_parameter("s", "b");
    rig.set_emitter_parameter(5, "s", "c");
    assert_eq!(picks(&mut rig, 1), [2]);
    rig.play(Cue::event("e").emitter(5));
    assert_eq!(rig.run(200)[50], 3.0);
    let source = rig.play(Cue::event("e").emitter(5).start_at(at_frame(2_600)));
    rig.run(1_600);
    rig.set_event_parameter(source, "s", "d");
    assert_eq!(steps(&rig.run(800)), [(0, 0.0), (400, 4.0), (500, 0.0)]);
    rig.forget_emitter(5);
    rig.play(Cue::event("e").emitter(5));
    assert_eq!(rig.run(200)[50], 2.0);

    rig.set_parameter("s", "e");
    rig.set_parameter("s", 1.0);
    rig.set_parameter("t", 1.0);
    assert_eq!(rig.play(Cue::event("missing")), SourceId::default());
    let counts =
        [RejectReason::BadValue, RejectReason::StaleId].map(|it| rig.rejections().count(it));
    assert_eq!((counts, rig.parameter("s")), ([2, 2], Some("b".into())));
}

#[test]
fn a_switch_between_loops_cross_fades_as_it_plays() {
    let mut rig = rig(r#"parameters.s.labels = ["a", "b"]
        [events.e]
        switch = "s"
        fade = 0.1
        cases = { a = { sound = "1x900", looping = true }, b = { sound = "3x700", looping = true } }"#);
    rig.play(Cue::event("e"));
    rig.run(4_000);
    rig.set_parameter("s", "b");
    let heard = rig.run(8_000);
    for (at, level) in [(0, 1.0), (2_400, 2.0), (7_999, 3.0)] {
        assert_near(heard[at], level, 0.01);
    }
}

#[test]
fn a_blend_shares_power_and_its_parameter_glides() {
    let mut rig = rig(r#"parameters.x = { range = [0, 10], glide = 1 }
        [events.e]
        blend = "x"
        children = [{ at = 8, sound = "3x900", looping = true }, { at = 0, sound = "1x900", looping = true }]"#);
    rig.play(Cue::event("e"));
    assert_eq!((rig.settled()[0], rig.stats().real_voices), (1.0, 1));
    rig.set_parameter("x", 99.0);
    let heard = rig.run(50_000);
    assert_near(heard[19_200], 4.0 * 0.5_f64.sqrt(), 0.01);
    assert_eq!(heard[49_999], 3.0);
    assert!(largest_step(&heard) < 2e-3);
}

#[test]
fn curves_follow_what_is_built_in() {
    let level = |input: &str, top: f32, cue: Cue| {
        let mut rig = rig(&format!(
            r#"events.e = {{ sound = "1x900", looping = true, falloff.near = 50, volume = {{ parameter = "{input}", curve = [[0, 0], [{top}, 1]] }} }}"#
        ));
        rig.play(cue.at([0.0, 0.0, -10.0]));
        rig.run(24_000)[23_999]
    };
    assert_near(level("distance", 40.0, Cue::event("e")), 0.25, 1e-4);
    assert_near(level("angle", 180.0, Cue::event("e").facing([1.0, 0.0, 0.0])), 0.5, 1e-4);
    assert_near(level("speed", 10.0, Cue::event("e").velocity([3.0, 0.0, 0.0])), 0.3, 1e-4);
    assert_near(level("weight", 2.0, Cue::event("e")), 0.5, 1e-4);
    assert_near(level("time", 1.0, Cue::event("e")), 0.5, 0.01);
}

#[test]
fn an_envelope_and_an_lfo_shape_a_loop() {
    let mut rig =
        rig(r#"events.e = { sound = "1x900", looping = true, attack = 0.5, release = 0.25 }
        events.wave = { sound = "1x900", looping = true, volume = { lfo = 1, range = [1, 3] } }"#);
    let source = rig.play(Cue::event("e"));
    assert!(rig.is_looping(source));
    assert_near(rig.run(48_000)[12_000], 0.5, 1e-3);
    rig.release(source);
    assert_near(rig.run(12_800)[3_000], 0.75, 1e-3);
    assert_eq!(rig.ends(), [(source, EndReason::Finished)]);
    rig.play(Cue::event("wave"));
    let heard = rig.run(48_000);
    for (at, level) in [(12_000, 3.0), (24_000, 2.0), (36_000, 1.0)] {
        assert_near(heard[at], level, 0.01);
    }
}

#[test]
fn automatic_fire_stays_on_its_grid_and_its_tail_follows_on_it() {
    let mut rig =
        rig(r#"events.e = { start = "1x10", loop = "2x10", tail = "3x10", every = 0.0701 }"#);
    let source = rig.play(Cue::event("e"));
    let mut heard: Vec<_> =
        (0..400).flat_map(|frame| rig.frame(300 + frame * 37 % 1_500)).collect();
    let shots = (heard.len() as f64 / 3_364.8).ceil() as usize;
    rig.release(source);
    heard.extend(rig.run(24_000));
    let starts: Vec<_> = steps(&heard).into_iter().filter(|step| step.1 > 0.0).collect();
    let level = |shot| {
        if shot == 0 {
            1.0
        } else if shot == shots {
            3.0
        } else {
            2.0
        }
    };
    let grid = (0..=shots).map(|shot| ((shot as f64 * 3_364.8).round() as usize, level(shot)));
    assert_eq!(starts, grid.collect::<Vec<_>>());
    assert_eq!(rig.ends(), [(source, EndReason::Finished)]);
}

#[test]
fn a_plain_loop_runs_from_its_start_into_its_tail() {
    let mut rig = rig(r#"events.e = { start = "1x1000", loop = "2x333", tail = "3x2000" }"#);
    let source = rig.play(Cue::event("e"));
    assert_eq!(steps(&rig.run(48_000)), [(0, 1.0), (1_000, 2.0)]);
    rig.release(source);
    let heard = rig.run(4_000);
    for (at, level) in [(0, 5.0), (1_500, 3.0), (2_000, 0.0)] {
        assert_near(heard[at], level, 0.01);
    }
    assert_eq!(rig.ends(), [(source, EndReason::Finished)]);
}

#[test]
fn a_scatter_spawns_within_its_times_and_distances_and_sleeps_out_of_earshot() {
    let mut rig = rig(
        r#"events.e = { scatter = "1x100", every = [0.05, 0.1], distance = [2, 4], falloff = { near = 1, far = 100 } }"#,
    );
    let source = rig.play(Cue::event("e").at([0.0; 3]));
    let starts: Vec<_> = steps(&rig.run(240_000)).into_iter().filter(|step| step.1 > 0.0).collect();
    assert!(starts.len() > 50 && starts.iter().all(|step| (0.25..=0.5).contains(&step.1)));
    assert!(starts.windows(2).all(|pair| (2_399..=4_801).contains(&(pair[1].0 - pair[0].0))));
    rig.set_position(source, [500.0, 0.0, 0.0]);
    rig.run(480_000);
    assert_eq!(rig.stats().sources, 1);
    rig.set_position(source, [0.0; 3]);
    assert!(peak(&rig.run(6_400)) >= 0.25);
}

#[test]
fn an_event_gets_voices_as_a_whole_and_counts_once_under_a_limit() {
    let mut rig = rig(r#"limits.one = { sources = 1, steal = "refuse" }
        events.e = { layers = ["1x48000", "2x48000"], limit = "one" }
        events.other = { sound = "8x48000", limit = "one" }"#);
    rig.set_real_voices(1);
    let source = rig.play(Cue::event("e"));
    assert_eq!((rig.settled()[0], rig.is_real(source)), (0.0, false));
    rig.set_real_voices(8);
    let second = rig.play(Cue::event("other"));
    assert_eq!((rig.settled()[0], rig.is_real(source)), (3.0, true));
    assert_eq!(rig.ends(), [(second, EndReason::Refused)]);
}

#[test]
fn dialogue_waits_by_priority_gives_up_and_interrupts() {
    let mut rig = rig(r#"defaults.line.queue = "talk"
        [events]
        a = { defaults = "line", sound = "1x10000", speaker = "A", captions = ["one", { time = 0.1, text = "two" }] }
        b = { defaults = "line", sound = "2x10000", priority = 10 }
        c = { defaults = "line", sound = "3x10000", priority = 200 }
        brief = { defaults = "line", sound = "4x10000", max_wait = 0.1 }
        urgent = { defaults = "line", sound = "5x10000", priority = 200, interrupt = true }"#);
    _ = ["a", "b", "brief", "c"].map(|name| rig.play(Cue::event(name)));
    assert_eq!(steps(&rig.run(32_000)), [(0, 1.0), (10_000, 3.0), (20_000, 2.0), (30_000, 0.0)]);
    let caption = |event| match event {
        AudioEvent::Caption { text, speaker, time, duration, .. } => {
            Some((format!("{speaker}: {text}"), time, duration.to_frames(RATE)))
        }
        _ => None,
    };
    let captions: Vec<_> = told(&mut rig).into_iter().filter_map(caption).collect();
    assert_eq!(
        captions,
        [("A: one".into(), at_frame(0), 4_800), ("A: two".into(), at_frame(4_800), 5_200)]
    );

    _ = ["a", "b"].map(|name| rig.play(Cue::event(name)));
    rig.run(1_600);
    rig.play(Cue::event("urgent"));
    assert_eq!(steps(&rig.run(24_000)[2_400..]), [(0, 5.0), (10_000, 2.0), (20_000, 0.0)]);
}

#[test]
fn an_event_that_asks_for_too_much_is_held_within_bounds() {
    let mut rig = rig(
        r#"events.e = { every = 0.005, repeat = { every = 0.005, repeat = { repeat = "1x1" } } }"#,
    );
    let source = rig.play(Cue::event("e").volume(0.001));
    rig.run(4_800);
    assert!(rig.stats().sources < 1_100);
    rig.stop(source);
    rig.run(800);
    assert_eq!(rig.stats().sources, 0);
}
