//! How the cost of animation and transforms grows.

use foley::Transform;
use foley::animation::{
    Animation, Controller, Curve, CurveAnimator, CurveClip, Interpolation, Joint, JointId, Layer,
    Model, Play, Skeleton, State, Target,
};
use foley::tasks::Workers;
use glam::{Quat, Vec3};

use crate::chart::Chart;
use foley_support::harness::{race_all, wall_seconds};
use foley_support::workloads::animation::{Crowd, retargeted_and_native, rig, single};
use foley_support::workloads::hierarchy::{Forest, NODES, local_at, sample};
use foley_support::{MAIN_RIG, shared};

const DT: f64 = 1.0 / 60.0;

fn micros(mut work: impl FnMut()) -> f64 {
    race_all(25, &mut [&mut work], wall_seconds)[0] * 1e6
}

fn crowd_micros(mut crowd: Crowd) -> f64 {
    let micros = micros(|| crowd.frame());
    crowd.check();
    micros
}

pub fn characters() -> Vec<Chart> {
    let [Some(model), Some(other)] =
        [MAIN_RIG, "models/mannequiny.glb"].map(|path| Some(Model::load(shared(path)?).unwrap()))
    else {
        return Vec::new();
    };
    let counts = [10, 100, 1_000, 10_000];
    let borrowed = |count, which| {
        crowd_micros(
            retargeted_and_native(&model, &other, "run", count)
                .unwrap()
                .into_iter()
                .nth(which)
                .unwrap(),
        )
    };
    let crowds = Chart::new(
        "characters",
        "A frame against characters",
        ["characters", "µs a frame"],
        &counts,
    )
    .line("one clip", |count| crowd_micros(single(&model, count).unwrap()))
    .line("four clips in three layers", |count| crowd_micros(rig(&model, count, 1, 0).unwrap()))
    .line("the same on two threads", |count| crowd_micros(rig(&model, count, 2, 0).unwrap()))
    .line("another rig, a clip of its own", |count| borrowed(count, 1))
    .line("that rig, a retargeted clip", |count| borrowed(count, 0));

    let layered = |layers: usize, weight: f32| {
        let layer = |index| {
            Layer::new(&format!("{index}"))
                .weight(if index == 0 { 1.0 } else { weight })
                .state(State::new("dance", "Dance_Loop"))
        };
        (0..layers)
            .map(layer)
            .fold(Controller::builder(), |all, layer| all.layer(layer))
            .build(&model)
            .unwrap()
    };
    let filled = |controller: &Controller, count| {
        let mut animation = Animation::new();
        let characters: Vec<_> = (0..count).map(|_| animation.spawn(controller)).collect();
        (animation, characters)
    };
    let layers_micros = |layers, weight| {
        let (mut animation, _) = filled(&layered(layers, weight), 1_000);
        micros(|| animation.update(DT))
    };
    let layers = Chart::new(
        "layers",
        "1,000 characters against layers",
        ["layers", "µs a frame"],
        &[1, 2, 4, 8, 16],
    )
    .line("at weight 0.5", |layers| layers_micros(layers, 0.5))
    .line("at weight 0", |layers| layers_micros(layers, 0.0));

    let controller = layered(3, 0.5);
    let pool = Chart::new("pool", "Bringing characters into play", ["characters", "µs"], &counts)
        .line("spawning, and dropping", |count| micros(|| drop(filled(&controller, count))))
        .line("despawning and respawning", |count| {
            let (mut animation, mut characters) = filled(&controller, count);
            micros(|| {
                characters.iter().for_each(|&character| animation.despawn(character));
                characters.fill_with(|| animation.spawn(&controller));
            })
        })
        .line("disabling and enabling", |count| {
            let (mut animation, characters) = filled(&controller, count);
            micros(|| {
                [false, true].into_iter().for_each(|on| {
                    characters.iter().for_each(|&character| animation.set_enabled(character, on))
                })
            })
        });
    vec![crowds, layers, pool]
}

/// A tree of joints, each with a rotation curve of 31 keys.
pub fn wobbling(joints: usize) -> (CurveClip, Model) {
    let nodes = (0..joints).map(|joint| {
        let node = Joint::new(&joint.to_string(), Transform::at([0.0, 0.2, 0.0]));
        if joint == 0 { node } else { node.with_parent(JointId::from_index((joint - 1) / 3)) }
    });
    let times: Vec<f32> = (0..31).map(|key| key as f32 / 30.0).collect();
    let curve = |joint: usize| {
        let turn = |time: &f32| {
            Quat::from_scaled_axis(
                Vec3::new(0.3, 0.2, 0.1) * (time * std::f32::consts::TAU + joint as f32).sin(),
            )
            .to_array()
        };
        let keys: Vec<f32> = times.iter().flat_map(turn).collect();
        Curve::new(
            Target::Rotation(JointId::from_index(joint)),
            Interpolation::Linear,
            &*times,
            &keys,
        )
        .unwrap()
    };
    let (clip, mut model) = (
        CurveClip::new("wobble", (0..joints).map(curve)),
        Model::new(&Skeleton::new(nodes, []).unwrap()),
    );
    model.add_clip(&clip).unwrap();
    (clip, model)
}

