//! Small glTF files in the forms that exporters write, and damaged ones.

use foley::ErrorKind;
use foley::animation::*;
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::support::*;

/// A file whose one channel drives node 0. Accessor 1 is `output` over `bytes`.
fn file(
    nodes: Value,
    path: &str,
    how: &str,
    times: &[f32],
    mut output: Value,
    bytes: &[u8],
) -> Value {
    let uri =
        |bytes: &[u8]| bytes.iter().fold("data:,".to_string(), |uri, b| uri + &format!("%{b:02X}"));
    output["bufferView"] = 1.into();
    json!({
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [{"targets": [{}, {}, {}]}]}],
        "buffers": [{"uri": uri(&floats(times))}, {"uri": uri(bytes)}],
        "bufferViews": [{"buffer": 0, "byteLength": 4 * times.len()}, {"buffer": 1, "byteLength": bytes.len()}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": times.len()}, output],
        "animations": [{
            "samplers": [{"input": 0, "output": 1, "interpolation": how}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}],
        }],
    })
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn accessor(shape: &str, component: u32, count: usize) -> Value {
    json!({"type": shape, "componentType": component, "count": count, "normalized": component != 5126})
}

fn played(file: &Value, seconds: f32) -> Animator {
    let model = Model::from_bytes(file.to_string().as_bytes()).unwrap();
    pose_at(&model, model.clips()[0].id(), seconds)
}

fn sliding(nodes: Value, times: &[f32]) -> Value {
    file(
        nodes,
        "translation",
        "LINEAR",
        times,
        accessor("VEC3", 5126, 3),
        &floats(&[0., 0., 0., 1., 0., 0., 0., 0., 0.]),
    )
}

#[test]
fn cubic_rotations_are_unit_and_their_tangents_scale_with_the_gap() {
    let (end, slope) =
        (Quat::from_rotation_y(120_f32.to_radians()), Quat::from_xyzw(0.0, 0.5, 0.0, 0.0));
    let keys = [slope, Quat::IDENTITY, slope, -slope, end, slope].map(|key| key.to_array());
    let file = file(
        json!([{}]),
        "rotation",
        "CUBICSPLINE",
        &[0.0, 2.0],
        accessor("VEC4", 5126, 6),
        &floats(keys.as_flattened()),
    );
    let truth = ((Quat::IDENTITY + end) * 0.5 + slope * (2.0 * 0.25)).normalize();
    assert!(matrices(played(&file, 1.0).pose())[0].abs_diff_eq(Mat4::from_quat(truth), 2e-3));
}

