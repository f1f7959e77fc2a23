//! What happens to characters and emitters. Observe one entity's with `observe`, or all of a kind
//! with `add_observer`.

use std::ops::Deref;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use foley::Seconds;
use foley::animation::MarkerEvent;
use foley::audio::EndReason;

macro_rules! marker_events {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        ///
        /// It derefs to foley's own event, which has the `time`, `joint`, `weight` and `payload`.
        #[derive(EntityEvent, Clone, Debug)]
        #[non_exhaustive]
        pub struct $name {
            /// The character.
            pub entity: Entity,
            /// The marker's name.
            pub name: String,
            pub(crate) marker: MarkerEvent,
        }

        impl Deref for $name {
            type Target = MarkerEvent;

            fn deref(&self) -> &MarkerEvent {
                &self.marker
            }
        }
    )*};
}

marker_events! {
    /// A character has crossed a marker, such as a footfall.
    MarkerCrossed,
    /// A character has come into a range, such as the part of a swing that hurts.
    RangeBegan,
    /// A range has run out, or was cut short.
    RangeEnded,
}

macro_rules! state_events {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(EntityEvent, Clone, Debug)]
        #[non_exhaustive]
        pub struct $name {
            /// The character.
            pub entity: Entity,
            /// The state's whole path, such as `base/roll`, or the name of a clip that was played.
            pub name: String,
        }
    )*};
}

state_events! {
    /// A state or a clip has begun.
    StateEntered,
    /// A state or a clip was left. It may still be fading out.
    StateExited,
    /// A state or a clip that plays once has reached its end.
    StateFinished,
}

/// A montage has finished, or was interrupted.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct MontageEnded {
    /// The character.
    pub entity: Entity,
    /// The montage's name. It is empty for a bare clip.
    pub name: String,
    /// Whether it was cut short.
    pub interrupted: bool,
}

/// An emitter's sound or event has ended, or could not start.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct SourceEnded {
    /// The emitter.
    pub entity: Entity,
    /// Why it ended.
    pub reason: EndReason,
}

/// A marker in an emitter's event or music has been heard.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct AudioMarker {
    /// The emitter.
    pub entity: Entity,
    /// The marker's name.
    pub name: Arc<str>,
}

/// A beat of an emitter's music has been heard.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Beat {
    /// The emitter.
    pub entity: Entity,
    /// The name of the music's segment.
    pub segment: Arc<str>,
    /// The bar of the segment, from 0.
    pub bar: u32,
    /// The beat of the bar. At 0 a bar begins.
    pub beat: u32,
}

/// It is time to show a caption.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Caption {
    /// The emitter.
    pub entity: Entity,
    /// The words, in the bank's language.
    pub text: Arc<str>,
    /// Who says them. It is empty if the bank does not say.
    pub speaker: Arc<str>,
    /// For how long to show it.
    pub duration: Seconds,
}
