//! Montages: clips that the game plays over the state machine, on a layer that has no states.

use super::Animator;
use super::acts::MontageState;
use super::event::{AnimationEvent, Cause, MontageEvent};
use super::ranges::Course;
use super::state::{Entry, MAX_SPEED, NO_CLIP, State};
use super::step::Stepper;
use super::transition::Handover;
use super::transition::move_to;
use crate::animation::controller::{LayerId, MontageId, SectionId};
use crate::animation::curve::Wrap;
use crate::animation::model::ClipId;
use crate::animation::names::Key;
use crate::{Easing, GameTime, RejectReason, Seconds};

const FADE_IN: Seconds = Seconds::from_millis(100);
const FADE_OUT: Seconds = Seconds::from_millis(200);

/// What to play as a montage and how. A [`MontageId`], a [`SectionId`] or a [`ClipId`] converts to one.
///
/// ```
/// use foley::animation::{Layer, Montage};
/// # let model = foley::animation::Model::load("assets/humanoid.glb")?;
/// # let mut animation = foley::animation::Animation::new();
/// # let hero = animation.spawn(&model);
///
/// let arms = animation.add_layer(hero, Layer::new("arms").mask("chest"))?;
/// animation.play_montage(hero, Montage::new(model.clip("reload")?).on(arms).speed(1.5));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Montage {
    what: What,
    layer: Option<LayerId>,
    speed: f32,
    fade_in: Option<Seconds>,
    fade_out: Option<Seconds>,
}

#[derive(Clone, Copy, Debug)]
enum What {
    Whole(Key),
    Section(Key),
    Clip(Key),
}

macro_rules! conversions {
    ($($id:ident: $kind:ident),*) => {$(
        impl From<$id> for Montage {
            fn from(id: $id) -> Self {
                Self { what: What::$kind(id.0), layer: None, speed: 1.0, fade_in: None, fade_out: None }
            }
        }
    )*};
}

conversions!(MontageId: Whole, SectionId: Section, ClipId: Clip);

impl Montage {
    /// One of the controller's montages, from its first section or from another; or any clip.
    pub fn new(what: impl Into<Self>) -> Self {
        what.into()
    }

    /// The slot to play it on: a layer that has no states. A clip's is otherwise the topmost.
    #[must_use]
    pub fn on(self, layer: LayerId) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// Its rate, above 0.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// How long it takes to blend in. A clip otherwise takes 0.1 s.
    #[must_use]
    pub fn fade_in(self, time: impl Into<Seconds>) -> Self {
        Self { fade_in: Some(time.into()), ..self }
    }

    /// How long it takes to blend out, once it has ended. A clip otherwise takes 0.2 s.
    #[must_use]
    pub fn fade_out(self, time: impl Into<Seconds>) -> Self {
        Self { fade_out: Some(time.into()), ..self }
    }
}

