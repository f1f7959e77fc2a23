//! Version 2's chunks, read here as `docs/formats.md` tells and with nothing of foley's.

use foley::ErrorKind;
use foley::animation::{Animator, Model, Play, Scratch, Wrap};
use glam::{Quat, Vec3};

use crate::{MODEL, MODEL_2, assert_near};

/// A tag, flags and content.
pub type Chunk = ([u8; 4], u32, Vec<u8>);

pub struct Bytes<'a>(pub &'a [u8]);

impl Bytes<'_> {
    pub fn take<const N: usize>(&mut self) -> [u8; N] {
        self.0.split_off(..N).unwrap().try_into().unwrap()
    }

    pub fn u8(&mut self) -> u8 {
        self.take::<1>()[0]
    }

    pub fn u32(&mut self) -> usize {
        u32::from_le_bytes(self.take()) as usize
    }

    pub fn f32(&mut self) -> f32 {
        f32::from_le_bytes(self.take())
    }

    fn text(&mut self) -> String {
        let length = self.u32();
        String::from_utf8(self.0.split_off(..length).unwrap().into()).unwrap()
    }

    fn width_and_step(&mut self) -> (usize, f64) {
        let width = self.u8().into();
        (width, if width > 0 { f64::from_le_bytes(self.take()) } else { 0.0 })
    }

    fn series(&mut self, frames: usize, centre: f32, (width, step): (usize, f64)) -> Vec<f32> {
        let key = |_| {
            let mut bytes = [0; 8];
            bytes[8 - width..].copy_from_slice(self.0.split_off(..width).unwrap());
            centre
                + (i64::from_le_bytes(bytes) as f64 / 256_f64.powi(8 - width as i32) * step) as f32
        };
        (0..frames).map(key).collect()
    }
}

pub fn split(file: &[u8]) -> Vec<Chunk> {
    assert_eq!(
        file[8..16],
        [2_u32.to_le_bytes(), crc32fast::hash(&file[16..]).to_le_bytes()].concat()
    );
    let (mut rest, mut chunks) = (Bytes(&file[16..]), Vec::new());
    while !rest.0.is_empty() {
        let (tag, flags, length) = (rest.take(), rest.u32(), u64::from_le_bytes(rest.take()));
        chunks.push((tag, flags as u32, rest.0.split_off(..length as usize).unwrap().into()));
    }
    chunks
}

/// A file of the same format as `like`.
pub fn join(like: &[u8], chunks: &[Chunk]) -> Vec<u8> {
    let chunk = |(tag, flags, content): &Chunk| {
        [tag, &flags.to_le_bytes()[..], &(content.len() as u64).to_le_bytes(), content].concat()
    };
    let body = Vec::from_iter(chunks.iter().flat_map(chunk));
    [&like[..12], &crc32fast::hash(&body).to_le_bytes(), &body].concat()
}

/// The file as a later foley might write it: with new chunks, and new fields after the old.
pub fn grown(file: &[u8], flags: u32) -> Vec<u8> {
    let grow = |(tag, own, content): Chunk| {
        [(*b"NEW1", flags, vec![7; 13]), (tag, own, [content, vec![9; 5]].concat())]
    };
    join(file, &Vec::from_iter(split(file).into_iter().flat_map(grow)))
}

/// All that a model holds, through the public API.
fn contents(model: &Model) -> String {
    let skeleton = model.skeleton();
    let mut all = format!("{:?}", (skeleton.joints(), skeleton.skins(), model.tolerance()));
    for clip in model.clips() {
        all += &format!("{:?}", (clip.name(), clip.duration(), clip.markers(), clip.worst_error()));
        let mut animator = Animator::new(model);
        animator.play(clip.id());
        for _ in 0..30 {
            animator.advance(0.07);
            animator.evaluate(&mut Scratch::new());
            let (travel, pose) = (animator.take_root_motion(), animator.pose());
            let mut matrices = [[0.0; 16]; 11];
            pose.write_matrices(&mut matrices);
            let floats = ["glow", "grip"].map(|name| pose.float(skeleton.float(name).unwrap()));
            let weights = pose.weights(model.joint("face").unwrap());
            all += &format!("{:?}", (matrices, floats, weights, travel));
        }
    }
    all
}

