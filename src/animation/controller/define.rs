//! A controller as it is written, in code or in a file: all names, and nothing checked yet.

use std::sync::Arc;

use super::ids::ParamKind;
use super::tables::{ClipSettings, Tables};
use super::text::Text;
use crate::animation::curve::Wrap;
use crate::{Easing, Fade, Seconds};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ParamDefinition {
    pub name: Text,
    pub kind: ParamKind,
    pub default: f64,
    /// A float's damping, or how long a trigger lasts. Zero is none.
    pub time: Seconds,
}

/// A controller in the making. Names are checked by [`Self::build`].
///
/// ```
/// use foley::animation::{Controller, Layer, Model, State, Transition};
///
/// let base = Layer::new("base")
///     .state(State::new("idle", "idle"))
///     .state(State::new("walk", "walk"))
///     .transition(Transition::new("idle", "walk").when("moving").fade(0.2))
///     .transition(Transition::new("walk", "idle").when("not moving").fade(0.2));
/// let model = Model::load("assets/humanoid.glb")?;
/// let controller = Controller::builder().bool("moving", false).layer(base).build(&model)?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ControllerBuilder {
    pub(super) params: Vec<ParamDefinition>,
    pub(super) layers: Vec<Layer>,
    pub(super) clips: Vec<(Text, ClipSettings)>,
    pub(super) tables: Arc<Tables>,
    /// The file's text, to count lines in.
    pub(super) source: Arc<str>,
}

impl ControllerBuilder {
    /// Whether the two say the same, in the same words.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.params, &self.layers, &self.clips) == (&other.params, &other.layers, &other.clips)
            && self.tables == other.tables
    }

    fn param(mut self, name: &str, kind: ParamKind, default: f64, time: Seconds) -> Self {
        self.params.push(ParamDefinition { name: name.into(), kind, default, time });
        self
    }

    /// Adds a float parameter that takes each new value at once.
    #[must_use]
    pub fn float(self, name: &str, default: f32) -> Self {
        self.damped_float(name, default, Seconds::ZERO)
    }

    /// Adds a float parameter that closes 63% of the gap to a new value in each `damping`.
    #[must_use]
    pub fn damped_float(self, name: &str, default: f32, damping: impl Into<Seconds>) -> Self {
        self.param(name, ParamKind::Float, default.into(), damping.into())
    }

    /// Adds a whole-number parameter.
    #[must_use]
    pub fn int(self, name: &str, default: i32) -> Self {
        self.param(name, ParamKind::Int, default.into(), Seconds::ZERO)
    }

    /// Adds a true-or-false parameter.
    #[must_use]
    pub fn bool(self, name: &str, default: bool) -> Self {
        self.param(name, ParamKind::Bool, default.into(), Seconds::ZERO)
    }

    /// Adds a trigger that stays set until a transition uses it.
    #[must_use]
    pub fn trigger(self, name: &str) -> Self {
        self.expiring_trigger(name, Seconds::ZERO)
    }

    /// Adds a trigger that also clears itself `after` it was set, as a buffered button does.
    #[must_use]
    pub fn expiring_trigger(self, name: &str, after: impl Into<Seconds>) -> Self {
        self.param(name, ParamKind::Trigger, 0.0, after.into())
    }

    /// Adds a layer above those so far. There may be 64.
    #[must_use]
    pub fn layer(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }
}

/// What an additive layer's clips are measured from.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Reference {
    FirstFrame,
    Rest,
    Clip(Text, Seconds),
}

