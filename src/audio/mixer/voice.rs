//! One real voice: read, resample, fade, filter and add to a bus.

use super::binaural::{Aim, Binaural};
use super::format::{BLOCK, Channel, Format, LANES, MAX_CHANNELS, Window};
use super::gains::GainRamps;
use super::kernels::{
    Cursor, Gain, Kernel, Resampler, add_panned, add_scaled, apply_ramp, padded, widen,
};
use super::orders::{Fader, Slot, Start, Timing, VoiceEdit};
use super::playhead::{FRACTION_BITS, Motion, Playhead};
use super::ramp::Ramp;
use super::upcoming::Upcoming;
use crate::Easing;
use crate::audio::sound::{MAX_READ, Samples, Tape};
use crate::simd::{Level, dispatch};

const READ_STRIDE: usize = MAX_READ + 2 * LANES;

/// What all voices share.
pub(crate) struct Workbench {
    pub level: Level,
    pub resampler: Resampler,
    pub declick_frames: u32,
    pub stream_stalls: u64,
    pub binaural: Binaural,
    /// Where the voice that was just rendered will read next.
    pub upcoming: Upcoming,
    /// What a later voice will read, for whoever can fetch it most cheaply.
    pub wanted: Upcoming,
    /// Frames of a sound that cannot be read where they lie.
    read: Box<[f32]>,
    resampled: Box<[Channel]>,
}

impl Workbench {
    pub fn new(level: Level, resampler: Resampler, format: Format) -> Self {
        let (declick_frames, binaural) = (format.declick_frames(), Binaural::new(format.rate_hz()));
        let read = vec![0.0; READ_STRIDE * MAX_CHANNELS].into();
        let resampled = vec![Channel::SILENT; MAX_CHANNELS].into();
        Self {
            level,
            resampler,
            declick_frames,
            stream_stalls: 0,
            binaural,
            upcoming: Upcoming::default(),
            wanted: Upcoming::default(),
            read,
            resampled,
        }
    }
}

/// A stretch in which nothing about a voice changes but its gains.
struct Calm {
    frames: std::ops::Range<i64>,
    /// The product of its envelopes.
    scale: f32,
    /// `None` where samples are copied.
    kernel: Option<Kernel>,
}

/// What a calm block reads comes first.
#[repr(C, align(64))]
pub(crate) struct Voice {
    pub timing: Timing,
    calm: Calm,
    pub bus: usize,
    /// The frame from which the voice is silent for good.
    pub end: i64,
    /// For how long its binaural filters ring past its end. 0 if it has never had any.
    ring_frames: u16,
    downmix: bool,
    streamed: bool,
    stalled: bool,
    pub tape: Tape,
    gains: [GainRamps; MAX_CHANNELS],
    channels: usize,
    length: i64,
    /// Where its sound starts. The resampler may ring before that.
    first_frame: i64,
    volume: Ramp,
    rise: Ramp,
    stop: Ramp,
    /// These two only keep it from clicking.
    fade_in: Ramp,
    cut: Ramp,
    muffle: Ramp,
    muffle_states: [[f32; 2]; MAX_CHANNELS],
}

