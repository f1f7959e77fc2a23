//! How voices feed reverbs and reflections: in mono, by a gain apart from their own.

use crate::Easing;
use crate::audio::mixer::format::{Channel, Window};
use crate::audio::mixer::ramp::Ramp;

pub(crate) const MAX_HALLS: usize = 12;
pub(crate) const MAX_ECHOES: usize = 16;
/// The halls' inlets come first, and then the echoes'.
pub(crate) const INLETS: usize = MAX_HALLS + MAX_ECHOES;

/// A voice's inlets and gains: its own room's hall, the listener's, and its echo.
pub(crate) type Feeds = [(u8, f32); 3];

pub(crate) struct Inlet {
    pub samples: Channel,
    /// The end of the last block that had input. `None` while it sleeps.
    pub fed_until: Option<i64>,
}

impl Inlet {
    pub const ASLEEP: Self = Self { samples: Channel::SILENT, fed_until: None };

    /// Clears it for the next window. Returns whether it has just fallen asleep.
    pub fn settle(&mut self, window: &Window, tail_frames: i64) -> bool {
        self.samples = Channel::SILENT;
        let is_over = |until: &mut i64| window.ends_block() && *until + tail_frames < window.end();
        self.fed_until.take_if(is_over).is_some()
    }
}

/// A voice's feeds, with room for those that are fading out.
pub(crate) struct FeedRamps([(u8, Ramp); 6]);

impl FeedRamps {
    pub const NONE: Self = Self([(u8::MAX, Ramp::steady(0.0)); _]);

    pub fn retarget(&mut self, feeds: Feeds, now: i64, frames: u32) {
        let is_kept = |inlet: u8| feeds.iter().any(|&(it, gain)| it == inlet && gain > 0.0);
        for (_, ramp) in self.0.iter_mut().filter(|it| it.1.to > 0.0 && !is_kept(it.0)) {
            ramp.retarget(now, 0.0, frames, Easing::Linear);
        }
        for (inlet, gain) in feeds.into_iter().filter(|&(_, gain)| gain > 0.0) {
            let claim = |it: &(u8, Ramp)| (it.0 != inlet, is_kept(it.0), it.1.at(now).to_bits());
            let Some((to, ramp)) = self.0.iter_mut().min_by_key(|it| claim(it)) else { return };
            if std::mem::replace(to, inlet) != inlet {
                *ramp = Ramp::steady(0.0);
            }
            ramp.retarget(now, gain, frames, Easing::Linear);
        }
    }

    /// Those that sound in a window's block.
    #[inline]
    pub fn open(&self, window: &Window) -> impl Iterator<Item = (usize, &Ramp)> {
        let open = self.0.iter().filter(|(_, ramp)| ramp.peak_from(window.block.start) > 0.0);
        open.map(|(inlet, ramp)| (usize::from(*inlet), ramp))
    }
}
