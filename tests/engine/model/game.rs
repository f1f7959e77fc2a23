//! Runs a program's calls on a real engine.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foley::animation::{self, CharacterId, Controller, MarkerId};
use foley::audio::rooms::{Material, Room, RoomReverb};
use foley::audio::{
    AudioConfig, BusId, Cue, Falloff, Format, Limit, Mixer, Quality, Sound, SourceId, SourceState,
};
use foley::{Engine, EngineConfig, EngineSnapshot, Fade, Seconds, TimeGroupId, Transform};

use super::program::*;

/// How fast the walkers' clip runs, and how many frames into it each starts.
pub const PACE: f64 = 4.0;
pub const HEAD_STARTS: [i64; 2] = [4, 8];

static CONTROLLER: LazyLock<Controller> = LazyLock::new(foley_support::stage::controller);

pub struct Game {
    pub engine: Engine,
    mixer: Mixer,
    buses: Vec<BusId>,
    group: TimeGroupId,
    walkers: [CharacterId; 2],
    sounds: Vec<Sound>,
    takes: [u64; SOUND_FRAMES.len()],
    limits: [Limit; LIMITS],
    sources: BTreeMap<usize, SourceId>,
    indoors: Vec<SourceId>,
    /// Where the first origin now lies along Z.
    shift: f32,
}

fn seconds(frames: i64) -> Seconds {
    Seconds::from_frames(frames, RATE)
}

fn fade((frames, easing): Curve) -> Fade {
    Fade::new(seconds(frames), easing)
}

fn sound(number: usize, take: u64) -> Sound {
    let samples = (0..SOUND_FRAMES[number]).map(|frame| sample(number, take, frame) as f32);
    Sound::from_samples(RATE, 1, &samples.collect::<Vec<_>>()).unwrap()
}

impl Game {
    pub fn new(program: &Program) -> Self {
        let audio = AudioConfig::default()
            .format(Format::new(RATE, 1).unwrap())
            .limiter(false)
            .quality(Quality::Linear)
            .real_voices(program.real_voices);
        let config = EngineConfig::default().threads(1).inline(true).audio(audio);
        let (mut engine, mixer) = Engine::offline(config).unwrap();
        let audio = engine.audio_mut();
        audio.set_listener(0, Transform::IDENTITY);
        if program.has_room {
            let room = Room::cuboid([-5.0, -2.0, -2.0], [-1.0, 2.0, 2.0]).reverb(RoomReverb::NONE);
            audio.add_room(&room.walls(Material::new([1.0; 3], [0.0; 3], [WALL; 3]))).unwrap();
        }
        let mut buses = vec![audio.master()];
        for parent in PARENTS.into_iter().flatten() {
            buses.push(audio.add_bus(buses[parent]).unwrap());
        }
        let walkers = HEAD_STARTS.map(|frames| {
            let walker = engine.spawn(&*CONTROLLER, Transform::IDENTITY);
            let stride = animation::Play::new(CONTROLLER.state("stride").unwrap());
            engine.animation_mut().play(walker, stride.skip(seconds(frames)));
            engine.animation_mut().set_time_scale(walker, PACE as f32);
            walker
        });
        let group = engine.add_time_group(buses[TIMED_BUS]);
        engine.set_time_group(engine.node_of(walkers[1]).unwrap(), group);
        let limits = program.rules.map(|rule| {
            let limit = Limit::new(rule.sources, rule.steal).cooldown(seconds(rule.cooldown));
            if rule.per_emitter { limit.per_emitter() } else { limit }
        });
        let sounds = (0..SOUND_FRAMES.len()).map(|number| sound(number, 0)).collect();
        let (takes, sources, indoors, shift) = Default::default();
        Self {
            engine,
            mixer,
            buses,
            group,
            walkers,
            sounds,
            takes,
            limits,
            sources,
            indoors,
            shift,
        }
    }

    fn position(&self, far: bool, indoors: bool) -> [f32; 3] {
        [
            if far {
                500.0
            } else if indoors {
                -3.0
            } else {
                1.0
            },
            0.0,
            self.shift,
        ]
    }

    fn cue(&self, play: &Play) -> Cue {
        let mut cue = Cue::new(&self.sounds[play.sound])
            .bus(self.buses[play.bus])
            .volume(play.volume)
            .pitch(play.pitch)
            .priority(play.priority)
            .at(self.position(play.far, play.indoors))
            .falloff(Falloff::linear(10.0, 20.0))
            .emitter(play.emitter)
            .when_inaudible(play.inaudible);
        cue = match play.when {
            When::Now => cue,
            When::In { frames, lead, late } => {
                let time = self.engine.audio().next_time() + seconds(frames);
                cue.start_at(time).lead(seconds(lead)).when_late(late)
            }
            When::After(before) => cue.after(self.id(before)),
        };
        let limits = self.limits.into_iter().zip(play.limits).filter(|&(_, is_under)| is_under);
        cue = limits.fold(cue, |cue, (limit, _)| cue.limited_by(limit));
        cue = play.fade_in.into_iter().fold(cue, |cue, curve| cue.fade_in(fade(curve)));
        cue = play.group.into_iter().fold(cue, Cue::group);
        type Switch = fn(Cue) -> Cue;
        let switches: [(_, Switch); 3] =
            [(play.looping, Cue::looping), (play.muted, Cue::muted), (play.paused, Cue::paused)];
        switches.into_iter().fold(cue, |cue, (is_on, switch)| if is_on { switch(cue) } else { cue })
    }

