//! Makes the seeds of our own formats: `seeds CORPUS` bakes the models in `CORPUS/gltf` and
//! `CORPUS/vrm` into `CORPUS/baked`, and saves characters into `CORPUS/saved`.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use foley::animation::{Controller, JointId, Marker, Model, Play, RootMotion};
use foley_fuzz::{HUMANOID, HUMANOID_CONTROLLER, drive, saved};
// The library is instrumented here too, and calls into this.
use libfuzzer_sys as _;

fn main() -> Result<(), Box<dyn Error>> {
    let corpus = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seeds CORPUS")?);
    for entry in fs::read_dir(corpus.join("gltf"))?.chain(fs::read_dir(corpus.join("vrm"))?) {
        let path = entry?.path();
        let Some(Ok(mut model)) =
            path.extension().map(|_| Model::options().meshes(true).load(&path))
        else {
            continue;
        };
        if let Some(clip) = model.clips().first().map(|clip| clip.id()) {
            let root = JointId::from_index(0);
            model.add_marker(clip, Marker::new("step", 0.0).with_joint(root).synced())?;
            // Not every model's first node can be a root.
            let _ = model.extract_root_motion(clip, RootMotion::of(root));
        }
        fs::write(corpus.join("baked").join(path.file_name().unwrap()), model.to_bytes())?;
    }

    let controller = Controller::from_bytes(HUMANOID_CONTROLLER, &HUMANOID)?;
    let mut states = Vec::new();
    drive(&controller, HUMANOID_CONTROLLER, |animator| {
        states.push(saved(animator));
        let mut switched = animator.clone();
        switched.play(Play::new(HUMANOID.clips()[0].id()).inertial(0.5));
        states.push(saved(&switched));
    });
    for (index, state) in states.iter().enumerate() {
        fs::write(corpus.join("saved").join(index.to_string()), state)?;
    }
    Ok(())
}
