//! The order of a frame.

use web_time::Instant;

use super::{Engine, Parts};
use crate::animation::steps::{HITCH, LONGEST_STEP};
use crate::animation::{self, AnimationStats, CurveEvent};
use crate::audio::{AudioEvent, AudioStats};
use crate::stats::{Stage, span};
use crate::tasks::CoroutineEnd;
use crate::transform::NodeId;
use crate::{GameTime, Seconds};

/// Something that happened in any part of the engine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EngineEvent {
    /// A source ended or looped, or the device changed.
    Audio(AudioEvent),
    /// A character crossed a marker or changed state.
    Animation(animation::AnimationEvent),
    /// The curves on a node crossed a marker or finished.
    Curve(NodeId, CurveEvent),
    /// A coroutine ended.
    Coroutine(CoroutineEnd),
}

/// What the last frame cost on the game's thread, with each half's own figures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EngineStats {
    /// Voices, the cull, the mixer and the decoders.
    pub audio: AudioStats,
    /// Characters, and their stepping and posing.
    pub animation: AnimationStats,
    /// The whole frame: its steps and its present, less the game's own closure.
    pub frame_time: Seconds,
    /// The part of that spent on commands, job results and coroutines.
    pub script_time: Seconds,
    /// The part spent on transforms, and on moving what is attached to them.
    pub transform_time: Seconds,
    /// The part spent on predicting markers and scheduling their sounds.
    pub marker_time: Seconds,
    /// Nodes in the hierarchy.
    pub nodes: usize,
    /// Jobs that have not been collected.
    pub jobs: usize,
    /// Coroutines that have not ended.
    pub coroutines: usize,
    /// Events that the game left undrained until they were dropped.
    pub dropped_events: u64,
}

/// The frame under way, and the last.
#[derive(Debug, Default)]
pub(super) struct Times {
    now: EngineStats,
    last: EngineStats,
    /// Whether a hitch may have left the queue of events with more room than frames need.
    swollen: bool,
}

/// # The frame
impl Engine {
    /// Runs a frame: one [`step`](Self::step) of `dt`, then [`present`](Self::present). It never
    /// waits for the mixer, a file or a job, and once warm it does not allocate.
    pub fn update(&mut self, dt: impl Into<Seconds>) {
        self.step(dt);
        self.present(Seconds::ZERO);
    }

    /// Advances the game by `dt`, which must not be negative: applies commands, collects jobs,
    /// resumes coroutines, and then moves characters and curves on, raising their events.
    ///
    /// A fixed-step or rollback game calls this any number of times for each present. A step of over
    /// five minutes, as after a sleep, raises only each character's first few events, and no step
    /// counts as more than a year.
    pub fn step(&mut self, dt: impl Into<Seconds>) {
        let dt = dt.into().min(LONGEST_STEP);
        if !self.rejections.valid("step", dt >= Seconds::ZERO) {
            return;
        }
        let (_span, started) = (span(Stage::Step), Instant::now());
        // Coroutines are not rolled back, so they wait for the game to catch up.
        let new_time = self.time() + dt - self.furthest;
        if new_time > Seconds::ZERO || !self.is_resimulating() {
            self.furthest += new_time;
            self.run_scripts(|engine| {
                engine.jobs.collect(engine.job_budget);
                engine.coroutines.step(new_time);
            });
        }
        if self.time_groups.len() > 0 || self.animation.steps_by_placement() {
            // What has been put under a paused node does not take one more step, and feet, springs
            // and warps go by where the game has put their character.
            self.follow_nodes();
        }
        let room = self.buffers.animation.capacity();
        self.animation.step(dt);
        self.advance_props(dt);
        self.animation.drain_events(&mut self.buffers.animation);
        let now = self.time();
        for event in self.buffers.animation.drain(..) {
            // One that is so old has no sound to start, and would only take memory.
            if let animation::AnimationEvent::Marker(marker) = &event
                && now - marker.time <= HITCH
            {
                self.marker_sounds.crossed(marker);
            }
            self.waits.on_animation(&event);
            self.events.push(EngineEvent::Animation(event));
        }
        if dt > HITCH {
            self.buffers.animation.shrink_to(room);
            self.times.swollen = true;
        }
        self.times.now.frame_time += started.elapsed().into();
    }

