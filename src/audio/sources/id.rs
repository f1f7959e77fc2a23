//! The name of a source.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::id::define_id;

define_id! {
    /// A source: one playing of a sound, whether or not it has a voice.
    ///
    /// ```
    /// use foley::audio::{Cue, Sound};
    /// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
    ///
    /// let wind = audio.play(Cue::new(&Sound::load("assets/sounds/wind.wav")?).looping());
    /// audio.fade_volume(wind, 0.2, 3.0);
    /// audio.fade_out(wind, 5.0);
    /// # Ok::<(), foley::Error>(())
    /// ```
    SourceId
}

/// No table's index reaches this.
const RESERVED_BIT: u32 = 1 << 31;

impl SourceId {
    /// An id for [`Audio::play_as`](crate::audio::Audio::play_as). Any thread can make one, and so
    /// name a source before the game's thread has played it.
    pub fn unique() -> Self {
        static RESERVED: AtomicU64 = AtomicU64::new(0);
        Self::from_bits(
            RESERVED.fetch_add(1, Ordering::Relaxed).rotate_left(32) | u64::from(RESERVED_BIT),
        )
    }

    pub(crate) fn is_reserved(self) -> bool {
        self.0.index & RESERVED_BIT != 0
    }
}
