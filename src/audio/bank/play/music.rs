//! Plans a piece of music: one segment after another, and the way from playlist to playlist.

use std::sync::Arc;

use super::chance::{Draw, mix, pick, share};
use super::player::{Player, frames};
use super::run::{CONDUCTOR, Entrance, Owner};
use super::score::{Score, Slot};
use crate::audio::bank::plan::{Boundary, Music, Segment, Transition};
use crate::audio::buses::clock::{BusTime, bus_frames};

/// In seconds: how far ahead segments are planned, and how long a stream needs to open.
const PLANS_AHEAD: f64 = 1.0;
const STREAM_NOTICE: f64 = 0.15;
/// Music that has fallen further behind than this, in seconds, goes on from where it stopped.
const LONGEST_CATCH_UP: f64 = 10.0;
const MOST_SLOTS: usize = 1_024;

/// A segment to come, and where its playlist will then stand.
struct Choice {
    segment: Arc<Segment>,
    played: usize,
    recent: Vec<usize>,
}

fn time_of(frames: f64) -> BusTime {
    bus_frames(frames.round() as i64)
}

impl<'a> Player<'a> {
    fn with_score<R>(
        &mut self,
        work: impl FnOnce(&mut Self, &'a Music, &mut Score) -> R,
    ) -> Option<R> {
        let (music, mut score) = (self.event.music.as_ref()?, self.run.score.take()?);
        let result = work(self, music, &mut score);
        self.run.score = Some(score);
        Some(result)
    }

    /// The first frame at which a new sound can start.
    fn earliest(&self) -> f64 {
        let waits = self.event.has_streams && self.around.ahead.1 > 0 && self.now > 0;
        let notice = if waits { (STREAM_NOTICE * self.around.rate_hz) as i64 } else { 0 };
        frames(self.soonest + self.ensemble.length_of(notice)).ceil().max(0.0)
    }

    fn frames_in(&self, segment: &Segment, beats: f64) -> f64 {
        beats * segment.seconds_a_beat * self.around.rate_hz
    }

    pub(super) fn has_more_music(&self) -> bool {
        let follows = self.event.music.as_ref().is_some_and(|music| music.parameter.is_some());
        self.run
            .score
            .as_ref()
            .is_some_and(|score| self.run.released_at.is_none() && (follows || !score.has_ended))
    }

    pub(super) fn conduct(&mut self) {
        self.with_score(|it, music, score| {
            let told = score.told;
            let over = score.slots.iter().take_while(|slot| slot.end() < told).count();
            score.slots.drain(..over.min(score.slots.len().saturating_sub(1)));
            if it.run.released_at.is_some() {
                return;
            }
            let wanted =
                music.parameter.map_or(music.playlists[0].label, |at| it.level(at).1.label);
            if score.label.replace(wanted) != Some(wanted) {
                it.take_back(score);
                it.head_for(music, score, wanted);
            }
            let longest =
                music.segments.iter().map(|segment| it.frames_in(segment, segment.pickup));
            let until =
                frames(it.horizon) + PLANS_AHEAD * it.around.rate_hz + longest.fold(0.0, f64::max);
            while score.slots.last().is_some_and(|last| last.end() < until)
                && it.go_on(music, score)
            {}
        });
    }

    /// Withdraws the segments that have not begun, and a cut that has not come.
    fn take_back(&mut self, score: &mut Score) {
        let earliest = self.earliest();
        while let Some(slot) = score.slots.pop_if(|slot| slot.start().round() >= earliest) {
            self.withdraw(CONDUCTOR, &(slot.turn..slot.turn + 1));
        }
        let Some(last) = score.slots.last_mut() else { return };
        if last.cut.take_if(|cut| *cut >= earliest).is_some() {
            let turns = last.turn..last.turn + 1;
            let parts =
                self.run.parts.iter().filter(|it| self.run.is_under(it.owner, CONDUCTOR, &turns));
            parts.for_each(|part| self.ensemble.spare(part.id));
        }
        score.has_ended = last.end() < earliest;
    }

    fn choose(
        &self,
        music: &Music,
        label: u64,
        played: usize,
        mut recent: Vec<usize>,
        turn: u32,
    ) -> Option<Choice> {
        let playlist = music.playlists.iter().find(|playlist| playlist.label == label)?;
        let segment = match played.checked_sub(playlist.intro.len()) {
            None => playlist.intro[played],
            Some(done)
                if playlist.segments.is_empty()
                    || !playlist.loops && done >= playlist.segments.len() =>
            {
                return None;
            }
            Some(_) => {
                let weight =
                    |it: usize| self.event.nodes[music.segments[playlist.segments[it]].node].weight;
                let share =
                    share(mix(self.run.seed, label), played ^ (turn as usize) << 20, Draw::Pick);
                playlist.segments
                    [pick(playlist.order, &mut recent, (playlist.segments.len(), weight), share)]
            }
        };
        Some(Choice { segment: music.segments[segment].clone(), played: played + 1, recent })
    }

    /// Adds the segment that follows the last in its playlist. Returns whether there is one.
    fn go_on(&mut self, music: &Music, score: &mut Score) -> bool {
        let is_free = !score.has_ended && score.slots.len() < MOST_SLOTS && self.starts_left > 0;
        let Some(last) = score.slots.last().filter(|_| is_free) else { return false };
        let (label, mut downbeat) = (last.label, last.end());
        let Some(choice) = self.choose(music, label, last.played, last.recent.clone(), score.turns)
        else {
            score.has_ended = true;
            self.ensemble.last_until(time_of(downbeat));
            return false;
        };
        if downbeat < frames(self.now) - LONGEST_CATCH_UP * self.around.rate_hz {
            downbeat = self.earliest() + self.frames_in(&choice.segment, choice.segment.pickup);
        }
        self.append(score, choice, (label, false), downbeat, 0.0);
        true
    }

    fn head_for(&mut self, music: &Music, score: &mut Score, label: u64) {
        let playing = score.slots.last().filter(|_| !score.has_ended);
        let Some((from, was_bridge)) = playing.map(|slot| (slot.label, slot.is_bridge)) else {
            let choice = self.choose(music, label, 0, Vec::new(), score.turns);
            score.has_ended = choice.is_none();
            if let Some(choice) = choice {
                let downbeat =
                    self.earliest() + self.frames_in(&choice.segment, choice.segment.pickup);
                let attack = if score.slots.is_empty() { self.event.nodes[0].attack } else { 0.0 };
                self.append(score, choice, (label, false), downbeat, attack);
            }
            return;
        };
        if from == label {
            return;
        }
        let fits = |it: &&Transition| {
            it.from.is_none_or(|it| it == from) && it.to.is_none_or(|it| it == label)
        };
        let rule = match was_bridge {
            true => Transition { on: Boundary::End, ..Transition::USUAL },
            false => *music.transitions.iter().find(fits).unwrap_or(&Transition::USUAL),
        };
        let choice = match rule.bridge {
            Some(bridge) => Some(Choice {
                segment: music.segments[bridge].clone(),
                played: 0,
                recent: Vec::new(),
            }),
            None => self.choose(music, label, 0, Vec::new(), score.turns),
        };
        let pickup =
            choice.as_ref().map_or(0.0, |it| self.frames_in(&it.segment, it.segment.pickup));
        let earliest = self.earliest() + pickup;
        let boundary = self.find(music, score, rule.on, earliest);
        if let Some(last) = score.slots.last_mut().filter(|last| boundary < last.end()) {
            last.cut = Some(boundary);
            let length = self.time(rule.fade_out.max(0.006));
            self.fade(CONDUCTOR, &(last.turn..last.turn + 1), time_of(boundary), length);
        }
        score.has_ended = choice.is_none();
        if let Some(choice) = choice {
            self.append(score, choice, (label, rule.bridge.is_some()), boundary, rule.fade_in);
        }
    }

    /// The first boundary from a frame on, planning as far as that takes.
    fn find(&mut self, music: &Music, score: &mut Score, on: Boundary, earliest: f64) -> f64 {
        loop {
            let found = score.slots.last().and_then(|last| last.boundary(on, earliest));
            if found.is_some() || !self.go_on(music, score) {
                return found.unwrap_or(earliest);
            }
        }
    }

    fn append(
        &mut self,
        score: &mut Score,
        choice: Choice,
        (label, is_bridge): (u64, bool),
        downbeat: f64,
        fade_in: f64,
    ) {
        let Choice { segment, played, recent } = choice;
        let (turn, frames_a_beat) = (score.next_turn(), self.frames_in(&segment, 1.0));
        let slot = Slot {
            segment,
            turn,
            frames_a_beat,
            downbeat,
            cut: None,
            label,
            is_bridge,
            played,
            recent,
        };
        self.sound_at(slot.segment.node, slot.start(), turn, fade_in);
        score.slots.push(slot);
    }

    fn sound_at(&mut self, node: usize, frame: f64, turn: u32, fade_in: f64) {
        let start = time_of(frame);
        let mut entrance =
            Entrance { start, owner: Owner { task: CONDUCTOR, turn }, ..self.root() };
        entrance.rise = (fade_in > 0.0).then(|| (start, self.time(fade_in)));
        entrance.seeds[1..].fill(mix(self.run.seed, start as u64));
        self.start(node, entrance);
    }

    /// Plays a stinger on its next boundary. `None` if the music has none of that name.
    pub fn sting(&mut self, key: u64) -> Option<()> {
        self.conduct();
        self.with_score(|it, music, score| {
            let stinger = music.stingers.iter().find(|stinger| stinger.key == key)?;
            let earliest = it.earliest();
            let start = score.slots.iter().find_map(|slot| {
                let pickup = stinger.pickup * slot.frames_a_beat;
                Some(slot.boundary(stinger.on, earliest + pickup)? - pickup)
            });
            it.sound_at(stinger.node, start.unwrap_or(earliest), score.next_turn(), 0.0);
            Some(())
        })?
    }

    /// The segment that is playing is the last.
    pub(super) fn release_music(&mut self) {
        self.with_score(|it, _, score| {
            it.take_back(score);
            let ends = it.event.nodes[0].release.is_none();
            score
                .slots
                .last()
                .filter(|_| ends)
                .into_iter()
                .for_each(|last| it.ensemble.last_until(time_of(last.end())));
        });
    }

    /// Plans what has not begun again, by an edited script.
    pub(super) fn retune_music(&mut self) {
        if self.run.released_at.is_none() {
            self.with_score(|it, _, score| {
                it.take_back(score);
                score.label = None;
            });
        }
    }

    /// Starts the segments that are under way again, as an edited script has them.
    pub(super) fn rejoin_music(&mut self) {
        self.retune_music();
        self.with_score(|it, music, score| {
            let now = frames(it.now);
            score.slots.retain_mut(|slot| {
                let same = music.segments.iter().find(|segment| segment.name == slot.segment.name);
                if let Some(segment) = same.filter(|_| slot.end() > now) {
                    it.sound_at(segment.node, slot.start(), slot.turn, 0.0);
                }
                same.is_some()
            });
        });
    }
}
