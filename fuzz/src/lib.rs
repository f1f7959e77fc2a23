//! What the fuzz targets share. `scripts/test-fuzz` builds and runs them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foley::animation::{
    Animator, CharacterSnapshot, Controller, Deformed, Face, JointId, Model, ModelOptions, Play,
    Pose, Retarget, Scratch, Skinning, Springs,
};

pub const HUMANOID_CONTROLLER: &[u8] = include_bytes!("../../assets/humanoid.toml");

pub static HUMANOID: LazyLock<Model> =
    LazyLock::new(|| Model::from_bytes(include_bytes!("../../assets/humanoid.glb")).unwrap());

/// Limits are low, so that runs are quick and whatever escapes a limit stands out.
pub fn loader() -> ModelOptions {
    Model::options().max_bytes(16 << 20).max_values(1 << 20)
}

/// Gives a stored file its right checksum, so that a mutation gets past it.
pub fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let Some((header, body)) = bytes.split_at_mut_checked(16) {
        header[12..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    bytes
}

/// Steps a character through short and long frames, and reads all that it gives.
pub fn exercise(animator: &mut Animator) {
    let mut scratch = Scratch::new();
    for dt in [0.0, 1.0 / 60.0, 0.4, 7.0] {
        animator.advance(dt);
        animator.evaluate(&mut scratch);
        animator.evaluate_ahead(0.01, &mut scratch);
        animator.predict(0.2, &mut scratch, &mut Vec::new());
        animator.drain_events(&mut Vec::new());
        animator.playing(&mut Vec::new());
        animator.take_root_motion();
    }
    let (pose, skeleton) = (animator.pose(), animator.model().skeleton());
    pose.write_matrices(&mut vec![[0.0; 16]; skeleton.joints().len()]);
    for (index, skin) in skeleton.skins().iter().enumerate() {
        pose.write_skin(index, &mut vec![[0.0; 16]; skin.joints().len()]);
    }
    for joint in (0..skeleton.joints().len()).map(JointId::from_index) {
        pose.weights(joint);
    }
}

/// Fades through a model's first clips.
pub fn play_clips(model: &Model) {
    let mut animator = Animator::new(model);
    for clip in model.clips().iter().take(4) {
        animator.play(Play::new(clip.id()).fade(0.5));
        exercise(&mut animator);
    }
}

/// Skins a model's meshes, and moves what it has of an avatar.
pub fn dress(model: &Model) {
    let (mut pose, mut face) = (Pose::new(model.skeleton()), Face::new(model));
    face.look_at(Some([1.0, 2.0, 3.0]));
    face.apply(&mut pose);
    model.apply_constraints(&mut pose);
    Springs::new(model).update(&mut pose, 0.03);
    for mesh in model.meshes().iter().take(8) {
        mesh.deform_morphed(&pose, &[0.5; 4], &mut Deformed::default());
        mesh.deform(&pose, &mut Deformed::new(Skinning::DualQuaternion));
        mesh.bounds(&pose);
    }
}

/// Reads a file of any kind with its meshes, and does all that a game might with it.
pub fn read_whole(bytes: &[u8]) {
    // The file stands in for its own separate buffers.
    let buffer = bytes.to_vec();
    let loader = loader().meshes(true).buffers(move |_| Ok(buffer.clone()));
    let Ok(mut model) = loader.from_bytes(bytes) else { return };
    play_clips(&model);
    dress(&model);
    Model::options().meshes(true).from_bytes(model.to_bytes()).expect("what was baked loads");
    if let Some(clip) = model.clips().first().map(|clip| clip.id()) {
        let _ = model.retarget("again", clip, &Retarget::new(&model));
        let _ =
            model.cut_clip("part", clip, 0.0..0.1).and_then(|part| model.close_loop(part, 0.05));
    }
}

/// Sets each parameter that a word of `text` names, and calls `visit` with the character after each.
pub fn drive(controller: &Controller, text: &[u8], mut visit: impl FnMut(&mut Animator)) {
    let (mut animator, text) = (Animator::new(controller), String::from_utf8_lossy(text));
    visit(&mut animator);
    let words: BTreeSet<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    for name in words.into_iter().take(200) {
        let set = (controller.param(name).map(|param| animator.set_param(param, 1.7_f32)))
            .or_else(|_| controller.param(name).map(|param| animator.set_param(param, 2_i32)))
            .or_else(|_| controller.param(name).map(|param| animator.set_param(param, true)))
            .or_else(|_| controller.trigger(name).map(|trigger| animator.trigger(trigger)));
        if set.is_ok() {
            animator.advance(0.05);
            visit(&mut animator);
        }
    }
}

/// A character's state, as a save game holds it.
pub fn saved(animator: &Animator) -> Vec<u8> {
    let mut snapshot = CharacterSnapshot::default();
    animator.save(&mut snapshot);
    snapshot.to_bytes()
}
