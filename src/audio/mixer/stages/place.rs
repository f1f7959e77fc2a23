//! Adds a voice to the speakers of its bus, and of the buses that it sends to.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::Easing;
use crate::audio::mixer::binaural::Binaural;
use crate::audio::mixer::format::{Channel, MAX_CHANNELS, Part, Window};
use crate::audio::mixer::gains::GainRamps;
use crate::audio::mixer::graph::Graph;
use crate::audio::mixer::halls::Halls;
use crate::audio::mixer::halls::inlet::{FeedRamps, Feeds};
use crate::audio::mixer::kernels::{Gain, add_panned, add_scaled, apply_ramp};
use crate::audio::mixer::orders::MAX_VOICE_SENDS;
use crate::audio::mixer::ramp::Ramp;
use crate::audio::mixer::upcoming::Upcoming;
use crate::simd::{Level, dispatch};

/// What all voices share while they are placed.
pub(crate) struct PlaceStage {
    pub level: Level,
    pub binaural: Binaural,
    /// `None` in a game with no rooms.
    pub halls: Option<Box<Halls>>,
    /// What a later voice will read, for whoever can fetch it most cheaply.
    pub wanted: Upcoming,
    spare: Box<Channel>,
}

impl PlaceStage {
    pub fn new(level: Level, rate_hz: u32) -> Self {
        let (binaural, spare) = (Binaural::new(rate_hz), Box::new(Channel::SILENT));
        Self { level, binaural, halls: None, wanted: Upcoming::default(), spare }
    }
}

/// Where a voice goes, and how loud. What a plain mono voice needs comes first.
#[repr(C)]
pub(crate) struct Outlets {
    pub bus: usize,
    /// No send past these has been set.
    sends_set: u8,
    is_feeding: bool,
    pub gains: [GainRamps; MAX_CHANNELS],
    sends: [(usize, Ramp); MAX_VOICE_SENDS],
    /// What stands in for the head in a send: a reverb needs no cues of direction.
    ears: Option<GainRamps>,
    feeds: FeedRamps,
}

impl Outlets {
    pub const HOT_BYTES: usize = std::mem::offset_of!(Self, gains) + size_of::<GainRamps>();

    pub fn new(bus: usize) -> Self {
        let sends = [(0, Ramp::steady(0.0)); MAX_VOICE_SENDS];
        Self {
            bus,
            sends_set: 0,
            is_feeding: false,
            feeds: FeedRamps::NONE,
            gains: Default::default(),
            sends,
            ears: None,
        }
    }

    pub fn set_send(&mut self, place: usize, bus: usize, gain: f32, now: i64, frames: u32) {
        let (to, level) = &mut self.sends[place];
        if std::mem::replace(to, bus) != bus {
            *level = Ramp::steady(0.0);
        }
        level.retarget(now, gain, frames, Easing::Linear);
        self.sends_set = self.sends_set.max(place as u8 + 1);
    }

    pub fn set_feeds(&mut self, feeds: Feeds, now: i64, frames: u32) {
        self.feeds.retarget(feeds, now, frames);
        self.is_feeding = true;
    }

    pub fn set_ears(&mut self, ears: [f32; 2], now: i64, frames: u32) {
        let gains = std::array::from_fn(|at| ears.get(at).map_or(0.0, |gain| gain * FRAC_1_SQRT_2));
        self.ears.get_or_insert_default().retarget(now, gains, frames);
    }

    fn open_sends(&self, window: &Window) -> impl Iterator<Item = &(usize, Ramp)> {
        let is_open = |send: &&(usize, Ramp)| send.1.peak_from(window.block.start) > 0.0;
        self.sends[..self.sends_set.into()].iter().filter(is_open)
    }

    /// Wakes its buses for the block. Returns false if its own has gone.
    #[inline(always)]
    pub fn wake(&self, window: &Window, stage: &mut PlaceStage, graph: &mut Graph) -> bool {
        if self.sends_set > 0 {
            self.open_sends(window).for_each(|&(bus, _)| _ = graph.input(bus, window));
        }
        if self.is_feeding
            && let Some(halls) = &mut stage.halls
        {
            self.feeds.open(window).for_each(|(inlet, _)| _ = halls.input(inlet, window));
        }
        graph.input(self.bus, window).is_some()
    }