impl Stepper<'_> {
    fn play_montage(&mut self, montage: Montage) -> Result<(), RejectReason> {
        let (model, graph, stale) =
            (&self.controller.model, &self.controller.graph, RejectReason::StaleId);
        let section = match montage.what {
            What::Whole(key) => {
                Some(graph.montages[key.find(&graph.montages, |it| it.key).ok_or(stale)?].first)
            }
            What::Section(key) => Some(graph.section(key).ok_or(stale)?),
            What::Clip(_) => None,
        };
        let plan = section.map(|at| &graph.montages[graph.sections[at].montage]);
        let layer = match montage.layer {
            Some(layer) => Some(graph.layer(layer.0).ok_or(stale)?),
            None => plan.map(|plan| plan.layer).or(graph.top_slot()),
        };
        let usual =
            plan.map_or([FADE_IN, FADE_OUT].map(Seconds::ticks), |it| [it.fade_in, it.fade_out]);
        let fade_in = montage.fade_in.map_or(usual[0], Seconds::ticks);
        let (fade_out, speed) =
            (montage.fade_out.map_or(usual[1], Seconds::ticks), montage.speed.into());
        let is_sound = fade_in >= 0 && fade_out >= 0 && speed > 0.0 && speed <= MAX_SPEED;
        let layer = layer.filter(|at| is_sound && graph.layers[*at].first_state.is_none());
        let layer = layer.ok_or(RejectReason::BadValue)?;
        let (state, from) = match (section, montage.what) {
            (None, What::Clip(key)) => {
                let clip = &model.clips()[model.find(key).ok_or(stale)?];
                let (montage, section, next) = Default::default();
                let (layer, end) = (graph.layers[layer].key, clip.duration.as_f64());
                (
                    MontageState { layer, clip: clip.id.0, montage, section, next, end, fade_out },
                    0.0,
                )
            }
            (section, _) => {
                self.in_section(graph.layers[layer].key, section.ok_or(stale)?, fade_out)
            }
        };
        self.end_montages(|_, other| other.layer == state.layer);
        self.state.acts_mut().montages.push(state);
        self.fade_to(layer, Some((state.clip, from, speed)), fade_in);
        Ok(())
    }

    /// A montage as it is in a section, and the seconds at which that starts.
    fn in_section(&self, layer: Key, section: usize, fade_out: i64) -> (MontageState, f64) {
        let graph = &self.controller.graph;
        let plan = &graph.sections[section];
        let state = MontageState {
            layer,
            clip: self.controller.model.clips()[plan.clip].id.0,
            montage: Some(graph.montages[plan.montage].key),
            section: Some(plan.key),
            next: plan.next.map(|next| graph.sections[next].key),
            end: plan.to,
            fade_out,
        };
        (state, plan.from)
    }

    /// Fades a slot to a clip, from a time and at a speed, or to nothing.
    fn fade_to(&mut self, layer: usize, clip: Option<(Key, f64, f64)>, ticks: i64) {
        let (key, from, speed) = clip.unwrap_or((Key { hash: 0, index: NO_CLIP }, 0.0, 1.0));
        let entry = Entry { key, is_clip: true, speed, cause: Cause::Montage, ..Entry::default() };
        let mut entry = self.at_its_start(entry, Wrap::Once);
        move_to(&mut entry, self.controller, from, self.state.clock);
        entry.playhead.fresh = true;
        let handover = Handover { ticks, easing: Easing::InOut, ..Handover::default() };
        self.start(layer, entry, handover, &self.state.layers[layer].paces());
    }

    /// Takes the montage at an index to a section. If it has `arrived` at the end of the last, it
    /// plays no more of that, unless the new one goes straight on from there.
    fn enter_section(&mut self, at: usize, layer: usize, section: usize, arrived: bool) {
        let old = self.state.acts().montages[at];
        let (new, from) = self.in_section(old.layer, section, old.fade_out);
        self.state.acts_mut().montages[at] = new;
        if !(arrived && new.clip == old.clip && (from - old.end).abs() < 1e-6) {
            let entry = &mut self.state.layers[layer].slots[0];
            let speed = entry.speed;
            entry.speed = if arrived { 0.0 } else { speed };
            self.fade_to(
                layer,
                Some((new.clip, from, speed)),
                self.controller.graph.sections[section].fade,
            );
        }
    }

    /// Moves on the montages whose sections have ended. If there are none, gives when one next does.
    pub fn follow_montages(&mut self) -> Option<i64> {
        let (graph, mut next) = (&*self.controller.graph, i64::MAX);
        for layer in self.state.awake_layers() {
            let (state, entry) = (&self.state.layers[layer], &self.state.layers[layer].slots[0]);
            if entry.cause != Cause::Montage {
                continue;
            }
            let found = self.state.acts().montages.iter().position(|it| it.layer == state.key);
            let Some((at, part)) = found.zip(entry.source(self.controller).leader()) else {
                // A slot that has faded out costs nothing.
                if entry.key.index == NO_CLIP && self.state.clock >= state.fade_end {
                    self.state.forget_switches(state.key.hash, self.state.clock);
                    self.state.layers[layer].count = 0;
                    self.state.awake &= !(1 << layer);
                }
                continue;
            };
            let (montage, course) =
                (self.state.acts().montages[at], Course::of(entry, self.state.params(graph)));
            let end = part.timing.position_at(montage.end);
            if course.position < end {
                next = next.min(course.tick_at(end));
                continue;
            }
            match montage.next.and_then(|next| graph.section(next)) {
                Some(section) => self.enter_section(at, layer, section, true),
                None => {
                    self.end_montage(at, false);
                    self.state.layers[layer].slots[0].speed = 0.0;
                    self.fade_to(layer, None, montage.fade_out);
                }
            }
            return None;
        }
        Some(next)
    }

    /// Interrupts some montages, and leaves their layers as they are.
    pub fn end_montages(&mut self, is_over: impl Fn(&State, &MontageState) -> bool) {
        while let Some(at) =
            self.state.acts().montages.iter().position(|it| is_over(self.state, it))
        {
            self.end_montage(at, true);
        }
    }

    fn end_montage(&mut self, at: usize, interrupted: bool) {
        let MontageState { layer, clip, montage, .. } = self.state.acts_mut().montages.remove(at);
        self.end_ranges(|range| range.layer == layer);
        self.raise(AnimationEvent::MontageEnded(MontageEvent {
            character: self.character,
            tag: self.tag,
            time: GameTime::at(Seconds::from_ticks(self.state.game_time())),
            layer: LayerId(layer),
            montage: montage.map(MontageId),
            clip: ClipId(clip),
            interrupted,
        }));
    }
}

