//! The model's rules: who starts, who is real, and what is heard at each sample.

use foley::audio::{Inaudible, Steal};

use super::game::PACE;
use super::program::*;
use super::world::*;

const FLOOR: f64 = 1e-5;
const HYSTERESIS: f64 = 1.26;
/// Where the steps fall in the walkers' clip, in its frames.
const FIRST_STEP: f64 = 800.0;
const STRIDE: f64 = 4_000.0;

/// What the mixer should make, and by how much it may differ.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub value: f64,
    pub doubt: f64,
}

impl World {
    fn runs(&self, source: &Source) -> bool {
        !source.play.paused && self.rate(source.play.bus) > 0.0
    }

    fn plays(&self, source: &Source) -> bool {
        self.runs(source) && source.start == Start::Begun
    }

    /// What the room's wall leaves of a source, at the listener that hears it best.
    fn through_wall(&self, play: &Play) -> f64 {
        if self.has_room && play.indoors && !self.listens_indoors { WALL.into() } else { 1.0 }
    }

    fn level(&self, source: &Source) -> f64 {
        let bus_gain = above(source.play.bus).map(|bus| self.gains_at_update[bus]);
        let is_heard = !source.play.far && !source.play.muted;
        let own = source.volume.peak() * source.stop_gain() * self.through_wall(&source.play);
        AMPLITUDE * own * bus_gain.product::<f64>() * f64::from(is_heard)
    }

    /// The sources that the model cannot be sure of ranking as the engine does.
    pub fn doubtful(&self) -> Vec<usize> {
        let fades = |source: &Source| {
            source.stop_gain() < 1.0
                || source.volume.is_moving()
                || above(source.play.bus).any(|bus| self.buses[bus].volume.is_moving())
        };
        let is_doubtful = |source: &Source| source.voice == Voice::Maybe || fades(source);
        (0..self.sources.len()).filter(|&index| is_doubtful(&self.sources[index])).collect()
    }

    /// An update before a render of `len` frames. Each doubtful source is given the benefit of the
    /// doubt if it is among `favoured`.
    pub fn update(&mut self, len: usize, favoured: &[usize]) {
        self.read_named_frames();
        let gain = |bus: &Bus| bus.volume.peak() * f64::from(!(bus.muted && bus.was_muted));
        self.gains_at_update = self.buses.each_ref().map(gain);
        for index in 0..self.sources.len() {
            let is_favoured = favoured.contains(&index);
            let level = self.level(&self.sources[index]);
            if self.sources[index].voice == Voice::Maybe {
                self.blur(index);
                self.sources[index].voice = if is_favoured { Voice::Real } else { Voice::None };
            }
            let source = &mut self.sources[index];
            source.level =
                level * if is_favoured && source.voice == Voice::None { 1.02 } else { 1.0 };
            source.has_claim =
                (source.voice == Voice::Real || source.was_real) && source.rise.done > 0.0;
            source.is_new &= source.play.paused;
            if source.unsure_until == i64::MAX {
                source.unsure_until = self.now + len.min(800) as i64;
            }
        }
        loop {
            self.begin_and_end();
            self.judge();
            let before = self.sources.len();
            self.choose_voices();
            if !self.begin_and_end() && self.sources.len() == before {
                break;
            }
        }
        self.updated_at = self.now;
    }

    /// Begins the sources whose time has come, and ends those that start past their end. Returns
    /// whether any began.
    fn begin_and_end(&mut self) -> bool {
        let due = |source: &Source| matches!(source.start, Start::In(left) if left <= 0.0);
        let Some(index) = self.sources.iter().position(|it| due(it) && !it.play.paused) else {
            return false;
        };
        let source = &mut self.sources[index];
        if let Start::In(left) = std::mem::replace(&mut source.start, Start::Begun) {
            source.position -= left * f64::from(source.play.pitch);
            source.rise.done -= left;
        }
        if !source.play.looping && source.position >= SOUND_FRAMES[source.play.sound] as f64 {
            self.end(index, 0.0);
        }
        self.begin_and_end();
        true
    }

