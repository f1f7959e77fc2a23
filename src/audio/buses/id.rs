//! The ids of buses, effects and presets.

use crate::id::define_id;

define_id! {
    /// A bus: a place where sounds are summed, changed and passed on toward the master.
    ///
    /// ```
    /// use foley::audio::{Cue, Sound};
    /// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
    ///
    /// let music = audio.add_bus(audio.master())?;
    /// audio.play(Cue::new(&Sound::load("assets/sounds/music_lead.wav")?).looping().bus(music));
    /// audio.fade_bus_volume(music, 0.3, 2.0);
    /// # Ok::<(), foley::Error>(())
    /// ```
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
