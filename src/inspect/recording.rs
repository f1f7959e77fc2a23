//! The last minute, and the way back to any moment of it.

use std::collections::{BTreeMap, VecDeque};
use std::io::Cursor;
use std::sync::Arc;

use super::wire::{Catalog, Frame, Id, Row, Scene};

pub(super) const SECONDS: f64 = 60.0;
/// Less than a minute is kept if it would take more frames, or more rows, entries and buses.
const MOST_FRAMES: usize = 30_000;
const MOST_ITEMS: usize = 500_000;
/// Sources past so many are left out.
pub(super) const MOST_SOURCES: usize = 100_000;

pub(super) type Rows = BTreeMap<Id, Row>;

#[derive(Clone, Debug, Default)]
pub(super) struct Recording {
    /// The sources as they stood before the first frame.
    pub base: Rows,
    pub frames: VecDeque<Arc<Frame>>,
    pub catalog: Arc<Catalog>,
    pub sound: MasterSound,
    /// The sources as they stand after the last.
    pub latest: Rows,
    items: usize,
}

/// The master's first two channels.
#[derive(Clone, Debug, Default)]
pub(super) struct MasterSound {
    pub rate_hz: u32,
    /// The mixer's frame that follows the last one here.
    pub end: i64,
    pub frames: VecDeque<[i16; 2]>,
}

fn apply(rows: &mut Rows, frame: &Frame) {
    if frame.resets {
        rows.clear();
    }
    for row in &frame.rows {
        if rows.len() < MOST_SOURCES || rows.contains_key(&row.id) {
            rows.insert(row.id, row.clone());
        }
    }
    for entry in frame.pulse.log.iter().filter(|entry| &*entry.kind == "end") {
        entry.source.and_then(|source| rows.remove(&source));
    }
}

fn items(frame: &Frame) -> usize {
    let of_scene = |scene: &Arc<Scene>| {
        let effects = scene.buses.iter().map(|bus| 2 + 8 * bus.effects.len());
        let joints = scene.characters.iter().map(|it| it.joints.len() / 8 + it.parameters.len());
        effects.chain(joints).sum::<usize>() + scene.parameters.len()
    };
    frame.rows.len() + frame.pulse.log.len() + frame.scene.as_ref().map_or(0, of_scene)
}

impl Recording {
    pub fn push(&mut self, frame: Arc<Frame>) {
        apply(&mut self.latest, &frame);
        self.items += items(&frame);
        let oldest = frame.pulse.time - SECONDS;
        self.frames.push_back(frame);
        while self.frames.len() > 1
            && (self.items > MOST_ITEMS
                || self.frames.len() > MOST_FRAMES
                || self.frames[0].pulse.time < oldest)
            && let Some(old) = self.frames.pop_front()
        {
            apply(&mut self.base, &old);
            self.items -= items(&old);
        }
    }

    /// How many frames there are up to one of a number, or as near to it as there is.
    pub fn count_to(&self, number: u64) -> usize {
        self.frames
            .partition_point(|frame| frame.pulse.number <= number)
            .max(1)
            .min(self.frames.len())
    }

    /// The sources after so many frames.
    pub fn rows_after(&self, count: usize) -> Rows {
        if count == self.frames.len() {
            return self.latest.clone();
        }
        let mut rows = self.base.clone();
        self.frames.range(..count).for_each(|frame| apply(&mut rows, frame));
        rows
    }

    pub fn scene_after(&self, count: usize) -> Option<Arc<Scene>> {
        let (before, after) = (self.frames.range(..count).rev(), self.frames.range(count..));
        before.chain(after).find_map(|frame| frame.scene.clone())
    }
}

impl MasterSound {
    /// Lets go of what is older than the recording.
    pub fn trim(&mut self) {
        let most = (SECONDS * f64::from(self.rate_hz)) as usize;
        self.frames.drain(..self.frames.len().saturating_sub(most));
    }

    /// When its first frame was mixed, in seconds.
    pub fn start(&self) -> f64 {
        (self.end as f64 - self.frames.len() as f64) / f64::from(self.rate_hz.max(1))
    }

    pub fn to_wav(&self) -> hound::Result<Vec<u8>> {
        let (sample_rate, sample_format) = (self.rate_hz.max(1), hound::SampleFormat::Int);
        let spec = hound::WavSpec { channels: 2, sample_rate, bits_per_sample: 16, sample_format };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec)?;
        self.frames.iter().flatten().try_for_each(|&sample| writer.write_sample(sample))?;
        writer.finalize()?;
        Ok(bytes.into_inner())
    }
}