    /// Puts the sources that have just begun to their limits, in the order they were played.
    fn judge(&mut self) {
        while let Some(index) =
            self.sources.iter().position(|source| self.plays(source) && source.admitted.is_none())
        {
            let mut losers = self.losers_to(index);
            self.sources[index].admitted = Some(self.now);
            let Source { play, level, .. } = self.sources[index];
            if level >= FLOOR && losers != [index] {
                for (rule, emitter) in self.tallies(&play).collect::<Vec<_>>() {
                    self.cooldowns.retain(|it| (it.0, it.1) != (rule, emitter));
                    self.cooldowns.push((
                        rule,
                        emitter,
                        play.bus,
                        self.rules[rule].cooldown as f64,
                    ));
                }
            }
            losers.sort_unstable();
            losers.into_iter().rev().for_each(|loser| self.end(loser, 0.0));
            self.begin_and_end();
        }
    }

    fn tallies(&self, play: &Play) -> impl Iterator<Item = (usize, u64)> {
        let rules = (0..LIMITS).filter(|&rule| play.limits[rule]);
        rules.map(|rule| (rule, if self.rules[rule].per_emitter { play.emitter } else { 0 }))
    }

    /// Those that end because a source starts, which may be just that source.
    fn losers_to(&self, index: usize) -> Vec<usize> {
        let (new, mut losers) = (&self.sources[index], Vec::new());
        if new.level < FLOOR {
            return losers;
        }
        for tally in self.tallies(&new.play) {
            let cools = |&(rule, emitter, bus, left): &(usize, u64, usize, f64)| {
                (rule, emitter) == tally && left > 0.0 && self.rate(bus) > 0.0
            };
            if self.cooldowns.iter().any(cools) {
                return vec![index];
            }
            let Rule { sources: most, steal, .. } = self.rules[tally.0];
            let counts = |other: &usize| {
                let source = &self.sources[*other];
                self.plays(source)
                    && source.admitted.is_some()
                    && source.level >= FLOOR
                    && self.tallies(&source.play).any(|other| other == tally)
                    && !losers.contains(other)
            };
            let mut counted: Vec<usize> = (0..self.sources.len()).filter(counts).collect();
            let quietness =
                |it: &Source| if steal == Steal::Quietest { it.level as f32 } else { 0.0 };
            let claim = |it: &Source| (it.play.priority, quietness(it).to_bits());
            counted.sort_by_key(|&it| (claim(&self.sources[it]), self.sources[it].admitted));
            for &victim in &counted[..(counted.len() + 1).saturating_sub(most)] {
                let (theirs, own) = (claim(&self.sources[victim]), claim(new));
                if theirs > own || steal == Steal::Refuse && theirs == own {
                    return vec![index];
                }
                losers.push(victim);
            }
        }
        losers
    }

    fn can_sound(&self, source: &Source) -> bool {
        self.plays(source) && (!source.play.muted || source.play.group.is_some())
    }

    fn fit_buses_and_cap(&self, voices: &[usize]) -> bool {
        let on = |bus| {
            voices.iter().filter(move |&&it| above(self.sources[it].play.bus).any(|it| it == bus))
        };
        voices.len() <= self.real_cap.min(self.virtual_cap)
            && (0..PARENTS.len()).all(|bus| on(bus).count() <= self.buses[bus].voice_limit)
    }

    fn fit_limits(&self, voices: &[usize]) -> bool {
        let tallies = || voices.iter().flat_map(|&it| self.tallies(&self.sources[it].play));
        tallies()
            .all(|it| tallies().filter(|&other| other == it).count() <= self.rules[it.0].sources)
    }

