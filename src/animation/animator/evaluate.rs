//! From a character's state to its pose.

use super::state::{Bits, MAX_ENTRIES, State};
use super::step::Stepper;
use super::{Animator, CharacterId};
use crate::Seconds;
use crate::animation::controller::{Additive, Controller, LayerPlan};
use crate::animation::cpu::warm;
use crate::animation::pose::{Blender, Inertia, LocalPose, Mode, Sample};

/// How much of a character's pose is worked out, and how often.
///
/// Time, events and root motion are exact at every level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    pub(crate) reach: Reach,
    pub(crate) every: u8,
    joints: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    Seen,
    Heard,
    Nothing,
}

impl Detail {
    /// Every joint, every frame.
    pub const FULL: Self = Self { reach: Reach::Seen, every: 1, joints: u16::MAX };

    /// Heard but not seen: only the [emitter joints](Animator::set_emitters) and the coarser part
    /// of the skeleton that carries them. The other joints keep their last matrices.
    pub const HEARD: Self = Self { reach: Reach::Heard, ..Self::FULL };

    /// Neither seen nor heard: no pose at all. The last one stays.
    pub const TIME_ONLY: Self = Self { reach: Reach::Nothing, ..Self::FULL };

    /// Poses the character on one frame in so many. A crowd takes turns, so its load stays even.
    #[must_use]
    pub const fn every(self, frames: u8) -> Self {
        Self { every: if frames == 0 { 1 } else { frames }, ..self }
    }

    /// Animates only about this many joints, rounded up to eight, nearest the root first. The
    /// others follow them in their rest pose. On a person, 24 leaves out the fingers.
    #[must_use]
    pub const fn joints(self, joints: u16) -> Self {
        Self { joints, ..self }
    }
}

impl Default for Detail {
    fn default() -> Self {
        Self::FULL
    }
}

/// Working memory for [`Animator::evaluate`] and [`Animator::predict`]. Keep one for each thread.
///
/// It grows to suit the largest character that it has served, and then allocates no more.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    pub(super) blender: Blender,
    samples: Vec<Sample>,
    /// For each layer that shows: its index, and where its samples end.
    layers: Vec<(usize, usize)>,
    /// A copy of a state, to run into the future.
    pub(super) future: State,
    soon: LocalPose,
}

impl Scratch {
    /// Empty working memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Blends the first `groups` groups of a state's pose into `self.blender.pose`.
    /// `before_layer` is told how many layers have been applied.
    #[inline]
    fn blend(
        &mut self,
        state: &State,
        controller: &Controller,
        groups: usize,
        before_layer: impl Fn(usize),
    ) {
        let Controller { model, graph } = controller;
        let (skeleton, clips, params) =
            (model.skeleton(), model.clips(), state.params(graph).reader());
        let Self { blender, samples, layers, .. } = self;
        samples.clear();
        layers.clear();
        samples.reserve(4 * MAX_ENTRIES);
        layers.reserve(graph.layers.len());
        if let Some((part, playhead)) = state.only_clip(controller) {
            let seconds = part.timing.time_at(playhead.at(state.clock), playhead.looping()).1;
            blender.begin(skeleton, groups);
            return blender.set(&part.clip.packed, seconds as f32);
        }
        let mut first_shown = 0;
        for index in Bits(state.awake) {
            let (layer, LayerPlan { mask, additive, .. }) =
                (&state.layers[index], &graph.layers[index]);
            let mut cover = 0.0;
            for (entry, share) in layer.shares(state.clock).filter(|(_, share)| *share > 0.0) {
                let (position, looping) =
                    (entry.playhead.at(state.clock), entry.playhead.looping());
                let (start, mut total, mut covering) = (samples.len(), 0.0_f32, 0.0);
                entry.source(controller).each(&params, |part, weight| {
                    let seconds = part.timing.time_at(position, looping).1 as f32;
                    samples.push(Sample { clip: part.index as u32, seconds, weight });
                    total += weight;
                    covering += if model.is_covered_by(part.clip) { weight } else { 0.0 };
                });
                let scale =
                    layer.weight * share / if additive.is_some() { 1.0 } else { total.max(1.0) };
                samples[start..].iter_mut().for_each(|sample| sample.weight *= scale);
                cover += covering * scale;
            }
            if cover > 0.999_999 && mask.is_none() && additive.is_none() {
                first_shown = layers.len();
            }
            layers.push((index, samples.len()));
        }

        blender.begin(skeleton, groups);
        let mut start = first_shown.checked_sub(1).map_or(0, |hidden| layers[hidden].1);
        for (rank, &(index, end)) in layers.iter().enumerate().skip(first_shown) {
            before_layer(rank - first_shown);
            // A rotation's length matters only to an override above, or if it could build up.
            let unit = match layers[rank + 1..] {
                [] => false,
                [(top, _)] => graph.layers[top].additive.is_none(),
                _ => true,
            };
            let plan = &graph.layers[index];
            let mode = match &plan.additive {
                None => Mode::Override,
                Some(Additive::FirstFrame) => Mode::Additive(None),
                Some(Additive::From(pose)) => Mode::Additive(Some(pose)),
            };
            let clip = |sample: &Sample| &*clips[sample.clip as usize].packed;
            blender.layer(skeleton, clip, &mut samples[start..end], plan.mask.as_ref(), mode, unit);
            start = end;
        }
        blender.finish(skeleton);
    }

