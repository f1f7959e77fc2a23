//! One character: its state, how time moves it, and how it becomes a pose.

mod evaluate;
mod event;
mod markers;
mod play;
mod snapshot;
mod state;
mod step;
mod transition;

pub(crate) use evaluate::Reach;
use evaluate::Smoothing;
pub use evaluate::{Detail, Scratch};
pub use event::{Cause, CharacterId, Event, MarkerEvent, Occurrence, Playing, StateEvent};
pub use play::Play;
pub use snapshot::Snapshot;
use state::{MAX_ENTRIES, State};
use step::Stepper;

use super::controller::{
    Controller, Layer, LayerId, Param, ParamKind, ParamValue, StateId, Trigger,
};
use super::model::Model;
use super::names::{Joint, MarkerId};
use super::pose::Pose;
use crate::{GameTime, Reason, Rejections, Result, Seconds, Transform};

/// The most events that wait for one character. Later ones are dropped until they are drained.
const MAX_EVENTS: usize = 1 << 16;

/// The highest rate of a clip or of a character's time. Far past it, every step would cross as many
/// markers as it is allowed to.
const MAX_SPEED: f64 = 1_024.0;

/// One character, owned by the game. It knows nothing of threads, so any job system can drive it.
///
/// [`Self::advance`] moves time and raises events, and costs a few nanoseconds on a frame in which
/// nothing happens. [`Self::evaluate`] makes the pose. Neither allocates once warm.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Animator {
    events: Vec<Event>,
    /// Whether any of the model's clips has root motion.
    travels: bool,
    pub(crate) detail: Detail,
    state: State,
    controller: Controller,
    pose: Pose,
    emitter_groups: u32,
    smoothing: Option<Box<Smoothing>>,
    character: CharacterId,
    tag: u64,
    /// Boxed, so that a crowd can lend its own without touching either.
    pub(crate) rejections: Box<Rejections>,
}

impl Animator {
    /// A character at time zero and in its rest pose, from a `&Model` or a `&Controller`.
    pub fn new(controller: impl Into<Controller>) -> Self {
        let controller = controller.into();
        let mut animator = Self::blank(&controller);
        animator.reset(controller, CharacterId::default(), GameTime::ZERO);
        animator
    }

    /// Memory for a character, to be [`Self::reset`].
    pub(crate) fn blank(controller: &Controller) -> Self {
        Self {
            events: Vec::with_capacity(2 * controller.graph.layers.len() + 2),
            travels: false,
            detail: Detail::FULL,
            state: State::default(),
            controller: controller.clone(),
            pose: Pose::new(controller.model.skeleton()),
            emitter_groups: 0,
            smoothing: None,
            character: CharacterId::default(),
            tag: 0,
            rejections: Box::default(),
        }
    }

    /// Becomes a new character, in the same memory.
    pub(crate) fn reset(&mut self, controller: Controller, character: CharacterId, now: GameTime) {
        self.events.clear();
        self.state.clone_from(&Snapshot::default().0);
        self.state.rebase(now.elapsed().ticks());
        self.pose.reset(controller.model.skeleton());
        (self.character, self.tag, self.detail) = (character, 0, Detail::FULL);
        *self.rejections = Rejections::default();
        self.smoothing.take_if(|_| !controller.graph.inertial);
        self.emitter_groups = 0;
        self.adopt(controller);
        self.forget_poses();
    }

    fn adopt(&mut self, controller: Controller) {
        self.travels = controller.model.clips().iter().any(|clip| clip.root.is_some());
        if controller.graph.inertial {
            self.smoothing.get_or_insert_default();
        }
        self.controller = controller;
        self.with_stepper(|stepper| stepper.conform(true));
    }

    fn forget_poses(&mut self) {
        if let Some(smoothing) = &mut self.smoothing {
            smoothing.inertia.forget();
            smoothing.handled = self.state.inertia.0;
        }
    }

