//! What characters tell the game.

use crate::animation::controller::{LayerId, MontageId, StateId};
use crate::animation::model::ClipId;
use crate::animation::{JointId, MarkerId};
use crate::id::define_id;
use crate::{GameTime, Seconds};

define_id! {
    /// A character of an [`Animation`](crate::animation::Animation).
    CharacterId
}

/// Something that happened to a character as time passed. Detail has no effect on these.
///
/// ```
/// use foley::animation::AnimationEvent;
/// # let model = foley::animation::Model::load("assets/humanoid.glb")?;
/// # let mut animation = foley::animation::Animation::new();
/// # let hero = animation.spawn(&model);
///
/// let mut events = Vec::new();
/// animation.drain_events(&mut events);
/// for event in events.drain(..) {
///     if let AnimationEvent::Marker(crossed) = event {
///         println!("{:?} crossed a marker at {:?}", crossed.character, crossed.time);
///     }
/// }
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AnimationEvent {
    /// Playback crossed a marker.
    Marker(MarkerEvent),
    /// A state, a group of states or a directly played clip began.
    Entered(StateEvent),
    /// One was left. It may still be fading out.
    Exited(StateEvent),
    /// One that plays once reached its end.
    Finished(StateEvent),
    /// Playback came into a [range](crate::animation::Marker::until).
    RangeBegan(MarkerEvent),
    /// A range ran out or was cut short. It has the same occurrence as when it began.
    RangeEnded(MarkerEvent),
    /// A montage finished or was interrupted. It may still be fading out.
    MontageEnded(MontageEvent),
}

/// The end of a montage. Each has exactly one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MontageEvent {
    /// The character. For an [`Animator`](super::Animator) of your own, the default id.
    pub character: CharacterId,
    /// The character's tag.
    pub tag: u64,
    /// Exactly when.
    pub time: GameTime,
    /// Its slot.
    pub layer: LayerId,
    /// The montage, unless it was a bare clip.
    pub montage: Option<MontageId>,
    /// The clip that it was playing.
    pub clip: ClipId,
    /// Whether it was cut short.
    pub interrupted: bool,
}

/// A marker crossed, or predicted to be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MarkerEvent {
    /// The character. For an [`Animator`](super::Animator) of your own, the default id.
    pub character: CharacterId,
    /// The character's tag.
    pub tag: u64,
    /// Exactly when, which is usually between two frames.
    pub time: GameTime,
    /// The marker's name.
    pub marker: MarkerId,
    /// Where on the body it happens.
    pub joint: Option<JointId>,
    /// How much of the pose the clips with this marker make up, from 0 to 1.
    pub weight: f32,
    /// The layer that played it.
    pub layer: LayerId,
    /// The heaviest of the clips with this marker.
    pub clip: ClipId,
    /// The game's [number](crate::animation::Marker::with_payload) on it.
    pub payload: f64,
    /// Which crossing this is.
    pub occurrence: Occurrence,
}

/// One crossing of one marker by one character.
///
/// It is the same when predicted, when it happens, and when it happens again after a restore, so a
/// set of these lets each be acted on once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Occurrence {
    pub(super) character: CharacterId,
    pub(crate) marker: MarkerId,
    pub(super) layer: u8,
    /// How many entries into a state the layer had made.
    pub(super) entry: u32,
    /// The lap and the marker's index in its clip, or for a beat, the count of beats.
    pub(super) count: i64,
    pub(super) index: u32,
}

/// A change in what a layer plays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateEvent {
    /// The character. For an [`Animator`](super::Animator) of your own, the default id.
    pub character: CharacterId,
    /// The character's tag.
    pub tag: u64,
    /// Exactly when.
    pub time: GameTime,
    /// The layer.
    pub layer: LayerId,
    /// The state or group, unless a clip was played directly.
    pub state: Option<StateId>,
    /// The clip, if it was played directly.
    pub clip: Option<ClipId>,
    /// Why it was entered or, for [`AnimationEvent::Exited`], left.
    pub cause: Cause,
}

/// Why a layer changed state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// It is the layer's first state.
    Start,
    /// The game asked.
    Played,
    /// The transition of this number, counted through the whole controller, was taken.
    /// [`Controller::describe_transition`](crate::animation::Controller::describe_transition) puts
    /// it in words. In [`Playing`] the number follows the transition through a reload, and is
    /// `usize::MAX` if that removed it.
    Transition(usize),
    /// A montage plays it.
    Montage,
}

/// One clip that is part of a character's pose now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing {
    /// Its layer.
    pub layer: LayerId,
    /// Its state, unless it was played directly.
    pub state: Option<StateId>,
    /// The clip.
    pub clip: ClipId,
    /// The time within the clip.
    pub playhead: Seconds,
    /// Its weight in its blend, times its state's in the fade, times its layer's.
    pub weight: f32,
    /// How much of the pose it makes up where it shows most, through its layer's mask and under
    /// the layers above. It is 0 for a clip that is wholly hidden.
    pub shown: f32,
    /// Why its state was entered.
    pub cause: Cause,
}
