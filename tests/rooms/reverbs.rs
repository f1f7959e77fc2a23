//! Rooms' decays, reverbs and first reflections.

use foley::audio::effect::Response;

use crate::support::*;

fn absorbing(share: f32) -> Material {
    Material::new([share; 3], [0.0; 3], [0.0; 3])
}

#[test]
fn five_boxes_decay_as_eyrings_formula_says() {
    for (size, floor, rest) in [
        ([4.0, 2.5, 3.0], 0.3, 0.1),
        ([10.0, 4.0, 7.0], 0.05, 0.05),
        ([30.0, 12.0, 20.0], 0.7, 0.15),
        ([20.0, 3.0, 2.5], 0.2, 0.08),
        ([8.0, 3.0, 8.0], 0.6, 0.3),
    ] {
        let [x, y, z]: [f32; 3] = size;
        let area = 2.0 * (x * y + y * z + x * z);
        let mean = rest + (floor - rest) * x * z / area;
        let eyring = f64::from(0.161 * x * y * z / (-area * (1.0 - mean).ln()));

        // The room says nothing of its walls: the geometry does.
        let mut rig = Rig::mono();
        rig.set_acoustics(Acoustics::default().reflected_sources(0)).unwrap();
        let room = rig.add_room(&Room::cuboid([0.0; 3], size).walls(absorbing(1.0))).unwrap();
        for (top, share) in [([x, y, z], rest), ([x, 0.005, z], floor)] {
            let solid = Geometry::cuboid([0.0; 3], top, absorbing(share)).unwrap();
            rig.add_geometry(&solid, Transform::IDENTITY).unwrap();
        }
        let measured = rig.room_decay(room).unwrap()[1].as_f64();

        // A quiet sound wakes the room, and then a thud is heard to ring for that long.
        rig.stand(1.0, 1.0);
        let quiet = rig.play(level(1e-3).at([2.0, 1.0, 2.0]));
        rig.run(9_600);
        rig.stop(quiet);
        let thud = Vec::from_iter(
            (0..48).map(|at| (at as f32 * std::f32::consts::PI / 48.0).sin().powi(2)),
        );
        rig.play(Cue::new(&sound(&thud)).volume(100.0).at([2.0, 1.0, 2.0]));
        let heard =
            decay_seconds(&rig.run((eyring * 60_000.0) as usize + 9_600)[100..], RATE, 30.0);
        println!("{size:?}: Eyring {eyring:.3}, by rays {measured:.3}, heard {heard:.3}");
        assert_near(measured / eyring, 1.0, 0.1);
        assert_near(heard / eyring, 1.0, 0.1);
    }
}

#[test]
fn first_reflections_come_within_a_sample_of_their_images() {
    let (size, listener, source) = (vec3(9.0, 4.0, 7.0), vec3(2.0, 1.5, 2.4), vec3(6.3, 1.1, 5.0));
    for by_geometry in [false, true] {
        let (mut rig, walls) = (Rig::mono(), absorbing(0.36));
        match by_geometry {
            true => {
                _ = rig.add_geometry(
                    &Geometry::cuboid([0.0; 3], size, walls).unwrap(),
                    Transform::IDENTITY,
                )
            }
            false => {
                _ = rig
                    .add_room(&Room::cuboid([0.0; 3], size).walls(walls).reverb(RoomReverb::NONE))
            }
        }
        rig.set_listener(0, Transform::at(listener));
        rig.play(click().at(source));
        let mut samples = rig.run(4_800);
        assert_near(
            std::mem::take(&mut samples[0]),
            listener.distance(source).recip().into(),
            1e-5,
        );
        for (axis, plane) in (0..3).flat_map(|axis| [(axis, 0.0), (axis, size[axis])]) {
            let mut image = source;
            image[axis] = 2.0 * plane - source[axis];
            let metres = image.distance(listener);
            let frames = (metres - listener.distance(source)) / 343.0 * RATE as f32;
            let pair = [0, 1].map(|after| std::mem::take(&mut samples[frames as usize + after]));
            assert_near(pair[0] + pair[1], (0.8 / metres).into(), 1e-4);
            assert_near(pair[1] / (pair[0] + pair[1]), frames.fract().into(), 0.02);
        }
        assert!(peak(&samples) < 1e-6);
    }
}

#[test]
fn reflections_glide_as_the_listener_walks_and_only_the_loudest_have_them() {
    let mut rig = Rig::mono();
    rig.set_acoustics(Acoustics::default().reflected_sources(1)).unwrap();
    rig.add_room(
        &Room::cuboid([0.0; 3], [9.0, 4.0, 7.0]).walls(Material::TILE).reverb(RoomReverb::NONE),
    )
    .unwrap();
    rig.stand(1.0, 2.0);
    rig.play(sine(200.0, RATE).at([6.0, 1.0, 5.0]));
    rig.run(4_800);
    let walk = Vec::from_iter((0..240).flat_map(|frame| {
        rig.stand(1.0 + frame as f32 * 0.025, 2.0);
        rig.frame(800)
    }));
    // A tone's second difference is so much of it, and a click's is far more.
    let bends = Vec::from_iter(walk.windows(3).map(|it| it[0] - 2.0 * it[1] + it[2]));
    assert!(peak(&bends) < 1.3 * 6.85e-4 * peak(&walk), "{} {}", peak(&bends), peak(&walk));

    let mut rig = Rig::mono();
    rig.set_acoustics(Acoustics::default().reflected_sources(1)).unwrap();
    rig.add_room(&Room::cuboid([0.0; 3], [9.0, 4.0, 7.0]).reverb(RoomReverb::NONE)).unwrap();
    rig.stand(1.0, 2.0);
    rig.play(level(0.5).at([2.0, 1.0, 2.0]));
    let steady = rig.at_rest()[0];
    rig.play(click().volume(0.1).at([6.0, 1.0, 5.0]));
    assert!(rig.run(4_800)[1..].iter().all(|sample| (sample - steady).abs() < 1e-5));
}