    fn choose_voices(&mut self) {
        let all = 0..self.sources.len();
        let is_heard =
            |&it: &usize| self.can_sound(&self.sources[it]) && self.sources[it].level >= FLOOR;
        let mut ranked: Vec<usize> = all.clone().filter(is_heard).collect();
        ranked.sort_by_key(|&index| {
            let source = &self.sources[index];
            let boost = if source.has_claim { HYSTERESIS } else { 1.0 };
            std::cmp::Reverse((
                source.play.priority,
                ((source.level * boost) as f32).to_bits() >> 7,
            ))
        });
        let mut real = Vec::new();
        for &index in &ranked {
            let group = self.sources[index].play.group;
            let is_with = |&other: &usize| {
                let source = &self.sources[other];
                other == index
                    || group.is_some() && source.play.group == group && self.can_sound(source)
            };
            let with: Vec<usize> =
                real.iter().copied().chain(all.clone().filter(is_with)).collect();
            if !real.contains(&index) && self.fit_buses_and_cap(&with) && self.fit_limits(&with) {
                real = with;
            }
        }
        ranked.retain(|index| !real.contains(index));
        let past_virtual_cap = ranked.get(self.virtual_cap - real.len()..).unwrap_or_default();

        for index in all.rev() {
            let (is_real, plays) = (real.contains(&index), self.plays(&self.sources[index]));
            let bus_is_paused = self.rate(self.sources[index].play.bus) == 0.0;
            if !is_real {
                self.blur(index);
            }
            let source = &mut self.sources[index];
            let had_voice = source.voice == Voice::Real;
            source.was_real = bus_is_paused && (had_voice || source.was_real);
            source.voice = if is_real { Voice::Real } else { Voice::None };
            if is_real && !had_voice && source.position >= 1.0 {
                source.unsure_until = source.unsure_until.max(self.now + DECLICK);
            }
            if plays {
                source.parked = !is_real && source.play.inaudible == Inaudible::Pause;
                let is_one_shot = !source.play.looping && source.play.group.is_none();
                if !is_real && source.play.inaudible == Inaudible::Stop
                    || is_one_shot && past_virtual_cap.contains(&index)
                {
                    self.remove(index, 0.0);
                }
            }
        }
    }

    /// What starts between updates must be heard if there is room for all that want a voice.
    fn start_between_updates(&mut self) {
        let waiting = |it: &Source| it.start != Start::Begun;
        let was_waiting: Vec<_> =
            self.sources.iter().filter(|it| waiting(it)).map(|it| it.name).collect();
        if !self.begin_and_end() {
            return;
        }
        self.judge();
        let is_new = |it: &Source| it.admitted == Some(self.now) && was_waiting.contains(&it.name);
        let wants = |it: &Source| {
            let is_heard_with = |other: &Source| {
                is_new(other) && other.level >= FLOOR && other.play.group == it.play.group
            };
            let in_heard_group = it.play.group.is_some() && self.sources.iter().any(is_heard_with);
            is_new(it) && self.can_sound(it) && (it.level >= FLOOR || in_heard_group)
        };
        let all = 0..self.sources.len();
        let new: Vec<usize> = all.clone().filter(|&it| wants(&self.sources[it])).collect();
        let voices = all.filter(|it| new.contains(it) || self.sources[*it].voice != Voice::None);
        let is_sure = self.fit_buses_and_cap(&voices.collect::<Vec<_>>());
        for index in new {
            let source = &mut self.sources[index];
            source.voice = if is_sure { Voice::Real } else { Voice::Maybe };
            if source.position >= 1.0 {
                source.unsure_until = source.unsure_until.max(self.now + DECLICK);
            }
        }
    }

