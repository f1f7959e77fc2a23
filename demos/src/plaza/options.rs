//! The flags that the plaza takes, in a terminal or in a window.

use std::path::PathBuf;

use foley::animation::Model;
use foley::audio::AudioConfig;
use foley::{Engine, EngineConfig, Result};

use super::cast::{self, Rig, Sounds};
use super::scene::Plaza;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// How long to run [default: 20, or until it is stopped in a window or with --inspect].
    #[arg(long, value_parser = seconds)]
    pub seconds: Option<f64>,
    /// How many people walk and run.
    #[arg(long, default_value_t = 1_000)]
    characters: usize,
    /// How many looping sounds stand about.
    #[arg(long, default_value_t = 10_000)]
    sources: usize,
    /// How many threads may be busy [default: the cores].
    #[arg(long)]
    threads: Option<usize>,
    /// Seeds everything that is random.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Any rigged glTF, in place of our own humanoid.
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// A folder of sounds, in place of our own. Other files in it are skipped.
    #[arg(long, value_name = "DIR")]
    sounds: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or("expected 0 to 1,000,000")
}

impl Options {
    pub fn config(&self) -> EngineConfig {
        let config =
            EngineConfig::default().audio(AudioConfig::default().real_voices(64).seed(self.seed));
        self.threads.into_iter().fold(config, EngineConfig::threads)
    }

    /// Loads the files, and gives what sets the scene up in an engine.
    pub fn load(&self) -> Result<impl FnOnce(&mut Engine) -> Result<Plaza>> {
        let rig = match &self.model {
            Some(path) => {
                Rig::new(Model::load(path)?).map_err(|error| error.in_file(path.display()))?
            }
            None => Rig::new(cast::built_in_model()?)?,
        };
        let sounds = self.sounds.as_deref().map_or_else(Sounds::built_in, Sounds::load)?;
        Ok(move |engine: &mut Engine| {
            let mut plaza = Plaza::new(engine, rig, &sounds, self.sources, self.seed)?;
            plaza.set_crowd(engine, self.characters);
            Ok(plaza)
        })
    }
}