/// One layer: a state machine, or with no states a place to play clips directly.
///
/// ```
/// use foley::animation::{Layer, Play};
/// # let model = foley::animation::Model::load("assets/humanoid.glb")?;
/// # let mut animation = foley::animation::Animation::new();
/// # let hero = animation.spawn(&model);
///
/// let arms = animation.add_layer(hero, Layer::new("arms").mask("chest"))?;
/// animation.play(hero, model.clip("walk")?);
/// animation.play(hero, Play::new(model.clip("wave")?).on(arms).fade(0.2));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub(super) name: Text,
    pub(super) weight: f32,
    pub(super) mask: Vec<(Text, f32)>,
    pub(super) additive: Option<Reference>,
    pub(super) model_space: bool,
    pub(super) states: Vec<State>,
    pub(super) transitions: Vec<Transition>,
}

impl Layer {
    /// A layer that overrides those below it, on every joint, at weight 1.
    pub fn new(name: &str) -> Self {
        let (mask, additive, model_space, states, transitions) = Default::default();
        Self { name: name.into(), weight: 1.0, mask, additive, model_space, states, transitions }
    }

    /// Its weight at the start, from 0 to 1. At 0 it costs nothing, and its time stands still.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Lets it move a joint and all below it. Once it has a mask, it moves nothing else.
    #[must_use]
    pub fn mask(self, joint: &str) -> Self {
        self.mask_weight(joint, 1.0)
    }

    /// Like [`Self::mask`], with a weight from 0 to 1. The nearest named ancestor decides.
    #[must_use]
    pub fn mask_weight(mut self, joint: &str, weight: f32) -> Self {
        self.mask.push((joint.into(), weight));
        self
    }

    /// Makes it add each clip's difference from that clip's first frame.
    #[must_use]
    pub fn additive(self) -> Self {
        Self { additive: Some(Reference::FirstFrame), ..self }
    }

    /// Makes it add each clip's difference from the rest pose.
    #[must_use]
    pub fn additive_from_rest(self) -> Self {
        Self { additive: Some(Reference::Rest), ..self }
    }

    /// Makes it add each clip's difference from one moment of one clip.
    #[must_use]
    pub fn additive_from(self, clip: &str, time: impl Into<Seconds>) -> Self {
        Self { additive: Some(Reference::Clip(clip.into(), time.into())), ..self }
    }

    /// Makes its rotations blend in model space, so that an aim holds whatever the hips do. If it is
    /// additive, that must be from the rest pose or from a clip.
    #[must_use]
    pub fn model_space(self) -> Self {
        Self { model_space: true, ..self }
    }

    /// Adds a state. The layer starts in the first.
    #[must_use]
    pub fn state(mut self, state: State) -> Self {
        self.states.push(state);
        self
    }

    /// Adds a transition. Of those that could be taken, the first added is.
    #[must_use]
    pub fn transition(mut self, transition: Transition) -> Self {
        self.transitions.push(transition);
        self
    }
}

/// One state of a layer, or a group of them.
///
/// ```
/// use foley::animation::{State, Wrap};
///
/// let jump = State::new("jump", "jump").wrap(Wrap::Once).speed(1.2);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub(super) name: Text,
    pub(super) motion: Option<Motion>,
    pub(super) wrap: Wrap,
    pub(super) speed: f32,
    pub(super) speed_by: Option<Text>,
    pub(super) offset: f32,
    pub(super) offset_by: Option<Text>,
    pub(super) match_speed: Option<Text>,
    pub(super) stride: f32,
    pub(super) turn_by: Option<Text>,
    pub(super) states: Vec<State>,
}

impl State {
    /// A state that loops a clip, given by name, or a [`Blend`].
    pub fn new(name: &str, motion: impl Into<Motion>) -> Self {
        Self { motion: Some(motion.into()), ..Self::empty(name) }
    }

    /// A state that plays nothing, so that the layers below show through.
    pub fn empty(name: &str) -> Self {
        Self::group(name, [])
    }

