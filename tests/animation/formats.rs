//! FBX and BVH, against independent answers and as people's tools write them.

use std::path::Path;

use foley::ErrorKind;
use foley::animation::*;
use glam::{Mat4, Quat, Vec3};
use serde_json::Value;

use crate::support::*;
use foley_support::{heap_use, shared};

/// Checks the poses that lie beside each file of a folder, and gives how many files had them.
fn check_poses(folder: &Path, extension: &str) -> usize {
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == extension));
    let check = |path: std::path::PathBuf| {
        let model = Model::load(&path).unwrap();
        let expected: Value =
            serde_json::from_slice(&std::fs::read(path.with_extension("poses.json")).ok()?)
                .unwrap();
        for sample in expected["samples"].as_array().unwrap() {
            let clip = sample["name"]
                .as_str()
                .map_or(model.clips()[0].id(), |name| model.clip(name).unwrap());
            let time =
                sample["time"].as_f64().unwrap() - sample["clip_begin"].as_f64().unwrap_or(0.0);
            let played = matrices(pose_at(&model, clip, time as f32).pose());
            let mut truth = played.clone();
            for node in sample["nodes"].as_array().unwrap() {
                let joint = model.joint(node["name"].as_str().unwrap()).unwrap();
                truth[joint.index()] =
                    Mat4::from_cols_array(&serde_json::from_value(node["world"].clone()).unwrap());
            }
            let gap = error(model.skeleton(), &played, &truth);
            assert!(gap < 2e-4, "{path:?} {} at {time}: {gap}", sample["name"]);
        }
        Some(())
    };
    files.filter_map(check).count()
}

#[test]
#[cfg(feature = "fbx")]
fn every_fbx_gives_its_expected_poses() {
    let Some(folder) = shared("pipeline/fbx") else { return };
    assert_eq!(check_poses(&folder, "fbx"), 9);
}

#[test]
fn every_bvh_gives_its_expected_poses_and_length() {
    let Some(folder) = shared("pipeline/mocap") else { return };
    assert_eq!(check_poses(&folder, "bvh"), 3);
    for row in std::fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        let model = SourceModel::load(folder.join(cells[0])).unwrap();
        let clip = model.clip(cells[0].trim_end_matches(".bvh")).unwrap();
        assert_eq!(clip.curves()[0].times().len().to_string(), cells[1]);
        assert_eq!(model.warnings(), [""; 0]);
    }
}

