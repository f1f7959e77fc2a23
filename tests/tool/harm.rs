//! What the tool must never do to the user's files.

use std::fs;

use crate::{CLICK, run, text};

#[test]
fn an_input_is_never_the_output_by_any_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("parts")).unwrap();
    fs::copy(CLICK, path("b.wav")).unwrap();
    // Baking reads neither of its files.
    let model = r#"{"asset": {"version": "2.0"}, "nodes": [{}], "images": [{"uri": "skin.png"}],
        "buffers": [{"uri": "parts/the%20mesh.bin", "byteLength": 4}]}"#;
    let sizes = [2, 20 + model.len() as u32, model.len() as u32].map(u32::to_le_bytes);
    fs::write(path("m.gltf"), model).unwrap();
    fs::write(path("m.glb"), [b"glTF", sizes.as_flattened(), b"JSON", model.as_bytes()].concat())
        .unwrap();
    fs::write(path("parts/the mesh.bin"), "mesh").unwrap();
    fs::write(path("skin.png"), "skin").unwrap();
    for [command, input, out] in [
        ["play", "b.wav", "b.wav"],
        ["play", "b.wav", "parts/../b.wav"],
        ["bake", "m.gltf", "parts/the mesh.bin"],
        ["bake", "m.gltf", "skin.png"],
        ["bake", "m.glb", "skin.png"],
    ] {
        let before = fs::read(path(out)).unwrap();
        let (status, _, errors) = run(&[command, text(&path(input)), "--out", text(&path(out))]);
        assert!(status == 2 && errors.contains("is an input"), "{input} {out}: {errors}");
        assert!(fs::read(path(out)).unwrap() == before);
    }
}

#[test]
#[cfg(unix)]
fn an_interrupted_render_leaves_nothing_behind() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    for signal in [2, 15] {
        let folder = tempfile::tempdir().unwrap();
        let files = || fs::read_dir(folder.path()).unwrap().count();
        let mut tool = Command::new(env!("CARGO_BIN_EXE_foley"));
        tool.args(["play", CLICK, "--loops", "1000000", "--out"])
            .arg(folder.path().join("long.wav"));
        let mut tool = tool.spawn().unwrap();
        while files() == 0 && tool.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", tool.id())).status().unwrap();
        assert_eq!((tool.wait().unwrap().signal(), files()), (Some(signal), 0));
    }
}

#[test]
fn a_render_keeps_the_files_speakers_unless_it_is_given_others() {
    let Some(file) = crate::shared("odd/mask_4.0.wav") else { return };
    let original = foley::audio::Sound::load(&file).unwrap().to_samples(0..u64::MAX).unwrap();
    assert!(crate::play(text(&file), &[]).1 == original);
    let (_, wide) = crate::play(text(&file), &["--channels", "6"]);
    assert!(
        wide.chunks(6)
            .zip(original.chunks(4))
            .all(|(wide, own)| wide[..3] == own[..3] && wide[3] == 0.0)
    );
}
