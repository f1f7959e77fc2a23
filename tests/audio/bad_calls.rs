//! Long random runs of every call, with good and bad arguments, beside an unruly mixer.

use std::collections::BTreeMap;

use fastrand::Rng;
use foley::Fade;
use foley::audio::effect::*;
use foley::tasks::Jobs;

use foley_support::heap_use;
use foley_support::rig::*;

struct Run {
    rig: Rig,
    random: Rng,
    jobs: Jobs,
    sounds: Vec<Sound>,
    /// Each list also has stale and foreign ids.
    sources: Vec<SourceId>,
    buses: Vec<BusId>,
    effects: Vec<EffectId>,
    presets: Vec<PresetId>,
    /// The sources whose ends are still to come, and whether each may wait for ever.
    live: BTreeMap<SourceId, bool>,
    real_cap: usize,
    virtual_cap: usize,
    /// For how many more renders the mixer is stalled.
    stall: u32,
    offline: bool,
    /// A bus has run so fast that what was scheduled on it may be far off once it slows.
    has_raced: bool,
}

fn pick<T: Clone>(random: &mut Rng, from: &[T]) -> T {
    from[random.usize(..from.len())].clone()
}

/// Mostly up to `most`, and sometimes absurd.
fn number(random: &mut Rng, most: f32) -> f32 {
    let absurd = [f32::NAN, f32::INFINITY, -f32::INFINITY, f32::MAX, -f32::MAX, -1.0, 1e-40];
    match random.u8(..16) {
        0 => pick(random, &absurd),
        1 => pick(random, &[0.0, 1.0, 0.001, 1_000.0, 3_600.0, 9e11]),
        _ => random.f32() * most,
    }
}

fn vector(random: &mut Rng) -> [f32; 3] {
    [number(random, 30.0) - 15.0, 0.0, number(random, 4.0)]
}

fn falloff(random: &mut Rng) -> Falloff {
    let (near, far) = (number(random, 3.0), number(random, 40.0));
    match random.u8(..4) {
        0 => Falloff::inverse(near, far),
        1 => Falloff::linear(near, far),
        2 => Falloff::exponential(near, far, number(random, 2.0)),
        _ => Falloff::custom(&[[near, number(random, 1.0)], [far, 0.0]]),
    }
}

fn cone(random: &mut Rng) -> Cone {
    Cone::new(number(random, 2.0), number(random, 6.0), number(random, 1.0))
}

