//! From a character's state to its pose.

use super::Animator;
#[cfg(doc)]
use super::Detail;
use super::detail::Reach;
use super::program::Op;
use super::state::{Bits, MAX_ENTRIES, Params, State};
use super::step::Stepper;
use crate::Seconds;
use crate::animation::controller::{Additive, Controller};
use crate::animation::cpu::warm;
use crate::animation::model::Travel;
use crate::animation::pose::{Blender, Inertia, Layering, Mode, ModelSpace, Sample, Upcoming};
use crate::animation::steps::is_ordinary;
use crate::simd::Level;

/// Working memory for [`Animator::evaluate`] and [`Animator::predict`]. Keep one for each thread.
///
/// It grows to suit the largest character that it has served, and then allocates no more. It
/// also sets 256 KB aside, to keep the clips that it plays most in a form that is faster to sample.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    pub(super) blender: Blender,
    /// Those of the layer in hand.
    samples: Vec<Sample>,
    /// A copy of a state, to run into the future.
    pub(super) future: State,
    inertia: Inertia,
    model_space: ModelSpace,
}

impl Scratch {
    /// Empty working memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// One for a single character, which sets nothing aside.
    pub(super) fn brief() -> Self {
        Self { blender: Blender::brief(), ..Self::default() }
    }

    pub(crate) fn level(&self) -> Level {
        self.blender.level
    }

    /// Blends the first `groups` groups of a state's pose, at a tick before its next stop.
    #[inline(always)]
    pub(super) fn blend(
        &mut self,
        state: &State,
        controller: &Controller,
        groups: usize,
        clock: i64,
    ) {
        let Some((part, playhead)) = state.only_clip(controller, clock) else {
            return self.blend_layers(state, controller, groups, clock);
        };
        let seconds = part.timing.time_at(playhead.at(clock), playhead.looping()).1 as f32;
        self.blender.play_alone(controller.model.skeleton(), groups, &part.clip.packed, seconds);
    }

    #[inline(never)]
    fn blend_layers(&mut self, state: &State, controller: &Controller, groups: usize, clock: i64) {
        let Controller { model, graph } = controller;
        let (skeleton, params) =
            (model.skeleton(), Params { clock, ..state.params(graph) }.reader());
        let layers = state.shown_layers(controller, clock);
        // A rotation's length matters only to an override above, or if it could build up.
        let top = layers.0.checked_ilog2().unwrap_or(0) as usize;
        let mut need_unit = layers.0 & !(1 << top);
        if let (Some(_), Some(next)) = (&graph.layers[top].additive, need_unit.checked_ilog2()) {
            need_unit ^= 1 << next;
        }

        self.blender.begin(skeleton, groups);
        self.samples.reserve(4 * MAX_ENTRIES);
        for layer in layers {
            let plan = &graph.layers[layer];
            let mode = match &plan.additive {
                None => Mode::Override,
                Some(Additive::FirstFrame) => Mode::Additive(None),
                Some(Additive::From(pose)) => Mode::Additive(Some(pose)),
            };
            let how =
                Layering { mask: plan.mask.as_ref(), mode, unit: need_unit >> layer & 1 == 1 };
            if plan.model_space {
                self.run_in_model_space(state, controller, layer, clock, how);
                continue;
            }
            match state.settled_clips(controller, layer, clock, &params) {
                Some((only, None)) => self.blender.one(skeleton, only, &how),
                Some((a, Some(b))) if plan.additive.is_none() => {
                    self.blender.two(skeleton, [a, b], &how)
                }
                _ => self.run_layer(state, controller, layer, clock, how),
            }
        }
        self.blender.finish(skeleton);
    }

    #[inline(never)]
    fn run_in_model_space(
        &mut self,
        state: &State,
        controller: &Controller,
        layer: usize,
        clock: i64,
        how: Layering<'_>,
    ) {
        let skeleton = controller.model.skeleton();
        let from = if let Mode::Additive(from) = how.mode { from } else { None };
        self.model_space.begin(&mut self.blender, skeleton, from);
        self.run_layer(state, controller, layer, clock, Layering { mask: None, ..how });
        self.model_space.keep_whole(&mut self.blender);
        self.run_layer(state, controller, layer, clock, how);
        self.model_space.finish(&mut self.blender, skeleton, how.mask, from);
    }

    /// Carries out one layer's operations.
    #[inline(never)]
    fn run_layer(
        &mut self,
        state: &State,
        controller: &Controller,
        layer: usize,
        clock: i64,
        how: Layering<'_>,
    ) {
        let (Self { blender, samples, inertia, .. }, Controller { model, graph }) =
            (self, controller);
        let (skeleton, clips) = (model.skeleton(), model.clips());
        let clip = |sample: &Sample| &*clips[sample.clip as usize].packed;
        state.emit_at(
            controller,
            Bits(1 << layer),
            clock,
            &Params { clock, ..state.params(graph) }.reader(),
            #[inline(always)]
            |op| match op {
                Op::Clip(clip) if clip.in_layer <= 0.0 => {}
                Op::Clip(clip) => {
                    let (seconds, weight) = (clip.time_at(clock).1 as f32, clip.weight);
                    samples.push(Sample { clip: clip.part.index as u32, seconds, weight });
                }
                Op::Still { clip, seconds, weight } => {
                    samples.push(Sample { clip: clip as u32, seconds, weight });
                }
                Op::Blend(_) => {
                    if !state.stills.is_empty() && !state.stills_of(layer).is_empty() {
                        inertia.keep_below(blender);
                    }
                    let unit = how.unit || !state.stills.is_empty();
                    blender.layer(skeleton, clip, samples, Layering { unit, ..how });
                    samples.clear();
                }
                Op::Recall(moment) => {
                    inertia.set_aside(blender, skeleton, moment);
                    blender.layer(skeleton, clip, samples, Layering { unit: false, ..how });
                    inertia.exchange(blender, skeleton, moment);
                    samples.clear();
                }
                Op::Ease(remainder) => inertia.add(blender, remainder),
            },
        );
    }

