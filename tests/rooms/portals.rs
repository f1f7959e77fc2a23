//! Ways through doorways, against ones worked by hand.

use crate::support::*;

/// Four rooms of 6 m in a row along X, with doorways at Z = 1, 5 and 1.
fn row(rig: &mut Rig, transmission: f32) -> ([RoomId; 4], [PortalId; 3]) {
    let rooms = [0.0, 6.0, 12.0, 18.0]
        .map(|x| rig.add_room(&dead_room([x, 0.0], [x + 6.0, 6.0], transmission)).unwrap());
    let doors = [(0, 1.0), (1, 5.0), (2, 1.0)].map(|(at, z)| {
        rig.add_portal(&doorway([rooms[at], rooms[at + 1]], [6.0 + 6.0 * at as f32, z])).unwrap()
    });
    (rooms, doors)
}

#[test]
fn sound_arrives_from_the_jamb_by_the_length_of_its_way_through_one_two_and_three_doorways() {
    // The way is pulled tight round the jambs at (6, 1.5), (12, 4.5) and (18, 1.5).
    let (first, between) = (4_f32.hypot(2.5), 6_f32.hypot(3.0));
    for (source, count, metres) in [
        ([9.0, 5.5], 1, first + 3_f32.hypot(4.0)),
        ([15.0, 0.5], 2, first + between + 3_f32.hypot(4.0)),
        ([21.0, 5.5], 3, first + 2.0 * between + 3_f32.hypot(4.0)),
    ] {
        let mut rig = Rig::stereo();
        let (_, doors) = row(&mut rig, 0.0);
        rig.stand(2.0, 4.0);
        let source = rig.play(level(0.5).at([source[0], EAR, source[1]]));
        let path = rig.paths(source, 0).remove(0);
        assert_eq!(path.portals, doors[..count]);
        assert_near(path.metres / metres, 1.0, 0.002);
        assert!(
            Vec3::from(path.direction).angle_between(vec3(4.0, 0.0, -2.5)) < 0.2_f32.to_radians()
        );

        // What is heard agrees: its level is that of its length, and its side that of its arrival.
        let [left, right] = rig.settled()[..] else { panic!() };
        assert_near(left.hypot(right) / (0.5 * path.gains[0] / metres), 1.0, 0.01);
        let side = (right * right - left * left) / (right * right + left * left);
        assert_near(side, (4.0 / first * (1.0 - path.width)).into(), 0.01);
    }
}

#[test]
fn a_way_over_a_sill_and_round_a_jamb_is_the_shortest_there_is() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut rig = Rig::stereo();
    let (_, _) = row(&mut rig, 0.0);
    for _ in 0..40 {
        let mut point = |x: f32| {
            vec3(x + 0.3 + 5.4 * random.f32(), 0.1 + 2.8 * random.f32(), 0.2 + 5.6 * random.f32())
        };
        let (from, to) = (point(0.0), point(12.0));
        rig.set_listener(0, Transform::at(from));
        let source = rig.play(level(0.5).at(to));
        let grid = |x: f32, z: f32| {
            (0..41 * 21)
                .map(move |at| vec3(x, (at / 21) as f32 * 0.05, z + (at % 21) as f32 * 0.05))
        };
        let lengths = grid(6.0, 0.5).flat_map(|a| {
            grid(12.0, 4.5).map(move |b| from.distance(a) + a.distance(b) + b.distance(to))
        });
        assert_near(rig.paths(source, 0)[0].metres / lengths.fold(f32::MAX, f32::min), 1.0, 0.001);
    }
}

#[test]
fn a_sound_is_duller_the_more_it_bends_and_wider_the_nearer_its_doorway() {
    let heard = |hz: f64, x: f32, z: f32| {
        let mut rig = Rig::mono();
        row(&mut rig, 0.0);
        rig.stand(x, 1.0);
        let source = rig.play(unfading(sine(hz, RATE)).at([7.0, EAR, z]));
        (db(rms(&rig.run(4_800)[2_400..]) * 8_f64.sqrt()), rig.paths(source, 0)[0].width)
    };
    let tilts = [1.0, 2.0, 5.0].map(|z| heard(4_000.0, 2.0, z).0 - heard(100.0, 2.0, z).0);
    assert!(tilts[0].abs() < 0.01 && tilts[1] < -2.0 && tilts[2] < tilts[1] - 4.0, "{tilts:?}");
    assert_near(heard(100.0, 2.0, 1.0).0, 0.0, 0.01);
    let widths = [1.0, 4.0, 5.2].map(|x| heard(100.0, x, 5.0).1);
    assert!(
        widths[0] < 0.15 && widths[1] > 1.5 * widths[0] && widths[2] > 1.3 * widths[1],
        "{widths:?}"
    );
}

#[test]
fn a_door_opens_by_degrees_and_the_wall_still_lets_a_little_through() {
    let mut rig = Rig::mono();
    let (_, [door, ..]) = row(&mut rig, 0.02);
    rig.stand(3.0, 1.0);
    let source = rig.play(unfading(level(0.5)).at([9.0, EAR, 1.0]));
    for (open, gain) in [(1.0, 1.0), (0.25, 0.5), (0.04, 0.2_f64.hypot(0.02)), (0.0, 0.02)] {
        rig.set_portal_open(door, open);
        assert_near(rig.at_rest()[0], 0.5 * gain, 1e-3);
    }
    assert!(rig.paths(source, 0)[0].is_through_walls);
    rig.set_position(source, [15.0, EAR, 1.0]);
    assert_near(rig.at_rest()[0], 0.5 * 0.02 * 0.02, 1e-5);
}

