//! One real voice: when it sounds, how it fades, and its part of each stage.

use std::mem::offset_of;
use std::ops::Range;

use super::binaural::{Aim, Binaural};
use super::format::{BLOCK, Channel, Part, Window};
use super::graph::Graph;
use super::kernels::{Resampler, apply_ramp, padded};
use super::orders::{Fader, Slot, Start, Timing, VoiceEdit};
use super::playhead::Playhead;
use super::ramp::Ramp;
use super::stages::filter::Filters;
use super::stages::place::{Outlets, PlaceStage, Sounding};
use super::stages::read::{ReadStage, Reader};
use crate::Easing;
use crate::audio::sound::{MAX_READ, Tape};
use crate::simd::{Level, dispatch};

/// A stretch in which none of a voice's fades moves.
struct Calm {
    frames: Range<i64>,
    /// Their product.
    scale: f32,
}

/// Has more spare values than any other field, so an `Option<Voice>` is told by a line of the
/// cache that is fetched anyway.
#[repr(u64)]
enum Present {
    Yes,
}

/// What a calm block reads lies side by side.
#[repr(C, align(64))]
pub(crate) struct Voice {
    pub filters: Filters,
    pub timing: Timing,
    _present: Present,
    calm: Calm,
    /// The frame from which the voice is silent for good.
    pub end: i64,
    /// For how long its binaural filters ring past its end. 0 if it has never had any.
    ring_frames: u16,
    streamed: bool,
    stalled: bool,
    /// Its rows are ambisonic.
    is_field: bool,
    reader: Reader,
    outlets: Outlets,
    /// A bit for each row whose ears have been aimed.
    aimed_rows: u8,
    length: i64,
    /// Where its sound starts. The resampler may ring before that.
    first_frame: i64,
    volume: Ramp,
    rise: Ramp,
    stop: Ramp,
    /// These two only keep it from clicking.
    fade_in: Ramp,
    cut: Ramp,
}

/// What a calm block reads of a [`Voice`], without filters and with them.
pub(crate) const PLAIN_BYTES: Range<usize> = offset_of!(Voice, timing)..FILTERED_BYTES.end;
pub(crate) const FILTERED_BYTES: Range<usize> = 0..offset_of!(Voice, outlets) + Outlets::HOT_BYTES;

impl Voice {
    pub fn new(start: Start, now: i64, declick_frames: u32) -> Self {
        let Start { tape, bus, downmix, streamed, length, mut timing, .. } = start;
        let (mut volume, mut rise) = (start.volume, start.rise);
        let late = (now - timing.begin).max(0);
        if start.waits {
            timing.delay(late);
            volume.start += late;
            rise.start += late;
        }
        timing.begin = timing.begin.max(now);
        let skipped_in = late > 0 && !start.waits && timing.playhead.frame_at(now) > 0;
        let fade_in = match start.midway || skipped_in {
            true => Ramp::new(0.0, 1.0, timing.begin, declick_frames, Easing::Linear),
            false => Ramp::steady(1.0),
        };
        let mut voice = Self {
            is_field: tape.content().layout.ambisonics.is_some(),
            aimed_rows: 0,
            reader: Reader::new(tape, start.channels, downmix),
            filters: Filters::OFF,
            _present: Present::Yes,
            outlets: Outlets::new(bus),
            timing,
            streamed,
            stalled: false,
            ring_frames: 0,
            length,
            first_frame: timing.playhead.anchor.max(now),
            end: 0,
            calm: Calm { frames: 0..0, scale: 0.0 },
            volume,
            rise,
            stop: Ramp::steady(1.0),
            fade_in,
            cut: Ramp::steady(1.0),
        };
        voice.find_end();
        voice
    }