    /// Like [`Self::blend`], for a copy of the state that has run on by `ticks`.
    fn blend_ahead(
        &mut self,
        state: &State,
        controller: &Controller,
        groups: usize,
        ticks: i64,
    ) -> (i64, (u32, i64)) {
        let mut future = std::mem::take(&mut self.future);
        future.clone_from(state);
        let (character, sink) = (CharacterId::default(), &mut |_| {});
        Stepper { state: &mut future, controller, character, tag: 0, sink }
            .run_to(state.now.saturating_add(ticks), false);
        self.blend(&future, controller, groups, |_| {});
        self.future = future;
        (self.future.clock, self.future.inertia)
    }
}

/// What a character remembers of the poses that it showed, and which transition it last smoothed.
#[derive(Clone, Debug, Default)]
pub(super) struct Smoothing {
    pub inertia: Inertia,
    pub handled: u32,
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

    /// Works out the pose at the present time, as far as the [`Detail`] reaches.
    ///
    /// How often is up to the caller, so [`Detail::every`] is not applied here.
    #[inline]
    pub fn evaluate(&mut self, scratch: &mut Scratch) {
        self.evaluate_ahead(Seconds::ZERO, scratch);
    }

    /// Works out the pose as it will be `ahead` from now if the game changes nothing, without
    /// advancing. A fixed-step game passes the part of a step that is left over.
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
        let (clock, inertia) = if ahead > 0 {
            scratch.blend_ahead(&self.state, &self.controller, groups, ahead)
        } else {
            // Asked for all at once, the matrices would stall the CPU. Each layer hides two groups'.
            scratch.blend(&self.state, &self.controller, groups, |applied| {
                self.pose.warm_after(2 * applied..matrices.min(2 * applied + 2));
            });
            (self.state.clock, if self.smoothing.is_some() { self.state.inertia } else { (0, 0) })
        };
        if self.smoothing.is_some() {
            self.smooth(scratch, groups, ahead, clock, inertia);
        }
        self.pose.fill(scratch.blender.level, &scratch.blender.pose, matrices);
    }

    #[inline(never)]
    fn smooth(
        &mut self,
        scratch: &mut Scratch,
        groups: usize,
        ahead: i64,
        clock: i64,
        (count, ticks): (u32, i64),
    ) {
        const STEP: Seconds = Seconds::from_millis(4);
        let Some(smoothing) = &mut self.smoothing else { return };
        let now = Seconds::from_ticks(clock).as_f64();
        if std::mem::replace(&mut smoothing.handled, count) != count {
            // The new state's own speed is found by looking a moment further on.
            scratch.soon.copy_from(&scratch.blender.pose);
            let further = ahead.saturating_add(STEP.ticks());
            let (then, _) = scratch.blend_ahead(&self.state, &self.controller, groups, further);
            std::mem::swap(&mut scratch.soon, &mut scratch.blender.pose);
            let step = Seconds::from_ticks((then - clock).max(1)).as_f32();
            let duration = Seconds::from_ticks(ticks).as_f64();
            smoothing.inertia.begin(now, duration, &scratch.blender.pose, &scratch.soon, step);
        }
        smoothing.inertia.apply(now, &mut scratch.blender.pose);
    }
}
