//! The direct way: the game says what to play, and when it should get there.

use super::event::Cause;
use super::state::{Entry, MAX_SPEED, NO_CLIP, Params, State};
use super::step::{Stepper, plot};
use super::transition::{Handover, move_to};
use crate::animation::MarkerId;
use crate::animation::controller::{Controller, LayerId, StateId};
use crate::animation::curve::Wrap;
use crate::animation::model::ClipId;
use crate::animation::names::Key;
use crate::{Fade, RejectReason, Seconds};

/// What to play and how. A [`ClipId`] or a [`StateId`] converts to one that starts at once.
///
/// ```
/// use foley::animation::{Play, Wrap};
/// # let model = foley::animation::Model::load("assets/humanoid.glb")?;
/// # let mut animation = foley::animation::Animation::new();
/// # let hero = animation.spawn(&model);
///
/// animation.play(hero, Play::new(model.clip("jump")?).wrap(Wrap::Once).fade(0.1));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Play {
    what: What,
    layer: Option<LayerId>,
    wrap: Option<Wrap>,
    speed: f32,
    begin: Begin,
    handover: Handover,
}

#[derive(Clone, Copy, Debug)]
enum What {
    Clip(Key),
    State(Key),
    Nothing,
}

#[derive(Clone, Copy, Debug)]
enum Begin {
    Anywhere,
    At(Seconds),
    RateToLand(MarkerId, Seconds),
    StartToLand(MarkerId, Seconds),
}

impl From<ClipId> for Play {
    fn from(clip: ClipId) -> Self {
        Self { what: What::Clip(clip.0), ..Self::nothing() }
    }
}

impl From<StateId> for Play {
    fn from(state: StateId) -> Self {
        Self { what: What::State(state.0), ..Self::nothing() }
    }
}

impl Play {
    /// Plays a clip, looping on the first layer, or a state, on its own layer.
    pub fn new(what: impl Into<Self>) -> Self {
        what.into()
    }

    /// Plays nothing, so that the layers below show through.
    pub fn nothing() -> Self {
        let (what, handover) = (What::Nothing, Handover::default());
        Self { what, layer: None, wrap: None, speed: 1.0, begin: Begin::Anywhere, handover }
    }

    /// The layer to play a clip on.
    #[must_use]
    pub fn on(self, layer: LayerId) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// What happens at the end.
    #[must_use]
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap: Some(wrap), ..self }
    }

    /// The rate: 1 is normal, and below 0 starts at the end and plays backwards.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Starts part of the way in. Past the end, a loop goes round and anything else stops there.
    #[must_use]
    pub fn skip(self, time: impl Into<Seconds>) -> Self {
        Self { begin: Begin::At(time.into()), ..self }
    }

    /// Cross-fades from what is playing. Loops that share synced markers join in step, unless the
    /// start is chosen. Fades may interrupt each other freely.
    #[must_use]
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        let Fade { duration, easing } = fade.into();
        let handover = Handover { ticks: duration.ticks(), easing, ..Handover::default() };
        Self { handover, ..self }
    }

    /// Switches at once and lets the difference in pose die away, as
    /// [`Transition::inertial`](crate::animation::Transition::inertial) does.
    #[must_use]
    pub fn inertial(mut self, duration: impl Into<Seconds>) -> Self {
        (self.handover.ticks, self.handover.inertial) = (duration.into().ticks(), true);
        self
    }

    /// Plays from the start, at the rate that reaches the first such marker `after` from now.
    #[must_use]
    pub fn land_by_rate(self, marker: MarkerId, after: impl Into<Seconds>) -> Self {
        Self { begin: Begin::RateToLand(marker, after.into()), ..self }
    }

    /// Keeps the rate, and starts as far in as reaches the first such marker `after` from now. If
    /// the marker is too early for that, a loop starts a lap back and anything else slows down.
    #[must_use]
    pub fn land_by_start(self, marker: MarkerId, after: impl Into<Seconds>) -> Self {
        Self { begin: Begin::StartToLand(marker, after.into()), ..self }
    }
}

