//! What the user can choose about reading a model.

use super::buffers::Outside;
use crate::animation::limits::Limits;

/// Options for reading models. A file's kind comes from its content, not its name.
///
/// Loading blocks and allocates, so keep it off the frame. Past a limit, it stops before it
/// allocates.
///
/// ```
/// use foley::animation::Model;
///
/// let model = Model::options().meshes(true).tolerance(0.001).load("assets/humanoid.glb")?;
/// assert!(!model.meshes().is_empty());
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    pub(super) limits: Limits,
    pub(super) tolerance: Option<f32>,
    pub(super) measure: bool,
    pub(super) trim: bool,
    pub(super) meshes: bool,
    pub(super) bvh_unit: Option<f32>,
    pub(super) outside: Outside,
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

    /// Measures each clip's [worst error](crate::animation::Clip::worst_error), which takes longer than packing.
    #[must_use]
    pub fn measure(self, measure: bool) -> Self {
        Self { measure, ..self }
    }

    /// Starts each clip at its first key, as [`CurveClip::trimmed`](crate::animation::CurveClip::trimmed) does.
    #[must_use]
    pub fn trim_start(self, trim: bool) -> Self {
        Self { trim, ..self }
    }

    /// Also reads the [meshes](crate::animation::Model::meshes), which by default are skipped.
    #[must_use]
    pub fn meshes(self, meshes: bool) -> Self {
        Self { meshes, ..self }
    }

    /// How many metres one unit of a BVH file is: 0.01 for centimetres, or 0.0254 for inches. BVH
    /// does not say, so by default its numbers are kept as they are. Other formats ignore this.
    #[must_use]
    pub fn bvh_unit(self, metres: f32) -> Self {
        Self { bvh_unit: Some(metres), ..self }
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

    /// The most numbers in all of a model's keys, as read and again as packed, and in its meshes.
    /// The default is 2²⁶, which is about three hours of a 60-joint character at 30 keys a second.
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
}
