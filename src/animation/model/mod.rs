//! A skeleton with its packed clips, and what is done to clips once, at load.

pub(crate) mod avatar;
mod bind;
mod census;
mod clip;
mod edit;
mod footfalls;
mod gait;
pub(crate) mod geometry;
mod humanoid;
mod mirror;
mod retarget;
mod root;
mod timing;
mod together;
mod travel;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use avatar::{Face, Springs};
pub use bind::Binding;
pub use clip::{Clip, ClipId};
pub(crate) use gait::{Contact, Contacts};
pub use humanoid::{Bone, Finger, Humanoid, Side};
pub use retarget::Retarget;
pub use root::RootMotion;
pub(crate) use timing::Timing;
pub(crate) use together::{Together, time_together};
pub(crate) use travel::{RootTrack, Travel};

use self::census::Census;
use super::curve::{CurveClip, Marker, Target};
use super::limits::{Allowance, Limits};
use super::mesh::Mesh;
use super::names::{JointId, Key, MarkerId, find_unique};
use super::pose::{Skeleton, pack};
use crate::Result;
use crate::error::error;

/// The default error as a share of a model's size: a tenth of a millimetre on a person.
pub(crate) const DEFAULT_ERROR: f32 = 1.0 / 18_000.0;

/// A skeleton and the clips that play on it, packed for the layered evaluator.
///
/// Clones are cheap and share their memory. A change makes this value a new version and leaves
/// clones, controllers and characters with the old one, so add markers and clips first, or hand the
/// new version to [`Animation::replace_model`](super::Animation::replace_model).
///
/// ```
/// use foley::animation::Model;
///
/// let model = Model::load("assets/humanoid.glb")?;
/// let (walk, head) = (model.clip("walk")?, model.joint("head")?);
/// for clip in model.clips() {
///     println!("{} lasts {:?}", clip.name(), clip.duration());
/// }
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model(Arc<ModelData>);

#[derive(Clone, Debug)]
struct ModelData {
    clips: Vec<Clip>,
    census: Census,
    skeleton: Skeleton,
    error: f32,
    limits: Limits,
    warnings: Vec<String>,
    extras: Extras,
    /// Shared by every version of one model.
    lineage: u64,
}

/// What only some files give. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub humanoid: Option<Humanoid>,
    pub meshes: Arc<[Mesh]>,
    pub avatar: Arc<avatar::Avatar>,
}

