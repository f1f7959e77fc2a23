//! Where the speakers stand, and how loud a sound is in each.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2, TAU};

use glam::{Vec2, Vec3};

use super::format::MAX_CHANNELS;
use super::gains::SpeakerGains;
use crate::audio::sound::Speaker::{self, *};
use crate::audio::sound::{Layout, Pattern};

impl Speaker {
    fn side(self) -> f32 {
        match self {
            Left | BackLeft | SideLeft => -1.0,
            Right | BackRight | SideRight => 1.0,
            _ => 0.0,
        }
    }

    /// Degrees clockwise from straight ahead, on a layout of so many channels.
    fn azimuth(self, channels: usize) -> Option<f32> {
        let (front, back) = match channels {
            4 => (45.0, 135.0),
            8 => (30.0, 150.0),
            _ => (30.0, 110.0),
        };
        Some(match self {
            Left => -front,
            Right => front,
            Centre => 0.0,
            BackLeft => -back,
            BackRight => back,
            BackCentre => 180.0,
            SideLeft => -90.0,
            SideRight => 90.0,
            _ => return None,
        })
    }

    /// The nearest of the speakers that an output can have.
    fn nearest_usual(self) -> Self {
        match self {
            LeftOfCentre | TopLeft => Left,
            RightOfCentre | TopRight => Right,
            Top | TopCentre => Centre,
            TopBackLeft => BackLeft,
            TopBackCentre => BackCentre,
            TopBackRight => BackRight,
            usual => usual,
        }
    }

    /// Where a channel goes when the output has no speaker for it, best first.
    fn stand_ins(self) -> &'static [(&'static [Speaker], f32)] {
        match self {
            Left | Right => &[(&[Centre], 0.5)],
            Centre => &[(&[Left, Right], FRAC_1_SQRT_2)],
            BackLeft => &[(&[SideLeft], 1.0), (&[Left], FRAC_1_SQRT_2), (&[Centre], 0.35)],
            BackRight => &[(&[SideRight], 1.0), (&[Right], FRAC_1_SQRT_2), (&[Centre], 0.35)],
            SideLeft => &[(&[BackLeft], 1.0), (&[Left], FRAC_1_SQRT_2), (&[Centre], 0.35)],
            SideRight => &[(&[BackRight], 1.0), (&[Right], FRAC_1_SQRT_2), (&[Centre], 0.35)],
            BackCentre => {
                &[(&[BackLeft, BackRight], FRAC_1_SQRT_2), (&[Left, Right], 0.5), (&[Centre], 0.5)]
            }
            _ => &[],
        }
    }
}

/// Whether a channel of the output is its low-frequency effects channel.
pub(crate) fn is_lfe(channel: usize, channels: usize) -> bool {
    Layout::usual(channels).is_lfe(channel)
}

/// -1 for a channel on the left, 1 for one on the right, and 0 for one in the middle.
pub(crate) fn side_of(channel: usize, channels: usize) -> f32 {
    Layout::usual(channels).speaker(channel).side()
}

/// The output's speakers.
#[derive(Clone, Debug)]
pub(crate) struct Speakers {
    layout: Layout,
    /// Channels and their directions (right, ahead), clockwise.
    ring: Vec<(usize, Vec2)>,
}

impl Speakers {
    pub fn new(channels: usize) -> Self {
        let layout = Layout::usual(channels);
        let azimuths = layout.speakers().enumerate();
        let mut ring: Vec<_> = azimuths
            .filter_map(|(index, speaker)| Some((index, speaker.azimuth(channels)?)))
            .collect();
        ring.sort_by(|a, b| a.1.total_cmp(&b.1));
        let direction = |degrees: f32| Vec2::from(degrees.to_radians().sin_cos());
        Self { layout, ring: ring.into_iter().map(|(index, at)| (index, direction(at))).collect() }
    }

