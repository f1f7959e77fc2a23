//! Which sources get voices.

use foley_support::rig::*;

#[test]
fn one_shots_over_the_budget_keep_time_and_expire() {
    let mut rig = Rig::with(format(RATE, 1).real_voices(16));
    let shot = sound(&[0.01; 24_000]);
    let fired: Vec<_> = (0..100).map(|_| (rig.play(&shot), EndReason::Finished)).collect();
    let played = rig.run(48_000);
    assert_near(played[23_999], 0.16, 1e-6);
    assert_eq!(peak(&played[24_000..]), 0.0);
    assert_eq!(rig.ends(), fired);
    assert_eq!(rig.stats().sources, 0);
}

#[test]
fn past_the_virtual_cap_one_shots_are_dropped_and_loops_wait() {
    let mut rig = Rig::with(config().real_voices(1).virtual_voices(2));
    let shot = Cue::new(&sound(&[0.5; 48_000]));
    let cues = [level(0.5), shot.clone().volume(0.5), level(0.5).volume(0.2), shot.volume(0.1)];
    let [real, second, waiting, dropped] = cues.map(|cue| rig.play(cue));
    assert_eq!(rig.ends(), [(dropped, EndReason::OverVirtualCap)]);
    let states = [real, second, waiting].map(|source| rig.state(source).unwrap());
    assert_eq!(states, [SourceState::Real, SourceState::Virtual, SourceState::OverVirtualCap]);
    rig.stop(real);
    rig.stop(second);
    rig.run(800);
    assert!(rig.is_real(waiting));
}

#[test]
fn equal_sounds_do_not_trade_places() {
    let mut rig = Rig::with(config().real_voices(1));
    let [left, right] = [-10.0, 10.0].map(|x| rig.play(level(0.5).at([x, 0.0, 0.0])));
    for frame in 0..60 {
        rig.set_listener(0, Transform::at([[-0.5, 0.5][frame % 2], 0.0, 0.0]));
        rig.frame(800);
        assert!(rig.is_real(left));
    }
    rig.set_listener(0, Transform::at([3.0, 0.0, 0.0]));
    rig.frame(800);
    assert!(rig.is_real(right));
}

#[test]
fn the_real_voices_are_the_most_important_in_a_changing_world() {
    struct Known {
        id: SourceId,
        position: glam::Vec3,
        falloff: Falloff,
        volume: f32,
        priority: u8,
    }
    let mut random = fastrand::Rng::with_seed(8);
    let mut rig = Rig::with(config().real_voices(24).virtual_voices(60).quality(Quality::Linear));
    let quiet_bus = rig.bus();
    rig.set_bus_volume(quiet_bus, 0.3);
    rig.run(1_600);
    let place = |random: &mut fastrand::Rng| {
        glam::Vec3::new(random.f32() - 0.5, random.f32() * 0.02, random.f32() - 0.5) * 600.0
    };
    let (hum, master) = (level(0.5), rig.master());
    let mut make = |index: usize| {
        let far = 10.0 + random.f32() * 90.0;
        let falloffs = [
            Falloff::inverse(1.0, far),
            Falloff::linear(2.0, far),
            Falloff::exponential(1.0, far, 0.6),
        ];
        let (falloff, position, volume) =
            (falloffs[index % 3].clone(), place(&mut random), 0.1 + random.f32());
        let priority =
            if index.is_multiple_of(50) { 129 } else { 128 - u8::from(index.is_multiple_of(7)) };
        let (bus, bus_gain) =
            if index.is_multiple_of(2) { (master, 1.0) } else { (quiet_bus, 0.3) };
        let id = rig.play(
            hum.clone()
                .at(position)
                .falloff(falloff.clone())
                .volume(volume)
                .priority(priority)
                .bus(bus),
        );
        Known { id, position, falloff, volume: volume * bus_gain, priority }
    };
    let mut known: Vec<Known> = (0..6_000).map(&mut make).collect();
    let mut listeners = [glam::Vec3::ZERO, glam::Vec3::X * 100.0];
    for frame in 0..150 {
        listeners[0] =
            if frame % 25 == 0 { place(&mut random) } else { listeners[0] + glam::Vec3::X };
        for _ in 0..200 {
            let index = random.usize(..1_000);
            known[index].position = place(&mut random);
            rig.set_position(known[index].id, known[index].position);
        }
        rig.stop(known.swap_remove(random.usize(..known.len())).id);
        if frame == 70 {
            let origin = glam::Vec3::new(77.0, 3.0, -41.0);
            rig.shift_origin(origin);
            known
                .iter_mut()
                .map(|it| &mut it.position)
                .chain(&mut listeners)
                .for_each(|position| *position -= origin);
        }
        (0..2).for_each(|index| rig.set_listener(index, Transform::at(listeners[index])));
        rig.frame(400);

        let importance = |it: &Known| {
            let gain = listeners
                .map(|at| it.falloff.gain_at(at.distance(it.position)))
                .into_iter()
                .fold(0.0, f32::max);
            (it.priority, gain * it.volume)
        };
        let (real, silent): (Vec<_>, Vec<_>) = known.iter().partition(|it| rig.is_real(it.id));
        let weakest =
            real.iter().map(|it| importance(it)).min_by(|a, b| a.partial_cmp(b).unwrap()).unwrap();
        assert_eq!((real.len(), rig.stats().real_voices), (24, 24));
        assert!(rig.stats().virtual_voices <= 60);
        for (priority, level) in silent.iter().map(|it| importance(it)).filter(|it| it.1 > 1e-4) {
            assert!(
                (priority, level / 1.27) < weakest,
                "frame {frame}: {priority} {level} against {weakest:?}"
            );
        }
    }
}

