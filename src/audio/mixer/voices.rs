//! The mixer's voices, and the order in which they go through the stages.

use super::format::{Channel, Format, LANES, Part, Window};
use super::graph::Graph;
use super::kernels::{FilterLanes, Resampler, filter_across};
use super::orders::{Slot, VoiceEdit};
use super::stages::place::PlaceStage;
use super::stages::read::ReadStage;
use super::upcoming::Upcoming;
use super::voice::{FILTERED_BYTES, PLAIN_BYTES, Voice};
use crate::audio::sound::Tape;
use crate::simd::{Level, dispatch};

/// How many voices before its turn a voice's memory is asked for.
const FETCH_AHEAD: usize = 3;

/// What all voices share.
pub(crate) struct Workbench {
    pub declick_frames: u32,
    pub stream_stalls: u64,
    pub placing: PlaceStage,
    reading: ReadStage,
    rows: Box<[Channel; LANES]>,
    lanes: FilterLanes,
    /// The voices that are in the lanes: each one's turn among the filtered, and its frames.
    batch: Vec<(usize, Part)>,
}

impl Workbench {
    pub fn new(level: Level, resampler: Resampler, format: Format) -> Self {
        Self {
            declick_frames: format.declick_frames(),
            stream_stalls: 0,
            placing: PlaceStage::new(level, format.rate_hz()),
            reading: ReadStage::new(level, resampler),
            rows: Box::new([Channel::SILENT; LANES]),
            lanes: FilterLanes::default(),
            batch: Vec::with_capacity(LANES),
        }
    }
}

/// Room for voices. It is made on the game thread.
pub(crate) struct VoiceSlots {
    slots: Box<[Option<Voice>]>,
    is_filtered: Box<[bool]>,
    /// In the order in which they started, so that sums do not depend on which slots were free.
    playing: Vec<(Slot, Upcoming)>,
    /// The places in `playing` of the plain voices, and of the filtered. All of the first are
    /// summed before any of the second, so it does not matter which voices share a vector.
    turns: [Vec<u32>; 2],
    turns_are_stale: bool,
    /// Whether there may be voices to retire.
    any_gone: bool,
}

impl VoiceSlots {
    pub fn new(count: usize) -> Self {
        Self {
            slots: (0..count).map(|_| None).collect(),
            is_filtered: vec![false; count].into(),
            playing: Vec::with_capacity(count),
            turns: [(); 2].map(|()| Vec::with_capacity(count)),
            turns_are_stale: true,
            any_gone: false,
        }
    }

    /// Moves the voices into more room, and gives back the old.
    pub fn grow(&mut self, mut larger: Box<Self>) -> Box<Self> {
        for &(slot, upcoming) in &self.playing {
            larger.slots[slot as usize] = self.slots[slot as usize].take();
            larger.is_filtered[slot as usize] = self.is_filtered[slot as usize];
            larger.playing.push((slot, upcoming));
        }
        std::mem::swap(self, &mut larger);
        larger
    }

    /// The game thread only names a slot that has been reported free.
    pub fn insert(&mut self, slot: Slot, voice: Voice) {
        debug_assert!(self.slots[slot as usize].is_none());
        (self.slots[slot as usize], self.is_filtered[slot as usize]) = (Some(voice), false);
        self.playing.push((slot, Upcoming::default()));
        self.turns_are_stale = true;
    }

    /// A voice that has not ended by `now`.
    #[inline]
    pub fn get_mut(&mut self, slot: Slot, now: i64) -> Option<&mut Voice> {
        self.slots[slot as usize].as_mut().filter(|voice| voice.end > now)
    }

    /// A voice that has not ended by `now`, and is about to be given an edit.
    #[inline]
    pub fn for_edit(&mut self, slot: Slot, edit: &VoiceEdit, now: i64) -> Option<&mut Voice> {
        if let VoiceEdit::Tone { .. } = edit {
            self.turns_are_stale |= !std::mem::replace(&mut self.is_filtered[slot as usize], true);
        }
        self.get_mut(slot, now)
    }

    pub fn render(&mut self, window: &Window, bench: &mut Workbench, graph: &mut Graph) {
        if std::mem::take(&mut self.turns_are_stale) {
            self.turns.iter_mut().for_each(Vec::clear);
            for (&(slot, _), place) in self.playing.iter().zip(0..) {
                self.turns[usize::from(self.is_filtered[slot as usize])].push(place);
            }
        }
        self.render_plain(window, bench, graph);
        self.render_filtered(window, bench, graph);
    }