    /// Adds one row's samples, times `scale`, to every bus.
    #[inline(always)]
    pub fn add(&self, sound: Sounding, window: &Window, stage: &mut PlaceStage, graph: &mut Graph) {
        if let Some(output) = graph.input(self.bus, window) {
            mix(stage.level, sound, &self.gains[sound.row], output, &mut stage.wanted);
        }
        if self.sends_set > 0 {
            self.send(sound, window, stage, graph);
        }
        if self.is_feeding && !sound.is_apart {
            self.feed(sound, window, stage);
        }
    }

    #[inline(never)]
    fn feed(&self, sound: Sounding, window: &Window, stage: &mut PlaceStage) {
        let (Sounding { samples, part, scale, .. }, Some(halls)) = (sound, &mut stage.halls) else {
            return;
        };
        for (inlet, ramp) in self.feeds.open(window) {
            let slope = (ramp.to - ramp.from) / ramp.frames.max(1) as f32 * scale;
            let gain =
                Gain { target: ramp.to * scale, slope, frames_left: ramp.end() - part.start };
            let output = &mut halls.input(inlet, window)[part.offset..];
            dispatch!(stage.level, simd => add_scaled(simd, samples, gain, output));
        }
    }

    #[inline(never)]
    fn send(&self, sound: Sounding, window: &Window, stage: &mut PlaceStage, graph: &mut Graph) {
        let PlaceStage { level, wanted, spare, .. } = stage;
        for (bus, ramp) in self.open_sends(window) {
            let Some(output) = graph.input(*bus, window) else { continue };
            let mut sound = sound;
            if ramp.moves_in(&window.block) {
                let faded = &mut spare[..sound.samples.len()];
                faded.copy_from_slice(sound.samples);
                dispatch!(*level, simd => apply_ramp(simd, ramp, sound.part.start, faded));
                sound.samples = faded;
            } else {
                sound.scale *= ramp.at(sound.part.start);
            }
            let ears = self.ears.iter().filter(|_| !sound.is_apart);
            for gains in ears.chain([&self.gains[sound.row]]) {
                mix(*level, sound, gains, output, wanted);
            }
        }
    }
}

/// One row of a voice, ready to be placed.
#[derive(Clone, Copy)]
pub(crate) struct Sounding<'a> {
    /// The part's frames, in whole vectors.
    pub samples: &'a [f32],
    pub part: Part,
    pub row: usize,
    /// It is left out where the rows are summed: an LFE, or a bed's row of direction.
    pub is_apart: bool,
    pub scale: f32,
}

/// Adds samples to the speakers that hear them, two at a time. It may take `wanted`, and fetch it.
#[inline(always)]
fn mix(
    level: Level,
    Sounding { samples, part, scale, .. }: Sounding,
    gains: &GainRamps,
    output: &mut [Channel],
    wanted: &mut Upcoming,
) {
    let gain = Gain::of_speakers(gains, scale, part.start);
    let is_heard = |gain: Gain| gain.target != 0.0 || gain.frames_left > 0 && gain.slope != 0.0;
    let mut add_two = |gains: [Gain; 2], left: &mut Channel, right: &mut Channel| {
        let (outputs, wanted) =
            ([&mut left[part.offset..], &mut right[part.offset..]], std::mem::take(wanted));
        dispatch!(level, simd => add_panned(simd, samples, gains, outputs, wanted));
    };
    if let [left, right] = output {
        if is_heard(gain(0)) || is_heard(gain(1)) {
            add_two([gain(0), gain(1)], left, right);
        }
        return;
    }
    let speakers = output.iter_mut().enumerate().map(|(speaker, output)| (gain(speaker), output));
    let mut heard = speakers.filter(|&(gain, _)| is_heard(gain));
    while let Some((gain, first)) = heard.next() {
        match heard.next() {
            Some((other, second)) => add_two([gain, other], first, second),
            None => {
                dispatch!(level, simd => add_scaled(simd, samples, gain, &mut first[part.offset..]));
            }
        }
    }
}
