//! What a leader passes on to its parts, and when the whole is over.

use glam::Vec3;

use super::bond::Anchor;
use super::scene::GroupKey;
use super::scheduler::List;
use super::{EndReason, Sources};
use crate::audio::buses::clock::{BusTime, NEVER};
use crate::audio::cadence::Tick;

impl Sources {
    /// Calls `each` on a leader's parts. It must not end them.
    #[inline(never)]
    pub(super) fn each_part(&mut self, leader: usize, mut each: impl FnMut(&mut Self, usize)) {
        let group = self.scene.parts_of(leader);
        let mut next = group.members.first();
        while let Some(part) = next {
            each(self, part);
            next = self.scene.next_member(group, part);
        }
    }

    /// Passes on what has changed of a leader.
    pub(super) fn lead_parts(&mut self, leader: usize, tick: Tick) {
        let (source, _, at) = self.scene.at(leader, tick);
        let lead = source.lead(at.time);
        self.each_part(leader, |it, part| {
            let (source, _, at) = it.scene.at(part, tick);
            if source.follow(&lead, it.bands.bond(part), &at) {
                if source.fresh || !source.timeline.is_pending(at.time) && source.voice.is_none() {
                    it.scheduler.enlist(List::Cued, &it.scene, part);
                }
                it.refile(part, tick);
            }
        });
    }

    pub(super) fn move_parts(&mut self, leader: usize, position: Vec3) {
        self.each_part(leader, |it, part| {
            if let Anchor::Beside(offset) = it.bands.bond(part).anchor {
                it.move_to(part, position + offset);
            }
        });
    }

    /// Notes that a leader's end may have moved.
    #[inline]
    pub(super) fn touch_leader(&mut self, leader: usize) {
        if !std::mem::replace(&mut self.bands.band(leader).is_stale, true) {
            self.bands.stale.push(self.scene.raw_id(leader));
        }
    }

    /// For how long a leader plays, as its parts now stand.
    pub(super) fn span_of(&self, leader: usize) -> BusTime {
        let Some(done) = self.bands.closed_since(leader) else { return NEVER };
        let parts = self.scene.members(self.scene.parts_of(leader));
        parts.map(|it| self.scene.sources[it].part_end(self.bands.bond(it))).fold(done, i64::max)
    }

    /// Works out the ends that may have moved.
    pub(super) fn measure_leaders(&mut self, tick: Tick) {
        while let Some(id) = self.bands.stale.pop() {
            let Some(leader) = self.scene.live(id) else { continue };
            self.bands.band(leader).is_stale = false;
            let span = Some(self.span_of(leader));
            if std::mem::replace(&mut self.scene.sources[leader].span, span) != span {
                self.scheduler.file(&self.scene, leader, self.scene.clock(leader).at(tick.now));
                self.queues.touch(&self.scene, leader);
                self.rations.note_change(leader);
            }
        }
    }

    /// Ends a leader's parts with it.
    pub(super) fn disband(&mut self, leader: usize, reason: EndReason) {
        while let Some(part) = self.scene.parts_of(leader).members.first() {
            self.remove(part, reason);
        }
        self.bands.end(leader);
    }

    /// Notes that a part is over, at a frame.
    pub(super) fn note_part_end(&mut self, leader: usize, part: usize, frame: i64) {
        let elapsed = self.scene.sources[leader].elapsed(self.scene.clock(leader).at(frame));
        let end = self.scene.sources[part].part_end(self.bands.bond(part));
        let band = self.bands.band(leader);
        band.done = band.done.max(end.min(elapsed.unwrap_or(0)));
        self.touch_leader(leader);
    }

    /// A part that was played to start at once may have been held up by the mixer. Then the whole
    /// must wait as long, or what follows it would come early.
    pub(super) fn wait_for_part(&mut self, part: usize, tick: Tick) {
        let source = &self.scene.sources[part];
        if let Some(GroupKey::Led(leader)) = source.group
            && self.bands.bond(part).offset == 0
        {
            let begin = source.timeline.begin();
            self.change(leader as usize, tick, |leader, _| leader.move_begin(begin));
        }
    }
}
