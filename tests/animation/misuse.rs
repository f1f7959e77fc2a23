//! Long random runs of the whole crowd API, with stale and foreign ids and absurd numbers.

use fastrand::Rng;
use foley::animation::*;
use foley::{RejectReason, Seconds, Transform};

use crate::support::*;

fn number(random: &mut Rng) -> f32 {
    let absurd = [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::MAX,
        -1e30,
        1e-40,
        0.0,
        -1.0,
        1.0,
        3600.0,
    ];
    absurd.get(random.usize(..30)).copied().unwrap_or(random.f32())
}

#[test]
fn no_sequence_of_calls_panics_or_spoils_a_pose() {
    let (model, twig) = (humanoid(), stick(&[slide("a", 1.0), slide("still", 0.0)]));
    let ruled = Controller::from_bytes(RULES, &model).unwrap();
    let other = Controller::builder()
        .float("x", 0.0)
        .layer(Layer::new("l").state(State::new("s", "a").speed_by("x")));
    let other = other.build(&twig).unwrap();
    let controllers = [&ruled, &ruled, &other, &Controller::from(ruled.model())];
    let clips = model.clips().iter().chain(twig.clips()).map(|clip| Play::new(clip.id()));
    let states = ["move", "action", "reload", "hit"].map(|name| ruled.state(name).unwrap());
    let plays = Vec::from_iter(
        clips
            .chain(states.map(Play::new))
            .chain([Play::nothing(), other.state("s").unwrap().into()]),
    );
    let layers =
        [ruled.layer("base"), ruled.layer("arms"), ruled.layer("flinch"), other.layer("l")]
            .map(Result::unwrap);
    let floats = [ruled.param::<f32>("speed").unwrap(), other.param("x").unwrap()];
    let triggers = ["jump", "roll", "reload", "hit"].map(|name| ruled.trigger(name).unwrap());
    let (step, leg) = (
        MarkerId::named("step"),
        Humanoid::guess(model.skeleton()).leg(model.skeleton(), Side::Left).unwrap(),
    );
    let mut elsewhere = Animation::new();
    let foreign = (0..9).map(|_| elsewhere.spawn(&model)).last().unwrap();

    for seed in 0..12 {
        let (random, mut animation) = (&mut Rng::with_seed(seed), Animation::new());
        let mut ids = vec![foreign, animation.spawn(&ruled)];
        let (mut saved, mut one, mut events) =
            (AnimationSnapshot::default(), CharacterSnapshot::default(), Vec::new());
        for call in 0..1500 {
            let (id, layer, at) =
                (any(&ids, random), any(&layers, random), joint(random.usize(..30)));
            let [x, y, z] = [(); 3].map(|()| number(random));
            let play =
                any(&plays, random).wrap(any(&[Wrap::Once, Wrap::Loop, Wrap::PingPong], random));
            match random.u8(..30) {
                0 if animation.stats().characters < 4 => {
                    ids.push(animation.spawn(any(&controllers, random)))
                }
                1 if random.bool() => animation.despawn(id),
                2 => animation.play(id, play.speed(x).skip(y)),
                3 => animation.play(id, play.fade(x)),
                4 => animation.play(id, play.on(layer).inertial(x)),
                5 => animation.play(
                    id,
                    any(&[play.land_by_rate(step, x), play.land_by_start(step, x)], random),
                ),
                6 => animation.set_param(id, any(&floats, random), x),
                7 => animation.snap_param(id, any(&floats, random), x),
                8 => animation.trigger(id, any(&triggers, random)),
                9 => animation.set_layer_weight(id, layer, x),
                10 => animation.set_speed(id, layer, x),
                11 => animation.seek(id, layer, x),
                12 => animation.set_time_scale(id, x),
                13 => animation.set_emitters(id, &[at]),
                14 => animation.set_detail(
                    id,
                    any(
                        &[
                            Detail::FULL,
                            Detail::FULL.every(3).joints(random.u16(..30)),
                            Detail::HEARD,
                            Detail::TIME_ONLY,
                        ],
                        random,
                    ),
                ),
                15 => animation.set_controller(id, any(&controllers, random)),
                16 => animation.set_enabled(id, random.u8(..4) > 0),
                17 => animation.predict(id, x.min(5.0), &mut Vec::new()),
                18 => animation.land(id, step, x),
                19 => animation.save(&mut saved),
                20 => animation.restore(&saved),
                21 => {
                    animation.animator(id).into_iter().for_each(|animator| animator.save(&mut one))
                }
                22 => animation.restore_character(id, &one),
                23 => {
                    let travel = animation.take_root_motion(id).unwrap_or_default();
                    assert!(
                        travel.to_matrix().iter().all(|x| x.is_finite()),
                        "seed {seed}, call {call}"
                    );
                }
                24 => animation.pose_mut(id).into_iter().for_each(|pose| {
                    pose.set_placement(Transform::at([x, y, z]));
                    pose.reach(leg, Reach::to([y, z, x]).pole([z, x, y]));
                    pose.look_at(at, LookAt::new([x, z, y]));
                    pose.plant_feet(at, &[Footing::new(leg, [x, y, z]).normal([z, y, x])]);
                }),
                25 => animation.set_budget(random.bool().then(|| Seconds::from(x))),
                26 => animation
                    .replace_controller(any(&controllers, random), any(&controllers, random)),
                27 => animation.present(x),
                _ => animation.update(if x > 3600.0 && seed % 4 > 0 { 0.0 } else { x }),
            }
            if ids.len() > 6 {
                animation.despawn(ids.remove(1));
            }
            animation.drain_events(&mut events);
            assert!(events.drain(..).len() <= 1 << 20);
            for pose in ids.iter().filter_map(|id| animation.pose(*id)) {
                assert!(matrices(pose).iter().all(|m| m.is_finite()), "seed {seed}, call {call}");
            }
        }
        assert!(
            [RejectReason::StaleId, RejectReason::BadValue]
                .iter()
                .all(|why| animation.rejections().count(*why) > 0)
        );
    }
}
