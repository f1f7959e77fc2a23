//! Small rigs and clips, and the measure of a pose's error.

use foley::Transform;
use foley::animation::*;
use glam::{Mat4, Vec3};

pub const MAIN_RIG: &str = "models/AnimationLibrary_Godot_Standard.gltf";

pub fn humanoid() -> Model {
    Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb")).unwrap()
}

pub fn matrices(pose: &Pose) -> Vec<Mat4> {
    let mut out = vec![[0.0; 16]; pose.skeleton().joints().len()];
    pose.write_matrices(&mut out);
    out.iter().map(Mat4::from_cols_array).collect()
}

pub fn posed(animator: &mut Animator) -> Vec<Mat4> {
    animator.evaluate(&mut Scratch::new());
    matrices(animator.pose())
}

pub fn pose_at(model: &Model, clip: ClipId, seconds: f32) -> Animator {
    let mut animator = Animator::new(model);
    animator.play(Play::new(clip).wrap(Wrap::Once).skip(seconds));
    animator.evaluate(&mut Scratch::new());
    animator
}

/// Model matrices by the book, one node at a time.
pub fn compose(skeleton: &Skeleton, locals: &[Transform]) -> Vec<Mat4> {
    let world = |index| {
        let chain = std::iter::successors(Some(index), |at: &usize| {
            skeleton.joints()[*at].parent().map(JointId::index)
        });
        chain.fold(Mat4::IDENTITY, |below, at| {
            Mat4::from_cols_array(&locals[at].to_matrix()) * below
        })
    };
    (0..locals.len()).map(world).collect()
}

/// The locals and the animator of the curve animator at a time.
pub fn curve_pose(
    skeleton: &Skeleton,
    clip: &CurveClip,
    seconds: f32,
) -> (Vec<Transform>, CurveAnimator) {
    let mut locals: Vec<_> = skeleton.joints().iter().map(Joint::rest).collect();
    let mut animator = CurveAnimator::new(clip).with_wrap(Wrap::Once);
    animator.seek(seconds);
    animator.write_locals(&mut locals);
    (locals, animator)
}

/// The furthest apart that a node or a point near it is, as a share of the model's size.
pub fn error(skeleton: &Skeleton, a: &[Mat4], b: &[Mat4]) -> f32 {
    let probes = |m: &Mat4| {
        let axes = [Vec3::ZERO, m.x_axis.truncate(), m.y_axis.truncate(), m.z_axis.truncate()];
        axes.map(|axis| m.w_axis.truncate() + axis.normalize_or_zero() * skeleton.size() / 60.0)
    };
    assert!(a.len() == b.len() && a.iter().chain(b).all(Mat4::is_finite));
    let gaps = a.iter().flat_map(probes).zip(b.iter().flat_map(probes)).map(|(a, b)| a.distance(b));
    gaps.fold(0.0, f32::max) / skeleton.size()
}

pub fn joint(index: usize) -> JointId {
    JointId::from_index(index)
}

pub fn linear(target: Target, times: &[f32], values: &[f32]) -> Curve {
    Curve::new(target, Interpolation::Linear, times, values).unwrap()
}

/// Moves the first joint along X from 0 to 1.
pub fn slide(name: &str, seconds: f32) -> CurveClip {
    CurveClip::new(
        name,
        [linear(Target::Translation(joint(0)), &[0.0, seconds], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0])],
    )
}

/// A root and a tip, with some clips.
pub fn stick(clips: &[CurveClip]) -> Model {
    let nodes = [
        Joint::new("root", Transform::IDENTITY),
        Joint::new("tip", Transform::at([0.0, 1.0, 0.0])).with_parent(joint(0)),
    ];
    let mut model = Model::new(&Skeleton::new(nodes, []).unwrap());
    for clip in clips.iter() {
        model.add_clip(clip).unwrap();
    }
    model
}

pub fn markers(animator: &mut Animator) -> Vec<MarkerEvent> {
    let mut events = Vec::new();
    animator.drain_events(&mut events);
    events
        .into_iter()
        .filter_map(
            |event| if let AnimationEvent::Marker(marker) = event { Some(marker) } else { None },
        )
        .collect()
}

/// Takes the root motion.
pub fn travel(animator: &mut Animator) -> Mat4 {
    Mat4::from_cols_array(&animator.take_root_motion().to_matrix())
}

pub fn any<T: Copy>(items: &[T], random: &mut fastrand::Rng) -> T {
    items[random.usize(..items.len())]
}

pub const RULES: &str = include_str!("../../assets/humanoid.toml");
