//! The ids of buses, effects and presets.

use crate::id::define_id;

define_id! {
    /// A bus: a place where sounds are summed, changed and passed on toward the master.
    BusId
}

define_id! {
    /// An effect on a bus.
    EffectId
}

define_id! {
    /// A [`Preset`](crate::audio::Preset) that has been added.
    PresetId
}
