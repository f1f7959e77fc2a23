//! Owns the banks and the events that are playing, and moves those on in each update.

use std::collections::HashMap;
use std::sync::Arc;

use super::handle::Bank;
use super::house::House;
use super::mix::Desk;
use super::parameters::Parameters;
use super::play::{Binding, Memory, Player, Run, Script, Surroundings, mix};
use super::queues::Queues;
use super::shelf::Shelf;
use crate::audio::buses::clock::TIME_BITS;
use crate::audio::control::Director;
use crate::audio::sources::When;
use crate::audio::{Audio, AudioEvent, BankId, Cue, Inaudible, SourceId};
use crate::tasks::{Job, Jobs};
use crate::{AudioTime, RejectReason};

/// An event by name, whichever bank it is in.
#[derive(Default)]
struct Entry {
    /// `None` until it is played after the banks last changed.
    script: Option<Arc<Script>>,
    memory: Memory,
}

#[derive(Default)]
pub(super) struct Instance {
    /// `None` while it is free.
    script: Option<Arc<Script>>,
    entry: usize,
    pub run: Run,
    is_awake: bool,
    is_lively: bool,
    /// Whether its falloff and its priority are the bank's.
    follows_bank: [bool; 2],
}

#[derive(Default)]
pub(super) struct Studio {
    pub shelf: Shelf,
    pub desk: Desk,
    pub house: House,
    pub parameters: Parameters,
    pub instances: Vec<Instance>,
    free: Vec<u32>,
    entries: Vec<Entry>,
    numbers: HashMap<u64, usize>,
    queues: Queues,
    /// Those that are looked at in every update.
    awake: Vec<u32>,
    /// How many are looked at while they are in earshot.
    lively: usize,
    heard: Vec<u32>,
    news: Vec<(AudioTime, AudioEvent)>,
    /// Jobs that free what has been unloaded.
    chores: Vec<Job<()>>,
    updates: u64,
    revision: u64,
    /// The master's time at the last update.
    time: f64,
}

/// Seconds on the master's clock: now, and by the next update.
pub(super) fn master_seconds(audio: &Audio) -> [f64; 2] {
    let ticks_a_second = f64::from(audio.format().rate_hz()) * f64::from(1 << TIME_BITS);
    audio.master_times().map(|time| time as f64 / ticks_a_second)
}

fn surroundings(audio: &Audio) -> Surroundings {
    let rate_hz = audio.format().rate_hz().into();
    Surroundings { rate_hz, time: master_seconds(audio)[1], ahead: audio.frames_ahead() }
}

fn dress(Script { event, binding }: &Script, cue: &Cue) -> Cue {
    let (rules, mut cue) = (&event.rules, cue.clone());
    cue.bus = cue.bus.or(rules.bus.map(|bus| binding.buses[bus]));
    if let Some(falloff) = rules.falloff.as_ref().filter(|_| !cue.has_falloff) {
        cue.falloff = falloff.clone();
    }
    cue.priority = rules.priority.filter(|_| !cue.has_priority).unwrap_or(cue.priority);
    rules.limits.iter().for_each(|limits| cue.add_limits(limits));
    let shaping = &mut cue.shaping;
    shaping.cone = shaping.cone.or(rules.cone);
    shaping.doppler = if shaping.doppler == 0.0 { rules.doppler } else { shaping.doppler };
    shaping.air = if shaping.air == 0.0 { rules.air } else { shaping.air };
    shaping.radius_m = if shaping.radius_m == 0.0 { rules.radius_m } else { shaping.radius_m };
    if cue.inaudible == Inaudible::default() {
        cue.inaudible = rules.inaudible;
    }
    cue
}

impl Studio {
    /// Does something with an event, and files it by what it then needs.
    #[inline]
    fn perform<R>(
        &mut self,
        audio: &mut Audio,
        (number, around): (u32, Surroundings),
        work: impl FnOnce(&mut Player) -> R,
    ) -> Option<R> {
        let Instance { script, entry, run, is_awake, is_lively, .. } =
            &mut self.instances[number as usize];
        let (script, ensemble) = (script.as_deref()?, audio.ensemble(run.leader)?);
        let has_slept = run.seen_in + 1 < self.updates;
        let (own, shared) = (
            (script, &mut *run, &mut self.entries[*entry].memory),
            (&self.parameters, &mut self.news),
        );
        let mut player = Player::new(own, ensemble, shared, around);
        if has_slept {
            player.wake();
        }
        let result = work(&mut player);
        if !*is_awake && run.stays_awake(&script.event) {
            *is_awake = true;
            self.awake.push(number);
        }
        let was_lively = std::mem::replace(is_lively, run.is_lively(&script.event));
        self.lively = self.lively + usize::from(*is_lively) - usize::from(was_lively);
        Some(result)
    }

