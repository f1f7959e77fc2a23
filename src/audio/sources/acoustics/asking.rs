//! Which sources are traced, when, and what becomes of the answers.

use glam::Vec3;

use super::{BEAT_MILLIS, Propagation};
use crate::audio::cadence::Tick;
use crate::audio::rooms::Ray;
use crate::audio::rooms::heard::Heard;
use crate::audio::rooms::inquiry::{Answer, Inquiry, Query};
use crate::audio::rooms::tracer::Batch;
use crate::audio::rooms::world::World;
use crate::audio::sources::cull::Culler;
use crate::audio::sources::emitter::Role;
use crate::audio::sources::hearing::{NEVER, Track};
use crate::audio::sources::listeners::MAX_LISTENERS;
use crate::audio::sources::scene::Scene;
use crate::audio::sources::scheduler::{List, Scheduler};
use crate::id::RawId;

/// A round begins no more often than every so many batches.
const BATCHES_A_ROUND: u32 = 4;
/// What is assumed of a new sound until the game has answered for it: a thick wall.
const GUESS: (f32, f32) = (0.03, 1.0 / 600.0);

pub(super) fn query(scene: &Scene, world: &World, index: usize) -> Query {
    let shaping = &scene.sources[index].shaping;
    Query {
        id: scene.raw_id(index),
        position: scene.emitters[index].position,
        radius_m: shaping.radius_m,
        fills: shaping.fills.filter(|&room| world.has_room(room)),
        reflects: false,
    }
}

/// Whether a source is placed, and a listener is near enough to hear it.
fn is_in_earshot(scene: &Scene, index: usize) -> bool {
    scene.emitters[index].placed && scene.hearers(index).any(|(_, gain)| gain > 0.0)
}

/// How an answer came.
#[derive(Clone, Copy, PartialEq)]
enum Came {
    InBatch,
    OnTheSpot,
    /// On the spot, with rays that the game has not answered.
    Guessed,
}

impl Propagation {
    pub(super) fn add(&mut self, scene: &Scene, index: usize) {
        self.spot_budget = self.spot_budget.saturating_sub(1);
        self.inquiry.queries.push(query(scene, &self.tracer.world, index));
    }

    /// Adds those that have not been traced since a frame, as many as the budget allows.
    pub(super) fn add_stale(
        &mut self,
        scene: &Scene,
        sources: impl Iterator<Item = usize>,
        since: i64,
    ) {
        for index in sources.filter(|&index| scene.hearing.traced_at(index) <= since) {
            let is_led = scene.emitters[index].role == Role::Leader;
            if self.spot_budget > 0 && !is_led && is_in_earshot(scene, index) {
                self.add(scene, index);
            }
        }
    }

    /// Traces what has been added. Returns whether any source's rank has changed much.
    pub(super) fn trace_now(&mut self, scene: &mut Scene, tick: Tick) -> bool {
        if self.inquiry.queries.is_empty() {
            return false;
        }
        self.inquiry.trace(&self.tracer.world, false);
        let came = if self.settings.game_rays { Came::Guessed } else { Came::OnTheSpot };
        self.adopt_own(scene, came, tick)
    }

    fn adopt_own(&mut self, scene: &mut Scene, came: Came, tick: Tick) -> bool {
        let mut inquiry = std::mem::take(&mut self.inquiry);
        inquiry.sum_up();
        let mut has_changed = false;
        for result in inquiry.results() {
            has_changed |= self.adopt(scene, &inquiry, result, came, tick.now);
        }
        inquiry.queries.clear();
        self.inquiry = inquiry;
        has_changed
    }

    pub(super) fn answer_new(
        &mut self,
        scene: &mut Scene,
        scheduler: &Scheduler,
        answer: impl FnOnce(&mut [Ray]),
        tick: Tick,
    ) {
        self.inquiry.queries.clear();
        let lists = [List::Cued, List::Due].into_iter().flat_map(|it| scheduler.iter(it, scene));
        let new = lists.filter(|&it| scene.hearing.track(it).is_none() && is_in_earshot(scene, it));
        let guessed = scene.hearing.tracks.iter().filter(|track| track.is_guess);
        for index in guessed.map(|it| it.source.index as usize).chain(new.take(super::ON_THE_SPOT))
        {
            self.add(scene, index);
        }
        if !self.inquiry.queries.is_empty() {
            self.inquiry.trace(&self.tracer.world, false);
            answer(&mut self.inquiry.rays);
            self.adopt_own(scene, Came::OnTheSpot, tick);
            self.has_new_voice = true;
        }
    }

