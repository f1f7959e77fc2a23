//! The flag `--inspect`, which examples share.

#[derive(Default, clap::Args)]
#[group(skip)]
pub struct Inspect {
    /// Serve the inspector, and print its address. This needs `--features inspect`.
    #[arg(long)]
    pub inspect: bool,
}

impl Inspect {
    #[cfg_attr(not(feature = "inspect"), allow(unused_variables))]
    pub fn start(&self, engine: &mut foley::Engine) -> foley::Result<()> {
        match self.inspect {
            false => Ok(()),
            #[cfg(feature = "inspect")]
            true => engine.inspect(Default::default()).map(drop),
            #[cfg(not(feature = "inspect"))]
            true => Err(foley::Error::new(
                foley::ErrorKind::MissingFeature,
                "run with --features inspect",
            )),
        }
    }
}
