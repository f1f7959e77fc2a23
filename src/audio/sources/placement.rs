//! Turns where a voice is into gains for speakers, or an aim for ears.

use glam::Vec3;

use crate::audio::head::RADIUS_M;
use crate::audio::mixer::binaural::Aim;
use crate::audio::mixer::gains::SpeakerGains;
use crate::audio::mixer::speakers::{Speakers, side_of};
use crate::audio::sound::{Layout, Speaker};

/// Within this distance a source passes smoothly through the listener instead of flipping sides.
pub(super) const INSIDE_HEAD_M: f32 = 0.2;

/// All that a voice's gains are made from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placement {
    /// In the listener's axes, and shorter than 1 for a source inside the head. `None` if unplaced.
    pub direction: Option<Vec3>,
    /// The distance, held between the head and the metre past which nearness makes no difference.
    pub near_m: f32,
    pub gain: f32,
    pub spread: f32,
    pub pan: f32,
}

impl Placement {
    /// The gains of one channel. Where the channels are summed, those of the first serve the sum.
    #[inline]
    pub fn gains(
        &self,
        speakers: &Speakers,
        outputs: usize,
        channel: usize,
        layout: Layout,
    ) -> SpeakerGains {
        let Some(direction) = self.direction else {
            return speakers.unplaced(channel, layout, self.pan).map(|gain| gain * self.gain);
        };
        if layout.channels() == 1 {
            return speakers.placed(direction * (1.0 - self.spread)).map(|gain| gain * self.gain);
        }
        let share = if layout.is_lfe(channel) { 0.0 } else { self.share_at_point(layout) };
        let (point, mut bed) = (speakers.placed(direction), self.bed(speakers, channel, layout));
        if outputs > 3 && self.spread > 0.0 {
            wrap_around(&mut bed, speakers, outputs, layout);
        }
        std::array::from_fn(|speaker| point[speaker] * share + bed[speaker])
    }

    /// The gains of the part of a channel that spread leaves in its own speaker.
    pub fn bed(&self, speakers: &Speakers, channel: usize, layout: Layout) -> SpeakerGains {
        let share = if layout.channels() == 1 { 0.0 } else { self.spread * self.gain };
        speakers.unplaced(channel, layout, 0.0).map(|gain| gain * share)
    }

    /// The aim of the sum of the channels. `None` if the voice is unplaced.
    #[inline]
    pub fn aim(&self, layout: Layout) -> Option<Aim> {
        let (direction, gain) = match layout.channels() {
            1 => (self.direction? * (1.0 - self.spread), self.gain),
            _ => (self.direction?, self.share_at_point(layout)),
        };
        // Close by, one ear is much nearer than the other, at every frequency.
        let nearer = RADIUS_M * direction.x * (1.0 / self.near_m - 1.0);
        Some(Aim {
            direction,
            gains: [gain / (1.0 + nearer), gain / (1.0 - nearer)],
            ..Aim::default()
        })
    }

    /// The gain with which each of several channels is summed into one point.
    fn share_at_point(&self, layout: Layout) -> f32 {
        let summed = layout.channels() - usize::from(layout.has(Speaker::Lfe));
        self.gain * (1.0 - self.spread) / summed as f32
    }
}

/// Shares a channel that lies on one side with that side's speakers that the sound leaves empty.
fn wrap_around(gains: &mut SpeakerGains, speakers: &Speakers, outputs: usize, layout: Layout) {
    let mut heard = (0..outputs).filter(|&speaker| gains[speaker] > 0.0);
    let (Some(own), None) = (heard.next(), heard.next()) else { return };
    let side = side_of(own, outputs);
    let is_empty = |speaker: usize| {
        (0..layout.channels())
            .all(|channel| speakers.unplaced(channel, layout, 0.0)[speaker] == 0.0)
    };
    let shares = |&speaker: &usize| {
        speaker == own || side != 0.0 && side_of(speaker, outputs) == side && is_empty(speaker)
    };
    let gain = gains[own] / ((0..outputs).filter(shares).count() as f32).sqrt();
    (0..outputs).filter(shares).for_each(|speaker| gains[speaker] = gain);
}
