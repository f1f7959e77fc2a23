//! Steering a character by names.

use std::borrow::Cow;

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use foley::animation::{Animation, CharacterId, Controller, Play, Wrap};

use crate::convert;

/// While its character has not loaded, the oldest orders past this many are dropped.
const MOST_WAITING: usize = 256;

type Name = Cow<'static, str>;

#[derive(Clone, Copy, Debug)]
enum Order {
    Play { fade: f32, skip: f32, once: bool },
    Param(f64),
    Trigger,
    Montage,
    Section,
    LayerWeight(f32),
    Goal(Option<foley::Transform>),
}

/// Steers a [`Character`](crate::Character), which always has one.
///
/// Its orders are carried out before the next step, or once the character has loaded. A name that
/// the controller does not have is logged once.
#[derive(Component, Reflect, Debug, Default)]
#[component(clone_behavior = Ignore)]
#[reflect(Component, Default, Debug)]
pub struct Animator {
    #[reflect(ignore, clone)]
    orders: Vec<(Name, Order)>,
    #[reflect(ignore, clone)]
    pub(crate) id: Option<CharacterId>,
}

impl Animator {
    /// The character's id, for calls on [`Foley`](crate::Foley). It has one once it has loaded.
    pub fn id(&self) -> Option<CharacterId> {
        self.id
    }

    /// Plays a state of the controller, or else loops a clip of the model. It fades in over `fade`
    /// seconds.
    pub fn play(&mut self, name: impl Into<Name>, fade: f32) {
        self.play_from(name, fade, 0.0);
    }

    /// Like [`play`](Self::play), starting `skip` seconds in.
    pub fn play_from(&mut self, name: impl Into<Name>, fade: f32, skip: f32) {
        self.order(name, Order::Play { fade, skip, once: false });
    }

    /// Like [`play`](Self::play), holding the last pose at the end.
    pub fn play_once(&mut self, name: impl Into<Name>, fade: f32) {
        self.order(name, Order::Play { fade, skip: 0.0, once: true });
    }

    /// Sets one of the controller's parameters to an `f32`, an `i32` or a `bool`.
    pub fn set_param(&mut self, name: impl Into<Name>, value: impl Into<f64>) {
        self.set(name.into(), Order::Param(value.into()));
    }

    /// Sets one of the controller's triggers.
    pub fn trigger(&mut self, name: impl Into<Name>) {
        self.order(name, Order::Trigger);
    }

    /// Plays one of the controller's montages.
    pub fn play_montage(&mut self, name: impl Into<Name>) {
        self.order(name, Order::Montage);
    }

    /// Says which section of the montage comes next, by a path such as `combo/second`.
    pub fn queue_section(&mut self, path: impl Into<Name>) {
        self.order(path, Order::Section);
    }

    /// Sets how much of one of the controller's layers shows, from 0 to 1.
    pub fn set_layer_weight(&mut self, layer: impl Into<Name>, weight: f32) {
        self.set(layer.into(), Order::LayerWeight(weight));
    }

    /// Puts one of the controller's goals in the world, to warp to, look at or reach for.
    pub fn set_goal(&mut self, name: impl Into<Name>, place: Transform) {
        self.set(name.into(), Order::Goal(Some(convert::to_foley(place.compute_affine()))));
    }

    /// Takes a goal away.
    pub fn clear_goal(&mut self, name: impl Into<Name>) {
        self.set(name.into(), Order::Goal(None));
    }

    /// An order that makes an earlier one of its kind and name needless.
    fn set(&mut self, name: Name, order: Order) {
        let kind = std::mem::discriminant(&order);
        self.orders.retain(|old| std::mem::discriminant(&old.1) != kind || old.0 != name);
        self.order(name, order);
    }

    fn order(&mut self, name: impl Into<Name>, order: Order) {
        if self.id.is_none() && self.orders.len() >= MOST_WAITING {
            self.orders.remove(0);
        }
        self.orders.push((name.into(), order));
    }

    pub(crate) fn has_orders(&self) -> bool {
        !self.orders.is_empty()
    }

    /// Carries out the orders, and gives the mistakes in them.
    pub(crate) fn obey(&mut self, animation: &mut Animation) -> Vec<foley::Error> {
        let Some((id, animator)) = self.id.and_then(|id| Some((id, animation.animator(id)?)))
        else {
            return Vec::new();
        };
        let rules = animator.controller().clone();
        let obey = |(name, order): (Name, Order)| order.apply(&name, &rules, animation, id).err();
        self.orders.drain(..).filter_map(obey).collect()
    }
}

pub fn play_named(rules: &Controller, name: &str) -> foley::Result<Play> {
    rules.state(name).map(Play::new).or_else(|_| rules.model().clip(name).map(Play::new))
}

impl Order {
    fn apply(
        self,
        name: &str,
        rules: &Controller,
        all: &mut Animation,
        id: CharacterId,
    ) -> foley::Result<()> {
        match self {
            Self::Play { fade, skip, once } => {
                let play = play_named(rules, name)?.fade(fade).skip(skip);
                all.play(id, if once { play.wrap(Wrap::Once) } else { play });
            }
            Self::Param(number) => rules
                .param(name)
                .map(|float| all.set_param(id, float, number as f32))
                .or_else(|_| rules.param(name).map(|int| all.set_param(id, int, number as i32)))
                .or_else(|_| {
                    rules.param(name).map(|bool| all.set_param(id, bool, number != 0.0))
                })?,
            Self::Trigger => all.trigger(id, rules.trigger(name)?),
            Self::Montage => all.play_montage(id, rules.montage(name)?),
            Self::Section => all.queue_section(id, rules.section(name)?),
            Self::LayerWeight(weight) => all.set_layer_weight(id, rules.layer(name)?, weight),
            Self::Goal(Some(place)) => all.set_goal(id, rules.goal(name)?, place),
            Self::Goal(None) => all.clear_goal(id, rules.goal(name)?),
        }
        Ok(())
    }
}
