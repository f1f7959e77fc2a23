//! How a part follows its leader.
//!
//! A leader is a source with no sound and no voice. It is played, placed, timed, limited and
//! stopped as any other, and its parts, which are the ones heard, do as it does.

use glam::Vec3;

use super::shaping::{OPEN_HZ, Shaping};
use super::source::{Moment, Source, Untold};
use crate::audio::EndReason;
use crate::audio::buses::clock::{BusTime, Envelope, NEVER};

/// What a part has of its own, on top of what its leader has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Voicing {
    pub gain: f32,
    pub pitch: f32,
    pub low_pass_hz: f32,
    pub high_pass_hz: f32,
    pub spread: f32,
}

impl Voicing {
    pub const PLAIN: Self =
        Self { gain: 1.0, pitch: 1.0, low_pass_hz: OPEN_HZ, high_pass_hz: 0.0, spread: 0.0 };
}

/// Where a part is heard from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
    /// So many metres from its leader.
    Beside(Vec3),
    /// Where it was put. Its leader has no place.
    Fixed,
}

/// Times here count from the leader's start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bond {
    pub offset: BusTime,
    pub stop: Option<Envelope>,
    pub voicing: Voicing,
    pub anchor: Anchor,
    /// Its leader's pitch would take it off the beat.
    pub keeps_pitch: bool,
}

/// What parts need to know of their leader.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    /// How long it has played. `None` while its start is not known.
    pub elapsed: Option<BusTime>,
    own_time: BusTime,
    is_held: bool,
    news: Untold,
    paused: bool,
    parked: bool,
    waiting: bool,
    fresh: bool,
    muted: bool,
    pitch: f32,
    volume: Envelope,
    stop: Envelope,
    stop_held_at: Option<BusTime>,
    cut: Option<(i64, EndReason)>,
    shaping: Shaping,
}

impl Source {
    /// How long it has played at a time on its bus's clock. `None` while its start is not known.
    pub(super) fn elapsed(&self, time: BusTime) -> Option<BusTime> {
        (self.timeline.begin() != NEVER).then(|| self.timeline.own(time) - self.timeline.begin())
    }

    /// A leader has no voice to tell, so what is untold goes to its parts, once.
    pub(super) fn lead(&mut self, time: BusTime) -> Lead {
        Lead {
            elapsed: self.elapsed(time),
            own_time: self.timeline.own(time),
            is_held: self.timeline.is_held(),
            news: std::mem::take(&mut self.untold),
            paused: self.paused,
            parked: self.parked,
            waiting: self.waiting,
            fresh: self.fresh,
            muted: self.muted,
            pitch: self.pitch,
            volume: self.timeline.volume,
            stop: self.stop,
            stop_held_at: self.stop_held_at,
            cut: self.cut,
            shaping: self.shaping,
        }
    }

    /// Starts a new part out in step with its leader.
    pub(super) fn join(&mut self, lead: &Lead, bond: &Bond, at: &Moment) {
        (self.paused, self.waiting, self.scheduled) = (lead.paused, lead.waiting, !lead.waiting);
        self.timeline.move_begin(lead.elapsed.map_or(NEVER, |it| at.time + bond.offset - it));
        self.timeline.volume =
            Envelope { start: lead.volume.start + at.time - lead.own_time, ..lead.volume };
        self.follow(lead, bond, at);
    }

    /// Brings a part into line with its leader. Returns whether that changed it.
    pub(super) fn follow(&mut self, lead: &Lead, bond: &Bond, at: &Moment) -> bool {
        let state = |it: &Self| {
            let switches = (it.paused, it.parked, it.muted, it.cut);
            (switches, it.pitch, it.shaping, it.stop, it.stop_held_at)
        };
        let before = state(self);
        self.set_paused(lead.paused, at);
        self.fresh |= self.parked && !lead.parked;
        (self.parked, self.muted, self.cut) = (lead.parked, lead.muted, lead.cut);
        let pitch = bond.voicing.pitch * if bond.keeps_pitch { 1.0 } else { lead.pitch };
        self.pitch = pitch.clamp(1.0 / 1_024.0, 1_024.0);
        self.shaping = Shaping {
            trim: bond.voicing.gain,
            low_pass_hz: lead.shaping.low_pass_hz.min(bond.voicing.low_pass_hz),
            high_pass_hz: lead.shaping.high_pass_hz.max(bond.voicing.high_pass_hz),
            spread: lead.shaping.spread.max(bond.voicing.spread),
            ..lead.shaping
        };
        if lead.news.begin
            && (self.scheduled || self.timeline.is_pending(at.time - 1) || self.waiting)
        {
            if !lead.waiting && !lead.is_held {
                self.waiting = false;
                self.timeline.resume(at.time);
            }
            self.retime(lead, bond, at);
            self.fresh = lead.fresh && bond.offset <= 0;
        }
        if lead.news.level {
            self.set_volume(lead.volume.to);
        } else if lead.news.volume {
            let start = lead.volume.start + self.timeline.own(at.time) - lead.own_time;
            self.timeline.volume = Envelope { start, ..lead.volume };
            self.note_fade();
        }
        let own = bond.stop.zip(lead.elapsed).map(|(stop, elapsed)| {
            let start = stop.start + at.time - elapsed;
            (Envelope { start, ..stop }, lead.is_held.then_some(at.time))
        });
        let is_first = |own: &(Envelope, _)| lead.stop.to > 0.0 || own.0.end() < lead.stop.end();
        (self.stop, self.stop_held_at) =
            own.filter(is_first).unwrap_or((lead.stop, lead.stop_held_at));
        self.untold.stop |= self.stop != before.3;
        state(self) != before || lead.news.begin || lead.news.level || lead.news.volume
    }

    /// Puts a part's start where its bond says, whether or not either of them is held.
    fn retime(&mut self, lead: &Lead, bond: &Bond, at: &Moment) {
        let own = self.timeline.own(at.time);
        self.move_begin(lead.elapsed.map_or(NEVER, |elapsed| own + bond.offset - elapsed));
    }

    /// When a part will be over, from its leader's start. [`NEVER`] if that is not known.
    pub(super) fn part_end(&self, bond: &Bond) -> BusTime {
        let stop = bond.stop.map_or(NEVER, |stop| stop.end());
        self.length().map_or(stop, |length| stop.min(bond.offset + length))
    }
}
