//! Many characters: ids, pooling, level of detail, a time budget and threads.

mod control;
mod edit;
mod frame;
mod ground;
mod skins;
mod snapshot;

use std::collections::hash_map::{Entry, HashMap};
use std::convert::Infallible;

pub use frame::AnimationStats;
pub use snapshot::AnimationSnapshot;

use super::animator::{AnimationEvent, Animator, CharacterId, Reach, Scratch};
use super::body::GroundQuery;
use super::controller::Controller;
use super::model::Model;
use super::pose::Pose;
use crate::id::IdTable;
use crate::observer::Observer;
use crate::tasks::Workers;
use crate::{GameTime, Rejections, Result, Seconds};

/// Every character of a game, updated together.
///
/// Each frame, call [`Self::update`]; or in a fixed-step game, [`Self::step`] any number of times
/// and then [`Self::present`]. The results are the same for any number of threads, and on one
/// thread a warm frame allocates nothing.
///
/// ```
/// use foley::animation::{Animation, Model};
///
/// let model = Model::load("assets/humanoid.glb")?;
/// let mut animation = Animation::new();
/// let hero = animation.spawn(&model);
/// animation.play(hero, model.clip("walk")?);
/// animation.update(1.0 / 60.0);
///
/// let mut skin = vec![[0.0; 16]; model.skeleton().skins()[0].joints().len()];
/// animation.try_write_skin(hero, 0, &mut skin)?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Debug)]
pub struct Animation {
    ids: IdTable,
    /// By id index. A despawned character's memory stays for the next.
    slots: Vec<Slot>,
    workers: Workers,
    /// One for each thread.
    lanes: Vec<frame::Lane>,
    events: Vec<AnimationEvent>,
    /// Whether a hitch may have left `events` with more room than frames need.
    swollen: bool,
    now: GameTime,
    frame: u32,
    budget: Option<Seconds>,
    /// The batch that the budget last ran out at.
    resume_at: usize,
    stats: AnimationStats,
    rejections: Box<Rejections>,
    /// A copy of the events, kept only while something reads it.
    journal: Option<Vec<AnimationEvent>>,
    pub(crate) observer: Observer<Self>,
    /// Whether any character has had feet, springs or warps, whose steps read its placement.
    feels_the_world: bool,
    queries: Vec<GroundQuery>,
}

#[derive(Debug)]
#[repr(C, align(64))]
struct Slot {
    /// Live and enabled.
    active: bool,
    /// Whether its pose is too old to show, so that it goes ahead of its turn and of the budget.
    stale: bool,
    /// Whether the budget made it miss its turn.
    overdue: bool,
    animator: Animator,
}

impl Slot {
    #[inline]
    fn is_seen(&self) -> bool {
        self.active && self.animator.detail.reach == Reach::Seen
    }

    #[inline]
    fn warm_pose(&self) {
        self.animator.pose().warm(usize::MAX);
    }
}

impl Default for Animation {
    fn default() -> Self {
        Self::new()
    }
}

impl Animation {
    /// No characters, and all work on the calling thread.
    pub fn new() -> Self {
        Self::with_workers(Workers::default())
    }

    /// No characters, and work shared with `workers` when there is enough of it.
    pub fn with_workers(workers: Workers) -> Self {
        Self {
            ids: IdTable::default(),
            slots: Vec::new(),
            lanes: (0..workers.threads()).map(|_| frame::Lane::default()).collect(),
            workers,
            events: Vec::new(),
            swollen: false,
            now: GameTime::ZERO,
            frame: 0,
            budget: None,
            resume_at: 0,
            journal: None,
            observer: Observer::default(),
            stats: AnimationStats::default(),
            rejections: Box::default(),
            feels_the_world: false,
            queries: Vec::new(),
        }
    }

    /// Adds a character, from a `&Model` or a `&Controller`.
    ///
    /// It takes over the memory of one despawned or [reserved](Self::reserve), so from a pool of
    /// like characters this allocates nothing.
    pub fn spawn(&mut self, controller: impl Into<Controller>) -> CharacterId {
        let (controller, id) = (controller.into(), CharacterId(self.ids.allocate()));
        let index = id.0.index as usize;
        if index == self.slots.len() {
            let animator = Animator::blank(&controller);
            self.slots.push(Slot { active: true, stale: true, overdue: false, animator });
            self.events.reserve((2 * self.slots.len()).saturating_sub(self.events.len()));
        }
        let slot = &mut self.slots[index];
        (slot.active, slot.stale) = (true, true);
        slot.animator.reset(controller, id, self.now);
        self.feels_the_world |= slot.animator.feels_the_world();
        id
    }

    /// Removes a character, and keeps its memory for the next. Events that it has raised stay.
    /// It ends its ranges and montages, and lets go of its controller and its model.
    pub fn despawn(&mut self, character: CharacterId) {
        if let Some(index) = self.rejections.found("despawn", self.ids.index(character.0)) {
            self.slots[index].active = false;
            self.slots[index].animator.retire(&mut self.events);
            self.ids.free(index);
        }
    }

    /// Fills the pool, so that the next `count` such characters spawn without allocating.
    pub fn reserve(&mut self, controller: impl Into<Controller>, count: usize) {
        let controller = controller.into();
        self.ids.reserve(count);
        let spare: Vec<_> = (0..count).map(|_| self.spawn(&controller)).collect();
        spare.into_iter().rev().for_each(|character| self.despawn(character));
    }