/// A dead room, and to its right one that rings, with a door between.
fn next_door(reverb: RoomReverb) -> (Rig, PortalId) {
    let mut rig = Rig::stereo();
    let rooms = [
        dead_room([0.0, 0.0], [6.0, 6.0], 0.0),
        dead_room([6.0, 0.0], [12.0, 6.0], 0.0).reverb(reverb),
    ];
    let rooms = rooms.map(|room| rig.add_room(&room).unwrap());
    let door = rig.add_portal(&doorway(rooms, [6.0, 3.0])).unwrap();
    (rig, door)
}

/// Each side's level in the tail of a burst in the room that rings.
fn tail(rig: &mut Rig, x: f32) -> [f64; 2] {
    rig.stand(x, 3.0);
    rig.run(96_000);
    rig.play(unfading(Cue::new(&sound(&noise(1, 2_400)))).at([11.0, EAR, 3.0]));
    let samples = rig.run(24_000);
    [0, 1].map(|side| rms(&channel(&samples, side, 2)[4_800..]))
}

#[test]
fn a_rooms_reverb_is_heard_next_door_from_the_doorway_which_widens() {
    let (mut rig, door) = next_door(RoomReverb::new(1.0, 0.2));
    let [inside, threshold, near, far] = [6.1, 5.99, 5.0, 1.0].map(|x| tail(&mut rig, x));
    let tilt = |[left, right]: [f64; 2]| db(right / left);
    assert!(inside[0] > 0.01 && tilt(inside).abs() < 1.0, "{inside:?}");
    assert!(
        (0..2).all(|side| db(threshold[side] / inside[side]).abs() < 0.7),
        "{threshold:?} {inside:?}"
    );
    assert!(tilt(near) > 4.0 && tilt(far) > tilt(near) + 4.0, "{near:?} {far:?}");
    rig.set_portal_open(door, 0.0);
    assert!(tail(&mut rig, 1.0)[1] < 1e-6);
}

#[test]
fn a_measured_reverb_is_as_loud_as_a_made_one() {
    let fading = noise(5, 48_000)
        .into_iter()
        .zip(0..)
        .map(|(it, at)| 9.0 * it * 1e-3_f32.powf(at as f32 / 48e3));
    let response = Response::new(&sound(&Vec::from_iter(fading))).unwrap();
    let [made, measured] = [RoomReverb::new(1.0, 0.0), RoomReverb::measured(&response)]
        .map(|it| tail(&mut next_door(it).0, 8.0)[0]);
    assert_near(db(measured / made), 0.0, 3.0);
}

#[test]
fn a_reverb_follows_its_sources_bus_and_its_own() {
    let (mut rig, _) = next_door(RoomReverb::new(0.3, 0.2));
    let (effects, reverbs) = (rig.bus(), rig.bus());
    rig.set_acoustics(Acoustics::default().bus(reverbs)).unwrap();
    rig.stand(8.0, 3.0);
    rig.play(Cue::new(&sound(&noise(1, 4_800))).looping().bus(effects).at([11.0, EAR, 3.0]));
    let mut wet = |volume| {
        rig.set_bus_volume(effects, volume);
        rig.run(48_000);
        f64::from(rig.meter(reverbs).unwrap().rms)
    };
    assert_near(db(wet(0.1) / wet(1.0)), -20.0, 1.0);
}

#[test]
fn only_the_rooms_that_matter_run_a_reverb() {
    let mut rig = Rig::stereo();
    let mut last = rig.outdoors();
    for x in (0..40).map(|room| room as f32 * 6.0) {
        let room = rig
            .add_room(&dead_room([x, 0.0], [x + 6.0, 6.0], 0.0).reverb(RoomReverb::new(0.3, 0.5)))
            .unwrap();
        rig.add_portal(&doorway([std::mem::replace(&mut last, room), room], [x, 3.0])).unwrap();
        rig.play(sine(200.0, RATE).at([x + 3.0, EAR, 1.0]));
    }
    for step in 0..1_200 {
        rig.stand(3.0 + step as f32 * 0.15, 3.0);
        let samples = channel(&rig.frame(800), 0, 2);
        assert!(
            (4..=6).contains(&rig.stats().room_reverbs) && largest_step(&samples) < 0.03,
            "{step}"
        );
    }
    rig.stand(500.0, 3.0);
    rig.run(48_000);
    assert_eq!((rig.stats().room_reverbs, rig.at_rest()), (0, vec![0.0; 2]));
}
