//! One character: its state, how time moves it, and how it becomes a pose.

mod acts;
mod body;
mod conform;
mod detail;
mod evaluate;
mod event;
mod foresee;
mod gait;
mod goals;
mod layers;
mod markers;
mod memory;
mod montage;
mod params;
mod play;
mod playing;
mod program;
mod quiet;
mod ragdoll;
mod ranges;
mod saved;
mod sets;
mod state;
mod step;
mod switch;
mod transition;
mod travel;
mod warp;

use std::sync::LazyLock;

pub use detail::Detail;
pub(crate) use detail::Reach;
pub use evaluate::Scratch;
pub use event::{
    AnimationEvent, Cause, CharacterId, MarkerEvent, MontageEvent, Occurrence, Playing, StateEvent,
};
pub use montage::Montage;
pub use play::Play;
pub use saved::CharacterSnapshot;
use state::{MAX_SPEED, State};
use step::Stepper;

use super::controller::Controller;
use super::model::Model;
use super::names::JointId;
use super::pose::{Joint, Pose, Skeleton};
use super::steps::is_ordinary;
use crate::{GameTime, RejectReason, Rejections, Seconds, Transform};

/// The most events that wait for one character. Later ones are dropped until they are drained.
const MAX_EVENTS: usize = 1 << 16;

/// The stills that a character has room for from the start, if its controller is inertial. A switch
/// takes two for each clip that it leaves or enters.
const ROOM_FOR_STILLS: usize = 32;

/// What pooled memory follows, so that it keeps no model of the game's alive.
static NOBODY: LazyLock<Controller> = LazyLock::new(|| {
    let skeleton = Skeleton::new([Joint::new("", Transform::IDENTITY)], []);
    (&Model::new(&skeleton.expect("one node at rest is a skeleton"))).into()
});

