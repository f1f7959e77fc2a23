//! Real files, against poses worked out from the specification.

use foley::animation::*;
use glam::Mat4;
use serde_json::Value;

use crate::support::*;
use foley_support::shared;

fn numbers(value: &Value) -> Vec<f32> {
    value.as_array().into_iter().flatten().map(|x| x.as_f64().unwrap() as f32).collect()
}

#[test]
fn both_evaluators_and_baked_files_match_every_expected_pose() {
    let Some(folder) = shared("models") else { return };
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> =
        paths.filter(|p| p.extension().is_some_and(|e| e == "glb" || e == "gltf")).collect();
    assert!(paths.len() >= 20);
    for path in paths {
        let (source, model) = (SourceModel::load(&path).unwrap(), Model::load(&path).unwrap());
        let (skeleton, baked) = (source.skeleton(), Model::from_bytes(model.to_bytes()).unwrap());
        let expected = std::fs::read(path.with_extension("poses.json")).unwrap();
        let expected: Value = serde_json::from_slice(&expected).unwrap();
        for sample in expected["samples"].as_array().unwrap() {
            let (index, time) = (
                sample["clip"].as_u64().unwrap() as usize,
                sample["time"].as_f64().unwrap() as f32,
            );
            let nodes = sample["nodes"].as_array().unwrap();
            let truth: Vec<_> =
                nodes.iter().map(|node| Mat4::from_cols_slice(&numbers(&node["world"]))).collect();
            let clip = &source.clips()[index];
            let (locals, mut curves) = curve_pose(skeleton, clip, time);
            let mut values = vec![0.0; clip.width()];
            curves.write_values(&mut values);
            let [packed, loaded] =
                [&model, &baked].map(|model| pose_at(model, model.clips()[index].id(), time));
            for (how, ours) in [
                ("curves", compose(skeleton, &locals)),
                ("packed", matrices(packed.pose())),
                ("baked", matrices(loaded.pose())),
            ] {
                let error = error(skeleton, &ours, &truth);
                assert!(error < 2e-4, "{path:?} clip {index} at {time}, {how}: {error}");
            }
            for (node, joint) in nodes.iter().zip((0..).map(JointId::from_index)) {
                let truth = numbers(&node["weights"]);
                let keyed =
                    clip.offset_of(&Target::Weights(joint)).map(|at| &values[at..at + truth.len()]);
                for ours in [packed.pose().weights(joint), loaded.pose().weights(joint)]
                    .into_iter()
                    .chain(keyed)
                {
                    assert_eq!(ours.len(), truth.len());
                    assert!(
                        ours.iter().zip(&truth).all(|(a, b)| (a - b).abs() < 1e-3),
                        "{path:?} at {time}"
                    );
                }
            }
        }
    }
}

#[test]
fn packing_keeps_to_its_stated_error_between_keys_too() {
    let files = [
        MAIN_RIG,
        "models/Knight.glb",
        "models/mannequiny.glb",
        "models/Fox.glb",
        "models/CesiumMan.glb",
        "models/InterpolationTest.glb",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut results = Vec::new();
    for (file, path) in files.into_iter().filter_map(|file| Some((file, shared(file)?))) {
        let source = SourceModel::load(path).unwrap();
        let (model, skeleton) =
            (Model::options().measure(true).pack(&source).unwrap(), source.skeleton());
        let mut errors = Vec::from_iter((0..600).map(|_| {
            let index = random.usize(..model.clips().len());
            let time = random.f32() * model.clips()[index].duration().as_f32();
            let truth = compose(skeleton, &curve_pose(skeleton, &source.clips()[index], time).0);
            error(
                skeleton,
                &matrices(pose_at(&model, model.clips()[index].id(), time).pose()),
                &truth,
            ) * 18_000.0
        }));
        errors.sort_by(f32::total_cmp);
        let worst = model.clips().iter().filter_map(Clip::worst_error).fold(0.0, f32::max)
            / model.tolerance();
        results.push((
            file,
            errors[593],
            errors[599].max(worst),
            model.clips().iter().map(Clip::memory_bytes).sum::<usize>(),
        ));
    }
    println!("{results:?}");
    assert!(results.iter().all(|(_, most, worst, _)| *most <= 1.0 && *worst <= 3.0), "{results:?}");
}

#[test]
fn our_humanoids_footfalls_are_found_where_it_lands() {
    let mut model = humanoid();
    let feet = ["foot.L", "foot.R"].map(|name| model.joint(name).unwrap());
    for (name, shares) in
        [("walk", &[0.1, 0.6][..]), ("run", &[0.1, 0.6]), ("jump", &[0.7, 0.7]), ("idle", &[])]
    {
        let clip = model.clip(name).unwrap();
        model.find_footfalls(clip, "step", &feet).unwrap();
        let clip = model.get(clip).unwrap();
        assert_eq!(clip.markers().len(), shares.len(), "{name}: {:?}", clip.markers());
        for ((marker, share), foot) in clip.markers().iter().zip(shares).zip(feet) {
            assert_eq!(marker.joint(), Some(foot));
            assert!(
                (marker.time().as_f32() - share * clip.duration().as_f32()).abs() <= 1.0 / 30.0,
                "{name}: {marker:?}"
            );
        }
    }
}

#[test]
fn real_walks_and_runs_have_one_footfall_for_each_foot() {
    let paws = ["b_LeftHand_011", "b_RightHand_08", "b_LeftFoot02_018", "b_RightFoot02_022"];
    let cases: [(&str, &[&str], &[&str]); 4] = [
        (
            MAIN_RIG,
            &["DEF-foot.L", "DEF-foot.R"],
            &["Walk_Loop", "Walk_Formal_Loop", "Jog_Fwd_Loop", "Sprint_Loop"],
        ),
        (
            "models/Knight.glb",
            &["foot.l", "foot.r"],
            &["Walking_A", "Walking_B", "Walking_C", "Running_A", "Running_B"],
        ),
        ("models/mannequiny.glb", &["foot.l", "foot.r"], &["run_root.001"]),
        ("models/Fox.glb", &paws, &["Walk", "Run"]),
    ];
    let mut wrong = Vec::new();
    for (file, feet, clips) in cases {
        let Some(path) = shared(file) else { return };
        let mut model = Model::load(path).unwrap();
        let feet: Vec<_> = feet.iter().map(|name| model.joint(name).unwrap()).collect();
        for name in clips {
            let clip = model.clip(name).unwrap();
            model.find_footfalls(clip, "step", &feet).unwrap();
            let markers = model.get(clip).unwrap().markers();
            let times = |foot: &JointId| {
                Vec::from_iter(
                    markers.iter().filter(|m| m.joint() == Some(*foot)).map(Marker::time),
                )
            };
            let times: Vec<_> = feet.iter().map(times).collect();
            wrong.extend(times.iter().any(|times| times.len() != 1).then_some((name, times)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}