#[test]
fn integer_strided_sparse_and_absent_keys_are_read() {
    let turned = Mat4::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let rotation = |component, bytes: &[u8]| {
        file(json!([{}]), "rotation", "LINEAR", &[0.0, 1.0], accessor("VEC4", component, 2), bytes)
    };
    let shorts =
        rotation(5122, &[0, 0, 0, 32767, 0, -23170, 0, -23170].map(i16::to_le_bytes).concat());
    let mut strided = rotation(5120, &[0, 0, 0, 127, 9, 9, 9, 9, 0, 90, 0, 90]);
    strided["bufferViews"][1]["byteStride"] = 8.into();
    let mut absent = rotation(5120, &[1, 0, 0, 0, 0, 90, 0, 90]);
    absent["accessors"][1]["bufferView"] = Value::Null;
    let mut sparse = absent.clone();
    sparse["accessors"][1]["sparse"] = json!({"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 1, "byteOffset": 4}});
    for (file, truth) in
        [(shorts, turned), (strided, turned), (sparse, turned), (absent, Mat4::IDENTITY)]
    {
        assert!(matrices(played(&file, 1.0).pose())[0].abs_diff_eq(truth, 2e-3), "{file}");
    }
}

#[test]
fn twins_bind_by_index_under_a_matrix_parent() {
    let parent = Mat4::from_scale(Vec3::splat(0.01)) * Mat4::from_rotation_z(1.0);
    let nodes = json!([{"name": "Wheel"}, {"name": "Wheel"}, {"matrix": parent.to_cols_array(), "children": [1, 0]}]);
    let animator = played(&sliding(nodes, &[0.0, 1.0, 2.0]), 1.0);
    let ours = matrices(animator.pose());
    assert!(
        ours[0].abs_diff_eq(parent * Mat4::from_translation(Vec3::X), 1e-6)
            && ours[1].abs_diff_eq(parent, 1e-6)
    );
    assert_eq!(animator.model().joint("Wheel").unwrap_err().kind(), ErrorKind::Ambiguous);
}

#[test]
fn cubic_morph_weights_are_tangents_values_tangents_and_rest_at_zero() {
    let keys = [9., 9., 9., 0., 0.5, 1., 4., 0., 0., 0., 0., 0., 0., 1., 0., 9., 9., 9.];
    let file = file(
        json!([{"mesh": 0}]),
        "weights",
        "CUBICSPLINE",
        &[0.0, 1.0],
        accessor("SCALAR", 5126, 18),
        &floats(&keys),
    );
    let mut animator = played(&file, 0.5);
    assert!(
        Vec3::from_slice(animator.pose().weights(joint(0)))
            .abs_diff_eq(Vec3::new(0.5, 0.75, 0.5), 1e-3)
    );
    animator.play(Play::nothing());
    animator.evaluate(&mut Scratch::new());
    assert_eq!(animator.pose().weights(joint(0)), [0.0; 3]);
}

#[test]
fn a_loop_that_starts_late_is_warned_of_and_can_be_trimmed() {
    let text = sliding(json!([{}]), &[0.25, 0.75, 1.25]).to_string();
    assert!(Model::from_bytes(text.as_bytes()).unwrap().warnings()[0].contains("trim_start"));
    let model = Model::options().trim_start(true).from_bytes(text.as_bytes()).unwrap();
    assert_eq!((model.clips()[0].duration().as_f64(), model.warnings().len()), (1.0, 0));
    assert!(
        (matrices(pose_at(&model, model.clips()[0].id(), 0.1).pose())[0].w_axis.x - 0.2).abs()
            < 1e-4
    );
}

#[test]
fn uris_are_unescaped_and_confined() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("mod")).unwrap();
    std::fs::write(folder.path().join("a b.bin"), floats(&[0.0, 1.0, 2.0])).unwrap();
    let load = |uri: &str, confine| {
        let (mut file, path) = (sliding(json!([{}]), &[0.0; 3]), folder.path().join("mod/a.gltf"));
        file["buffers"][0]["uri"] = uri.into();
        std::fs::write(&path, file.to_string()).unwrap();
        Model::options()
            .confine(confine)
            .load(path)
            .map(|model| model.clips()[0].duration().as_f64())
            .map_err(|error| error.kind())
    };
    assert_eq!(load("../a%20b.bin", false), Ok(2.0));
    let absolute = folder.path().join("a b.bin");
    for (uri, confine) in [
        ("../a%20b.bin", true),
        (absolute.to_str().unwrap(), false),
        (".", false),
        ("pack:a.bin", false),
    ] {
        assert_eq!(load(uri, confine), Err(ErrorKind::Unsupported), "{uri}");
    }
}

#[test]
fn foreign_cyclic_and_absurd_files_get_typed_errors() {
    assert!(Model::from_bytes(b"Kaydara FBX Binary  \0").unwrap_err().to_string().contains("FBX"));
    let cyclic = sliding(json!([{"children": [1]}, {"children": [0]}]), &[0.0, 1.0, 2.0]);
    let mut absurd = sliding(json!([{}]), &[0.0, 1.0, 2.0]);
    absurd["accessors"][1] = accessor("VEC3", 5126, 4_000_000_000);
    for (file, kind) in [(cyclic, ErrorKind::Malformed), (absurd, ErrorKind::TooLarge)] {
        assert_eq!(Model::from_bytes(file.to_string().as_bytes()).unwrap_err().kind(), kind);
    }
}

