//! Samples the characters that are being watched.

use std::sync::Arc;

use super::host::Host;
use super::wire::{Character, Entry, Id, Name, Parameter, Playing, Pulse, Rig, Setting, finite};
use crate::animation::{
    AnimationEvent, Animator, Cause, CharacterId, Controller, JointId, LayerId, MarkerEvent,
    ParamKind, StateId,
};

/// The page adds the one that it shows, and the longest watched then makes way.
const MOST_WATCHED: usize = 4;

struct Watched {
    id: CharacterId,
    rig: Option<(Controller, Arc<Rig>)>,
    ranges: Vec<Name>,
}

#[derive(Default)]
pub(super) struct Eyes {
    watched: Vec<Watched>,
    events: Vec<AnimationEvent>,
}

fn cause(controller: &Controller, cause: Cause) -> Name {
    match cause {
        Cause::Start => "It is the layer's first state".into(),
        Cause::Played => "The game played it".into(),
        Cause::Transition(number) => {
            controller.describe_transition(number).unwrap_or_default().into()
        }
        Cause::Montage => "A montage plays it".into(),
    }
}

fn marker_name(animator: &Animator, event: &MarkerEvent) -> Name {
    let markers = animator.model().get(event.clip).map_or(&[][..], |clip| clip.markers());
    markers
        .iter()
        .find(|marker| marker.id() == event.marker)
        .map_or("marker", |it| it.name())
        .into()
}

impl Eyes {
    pub fn watch(&mut self, id: CharacterId) {
        if self.watched.iter().all(|it| it.id != id) {
            self.watched.insert(0, Watched { id, rig: None, ranges: Vec::new() });
            self.watched.truncate(MOST_WATCHED);
        }
    }

    /// Logs the markers, ranges and transitions of this frame.
    pub fn sample(&mut self, host: &mut Host, pulse: &mut Pulse) {
        let Some(animation) = host.animation() else { return };
        animation.take_journal(&mut self.events);
        for event in self.events.drain(..) {
            let (id, at) = match &event {
                AnimationEvent::Marker(it)
                | AnimationEvent::RangeBegan(it)
                | AnimationEvent::RangeEnded(it) => (it.character, it.time),
                AnimationEvent::Entered(it) => (it.character, it.time),
                _ => continue,
            };
            let Some(watched) = self.watched.iter_mut().find(|it| it.id == id) else { continue };
            let source = match (&event, host.engine()) {
                (AnimationEvent::Marker(it), Some(engine)) => engine.source_of(it),
                _ => None,
            };
            let Some(animation) = host.animation() else { continue };
            let Some(animator) = animation.animator(id) else { continue };
            let (kind, name, cause) = match &event {
                AnimationEvent::Marker(it) => {
                    ("marker", marker_name(animator, it), Name::default())
                }
                AnimationEvent::RangeBegan(it) => {
                    watched.ranges.push(marker_name(animator, it));
                    ("range", marker_name(animator, it), "began".into())
                }
                AnimationEvent::RangeEnded(it) => {
                    let name = marker_name(animator, it);
                    watched
                        .ranges
                        .iter()
                        .position(|open| *open == name)
                        .map(|open| watched.ranges.remove(open));
                    ("range", name, "ended".into())
                }
                AnimationEvent::Entered(it) => {
                    let state = it.state.and_then(|state| animator.controller().state_name(state));
                    let clip =
                        it.clip.and_then(|clip| animator.model().get(clip)).map(|clip| clip.name());
                    (
                        "transition",
                        state.or(clip).unwrap_or_default().into(),
                        cause(animator.controller(), it.cause),
                    )
                }
                _ => continue,
            };
            pulse.log.push(Entry {
                time: pulse.time + (at - animation.time()).as_f64(),
                kind: kind.into(),
                source: source.map(|it| Id(it.to_bits())),
                character: Some(Id(id.to_bits())),
                name,
                cause,
            });
        }
    }