    /// Shows and sounds the game as it will be `ahead` of the last step: poses characters, moves
    /// what is attached to nodes, schedules sounds on markers, and picks the voices.
    ///
    /// A fixed-step game passes the part of a step that is left over. Others pass zero.
    pub fn present(&mut self, ahead: impl Into<Seconds>) {
        self.present_with(ahead, |_| {});
    }

    /// Like [`present`](Self::present), calling `adjust` once the poses are fresh and before
    /// sockets and sounds follow them. That is the moment to cast rays and apply IK, which lasts
    /// until the pose is next worked out.
    pub fn present_with(&mut self, ahead: impl Into<Seconds>, adjust: impl FnOnce(Parts<'_>)) {
        let ahead = ahead.into().min(LONGEST_STEP);
        if !self.rejections.valid("present", ahead >= Seconds::ZERO) {
            return;
        }
        let (_span, started) = (span(Stage::Present), Instant::now());
        self.timed(
            |stats| &mut stats.transform_time,
            |engine| {
                engine.present_props(ahead);
                engine.follow_nodes();
            },
        );
        self.choose_details();
        self.move_mouths();
        self.animation.present(ahead);
        let before_adjusting = started.elapsed();
        adjust(self.parts_mut());

        let started = Instant::now();
        self.timed(
            |stats| &mut stats.transform_time,
            |engine| {
                engine.move_sockets();
                engine.follow_nodes();
            },
        );
        let (shown, before) = (self.time() + ahead, self.presented);
        (self.presented, self.furthest) = (shown, self.time());
        self.audio.step((shown - before).max(Seconds::ZERO));
        self.timed(
            |stats| &mut stats.marker_time,
            |engine| {
                engine.marker_sounds.schedule(&mut engine.audio, &mut engine.animation, ahead);
                engine.follow_ranges();
            },
        );
        self.audio.present();
        self.collect_audio_events();
        self.run_scripts(|engine| engine.coroutines.end_frame());
        self.events.end_frame();
        self.times.now.frame_time += (before_adjusting + started.elapsed()).into();
        self.times.last = std::mem::take(&mut self.times.now);
        crate::observer::notify(self, |engine| &mut engine.observer);
    }

    /// The sum of every step so far.
    pub fn time(&self) -> GameTime {
        self.animation.time()
    }

    /// Appends what has happened since the last call, so that a handler is free to use the engine.
    /// Events that are left undrained for a whole frame may be dropped once more than 2,048 wait.
    pub fn drain_events(&mut self, events: &mut Vec<EngineEvent>) {
        self.events.drain_into(events);
        if std::mem::take(&mut self.times.swollen) {
            self.events.dropped = std::mem::take(&mut self.events).dropped;
        }
    }

    /// What the last frame cost.
    pub fn stats(&self) -> EngineStats {
        EngineStats {
            audio: self.audio.stats(),
            animation: self.animation.stats(),
            nodes: self.transforms.count(),
            jobs: self.jobs.count(),
            coroutines: self.coroutines.count(),
            dropped_events: self.events.dropped,
            ..self.times.last
        }
    }

    fn timed(&mut self, total: fn(&mut EngineStats) -> &mut Seconds, work: impl FnOnce(&mut Self)) {
        let started = Instant::now();
        work(self);
        *total(&mut self.times.now) += started.elapsed().into();
    }

    /// Commands go before coroutines so that they see the result, and after so that what they post
    /// counts in the same frame.
    fn run_scripts(&mut self, resume: impl FnOnce(&mut Self)) {
        let _span = span(Stage::Scripts);
        self.timed(
            |stats| &mut stats.script_time,
            |engine| {
                engine.apply_commands();
                if engine.coroutines.count() > 0 {
                    // No coroutine is resumed after its owner has gone.
                    engine.follow_nodes();
                }
                resume(engine);
                engine.apply_commands();
                engine.coroutines.drain_events(&mut engine.buffers.coroutines);
                engine
                    .buffers
                    .coroutines
                    .drain(..)
                    .for_each(|end| engine.events.push(EngineEvent::Coroutine(end)));
            },
        );
    }

    fn collect_audio_events(&mut self) {
        self.audio.drain_events(&mut self.buffers.audio);
        let mut events = std::mem::take(&mut self.buffers.audio);
        for event in events.drain(..) {
            if let AudioEvent::Ended { source, reason, .. } = event {
                self.detach_source(source);
                self.waits.on_end(source, reason);
            }
            self.events.push(EngineEvent::Audio(event));
        }
        self.buffers.audio = events;
        self.waits.on_heard(self.audio.heard_time());
    }
}
