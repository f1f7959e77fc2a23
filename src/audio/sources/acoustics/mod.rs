//! Makes rooms and geometry an input to the cull and to the voices.
//!
//! A source is traced on the spot when it starts or gets a voice, so that it is right from its first
//! sample. After that it is traced in batches, away from the frame: with every batch while it has a
//! voice, and in turn with the others that could have one while it has none.

mod asking;
mod echoes;
mod feeding;
mod halls;
mod stages;

use glam::Vec3;

use super::listeners::MAX_LISTENERS;
use super::scene::Scene;
use crate::Seconds;
use crate::audio::cadence::Tick;
use crate::audio::rooms::inquiry::Inquiry;
use crate::audio::rooms::tracer::{Batch, Tracer};
use crate::audio::rooms::world::{Edit, OUTDOORS};
use crate::audio::rooms::{Acoustics, Ray, RoomReverb};
use crate::id::RawId;
use echoes::Echoes;
use halls::Reverbs;

/// A batch is sent about so often.
const BEAT_MILLIS: u32 = 30;
/// What a batch finds is glided to with this time constant, which evens out its steps.
const SMOOTHING_SECONDS: f32 = 0.05;
/// What was traced longer ago than this says nothing of now.
const STALE_MILLIS: u32 = 200;
/// A listener that moves further than this in an update has jumped.
const JUMP_M: f32 = 5.0;
/// So many sources are traced on the spot in an update, besides those that get a voice.
const ON_THE_SPOT: usize = 128;

pub(crate) struct Propagation {
    pub settings: Acoustics,
    pub tracer: Tracer,
    /// How long batches have taken, and how many sources have been traced.
    pub time: Seconds,
    pub traced: u64,
    /// For what is traced on the spot.
    inquiry: Inquiry,
    spot_budget: usize,
    stale_frames: i64,
    /// `None` while the tracer has it.
    batch: Option<Box<Batch>>,
    /// The batch has come back, and waits for the game to answer its rays.
    awaits_game: bool,
    sent_at: i64,
    /// What was sent before this frame is about listeners that are no more.
    forgot_at: i64,
    /// The sources with no voice that are still to be traced in this round.
    round: Vec<RawId>,
    round_began: i64,
    listeners: [Option<Vec3>; MAX_LISTENERS],
    smoothed_at: i64,
    fed_at: i64,
    /// A voice has started, and must be given its feeds in this update.
    pub(super) has_new_voice: bool,
    reverbs: Reverbs,
    echoes: Echoes,
}

impl Propagation {
    pub fn edit(&mut self, edit: Edit) {
        match &edit {
            Edit::Shift(offset) => {
                self.listeners.iter_mut().flatten().for_each(|it| *it -= *offset)
            }
            Edit::Solid(..) | Edit::Portal(..) | Edit::Open(..) => self.reverbs.note_change(),
            Edit::Room(..) => {}
        }
        self.tracer.edit(edit);
    }

    /// Sets the reverb of a room that is in the world, or with `None` of one that has left it.
    pub fn set_reverb(&mut self, room: u32, reverb: Option<&RoomReverb>) {
        self.reverbs.set(&self.tracer.world, room, reverb);
    }

    pub fn set(&mut self, settings: Acoustics) {
        if settings.outdoors != self.settings.outdoors {
            self.set_reverb(OUTDOORS, Some(&settings.outdoors));
        }
        self.settings = settings;
    }

    /// Makes the next update trace everything anew, as after a listener's jump.
    pub fn forget_listeners(&mut self) {
        self.listeners = Default::default();
    }

    pub fn running_reverbs(&self, now: i64) -> usize {
        self.reverbs.running(now)
    }

    fn begin(&mut self, scene: &mut Scene, tick: Tick) {
        self.spot_budget = ON_THE_SPOT;
        self.follow_listeners(scene, tick);
        self.receive();
        if let Some(mut batch) =
            self.batch.take_if(|it| !it.inquiry.queries.is_empty() && !self.awaits_game)
        {
            self.adopt_batch(&mut batch, scene, tick);
            self.batch = Some(batch);
        }
        let frames = tick.now - std::mem::replace(&mut self.smoothed_at, tick.now);
        let seconds = frames as f32 / tick.format.rate_hz() as f32;
        let (share, count) =
            (-(-seconds / SMOOTHING_SECONDS).exp_m1(), self.inquiry.vantages.len());
        for track in scene.hearing.tracks.iter_mut().filter(|track| track.is_moving) {
            let pairs = track.now[..count].iter_mut().zip(&track.aim);
            track.is_moving =
                pairs.fold(false, |moves, (now, aim)| now.approach(aim, share) | moves);
        }
    }

    fn follow_listeners(&mut self, scene: &mut Scene, tick: Tick) {
        let places = scene.listeners.map(|listener| listener.map(|it| it.position));
        let old = std::mem::replace(&mut self.listeners, places);
        let has_jumped = |(old, new): (&Option<Vec3>, &Option<Vec3>)| match old.zip(*new) {
            Some((old, new)) => old.distance(new) > JUMP_M,
            None => old.is_some() != new.is_some(),
        };
        if old.iter().zip(&places).any(has_jumped) {
            scene.hearing.forget_all();
            (self.forgot_at, self.has_new_voice) = (tick.now, true);
        }
        scene.hearing.fit(scene.emitters.len());
        self.inquiry.set_listeners(places.into_iter().flatten());
        self.inquiry.asks_game = self.settings.game_rays;
    }

    fn receive(&mut self) {
        if self.batch.is_none()
            && let Some(batch) = self.tracer.receive()
        {
            self.time += Seconds::from(batch.time);
            self.awaits_game = batch.inquiry.asks_game;
            self.batch = Some(batch);
        }
        // A game that has stopped answering must not hold the batch for ever.
        if self.awaits_game && !self.settings.game_rays {
            self.answer_batch(|_| {});
        }
    }

    fn answer_batch(&mut self, answer: impl FnOnce(&mut [Ray])) {
        if let Some(batch) = self.batch.as_mut().filter(|_| std::mem::take(&mut self.awaits_game)) {
            answer(&mut batch.inquiry.rays);
            batch.inquiry.sum_up();
        }
    }
}
