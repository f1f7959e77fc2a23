//! What a director can do with one leader and its parts. Times count from the leader's start, on
//! its bus's clock.

use glam::Vec3;

use super::bond::{Anchor, Bond, Voicing};
use super::cue::{Cue, Late};
use super::scene::GroupKey;
use super::{EndReason, SourceId, Sources};
use crate::audio::buses::clock::{BusTime, Envelope, NEVER};
use crate::audio::cadence::Tick;
use crate::audio::{BusId, Sound};
use crate::{AudioTime, Easing, Seconds};

/// A part to add.
#[derive(Clone, Copy)]
pub(crate) struct NewPart<'a> {
    pub sound: &'a Sound,
    pub start: BusTime,
    pub skip: Seconds,
    pub loops: bool,
    /// When it starts to fade in, and for how long. Without this it fades in as its leader does.
    pub rise: Option<(BusTime, BusTime)>,
    pub voicing: Voicing,
    /// From its leader, or from the listener if that has no place. In metres.
    pub displacement: Option<Vec3>,
    pub keeps_pitch: bool,
}

/// How the nearest listener stands to a leader.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bearing {
    pub metres: f32,
    /// Between the way that it faces and the way to the listener.
    pub degrees: f32,
    pub metres_a_second: f32,
}

pub(crate) struct Ensemble<'a> {
    sources: &'a mut Sources,
    leader: usize,
    tick: Tick,
}

impl Sources {
    /// A handle on a leader that is quick to look up, and its script.
    pub fn leader(&self, source: SourceId) -> Option<(SourceId, u32)> {
        let index = self.scene.find(source)?;
        Some((SourceId(self.scene.raw_id(index)), self.bands.script(index)?))
    }

    pub fn ensemble(&mut self, leader: SourceId, tick: Tick) -> Option<Ensemble<'_>> {
        let leader = self.scene.find(leader).filter(|&it| self.scene.sources[it].span.is_some())?;
        Some(Ensemble { sources: self, leader, tick })
    }

    /// Appends the scripts of the leaders that can be heard, or are about to start.
    pub fn scripts_in_earshot(&mut self, now: i64, scripts: &mut Vec<u32>) {
        let heard = self.culler.leaders(&mut self.scene, now);
        scripts.extend(heard.filter_map(|index| self.bands.script(index)));
        let due = self.scheduler.iter(super::scheduler::List::Due, &self.scene);
        scripts.extend(due.filter_map(|index| self.bands.script(index)));
    }

    pub fn take_ended_script(&mut self) -> Option<u32> {
        self.bands.ended.pop()
    }
}