/// One character, owned by the game. It knows nothing of threads, so any job system can drive it.
///
/// [`Self::advance`] moves time and raises events, and costs a few nanoseconds on a frame in which
/// nothing happens. [`Self::evaluate`] makes the pose. Neither allocates once warm.
///
/// ```
/// use foley::animation::{Animator, Model, Scratch};
///
/// let model = Model::load("assets/humanoid.glb")?;
/// let (mut hero, mut scratch) = (Animator::new(&model), Scratch::new());
/// hero.play(model.clip("walk")?);
/// hero.advance(0.25);
/// hero.evaluate(&mut scratch);
/// let foot = hero.pose().position(model.joint("foot.L")?);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Animator {
    events: Vec<AnimationEvent>,
    /// Whether a hitch may have left `events` with more room than frames need.
    swollen: bool,
    pub(crate) detail: Detail,
    state: State,
    controller: Controller,
    pose: Pose,
    emitter_groups: u32,
    group_scale: f32,
    pub(crate) character: CharacterId,
    tag: u64,
    /// Boxed, so that a crowd can lend its own without touching either.
    pub(crate) rejections: Box<Rejections>,
    /// Made when it first follows a controller that needs one, and then kept.
    body: Option<Box<body::Body>>,
    /// The controller that the game gave it, while it follows one of that one's sets.
    home: Option<Controller>,
    misses: u64,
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
        // Made now, so that no despawn allocates it.
        LazyLock::force(&NOBODY);
        Self {
            events: Vec::with_capacity(room_for_events(controller)),
            swollen: false,
            detail: Detail::FULL,
            state: State::default(),
            controller: controller.clone(),
            pose: Pose::new(controller.model.skeleton()),
            emitter_groups: 0,
            group_scale: 1.0,
            character: CharacterId::default(),
            tag: 0,
            rejections: Box::default(),
            body: None,
            home: None,
            misses: 0,
        }
    }

    /// Becomes a new character, in the same memory.
    pub(crate) fn reset(&mut self, controller: Controller, character: CharacterId, now: GameTime) {
        self.events.clear();
        self.state.clone_from(&CharacterSnapshot::default().0);
        self.state.rebase(now.elapsed().ticks());
        self.pose.reset(controller.model.skeleton());
        (self.character, self.tag, self.detail) = (character, 0, Detail::FULL);
        *self.rejections = Rejections::default();
        (self.emitter_groups, self.group_scale, self.misses) = (0, 1.0, 0);
        if let Some(body) = &mut self.body {
            body.reset(character.to_bits());
        }
        self.adopt(controller, true);
    }

    /// Lets go of the controller and the model, and keeps the memory for a [`Self::reset`].
    /// The ranges and montages that this cuts short are told to `events`.
    pub(crate) fn retire(&mut self, events: &mut Vec<AnimationEvent>) {
        if self.state.acts.is_some() {
            self.with_stepper(|stepper| {
                stepper.end_ranges(|_| true);
                stepper.end_montages(|_, _| true);
            });
            events.append(&mut self.events);
        }
        (self.controller, self.home) = (NOBODY.clone(), None);
        self.pose.rebind(NOBODY.model.skeleton());
        if let Some(body) = &mut self.body {
            body.pose.rebind(NOBODY.model.skeleton());
        }
    }

    /// `retime` says that stops may fall elsewhere under the new controller.
    fn adopt(&mut self, controller: Controller, retime: bool) {
        let room = if controller.graph.inertial { ROOM_FOR_STILLS } else { 0 };
        self.state.stills.reserve_exact(room.saturating_sub(self.state.stills.len()));
        (self.controller, self.home) = match controller.in_set(self.state.acts().set) {
            Some(in_set) => (in_set, Some(controller)),
            None => (controller, None),
        };
        self.conform(retime);
    }

    fn conform(&mut self, retime: bool) {
        self.with_stepper(|stepper| stepper.conform(retime));
        self.conform_body();
    }

    fn with_stepper<T>(&mut self, work: impl FnOnce(&mut Stepper<'_>) -> T) -> T {
        let Self { events, state, controller, character, tag, misses, .. } = self;
        let sink = &mut |event| events.extend((events.len() < MAX_EVENTS).then_some(event));
        let mut stepper = Stepper::new(state, controller, (*character, *tag), sink);
        let result = work(&mut stepper);
        *misses += stepper.missed;
        result
    }

    /// Moves time on by `dt`, which is not negative: playheads, fades, transitions, events and root
    /// motion. The result is the same however a stretch of time is cut.
    ///
    /// A step of over five minutes is taken for a sleep: it raises its first 32 events or so, and
    /// passes the rest of its time silently. No step counts as more than a year.
    #[inline]
    pub fn advance(&mut self, dt: impl Into<Seconds>) {
        let dt = dt.into();
        if !self.advance_freely(dt) {
            self.advance_through_stops(dt.ticks());
        }
    }

    /// Advances if there is nothing on the way, and gives whether it did.
    #[inline(always)]
    pub(crate) fn advance_freely(&mut self, dt: Seconds) -> bool {
        let Some(now) = self.state.now.checked_add(dt.ticks()).filter(|_| is_ordinary(dt.ticks()))
        else {
            return false;
        };
        let clock = self.state.clock_at(now);
        let is_free = clock < self.state.due && !(self.state.travels | self.state.stirred);
        if is_free {
            (self.state.now, self.state.clock) = (now, clock);
        }
        is_free
    }

    #[inline(never)]
    fn advance_through_stops(&mut self, dt: i64) {
        if dt < 0 {
            return self.rejections.record("advance", RejectReason::BadValue);
        }
        if self.state.stirred {
            self.remember();
        }
        if self.state.acts.is_some() {
            self.state.place_goals(&self.controller, &self.pose);
        }
        self.with_stepper(|stepper| stepper.run_for(dt, true));
        self.swollen |= !is_ordinary(dt);
    }

    /// Moves the waiting events to the end of `out`, in order of time. At most 65,536 wait.
    #[inline]
    pub fn drain_events(&mut self, out: &mut Vec<AnimationEvent>) {
        if !self.events.is_empty() {
            out.append(&mut self.events);
            if std::mem::take(&mut self.swollen) {
                self.events.shrink_to(room_for_events(&self.controller));
            }
        }
    }

    /// The pose, as last evaluated.
    #[inline]
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// The pose, for IK and overrides.
    #[inline]
    pub fn pose_mut(&mut self) -> &mut Pose {
        &mut self.pose
    }

    /// The controller that it follows.
    pub fn controller(&self) -> &Controller {
        self.home.as_ref().unwrap_or(&self.controller)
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

    /// How often a goal was missed: once for each look or reach of a pose that fell short at full
    /// weight, and once for each warp that began with no goal.
    pub fn misses(&self) -> u64 {
        self.misses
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
                AnimationEvent::Marker(event)
                | AnimationEvent::RangeBegan(event)
                | AnimationEvent::RangeEnded(event) => event.tag = tag,
                AnimationEvent::MontageEnded(event) => event.tag = tag,
                AnimationEvent::Entered(event)
                | AnimationEvent::Exited(event)
                | AnimationEvent::Finished(event) => event.tag = tag,
            }
        }
    }

    /// How much of the pose is worked out.
    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// Sets how much of the pose is worked out.
    pub fn set_detail(&mut self, detail: Detail) {
        let old = std::mem::replace(&mut self.detail, detail);
        if let Some(body) = self.body.as_mut().filter(|_| old != detail) {
            body.fade_levels(detail, (old.reach == Reach::Seen).then_some(self.state.clock));
            self.state.stirred = self.controller.graph.body.is_some();
        }
    }

    /// Chooses the joints that stay true at [`Detail::HEARD`]. At first there are none.
    pub fn set_emitters(&mut self, joints: &[JointId]) {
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
        if self.rejections.valid("set_time_scale", (0.0..=MAX_SPEED).contains(&scale.into())) {
            self.state.scale = scale.into();
            self.state.run_at(self.group_scale);
        }
    }

    /// Multiplies the time scale by that of the part of the world that the character is in, from 0
    /// to 1,024. It is not saved, so a game that is saved from a pause menu is not loaded paused.
    pub fn set_group_scale(&mut self, scale: f32) {
        if self.rejections.valid("set_group_scale", (0.0..=MAX_SPEED).contains(&scale.into())) {
            self.group_scale = scale;
            self.state.run_at(scale);
        }
    }

    /// The [group's scale](Self::set_group_scale).
    pub fn group_scale(&self) -> f32 {
        self.group_scale
    }

    /// The travel of the root since this was last called, in model space as it was then.
    ///
    /// To apply it, make the character's transform `transform * travel`. Only
    /// [extracted](Model::extract_root_motion) travel is counted.
    pub fn take_root_motion(&mut self) -> Transform {
        self.state.driven = true;
        std::mem::take(&mut self.state.travel).to_transform()
    }

    /// Copies the state into a snapshot.
    pub fn save(&self, snapshot: &mut CharacterSnapshot) {
        snapshot.0.clone_from(&self.state);
        match &self.body {
            Some(body) => snapshot.1.get_or_insert_default().copy_from(&body.memory),
            None => snapshot.1.iter_mut().for_each(|memory| memory.clear()),
        }
    }

    /// Goes back to a snapshot, time included. The same calls then give the same events and poses.
    ///
    /// What the controller no longer has a name for is dropped, and what is new starts afresh.
    pub fn restore(&mut self, snapshot: &CharacterSnapshot) {
        let same_set = self.state.acts().set == snapshot.0.acts().set;
        self.state.clone_from(&snapshot.0);
        self.state.run_at(self.group_scale);
        if let Some(body) = &mut self.body {
            body.restore(snapshot.1.as_deref(), self.detail);
        }
        if same_set { self.conform(false) } else { self.adopt(self.controller().clone(), false) }
    }

    /// Changes to another controller or model, keeping every parameter, state and playhead that it
    /// has a name for. This is how an edited file is reloaded while the game runs.
    ///
    /// A parameter or a layer's weight that the game has never set takes the new controller's value.
    pub fn set_controller(&mut self, controller: impl Into<Controller>) {
        let controller = controller.into();
        if !controller.model.skeleton().is(self.pose.skeleton()) {
            self.pose.rebind(controller.model.skeleton());
        }
        let retime = !controller.keeps_time_like(self.controller());
        self.adopt(controller, retime);
    }
}

fn room_for_events(controller: &Controller) -> usize {
    2 * controller.graph.layers.len() + 2
}
