//! What turns packets into samples.

use symphonia::core::packet::Packet;

use crate::Result;

pub(super) trait Codec: Send {
    /// Sets `planes` to all of a packet's frames, in WAV order, delay and padding included.
    fn decode(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<()>;

    /// Forgets earlier packets.
    fn reset(&mut self);
}

/// Where each of WAV's channels is in the order that Vorbis and Opus use.
#[cfg(any(feature = "vorbis", feature = "opus"))]
pub(super) fn vorbis_order(channels: usize) -> Result<&'static [usize]> {
    Ok(match channels {
        1 | 2 | 4 => &[0, 1, 2, 3][..channels],
        3 | 5 => &[0, 2, 1, 3, 4][..channels],
        6 => &[0, 2, 1, 5, 3, 4],
        7 => &[0, 2, 1, 6, 5, 3, 4],
        8 => &[0, 2, 1, 7, 5, 6, 3, 4],
        _ => return Err(crate::error::error!(Unsupported, "no layout has {channels} channels")),
    })
}
