//! The game thread's record of the mixer's slots.

use super::cull::spare_for_scheduled;
use super::listeners::Tracker;
use super::placement::Placement;
use crate::audio::Head;
use crate::audio::cadence::Cadence;
use crate::audio::head::table::HeadTable;
use crate::audio::mixer::binaural::EarSlots;
use crate::audio::mixer::format::Format;
use crate::audio::mixer::halls::inlet::Feeds;
use crate::audio::mixer::orders::{MAX_VOICE_SENDS, Slot, Tone, VoiceEdit};
use crate::audio::mixer::protocol::Command;
use crate::audio::mixer::speakers::Speakers;
use crate::audio::mixer::voices::VoiceSlots;
use crate::audio::sound::{Layout, Tape};

/// Slots for the real voices, for scheduled starts, and for two rounds of steals fading out.
pub(crate) fn slots_for(real_cap: usize) -> usize {
    3 * real_cap + spare_for_scheduled(real_cap) + 16
}

#[derive(Debug, Default)]
pub(super) struct RealVoice {
    /// `None` once it is only fading out.
    pub source: Option<u32>,
    /// Whether the mixer has been told of it.
    pub started: bool,
    /// Whether it has been given its first gains.
    pub steered: bool,
    /// The first frame of its sound, and of the ringing before that, as the mixer was told them.
    pub first_frame: i64,
    pub rings_from: i64,
    pub cut: Option<i64>,
    /// Changes with each new timing, so that a report of an older one is ignored.
    pub serial: u32,
    /// How often its volume is set.
    pub cadence: Cadence,
    /// A stream that is being fetched, to start with or to cross-fade into.
    pub fetching: Option<Tape>,
    pub layout: Layout,
    pub downmix: bool,
    pub placement: Option<Placement>,
    /// The mixer was last told to play it through the head.
    pub binaural: bool,
    pub tone: Tone,
    /// The bus and the gain of each send, as the mixer was told them.
    pub sends: [(u16, f32); MAX_VOICE_SENDS],
    pub feeds: Feeds,
    /// How a bed was last turned.
    pub turn: glam::Quat,
    pub tracker: Tracker,
}

pub(crate) struct RealVoices {
    pub(super) slots: Vec<RealVoice>,
    free: Vec<Slot>,
    /// The slots that have sources, and some that had.
    pub(super) attached: Vec<Slot>,
    pub(super) speakers: Speakers,
    pub(super) format: Format,
    /// The mixer is not run in real time, so it can wait for decoders.
    pub(super) offline: bool,
    /// Whether placed voices go through a head.
    pub binaural: bool,
    /// Whether a bed has ever played. Each of its four rows needs ears.
    pub(super) has_fields: bool,
    /// How many slots the mixer has ears for, in each row.
    ear_slots: [usize; 4],
    pub outbox: Vec<Command>,
}

impl RealVoices {
    pub fn new(real_cap: usize, format: Format, offline: bool) -> Self {
        let speakers = Speakers::new(format.channels());
        let mut voices = Self {
            slots: Vec::new(),
            free: Vec::new(),
            attached: Vec::new(),
            speakers,
            format,
            offline,
            binaural: false,
            has_fields: false,
            ear_slots: [0; 4],
            outbox: Vec::new(),
        };
        voices.add_slots(slots_for(real_cap));
        voices
    }

    fn add_slots(&mut self, total: usize) {
        self.free.splice(..0, (self.slots.len() as Slot..total as Slot).rev());
        self.free.reserve(total);
        self.attached.reserve(2 * total);
        self.outbox.reserve(2 * total);
        self.slots.resize_with(total, RealVoice::default);
    }

    /// Makes room, here and in the mixer, for a higher cap.
    pub fn fit(&mut self, real_cap: usize) {
        if slots_for(real_cap) > self.slots.len() {
            // Doubling keeps a slider that is dragged upward from allocating every frame.
            self.add_slots(slots_for(real_cap.next_power_of_two()));
            self.outbox.push(Command::Grow(Box::new(VoiceSlots::new(self.slots.len()))));
            self.fit_ears();
        }
    }

    pub(super) fn fit_ears(&mut self) {
        let (rows, count) = (if self.has_fields { 4 } else { 1 }, self.slots.len());
        for row in (0..rows).filter(|_| self.binaural) {
            if std::mem::replace(&mut self.ear_slots[row], count) < count {
                self.outbox
                    .push(Command::GrowEars(row, EarSlots::new(count, self.format.rate_hz())));
            }
        }
    }

    /// Has every placed voice cross-fade to a head, or back to the speakers, in the next update.
    pub fn set_head(&mut self, head: Option<&Head>) {
        let head = head.filter(|_| self.format.channels() > 1);
        self.binaural = head.is_some();
        if let Some(head) = head {
            self.outbox.retain(|command| !matches!(command, Command::Head(_)));
            self.outbox.push(Command::Head(Box::new(HeadTable::new(head, self.format.rate_hz()))));
        }
        self.fit_ears();
        self.slots.iter_mut().for_each(|voice| voice.placement = None);
    }

    pub(super) fn attach(&mut self, source: usize) -> Option<Slot> {
        let slot = self.free.pop()?;
        self.slots[slot as usize] =
            RealVoice { source: Some(source as u32), ..RealVoice::default() };
        self.attached.push(slot);
        Some(slot)
    }

    /// Forgets the slots that no longer have sources. This must come before any `attach`.
    pub(super) fn tidy(&mut self) {
        self.attached.retain(|&slot| self.slots[slot as usize].source.is_some());
    }

    /// Lets a voice play out by itself.
    pub(super) fn leave(&mut self, slot: Option<Slot>) {
        let Some(slot) = slot else { return };
        let voice = &mut self.slots[slot as usize];
        (voice.source, voice.fetching) = (None, None);
        if !voice.started {
            self.free.push(slot);
        }
    }

    /// Fades a voice out.
    pub(super) fn release(&mut self, slot: Option<Slot>) {
        let started = slot.filter(|&slot| self.slots[slot as usize].started);
        self.outbox.extend(started.map(|slot| Command::Voice(slot, VoiceEdit::RELEASE)));
        self.leave(slot);
    }

    /// Takes back a slot that the mixer is done with, and gives the source that still had it.
    pub(super) fn reclaim(&mut self, slot: Slot) -> Option<u32> {
        self.free.push(slot);
        std::mem::take(&mut self.slots[slot as usize]).source
    }

    pub(super) fn is_fetching(&self, slot: Option<Slot>) -> bool {
        slot.is_some_and(|slot| !self.slots[slot as usize].started)
    }

    /// Whether a voice has a tape that it has not started on.
    #[inline]
    pub(super) fn has_tape(&self, slot: Option<Slot>) -> bool {
        slot.is_some_and(|slot| self.slots[slot as usize].fetching.is_some())
    }

    /// The sources that have voices, but for those whose first frame is yet to come.
    pub(super) fn heard_before(&self, now: i64) -> impl Iterator<Item = usize> {
        let voices = self.attached.iter().map(|&slot| &self.slots[slot as usize]);
        let begun = voices.filter(move |voice| !voice.started || voice.first_frame < now);
        begun.filter_map(|voice| Some(voice.source? as usize))
    }

    pub(super) fn trackers(&mut self) -> impl Iterator<Item = &mut Tracker> {
        self.slots.iter_mut().map(|voice| &mut voice.tracker)
    }

    pub(super) fn forget_position(&mut self, slot: Option<Slot>) {
        if let Some(slot) = slot {
            self.slots[slot as usize].tracker.last_position = None;
        }
    }
}
