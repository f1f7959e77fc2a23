//! Checks a controller's definition against a model, and resolves its names.

mod actions;
mod avatar;
mod body;
mod clips;
mod compiler;
mod layers;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use compiler::{Compiler, MAX_ITEMS, MAX_PARTS, text_of};

use super::bound::Controller;
use super::define::{ControllerBuilder, Layer};
use super::graph::{Forebear, Graph, ParamPlan};
use crate::animation::model::Model;
use crate::animation::names::Key;
use crate::{Result, Seconds};

impl ControllerBuilder {
    /// Checks the rules and binds them to a model. With no layers, it gets one called `base`.
    ///
    /// # Errors
    /// If a name is unknown or given twice, or a value is out of range.
    pub fn build(&self, model: &Model) -> Result<Controller> {
        compile(self, model, Vec::new())
    }
}

pub(super) fn compile(
    definition: &ControllerBuilder,
    model: &Model,
    forebears: Vec<Forebear>,
) -> Result<Controller> {
    static SERIALS: AtomicU64 = AtomicU64::new(1);
    let serial = SERIALS.fetch_add(1, Ordering::Relaxed);
    let (source, (graph, taken, swaps)) = (definition.source.as_bytes(), Default::default());
    let mut compiler = Compiler { source, model: model.clone(), graph, taken, swaps };
    compiler.prepare_clips(&definition.clips)?;
    compiler.rules(definition)?;
    compiler.body(&definition.tables)?;
    for (index, (name, clips)) in definition.tables.sets.iter().enumerate() {
        let name = text_of(name);
        compiler.claim("set", &name, &name.text, index, MAX_PARTS)?;
        let swap = |(old, new)| Ok((compiler.clip(&text_of(old))?, compiler.clip(new)?));
        let swaps = clips.iter().map(swap).collect::<Result<HashMap<_, _>>>()?;
        let (graph, taken) = Default::default();
        let mut set = Compiler { source, model: compiler.model.clone(), graph, taken, swaps };
        set.rules(definition)?;
        set.graph.body.clone_from(&compiler.graph.body);
        for (param, usual) in set.graph.params.iter_mut().zip(&compiler.graph.params) {
            param.moves_body = usual.moves_body;
        }
        compiler.graph.sets.push((Key::new(&name.text, index), name.text, Arc::new(set.graph)));
    }
    let graph = Graph { definition: definition.clone(), serial, forebears, ..compiler.graph };
    Ok(Controller { model: compiler.model, graph: Arc::new(graph) })
}

impl Compiler<'_> {
    /// Compiles all that a set can change the clips of.
    fn rules(&mut self, definition: &ControllerBuilder) -> Result<()> {
        for (index, param) in definition.params.iter().enumerate() {
            let name = &param.name;
            self.claim("parameter", name, &name.text, index, MAX_ITEMS)?;
            let valid = (param.default as f32).is_finite() && param.time >= Seconds::ZERO;
            self.check(name, valid, "needs a finite default, and a time of 0 or more")?;
            self.graph.param_names.insert(name.text.clone(), index);
            self.graph.params.push(ParamPlan {
                key: Key::new(&name.text, index),
                name: name.text.clone(),
                kind: param.kind,
                default: param.default,
                ticks: param.time.ticks(),
                sets_time: false,
                moves_body: false,
            });
        }
        let base = definition.layers.is_empty().then(|| Layer::new("base"));
        for layer in definition.layers.iter().chain(&base) {
            self.layer(layer)?;
        }
        self.graph.survey();
        self.actions(&definition.tables)
    }
}