    /// A machine within a machine. A transition to it enters its first state, and one from it
    /// leaves any of them. Groups nest 16 deep.
    pub fn group(name: &str, states: impl IntoIterator<Item = State>) -> Self {
        let (name, states) = (name.into(), states.into_iter().collect());
        let (motion, speed_by, offset, offset_by, match_speed, stride, turn_by) =
            Default::default();
        let (wrap, speed) = (Wrap::Loop, 1.0);
        Self {
            name,
            motion,
            wrap,
            speed,
            speed_by,
            offset,
            offset_by,
            match_speed,
            stride,
            turn_by,
            states,
        }
    }

    /// What happens at the end of the motion.
    #[must_use]
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    /// Its rate: 1 is normal, and below 0 starts at the end and plays backwards.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Multiplies its rate by a parameter.
    #[must_use]
    pub fn speed_by(self, parameter: &str) -> Self {
        Self { speed_by: Some(parameter.into()), ..self }
    }

    /// Starts it a share of its length in, from 0 to 1.
    #[must_use]
    pub fn offset(self, offset: f32) -> Self {
        Self { offset, ..self }
    }

    /// Sets its rate so that its root motion covers as many units a second as a parameter says.
    #[must_use]
    pub fn match_speed(self, parameter: &str) -> Self {
        Self { match_speed: Some(parameter.into()), ..self }
    }
}

/// What a state or a blend plays: a clip, made from its name, or a [`Blend`].
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    pub(super) kind: MotionKind,
    pub(super) speed: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum MotionKind {
    Clip(Text),
    Blend(Blend),
}

impl Motion {
    /// Its rate within a blend, above 0.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

impl From<&str> for Motion {
    fn from(clip: &str) -> Self {
        Self { kind: MotionKind::Clip(clip.into()), speed: 1.0 }
    }
}

impl From<Blend> for Motion {
    fn from(blend: Blend) -> Self {
        Self { kind: MotionKind::Blend(blend), speed: 1.0 }
    }
}

/// A mix of up to 64 motions, set by parameters. Blends nest 16 deep.
///
/// Its clips stay in step: at their [synced markers](crate::animation::Marker::synced) where they
/// have them and loop, and otherwise at the same share of their lengths.
///
/// ```
/// use foley::animation::{Blend, State};
///
/// let by_speed = Blend::line("speed", [(0.0, "idle"), (1.2, "walk"), (3.3, "run")]);
/// let moving = State::new("move", by_speed);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Blend {
    pub(super) axes: Vec<Text>,
    pub(super) children: Vec<Child>,
    pub(super) synced: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Child {
    pub motion: Motion,
    pub place: [f32; 2],
    pub weight: Option<Text>,
}

impl Blend {
    /// Motions at points along a parameter. The two on either side of its value play.
    pub fn line<M: Into<Motion>>(x: &str, points: impl IntoIterator<Item = (f32, M)>) -> Self {
        let points = points.into_iter().map(|(x, motion)| ([x, 0.0], motion));
        Self { axes: vec![x.into()], ..Self::plane(x, x, points) }
    }

    /// Motions at points on a plane of two parameters, mixed by gradient bands.
    pub fn plane<M: Into<Motion>>(
        x: &str,
        y: &str,
        points: impl IntoIterator<Item = ([f32; 2], M)>,
    ) -> Self {
        let child = |(place, motion): (_, M)| Child { motion: motion.into(), place, weight: None };
        let children = points.into_iter().map(child).collect();
        Self { axes: vec![x.into(), y.into()], children, synced: true }
    }

    /// Motions that each have a parameter for their weight, from 0 to 1. On an override layer a
    /// total above 1 is scaled down, and what is short of 1 shows the layers below.
    pub fn direct<'a, M: Into<Motion>>(weights: impl IntoIterator<Item = (&'a str, M)>) -> Self {
        let children = weights.into_iter().map(|(weight, motion)| Child {
            motion: motion.into(),
            place: [0.0; 2],
            weight: Some(weight.into()),
        });
        Self { axes: Vec::new(), children: children.collect(), synced: true }
    }

    /// Whether the clips stay in step, as they do by default, or each runs at its own rate. Only a
    /// state's outermost blend decides this.
    #[must_use]
    pub fn synced(self, synced: bool) -> Self {
        Self { synced, ..self }
    }
}

