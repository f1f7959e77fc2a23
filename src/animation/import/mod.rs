//! Reads glTF, GLB and baked files.

mod accessor;
mod baked;
mod buffers;
mod container;
mod gltf;
mod meshopt;
mod schema;
mod weights;

use std::io::Read;
use std::path::Path;

use buffers::Outside;

use super::curve::CurveClip;
use super::limits::{Limits, read_limited};
use super::model::{DEFAULT_ERROR, Model};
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
    /// Reads a glTF or GLB file with the default [`ModelOptions`].
    ///
    /// # Errors
    /// As [`ModelOptions::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Model::options().load_source(path)
    }

    /// Reads a GLB, or a glTF whose buffers are embedded, with the default [`ModelOptions`].
    ///
    /// # Errors
    /// As [`ModelOptions::load`].
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Model::options().source_from_bytes(bytes)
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

    /// The size of what skins and clips move, with the nodes that it hangs from.
    fn moving_size(&self) -> f32 {
        let (skeleton, mut counts) = (&self.skeleton, vec![false; self.skeleton.joints().len()]);
        let curves = self.clips.iter().flat_map(CurveClip::curves);
        let skinned = skeleton.skins().iter().flat_map(|skin| skin.joints()).copied();
        for joint in curves.filter_map(|curve| curve.target().joint()).chain(skinned) {
            counts[joint.index()] = true;
        }
        let joints = skeleton.parents_first().iter();
        let links =
            joints.clone().filter_map(|at| Some((at.index(), skeleton.parent(*at)?.index())));
        links.clone().for_each(|(child, parent)| counts[child] |= counts[parent]);
        links.rev().for_each(|(child, parent)| counts[parent] |= counts[child]);
        let places =
            joints.filter(|at| counts[at.index()]).map(|at| skeleton.rest_matrix(*at).translation);
        let bounds = places.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        bounds
            .map_or(skeleton.size(), |(low, high)| (high - low).max_element().clamp(1.0, f32::MAX))
    }
}

impl Model {
    /// Reads a glTF, GLB or baked file with the default [`ModelOptions`].
    ///
    /// # Errors
    /// As [`ModelOptions::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Model::options().load(path)
    }

    /// Reads a GLB, a baked file, or a glTF whose buffers are embedded, with the default [`ModelOptions`].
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

/// Options for reading models. A file's kind comes from its content, not its name.
///
/// Loading blocks and allocates, so keep it off the frame. Past a limit, it stops before it
/// allocates.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    limits: Limits,
    tolerance: Option<f32>,
    measure: bool,
    trim: bool,
    outside: Outside,
}

impl ModelOptions {
    /// How far packing may move a joint, or a point near it, in the model's units.
    ///
    /// The default is 1/18,000 of the model's size: a tenth of a millimetre on a person. Nodes that
    /// no skin or clip has a part in, such as a distant camera, do not count toward it.
    #[must_use]
    pub fn tolerance(self, distance: f32) -> Self {
        Self { tolerance: Some(distance), ..self }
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

    /// The most bytes in a file and the buffers read for it, decompressed. The default is 1 GiB.
    #[must_use]
    pub fn max_bytes(mut self, max_bytes: u64) -> Self {
        self.limits.file_bytes = max_bytes.try_into().unwrap_or(usize::MAX);
        self
    }

    /// The most joints in a model, and also clips, skins and morph weights. The default is 65,536
    /// of each.
    #[must_use]
    pub fn max_joints(mut self, max_joints: usize) -> Self {
        self.limits.nodes = max_joints;
        self
    }

    /// The most numbers in all of a model's keys, as read and again as packed. The default is 2²⁶,
    /// which is about three hours of a 60-joint character at 30 keys a second.
    #[must_use]
    pub fn max_values(mut self, max_values: usize) -> Self {
        self.limits.values = max_values;
        self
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
