//! What hangs on nodes: sources, listeners, curves and coroutines.

use std::cell::LazyCell;

use glam::{Quat, Vec3};

use super::marker_sounds::abandon;
use super::{Engine, EngineEvent, TimeGroupId};
use crate::animation::{CharacterId, CurveAnimator};
use crate::audio::{Audio, Cue, SourceId};
use crate::tasks::CoroutineId;
use crate::transform::NodeId;
use crate::{Seconds, Transform};

#[derive(Debug, Default)]
pub(super) struct Attachments {
    pub sources: Vec<SourceId>,
    pub coroutines: Vec<CoroutineId>,
    /// The character that stands on the node.
    pub character: Option<CharacterId>,
    pub time_group: Option<TimeGroupId>,
    /// The group that its character and curves go by, which may be that of a node above.
    pub timed_by: Option<TimeGroupId>,
}

#[derive(Clone, Debug)]
pub(super) struct Prop {
    pub curves: CurveAnimator,
    /// Its time group's.
    pub time_scale: f32,
}

/// # Attaching to nodes
/// What is attached follows its node from the next present on. When a node is removed its loops
/// stop, its one-shots finish where they are, and its character, curves and coroutines end.
impl Engine {
    /// Plays a cue on a node. On a stale node nothing plays, and the id is stale.
    pub fn play_on(&mut self, node: NodeId, cue: impl Into<Cue>) -> SourceId {
        let position = self.rejections.found("play_on", self.transforms.world_position(node));
        let Some(position) = position else { return SourceId::default() };
        let source = self.audio.play(cue.into().at(position).or_emitter(node.to_bits()));
        if self.audio.tag(source).is_some() {
            self.attach_source(source, node);
        }
        source
    }

