//! Rooms as an input to the choice of voices, and the rules of real time.

use crate::support::*;
use foley_support::heap_use;

/// The listener's room, and a sealed one with a shut door.
fn sealed(rig: &mut Rig, transmission: f32) -> PortalId {
    let rooms = [0.0, 6.0]
        .map(|x| rig.add_room(&dead_room([x, 0.0], [x + 6.0, 6.0], transmission)).unwrap());
    rig.stand(5.0, 3.0);
    rig.add_portal(&doorway(rooms, [6.0, 3.0]).open(0.0)).unwrap()
}

#[test]
fn a_new_sound_behind_a_wall_is_muffled_from_its_first_sample_however_many_start() {
    let mut rig = Rig::with(format(RATE, 1).real_voices(400));
    sealed(&mut rig, 0.01);
    for index in 0..400 {
        let cue = unfading(level(0.25)).at([8.0, EAR, 3.0]);
        rig.play(if index % 2 == 0 { cue } else { cue.start_at(at_frame(500)) });
    }
    let samples = rig.run(4_800);
    assert!(peak(&samples) < 1.001 && (samples[0] - 0.5).abs() < 1e-4 && samples[4_799] > 0.999);
}

#[test]
fn what_a_wall_hides_gives_its_voice_to_something_audible_and_takes_it_back() {
    let mut rig = Rig::with(format(RATE, 1).real_voices(1));
    let door = sealed(&mut rig, 0.0);
    let loud = Vec::from_iter((0..300).map(|_| rig.play(level(0.5).at([7.0, EAR, 3.0]))));
    let faint = rig.play(level(0.01).at([1.0, EAR, 3.0]));
    rig.run(2_400);
    assert!(
        rig.is_real(faint) && loud.iter().all(|it| rig.state(*it) == Some(SourceState::Hidden))
    );
    rig.set_portal_open(door, 1.0);
    rig.run(14_400);
    assert!(!rig.is_real(faint) && loud.iter().any(|it| rig.is_real(*it)));
    rig.set_portal_open(door, 0.0);
    rig.run(24_000);
    assert!(rig.is_real(faint));
}

#[test]
fn a_limit_counts_what_is_heard_through_the_walls() {
    let mut rig = Rig::mono();
    sealed(&mut rig, 0.01);
    let limit = Limit::new(1, Steal::Quietest);
    let near = rig.play(level(0.1).limited_by(limit).at([1.0, EAR, 3.0]));
    rig.run(800);
    let hidden = rig.play(level(0.5).limited_by(limit).at([7.0, EAR, 3.0]));
    rig.run(800);
    assert!(rig.is_real(near) && rig.state(hidden).is_none());
}

#[test]
fn tracing_follows_what_could_be_heard_and_a_game_with_no_rooms_has_none() {
    let traced = |far: usize, has_rooms: bool| {
        let mut rig = Rig::with(config().real_voices(4));
        has_rooms.then(|| sealed(&mut rig, 0.1));
        let cue = level(0.5).falloff(Falloff::inverse(1.0, 30.0));
        (0..2_000).for_each(|at| _ = rig.play(cue.clone().at([7.0 + at as f32 * 0.002, EAR, 3.0])));
        (0..far).for_each(|at| _ = rig.play(cue.clone().at([100.0 + at as f32, EAR, 3.0])));
        rig.run(48_000);
        let before = rig.stats().traced_sources;
        rig.run(48_000);
        rig.stats().traced_sources - before
    };
    assert_eq!(traced(0, false), 0);
    assert!(
        (1_000..=30 * (128 + 4)).contains(&traced(0, true))
            && traced(20_000, true) == traced(0, true)
    );
}

/// A walk through a furnished flat with a swinging door.
fn walk(rig: &mut Rig, mut frame: impl FnMut(&mut Rig)) {
    let rooms = [0.0, 6.0]
        .map(|x| rig.add_room(&Room::cuboid([x, 0.0, 0.0], [x + 6.0, 3.0, 6.0])).unwrap());
    let door = rig.add_portal(&doorway(rooms, [6.0, 3.0])).unwrap();
    let table = Geometry::cuboid([0.0; 3], [1.0, 2.0, 1.0], Material::WOOD).unwrap();
    let table = rig.add_geometry(&table, Transform::IDENTITY).unwrap();
    for at in 0..10 {
        rig.play(Cue::new(&sound(&noise(at, 3_000))).looping().radius(0.3).at([
            1.0 + at as f32,
            1.0,
            5.0,
        ]));
    }
    for step in 0..600 {
        let wave = (step as f32 * std::f32::consts::TAU / 100.0).sin();
        rig.stand(6.0 + 3.0 * wave, 3.0);
        rig.set_portal_open(door, 0.6 + 0.4 * wave);
        rig.set_geometry_transform(table, Transform::at([3.0 + wave, 0.0, 3.6]));
        frame(rig);
    }
}

#[test]
fn a_render_repeats_exactly_however_it_is_cut_and_a_warm_frame_does_not_allocate() {
    let render = |block: usize| {
        let (mut samples, mut allocations) = (Vec::new(), Vec::new());
        walk(&mut Rig::with(config().real_voices(6)), |rig| {
            let mut frame = [0.0; 1_600];
            allocations.push(heap_use(|| rig.update(1.0 / 60.0)).allocations);
            let mix = || frame.chunks_mut(2 * block).for_each(|it| rig.mixer.render(it));
            assert_eq!(heap_use(mix), Default::default());
            samples.extend(frame);
        });
        assert_eq!(allocations[400..].iter().sum::<u64>(), 0);
        samples
    };
    let whole = render(800);
    assert!(rms(&whole) > 0.05 && whole == render(800) && whole == render(37));
}

#[test]
fn with_a_thread_the_answers_come_in_their_own_time() {
    let (audio, mixer) = Audio::detached(format(RATE, 1)).unwrap();
    let mut rig = Rig { audio, mixer };
    let door = sealed(&mut rig, 0.1);
    rig.play(unfading(level(0.5)).at([8.0, EAR, 3.0]));
    assert_near(rig.frame(800)[799], 0.05, 1e-5);
    rig.set_portal_open(door, 1.0);
    let has_opened = |_| {
        std::thread::sleep(std::time::Duration::from_millis(2));
        rig.frame(800)[799] > 0.499
    };
    assert!((0..10_000).any(has_opened));
}
