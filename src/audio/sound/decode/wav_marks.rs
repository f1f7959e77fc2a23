//! A WAV file's loops, cue points and regions.

use std::collections::HashMap;

use super::bytes::{little, text};
use super::marks::{ALTERNATING, BACKWARD, Loop, Marker, Marks};

#[derive(Default)]
pub(super) struct WavMarks {
    loops: Vec<Loop>,
    /// Each cue point's id and frame. Its name and its length are in other chunks, by that id.
    points: Vec<(u64, u64)>,
    names: HashMap<u64, String>,
    lengths: HashMap<u64, u64>,
}

impl WavMarks {
    pub fn add(&mut self, name: &[u8], body: &[u8]) {
        // Both tables are a count, and later so many entries of 24 bytes.
        let entries = |count_at, first: usize| {
            let entries = body.get(first..).unwrap_or_default().chunks_exact(24);
            let fields = |entry| [0, 4, 8, 12, 16, 20].map(|at| little(entry, at, 4).unwrap_or(0));
            entries.take(little(body, count_at, 4).unwrap_or(0) as usize).map(fields)
        };
        match name {
            b"smpl" => self.loops = entries(28, 36).map(sampler_loop).collect(),
            b"cue " => self.points = entries(0, 4).map(|[id, .., frame]| (id, frame)).collect(),
            b"LIST" if body.starts_with(b"adtl") => self.add_labels(&body[4..]),
            _ => {}
        }
    }

    fn add_labels(&mut self, mut list: &[u8]) {
        (self.names, self.lengths) = Default::default();
        while let Some(size) = little(list, 4, 4) {
            let (body, rest) = list[8..].split_at(size.min(list.len() as u64 - 8) as usize);
            match (&list[..4], little(body, 0, 4), little(body, 4, 4)) {
                (b"labl", Some(id), _) => _ = self.names.insert(id, text(&body[4..])),
                (b"ltxt", Some(id), Some(length)) => _ = self.lengths.insert(id, length),
                _ => {}
            }
            list = rest.strip_prefix(&[0]).unwrap_or(rest);
        }
    }

    pub fn finish(mut self, marks: &mut Marks) {
        marks.loops.append(&mut self.loops);
        marks.markers.extend(self.points.iter().map(|(id, frame)| Marker {
            name: self.names.remove(id).unwrap_or_default(),
            frame: *frame as i64,
            length: self.lengths.remove(id).unwrap_or(0) as i64,
        }));
    }
}

/// The end is the last frame that is played.
fn sampler_loop([_id, kind, first, last, _fraction, count]: [u64; 6]) -> Loop {
    let manner = match (kind, count) {
        (0, 0) => None,
        (0, _) => Some(format!("{count} times")),
        (1, _) => Some(ALTERNATING.into()),
        (2, _) => Some(BACKWARD.into()),
        _ => Some(format!("as a sampler's own type {kind}")),
    };
    Loop { frames: first as i64..last as i64 + 1, manner }
}