    /// What is heard in the next frame. Then time moves on by that frame.
    pub fn step(&mut self) -> Sample {
        for walker in self.walkers.clone() {
            let is_on_marker = (walker.walked - FIRST_STEP).rem_euclid(STRIDE) == 0.0;
            if let Some(play) = walker.footstep.filter(|it| is_on_marker && self.rate(it.bus) > 0.0)
            {
                let mut source = Source::new(None, play);
                source.level = self.level(&source);
                self.sources.push(source);
            }
        }
        if self.now > self.updated_at {
            self.start_between_updates();
        }
        self.tails.retain(|&(_, until)| until > self.now);
        let mut sum = Sample { value: 0.0, doubt: self.tails.iter().map(|tail| tail.0).sum() };
        for source in self.sources.iter().filter(|source| source.voice != Voice::None) {
            let Sample { value, doubt } = self.sample_of(source);
            (sum.value, sum.doubt) = (sum.value + value, sum.doubt + doubt);
        }
        self.advance();
        sum
    }

    fn sample_of(&self, source: &Source) -> Sample {
        let (play, rate) = (&source.play, self.rate(source.play.bus));
        let stops_soon = |stop: Glide| stop.length - stop.done <= (DECLICK + 1) as f64 * rate;
        if source.voice == Voice::Maybe
            || source.unsure_until > self.now
            || source.stop.is_some_and(stops_soon)
            || above(play.bus).any(|bus| self.buses[bus].unsure_until > self.now)
        {
            return Sample { value: 0.0, doubt: AMPLITUDE };
        }
        let at = |frame: usize| {
            let frame = if play.looping { frame % SOUND_FRAMES[play.sound] } else { frame };
            sample(play.sound, self.takes[play.sound], frame)
        };
        let (frame, between) = (source.position as usize, source.position.fract());
        let mut value = at(frame) * (1.0 - between) + at(frame + 1) * between;
        value *= source.volume.value() * source.rise.value() * source.stop_gain();
        value *= f64::from(!play.muted && !play.far) * self.through_wall(play);
        let glides = [Some(source.volume), Some(source.rise), source.stop];
        let mut doubt: f64 = glides.iter().flatten().map(|glide| glide.doubt(rate)).sum();
        for bus in above(play.bus) {
            value *= self.buses[bus].volume.value() * f64::from(!self.buses[bus].muted);
            doubt += self.buses[bus].volume.doubt(self.rate(bus));
        }
        Sample { value, doubt: AMPLITUDE * doubt }
    }

    fn advance(&mut self) {
        let rates: [f64; PARENTS.len()] = std::array::from_fn(|bus| self.rate(bus));
        self.now += 1;
        let (scale, paused) = self.time_group;
        self.walkers[0].walked += PACE;
        self.walkers[1].walked += PACE * f64::from(scale) * f64::from(!paused);
        self.cooldowns.iter_mut().for_each(|(.., bus, left)| *left -= rates[*bus]);
        for (bus, rate) in self.buses.iter_mut().zip(rates) {
            (bus.volume.done, bus.was_muted) = (bus.volume.done + rate, bus.muted);
        }
        for source in &mut self.sources {
            let rate = rates[source.play.bus];
            if let Some(stop) = source.stop.as_mut().filter(|_| !source.stop_is_held) {
                stop.done += rate;
            }
            if !source.play.paused && !source.parked {
                source.volume.done += rate;
                match &mut source.start {
                    Start::In(left) => *left -= rate,
                    Start::After(_) => {}
                    Start::Begun => {
                        source.position += rate * f64::from(source.play.pitch);
                        source.rise.done += rate;
                    }
                }
            }
        }
        // How many frames ago each source ended, if it has.
        let overshoot = |source: &Source| {
            let (play, rate) = (&source.play, rates[source.play.bus]);
            let past_end =
                (source.position - SOUND_FRAMES[play.sound] as f64) / f64::from(play.pitch);
            let past =
                [(!play.looping).then_some(past_end), source.stop.map(|it| it.done - it.length)];
            past.into_iter()
                .flatten()
                .filter(|&past| past >= 0.0)
                .reduce(f64::max)
                .map(|it| it / rate)
        };
        while let Some((index, past)) = (self.sources.iter().enumerate())
            .filter_map(|(index, source)| Some((index, overshoot(source)?)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
        {
            self.remove(index, past);
        }
    }
}
