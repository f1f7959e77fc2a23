//! Which voices have early reflections, and which of an echo's taps plays each image.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::audio::cadence::Tick;
use crate::audio::mixer::halls::HallEdit;
use crate::audio::mixer::halls::echo::{Echo, LONGEST_ECHO_MILLIS, TAPS, TapAim};
use crate::audio::mixer::halls::inlet::{MAX_ECHOES, MAX_HALLS};
use crate::audio::mixer::protocol::Command;
use crate::audio::rooms::heard::fit;
use crate::audio::rooms::reflections::Image;
use crate::audio::sources::listeners::SPEED_OF_SOUND;
use crate::audio::sources::scene::Scene;
use crate::audio::sources::voices::RealVoices;
use crate::id::RawId;

/// An image whose way changes by more than this between batches is taken for another.
const FURTHEST_GLIDE_M: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
struct Tap {
    /// Its image's mirror and detour, while it has one.
    plays: Option<(Vec3, f32)>,
    last: Option<TapAim>,
    /// When it will have faded out.
    free_from: i64,
}

#[derive(Debug, Default)]
struct Unit {
    source: Option<RawId>,
    /// When its last source's reflections will be over.
    free_from: i64,
    taps: [Tap; TAPS],
    /// Images that the mixer has not been told of, and the listener that they are for.
    news: Option<usize>,
    images: Vec<Image>,
    is_fresh: bool,
}

#[derive(Debug, Default)]
pub(super) struct Echoes {
    units: Vec<Unit>,
    /// The voices that could have reflections, with how loud each is.
    pub claims: Vec<(f32, RawId)>,
}

impl Echoes {
    /// The inlet of a source's echo.
    #[inline]
    pub fn inlet(&self, source: RawId) -> Option<u8> {
        self.units.iter().position(|it| it.source == Some(source)).map(|at| (MAX_HALLS + at) as u8)
    }

    #[inline]
    pub fn has(&self, source: RawId) -> bool {
        self.inlet(source).is_some()
    }

    /// Gives echoes to the loudest claims. Calls `new` on each source that had none.
    pub fn choose(
        &mut self,
        most: usize,
        tick: Tick,
        outbox: &mut Vec<Command>,
        mut new: impl FnMut(RawId),
    ) {
        if self.claims.len() > most {
            let louder = |a: &(f32, RawId), b: &(f32, RawId)| {
                b.0.total_cmp(&a.0).then(a.1.index.cmp(&b.1.index))
            };
            self.claims.select_nth_unstable_by(most, louder);
            self.claims.truncate(most);
        }
        for unit in &mut self.units {
            if unit.source.take_if(|own| self.claims.iter().all(|claim| claim.1 != *own)).is_some()
            {
                let longest = unit.taps.iter().flat_map(|tap| tap.last).map(|it| it.delay_frames);
                let fade =
                    tick.format.frames_in_millis(2 * super::BEAT_MILLIS) + 2 * tick.glide_frames;
                unit.free_from = tick.now + longest.fold(0.0, f32::max) as i64 + i64::from(fade);
            }
        }
        while let Some((_, source)) = self.claims.pop() {
            if self.has(source) {
                continue;
            }
            // The one that has rested longest has the least of another sound in its past.
            let free = (0..self.units.len()).filter(|&at| self.units[at].source.is_none());
            let free = free.min_by_key(|&at| self.units[at].free_from);
            let rested = i64::from(tick.format.frames_in_millis(LONGEST_ECHO_MILLIS));
            let at = match free.map(|at| (at, tick.now - self.units[at].free_from)) {
                Some((at, rest))
                    if rest >= rested || rest >= 0 && self.units.len() == MAX_ECHOES =>
                {
                    at
                }
                _ if self.units.len() == MAX_ECHOES => continue,
                _ => {
                    outbox.push(Command::Hall(HallEdit::AddEcho(
                        self.units.len(),
                        Echo::new(tick.format),
                    )));
                    self.units.push(Unit::default());
                    self.units.len() - 1
                }
            };
            (self.units[at].source, self.units[at].is_fresh) = (Some(source), true);
            new(source);
        }
    }

    pub fn take_images(&mut self, source: RawId, listener: usize, images: &[Image]) {
        if let Some(unit) = self.units.iter_mut().find(|it| it.source == Some(source)) {
            unit.news = Some(listener);
            images.clone_into(&mut unit.images);
        }
    }

    pub fn tell(&mut self, scene: &Scene, voices: &mut RealVoices, (now, frames): (i64, u32)) {
        let rate_hz = voices.format.rate_hz() as f32;
        for (echo, unit) in self.units.iter_mut().enumerate() {
            let listener = unit.news.take().and_then(|at| scene.listeners.iter().flatten().nth(at));
            let Some((index, listener)) = unit.source.and_then(|it| scene.live(it)).zip(listener)
            else {
                continue;
            };
            let (emitter, shaping) = (&scene.emitters[index], &scene.sources[index].shaping);
            let is_fresh = std::mem::take(&mut unit.is_fresh);
            let frames = if is_fresh { 0 } else { frames };
            let mut aims = [None; TAPS];
            for image in &unit.images {
                let is_its = |tap: &Tap| {
                    tap.plays.is_some_and(|(normal, detour_m)| {
                        normal.dot(image.normal) > 0.98
                            && (detour_m - image.detour_m).abs() < FURTHEST_GLIDE_M
                    })
                };
                let mut untaken = (0..TAPS).filter(|&at| aims[at].is_none());
                let own = untaken.clone().find(|&at| !is_fresh && is_its(&unit.taps[at]));
                let is_free = |tap: &Tap| is_fresh || tap.plays.is_none() && tap.free_from <= now;
                let Some(at) = own.or_else(|| untaken.find(|&at| is_free(&unit.taps[at]))) else {
                    continue;
                };
                let (gain, dullness) = fit(image.gains);
                // It left the source as it arrives, but mirrored.
                let leaving = (-image.arrival).reflect(image.normal);
                let gain =
                    gain * emitter.falloff.gain_at(image.metres) * shaping.cone_gain(leaving);
                let delay_squared = 2.0 * (rate_hz * dullness / TAU).powi(2);
                aims[at] = Some(TapAim {
                    delay_frames: (image.detour_m / SPEED_OF_SOUND * rate_hz).max(0.0),
                    low_pass: 2.0 / (1.0 + (1.0 + 4.0 * delay_squared).sqrt()),
                    gains: voices
                        .speakers
                        .placed(listener.to_local * image.arrival)
                        .map(|it| it * gain),
                    is_new: own.is_none(),
                });
                unit.taps[at].plays = Some((image.normal, image.detour_m));
            }
            for (at, (tap, aim)) in unit.taps.iter_mut().zip(aims).enumerate() {
                let aim = aim.or_else(|| {
                    (_, tap.free_from) = (tap.plays.take()?, now + i64::from(frames));
                    Some(TapAim { gains: [0.0; _], is_new: false, ..tap.last? })
                });
                if let Some(aim) =
                    aim.filter(|aim| tap.last.replace(*aim) != Some(*aim) || aim.is_new)
                {
                    let bus = emitter.bus.into();
                    voices.outbox.push(Command::Hall(HallEdit::Tap {
                        echo,
                        tap: at,
                        bus,
                        aim,
                        frames,
                    }));
                }
            }
        }
    }
}