    /// The gains of one channel of a sound that has no position. A `balance` of -1 silences the
    /// right side, and 1 the left.
    pub fn unplaced(&self, channel: usize, from: Layout, balance: f32) -> SpeakerGains {
        let source = from.speaker(channel).nearest_usual();
        let own = [(std::slice::from_ref(&source), 1.0)];
        // A mono file plays at its full level in both front speakers, as in any player.
        let mono: &[(&[Speaker], f32)] =
            if from.channels() == 1 { &[(&[Left, Right], 1.0)] } else { &[] };
        let mut choices = mono.iter().chain(&own).chain(source.stand_ins());
        let choice = choices.find(|(speakers, _)| speakers.iter().all(|&s| self.layout.has(s)));
        let (speakers, gain) = choice.copied().unwrap_or_default();
        let mut gains = [0.0; MAX_CHANNELS];
        for (out, speaker) in
            gains.iter_mut().zip(self.layout.speakers()).filter(|(_, s)| speakers.contains(s))
        {
            *out = gain * (1.0 + speaker.side() * balance).min(1.0);
        }
        gains
    }

    /// Gains of constant power for a sound that comes from `direction` (+X right, -Z ahead).
    /// The shorter that is than 1, the more evenly the sound fills the room.
    #[inline]
    pub fn placed(&self, direction: Vec3) -> SpeakerGains {
        let mut gains = [0.0; MAX_CHANNELS];
        match self.layout.channels() {
            1 => gains[0] = 1.0,
            2 | 3 => {
                let right = (0.5 + 0.5 * direction.x).clamp(0.0, 1.0);
                gains[..2].copy_from_slice(&[(1.0 - right).sqrt(), right.sqrt()]);
            }
            _ => self.surround(Vec2::new(direction.x, -direction.z), &mut gains),
        }
        gains
    }

    /// The gains of one channel of an ambisonic sound, whose pattern is in the listener's axes. A
    /// sound from the side keeps about its power.
    pub fn field(&self, Pattern { all_round, axis }: Pattern) -> SpeakerGains {
        let mut gains = [0.0; MAX_CHANNELS];
        match self.layout.channels() {
            1 => gains[0] = all_round,
            // Two cardioids, back to back.
            2 | 3 => gains[..2]
                .copy_from_slice(&[-axis.x, axis.x].map(|it| (all_round + it) / 3_f32.sqrt())),
            _ => {
                let count = self.ring.len();
                for (at, &(speaker, heading)) in self.ring.iter().enumerate() {
                    // Each speaker stands for the arc that is nearer to it than to any other.
                    let [before, after] =
                        [count - 1, 1].map(|step| self.ring[(at + step) % count].1);
                    let share = (before.angle_to(heading).abs() + heading.angle_to(after).abs())
                        / TAU
                        / 2.0;
                    let toward = heading.dot(Vec2::new(axis.x, -axis.z));
                    gains[speaker] = (all_round + SQRT_2 * toward) * (share / 2.0).sqrt();
                }
            }
        }
        gains
    }

    /// Vector-base panning between the two speakers either side of `heading`.
    fn surround(&self, heading: Vec2, gains: &mut SpeakerGains) {
        // Rounding must not leave a trace in every speaker, each of which would have to be mixed.
        let focus = (heading.length_squared() * 1.000_001).min(1.0);
        let mut power = [0.0; MAX_CHANNELS];
        let neighbours = self.ring.iter().zip(self.ring.iter().cycle().skip(1));
        let between = neighbours
            .map(|(&(a, a_at), &(b, b_at))| {
                (a, b, Vec2::new(b_at.perp_dot(heading), heading.perp_dot(a_at)))
            })
            .find_map(|(a, b, shares)| {
                Some((a, b, shares.try_normalize().filter(|s| s.min_element() >= 0.0)?))
            });
        if let Some((a, b, shares)) = between {
            power[a] = focus * shares.x * shares.x;
            power[b] = focus * shares.y * shares.y;
        }
        for &(speaker, _) in &self.ring {
            gains[speaker] = (power[speaker] + (1.0 - focus) / self.ring.len() as f32).sqrt();
        }
    }
}