#[test]
fn damaged_files_are_refused_or_play_finitely() {
    let mut random = fastrand::Rng::with_seed(7);
    let glb = include_bytes!("../../assets/humanoid.glb").to_vec();
    let baked = Controller::from_bytes(RULES, &humanoid()).unwrap().model().to_bytes();
    let mut refused = 0;
    for case in 0..600 {
        let mut bytes = if case % 4 == 0 { glb.clone() } else { baked.clone() };
        for _ in 0..8 {
            let at = random.usize(16..bytes.len());
            bytes[at] = random.u8(..);
        }
        if case % 4 != 0 {
            let checksum = crc32fast::hash(&bytes[16..]);
            bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        }
        let Ok(model) = Model::from_bytes(&bytes) else {
            refused += 1;
            continue;
        };
        for clip in model.clips() {
            let animator = pose_at(&model, clip.id(), random.f32());
            assert!(animator.pose().position(joint(0)).unwrap().iter().all(|x| x.is_finite()));
        }
    }
    assert!((1..600).contains(&refused));
}

#[test]
fn weights_stored_as_bytes_are_shares() {
    let (nodes, output) = (json!([{"mesh": 0}]), accessor("SCALAR", 5121, 3));
    let animator = played(&file(nodes, "weights", "LINEAR", &[0.0], output, &[0, 51, 255]), 0.0);
    assert!(
        Vec3::from_slice(animator.pose().weights(joint(0)))
            .abs_diff_eq(Vec3::new(0.0, 0.2, 1.0), 1e-3)
    );
}

#[test]
fn sparse_indices_may_be_a_meshopt_sequence() {
    // 1 from the first running value, and 3 from the second, as (zigzag << 1) | which.
    let (keys, sequence) =
        (floats(&[5., 0., 0., 7., 0., 0.]), [0xD1, 2 << 1, 6 << 1 | 1, 0, 0, 0, 0]);
    let (times, bytes) = ([0.0, 1.0, 2.0, 3.0], [&keys[..], &sequence].concat());
    let mut file =
        file(json!([{}]), "translation", "LINEAR", &times, accessor("VEC3", 5126, 4), &bytes);
    let packed = json!({"buffer": 1, "byteOffset": 24, "byteLength": 7, "byteStride": 2, "count": 2, "mode": "INDICES"});
    let view =
        json!({"buffer": 1, "byteLength": 4, "extensions": {"EXT_meshopt_compression": packed}});
    file["bufferViews"].as_array_mut().unwrap().push(view);
    file["accessors"][1]["bufferView"] = Value::Null;
    file["accessors"][1]["sparse"] = json!({"count": 2, "indices": {"bufferView": 2, "componentType": 5123}, "values": {"bufferView": 1}});
    for (time, x) in times.into_iter().zip([0.0, 5.0, 0.0, 7.0]) {
        assert!((matrices(played(&file, time).pose())[0].w_axis.x - x).abs() < 1e-3);
    }
}

#[test]
fn twins_and_unnamed_nodes_each_follow_their_own_channel() {
    for moved in 0..4 {
        let mut file =
            sliding(json!([{"name": "Wheel"}, {"name": "Wheel"}, {}, {}]), &[0.0, 1.0, 2.0]);
        file["animations"][0]["channels"][0]["target"]["node"] = moved.into();
        for (node, matrix) in matrices(played(&file, 1.0).pose()).iter().enumerate() {
            assert!((matrix.w_axis.x - f32::from(node == moved)).abs() < 1e-3);
        }
    }
}

