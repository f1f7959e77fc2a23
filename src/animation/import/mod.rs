//! Reads glTF, VRM, FBX, BVH and baked files.

mod accessor;
mod baked;
mod buffers;
mod bvh;
mod container;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod gltf_meshes;
mod meshopt;
mod options;
mod place;
mod schema;
mod source;
mod vrm;
mod weights;

use std::io::Read;
use std::path::Path;

pub use options::ModelOptions;
pub use source::SourceModel;

use super::limits::{Allowance, read_limited};
use super::model::{DEFAULT_ERROR, Model};
use crate::Result;
use crate::error::error;

impl SourceModel {
    /// Reads a glTF, VRM, FBX or BVH file with the default [`ModelOptions`].
    ///
    /// # Errors
    /// As [`ModelOptions::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Model::options().load_source(path)
    }

    /// Like [`Self::load`], from memory. A glTF's buffers must be embedded.
    ///
    /// # Errors
    /// As [`ModelOptions::load`].
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Model::options().source_from_bytes(bytes)
    }
}

impl Model {
    /// Reads a glTF, VRM, FBX, BVH or baked file with the default [`ModelOptions`].
    ///
    /// # Errors
    /// As [`ModelOptions::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Model::options().load(path)
    }

    /// Like [`Self::load`], from memory. A glTF's buffers must be embedded.
    ///
    /// # Errors
    /// As [`ModelOptions::load`].
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Model::options().from_bytes(bytes)
    }

    /// Like [`Self::from_bytes`], reading to the end first.
    ///
    /// # Errors
    /// As [`ModelOptions::load`].
    pub fn from_reader(reader: impl Read) -> Result<Self> {
        Self::options().from_reader(reader)
    }

    /// The way to choose the tolerance, to read from a pack or to change a limit.
    pub fn options() -> ModelOptions {
        ModelOptions::default()
    }
}

impl ModelOptions {
    /// Reads a glTF, VRM, FBX, BVH or baked file, and packs its clips.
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
    pub fn from_bytes(&self, bytes: impl AsRef<[u8]>) -> Result<Model> {
        self.parse(bytes.as_ref(), None)
    }

    /// Like [`Self::from_bytes`], reading to the end first.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_reader(&self, reader: impl Read) -> Result<Model> {
        self.from_bytes(read_limited(reader, self.limits.file_bytes)?)
    }

    /// Reads a glTF, VRM, FBX or BVH file, and leaves its keys as they are.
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
    pub fn source_from_bytes(&self, bytes: impl AsRef<[u8]>) -> Result<SourceModel> {
        self.parse_source(bytes.as_ref(), None)
    }

    /// Packs what [`Self::load_source`] read.
    ///
    /// # Errors
    /// If the tolerance is not above zero, or the clips are past a limit.
    pub fn pack(&self, source: &SourceModel) -> Result<Model> {
        if self.tolerance.is_some_and(|error| !(error > 0.0 && error.is_finite())) {
            return Err(error!(InvalidArgument, "the packing error must be above zero"));
        }
        let warnings = source.warnings.clone();
        let tolerance = self.tolerance.unwrap_or_else(|| source.moving_size() * DEFAULT_ERROR);
        let mut model =
            Model::with_settings(&source.skeleton, Some(tolerance), self.limits, warnings);
        let (mut allowance, mut clips) = (model.allowance(), Vec::new());
        for curves in &source.clips {
            let mut clip = model.pack(curves, &mut allowance)?;
            clip.worst_error =
                self.measure.then(|| clip.packed.worst_error(model.skeleton(), curves));
            clips.push(clip);
        }
        model.push(clips);
        model.set_extras(source.extras.clone());
        Ok(model)
    }

    fn with_file<T>(
        &self,
        path: &Path,
        parse: fn(&Self, &[u8], Option<&Path>) -> Result<T>,
    ) -> Result<T> {
        buffers::read_file(path, self.limits.file_bytes)
            .and_then(|bytes| parse(self, &bytes, Some(path)))
            .map_err(|error| error.in_file(path.display()))
    }

    fn parse(&self, bytes: &[u8], path: Option<&Path>) -> Result<Model> {
        match bytes.starts_with(baked::FORMAT.magic) {
            true => baked::read(bytes, self),
            false => self.pack(&self.parse_source(bytes, path)?),
        }
    }

    fn parse_source(&self, bytes: &[u8], path: Option<&Path>) -> Result<SourceModel> {
        Allowance::new("bytes", self.limits.file_bytes).spend(bytes.len())?;
        if container::is_fbx(bytes) {
            #[cfg(feature = "fbx")]
            return fbx::read(bytes, self);
            #[cfg(not(feature = "fbx"))]
            return Err(error!(
                MissingFeature,
                "this is an FBX file; turn on foley's `fbx` feature"
            ));
        }
        if !bvh::is_bvh(bytes) {
            return gltf::read(bytes, path.and_then(Path::parent), self);
        }
        let unit = self.bvh_unit.unwrap_or(1.0);
        if !(unit > 0.0 && unit.is_finite()) {
            return Err(error!(InvalidArgument, "the unit of a BVH must be above zero"));
        }
        let name =
            path.and_then(Path::file_stem).map_or("take".into(), |name| name.to_string_lossy());
        bvh::read(bytes, &name, unit, self.limits)
    }
}
