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