#[test]
fn both_versions_and_a_fresh_bake_hold_the_same_model_to_the_bit() {
    let first = Model::from_bytes(MODEL).unwrap();
    for file in [MODEL_2, &first.to_bytes()] {
        assert!(contents(&Model::from_bytes(file).unwrap()) == contents(&first));
    }
}

#[test]
fn a_model_with_unknown_chunks_and_fields_opens_whole() {
    let [plain, later] = [MODEL_2, &grown(MODEL_2, 0)].map(|file| Model::from_bytes(file).unwrap());
    assert!(contents(&plain) == contents(&later));
}

#[test]
fn a_model_that_needs_an_unknown_chunk_is_said_to_be_newer() {
    let error = Model::from_bytes(grown(MODEL_2, 1)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("newer foley") && error.to_string().contains("NEW1"));
}

#[test]
fn a_model_with_a_chunk_cut_short_or_a_clip_missing_is_refused() {
    let chunks = split(MODEL_2);
    for (index, (tag, _, content)) in chunks.iter().enumerate() {
        let mut cut = chunks.clone();
        for length in (0..content.len()).rev().step_by(7) {
            cut[index].2.truncate(length);
            let error = Model::from_bytes(join(MODEL_2, &cut)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Malformed);
        }
        cut.remove(index);
        assert_eq!(
            Model::from_bytes(join(MODEL_2, &cut)).is_err(),
            [b"MODL", b"CLIP"].contains(&tag)
        );
    }
}

#[test]
fn the_manual_is_enough_to_read_a_clip() {
    let (chunks, model) = (split(MODEL_2), Model::from_bytes(MODEL_2).unwrap());
    let mut clip = Bytes(&chunks.iter().find(|chunk| chunk.0 == *b"CLIP").unwrap().2);
    assert_eq!((clip.text(), i64::from_le_bytes(clip.take())), ("even".into(), 882_000_000));
    let (_error, _rank, frames) = (clip.f32(), clip.u32(), clip.u32());
    let (first, per_second, times) = (clip.f32(), clip.f32(), clip.u32());
    assert!(frames > 1 && times == 0);

    let rest = Vec::from_iter(model.skeleton().joints().iter().map(|node| node.rest()));
    let mut poses = vec![rest; frames];
    for _ in 0..clip.u32() {
        let (channel, node) = (clip.u8(), clip.u32());
        if channel == 0 {
            let (centres, shared) = ([(); 3].map(|()| clip.f32()), clip.width_and_step());
            let axes = centres.map(|centre| clip.series(frames, centre, shared));
            for (frame, pose) in poses.iter_mut().enumerate() {
                let point = Vec3::from(axes.each_ref().map(|axis| axis[frame]));
                let k = 2.0 / (1.0 + point.length_squared());
                pose[node].rotation = Quat::from_vec4((point * k).extend(k - 1.0)).into();
            }
            continue;
        }
        let present = clip.u8();
        for axis in (0..3).filter(|axis| present >> axis & 1 == 1) {
            let (centre, own) = (clip.f32(), clip.width_and_step());
            for (pose, value) in poses.iter_mut().zip(clip.series(frames, centre, own)) {
                let local = &mut pose[node];
                (if channel == 1 { &mut local.translation } else { &mut local.scale })[axis] +=
                    value;
            }
        }
    }
    assert!(clip.0.is_empty());

    let mut animator = Animator::new(&model);
    for (frame, pose) in poses.iter().enumerate() {
        let time = first + frame as f32 / per_second;
        animator.play(Play::new(model.clips()[0].id()).wrap(Wrap::Once).skip(time));
        animator.pose_mut().keep_locals(true);
        animator.evaluate(&mut Scratch::new());
        let mut ours = pose.clone();
        animator.pose().write_locals(&mut ours);
        for (ours, read) in ours.iter().zip(pose) {
            assert_near(&ours.to_matrix(), &read.to_matrix());
        }
    }
}