    /// Like [`Self::blend`], as the state will be after `ticks` of game time. Gives the clock
    /// then, unless that is past a stop and the state has been run on as [`Self::future`].
    #[inline(never)]
    fn blend_ahead(
        &mut self,
        state: &State,
        controller: &Controller,
        groups: usize,
        ticks: i64,
    ) -> Option<i64> {
        let clock = state.clock_at(state.now.saturating_add(ticks));
        // Goals are measured from where the travel that has not been taken starts.
        let start =
            if controller.graph.warps.is_empty() { Travel::default() } else { state.travel };
        let mut travel = start;
        // The long way is also taken once, so that the first stop does not allocate.
        let is_near = is_ordinary(ticks) && clock < state.due && self.future.layers.capacity() > 0;
        if is_near {
            self.blend(state, controller, groups, clock);
            if state.driven && state.travels {
                travel = state.travelled(controller, travel, clock, true);
            }
        } else {
            let mut future = std::mem::take(&mut self.future);
            future.clone_from(state);
            future.travel = travel;
            Stepper::new(&mut future, controller, Default::default(), &mut |_| {})
                .run_for(ticks, state.driven);
            self.blend(&future, controller, groups, future.clock);
            (travel, self.future) = (future.travel, future);
        }
        if travel != start {
            self.blender
                .carry(controller.model.skeleton(), start.inverse().then(travel).to_transform());
        }
        is_near.then_some(clock)
    }
}

impl Animator {
    /// Asks for the memory that evaluating will want.
    #[inline(always)]
    pub(crate) fn warm(&self) {
        for layer in self.state.awake_layers() {
            warm(self.state.layers.as_ptr().wrapping_add(layer), 3);
        }
        warm(self.state.params.as_ptr(), 1);
        self.pose.warm(1);
    }

    /// Asks for the memory that a step of about so many ticks will want.
    #[inline(always)]
    pub(crate) fn warm_for_step(&self, ticks: i64) {
        if self.state.due - self.state.clock <= ticks {
            for layer in self.state.awake_layers() {
                warm(self.state.layers.as_ptr().wrapping_add(layer), 3);
            }
            warm(self.state.params.as_ptr(), 1);
        }
    }

    #[inline(always)]
    pub(crate) fn warm_upper_layers(&self) {
        if self.state.awake > 1 {
            for layer in self.state.awake_layers() {
                warm(self.state.layers.as_ptr().wrapping_add(layer), 2);
            }
        }
    }

    /// Works out the pose at the present time, as far as the [`Detail`] reaches.
    ///
    /// How often is up to the caller, so [`Detail::every`] is not applied here.
    #[inline]
    pub fn evaluate(&mut self, scratch: &mut Scratch) {
        self.evaluate_ahead(Seconds::ZERO, scratch);
    }

    /// Works out the pose as it will be `ahead` from now if the game changes nothing, without
    /// advancing. A fixed-step game passes the part of a step that is left over.
    ///
    /// Once the game has [taken root motion](Self::take_root_motion), the pose is also carried by
    /// the travel of that time, which the game does not have yet. So planted feet stay put.
    pub fn evaluate_ahead(&mut self, ahead: impl Into<Seconds>, scratch: &mut Scratch) {
        let ahead = ahead.into().ticks();
        if ahead < 0 {
            return self.rejections.record("evaluate_ahead", crate::RejectReason::BadValue);
        }
        // Asked for all at once, the matrices would stall the CPU.
        self.pose.warm(if self.detail.reach == Reach::Nothing { 0 } else { 14 });
        self.pose_ahead(ahead, scratch, self.pose.upcoming(12));
    }

    #[inline]
    pub(crate) fn pose_ahead(&mut self, ticks: i64, scratch: &mut Scratch, next: Upcoming) {
        let (groups, matrices) = match (self.detail.reach, self.detail.joints) {
            (Reach::Nothing, _) => return,
            (Reach::Heard, _) => (self.emitter_groups as usize, self.emitter_groups as usize),
            (Reach::Seen, u16::MAX) => (usize::MAX, usize::MAX),
            (Reach::Seen, joints) => (usize::from(joints.div_ceil(8)), usize::MAX),
        };
        if ticks > 0 {
            self.state.place_goals(&self.controller, &self.pose);
            let clock = scratch.blend_ahead(&self.state, &self.controller, groups, ticks);
            self.pose.fill(&mut scratch.blender, matrices, next);
            let future = clock.is_none().then_some(&scratch.future);
            if future.unwrap_or(&self.state).stirred {
                self.move_body(future, clock.unwrap_or(scratch.future.clock));
            }
        } else {
            scratch.blend(&self.state, &self.controller, groups, self.state.clock);
            self.pose.fill(&mut scratch.blender, matrices, next);
            if self.state.stirred {
                self.move_body(None, self.state.clock);
            }
        }
    }
}