    /// Returns whether the source's rank has changed much.
    fn adopt(
        &mut self,
        scene: &mut Scene,
        inquiry: &Inquiry,
        (query, answer, found): (&Query, &Answer, &[Heard]),
        came: Came,
        frame: i64,
    ) -> bool {
        let Some(index) = scene.live(query.id) else { return false };
        let traced_at = scene.hearing.traced_at(index);
        if came == Came::InBatch && traced_at > frame {
            return false;
        }
        self.traced += 1;
        let (falloff, old_pass) = (&scene.emitters[index].falloff, scene.hearing.passes[index]);
        let wet = self.reverbs.level(answer.room) * f32::from(query.fills.is_none());
        let (least_pass, now) =
            (scene.hearing.least_pass(index), scene.hearing.track(index).map(|it| &it.now));
        let (mut aim, mut open, mut left) = ([Heard::PLAIN; MAX_LISTENERS], 0.0_f32, 0.0_f32);
        for (at, (heard, vantage)) in found.iter().zip(&inquiry.vantages).enumerate() {
            let aim = &mut aim[at];
            let metres = vantage.position.distance(query.position);
            let straight = falloff.gain_at(metres);
            // A detour can only take away, which keeps the cull's bounds true.
            let kept = match heard.detour_m > 0.0 && straight > 0.0 {
                true => (falloff.gain_at(metres + heard.detour_m) / straight).min(1.0),
                false => 1.0,
            };
            *aim = Heard { gain: heard.gain * kept, unblocked: heard.unblocked * kept, ..*heard };
            open = open.max(straight);
            // A voice that is being hidden is kept while it glides there.
            let fading = now.filter(|_| came == Came::InBatch).map_or(0.0, |it| it[at].loudness());
            left = left.max(straight * aim.loudness().max(fading).max(aim.unblocked * wet / 2.0));
        }
        let mut pass = if open > 0.0 { left / open } else { 1.0 };
        let mut is_guess = came == Came::Guessed && query.fills.is_none();
        if is_guess {
            // An event's parts are where it is, and the game may have answered for that.
            let mut tracks = scene.hearing.tracks.iter();
            let known = tracks.find(|it| !it.is_guess && it.position == query.position);
            let most = if traced_at > NEVER { old_pass } else { GUESS.0 };
            for aim in aim.iter_mut().filter(|aim| aim.gain > 1.5 * most) {
                (aim.gain, aim.dullness) = (most, aim.dullness.max(GUESS.1));
            }
            (aim, is_guess, pass) =
                known.map_or((aim, true, pass.min(old_pass)), |it| (it.aim, false, pass));
        }
        if scene.emitters[index].role != Role::Leader && open > 0.0 {
            scene.hearing.note(index, pass, if is_guess { traced_at } else { frame });
        }
        let (source, room, position) = (query.id, answer.room, query.position);
        let new = Track { source, now: aim, aim, is_moving: false, is_guess, room, position };
        match scene.hearing.track_mut(index) {
            Some(track) if came == Came::InBatch => {
                *track = Track { now: track.now, is_moving: true, ..new }
            }
            Some(track) => *track = new,
            None if came == Came::InBatch => {}
            // One that has just come out of hiding glides up from there.
            None if least_pass < 0.8 * pass && frame - traced_at < self.stale_frames => {
                let now = aim.map(|it| Heard { gain: it.gain * least_pass / pass, ..it });
                scene.hearing.add_track(Track { now, is_moving: true, ..new });
            }
            None => scene.hearing.add_track(new),
        }
        (scene.hearing.passes[index] - old_pass).abs() > 0.1 * old_pass
    }

    pub(super) fn adopt_batch(&mut self, batch: &mut Batch, scene: &mut Scene, tick: Tick) {
        if let Some((room, decay)) = batch.decay.take() {
            self.reverbs.take_measure(room, decay);
        }
        let inquiry = &mut batch.inquiry;
        if self.sent_at > self.forgot_at {
            for result @ (query, answer, heard) in inquiry.results() {
                match query.fills.filter(|_| query.id == RawId::DEAD) {
                    Some(room) => self.reverbs.take_exit(room, heard),
                    None => _ = self.adopt(scene, inquiry, result, Came::InBatch, self.sent_at),
                }
                if query.reflects {
                    self.echoes.take_images(query.id, answer.listener, inquiry.images(answer));
                }
            }
            // What the batch learned around the listeners serves what is traced on the spot.
            std::mem::swap(&mut self.inquiry.vantages, &mut inquiry.vantages);
            self.inquiry.set_listeners(self.listeners.into_iter().flatten());
            self.fed_at =
                self.fed_at.min(tick.now - i64::from(tick.format.frames_in_millis(BEAT_MILLIS)));
        }
        inquiry.queries.clear();
    }

    pub(super) fn send_batch(&mut self, scene: &mut Scene, culler: &mut Culler, tick: Tick) {
        let Some(mut batch) = self.batch.take() else { return };
        let frames = tick.format.frames_in_millis(BATCHES_A_ROUND * BEAT_MILLIS);
        if self.round.is_empty() && tick.now - self.round_began >= frames.into() {
            culler.could_be_real(scene, tick.now, &mut self.round);
            self.round_began = tick.now;
        }
        let (scene, world, queries) = (&*scene, &self.tracer.world, &mut batch.inquiry.queries);
        for track in &scene.hearing.tracks {
            let own = query(scene, world, track.source.index as usize);
            queries.push(Query { reflects: self.echoes.has(own.id), ..own });
        }
        let waiting = std::iter::from_fn(|| self.round.pop()).filter_map(|id| scene.live(id));
        let waiting = waiting.filter(|&index| scene.hearing.track(index).is_none());
        queries.extend(waiting.take(self.settings.budget).map(|index| query(scene, world, index)));
        queries.extend(self.reverbs.rooms(tick.now).map(Self::exit_query));
        batch.decay = self.reverbs.next_to_measure(world, tick).map(|room| (room, Vec3::ZERO));
        batch.inquiry.set_listeners(self.listeners.into_iter().flatten());
        batch.inquiry.units_per_metre = self.inquiry.units_per_metre;
        batch.inquiry.asks_game = self.settings.game_rays;
        self.sent_at = tick.now;
        self.tracer.send(batch);
    }

    /// Asks how all of a room is heard.
    pub(super) fn exit_query(room: u32) -> Query {
        let id = RawId::DEAD;
        Query { id, position: Vec3::ZERO, radius_m: 0.0, fills: Some(room), reflects: false }
    }
}
