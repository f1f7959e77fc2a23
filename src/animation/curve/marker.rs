//! Named moments of a clip, and finding them from a playhead.

use std::sync::Arc;

use crate::animation::cpu;
use crate::animation::{JointId, MarkerId};
use crate::error::error;
use crate::{Result, Seconds};

/// A named moment of a clip. Playback raises an event each time it crosses one.
///
/// ```
/// use foley::animation::{Marker, Model};
///
/// let mut model = Model::load("assets/humanoid.glb")?;
/// let (reload, hand) = (model.clip("reload")?, model.joint("hand.R")?);
/// let loaded = model.add_marker(reload, Marker::new("loaded", 0.4).with_joint(hand))?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub(crate) name: Arc<str>,
    pub(crate) id: MarkerId,
    pub(crate) time: Seconds,
    pub(crate) joint: Option<JointId>,
    pub(crate) sync: bool,
    pub(crate) end: Option<Seconds>,
    pub(crate) payload: f64,
}

impl Marker {
    /// A marker at a time from 0 to the clip's length, both included.
    pub fn new(name: &str, time: impl Into<Seconds>) -> Self {
        let id = MarkerId::named(name);
        let (name, time) = (name.into(), time.into());
        Self { name, id, time, joint: None, sync: false, end: None, payload: 0.0 }
    }

    /// Makes it a *range*, which lasts until a later time of the clip. A character raises one event
    /// as a range begins and one as it ends, whatever cuts it short. A prop raises only its start.
    #[must_use]
    pub fn until(self, end: impl Into<Seconds>) -> Self {
        Self { end: Some(end.into()), ..self }
    }

    /// Gives it a number of the game's own, such as a blow's damage. A character's events carry it.
    #[must_use]
    pub fn with_payload(self, payload: f64) -> Self {
        Self { payload, ..self }
    }

    /// Where it ends, if it is a range.
    pub fn end(&self) -> Option<Seconds> {
        self.end
    }

    /// The game's number, which is 0 unless one was given.
    pub fn payload(&self) -> f64 {
        self.payload
    }

    /// Says where on the body it happens. Events carry the joint.
    #[must_use]
    pub fn with_joint(self, joint: JointId) -> Self {
        Self { joint: Some(joint), ..self }
    }

    /// Makes it a point that blended and cross-faded loops reach together, as footfalls are.
    ///
    /// Clips are matched by the name and joint of such markers, and raise one event between them.
    #[must_use]
    pub fn synced(self) -> Self {
        Self { sync: true, ..self }
    }

    /// The marker's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name, resolved.
    pub fn id(&self) -> MarkerId {
        self.id
    }

    /// How far into the clip it is.
    pub fn time(&self) -> Seconds {
        self.time
    }

    /// Where on the body it happens.
    pub fn joint(&self) -> Option<JointId> {
        self.joint
    }
}

/// Adds a marker to a clip's, which are in order of time, and gives its index unless it was there.
pub(crate) fn insert_marker(
    markers: &mut Vec<Marker>,
    mut marker: Marker,
    duration: Seconds,
) -> Result<Option<usize>> {
    // A length typed to three places may be a little past the end.
    if marker.time < Seconds::ZERO || marker.time > duration + Seconds::from_millis(1) {
        let Marker { name, time, .. } = marker;
        return Err(error!(
            InvalidArgument,
            "marker \"{name}\" at {time:?} is outside a clip of {duration:?}"
        ));
    }
    marker.time = marker.time.min(duration);
    let fits = |end| marker.time < duration.min(end) && end <= duration + Seconds::from_millis(1);
    if !marker.end.is_none_or(fits) || !marker.payload.is_finite() {
        return Err(error!(
            InvalidArgument,
            "marker \"{}\" needs a finite payload, and any end after its start and within a clip of {duration:?}",
            marker.name
        ));
    }
    marker.end = marker.end.map(|end| end.min(duration));
    let end = markers.partition_point(|other| other.time <= marker.time);
    let mut twins = markers[..end].iter().rev().take_while(|other| other.time == marker.time);
    if twins.any(|other| *other == marker) {
        return Ok(None);
    }
    markers.insert(end, marker);
    Ok(Some(end))
}

/// Rounds a position so that adding whole laps to it is exact.
pub(crate) fn snap(position: f64) -> f64 {
    const STEPS: f64 = (1u64 << 34) as f64;
    cpu::nearest(position * STEPS) / STEPS
}

/// A clip's markers as playhead positions. Lap 0 runs from `start` to `start + period`.
#[derive(Clone, Debug)]
pub(crate) struct Marks {
    pub start: f64,
    pub period: f64,
    pub positions: Box<[f64]>,
}

impl Marks {
    #[inline]
    pub fn lap(&self, position: f64) -> f64 {
        cpu::floor(cpu::per(position - self.start, self.period))
    }

    /// The laps that touch a position, or hold the marks next to it.
    fn laps(&self, position: f64, looping: bool) -> impl DoubleEndedIterator<Item = f64> + use<> {
        let (middle, reach) = match looping && !self.positions.is_empty() {
            true => (self.lap(position), 1),
            false => (0.0, 0),
        };
        (-reach..=reach).map(move |offset| middle + f64::from(offset))
    }

    /// The nearest mark beyond `from`, or an infinity.
    #[inline(always)]
    pub fn next(&self, from: f64, forward: bool, looping: bool) -> f64 {
        if self.positions.is_empty() {
            return if forward { f64::INFINITY } else { f64::NEG_INFINITY };
        }
        if forward { self.after(from, looping) } else { self.before(from, looping) }
    }

    fn before(&self, from: f64, looping: bool) -> f64 {
        let in_lap = |lap: f64| {
            let shift = lap * self.period;
            let index = self.positions.partition_point(|at| at + shift < from).checked_sub(1)?;
            Some(self.positions[index] + shift)
        };
        self.laps(from, looping).rev().find_map(in_lap).unwrap_or(f64::NEG_INFINITY)
    }

    #[inline(always)]
    fn after(&self, from: f64, looping: bool) -> f64 {
        let (last, lap) = (self.positions[self.positions.len() - 1], self.lap(from));
        let reaches = |lap: f64| last + lap * self.period > from;
        let lap = match looping {
            false => 0.0,
            // Rounding can leave the last mark of the lap before still ahead.
            true if reaches(lap - 1.0) => lap - 1.0,
            true => lap + f64::from(u8::from(!reaches(lap))),
        };
        let shift = lap * self.period;
        let index = cpu::count_while(&self.positions, |at| at + shift <= from);
        self.positions.get(index).map_or(f64::INFINITY, |at| at + shift)
    }

    /// The lap and index of each mark at exactly `position`, in forward order.
    pub fn at(
        &self,
        position: f64,
        looping: bool,
    ) -> impl DoubleEndedIterator<Item = (i64, usize)> {
        self.laps(position, looping).flat_map(move |lap| {
            let shift = lap * self.period;
            let first = self.positions.partition_point(|at| at + shift < position);
            let end = self.positions.partition_point(|at| at + shift <= position);
            (first..end).map(move |index| (lap as i64, index))
        })
    }
}
