//! `foley bake`

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use foley::{Error, Result};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::reading::Reading;
use crate::{number_in, output, terminal};

/// Packs a model's clips, and writes them with its nodes and skins as one file that loads fast.
#[derive(clap::Args)]
pub struct Bake {
    /// A glTF, VRM, FBX or BVH file.
    model: PathBuf,
    /// The file to write. It is written whole or not at all.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How far packing may move a joint, in the model's units [default: 1/18,000 of its size].
    #[arg(long, value_name = "DISTANCE", value_parser = number_in(1e-30..=1e30))]
    error: Option<f64>,
    /// Bakes its meshes and their textures too.
    #[arg(long)]
    meshes: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Bake {
    pub fn run(self) -> Result<String> {
        output::refuse_to_replace(&self.out, files_of(&self.model));
        let spinner = terminal::spinner("packing", &self.model);
        let loader = self.reading.options().measure(true).meshes(self.meshes);
        let loader = match self.error {
            Some(distance) => loader.tolerance(distance as f32),
            None => loader,
        };
        let model = loader
            .pack(&loader.load_source(&self.model)?)
            .map_err(|error| error.in_file(self.model.display()))?;
        drop(spinner);
        terminal::warn(&self.model, model.warnings());
        let bytes = model.to_bytes();
        write_whole(&self.out, &bytes)?;

        let rows = model.clips().iter().enumerate().map(|(index, clip)| {
            let worst = clip.worst_error().map_or_else(String::new, |error| format!("{error:.3e}"));
            [index.to_string(), clip.name().to_owned(), clip.memory_bytes().to_string(), worst]
        });
        let table = terminal::table(
            [["clip", "name", "bytes", "worst error"].map(String::from)].into_iter().chain(rows),
        );
        let out = terminal::plain(&self.out.to_string_lossy());
        Ok(format!(
            "{table}{out}: {}, packed to an error of {:.3e}\n",
            terminal::bytes(bytes.len()),
            model.tolerance()
        ))
    }
}

/// A model and the files that it refers to, the meshes and images that baking never reads included.
pub fn files_of(model: &Path) -> Vec<PathBuf> {
    let uris =
        links_of(model).into_iter().flat_map(|links| [links.buffers, links.images]).flatten();
    let beside = |uri: String| {
        model.with_file_name(percent_decode_str(&uri).decode_utf8_lossy().replace('\\', "/"))
    };
    uris.filter_map(|link| link.uri).map(beside).chain([model.into()]).collect()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Links {
    buffers: Vec<Link>,
    images: Vec<Link>,
}

#[derive(Deserialize)]
struct Link {
    uri: Option<String>,
}

/// `None` for what is no glTF, which the loader then refuses in better words.
fn links_of(model: &Path) -> Option<Links> {
    // A pipe can be read only once, and has no folder for other files to be in.
    let mut file = BufReader::new(model.is_file().then(|| File::open(model))?.ok()?);
    let mut start = [0; 4];
    file.read_exact(&mut start).ok()?;
    let json_at = match &start {
        b"glTF" => 20,
        [0xef, 0xbb, 0xbf, _] => 3,
        _ => 0,
    };
    file.seek(SeekFrom::Start(json_at)).ok()?;
    Links::deserialize(&mut serde_json::Deserializer::from_reader(file)).ok()
}

/// Writes a file whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    output::put_off_interrupts()?;
    replace(path, bytes).map_err(|error| Error::from(error).in_file(path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(std::io::Error::other(
            "this is not a regular file, and would be replaced by one",
        ));
    }
    let mut file = tempfile::Builder::new()
        .make_in(path.with_file_name("."), |path| File::create_new(path))?;
    file.write_all(bytes)?;
    let mut temporary = file.into_temp_path();
    // Unlike `persist`, `rename` asks Windows to replace the file even if it is open.
    std::fs::rename(&temporary, path)?;
    temporary.disable_cleanup(true);
    Ok(())
}
