//! The plaza in a browser. The scene is the native demo's, unchanged and with no `cfg`.


use foley_demos::plaza::{cast, scene};
use foley::animation::JointId;
use foley::audio::{AudioConfig, Format, Mixer};
use foley::{Engine, EngineConfig, Seconds};
use wasm_bindgen::prelude::*;

/// People further from the listener than this are not drawn, and so are posed only if heard.
const SIGHT_M: f32 = 35.0;

#[wasm_bindgen]
pub struct Plaza {
    engine: Engine,
    scene: scene::Plaza,
    /// `None` when cpal has the mixer.
    mixer: Option<Mixer>,
}

#[wasm_bindgen]
impl Plaza {
    /// Plays through cpal, which mixes on the page's thread: a long frame there is a dropout.
    /// Browsers allow sound only after a click.
    pub fn on_page(characters: usize) -> Result<Plaza, JsError> {
        let config = EngineConfig::default().audio(AudioConfig::default().buffer_frames(2_048));
        Self::new(Engine::new(config)?, None, characters)
    }

    /// Leaves the mixing to [`Self::render`]. The sound sets the pace, so the two clocks are one.
    pub fn in_worker(characters: usize, rate_hz: u32) -> Result<Plaza, JsError> {
        let config =
            EngineConfig::default().audio(AudioConfig::default().format(Format::new(rate_hz, 2)?));
        let (engine, mixer) = Engine::offline(config)?;
        Self::new(engine, Some(mixer), characters)
    }

    fn new(mut engine: Engine, mixer: Option<Mixer>, characters: usize) -> Result<Plaza, JsError> {
        let rig = cast::Rig::new(cast::built_in_model()?)?;
        let mut scene = scene::Plaza::new(&mut engine, rig, &cast::Sounds::built_in()?, 10_000, 0)?;
        scene.set_crowd(&mut engine, characters);
        Ok(Self { engine, scene, mixer })
    }

    /// Runs a frame of the game.
    pub fn update(&mut self, seconds: f64) {
        self.scene.advance(&mut self.engine, seconds as f32);
        for walker in &self.scene.walkers {
            let position = self.engine.transforms().world_position(walker.node).unwrap_or_default();
            let near = self
                .engine
                .audio()
                .metres_to_listener(position)
                .is_none_or(|metres| metres < SIGHT_M);
            self.engine.set_seen(walker.character, near.then(Default::default));
        }
        self.engine.update(seconds);
    }

    /// Runs a frame that is so many sample frames long, and gives them as interleaved stereo.
    pub fn render(&mut self, frames: u16) -> Vec<f32> {
        self.update(
            Seconds::from_frames(frames.into(), self.engine.audio().format().rate_hz()).as_f64(),
        );
        let mut samples = vec![0.0; 2 * usize::from(frames)];
        self.mixer.iter_mut().for_each(|mixer| mixer.render(&mut samples));
        samples
    }

    /// The bones of everyone in sight, as x, y and z at each end, in the listener's axes.
    pub fn bones(&self) -> Vec<f32> {
        let eye = self.engine.transforms().world_matrix(self.scene.listener).unwrap_or_default();
        let seen = |point: [f32; 3]| {
            [0, 4, 8].map(|axis| {
                (0..3).map(|at| (point[at] - eye[12 + at]) * eye[axis + at]).sum::<f32>()
            })
        };
        let animators = self
            .scene
            .walkers
            .iter()
            .filter_map(|walker| self.engine.animation().animator(walker.character));
        let mut ends = Vec::new();
        for pose in animators
            .filter(|animator| animator.detail() == Default::default())
            .map(|animator| animator.pose())
        {
            let nodes = pose.skeleton().joints();
            for (index, node) in nodes.iter().enumerate() {
                // The root lies on the ground, and is no bone.
                let parent =
                    node.parent().filter(|parent| nodes[parent.index()].parent().is_some());
                let bone = parent
                    .and_then(|parent| pose.world_position(parent))
                    .zip(pose.world_position(JointId::from_index(index)));
                ends.extend(
                    bone.into_iter().flat_map(|(from, to)| [seen(from), seen(to)]).flatten(),
                );
            }
        }
        ends
    }

    /// Lets go of the sound device and stops the clock, as when the tab is hidden, or goes on.
    pub fn set_suspended(&mut self, suspended: bool) {
        self.engine.audio_mut().set_suspended(suspended);
    }

    /// The loudest recent sample that the mixer has made.
    pub fn peak(&self) -> f32 {
        self.engine.audio().meter(self.engine.audio().master()).unwrap_or_default().peak
    }

    /// The live counts, as a line of text.
    pub fn summary(&self) -> String {
        let (stats, output) = (self.engine.stats(), self.engine.audio().device_name());
        let output =
            output.unwrap_or(if self.mixer.is_some() { "an AudioWorklet" } else { "no device" });
        format!(
            "{} characters, {} sources, {} virtual and {} real voices, {:.1} ms a frame, on {output}",
            stats.animation.characters,
            stats.audio.sources,
            stats.audio.virtual_voices,
            stats.audio.real_voices,
            stats.frame_time.as_f64() * 1e3,
        )
    }
}
