//! Applies limits and cooldowns on the frame where each sound would start.
//!
//! The mixer must know of a start before it comes, so each update plans every start that is due,
//! in order. A verdict stands once its frame has come. The rest are planned anew by the next update.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::limit::{Limit, Steal, Tally};
use super::scene::{FLOOR, Scene};
use crate::audio::EndReason;
use crate::audio::buses::clock::{BusTime, bus_frames};
use crate::audio::cadence::Tick;
use crate::id::RawId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ruling {
    /// It starts. If it is heard, so do its cooldowns.
    Starts {
        is_heard: bool,
    },
    Ends(EndReason),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub source: RawId,
    pub frame: i64,
    pub ruling: Ruling,
}

/// A source that counts. The fields are in the order in which sources give way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    priority: u8,
    /// The bits of its audibility, or 0 where age decides.
    level: u32,
    first_frame: i64,
    order: u32,
    index: u32,
}

/// The sources under one tally, in each order. Those that have left stay until they come to the top.
#[derive(Debug, Default)]
struct Pool {
    count: u32,
    by_age: BinaryHeap<Reverse<Claim>>,
    by_level: BinaryHeap<Reverse<Claim>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    Counted,
    Out,
}

#[derive(Debug, Default)]
pub(super) struct Rations {
    /// When each cooldown ends, on the clock of the bus of the source that started it.
    cooldowns: HashMap<Tally, (u16, BusTime)>,
    sweep_at: usize,
    /// In the order of their frames.
    pub verdicts: Vec<Verdict>,

    arrivals: BinaryHeap<Reverse<(i64, u32, u32)>>,
    standings: HashMap<u32, Standing>,
    ends: BinaryHeap<Reverse<(i64, u32)>>,
    pool_numbers: HashMap<Tally, usize>,
    pools: Vec<Pool>,
    /// The frame at which each cooldown that the plan starts will end.
    planned_cooldowns: HashMap<Tally, i64>,
    victims: Vec<usize>,
    /// A source that the plan counted on has changed since.
    is_stale: bool,
}

impl Rations {
    /// Adds a source to the plan, if it has limits to pass and starts by the frame `until`.
    pub fn expect(&mut self, scene: &Scene, index: usize, now: i64, until: i64) {
        let source = &scene.sources[index];
        if source.limits.any()
            && source.admitted_at.is_none()
            && !source.loading
            && let Some(frame) = scene.first_frame(index).filter(|&frame| frame <= until)
        {
            self.arrivals.push(Reverse((
                frame.max(now),
                scene.emitters[index].order,
                index as u32,
            )));
        }
    }

    pub fn has_arrivals(&self) -> bool {
        !self.arrivals.is_empty()
    }

    /// Begins a plan, from the sources that can be heard now.
    pub fn begin(&mut self, scene: &Scene, audible: impl Iterator<Item = usize>, now: i64) {
        for pool in &mut self.pools[..self.pool_numbers.len()] {
            pool.count = 0;
            pool.by_age.clear();
            pool.by_level.clear();
        }
        self.pool_numbers.clear();
        self.standings.clear();
        self.ends.clear();
        self.planned_cooldowns.clear();
        for index in audible.filter(|&index| scene.sources[index].admitted_at.is_some()) {
            self.count(scene, index, now);
        }
    }

    /// Rules on the next start, and adds to the verdicts. Returns false when there is none left.
    pub fn rule(&mut self, scene: &Scene, tick: Tick) -> bool {
        let Some(Reverse((frame, _, index))) = self.arrivals.pop() else { return false };
        let (index, now) = (index as usize, tick.now);
        // A queue may have moved it since.
        if self.standings.contains_key(&(index as u32))
            || !scene.is_live(index)
            || scene.first_frame(index).is_none_or(|first| first.max(now) != frame)
        {
            return true;
        }
        while let Some(&Reverse((end, ended))) = self.ends.peek()
            && end <= frame
        {
            self.ends.pop();
            self.discount(scene, ended as usize);
        }
        self.standings.insert(index as u32, Standing::Out);
        let is_heard = scene.audibility(index, now) >= FLOOR && scene.end_frame(index) > frame;
        let loss = if is_heard { self.make_room(scene, index, frame, now).err() } else { None };
        while let Some(victim) = self.victims.pop() {
            match loss {
                Some(_) => self.count(scene, victim, now),
                None => self.pass(scene, victim, frame, Ruling::Ends(EndReason::Stolen)),
            }
        }
        self.pass(scene, index, frame, loss.map_or(Ruling::Starts { is_heard }, Ruling::Ends));
        if is_heard && loss.is_none() {
            self.count(scene, index, now);
            for (tally, end) in cooldowns_of(scene, index, frame, tick) {
                self.planned_cooldowns.insert(tally, scene.clock(index).reaches(end));
            }
        }
        true
    }

    /// Ends a plan.
    pub fn close(&mut self) {
        self.is_stale = false;
    }

    /// Notes that a source has ended, or will end at another time.
    pub fn note_change(&mut self, index: usize) {
        self.is_stale |= !self.verdicts.is_empty() && self.standings.contains_key(&(index as u32));
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale && !self.verdicts.is_empty()
    }

