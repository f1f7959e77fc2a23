//! Starts nodes, and takes back or fades what they started.

use std::ops::Range;

use super::chance::{Draw, pick, share};
use super::player::{Player, on_sample};
use super::run::{Entrance, Owner, Part, Task};
use crate::audio::Sound;
use crate::audio::bank::plan::{Kind, Span};
use crate::audio::buses::clock::BusTime;
use crate::audio::sources::NewPart;

/// An event has at most so many sounds going at once, and as many containers. More are left out.
const MOST_AT_ONCE: usize = 512;

impl Player<'_> {
    /// Gives when what follows it starts, if it has a length.
    pub(super) fn start(&mut self, number: usize, mut entrance: Entrance) -> Option<BusTime> {
        let (event, node) = (self.event, &self.event.nodes[number]);
        let seed = entrance.seeds[node.depth];
        let draw = |span: Span, draw| match span.0 == span.1 {
            true => span.0,
            false => span.at(share(seed, number, draw)),
        };
        if node.delay.1 > 0.0 {
            entrance.start += self.time(draw(node.delay, Draw::Delay));
        }
        let end = node.length.map(|length| entrance.start + self.exact(draw(length, Draw::Length)));
        if entrance.owner.task != 0 {
            self.run.reach(entrance.owner, end.unwrap_or(entrance.start));
        }
        let is_let_go = node.is_endless && self.run.released_at.is_some();
        if self.starts_left == 0
            || node.chance < 1.0 && share(seed, number, Draw::Chance) >= node.chance
        {
            return end;
        }
        self.starts_left -= 1;
        if node.attack > 0.0 {
            entrance.rise = Some((on_sample(entrance.start), self.time(node.attack)));
        }
        for note in &node.notes {
            let time = on_sample(entrance.start) + self.time(note.time);
            if self.run.from.is_none_or(|from| time >= from.0)
                && self.run.notes.len() < 16 * MOST_AT_ONCE
            {
                self.run.notes.push((time, entrance.owner, note.clone()));
                self.ensemble.last_until(time + 1);
            }
        }
        match &node.kind {
            Kind::Sound { .. } if is_let_go => {}
            Kind::Sound { sound, loops } => {
                self.sound(number, (sound, *loops), entrance, draw(node.skip, Draw::Skip));
            }
            Kind::Layers => node.children.iter().for_each(|&child| _ = self.start(child, entrance)),
            Kind::Pick(order) => {
                let weights =
                    (node.children.len(), |it: usize| event.nodes[node.children[it]].weight);
                let picked =
                    pick(*order, self.memory.of(number), weights, share(seed, number, Draw::Pick));
                return end.or(self.start(node.children[picked], entrance));
            }
            Kind::Switch { .. } | Kind::Chain | Kind::Repeat { .. } => {
                if self.run.tasks.len() < MOST_AT_ONCE && self.run.serials < u32::MAX - 1 {
                    self.run.serials += 1;
                    self.run.tasks.push(Task {
                        serial: self.run.serials,
                        node: number,
                        entrance,
                        turns: 0,
                        next: Some(entrance.start),
                        reached: entrance.start,
                        case: None,
                        is_over: false,
                    });
                }
            }
        }
        end
    }

    fn sound(
        &mut self,
        node: usize,
        (sound, loops): (&Sound, bool),
        entrance: Entrance,
        mut skip: f64,
    ) {
        let Entrance { mut rise, displacement, seeds, owner, .. } = entrance;
        let (voicing, sends) = self.voicing(node, &seeds);
        let planned = if entrance.is_join { entrance.start } else { on_sample(entrance.start) };
        let mut start = planned;
        if let Some((from, fade)) = self.run.from.filter(|from| start < from.0) {
            let (pitch, length) = (f64::from(voicing.pitch), sound.duration().as_f64() - skip);
            skip += self.seconds(from - start) * pitch;
            if !loops && skip >= sound.duration().as_f64() {
                return self.run.reach(owner, start + self.exact(length / pitch));
            }
            (start, rise) =
                (from, rise.filter(|it| it.0 + it.1 > from + fade).or(Some((from, fade))));
        }
        if self.run.parts.len() >= MOST_AT_ONCE {
            return;
        }
        let id = self.ensemble.add(NewPart {
            sound,
            start,
            skip: skip.into(),
            loops,
            rise: rise.filter(|rise| rise.0 + rise.1 > start),
            voicing,
            displacement,
            keeps_pitch: self.event.music.is_some(),
        });
        if self.event.has_sends {
            self.send(id, &sends);
        }
        let end = if owner.task == 0 { None } else { self.ensemble.end_of(id) };
        self.run.parts.push(Part {
            id,
            node,
            start: planned,
            seeds,
            owner,
            loops,
            end,
            is_cut: false,
        });
    }

    /// Takes back all that some turns of a task started, none of which has begun.
    pub(super) fn withdraw(&mut self, task: u32, turns: &Range<u32>) {
        let mut parts = std::mem::take(&mut self.run.parts);
        parts.retain(|part| {
            let goes = self.run.is_under(part.owner, task, turns);
            if goes {
                self.ensemble.remove(part.id);
            }
            !goes
        });
        self.run.parts = parts;
        self.end_plans(task, turns, BusTime::MIN);
    }

    /// Fades out all that some turns of a task started.
    pub(super) fn fade(&mut self, task: u32, turns: &Range<u32>, start: BusTime, length: BusTime) {
        for place in 0..self.run.parts.len() {
            let Part { id, owner, .. } = self.run.parts[place];
            if self.run.is_under(owner, task, turns) {
                self.ensemble.fade_out(id, start, length);
            }
        }
    }

    /// Has the containers under some turns of a task start no more, and drops notes from a time on.
    pub(super) fn end_plans(&mut self, task: u32, turns: &Range<u32>, time: BusTime) {
        let mut notes = std::mem::take(&mut self.run.notes);
        notes.retain(|note| note.0 < time || !self.run.is_under(note.1, task, turns));
        self.run.notes = notes;
        for place in 0..self.run.tasks.len() {
            if self.run.is_under(self.run.tasks[place].entrance.owner, task, turns) {
                let task = &mut self.run.tasks[place];
                (task.is_over, task.next) = (true, Some(time.max(task.entrance.start)));
                if time == BusTime::MIN {
                    // A turn that is taken back is numbered again, and must not find these under it.
                    task.entrance.owner.turn = u32::MAX - 1;
                }
            }
        }
    }

    /// When all that a turn started is over, or has had its length. `None` while that is unknown.
    pub(super) fn end_of_turn(&mut self, place: usize) -> Option<BusTime> {
        let task = self.run.tasks[place];
        let (owner, mut end) =
            (Owner { task: task.serial, turn: task.turns.wrapping_sub(1) }, task.reached);
        for part in self.run.parts.iter_mut().filter(|part| part.owner == owner) {
            if !part.is_cut && self.ensemble.has(part.id) {
                part.end = self.ensemble.end_of(part.id);
            }
            end = end.max(part.end?);
        }
        for inner in place + 1..self.run.tasks.len() {
            let task = self.run.tasks[inner];
            if task.entrance.owner == owner {
                end = end.max(match self.event.nodes[task.node].kind {
                    Kind::Switch { .. }
                        if task.is_over || !self.event.nodes[task.node].is_endless =>
                    {
                        self.end_of_turn(inner)?
                    }
                    _ => task.next.filter(|_| task.is_over)?,
                });
            }
        }
        Some(end)
    }
}