/// # Montages
impl Animator {
    /// Plays a montage, interrupting any other on its slot. It blends out by itself, and raises one
    /// [`AnimationEvent::MontageEnded`] however it ends.
    pub fn play_montage(&mut self, montage: impl Into<Montage>) {
        let montage = montage.into();
        if let Err(reason) = self.with_stepper(|stepper| stepper.play_montage(montage)) {
            self.rejections.record("play_montage", reason);
        }
    }

    /// Interrupts the montage on a slot, if there is one, and blends it out.
    pub fn stop_montage(&mut self, slot: LayerId) {
        if let Some(layer) = self.layer_to_set("stop_montage", slot, true)
            && let Some(at) = self.state.acts().montages.iter().position(|it| it.layer == slot.0)
        {
            let ticks = self.state.acts().montages[at].fade_out;
            self.with_stepper(|stepper| {
                stepper.end_montage(at, true);
                stepper.fade_to(layer, None, ticks);
            });
        }
    }

    /// Makes a section follow the one that is playing, in place of its `next`. This is how a combo
    /// goes on. It is rejected if the section's montage is not playing.
    pub fn queue_section(&mut self, section: SectionId) {
        if let Some((at, _)) = self.find_montage("queue_section", section) {
            self.state.acts_mut().montages[at].next = Some(section.0);
        }
    }

    /// Fades to a section now. It is rejected if the section's montage is not playing.
    pub fn jump_to_section(&mut self, section: SectionId) {
        if let Some((at, section)) = self.find_montage("jump_to_section", section)
            && let Some(layer) = self.controller.graph.layer(self.state.acts().montages[at].layer)
        {
            self.with_stepper(|stepper| stepper.enter_section(at, layer, section, false));
        }
    }

    /// Whether a montage is playing on a slot, and has not ended.
    pub fn has_montage(&self, slot: LayerId) -> bool {
        self.state.acts().montages.iter().any(|it| it.layer == slot.0)
    }

    /// The section that is playing on a slot. A bare clip has none.
    pub fn section(&self, slot: LayerId) -> Option<SectionId> {
        self.state.acts().montages.iter().find(|it| it.layer == slot.0)?.section.map(SectionId)
    }

    /// Where a section's montage is among those playing, and the section's own index.
    fn find_montage(&mut self, call: &'static str, section: SectionId) -> Option<(usize, usize)> {
        let graph = &self.controller.graph;
        let section = self.rejections.found(call, graph.section(section.0))?;
        let montage = Some(graph.montages[graph.sections[section].montage].key);
        let at = self.state.acts().montages.iter().position(|it| it.montage == montage);
        self.rejections.valid(call, at.is_some());
        Some((at?, section))
    }
}