    pub fn with_player<R>(
        &mut self,
        audio: &mut Audio,
        number: u32,
        work: impl FnOnce(&mut Player) -> R,
    ) -> Option<R> {
        let around = surroundings(audio);
        self.perform(audio, (number, around), work)
    }

    /// Puts a bank in a place on the shelf, in place of any that was there.
    pub fn install(&mut self, audio: &mut Audio, id: BankId, bank: &Bank) {
        let Some(place) = self.shelf.get_mut(id) else { return };
        let old = place.bank.replace(bank.clone());
        let jobs = place.watch.as_ref().map(|watch| watch.jobs.clone());
        let parameters =
            bank.plan().parameters.iter().map(|it| self.parameters.declare(it)).collect();
        self.arrange(audio, id, false);
        let buses =
            bank.buses().map(|name| self.desk.bus(name).unwrap_or(audio.master())).collect();
        if let Some(place) = self.shelf.get_mut(id) {
            place.binding = Arc::new(Binding { bank: id, buses, parameters });
        }
        self.recast(audio, id);
        self.furnish(audio, id);
        self.discard(old, jobs);
    }

    pub fn uninstall(&mut self, audio: &mut Audio, id: BankId) -> Option<()> {
        let place = self.shelf.remove(id)?;
        self.recast(audio, id);
        self.arrange(audio, id, true);
        self.furnish(audio, id);
        self.discard(place.bank, place.watch.map(|watch| watch.jobs));
        Some(())
    }

    fn arrange(&mut self, audio: &mut Audio, bank: BankId, prunes: bool) {
        let mixes: Vec<_> = self.shelf.held().map(|held| &held.0.plan().mix).collect();
        // Each bank's mix is sound alone, so these come only from banks that disagree.
        for (name, error) in self.desk.arrange(audio, &mixes, prunes) {
            audio.raise(AudioEvent::BankFailed { bank, error: error.in_file(name) });
        }
        self.desk.weigh(audio, &self.parameters);
    }

    fn furnish(&mut self, audio: &mut Audio, bank: BankId) {
        let mut house = std::mem::take(&mut self.house);
        let plans: Vec<_> = self.shelf.held().map(|held| &held.0.plan().floor).collect();
        for (name, error) in house.arrange(audio, &plans) {
            audio.raise(AudioEvent::BankFailed { bank, error: error.in_file(name) });
        }
        house.sound(audio, |audio, room, event| {
            let play = |audio: &mut Audio, cue| self.play(audio, &cue, None).unwrap_or_default();
            audio.start_tone(room, Cue::event(event), play)
        });
        self.house = house;
    }

    fn discard(&mut self, bank: Option<Bank>, jobs: Option<Jobs>) {
        self.chores.extend(bank.zip(jobs).map(|(bank, jobs)| jobs.spawn(move |_| drop(bank))));
    }

    /// Gives the events that are playing from a bank their new scripts, or stops them.
    fn recast(&mut self, audio: &mut Audio, bank: BankId) {
        self.revision += 1;
        self.entries.iter_mut().for_each(|entry| entry.script = None);
        for number in 0..self.instances.len() as u32 {
            let Instance { script, run, follows_bank, .. } = &self.instances[number as usize];
            let Some(old) = script.clone().filter(|it| it.binding.bank == bank) else { continue };
            let (leader, [falloff, priority]) = (run.leader, *follows_bank);
            if audio.tag(leader).is_none() {
                continue;
            }
            let Some((_, new)) = self.entry(old.event.key) else {
                audio.fade_out(leader, 0.05);
                continue;
            };
            let is_same = new.event.shape == old.event.shape;
            let leave = |player: &mut Player| player.is_endless().then(|| player.leave());
            if is_same || self.with_player(audio, number, leave).flatten().is_some() {
                self.instances[number as usize].script = Some(new.clone());
                self.with_player(
                    audio,
                    number,
                    |it| if is_same { it.retune() } else { it.rejoin() },
                );
            }
            let rules = &new.event.rules;
            if falloff && rules.falloff != old.event.rules.falloff {
                audio.set_falloff(leader, rules.falloff.clone().unwrap_or_default());
            }
            if priority && rules.priority != old.event.rules.priority {
                audio.set_priority(leader, rules.priority.unwrap_or(128));
            }
        }
    }