#[test]
fn root_motion_under_a_matrix_parent_is_in_world_units() {
    let parent =
        Mat4::from_scale(Vec3::splat(0.01)) * Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let nodes = json!([{}, {"matrix": parent.to_cols_array(), "children": [0]}]);
    let keys = floats(&[0., 0., 0., 0., 100., 0.]);
    let file = file(nodes, "translation", "LINEAR", &[0.0, 1.0], accessor("VEC3", 5126, 2), &keys);
    let mut model = Model::from_bytes(file.to_string().as_bytes()).unwrap();
    let clip = model.clips()[0].id();
    model.extract_root_motion(clip, RootMotion::of(joint(0))).unwrap();
    let mut animator = pose_at(&model, clip, 0.0);
    animator.advance(0.5);
    assert!(Vec3::from(animator.take_root_motion().translation).abs_diff_eq(Vec3::Z * 0.5, 1e-3));
}

#[test]
fn ik_and_skins_under_a_matrix_parent_are_in_world_units() {
    let parent =
        Mat4::from_scale(Vec3::splat(0.01)) * Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let nodes = json!([
        {"translation": [0, 100, 0]},
        {"translation": [0, 100, 0], "children": [0]},
        {"children": [1]},
        {"matrix": parent.to_cols_array(), "children": [2]},
    ]);
    let mut file = sliding(nodes, &[0.0, 1.0, 2.0]);
    file["skins"] = json!([{"joints": [1, 0]}]);
    let model = Model::from_bytes(file.to_string().as_bytes()).unwrap();
    let (mut pose, mut skin) = (Pose::new(model.skeleton()), [[0.0; 16]; 2]);
    pose.write_skin(0, &mut skin);
    for (skin, centimetres) in skin.iter().zip([100.0, 200.0]) {
        assert!(
            Mat4::from_cols_array(skin)
                .abs_diff_eq(parent * Mat4::from_translation(Vec3::Y * centimetres), 1e-5)
        );
    }

    let limb = Limb::new(model.skeleton(), joint(2), joint(1), joint(0)).unwrap();
    pose.reach(limb, Reach::to([1.2, 0.0, 0.0]).pole([0.0, 5.0, 0.0]));
    let [end, middle] = [0, 1].map(|index| Vec3::from(pose.position(joint(index)).unwrap()));
    assert!(
        end.abs_diff_eq(Vec3::X * 1.2, 1e-4) && middle.abs_diff_eq(Vec3::new(0.6, 0.8, 0.0), 1e-4)
    );
}

#[test]
fn the_columns_of_small_matrices_are_padded() {
    let bytes = [1, 2, 3, 99, 4, 5, 6, 99, 7, 8, 9, 99];
    let output = json!({"type": "MAT3", "componentType": 5121, "count": 1});
    let mut file = file(json!([{}]), "pointer", "STEP", &[0.0], output, &bytes);
    file["animations"][0]["channels"][0]["target"] = json!({
        "path": "pointer",
        "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/extras/warp"}},
    });
    let source = Model::options().source_from_bytes(file.to_string()).unwrap();
    let mut value = [0.0; 9];
    source.clips()[0].curves()[0].sample(0.0, &mut value);
    assert_eq!(value, [1., 2., 3., 4., 5., 6., 7., 8., 9.]);
}

#[test]
fn a_negative_sparse_index_does_not_replace_the_first_key() {
    let bytes = [0, 0, 0, 127, 0xff, 0, 0, 0];
    let mut file = file(json!([{}]), "rotation", "STEP", &[0.0], accessor("VEC4", 5120, 1), &bytes);
    file["accessors"][1]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": 1, "byteOffset": 4, "componentType": 5120},
        "values": {"bufferView": 1},
    });
    let error = Model::from_bytes(file.to_string().as_bytes()).unwrap_err();
    assert!(error.to_string().contains("sparse indices"), "{error}");
}

#[test]
fn a_flood_of_empty_objects_is_refused_before_it_is_parsed() {
    let options = Model::options().max_bytes(1 << 20);
    for (list, item) in [("nodes", "{},"), ("nodes", "[],"), ("meshes", "{},")] {
        // It never closes, so parsing it would give another error.
        let text = format!(r#"{{"asset":{{"version":"2.0"}},"{list}":[{}"#, item.repeat(300_000));
        assert_eq!(options.from_bytes(text).unwrap_err().kind(), ErrorKind::TooLarge);
    }
}