const BVH: &str = "HIERARCHY
ROOT my:Hips
{
  OFFSET 1.0 2.0 3.0
  CHANNELS 6 Zrotation Xposition Yposition Xrotation Zposition Yrotation
  JOINT Left Arm
  {
    OFFSET 0.0 10.0 0.0
    CHANNELS 3 Yrotation Xposition Zrotation
    End Site
    {
      OFFSET 0.0 5.0 0.0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
30.0 4.0 5.0 40.0 6.0 50.0 60.0 7.5 70.0
";

#[track_caller]
fn assert_is_the_take(model: &Model, unit: f32) {
    let [x, y, z] = [Quat::from_rotation_x, Quat::from_rotation_y, Quat::from_rotation_z]
        .map(|turn| move |degrees: f32| turn(degrees.to_radians()));
    let arm = Vec3::new(7.5, 10.0, 0.0) + y(60.0) * z(70.0) * Vec3::Y * 5.0;
    let truth = (Vec3::new(4.0, 5.0, 6.0) + z(30.0) * x(40.0) * y(50.0) * arm) * unit;
    let played = pose_at(model, model.clips()[0].id(), 0.5);
    let end = played.pose().position(model.joint("Left Arm_end").unwrap()).unwrap();
    assert!(truth.distance(end.into()) < 0.02 * unit && model.joint("my:Hips").is_ok(), "{end:?}");
}

#[test]
fn a_bvh_has_its_channels_in_any_order_on_any_joint_and_a_unit_that_the_user_states() {
    assert_is_the_take(&Model::from_bytes(BVH).unwrap(), 1.0);
    assert_is_the_take(&Model::options().bvh_unit(0.01).from_bytes(BVH).unwrap(), 0.01);
    assert!(Model::options().bvh_unit(0.0).from_bytes(BVH).is_err());
}

#[test]
fn a_bvh_reads_as_peoples_tools_write_it() {
    for (text, warning) in [
        (BVH.replace('\n', "\r\n"), ""),
        (BVH.replace('\n', "\r"), ""),
        (BVH.replace("  ", "\t").replace(".0 ", ".0\t").replace('\n', " \n\n"), ""),
        (format!("\u{FEFF}\n{}\x1A", BVH.trim_end()), ""),
        (BVH.replace('.', ","), ""),
        (
            BVH.replace("\n  {", " {")
                .replace("rotation", "ROTATION")
                .replace("End Site", "End site"),
            "",
        ),
        (BVH.replace("Frames: ", "Frames:").replace("Time: ", "time :\t"), ""),
        (BVH.replace(" 0.0 0.0 0.0\n30", "\n0.0 0.0 0.0\n30").replace(" 60.0", "\n6e1"), ""),
        (BVH.replace("Frames: 2", "Frames: 4000000000"), "and has 2"),
        (BVH.replace("Frames: 2", "Frames: 1"), "and has 2"),
        (format!("{BVH}1.0 2."), "cut short"),
    ] {
        let model = Model::from_bytes(&text).unwrap_or_else(|error| panic!("{error}: {text}"));
        assert_is_the_take(&model, 1.0);
        assert!(
            model.warnings().concat().contains(warning)
                && model.warnings().is_empty() == warning.is_empty()
        );
    }
}

#[test]
fn a_damaged_bvh_gets_an_error_that_names_the_cause() {
    for (text, cause) in [
        (BVH.replace("Xrotation", "Wrotation"), "line 5: expected a channel"),
        (BVH.replace("40.0", "nan"), "line 20: expected a number"),
        (BVH.replace("0.0 0.0\n30", "0.0\n30"), "line 19: a frame has 8 numbers"),
        (BVH.replace("}\nMOTION", "MOTION"), "line 15"),
        (BVH.replace("0.5", "0"), "frame time"),
        (BVH[..200].into(), "expected"),
    ] {
        let error = Model::from_bytes(text).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Malformed && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn the_limits_hold_for_every_format() {
    let fbx = shared("pipeline/fbx/blender_279_sausage_7400_binary.fbx")
        .filter(|_| cfg!(feature = "fbx"));
    for bytes in fbx.map(|path| std::fs::read(path).unwrap()).into_iter().chain([BVH.into()]) {
        let all = Model::options;
        for options in [all().max_bytes(100), all().max_joints(2), all().max_values(10)] {
            assert_eq!(options.from_bytes(&bytes).unwrap_err().kind(), ErrorKind::TooLarge);
        }
    }
}

#[test]
fn ten_times_the_frames_take_at_most_twelve_times_the_memory() {
    let cost = |frames| {
        let rows = (0..frames).map(|at| format!("{} 1 2 3 4 5 6 {} 8\n", at % 7, at % 5));
        let (text, mut model) = (String::from(BVH) + &rows.collect::<String>(), None);
        heap_use(|| model = Model::from_bytes(&text).ok()).net_bytes
    };
    assert!(cost(1_000) > 1_000 && cost(10_000) <= 12 * cost(1_000));
}

#[test]
fn a_take_is_cut_into_a_clip_that_closes_as_a_loop_and_still_travels() {
    let Some(path) = shared("pipeline/mocap/Male1_B3_Walk.bvh") else { return };
    let mut model = Model::options().bvh_unit(0.01).load(path).unwrap();
    let take = model.clips()[0].id();
    for time in [0.5, 2.25] {
        model.add_marker(take, Marker::new("beat", time)).unwrap();
    }
    assert!(
        model.cut_clip("past", take, 2.0..60.0).is_err()
            && model.cut_clip("none", take, 2.0..2.0).is_err()
    );
    let stride = model.cut_clip("stride", take, 2.0..3.1).unwrap();
    assert_eq!(
        Vec::from_iter(model.get(stride).unwrap().markers().iter().map(|it| it.time().as_f32())),
        [0.25]
    );
    let at = |model: &Model, clip, time| matrices(pose_at(model, clip, time).pose());
    for time in [0.0, 0.41, 1.1] {
        assert!(
            error(model.skeleton(), &at(&model, stride, time), &at(&model, take, 2.0 + time))
                < 2e-4
        );
    }
    let seam = |model: &Model| {
        let [first, last] = [0.0, 1.1].map(|time| at(model, stride, time));
        let travel = (last[0].w_axis - first[0].w_axis).truncate().with_y(0.0);
        let moved: Vec<_> = first.iter().map(|it| Mat4::from_translation(travel) * *it).collect();
        (error(model.skeleton(), &moved, &last), travel.length())
    };
    let (open, travel) = seam(&model);
    model.close_loop(stride, 0.3).unwrap();
    assert!(
        open > 0.01
            && seam(&model).0 < 3e-4
            && (seam(&model).1 - travel).abs() < 1e-3
            && travel > 1.0
    );
    assert!(error(model.skeleton(), &at(&model, stride, 0.7), &at(&model, take, 2.7)) < 3e-4);
}

#[test]
#[cfg(feature = "fbx")]
fn a_clip_file_plays_on_its_mesh_file() {
    let files =
        ["characterMedium", "run"].map(|name| shared(&format!("pipeline/fbx/kenney_{name}.fbx")));
    let [Some(mut body), Some(clips)] = files.map(|path| Some(Model::load(path?).unwrap())) else {
        return;
    };
    let run = clips.clip("Root|Run").unwrap();
    let binding = body.bind_clip("run", &clips, run).unwrap();
    // The two files really differ in their thumbs.
    assert!(binding.unbound().is_empty() && binding.warnings().concat().contains("Thumb"));
    let (ours, theirs) = (pose_at(&body, binding.clip(), 0.3), pose_at(&clips, run, 0.3));
    for (_, joint) in body.humanoid().bones() {
        let name = body.skeleton().joints()[joint.index()].name();
        let truth = Vec3::from(theirs.pose().position(clips.joint(name).unwrap()).unwrap());
        assert!(truth.distance(ours.pose().position(joint).unwrap().into()) < 2e-3, "{name}");
    }
}

#[test]
#[cfg(feature = "fbx")]
fn an_fbx_that_is_cut_short_is_refused_and_what_is_dropped_gets_a_warning() {
    let Some(path) = shared("pipeline/fbx/pab_run.fbx") else { return };
    let error = Model::from_bytes(&std::fs::read(&path).unwrap()[..50_000]).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Malformed && error.to_string().contains("cut short"),
        "{error}"
    );
    let text =
        std::fs::read_to_string(path.with_file_name("maya_anim_pivot_rotate_7700_ascii.fbx"))
            .unwrap();
    let tied = text.replace(
        "Objects:  {",
        "Objects:  {\nConstraint: 7, \"Constraint::aim\", \"Aim\" {\nType: \"Aim\"\n}",
    );
    assert!(Model::from_bytes(tied).unwrap().warnings()[0].contains("constraints"));
    assert_eq!(Model::from_bytes(text.split_once('\n').unwrap().1).unwrap().warnings(), [""; 0]);
}

#[test]
fn motion_capture_retargets_onto_the_main_rig_and_an_avatar_with_its_footfalls() {
    let run = ("pipeline/fbx/pab_run.fbx", 2..=2);
    let sources = [("pipeline/mocap/Male1_B3_Walk.bvh", 8..=11)]
        .into_iter()
        .chain(cfg!(feature = "fbx").then_some(run));
    for (name, steps) in sources {
        for target in [MAIN_RIG, "pipeline/vrm/Godette_vrm_v4.vrm"] {
            let [Some(source), Some(target)] =
                [name, target].map(|it| Some(Model::load(shared(it)?).unwrap()))
            else {
                return;
            };
            let (mut model, _) = target.retarget_all(&Retarget::new(&source)).unwrap();
            let clip = model.clips()[0].clone();
            let joint = |model: &Model, bone| model.humanoid().joint(bone).unwrap();
            let feet = [Side::Left, Side::Right].map(|side| joint(&model, Bone::Foot(side)));
            model.find_footfalls(clip.id(), "step", &feet).unwrap();
            let (markers, rest) = (model.clips()[0].markers(), Pose::new(model.skeleton()));
            assert!(steps.contains(&markers.len()), "{name}: {markers:?}");
            assert!(
                markers.windows(2).all(|pair| pair[0].joint() != pair[1].joint()),
                "{markers:?}"
            );
            for marker in markers {
                let [ours, theirs] =
                    [&model, &source].map(|it| pose_at(it, clip.id(), marker.time().as_f32()));
                let foot = marker.joint().unwrap();
                let rise = ours.pose().position(foot).unwrap()[1] - rest.position(foot).unwrap()[1];
                assert!((-0.03..0.1).contains(&rise), "{name}: {rise}");
                let lean = |played: &Animator| {
                    let at = |bone| {
                        Vec3::from(played.pose().position(joint(played.model(), bone)).unwrap())
                    };
                    (at(Bone::Neck)
                        - at(Bone::UpperLeg(Side::Left)).midpoint(at(Bone::UpperLeg(Side::Right))))
                    .angle_between(Vec3::Y)
                };
                assert!(
                    (lean(&ours) - lean(&theirs)).abs() < 0.15,
                    "{name}: {} {}",
                    lean(&ours),
                    lean(&theirs)
                );
            }
        }
    }
}
