//! Rays and occlusion.

use glam::{DVec3, Mat4, Quat};

use crate::support::*;

/// Its corners, and its material's index.
type Triangle = ([[f32; 3]; 3], u32);

/// How far along a line it meets a triangle, and how far inside its edges. In plain f64.
fn meet([from, to]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> Option<(f64, f64)> {
    let normal = (b - a).cross(c - a);
    let at = normal.dot(a - from) / normal.dot(to - from);
    let point = from.lerp(to, at);
    let inside = [(a, b), (b, c), (c, a)]
        .map(|(p, q)| (q - p).cross(point - p).dot(normal) / normal.length_squared());
    Some((at * from.distance(to), inside.into_iter().fold(1.0, f64::min)))
        .filter(|it| it.1 > -1e-3 && (0.0..1.0).contains(&at))
}

#[test]
fn rays_agree_with_brute_force_on_random_meshes_that_come_go_and_move() {
    let random = &mut fastrand::Rng::with_seed(7);
    let point = |random: &mut fastrand::Rng, size: f32| {
        (vec3(random.f32(), random.f32(), random.f32()) - 0.5) * size
    };
    let materials = [0.9, 0.7, 0.5].map(wall);
    let (mut rig, mut meshes) = (Rig::mono(), Vec::<(GeometryId, Transform, Vec<Triangle>)>::new());
    let source = rig.play(level(0.5).at([0.0; 3]));
    let (mut checked, mut blocked) = (0, 0);
    for _ in 0..120 {
        let turn = Quat::from_scaled_axis(point(random, 6.0));
        let place = Transform::at(point(random, 10.0))
            .with_rotation(turn)
            .with_scale(point(random, 1.0) + vec3(1.0, 1.0, -1.0));
        match (random.u8(..5), random.usize(..meshes.len().max(1))) {
            (0 | 1, at) if at < meshes.len() => {
                let (id, ..) = meshes.swap_remove(at);
                rig.remove_geometry(id);
            }
            (2, at) if at < meshes.len() => {
                meshes[at].1 = place;
                rig.set_geometry_transform(meshes[at].0, place);
            }
            _ => {
                let count = [1, 2, 30, 300][random.usize(..4)];
                let triangles = Vec::from_iter((0..count).map(|_| {
                    let centre = point(random, 16.0);
                    ([(); 3].map(|()| (centre + point(random, 4.0)).to_array()), random.u32(..3))
                }));
                let (corners, kinds): (Vec<_>, Vec<_>) = triangles.iter().copied().unzip();
                let indices = Vec::from_iter(0..3 * count);
                let mesh =
                    Geometry::with_materials(corners.as_flattened(), &indices, &materials, &kinds)
                        .unwrap();
                meshes.push((rig.add_geometry(&mesh, place).unwrap(), place, triangles));
            }
        }
        for _ in 0..30 {
            let ends = [point(random, 20.0), point(random, 20.0)];
            let all = meshes.iter().flat_map(|(_, place, triangles)| {
                let matrix = Mat4::from_cols_array(&place.to_matrix()).as_dmat4();
                triangles.iter().filter_map(move |(corners, kind)| {
                    let corners = corners.map(|it| matrix.transform_point3(Vec3::from(it).into()));
                    Some((
                        meet(ends.map(DVec3::from), corners)?,
                        materials[*kind as usize].transmission[0],
                    ))
                })
            });
            let mut hits = Vec::from_iter(all);
            hits.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
            // Grazed edges are anyone's guess, and surfaces close together count as one wall.
            let length = f64::from(ends[0].distance(ends[1]));
            if hits.iter().any(|((at, inside), _)| *inside < 1e-3 || *at > length - 0.06)
                || hits.windows(2).any(|pair| pair[1].0.0 - pair[0].0.0 < 2.5)
            {
                continue;
            }
            rig.set_listener(0, Transform::at(ends[0]));
            rig.set_position(source, ends[1]);
            let expected: f32 = hits.iter().map(|hit| hit.1).product();
            assert_near(rig.paths(source, 0)[0].geometry_gains[0], expected.into(), 1e-6);
            (checked, blocked) = (checked + 1, blocked + usize::from(!hits.is_empty()));
        }
    }
    assert!(checked > 2_500 && blocked > 400, "{checked} {blocked}");
}

#[test]
fn a_solid_wall_counts_once_and_no_ray_slips_between_its_triangles() {
    let mut rig = Rig::mono();
    let slab = Geometry::cuboid([-2.0, -2.0, -3.0], [2.0, 2.0, -3.3], wall(0.1)).unwrap();
    rig.add_geometry(&slab, Transform::IDENTITY).unwrap();
    let source = rig.play(unfading(level(0.5)).at([0.0, 0.0, -6.0]));
    assert_near(rig.frame(1)[0], 0.05, 1e-6);
    for step in -100..100 {
        for y in [1.0, -1.0] {
            rig.set_position(source, [step as f32 * 0.03, y * step as f32 * 0.03, -6.0]);
            assert_eq!(rig.paths(source, 0)[0].gains, [0.1; 3]);
        }
    }
}

#[test]
fn a_source_with_a_size_passes_behind_a_pillar_little_by_little() {
    let mut rig = Rig::mono();
    let pillar = Geometry::cuboid([-0.4, -5.0, -5.0], [0.4, 5.0, -5.2], wall(0.0)).unwrap();
    rig.add_geometry(&pillar, Transform::IDENTITY).unwrap();
    let source = rig.play(unfading(level(0.5)).radius(0.5).at([-2.0, 0.0, -10.0]));
    let gains = Vec::from_iter((0..200).map(|step| {
        rig.set_position(source, [-2.0 + step as f32 * 0.01, 0.0, -10.0]);
        rig.paths(source, 0)[0].gains[0]
    }));
    // The pillar's shadow is 0.8 m to either side there, so the source's centre enters it at 120.
    assert_eq!((gains[60], gains[120], gains[180]), (1.0, 0.5, 0.0));
    assert!(gains.windows(2).all(|pair| (0.0..0.09).contains(&(pair[0] - pair[1]))));
    rig.set_position(source, [-2.0, 0.0, -10.0]);
    let samples = Vec::from_iter((0..240).flat_map(|frame| {
        rig.set_position(source, [-2.0 + frame as f32 / 60.0, 0.0, -10.0]);
        rig.frame(800)
    }));
    assert!(largest_step(&samples) < 4.8e-5 && samples[100_000] < 0.01 && samples[191_999] > 0.49);
}

#[test]
fn a_large_source_is_neither_hidden_by_its_floor_nor_heard_through_its_wall() {
    let mut rig = Rig::mono();
    for (low, high) in
        [([-20.0, -0.2, -20.0], [20.0, 0.0, 20.0]), ([-20.0, 0.0, -3.1], [20.0, 9.0, -3.0])]
    {
        rig.add_geometry(&Geometry::cuboid(low, high, wall(0.0)).unwrap(), Transform::IDENTITY)
            .unwrap();
    }
    rig.stand(0.0, 0.0);
    for (place, gain) in [([8.0, 0.2, 0.0], 1.0), ([8.0, 0.0, 0.0], 1.0), ([12.0, 2.0, -3.3], 0.0)]
    {
        let source = rig.play(level(0.5).radius(1.0).at(place));
        assert_eq!(rig.paths(source, 0)[0].gains[0], gain, "{place:?}");
    }
}

#[test]
fn the_games_own_physics_can_answer_and_what_it_has_not_seen_starts_hidden() {
    let mut rig = Rig::mono();
    rig.set_acoustics(Acoustics::default().game_rays(true)).unwrap();
    let frame = |rig: &mut Rig, wall_x: f32| {
        rig.answer_rays(|rays| {
            let hit =
                rays.iter_mut().filter(|ray| (ray.from()[0] < wall_x) != (ray.to()[0] < wall_x));
            hit.for_each(|ray| ray.block(&wall(0.2)));
        });
        rig.frame(800)
    };
    rig.play(unfading(level(0.5)).at([6.0, 0.0, 0.0]));
    assert!(largest_difference(&frame(&mut rig, 3.0), &[0.1; 800]) < 1e-6);
    assert_near((0..60).map(|_| frame(&mut rig, 9.0)).last().unwrap()[799], 0.5, 1e-4);

    rig.play(unfading(level(0.25)).at([-6.0, 0.0, 0.0]));
    assert!(peak(&rig.frame(800)) < 0.51);
    assert_near((0..3).map(|_| frame(&mut rig, 9.0)).last().unwrap()[799], 0.75, 1e-3);
}
