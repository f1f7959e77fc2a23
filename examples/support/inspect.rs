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
            true => serve(engine),
            #[cfg(not(feature = "inspect"))]
            true => Err(foley::Error::new(
                foley::ErrorKind::MissingFeature,
                "run with --features inspect",
            )),
        }
    }
}

/// A later engine takes the first one's address, so that an open page finds it.
#[cfg(feature = "inspect")]
fn serve(engine: &mut foley::Engine) -> foley::Result<()> {
    use foley::inspect::InspectOptions;
    static FIRST: std::sync::OnceLock<InspectOptions> = std::sync::OnceLock::new();
    let inspector = engine.inspect(FIRST.get().cloned().unwrap_or_default())?;
    let parts = Vec::from_iter(inspector.url().unwrap_or_default().split('/'));
    if let Ok(address) = parts[2].parse::<std::net::SocketAddr>() {
        _ = FIRST.set(InspectOptions::default().address(address).token(parts[3]));
    }
    Ok(())
}
