//! An offline engine with one walker whose steps are impulses.

use foley::animation::{
    Blend, CharacterId, Controller, JointId, Layer, Marker, MarkerId, Model, ParamId, State,
};
use foley::audio::{AudioConfig, Cue, Falloff, Format, Mixer, Sound};
use foley::{Engine, EngineConfig, Seconds, Transform};

pub const RATE: u32 = 48_000;

/// Our humanoid, whose walk of 1 s and run of 2/3 s land on the left foot a tenth of the way
/// through and on the right six tenths.
pub fn humanoid() -> Model {
    let mut model = Model::from_bytes(include_bytes!("../../assets/humanoid.glb")).unwrap();
    for (clip, seconds) in [("walk", 1.0), ("run", 2.0 / 3.0)] {
        for (foot, phase) in [("foot.L", 0.1), ("foot.R", 0.6)] {
            let marker = Marker::new("step", seconds * phase)
                .with_joint(model.joint(foot).unwrap())
                .synced();
            model.add_marker(model.clip(clip).unwrap(), marker).unwrap();
        }
    }
    model
}

pub fn controller() -> Controller {
    let stride = State::new("stride", Blend::line("pace", [(0.0, "walk"), (1.0, "run")]));
    let layer = Layer::new("legs").state(stride).state(State::new("idle", "idle"));
    Controller::builder().float("pace", 0.0).layer(layer).build(&humanoid()).unwrap()
}

/// When a steady blend's steps fall, in frames: its period is the blend of the two clips' lengths.
pub fn true_steps(pace: f64) -> impl Iterator<Item = f64> {
    let period = (1.0 - pace) + pace * f64::from(2.0_f32 / 3.0);
    (0..).map(move |step| (0.1 + 0.5 * f64::from(step)) * period * f64::from(RATE))
}

pub fn sound(samples: &[f32]) -> Sound {
    Sound::from_samples(RATE, 1, samples).unwrap()
}

pub fn click() -> Cue {
    Cue::new(&sound(&[0.5])).falloff(Falloff::linear(10.0, 20.0))
}

pub struct Stage {
    pub engine: Engine,
    pub mixer: Mixer,
    pub controller: Controller,
    pub hero: CharacterId,
    pub pace: ParamId<f32>,
    pub step: MarkerId,
    pub foot: JointId,
    /// How many frames the mixer is kept ahead of the game.
    pub lead: i64,
    pub heard: Vec<f32>,
}

impl Stage {
    pub fn new(lead: i64) -> Self {
        let audio = AudioConfig::default().format(Format::new(RATE, 1).unwrap());
        let (mut engine, mixer) =
            Engine::offline(EngineConfig::default().threads(1).audio(audio)).unwrap();
        engine.audio_mut().set_listener(0, Transform::IDENTITY);
        let controller = controller();
        let hero = engine.spawn(&controller, Transform::IDENTITY);
        let (pace, foot) =
            (controller.param("pace").unwrap(), controller.model().joint("foot.L").unwrap());
        Self {
            engine,
            mixer,
            controller,
            hero,
            pace,
            step: MarkerId::named("step"),
            foot,
            lead,
            heard: Vec::new(),
        }
    }

    pub fn with_footsteps(lead: i64) -> Self {
        let mut stage = Self::new(lead);
        stage.engine.on_marker(stage.hero, stage.step, click());
        stage
    }

    pub fn mix(&mut self) {
        let from = self.heard.len();
        self.heard.resize(
            from.max((self.engine.time().elapsed().to_frames(RATE) + self.lead) as usize),
            0.0,
        );
        self.mixer.render(&mut self.heard[from..]);
    }

    pub fn frame(&mut self, dt: impl Into<Seconds>) {
        self.engine.update(dt);
        self.mix();
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.frame(1.0 / 60.0));
    }

    /// The frames that are not silent.
    pub fn onsets(&self) -> Vec<usize> {
        (0..self.heard.len()).filter(|&frame| self.heard[frame] != 0.0).collect()
    }
}