    /// Starts remembering poses, if an inertial transition is coming or the fade list is filling.
    fn prepare_to_smooth(&mut self, anyway: bool) {
        let crowded = |layer: usize| self.state.layers[layer].entries().len() + 1 >= MAX_ENTRIES;
        if self.smoothing.is_none() && (anyway || self.state.awake_layers().any(crowded)) {
            let mut smoothing = Box::<Smoothing>::default();
            smoothing.handled = self.state.inertia.0;
            let now = Seconds::from_ticks(self.state.clock).as_f64();
            smoothing.inertia.apply(now, &mut self.pose.to_local_pose());
            self.smoothing = Some(smoothing);
        }
    }

    fn with_stepper<T>(&mut self, work: impl FnOnce(&mut Stepper<'_>) -> T) -> T {
        let Self { events, state, controller, character, tag, .. } = self;
        let sink = &mut |event| events.extend((events.len() < MAX_EVENTS).then_some(event));
        work(&mut Stepper { state, controller, character: *character, tag: *tag, sink })
    }

    /// Moves time on by `dt`, which is not negative: playheads, fades, transitions, events and root
    /// motion. The result is the same however a stretch of time is cut.
    #[inline]
    pub fn advance(&mut self, dt: impl Into<Seconds>) {
        let dt = dt.into().ticks();
        if dt < 0 {
            return self.rejections.record("advance", Reason::BadValue);
        }
        let now = self.state.now.saturating_add(dt);
        let clock = self.state.clock_at(now);
        if clock < self.state.due && !self.travels {
            (self.state.now, self.state.clock) = (now, clock);
        } else {
            self.advance_through_stops(now);
        }
    }

    #[inline(never)]
    fn advance_through_stops(&mut self, now: i64) {
        let travels = self.travels;
        self.with_stepper(|stepper| stepper.run_to(now, travels));
        self.prepare_to_smooth(false);
    }

    /// Moves the waiting events to the end of `out`, in order of time. At most 65,536 wait.
    #[inline]
    pub fn drain_events(&mut self, out: &mut Vec<Event>) {
        if !self.events.is_empty() {
            out.append(&mut self.events);
        }
    }

    /// The pose, as last evaluated.
    #[inline]
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// The pose, for IK and overrides.
    pub fn pose_mut(&mut self) -> &mut Pose {
        &mut self.pose
    }

    /// The controller that it follows.
    pub fn controller(&self) -> &Controller {
        &self.controller
    }

    /// The model that it plays.
    pub fn model(&self) -> &Model {
        &self.controller.model
    }

    /// The sum of every `dt` so far.
    pub fn time(&self) -> GameTime {
        GameTime::at(Seconds::from_ticks(self.state.now))
    }

    pub(crate) fn set_time(&mut self, now: GameTime) {
        self.state.rebase(now.elapsed().ticks());
    }

    /// The calls that changed nothing.
    pub fn rejections(&self) -> &Rejections {
        &self.rejections
    }

    /// The game's own number, which events carry.
    pub fn tag(&self) -> u64 {
        self.tag
    }

    /// Sets the game's own number, also on the events that are waiting.
    pub fn set_tag(&mut self, tag: u64) {
        self.tag = tag;
        for event in &mut self.events {
            match event {
                Event::Marker(event) => event.tag = tag,
                Event::Entered(event) | Event::Exited(event) | Event::Finished(event) => {
                    event.tag = tag
                }
            }
        }
    }

    /// How much of the pose is worked out.
    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// Sets how much of the pose is worked out.
    pub fn set_detail(&mut self, detail: Detail) {
        if (detail.reach, self.detail.reach) == (Reach::Seen, Reach::Heard) {
            self.forget_poses();
        }
        self.detail = detail;
    }

    /// Chooses the joints that stay true at [`Detail::HEARD`]. At first there are none.
    pub fn set_emitters(&mut self, joints: &[Joint]) {
        let skeleton = self.controller.model.skeleton();
        let groups =
            joints.iter().try_fold(0, |most, at| Some((skeleton.slot(*at)? / 8 + 1).max(most)));
        if let Some(groups) = self.rejections.found("set_emitters", groups) {
            self.emitter_groups = groups as u32;
        }
    }

    /// How fast the character's time runs.
    pub fn time_scale(&self) -> f32 {
        self.state.scale as f32
    }

    /// Sets how fast all of the character's time runs, fades and damping too: from 0, which pauses
    /// it, to 1,024.
    pub fn set_time_scale(&mut self, scale: f32) {
        let valid =
            self.rejections.valid("set_time_scale", (0.0..=MAX_SPEED).contains(&scale.into()));
        if valid && f64::from(scale) != self.state.scale {
            (self.state.scale, self.state.anchor) =
                (scale.into(), (self.state.now, self.state.clock));
        }
    }

    /// Plays a clip or a state in place of what its layer is playing.
    pub fn play(&mut self, play: impl Into<Play>) {
        let play = play.into();
        self.prepare_to_smooth(play.is_inertial());
        if let Err(reason) = self.with_stepper(|stepper| stepper.play(play)) {
            self.rejections.record("play", reason);
        }
    }

    /// Fades to a clip or a state. Fades may interrupt each other freely.
    pub fn cross_fade(&mut self, play: impl Into<Play>, duration: impl Into<Seconds>) {
        self.play(play.into().fade(duration));
    }

    /// Adds a layer above this character's others. It compiles a controller of its own, so a crowd
    /// is better served by one shared [`Controller`].
    ///
    /// # Errors
    /// As [`ControllerBuilder::build`](super::ControllerBuilder::build).
    pub fn add_layer(&mut self, layer: Layer) -> Result<LayerId> {
        let controller = self.controller.with_layer(layer)?;
        let id = LayerId(controller.graph.layers[controller.graph.layers.len() - 1].key);
        self.adopt(controller);
        Ok(id)
    }

    /// The lowest layer, which clips play on unless told otherwise.
    pub fn base_layer(&self) -> LayerId {
        LayerId(self.controller.graph.layers[0].key)
    }

    fn layer_to_set(&mut self, call: &'static str, layer: LayerId, valid: bool) -> Option<usize> {
        let index = self.controller.graph.layer(layer.0);
        if let (Some(index), true) = (index, valid) {
            return Some(index);
        }
        self.rejections.record(call, index.map_or(Reason::StaleId, |_| Reason::BadValue));
        None
    }

    /// A layer's weight.
    pub fn layer_weight(&self, layer: LayerId) -> Option<f32> {
        Some(self.state.layers[self.controller.graph.layer(layer.0)?].weight)
    }

    /// Sets a layer's weight, from 0 to 1. At 0 it costs nothing, and its time stands still.
    pub fn set_layer_weight(&mut self, layer: LayerId, weight: f32) {
        if let Some(layer) =
            self.layer_to_set("set_layer_weight", layer, (0.0..=1.0).contains(&weight))
        {
            self.state.set_layer_weight(layer, weight);
        }
    }

    /// Sets the rate of what a layer is playing, until it plays something else.
    pub fn set_speed(&mut self, layer: LayerId, speed: f32) {
        if let Some(layer) =
            self.layer_to_set("set_speed", layer, f64::from(speed.abs()) <= MAX_SPEED)
        {
            (self.state.layers[layer].slots[0].speed, self.state.due) =
                (speed.into(), self.state.clock);
        }
    }

    /// Moves what a layer is playing to a time of its clip, or of the clip that leads its blend. A
    /// seek raises no marker and moves no root.
    pub fn seek(&mut self, layer: LayerId, time: impl Into<Seconds>) {
        let time = time.into();
        if let Some(layer) = self.layer_to_set("seek", layer, time.is_finite()) {
            self.state.seek(&self.controller, layer, time);
        }
    }

    fn find_param<T: ParamValue>(&self, param: Param<T>) -> Option<usize> {
        let graph = &self.controller.graph;
        graph.param(param.key).filter(|index| graph.params[*index].kind == T::KIND.0)
    }

    /// A parameter's value now, which for a damped float may not yet be the one last set.
    pub fn get<T: ParamValue>(&self, param: Param<T>) -> Option<T> {
        Some(T::from_number(self.state.params(&self.controller.graph).get(self.find_param(param)?)))
    }

    /// Sets a parameter. Transitions see it at the next advance. Setting the same value is free.
    pub fn set<T: ParamValue>(&mut self, param: Param<T>, value: T) {
        self.set_param("set", param, value, true);
    }

    /// Sets a float with no damping, as when spawning or teleporting.
    pub fn snap(&mut self, param: Param<f32>, value: f32) {
        self.set_param("snap", param, value, false);
    }

    /// Sets a trigger.
    pub fn trigger(&mut self, trigger: Param<Trigger>) {
        self.set_param("trigger", trigger, Trigger(true), true);
    }

    fn set_param<T: ParamValue>(
        &mut self,
        call: &'static str,
        param: Param<T>,
        value: T,
        damped: bool,
    ) {
        let (index, target) = (self.find_param(param), value.to_number());
        let Some(index) = index.filter(|_| target.is_finite()) else {
            return self
                .rejections
                .record(call, index.map_or(Reason::StaleId, |_| Reason::BadValue));
        };
        let (graph, clock) = (&self.controller.graph, self.state.clock);
        let plan = &graph.params[index];
        if damped && self.state.params[index].target == target && plan.kind != ParamKind::Trigger {
            return;
        }
        let from = self.state.params(graph).get(index);
        // After ten time constants a glide is within 0.005% of its target, and ends there.
        let lasts = match plan.kind {
            ParamKind::Trigger if plan.ticks == 0 => i64::MAX,
            ParamKind::Trigger => plan.ticks,
            _ => plan.ticks.saturating_mul(10 * i64::from(damped)),
        };
        let state = &mut self.state.params[index];
        (state.from, state.target, state.since, state.until) =
            (from, target, clock, clock.saturating_add(lasts));
        self.state.due = clock;
    }

    /// The state that a layer is in or fading to. `None` if it plays a clip directly.
    pub fn state(&self, layer: LayerId) -> Option<StateId> {
        let entry = self.state.layers[self.controller.graph.layer(layer.0)?].entries().first()?;
        entry.state().map(|_| StateId(entry.key))
    }

    /// Whether a layer is in, or fading to, a state or any state of a group.
    pub fn is_in(&self, state: StateId) -> bool {
        let graph = &self.controller.graph;
        graph.state(state.0).is_some_and(|state| {
            let now = self.state.layers[graph.states[state].layer].entries().first();
            graph.ancestry(now.and_then(|entry| entry.state())).any(|each| each == state)
        })
    }

    /// Appends every clip that has weight in the pose, lowest layer first and newest state first.
    pub fn playing(&self, out: &mut Vec<Playing>) {
        let (state, params) = (&self.state, self.state.params(&self.controller.graph).reader());
        for layer in state.awake_layers().map(|layer| &state.layers[layer]) {
            for (entry, share) in layer.shares(state.clock).filter(|(_, share)| *share > 0.0) {
                let playhead = &entry.playhead;
                entry.source(&self.controller).each(&params, |part, weight| {
                    out.push(Playing {
                        layer: LayerId(layer.key),
                        state: entry.state().map(|_| StateId(entry.key)),
                        clip: part.clip.id,
                        time: part
                            .timing
                            .time_at(playhead.at(state.clock), playhead.looping())
                            .1
                            .into(),
                        weight: weight * share * layer.weight,
                        cause: entry.cause,
                    });
                });
            }
        }
    }

    /// The travel of the root since this was last called, in model space as it was then.
    ///
    /// To apply it, move by its translation turned by the character's rotation, and then turn by
    /// its rotation. Only [extracted](Model::extract_root_motion) travel is counted.
    pub fn take_root_motion(&mut self) -> Transform {
        std::mem::take(&mut self.state.travel).to_transform()
    }

    /// Runs a copy of the state through `horizon`, and passes on its markers.
    fn foresee(&self, horizon: Seconds, scratch: &mut Scratch, mut found: impl FnMut(MarkerEvent)) {
        let end = self.state.now.saturating_add(horizon.ticks());
        if horizon >= Seconds::ZERO && self.state.clock_at(end) >= self.state.due {
            scratch.future.clone_from(&self.state);
            let sink = &mut |event| {
                if let Event::Marker(event) = event {
                    found(event);
                }
            };
            let (state, controller) = (&mut scratch.future, &self.controller);
            Stepper { state, controller, character: self.character, tag: self.tag, sink }
                .run_to(end, self.travels);
        }
    }

    /// Appends the markers that will be crossed within `horizon` if the game changes nothing.
    ///
    /// They are exactly the events that advancing would raise, through blends, fades, transitions
    /// and damping. It evaluates no pose, and is nearly free when nothing is due.
    pub fn predict(
        &self,
        horizon: impl Into<Seconds>,
        scratch: &mut Scratch,
        out: &mut Vec<MarkerEvent>,
    ) {
        self.foresee(horizon.into(), scratch, |event| out.push(event));
    }

    fn next_marker(
        &self,
        marker: MarkerId,
        horizon: Seconds,
        scratch: &mut Scratch,
    ) -> Option<MarkerEvent> {
        let mut first = None;
        self.foresee(horizon, scratch, |event| {
            first = first.or((event.marker == marker).then_some(event))
        });
        first
    }

    /// How long until a marker is next crossed, if that is within `horizon`.
    pub fn time_until(
        &self,
        marker: MarkerId,
        horizon: impl Into<Seconds>,
        scratch: &mut Scratch,
    ) -> Option<Seconds> {
        Some(self.next_marker(marker, horizon.into(), scratch)?.time - self.time())
    }

    /// Changes the rate of what is playing so that a marker is next crossed `after` from now.
    ///
    /// It is exact if the marker is in the state that is playing and its blend holds still. It is
    /// rejected if no such marker is coming in the next minute.
    pub fn land(&mut self, marker: MarkerId, after: impl Into<Seconds>, scratch: &mut Scratch) {
        let after = after.into();
        let next = [2.0, 60.0]
            .into_iter()
            .find_map(|horizon| self.next_marker(marker, horizon.into(), scratch));
        let change =
            next.map(|next| (next.layer, (next.time - self.time()).as_f64() / after.as_f64()));
        let (layer, ratio) = change.unwrap_or((self.base_layer(), 0.0));
        if let Some(layer) = self.layer_to_set("land", layer, ratio > 0.0 && ratio.is_finite()) {
            let entries = self.state.layers[layer].entries_mut().iter_mut().enumerate();
            for (_, entry) in entries.filter(|(index, entry)| *index == 0 || entry.locked) {
                entry.speed = (entry.speed * ratio).clamp(-MAX_SPEED, MAX_SPEED);
            }
            self.state.due = self.state.clock;
        }
    }

    /// Copies the state into a snapshot.
    pub fn save(&self, snapshot: &mut Snapshot) {
        snapshot.0.clone_from(&self.state);
    }

    /// Goes back to a snapshot, time included. The same calls then give the same events and poses.
    ///
    /// What the controller no longer has a name for is dropped, and what is new starts afresh.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.state.clone_from(&snapshot.0);
        self.with_stepper(|stepper| stepper.conform(false));
        self.forget_poses();
    }

    /// Changes to another controller or model, keeping every parameter, state and playhead that it
    /// has a name for. This is how an edited file is reloaded while the game runs.
    pub fn set_controller(&mut self, controller: impl Into<Controller>) {
        let controller = controller.into();
        if !controller.model.skeleton().is(self.pose.skeleton()) {
            self.pose.rebind(controller.model.skeleton());
            self.forget_poses();
        }
        self.adopt(controller);
    }
}