    pub fn describe(&mut self, host: &mut Host) -> Vec<Character> {
        let Some(animation) = host.animation() else { return Vec::new() };
        self.watched.retain(|it| animation.animator(it.id).is_some());
        if self.watched.is_empty() {
            animation.characters().take(1).for_each(|first| self.watch(first));
        }
        self.watched
            .iter_mut()
            .filter_map(|it| Some(character(animation.animator(it.id)?, it)))
            .collect()
    }
}

fn character(animator: &Animator, watched: &mut Watched) -> Character {
    let (controller, mut clips) = (animator.controller(), Vec::new());
    watched.rig.take_if(|known| !known.0.is(controller));
    let rig = watched
        .rig
        .get_or_insert_with(|| (controller.clone(), Arc::new(rig(controller))))
        .1
        .clone();
    let (graph, pose) = (&controller.graph, animator.pose());
    animator.playing(&mut clips);
    let layers = graph.layers.iter().map(|layer| {
        let (id, state) = (LayerId(layer.key), animator.state(LayerId(layer.key)));
        let playing = clips.iter().rfind(|clip| clip.layer == id && clip.state == state);
        let cause = playing.map(|clip| cause(controller, clip.cause)).unwrap_or_default();
        (state.and_then(|state| graph.state(state.0)), cause)
    });
    let parameters = graph.params.iter().map(|param| Parameter {
        name: (*param.name).into(),
        value: value_of(animator, &param.name, param.kind).unwrap_or_default(),
        labels: Vec::from_iter((param.kind == ParamKind::Trigger).then(|| "trigger".into())),
        ..Parameter::default()
    });
    let shown = clips.iter().filter_map(|playing| {
        let clip = animator.model().get(playing.clip)?;
        Some(Playing {
            name: clip.name().into(),
            layer: rig.layers[graph.layer(playing.layer.0)?].clone(),
            weight: finite(playing.weight),
            seconds: playing.playhead.as_f32(),
            duration: clip.duration().as_f32(),
            markers: clip
                .markers()
                .iter()
                .take(64)
                .map(|it| (it.name().into(), it.time().as_f32()))
                .collect(),
        })
    });
    let place = |joint| pose.position(JointId::from_index(joint)).unwrap_or_default().map(finite);
    Character {
        id: Id(watched.id.to_bits()),
        joints: (0..rig.joints.len()).map(place).collect(),
        layers: layers.collect(),
        parameters: parameters.collect(),
        clips: shown.collect(),
        ranges: watched.ranges.clone(),
        rig,
    }
}

pub(super) fn value_of(animator: &Animator, name: &str, kind: ParamKind) -> Option<Setting> {
    let controller = animator.controller();
    Some(match kind {
        ParamKind::Float => Setting::Number(animator.param(controller.param::<f32>(name).ok()?)?),
        ParamKind::Int => {
            Setting::Number(animator.param(controller.param::<i32>(name).ok()?)? as f32)
        }
        ParamKind::Bool => Setting::Flag(animator.param(controller.param::<bool>(name).ok()?)?),
        ParamKind::Trigger => Setting::Flag(animator.is_triggered(controller.trigger(name).ok()?)),
    })
}

fn rig(controller: &Controller) -> Rig {
    let (graph, joints) = (&controller.graph, controller.model().skeleton().joints());
    let path = |key| controller.state_name(StateId(key)).unwrap_or_default().into();
    let from_any =
        graph.layers.iter().flat_map(|layer| layer.routes.iter().map(|&route| (None, route)));
    let from_one = graph
        .states
        .iter()
        .enumerate()
        .flat_map(|(at, it)| it.routes.iter().map(move |&route| (Some(at), route)));
    let route = |(from, route): (_, usize)| {
        (from, graph.routes[route].to, (*graph.routes[route].description).into())
    };
    Rig {
        joints: joints
            .iter()
            .map(|it| (it.name().into(), it.parent().map(JointId::index)))
            .collect(),
        layers: graph.layers.iter().map(|layer| (*layer.name).into()).collect(),
        states: graph
            .states
            .iter()
            .map(|state| (path(state.key), state.layer, state.group))
            .collect(),
        transitions: from_any.chain(from_one).map(route).collect(),
    }
}
