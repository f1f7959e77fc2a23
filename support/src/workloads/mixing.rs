//! The mixing workloads, which every mixer is given alike, and foley's way of playing them.

use std::f32::consts::TAU;

use foley::Transform;
use foley::audio::{Audio, AudioConfig, Cue, Falloff, Mixer, Sound, SourceId};

pub const RATE: u32 = 48_000;
pub const BLOCK: usize = 256;
pub const FRAMES_PER_MOVE: usize = 800;
/// Where the linear distance curve ends.
pub const FAR_M: f32 = 40.0;

pub struct Voice {
    pub clip: usize,
    pub offset_frames: usize,
    pub pitch: f32,
    pub pan: f32,
    position: [f32; 2],
}

/// Looping mono clips of 2 s, each voice at its own offset.
pub struct Scene {
    pub clip_rate: u32,
    pub clips: Vec<Vec<f32>>,
    pub voices: Vec<Voice>,
    /// Whether the voices are placed and moving, or have a fixed pan.
    pub placed: bool,
    /// Every voice has air absorption, Doppler shift and an occlusion of 0.5.
    pub dressed: bool,
    /// How many channels the clips interleave.
    pub channels: usize,
    /// Every voice has a send to an empty bus.
    pub sends: bool,
}

/// Every voice's gain, which keeps the sum from clipping.
pub const GAIN: f32 = 0.05;

impl Scene {
    fn new(placed: bool, count: usize, near: usize) -> Self {
        let (mut random, clip_rate) =
            (fastrand::Rng::with_seed(1), if placed { 44_100 } else { RATE });
        let frames = 2 * clip_rate as usize;
        let clips = (0..64).map(|_| (0..frames).map(|_| random.f32() - 0.5).collect()).collect();
        let voice = |index: usize| {
            let metres = if index < near {
                2.0 + 28.0 * random.f32()
            } else {
                FAR_M + 10.0 + 200.0 * random.f32()
            };
            let (sin, cos) = (TAU * random.f32()).sin_cos();
            let pitch = if placed { 0.8 + 0.45 * random.f32() } else { 1.0 };
            Voice {
                clip: index % 64,
                offset_frames: random.usize(..frames),
                pitch,
                pan: sin,
                position: [metres * sin, metres * cos],
            }
        };
        let voices = (0..count).map(voice).collect();
        Self { clip_rate, clips, voices, placed, dressed: false, channels: 1, sends: false }
    }

    pub fn dressed(self) -> Self {
        Self { dressed: true, ..self }
    }

    /// The same voices from stereo clips.
    pub fn stereo(self) -> Self {
        let mut random = fastrand::Rng::with_seed(2);
        let widen =
            |clip: &Vec<f32>| clip.iter().flat_map(|&it| [it, random.f32() - 0.5]).collect();
        Self { clips: self.clips.iter().map(widen).collect(), channels: 2, ..self }
    }

    pub fn with_sends(self) -> Self {
        Self { sends: true, ..self }
    }

    /// 256 voices at the output's rate, with fixed gain and pan.
    pub fn flat() -> Self {
        Self::new(false, 256, 256)
    }

    /// Voices from 44.1 kHz clips at pitches of 0.8 to 1.25, 2 to 30 m away, all moving.
    pub fn game(voices: usize) -> Self {
        Self::new(true, voices, voices)
    }

    /// 10,000 moving sources, of which 64 are in earshot.
    pub fn many() -> Self {
        Self::new(true, 10_000, 64)
    }

    /// One voice of 1 kHz at a pitch of 1.1, on the right: to check that a mixer is driven rightly.
    pub fn probe() -> Self {
        let clip =
            (0..88_200).map(|frame| 0.5 * (TAU * (frame % 441) as f32 / 44.1).sin()).collect();
        let voice = Voice { clip: 0, offset_frames: 0, pitch: 1.1, pan: 1.0, position: [3.0, 0.0] };
        Self { clip_rate: 44_100, clips: vec![clip], voices: vec![voice], ..Self::game(0) }
    }

