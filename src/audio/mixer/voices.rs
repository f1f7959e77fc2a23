//! The mixer's voices, and the order in which they are summed.

use super::format::Window;
use super::graph::Graph;
use super::orders::Slot;
use super::upcoming::Upcoming;
use super::voice::{CALM_BYTES, Voice, Workbench};
use crate::audio::sound::Tape;

/// How many voices before its turn a voice's memory is asked for.
const FETCH_AHEAD: usize = 3;

/// Room for voices. It is made on the game thread.
pub(crate) struct VoiceSlots {
    slots: Box<[Option<Voice>]>,
    /// In the order in which they started, so that sums do not depend on which slots were free.
    playing: Vec<(Slot, Upcoming)>,
    /// Whether there may be voices to retire.
    any_gone: bool,
}

impl VoiceSlots {
    pub fn new(count: usize) -> Self {
        Self {
            slots: (0..count).map(|_| None).collect(),
            playing: Vec::with_capacity(count),
            any_gone: false,
        }
    }

    /// Moves the voices into more room, and gives back the old.
    pub fn grow(&mut self, mut larger: Self) -> Self {
        for &(slot, upcoming) in &self.playing {
            larger.slots[slot as usize] = self.slots[slot as usize].take();
            larger.playing.push((slot, upcoming));
        }
        std::mem::replace(self, larger)
    }

    /// The game thread only names a slot that has been reported free.
    pub fn insert(&mut self, slot: Slot, voice: Voice) {
        debug_assert!(self.slots[slot as usize].is_none());
        self.slots[slot as usize] = Some(voice);
        self.playing.push((slot, Upcoming::default()));
    }

    /// A voice that has not ended by `now`.
    #[inline]
    pub fn get_mut(&mut self, slot: Slot, now: i64) -> Option<&mut Voice> {
        self.slots[slot as usize].as_mut().filter(|voice| voice.end > now)
    }

    pub fn render(&mut self, window: &Window, bench: &mut Workbench, graph: &mut Graph) {
        for place in 0..self.playing.len() {
            if let Some(&(later, samples)) = self.playing.get(place + FETCH_AHEAD) {
                Upcoming::start_of(&self.slots[later as usize], CALM_BYTES).fetch();
                bench.wanted = samples;
            }
            let slot = self.playing[place].0;
            let Some(voice) = &mut self.slots[slot as usize] else { continue };
            self.any_gone |= voice.gone() <= window.end();
            if voice.timing.begin < window.block.end.min(voice.end)
                && voice.gone() > window.start
                && let Some(output) = graph.input(voice.bus, window)
            {
                voice.render(slot, window, bench, output);
                self.playing[place].1 = std::mem::take(&mut bench.upcoming);
            }
            std::mem::take(&mut bench.wanted).fetch();
        }
    }

    /// Hands back the voices that have ended by `now`, as many as there is room for.
    pub fn retire(&mut self, now: i64, mut room: usize, mut hand_back: impl FnMut(Slot, Tape)) {
        // Those that find no room are met again by the next render.
        if !std::mem::take(&mut self.any_gone) {
            return;
        }
        self.playing.retain(|&(slot, _)| {
            let ended = self.slots[slot as usize].take_if(|voice| voice.gone() <= now && room > 0);
            room -= usize::from(ended.is_some());
            ended.map(|voice| hand_back(slot, voice.tape)).is_none()
        });
    }
}
