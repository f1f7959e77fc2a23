//! Moves an event on: plans the turns of its containers, lets it go, and changes its script.

use std::f64::consts::TAU;

use glam::Vec3;

use super::chance::{Draw, mix, share};
use super::player::{Player, on_sample};
use super::run::{Entrance, Owner, Task};
use crate::audio::bank::plan::{Kind, SEED_DEPTHS};
use crate::audio::buses::clock::BusTime;

/// In seconds: the least from one turn to the next, a loop's release if it has none, the fade into
/// a sound that is joined late, and the cross-fade to an edited event.
const SHORTEST_TURN: f64 = 0.001;
const USUAL_RELEASE: f64 = 0.02;
const JOIN: f64 = 0.006;
const CHANGE_OVER: f64 = 0.05;
/// A repeat that was not heard for longer than this, in seconds, does not work out all that it missed.
const LONGEST_CATCH_UP: f64 = 4.0;

impl Player<'_> {
    /// Starts a new event.
    pub fn begin(&mut self) {
        self.run.steered_by = self.parameters.revision;
        match self.event.music {
            Some(_) => self.run.score = Some(Box::default()),
            None => _ = self.start(0, self.root()),
        }
        if !self.run.tasks.is_empty() || self.run.score.is_some() {
            self.plan();
        }
        if self.event.nodes[0].is_endless {
            self.ensemble.set_endless(true);
        }
    }

    pub(super) fn root(&self) -> Entrance {
        Entrance { seeds: [self.run.seed; SEED_DEPTHS], ..Entrance::default() }
    }

    /// Says that it was not looked at in the last update.
    pub fn wake(&mut self) {
        let from = on_sample(self.soonest);
        if self.now > 0 && self.run.from.is_none_or(|old| old.0 < from) {
            self.run.from = Some((from, self.time(JOIN)));
        }
    }

    pub fn update(&mut self) {
        self.tell();
        if !self.run.tasks.is_empty() || self.run.score.is_some() {
            self.plan();
            self.tidy();
        }
        let revision = self.parameters.revision;
        let is_stale = std::mem::replace(&mut self.run.steered_by, revision) != revision;
        if self.event.is_restless || is_stale && self.event.is_steered {
            self.steer();
        }
    }

    fn plan(&mut self) {
        self.conduct();
        // A turn can wait on a container inside it, which comes later in the list.
        let mut starts = usize::MAX;
        while std::mem::replace(&mut starts, self.starts_left) != self.starts_left {
            let mut place = 0;
            while place < self.run.tasks.len() {
                if !self.run.tasks[place].is_over {
                    self.advance(place);
                }
                place += 1;
            }
        }
        let nodes = &self.event.nodes;
        let is_open = |task: &Task| {
            let node = &nodes[task.node];
            !task.is_over && (node.is_endless || !matches!(node.kind, Kind::Switch { .. }))
        };
        let is_open = self.run.tasks.iter().any(is_open) || self.has_more_music();
        self.ensemble.set_open(is_open);
    }

    fn advance(&mut self, place: usize) {
        let node = &self.event.nodes[self.run.tasks[place].node];
        let turns = match node.kind {
            Kind::Switch { parameter, ref labels, fade } => {
                let label = self.level(parameter).1.label;
                let case = labels.iter().position(|&it| it == label).unwrap_or(labels.len());
                return self.switch(place, node.children.get(case).copied(), fade);
            }
            Kind::Repeat { times: Some(times), .. } => times,
            Kind::Repeat { .. } => {
                if self.run.released_at.is_some() {
                    0
                } else {
                    u32::MAX - 2
                }
            }
            _ => node.children.len() as u32,
        };
        while self.starts_left > 0 {
            let Some(next) = self.run.tasks[place].next.or_else(|| self.end_of_turn(place)) else {
                return;
            };
            let task = &mut self.run.tasks[place];
            if task.turns >= turns {
                if !std::mem::replace(&mut task.is_over, true) {
                    // So that the containers around it are looked at again.
                    self.starts_left -= 1;
                }
                task.next = Some(task.next.map_or(next, on_sample));
                return;
            }
            if next >= self.horizon && (task.turns > 0 || next > 0) {
                return;
            }
            self.turn(place, next);
        }
    }

    fn turn(&mut self, place: usize, mut start: BusTime) {
        let Task { serial, node: number, mut entrance, turns: mut turn, .. } =
            self.run.tasks[place];
        let node = &self.event.nodes[number];
        let child = node.children[turn as usize % node.children.len()];
        if let Kind::Repeat { times, metres } = node.kind {
            let behind =
                self.run.from.map_or(0, |from| from.0 - start - self.time(LONGEST_CATCH_UP));
            if behind > 0 && times.is_none() {
                let inner = &self.event.nodes[child];
                let step =
                    inner.length.map_or(behind, |it| self.exact(it.at(0.5) + inner.delay.at(0.5)));
                start += behind / step * step;
                turn =
                    turn.saturating_add((behind / step).try_into().unwrap_or(0)).min(u32::MAX - 3);
            }
            let seed = mix(entrance.seeds[node.depth], u64::from(turn) << 16 | number as u64);
            entrance.seeds[self.event.nodes[child].depth..].fill(seed);
            if let Some(metres) = metres {
                let (sin, cos) = (TAU * share(seed, number, Draw::Heading)).sin_cos();
                let radius = metres.at(share(seed, number, Draw::Radius));
                let offset = Vec3::new((radius * cos) as f32, 0.0, (radius * sin) as f32);
                entrance.displacement = Some(entrance.displacement.unwrap_or_default() + offset);
            }
        }
        let owner = Owner { task: serial, turn };
        let shortest =
            start + if matches!(node.kind, Kind::Chain) { 0 } else { self.time(SHORTEST_TURN) };
        let task = &mut self.run.tasks[place];
        (task.turns, task.reached) = (turn + 1, shortest);
        if on_sample(start) >= self.now {
            self.run.coming.push((owner, start));
        }
        let task = self.run.tasks[place];
        let is_join = if turn == 0 { entrance.is_join } else { task.next.is_none() };
        self.starts_left -= 1;
        self.run.tasks[place].next =
            self.start(child, Entrance { start, owner, is_join, ..entrance });
    }

    /// Follows its parameter until it begins, and for as long as it goes on if it has no end.
    fn switch(&mut self, place: usize, case: Option<usize>, fade: f64) {
        let Task { serial, node, mut entrance, turns, case: old, .. } = self.run.tasks[place];
        let is_pending = entrance.start >= self.soonest;
        let is_live = self.event.nodes[node].is_endless && self.run.released_at.is_none();
        if turns == 0 || case != old && (is_pending || is_live) {
            if is_pending {
                self.withdraw(serial, &(0..turns));
            } else if turns > 0 {
                let (start, length) = (on_sample(self.soonest), self.time(fade.max(JOIN)));
                self.fade(serial, &(0..turns), start, length);
                self.end_plans(serial, &(0..turns), start);
                (entrance.start, entrance.rise) = (start, Some((start, length)));
            }
            let task = &mut self.run.tasks[place];
            (task.turns, task.case, task.reached) =
                (turns.wrapping_add(1).max(1), case, entrance.start);
            entrance.owner = Owner { task: serial, turn: task.turns - 1 };
            case.into_iter().for_each(|case| _ = self.start(case, entrance));
        }
        self.run.tasks[place].is_over = !is_pending && !is_live;
    }

    /// Forgets what is over.
    fn tidy(&mut self) {
        let (run, now) = (&mut *self.run, self.now);
        run.coming.retain(|turn| on_sample(turn.1) >= now);
        for place in (0..run.parts.len()).rev() {
            if !self.ensemble.has(run.parts[place].id) {
                let part = run.parts.remove(place);
                run.reach(part.owner, part.end.unwrap_or(now));
            }
        }
        for place in (0..run.tasks.len()).rev() {
            let task = run.tasks[place];
            let parts = run.parts.iter().map(|it| it.owner).chain(run.notes.iter().map(|it| it.1));
            let mut owners = parts.chain(run.tasks[place..].iter().map(|it| it.entrance.owner));
            if task.is_over && owners.all(|owner| owner.task != task.serial) {
                run.tasks.remove(place);
                let is_switch = matches!(self.event.nodes[task.node].kind, Kind::Switch { .. });
                run.reach(
                    task.entrance.owner,
                    task.next.filter(|_| !is_switch).unwrap_or(task.reached),
                );
            }
        }
    }

    /// Ends its loops and repeats, so that what follows them plays.
    pub fn release(&mut self) {
        if self.run.released_at.is_some() {
            return;
        }
        self.plan();
        let time = on_sample(self.soonest);
        self.run.released_at = Some(time);
        self.ensemble.set_endless(false);
        self.release_music();
        for place in 0..self.run.tasks.len() {
            let Task { serial, node, is_over, .. } = self.run.tasks[place];
            let is_endless =
                matches!(self.event.nodes[node].kind, Kind::Repeat { times: None, .. });
            // A trigger that is let go at once still fires once.
            let is_coming =
                |it: &&(Owner, BusTime)| it.0.task == serial && on_sample(it.1) >= time && it.1 > 0;
            let first = self.run.coming.iter().find(is_coming).copied();
            if let Some((Owner { turn, .. }, start)) = first.filter(|_| is_endless && !is_over) {
                self.withdraw(serial, &(turn..u32::MAX - 1));
                let task = &mut self.run.tasks[place];
                (task.turns, task.next) = (turn, Some(start));
            }
        }
        for place in 0..self.run.parts.len() {
            let part = self.run.parts[place];
            let node = &self.event.nodes[part.node];
            if part.loops && part.start >= time {
                self.ensemble.remove(part.id);
                (self.run.parts[place].end, self.run.parts[place].is_cut) =
                    (Some(part.start), true);
            } else if part.loops {
                let grid = node.grid.map_or(1, |grid| self.exact(grid));
                let cut =
                    on_sample(part.start + (time - part.start + grid - 1) / grid * grid).max(time);
                self.ensemble.fade_out(
                    part.id,
                    cut,
                    self.time(node.release.unwrap_or(USUAL_RELEASE).max(JOIN)),
                );
                (self.run.parts[place].end, self.run.parts[place].is_cut) = (Some(cut), true);
            } else if let Some(release) = node.release.filter(|_| part.start < time) {
                self.ensemble.fade_out(part.id, time, self.time(release.max(JOIN)));
            }
        }
        self.plan();
    }

    /// Fades out all that it has started, for a script of another shape to take over.
    pub fn leave(&mut self) {
        let (start, length) = (on_sample(self.soonest), self.time(CHANGE_OVER));
        for part in &self.run.parts {
            match part.start >= start {
                true => self.ensemble.remove(part.id),
                false => self.ensemble.fade_out(part.id, start, length),
            }
        }
        self.run.forget_plans();
        self.run.from = (start > 0).then_some((start, length));
    }

    /// Joins its new script where the old one had got to.
    pub fn rejoin(&mut self) {
        if self.event.music.is_some() && self.run.score.is_some() {
            self.rejoin_music();
        } else {
            self.run.score = None;
            self.begin();
        }
        self.plan();
        self.ensemble.set_endless(self.event.nodes[0].is_endless);
    }

    /// Takes the numbers of a script that has the same shape as the old one.
    pub fn retune(&mut self) {
        for part in &self.run.parts {
            self.ensemble.silence_sends(part.id);
        }
        self.steer();
        self.retune_music();
    }

    /// Whether it would go on for ever if left alone.
    pub fn is_endless(&self) -> bool {
        (self.event.nodes[0].is_endless || self.run.score.is_some())
            && self.run.released_at.is_none()
    }
}