impl Model {
    /// A model with no clips yet, which will pack them to 1/18,000 of the skeleton's size.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self::with_settings(skeleton, None, Limits::default(), Vec::new())
    }

    pub(crate) fn with_settings(
        skeleton: &Skeleton,
        error: Option<f32>,
        limits: Limits,
        warnings: Vec<String>,
    ) -> Self {
        static LINEAGES: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new(ModelData {
            clips: Vec::new(),
            census: Census::default(),
            skeleton: skeleton.clone(),
            error: error.unwrap_or(skeleton.size() * DEFAULT_ERROR),
            limits,
            warnings,
            extras: Extras::default(),
            lineage: LINEAGES.fetch_add(1, Ordering::Relaxed),
        }))
    }

    /// The nodes and skins.
    #[inline]
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    /// The clips: the file's in its order, then those added.
    #[inline]
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// The clip that an id names.
    pub fn get(&self, clip: ClipId) -> Option<&Clip> {
        Some(&self.clips()[self.find(clip.0)?])
    }

    /// The distance, in the model's units, that clips are packed to stay within.
    pub fn tolerance(&self) -> f32 {
        self.0.error
    }

    /// What was odd about the file, one line each.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Its bone map: the one that a VRM file gives, or else [a guess](Humanoid::guess).
    pub fn humanoid(&self) -> Humanoid {
        self.0.extras.humanoid.clone().unwrap_or_else(|| Humanoid::guess(self.skeleton()))
    }

    /// Its meshes, if it was loaded [with them](super::ModelOptions::meshes).
    pub fn meshes(&self) -> &[Mesh] {
        &self.0.extras.meshes
    }

    pub(crate) fn extras(&self) -> &Extras {
        &self.0.extras
    }

    pub(crate) fn set_extras(&mut self, extras: Extras) {
        Arc::make_mut(&mut self.0).extras = extras;
    }

    /// Another model with the same skeleton and settings.
    fn without_clips(&self) -> Self {
        let data = &self.0;
        let mut model =
            Self::with_settings(&data.skeleton, Some(data.error), data.limits, Vec::new());
        model.set_extras(data.extras.clone());
        model
    }

    /// Finds a clip by name.
    ///
    /// # Errors
    /// If no clip has the name, or several do.
    pub fn clip(&self, name: &str) -> Result<ClipId> {
        let index = match self.0.census.names.get(name) {
            Some(&(index, 1)) => index,
            _ => find_unique("clip", name, self.clips().iter().map(Clip::name))?,
        };
        Ok(self.clips()[index].id)
    }

    /// Finds a joint by name.
    ///
    /// # Errors
    /// If no node has the name, or several do.
    pub fn joint(&self, name: &str) -> Result<JointId> {
        self.skeleton().joint(name)
    }

    /// Finds a marker or a range by name.
    ///
    /// # Errors
    /// If no clip has such a marker.
    pub fn marker(&self, name: &str) -> Result<MarkerId> {
        let id = MarkerId::named(name);
        let all = || self.clips().iter().flat_map(Clip::markers_and_ranges);
        if all().any(|marker| marker.id == id) {
            return Ok(id);
        }
        let mut names: Vec<_> = all().map(Marker::name).collect();
        names.sort_unstable();
        names.dedup();
        find_unique("marker", name, names.into_iter()).map(|_| id)
    }

    /// Packs a clip and adds it, with its markers.
    ///
    /// A one-number [`Target::Value`] becomes a custom float. Wider values and orientations are for
    /// the curve animator, and are left out.
    ///
    /// # Errors
    /// If it names a joint that the skeleton lacks, or is past the model's limits.
    pub fn add_clip(&mut self, clip: &CurveClip) -> Result<ClipId> {
        let packed = self.pack(clip, &mut self.allowance())?;
        Ok(self.push([packed]))
    }

    /// Packs a clip in place of another, whose id and name it takes.
    ///
    /// It brings its own markers, and has no root motion until that is extracted.
    ///
    /// # Errors
    /// As [`Self::add_clip`], or if the id is not of this model.
    pub fn replace_clip(&mut self, id: ClipId, clip: &CurveClip) -> Result<()> {
        let index = self.index(id)?;
        let packed = self.pack(clip, &mut self.allowance())?;
        let old = &self.clips()[index];
        self.put(index, Clip { id: old.id, name: old.name.clone(), ..packed });
        Ok(())
    }

    /// Adds a marker or a range to a clip.
    ///
    /// # Errors
    /// If the clip or the marker's joint is not of this model, or its time is outside the clip.
    pub fn add_marker(&mut self, clip: ClipId, marker: Marker) -> Result<MarkerId> {
        let (index, id) = (self.index(clip)?, marker.id);
        self.check_joints(marker.joint)?;
        self.clip_mut(index).add_marker(marker)?;
        Ok(id)
    }

    pub(crate) fn allowance(&self) -> Allowance {
        Allowance::new("packed numbers", self.0.limits.values)
    }

    pub(crate) fn pack(&mut self, clip: &CurveClip, allowance: &mut Allowance) -> Result<Clip> {
        self.check_joints(clip.markers().iter().filter_map(Marker::joint))?;
        let mut skeleton = self.skeleton().clone();
        for curve in clip.curves().iter().filter(|curve| curve.width() == 1) {
            if let Target::Value(name) = curve.target() {
                allowance.spend(skeleton.float_names().len())?;
                skeleton.declare_float(name);
            }
        }
        let packed = pack(&skeleton, clip, self.tolerance(), allowance)?;
        Arc::make_mut(&mut self.0).skeleton = skeleton;
        Ok(Clip::new(clip.name(), clip.duration(), packed, clip.markers().to_vec()))
    }

    /// Adds clips, and gives the last one's id.
    pub(crate) fn push(&mut self, new: impl IntoIterator<Item = Clip>) -> ClipId {
        let ModelData { clips, census, .. } = Arc::make_mut(&mut self.0);
        for mut clip in new {
            // Clips of one name are told apart by their order.
            let (_, earlier) = census.names.entry(clip.name.clone()).or_insert((clips.len(), 0));
            clip.id = ClipId(Key::new(&clip.name, clips.len()));
            clip.id.0.hash ^= earlier.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            *earlier += 1;
            census.count(&clip, 1);
            clips.push(clip);
        }
        self.clips().last().map(Clip::id).unwrap_or_default()
    }

    /// Puts a clip in place of one with the same name and id.
    fn put(&mut self, index: usize, clip: Clip) {
        let ModelData { clips, census, .. } = Arc::make_mut(&mut self.0);
        census.count(&clips[index], -1);
        census.count(&clip, 1);
        clips[index] = clip;
    }

    /// Whether a clip sets every track that any of the model's clips sets, and so hides them.
    #[inline]
    pub(crate) fn is_covered_by(&self, clip: &Clip) -> bool {
        clip.tracks == self.0.census.tracks
    }

    #[inline]
    pub(crate) fn find(&self, key: Key) -> Option<usize> {
        key.find(self.clips(), |clip| clip.id.0)
    }

    fn index(&self, clip: ClipId) -> Result<usize> {
        self.find(clip.0).ok_or_else(|| error!(NotFound, "the clip is not one of this model's"))
    }

    /// For changes that leave its tracks alone. Others go through [`Self::put`].
    fn clip_mut(&mut self, index: usize) -> &mut Clip {
        &mut Arc::make_mut(&mut self.0).clips[index]
    }

    pub(crate) fn check_joints(&self, joints: impl IntoIterator<Item = JointId>) -> Result<()> {
        match joints.into_iter().find(|joint| self.skeleton().slot(*joint).is_none()) {
            Some(joint) => Err(error!(NotFound, "the model has no node {}", joint.index())),
            None => Ok(()),
        }
    }

    /// Whether the two are the same version of the same model.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// A number that no other version has while this one lives.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// A number that its versions share, and no other model ever has.
    pub(crate) fn lineage(&self) -> u64 {
        self.0.lineage
    }
}