    /// Applies an edit at `now`. Returns the serial to report the timing under, if it is wanted.
    #[inline]
    pub fn edit(&mut self, edit: VoiceEdit, now: i64, declick_frames: u32) -> Option<u32> {
        // Until a voice has been heard there is nothing to glide from.
        let begun = now > self.first_frame;
        let glide = |frames: u32| if begun { frames } else { 0 };
        if let VoiceEdit::Volume { .. }
        | VoiceEdit::Fade(..)
        | VoiceEdit::Retime { .. }
        | VoiceEdit::Cut(_) = edit
        {
            self.calm.frames = 0..0;
        }
        match edit {
            VoiceEdit::Gains { channel, gains, frames } => {
                self.outlets.gains[usize::from(channel)].retarget(now, gains, glide(frames));
            }
            VoiceEdit::Tone { tone, frames } => self.filters.retarget(now, tone, glide(frames)),
            VoiceEdit::Send { place, bus, gain, frames } => {
                self.outlets.set_send(place.into(), bus.into(), gain, now, glide(frames));
            }
            VoiceEdit::Feeds { feeds, frames } => self.outlets.set_feeds(feeds, now, glide(frames)),
            VoiceEdit::Volume { to, frames } => {
                self.volume.retarget(now, to, glide(frames), Easing::Linear);
            }
            VoiceEdit::Fade(fader, ramp) => {
                let current = match fader {
                    Fader::Volume => &mut self.volume,
                    Fader::Rise => &mut self.rise,
                    Fader::Stop => &mut self.stop,
                };
                match begun {
                    true => current.merge(now, ramp, declick_frames),
                    false => *current = ramp,
                }
                self.find_end();
            }
            VoiceEdit::Step { from, to, frames, serial } => {
                let anchor = now.max(self.timing.playhead.anchor);
                let position = self.timing.playhead.motion(anchor).position;
                self.timing.playhead = Playhead::gliding(anchor, position, from, to, frames);
                self.find_end();
                return Some(serial);
            }
            VoiceEdit::Retime { mut timing, serial } => {
                if now <= self.timing.begin {
                    let late = (now - timing.begin).max(0);
                    timing.delay(late);
                    self.rise.start += late;
                    self.fade_in.start += timing.begin - self.timing.begin;
                    (self.timing, self.first_frame) = (timing, timing.playhead.anchor);
                    if self.cut.to == 0.0 && self.cut.start >= now {
                        self.cut = self.cut_from(self.cut.start, declick_frames);
                    }
                    self.find_end();
                }
                return Some(serial);
            }
            VoiceEdit::Cut(frame) if self.cut.to == 1.0 || self.cut.start >= now => {
                let cut = frame.map(|frame| self.cut_from(frame.max(now), declick_frames));
                self.cut = cut.unwrap_or(Ramp::steady(1.0));
                self.find_end();
            }
            VoiceEdit::Cut(_) => {}
        }
        None
    }

    /// A voice that is cut before it begins is never heard, and any other fades out.
    fn cut_from(&self, frame: i64, declick_frames: u32) -> Ramp {
        let frames = if frame > self.first_frame { declick_frames } else { 0 };
        Ramp::new(1.0, 0.0, frame, frames, Easing::Linear)
    }

    pub fn aim(&mut self, slot: Slot, aim: Aim, now: i64, frames: u32, binaural: &mut Binaural) {
        let fresh = self.aimed_rows >> aim.row & 1 == 0;
        (self.ring_frames, self.aimed_rows) =
            (binaural.ring_frames(), self.aimed_rows | 1 << aim.row);
        let frames = if now > self.timing.begin { frames } else { 0 };
        binaural.aim(slot, fresh, aim, now, frames);
        if aim.row == 0 {
            self.outlets.set_ears(aim.gains.map(|gain| gain + aim.field.all_round), now, frames);
        }
    }

    /// The frame from which nothing of the voice is left to hear.
    #[inline]
    pub fn gone(&self) -> i64 {
        self.end + i64::from(self.ring_frames)
    }

    pub fn into_tape(self) -> Tape {
        self.reader.tape
    }

    /// How many rows of samples it makes.
    #[inline]
    pub fn rows(&self) -> usize {
        self.reader.rows()
    }

    fn find_end(&mut self) {
        let playhead = &self.timing.playhead;
        // The resampler rings on a little past the sound's last frame.
        let rung_out = playhead.reaches(self.length + Resampler::reach(playhead.target()));
        let faded = [&self.stop, &self.cut].into_iter().filter(|ramp| ramp.to == 0.0);
        self.end = faded.map(Ramp::end).fold(rung_out, i64::min);
    }

    #[inline]
    fn is_calm(&self, window: &Window) -> bool {
        self.calm.frames.start <= window.block.start
            && window.block.end <= self.calm.frames.end.min(self.end)
    }

    #[inline]
    fn is_binaural(&self) -> bool {
        self.ring_frames > 0
    }

    /// Wakes its buses if it sounds in the block, and gives its frames if it does in the window.
    #[inline(always)]
    pub fn wake(&self, window: &Window, stage: &mut PlaceStage, graph: &mut Graph) -> Option<Part> {
        let sounds =
            self.timing.begin < window.block.end.min(self.end) && self.gone() > window.start;
        (sounds && self.outlets.wake(window, stage, graph))
            .then(|| window.from(self.timing.begin))?
    }

