//! One of a model's clips.

use std::sync::Arc;

use super::timing::Timing;
use super::travel::RootTrack;
use crate::animation::curve::{Marker, insert_marker};
use crate::animation::names::{JointId, Key, MarkerId};
use crate::animation::pose::{Channel, Packed, Skeleton};
use crate::{Result, Seconds};

/// A clip's name, resolved. It names the clip of that name in any model, and outlives a reload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClipId(pub(crate) Key);

/// A clip packed for one [`Model`](super::Model).
#[derive(Clone, Debug)]
pub struct Clip {
    pub(crate) id: ClipId,
    pub(crate) name: Arc<str>,
    pub(crate) duration: Seconds,
    pub(crate) packed: Arc<Packed>,
    pub(crate) markers: Vec<Marker>,
    /// The markers that have an end, in order of start.
    pub(crate) ranges: Ranges,
    /// How it runs when played alone.
    pub(crate) timing: Timing,
    pub(crate) root: Option<Arc<RootTrack>>,
    pub(crate) worst_error: Option<f32>,
    /// How many tracks it sets.
    pub(crate) tracks: u32,
}

/// A list that takes one word, since most clips have none.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ranges(Option<Arc<Vec<Marker>>>);

impl From<Vec<Marker>> for Ranges {
    fn from(ranges: Vec<Marker>) -> Self {
        Self((!ranges.is_empty()).then(|| Arc::new(ranges)))
    }
}

impl std::ops::Deref for Ranges {
    type Target = [Marker];

    #[inline]
    fn deref(&self) -> &[Marker] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

impl<'a> IntoIterator for &'a Ranges {
    type Item = &'a Marker;
    type IntoIter = std::slice::Iter<'a, Marker>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Clip {
    pub(crate) fn new(name: &str, duration: Seconds, packed: Packed, markers: Vec<Marker>) -> Self {
        let (ranges, markers): (Vec<_>, Vec<_>) =
            markers.into_iter().partition(|it| it.end.is_some());
        Self {
            id: ClipId::default(),
            ranges: ranges.into(),
            name: name.into(),
            duration,
            tracks: packed.keyed().map(u8::count_ones).sum(),
            packed: Arc::new(packed),
            timing: Timing::alone(duration, &markers),
            markers,
            root: None,
            worst_error: None,
        }
    }

    pub(super) fn set_markers(&mut self, markers: Vec<Marker>) {
        (self.timing, self.markers) = (Timing::alone(self.duration, &markers), markers);
    }

    /// Adds a marker, unless it is there already.
    pub(super) fn add_marker(&mut self, marker: Marker) -> Result<()> {
        if marker.end.is_some() {
            let ranges = Arc::make_mut(self.ranges.0.get_or_insert_default());
            return insert_marker(ranges, marker, self.duration).map(drop);
        }
        let sync = marker.sync;
        match insert_marker(&mut self.markers, marker, self.duration)? {
            Some(_) if sync => self.timing = Timing::alone(self.duration, &self.markers),
            Some(index) => self.timing.add_mark(index, self.markers[index].time),
            None => {}
        }
        Ok(())
    }

    /// Whether it sets a joint's rotation or translation.
    pub(super) fn moves(&self, skeleton: &Skeleton, joint: JointId) -> bool {
        let sets = |channel| skeleton.slot(joint).is_some_and(|it| self.packed.sets(it, channel));
        sets(Channel::Rotation) || sets(Channel::Translation)
    }

    pub(crate) fn has_marker(&self, id: MarkerId) -> bool {
        self.markers.iter().any(|marker| marker.id == id)
    }

    pub(crate) fn markers_and_ranges(&self) -> impl Iterator<Item = &Marker> + Clone {
        self.markers.iter().chain(&self.ranges)
    }

    /// The id that plays it.
    pub fn id(&self) -> ClipId {
        self.id
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its length.
    pub fn duration(&self) -> Seconds {
        self.duration
    }

    /// Its markers, in order of time.
    pub fn markers(&self) -> &[Marker] {
        &self.markers
    }

    /// Its [ranges](Marker::until), in order of their starts.
    pub fn ranges(&self) -> &[Marker] {
        &self.ranges
    }

    /// Whether its root's travel has been [taken out](super::Model::extract_root_motion).
    pub fn has_root_motion(&self) -> bool {
        self.root.is_some()
    }

    /// The memory that it takes, in bytes. Characters that play it add none.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.name.len()
            + self.packed.bytes()
            + size_of_val(&*self.markers)
            + size_of_val(&*self.ranges)
            + self.timing.heap_bytes()
            + self.root.as_ref().map_or(0, |root| root.bytes())
    }

    /// The furthest, in the model's units, that packing moved a joint or a point near it.
    ///
    /// Known if the model was [measured](crate::animation::ModelOptions::measure) as it was loaded or
    /// before it was baked.
    pub fn worst_error(&self) -> Option<f32> {
        self.worst_error
    }
}
