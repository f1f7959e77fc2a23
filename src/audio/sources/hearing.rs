//! What rooms and geometry leave of each source. It is empty in a game that has none.

use glam::Vec3;

use super::listeners::MAX_LISTENERS;
use crate::audio::rooms::heard::Heard;
use crate::id::RawId;

pub(super) const NEVER: i64 = i64::MIN / 2;
const NO_TRACK: u32 = u32::MAX;

/// All that is known of how a source with a voice is heard, for each listener that there is.
#[derive(Clone, Debug)]
pub(super) struct Track {
    pub source: RawId,
    pub now: [Heard; MAX_LISTENERS],
    pub aim: [Heard; MAX_LISTENERS],
    pub is_moving: bool,
    /// The game has yet to answer its rays, so it is taken to be hidden.
    pub is_guess: bool,
    pub room: u32,
    /// Where it was when it was traced.
    pub position: Vec3,
}

#[derive(Clone, Copy, Debug)]
struct Note {
    traced_at: i64,
    /// Its pass before that.
    earlier: f32,
    track: u32,
}

const UNKNOWN: Note = Note { traced_at: NEVER, earlier: 1.0, track: NO_TRACK };

#[derive(Debug, Default)]
pub(super) struct Hearing {
    /// For each source, the share of its audibility that is left: at most 1, and 1 if not known.
    pub passes: Vec<f32>,
    notes: Vec<Note>,
    pub tracks: Vec<Track>,
}

impl Hearing {
    pub fn fit(&mut self, sources: usize) {
        self.passes.resize(sources, 1.0);
        self.notes.resize(sources, UNKNOWN);
    }

    #[inline]
    pub fn track(&self, index: usize) -> Option<&Track> {
        self.tracks.get(self.notes.get(index)?.track as usize)
    }

    pub fn track_mut(&mut self, index: usize) -> Option<&mut Track> {
        self.tracks.get_mut(self.notes.get(index)?.track as usize)
    }

    #[inline]
    pub fn traced_at(&self, index: usize) -> i64 {
        self.notes.get(index).map_or(NEVER, |note| note.traced_at)
    }

    pub fn note(&mut self, index: usize, pass: f32, frame: i64) {
        let earlier = std::mem::replace(&mut self.passes[index], pass);
        self.notes[index] = Note { traced_at: frame, earlier, ..self.notes[index] };
    }

    /// The least that a source's pass has been in its last two tracings.
    pub fn least_pass(&self, index: usize) -> f32 {
        self.passes[index].min(self.notes[index].earlier)
    }

    pub fn add_track(&mut self, track: Track) {
        self.notes[track.source.index as usize].track = self.tracks.len() as u32;
        self.tracks.push(track);
    }

    pub fn drop_track(&mut self, index: usize) {
        let Some(Note { track, .. }) =
            self.notes.get_mut(index).filter(|note| note.track != NO_TRACK)
        else {
            return;
        };
        let place = std::mem::replace(track, NO_TRACK);
        self.tracks.swap_remove(place as usize);
        if let Some(moved) = self.tracks.get(place as usize) {
            self.notes[moved.source.index as usize].track = place;
        }
    }

    /// For a source that has ended or jumped.
    #[inline]
    pub fn forget(&mut self, index: usize) {
        if index < self.notes.len() {
            self.drop_track(index);
            (self.passes[index], self.notes[index]) = (1.0, UNKNOWN);
        }
    }

    pub fn forget_all(&mut self) {
        self.passes.fill(1.0);
        self.notes.fill(UNKNOWN);
        self.tracks.clear();
    }
}
