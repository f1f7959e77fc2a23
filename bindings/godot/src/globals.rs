//! What scripts set for the whole game.

use foley::audio::{Audio, BusId};
use godot::prelude::*;

use crate::stage;

/// Sets the parameters and buses of every bank in the tree.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
struct Foley;

fn with_bus(name: &GString, work: impl FnOnce(&mut Audio, BusId)) {
    stage::with(|stage| {
        stage.bus(&name.to_string()).map(|bus| work(stage.engine.audio_mut(), bus))
    });
}

#[godot_api]
impl Foley {
    /// Sets a bank's parameter to a number or a label, for every node that has no value of its own.
    #[func]
    fn set_parameter(name: GString, value: Variant) {
        stage::with(|stage| stage.set_parameter(None, &name.to_string(), &value));
    }

    /// Sets the player's volume for a bank's bus, as a gain that multiplies the bank's own.
    #[func]
    fn set_bus_slider(bus: GString, gain: f32) {
        with_bus(&bus, |audio, bus| audio.set_bus_slider(bus, gain));
    }

    /// Silences a bank's bus. Its sounds keep time.
    #[func]
    fn set_bus_muted(bus: GString, muted: bool) {
        with_bus(&bus, |audio, bus| audio.set_bus_muted(bus, muted));
    }

    /// Holds every sound on or under a bank's bus where it is.
    #[func]
    fn set_bus_paused(bus: GString, paused: bool) {
        with_bus(&bus, |audio, bus| audio.set_bus_paused(bus, paused));
    }

    /// The seconds that foley has run for, whatever the pause and the time scale.
    #[func]
    fn time() -> f64 {
        stage::with(|stage| stage.engine.time().elapsed().as_f64()).unwrap_or_default()
    }

    /// Counts of `characters`, those `evaluated` in the last frame, `sources`, `real_voices`,
    /// `virtual_voices`, `late_starts` and `nodes`.
    #[func]
    fn stats() -> Dictionary<GString, i64> {
        let stats = stage::with(|stage| stage.engine.stats()).unwrap_or_default();
        let mut counts = Dictionary::new();
        for (name, count) in [
            ("characters", stats.animation.characters),
            ("evaluated", stats.animation.evaluated),
            ("sources", stats.audio.sources),
            ("real_voices", stats.audio.real_voices),
            ("virtual_voices", stats.audio.virtual_voices),
            ("late_starts", stats.audio.late_starts as usize),
            ("nodes", stats.nodes),
        ] {
            counts.set(name, count as i64);
        }
        counts
    }
}