#[test]
fn a_group_is_real_together_or_not_at_all() {
    let mut rig = Rig::with(format(RATE, 1).real_voices(3));
    let stems = [0.4, 0.001, 0.0].map(|volume| rig.play(level(1.0).volume(volume).group(1)));
    let other = rig.play(level(0.1));
    assert_near(rig.settled()[0], 0.401, 1e-6);
    rig.set_priority(other, 200);
    assert_near(rig.settled()[0], 0.1, 1e-6);
    assert_eq!(stems.map(|stem| rig.is_real(stem)), [false; 3]);
    rig.stop(other);
    rig.frame(1);
    assert_eq!(stems.map(|stem| rig.is_real(stem)), [true; 3]);
}

#[test]
fn an_inaudible_source_keeps_time_stops_or_pauses() {
    let mut rig = Rig::mono();
    let cue = Cue::new(&sound(&[0.1; 96_000])).at([1.0, 0.0, 0.0]);
    let [kept, stopped, paused] = [Inaudible::KeepTime, Inaudible::Stop, Inaudible::Pause]
        .map(|rule| rig.play(cue.clone().when_inaudible(rule)));
    for (x, frames) in [(0.0, 12_000), (500.0, 24_000), (0.0, 12_000)] {
        rig.set_listener(0, Transform::at([x, 0.0, 0.0]));
        rig.run(frames);
    }
    assert_eq!(rig.ends(), [(stopped, EndReason::Inaudible)]);
    assert_eq!([kept, paused].map(|source| rig.playhead(source).unwrap().as_f32()), [1.0, 0.5]);
}

#[test]
fn every_silent_source_says_why() {
    use SourceState::*;
    let mut rig = Rig::with(config().real_voices(2));
    let [muted, paused, full] = [(); 3].map(|()| rig.bus());
    rig.set_bus_muted(muted, true);
    rig.set_bus_paused(paused, true);
    rig.set_bus_voice_limit(full, Some(1));
    let cases = [
        (level(0.5).bus(full), Real),
        (level(0.3).bus(full), OverBusLimit),
        (level(0.2), Real),
        (level(0.1), Virtual),
        (level(0.5).paused(), Paused),
        (level(0.5).muted(), Muted),
        (level(0.5).bus(muted), BusSilent),
        (level(0.5).bus(paused), BusPaused),
        (level(0.5).start_at(AudioTime::at(9.0)), Scheduled),
        (level(0.5).at([200.0, 0.0, 0.0]), OutOfEarshot),
        (level(0.5).volume(0.0), TooQuiet),
    ];
    let sources = cases.map(|(cue, state)| (rig.play(cue), state));
    assert_eq!(rig.state(sources[0].0), Some(Starting));
    assert_near(rig.settled()[0], 0.7, 1e-6);
    sources.iter().for_each(|&(source, state)| assert_eq!(rig.state(source), Some(state)));
    rig.remove_listener(0);
    assert_eq!(rig.state(sources[9].0), Some(NoListener));
}
