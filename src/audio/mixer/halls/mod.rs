//! What rooms add to the voices: a reverb for each room that matters, and early reflections.

pub(crate) mod echo;
pub(crate) mod hall;
pub(crate) mod inlet;

use super::format::{Channel, Window};
use super::gains::SpeakerGains;
use super::graph::Graph;
use crate::Easing;
use crate::simd::Level;
use echo::{Echo, TapAim};
use hall::Hall;
use inlet::{INLETS, Inlet, MAX_ECHOES, MAX_HALLS};

pub(crate) enum HallEdit {
    Mount(usize, Box<Hall>),
    Aim {
        hall: usize,
        bus: usize,
        gains: SpeakerGains,
        frames: u32,
    },
    /// Glides the first two parameters of a hall's effect, on their own scales.
    Tune {
        hall: usize,
        values: [f32; 2],
        frames: u32,
    },
    AddEcho(usize, Box<Echo>),
    Tap {
        echo: usize,
        tap: usize,
        bus: usize,
        aim: TapAim,
        frames: u32,
    },
}

pub(crate) struct Halls {
    inlets: Box<[Inlet; INLETS]>,
    halls: [Option<Box<Hall>>; MAX_HALLS],
    echoes: [Option<Box<Echo>>; MAX_ECHOES],
}

impl Halls {
    pub fn new() -> Box<Self> {
        let (halls, echoes) = Default::default();
        Box::new(Self { inlets: Box::new([Inlet::ASLEEP; _]), halls, echoes })
    }

    /// Gives back a hall that it replaced.
    pub fn edit(&mut self, edit: HallEdit, now: i64) -> Option<Box<Hall>> {
        // What sleeps has nothing to click, and its first sound should find it set.
        let glide = |inlet: usize, frames| self.inlets[inlet].fed_until.map_or(0, |_| frames);
        match edit {
            HallEdit::Mount(at, hall) => {
                self.inlets[at].fed_until = None;
                return self.halls[at].replace(hall);
            }
            HallEdit::Aim { hall, bus, gains, frames } => {
                let (frames, hall) = (glide(hall, frames), self.halls[hall].as_mut()?);
                hall.bus = bus;
                hall.gains.retarget(now, gains, frames);
            }
            HallEdit::Tune { hall, values, frames } => {
                let (frames, hall) = (glide(hall, frames), self.halls[hall].as_mut()?);
                for (param, value) in hall.rack.params.iter_mut().zip(values) {
                    param.retarget(now, value, frames, Easing::Linear);
                }
            }
            HallEdit::AddEcho(at, echo) => self.echoes[at] = Some(echo),
            HallEdit::Tap { echo, tap, bus, aim, frames } => {
                let (frames, echo) = (glide(MAX_HALLS + echo, frames), self.echoes[echo].as_mut()?);
                echo.bus = bus;
                echo.aim(tap, aim, now, frames);
            }
        }
        None
    }

    /// Wakes an inlet for the rest of the block, and gives its buffer to add to.
    #[inline]
    pub fn input(&mut self, inlet: usize, window: &Window) -> &mut Channel {
        self.inlets[inlet].fed_until = Some(window.block.end);
        &mut self.inlets[inlet].samples
    }

    /// Adds those that are awake to their buses. Returns how many faults there were.
    pub fn run(&mut self, level: Level, window: &Window, graph: &mut Graph) -> u64 {
        let (of_halls, of_echoes) = self.inlets.split_at_mut(MAX_HALLS);
        let mut faults = 0;
        for (hall, inlet) in self.halls.iter_mut().zip(of_halls) {
            if let (Some(hall), Some(_)) = (hall, inlet.fed_until) {
                faults += u64::from(!hall.run(level, window, inlet, graph.input(hall.bus, window)));
            }
        }
        for (echo, inlet) in self.echoes.iter_mut().zip(of_echoes) {
            if let (Some(echo), Some(_)) = (echo, inlet.fed_until) {
                echo.run(level, window, inlet, graph.input(echo.bus, window).unwrap_or_default());
            }
        }
        faults
    }
}