impl Ensemble<'_> {
    fn source(&self) -> &super::Source {
        &self.sources.scene.sources[self.leader]
    }

    /// The id that the game knows it by, and its tag.
    pub fn name(&self) -> (SourceId, u64) {
        (self.source().id, self.source().tag)
    }

    /// How far it has been mixed. It is negative before its start.
    pub fn now(&self) -> BusTime {
        let (source, clock) = (self.source(), self.sources.scene.clock(self.leader));
        let cut = source.cut.map_or(i64::MAX, |(frame, _)| frame);
        let time = clock.at(self.tick.now.min(cut)).min(source.stop_time().unwrap_or(NEVER));
        match source.elapsed(time) {
            // The update will put a late start off until now.
            Some(elapsed) if source.scheduled && source.late == Late::FromStart => elapsed.min(0),
            Some(elapsed) => elapsed,
            None => -NEVER / 4,
        }
    }

    /// How much of its time passes in so many of the mixer's frames.
    pub fn length_of(&self, frames: i64) -> BusTime {
        self.sources.scene.clock(self.leader).length_of(frames)
    }

    /// How fast its bus's clock runs.
    pub fn pace(&self) -> f64 {
        let clock = self.sources.scene.clock(self.leader);
        if clock.is_paused() { 0.0 } else { clock.speed() }
    }

    /// When one of its times was mixed, or will be if nothing changes.
    pub fn audio_time(&self, time: BusTime) -> AudioTime {
        let time = self.source().timeline.begin().saturating_add(time);
        self.tick.format.time_at(self.sources.scene.clock(self.leader).reaches(time))
    }

    /// Says whether more parts are to come.
    pub fn set_open(&mut self, is_open: bool) {
        if std::mem::replace(&mut self.sources.bands.band(self.leader).is_open, is_open) != is_open
        {
            self.sources.touch_leader(self.leader);
        }
    }

    /// Keeps it from ending before a time.
    pub fn last_until(&mut self, time: BusTime) {
        let band = self.sources.bands.band(self.leader);
        band.done = band.done.max(time);
        self.sources.touch_leader(self.leader);
    }

    /// Says whether it goes on until it is stopped.
    pub fn set_endless(&mut self, is_endless: bool) {
        self.sources.change(self.leader, self.tick, |source, _| source.set_endless(is_endless));
    }

    pub fn add(&mut self, part: NewPart) -> SourceId {
        let (sources, leader, tick) = (&mut *self.sources, self.leader, self.tick);
        let (source, emitter, at) = sources.scene.at(leader, tick);
        let (lead, bus) = (source.lead(at.time), emitter.bus.into());
        let (rise, has_sends) = (source.timeline.rise_shape(), source.has_sends);
        let mut cue = Cue::new(part.sound).skip(part.skip).priority(emitter.priority);
        cue.late = if part.start == 0 { source.late } else { Late::KeepTime };
        (cue.inaudible, cue.falloff) = (source.inaudible, emitter.falloff.clone());
        let (mut position, mut anchor) = (emitter.placed.then_some(emitter.position), Vec3::ZERO);
        let listener = sources.scene.listeners.iter().flatten().next().map(|it| it.position);
        let is_fixed = position.is_none() && part.displacement.is_some();
        if let Some(displacement) = part.displacement {
            (position, anchor) = (position.or(listener).map(|it| it + displacement), displacement);
        }
        let bond = Bond {
            offset: part.start,
            stop: None,
            voicing: part.voicing,
            anchor: if is_fixed { Anchor::Fixed } else { Anchor::Beside(anchor) },
            keeps_pitch: part.keeps_pitch,
        };
        let cue = if part.loops { cue.looping() } else { cue };
        let index = sources.insert(&cue, bus, tick, |source, emitter| {
            source.group = Some(GroupKey::Led(leader as u32));
            (emitter.placed, emitter.position) = (position.is_some(), position.unwrap_or_default());
            let own = part.rise.map(|(from, length)| (from, length, Easing::Linear));
            let (from, length, easing) = own.unwrap_or(rise);
            source.timeline.set_rise((from - part.start, length, easing));
        });
        sources.bands.add_part(index, bond);
        if has_sends {
            sources.scene.sources[index].has_sends = true;
            sources.sends.copy(leader, index);
        }
        sources.change(index, tick, |source, at| source.join(&lead, &bond, at));
        SourceId(sources.scene.raw_id(index))
    }

    fn change_bond(&mut self, part: SourceId, change: impl FnOnce(&mut Bond)) {
        let Some(index) = self.sources.scene.live(part.0) else { return };
        let bond = self.sources.bands.bond_mut(index);
        let before = *bond;
        change(bond);
        let bond = *bond;
        if (bond.stop, bond.voicing) != (before.stop, before.voicing) {
            let (source, _, at) = self.sources.scene.at(self.leader, self.tick);
            let lead = source.lead(at.time);
            self.sources.change(index, self.tick, |source, at| {
                source.follow(&lead, &bond, at);
            });
        }
    }

    pub fn revoice(&mut self, part: SourceId, voicing: Voicing) {
        self.change_bond(part, |bond| bond.voicing = voicing);
    }

    /// Fades a part out from a time and for a length, unless it is to be over sooner.
    pub fn fade_out(&mut self, part: SourceId, start: BusTime, length: BusTime) {
        let stop = Envelope { from: 1.0, to: 0.0, start, length, easing: Easing::Linear };
        self.change_bond(part, |bond| {
            bond.stop = bond.stop.filter(|old| old.end() <= stop.end()).or(Some(stop));
        });
    }

    /// Takes back a part's fade out, which has not begun.
    pub fn spare(&mut self, part: SourceId) {
        self.change_bond(part, |bond| bond.stop = None);
    }

    pub fn remove(&mut self, part: SourceId) {
        if let Some(index) = self.sources.scene.live(part.0) {
            self.sources.end(index, EndReason::Stopped, self.tick.now, self.tick);
        }
    }

    pub fn has(&self, part: SourceId) -> bool {
        self.sources.scene.live(part.0).is_some()
    }

    /// When a part will be over, if it is still there and that is known.
    pub fn end_of(&self, part: SourceId) -> Option<BusTime> {
        let index = self.sources.scene.live(part.0)?;
        let end = self.sources.scene.sources[index].part_end(self.sources.bands.bond(index));
        (end != NEVER).then_some(end)
    }

    /// A send that the game has given the leader stands.
    pub fn set_send(&mut self, part: SourceId, bus: BusId, gain: f32) {
        let is_given = self.source().has_sends && self.sources.sends.has(self.leader, bus);
        if let Some(index) = self.sources.scene.live(part.0).filter(|_| !is_given) {
            self.sources.set_send(index, bus, gain);
        }
    }

    /// Leaves a part with only the sends that the game has given the leader.
    pub fn silence_sends(&mut self, part: SourceId) {
        let Sources { scene, sends, .. } = &mut *self.sources;
        if let Some(index) = scene.live(part.0).filter(|&it| scene.sources[it].has_sends) {
            sends.silence_all_but_those_of(self.leader, index);
        }
    }

    pub fn bearing(&mut self) -> Bearing {
        let Sources { scene, bands, metres_per_unit, .. } = &mut *self.sources;
        let (emitter, shaping) =
            (&scene.emitters[self.leader], &scene.sources[self.leader].shaping);
        if !emitter.placed {
            return Bearing::default();
        }
        let band = bands.band(self.leader);
        match self.tick.number - std::mem::replace(&mut band.tracked_in, self.tick.number) {
            0 => {}
            1 => band.tracker.follow(emitter.position, self.tick.dt),
            _ => {
                band.tracker = Default::default();
                band.tracker.follow(emitter.position, 0.0);
            }
        }
        let velocity = shaping.velocity.map(|it| it * *metres_per_unit).or(band.tracker.velocity);
        let offsets = scene.listeners.iter().flatten().map(|it| it.position - emitter.position);
        let nearest = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let cosine = nearest.and_then(Vec3::try_normalize).map_or(1.0, |it| it.dot(shaping.facing));
        let metres = nearest.map_or(emitter.falloff.far, Vec3::length);
        Bearing {
            metres,
            degrees: cosine.clamp(-1.0, 1.0).acos().to_degrees(),
            metres_a_second: velocity.map_or(0.0, Vec3::length),
        }
    }

    /// Whether it is in a queue, and its turn has not come.
    pub fn is_waiting_in_queue(&self) -> bool {
        let time = self.sources.scene.clock(self.leader).at(self.tick.now);
        self.source().queued && self.source().timeline.is_pending(time - 1)
    }

    /// Gives one that is waiting in a queue another source to follow, or none.
    pub fn follow(&mut self, before: SourceId) {
        let Sources { queues, scene, .. } = &mut *self.sources;
        queues.remove(scene, self.leader);
        queues.add(scene, self.leader, before);
    }
}
