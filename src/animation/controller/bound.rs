//! A controller bound to its model, and finding things in it by name.

use std::sync::{Arc, LazyLock};

use super::define::ControllerBuilder;
use super::graph::Graph;
use super::ids::{
    GoalId, LayerId, MontageId, ParamId, ParamKind, ParamValue, SectionId, SetId, StateId,
    TriggerId,
};
use crate::Result;
use crate::animation::model::Model;
use crate::animation::names::{Key, MarkerId, find_unique};
use crate::error::error;

/// The rules that choose and blend a model's clips. Immutable, and cheap to clone and share.
///
/// A `&Model` converts to a controller with one layer and no states, for playing clips directly.
///
/// ```
/// use foley::animation::{Animation, Controller, Model};
///
/// let model = Model::load("assets/humanoid.glb")?;
/// let controller = Controller::load("assets/humanoid.toml", &model)?;
/// let mut animation = Animation::new();
/// let hero = animation.spawn(&controller);
/// animation.set_param(hero, controller.param("speed")?, 2.0_f32);
/// animation.trigger(hero, controller.trigger("jump")?);
/// # Ok::<(), foley::Error>(())
/// ```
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
        let param = &self.graph.params[self.graph.find_param(name)?];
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
        Ok(StateId(self.graph.states[self.graph.paths.find(name, 0)?].key))
    }

    /// Finds a montage by name.
    ///
    /// # Errors
    /// If there is none.
    pub fn montage(&self, name: &str) -> Result<MontageId> {
        let all = &self.graph.montages;
        Ok(MontageId(all[find_unique("montage", name, all.iter().map(|it| &*it.name))?].key))
    }

    /// Finds a section of a montage by its path, such as `"combo/second"`.
    ///
    /// # Errors
    /// If there is none.
    pub fn section(&self, path: &str) -> Result<SectionId> {
        let all = &self.graph.sections;
        Ok(SectionId(all[find_unique("section", path, all.iter().map(|it| &*it.path))?].key))
    }

    /// Finds a goal by name.
    ///
    /// # Errors
    /// If there is none.
    pub fn goal(&self, name: &str) -> Result<GoalId> {
        let all = &self.graph.goals;
        Ok(GoalId(all[find_unique("goal", name, all.iter().map(|it| &*it.name))?].key))
    }

    /// Finds a set of clips by name.
    ///
    /// # Errors
    /// If there is none.
    pub fn set(&self, name: &str) -> Result<SetId> {
        let all = &self.graph.sets;
        Ok(SetId(all[find_unique("set", name, all.iter().map(|it| &*it.1))?].0))
    }

    /// A state's whole path, starting with its layer.
    pub fn state_name(&self, state: StateId) -> Option<&str> {
        Some(self.graph.paths.get(self.graph.state(state.0)?))
    }

    /// A transition in words, such as `move -> jump when jump and grounded`, from the number in
    /// [`Cause::Transition`](crate::animation::Cause::Transition).
    pub fn describe_transition(&self, number: usize) -> Option<&str> {
        Some(&self.graph.routes.get(number)?.description)
    }

    /// The same rules with the clips of the set whose name has a hash.
    pub(crate) fn in_set(&self, hash: u64) -> Option<Self> {
        let (_, _, graph) = self.graph.sets.iter().find(|(key, ..)| key.hash == hash)?;
        Some(Self { model: self.model.clone(), graph: graph.clone() })
    }

    /// Numbers that no other controller has while this one lives.
    pub(crate) fn address(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.graph).addr(), self.model.address())
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph) && self.model.is(&other.model)
    }
}
