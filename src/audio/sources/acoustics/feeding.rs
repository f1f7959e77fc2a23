//! How much of each voice goes to the reverbs and to its reflections.

use super::{BEAT_MILLIS, Propagation, asking};
use crate::audio::cadence::Tick;
use crate::audio::mixer::graph::MASTER;
use crate::audio::mixer::halls::inlet::Feeds;
use crate::audio::rooms::inquiry::Query;
use crate::audio::rooms::world::OUTDOORS;
use crate::audio::sources::hearing::Track;
use crate::audio::sources::scene::Scene;
use crate::audio::sources::sends;
use crate::audio::sources::voices::RealVoices;
use crate::id::RawId;

/// A voice that has reflections ranks 3.5 dB louder than it is, so that equals do not trade places.
const HYSTERESIS: f32 = 1.5;
/// How much of what comes in from next door rings in the listener's room.
const FROM_NEXT_DOOR: f32 = 0.5;

impl Propagation {
    pub(super) fn feed(&mut self, scene: &mut Scene, voices: &mut RealVoices, tick: Tick) {
        self.fed_at = tick.now;
        let world = &self.tracer.world;
        self.inquiry.vantages.iter_mut().for_each(|it| it.room = world.locate(it.position));
        self.claim(scene, tick);

        // What is new must be right from the first sample too.
        let (world, queries) = (&self.tracer.world, &mut self.inquiry.queries);
        let woken = |room| queries.push(Self::exit_query(room));
        self.reverbs.choose(self.settings.reverbs, tick, &mut voices.outbox, woken);
        self.echoes.choose(self.settings.reflected, tick, &mut voices.outbox, |source| {
            let query = asking::query(scene, world, source.index as usize);
            queries.push(Query { reflects: true, radius_m: 0.0, ..query });
        });
        if !queries.is_empty() {
            self.inquiry.trace(world, false);
            self.inquiry.sum_up();
            for (query, answer, heard) in self.inquiry.results() {
                match query.fills.filter(|_| query.id == RawId::DEAD) {
                    Some(room) => self.reverbs.take_exit(room, heard),
                    None => self.echoes.take_images(
                        query.id,
                        answer.listener,
                        self.inquiry.images(answer),
                    ),
                }
            }
            self.inquiry.queries.clear();
        }

        // A glide outlasts the wait for the next, so that there is no stop between them.
        let frames = tick.format.frames_in_millis(BEAT_MILLIS) + tick.glide_frames;
        let bus = self.settings.bus.and_then(|bus| sends::index_of(scene, bus)).unwrap_or(MASTER);
        self.reverbs.tell(&scene.listeners, bus, voices, (tick.now, frames));
        self.echoes.tell(scene, voices, (tick.now, frames));
        for track in &scene.hearing.tracks {
            if let Some(slot) = scene.sources[track.source.index as usize].voice {
                voices.feed(slot, self.feeds(scene, track, bus), frames);
            }
        }
    }

    /// Lets each voice speak for its room, and for itself.
    fn claim(&mut self, scene: &Scene, tick: Tick) {
        let (vantages, has_solids) = (&self.inquiry.vantages, self.tracer.world.has_solids());
        let mut loudest = 0.0_f32;
        for track in &scene.hearing.tracks {
            let index = track.source.index as usize;
            if scene.sources[index].shaping.fills.is_some() {
                continue;
            }
            let level = scene.audibility(index, tick.now);
            self.reverbs.claim(track.room, level);
            loudest = loudest.max(level);
            let has_walls = has_solids || track.room != OUTDOORS;
            if level > 0.0 && has_walls && vantages.iter().any(|it| it.room == track.room) {
                let boost = if self.echoes.has(track.source) { HYSTERESIS } else { 1.0 };
                self.echoes.claims.push((level * boost, track.source));
            }
        }
        vantages.iter().for_each(|it| self.reverbs.claim(it.room, FROM_NEXT_DOOR * loudest));
    }

    #[inline]
    fn feeds(&self, scene: &Scene, track: &Track, bus: usize) -> Feeds {
        let index = track.source.index as usize;
        let (source, emitter) = (&scene.sources[index], &scene.emitters[index]);
        let hearers = scene.listeners.iter().flatten().zip(&track.aim).zip(&self.inquiry.vantages);
        let hearers = hearers.map(|((listener, heard), vantage)| {
            let metres = listener.position.distance(emitter.position) + heard.detour_m;
            let gain = emitter
                .falloff
                .gain_at(metres - heard.detour_m)
                .min(emitter.falloff.gain_at(metres));
            (gain, metres, heard, vantage.room)
        });
        let best = hearers.max_by(|a, b| (a.0 * a.2.unblocked).total_cmp(&(b.0 * b.2.unblocked)));
        let Some((falloff, metres, heard, room)) = best.filter(|_| source.shaping.fills.is_none())
        else {
            return Feeds::default();
        };
        let own = scene.own_gain(index) * if track.is_guess { heard.gain } else { 1.0 };
        let sent = own * falloff * sends::faders_between(scene, emitter.bus, bus);
        let scaled = |(inlet, share): (u8, f32), gain: f32| (inlet, share * gain);
        let came_in =
            heard.gain * FROM_NEXT_DOOR * (1.0 - heard.doorway) * f32::from(room != track.room);
        [
            scaled(self.reverbs.feed(track.room, metres), sent),
            scaled(self.reverbs.feed(room, metres), sent * came_in),
            self.echoes.inlet(track.source).map_or((0, 0.0), |inlet| (inlet, own)),
        ]
    }
}
