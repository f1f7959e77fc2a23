//! Plays one clip's curves with almost no fixed cost.

use glam::Vec4;

use super::rigid::Between;
use super::{Curve, CurveClip, Marks, Playhead, Span, Target, Wrap, snap};
use crate::animation::MarkerId;
use crate::animation::cpu::warm;
use crate::animation::steps::{Effort, LONGEST_STEP, is_ordinary};
use crate::{Easing, Rejections, Seconds, Transform};

const BATCH: usize = 32;

/// Something that a [`CurveAnimator`] crossed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CurveEvent {
    /// Playback crossed a marker.
    #[non_exhaustive]
    Marker {
        /// The marker's name.
        marker: MarkerId,
        /// How far into the `dt` it happened.
        after: Seconds,
        /// The animator's tag.
        tag: u64,
    },
    /// A clip that plays once reached its end.
    #[non_exhaustive]
    Finished {
        /// How far into the `dt` it happened.
        after: Seconds,
        /// The animator's tag.
        tag: u64,
    },
}

/// Plays one [`CurveClip`]: a door, a light, a filter or a prop. It does not blend.
///
/// It is a plain value. Keep many in a slice and drive them with [`Self::update_all`].
///
/// ```
/// use foley::animation::{Curve, CurveAnimator, CurveClip, Interpolation, Target};
///
/// let glow = Target::Value("glow".into());
/// let glow = Curve::new(glow, Interpolation::Linear, [0.0, 2.0], &[0.0, 10.0])?;
/// let (mut light, mut value) = (CurveAnimator::new(&CurveClip::new("pulse", [glow])), [0.0]);
/// light.advance(1.0, &mut Vec::new());
/// light.write_values(&mut value);
/// assert_eq!(value, [5.0]);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[repr(C)]
pub struct CurveAnimator {
    clip: CurveClip,
    clock: i64,
    /// The tick at which something next happens.
    due: i64,
    /// The position at which the present lap began. A lap is one unit long.
    lap: f64,
    easing: Easing,
    playhead: Playhead,
    cursors: Box<[u32]>,
    cold: Box<Cold>,
}

/// What a frame with no stop in it never reads.
#[derive(Clone, Debug)]
struct Cold {
    speed: f32,
    tag: u64,
    marks: Marks,
    rejections: Rejections,
}

impl CurveAnimator {
    /// Starts at the beginning, looping at normal speed.
    pub fn new(clip: &CurveClip) -> Self {
        let marks = Marks { start: 0.0, period: 1.0, positions: Box::default() };
        Self {
            clip: clip.clone(),
            clock: 0,
            due: 0,
            lap: 0.0,
            easing: Easing::Linear,
            playhead: Playhead::new(0.0, 1.0, Wrap::Loop, 0.0, 0),
            cursors: vec![0; clip.0.cursors].into(),
            cold: Box::new(Cold { speed: 1.0, tag: 0, marks, rejections: Rejections::default() }),
        }
        .with_easing(Easing::Linear)
    }

    /// Sets what happens at the end of the clip.
    #[must_use]
    pub fn with_wrap(mut self, wrap: Wrap) -> Self {
        (self.playhead.wrap, self.due) = (wrap, self.clock);
        self
    }

    /// Eases each pass through the clip. Markers fire when the eased time reaches them.
    #[must_use]
    pub fn with_easing(mut self, easing: Easing) -> Self {
        (self.easing, self.due) = (easing, self.clock);
        let positions = self.clip.markers().iter().map(|marker| self.position_of(marker.time));
        self.cold.marks.positions = positions.collect();
        self
    }

    /// Starts at the end and plays backwards.
    #[must_use]
    pub fn reversed(mut self) -> Self {
        self.playhead = Playhead::new(0.0, 1.0, self.playhead.wrap, 1.0, self.clock);
        (self.cold.speed, self.lap, self.due) = (-self.cold.speed.abs(), 0.0, self.clock);
        self
    }

    /// Sets the game's own number, which events carry.
    #[must_use]
    pub fn with_tag(mut self, tag: u64) -> Self {
        self.cold.tag = tag;
        self
    }

    /// The [rate](Self::set_speed) that it plays at.
    pub fn speed(&self) -> f32 {
        self.cold.speed
    }