impl Stepper<'_> {
    pub fn play(&mut self, play: Play) -> Result<(), RejectReason> {
        let Controller { model, graph } = self.controller;
        let chosen = play
            .layer
            .map(|layer| graph.layer(layer.0).ok_or(RejectReason::StaleId))
            .transpose()?;
        let (key, is_clip, layer, wrap) = match play.what {
            What::Nothing => {
                (Key { hash: 0, index: NO_CLIP }, true, chosen.unwrap_or(0), Wrap::Loop)
            }
            What::Clip(key) => {
                let clip = &model.clips()[model.find(key).ok_or(RejectReason::StaleId)?];
                (clip.id.0, true, chosen.unwrap_or(0), Wrap::Loop)
            }
            What::State(key) => {
                let state = &graph.states
                    [graph.states[graph.state(key).ok_or(RejectReason::StaleId)?].entry];
                (state.key, false, state.layer, state.wrap)
            }
        };
        if !(0.0..=MAX_SPEED).contains(&play.speed.abs().into())
            || play.handover.ticks < 0
            || chosen.is_some_and(|l| l != layer)
        {
            return Err(RejectReason::BadValue);
        }
        let entry = Entry {
            key,
            is_clip,
            speed: play.speed.into(),
            cause: Cause::Played,
            ..Entry::default()
        };
        let mut entry = self.at_its_start(entry, play.wrap.unwrap_or(wrap));
        let anywhere = matches!(play.begin, Begin::Anywhere) && !self.offset(&mut entry, None);
        self.place(&mut entry, play.begin).ok_or(RejectReason::BadValue)?;
        let joins = anywhere && play.handover.ticks > 0;
        let paces = self.state.layers[layer].paces();
        self.start(layer, entry, Handover { joins, ..play.handover }, &paces);
        Ok(())
    }

    fn place(&self, entry: &mut Entry, begin: Begin) -> Option<()> {
        let time = match begin {
            Begin::Anywhere => return Some(()),
            Begin::At(time) => Some(time).filter(|time| *time >= Seconds::ZERO)?.as_f64(),
            Begin::RateToLand(marker, after) | Begin::StartToLand(marker, after) => {
                let leader = entry.source(self.controller).leader()?;
                let marker =
                    leader.clip.markers.iter().find(|each| each.id == marker)?.time.as_f64();
                let rate = entry.speed(self.state.params(&self.controller.graph)) * leader.speed;
                let lead = after.as_f64() * self.state.rate * rate;
                let by_start = matches!(begin, Begin::StartToLand(..));
                if rate <= 0.0 || lead <= 0.0 || !by_start && marker == 0.0 {
                    return None;
                } else if by_start && (lead <= marker || entry.playhead.looping()) {
                    marker - lead
                } else {
                    entry.speed = (entry.speed * marker / lead).clamp(-MAX_SPEED, MAX_SPEED);
                    0.0
                }
            }
        };
        move_to(entry, self.controller, time, self.state.clock);
        entry.playhead.fresh = true;
        Some(())
    }
}

impl State {
    pub fn seek(&mut self, controller: &Controller, layer: usize, time: Seconds) {
        let (graph, clock) = (&*controller.graph, self.clock);
        let undisturbed = self.awake == 1 << layer
            && self.due > clock
            && graph.layers[layer].routes.is_empty()
            && self.stills.is_empty()
            && self.acts().montages.is_empty()
            && !self.layers[layer].slots[0].source(controller).has_ranges();
        let layer = &mut self.layers[layer];
        let alone = undisturbed && layer.count == 1;
        layer.serial = layer.serial.wrapping_add(1);
        let serial = layer.serial;
        if let Some(entry) = layer.entries_mut().first_mut() {
            move_to(entry, controller, time.as_f64(), self.clock);
            (entry.serial, entry.run, entry.shift, entry.locked) = (serial, serial, 0, false);
            (self.due, self.quiet_until) = (clock, 0);
            // A lone looping clip can raise nothing here, so it sets off without a stop.
            if alone && entry.is_clip && entry.playhead.looping() {
                let ((rate, stop), _) =
                    plot(entry, controller, Params { graph, states: &self.params, clock });
                entry.playhead.aim(rate, stop);
                (self.due, self.steady_since) = (entry.playhead.due, clock);
            }
        }
    }

    pub fn set_layer_weight(&mut self, index: usize, weight: f32) {
        let (layer, was_awake) = (&mut self.layers[index], self.awake >> index & 1 == 1);
        if std::mem::replace(&mut layer.weight, weight) != weight {
            self.steady_since = self.clock;
        }
        if was_awake != (weight > 0.0 && layer.count > 0) {
            (self.awake, self.due) = (self.awake ^ 1 << index, self.clock);
            for entry in layer.entries_mut() {
                entry.playhead.catch_up(self.clock);
                entry.playhead.hold();
            }
        }
    }
}
