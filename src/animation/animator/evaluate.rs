//! From a character's state to its pose.

use super::Animator;
#[cfg(doc)]
use super::Detail;
use super::detail::Reach;
use super::program::Op;
use super::state::{MAX_ENTRIES, State};
use super::step::Stepper;
use crate::Seconds;
use crate::animation::controller::{Additive, Controller};
use crate::animation::cpu::warm;
use crate::animation::model::Travel;
use crate::animation::pose::{Blender, Inertia, Mode, Moment, Remainder, Sample};

/// Working memory for [`Animator::evaluate`] and [`Animator::predict`]. Keep one for each thread.
///
/// It grows to suit the largest character that it has served, and then allocates no more.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    pub(super) blender: Blender,
    /// A state's operations, with the samples set apart.
    samples: Vec<Sample>,
    passes: Vec<Pass>,
    /// A copy of a state, to run into the future.
    pub(super) future: State,
    inertia: Inertia,
}

/// An operation that is not a sample, and where the samples before it end.
#[derive(Clone, Copy, Debug)]
struct Pass {
    kind: PassKind,
    end: usize,
}

#[derive(Clone, Copy, Debug)]
enum PassKind {
    Blend(usize),
    Recall(Moment),
    Ease(Remainder),
}

impl Scratch {
    /// Empty working memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists a state's operations. Gives the first pass that is not wholly hidden by a later one.
    #[inline(always)]
    fn list(&mut self, state: &State, controller: &Controller) -> usize {
        let (Controller { model, graph }, Self { samples, passes, .. }) = (controller, self);
        samples.clear();
        passes.clear();
        samples.reserve(4 * MAX_ENTRIES);
        passes.reserve(graph.layers.len());
        let (mut first_shown, mut cover) = (0, 0.0);
        state.emit(
            controller,
            #[inline(always)]
            |op| {
                let kind = match op {
                    Op::Clip(clip) if clip.in_layer <= 0.0 => return,
                    Op::Clip(clip) => {
                        let (seconds, weight) = (clip.time_at(state.clock).1 as f32, clip.weight);
                        cover += if model.is_covered_by(clip.part.clip) { weight } else { 0.0 };
                        return samples.push(Sample {
                            clip: clip.part.index as u32,
                            seconds,
                            weight,
                        });
                    }
                    Op::Still { clip, seconds, weight } => {
                        return samples.push(Sample { clip: clip as u32, seconds, weight });
                    }
                    Op::Blend(layer) => {
                        let plan = &graph.layers[layer];
                        // What a layer has switched from may have let the others show.
                        if std::mem::take(&mut cover) > 0.999_999
                            && plan.mask.is_none()
                            && plan.additive.is_none()
                            && (state.stills.is_empty() || state.stills_of(layer).is_empty())
                        {
                            first_shown = passes.len();
                        }
                        PassKind::Blend(layer)
                    }
                    Op::Recall(moment) => PassKind::Recall(moment),
                    Op::Ease(remainder) => PassKind::Ease(remainder),
                };
                passes.push(Pass { kind, end: samples.len() });
            },
        );
        first_shown
    }

    /// Blends the first `groups` groups of a state's pose into `self.blender.pose`.
    /// `before_layer` is told how many passes have been made.
    #[inline]
    fn blend(
        &mut self,
        state: &State,
        controller: &Controller,
        groups: usize,
        before_layer: impl Fn(usize),
    ) {
        let Controller { model, graph } = controller;
        let (skeleton, clips) = (model.skeleton(), model.clips());
        if let Some((part, playhead)) = state.only_clip(controller) {
            let seconds = part.timing.time_at(playhead.at(state.clock), playhead.looping()).1;
            self.blender.begin(skeleton, groups);
            return self.blender.set(&part.clip.packed, seconds as f32);
        }
        let first_shown = self.list(state, controller);
        let Self { blender, samples, passes, inertia, .. } = self;
        blender.begin(skeleton, groups);
        let mut start = first_shown.checked_sub(1).map_or(0, |hidden| passes[hidden].end);
        let mut plan = &graph.layers[0];
        for (rank, &Pass { kind, end }) in passes.iter().enumerate().skip(first_shown) {
            // A rotation's length matters only to an override above, or if it could build up.
            let mut unit = false;
            match kind {
                PassKind::Blend(layer) => {
                    before_layer(rank - first_shown);
                    plan = &graph.layers[layer];
                    unit = match passes[rank + 1..] {
                        [] => false,
                        [Pass { kind: PassKind::Blend(top), .. }] => {
                            graph.layers[top].additive.is_none()
                        }
                        [Pass { kind: PassKind::Recall(_), .. }, ..] => {
                            inertia.keep_below(blender);
                            true
                        }
                        _ => true,
                    };
                }
                PassKind::Recall(moment) => inertia.set_aside(blender, skeleton, moment),
                PassKind::Ease(remainder) => {
                    inertia.add(blender, remainder);
                    continue;
                }
            }
            let mode = match &plan.additive {
                None => Mode::Override,
                Some(Additive::FirstFrame) => Mode::Additive(None),
                Some(Additive::From(pose)) => Mode::Additive(Some(pose)),
            };
            let clip = |sample: &Sample| &*clips[sample.clip as usize].packed;
            blender.layer(skeleton, clip, &mut samples[start..end], plan.mask.as_ref(), mode, unit);
            if let PassKind::Recall(moment) = kind {
                inertia.exchange(blender, skeleton, moment);
            }
            start = end;
        }
        blender.finish(skeleton);
    }

    /// Like [`Self::blend`], for a copy of the state that has run on by `ticks`.
    #[inline(never)]
    fn blend_ahead(&mut self, state: &State, controller: &Controller, groups: usize, ticks: i64) {
        let mut future = std::mem::take(&mut self.future);
        future.clone_from(state);
        future.travel = Travel::default();
        Stepper::new(&mut future, controller, Default::default(), &mut |_| {})
            .run_for(ticks, state.driven);
        self.blend(&future, controller, groups, |_| {});
        if future.travel != Travel::default() {
            self.blender.carry(controller.model.skeleton(), future.travel.to_transform());
        }
        self.future = future;
    }
}

impl Animator {
    /// Asks for the memory that evaluating will want.
    #[inline(always)]
    pub(crate) fn warm(&self) {
        if self.detail.reach != Reach::Nothing {
            for layer in self.state.awake_layers() {
                warm(self.state.layers.as_ptr().wrapping_add(layer), 3);
            }
            warm(self.state.params.as_ptr(), 1);
            self.pose.warm(1);
        }
    }

    #[inline(always)]
    pub(crate) fn warm_upper_layers(&self) {
        if self.state.awake > 1 && self.detail.reach != Reach::Nothing {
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
        let (groups, matrices) = match (self.detail.reach, self.detail.joints) {
            (Reach::Nothing, _) => return,
            (Reach::Heard, _) => (self.emitter_groups as usize, self.emitter_groups as usize),
            (Reach::Seen, u16::MAX) => (usize::MAX, usize::MAX),
            (Reach::Seen, joints) => (usize::from(joints.div_ceil(8)), usize::MAX),
        };
        self.pose.warm(8);
        if ahead > 0 {
            scratch.blend_ahead(&self.state, &self.controller, groups, ahead);
        } else {
            // Asked for all at once, the matrices would stall the CPU. Each layer hides two groups'.
            scratch.blend(&self.state, &self.controller, groups, |applied| {
                self.pose.warm_after(2 * applied..matrices.min(2 * applied + 2));
            });
        }
        self.pose.fill(scratch.blender.level, &scratch.blender.pose, matrices);
    }
}