/// How much of a [`Voice`] a calm block reads.
pub(crate) const CALM_BYTES: usize = std::mem::offset_of!(Voice, gains) + size_of::<GainRamps>();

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
            tape,
            bus,
            timing,
            channels: start.channels.into(),
            downmix,
            streamed,
            stalled: false,
            ring_frames: 0,
            length,
            first_frame: timing.playhead.anchor.max(now),
            end: 0,
            calm: Calm { frames: 0..0, scale: 0.0, kernel: None },
            volume,
            rise,
            stop: Ramp::steady(1.0),
            fade_in,
            cut: Ramp::steady(1.0),
            muffle: Ramp::steady(1.0),
            gains: Default::default(),
            muffle_states: Default::default(),
        };
        voice.find_end();
        voice
    }

    /// Applies an edit at `now`. Returns the serial to report the timing under, if it is wanted.
    #[inline]
    pub fn edit(&mut self, edit: VoiceEdit, now: i64, declick_frames: u32) -> Option<u32> {
        // Until a voice has been heard there is nothing to glide from.
        let begun = now > self.timing.begin;
        let glide = |frames: u32| if begun { frames } else { 0 };
        if !matches!(edit, VoiceEdit::Gains { .. }) {
            self.calm.frames = 0..0;
        }
        match edit {
            VoiceEdit::Gains { channel, gains, frames } => {
                self.gains[usize::from(channel)].retarget(now, gains, glide(frames));
            }
            VoiceEdit::Muffle { coefficient, frames } => {
                self.muffle.retarget(now, coefficient, glide(frames), Easing::Linear);
            }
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
                if !begun {
                    let late = (now - timing.begin).max(0);
                    timing.delay(late);
                    self.rise.start += late;
                    self.fade_in.start += timing.begin - self.timing.begin;
                    (self.timing, self.first_frame) = (timing, timing.playhead.anchor);
                    self.find_end();
                }
                return Some(serial);
            }
            VoiceEdit::Cut(frame) if self.cut.to == 1.0 || self.cut.start >= now => {
                self.cut = frame.map_or(Ramp::steady(1.0), |frame| {
                    let from = frame.max(now);
                    let frames = if from > self.first_frame { declick_frames } else { 0 };
                    Ramp::new(1.0, 0.0, from, frames, Easing::Linear)
                });
                self.find_end();
            }
            VoiceEdit::Cut(_) => {}
        }
        None
    }

    pub fn aim(&mut self, slot: Slot, aim: Aim, now: i64, frames: u32, binaural: &mut Binaural) {
        let fresh = std::mem::replace(&mut self.ring_frames, binaural.ring_frames()) == 0;
        binaural.aim(slot, fresh, aim, now, if now > self.timing.begin { frames } else { 0 });
    }

    /// The frame from which nothing of the voice is left to hear.
    #[inline]
    pub fn gone(&self) -> i64 {
        self.end + i64::from(self.ring_frames)
    }

    fn find_end(&mut self) {
        let playhead = &self.timing.playhead;
        // The resampler rings on a little past the sound's last frame.
        let rung_out = playhead.reaches(self.length + Resampler::reach(playhead.target()));
        let faded = [&self.stop, &self.cut].into_iter().filter(|ramp| ramp.to == 0.0);
        self.end = faded.map(Ramp::end).fold(rung_out, i64::min);
    }

    #[inline]
    fn envelopes(&self) -> [Ramp; 5] {
        [self.volume, self.rise, self.stop, self.fade_in, self.cut]
    }

    /// Works out when the voice will next need nothing but its resampler and its gains.
    fn find_calm(&mut self, now: i64, resampler: &Resampler) {
        let playhead = &self.timing.playhead;
        let mut frames =
            self.timing.begin.max(playhead.glide_end()).max(self.muffle.end())..self.end;
        let envelopes = self.envelopes();
        for ramp in envelopes.iter().filter(|ramp| ramp.from != ramp.to) {
            match ramp.start > now {
                true => frames.end = frames.end.min(ramp.start),
                false => frames.start = frames.start.max(ramp.end()),
            }
        }
        frames.start = frames.start.max(now);
        let scale = envelopes.iter().map(|ramp| ramp.at(frames.start)).product();
        let kernel =
            (!playhead.is_unit_from(frames.start)).then(|| resampler.kernel(playhead.target()));
        let plain = self.channels == 1 && !self.streamed && self.muffle.to == 1.0;
        self.calm = Calm { frames: if plain { frames } else { 0..0 }, scale, kernel };
    }

    /// The common case of [`play`](Self::play), with the same result. Returns false, having done
    /// nothing, where the sound's frames do not lie side by side.
    #[inline(always)]
    fn play_calmly(&self, window: &Window, bench: &mut Workbench, output: &mut [Channel]) -> bool {
        let Calm { scale, kernel, .. } = self.calm;
        let Motion { position, step, .. } = self.timing.playhead.motion(window.start);
        let (cursor, len) =
            (Cursor { position: (position as u32).into(), step, slope: 0 }, padded(window.len));
        let taps = kernel.map_or(1, Kernel::taps);
        let (from, span) = (
            (position >> FRACTION_BITS) as i64 - (taps as i64 - 1) / 2,
            cursor.last_index(len) + taps + kernel.map_or(0, Kernel::slack),
        );
        let Workbench { level, read, resampled, upcoming, .. } = bench;
        let mut samples = match self.tape.direct(0, from, span) {
            Some(Samples::F32(input)) => {
                *upcoming = Upcoming::after(input);
                input
            }
            Some(Samples::I16(input)) if span <= MAX_READ => {
                *upcoming = Upcoming::after(input);
                dispatch!(*level, simd => widen(simd, input, read));
                &read[..span]
            }
            _ => return false,
        };
        if let Some(kernel) = kernel {
            kernel.run(*level, samples, cursor, &mut resampled[0][..len]);
            samples = &resampled[0][..len];
        }
        let gains = Gain::of_speakers(&self.gains[0], scale, window.start);
        mix(*level, samples, gains, output, 0, &mut bench.wanted);
        if self.is_binaural() {
            bench.binaural.add(*level, samples, scale);
        }
        true
    }

    /// Adds the window's frames to `output`.
    #[inline(always)]
    pub fn render(
        &mut self,
        slot: Slot,
        window: &Window,
        bench: &mut Workbench,
        output: &mut [Channel],
    ) {
        let start = window.start.max(self.timing.begin);
        if start >= window.end() {
            return;
        }
        let (offset, len) = ((start - window.start) as usize, (window.end() - start) as usize);
        if self.is_binaural() {
            bench.binaural.begin(len);
        }
        let calm = self.calm.frames.start <= window.block.start
            && window.block.end <= self.calm.frames.end;
        if !(calm && self.play_calmly(window, bench, output)) && start < self.end {
            self.play(start, window, bench, output);
            self.find_calm(window.end(), &bench.resampler);
        }
        if self.is_binaural() {
            bench.binaural.finish(bench.level, slot, start..window.end(), output, offset);
        }
    }

    #[inline]
    fn is_binaural(&self) -> bool {
        self.ring_frames > 0
    }

    /// Sends the window's frames from `start` on to the speakers, and to the ears if it has any.
    #[inline(never)]
    fn play(&mut self, start: i64, window: &Window, bench: &mut Workbench, output: &mut [Channel]) {
        let (offset, len) = ((start - window.start) as usize, (window.end() - start) as usize);
        if self.streamed {
            self.watch_stream(start, bench);
        }
        let envelopes = self.envelopes();
        let moving = envelopes.each_ref().map(|ramp| ramp.moves_in(&window.block));
        let steady = envelopes.iter().zip(moving).filter(|(_, moving)| !moving);
        let scale: f32 = steady.map(|(ramp, _)| ramp.at(start)).product();
        let muffled = self.muffle.moves_in(&window.block) || self.muffle.at(start) < 1.0;
        let unit = self.timing.playhead.is_unit_from(window.block.start);
        let level = bench.level;

        let kernel = (!unit)
            .then(|| bench.resampler.kernel(self.timing.playhead.peak_step(window.block.start)));
        self.resample(kernel, start, len, bench);
        // Cut the ringing off on its own frame, wherever the window ends.
        let heard = len.min((self.end - start).min(BLOCK as i64) as usize);
        for (channel, samples) in bench.resampled[..self.placed_channels()].iter_mut().enumerate() {
            let samples = &mut samples[..padded(len)];
            if muffled {
                low_pass(
                    &mut self.muffle_states[channel],
                    &self.muffle,
                    start,
                    &mut samples[..len],
                );
            }
            if heard < len {
                samples[heard..].fill(0.0);
            }
            for (ramp, _) in envelopes.iter().zip(moving).filter(|(_, moving)| *moving) {
                dispatch!(level, simd => apply_ramp(simd, ramp, start, samples));
            }
            let gains = Gain::of_speakers(&self.gains[channel], scale, start);
            mix(level, samples, gains, output, offset, &mut bench.wanted);
            if self.is_binaural() && !self.is_lfe(channel) {
                bench.binaural.add(level, samples, scale);
            }
        }
    }

    /// The first channel of a downmix holds the sum.
    fn is_lfe(&self, channel: usize) -> bool {
        self.tape.content().layout.is_lfe(channel) && !(self.downmix && channel == 0)
    }

    fn placed_channels(&self) -> usize {
        if self.downmix { 1 } else { self.channels }
    }

    /// Fades out before a stream runs dry, and in again once it has caught up.
    fn watch_stream(&mut self, now: i64, bench: &mut Workbench) {
        let playhead = &self.timing.playhead;
        let from = playhead.frame_at(now);
        let margin =
            (BLOCK as i64 + i64::from(bench.declick_frames)) * if self.stalled { 3 } else { 1 };
        let needed = playhead.frame_at(now + margin) + Resampler::reach(playhead.target());
        let stalled =
            self.tape.buffered(from) < (needed.min(self.length) - from).min(MAX_READ as i64);
        if stalled != self.stalled {
            self.stalled = stalled;
            bench.stream_stalls += u64::from(stalled);
            self.fade_in.retarget(now, f32::from(!stalled), bench.declick_frames, Easing::Linear);
        }
    }

    /// Fills the workbench with `len` frames from `start`. With no kernel they are copied.
    #[inline]
    fn resample(&mut self, kernel: Option<Kernel>, start: i64, len: usize, bench: &mut Workbench) {
        let taps = kernel.map_or(1, Kernel::taps);
        let mut done = 0;
        while done < len {
            let Motion { position, step, slope, frames } =
                self.timing.playhead.motion(start + done as i64);
            let cursor = Cursor { position: (position as u32).into(), step, slope };
            let mut count = (len - done).min(frames.min(BLOCK as i64) as usize);
            let span_of = |count: usize| match slope {
                0 => cursor.last_index(padded(count)) + taps,
                _ => cursor.last_index(count) + taps,
            };
            while span_of(count) > MAX_READ {
                count /= 2;
            }
            let span = span_of(count);
            let from = (position >> FRACTION_BITS) as i64 - (taps as i64 - 1) / 2;

            let direct = self.tape.direct(0, from, span);
            bench.upcoming = match direct {
                Some(Samples::F32(input)) => Upcoming::after(input),
                Some(Samples::I16(input)) => Upcoming::after(input),
                None => Upcoming::default(),
            };
            let Workbench { level, read, resampled, .. } = bench;
            let mut write = |channel: usize, input: &[f32]| {
                let output = &mut resampled[channel][done..done + padded(count)];
                match kernel {
                    Some(kernel) => kernel.run(*level, input, cursor, output),
                    None => output[..count].copy_from_slice(&input[..count]),
                }
            };
            if let (false, Some(Samples::F32(first))) = (self.downmix, direct) {
                write(0, first);
                for channel in 1..self.channels {
                    if let Some(Samples::F32(input)) = self.tape.direct(channel, from, span) {
                        write(channel, input);
                    }
                }
            } else {
                // The last vector's junk needs no real frames, and a stream is not asked for them.
                self.read(*level, from, cursor.last_index(count) + taps, read);
                for (channel, input) in
                    read.chunks(READ_STRIDE).take(self.placed_channels()).enumerate()
                {
                    write(channel, &input[..span]);
                }
            }
            done += count;
        }
    }

    fn read(&mut self, level: Level, from: i64, len: usize, out: &mut [f32]) {
        if let Some(Samples::I16(_)) = self.tape.direct(0, from, len) {
            for (channel, out) in out.chunks_mut(READ_STRIDE).take(self.channels).enumerate() {
                if let Some(Samples::I16(input)) = self.tape.direct(channel, from, len) {
                    dispatch!(level, simd => widen(simd, input, out));
                }
            }
        } else {
            self.tape.read(from, len, out, READ_STRIDE);
        }
        if self.downmix {
            let (sum, others) = out.split_at_mut(READ_STRIDE);
            let others = others.chunks(READ_STRIDE).zip(1..self.channels);
            for (input, _) in others.filter(|&(_, channel)| !self.is_lfe(channel)) {
                dispatch!(level, simd => add_scaled(simd, &input[..padded(len)], Gain::steady(1.0), sum));
            }
        }
    }
}

