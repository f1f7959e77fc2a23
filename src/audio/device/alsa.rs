//! What ALSA does differently, which cpal passes on as it is.

use cpal::traits::DeviceTrait;

pub(super) fn owns(device: &cpal::Device) -> bool {
    device.id().is_ok_and(|id| id.host().name().eq_ignore_ascii_case("alsa"))
}

/// Most ALSA devices take any number of channels and so report stereo, whatever the speakers are.
/// These layouts are worth asking for.
pub(super) fn has_surround(channels: usize) -> bool {
    matches!(channels, 4 | 6 | 8)
}

/// ALSA puts the back speakers before the centre and the LFE.
pub(super) fn reorder(samples: &mut [f32], channels: usize) {
    if matches!(channels, 5 | 6 | 8) {
        let middle = 2..channels.min(6);
        samples.chunks_exact_mut(channels).for_each(|frame| frame[middle.clone()].rotate_right(2));
    }
}
