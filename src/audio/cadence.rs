//! The beat of the game's updates, and of the values that it sets in them.

use super::mixer::format::Format;

/// Changes this close together are one gesture, as from a fixed step at 15 Hz or more.
const GESTURE_MILLIS: u32 = 70;

/// One update's moment and length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tick {
    pub format: Format,
    /// Counts the updates.
    pub number: u64,
    /// The frame at which this update's commands take effect.
    pub now: i64,
    /// Game time since the last update, in seconds.
    pub dt: f32,
    /// About how long until the next update's commands take effect.
    pub glide_frames: u32,
}

/// Tells a value that the game moves all the time from one that it sets now and then. The first
/// must glide until its next change, or it is heard as stairs. The second should be quick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cadence {
    /// The update and the frame of the last change.
    last: Option<(u64, i64)>,
    /// That one came soon after the one before.
    was_soon: bool,
}

impl Cadence {
    /// Notes a change, and gives how many frames it should take. 0 for one that stands alone.
    pub fn glide_frames(&mut self, tick: Tick) -> u32 {
        let Some((number, frame)) = self.last.replace((tick.number, tick.now)) else { return 0 };
        let gap = tick.now - frame;
        let is_soon = gap <= tick.format.frames_in_millis(GESTURE_MILLIS).into();
        let was_soon = std::mem::replace(&mut self.was_soon, is_soon);
        match () {
            () if tick.number == number + 1 => tick.glide_frames,
            () if is_soon && was_soon => tick.glide_frames.max(gap as u32),
            () => 0,
        }
    }
}