/// Adds samples to each speaker from `offset` on. It may take `wanted`, and fetch it.
#[inline(always)]
fn mix(
    level: Level,
    samples: &[f32],
    gain: impl Fn(usize) -> Gain,
    output: &mut [Channel],
    offset: usize,
    wanted: &mut Upcoming,
) {
    let is_heard = |gain: Gain| gain.target != 0.0 || gain.frames_left > 0 && gain.slope != 0.0;
    if let [left, right] = output {
        if is_heard(gain(0)) || is_heard(gain(1)) {
            let outputs = [&mut left[offset..], &mut right[offset..]];
            let (gains, wanted) = ([gain(0), gain(1)], std::mem::take(wanted));
            dispatch!(level, simd => add_panned(simd, samples, gains, outputs, wanted));
        }
        return;
    }
    for (speaker, output) in
        output.iter_mut().enumerate().filter(|(speaker, _)| is_heard(gain(*speaker)))
    {
        dispatch!(level, simd => add_scaled(simd, samples, gain(speaker), &mut output[offset..]));
    }
}

/// Two one-pole filters in a row.
fn low_pass(state: &mut [f32; 2], coefficient: &Ramp, frame: i64, samples: &mut [f32]) {
    // Too small to hear, and keeps the state from decaying into slow denormal numbers.
    const BIAS: f32 = 1e-20;
    let [mut first, mut second] = *state;
    for (sample, frame) in samples.iter_mut().zip(frame..) {
        let pass = coefficient.at(frame);
        first = first * (1.0 - pass) + (*sample * pass + BIAS);
        second = second * (1.0 - pass) + first * pass;
        *sample = second;
    }
    *state = if second.is_finite() { [first, second] } else { [0.0; 2] };
}
