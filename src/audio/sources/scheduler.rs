//! Which sources an update must look at. All the others are left alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::scene::Scene;
use crate::audio::buses::clock::{BusTime, NEVER};
use crate::audio::cadence::Tick;
use crate::audio::mixer::graph::MASTER;
use crate::id::RawId;

/// A scheduled source can be given a voice this long before it starts, to ride out a hitch.
const DUE_MILLIS: u32 = 2_000;

/// The lists that a source can be on.
#[derive(Clone, Copy, Debug)]
pub(super) enum List {
    /// It starts, resumes or finishes loading at the next update.
    Cued,
    /// Its scheduled start is near.
    Due,
    /// The game has named a frame for it to start or stop on.
    Named,
    Gliding,
}

/// What a source can be woken for.
#[derive(Clone, Copy, Debug)]
enum Alarm {
    /// It ends, loops or finishes a fade.
    Timer,
    Start,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    alarms: [BusTime; 2],
    listed: [bool; 4],
}

/// What waits on one bus's clock.
#[derive(Debug, Default)]
struct Lane {
    alarms: [BinaryHeap<Reverse<(BusTime, u32)>>; 2],
    /// An alarm that is no longer wanted stays until there are this many.
    sweep_at: [usize; 2],
    /// Cued sources, for as long as the bus is paused.
    asleep: Vec<RawId>,
}

#[derive(Debug, Default)]
pub(super) struct Scheduler {
    entries: Vec<Entry>,
    lanes: Vec<Lane>,
    lists: [Vec<RawId>; 4],
}

/// The last frame whose starts are due.
pub(super) fn due_until(tick: Tick) -> i64 {
    tick.now + i64::from(tick.format.frames_in_millis(DUE_MILLIS))
}

impl Scheduler {
    pub fn new() -> Self {
        let lists = std::array::from_fn(|_| Vec::with_capacity(512));
        Self { entries: Vec::new(), lanes: Vec::new(), lists }
    }

    pub fn add_bus(&mut self, bus: usize) {
        self.lanes.resize_with(self.lanes.len().max(bus + 1), Lane::default);
        self.lanes[bus].alarms.iter_mut().for_each(|alarms| alarms.reserve(512));
    }

    pub fn reserve(&mut self, total: usize, additional: usize) {
        self.entries.reserve(total.saturating_sub(self.entries.len()));
        self.lists[List::Cued as usize].reserve(additional);
        self.lanes[MASTER].alarms[Alarm::Timer as usize].reserve(additional);
    }

    /// Takes on a new source, in place of any that had its index.
    pub fn insert(&mut self, index: usize) {
        let entry = Entry { alarms: [NEVER; 2], listed: [false; 4] };
        self.entries.resize(self.entries.len().max(index + 1), entry);
        self.entries[index] = entry;
    }

    pub fn is_on(&self, list: List, index: usize) -> bool {
        self.entries[index].listed[list as usize]
    }

    pub fn enlist(&mut self, list: List, scene: &Scene, index: usize) {
        if !std::mem::replace(&mut self.entries[index].listed[list as usize], true) {
            self.lists[list as usize].push(scene.raw_id(index));
        }
    }

    pub fn iter(&self, list: List, scene: &Scene) -> impl Iterator<Item = usize> {
        self.lists[list as usize].iter().filter_map(|&id| scene.live(id))
    }

    /// The source at a place in a list, or `None` past its end. One that has ended is `Some(None)`.
    pub fn get(&self, list: List, scene: &Scene, place: usize) -> Option<Option<usize>> {
        self.lists[list as usize].get(place).map(|&id| scene.live(id))
    }

    /// Takes off a list the sources that have ended, and those for which `keep` is false.
    pub fn retain(&mut self, list: List, scene: &Scene, mut keep: impl FnMut(usize) -> bool) {
        self.lists[list as usize].retain(|&id| {
            scene.live(id).is_some_and(|index| {
                self.entries[index].listed[list as usize] = keep(index);
                self.entries[index].listed[list as usize]
            })
        });
    }

    /// Sets aside the cued sources of paused buses, so that they cost nothing meanwhile.
    pub fn put_to_sleep(&mut self, scene: &Scene) {
        self.lists[List::Cued as usize].retain(|&id| {
            let Some(index) = scene.live(id) else { return false };
            let sleeps = scene.clock(index).is_paused() && !scene.sources[index].loading;
            if sleeps {
                let asleep = &mut self.lanes[usize::from(scene.emitters[index].bus)].asleep;
                if asleep.len() == asleep.capacity() {
                    asleep.retain(|&id| scene.live(id).is_some());
                    asleep.reserve(asleep.len());
                }
                asleep.push(id);
            }
            !sleeps
        });
    }

