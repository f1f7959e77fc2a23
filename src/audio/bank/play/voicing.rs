//! Works out a part's volume, pitch, filters, spread and sends.

use std::f64::consts::TAU;

use super::chance::{Draw, mix, share};
use super::player::Player;
use crate::audio::SourceId;
use crate::audio::bank::plan::{Input, Property, SEED_DEPTHS, Signal, Wave};
use crate::audio::mixer::orders::MAX_VOICE_SENDS;
use crate::audio::sources::Voicing;

/// Each send's bus and gain.
pub(super) type Sends = [Option<(usize, f32)>; MAX_VOICE_SENDS];

impl Player<'_> {
    /// Gains and pitches multiply, and of filters and spreads the strongest stands.
    pub(super) fn voicing(&self, node: usize, seeds: &[u64; SEED_DEPTHS]) -> (Voicing, Sends) {
        let (mut voicing, mut sends) = (Voicing::PLAIN, Sends::default());
        let mut next = self.event.nodes[node].drive;
        while let Some(number) = next {
            let drive = &self.event.drives[number];
            let value = drive.scale.apply(self.signal(&drive.signal, seeds[drive.depth], number));
            match drive.property {
                Property::Volume => voicing.gain = (voicing.gain * value).min(1e12),
                Property::Pitch => voicing.pitch = (voicing.pitch * value).clamp(1e-12, 1e12),
                Property::LowPass => voicing.low_pass_hz = voicing.low_pass_hz.min(value),
                Property::HighPass => voicing.high_pass_hz = voicing.high_pass_hz.max(value),
                Property::Spread => voicing.spread = voicing.spread.max(value),
                Property::Send(bus) => {
                    if let Some(send) = sends.iter_mut().find(|it| it.is_none_or(|it| it.0 == bus))
                    {
                        *send = Some((bus, (send.map_or(1.0, |it| it.1) * value).min(1_000.0)));
                    }
                }
            }
            next = drive.outer;
        }
        let pitch = voicing.pitch.clamp(1.0 / 1_024.0, 1_024.0);
        (Voicing { gain: voicing.gain.min(1_000.0), pitch, ..voicing }, sends)
    }

    #[inline]
    pub(super) fn send(&mut self, part: SourceId, sends: &Sends) {
        for &(bus, gain) in sends.iter().flatten() {
            self.ensemble.set_send(part, self.script.binding.buses[bus], gain);
        }
    }

    /// Brings every part into line with the parameters.
    pub fn steer(&mut self) {
        for place in 0..self.run.parts.len() {
            let part = &self.run.parts[place];
            let (id, (voicing, sends)) = (part.id, self.voicing(part.node, &part.seeds));
            self.ensemble.revoice(id, voicing);
            self.send(id, &sends);
        }
    }

    /// A voice glides to what it is told over one frame, so it is told of that frame's end.
    fn seconds_soon(&self) -> f64 {
        self.seconds((self.now + self.ensemble.length_of(self.around.ahead.0)).max(0))
    }

    #[inline]
    fn signal(&self, signal: &Signal, seed: u64, drive: usize) -> f32 {
        match signal {
            Signal::Fixed(value) => *value,
            Signal::Random(span) => span.at(share(seed, drive, Draw::Drive)) as f32,
            Signal::Curve(input, points) => along(points, self.input(*input)),
            Signal::Lfo { hz, wave, range } => {
                let turns = hz * self.seconds_soon();
                let height = match wave {
                    Wave::Sine => 0.5 + 0.5 * (TAU * turns).sin(),
                    Wave::Triangle => (2.0 * (turns + 0.75).fract() - 1.0).abs(),
                    Wave::Square => f64::from(turns.fract() < 0.5),
                    Wave::Noise => {
                        let knot =
                            |it: u64| share(mix(seed, turns as u64 + it), drive, Draw::Drive);
                        let t = turns.fract();
                        knot(0) + (knot(1) - knot(0)) * t * t * (3.0 - 2.0 * t)
                    }
                };
                range.at(height) as f32
            }
        }
    }

    #[inline]
    fn input(&self, input: Input) -> f32 {
        match input {
            Input::Parameter(parameter) => {
                let (number, level) = self.level(parameter);
                self.parameters.number_at(number, level, self.around.time)
            }
            Input::Distance => self.bearing.metres,
            Input::Angle => self.bearing.degrees,
            Input::Speed => self.bearing.metres_a_second,
            Input::Weight => self.run.weight,
            Input::Time => self.seconds_soon() as f32,
        }
    }
}

/// Straight lines between points, and level beyond the ends.
#[inline]
fn along(points: &[[f32; 2]], x: f32) -> f32 {
    let after = points.partition_point(|point| point[0] <= x);
    match (after.checked_sub(1).map(|it| points[it]), points.get(after)) {
        (Some([x0, y0]), Some(&[x1, y1])) => {
            (y0 + (y1 - y0) * ((x - x0) / (x1 - x0))).clamp(y0.min(y1), y0.max(y1))
        }
        (Some([_, y]), None) | (None, Some(&[_, y])) => y,
        (None, None) => 0.0,
    }
}
