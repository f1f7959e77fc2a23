//! Reads glTF, GLB and baked files.

mod accessor;
mod baked;
mod buffers;
mod container;
mod gltf;
mod meshopt;
mod schema;

use std::io::Read;
use std::path::Path;

use buffers::Outside;

use super::curve::CurveClip;
use super::limits::{Limits, read_limited};
use super::model::Model;
use super::names::find_unique;
use super::pose::Skeleton;
use crate::Result;
use crate::error::error;

/// A glTF file's skeleton and clips with their keys as they are, for the curve animator.
///
/// Characters play a [`Model`], which is the same packed and does not keep these keys.
#[derive(Clone, Debug)]
pub struct SourceModel {
    skeleton: Skeleton,
    clips: Vec<CurveClip>,
    warnings: Vec<String>,
}

impl SourceModel {
    /// Reads a glTF or GLB file with the default [`Loader`].
    ///
    /// # Errors
    /// As [`Loader::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load_source(path)
    }

    /// Reads a GLB, or a glTF whose buffers are embedded, with the default [`Loader`].
    ///
    /// # Errors
    /// As [`Loader::load`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Loader::new().read_source(bytes)
    }

    /// The nodes and skins.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The clips, in the file's order.
    pub fn clips(&self) -> &[CurveClip] {
        &self.clips
    }

    /// Finds a clip by name.
    ///
    /// # Errors
    /// If no clip has the name, or several do.
    pub fn clip(&self, name: &str) -> Result<&CurveClip> {
        Ok(&self.clips[find_unique("clip", name, self.clips.iter().map(CurveClip::name))?])
    }

    /// What was odd about the file, one line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Model {
    /// Reads a glTF, GLB or baked file with the default [`Loader`].
    ///
    /// # Errors
    /// As [`Loader::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load(path)
    }

    /// Reads a GLB, a baked file, or a glTF whose buffers are embedded, with the default [`Loader`].
    ///
    /// # Errors
    /// As [`Loader::load`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Loader::new().read(bytes)
    }

    /// Like [`Self::from_bytes`], reading to the end first.
    ///
    /// # Errors
    /// As [`Loader::load`].
    pub fn from_reader(reader: impl Read) -> Result<Self> {
        Self::from_bytes(&read_limited(reader, Limits::default().file_bytes)?)
    }
}

/// Options for reading models. A file's kind comes from its content, not its name.
///
/// Loading blocks and allocates, so keep it off the frame.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    limits: Limits,
    error: Option<f32>,
    measure: bool,
    trim: bool,
    outside: Outside,
}

impl Loader {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// How far packing may move a joint, or a point near it, in the model's units.
    ///
    /// The default is 1/18,000 of the model's size: a tenth of a millimetre on a person.
    #[must_use]
    pub fn error(self, distance: f32) -> Self {
        Self { error: Some(distance), ..self }
    }

    /// Measures each clip's [worst error](super::Clip::worst_error), which takes longer than packing.
    #[must_use]
    pub fn measure(self, measure: bool) -> Self {
        Self { measure, ..self }
    }

    /// Starts each clip at its first key, as [`CurveClip::trimmed`] does.
    #[must_use]
    pub fn trim_start(self, trim: bool) -> Self {
        Self { trim, ..self }
    }

    /// How much a file may hold.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Refuses buffers outside the model's own folder, through `..` or a link. Use it for mods.
    ///
    /// Either way, a URI reaches only regular files by relative path, and never the network.
    #[must_use]
    pub fn confine(mut self, confine: bool) -> Self {
        self.outside.confined = confine;
        self
    }

    /// Gets a glTF's separate buffers from `fetch` instead of the disk, as from a pack. It is given
    /// the relative path, unescaped.
    #[must_use]
    pub fn buffers(
        mut self,
        fetch: impl Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        self.outside.fetch = Some(std::sync::Arc::new(fetch));
        self
    }

    /// Reads a glTF, GLB or baked file, and packs its clips.
    ///
    /// # Errors
    /// If the file cannot be read, is of another kind, is damaged, or is past a limit. The error
    /// names the file and the cause.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model> {
        self.with_file(path.as_ref(), Self::parse)
    }

    /// Like [`Self::load`], from memory.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn read(&self, bytes: &[u8]) -> Result<Model> {
        self.parse(bytes, None)
    }

    /// Reads a glTF or GLB file, and leaves its keys as they are.
    ///
    /// # Errors
    /// As [`Self::load`]. A baked file has no such keys.
    pub fn load_source(&self, path: impl AsRef<Path>) -> Result<SourceModel> {
        self.with_file(path.as_ref(), Self::parse_source)
    }

    /// Like [`Self::load_source`], from memory.
    ///
    /// # Errors
    /// As [`Self::load_source`].
    pub fn read_source(&self, bytes: &[u8]) -> Result<SourceModel> {
        self.parse_source(bytes, None)
    }

    /// Packs what [`Self::load_source`] read.
    ///
    /// # Errors
    /// If the error is not above zero, or the clips are past a limit.
    pub fn pack(&self, source: &SourceModel) -> Result<Model> {
        if self.error.is_some_and(|error| !(error > 0.0 && error.is_finite())) {
            return Err(error!(InvalidArgument, "the packing error must be above zero"));
        }
        let warnings = source.warnings.clone();
        let mut model = Model::with_settings(&source.skeleton, self.error, self.limits, warnings);
        let (mut allowance, mut clips) = (model.allowance(), Vec::new());
        for curves in &source.clips {
            let mut clip = model.pack(curves, &mut allowance)?;
            clip.worst_error =
                self.measure.then(|| clip.packed.worst_error(model.skeleton(), curves));
            clips.push(clip);
        }
        model.push(clips);
        Ok(model)
    }

    fn with_file<T>(
        &self,
        path: &Path,
        parse: fn(&Self, &[u8], Option<&Path>) -> Result<T>,
    ) -> Result<T> {
        buffers::read_file(path, self.limits.file_bytes)
            .and_then(|bytes| parse(self, &bytes, path.parent()))
            .map_err(|error| error.in_file(path.display()))
    }

    fn parse(&self, bytes: &[u8], folder: Option<&Path>) -> Result<Model> {
        match bytes.starts_with(baked::FORMAT.magic) {
            true => baked::read(bytes, self.limits),
            false => self.pack(&self.parse_source(bytes, folder)?),
        }
    }

    fn parse_source(&self, bytes: &[u8], folder: Option<&Path>) -> Result<SourceModel> {
        gltf::read(bytes, folder, self)
    }
}
