//! A model as one file that loads with no parsing of glTF and no packing.
//!
//! Each version has a file of its own, and builds the model with the functions here.

mod extras;
mod version1;
mod version2;

use std::fmt::Display;

use super::options::ModelOptions;
use crate::animation::JointId;
use crate::animation::curve::{Marker, insert_marker};
use crate::animation::limits::{Allowance, Limits};
use crate::animation::model::{Clip, Model, RootTrack};
use crate::animation::pose::{Joint, Packed, Skeleton, Skin, Tracks};
use crate::animation::stored::{Body, Format};
use crate::error::error;
use crate::{Error, Result, Seconds};

pub(super) const FORMAT: Format =
    Format { magic: b"FOLEYMDL", name: "baked model", tags: version2::TAGS };

impl Model {
    /// The model as a baked file: nodes, skins and packed clips, with their markers and root
    /// motion, and any meshes and VRM avatar. Any of the loaders opens it.
    pub fn to_bytes(&self) -> Vec<u8> {
        version2::write(self)
    }
}

pub(super) fn read(bytes: &[u8], options: &ModelOptions) -> Result<Model> {
    let limits = options.limits;
    Allowance::new("bytes", limits.file_bytes).spend(bytes.len())?;
    match FORMAT.open(bytes)? {
        Body::Version1(body) => version1::read(body, limits),
        Body::Version2(chunks) => {
            let mut model = version2::read(&chunks, limits)?;
            model.set_extras(extras::read(&chunks, model.skeleton(), options)?);
            Ok(model)
        }
    }
}

fn damaged(cause: impl Display) -> Error {
    error!(Malformed, "the baked model is damaged: {cause}")
}

/// A model as a file gives it, without its clips.
struct StoredModel<'a> {
    tolerance: f32,
    nodes: Vec<Joint>,
    skins: Vec<Skin>,
    floats: Vec<&'a str>,
    clip_count: usize,
}

impl StoredModel<'_> {
    fn build(self, limits: Limits) -> Result<Model> {
        Allowance::new("nodes", limits.nodes).spend(self.nodes.len())?;
        Allowance::new("clips", limits.nodes).spend(self.clip_count)?;
        Allowance::new("numbers in keys", limits.values)
            .spend(self.floats.len().saturating_pow(2) / 2)?;
        let mut skeleton = Skeleton::new(self.nodes, self.skins).map_err(damaged)?;
        self.floats.iter().for_each(|name| skeleton.declare_float(name));
        let tolerance = Some(self.tolerance).filter(|error| *error > 0.0 && error.is_finite());
        Ok(Model::with_settings(&skeleton, tolerance, limits, Vec::new()))
    }
}

/// A clip as a file gives it.
struct StoredClip<'a> {
    name: &'a str,
    ticks: i64,
    worst_error: Option<f32>,
    /// `None` if they make no sense.
    tracks: Option<Tracks<'a>>,
    markers: Vec<Marker>,
    root: Option<RootTrack>,
}

impl StoredClip<'_> {
    fn add_to(self, model: &mut Model) -> Result<()> {
        let (skeleton, duration) = (model.skeleton(), Seconds::from_ticks(self.ticks));
        let root_fits =
            |root: &RootTrack| root.is_sound() && skeleton.slot(JointId(root.joint)).is_some();
        let tracks = self.tracks.filter(|_| self.ticks >= 0 && self.root.iter().all(root_fits));
        let Some(packed) = tracks.and_then(|tracks| Packed::from_tracks(tracks, skeleton)) else {
            return Err(damaged(format_args!("clip {:?} does not fit it", self.name)));
        };
        let mut markers = Vec::new();
        for marker in self.markers {
            model
                .check_joints(marker.joint)
                .and_then(|()| insert_marker(&mut markers, marker, duration))
                .map_err(damaged)?;
        }
        let clip = Clip::new(self.name, duration, packed, markers);
        model.push([Clip {
            root: self.root.map(Into::into),
            worst_error: self.worst_error,
            ..clip
        }]);
        Ok(())
    }
}

fn marker(name: &str, ticks: i64, joint: Option<u32>, sync: bool) -> Marker {
    Marker { joint: joint.map(JointId), sync, ..Marker::new(name, Seconds::from_ticks(ticks)) }
}