    fn id(&self, source: usize) -> SourceId {
        self.sources.get(&source).copied().unwrap_or_default()
    }

    pub fn call(&mut self, call: &Call) {
        match *call {
            Call::Play(source, ref play) => {
                let cue = self.cue(play);
                self.sources.insert(source, self.engine.audio_mut().play(cue));
                self.indoors.extend(play.indoors.then(|| self.id(source)));
            }
            Call::Source(source, change) => self.change(self.id(source), change),
            Call::Bus(bus, change) => {
                let (audio, bus) = (self.engine.audio_mut(), self.buses[bus]);
                match change {
                    BusChange::Pause(paused) => audio.set_bus_paused(bus, paused),
                    BusChange::Speed(speed) => audio.set_bus_speed(bus, speed),
                    BusChange::Mute(muted) => audio.set_bus_muted(bus, muted),
                    BusChange::Fade(gain, curve) => audio.fade_bus_volume(bus, gain, fade(curve)),
                    BusChange::VoiceLimit(limit) => audio.set_bus_voice_limit(bus, limit),
                }
            }
            Call::RealVoices(cap) => self.engine.audio_mut().set_real_voices(cap),
            Call::VirtualVoices(cap) => self.engine.audio_mut().set_virtual_voices(cap),
            Call::TimeGroup { scale, paused } => {
                self.engine.set_time_group_scale(self.group, scale);
                self.engine.set_time_group_paused(self.group, paused);
            }
            Call::OnMarker(walker, ref play) => {
                let (walker, step) = (self.walkers[walker], MarkerId::named("step"));
                match play {
                    Some(play) => self.engine.on_marker(walker, step, self.cue(play)),
                    None => self.engine.clear_on_marker(walker, step),
                }
            }
            Call::Replace(number) => {
                self.takes[number] += 1;
                self.sounds[number].replace(&sound(number, self.takes[number]));
            }
            Call::ListenIndoors(listens) => match (self.position(false, true), listens) {
                (place, true) => self.engine.audio_mut().set_listener(1, Transform::at(place)),
                _ => self.engine.audio_mut().remove_listener(1),
            },
            Call::ShiftOrigin(metres) => {
                self.engine.audio_mut().shift_origin([0.0, 0.0, metres]);
                self.shift -= metres;
            }
            Call::Rollback => {
                let mut snapshot = EngineSnapshot::default();
                self.engine.save(&mut snapshot);
                self.engine.step(0.2);
                self.engine.restore(&snapshot);
            }
        }
    }

    fn change(&mut self, id: SourceId, change: Change) {
        let places = [false, true].map(|far| self.position(far, self.indoors.contains(&id)));
        let audio = self.engine.audio_mut();
        let now = audio.next_time();
        match change {
            Change::Stop => audio.stop(id),
            Change::StopIn(frames) => audio.stop_at(id, now + seconds(frames)),
            Change::FadeOut(curve) => audio.fade_out(id, fade(curve)),
            Change::Reschedule(frames) => audio.reschedule(id, now + seconds(frames)),
            Change::Seek(frame) => audio.seek(id, seconds(frame)),
            Change::Pause(paused) => audio.set_paused(id, paused),
            Change::Mute(muted) => audio.set_muted(id, muted),
            Change::Far(far) => {
                audio.set_position(id, places[usize::from(far)]);
                audio.teleport(id);
            }
            Change::Priority(priority) => audio.set_priority(id, priority),
            Change::Volume(gain) => audio.set_volume(id, gain),
            Change::FadeVolume(gain, curve) => audio.fade_volume(id, gain, fade(curve)),
        }
    }

    /// Stops or restarts all sound and all motion.
    pub fn freeze(&mut self, frozen: bool) {
        self.call(&Call::Bus(0, BusChange::Pause(frozen)));
        for walker in self.walkers {
            let scale = if frozen { 0.0 } else { PACE as f32 };
            self.engine.animation_mut().set_time_scale(walker, scale);
        }
    }

    pub fn update(&mut self, frames: usize) {
        self.engine.update(seconds(frames as i64));
    }

    pub fn render(&mut self, frames: usize) -> Vec<f32> {
        let mut samples = vec![f32::NAN; frames];
        self.mixer.render(&mut samples);
        samples
    }

    pub fn play(&mut self, frame: &Frame) -> Vec<f32> {
        frame.calls.iter().for_each(|call| self.call(call));
        self.update(frame.len);
        self.render(frame.len)
    }

    /// The sources that the program has played and that have not ended.
    pub fn states(&self) -> impl Iterator<Item = (usize, SourceState)> {
        let audio = self.engine.audio();
        self.sources.iter().filter_map(|(&source, &id)| Some((source, audio.state(id)?)))
    }
}