    /// Fades out before a stream runs dry, and in again once it has caught up. Counts a stall.
    #[inline(always)]
    pub fn watch_stream(&mut self, now: i64, declick_frames: u32) -> u64 {
        if !self.streamed || now >= self.end {
            return 0;
        }
        let playhead = &self.timing.playhead;
        let from = playhead.frame_at(now);
        let margin = (BLOCK as i64 + i64::from(declick_frames)) * if self.stalled { 3 } else { 1 };
        let needed = playhead.frame_at(now + margin) + Resampler::reach(playhead.target());
        let stalled =
            self.reader.tape.buffered(from) < (needed.min(self.length) - from).min(MAX_READ as i64);
        if std::mem::replace(&mut self.stalled, stalled) == stalled {
            return 0;
        }
        self.fade_in.retarget(now, f32::from(!stalled), declick_frames, Easing::Linear);
        self.calm.frames = 0..0;
        stalled.into()
    }

    /// Takes a voice with no filters through the other stages.
    #[inline(always)]
    pub fn play(
        &mut self,
        slot: Slot,
        (part, window): (Part, &Window),
        (reading, placing): (&mut ReadStage, &mut PlaceStage),
        rows: &mut [Channel],
        graph: &mut Graph,
    ) {
        if self.is_calm(window)
            && !self.is_binaural()
            && let Some(samples) = self.reader.in_place(&self.timing.playhead, part, reading)
        {
            let sound = Sounding { samples, part, row: 0, is_apart: false, scale: self.calm.scale };
            return self.outlets.add(sound, window, placing, graph);
        }
        self.read(part, reading, rows);
        self.place(slot, part, window, placing, rows, graph);
    }

    #[inline(always)]
    pub fn read(&self, part: Part, stage: &mut ReadStage, rows: &mut [Channel]) {
        if part.start < self.end {
            self.reader.read(&self.timing.playhead, part, stage, rows);
        }
    }

    /// Fades its rows, and adds them to the speakers, and to the ears if it has any.
    #[inline(always)]
    pub fn place(
        &mut self,
        slot: Slot,
        part: Part,
        window: &Window,
        stage: &mut PlaceStage,
        rows: &mut [Channel],
        graph: &mut Graph,
    ) {
        if self.is_binaural() {
            stage.binaural.begin(part.len);
        }
        let (rows, mut scale) = (&mut rows[..self.rows()], 0.0);
        if part.start < self.end {
            scale = match self.is_calm(window) {
                true => self.calm.scale,
                false => self.fade(stage.level, part, window, rows),
            };
            for (row, samples) in rows.iter().enumerate() {
                let samples = &samples[part.offset..][..padded(part.len)];
                let is_apart = self.reader.is_lfe(row) || self.is_field && row > 0;
                self.outlets.add(
                    Sounding { samples, part, row, is_apart, scale },
                    window,
                    stage,
                    graph,
                );
                if self.is_binaural() && !is_apart {
                    stage.binaural.add(stage.level, samples, scale);
                }
            }
        }
        if self.is_binaural()
            && let Some(output) = graph.input(self.outlets.bus, window)
        {
            let (PlaceStage { level, binaural, .. }, frames) = (stage, part.start..window.end());
            binaural.finish(*level, (slot, 0), frames.clone(), output, part.offset);
            for (row, samples) in rows.iter().enumerate().skip(1).filter(|_| self.is_field) {
                binaural.begin(part.len);
                if part.start < self.end {
                    binaural.add(*level, &samples[part.offset..][..padded(part.len)], scale);
                }
                binaural.finish(*level, (slot, row), frames.clone(), output, part.offset);
            }
        }
    }

    /// Applies the fades that move in this block, and gives the product of the others.
    #[inline(never)]
    fn fade(&mut self, level: Level, part: Part, window: &Window, rows: &mut [Channel]) -> f32 {
        let fades = [&self.volume, &self.rise, &self.stop, &self.fade_in, &self.cut];
        let moves = |ramp: &&Ramp| ramp.moves_in(&window.block);
        // Cut the ringing off on its own frame, wherever the window ends.
        let heard = (self.end - part.start).min(BLOCK as i64) as usize;
        for samples in rows {
            let samples = &mut samples[part.offset..][..padded(part.len)];
            if heard < part.len {
                samples[heard..].fill(0.0);
            }
            for ramp in fades.into_iter().filter(moves) {
                dispatch!(level, simd => apply_ramp(simd, ramp, part.start, samples));
            }
        }
        let mut frames = self.timing.begin.max(window.end())..i64::MAX;
        for ramp in fades.iter().filter(|ramp| ramp.from != ramp.to) {
            match ramp.start > window.end() {
                true => frames.end = frames.end.min(ramp.start),
                false => frames.start = frames.start.max(ramp.end()),
            }
        }
        self.calm = Calm { scale: fades.iter().map(|it| it.at(frames.start)).product(), frames };
        fades.into_iter().filter(|ramp| !moves(ramp)).map(|ramp| ramp.at(part.start)).product()
    }
}