/// The curve animator stops at local transforms, and the layered evaluator goes on to matrices.
pub fn evaluators() -> Vec<Chart> {
    const OBJECTS: usize = 2_000;
    let curves = |joints: usize, threads: usize| {
        let (clip, _) = wobbling(joints);
        let mut objects: Vec<_> = (0..OBJECTS)
            .map(|_| (CurveAnimator::new(&clip), vec![Transform::IDENTITY; joints]))
            .collect();
        objects
            .iter_mut()
            .zip(0..)
            .for_each(|(object, index)| object.0.seek(f64::from(index) / OBJECTS as f64));
        let play = |objects: &mut [(CurveAnimator, Vec<Transform>)]| {
            for (animator, locals) in objects {
                animator.advance(DT, &mut Vec::new());
                animator.write_locals(locals);
            }
        };
        micros(|| {
            let (ours, theirs) = objects.split_at_mut(OBJECTS / threads);
            std::thread::scope(|scope| {
                (threads > 1).then(|| scope.spawn(|| play(theirs)));
                play(ours);
            });
        })
    };
    let layered = |joints: usize, threads: usize| {
        let ((_, model), mut animation) =
            (wobbling(joints), Animation::with_workers(Workers::new(threads)));
        for index in 0..OBJECTS {
            let object = animation.spawn(&model);
            animation
                .play(object, Play::new(model.clips()[0].id()).skip(index as f64 / OBJECTS as f64));
        }
        micros(|| animation.update(DT))
    };
    let chart = Chart::new(
        "evaluators",
        "The two animators, on 2,000 objects",
        ["curves on each object", "µs a frame"],
        &[1, 3, 10, 30, 100, 300],
    );
    vec![[(1, "one thread"), (2, "two threads")].into_iter().fold(
        chart,
        |chart, (threads, label)| {
            let chart =
                chart.line(format!("curve animator, {label}"), |joints| curves(joints, threads));
            chart.line(format!("layered, {label}"), |joints| layered(joints, threads))
        },
    )]
}

pub fn hierarchy() -> Vec<Chart> {
    let roots_moved = |mut forest: Forest| {
        let roots: Vec<_> = forest
            .nodes
            .iter()
            .zip(&forest.parents)
            .filter(|node| node.1.is_none())
            .map(|node| *node.0)
            .collect();
        micros(|| forest.frame(&roots))
    };
    let chains = |size: usize| Forest::new(NODES, |node| (node % size > 0).then(|| node - 1));
    let fans =
        |size: usize| Forest::new(NODES, |node| (node % size > 0).then_some(node / size * size));
    let leaves_moved = |mut forest: Forest| {
        let leaves = sample(&forest.leaves(), 100);
        micros(|| forest.frame(&leaves))
    };
    let shape = Chart::new(
        "shape",
        "100,000 nodes, by the shape of their trees",
        ["nodes in each tree", "µs to set and sync"],
        &[1, 10, 100, 1_000],
    )
    .line("chains, every root moved", |size| roots_moved(chains(size)))
    .line("fans, every root moved", |size| roots_moved(fans(size)))
    .line("chains, 100 leaves moved", |size| leaves_moved(chains(size)))
    .line("fans, 100 leaves moved", |size| leaves_moved(fans(size)));

    let writes = |count: usize, batch: usize| {
        let mut forest = Forest::bushy(NODES);
        let moved = sample(&forest.nodes, count);
        micros(|| {
            for batch in moved.chunks(batch) {
                forest.transforms.set_locals(batch.iter().map(|&node| (node, local_at(0))));
                forest.transforms.sync();
                batch.iter().for_each(|&node| {
                    _ = std::hint::black_box(forest.transforms.world_position(node))
                });
            }
        })
    };
    let order = Chart::new(
        "writes",
        "Writing and reading nodes among 100,000",
        ["nodes written and read", "µs"],
        &[10, 100, 1_000, 10_000],
    )
    .line("all written, synced, then read", |count| writes(count, count))
    .line("each synced and read in turn", |count| writes(count, 1));
    let size = Chart::new(
        "nodes",
        "Setting and syncing every node",
        ["nodes", "µs"],
        &[100, 1_000, 10_000, 100_000, 1_000_000],
    )
    .line("trees of 100", |count| {
        let mut forest = Forest::bushy(count);
        let nodes = forest.nodes.clone();
        micros(|| forest.frame(&nodes))
    });
    vec![shape, order, size]
}