    fn render_plain(&mut self, window: &Window, bench: &mut Workbench, graph: &mut Graph) {
        let turns = &self.turns[0];
        for (turn, &place) in turns.iter().enumerate() {
            if let Some(&later) = turns.get(turn + FETCH_AHEAD) {
                let (later, samples) = self.playing[later as usize];
                Upcoming::within(&self.slots[later as usize], PLAIN_BYTES).fetch();
                bench.placing.wanted = samples;
            }
            let (slot, upcoming) = &mut self.playing[place as usize];
            let Some(voice) = &mut self.slots[*slot as usize] else { continue };
            self.any_gone |= voice.gone() <= window.end();
            if let Some(part) = voice.wake(window, &mut bench.placing, graph) {
                bench.stream_stalls += voice.watch_stream(part.start, bench.declick_frames);
                let Workbench { reading, placing, rows, .. } = bench;
                voice.play(*slot, (part, window), (reading, placing), &mut rows[..], graph);
                *upcoming = std::mem::take(&mut reading.upcoming);
            }
            std::mem::take(&mut bench.placing.wanted).fetch();
        }
    }

    fn render_filtered(&mut self, window: &Window, bench: &mut Workbench, graph: &mut Graph) {
        let mut used = 0;
        for turn in 0..self.turns[1].len() {
            if let Some(&later) = self.turns[1].get(turn + FETCH_AHEAD) {
                let later = self.playing[later as usize].0;
                Upcoming::within(&self.slots[later as usize], FILTERED_BYTES).fetch();
            }
            let place = self.turns[1][turn] as usize;
            let slot = self.playing[place].0 as usize;
            let Some(voice) = &self.slots[slot] else { continue };
            self.any_gone |= voice.gone() <= window.end();
            let Some(part) = voice.wake(window, &mut bench.placing, graph) else { continue };
            if used + voice.rows() > LANES {
                self.finish_batch(std::mem::take(&mut used), window, bench, graph);
            }
            let Some(voice) = &mut self.slots[slot] else { continue };
            bench.stream_stalls += voice.watch_stream(part.start, bench.declick_frames);
            let rows = &mut bench.rows[used..used + voice.rows()];
            voice.read(part, &mut bench.reading, rows);
            for (row, samples) in rows.iter_mut().enumerate() {
                if part.offset > 0 {
                    samples[..part.offset].fill(0.0);
                }
                voice.filters.load(row, voice.timing.begin, window, &mut bench.lanes, used + row);
            }
            self.playing[place].1 = std::mem::take(&mut bench.reading.upcoming);
            bench.batch.push((turn, part));
            used += voice.rows();
        }
        self.finish_batch(used, window, bench, graph);
    }

    /// Filters the rows that have been read, and places their voices.
    fn finish_batch(
        &mut self,
        used: usize,
        window: &Window,
        bench: &mut Workbench,
        graph: &mut Graph,
    ) {
        let Workbench { placing, rows, lanes, batch, .. } = bench;
        if batch.is_empty() {
            return;
        }
        (used..LANES).for_each(|lane| lanes.idle(lane));
        dispatch!(placing.level, simd => filter_across(simd, lanes, rows, window.len));
        let (mut first, ahead) = (0, batch.len());
        for (turn, part) in batch.drain(..) {
            // The voice that will have its place in the next batch.
            if let Some(&later) = self.turns[1].get(turn + ahead) {
                placing.wanted = self.playing[later as usize].1;
            }
            let slot = self.playing[self.turns[1][turn] as usize].0;
            let Some(voice) = &mut self.slots[slot as usize] else { continue };
            (0..voice.rows()).for_each(|row| voice.filters.store(row, lanes, first + row));
            voice.place(slot, part, window, placing, &mut rows[first..], graph);
            std::mem::take(&mut placing.wanted).fetch();
            first += voice.rows();
            if window.ends_block() && voice.filters.settle(window.end()) {
                (self.is_filtered[slot as usize], self.turns_are_stale) = (false, true);
            }
        }
    }

    /// Hands back the voices that have ended by `now`, as many as there is room for.
    pub fn retire(&mut self, now: i64, mut room: usize, mut hand_back: impl FnMut(Slot, Tape)) {
        // Those that find no room are met again by the next render.
        if !std::mem::take(&mut self.any_gone) {
            return;
        }
        self.turns_are_stale = true;
        self.playing.retain(|&(slot, _)| {
            let ended = self.slots[slot as usize].take_if(|voice| voice.gone() <= now && room > 0);
            room -= usize::from(ended.is_some());
            ended.map(|voice| hand_back(slot, voice.into_tape())).is_none()
        });
    }
}
