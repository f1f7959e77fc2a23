//! Root motion, markers and `playing` agree with the pose.

use foley::animation::*;
use glam::{Mat4, Vec3};

use crate::support::*;

/// A walk of 3 m in 2 s whose tip stays planted and takes a step; clips for the tip alone, for a
/// hand alone, and for every joint.
fn walker() -> Model {
    let place = |at, from: [f32; 3], to: [f32; 3]| {
        linear(Target::Translation(joint(at)), &[0.0, 2.0], [from, to].as_flattened())
    };
    let still = |at| place(at, [0.0; 3], [0.0; 3]);
    let walk =
        [place(0, [0.0; 3], [0.0, 0.0, 3.0]), place(1, [0.0; 3], [0.0, 0.0, -3.0]), still(2)];
    let walk = CurveClip::new("walk", walk).with_marker(Marker::new("breath", 0.5)).unwrap();
    let nodes = ["root", "toe", "hand"].map(|name| Joint::new(name, foley::Transform::IDENTITY));
    let [root, toe, hand] = nodes;
    let nodes = [root, toe.with_parent(joint(0)), hand.with_parent(joint(0))];
    let mut model = Model::new(&Skeleton::new(nodes, []).unwrap());
    let walk = walk.with_marker(Marker::new("step", 1.0).with_joint(joint(1))).unwrap();
    for clip in
        [walk, CurveClip::new("hand", [still(2)]), CurveClip::new("stand", (0..3).map(still))]
    {
        model.add_clip(&clip).unwrap();
    }
    model.extract_root_motion(model.clip("walk").unwrap(), RootMotion::of(joint(0))).unwrap();
    model
}

fn walking_under(layer: Layer, clip: &str) -> Animator {
    let rules = Controller::builder()
        .layer(Layer::new("base").state(State::new("walk", "walk")))
        .layer(layer.state(State::new("over", clip)));
    Animator::new(rules.build(&walker()).unwrap())
}

/// Layers over the walk, with how much they leave of its root, its toe, and its best joint.
fn covers() -> [(Animator, [f32; 3]); 7] {
    let layer = || Layer::new("top");
    [
        (walking_under(layer(), "hand"), [1.0, 1.0, 1.0]),
        (walking_under(layer(), "stand"), [0.0, 0.0, 0.0]),
        (walking_under(layer().weight(0.25), "stand"), [0.75, 0.75, 0.75]),
        (walking_under(layer().mask("hand"), "stand"), [1.0, 1.0, 1.0]),
        (walking_under(layer().mask("toe"), "stand"), [1.0, 0.0, 1.0]),
        (walking_under(layer().mask_weight("root", 0.5), "stand"), [0.5, 0.5, 0.5]),
        (walking_under(layer().additive(), "stand"), [1.0, 1.0, 1.0]),
    ]
}

#[test]
fn a_layer_hides_root_motion_only_as_far_as_it_hides_the_root() {
    for (mut animator, [root, ..]) in covers() {
        animator.advance(2.0);
        assert!((travel(&mut animator).w_axis.z - 3.0 * root).abs() < 1e-3, "{root}");
    }
}

#[test]
fn a_layer_hides_a_marker_only_as_far_as_it_hides_its_joint() {
    for (mut animator, [_, toe, _]) in covers() {
        animator.advance(1.5);
        let step = markers(&mut animator).into_iter().find(|marker| marker.joint.is_some());
        assert_eq!(step.map_or(0.0, |step| step.weight), toe);
        assert!((posed(&mut animator)[1].w_axis.z + 2.25 * toe).abs() < 1e-3);
    }
    for (clip, breaths) in [("hand", 1), ("stand", 0)] {
        let mut animator = walking_under(Layer::new("top"), clip);
        animator.advance(0.7);
        assert_eq!(markers(&mut animator).len(), breaths);
    }
}

#[test]
fn playing_gives_the_share_that_shows_under_a_covering_layer() {
    for (animator, [.., best]) in covers() {
        let mut playing = Vec::new();
        animator.playing(&mut playing);
        assert_eq!((playing.len(), playing[0].weight, playing[0].shown), (2, 1.0, best));
    }
}

#[test]
fn weights_that_add_up_past_one_are_the_same_in_the_pose_the_travel_and_playing() {
    for (layer, share) in [(Layer::new("l"), 0.5), (Layer::new("l").additive(), 1.0)] {
        let state = State::new("both", Blend::direct([("w", "walk"), ("w", "stand")]));
        let rules = Controller::builder().float("w", 1.0).layer(layer.state(state));
        let (mut animator, mut playing) =
            (Animator::new(rules.build(&walker()).unwrap()), Vec::new());
        animator.advance(1.0);
        animator.playing(&mut playing);
        let (toe, root) = (posed(&mut animator)[1].w_axis.z, travel(&mut animator).w_axis.z);
        assert!(
            playing[0].weight == share && (root - 1.5 * share).abs() + (root + toe).abs() < 1e-3
        );
    }
}

#[test]
fn a_planted_toe_stays_put_when_presented_between_steps() {
    let (model, mut animation) = (walker(), Animation::new());
    let [hero, on_the_spot] = [(); 2].map(|()| animation.spawn(&model));
    [hero, on_the_spot].into_iter().for_each(|it| animation.play(it, model.clip("walk").unwrap()));
    let mut place = Mat4::IDENTITY;
    for _ in 0..50 {
        animation.step(1.0 / 30.0);
        place *= Mat4::from_cols_array(&animation.take_root_motion(hero).unwrap().to_matrix());
        for ahead in [0.0, 0.01, 0.03] {
            animation.present(ahead);
            let position =
                |it, at| Vec3::from(animation.pose(it).unwrap().position(joint(at)).unwrap());
            assert!(place.transform_point3(position(hero, 1)).length() < 1e-3);
            // A game that never takes the travel does not move the character, so nor does this.
            assert!(position(on_the_spot, 0).length() < 1e-3);
        }
    }
    assert!((place.w_axis.z - 2.5).abs() < 1e-3);
}
