//! Every SIMD level against plain scalar arithmetic on the source's curves.

use glam::{Affine3A, Mat4, Quat, Vec3};

use super::*;
use crate::Transform;
use crate::animation::{CurveAnimator, JointId, Model, SourceModel, Target};
use crate::simd::Level;

/// Its clips, the weight of each, whether it is masked, and whether it adds.
type Layer = (&'static [usize], f32, bool, bool);

#[test]
fn every_simd_level_matches_a_scalar_reference() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb");
    let (model, source) = (Model::load(path).unwrap(), SourceModel::load(path).unwrap());
    let (skeleton, clips) = (model.skeleton(), model.clips());
    let rest: Vec<_> = skeleton.joints().iter().map(Joint::rest).collect();
    let sampled = |clip: usize, seconds| {
        let mut locals = rest.clone();
        CurveAnimator::new(&source.clips()[clip]).write_locals_at(seconds, &mut locals);
        locals
    };
    let mask = Mask::new(skeleton, &[(JointId(2), 0.7)]);
    let stacks: [&[Layer]; 4] = [
        &[(&[1, 2], 0.5, false, false), (&[4, 5], 0.3, true, false), (&[6], 0.5, true, true)],
        &[(&[1], 1.0, false, false)],
        &[
            (&[1, 2], 0.4, false, false),
            (&[4, 5, 0], 0.3, true, false),
            (&[6, 7, 1], 0.3, false, true),
        ],
        &[(&[2], 0.6, false, false), (&[5], 0.8, true, false), (&[7], 0.5, false, true)],
    ];
    for (level, stack) in Level::all().flat_map(|level| stacks.map(|stack| (level, stack))) {
        let (mut blender, mut pose, mut truth) =
            (Blender::default(), Pose::new(skeleton), rest.clone());
        blender.level = level;
        blender.begin(skeleton, usize::MAX);
        for &(played, weight, masked, adds) in stack {
            let samples =
                played.iter().map(|&clip| Sample { clip: clip as u32, seconds: 0.31, weight });
            let mode = if adds { Mode::Additive(None) } else { Mode::Override };
            let packed = |sample: &Sample| &*clips[sample.clip as usize].packed;
            blender.layer(
                skeleton,
                packed,
                &mut Vec::from_iter(samples),
                Layering { mask: masked.then_some(&mask), mode, unit: true },
            );

            for (out, joint) in truth.iter_mut().zip((0..).map(JointId)) {
                let inside = skeleton.subtree(JointId(2)).contains(&joint);
                let (below, weight) =
                    (*out, weight * if masked { 0.7 * f32::from(inside) } else { 1.0 });
                let rotation = |local: Transform| Quat::from_array(local.rotation);
                let neutral = if adds { Quat::IDENTITY } else { rotation(below) };
                let mut sum = neutral;
                for &clip in played {
                    let share =
                        |target| source.clips()[clip].offset_of(&target).map_or(0.0, |_| weight);
                    let [first, now] = [0.0, 0.31].map(|time| sampled(clip, time)[joint.index()]);
                    let from = if adds { first } else { below };
                    let shift = Vec3::from(now.translation) - Vec3::from(from.translation);
                    out.translation = (Vec3::from(out.translation)
                        + shift * share(Target::Translation(joint)))
                    .into();
                    let turn = if adds {
                        rotation(first).inverse() * rotation(now)
                    } else {
                        rotation(now)
                    };
                    sum += (turn * turn.dot(neutral).signum() - neutral)
                        * share(Target::Rotation(joint));
                }
                out.rotation = if adds { rotation(below) * sum } else { sum }.normalize().into();
            }
        }
        pose.fill(&mut blender, usize::MAX, pose.upcoming(0));
        for &joint in skeleton.parents_first() {
            let chain = std::iter::successors(Some(joint), |joint| skeleton.parent(*joint));
            let truth =
                chain.fold(Affine3A::IDENTITY, |below, at| truth[at.index()].to_affine() * below);
            assert!(
                pose.affine(joint).unwrap().abs_diff_eq(truth, 3e-3),
                "{level:?} {joint:?} {stack:?}"
            );
        }
        // An odd count leaves one without a partner.
        let (mut columns, mut rows) = ([[0.0; 16]; 20], [[0.0; 12]; 19]);
        assert!(pose.write_skins(level, SkinBuffer::new(20, &mut columns)));
        assert!(!pose.write_skins(level, SkinBuffer::new(19, &mut rows)));
        let Skin { joints, inverse_binds } = &skeleton.skins()[0];
        for (at, (joint, bind)) in joints.iter().zip(inverse_binds).enumerate() {
            let (truth, ours) =
                (pose.affine(*joint).unwrap() * *bind, Mat4::from_cols_array(&columns[at]));
            assert!(ours.abs_diff_eq(truth, 1e-5), "{level:?} {joint:?}");
            assert!(
                rows.get(at).is_none_or(|rows| *rows == ours.transpose().to_cols_array()[..12])
            );
        }
    }
}

#[test]
fn a_pose_is_the_same_to_the_bit_whether_or_not_its_clips_are_kept_unfolded() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb");
    let model = Model::load(path).unwrap();
    let (skeleton, random) = (model.skeleton(), &mut fastrand::Rng::with_seed(1));
    // Far more than there are places or room for, so that all are dropped now and then.
    let copy = |at: usize| model.clips()[at % model.clips().len()].packed.tracks(skeleton);
    let clips = Vec::from_iter((0..200).map(|at| Packed::from_tracks(copy(at), skeleton).unwrap()));
    for level in Level::all() {
        let mut blenders = [Blender::default(), Blender::brief()];
        let mut poses = [Pose::new(skeleton), Pose::new(skeleton)];
        for _ in 0..60_000 {
            let [a, b] = [0.3, 0.7].map(|weight| {
                let clip = &clips[random.usize(..clips.len())];
                Timed { clip, seconds: 1.5 * random.f32() - 0.1, weight }
            });
            let (alone, groups) = (random.bool(), random.usize(1..=4));
            for (blender, pose) in blenders.iter_mut().zip(&mut poses) {
                blender.level = level;
                if alone {
                    blender.play_alone(skeleton, groups, a.clip, a.seconds);
                } else {
                    blender.begin(skeleton, groups);
                    let how = Layering { mask: None, mode: Mode::Override, unit: false };
                    blender.two(skeleton, [a, b], &how);
                }
                pose.fill(blender, usize::MAX, pose.upcoming(0));
            }
            assert!(poses[0].matrices.halves() == poses[1].matrices.halves(), "{level:?}");
        }
    }
}