    /// Where every voice is after so many moves. They circle the listener.
    pub fn positions(&self, moves: usize) -> impl Iterator<Item = [f32; 3]> {
        let (sin, cos) = (moves as f32 * 0.01).sin_cos();
        self.voices
            .iter()
            .map(move |&Voice { position: [x, z], .. }| [x * cos - z * sin, 0.0, x * sin + z * cos])
    }
}

/// A mixer that has been given a scene.
pub trait Player {
    /// The game thread's part: moves every voice.
    fn shift(&mut self, scene: &Scene, moves: usize);
    /// The audio thread's part: one block of interleaved stereo.
    fn render(&mut self, block: &mut [f32; 2 * BLOCK]);
}

/// Runs both parts in turn on this thread, moving the voices 60 times an audio second.
pub struct Run<'a> {
    scene: &'a Scene,
    player: Box<dyn Player>,
    frames: usize,
    moves: usize,
}

impl<'a> Run<'a> {
    pub fn new(scene: &'a Scene, player: impl Player + 'static) -> Self {
        Self { scene, player: Box::new(player), frames: 0, moves: 0 }
    }

    pub fn play(&mut self, blocks: usize, mut listen: impl FnMut(&[f32])) {
        let mut block = [0.0; 2 * BLOCK];
        for _ in 0..blocks {
            if self.frames >= self.moves * FRAMES_PER_MOVE {
                self.player.shift(self.scene, self.moves);
                self.moves += 1;
            }
            self.player.render(&mut block);
            self.frames += BLOCK;
            listen(std::hint::black_box(&block));
        }
    }

    pub fn record(&mut self, blocks: usize) -> Vec<f32> {
        let mut samples = Vec::new();
        self.play(blocks, |block| samples.extend(block));
        samples
    }
}

pub struct Foley {
    pub audio: Audio,
    pub mixer: Mixer,
    sources: Vec<SourceId>,
    surround: Vec<f32>,
}

impl Foley {
    pub fn new(scene: &Scene, config: AudioConfig) -> Self {
        let sounds: Vec<_> = scene
            .clips
            .iter()
            .map(|clip| Sound::from_samples(scene.clip_rate, scene.channels, clip).unwrap())
            .collect();
        // The peers run with no limiter.
        let cap = if scene.voices.len() > 1_024 { 64 } else { scene.voices.len() };
        let (mut audio, mixer) = Audio::offline(config.real_voices(cap).limiter(false)).unwrap();
        audio.set_listener(0, Transform::IDENTITY);
        let hall = scene.sends.then(|| audio.add_bus(audio.master()).unwrap());
        let play = |(voice, position): (&Voice, [f32; 3])| {
            let skip = voice.offset_frames as f64 / f64::from(scene.clip_rate);
            let mut cue =
                Cue::new(&sounds[voice.clip]).looping().skip(skip).pitch(voice.pitch).volume(GAIN);
            if scene.dressed {
                cue = cue.air_absorption(1.0).doppler(1.0).occlusion(0.5);
            }
            cue = hall.into_iter().fold(cue, |cue, hall| cue.send(hall, 0.3));
            audio.play(if scene.placed {
                cue.at(position).falloff(Falloff::linear(1.0, FAR_M))
            } else {
                cue.pan(voice.pan)
            })
        };
        let sources = scene.voices.iter().zip(scene.positions(0)).map(play).collect();
        audio.update(0.0);
        assert_eq!(audio.stats().real_voices, cap);
        let surround = vec![0.0; BLOCK * mixer.format().channels()];
        Self { audio, mixer, sources, surround }
    }
}

impl Player for Foley {
    fn shift(&mut self, scene: &Scene, moves: usize) {
        if scene.placed {
            self.audio.set_positions(self.sources.iter().copied().zip(scene.positions(moves)));
        }
        self.audio.update(1.0 / 60.0);
    }

    fn render(&mut self, block: &mut [f32; 2 * BLOCK]) {
        if self.surround.len() == block.len() {
            return self.mixer.render(block);
        }
        self.mixer.render(&mut self.surround);
        block.copy_from_slice(&self.surround[..2 * BLOCK]);
    }
}