    #[inline]
    fn entry(&mut self, key: u64) -> Option<(usize, Arc<Script>)> {
        let known = self.numbers.get(&key).copied();
        if let Some(found) = known.and_then(|it| Some((it, self.entries[it].script.clone()?))) {
            return Some(found);
        }
        let (script, number) =
            (Arc::new(self.shelf.script(key)?), known.unwrap_or(self.entries.len()));
        self.numbers.insert(key, number);
        self.entries.resize_with(self.entries.len().max(number + 1), Entry::default);
        self.entries[number].script = Some(script.clone());
        Some((number, script))
    }

    fn take_loads(&mut self, audio: &mut Audio) {
        self.chores.retain(|chore| !chore.is_finished());
        for place in 0..self.shelf.order.len() {
            let bank = self.shelf.order[place];
            match self.shelf.get_mut(bank).and_then(|place| place.watch.as_mut()?.poll()) {
                Some(Ok(loaded)) => {
                    self.install(audio, bank, &loaded);
                    audio.raise(AudioEvent::BankLoaded { bank });
                }
                Some(Err(error)) => audio.raise(AudioEvent::BankFailed { bank, error }),
                None => {}
            }
        }
    }

    fn free_ended(&mut self, audio: &mut Audio) {
        while let Some(number) = audio.take_ended_script() {
            let instance = &mut self.instances[number as usize];
            self.lively -= usize::from(std::mem::take(&mut instance.is_lively));
            instance.script = None;
            instance.run.clear();
            self.free.push(number);
        }
    }
}

impl Director for Studio {
    fn dress(&self, cue: &Cue) -> Option<Cue> {
        Some(dress(&self.shelf.script(cue.event_key()?)?, cue))
    }

    fn play(
        &mut self,
        audio: &mut Audio,
        given: &Cue,
        reserved: Option<SourceId>,
    ) -> Option<SourceId> {
        let Some((entry, script)) = self.entry(given.event_key()?) else {
            audio.rejections_mut().record("play", RejectReason::StaleId);
            return None;
        };
        self.free_ended(audio);
        let mut cue = dress(&script, given);
        let queue = script.event.rules.queue.filter(|_| cue.is_valid());
        let way = queue.map(|queue| self.queues.make_way(audio, queue, cue.priority));
        if let Some((_, Some(before))) = way {
            cue.when = When::After(before);
        }
        let number = self.free.last().copied().unwrap_or(self.instances.len() as u32);
        let (source, leader) = audio.start_leader(&cue, reserved, number)?;
        if self.free.pop().is_none() {
            self.instances.push(Instance::default());
        }
        if let Some((queue, (place, _))) = queue.zip(way) {
            self.queues.insert(audio, queue, place, leader, cue.priority);
        }
        let (instance, memory) =
            (&mut self.instances[number as usize], &mut self.entries[entry].memory);
        memory.plays += 1;
        let run = &mut instance.run;
        (run.leader, run.emitter, run.weight) = (leader, cue.emitter_number(), cue.weight);
        (run.seed, run.seen_in) =
            (mix(audio.seed() ^ script.event.key, memory.plays), self.updates);
        instance.follows_bank = [!given.has_falloff, !given.has_priority];
        (instance.entry, instance.script) = (entry, Some(script));
        self.with_player(audio, number, |player| player.begin());
        Some(source)
    }

    fn release(&mut self, audio: &mut Audio, script: u32) {
        self.with_player(audio, script, |player| player.release());
    }

    fn direct(&mut self, audio: &mut Audio) {
        self.take_loads(audio);
        self.free_ended(audio);
        self.desk.weigh(audio, &self.parameters);
        let (time, around) = (master_seconds(audio)[0], surroundings(audio));
        self.parameters.pass(self.time);
        self.queues.age(audio, time - std::mem::replace(&mut self.time, time));
        self.updates += 1;

        let mut due = std::mem::take(&mut self.heard);
        for number in self.awake.drain(..) {
            self.instances[number as usize].is_awake = false;
            due.push(number);
        }
        if self.lively > 0 {
            audio.scripts_in_earshot(&mut due);
        }
        for number in due.drain(..) {
            if self.instances[number as usize].run.seen_in < self.updates {
                self.perform(audio, (number, around), |player| player.update());
                self.instances[number as usize].run.seen_in = self.updates;
            }
        }
        self.heard = due;

        self.news.sort_by_key(|news| news.0);
        let heard = self.news.partition_point(|news| news.0 <= audio.heard_time());
        self.news.drain(..heard).for_each(|news| audio.raise(news.1));
    }

    fn revision(&self) -> u64 {
        self.revision
    }
}