    /// Starts the cooldowns of a source that has been heard to start.
    pub fn start_cooldowns(&mut self, scene: &Scene, index: usize, frame: i64, tick: Tick) {
        if self.cooldowns.len() >= self.sweep_at {
            let runs = |&(bus, end): &(u16, _)| end > scene.buses[usize::from(bus)].clock.at(frame);
            self.cooldowns.retain(|_, cooldown| runs(cooldown));
            self.sweep_at = 2 * self.cooldowns.len() + 64;
        }
        for (tally, end) in cooldowns_of(scene, index, frame, tick) {
            self.cooldowns.insert(tally, (scene.emitters[index].bus, end));
        }
    }

    fn pass(&mut self, scene: &Scene, index: usize, frame: i64, ruling: Ruling) {
        self.verdicts.push(Verdict { source: scene.raw_id(index), frame, ruling });
    }

    fn is_cooling(&self, scene: &Scene, tally: Tally, frame: i64) -> bool {
        // What was started on a bus that is now paused must not keep others quiet for good.
        let runs = |&(bus, end): &(u16, BusTime)| {
            let clock = &scene.buses[usize::from(bus)].clock;
            !clock.is_paused() && end > clock.at(frame)
        };
        match self.planned_cooldowns.get(&tally) {
            Some(&end) => end > frame,
            None => self.cooldowns.get(&tally).is_some_and(runs),
        }
    }

    /// Moves to `victims` those that must give way to a source, or says why it must itself.
    fn make_room(
        &mut self,
        scene: &Scene,
        index: usize,
        frame: i64,
        now: i64,
    ) -> Result<(), EndReason> {
        let limits = &scene.sources[index].limits;
        if limits.iter().any(|(tally, limit)| limit.cools() && self.is_cooling(scene, tally, frame))
        {
            return Err(EndReason::Refused);
        }
        let own = claim_of(scene, index, now);
        for (tally, limit) in limits.counted() {
            let pool = self.pool_of(tally);
            while self.pools[pool].count >= limit.sources {
                let victim = self.weakest(pool, limit).ok_or(EndReason::Refused)?;
                match (victim.priority.cmp(&own.priority), limit.steal) {
                    (std::cmp::Ordering::Less, _) => {}
                    (std::cmp::Ordering::Greater, _) | (_, Steal::Refuse) => {
                        return Err(EndReason::Refused);
                    }
                    (_, Steal::Quietest) if victim.level > own.level => {
                        return Err(EndReason::Stolen);
                    }
                    _ => {}
                }
                self.discount(scene, victim.index as usize);
                self.victims.push(victim.index as usize);
            }
        }
        Ok(())
    }

    fn weakest(&mut self, pool: usize, limit: &Limit) -> Option<Claim> {
        let Pool { by_age, by_level, .. } = &mut self.pools[pool];
        let claims = if limit.steal == Steal::Quietest { by_level } else { by_age };
        while self.standings[&claims.peek()?.0.index] == Standing::Out {
            claims.pop();
        }
        claims.peek().map(|claim| claim.0)
    }

    fn pool_of(&mut self, tally: Tally) -> usize {
        let next = self.pool_numbers.len();
        self.pools.resize_with(self.pools.len().max(next + 1), Pool::default);
        *self.pool_numbers.entry(tally).or_insert(next)
    }

    fn count(&mut self, scene: &Scene, index: usize, now: i64) {
        let claim = claim_of(scene, index, now);
        self.standings.insert(claim.index, Standing::Counted);
        self.ends.push(Reverse((scene.end_frame(index), claim.index)));
        for (tally, _) in scene.sources[index].limits.counted() {
            let pool = self.pool_of(tally);
            self.pools[pool].count += 1;
            self.pools[pool].by_age.push(Reverse(Claim { level: 0, ..claim }));
            self.pools[pool].by_level.push(Reverse(claim));
        }
    }

    fn discount(&mut self, scene: &Scene, index: usize) {
        if self.standings.insert(index as u32, Standing::Out) == Some(Standing::Counted) {
            for (tally, _) in scene.sources[index].limits.counted() {
                self.pools[self.pool_numbers[&tally]].count -= 1;
            }
        }
    }
}

fn claim_of(scene: &Scene, index: usize, now: i64) -> Claim {
    let emitter = &scene.emitters[index];
    Claim {
        priority: emitter.priority,
        level: scene.audibility(index, now).to_bits(),
        first_frame: scene.sources[index]
            .admitted_at
            .unwrap_or_else(|| scene.first_frame(index).unwrap_or(now).max(now)),
        order: emitter.order,
        index: index as u32,
    }
}

/// When each cooldown ends that a source starts at a frame.
fn cooldowns_of(
    scene: &Scene,
    index: usize,
    frame: i64,
    tick: Tick,
) -> impl Iterator<Item = (Tally, BusTime)> {
    let limits = scene.sources[index].limits.iter().filter(|(_, limit)| limit.cools());
    limits.map(move |(tally, limit)| {
        let length = bus_frames(limit.cooldown.to_frames(tick.format.rate_hz()));
        (tally, scene.clock(index).at(frame) + length)
    })
}