    /// Sets the rate: 1 is normal, 0 pauses, and below 0 plays backwards.
    pub fn set_speed(&mut self, speed: f32) {
        if self.cold.rejections.valid("set_speed", speed.is_finite()) {
            (self.cold.speed, self.due) = (speed, self.clock);
        }
    }

    /// Goes to a time of the clip, clamped to its length. No marker fires for a seek.
    pub fn seek(&mut self, time: impl Into<Seconds>) {
        let time = time.into();
        if self.cold.rejections.valid("seek", time.is_finite()) {
            self.playhead.jump(self.position_of(time), self.clock);
            (self.lap, self.due) = (0.0, self.clock);
        }
    }

    /// The playhead's position when the eased time is `time`.
    fn position_of(&self, time: Seconds) -> f64 {
        let share = time.as_f64() / self.clip.duration().as_f64().max(f64::MIN_POSITIVE);
        let share = share.clamp(0.0, 1.0);
        snap(match self.easing {
            Easing::Linear => share,
            Easing::In => share.sqrt(),
            Easing::Out => 1.0 - (1.0 - share).sqrt(),
            Easing::InOut => 0.5 - ((1.0 - 2.0 * share).asin() / 3.0).sin(),
        })
    }

    /// Moves on by `dt`, which is not negative, and appends what was crossed, in order. Of a step
    /// of over five minutes, only the first few events are.
    #[inline]
    pub fn advance(&mut self, dt: impl Into<Seconds>, events: &mut Vec<CurveEvent>) {
        self.run(dt.into().ticks(), &mut |event| events.push(event));
    }

    #[inline(always)]
    fn run(&mut self, dt: i64, sink: &mut dyn FnMut(CurveEvent)) {
        let end = self.clock.saturating_add(dt);
        match is_ordinary(dt) && end < self.due {
            true => self.clock = end,
            false => self.advance_through_stops(dt, sink),
        }
    }

    #[inline(never)]
    fn advance_through_stops(&mut self, dt: i64, sink: &mut dyn FnMut(CurveEvent)) {
        if !self.cold.rejections.valid("advance", dt >= 0) {
            return;
        }
        let (start, effort) = (self.clock, Effort::for_step(dt));
        let end = start.saturating_add(dt.min(LONGEST_STEP.ticks())).min(i64::MAX - 1);
        let Self { playhead, cold, clip, .. } = self;
        let seconds = clip.duration().as_f64();
        let (mut stops, mut events, mut spent) = (0, 0, false);
        while self.due <= end && !spent {
            (spent, stops) = (effort.is_spent(stops, events), stops + 1);
            if spent {
                playhead.jump(playhead.at(end), end);
                self.due = end;
            }
            let (after, tag) = (Seconds::from_ticks(self.due - start), cold.tag);
            if playhead.catch_up(self.due) || playhead.fresh {
                playhead.crossing(&cold.marks, |_, index| {
                    events += 1;
                    sink(CurveEvent::Marker { marker: clip.markers()[index].id, after, tag });
                });
            }
            let (speed, finished) = playhead.steer(cold.speed.into(), seconds == 0.0);
            if finished {
                sink(CurveEvent::Finished { after, tag });
            }
            let stop = cold.marks.next(playhead.passed, speed > 0.0, playhead.looping());
            playhead.aim(speed / seconds, stop);
            self.due = playhead.due;
            if playhead.looping() && speed != 0.0 {
                let passed = playhead.passed;
                self.lap = if speed > 0.0 { passed.floor() } else { passed.ceil() - 1.0 };
            }
        }
        self.clock = end;
    }

    #[inline(always)]
    fn seconds(&self) -> f32 {
        self.easing.apply((self.playhead.at(self.clock) - self.lap) as f32) * self.clip.0.seconds
    }

    /// The time within the clip, after easing.
    pub fn playhead(&self) -> Seconds {
        self.seconds().into()
    }

    /// Whether a clip that plays once has reached its end.
    pub fn is_finished(&self) -> bool {
        self.playhead.finished
    }

    /// The clip being played.
    pub fn clip(&self) -> &CurveClip {
        &self.clip
    }

    /// The calls that changed nothing.
    pub fn rejections(&self) -> &Rejections {
        &self.cold.rejections
    }

    #[inline(always)]
    fn each_curve(&mut self, time: f32, mut visit: impl FnMut(&Curve, Span)) {
        let clip = &*self.clip.0;
        for run in &clip.runs {
            let span = run.span(time, &mut self.cursors);
            for curve in &clip.curves[run.curves.clone()] {
                visit(curve, span);
            }
        }
    }