    pub fn wake_bus(&mut self, bus: usize) {
        self.lists[List::Cued as usize].append(&mut self.lanes[bus].asleep);
    }

    /// Puts a source on the lists and sets the alarms that it now needs. `time` is its bus's.
    pub fn file(&mut self, scene: &Scene, index: usize, time: BusTime) {
        let source = &scene.sources[index];
        for (list, belongs) in [
            (List::Cued, source.needs_admission()),
            (List::Named, source.has_named_frames()),
            (List::Gliding, source.glides()),
        ] {
            if belongs {
                self.enlist(list, scene, index);
            }
        }
        let mut wake = source.stop_time().unwrap_or(NEVER);
        // Until an update has seen a scheduled source, it is not known whether it starts late.
        if source.is_running() && !source.scheduled {
            let timeline = &source.timeline;
            let wrap = source.loops_told.and_then(|told| source.route.wrap_frame(told + 1));
            let wakes = [
                source.natural_end(),
                Some(timeline.volume.end()).filter(|&end| end > time),
                wrap.map(|frame| timeline.reaches(frame)),
            ];
            wake = wakes.into_iter().flatten().fold(wake, BusTime::min);
            if timeline.is_pending(time) && !self.is_on(List::Due, index) {
                self.set(Alarm::Start, scene, index, timeline.begin());
            }
        }
        self.set(Alarm::Timer, scene, index, wake);
    }

    /// An alarm that goes off too soon is harmless, so one that is set is only ever brought forward.
    fn set(&mut self, alarm: Alarm, scene: &Scene, index: usize, time: BusTime) {
        let (kind, bus) = (alarm as usize, scene.emitters[index].bus);
        if time >= self.entries[index].alarms[kind] {
            return;
        }
        let lane = &mut self.lanes[usize::from(bus)];
        if lane.alarms[kind].len() >= lane.sweep_at[kind] {
            lane.alarms[kind].retain(|&Reverse((time, index))| {
                is_set(&self.entries, scene, index as usize, kind, bus.into(), time)
            });
            lane.sweep_at[kind] = 2 * lane.alarms[kind].len() + 256;
        }
        self.entries[index].alarms[kind] = time;
        lane.alarms[kind].push(Reverse((time, index as u32)));
    }

    /// Names each source whose alarm goes off by a frame, with the frame at which it does.
    fn ring(&mut self, alarm: Alarm, scene: &Scene, until: i64, mut rung: impl FnMut(i64, usize)) {
        let kind = alarm as usize;
        for (bus, lane) in self.lanes.iter_mut().enumerate() {
            let (alarms, clock) = (&mut lane.alarms[kind], &scene.buses[bus].clock);
            while let Some(&Reverse((time, index))) = alarms.peek()
                && time <= clock.at(until)
            {
                alarms.pop();
                if is_set(&self.entries, scene, index as usize, kind, bus, time) {
                    self.entries[index as usize].alarms[kind] = NEVER;
                    rung(clock.reaches(time), index as usize);
                }
            }
        }
    }

    /// Lists the sources whose timers have run out, soonest first.
    pub fn take_timers(&mut self, scene: &Scene, now: i64, woken: &mut Vec<(i64, u32, usize)>) {
        self.ring(Alarm::Timer, scene, now, |frame, index| {
            woken.push((frame, scene.emitters[index].order, index));
        });
        woken.sort_unstable();
    }

    /// Moves the sources whose start is near to [`List::Due`].
    pub fn take_starts(&mut self, scene: &Scene, tick: Tick) {
        let mut due = std::mem::take(&mut self.lists[List::Due as usize]);
        let known = due.len();
        self.ring(Alarm::Start, scene, due_until(tick), |_, index| due.push(scene.raw_id(index)));
        let mut place = 0;
        due.retain(|id| {
            place += 1;
            let listed = &mut self.entries[id.index as usize].listed[List::Due as usize];
            place <= known || !std::mem::replace(listed, true)
        });
        self.lists[List::Due as usize] = due;
    }
}

fn is_set(
    entries: &[Entry],
    scene: &Scene,
    index: usize,
    kind: usize,
    bus: usize,
    time: BusTime,
) -> bool {
    entries[index].alarms[kind] == time
        && scene.is_live(index)
        && usize::from(scene.emitters[index].bus) == bus
}
