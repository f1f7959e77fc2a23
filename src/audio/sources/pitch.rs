//! How fast each source plays.

use super::source::Source;
use super::{Sources, Tick};
use crate::audio::mixer::playhead::step_from_ratio;
use crate::audio::mixer::ramp::Ramp;

impl Sources {
    pub(super) fn step_of(&self, source: &Source, bus: usize) -> i64 {
        let speed = f64::from(source.pitch)
            * f64::from(source.doppler_ratio)
            * f64::from(self.buses[bus].speed);
        step_from_ratio(speed * f64::from(source.rate_hz) / f64::from(self.format.rate_hz()))
    }

    /// Sends the playhead toward the step that pitch, Doppler and bus now call for.
    pub(super) fn retune(&mut self, index: usize, now: i64, glide_frames: u32) {
        let step = self.step_of(&self.all[index], self.emitters[index].bus.into());
        let source = &mut self.all[index];
        if step != source.timing.playhead.target() {
            let local = source.local(now);
            let heard = source.halted_at.is_none() && local > source.timing.begin;
            source.timing_mut().playhead.retarget(
                local,
                step,
                if heard { glide_frames } else { 0 },
            );
            source.untold.step = true;
        }
    }

    /// Sets a source's pitch, or with a `ramp` in octaves, sets it gliding.
    pub fn set_pitch(&mut self, index: usize, pitch: f32, ramp: Option<Ramp>, tick: Tick) {
        let raw = self.raw_id(index);
        self.glides.retain(|glide| glide.0 != raw);
        if let Some(ramp) = ramp {
            return self.glides.push((raw, ramp));
        }
        self.all[index].pitch = pitch;
        self.retune(index, tick.now, tick.glide_frames);
        self.refile(index, tick.now);
    }

    pub(super) fn glide_pitches(&mut self, tick: Tick) {
        let soon = tick.now + i64::from(tick.glide_frames);
        let mut glides = std::mem::take(&mut self.glides);
        glides.retain(|(id, ramp)| {
            let Some(index) = self.ids.index(*id) else { return false };
            self.all[index].pitch = ramp.at(soon).exp2();
            self.retune(index, tick.now, tick.glide_frames);
            self.refile(index, tick.now);
            ramp.end() > soon
        });
        self.glides = glides;
    }
}