fn region(random: &mut Rng) -> std::ops::Range<u64> {
    pick(random, &[0, 0, 1, 700, u64::MAX - 1])..pick(random, &[0, 2, 701, 2_000, u64::MAX])
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (real_cap, virtual_cap) =
            (pick(&mut random, &[0, 1, 4, 16]), pick(&mut random, &[0, 8, 64]));
        let config = format(pick(&mut random, &[8_000, 11_025, 48_000]), random.usize(1..=8))
            .quality(pick(&mut random, &[Quality::Linear, Quality::Cubic, Quality::Sinc]))
            .limiter(random.bool())
            .loader_threads(false)
            .real_voices(real_cap)
            .virtual_voices(virtual_cap);
        let offline = random.bool();
        let (audio, mixer) =
            if offline { Audio::offline(config) } else { Audio::detached(config) }.unwrap();
        let mut foreign = Rig::mono();
        let sounds = vec![
            sound(&[0.5]),
            sound(&noise(1, 3_000)),
            Sound::from_samples(22_050, 2, &noise(2, 9_000)).unwrap(),
            Sound::from_samples(96_000, 6, &noise(3, 6_000)).unwrap(),
            wav(&noise(4, 4_000), LoadMode::Adpcm),
            wav(&noise(5, 20_000), LoadMode::Stream),
        ];
        let master = foreign.master();
        Self {
            sources: vec![SourceId::default(), SourceId::unique(), foreign.play(&sounds[0])],
            buses: vec![audio.master(), master],
            effects: vec![foreign.add_effect(master, Filter::notch(50.0)).unwrap()],
            presets: vec![foreign.add_preset(&Preset::new()).unwrap()],
            rig: Rig { audio, mixer },
            jobs: Jobs::new(0),
            live: BTreeMap::new(),
            stall: 0,
            has_raced: false,
            offline,
            random,
            sounds,
            real_cap,
            virtual_cap,
        }
    }

    fn some_source(&mut self) -> SourceId {
        match self.random.usize(..10) {
            0 => pick(&mut self.random, &self.sources),
            1..5 => self.sources[self.sources.len() - 1 - self.random.usize(..3)],
            _ => self.random.choice(self.live.keys().copied()).unwrap_or_default(),
        }
    }

    fn some_bus(&mut self) -> BusId {
        let recent = if self.random.u8(..4) > 0 { self.buses.len().saturating_sub(4) } else { 0 };
        pick(&mut self.random, &self.buses[recent..])
    }

    /// A time, and whether it is far off.
    fn some_time(&mut self) -> (AudioTime, bool) {
        let ahead = number(&mut self.random, 0.3) - 0.05;
        (self.rig.next_time() + Seconds::from(ahead), ahead > 1.0)
    }

    fn play(&mut self) {
        let (before, bus, (time, far_off)) =
            (self.some_source(), self.some_bus(), self.some_time());
        let random = &mut self.random;
        let first = random.usize(..self.sounds.len());
        let (mut cue, mut waits) =
            (Cue::variants(&self.sounds[first..self.sounds.len().min(first + 2)]), false);
        for _ in 0..random.u8(..7) {
            let choice = random.u8(..30);
            waits |= choice == 0 || choice == 1 && far_off;
            cue = match choice {
                0 => cue.when_inaudible(Inaudible::Pause),
                1 => cue.start_at(time),
                2 => cue.when_inaudible(Inaudible::Stop),
                3 => cue.random_volume(number(random, 0.5)..=number(random, 4.0)),
                4 => cue.pitch(number(random, 3.0)),
                5 | 6 => cue.bus(bus),
                7 => cue.priority(random.u8(..)),
                8 | 9 => cue.at(vector(random)).falloff(falloff(random)),
                10 => cue.cone(cone(random)).facing(vector(random)),
                11 => cue.spread(number(random, 1.0)).pan(number(random, 1.0)),
                12 => cue.at(vector(random)).doppler(number(random, 2.0)),
                13 => cue.air_absorption(number(random, 2.0)).occlusion(number(random, 1.0)),
                14 => cue.looping(),
                15 => cue.loops(pick(random, &[0, 2, u32::MAX])).loop_events(),
                16 => cue.loop_region(region(random)).looping(),
                17 => cue.reversed(),
                18 => cue.skip(number(random, 0.1)),
                19 => cue.fade_in(number(random, 0.1)),
                20 => cue.lead(number(random, 0.1)),
                21 => cue.when_late(Late::FromStart),
                22 | 23 => cue.after(before),
                24 => cue.limit(
                    random.usize(..4),
                    pick(random, &[Steal::Oldest, Steal::Quietest, Steal::Refuse]),
                ),
                25 => cue.cooldown(number(random, 0.1)),
                26 | 27 => cue.group(random.u32(..3)),
                28 => cue.muted(),
                _ => cue.paused(),
            };
        }
        let rejected = |rig: &Rig| {
            rig.rejections().count(RejectReason::BadValue)
                + rig.rejections().count(RejectReason::StaleId)
        };
        let (rejections, mut source) = (rejected(&self.rig), SourceId::unique());
        match random.bool() {
            true => source = self.rig.play(cue),
            false => self.rig.play_as(source, cue),
        }
        if rejected(&self.rig) == rejections {
            assert_eq!(self.live.insert(source, waits), None);
        }
        self.sources.push(source);
    }

    fn change_source(&mut self) {
        let (source, (time, far_off)) = (self.some_source(), self.some_time());
        let (audio, random) = (&mut self.rig.audio, &mut self.random);
        let fade = Fade::new(number(random, 0.1), pick(random, &[Easing::Linear, Easing::InOut]));
        match random.u8(..26) {
            0 => audio.stop(source),
            1 => audio.fade_out(source, fade),
            2 => audio.stop_at(source, time),
            3 => {
                audio.reschedule(source, time);
                self.live.entry(source).and_modify(|waits| *waits |= far_off);
            }
            4 | 5 => audio.set_paused(source, random.bool()),
            6 => audio.set_muted(source, random.bool()),
            7 => audio.set_volume(source, number(random, 1.0)),
            8 => audio.fade_volume(source, number(random, 1.0), fade),
            9 => audio.set_pitch(source, number(random, 4.0)),
            10 => audio.fade_pitch(source, number(random, 4.0), fade),
            11 => audio.set_priority(source, random.u8(..)),
            12 | 13 => audio.seek(source, number(random, 0.3)),
            14 => audio.set_looping(source, random.bool()),
            15 => audio.set_loop_region(source, region(random)),
            16 => audio.set_reversed(source, random.bool()),
            17 => audio.set_positions([(source, vector(random))]),
            18 => audio.teleport(source),
            19 => audio.set_falloff(source, falloff(random)),
            20 => audio.set_cone(source, Some(cone(random)).filter(|_| random.bool())),
            21 => audio.set_facing(source, vector(random)),
            22 => audio.set_velocity(source, vector(random)),
            23 => audio.set_spread(source, number(random, 1.0)),
            24 => audio.set_occlusion(source, number(random, 1.0)),
            _ => audio.set_pan(source, number(random, 1.0)),
        }
        let alive = audio.state(source).is_some();
        assert_eq!(audio.tag(source).is_some(), alive);
        assert!(alive || !audio.is_looping(source));
        assert!(audio.playhead(source).is_none_or(|time| time >= Seconds::ZERO));
        assert!(audio.loudness(source).is_none_or(f32::is_finite));
        assert!(audio.position(source).is_none_or(|at| at.iter().all(|x| x.is_finite())));
        assert!(alive || audio.end_time(source).is_none());
    }

    fn change_buses(&mut self) {
        let (bus, other) = (self.some_bus(), self.some_bus());
        let (audio, random) = (&mut self.rig.audio, &mut self.random);
        let (effect, preset) = (pick(random, &self.effects), pick(random, &self.presets));
        let (param, fade, value) =
            (EffectParam::new(random.usize(..7)), number(random, 0.1), number(random, 1.5));
        match random.u8(..22) {
            0 => self.buses.extend(audio.add_bus(bus)),
            1 => self.buses.extend(audio.add_bus(audio.master())),
            2 => audio.remove_bus(bus),
            3 => audio.set_bus_volume(bus, value),
            4 => audio.fade_bus_volume(bus, value, fade),
            5 => audio.set_bus_muted(bus, random.u8(..4) == 0),
            6 => audio.set_bus_soloed(bus, random.u8(..6) == 0),
            7 => audio.set_bus_paused(bus, random.u8(..3) == 0),
            8 => {
                audio.set_bus_speed(bus, value);
                self.has_raced |= value == 1_000.0;
            }
            9 => audio.set_bus_voice_limit(
                bus,
                pick(random, &[None, Some(0), Some(2), Some(usize::MAX)]),
            ),
            10 => _ = audio.add_send(bus, other, value),
            11 => audio.fade_send(bus, other, value, fade),
            12 | 13 => self.effects.extend(match random.u8(..6) {
                0 => audio.add_effect(bus, Filter::high_pass(value * 9_000.0).q(fade * 400.0)),
                1 => audio.add_effect(bus, Equalizer::new().peak(value * 9_000.0, 24.0, 1.0)),
                2 => audio.add_effect(bus, Compressor::new(-20.0, 1.0 + value).attack(fade)),
                3 => audio.add_effect(bus, Ducker::new(value).hold(fade)),
                4 => audio.add_effect(bus, Delay::new(fade).max_time(value)),
                _ => audio.add_effect(bus, Reverb::new(value).size(number(random, 2.0))),
            }),
            14 => audio.remove_effect(effect),
            15 => _ = audio.set_side_chain(effect, bus),
            16 => audio.set_param(effect, param, value),
            17 => audio.fade_param(effect, param, value * 30.0, fade),
            18 => {
                let mood = Preset::new().volume(bus, value);
                let moods = [
                    mood.clone().send(bus, other, value),
                    mood.clone().param(effect, param, value),
                    mood,
                ];
                self.presets.extend(audio.add_preset(&pick(random, &moods)));
            }
            19 | 20 => audio.fade_preset(preset, value, fade),
            _ => audio.remove_preset(preset),
        }
        assert!(
            audio.meter(bus).is_none_or(|meter| meter.peak.is_finite() && meter.rms.is_finite())
        );
    }

    fn change_world(&mut self) {
        let (audio, random) = (&mut self.rig.audio, &mut self.random);
        let listener = pick(random, &[0, 0, 0, 1, 3, 4, usize::MAX]);
        match random.u8(..18) {
            0..4 => audio.set_listener(
                listener,
                Transform::at(vector(random)).with_yaw(number(random, 6.0)),
            ),
            4 => audio.teleport_listener(listener),
            5 => audio.remove_listener(listener),
            6 => audio.shift_origin(vector(random)),
            7 => {
                self.real_cap = pick(random, &[0, 1, 3, 8, 40]);
                [self.real_cap, usize::MAX].into_iter().for_each(|cap| audio.set_real_voices(cap));
            }
            8 => {
                self.virtual_cap = pick(random, &[0, 2, 20, 1 << 24]);
                [self.virtual_cap, usize::MAX]
                    .into_iter()
                    .for_each(|cap| audio.set_virtual_voices(cap));
            }
            9 => audio.reserve(pick(random, &[0, 100, usize::MAX])),
            10 => audio.set_extra_latency(number(random, 0.1)),
            11 => audio.set_head(random.bool().then(Head::modelled).as_ref()),
            12 => {
                let bytes = if random.bool() { wav_bytes(&noise(6, 12_000)) } else { vec![7; 99] };
                let mode = pick(random, &[LoadMode::Decoded, LoadMode::Compressed]);
                self.sounds
                    .extend(Sound::options().mode(mode).background(&self.jobs).from_bytes(bytes));
                self.sounds.drain(6..self.sounds.len().saturating_sub(3).max(6));
            }
            13 | 14 => self.jobs.collect(1.0),
            15 => pick(random, &self.sounds).replace(&pick(random, &self.sounds)),
            16 => self.stall = pick(random, &[0, 0, 5, 100]),
            _ => {
                audio.set_suspended(random.bool());
                audio.set_device(None);
                assert!(audio.horizon() > Seconds::ZERO);
            }
        }
    }

    fn update(&mut self, dt: f32) {
        let (deferred, heard) = (self.rig.stats().deferred_updates, self.rig.heard_time());
        self.rig.update(dt);
        let stats = self.rig.stats();
        assert!(self.rig.heard_time() >= heard);
        if stats.deferred_updates == deferred {
            assert!(stats.real_voices <= self.real_cap.min(stats.virtual_voices), "{stats:?}");
            assert!(stats.virtual_voices <= self.virtual_cap, "{stats:?}");
        }
        let mut events = Vec::new();
        self.rig.drain_events(&mut events);
        for event in events {
            if let AudioEvent::Ended { source, .. } = event {
                assert!(self.live.remove(&source).is_some(), "{event:?} came twice");
                assert_eq!(self.rig.state(source), None);
            }
        }
        assert_eq!(stats.sources, self.live.len());
    }

    fn render(&mut self, samples: usize) -> Vec<f32> {
        let mut samples = vec![f32::NAN; samples];
        let heap = heap_use(|| self.rig.mixer.render(&mut samples));
        // An offline mixer runs the decoders itself.
        assert!(self.offline || heap == Default::default());
        assert!(samples.iter().all(|sample| sample.is_finite()));
        samples
    }

    fn step(&mut self) {
        match self.random.u8(..20) {
            0..3 => self.play(),
            3..10 => self.change_source(),
            10..13 => self.change_buses(),
            13 => self.change_world(),
            14..17 => {
                let dt = number(&mut self.random, 0.03);
                self.update(dt);
            }
            _ if self.stall > 0 => self.stall -= 1,
            _ => {
                let most = pick(&mut self.random, &[3, 300, 1_000, 6_000]);
                let samples = self.random.usize(..most);
                self.render(samples);
            }
        }
    }

    /// Runs ordinary frames of 50 ms, and gives the last.
    fn settle(&mut self, frames: usize) -> Vec<f32> {
        let format = self.rig.format();
        let frame = |_| {
            self.jobs.collect(1.0);
            self.update(0.05);
            self.render(format.rate_hz() as usize / 20 * format.channels())
        };
        (0..frames).map(frame).last().unwrap()
    }

    /// With nothing to hold them, all sources must end by themselves and give back what they had.
    fn wind_down(mut self) {
        self.effects.iter().for_each(|&effect| self.rig.remove_effect(effect));
        self.presets.iter().for_each(|&preset| self.rig.remove_preset(preset));
        for &bus in &self.buses {
            self.rig.set_bus_paused(bus, false);
            self.rig.set_bus_speed(bus, 1.0);
        }
        for (&source, &waits) in &self.live {
            if waits {
                self.rig.stop(source);
            }
            if self.has_raced {
                self.rig.reschedule(source, AudioTime::ZERO);
            }
            self.rig.set_paused(source, false);
            self.rig.set_looping(source, false);
            self.rig.set_pitch(source, 8.0);
        }
        for _ in 0..40 {
            if !self.live.is_empty() {
                self.settle(4);
            }
        }
        let state = |&source| (source, self.rig.state(source), self.rig.end_time(source));
        assert_eq!(
            self.live.keys().map(state).collect::<Vec<_>>(),
            [],
            "at {:?}",
            self.rig.next_time()
        );
        self.buses.iter().for_each(|&bus| self.rig.remove_bus(bus));
        assert_eq!((peak(&self.settle(6)), self.rig.stats().open_streams), (0.0, 0));

        let master = self.rig.master();
        self.rig.set_bus_volume(master, 1.0);
        self.rig.set_bus_muted(master, false);
        self.rig.set_bus_voice_limit(master, None);
        self.virtual_cap = 64;
        self.rig.set_virtual_voices(64);
        self.live.extend((0..50).map(|_| (self.rig.play(level(1.0 / 64.0)), true)));
        let mut heard = self.settle(4);
        if heard[0] < self.real_cap as f32 / 64.0 - 0.000_5 {
            // The limiter takes a while to come back from an overload of 100 dB or more.
            heard = self.settle(50);
        }
        assert_near(
            heard[heard.len() - self.rig.format().channels()],
            self.real_cap as f64 / 64.0,
            0.001,
        );
    }
}