    /// Sets a bank's parameter for the events that are played on a node, and on the markers and
    /// ranges of the character that stands on it. It is forgotten with the node.
    #[cfg(feature = "bank")]
    pub fn set_node_parameter<'a>(
        &mut self,
        node: NodeId,
        name: &str,
        value: impl Into<crate::audio::bank::ParameterValue<'a>>,
    ) {
        if self.attachments_of("set_node_parameter", node).is_some() {
            self.audio.set_emitter_parameter(node.to_bits(), name, value);
        }
    }

    /// The value of a bank's parameter for the events on a node: its own, or else the world's.
    #[cfg(feature = "bank")]
    pub fn node_parameter(
        &self,
        node: NodeId,
        name: &str,
    ) -> Option<crate::audio::bank::ParameterValue<'_>> {
        self.audio
            .emitter_parameter(node.to_bits(), name)
            .filter(|_| self.transforms.contains(node))
    }

    /// Makes a source follow a node, with its cone along the node's -Z. `None` lets it go.
    pub fn attach_source(&mut self, source: SourceId, node: impl Into<Option<NodeId>>) {
        let node = node.into();
        let known = self
            .audio
            .tag(source)
            .filter(|_| node.is_none_or(|node| self.transforms.contains(node)));
        if self.rejections.found("attach_source", known).is_none() {
            return;
        }
        self.detach_source(source);
        if let Some(node) = node
            && let Some(attachments) = self.attachments_of("attach_source", node)
        {
            let place = attachments.sources.len();
            attachments.sources.push(source);
            self.source_nodes.insert(source, (node, place));
            let world = self.transforms.world(node);
            world.into_iter().for_each(|world| place_source(&mut self.audio, source, &world));
        }
    }

    pub(super) fn detach_source(&mut self, source: SourceId) {
        let Some((node, place)) = self.source_nodes.remove(&source) else { return };
        let Some(Attachments { sources, .. }) = self.attachments.get_mut(node.0) else { return };
        sources.swap_remove(place);
        self.source_nodes.extend(sources.get(place).map(|&moved| (moved, (node, place))));
    }

    /// Makes listener 0, 1, 2 or 3 follow a node, facing the node's -Z. `None` leaves it where it
    /// is. For a listener on a character's head, see [`socket`](Self::socket).
    pub fn attach_listener(&mut self, listener: usize, node: impl Into<Option<NodeId>>) {
        let node = node.into();
        if self.rejections.valid("attach_listener", listener < self.listener_nodes.len())
            && node.is_none_or(|node| self.attachments_of("attach_listener", node).is_some())
        {
            self.listener_nodes[listener] = node;
            node.into_iter().for_each(|node| self.follow(node));
        }
    }

    /// Has curves drive a node's local transform, or with `None` stops that. The parts of the
    /// transform that have no curve stay the game's.
    pub fn attach_curves(&mut self, node: NodeId, curves: impl Into<Option<CurveAnimator>>) {
        if self.attachments_of("attach_curves", node).is_none() {
            return;
        }
        match curves.into() {
            Some(curves) => *self.props.entry(node.0) = Some(Prop { curves, time_scale: 1.0 }),
            None => drop(self.props.remove(node.0)),
        }
        self.apply_time_group(node);
    }

    /// The curves on a node, to seek them, change their speed or read their other values.
    pub fn curves_mut(&mut self, node: NodeId) -> Option<&mut CurveAnimator> {
        Some(&mut self.props.get_mut(node.0)?.as_mut()?.curves)
    }

    pub(super) fn attachments_of(
        &mut self,
        call: &'static str,
        node: NodeId,
    ) -> Option<&mut Attachments> {
        self.rejections.found(call, self.transforms.contains(node).then_some(()))?;
        if let Some(removed) = self.attachments.displaced_by(node.0) {
            self.detach_all(NodeId(removed));
        }
        self.transforms.set_watched(self.watcher, node, true);
        self.buffers.nodes.reserve(self.attachments.iter().size_hint().0 + 1);
        Some(self.attachments.entry(node.0))
    }

    pub(super) fn advance_props(&mut self, dt: Seconds) {
        for (node, prop) in
            self.props.iter_mut().filter_map(|(node, prop)| Some((node, prop.as_mut()?)))
        {
            prop.curves.advance(prop.scaled(dt), &mut self.buffers.curves);
            self.buffers
                .curves
                .drain(..)
                .for_each(|event| self.events.push(EngineEvent::Curve(NodeId(node), event)));
        }
    }

    pub(super) fn present_props(&mut self, ahead: Seconds) {
        for (node, prop) in
            self.props.iter_mut().filter_map(|(node, prop)| Some((NodeId(node), prop.as_mut()?)))
        {
            let Some(before) = self.transforms.local(node) else { continue };
            let mut local = before;
            prop.curves.write_transform_ahead(prop.scaled(ahead), &mut local);
            // A door that stands still should not wake those who watch it.
            if local != before {
                self.transforms.set_local(node, local);
            }
        }
    }

    /// Syncs the hierarchy, and moves what is attached to the nodes that changed.
    pub(super) fn follow_nodes(&mut self) {
        self.transforms.sync();
        let mut nodes = std::mem::take(&mut self.buffers.nodes);
        self.transforms.drain_changed(self.watcher, &mut nodes);
        nodes.drain(..).for_each(|node| self.follow(node));
        self.buffers.nodes = nodes;
    }

    pub(super) fn follow(&mut self, node: NodeId) {
        let Some(matrix) = self.transforms.world_matrix(node) else { return self.detach_all(node) };
        if self.time_groups.len() > 0 {
            self.apply_time_group(node);
        }
        let Some(attachments) = self.attachments.get_mut(node.0) else { return };
        // Taking a matrix apart is slow, and a character does not need it.
        let world = LazyCell::new(|| Transform::from_matrix(matrix));
        for &source in &attachments.sources {
            // One that the game has just stopped is still listed.
            if self.audio.tag(source).is_some() {
                place_source(&mut self.audio, source, &world);
            }
        }
        for (listener, _) in
            self.listener_nodes.iter().enumerate().filter(|(_, on)| **on == Some(node))
        {
            self.audio.set_listener(listener, *world);
        }
        if let Some(pose) =
            attachments.character.and_then(|character| self.animation.pose_mut(character))
        {
            pose.set_placement_matrix(matrix);
        }
        if !attachments.coroutines.is_empty() && !self.transforms.is_active(node) {
            attachments
                .coroutines
                .drain(..)
                .for_each(|coroutine| self.coroutines.cancel(coroutine));
        }
    }

    fn detach_all(&mut self, node: NodeId) {
        let Some(attachments) = self.attachments.remove(node.0) else { return };
        self.regroup(node, attachments.timed_by, None);
        #[cfg(feature = "bank")]
        self.audio.forget_emitter(node.to_bits());
        for source in attachments.sources {
            self.source_nodes.remove(&source);
            abandon(&mut self.audio, source);
        }
        attachments.coroutines.into_iter().for_each(|coroutine| self.coroutines.cancel(coroutine));
        if let Some(character) =
            attachments.character.filter(|&character| self.animation.animator(character).is_some())
        {
            self.animation.despawn(character);
        }
        self.listener_nodes.iter_mut().for_each(|on| _ = on.take_if(|on| *on == node));
        self.props.remove(node.0);
    }
}

fn place_source(audio: &mut Audio, source: SourceId, world: &Transform) {
    audio.set_position(source, world.translation);
    audio.set_facing(source, Quat::from_array(world.rotation) * Vec3::NEG_Z);
}

impl Prop {
    fn scaled(&self, time: Seconds) -> Seconds {
        if self.time_scale == 1.0 {
            time
        } else {
            (time.as_f64() * f64::from(self.time_scale)).into()
        }
    }
}
