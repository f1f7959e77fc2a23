//! Controllers made from other controllers, and what stays the same between them.

use std::sync::Arc;

use super::bound::Controller;
use super::compile::compile;
use super::define::{ControllerBuilder, Layer};
use super::graph::Forebear;
use crate::Result;
use crate::animation::model::{Clip, Model};

impl Controller {
    /// The same rules for another model, or another version of this one.
    ///
    /// # Errors
    /// If that model lacks a clip or a joint that the rules name.
    pub fn with_model(&self, model: &Model) -> Result<Self> {
        self.graph.definition.build(model)
    }

    fn as_forebear(&self) -> Forebear {
        let (serial, layers) = (self.graph.serial, self.graph.layers.len());
        Forebear { serial, lineage: self.model.lineage(), layers }
    }

    fn descendant(&self, definition: &ControllerBuilder, model: &Model) -> Result<Self> {
        compile(definition, model, [&self.graph.forebears[..], &[self.as_forebear()]].concat())
    }

    /// Like [`Self::with_model`], for characters that still count as following this controller.
    pub(crate) fn moved_to(&self, model: &Model) -> Result<Self> {
        self.descendant(&self.graph.definition, model)
    }

    /// The same rules with one more layer on top.
    pub(crate) fn with_layer(&self, layer: Layer) -> Result<Self> {
        let mut definition = self.graph.definition.clone();
        if definition.layers.is_empty() {
            definition = definition.layer(Layer::new("base"));
        }
        self.descendant(&definition.layer(layer), &self.model)
    }

    /// Whether this is `other`, or was made from it for a character.
    pub(crate) fn follows(&self, other: &Self) -> bool {
        self.is(other) || self.graph.forebears.contains(&other.as_forebear())
    }

    /// `new` with the layers that this has added to `old`, unless it has its own of those names.
    /// Also says whether they all suited its model.
    pub(crate) fn rebased(&self, old: &Self, new: &Self) -> (Self, bool) {
        let added = self.graph.definition.layers.iter().skip(old.graph.layers.len());
        let added = added.filter(|layer| new.layer(&layer.name.text).is_err());
        added.fold((new.clone(), true), |(controller, whole), layer| {
            controller.with_layer(layer.clone()).map_or((controller, false), |more| (more, whole))
        })
    }

    /// Whether a character would raise the same events at the same times under both.
    pub(crate) fn keeps_time_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.model.clips(), other.model.clips());
        let alike = |(a, b): (&Clip, &Clip)| {
            (a.id, a.duration, &a.markers, &a.ranges) == (b.id, b.duration, &b.markers, &b.ranges)
        };
        (Arc::ptr_eq(&self.graph, &other.graph)
            || self.graph.definition.is_like(&other.graph.definition))
            && (self.model.is(&other.model)
                || ours.len() == theirs.len() && ours.iter().zip(theirs).all(alike))
    }
}