    /// Writes every curve's value, end to end in the clip's order, as far as `out` has room.
    ///
    /// [`CurveClip::width`] and [`CurveClip::offset_of`] give the layout.
    pub fn write_values(&mut self, out: &mut [f32]) {
        let mut offset = 0;
        self.each_curve(self.seconds(), |curve, span| {
            curve.write(span, out.get_mut(offset..).unwrap_or_default());
            offset += curve.width();
        });
    }

    /// Writes the animated parts of local transforms, by joint index, and leaves the rest alone.
    pub fn write_locals(&mut self, locals: &mut [Transform]) {
        self.write_locals_at(self.seconds(), locals);
    }

    pub(crate) fn write_locals_at(&mut self, seconds: f32, locals: &mut [Transform]) {
        self.each_curve(seconds, |curve, span| {
            if let Some(local) = curve.target.joint().and_then(|at| locals.get_mut(at.index())) {
                apply(curve, span, local);
            }
        });
    }

    /// Writes the animated parts of one object's transform, whichever joint the curves name.
    #[inline]
    pub fn write_transform(&mut self, transform: &mut Transform) {
        self.write_transform_from(self.clip.0.rigid.locate(self.seconds()), transform);
    }

    #[inline(always)]
    fn write_transform_from(&mut self, place: Option<Between>, transform: &mut Transform) {
        match place {
            Some(place) => self.clip.0.rigid.write(place, transform),
            None => self.write_curve_by_curve(transform),
        }
    }

    #[inline(never)]
    fn write_curve_by_curve(&mut self, transform: &mut Transform) {
        self.each_curve(
            self.seconds(),
            #[inline(always)]
            |curve, span| apply(curve, span, transform),
        );
    }

    /// Like [`Self::write_transform`], as it will be `ahead` of the last advance if the game changes
    /// nothing. It moves nothing and raises no event. A fixed-step game passes the part of a step
    /// that is left over, which is not negative.
    pub fn write_transform_ahead(&mut self, ahead: impl Into<Seconds>, transform: &mut Transform) {
        let ahead = ahead.into().ticks();
        if self.cold.rejections.valid("write_transform_ahead", ahead >= 0) {
            let kept = (self.clock, self.due, self.lap, self.playhead);
            self.run(ahead, &mut |_| {});
            self.write_transform(transform);
            (self.clock, self.due, self.lap, self.playhead) = kept;
        }
    }

    /// Advances each animator and writes the transform at the same index.
    pub fn update_all(
        animators: &mut [Self],
        dt: impl Into<Seconds>,
        transforms: &mut [Transform],
        events: &mut Vec<CurveEvent>,
    ) {
        Self::update_each(animators, dt.into(), transforms, events);
    }

    fn update_each(
        animators: &mut [Self],
        dt: Seconds,
        transforms: &mut [Transform],
        events: &mut Vec<CurveEvent>,
    ) {
        // Times, then keys, then values, a batch at a time: short loops let the CPU overlap more.
        let (mut times, mut places) = ([0.0; BATCH], [None; BATCH]);
        let mut transforms = transforms.chunks_mut(BATCH);
        for batch in animators.chunks_mut(BATCH) {
            for (animator, time) in batch.iter_mut().zip(&mut times) {
                animator.advance(dt, events);
                *time = animator.seconds();
            }
            for ((animator, &time), place) in batch.iter().zip(&times).zip(&mut places) {
                *place = animator.clip.0.rigid.locate(time);
            }
            let each = batch.iter_mut().zip(&places).zip(transforms.next().unwrap_or_default());
            for ((animator, &place), transform) in each {
                warm(std::ptr::from_ref(animator).wrapping_add(BATCH), 2);
                animator.write_transform_from(place, transform);
            }
        }
    }
}

#[inline(always)]
fn apply(curve: &Curve, span: Span, transform: &mut Transform) {
    let xyz = |value: Vec4| value.truncate().to_array();
    match curve.target {
        Target::Translation(_) => transform.translation = xyz(curve.part(span, 0)),
        Target::Rotation(_) => transform.rotation = curve.part(span, 0).to_array(),
        Target::Scale(_) => transform.scale = xyz(curve.part(span, 0)),
        _ => {}
    }
}
