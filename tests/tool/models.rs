//! The commands that take models from artists' files to a game's.

use std::fs;

use foley::animation::Model;

use crate::{HUMANOID, run, shared, text};

#[test]
fn retarget_bakes_the_targets_nodes_with_the_sources_clips_alone() {
    let Some(knight) = shared("models/Knight.glb") else { return };
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    let (status, printed, errors) = run(&[
        "retarget",
        HUMANOID,
        "--onto",
        text(&knight),
        "--out",
        text(&out),
        "--reference",
        HUMANOID,
    ]);
    assert!(status == 0 && printed.contains("lowerleg.l"), "{errors}");
    let [baked, source, target] =
        [&*out, HUMANOID.as_ref(), &knight].map(|path| Model::load(path).unwrap());
    assert_eq!(baked.skeleton().joints(), target.skeleton().joints());
    let clips =
        |model: &Model| Vec::from_iter(model.clips().iter().map(|it| (it.id(), it.duration())));
    assert_eq!(clips(&baked), clips(&source));
}

#[test]
fn retarget_says_what_a_map_lacks_and_replaces_no_input() {
    let folder = tempfile::tempdir().unwrap();
    let (copy, out) = (folder.path().join("copy.glb"), folder.path().join("out"));
    fs::copy(HUMANOID, &copy).unwrap();
    let (copy, out) = (text(&copy), text(&out));
    for inputs in [
        &[copy, "--onto", HUMANOID][..],
        &[HUMANOID, "--onto", copy],
        &[HUMANOID, "--onto", HUMANOID, "--reference", copy],
        &[HUMANOID, "--onto", HUMANOID, "--target-reference", copy],
    ] {
        assert_eq!(run(&[&["retarget", "--out", copy], inputs].concat()).0, 2);
        assert!(fs::read(copy).unwrap() == fs::read(HUMANOID).unwrap());
    }
    for (map, status, words) in [
        ("hips=", 1, "no joint for hips"),
        ("hips=nothing", 1, "nothing"),
        ("tail=hips", 2, "no bone is called"),
        ("left_hand=", 0, "no joint for leftHand"),
    ] {
        let (found, _, errors) =
            run(&["retarget", copy, "--onto", copy, "--out", out, "--map", map]);
        assert!(found == status && errors.contains(words), "{map}: {errors}");
        assert_eq!(fs::exists(out).unwrap(), status == 0);
    }
}

#[test]
fn pose_names_each_node_and_writes_the_deformed_meshes() {
    let Some(fbx) = shared("pipeline/fbx/maya_blend_inbetween_7500_ascii.fbx") else { return };
    let folder = tempfile::tempdir().unwrap();
    let (out, baked) = (folder.path().join("out.obj"), folder.path().join("baked"));
    assert_eq!(run(&["bake", text(&fbx), "--meshes", "--out", text(&baked)]).0, 0);
    let points = |path: &std::path::Path, scale: f32| {
        let text = fs::read_to_string(path).unwrap();
        let point = |line: &str| {
            glam::Vec3::from_slice(&Vec::from_iter(
                line.split_whitespace().map(|it| it.parse().unwrap()),
            ))
        };
        Vec::from_iter(
            text.lines().filter_map(|line| Some(point(line.strip_prefix("v ")?) * scale)),
        )
    };
    let truth = points(&fbx.with_file_name("obj/maya_blend_inbetween_65.obj"), 1.0);
    for (model, evaluator) in [(&fbx, "layered"), (&fbx, "curve"), (&baked, "layered")] {
        let flags = [
            "--clip",
            "Take 001",
            "--time",
            "2.6666667",
            "--evaluator",
            evaluator,
            "--obj",
            text(&out),
        ];
        let pose = crate::json(&[&["pose", text(model)][..], &flags].concat());
        assert_eq!(pose["nodes"][0]["name"], "pCube1");
        let ours = points(&out, 100.0);
        assert!(truth.iter().all(|a| ours.iter().any(|b| a.distance(*b) < 1e-3)), "{evaluator}");
    }
    let before = fs::read(&baked).unwrap();
    assert_eq!(
        run(&["pose", text(&baked), "--clip", "0", "--time", "0", "--obj", text(&baked)]).0,
        2
    );
    assert!(fs::read(&baked).unwrap() == before);
}

#[test]
fn every_kind_of_model_is_told_by_its_content() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("unnamed.wav");
    for name in
        ["fbx/pab_run.fbx", "mocap/Male1_C03_Run.bvh", "vrm/debug_robot.vrm", "vrm/test.vrma"]
    {
        let Some(path) = shared(&format!("pipeline/{name}")) else { return };
        fs::write(&copy, fs::read(path).unwrap()).unwrap();
        let report = crate::json(&["inspect", text(&copy), "--json"]);
        assert!(report["kind"] == "model" && report["bones"]["leftFoot"].is_string(), "{name}");
    }
}