/// A way from one state to another.
///
/// ```
/// use foley::animation::Transition;
///
/// let take_off = Transition::new("move", "jump").when("jump and speed < 5").fade(0.1);
/// let land = Transition::new("jump", "move").exit_time(0.9).fade(0.2);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub(super) from: Option<Text>,
    pub(super) to: Text,
    pub(super) when: Vec<Text>,
    pub(super) exit_time: Option<f32>,
    pub(super) offset: Option<f32>,
    pub(super) fade: Seconds,
    pub(super) easing: Easing,
    pub(super) inertial: bool,
    pub(super) interruptible: bool,
    pub(super) synced: bool,
    pub(super) restart: bool,
}

impl Transition {
    /// From a state or a group, at once. It needs a condition or an exit time.
    pub fn new(from: &str, to: &str) -> Self {
        Self { from: Some(from.into()), ..Self::from_any(to) }
    }

    /// From anything that the layer is playing, except the state that it leads to.
    pub fn from_any(to: &str) -> Self {
        Self {
            from: None,
            to: to.into(),
            when: Vec::new(),
            exit_time: None,
            offset: None,
            fade: Seconds::ZERO,
            easing: Easing::Linear,
            inertial: false,
            interruptible: true,
            synced: true,
            restart: false,
        }
    }

    /// Adds conditions that must all hold, such as `"jump and speed > 0.5 and not crouched"`.
    ///
    /// Numbers compare with `<`, `<=`, `>`, `>=`, `==` and `!=`, or lie between two, as in
    /// `1 < speed <= 3`. There are also `or` and brackets, and `in NAME` holds during a
    /// [range](crate::animation::Marker::until).
    #[must_use]
    pub fn when(mut self, conditions: &str) -> Self {
        self.when.push(conditions.into());
        self
    }

    /// Waits until the state has played this many times its length. In a loop, a value up to 1 is
    /// a moment that comes round on each lap.
    #[must_use]
    pub fn exit_time(self, laps: f32) -> Self {
        Self { exit_time: Some(laps), ..self }
    }

    /// Enters the state a share of its length in, from 0 to 1, and not in step with the last.
    #[must_use]
    pub fn offset(self, offset: f32) -> Self {
        Self { offset: Some(offset), ..self }
    }

    /// Cross-fades, with both states playing.
    #[must_use]
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        let Fade { duration, easing } = fade.into();
        Self { fade: duration, easing, inertial: false, ..self }
    }

    /// Switches at once, and lets the difference in pose die away. Only the new state is sampled,
    /// and only it raises markers and moves the root.
    #[must_use]
    pub fn inertial(self, duration: impl Into<Seconds>) -> Self {
        Self { fade: duration.into(), inertial: true, ..self }
    }

    /// Whether another transition may start before this one has ended. By default one may.
    #[must_use]
    pub fn interruptible(self, interruptible: bool) -> Self {
        Self { interruptible, ..self }
    }

    /// Whether two loops that share synced markers join in step. By default they do.
    #[must_use]
    pub fn synced(self, synced: bool) -> Self {
        Self { synced, ..self }
    }

    /// Lets a transition from any state, or from a group, restart the state that it leads to.
    #[must_use]
    pub fn restart(self, restart: bool) -> Self {
        Self { restart, ..self }
    }

    pub(super) fn describe(&self) -> String {
        let from = self.from.as_ref().map_or("*", |from| &from.text);
        let mut words = format!("{from} -> {}", self.to.text);
        for (index, when) in self.when.iter().enumerate() {
            words += &format!(" {} {}", if index == 0 { "when" } else { "and" }, when.text);
        }
        words.extend(self.exit_time.map(|laps| format!(" at {laps}")));
        words
    }
}
