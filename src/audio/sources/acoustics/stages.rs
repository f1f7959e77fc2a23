//! Where in an update the sources are traced.

use super::echoes::Echoes;
use super::halls::Reverbs;
use super::{BEAT_MILLIS, Propagation, STALE_MILLIS, asking};
use crate::Seconds;
use crate::audio::cadence::Tick;
use crate::audio::mixer::halls::Halls;
use crate::audio::mixer::protocol::Command;
use crate::audio::rooms::inquiry::Inquiry;
use crate::audio::rooms::tracer::{Batch, Tracer};
use crate::audio::rooms::{Acoustics, Ray, SoundPath};
use crate::audio::sources::Sources;
use crate::audio::sources::hearing::NEVER;
use crate::audio::sources::scene::Scene;
use crate::audio::sources::scheduler::List;

/// How often the cull may be run again in an update, for sources that turn out to be hidden.
const MAX_ROUNDS: usize = 3;

impl Sources {
    /// Starts to heed rooms, if that is new.
    pub fn propagation_mut(&mut self) -> &mut Propagation {
        self.propagation.get_or_insert_with(|| {
            self.voices.outbox.push(Command::Halls(Halls::new()));
            let mut batch = Box::<Batch>::default();
            batch.inquiry.units_per_metre = self.metres_per_unit.recip();
            Box::new(Propagation {
                settings: Acoustics::default(),
                tracer: Tracer::new(self.has_threads),
                time: Seconds::ZERO,
                traced: 0,
                inquiry: batch.inquiry.clone(),
                spot_budget: 0,
                stale_frames: self.voices.format.frames_in_millis(STALE_MILLIS).into(),
                batch: Some(batch),
                awaits_game: false,
                sent_at: NEVER,
                forgot_at: NEVER,
                round: Vec::new(),
                round_began: NEVER,
                listeners: Default::default(),
                smoothed_at: NEVER,
                fed_at: NEVER,
                has_new_voice: false,
                reverbs: Reverbs::default(),
                echoes: Echoes::default(),
            })
        })
    }

    /// Lends it out, if there is one, so that it can use the rest.
    #[inline]
    fn with_propagation<R>(
        &mut self,
        work: impl FnOnce(&mut Propagation, &mut Self) -> R,
    ) -> Option<R> {
        let mut propagation = self.propagation.take()?;
        let result = work(&mut propagation, self);
        self.propagation = Some(propagation);
        Some(result)
    }

    /// Takes in what the last batch found.
    #[inline]
    pub(in crate::audio::sources) fn begin_hearing(&mut self, tick: Tick) {
        self.with_propagation(|it, sources| it.begin(&mut sources.scene, tick));
    }

    /// Feeds the reverbs and reflections, and sends the next batch.
    #[inline]
    pub(in crate::audio::sources) fn end_hearing(&mut self, tick: Tick) {
        self.with_propagation(|it, sources| {
            let Scene { hearing, sources: all, .. } = &mut sources.scene;
            for place in (0..hearing.tracks.len()).rev() {
                let index = hearing.tracks[place].source.index as usize;
                if all[index].voice.is_none() {
                    hearing.drop_track(index);
                }
            }
            let is_due =
                |since: i64| tick.now - since >= tick.format.frames_in_millis(BEAT_MILLIS).into();
            let sends = is_due(it.sent_at) && !it.awaits_game && it.batch.is_some();
            if std::mem::take(&mut it.has_new_voice) || is_due(it.fed_at) {
                it.feed(&mut sources.scene, &mut sources.voices, tick);
            }
            if sends {
                it.send_batch(&mut sources.scene, &mut sources.culler, tick);
            }
        });
    }

    /// Has the game answer the rays of the last batch, and of the sources that are new.
    pub fn answer_rays(&mut self, mut answer: impl FnMut(&mut [Ray]), tick: Tick) {
        let Some(it) = self.propagation.as_mut().filter(|it| it.settings.game_rays) else { return };
        it.follow_listeners(&mut self.scene, tick);
        it.receive();
        it.answer_batch(&mut answer);
        it.answer_new(&mut self.scene, &self.scheduler, answer, tick);
    }

    /// Traces a source now. It allocates.
    pub fn paths(&self, index: usize, listener: usize) -> Vec<SoundPath> {
        let (listener, emitter) = (self.scene.listeners.get(listener), &self.scene.emitters[index]);
        let Some(Some(listener)) = listener.filter(|_| emitter.placed) else { return Vec::new() };
        let empty = Default::default();
        let world = self.propagation.as_ref().map_or(&empty, |it| &it.tracer.world);
        let mut inquiry = Inquiry::default();
        inquiry.units_per_metre = self.metres_per_unit.recip();
        inquiry.set_listeners([listener.position].into_iter());
        inquiry.queries.push(asking::query(&self.scene, world, index));
        inquiry.trace(world, true);
        inquiry.paths(world)
    }

    /// Traces the sources that are starting, before limits or the cull rank them.
    #[inline]
    pub(in crate::audio::sources) fn hear_arrivals(&mut self, tick: Tick) {
        self.with_propagation(|it, Sources { scene, scheduler, .. }| {
            let since = tick.now - it.stale_frames;
            let lists =
                [List::Cued, List::Due].into_iter().flat_map(|it| scheduler.iter(it, scene));
            it.add_stale(scene, lists.filter(|&index| scene.hearing.track(index).is_none()), since);
            it.trace_now(scene, tick);
        });
    }

    /// Traces those that a limit is about to weigh, if they never have been.
    #[inline]
    pub(in crate::audio::sources) fn hear_limited(&mut self, tick: Tick) {
        self.with_propagation(|it, Sources { scene, culler, .. }| {
            let limited = culler.limited(scene, tick.now);
            it.add_stale(scene, limited, NEVER);
            it.trace_now(scene, tick);
        });
    }

    /// Traces the sources that are about to get a voice. If they turn out to be hidden and
    /// `may_cull`, it chooses again.
    #[inline]
    pub(in crate::audio::sources) fn hear_chosen(&mut self, may_cull: bool, tick: Tick) {
        self.with_propagation(|it, Sources { scene, culler, .. }| {
            for _ in 0..MAX_ROUNDS {
                let lacks = |&index: &usize| {
                    scene.hearing.track(index).is_none() && scene.emitters[index].placed
                };
                culler.chosen().filter(lacks).for_each(|index| it.add(scene, index));
                if !it.trace_now(scene, tick) || !may_cull {
                    return;
                }
                // Those next in line may be hidden too.
                it.add_stale(scene, culler.passed_over(), NEVER);
                it.trace_now(scene, tick);
                culler.cull(scene, tick.now);
            }
        });
    }
}