fn run(seed: u64) {
    let mut run = Run::new(seed);
    (0..2_500).for_each(|_| run.step());
    run.wind_down();
}

#[test]
fn a_late_start_that_is_changed_before_the_cull_still_plays_at_once_from_its_start() {
    for lead in [0.0, 3_600.0, 9e11] {
        let mut rig = Rig::mono();
        rig.run(1_000);
        let cue = Cue::new(&sound(&[0.25; 400])).start_at(at_frame(100)).lead(lead);
        let source = rig.play(cue.looping().when_late(Late::FromStart));
        rig.set_looping(source, false);
        assert_eq!(rig.run(1_000).iter().filter(|&&sample| sample != 0.0).count(), 400);
        rig.run(1_000);
        assert_eq!((rig.state(source), rig.stats().late_starts), (None, 1));
    }
}

/// `FOLEY_SEEDS` sets how many runs there are.
#[test]
fn no_run_of_calls_panics_breaks_a_cap_loses_an_end_or_leaks() {
    let seeds = std::env::var("FOLEY_SEEDS").map_or(160, |seeds| seeds.parse().unwrap());
    // What is made once and kept for good is not a leak.
    drop((Head::modelled(), Rig::mono()));
    run(0);
    let fails = |&seed: &u64| {
        std::panic::catch_unwind(|| assert_eq!(heap_use(|| run(seed)).net_bytes, 0, "leaked"))
            .is_err()
    };
    assert_eq!(
        (0..seeds).filter(fails).take(8).collect::<Vec<_>>(),
        [0_u64; 0],
        "these seeds failed"
    );
}
