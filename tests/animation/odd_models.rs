//! glTF files that are valid, and easy to misread.

use foley::animation::*;

use crate::support::*;
use foley_support::shared;

#[test]
fn a_pointer_to_one_morph_weight_moves_that_weight() {
    let Some(path) = shared("odd/weight_index.gltf") else { return };
    let text = std::fs::read_to_string(path).unwrap();
    let stepped = text.replace("LINEAR", "STEP");
    for (text, middle) in
        [(&text, 0.25), (&text.replace("/nodes/", "/meshes/"), 0.25), (&stepped, 0.0)]
    {
        let model = Model::from_bytes(text).unwrap();
        for (time, weight) in [(0.0, 0.0), (0.25, middle), (1.0, 1.0)] {
            let played = pose_at(&model, model.clip("a").unwrap(), time);
            let weights = played.pose().weights(joint(0));
            assert!(weights[0] == 0.0 && (weights[1] - weight).abs() < 1e-3, "{time}: {weights:?}");
        }
    }
}

#[test]
fn a_far_node_that_nothing_moves_costs_the_clips_no_accuracy() {
    let Some(path) = shared("odd/second_scene.glb") else { return };
    let (model, source) = (Model::load(&path).unwrap(), SourceModel::load(&path).unwrap());
    assert_eq!(model.tolerance(), humanoid().tolerance());
    for time in (0..40).map(|step| step as f32 * 0.025) {
        let (locals, _) = curve_pose(source.skeleton(), source.clip("walk").unwrap(), time);
        let played = matrices(pose_at(&model, model.clip("walk").unwrap(), time).pose());
        for (truth, played) in compose(source.skeleton(), &locals).iter().zip(played) {
            assert!(truth.w_axis.distance(played.w_axis) < model.tolerance());
        }
    }
}

#[test]
fn a_file_that_needs_more_than_we_know_loads_with_a_warning_that_names_the_need() {
    for (name, need) in [("odd/required.gltf", "EXT_made_up"), ("odd/minversion.gltf", "2.1")] {
        let Some(model) = shared(name).map(|path| Model::load(path).unwrap()) else { return };
        assert!(model.clips().len() == 1 && model.warnings()[0].contains(need), "{name}");
    }
    let Some(path) = shared("models/Fox.meshopt.glb") else { return };
    assert_eq!(Model::load(path).unwrap().warnings(), [""; 0]);
}