#[test]
fn walking_through_a_doorway_in_a_thick_wall_makes_no_jump() {
    for open in [1.0, 0.5] {
        let mut rig = Rig::stereo();
        let rooms =
            [0.0, 6.4].map(|x| rig.add_room(&dead_room([x, 0.0], [x + 6.0, 6.0], 0.01)).unwrap());
        rig.add_portal(&doorway(rooms, [6.2, 1.0]).open(open)).unwrap();
        let source = rig.play(level(0.5).at([8.0, EAR, 5.0]));
        // Even with no smoothing, a centimetre changes little.
        let steps = (400..800).map(|cm| {
            rig.stand(cm as f32 * 0.01, 1.0);
            assert_ne!(rig.room_at([cm as f32 * 0.01, EAR, 1.0]), rig.outdoors());
            let path = rig.paths(source, 0).remove(0);
            (Vec3::from(path.direction) * (1.0 - path.width), path.gains[1] / path.metres)
        });
        for [a, b] in Vec::from_iter(steps).array_windows() {
            assert!(a.0.distance(b.0) < 0.04 && db((a.1 / b.1).into()).abs() < 0.35, "{a:?} {b:?}");
        }
        rig.stand(4.0, 1.0);
        rig.run(4_800);
        let walk = (0..180).flat_map(|frame| {
            rig.stand(4.0 + frame as f32 * 1.4 / 60.0, 1.0);
            rig.frame(800)
        });
        let samples = Vec::from_iter(walk);
        assert!((0..2).all(|side| largest_step(&channel(&samples, side, 2)) < 1e-5));
    }
}

#[test]
fn rooms_nest_and_any_convex_shape_is_one() {
    let mut rig = Rig::mono();
    let hall = rig.add_room(&dead_room([0.0, 0.0], [20.0, 20.0], 0.5)).unwrap();
    let turned = Transform::at([10.0, 0.0, 10.0]).with_yaw(std::f32::consts::FRAC_PI_4);
    let booth =
        rig.add_room(&dead_room([-1.0, -1.0], [1.0, 1.0], 0.1).transformed(turned)).unwrap();
    let tent = [
        [30.0, 0.0, 0.0],
        [34.0, 0.0, 0.0],
        [30.0, 0.0, 4.0],
        [34.0, 0.0, 4.0],
        [32.0, 4.0, 2.0],
        [32.0, 0.0, 2.0],
    ];
    let tent = rig.add_room(&Room::convex(tent)).unwrap();
    let outdoors = rig.outdoors();
    for (point, room) in [
        ([11.3, 1.0, 10.0], booth),
        ([11.0, 1.0, 11.0], hall),
        ([5.0, 0.0, 5.0], hall),
        ([32.0, 3.0, 2.0], tent),
        ([30.5, 3.0, 2.0], outdoors),
        ([f32::NAN; 3], outdoors),
    ] {
        assert_eq!(rig.room_at(point), room, "{point:?}");
    }
    rig.stand(-3.0, 9.8);
    rig.play(unfading(level(0.5)).at([10.0, EAR, 10.0]));
    assert_near(rig.settled()[0], 0.5 * 0.5 * 0.1, 1e-4);
    rig.remove_room(booth);
    assert_near(rig.at_rest()[0], 0.5 * 0.5, 1e-4);
}

#[test]
fn a_tone_fills_its_room_and_comes_from_the_doorway_next_door() {
    let mut rig = Rig::stereo();
    let (rooms, [door, ..]) = row(&mut rig, 0.0);
    let tone = rig.play_room_tone(rooms[1], level(0.5));
    for x in [7.0, 11.5] {
        rig.stand(x, 3.0);
        assert!(largest_difference(&rig.at_rest(), &[0.3536; 2]) < 1e-3);
    }
    let mut at = |x| {
        rig.stand(x, 1.0);
        rig.at_rest()
    };
    let (threshold, near, far) = (at(5.99), at(5.0), at(1.0));
    assert!(largest_difference(&threshold, &[0.3536; 2]) < 0.01, "{threshold:?}");
    assert!(
        near[1] > 1.5 * near[0] && far[1] > 3.0 * far[0] && far[1] < 0.5 * near[1],
        "{near:?} {far:?}"
    );
    rig.set_portal_open(door, 0.0);
    assert_eq!((rig.at_rest(), rig.state(tone)), (vec![0.0; 2], Some(SourceState::Hidden)));
    rig.remove_room(rooms[1]);
    assert_eq!((rig.state(tone), rig.portal_open(door)), (None, None));
}

#[test]
fn the_games_own_units_change_nothing() {
    let heard = |unit: f32| {
        let mut rig = Rig::with(config().units_per_metre(unit));
        let room = rig.add_room(&Room::cuboid([0.0; 3], [6.0 * unit; 3])).unwrap();
        let rooms = [rig.outdoors(), room];
        rig.add_portal(&Portal::new(rooms, vec3(0.0, 1.0, 1.0) * unit, [unit, 2.0 * unit]))
            .unwrap();
        let screen =
            Geometry::cuboid([0.0; 3], vec3(0.1, 3.0, 6.0) * unit, Material::CURTAIN).unwrap();
        rig.add_geometry(&screen, Transform::at(Vec3::X * 2.0 * unit)).unwrap();
        rig.set_listener(0, Transform::at(vec3(-3.0, 1.0, 4.0) * unit));
        rig.play(sine(300.0, RATE).at(Vec3::splat(4.0 * unit)));
        rig.run(1_500)
    };
    assert!(peak(&heard(1.0)) > 1e-3 && largest_difference(&heard(1.0), &heard(100.0)) < 1e-5);
}
