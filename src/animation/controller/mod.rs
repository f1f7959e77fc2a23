//! Parameters, layers, state machines and blend trees: how they are written, and what they
//! compile to. The state that runs through them is the animator's.

mod compile;
mod define;
mod file;
mod graph;
mod ids;
#[cfg(feature = "cli")]
mod outline;
mod tree;

use std::path::Path;
use std::sync::{Arc, LazyLock};

pub use define::{Blend, ControllerBuilder, Layer, Motion, State, Transition};
pub(crate) use graph::{Additive, Condition, Graph, LayerPlan, ParamKind, Route, Test};
pub use ids::{LayerId, ParamId, ParamValue, StateId, TriggerId};
#[cfg(feature = "cli")]
pub use outline::Outline;
pub(crate) use tree::{Part, Source};

use super::limits::read_limited;
use super::model::Model;
use super::names::{Key, MarkerId, find_unique};
use crate::Result;
use crate::error::error;

/// The rules that choose and blend a model's clips. Immutable, and cheap to clone and share.
///
/// A `&Model` converts to a controller with one layer and no states, for playing clips directly.
#[derive(Clone, Debug)]
pub struct Controller {
    pub(crate) model: Model,
    pub(crate) graph: Arc<Graph>,
}

impl From<&Model> for Controller {
    fn from(model: &Model) -> Self {
        static PLAIN: LazyLock<Arc<Graph>> = LazyLock::new(|| Arc::new(Graph::plain()));
        Self { model: model.clone(), graph: PLAIN.clone() }
    }
}

impl From<&Controller> for Controller {
    fn from(controller: &Controller) -> Self {
        controller.clone()
    }
}

impl Controller {
    /// Starts a controller in code.
    pub fn builder() -> ControllerBuilder {
        ControllerBuilder::default()
    }

    /// Reads a controller file for a model.
    ///
    /// # Errors
    /// If the file cannot be read, has an unknown key or a bad value, or names something that the
    /// model lacks. The error gives the file, the line and the name.
    pub fn load(path: impl AsRef<Path>, model: &Model) -> Result<Self> {
        file::load(path.as_ref(), |text| Self::from_bytes(text, model))
    }

    /// Reads a controller file to its end.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_reader(reader: impl std::io::Read, model: &Model) -> Result<Self> {
        Self::from_bytes(read_limited(reader, file::MAX_BYTES)?, model)
    }

    /// Reads the text of a controller file: TOML, in UTF-8.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_bytes(text: impl AsRef<[u8]>, model: &Model) -> Result<Self> {
        file::parse(text.as_ref())?.build(model)
    }

    /// The same rules for another model, or another version of this one.
    ///
    /// # Errors
    /// If that model lacks a clip or a joint that the rules name.
    pub fn with_model(&self, model: &Model) -> Result<Self> {
        self.graph.definition.build(model)
    }

    /// The model, with any markers and root motion that the controller's file added.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Finds a parameter by name, as an `f32`, an `i32` or a `bool`.
    ///
    /// # Errors
    /// If there is none of that name and type.
    pub fn param<T: ParamValue>(&self, name: &str) -> Result<ParamId<T>> {
        self.find_param(name, T::KIND.0).map(ParamId::new)
    }

    /// Finds a trigger by name.
    ///
    /// # Errors
    /// If there is none.
    pub fn trigger(&self, name: &str) -> Result<TriggerId> {
        self.find_param(name, ParamKind::Trigger).map(TriggerId)
    }

    fn find_param(&self, name: &str, kind: ParamKind) -> Result<Key> {
        let params = &self.graph.params;
        let param = &params[find_unique("parameter", name, params.iter().map(|p| &*p.name))?];
        match param.kind == kind {
            true => Ok(param.key),
            false => {
                Err(error!(InvalidArgument, "parameter \"{name}\" is a {}", param.kind.name()))
            }
        }
    }

    /// Finds a marker by name, among the model's own and those that the controller's file added.
    ///
    /// # Errors
    /// If no clip has such a marker.
    pub fn marker(&self, name: &str) -> Result<MarkerId> {
        self.model.marker(name)
    }

    /// Finds a layer by name.
    ///
    /// # Errors
    /// If there is none.
    pub fn layer(&self, name: &str) -> Result<LayerId> {
        let layers = &self.graph.layers;
        Ok(LayerId(layers[find_unique("layer", name, layers.iter().map(|l| &*l.name))?].key))
    }

    /// Finds a state by its name, or by as much of its path as sets it apart: `"air/fall"`, or
    /// with its layer, `"base/air/fall"`.
    ///
    /// # Errors
    /// If there is none, or several.
    pub fn state(&self, name: &str) -> Result<StateId> {
        let states = &self.graph.states;
        Ok(StateId(states[graph::find_state(states, name)?].key))
    }

    /// A state's whole path, starting with its layer.
    pub fn state_name(&self, state: StateId) -> Option<&str> {
        Some(&self.graph.states[self.graph.state(state.0)?].path)
    }

    /// A transition in words, such as `move -> jump when jump and grounded`, from the number in
    /// [`Cause::Transition`](super::Cause::Transition).
    pub fn describe_transition(&self, number: usize) -> Option<&str> {
        Some(&self.graph.routes.get(number)?.description)
    }

    /// The same rules with one more layer on top.
    pub(crate) fn with_layer(&self, layer: Layer) -> Result<Self> {
        let mut definition = self.graph.definition.clone();
        if definition.layers.is_empty() {
            definition = definition.layer(Layer::new("base"));
        }
        definition.layer(layer).build(&self.model)
    }

    /// Numbers that no other controller has while this one lives.
    pub(crate) fn address(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.graph).addr(), self.model.address())
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph) && self.model.is(&other.model)
    }
}