    /// Stops or resumes a character. A disabled one keeps its state and pose, and its time stands.
    pub fn set_enabled(&mut self, character: CharacterId, enabled: bool) {
        if let Some(index) = self.rejections.found("set_enabled", self.ids.index(character.0)) {
            self.slots[index].active = enabled;
            self.slots[index].animator.set_time(self.now);
        }
    }

    /// Whether a character exists and is enabled.
    pub fn is_enabled(&self, character: CharacterId) -> bool {
        self.ids.index(character.0).is_some_and(|index| self.slots[index].active)
    }

    /// A character, to ask what it is playing.
    #[inline]
    pub fn animator(&self, character: CharacterId) -> Option<&Animator> {
        Some(&self.slots[self.ids.index(character.0)?].animator)
    }

    /// Every character, enabled or not.
    pub fn characters(&self) -> impl Iterator<Item = CharacterId> {
        (0..self.slots.len()).filter_map(|index| self.ids.id_at(index)).map(CharacterId)
    }

    /// A character's pose, as last presented.
    #[inline]
    pub fn pose(&self, character: CharacterId) -> Option<&Pose> {
        self.animator(character).map(Animator::pose)
    }

    /// A character's pose, for IK and overrides after [`Self::present`].
    ///
    /// A pose that has been edited is evaluated afresh on the next frame, whatever its rate.
    pub fn pose_mut(&mut self, character: CharacterId) -> Option<&mut Pose> {
        Some(self.slots[self.ids.index(character.0)?].animator.pose_mut())
    }

    /// Writes a character's skin matrices, as [`Pose::write_skin`] does.
    pub fn write_skin(&self, character: CharacterId, skin: usize, out: &mut [[f32; 16]]) {
        if let Some(pose) = self.pose(character) {
            pose.write_skin(skin, out);
        }
    }

    /// Moves the waiting events to the end of `out`: step by step, within a step by character, and
    /// then by time. About a million can wait.
    pub fn drain_events(&mut self, out: &mut Vec<AnimationEvent>) {
        out.append(&mut self.events);
        if std::mem::take(&mut self.swollen) {
            self.events.shrink_to(2 * self.slots.len());
        }
    }

    pub(crate) fn keep_journal(&mut self, keeps: bool) {
        self.journal = keeps.then(Vec::new);
    }

    pub(crate) fn take_journal(&mut self, events: &mut Vec<AnimationEvent>) {
        self.journal.iter_mut().for_each(|journal| events.append(journal));
    }

    /// The sum of every step so far.
    pub fn time(&self) -> GameTime {
        self.now
    }

    /// The calls that changed nothing. Edits of a [`Pose`] are counted on that pose.
    pub fn rejections(&self) -> &Rejections {
        &self.rejections
    }

    /// Moves every character that follows `old` to `new`, keeping its parameters, states and
    /// playheads by name. Ids resolved from `old` stay good.
    ///
    /// A character still follows `old` after [`Self::replace_model`], and after
    /// [`Self::add_layer`]. It keeps the layers added, unless `new` has its own of those names. One
    /// that does not suit the new model is dropped, and counted in [`Self::rejections`].
    pub fn replace_controller(&mut self, old: &Controller, new: &Controller) {
        let mut whole = true;
        let Ok(()) = self.replace_each::<Infallible>(|controller| {
            Ok(controller.follows(old).then(|| {
                let (controller, kept_all) = controller.rebased(old, new);
                whole &= kept_all;
                controller
            }))
        });
        self.rejections.valid("replace_controller", whole);
    }

    /// Moves every character that plays any version of `old` to `new`, with its controller. This
    /// is how clips are replaced while in use. The two may be the same, changed value.
    ///
    /// # Errors
    /// If `new` lacks a clip or a joint that a controller names. Nothing is changed.
    pub fn replace_model(&mut self, old: &Model, new: &Model) -> Result<()> {
        self.replace_each(|controller| {
            let plays_it = controller.model.lineage() == old.lineage();
            plays_it.then(|| controller.moved_to(new)).transpose()
        })
    }

    /// Asks once for each controller in use what replaces it, and then changes the characters over.
    fn replace_each<E>(
        &mut self,
        mut replace: impl FnMut(&Controller) -> Result<Option<Controller>, E>,
    ) -> Result<(), E> {
        let mut changes = HashMap::new();
        for animator in self.characters().filter_map(|id| self.animator(id)) {
            let old = animator.controller();
            if let Entry::Vacant(change) = changes.entry(old.address()) {
                // The old one is kept, so that no other takes its address.
                change.insert((old.clone(), replace(old)?));
            }
        }
        for slot in &mut self.slots {
            if let Some((_, Some(new))) = changes.get(&slot.animator.controller().address()) {
                slot.animator.set_controller(new);
                slot.stale = true;
                self.feels_the_world |= slot.animator.feels_the_world();
            }
        }
        Ok(())
    }

    /// The character and a scratch, or a recorded rejection.
    #[inline]
    fn with<T>(
        &mut self,
        call: &'static str,
        character: CharacterId,
        work: impl FnOnce(&mut Animator, &mut Scratch) -> T,
    ) -> Option<T> {
        let animator =
            &mut self.slots[self.rejections.found(call, self.ids.index(character.0))?].animator;
        // Lending it the crowd's tally lets its own checks count there.
        std::mem::swap(&mut animator.rejections, &mut self.rejections);
        let result = work(animator, &mut self.lanes[0].scratch);
        std::mem::swap(&mut animator.rejections, &mut self.rejections);
        Some(result)
    }
}
